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
#define GES_KIND(name) [GES_STEP_##name] = #name,
#define GES_STEP GES_KINDS_OF_ROW
#include "vm/fast/steps.def"
    GES_LEARNT_KINDS};

// clang-format off
/// `$` is the operand through which a formula may run on.
static const char *const OPERATIONS[] = {
    "$ + b", "$ + 2", "$ + 0.5", "$ + 10%", "$ - b", "$ - 2", "b - $", "2 - $", "$ * b", "$ * 2", "$ * 0.5",
    "$ / b", "$ / 2", "b / $", "2 / $", "$ mod b", "$ mod 3", "$ div b", "$ div 3",
    "(b + 1) + $", "(b + 1) - $", "(b + 1) * $", "(b + 1) / $",
    "min of $ and b", "min of $ and 3", "max of $ and b", "max of $ and 3",
    "-$", "abs $", "$ ^ 2", "sqrt $", "floor $", "sin $", "list[$]", "list[:sum item => item + $]",
    "[hp: $].hp", "[$][1]", ":Vector($, b).x", "[$][list[:count] - 2]",
    "1 when $ < b otherwise 2", "1 when $ < 9 otherwise 2", "1 when b + 1 > $ otherwise 2",
    "1 when $ > b otherwise 2", "1 when $ > 9 otherwise 2", "1 when b + 1 < $ otherwise 2",
    "1 when $ = b otherwise 2", "1 when $ = 9 otherwise 2", "1 when b + 1 = $ otherwise 2"};

static const char *const STATEMENTS[] = {
    "emit Out(a < b, a < 2, (a < b) xor (b < 3), a is :Text, a rem b, clamp a between 0 and b, a default b)",
    "emit Out(list[:count], a in list, list[:select item => item], from 1 to 3, 'text', a as :Number, a as :Quantity(m))",
    "emit Out(dot(:Vector(a, b), :Vector(b, a)), distance(a, b, b, a), a ^ b, :test.echo(a), parse ('1' + a))",
    "emit Out(total(list), :Hit(amount: a) as :Hit, list[:sum], list[:fold all be [], item => all + item])",
    "let first be list[1]\nlet one be list[:count] - 2\nemit Out(first, list[one] + 1, [a][one] + 1)",
    "if (a < b) xor (b < 3) { publish Out(a) }\nif list[2] { emit Out(a) }",
    "emit Out(list[:sum item => item], b when a > b otherwise a)",
    "for item in list { emit Out(item) }\nrandom with 1 { emit Out(a) }",
    "let x be asm {\n.register t\nMove t, a\nJumpIfNothing t, done\nAdd t, t, a\ndone:\nMove x, t\n}\nemit Out(x, a)",
    ("let x be asm {\n.register t\nLoadInteger x, 0\nParseLiteral t, a\nNop\nagain:\nAdd x, x, b\nLess t, x, a\n"
     "JumpIfTrue t, again\n}\nemit Out(x)")};
// clang-format on

static bool kinds_run[GES_STEP_KIND_COUNT];

/// Chains settle on integers, then on reals, and fall apart at Nothing.
static void run(const ges_program *program, bool stepper, ges_buffer *log) {
    ges_value rounds =
        value_written("[[1, 2, [1, 2, 3]], [7, 2, [1, 2, 3]], [1.5, 2.25, [0.5, 1, 2]], [nothing, 1, [1]]]");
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
    (void)snprintf(script, sizeof script,
                   "record :Hit as { amount: :Number }\nfunction total(_ items) be items[:sum]\n"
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

/// Alone, and at the beginning, the end and the middle of a chain.
static void compare_in_each_place(const char *operation) {
    const char *gap = strchr(operation, '$');
    char body[512];
    for (int place = 0; place < 4; place++) {
        (void)snprintf(body, sizeof body, "emit Out((%.*s%s%s)%s)", (int)(gap - operation), operation,
                       place < 2 ? "a" : "(a + 1)", gap + 1, place % 2 == 0 ? "" : " + 1");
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
        if (!kinds_run[kind]) {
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
