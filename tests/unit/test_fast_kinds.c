// Runs every kind of step, and compares what it gives with the plain stepper. Line coverage cannot show this, since
// macros write most kinds. A new row of steps.def fails here until some script below runs it.
#include <stdio.h>

#include "host/host.h"
#include "support/compiling.h"
#include "support/notation.h"
#include "support/transcript.h"

#ifdef GES_CHECKED
#define IS_CHECKED true
#else
#define IS_CHECKED false
#endif

static const char *const NAMES[] = {
#define GES_STEP(name) #name,
#include "vm/fast/steps.def"
};

// clang-format off
/// `$` and `#` are the operands.
static const char *const OPERATIONS[] = {
    "$ + #", "$ + 2", "$ + 0.5", "$ + 10%", "$ - #", "$ - 2", "2 - $", "$ * #", "$ * 2", "$ * 0.5", "$ / #", "$ / 2",
    "$ mod #", "$ mod 3", "$ div #", "$ div 3", "$ rem #", "$ rem 3", "$ ^ 3", "$ ^ #",
    "min of $ and #", "min of $ and 3", "max of $ and #", "max of $ and 3", "clamp $ between 0 and #",
    "-$", "abs $", "$ ^ 2", "sqrt $", "floor $", "round half even $", "sin $", "list[$]", "list[$] + 1", "[hp: $].hp",
    "[1, 2][$] + [0.5][$] + [3][1] + [0.5][1] + [:Vector(1, 2)][$].x + [:Vector(1, 2)][1].x", "list[1]", "list[:count]",
    "(:Vector($, #) * # + :Vector(1, #, $) / # - :Vector(#, $) * 2 / 3).x", "dot(:Vector($, #), :Vector(1, 2))",
    "# - $ * 2", "# / ($ * 2)", "# < $ * 2", "$ - (-9223372036854775807 - 1)", "$ mod 0.75", "[$ * 3, # * 3, $ + #]",
    "[:Vector($, 1)][:select v => [v * 2, v * #, v / #, v / 3, v + v, v - v, v * 3 - v, v - v * 4, dot(v, v), dot(v, v * 5)]]",
    "[:Vector($, 1)][:select v => [v * ($ / 3), v / ($ / 5), v * 5 * #, v * 6 / #, abs (v * 7), v * 8 * 2, v * 9 / 5]]",
    "[:Vector($, 1)][:select v => [:Vector(2, #)][:select w => [v + w, v - w, dot(v, w)]]]",
    "list[$] default 0", "$ when $ < # otherwise 2", "$ < 9", "$ >= #", "$ <= 9", "$ <> #", "$ > #", "$ > 9", "$ = #", "$ = 9"};

/// Boxed, then unboxed as integers and as reals: read from their slots, and straight from the step before.
static const char *const OPERANDS[][3] = {
    {"a", "b", "[%s]"},
    {"i", "j", ":Range(1, 3)[:select j => :Range(0, 2)[:select i => [j + 1, %s]]]"},
    {"(i + 1)", "j", ":Range(1, 3)[:select j => :Range(0, 2)[:select i => %s]]"},
    {"x", "y", "[1.5, 2][:select y => [y * 0.5, 1][:select x => [x + y, %s]]]"},
    {"(x + 1)", "y", "[1.5, 2][:select y => [y * 0.5, 1][:select x => [x + y, %s]]]"}};

