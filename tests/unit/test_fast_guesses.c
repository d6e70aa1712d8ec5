// A wrong guess about a type changes no result, and so only shows in which version of a routine runs.
#include <stdio.h>
#include <string.h>

#include "host/host.h"
#include "support/compiling.h"
#include "support/notation.h"
#include "support/world.h"

// clang-format off
/// The script shows the kind and unit of each, for every `i` from 1 to 40.
static const char *const FORMULAS[] = {
    "i / 3", "i div 3", "i * 0.3 div 2", "i * 0.3 mod 2", "i * 0.3 rem 2", "i ^ 2", "i ^ 0.5", "2 ^ (i mod 5)", "2 ^ -2 * i",
    "floor (i / 3)", "round half even (i * 0.7m)", "abs (3 - i)", "abs (i * -0.3s)", "sqrt i", "sqrt (i * 2m²)", "cbrt i",
    "ln i", "exp (i / 40)", "sin i", "cos (i * 1°)", "atan i", "asin (i / 40)", "atan2(i, 3)", "deg i", "rad (i * 1°)",
    "wrap degree (i * 33)", "wrap degree (i * -33.5°)", "min of i and 7.5", "clamp (i * 1m) between 2m and 9m",
    "i + 10%", "i * 10%", "(i / 7) as :Percentage", "(i * 1%) as :Number", "(i > 3) as :Number", "i as :Boolean",
    "('1.' + i) as :Number", "parse ('1.' + i)", "i as :Quantity(m)", "(i * 0.3m) as :Quantity(none)", "i * 1m / 3s",
    "hypot(i, 2)", "hypot(i * 1m, 2m, 3m)", "distance(i, 1, 2, 3)", "distance(:Point(i * 1m, 1m), :Point(2m, 3m))",
    "distance squared(i, 1, 2, 3.5)", "length squared(:Vector(i, 0.5))", "dot(:Vector(i * 1m, 0.5m), :Vector(1m, 3m))",
    "angle between(:Vector(i, 1), :Vector(1, 2))", "cross(:Vector(i, 1), :Vector(1, 2))", "cross(i, 1, 2, 3.5)",
    "normalize(:Vector(i * 1m, 1m))", "abs :Vector(i * 1m, 1m)", "[i, 2] as :Vector", "(:Point(i * 1m, 2m) as :Vector).x",
    ":Vector(:Vector(i, 1), 2).z", "(:Point(i, 1) - :Point(1, 2)).x", "-:Vector(i * 1m, 1m)",
    "random from 1 to i", "random from 0.5 to i", "random from 1m to 5m", "chance 30%", "(roll dice 2d6) as :Number",
    "(roll dice 4d6)[:drop lowest 1] as :Number", "(roll dice 4d6)[:take highest 2][1]", "(roll dice 2d6)[:sum]",
    "(:Bytes(utf8: 'a' + i))[:sum]", "(sqrt (i - 20) when i > 20 otherwise nothing) > 2",
    "reals[i mod 3 + 1]", "reals[:last]", "reals[:sum]", "wholes[:average]", "wholes[:average x => x * i]",
    "reals[:max x => x * i]", "reals[:reverse][1]", "reals[:sort descending][1]", "reals[:shuffle][1]",
    "reals[:order by x => -x ascending][1]", "reals[:distinct][1]", "reals[:take first 2][:last]", "reals[:draw 2][1]",
    "reals[:choose 1 at random]", "reals[:choose 1 weighted by x => x]", "reals[:first x where x < i]",
    "(wholes | reals)[i mod 6 + 1]", "(wholes + 0.5)[:last]", "(reals - 0.5)[1]", "(reals & reals)[1]",
    "(wholes zip reals)[1].right", "[:lockstep wholes, reals :sum a, b => a * b]",
    "[:cartesian wholes, reals :sum a, b => a * b]", "reals[:reduce total, x => total + x]",
    "reals[:fold total be 0, x => total + x]", "wholes[:fold total be 1, x => total / x]",
    "(from 0 to 1 step 0.25)[:sum x => x * i]", "(from 0.5 to 3)[:sum x => x * i]", "(series fibonacci)[:term i]",
    "(series fibonacci)[:take first 4][:last]", "('a' + i)[:count]", ":Bytes[1, 2][i mod 2 + 1]",
    ":Bytes[1, 2][:drop first 1][1]", "(:Bytes[1, 2] as :List)[1]", "grid[i mod 2 + 1][2]", "grid[:sum row => row[1]]",
    "prices['k' + i] default 0.5", "prices[:values][1]", "prices[:entries][1].value", "prices[:entries :sum k, v => v]",
    "(prices | [ore: i]).ore", "wholes[:map x by 'k' + x => x / 3].k1", "reals[:group by x => 'all'].all[1]",
    "units[:min u => u.mass].mass", "units[:sum u => u.at.x]", "units[:map u by u.name => u.mass].orc",
    "units[:map u by u.name].orc.hp", "units[:group by u => u.name].elf[1].mass", "units[1][#mass]",
    "moved(:Spot(at: moved(units[1].at)).at).x", "(([current: i] | [maximum: 50]) as :Health).current",
    ":Health(maximum: 40, current: i).share", ":Health(maximum: 40, current: i / 3).current"};

