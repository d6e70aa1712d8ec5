"""Talks to an adapter: one process for each request, bounded in time and output."""

import contextlib
import json
import os
import re
import signal
import subprocess
import tempfile
import time
from collections.abc import Sequence
from typing import IO, NoReturn

from . import observed
from .errors import Abort
from .requests import canonical_json
from .shapes import Json, Object, Shape

MAX_STREAM_BYTES = 32 << 20
QUOTED_STDERR_BYTES = 4096
_POLL_SECONDS = 0.02
_SURROGATE_ESCAPE = re.compile(rb"\\u[dD][89a-fA-F]")


def _without_duplicates(pairs: list[tuple[str, Json]]) -> Object:
    members = dict(pairs)
    if len(members) != len(pairs):
        raise ValueError("an object repeats a key")
    return members


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"bare {name}")


def _parse(data: bytes, shape: Shape) -> Object:
    try:
        document = json.loads(data.decode(), object_pairs_hook=_without_duplicates, parse_constant=_refuse_constant)
        if _SURROGATE_ESCAPE.search(data):
            canonical_json(document)  # A lone surrogate cannot be encoded.
        result: Object = shape(document)
        return result
    except (ValueError, RecursionError) as error:
        raise Abort("runner.invalidResponse", f"the adapter's output is not strict JSON: {error}") from error
    except Abort as error:
        raise Abort("runner.invalidResponse", error.message, **error.context) from error


def read_response(data: bytes, request: Object) -> Object:
    """Checks everything but the observations' own shapes, which depend on their cases."""
    response = _parse(data, observed.response)
    if response["requestDigest"] != request["requestDigest"]:
        raise Abort("runner.invalidResponse", "the response answers another request: its digest differs")
    if strays := response["observations"].keys() - {case["id"] for case in request["cases"]}:
        raise Abort("runner.invalidResponse", f"{min(strays)} was not requested")
    return response


def _size(stream: IO[bytes]) -> int:
    return os.fstat(stream.fileno()).st_size


def _wait(process: subprocess.Popen[bytes], outputs: Sequence[IO[bytes]], timeout: float) -> str | None:
    """Waits for a clean exit, or says what happened instead."""
    deadline = time.monotonic() + timeout
    while True:
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(_POLL_SECONDS)
        if any(_size(stream) > MAX_STREAM_BYTES for stream in outputs):
            return "wrote more than 32 MiB"
        if (status := process.returncode) is not None:
            if status < 0:
                return f"was killed by signal {-status} ({signal.strsignal(-status)})"
            return f"exited with status {status}" if status else None
        if time.monotonic() > deadline:
            return f"did not finish in {timeout:g} s"


class Adapter:
    """An adapter's command line, and what it has said about itself."""

    def __init__(self, command: Sequence[str], timeout: float) -> None:
        self._command = list(command)
        self._timeout = timeout
        self.identity: Object = {}

    def describe(self) -> Object:
        return self._identify(_parse(self._exchange({}, "--describe"), observed.description))

    def ask(self, request: Object, *mode: str) -> Object:
        return self._identify(read_response(self._exchange(request, *mode), request))

    def _identify(self, answer: Object) -> Object:
        identity = identity_in(answer)
        if self.identity and identity != self.identity:
            raise Abort("runner.invalidResponse", "the adapter changed its identity or capabilities")
        self.identity = identity
        return answer

    def _exchange(self, document: Object, *mode: str) -> bytes:
        data = canonical_json(document)
        if len(data) > MAX_STREAM_BYTES:
            raise Abort("resource.limitExceeded", "the request exceeds 32 MiB; select fewer cases")
        # Files, unlike pipes, cannot deadlock, whatever the order in which the adapter reads and writes.
        with tempfile.TemporaryFile() as stdin, tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
            stdin.write(data)
            stdin.seek(0)
            with subprocess.Popen([*self._command, *mode], stdin=stdin, stdout=stdout, stderr=stderr,
                                  start_new_session=True) as process:
                try:
                    fault = _wait(process, (stdout, stderr), self._timeout)
                finally:
                    if process.poll() is None:
                        os.killpg(process.pid, signal.SIGKILL)
            if fault:
                stderr.seek(0)
                raise Abort("runner.executionError", f"the adapter {fault}",
                            stderr=stderr.read(QUOTED_STDERR_BYTES).decode(errors="replace"))
            stdout.seek(0)
            return stdout.read()


def identity_in(answer: Object) -> Object:
    return {"implementation": answer["implementation"], "capabilities": sorted(answer["capabilities"])}
