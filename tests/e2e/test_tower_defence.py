"""Plays examples/tower_defence without a screen. GES_REDRAW=1 makes the long game draw the README's picture anew."""

import os
import shutil
import struct
import subprocess
import zlib

import pytest

from cli_support import GES, HANG_SECONDS
from conformance_support import ROOT

GAME = GES.with_name("example-tower-defence")
FOLDER = ROOT / "examples" / "tower_defence"
OPENING = ["left 6 6", "right 7 7", "left 11 5", "right 10 4", "left 15 5", "left 4 4", "play 200"]
INTERPRETED = "The rules have changed since the build, so they are interpreted.\n"  # Only a Release build says so.

pytestmark = pytest.mark.skipif(not GAME.exists(), reason="the tower defence needs a C++ compiler and libsdl2-dev")


class Session:
    def __init__(self, folder, *flags):
        self.folder = folder
        if not folder.exists():
            shutil.copytree(FOLDER, folder)
        self.process = subprocess.Popen(
            [GAME, ".", "--remote", *flags], cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
            stderr=subprocess.PIPE, encoding="utf-8",
            env={**os.environ, "SDL_VIDEODRIVER": "dummy", "SDL_RENDER_DRIVER": "software",
                 "SDL_FRAMEBUFFER_ACCELERATION": "0"})

    def do(self, *orders):
        """Gives the state hash and the score after the last order."""
        for order in orders:
            print(order, file=self.process.stdin, flush=True)
            answer = self.process.stdout.readline()
            assert answer, self.process.stderr.read()
        return tuple(" ".join(answer.split()).split(" ", 1))

    def edit(self, name, old, new):
        text = (self.folder / name).read_text()
        assert old in text
        (self.folder / name).write_text(text.replace(old, new))

    def end(self):
        """Gives what the game complained of."""
        errors = self.process.communicate(timeout=HANG_SECONDS)[1]
        assert self.process.returncode == 0, errors
        return errors


def png_rows(bmp):
    """The rows of a 24-bit BMP, as a PNG has them before compression."""
    start, _, width, height = struct.unpack_from("<4I", bmp, 10)
    pixels = bytearray(bmp[start:])
    pixels[0::3], pixels[2::3] = pixels[2::3], pixels[0::3]
    size = width * 3
    return width, height, b"".join(b"\0" + pixels[row * size:(row + 1) * size] for row in reversed(range(height)))


def png(width, height, rows):
    chunks = [b"IHDR" + struct.pack(">2I5B", width, height, 8, 2, 0, 0, 0), b"IDAT" + zlib.compress(rows, 9), b"IEND"]
    framed = [struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks]
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


def patch(session):
    session.edit("scripts/waves.ges", ':state.add("kills", 1)', ':state.add("kills", 1)\n:state.add("gold", 20)')
    session.edit("data/towers.gesd", "damage: 3", "damage: 4")


@pytest.mark.parametrize("flags", [[], ["--interpret"]], ids=["as built", "interpreted"])
def test_600_frames_through_a_reload_a_save_and_a_rewind(tmp_path, flags):
    """A Release build runs native code until the patch, or else it would have complained."""
    first = Session(tmp_path / "tür", *flags)
    assert first.do(*OPENING, "key F5")[0] == "82c8689c335ad8d9"
    patch(first)
    at_400 = first.do("play 200")
    assert first.do("left 13 4", "play 60") != at_400
    assert first.do("key F9", "play 200") == at_400
    first.do("play 40", "right 13 4", "play 20", "key R")
    final = first.do("play 200", "picture final.bmp")
    assert first.end() == ""

    straight = Session(first.folder)
    assert straight.do("key F9", "play 400") == final, "another process, without the detours"
    assert straight.end() in ("", INTERPRETED)
    assert final == ("71ac33e1508c2c0d", "WAVE 1 GOLD 150 KILLS 6 LIVES 10")

    width, height, rows = png_rows((first.folder / "final.bmp").read_bytes())
    if os.environ.get("GES_REDRAW"):
        (FOLDER / "screenshot.png").write_bytes(png(width, height, rows))
    is_current = zlib.decompress((FOLDER / "screenshot.png").read_bytes()[41:-16]) == rows
    assert is_current, "the picture is out of date: run this test with GES_REDRAW=1"


