// `parse` through ges_value_parse: what it recognises, its limits, and round trips through text.
#include <stdlib.h>

#include "base/attributes.h"
#include "support/counting_allocator.h"
#include "support/notation.h"
#include "support/seeded.h"

static const char *const recognised[][2] = {
    {" \t-1_0.5e1°\r\n", "-105°"},
    {"NaN", "nothing"},
    {"1e999%", "nothing"},
    {"'it''s \"so\"'", "\"it's \"\"so\"\"\""},
    {"[1,003, nothing, true, false, #a1]", "[1, 3, nothing, true, false, #a1]"},
    {"[ : ]", "[:]"},
    {"[b:, 'a b' : 1, true: [], b: 2, c::Dice[]]", "[\"a b\": 1, b: 2, c: :Dice[], true: []]"},
    {"['a', \"b:\"]", "[\"a\", \"b:\"]"},
    {"[:Dice [1, 6e0]]", "[:Dice[6, 1]]"},
    {":Dice([2, 3])", ":Dice[3, 2]"},
    {":Point ( y : 1m, z: 3m )", ":Point(x: 0m, y: 1m, z: 3m)"},
    {":Vector(50%, Infinity)", ":Vector(x: 0.5, y: Infinity, z: 0)"},
    {":Nothing()", "nothing"},
    {":Text(value: [1])", "\"[1]\""},
    {":Number('2', unit: 'second')", "2s"},
    {":Number(2m, 's')", "nothing"},
    {":Number(2, 'mile')", "nothing"},
    {":Range(step: 2, to: 5, from: 1)", ":Range(from: 1, to: 5, step: 2)"},
    {":Range(:Range(1, 2))", ":Range(from: 1, to: 2, step: 1)"},
    {":Series(:Series(kind: 'factorial'))", ":Series(factorial, offset: 0)"},
    {":Series(fibonacci, -1)", "nothing"},
    {":Series('primes')", "nothing"},
    {":Record('Hit', [b: 1, a: 2])", ":Record(\"Hit\", [a: 2, b: 1])"},
    {":Record('hit', [:])", "nothing"},
    {":Handler(Hit(a, _, _))", ":Handler(Hit(a, _, _))"},
    {":Message(Hit_Hard() with 'a', [#b])", ":Message(Hit_Hard() with #a, #b)"},
    {":Message(Hit(a: [1]) with #x, #y, #x)", ":Message(Hit(a: [1]) with #x, #y)"},
};

static const char *const unrecognised[] = {
    "",
    "True",
    "trueish",
    "1 2",
    "1,000",
    "#Tag",
    "#a_b",
    "'open",
    "[1,]",
    "[1, a: 2]",
    "[a: 1, 2]",
    "[_: 1]",
    "[:,]",
    "[: Text('a')]",
    ":text('a')",
    ":Unknown(1)",
    ":Text",
    ":Text()",
    ":Text(1, 2)",
    ":Range(from: 1, step: 2)",
    ":Range(1, from: 2)",
    ":Range(1, 2, 3, 4)",
    ":Record('A')",
    ":Dice[+1]",
    ":Dice[100%]",
    ":Vector(1m, 0)",
    ":Vector(y: 1, x: 2)",
    ":Vector(1, y: 2)",
    ":Vector(w: 1)",
    ":Vector(1, 2, 3, 4)",
    ":Vector(NaN)",
    ":Handler(hit())",
    ":Handler(Hit(1))",
    ":Message(Hit)",
    ":Message(Hit(a: 1, a: 2))",
    ":Message(Hit() with)",
    ":Message(Hit() with a)",
    ":Point(x: 1, z: 3)",
    ":Handler(Hit_(a))",
    ":Message(Hit() and #a)",
};

