// Each operation that the fast path does itself against the plain stepper, on every pair of awkward values.
#include <stdio.h>

#include "base/attributes.h"
#include "support/compiling.h"
#include "support/notation.h"
#include "support/transcript.h"

static const char VALUES[] =
    "[0, 1, -1, 2, 7, -8, 94906267, 9007199254740991, 9007199254740993,"
    " 9223372036854775807, -9223372036854775808, 9223372036854775808.0,"
    " -1e19, 0.5, -2.5, 4503599627370495.5, 5e-324, 1.7e308, Infinity, -Infinity, 3m, -2.5m, 9223372036854775807m, 50%,"
    " true, false, nothing, '', '1', #a, #hp, [1, 2], [hp: 2], :Vector(1, -2, 1.7e308),"
    " :Vector(1m, 0m, 2m), :Point(1, 2, 3)]";

static const char *const OPERATORS[] = {"+", "-",  "*", "/",  "div", "mod", "rem", "=",  "<>",
                                        "<", "<=", ">", ">=", "and", "or",  "xor", "->", "default"};
static const char *const CONSTANTS[] = {"0", "7", "(-8)", "9223372036854775807", "9223372036854775808.0", "0.5", "3m"};

/// How a script's `a` and `b` go through the values.
typedef enum sweep {
    ONCE,
    EACH_VALUE,
    EACH_PAIR,
    /// Each pair of plain numbers on a new host.
    AFTER_INTEGERS,
    AFTER_FLOATS
} sweep;

enum {
    PLAIN_NUMBERS = 20
};

static void run(const ges_program *program, bool stepper, sweep how, ges_buffer *log) {
    ges_value values = value_written(VALUES);
    size_t count = how == ONCE ? 1 : how >= AFTER_INTEGERS ? PLAIN_NUMBERS : ges_value_length(values);
    const ges_value primer[] = {ges_number(how == AFTER_FLOATS ? 0.5 : 4), ges_number(how == AFTER_FLOATS ? 1.25 : 2)};
    ges_host *host = NULL;
    ges_signature *go;
    assert_ok(ges_signature_parse(NULL, "Go(_, _)", &go));
    for (size_t index = 0; index < count * (how == EACH_VALUE ? 1 : count); index++) {
        ges_value arguments[2];
        assert_true(ges_value_item(values, index % count, &arguments[0]));
        assert_true(ges_value_item(values, index / count, &arguments[1]));
        if (host == NULL || how >= AFTER_INTEGERS) {
            assert_ok(ges_host_destroy(host));
            host = transcript_host(program, stepper, log);
            assert_ok(ges_host_call(host, go, primer, 2, NULL));
        }
        assert_ok(ges_host_call(host, go, arguments, 2, NULL));
    }
    assert_ok(ges_host_destroy(host));
    ges_signature_release(go);
    ges_value_release(values);
}

static void compare_paths(const char *body, sweep how) {
    char script[600];
    (void)snprintf(script, sizeof script, "on Go(_ a, _ b) {\n%s\n}", body);
    ges_program *program = compiling_program(script);
    ges_buffer fast = GES_INIT(ges_buffer);
    ges_buffer plain = GES_INIT(ges_buffer);
    run(program, false, how, &fast);
    run(program, true, how, &plain);
    assert_int_not_equal(fast.length, 0);
    if (!transcripts_agree(&fast, &plain, SIZE_MAX)) {
        fail_msg("The paths differ on %s", body);
    }
    ges_buffer_release(&fast);
    ges_buffer_release(&plain);
    ges_program_release(program);
}

/// As a value, as a condition, and after another operation whose result it may take over.
static void compare_operator(const char *left, const char *sign, const char *right, sweep how) {
    char plain[100];
    char body[400];
    (void)snprintf(plain, sizeof plain, "%s %s %s", left, sign, right);
    (void)snprintf(body, sizeof body, "emit Out(%s, 1 when %s otherwise 2, (%s - 1) %s %s)", plain, plain, left, sign,
                   right);
    compare_paths(body, how);
}

