"""The conformance runner: reads Markdown suites, sends their inputs to an adapter and judges what comes back."""
