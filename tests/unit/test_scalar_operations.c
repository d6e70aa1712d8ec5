// The scalar operations through ges_value_operate: their results, their limits and every failed allocation.
#include <math.h>
#include <stdio.h>

#include "base/attributes.h"
#include "base/binary64.h"
#include "program/opcode_table.h"
#include "support/counting_allocator.h"
#include "support/notation.h"

#define OP(name) \
    { .opcode = GES_OP_##name }
#define STRICT(name) \
    { .opcode = GES_OP_##name, .unit_and_flags = GES_FLAG_NUMERIC }
#define WITH_X(name, word) \
    { .opcode = GES_OP_##name, .x = (word) }
#define IN_UNIT(name, unit) \
    { .opcode = GES_OP_##name, .unit_and_flags = GES_UNIT_##unit }
#define AS(type) \
    { .opcode = GES_OP_CAST, .y = GES_TYPE_##type }
#define IS(type) \
    { .opcode = GES_OP_CHECK_TYPE, .y = GES_TYPE_##type }
#define LEAST "-9223372036854775808"
#define GREATEST "9223372036854775807"
#define TWO_TO_63 "9.223372036854776e18"

enum {
    MOST_OPERANDS = 6
};

typedef struct row {
    ges_instruction instruction;
    const char *operands; ///< The items of a list literal.
    const char *result;
} row;

static const row arithmetic[] = {
    {OP(ADD), "9007199254740993, 2", "9007199254740995"},
    {OP(ADD), GREATEST ", 1", TWO_TO_63},
    {OP(ADD), "0.5, 1.5", "2"},
    {OP(ADD), "true, 2", "3"},
    {OP(ADD), "8m, 50%", "12m"},
    {OP(ADD), "25%, 50%", "75%"},
    {OP(ADD), "50%, 8", "nothing"},
    {OP(ADD), "1m, 1s", "nothing"},
    {OP(ADD), "#a, 1", "nothing"},
    {OP(ADD), "'é', -12", "\"é-12\""},
    {OP(ADD), "[1, 'a'], 'b'", "\"[1, \"\"a\"\"]b\""},
    {OP(ADD), "'at ', 1.5m", "\"at 1.5m\""},
    {OP(ADD), "'a', nothing", "nothing"},
    {OP(ADD), ":Dice[3], 4", ":Dice[4, 3]"},
    {STRICT(ADD), ":Dice[3], 4", "7"},
    {STRICT(ADD), "'a', 'b'", "nothing"},
    {OP(ADD), ":Point(1m), :Vector(2m, 3m)", ":Point(x: 3m, y: 3m, z: 0m)"},
    {OP(ADD), ":Vector(1), :Point(1)", "nothing"},
    {OP(ADD), ":Vector(Infinity), :Vector(-Infinity)", "nothing"},
    {OP(SUBTRACT), "8, 25%", "6"},
    {OP(SUBTRACT), "0, " LEAST, TWO_TO_63},
    {OP(SUBTRACT), "[1, 2], 1", "[2]"},
    {OP(SUBTRACT), ":Point(4, 1), :Point(1)", ":Vector(x: 3, y: 1, z: 0)"},
    {OP(MULTIPLY), LEAST ", -1", TWO_TO_63},
    {OP(MULTIPLY), "50%, 50%", "25%"},
    {OP(MULTIPLY), "50%, 3m", "1.5m"},
    {OP(MULTIPLY), "2m, 2m", "4m²"},
    {OP(MULTIPLY), "2m, 2s", "nothing"},
    {OP(MULTIPLY), "[1], [2]", "[[1, 2]]"},
    {OP(MULTIPLY), "2s, :Vector(1, 2)", ":Vector(x: 2s, y: 4s, z: 0s)"},
    {OP(MULTIPLY), ":Vector(1), Infinity", "nothing"},
    {OP(MULTIPLY), ":Point(1), 2", "nothing"},
    {OP(DIVIDE), "3m, 2m", "1.5"},
    {OP(DIVIDE), "3, 2m", "nothing"},
    {OP(DIVIDE), "50%, 2", "25%"},
    {OP(DIVIDE), "50%, 0", "Infinity"},
    {OP(DIVIDE), "0, 0", "nothing"},
    {OP(DIVIDE), ":Vector(1m), 2m", ":Vector(x: 0.5, y: 0, z: 0)"},
    {OP(DIVIDE), ":Vector(1), 0", "nothing"},
    {OP(INTEGER_DIVIDE), "-7m, 2", "-4m"},
    {OP(INTEGER_DIVIDE), LEAST ", -1", TWO_TO_63},
    {OP(INTEGER_DIVIDE), "-1, 0", "-Infinity"},
    {OP(INTEGER_DIVIDE), "1m, 1s", "nothing"},
    {OP(MODULO), "7, -3", "-2"},
    {OP(MODULO), "-7.5°, 2°", "0.5°"},
    {OP(MODULO), LEAST ", -1", "0"},
    {OP(MODULO), "7m, 2", "nothing"},
    {OP(MODULO), ":Vector(1), 2", "nothing"},
    {OP(REMAINDER), "-7.5, 2", "-1.5"},
    {OP(REMAINDER), "7, 0", "nothing"},
    {OP(POWER), "3, 39", "4052555153018976267"},
    {OP(POWER), "-2, 63", LEAST},
    {OP(POWER), "2, 63", TWO_TO_63},
    {OP(POWER), "-1, " GREATEST, "-1"},
    {OP(POWER), "2, " GREATEST, "Infinity"},
    {OP(POWER), "2, " LEAST, "0"},
    {OP(POWER), "-8, 0.5", "nothing"},
    {OP(POWER), "3m, true", "3m"},
    {OP(POWER), "3m, 0", "1"},
    {OP(POWER), "3m, 2", "9m²"},
    {OP(POWER), "3s, 2", "nothing"},
    {OP(POWER), "3, 1m", "nothing"},
};

static const row magnitudes[] = {
    {OP(NEGATE), LEAST, TWO_TO_63},
    {OP(NEGATE), "5%", "-5%"},
    {OP(NEGATE), ":Vector(1, -2)", ":Vector(x: -1, y: 2, z: 0)"},
    {STRICT(NEGATE), ":Vector(1)", "nothing"},
    {OP(ABS), "-2.5s", "2.5s"},
    {OP(ABS), "true", "1"},
    {OP(ABS), ":Vector(3m, 4m)", "5m"},
    {OP(MIN), "true, 1", "true"},
    {OP(MAX), "100%, 1", "100%"},
    {OP(MAX), "'a', 7", "\"a\""},
    {OP(MIN), "1m, 2", "nothing"},
    {OP(MAX), "1, nothing", "nothing"},
    {STRICT(MAX), ":Dice[6, 2], 7", "8"},
    {STRICT(MIN), "'a', 7", "nothing"},
    {OP(CLAMP), "9m, 5m, 1m", "5m"},
    {OP(CLAMP), "0, 25%, 50%", "0.25"},
    {OP(CLAMP), "9007199254740993, 0, " GREATEST, "9007199254740993"},
    {OP(CLAMP), "1, 0m, 2m", "nothing"},
    {OP(FLOOR), "-1.5°", "-2°"},
    {OP(CEIL), "Infinity", GREATEST},
    {OP(TRUNCATE), "-1.9", "-1"},
    {OP(ROUND_HALF_EVEN), "-2.5", "-2"},
    {OP(ROUND_HALF_EVEN), "3.5", "4"},
    {OP(ROUND_HALF_EVEN), "-Infinity", LEAST},
    {OP(ROUND_HALF_UP), "0.49999999999999994", "0"},
    {OP(ROUND_HALF_UP), "-0.5", "-1"},
    {OP(ROUND_HALF_DOWN), "1.5", "1"},
    {OP(FLOOR), "'1'", "nothing"},
    {OP(WRAP_DEGREE), "-1e-30", "0°"},
    {OP(WRAP_DEGREE), GREATEST, "7°"},
    {OP(WRAP_DEGREE), "Infinity", "nothing"},
    {OP(DEGREE_TO_RADIANS), "180°", "3.141592653589793"},
    {OP(DEGREE_FROM_RADIANS), "3.141592653589793", "180°"},
    {OP(DEGREE_FROM_RADIANS), "1°", "nothing"},
    {OP(SIN), "90°", "1"},
    {OP(COS), "0", "1"},
    {OP(TAN), "0m", "nothing"},
    {OP(TAN), "0°", "0"},
    {OP(ASIN), "2", "nothing"},
    {OP(ACOS), "1", "0"},
    {OP(ATAN), "Infinity", "1.5707963267948966"},
    {OP(LOG_N), "0", "-Infinity"},
    {OP(EXP), "false", "1"},
};

static const row navigation[] = {
    {OP(ATAN2), "0m, -1m", "3.141592653589793"},
    {OP(HYPOT_2D), "3m, 4m", "5m"},
    {OP(HYPOT_3D), "2, 3, 6m", "nothing"},
    {OP(DISTANCE), "1e300s, -1e300s", "2e300s"},
    {OP(DISTANCE), ":Point(1m), :Point(4m, 4m)", "5m"},
    {OP(DISTANCE), ":Point(1), :Vector(1)", "nothing"},
    {OP(DISTANCE_3D), "1, 1, 1, 3, 4, 7", "7"},
    {OP(DISTANCE_2D), "0.5m, 1m, 3.5m, 5m", "5m"},
    {OP(DISTANCE_2D), "0, 1m, 3, 5m", "nothing"},
    {OP(DISTANCE_2D), "true, false, 4, 4", "5"},
    {OP(DISTANCE_2D), "nothing, true, true, true", "nothing"},
    {OP(DISTANCE_SQUARED_2D), "1m, 1m, 2m, 3m", "5"},
    {OP(LENGTH_SQUARED), "-3m", "9"},
    {OP(LENGTH_SQUARED), ":Point(1, 2, 3)", "14"},
    {OP(NORMALIZE), ":Point(0m, -4m)", ":Vector(x: 0, y: -1, z: 0)"},
    {OP(NORMALIZE), "4", "nothing"},
    {OP(NORMALIZE_2D), "0, 0", "nothing"},
    {OP(DOT_3D), "1, 2, 3, 4, 5, 6", "32"},
    {OP(CROSS_2D), "2, 0, 0, 3", "6"},
    {OP(CROSS), ":Vector(1, 2, 3), :Vector(4, 5, 6)", ":Vector(x: -3, y: 6, z: -3)"},
    {OP(ANGLE_BETWEEN_3D), "1, 1, 1, -1, -1, -1", "3.141592653589793"},
    {OP(ANGLE_BETWEEN_2D), "0, 0, 1, 1", "nothing"},
};

static const row decisions[] = {
    {OP(AND), "nothing, 0", "false"},
    {OP(AND), "[1], 1", "nothing"},
    {OP(OR), "nothing, 'TRUE'", "true"},
    {OP(XOR), "true, #true", "true"},
    {OP(XOR), "true, nothing", "nothing"},
    {OP(IMPLIES), "false, nothing", "true"},
    {OP(IMPLIES), "true, 0", "false"},
    {OP(NOT), ":Vector()", "true"},
    {OP(DEFAULT), "[], 'x'", "\"x\""},
    {OP(DEFAULT), "0, 'x'", "0"},
    {OP(HAS_VALUE), "''", "false"},
    {OP(IS_EMPTY), ":Range(2, 1)", "true"},
    {OP(EQUAL), "1, 1.0000000000000004", "true"},
    {OP(EQUAL), "1, 1.0000000000000007", "false"},
    {OP(EQUAL), "-5e-324, 5e-324", "true"},
    {OP(EQUAL), "-1.5, 1.5", "false"},
    {OP(EQUAL), "1.7976931348623157e308, Infinity", "false"},
    {OP(EQUAL), "9007199254740993, 9007199254740992", "false"},
    {OP(EQUAL), ":Dice[6, 4], 1000%", "true"},
    {OP(EQUAL), "[10], [1000%]", "false"},
    {OP(EQUAL), "'a', #a", "false"},
    {OP(EQUAL), "nothing, nothing", "nothing"},
    {OP(NOT_EQUAL), "1m, 1", "true"},
    {OP(LESS), "9007199254740992, 9007199254740993", "true"},
    {OP(LESS), "'a', 'b'", "false"},
    {OP(GREATER), "1.0000000000000002, true", "true"},
    {OP(LESS_OR_EQUAL), "1m, 2s", "false"},
    {OP(GREATER_OR_EQUAL), "50%, 0.5", "true"},
    {OP(CHECK_INTEGER), "1e300", "true"},
    {OP(CHECK_FRACTIONAL), "Infinity", "false"},
    {OP(CHECK_NUMERIC), ":Dice[]", "true"},
    {IN_UNIT(CHECK_UNIT, METER), ":Point(1m)", "true"},
    {IN_UNIT(CHECK_UNIT, NONE), "5%", "false"},
    {IS(INTEGER), "1.5", "false"},
    {IS(FLOAT), "2", "false"},
    {IS(FLOAT), "2.5m", "true"},
    {IS(CUSTOM), ":Record('A', [:])", "false"},
    {IS(LIST_BUILDER), "[]", "false"},
    {IS(MAP), ":Record('A', [:])", "true"},
    {IS(CUSTOM), "[:]", "false"},
};

static const row conversions[] = {
    {OP(MOVE), "'a'", "\"a\""},
    {STRICT(MOVE), "true", "1"},
    {STRICT(MOVE), "'1'", "nothing"},
    {OP(CAST_NUMERIC), "' 1,000.5m '", "1000.5m"},
    {OP(CAST_NUMERIC), ":Series(factorial, 4)", "24"},
    {OP(CAST_NUMERIC), "#a", "nothing"},
    {IN_UNIT(CAST_UNIT, SECOND), ":Vector(1)", ":Vector(x: 1s, y: 0s, z: 0s)"},
    {IN_UNIT(CAST_UNIT, SECOND), "1m", "nothing"},
    {IN_UNIT(CAST_UNIT, SECOND), "true", "nothing"},
    {IN_UNIT(CAST_UNIT, NONE), "1.5°", "1.5"},
    {AS(NOTHING), "1", "nothing"},
    {AS(BOOLEAN), "[1]", "false"},
    {AS(INTEGER), "'2'", "nothing"},
    {AS(INTEGER), "-2.7s", "nothing"},
    {AS(INTEGER), "-2s", "-2s"},
    {AS(INTEGER), "200%", "2"},
    {AS(INTEGER), "1e19", "nothing"},
    {AS(FLOAT), "'2.5'", "nothing"},
    {AS(FLOAT), "2.5m", "2.5m"},
    {AS(FLOAT), "25%", "0.25"},
    {AS(FLOAT), "true", "1"},
    {AS(CUSTOM), ":Record('A', [:])", "nothing"},
    {AS(ITERATOR), "[1]", "nothing"},
    {AS(PERCENTAGE), "'0.25'", "25%"},
    {AS(PERCENTAGE), "5%", "5%"},
    {AS(PERCENTAGE), "Infinity", "nothing"},
    {AS(TEXT), "#a", "\"#a\""},
    {AS(TAG), "'False'", "#false"},
    {AS(TAG), "true", "#true"},
    {AS(TAG), "'isReady2'", "#isReady2"},
    {AS(TAG), "'a_b'", "nothing"},
    {AS(LIST), "'aé😀'", "[\"a\", \"é\", \"😀\"]"},
    {AS(LIST), ":Point(1m)", "[1m, 0m, 0m]"},
    {AS(LIST), ":Range(1, 2, 0.5)", "[1, 1.5, 2]"},
    {AS(LIST), "[a: 1]", "[]"},
    {AS(MAP), ":Vector(1, 2)", "[x: 1, y: 2, z: 0]"},
    {AS(MAP), ":Record('A', [b: 1])", "[b: 1]"},
    {AS(MAP), "1", "[:]"},
    {AS(DICE), "[1, 2147483647]", ":Dice[2147483647, 1]"},
    {AS(DICE), "[1, 2147483648]", "nothing"},
    {AS(DICE), "'1'", ":Dice[]"},
    {AS(VECTOR), "[z: 2m]", ":Vector(x: 0m, y: 0m, z: 2m)"},
    {AS(VECTOR), "[1, 'a']", "nothing"},
    {AS(VECTOR), "[1, Infinity]", "nothing"},
    {AS(POINT), ":Range(1, " GREATEST ")", ":Point(x: 1, y: 2, z: 3)"},
    {AS(POINT), "50%", ":Point(x: 0.5, y: 0, z: 0)"},
    {AS(RANGE), "[1]", "nothing"},
    {AS(HANDLER), ":Handler(Hit(a))", ":Handler(Hit(a))"},
};

static const row parts[] = {
    {WITH_X(CREATE_VECTOR, 1), "2m", ":Vector(x: 0m, y: 2m, z: 0m)"},
    {WITH_X(CREATE_VECTOR, 2), "1, 2", "nothing"},
    {OP(CREATE_VECTOR), "", ":Vector(x: 0, y: 0, z: 0)"},
    {OP(CREATE_VECTOR), "1m, 0", "nothing"},
    {OP(CREATE_POINT), "[1, 2]", ":Point(x: 1, y: 2, z: 0)"},
    {OP(CREATE_POINT), ":Vector(1, 2, 3), 7", ":Point(x: 1, y: 2, z: 7)"},
    {OP(CREATE_RANGE), "1, 9007199254740993", ":Range(from: 1, to: 9007199254740993, step: 1)"},
    {OP(CREATE_RANGE_WITH_STEP), "1, 2, 0.5", ":Range(from: 1, to: 2, step: 0.5)"},
    {OP(CREATE_RANGE), "1, '2'", "nothing"},
    {{.opcode = GES_OP_CREATE_SERIES, .y = GES_SERIES_OPERAND_FACTORIAL}, "", ":Series(factorial, offset: 0)"},
    {OP(TERM), ":Series(fibonacci, 3), 4", "13"},
    {OP(TERM), ":Series(fibonacci), -1", "nothing"},
    {OP(TERM), "[1], 0", "nothing"},
    {WITH_X(INDEX_ACCESS, 2), "#abc", "\"b\""},
    {WITH_X(INDEX_ACCESS, 0), "[1]", "nothing"},
    {WITH_X(INDEX_ACCESS, 1), "[a: 1]", "nothing"},
    {OP(PROPERTY_ACCESS), "2m, :Dice[1, 5]", "1"},
    {OP(PROPERTY_ACCESS), LEAST ", [1]", "nothing"},
    {OP(PROPERTY_ACCESS), "#a, [a: [1]]", "[1]"},
    {OP(PROPERTY_ACCESS), "'y', :Vector(1s, 2s)", "2s"},
    {OP(PROPERTY_ACCESS), "'w', :Vector()", "nothing"},
    {OP(PROPERTY_ACCESS), "#parameters, :Handler(Hit(a, _))", "[\"a\", \"_\"]"},
    {OP(PROPERTY_ACCESS), "#signature, :Message(Hit(a: 1))", "\"Hit(a)\""},
    {OP(PROPERTY_ACCESS), "#arguments, :Message(Hit(b: 1, a: 2))", "[a: 2, b: 1]"},
    {OP(PROPERTY_ACCESS), "#tags, :Message(Hit())", "[]"},
    {OP(PROPERTY_ACCESS), "#name, 7", "nothing"},
};

/// Runs an instruction in a heap whose allocator fails at one attempt, and checks that nothing is left over.
static ges_status operate(ges_instruction instruction, const char *items, counting_allocator *counter,
                          const char *expected) {
    char literal[256];
    snprintf(literal, sizeof literal, "[%s]", items);
    ges_value list = value_written(literal);
    assert_int_equal(ges_value_kind(list), GES_KIND_LIST);
    ges_value operands[MOST_OPERANDS];
    size_t count = 0;
    while (count < MOST_OPERANDS && ges_value_item(list, count, &operands[count])) {
        count++;
    }
    ges_heap *heap;
    ges_value result = ges_nothing();
    ges_status status = ges_heap_create(&counter->allocator, &heap);
    if (status == GES_OK) {
        status = ges_value_operate(heap, instruction, operands, count, &result);
    }
    snprintf(literal, sizeof literal, "%s %s", ges_opcode_name(instruction.opcode), items);
    assert_literal(result, status == GES_OK ? expected : "nothing", literal);
    ges_value_release(result);
    ges_value_release(list);
    ges_heap_release(heap);
    assert_int_equal(counter->live_bytes, 0);
    return status;
}

static void check_rows(const row *rows, size_t count) {
    for (size_t index = 0; index < count; index++) {
        counting_allocator counter;
        size_t attempt = 1;
        do {
            counting_allocator_start(&counter, attempt++);
            ges_status status = operate(rows[index].instruction, rows[index].operands, &counter, rows[index].result);
            // The pools try again after a refusal, and `operate` checks the result either way.
            assert_true(status == GES_OK || (status == GES_ERROR_MEMORY && counter.failed));
        } while (counter.failed);
    }
}

#define TABLE_TEST(table)                       \
    static void test_##table(void **state) {    \
        (void)state;                            \
        check_rows(table, GES_COUNT_OF(table)); \
    }

TABLE_TEST(arithmetic)
TABLE_TEST(magnitudes)
TABLE_TEST(navigation)
TABLE_TEST(decisions)
TABLE_TEST(conversions)
TABLE_TEST(parts)

static void assert_canonical(ges_value value) {
    double number = ges_value_number(value);
    assert_false(isnan(number) || (number == 0 && signbit(number)));
    assert_false(ges_value_kind(value) == GES_KIND_FLOAT && ges_binary64_is_int64(number));
    assert_false(ges_value_kind(value) == GES_KIND_PERCENTAGE && isinf(number));
}

/// Under the sanitizers, this also shows that no operand has undefined behaviour.
static void test_extreme_operands_give_canonical_values(void **state) {
    (void)state;
    ges_value extremes = value_written(
        "[nothing, true, 0, -1, 3m, " LEAST ", " GREATEST ", " TWO_TO_63
        ", -0.5, 5e-324, 1e308°, -Infinity, 0%, 1e310%,"
        " '', 'é', #a, :Vector(), :Vector(Infinity, 1e308), :Point(-1m), :Range(" LEAST ", " GREATEST "), :Dice[],"
        " :Series(fibonacci, " GREATEST "), [[]], [x: 'a'], :Handler(A(a)), :Message(A())]");
    size_t count = ges_value_length(extremes);
    const uint8_t types[] = {GES_TYPE_NOTHING,  GES_TYPE_BOOLEAN, GES_TYPE_INTEGER, GES_TYPE_FLOAT, GES_TYPE_PERCENTAGE,
                             GES_TYPE_TAG,      GES_TYPE_TEXT,    GES_TYPE_VECTOR,  GES_TYPE_POINT, GES_TYPE_RANGE,
                             GES_TYPE_HANDLER,  GES_TYPE_MESSAGE, GES_TYPE_LIST,    GES_TYPE_DICE,  GES_TYPE_MAP,
                             GES_TYPE_ITERATOR, GES_TYPE_SERIES,  GES_TYPE_CUSTOM};
    size_t accepted = 0;
    for (unsigned number = 0; number <= UINT8_MAX; number++) {
        bool is_scalar = ges_family_of((uint8_t)number) != GES_FAMILY_COLLECTION;
        for (size_t pair = 0; is_scalar && pair < count * count; pair++) {
            ges_value operands[MOST_OPERANDS];
            for (size_t index = 0; index < MOST_OPERANDS; index++) {
                assert_true(ges_value_item(extremes, index % 2 == 0 ? pair / count : pair % count, &operands[index]));
            }
            ges_instruction instruction = {.opcode = (uint8_t)number, .y = types[pair % GES_COUNT_OF(types)]};
            for (size_t arity = 1; arity <= MOST_OPERANDS; arity++) {
                ges_value result;
                accepted += ges_value_operate(NULL, instruction, operands, arity, &result) == GES_OK;
                assert_canonical(result);
                ges_value_release(result);
            }
        }
    }
    assert_true(accepted > 80 * count * count);
    ges_value_release(extremes);
}

static void test_numbers_need_no_allocator(void **state) {
    (void)state;
    counting_allocator counter;
    counting_allocator_start(&counter, 0);
    assert_ok(operate((ges_instruction)OP(MULTIPLY), "6m, 7", &counter, "42m"));
    assert_int_equal(counter.allocations, 1); // The heap itself.
}

static void test_refuses_what_needs_a_host_or_is_malformed(void **state) {
    (void)state;
    static const row refused[] = {
        {OP(CHANCE), "50%", "nothing"},
        {OP(SHUFFLE), "[1]", "nothing"},
        {OP(ITERATOR_CREATE), "[1]", "nothing"},
        {OP(LIST_BUILDER_FINISH), "[1]", "nothing"},
        {OP(MEMBER_ACCESS), "[a: 1]", "nothing"},
        {OP(ADD), "1", "nothing"},
        {{.opcode = GES_OP_CAST, .y = 1}, "1", "nothing"},
        {OP(CREATE_SERIES), "", "nothing"},
        {{.opcode = GES_OP_HAS_PATTERN, .payload = GES_PATTERN_STRAIGHT + 1}, "[1]", "nothing"},
        {STRICT(SIN), "1", "nothing"},
        {{.opcode = GES_OP_CAST_UNIT, .unit_and_flags = 31}, "1", "nothing"},
    };
    counting_allocator counter;
    counting_allocator_start(&counter, 0);
    for (size_t index = 0; index < GES_COUNT_OF(refused); index++) {
        assert_int_equal(operate(refused[index].instruction, refused[index].operands, &counter, "nothing"),
                         GES_ERROR_ARGUMENT);
    }
    ges_value value = ges_integer(1);
    assert_int_equal(ges_value_operate(NULL, (ges_instruction)OP(NOT), &value, 1, NULL), GES_ERROR_ARGUMENT);
    assert_int_equal(ges_value_operate(NULL, (ges_instruction)OP(NOT), NULL, 1, &value), GES_ERROR_ARGUMENT);
}

static void test_keeps_to_the_default_limits(void **state) {
    (void)state;
    counting_allocator counter;
    counting_allocator_start(&counter, 0);
    assert_int_equal(operate((ges_instruction)AS(LIST), ":Range(1, 100000000)", &counter, "nothing"), GES_ERROR_LIMIT);
}

static void test_result_may_replace_an_operand(void **state) {
    (void)state;
    ges_value values[] = {ges_integer(6), ges_integer(7)};
    assert_ok(ges_value_operate(NULL, (ges_instruction)OP(MULTIPLY), values, 2, &values[0]));
    assert_int_equal(ges_value_integer(values[0]), 42);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_arithmetic),
        cmocka_unit_test(test_magnitudes),
        cmocka_unit_test(test_navigation),
        cmocka_unit_test(test_decisions),
        cmocka_unit_test(test_conversions),
        cmocka_unit_test(test_parts),
        cmocka_unit_test(test_extreme_operands_give_canonical_values),
        cmocka_unit_test(test_numbers_need_no_allocator),
        cmocka_unit_test(test_refuses_what_needs_a_host_or_is_malformed),
        cmocka_unit_test(test_keeps_to_the_default_limits),
        cmocka_unit_test(test_result_may_replace_an_operand),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
