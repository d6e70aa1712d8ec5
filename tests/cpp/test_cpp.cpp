// The C++ layer, as an engine uses it. This is built with and without exceptions and RTTI.
#include <ges/ges.hpp>
#include <ges/state.h>

#include <chrono>
#include <csetjmp>
#include <cstdarg>
#include <cstdlib>
#include <map>
#include <stdexcept>
#include <unordered_map>

extern "C" {
#include <cmocka.h>
}
#undef fail

using namespace std::chrono_literals;

static size_t new_calls;

void *operator new(size_t size) {
    new_calls++;
    return std::malloc(size);
}
void *operator new[](size_t size) {
    return operator new(size);
}
void operator delete[](void *block) noexcept {
    std::free(block);
}
void operator delete[](void *block, size_t) noexcept {
    std::free(block);
}
void operator delete(void *block) noexcept {
    std::free(block);
}
void operator delete(void *block, size_t) noexcept {
    std::free(block);
}

enum class Kind {
    imp = 3,
    ogre = 9
};
struct Vec {
    float x, y;
};

template <> struct ges::Convert<Vec> : ges::AsVector<Vec> {};
template <> struct ges::Convert<Kind> : ges::AsTag<Kind> {
    static constexpr Tag tags[] = {{Kind::imp, "imp"}, {Kind::ogre, "ogre"}};
};

namespace {

struct Mortal {
    int hp = 0;

    bool is_hurt() const {
        return hp < 10;
    }
    void heal(int amount) noexcept {
        hp += amount;
    }
};
struct Unit : Mortal {
    Kind kind = Kind::imp;
    Vec at{};
    std::chrono::milliseconds stun{};
    std::vector<ges::Handle<Unit>> friends;
};
using Id = ges::Handle<Unit>;
using Scores = std::map<std::string, std::vector<std::optional<double>>>;

int twice(uint8_t number) {
    return number * 2;
}

#define assert_succeeds(call) assert_string_equal((call).text().c_str(), "")
#define assert_mentions(call, part) check_mentions((call).text(), part)

void check_mentions(const std::string &text, const char *part) {
    if (text.find(part) == std::string::npos) {
        assert_string_equal(text.c_str(), part);
    }
}

struct Game {
    ges::Pool<Unit, 2> units;
    Id ogre = *units.add({{7}, Kind::ogre, {1, 2}, 250ms, {}});
    std::string log;
    ges::Bindings bindings;
    ges::Event<Id> go = bindings.event<Id>("Go(unit) with #loud");
    ges::Event<std::string_view, double> heard = bindings.event<std::string_view, double>("Heard(text, far: meter)");
    ges::Host host;
    ges::Instance rules;

    Game() {
        bindings.type("Unit", units)
            .field("hp", &Unit::hp)
            .field("kind", &Unit::kind)
            .field("at: Point meter", &Unit::at)
            .field("stun", &Unit::stun)
            .field("friends", &Unit::friends)
            .field("hurt", &Unit::is_hurt)
            .on("Heal(unit, amount)", &Unit::heal)
            .on("Move(unit, by: meter)",
                [](Unit &unit, Vec by) {
                    unit.at = {unit.at.x + by.x, unit.at.y + by.y};
                })
            .on("Stun(unit, time)", [](Unit &unit, std::chrono::milliseconds time) { unit.stun = time; });
        bindings.use(ges_state_catalog);
        bindings.on("Log(_)", [this](ges_value value) { ges_value_write(value, ges::detail::append, &log); });
        bindings.on("Shout(text)",
                    [this](ges::Context &context, std::string_view text) { context.send(heard, text, 2.5); });
        bindings.function("t.twice(_)", twice);
        bindings.function("t.scores(_: m): m", [](const Scores &scores) { return scores; });
        bindings.function("t.kind(_)", [](Kind kind) { return kind; });
        bindings.function("t.exists(_)", [](const Unit *unit) { return unit != nullptr; });
        bindings.function("t.refuse()", [](ges::Context &context) { context.fail("t.refused", "No."); });
#ifdef __cpp_exceptions
        bindings.function("t.raise()", [] { throw std::runtime_error("No disk."); });
        bindings.on("Raise()", [] { throw 1; });
#endif
    }

