// Each operation that the fast path does itself against the plain stepper, on every pair of awkward values.
#include <stdio.h>

#include "base/attributes.h"
#include "support/compiling.h"
#include "support/notation.h"
#include "support/transcript.h"

/// Small integers come first, since a chain of integer steps gives up for good at its first other value.
static const char VALUES[] =
    "[0, 1, -1, 2, 7, -8, 9007199254740993, 9223372036854775807, -9223372036854775808, 9223372036854775808.0,"
    " -1e19, 0.5, -2.5, 4503599627370495.5, 5e-324, 1.7e308, Infinity, -Infinity, 3m, -2.5m, 9223372036854775807m, 50%,"
    " true, false, nothing, '', '1', #a, [1, 2], [hp: 2], :Vector(1, -2, 1.7e308), :Vector(1m, 0m, 2m), :Point(1, 2, "
    "3)]";

static const char *const OPERATORS[] = {"+", "-",  "*", "/",  "div", "mod", "rem", "=",  "<>",
                                        "<", "<=", ">", ">=", "and", "or",  "xor", "->", "default"};
static const char *const CONSTANTS[] = {"0", "7", "(-8)", "9223372036854775807", "9223372036854775808.0", "0.5", "3m"};

static void run(const ges_program *program, bool stepper, bool varies_b, ges_buffer *log) {
    ges_value values = value_written(VALUES);
    size_t count = ges_value_length(values);
    ges_observer observer = transcript_observer(log);
    ges_host_config config = ges_lockstep_config(1);
    config.plain_stepper = stepper;
    config.observer = &observer;
    ges_host *host;
    ges_signature *go;
    assert_int_equal(ges_value_kind(values), GES_KIND_LIST);
    assert_ok(ges_host_create(&config, &host));
    assert_ok(ges_host_load(host, program, 0, NULL, NULL));
    assert_ok(ges_host_start(host, NULL));
    assert_ok(ges_signature_parse(NULL, "Go(_, _)", &go));
    for (size_t index = 0; index < count * (varies_b ? count : 1); index++) {
        ges_value arguments[2];
        assert_true(ges_value_item(values, index % count, &arguments[0]));
        assert_true(ges_value_item(values, index / count, &arguments[1]));
        assert_ok(ges_host_call(host, go, arguments, 2, NULL));
    }
    assert_ok(ges_host_destroy(host));
    ges_signature_release(go);
    ges_value_release(values);
}

static void compare_paths(const char *body, bool varies_b) {
    char script[600];
    (void)snprintf(script, sizeof script, "on Go(_ a, _ b) {\n%s\n}", body);
    ges_program *program = compiling_program(script);
    ges_buffer fast = GES_INIT(ges_buffer);
    ges_buffer plain = GES_INIT(ges_buffer);
    run(program, false, varies_b, &fast);
    run(program, true, varies_b, &plain);
    assert_int_not_equal(fast.length, 0);
    if (!transcripts_agree(&fast, &plain, SIZE_MAX)) {
        fail_msg("The paths differ on %s", body);
    }
    ges_buffer_release(&fast);
    ges_buffer_release(&plain);
    ges_program_release(program);
}

/// As a value, as a condition, and after another operation whose result it may take over.
static void compare_operator(const char *left, const char *sign, const char *right, bool varies_b) {
    char plain[100];
    char body[400];
    (void)snprintf(plain, sizeof plain, "%s %s %s", left, sign, right);
    (void)snprintf(body, sizeof body, "emit Out(%s, 1 when %s otherwise 2, (%s - 1) %s %s)", plain, plain, left, sign,
                   right);
    compare_paths(body, varies_b);
}

static void operators_on_two_registers(void **state) {
    (void)state;
    for (size_t index = 0; index < GES_COUNT_OF(OPERATORS); index++) {
        compare_operator("a", OPERATORS[index], "b", true);
    }
}

/// A step takes such an operand first, whatever its place in the source, and `vector + point` is not `point + vector`.
static void operators_whose_right_operand_was_just_computed(void **state) {
    (void)state;
    for (size_t index = 0; index < GES_COUNT_OF(OPERATORS); index++) {
        compare_operator("a", OPERATORS[index], "[hp: b].hp", true);
        compare_operator("a", OPERATORS[index], "(b * 0.5)", true);
    }
}

static void operators_with_a_constant(void **state) {
    (void)state;
    for (size_t index = 0; index < GES_COUNT_OF(OPERATORS) * GES_COUNT_OF(CONSTANTS); index++) {
        const char *sign = OPERATORS[index / GES_COUNT_OF(CONSTANTS)];
        const char *constant = CONSTANTS[index % GES_COUNT_OF(CONSTANTS)];
        compare_operator("a", sign, constant, false);
        compare_operator(constant, sign, "a", false);
    }
}

static void other_operations(void **state) {
    (void)state;
    compare_paths("emit Out(min of a and b)\nemit Out(max of a and b)", true);
    compare_paths("emit Out(clamp a between b and 9223372036854775807, clamp a between 0 and b,\n"
                  "clamp 9223372036854775807 between a and b, clamp 9223372036854775808.0 between a and b)",
                  true);
    compare_paths("emit Out(dot(a, b), a[b], :Vector(a, b), :Point(a, b, a))", true);
    compare_paths("emit Out(-a, abs a, floor a, not a, sqrt a, a ^ 2, a[1], a.hp, a[:count], a has value)", false);
    compare_paths("emit Out(a as :Number, a as :Quantity(m), a as :Text, a as :Boolean, a as :Tag, a as :List,\n"
                  "a as :Map, a as :Vector, a as :Point, a is :Text, a is :Vector, a is :Map, a is :Boolean)",
                  false);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(operators_on_two_registers),
                                       cmocka_unit_test(operators_whose_right_operand_was_just_computed),
                                       cmocka_unit_test(operators_with_a_constant), cmocka_unit_test(other_operations)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
