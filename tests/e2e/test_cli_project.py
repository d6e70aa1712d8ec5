"""The project file, as `ges check` and `ges test` read it."""

import pytest

from cli_support import error_codes

PROJECT = """// Two programs, which may both define `name`.
programs: [['scripts/*.ges'], 'mods/frost.ges']
catalog: 'game.catalog'
scenario: 'scripts/engine.ges'
data: [items: 'items.gesd']
"""


@pytest.fixture
def game(ges):
    ges.write("jeu é/ges-project.gesd", "\ufeff" + PROJECT.replace("\n", "\r\n"))
    ges.write("jeu é/game.catalog", "ges-catalog 2\nextension world.wind()\nevent Go()\ncommand Out(_)\n")
    ges.write("jeu é/items.gesd", "bow: 3")
    ges.write("jeu é/scripts/a.ges", 'function name() be "a"\non Go { emit Out(name()); emit Chill }')
    ges.write("jeu é/scripts/engine.ges", 'function worldWind() be :state.get("items").bow')
    ges.write("jeu é/mods/frost.ges", 'function name() be "b"\non Chill { emit Out(name() + :world.wind()) }')
    ges.write("jeu é/scripts/a.test.ges", 'on TestA { emit Go; :expect.sent("Out", "a"); :expect.sent("Out", "b3") }')
    ges.write("jeu é/mods/b.test.ges", "on TestB { :expect.equal(:world.wind(), 3) }")
    return ges


@pytest.mark.parametrize("folder, options", [
    ("jeu é", []), ("jeu é/mods", []), (".", ["--project", "jeu é/ges-project.gesd"])])
def test_the_project_is_found_from_any_of_its_folders(game, folder, options):
    assert game("test", *options, cwd=folder).stdout == "2 passed, 0 failed.\n"
    result = game("check", *options, cwd=folder)
    assert result.stdout.count("Checked") == 4 and result.stderr == ""


def test_named_tests_run_against_the_projects_game(game):
    assert game("test", "b.test.ges", cwd="jeu é/mods").stdout == "1 passed, 0 failed.\n"
    game.write("jeu é/ges-project.gesd", PROJECT + "tests: ['scripts']")
    assert game("test", "-v", cwd="jeu é").stdout == "ok   scripts/a.test.ges: TestA\n1 passed, 0 failed.\n"


def test_check_reports_every_program_and_test(game):
    for name in ["scripts/a.ges", "mods/frost.ges", "mods/b.test.ges"]:
        game.write(f"jeu é/{name}", "on Go { emit Out(:world.wnid()) }")
    assert error_codes(game("check", cwd="jeu é", code=1)) == ["validate.unknownExtension"] * 3


@pytest.mark.parametrize("text, code", [
    ("", "cli.invalidProject"), ("programs: []", "cli.invalidProject"), ("programs: 'a.ges'", "cli.invalidProject"),
    ("programs: [3]", "cli.invalidProject"), ("programs: [[]]", "cli.invalidProject"),
    ("programs: [['a.gesb', 'a.ges']]", "cli.invalidProject"), ("programs: ['*.gse']", "cli.io"),
    ("programs: ['a.ges']\ncatalogue: 'a'", "cli.invalidProject"), ("programs: ['b.ges']", "cli.io"),
    ("programs: ['a.ges']\ncatalog: ['a']", "cli.invalidProject"), ("programs: [", "document.unclosedBracket"),
    ("programs: ['a.ges']\ndata: ['a']", "cli.invalidProject"),
    ("programs: ['a.ges']\ntests: ['a.ges']", "cli.invalidProject"),
])
def test_a_bad_project_is_refused(ges, text, code):
    ges.write("a.ges", "")
    ges.write("ges-project.gesd", text)
    for command in ["check", "test"]:
        assert error_codes(ges(command, code=1)) == [code]