/// Parses with each allocation failing in turn, and gives the result's length in the run in which none does.
static size_t parse_failing_in_turn(const char *text, size_t length) {
    for (size_t attempt = 2;; attempt++) {
        counting_allocator counter;
        counting_allocator_start(&counter, attempt);
        ges_heap *heap;
        ges_value value;
        assert_ok(ges_heap_create(&counter.allocator, &heap));
        ges_status status = ges_value_parse(heap, text, length, &value);
        // The pools try again, which may succeed.
        assert_true(status == GES_OK || (counter.failed && status == GES_ERROR_MEMORY));
        assert_true(status == GES_OK || ges_value_kind(value) == GES_KIND_NOTHING);
        size_t items = ges_value_length(value);
        ges_value_release(value);
        ges_heap_release(heap);
        assert_int_equal(counter.live_bytes, 0);
        if (!counter.failed) {
            return items;
        }
    }
}

static void test_recognises_literals(void **state) {
    (void)state;
    for (size_t index = 0; index < GES_COUNT_OF(recognised); index++) {
        ges_value value = value_written(recognised[index][0]);
        assert_literal(value, recognised[index][1], recognised[index][0]);
        ges_value_release(value);
    }
}

static void assert_stays_text(const char *text, size_t length) {
    ges_value value;
    assert_ok(ges_value_parse(NULL, text, length, &value));
    if (ges_value_kind(value) != GES_KIND_TEXT || ges_value_text(value).length != length) {
        fail_msg("%s was recognised", text);
    }
    assert_memory_equal(ges_value_text(value).data, text, length);
    ges_value_release(value);
}

static void test_gives_other_text_back(void **state) {
    (void)state;
    for (size_t index = 0; index < GES_COUNT_OF(unrecognised); index++) {
        assert_stays_text(unrecognised[index], strlen(unrecognised[index]));
    }
    assert_stays_text("1\0", 2);
}

static void test_checks_its_arguments(void **state) {
    (void)state;
    ges_value value;
    assert_int_equal(ges_value_parse(NULL, "1", 1, NULL), GES_ERROR_ARGUMENT);
    assert_int_equal(ges_value_parse(NULL, NULL, 1, &value), GES_ERROR_ARGUMENT);
    assert_int_equal(ges_value_parse(NULL, "\xFF", 1, &value), GES_ERROR_ENCODING);
    assert_ok(ges_value_parse(NULL, NULL, 0, &value));
    assert_literal(value, "\"\"", "no bytes");
    ges_value_release(value);
}

static void repeat(ges_buffer *buffer, const char *text, size_t times) {
    for (size_t index = 0; index < times; index++) {
        assert_true(ges_buffer_write(buffer, text, strlen(text)));
    }
}

typedef struct pattern {
    const char *head;
    const char *opening; ///< Repeated, as is `closing`.
    const char *middle;
    const char *closing;
    size_t most; ///< The repeats that are just within the limit.
} pattern;

static void test_limits_are_exact(void **state) {
    (void)state;
    static const pattern patterns[] = {
        {"", "[", "", "]", 64},
        {"", "[a:", ":Vector()", "]", 63},
        {"", ":List(", "1", ")", 64},
        {"", ":Message(A(", "", "))", 64},
        {"[", "0,", "0]", "", 65535},
        {"[", "a:,", ":", "", 65535},
        {":Dice[", "1,", "1]", "", 65535},
        {"'", "é", "'", "", 1048574},
    };
    for (size_t index = 0; index < GES_COUNT_OF(patterns); index++) {
        for (size_t excess = 0; excess < 2; excess++) {
            ges_buffer text = GES_INIT(ges_buffer);
            ges_value value;
            repeat(&text, patterns[index].head, 1);
            repeat(&text, patterns[index].opening, patterns[index].most + excess);
            repeat(&text, patterns[index].middle, 1);
            repeat(&text, patterns[index].closing, patterns[index].most + excess);
            assert_int_equal(ges_value_parse(NULL, text.data, text.length, &value), excess ? GES_ERROR_LIMIT : GES_OK);
            ges_value_release(value);
            ges_buffer_release(&text);
        }
    }
}

static void test_nested_quoting_stops_at_a_limit(void **state) {
    (void)state;
    ges_buffer text = GES_INIT(ges_buffer);
    ges_value value;
    repeat(&text, ":Text([", 32);
    repeat(&text, "''", 1);
    repeat(&text, "])", 32);
    assert_int_equal(ges_value_parse(NULL, text.data, text.length, &value), GES_ERROR_LIMIT);
    ges_buffer_release(&text);
}

