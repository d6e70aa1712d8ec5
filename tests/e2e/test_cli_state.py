"""`:state.*` and `--data` in the command."""

import pytest

from cli_support import error_codes


def test_a_table_of_10000_items_is_looked_up_10000_times_under_the_default_limits(ges):
    fields = ", ".join(f"stat{n}: {n}kg" for n in range(10))
    ges.write("données/items.gesd", "\ufeff" + "".join(
        f"item{n}: [name: 'An item with the number {n}', cost: {n}, {fields}]\r\n" for n in range(1, 10001)))
    result = ges.main('emit ConsoleOut((from 1 to 10000)[:sum n => :state.get("items")["item" + n].cost])',
                      "--data", "items=données/items.gesd")
    assert result.stdout == "50005000\n"


def test_a_write_to_data_is_an_error_at_its_line(ges):
    result = ges.main(':state.set("a", 1)\n:state.set("b", 1)', "--data", "b=" + ges.write("b.gesd", "x: 1"), code=1)
    assert result.stderr.startswith("main.ges(3,1): error state.readOnly: ")


@pytest.mark.parametrize("options, code, error", [
    ("--data a", 2, "cli.usage"), ("--data =a.gesd", 2, "cli.usage"), ("--data a=", 2, "cli.usage"),
    ("--data a=missing.gesd", 1, "cli.io"), ("--data a=bad.gesd", 1, "document.unclosedBracket"),
    ("--data a=a.gesd --max-memory 4000", 1, "cli.runtimeLimit"),
])
def test_bad_data_is_refused_before_anything_runs(ges, options, code, error):
    ges.write("a.gesd", f"a: '{'x' * 5000}'")
    ges.write("bad.gesd", "a: [")
    result = ges.main("emit ConsoleOut(1)", *options.split(), code=code)
    assert (error_codes(result), result.stdout) == ([error], "")


@pytest.mark.parametrize("declared", ["", "extension state.get(_: Text)", "extension state.get\nextension state.keys"])
def test_the_functions_are_known_beside_a_catalog(ges, declared):
    catalog = ges.write("game.catalog", f"ges-catalog 2\n{declared}\n")
    assert ges.main(':state.add("a", 2); emit ConsoleOut(:state.get("a"), :state.keys())',
                    "--catalog", catalog).stdout == '2["a"]\n'
    ges("compile", "main.ges", "--catalog", catalog)
    ges("check", ges.write("typo.ges", 'on A { :state.sett("a", 1) }'), "--catalog", catalog, code=1)
