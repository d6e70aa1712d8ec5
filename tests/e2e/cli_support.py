"""Runs the `ges` command as a user would, in a scratch folder."""

import os
import re
import select
import subprocess
import time
from pathlib import Path

import pytest

from conformance_support import ADAPTER, ROOT

GES = ADAPTER.with_name("ges")
# No test measures time: this only keeps a hang from lasting.
HANG_SECONDS = 180
HELLO = 'module hello\non Main(args) { emit ConsoleOut("Hello ", args) }\n'


def shared(name):
    """A folder of material that is not in this repository."""
    folder = ROOT.parent / "shared" / name
    if not folder.is_dir():
        pytest.skip(f"{folder} is missing")
    return folder


def is_built_with(symbol):
    return symbol.encode() in GES.read_bytes()


def environment(**changes):
    return {**{name: value for name, value in os.environ.items() if name != "NO_COLOR"}, **changes}


def without_color(text):
    return re.sub("\x1b\\[[0-9;]*m", "", text)


def error_codes(result):
    return re.findall(r"^(?:.*?: )?error ([a-z]+\.\w+): ", result.stderr, re.MULTILINE)


class Folder:
    """Call it with a command's arguments to run `ges` there."""

    def __init__(self, path):
        self.path = Path(path)

    def __truediv__(self, name):
        return self.path / name

    def write(self, name, content):
        (self / name).parent.mkdir(parents=True, exist_ok=True)
        (self / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    def files(self):
        return sorted(str(path.relative_to(self.path)) for path in self.path.rglob("*") if path.is_file())

    def __call__(self, *arguments, code=0, stdin="", cwd=".", env=None, **options):
        """Checks the exit code, unless `code` is None."""
        result = subprocess.run([GES, *arguments], cwd=self / cwd, env=environment(**env or {}), capture_output=True,
                                input=stdin.encode() if isinstance(stdin, str) else stdin, timeout=HANG_SECONDS,
                                **options)
        result.stdout, result.stderr = result.stdout.decode(), result.stderr.decode()
        assert code is None or result.returncode == code, result.stderr
        return result

    def binary(self, name, source, *options):
        self("compile", self.write(f"{name}.ges", source), *options)
        return f"{name}.gesb"

    def main(self, body, *arguments, **options):
        """Runs statements as the handler of Main."""
        return self("run", "-q", self.write("main.ges", f"on Main(args) {{\n{body}\n}}\n"), *arguments, **options)


class Conversation:
    """A `ges` that keeps running, with stdout and stderr as one stream: pipes, or with `terminal` a pseudo-terminal."""

    def __init__(self, folder, *arguments, terminal=False):
        self.heard = b""
        self.position = 0
        if terminal:
            self.reader, their_output = os.openpty()
            self.writer, their_input = os.dup(self.reader), os.dup(their_output)
        else:
            self.reader, their_output = os.pipe()
            their_input, self.writer = os.pipe()
        self.process = subprocess.Popen([GES, *arguments], cwd=folder.path, env=environment(TERM="xterm"),
                                        stdin=their_input, stdout=their_output, stderr=their_output)
        os.close(their_input)
        os.close(their_output)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self.reader)
        os.close(self.writer)

    def say(self, text):
        os.write(self.writer, text.encode())

    def expect(self, text):
        """Waits for text that comes after the last one expected. Returns what came between them."""
        deadline = time.monotonic() + HANG_SECONDS
        while (found := self.heard.find(text.encode(), self.position)) < 0:
            ready = select.select([self.reader], [], [], max(deadline - time.monotonic(), 0))[0]
            more = os.read(self.reader, 65536) if ready else b""
            assert more and time.monotonic() < deadline, f"no {text!r} in {self.heard[self.position:][-2000:]!r}"
            self.heard += more
        between, self.position = self.heard[self.position:found], found + len(text.encode())
        return between.decode()

    def exit_code(self):
        return self.process.wait(HANG_SECONDS)
