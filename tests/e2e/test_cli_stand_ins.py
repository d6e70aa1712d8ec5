"""`ges run --catalog`: scripts that were written for an engine run without it."""

import pytest

from cli_support import Conversation, error_codes, shared

CATALOG = """ges-catalog 2
type Unit
    field hp: Number
    field pos: Point meter
type Aim
    field bearing: Number degree
    field range: Number meter
    field target: Unit
    constructor(bearing, range)
    constructor(target, range)
extension world.weakest(to, _)
extension log.write
event Think(unit: Unit)
command Hit(unit: Unit, amount: Number)
"""
RULES = """module rules
on Think(unit) {
    emit Hit(unit: :world.weakest(to: unit, 1), amount: 3)
}
"""
SCENARIO = """module scenario
function worldWeakest(`to`, _ rank) be :standIn.all("Unit")[:order by u => u.hp ascending][rank]
on initialization {
    :standIn.create("Unit", [hp: 5])
    emit Think(unit: :standIn.create("Unit", [hp: 9]))
}
on Hit(unit, amount) {
    :standIn.change(unit, [hp: unit.hp - amount])
    emit ConsoleOut(:standIn.all("Unit")[:select u => u.hp], unit is :Unit, unit.pos is nothing)
}
"""


def run(ges, scenario, *options, rules=RULES, **keywords):
    return ges("run", ges.write("rules.ges", rules), "--catalog", ges.write("game.catalog", CATALOG),
               "--scenario", ges.write("scenario.ges", scenario), *options, **keywords)


def test_a_scenario_plays_the_engine_for_sources_and_binaries(ges):
    assert run(ges, SCENARIO, "--profile", "profile.md").stdout == "[2, 9]truetrue\n"
    assert "rules.ges" in (ges / "profile.md").read_text()
    ges("compile", "rules.ges", "--catalog", "game.catalog")
    assert ges("run", "rules.gesb", "--catalog", "game.catalog", "--scenario", "scenario.ges").stdout[:6] == "[2, 9]"
    ges("check", "scenario.ges", "--catalog", "game.catalog")
    ges("compile", "scenario.ges", "--catalog", "game.catalog", code=1)


def test_a_command_is_accepted_and_traced_without_a_handler(ges):
    trace = run(ges, "on initialization { emit Hit(unit: 1, amount: 2); emit Hitt() }", "-v").stderr
    assert "emit Hit(unit: 1, amount: 2) [id" in trace and "emit Hitt() [not queued]" in trace


def test_constructors_store_their_arguments_and_what_a_stand_in_adds(ges):
    result = run(ges, """function newAim(target, range) be [bearing: target.hp * 1°]
        on initialization {
            let aim be :Aim(range: 2m, target: :standIn.create("Unit", [hp: 7]))
            emit ConsoleOut(aim.bearing, aim.range, aim.target.hp, :Aim(bearing: 1, range: 3m).bearing)
        }""")
    assert result.stdout == "7°2m71°\n"


def test_a_stand_in_shares_the_state_and_the_data(ges):
    result = run(ges, """function logWrite(_ a, _ b) be :state.add(a, b * :state.get("data").factor) + :state.get(a)
        predicate worldWeakest(`to`, _ b) be `to` > b
        on initialization {
            :state.set("n", 1)
            emit ConsoleOut(:log.write("n", 2), " ", :state.get("n"), :world.weakest(to: 2, 1))
        }""", "--data", "data=" + ges.write("data.gesd", "factor: 10"))
    assert result.stdout == "42 21true\n"


@pytest.mark.parametrize("body, code, words", [
    (None, "cli.missingStandIn", "worldWeakest(to,_)"),
    (':standIn.create("Unit", [hpp: 1])', "cli.standInFailed", "scenario.ges(2,1): ':Unit' has no field 'hpp'"),
    (':standIn.create("Unit", 1)', "cli.standInFailed", "as a map"),
    (':standIn.all("Box")', "cli.standInFailed", "no type with the name 'Box'"),
    (":standIn.change(:Aim(bearing: 1°, range: 1m), [:])", "cli.standInFailed", "without constructors"),
    ("emit Other()", "cli.standInFailed", "not send"),
    (":world.weakest(to: 1, 1)", "cli.standInFailed", "call the function"),
    ("(from 1 to 9999999)[:sum n => n * rank]", "cli.standInFailed", "The limit Max"),
    (":state.set(nothing, 1)", "state.invalidKey", "A key must be"),
])
def test_a_call_that_gets_no_answer_is_an_error_at_its_line(ges, body, code, words):
    function = f"function worldWeakest(`to`, _ rank) be\n{body}\n" if body else ""
    result = run(ges, function + "on initialization { emit Think(unit: 1) }", code=1)
    assert error_codes(result) == [code] and "rules.ges(3,20)" in result.stderr and words in result.stderr


def test_the_console_has_the_stand_ins_and_reloads_with_new_entities(ges):
    result = run(ges, SCENARIO, "--interactive", "-q", stdin="emit Think(unit: nothing)\n:reload\n")
    assert result.stdout == "[2, 9]truetrue\n[-1, 9]truetrue\n[2, 9]truetrue\n"


def test_watching_takes_up_an_edited_stand_in(ges):
    scenario = "module scenario\nfunction logWrite() be '{}'\n"
    ges.write("rules.ges", "on initialization { emit every 20ms named #tick Tick() }\n"
              "on Tick { emit ConsoleOut(:log.write()) }")
    ges.write("scenario.ges", scenario.format("first"))
    with Conversation(ges, "run", "rules.ges", "--catalog", ges.write("game.catalog", CATALOG),
                      "--scenario", "scenario.ges", "--watch") as talk:
        talk.expect("first")
        ges.write("scenario.ges", scenario.format("second"))
        talk.expect("second")


def test_a_catalog_that_lists_geometry_gets_the_library(ges):
    catalog = ges.write("game.catalog", "ges-catalog 1\ntype Disc\nextension geometry.bounds(_)\n"
                        "extension geometry.area(_)\n")
    binary = ges.binary("a", "on Main(args) { emit ConsoleOut(:Disc(center: :Point(0, 0), radius: 1).radius) }")
    assert ges("run", binary, "--catalog", catalog).stdout == "1\n"


def test_the_tower_defence_runs_unchanged(ges):
    game = shared("tower-defence")
    ges.write("scenario.ges", """
        function worldWithin(at, radius) be
            :standIn.all("Creep")[:filter c where c.alive and distance(c.pos, at) <= radius]
        on initialization { emit Built(tower: :standIn.create("Tower", [pos: :Point(50m, 50m), range: 9m, power: 30])) }
        on Spawn(kind, at, hp) { :standIn.create("Creep", [alive: true, hp: hp, pos: at, kind: kind]) }
        on Damage(creep, amount) {
            :standIn.change(creep, [hp: creep.hp - amount, alive: creep.hp > amount])
            if not creep.alive emit Died(kind: creep.kind)
        }
        on Looted(item) { emit ConsoleOut("score ", :state.get("score")) }""")
    with Conversation(ges, "run", str(game / "scripts/*.ges"), "--catalog", str(game / "typed.catalog"),
                      "--scenario", "scenario.ges", "--seed", "1") as talk:
        assert "error" not in talk.expect("score 30")