static const char *const STATEMENTS[] = {
    "emit Out(a < b, a < 2, (a < b) xor (b < 3), a is :Text, a rem b, clamp a between 0 and b, a default b)",
    "emit Out(list[:count], a in list, list[:select item => item], from 1 to 3, 'text', a as :Number, a as :Quantity(m))",
    "emit Out(dot(:Vector(a, b), :Vector(b, a)), distance(a, b, b, a), a ^ b, :test.echo(a), parse ('1' + a))",
    "emit Out(total(list), :Hit(amount: a) as :Hit, [amount: b] as :Hit, list[:sum], list[:fold all be [], item => all + item])",
    "let first be list[1]\nlet one be list[:count] - 2\nemit Out(first, list[one] + 1, [a][one] + 1)",
    "if (a < b) xor (b < 3) { publish Out(a) }\nif list[2] { emit Out(a) }",
    ("let units be [[hp: 1, mass: 0.5, at: :Vector(1, 2), tag: #a], [hp: a, mass: 2, at: :Vector(2, 2)] | [tag: #b]]\n"
     "emit Out(units[:sum u => u.hp + u.mass * u.at.x when u.tag = #a otherwise 0], units[:min u => u.mass])"),
    "let units be [[hp: 1, tag: #a], [hp: 2, tag: #b]]\nemit Out(units[:sum u => u.hp], units[:min u => u.hp].hp)",
    ("emit Out(:Range(1, 5)[:fold s be [i: 0, r: 0.5, v: :Vector(1, 2), t: #a, u: #b], n =>\n"
     "[i: n, r: s.r + s.i, v: :Vector(n, s.r) when n > 2 otherwise s.v, t: s.u, u: s.t]], [x: 1][:sum])"),
    "emit Out(:Range(1, 4)[:fold p be [l: list, m: [1]], n => [l: p.m, m: p.l]], :Range(1, list[:count])[:sum])",
    ("let rows be [[1, 2], [3]]\nlet hits be [:Hit(amount: 1), [amount: 2]]\n"
     "emit Out(rows[:sum row => row[1] + row[row[:count]]], [0.5, 1][:select x => [x + 1, rows[x]]], hits[:select h => h as :Hit])"),
    "emit Out(list[:select item => [n: item]][:select unit => unit | [n: a]], [x: 1] | [a][:map k by k => a])",
    "let units be [[hp: 1, up: [hp: 2], down: [hp: 3]]]\nemit Out(units[:sum u => (u.up when u.hp > a otherwise u.down).hp + u.up.hp])",
    "let pairs be [[up: 'x', down: 'y']]\nemit Out(pairs[:select p => [p.up, p.down, p.up when a > 1 otherwise p.down]])",
    "let xs be [1, 2]\nemit Out(xs[:sum x => at(xs, x / 1, x / 2)])",
    "emit Out(list[:sum item => item * a + item * b], list[:select item => :Vector(a, b) * item * 2])",
    ("let bag be [ore: a, gem: b] | list[:map n by 'k' + n => n]\n"
     "emit Out(bag[:entries :sum it => it.value * it.key[:count]], bag[:entries :filter it where it.value > 1])"),
    "emit Out(list[:sum item => item], b when a > b otherwise a)",
    "emit Out(list[:select item => [hp: item]][:select unit => unit | [hp: a]], [:] | [a][:map key by key => b])",
    "for item in list { let at be item / 1\nlet half be item * 0.5\nemit Out(list[at], half) }",
    "emit Out(list[:reduce last, item => item], list[:fold last be list[1], item => item when a otherwise last])",
    ("emit Out(list[:fold s be [log: [a]], n => s | [log: s.log | [n], last: n]], list is empty,\n"
     "list[:fold s be [k1: [b]], n => s | ['k' + n][:map k by k => s[k] | [n]]])"),
    "let ns be [x: 1, y: 2]\nemit Out(['x', 'z'][:select k => ns[k]], ['x', 'y', 'z'][:sum k => ns[k] + 1])",
    "let rs be [x: 0.5]\nlet vs be [y: :Vector(1, 2)]\nemit Out(['x'][:sum k => rs[k] * 2], ['y', 'y'][:sum k => vs[k].y])",
    "let rows be [[a], [b], [a]]\nemit Out(rows[:select row => row | [a]])",
    "for x, y in [list] { emit Out(x, y) }\nfor p, q, r, s, t in [list] { emit Out(p, t) }",
    "for item in list { emit Out(item) }\nrandom with 1 { emit Out(a) }",
    "let x be asm {\n.register t\nMove t, a\nJumpIfNothing t, done\nAdd t, t, a\ndone:\nMove x, t\n}\nemit Out(x, a)",
    ("let x be asm {\n.register t\nLoadInteger x, 0\nParseLiteral t, a\nNop\nagain:\nAdd x, x, b\nLess t, x, a\n"
     "JumpIfTrue t, again\n}\nemit Out(x)")};
// clang-format on

static bool kinds_run[GES_STEP_KIND_COUNT];

