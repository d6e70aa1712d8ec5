"""The least of an editor: it talks to `ges lsp` for the benchmark and the tests."""

import json
import subprocess
from pathlib import Path
from typing import Any


class Client:
    def __init__(self, ges: Path) -> None:
        self.process = subprocess.Popen([ges, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.diagnostics: dict[str, Any] = {}
        self.count = 0

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        self.process.communicate()

    def write(self, data: bytes) -> None:
        assert self.process.stdin
        self.process.stdin.write(data)
        self.process.stdin.flush()

    def send(self, message: object) -> None:
        body = json.dumps(message).encode()
        self.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))

    def notify(self, method: str, **parameters: object) -> None:
        self.send({"jsonrpc": "2.0", "method": method, "params": parameters})

    def receive(self) -> Any:
        """The next message. Diagnostics are also kept, by URI."""
        assert self.process.stdout
        length = int(self.process.stdout.readline().removeprefix(b"Content-Length: "))
        message = json.loads(self.process.stdout.read(length + 2))
        if message.get("method") == "textDocument/publishDiagnostics":
            self.diagnostics[message["params"]["uri"]] = message["params"]["diagnostics"]
        return message

    def ask(self, method: str, **parameters: object) -> Any:
        """The whole response. The server sends any pending diagnostics before it."""
        self.count += 1
        self.send({"jsonrpc": "2.0", "id": self.count, "method": method, "params": parameters})
        while (message := self.receive()).get("id") != self.count:
            pass
        return message

    def open(self, uri: str, text: str) -> None:
        self.notify("textDocument/didOpen", textDocument={"uri": uri, "languageId": "ges", "version": 0, "text": text})

    def edit(self, uri: str, line: int, start: int, end: int, text: str) -> None:
        span = {"start": {"line": line, "character": start}, "end": {"line": line, "character": end}}
        self.notify("textDocument/didChange", textDocument={"uri": uri, "version": self.count},
                    contentChanges=[{"range": span, "text": text}])