static size_t below(ges_generator *generator, size_t bound) {
    return (size_t)(ges_generator_next(generator) % bound);
}

static ges_text any_text(ges_generator *generator) {
    static const ges_text texts[] = {{"", 0},     {"a", 1},    {"true", 4}, {"\"", 1}, {"'a', ]", 6},
                                     {"a: 1", 4}, {"\0\n", 2}, {"😀", 4},    {"12", 2}};
    return texts[below(generator, GES_COUNT_OF(texts))];
}

static ges_value any_leaf(ges_generator *generator) {
    ges_unit unit = (ges_unit)below(generator, GES_UNIT_COULOMB + 1);
    int64_t whole = (int64_t)ges_generator_next(generator);
    double reals[3];
    for (size_t index = 0; index < 3; index++) {
        reals[index] = any_finite(generator);
    }
    int32_t rolls[] = {1, INT32_MAX, 6};
    ges_text text = any_text(generator);
    ges_value value;
    switch (below(generator, 13)) {
    case 0: return ges_nothing();
    case 1: return ges_boolean(whole < 0);
    case 2: return ges_integer_in(whole, unit);
    case 3: return ges_number_in(reals[0], unit);
    case 4: return ges_percentage(reals[0]);
    case 5: return ges_series_from(GES_SERIES_FACTORIAL, whole & INT64_MAX);
    case 6: assert_ok(ges_make_text(NULL, text.data, text.length, &value)); break;
    case 7: assert_ok(ges_make_tag(NULL, "isReady", &value)); break;
    case 8: assert_ok(ges_make_vector(NULL, reals[0], reals[1], reals[2], unit, &value)); break;
    case 9: assert_ok(ges_make_point(NULL, reals[0], 0, reals[2], unit, &value)); break;
    case 10: assert_ok(ges_make_integer_range(NULL, whole, whole / 3, unit - 1, &value)); break;
    case 11: assert_ok(ges_make_float_range(NULL, reals[0], reals[1], reals[2], &value)); break;
    default: assert_ok(ges_make_dice(NULL, rolls, (size_t)unit % 4, &value)); break;
    }
    return value;
}

static ges_value any_message(ges_generator *generator, const ges_value *arguments, size_t count) {
    static const char *const labels[] = {"_", "to", "_", "with"};
    static const char *const tags[] = {"with", "b"};
    ges_signature *signature;
    ges_message *plain;
    ges_message *tagged;
    assert_ok(ges_signature_create(NULL, "Hit", labels, count, &signature));
    if (below(generator, 4) == 0) {
        return ges_signature_value(signature);
    }
    assert_ok(ges_message_create(NULL, signature, arguments, count, &plain));
    assert_ok(ges_message_with_tags(NULL, plain, tags, below(generator, 3), &tagged));
    ges_message_release(plain);
    ges_signature_release(signature);
    return ges_message_value(tagged);
}

static ges_value any_container(ges_generator *generator, int depth) {
    ges_value items[4];
    ges_text keys[4];
    ges_value value;
    size_t count = below(generator, 5);
    for (size_t index = 0; index < count; index++) {
        keys[index] = any_text(generator);
        items[index] =
            depth > 0 && below(generator, 3) == 0 ? any_container(generator, depth - 1) : any_leaf(generator);
    }
    switch (below(generator, 4)) {
    case 0: assert_ok(ges_make_list(NULL, items, count, &value)); break;
    case 1: assert_ok(ges_make_map(NULL, keys, items, count, &value)); break;
    case 2: assert_ok(ges_make_record(NULL, "Unit", keys, items, count, &value)); break;
    default: value = any_message(generator, items, count); break;
    }
    for (size_t index = 0; index < count; index++) {
        ges_value_release(items[index]);
    }
    return value;
}