    ges::Program compile(const std::string &source) {
        auto program = ges::compile(bindings, {{"t.ges", "module t\n" + source}});
        assert_succeeds(program);
        return std::move(*program);
    }
    void start(const std::string &source, ges_host_config config = ges_lockstep_config(1)) {
        auto made = ges::Host::create(bindings, config);
        assert_succeeds(made);
        host = std::move(*made);
        rules = std::move(*host.load(compile(source)));
        assert_succeeds(host.start());
        log.clear();
    }
    ges::Run run(const std::string &body) {
        start("on Go(unit) {\n" + body + "\n}\non Heard(text, far) { emit Log([text, far]) }");
        return host.call(go, ogre);
    }
    std::string show(const std::string &expression) {
        assert_succeeds(run("emit Log((" + expression + ") as :Text)"));
        return log;
    }
    void expect(const std::string &expression, const std::string &value) {
        assert_string_equal(show("(" + expression + ") = " + value).c_str(), "true");
    }
};

void test_values_convert_both_ways(void **) {
    Game game;
    game.units.find(game.ogre)->friends = {game.ogre, Id()};
    game.expect("[unit.hp, unit.kind, unit.at, unit.stun, unit.hurt]", "[7, #ogre, :Point(1m, 2m, 0m), 0.25s, true]");
    game.expect("unit.friends", "[unit, nothing]");
    game.expect(":t.twice(255)", "510");
    game.expect(":t.kind(#imp)", "#imp");
    game.expect(":t.scores([a: [1m, nothing, 2.5m], b: []])", "[a: [1m, nothing, 2.5m], b: []]");
    assert_succeeds(game.run("emit Heal(unit: unit, amount: -2)\nemit Move(unit: unit, by: :Vector(1m, 0.5m, 0m))\n"
                             "emit Stun(unit: unit, time: 1.001s)\nemit Shout(text: 'hé')"));
    const Unit &unit = *game.units.find(game.ogre);
    assert_true(unit.hp == 5 && unit.at.x == 2 && unit.at.y == 2.5F && unit.stun == 1001ms);
    check_mentions(game.log, "hé");
    check_mentions(game.log, "2.5m");

    const std::vector<int64_t> many(300, INT64_MIN);
    assert_true(ges::read<std::vector<int64_t>>(ges::make(many)->get()) == many);
    for (const Scores &empty : {Scores(), Scores{{"a", {}}}}) {
        assert_true(ges::read<Scores>(ges::make(empty)->get()) == empty);
    }
    const std::unordered_map<std::string, int> ages{{"ogre", 9}, {"imp", 3}, {"elf", 300}};
    assert_true(ges::read<std::remove_const_t<decltype(ages)>>(ges::make(ages)->get()) == ages);
    assert_true(ges::read<int64_t>(ges_integer(INT64_MAX)) == INT64_MAX);
    assert_true(ges::read<double>(ges_percentage(0.25)) == 0.25);
    assert_false(ges::read<float>(ges_number(1e300)).has_value());
    assert_false(ges::make(UINT64_MAX).code == GES_OK);
    assert_false(ges::make(static_cast<Kind>(4)).code == GES_OK);
}

void test_a_wrong_argument_is_a_fault(void **) {
    Game game;
    for (const char *call : {":t.twice('7')", ":t.twice(nothing)", ":t.twice(true)", ":t.twice(1.5)", ":t.twice(256)",
                             ":t.twice(-1)", ":t.twice(2m)", ":t.kind(#elf)", ":t.kind('imp')", ":t.exists(1)",
                             ":t.scores([a: [1s]])", ":t.scores([a: 1m])", ":t.scores([1])"}) {
        assert_mentions(game.run(std::string("let x be 1\nemit Log(") + call + ")"),
                        "t.ges(4,10): error binding.wrongArgument");
        assert_string_equal(game.log.c_str(), "");
    }
    assert_mentions(game.run("emit Heal(unit: unit, amount: 2m)"),
                    "Heal(unit, amount) cannot take this Integer 2 in m as 'amount' (Number).");
    for (const char *command :
         {"Heal(unit: nothing, amount: 1)", "Move(unit: unit, by: :Point(1m, 1m, 0m))",
          "Move(unit: unit, by: :Vector(1m, 1m, 1m))", "Move(unit: unit, by: :Vector(1, 1, 0))",
          "Stun(unit: unit, time: 3)", "Stun(unit: unit, time: 1s * 10 ^ 30)", "Shout(text: #tag)"}) {
        assert_mentions(game.run(std::string("emit ") + command), "t.ges(3,1): error binding.wrongArgument");
    }
    assert_int_equal(game.units.find(game.ogre)->hp, 7);
    assert_mentions(game.run("emit Log(:t.refuse())"), "t.ges(3,10): error t.refused: No.");
    game.units.find(game.ogre)->kind = static_cast<Kind>(4);
    assert_mentions(game.run("emit Log(unit.kind)"), "t.ges(3,10): error runtime.externalFieldAccessFailed");
#ifdef __cpp_exceptions
    assert_mentions(game.run("emit Log(:t.raise())"), "t.ges(3,10): error binding.exception: No disk.");
    assert_mentions(game.run("emit Raise()\nemit Log(1)"), "t.ges(3,1): error binding.exception");
    assert_string_equal(game.log.c_str(), "1");
#endif
}

void test_copying_is_bounded(void **) {
    const std::string text(1 << 20, 'x');
    auto made = ges::make(text);
    const std::vector<ges_value> shared(65, made->get());
    assert_false(ges::read<std::vector<std::string>>(ges::make(shared)->get()).has_value());
}

void test_a_stale_handle_is_nothing(void **) {
    Game game;
    game.start("on Go(unit) { emit after 1s Later(unit: unit) }\n"
               "on Later(unit) { emit Heal(unit: unit, amount: 5)\nemit Log(unit.hp default 'gone')\nemit "
               "Log(:t.exists(unit)) }");
    assert_succeeds(game.host.call(game.go, game.ogre));
    assert_true(game.units.remove(game.ogre));
    assert_false(game.units.remove(game.ogre));
    const Id heir = *game.units.add({});
    assert_true(heir.index == game.ogre.index && heir != game.ogre);
    assert_succeeds(game.host.advance_clock(std::chrono::duration<float>(0.5F)));
    assert_succeeds(game.host.advance_clock(499'999'400ns));
    assert_int_equal(game.host.run_to_completion().processed_messages, 0);
    assert_int_equal(game.host.advance_clock(std::chrono::duration<double>(1e20)).code, GES_ERROR_ARGUMENT);
    assert_succeeds(game.host.advance_clock(600ns));
    assert_succeeds(game.host.run_to_completion());
    assert_string_equal(game.log.c_str(), "gonefalse");
    assert_int_equal(game.units.find(heir)->hp, 0);
    assert_true(game.units.add({}).has_value());
    assert_false(game.units.add({}).has_value());
}

void test_the_catalog_is_typed(void **) {
    Game game;
    const std::string text = *game.bindings.catalog_text();
    for (const char *line : {"field at: Point meter\n", "field stun: Number second\n", "field friends: List of Unit\n",
                             "extension t.twice(_: Number): Number\n", "event Go(unit: Unit) with #loud\n",
                             "command Move(unit: Unit, by: Vector meter)\n", "extension state.get("}) {
        check_mentions(text, line);
    }
    assert_mentions(ges::compile(game.bindings, {{"a.ges", "on A { emit B(:t.twise(1)) }"}}),
                    "validate.unknownExtension");
}

void test_a_wrong_binding_is_named(void **) {
    const std::pair<const char *, const char *> cases[] = {
        {"a.b", "parentheses"},        {"a.b()", "fewer labels"},       {"a.b(x, y)", "more labels"},
        {"a.b(x: metre)", "a unit"},   {"a.b(x: Point)", "be a Point"}, {"a b(x)", "'a b(x)': a catalog"},
        {"a.c(x)", "'a.c(x)': it, or"}};
    for (const auto &[text, complaint] : cases) {
        ges::Bindings bindings;
        assert_mentions(ges::Host::create(bindings.function("a.c(x)", twice).function(text, twice)), complaint);
    }
    ges::Bindings unbound;
    const auto foreign = unbound.event<Id>("Go(unit)");
    assert_mentions(unbound.catalog(), "neither Bindings::type");

    Game game;
    auto host = ges::Host::create(game.bindings);
    assert_int_equal(host->send(game.go, game.ogre).code, GES_ERROR_STATE);
    assert_int_equal(host->send(foreign, game.ogre).code, GES_ERROR_ARGUMENT);
    assert_int_equal(host->send(game.bindings.event<>("Late()")).code, GES_ERROR_ARGUMENT);
    assert_mentions(game.bindings.catalog(), "'Late()': the bindings are already in use");
    assert_int_equal(ges::Host().send(game.go, game.ogre).code, GES_ERROR_ARGUMENT);
    const ges::Run refused[] = {ges::Host().execute_frame(1), host->call(foreign, game.ogre), host->finish_handler()};
    for (const ges::Run &run : refused) {
        assert_true(run.code != GES_OK && run.state == GES_RUN_COMPLETED && run.executed_opcodes == 0);
        assert_true(run.diagnostic == nullptr && run.limit == nullptr);
    }
    assert_mentions(ges::compile_files(unbound, {"absent.ges"}), "Cannot read absent.ges");
    assert_mentions(ges::read_document("a.gesd", "a: b"), "a.gesd(1,4)");
    assert_int_equal(ges::read_program("no program").code, GES_ERROR_FORMAT);
}

void test_state_goes_through_saves_reloads_and_rewinds(void **) {
    Game game;
    const std::string timer = "on Go(unit) matching #loud { emit after 1s Pay(unit: unit) }\n";
    game.start(timer + "on Pay(unit) { :state.add('gold', unit.hp) }");
    ges::Host &host = game.host;
    assert_succeeds(host.mount("data", *ges::read_document("a.gesd", "bonus: 100")));
    assert_succeeds(host.write_state("gold", 1));
    assert_succeeds(host.write_state("leader", game.ogre));
    assert_succeeds(host.send(*host.message(game.go, game.ogre), {"#loud"}));
    assert_succeeds(host.execute_frame(1000));
    const std::string save = *host.save();
    const uint64_t hash = *host.state_hash();
    ges::Snapshot snapshot;
    assert_succeeds(host.snapshot(snapshot));
    const auto gold_a_second_later = [&] {
        assert_succeeds(host.advance_clock(1s));
        assert_succeeds(host.run_to_completion());
        return host.read_state<int>("gold").value_or(-1);
    };
    assert_int_equal(gold_a_second_later(), 8);
    assert_true(*host.state_hash() != hash);
    assert_succeeds(host.rewind(snapshot));
    assert_true(*host.state_hash() == hash);
    assert_succeeds(ges::Host::reload(
        game.rules, game.compile(timer + "on Pay(unit) { :state.add('gold', :state.get('data').bonus) }")));
    assert_int_equal(gold_a_second_later(), 101);
    assert_int_equal(host.restore("damaged").code, GES_ERROR_FORMAT);
    assert_succeeds(host.restore(save));
    assert_int_equal(gold_a_second_later(), 101);
    assert_true(host.read_state<Id>("leader") == game.ogre);
    assert_false(host.read_state<std::string>("gold").has_value());

    auto mod = ges::compile(game.bindings, {{"mod.ges", "on initialization { :state.set('gold', 5m) }"}});
    assert_int_equal(host.load(*mod, "a/b").code, GES_ERROR_NAME);
    assert_succeeds(host.load(*mod, "mod"));
    assert_int_equal(gold_a_second_later(), 101);
    assert_true(host.read_state<int>("mod/gold", ges::Site(GES_UNIT_METER)) == 5);

    assert_succeeds(host.restore(save));
    assert_succeeds(ges::Host::unload(game.rules));
    assert_null(game.rules.get());
    assert_succeeds(ges::Host::unload(game.rules));
    assert_int_equal(gold_a_second_later(), 1);
}

void test_files_are_read(void **) {
    auto project = ges::read_document_file(GES_SOURCE_DIR "/examples/game_loop/ges-project.gesd");
    ges_value name{};
    assert_true(ges_value_find(project->get(), ges_text_from("catalog"), &name));
    assert_true(ges::read<std::string>(name) == "world.catalog");
    assert_mentions(ges::read_document_file(GES_SOURCE_DIR), "Cannot read");

    ges::Bindings bindings;
    auto program = ges::compile_files(bindings, {GES_SOURCE_DIR "/examples/hello.ges"});
    std::string bytes;
    assert_int_equal(ges_program_write(program->get(), ges::detail::append, &bytes), GES_OK);
    assert_int_equal(ges_program_encoded_size(ges::read_program(bytes)->get()), bytes.size());
}

void test_calls_in_a_fixed_block_allocate_nothing(void **) {
    static char block[256 * 1024];
    ges_host_config config = ges_lockstep_config(1);
    config.block = block;
    config.block_size = sizeof block;
    Game game;
    const Scores scores{{"a", Scores::mapped_type(256, 1.5)}, {"b", {}}};
    game.bindings.function("t.all()", [&]() -> const Scores & { return scores; });
    game.start("on Go(unit) { emit Shout(text: 'a text that is too long for a short string')\n"
               "emit Heal(unit: unit, amount: :t.twice(1))\nemit Move(unit: unit, by: unit.at - unit.at)\n"
               ":state.set('seen', [:t.kind(unit.kind), unit.friends, :t.all()]) }",
               config);
    const size_t before = new_calls;
    size_t peak = 0;
    for (int round = 0; round < 100; round++) {
        assert_true(static_cast<bool>(game.host.call(game.go, game.ogre)));
        peak = round == 10 ? ges_host_block_peak(game.host.get()) : peak;
    }
    assert_int_equal(new_calls, before);
    assert_true(peak > 0 && ges_host_block_peak(game.host.get()) == peak);
    assert_int_equal(game.units.find(game.ogre)->hp, 207);
    config.block_size = 64;
    assert_false(ges::Host::create(game.bindings, config).code == GES_OK);
}

} // namespace

int main() {
    const CMUnitTest tests[] = {cmocka_unit_test(test_values_convert_both_ways),
                                cmocka_unit_test(test_a_wrong_argument_is_a_fault),
                                cmocka_unit_test(test_copying_is_bounded),
                                cmocka_unit_test(test_a_stale_handle_is_nothing),
                                cmocka_unit_test(test_the_catalog_is_typed),
                                cmocka_unit_test(test_a_wrong_binding_is_named),
                                cmocka_unit_test(test_state_goes_through_saves_reloads_and_rewinds),
                                cmocka_unit_test(test_files_are_read),
                                cmocka_unit_test(test_calls_in_a_fixed_block_allocate_nothing)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
