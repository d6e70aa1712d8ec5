"""The checks of `./dev cross` that need no second platform, on the build under test."""

import sys
from pathlib import Path

import pytest

from conftest import BUILD

sys.path.append(str(Path(__file__).resolve().parents[2] / "scripts"))
import cross  # noqa: E402

PROGRAM = [str(BUILD.resolve() / "bin/ges-cross-check")]


def test_the_maths_functions_give_the_bits_of_this_release(tmp_path):
    """A change here ends lockstep with earlier builds, and changes how their saves go on."""
    lines = cross.run_jobs(PROGRAM, cross.job("maths", "maths"), tmp_path / "jobs")
    assert dict(line.split()[1:] for line in lines) == {
        "sin": "ab57695d87c56e2a", "cos": "c16b68bd0d6dc6e9", "tan": "ddeef9a15cda9bc8",
        "asin": "b15af38f899630d3", "acos": "4cad73dd0779a17e", "atan": "e7ba9f6dd23d519a",
        "atan2": "4ffd726edf97e055", "exp": "3ec078f2590d9b84", "ln": "9bd4344241d65f32",
        "pow": "c33be6e53881c806", "text": "80d0d4cdceae9a03",
    }


@pytest.mark.parametrize("group", ["scripts", "workloads", "operations", "generated"])
def test_restores_and_limits_repeat_exactly(tmp_path, group):
    """run_jobs fails if a restored host goes on differently, or a warm host stops elsewhere than a cold one."""
    scripts = [script for script in cross.scripts() if script.name.startswith(group)]
    lines = cross.run_jobs(PROGRAM, b"".join(script.checks() for script in scripts), tmp_path / "jobs")
    assert len(cross.results(lines, "continuation")) == len(scripts) > 0
    assert len(cross.results(lines, "byte-stops")) == sum(script.swept for script in scripts)


def test_a_save_that_goes_on_differently_is_noticed(tmp_path):
    script = next(cross.scripts())
    lines = cross.run_jobs(PROGRAM, script.checks(), tmp_path / "jobs")
    assert cross.check_saves(lines, PROGRAM, tmp_path) == 1
    with pytest.raises(cross.Failure, match="1 of 1 results differ"):
        cross.check_saves([*lines, f"{script.name} continuation 0"], PROGRAM, tmp_path)