static void test_text_reads_back_as_its_value(void **state) {
    (void)state;
    ges_generator generator = seeded(1);
    ges_buffer text = GES_INIT(ges_buffer);
    for (int round = 0; round < 2000; round++) {
        ges_value value = any_container(&generator, 4);
        ges_value parsed;
        bool equal;
        write_literal(value, &text);
        assert_ok(ges_value_parse(NULL, text.data, text.length, &parsed));
        assert_ok(ges_value_equal(value, parsed, &equal));
        if (!equal) {
            fail_msg("%s did not read back", text.data);
        }
        ges_value_release(parsed);
        // No container's text is a literal without its end.
        size_t length = below(&generator, text.length);
        while ((text.data[length] & 0xC0) == 0x80) {
            length--;
        }
        assert_stays_text(text.data, length);
        ges_value_release(value);
    }
    ges_buffer_release(&text);
}

/// A local heap takes memory in blocks, so the padding moves each failure through every object of the literal.
static void test_survives_each_failed_allocation(void **state) {
    (void)state;
    for (size_t padding = 0; padding < 140; padding++) {
        ges_buffer text = GES_INIT(ges_buffer);
        repeat(&text, "[", 1);
        repeat(&text, "#a, ", padding);
        for (size_t index = 0; index < GES_COUNT_OF(recognised); index++) {
            repeat(&text, recognised[(index + padding) % GES_COUNT_OF(recognised)][0], 1);
            repeat(&text, index + 1 < GES_COUNT_OF(recognised) ? "," : "]", 1);
        }
        assert_int_equal(parse_failing_in_turn(text.data, text.length), padding + GES_COUNT_OF(recognised));
        ges_buffer_release(&text);
    }
}

static void test_strict_mode_tells_a_literal_from_none(void **state) {
    (void)state;
    ges_value value;
    const char *name = "";
    int64_t limit = 1;
    assert_int_equal(ges_value_parse_literal(NULL, ges_text_from("word"), true, &value, &name, &limit),
                     GES_ERROR_FORMAT);
    assert_int_equal(ges_value_kind(value), GES_KIND_NOTHING);
    assert_null(name);
    assert_int_equal(limit, 0);
    assert_int_equal(ges_value_parse_literal(NULL, (ges_text){NULL, 0}, true, &value, NULL, NULL), GES_ERROR_FORMAT);
    assert_ok(ges_value_parse_literal(NULL, ges_text_from("nothing"), true, &value, NULL, NULL));
    assert_ok(ges_value_parse_literal(NULL, ges_text_from("'word'"), true, &value, NULL, NULL));
    assert_literal(value, "\"word\"", "a quoted text");
    ges_value_release(value);
    assert_ok(ges_value_parse_literal(NULL, ges_text_from("-0x8000_0000_0000_0000"), true, &value, NULL, NULL));
    assert_true(ges_value_integer(value) == INT64_MIN);
}

static void test_ranges_share_one_allowance(void **state) {
    (void)state;
    ges_value value;
    const char *name;
    int64_t limit;
    assert_ok(ges_value_parse_literal(NULL, ges_text_from("[:List(:Range(1, 9999)), :List(:Range(1, 1))]"), true,
                                      &value, NULL, NULL));
    ges_value_release(value);
    static const char *const too_many[] = {"[:List(:Range(1, 9999)), :List(:Range(1, 2))]",
                                           "[:List(:Range(1, 1)), :List(:Range(1, 9223372036854775807))]"};
    for (size_t index = 0; index < 2; index++) {
        assert_int_equal(ges_value_parse_literal(NULL, ges_text_from(too_many[index]), false, &value, &name, &limit),
                         GES_ERROR_LIMIT);
        assert_string_equal(name, "MaxRangeItems");
        assert_int_equal(limit, 10000);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_strict_mode_tells_a_literal_from_none),
        cmocka_unit_test(test_ranges_share_one_allowance),
        cmocka_unit_test(test_recognises_literals),
        cmocka_unit_test(test_gives_other_text_back),
        cmocka_unit_test(test_checks_its_arguments),
        cmocka_unit_test(test_limits_are_exact),
        cmocka_unit_test(test_nested_quoting_stops_at_a_limit),
        cmocka_unit_test(test_text_reads_back_as_its_value),
        cmocka_unit_test(test_survives_each_failed_allocation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