static bool falls_back(const char *formula) {
    char script[1024];
    (void)snprintf(script, sizeof script,
        "record :Spot as { at: :Point }\nfunction moved(_ at as :Point) be at + :Vector(1m, 0m)\n"
        "record :Health as {\nmaximum: :Number\ncurrent: :Number clamped between 0 and maximum\n"
        "share: :Percentage computed by current / maximum\n}\n"
        "on Go {\nlet wholes be [1, 2, 3]\nlet reals be [0.5, 1.25, 2]\nlet grid be [[1, 0.5], [2, 3]]\n"
        "let prices be [gem: 2.5, ore: 1]\n"
        "let units be [[name: 'orc', hp: 3, mass: 80.5kg, at: :Point(1m, 2m)], [name: 'elf', hp: 2, mass: 50kg, at: :Point(0.5m, 2m)]]\n"
        "for i from 1 to 40 {\nlet it be %s\nemit Out(it + it, it * 3, it > it)\n}\n}", formula);
    // clang-format on
    ges_program *program = compiling_program(script);
    ges_host_config config = ges_lockstep_config(1);
    ges_host *host;
    ges_signature *go;
    assert_ok(ges_host_create(&config, &host));
    assert_ok(ges_host_load(host, program, 0, NULL, NULL));
    assert_ok(ges_host_start(host, NULL));
    assert_ok(ges_signature_parse(NULL, "Go()", &go));
    assert_ok(ges_host_call(host, go, NULL, 0, NULL));
    bool has_fallen_back = host->vm.is_falling_back;
    assert_ok(ges_host_destroy(host));
    ges_signature_release(go);
    ges_program_release(program);
    return has_fallen_back;
}

static void steady_formulas_stay_in_the_typed_version(void **state) {
    (void)state;
    size_t wrong = 0;
    for (size_t index = 0; index < GES_COUNT_OF(FORMULAS); index++) {
        if (falls_back(FORMULAS[index])) {
            print_error("Guessed wrongly: %s\n", FORMULAS[index]);
            wrong++;
        }
    }
    assert_int_equal(wrong, 0);
}

static void an_unforeseen_value_leaves_it(void **state) {
    (void)state;
    assert_true(falls_back("wholes[i]"));
}

/// Fails if a handler's typed version is missing, or reads a member or takes an item as it would from any value.
static void assert_typed_throughout(const char *statements) {
    char script[1024];
    (void)snprintf(script, sizeof script,
                   "on Go(n) {\nlet shops be (from 1 to n)[:select k => [kind: #inn, tier: k, wares: [k, 2]]]\n%s\n}",
                   statements);
    ges_program *program = world_compile(script);
    ges_buffer listing = GES_INIT(ges_buffer);
    assert_ok(ges_program_dump_steps(program, ges_buffer_write, &listing));
    const char *general = strstr(listing.data, "general:");
    if (general == NULL || strstr(listing.data, "MemberAccess") < general ||
        strstr(listing.data, "IteratorNext") < general) {
        fail_msg("%s\n%s", statements, listing.data);
    }
    ges_buffer_release(&listing);
    ges_program_release(program);
}

/// `:max` leaves a flag and a score in registers, which the next loop uses for other things.
static void a_guess_is_not_spoilt_by_what_a_register_held_before(void **state) {
    (void)state;
    assert_typed_throughout("let best be shops[:max shop => shop.tier]\n"
                            "let next be shops[:select shop => shop | [tier: n]]\n"
                            "emit Out(best, next[:sum shop => shop.tier])");
}

static void a_condition_may_go_on_with_a_loop(void **state) {
    (void)state;
    assert_typed_throughout("emit Out(shops[:count s where s.kind = #inn and s.wares[:any ware where ware > n]])");
    assert_typed_throughout(
        "emit Out(shops[:count s where not (n in s.wares) or :Range(1, s.tier)[:all k where k < n]])");
}

static void the_state_gives_what_it_was_given(void **state) {
    (void)state;
    assert_typed_throughout("emit Out(:state.get('shops')[:sum shop => shop.tier])\n:state.set('shops', shops)");
}

static void a_range_may_have_a_constant_step(void **state) {
    (void)state;
    assert_typed_throughout("for k from n to 1 step -1 emit Out(shops[k].tier)");
    assert_typed_throughout("emit Out((from 1 to n step 3)[:sum k => shops[k].tier])");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(steady_formulas_stay_in_the_typed_version),
                                       cmocka_unit_test(an_unforeseen_value_leaves_it),
                                       cmocka_unit_test(a_condition_may_go_on_with_a_loop),
                                       cmocka_unit_test(the_state_gives_what_it_was_given),
                                       cmocka_unit_test(a_range_may_have_a_constant_step),
                                       cmocka_unit_test(a_guess_is_not_spoilt_by_what_a_register_held_before)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
