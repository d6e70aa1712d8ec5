"""ges_add_program and ges_embed_program, which compile scripts during a user's build."""

import os
import shutil
import subprocess

import pytest

from cli_support import Folder
from packaging_support import MATERIAL, build, configure, installed, run

pytestmark = pytest.mark.packaging
RULES = "ges_add_program(rules SOURCES scripts/main.ges scripts/hélp.ges CATALOG game.catalog ${OPTIONS})"


class Project(Folder):
    def __init__(self, path, commands=RULES, languages="C"):
        super().__init__(path)
        self.write("CMakeLists.txt", f"cmake_minimum_required(VERSION 3.16)\nproject(game {languages})\n"
                                     f"find_package(ges REQUIRED)\n{commands}\n")
        self.write("scripts/main.ges", "on Main(args) { emit Turn(by: :nav.turn(half(4))) }\n")
        self.write("scripts/hélp.ges", "function half(_ number) be number / 2\n")
        self.write("game.catalog", "ges-catalog 1\nextension nav.turn(_)\n")

    def configure(self, **settings):
        return configure(self.path, self / "build", **{"CMAKE_PREFIX_PATH": installed("static"), **settings})

    def compiles(self):
        """Builds, and tells whether that compiled the scripts."""
        return "Compiling scripts" in build(self / "build")

    def touch(self, file):
        """File times are coarse, so one touch may leave a file no newer than the output."""
        file.touch()
        while file.stat().st_mtime_ns <= (self / "build/rules.gesb").stat().st_mtime_ns:
            file.touch()

    def dump(self, name="rules.gesb"):
        return run(installed("static") / "bin/ges", "dump", self / "build" / name)


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_scripts_are_compiled_again_exactly_when_an_input_changes(generator, tmp_path):
    prefix = shutil.copytree(installed("static"), tmp_path / "prefix")
    project = Project(tmp_path / "my game")
    project.configure(generator=generator, CMAKE_PREFIX_PATH=prefix)
    assert project.compiles() and not project.compiles()
    for file in [project / "scripts/main.ges", project / "scripts/hélp.ges", project / "game.catalog",
                 prefix / "bin/ges"]:
        project.touch(file)
        assert project.compiles() and not project.compiles(), file

    assert "hélp.ges" in project.dump()
    project.configure(generator=generator, CMAKE_PREFIX_PATH=prefix, OPTIONS="NO_DEBUG;PROGRAM_VERSION;77")
    assert project.compiles()
    assert "hélp.ges" not in project.dump() and "77" in project.dump()


def test_a_misspelt_extension_fails_every_build_until_it_is_mended(tmp_path):
    project = Project(tmp_path)
    project.configure()
    assert project.compiles()
    project.touch(project / project.write("scripts/main.ges", "on Main(args) { emit Turn(by: :nav.trun(4)) }\n"))
    for _ in range(2):
        assert "main.ges(1,31): error validate.unknownExtension" in build(project / "build", succeeds=False)
    project.write("scripts/main.ges", "on Main(args) { emit Turn(by: :nav.turn(4)) }\n")
    assert project.compiles()


def test_a_warning_is_printed_or_denied_and_other_programs_count(tmp_path):
    project = Project(tmp_path)
    project.write("game.catalog", "ges-catalog 2\nextension nav.turn(_)\ncommand Stop()\n")
    project.write("mods/turn.ges", "on Turn(by) {}\n")
    project.configure()
    assert "main.ges(1,22): warning analysis.unhandledMessage" in build(project / "build")
    project.configure(OPTIONS="DENY_WARNINGS")
    assert "error analysis.unhandledMessage" in build(project / "build", succeeds=False)
    project.configure(OPTIONS="DENY_WARNINGS;WITH;mods/*.ges")
    assert project.compiles()


def test_a_wildcard_skips_hidden_files_and_finds_new_ones(tmp_path):
    project = Project(tmp_path / ".mods [2]", "ges_add_program(rules SOURCES scripts/*.ges CATALOG game.catalog)")
    project.write("scripts/._main.ges", b"\0\5\x16\7\xB0")
    project.configure()
    assert project.compiles() and not project.compiles()
    project.write("scripts/new.ges", "on Fresh() {}\n")
    assert project.compiles() and "Fresh" in project.dump()


