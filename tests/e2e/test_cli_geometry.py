"""The command has the geometry library, unless the user's own types take its names."""

SCRIPT = "on Main(args) { emit ConsoleOut(:geometry.size(:geometry.bounds(:Disc(radius: 2m))).x) }"


def test_sources_and_compiled_files_run_with_it(ges):
    ges("check", ges.write("a.ges", SCRIPT))
    assert ges("run", "a.ges").stdout == ges("run", ges.binary("b", SCRIPT)).stdout == "4m\n"


def test_it_joins_an_engines_catalog(ges):
    catalog = ges.write("game.catalog", "ges-catalog 1\nextension nav.turn(_)\n")
    ges("check", ges.write("a.ges", SCRIPT + "\non Go() { emit Out(:nav.turn(1)) }"), "--catalog", catalog)
    ges("check", ges.write("b.ges", SCRIPT.replace("size", "sise")), "--catalog", catalog, code=1)


def test_a_record_may_take_one_of_its_names(ges):
    source = "record :Box as { items: :Number }\non Main(args) { emit ConsoleOut(:Box(items: 3).items) }"
    assert ges("run", ges.write("a.ges", source)).stdout == "3\n"