def test_an_old_save_opens_under_patched_rules(tmp_path):
    old = Session(tmp_path / "game")
    old.do(*OPENING, "key F5")
    unpatched = old.do("play 200")[1].split()
    assert old.end() == ""
    old.edit("scripts/waves.ges", ':state.add("kills", 1)', ':state.add("kills", 100)')
    new = Session(old.folder)
    patched = new.do("key F9", "play 200")[1].split()
    assert new.end() in ("", INTERPRETED)
    assert patched[:4] == unpatched[:4] and int(patched[5]) > 100 > int(unpatched[5])


def test_the_mod_changes_the_game(tmp_path):
    shutil.copytree(FOLDER, tmp_path / "plain", ignore=shutil.ignore_patterns("mods"))
    pictures = set()
    for session in Session(tmp_path / "plain"), Session(tmp_path / "modded"):
        session.do(*OPENING, "play 100", "picture field.bmp")
        assert session.end() == ""
        pictures.add((session.folder / "field.bmp").read_bytes())
    assert len(pictures) == 2


def test_a_mod_runs_while_its_file_is_there(tmp_path):
    session = Session(tmp_path / "game")
    mod = session.folder / "mods/gift.ges"
    for gold in 220, 240:
        session.do("play 20")
        mod.write_text("module gift\non initialization { emit Gift }\n"
                       "on Gift { emit Gone(breed: #ogre, killed: true)\nemit after 0.5s Gift }")
        assert f"GOLD {gold}" in session.do("play 40")[1]
        mod.unlink()
        assert f"GOLD {gold}" in session.do("play 100")[1]
    assert session.end() == ""


def test_a_rewind_stops_at_a_load_and_a_new_game_starts_afresh(tmp_path):
    session = Session(tmp_path / "game")
    opened = session.do(*OPENING, "key F5")
    loaded = session.do("play 100", "key F9", "play 1")
    assert session.do("play 10", "key R", "play 1") == loaded
    assert session.do("key N", *OPENING) == opened
    assert session.end() == ""


def test_the_block_holds_the_history_of_a_full_field(tmp_path):
    shutil.copytree(FOLDER, tmp_path / "game")
    (tmp_path / "game/scripts/rich.ges").write_text('module defence\non Clicked(at, weapon) { :state.add("gold", 30) }')
    session = Session(tmp_path / "game")
    earlier = session.do(*(f"left {x} {y}" for x in range(20) for y in range(11)), "play 301")
    assert session.do("play 59", "key R", "play 1") == earlier
    assert session.end() in ("", INTERPRETED)


def test_a_broken_file_changes_nothing(tmp_path):
    clean, broken = Session(tmp_path / "clean"), Session(tmp_path / "broken")
    broken.do(*OPENING, "key F9", "key F5", "play 1")
    broken.edit("scripts/towers.ges", ":world.isRoad", ":world.isRode")
    broken.edit("data/towers.gesd", "cost: 30", "cost 30")
    broken.edit("mods/frost.ges", "on Impact", "on on")
    save = broken.folder / "tower-defence.save"
    save.write_bytes(save.read_bytes()[:-1])
    assert broken.do("key F9", "play 99") == clean.do(*OPENING, "play 100")
    errors = broken.end()
    for complaint in "Cannot read tower-defence.save", "towers.ges(", "towers.gesd(1,", "frost.ges(4,", "is damaged":
        assert complaint in errors
    assert clean.end() == ""


def test_the_catalog_is_current():
    written = subprocess.run([GAME, "--catalog"], capture_output=True, check=True, encoding="utf-8").stdout
    assert written == (FOLDER / "game.catalog").read_text()


def test_the_glue_stays_short():
    assert len((FOLDER / "glue.hpp").read_text().splitlines()) <= 120