static void run(const ges_program *program, bool stepper, ges_buffer *log) {
    ges_value rounds = value_written(
        "[[1, 2, [1, 2, 3]], [7, 2, [1, 2, 3]], [1.5, 2.25, [0.5, 1, 2]], [nothing, 1, [1]], [2m, 0.5m, [1.5s, 2s]]]");
    ges_catalog *catalog = compiling_catalog();
    ges_observer observer = transcript_observer(log);
    ges_host_config config = ges_lockstep_config(1);
    config.plain_stepper = stepper;
    config.observer = &observer;
    config.catalog = catalog;
    ges_host *host;
    ges_signature *go;
    assert_ok(ges_host_create(&config, &host));
    assert_ok(ges_host_load(host, program, 0, NULL, NULL));
    assert_ok(ges_host_start(host, NULL));
    assert_ok(ges_signature_parse(NULL, "Go(_, _, _)", &go));
    host->vm.kinds_run = kinds_run;
    ges_value row;
    for (size_t round = 0; ges_value_item(rounds, round, &row); round++) {
        ges_value arguments[3];
        for (size_t index = 0; index < GES_COUNT_OF(arguments); index++) {
            assert_true(ges_value_item(row, index, &arguments[index]));
        }
        ges_run_result result = GES_INIT(ges_run_result);
        assert_ok(ges_host_call(host, go, arguments, GES_COUNT_OF(arguments), &result));
        transcript_note(log, "opcodes", result.executed_opcodes);
    }
    assert_ok(ges_host_destroy(host));
    ges_signature_release(go);
    ges_catalog_release(catalog);
    ges_value_release(rounds);
}

static void compare_paths(const char *body) {
    char script[1024];
    (void)snprintf(
        script, sizeof script,
        "record :Hit as { amount: :Number }\nfunction at(_ items, _ index, _ other) be other + items[index]\n"
        "function total(_ items) be items[:sum]\n"
        "on Go(_ a, _ b, _ list) {\n%s\n}",
        body);
    ges_program *program = compiling_program(script);
    ges_buffer fast = GES_INIT(ges_buffer);
    ges_buffer plain = GES_INIT(ges_buffer);
    run(program, false, &fast);
    run(program, true, &plain);
    if (!transcripts_agree(&fast, &plain, SIZE_MAX)) {
        fail_msg("The paths differ on %s", body);
    }
    ges_buffer_release(&fast);
    ges_buffer_release(&plain);
    ges_program_release(program);
}

static void compare_in_each_place(const char *operation) {
    for (size_t place = 0; place < GES_COUNT_OF(OPERANDS); place++) {
        const char *gap = strstr(OPERANDS[place][2], "%s");
        char body[512];
        int length = snprintf(body, sizeof body, "emit Out(%.*s(", (int)(gap - OPERANDS[place][2]), OPERANDS[place][2]);
        for (const char *next = operation; *next != '\0'; next++) {
            const char *piece = *next == '$' || *next == '#' ? OPERANDS[place][*next == '#'] : (char[]){*next, '\0'};
            length += snprintf(body + length, sizeof body - (size_t)length, "%s", piece);
        }
        (void)snprintf(body + length, sizeof body - (size_t)length, ")%s)", gap + 2);
        compare_paths(body);
    }
}

static void every_kind_runs_as_the_stepper_does(void **state) {
    (void)state;
    for (size_t index = 0; index < GES_COUNT_OF(OPERATIONS); index++) {
        compare_in_each_place(OPERATIONS[index]);
    }
    for (size_t index = 0; index < GES_COUNT_OF(STATEMENTS); index++) {
        compare_paths(STATEMENTS[index]);
    }
    if (!IS_CHECKED) {
        print_message("The paths agree, but only a checked build records which kinds have run.\n");
        skip();
    }
    size_t missing = 0;
    for (size_t kind = 0; kind < GES_STEP_KIND_COUNT; kind++) {
        // No script is lowered to these two. test_native.c attaches native code, and compares it with the stepper.
        if (!kinds_run[kind] && kind != GES_STEP_NATIVE && kind != GES_STEP_NATIVE_STOP) {
            print_error("Never run: %s\n", NAMES[kind]);
            missing++;
        }
    }
    assert_int_equal(missing, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_kind_runs_as_the_stepper_does)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