def test_the_same_bytes_come_from_any_folder(tmp_path):
    programs = []
    for name in ["one", "déjà/vu [2]"]:
        project = Project(tmp_path / name)
        project.configure(OPTIONS="SOURCE_ROOT;scripts;OUTPUT;assets/game.gesb")
        assert project.compiles()
        programs.append((project / "build/assets/game.gesb").read_bytes())
    assert programs[0] == programs[1]
    assert b"main.ges" in programs[0] and b"scripts/" not in programs[0]


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_a_project_without_c_embeds_a_program_from_another_folder(generator, tmp_path):
    project = Project(tmp_path, "add_executable(game game.cpp)\ntarget_link_libraries(game PRIVATE ges::runtime)\n"
                                "add_subdirectory(assets)", languages="CXX")
    project.write("assets/CMakeLists.txt", "ges_embed_program(game NAME doubler SOURCES double.ges)")
    originals = {"game.cpp": "embedding.c", "ask.h": "ask.h", "assets/double.ges": "scripts/double.ges"}
    for name, original in originals.items():
        project.write(name, (MATERIAL / "consumer" / original).read_bytes())
    project.configure(generator=generator)
    assert project.compiles() and not project.compiles()
    assert run(project / "build/game") == "42\n"


def test_a_cross_build_runs_the_command_on_path_and_not_the_packages(tmp_path):
    prefix = shutil.copytree(installed("static"), tmp_path / "sysroot")
    (prefix / "bin/ges").write_text("a program for another machine")
    project = Project(tmp_path / "game")
    settings = {"CMAKE_SYSTEM_NAME": "Linux", "CMAKE_PREFIX_PATH": prefix}
    if shutil.which("ges") is None:
        assert "-DGES_EXECUTABLE=" in project.configure(succeeds=False, **settings)
    project.configure(env={"PATH": f"{installed('static')}/bin:{os.environ['PATH']}"}, **settings)
    assert project.compiles() and "hélp.ges" in project.dump()


@pytest.mark.parametrize("call, complaint", [
    ("ges_add_program(rules)", "SOURCES must name at least one script"),
    ("ges_add_program(rules SOURCES *.ges)", "No script matches"),
    ("ges_add_program(rules a.ges)", "unknown arguments: a.ges"),
    ("ges_add_program(rules SOURCES a.ges CATALOG)", "a value must follow CATALOG"),
    ("ges_embed_program(game NAME my-rules SOURCES a.ges)", "NAME must be a C identifier"),
])
def test_a_wrong_call_says_what_is_wrong(call, complaint, tmp_path):
    assert complaint in Project(tmp_path, call).configure(succeeds=False)


def test_ctest_runs_the_scripts_tests(tmp_path):
    project = Project(tmp_path / "my game", "enable_testing()\nges_add_tests(rules SOURCES scripts/*.ges TESTS checks "
                                            "CATALOG game.catalog OPTIONS --junit ${CMAKE_BINARY_DIR}/rules.xml)")
    test = 'function navTurn(_ by) be by\non TestTurn { emit Main(args: []); :expect.sent(Turn(by: %d)) }'
    project.write("checks/good.test.ges", test % 2)
    project.configure()
    ctest = ["ctest", "--test-dir", project / "build", "--no-tests=error", "--output-on-failure"]
    run(*ctest)
    assert 'tests="1" failures="0"' in (project / "build/rules.xml").read_text()
    project.write("checks/bad.test.ges", test % 3)
    failed = subprocess.run(ctest, capture_output=True, encoding="utf-8")
    assert failed.returncode != 0 and "Expected Turn(by: 3), but got Turn(by: 2)." in failed.stdout


def test_native_code_is_linked_and_attached(tmp_path):
    project = Project(tmp_path, "add_executable(game game.c)\n"
                                "ges_embed_program(game NAME rules SOURCES rules.ges NATIVE)\n"
                                "ges_add_program(other SOURCES other.ges NATIVE)\n"
                                "target_link_libraries(game PRIVATE other-native)")
    project.write("rules.ges", "on Go(n) { emit Out(:Range(1, n)[:sum i => i * i]) }\n")
    project.write("other.ges", "on Go(n) { emit Out(:Range(1, n)[:sum i => i + i]) }\n")
    project.write("game.c", """#include "other_native.h"
#include "rules.h"
#include "rules_native.h"
int main(void) {
    ges_program *program;
    return ges_program_read(rules, rules_size, NULL, &program, NULL) != GES_OK ||
           ges_program_attach_native(program, &other_native, NULL) != GES_ERROR_LINK ||
           ges_program_attach_native(program, &rules_native, NULL) != GES_OK;
}
""")
    project.configure()
    assert project.compiles()
    run(project / "build/game")
