"""`ges debug` and the example game's debugger, through a client that we did not write, and with bad messages."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("GES_BUILD_DIR", ROOT / "build")).resolve()
CLIENT = ["@vscode/debugadapter-testsupport@1.68.0", "@vscode/debugprotocol@1.68.0"]


def serve(stream):
    result = subprocess.run([BUILD / "bin/ges", "debug"], input=stream, capture_output=True, timeout=120)
    if b"without the Jansson" in result.stderr:
        pytest.skip("this build has no debugger")
    assert (result.returncode, result.stderr) == (0, b"")
    return [json.loads(body) for body in re.split(rb"Content-Length: \d+\r\n\r\n", result.stdout)[1:]]


def frame(body):
    return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)


def request(command, arguments=None):
    return frame(json.dumps({"seq": 7, "type": "request", "command": command, "arguments": arguments}).encode())


def test_sessions_with_microsofts_client():
    serve(b"")
    if shutil.which("npm") is None:
        pytest.skip("npm is not installed")
    folder = BUILD / "debug-client"
    if not (folder / "node_modules/@vscode/debugadapter-testsupport").is_dir():
        subprocess.run(["npm", "install", "--prefix", folder, "--no-save", "--no-package-lock", "--ignore-scripts",
                        "--no-audit", "--no-fund", *CLIENT], check=True, timeout=300)
    environment = {**os.environ, "NODE_PATH": str(folder / "node_modules"), "GES_BIN": str(BUILD / "bin")}
    result = subprocess.run(["node", ROOT / "tests/debugger/session.js"], env=environment, capture_output=True,
                            text=True, timeout=600)
    assert result.returncode == 0, result.stdout + result.stderr


BAD = {
    "no length": (b"Hello: 1\r\n\r\n", "Content-Length"),
    "negative length": (b"Content-Length: -5\r\n\r\n", "Content-Length"),
    "endless header": (b"x" * 5000, "Content-Length"),
    "not JSON": (frame(b'{"a": \xff'), "no JSON object"),
    "an array": (frame(b"[]"), "no JSON object"),
    "deep": (frame(b"[" * 100000), "no JSON object"),
    "no command": (frame(b'{"command": 5}'), "no such command"),
    "not stopped": (request("variables", {"variablesReference": 1}), "stopped"),
    "no source": (request("setBreakpoints", []), "path"),
    "unknown source": (request("source", {"sourceReference": -1}), "source"),
    "nothing to launch": (request("launch"), "'program'"),
    "wrong type": (request("launch", {"program": [1]}), "text"),
    "attach": (request("attach", {"port": 1}), "port"),
}


@pytest.mark.parametrize("name", [*BAD, "oversized"])
def test_a_bad_message_gets_an_error_and_the_session_goes_on(name):
    stream, reason = BAD.get(name) or (frame(b" " * (32 * 1024 * 1024 + 1)), "32 MiB")
    refusal, answer = serve(stream + request("threads"))
    assert not refusal["success"] and reason in refusal["message"]
    assert answer["success"] and answer["request_seq"] == 7


def test_a_script_that_does_not_compile_ends_the_session_with_its_error(tmp_path):
    (tmp_path / "a.ges").write_text("on Main(args) { emit ConsoleOut(missing) }")
    messages = serve(request("launch", {"program": str(tmp_path / "a.ges")}))
    assert "unresolvedVariable" in messages[1]["body"]["output"]
    assert [(each["event"], each.get("body")) for each in messages[-2:]] == [("exited", {"exitCode": 1}),
                                                                             ("terminated", None)]