static void operators_on_two_registers(void **state) {
    (void)state;
    for (size_t index = 0; index < GES_COUNT_OF(OPERATORS); index++) {
        compare_operator("a", OPERATORS[index], "b", EACH_PAIR);
    }
}

/// A step takes such an operand first, whatever its place in the source, and `vector + point` is not `point + vector`.
static void operators_whose_right_operand_was_just_computed(void **state) {
    (void)state;
    for (size_t index = 0; index < GES_COUNT_OF(OPERATORS); index++) {
        compare_operator("a", OPERATORS[index], "[hp: b].hp", EACH_PAIR);
        compare_operator("a", OPERATORS[index], "(b * 0.5)", EACH_PAIR);
    }
}

static void operators_with_a_constant(void **state) {
    (void)state;
    for (size_t index = 0; index < GES_COUNT_OF(OPERATORS) * GES_COUNT_OF(CONSTANTS); index++) {
        const char *sign = OPERATORS[index / GES_COUNT_OF(CONSTANTS)];
        const char *constant = CONSTANTS[index % GES_COUNT_OF(CONSTANTS)];
        compare_operator("a", sign, constant, EACH_VALUE);
        compare_operator(constant, sign, "a", EACH_VALUE);
    }
}

static void formulas_of_two_operators(void **state) {
    (void)state;
    static const char *const SIGNS[] = {"+", "-", "*", "/", "<", ">="};
    for (size_t index = 0; index < 4 * GES_COUNT_OF(SIGNS); index++) {
        const char *first = SIGNS[index % 4];
        const char *second = SIGNS[index / 4];
        char body[400];
        if (index / 4 < 4) {
            (void)snprintf(body, sizeof body,
                           "emit Out((a %s b) %s a, b %s (a %s b), ((a %s 2) %s b) + 0.5, 7 %s (0 %s a))", first,
                           second, second, first, first, second, second, first);
        } else {
            (void)snprintf(body, sizeof body,
                           "emit Out(1 when (a %s b) %s a otherwise 2, 1 when b %s (a %s 2) otherwise 2)", first,
                           second, second, first);
        }
        compare_paths(body, AFTER_INTEGERS);
        compare_paths(body, AFTER_FLOATS);
    }
}

static void other_operations(void **state) {
    (void)state;
    compare_paths("emit Out(min of a and b)\nemit Out(max of a and b)", EACH_PAIR);
    compare_paths("emit Out(clamp a between b and 9223372036854775807, clamp a between 0 and b,\n"
                  "clamp 9223372036854775807 between a and b, clamp 9223372036854775808.0 between a and b)",
                  EACH_PAIR);
    compare_paths(
        "emit Out([a, b], a | b, a in b, a in [1, b], distance(a, b, b, a), a as :Quantity(none), a as :Quantity(s))",
        EACH_PAIR);
    compare_paths("emit Out(a ^ b, a ^ 2, sqrt a)", EACH_PAIR);
    compare_paths("emit Out(dot(a, b), a[b], :Vector(a, b), :Point(a, b, a))", EACH_PAIR);
    compare_paths("emit Out(-a, abs a, floor a, not a, a[1], a.hp, a.y, a[:count], a has value)", EACH_VALUE);
    compare_paths("emit Out(ceil a, truncate a, round half up a, round half down a, round half even a, sin a,\n"
                  "min of a and 3m, max of 0.5 and a, a + 10%, a - 10%, 10% * a, a * 2m, 2m / a)",
                  EACH_VALUE);
    compare_paths("emit Out([a, b][:sum], [0, a, b][:sum], [0.5, a, b][:sum], [1m, a, b][:sum], from a to b)",
                  EACH_PAIR);
    compare_paths("emit Out(a as :Number, a as :Quantity(m), a as :Text, a as :Boolean, a as :Tag, a as :List,\n"
                  "a as :Map, a as :Vector, a as :Point, a is :Text, a is :Vector, a is :Map, a is :Boolean)",
                  EACH_VALUE);
}

