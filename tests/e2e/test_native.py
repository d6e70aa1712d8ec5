"""`ges compile --native` and `ges run --native`."""

import os
import shlex
import shutil
import subprocess

import pytest

from cli_support import GES, error_codes
from conformance_support import ROOT

INCLUDES = ["-I", ROOT / "include", "-I", GES.parent.parent / "include"]
WARNINGS = ["-std=c11", "-Wall", "-Wextra", "-Wpedantic", "-Werror"]
RULES = """function step(_ x, _ n) be x * 0.9 + n / 7 * 1.1
on Main(args) {
    emit ConsoleOut(:Range(1, 500)[:fold x be 0.1, n => step(x, n) - n * 0.1])
}
"""


def build(ges, *flags, compiler="cc", succeeds=True):
    result = subprocess.run([*shlex.split(compiler), *WARNINGS, *flags, "-shared", "-fPIC", *INCLUDES, "rules.c", "-o",
                             "rules.so"], cwd=ges.path, capture_output=True, encoding="utf-8")
    assert (result.returncode == 0) == succeeds, result.stderr
    return result.stderr


def has_fused_operations():
    return os.path.exists("/proc/cpuinfo") and " fma " in open("/proc/cpuinfo").read()


def test_a_source_and_its_file_give_the_same_code_with_its_lines(ges):
    ges.binary("rules", RULES)
    ges("compile", "--native", "rules.ges")
    ges("compile", "--native", "rules.gesb", "-o", "again.c")
    code = (ges / "rules.c").read_text()
    assert code == (ges / "again.c").read_text()
    assert "// Main\n" in code and "// rules.ges:1\n" in code and "// rules.ges:3\n" in code


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_contraction_changes_no_bit_and_fast_math_is_refused(ges, compiler):
    if shutil.which(compiler) is None:
        pytest.skip(f"{compiler} is missing")
    ges("compile", "--native", ges.write("rules.ges", RULES))
    build(ges, "-O3", "-ffp-contract=fast", *["-mfma"] * has_fused_operations(), compiler=compiler)
    assert ges("run", "-q", "--native", "rules.so", "rules.ges").stdout == ges("run", "-q", "rules.ges").stdout
    for flag in "-ffast-math", "-ffinite-math-only":
        assert "fast-math" in build(ges, flag, compiler=compiler, succeeds=False)


def test_code_for_another_program_and_a_file_that_is_no_library_are_refused(ges):
    ges("compile", "--native", ges.write("rules.ges", RULES))
    build(ges)
    ges.write("rules.ges", RULES.replace("500", "501"))
    assert error_codes(ges("run", "--native", "rules.so", "rules.ges", code=1)) == ["link.mismatchedNativeCode"]
    assert error_codes(ges("run", "--native", "rules.c", "rules.ges", code=1)) == ["cli.io"]
