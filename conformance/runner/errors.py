"""The one way a run ends without a report."""

from typing import Any


class Abort(Exception):
    """Bad input or a protocol fault. `code` lacks the `conformance.` prefix; `context` says where it happened."""

    def __init__(self, code: str, message: str, **context: Any) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.context = context

    def at(self, **context: Any) -> "Abort":
        """Adds what an outer caller knows about the place, keeping anything more precise."""
        self.context = {**context, **self.context}
        return self

    def to_json(self) -> dict[str, Any]:
        return {"phase": "conformance", "code": f"conformance.{self.code}", "message": self.message, **self.context}