/// In a loop these are unboxed, and only the last of a row of vectors is checked.
static void operations_in_loops(void **state) {
    (void)state;
    compare_paths("emit Out([1, 2][:select n => [(a * 0.5) mod 3, (a + 0.25) mod 4294967295]])\n"
                  "emit Out([1, 2][:select n => [n - 2 - (-9223372036854775807 - 1), a * n - 0.5 - 9007199254740991]])",
                  EACH_VALUE);
    compare_paths("emit Out([:Vector(1, -2, 4), :Vector(1, 0)][:select v => (v * a + v * b - v) * 0 / b])\n"
                  "emit Out([:Vector(1, -2, 4), :Vector(1, 0)][:select v => dot(v * a, v * 0) + (v * b).x])",
                  EACH_PAIR);
}

/// A host is new for each pair.
static void derived_units(void **state) {
    (void)state;
    static const char *const QUANTITIES[] = {"3",
                                             "2.5m",
                                             "4m",
                                             "0.25s",
                                             "2Hz",
                                             "6dB",
                                             "9m^2",
                                             "3000000001m/s",
                                             "50%",
                                             ":Vector(1m/s, 2m/s)",
                                             ":Vector(1dB, 2dB)"};
    size_t count = GES_COUNT_OF(QUANTITIES);
    for (size_t index = 0; index < count * count; index++) {
        char body[500];
        (void)snprintf(body, sizeof body,
                       "let x be [%s][1]; let y be [%s][1]\n"
                       "emit Out(x * y, x / y, x + y, x - y, x ^ 2, sqrt x, floor x, dot(x, y), x + 10%%, x * 10%%)\n"
                       "emit Out(x * y / y, -x * y, -x / y, y / -x, -x + 10%%, -x * 10%%, (-x) ^ 2, sqrt(x * y), "
                       "floor(x * y) * y)",
                       QUANTITIES[index % count], QUANTITIES[index / count]);
        compare_paths(body, ONCE);
    }
}

/// One host sees all the rows, so each meets the units that the last has left. The lists change units in mid-loop.
static void units_that_the_program_does_not_show(void **state) {
    (void)state;
    compare_paths("let units be parse '[2, 0.5, 3m, 1.5m, 2s, 0.25m/s, 4m^2, 2Hz, 6dB, 30°]'\n"
                  "for x in units { for y in units {\n"
                  "emit Out(units[:select z => x * y + z], [y, y, x][:sum z => z / x * y - 10%])\n"
                  "emit Out([1, 2][:select n => [:Vector(x, x) * y * n, sqrt(x * y) - x, floor(x div y), x ^ 2 < y]])\n"
                  "emit Out([x, x, y][:fold sum be x * y, z => clamp (sum + z * y) between sum and (sum * 2)]) } }",
                  ONCE);
}

/// More keys than the hints can number, some alike in their first eight bytes, in two maps that place them differently.
static void looking_up_keys(void **state) {
    (void)state;
    compare_paths("let keys be :Range(1, 300)[:select n => ('k' when n mod 2 = 0 otherwise 'long key ') + n]\n"
                  "let all be keys[:map key by key => key]\n"
                  "let some be keys[:filter key where not ('1' in key)][:map key by key => key]\n"
                  "emit Out(keys[:select key => [all[key], some[key], all[key], all[key + a], some[key + '']]])",
                  EACH_VALUE);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(operators_on_two_registers),
                                       cmocka_unit_test(operators_whose_right_operand_was_just_computed),
                                       cmocka_unit_test(operators_with_a_constant),
                                       cmocka_unit_test(formulas_of_two_operators),
                                       cmocka_unit_test(other_operations),
                                       cmocka_unit_test(operations_in_loops),
                                       cmocka_unit_test(derived_units),
                                       cmocka_unit_test(units_that_the_program_does_not_show),
                                       cmocka_unit_test(looking_up_keys)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
