// Number <-> text conversion: the specification's examples, and seeded comparisons with the C library.
#include "support/check.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/number_text.h"
#include "support/seeded.h"

#ifndef ROUNDS
#define ROUNDS 20000
#endif
#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

/// Parses a copy with nothing after it, so that a sanitizer sees any read past the end.
static ges_scanned_number parse(const char *text) {
    size_t length = strlen(text);
    char *copy = malloc(length + 1);
    assert_non_null(copy);
    for (size_t i = 0; i < length; i++) {
        copy[i + 1] = text[i];
    }
    ges_scanned_number number = ges_parse_number(copy + 1, length);
    free(copy);
    return number;
}

static void check_against_strtod(const char *text) {
    ges_scanned_number number = parse(text);
    double expected = strtod(text, NULL) + 0.0;
    if (number.kind == GES_SCANNED_INVALID || ges_binary64_bits(number.real) != ges_binary64_bits(expected)) {
        fail_msg("%s gave %a, not %a", text, number.real, expected);
    }
}

static void check_integer(int64_t value) {
    char text[GES_NUMBER_TEXT_SIZE];
    char expected[GES_NUMBER_TEXT_SIZE];
    text[ges_format_int64(text, value)] = '\0';
    (void)snprintf(expected, sizeof expected, "%" PRId64, value);
    assert_string_equal(text, expected);
    ges_scanned_number number = parse(text);
    assert_int_equal(number.kind, GES_SCANNED_INTEGER);
    assert_int_equal(number.integer, value);
}

static void integers_match_printf_and_read_back(void **state) {
    (void)state;
    check_integer(INT64_MIN);
    check_integer(INT64_MAX);
    for (uint64_t power = 1; power <= INT64_MAX; power *= 10) {
        check_integer((int64_t)power - 1);
        check_integer(-(int64_t)power);
    }
    ges_generator generator = seeded(1);
    for (int i = 0; i < ROUNDS; i++) {
        check_integer((int64_t)(ges_generator_next(&generator) >> (i % 64)));
    }
    char text[GES_NUMBER_TEXT_SIZE];
    text[ges_format_uint64(text, UINT64_MAX)] = '\0';
    assert_string_equal(text, "18446744073709551615");
}

static void doubles_have_their_canonical_spelling(void **state) {
    (void)state;
    static const char *const spellings[] = {"0",
                                            "2",
                                            "-1.5",
                                            "0.1",
                                            "1200",
                                            "123.456",
                                            "0.0001",
                                            "-0.00012",
                                            "1e-5",
                                            "9.999999999999999e-5",
                                            "9999999999999998",
                                            "1e16",
                                            "1.0000000000000002e16",
                                            "1e23",
                                            "9.223372036854776e18",
                                            "5e-324",
                                            "1e-323",
                                            "2.225073858507201e-308",
                                            "2.2250738585072014e-308",
                                            "-1.7976931348623157e308",
                                            "Infinity",
                                            "-Infinity",
                                            "NaN"};
    char text[GES_NUMBER_TEXT_SIZE];
    for (size_t i = 0; i < COUNT(spellings); i++) {
        text[ges_format_double(text, strtod(spellings[i], NULL))] = '\0';
        assert_string_equal(text, spellings[i]);
    }
    text[ges_format_double(text, -0.0)] = '\0';
    assert_string_equal(text, "0");
}

static double decimal_value(uint64_t digits, int exponent) {
    char text[64];
    (void)snprintf(text, sizeof text, "%" PRIu64 "e%d", digits, exponent);
    return strtod(text, NULL);
}

static void check_shortest(double value) {
    char text[64];
    text[ges_format_double(text, value)] = '\0';
    assert_same_bits(strtod(text, NULL), value + 0.0);
    assert_same_bits(parse(text).real, value + 0.0);
    if (value == 0) {
        return;
    }
    // Neither neighbour with one digit fewer reads back.
    value = fabs(value);
    ges_decimal decimal = ges_shortest_decimal(value);
    assert_int_not_equal(decimal.digits % 10, 0);
    assert_true(decimal_value(decimal.digits / 10, decimal.exponent + 1) != value);
    assert_true(decimal_value(decimal.digits / 10 + 1, decimal.exponent + 1) != value);

    // If the nearest decimal of this length reads back, it is the one chosen.
    char digits[GES_NUMBER_TEXT_SIZE];
    size_t count = ges_format_uint64(digits, decimal.digits);
    (void)snprintf(text, sizeof text, "%.*e", (int)count - 1, value);
    if (strtod(text, NULL) == value) {
        text[1] = text[0];
        assert_memory_equal(text + 1, digits, count);
    }
}

static void shortest_digits_are_shortest_and_nearest(void **state) {
    (void)state;
    for (int exponent = -1074; exponent <= 1023; exponent++) {
        double power = ldexp(1, exponent);
        check_shortest(nextafter(power, 0));
        check_shortest(power);
        check_shortest(nextafter(power, DBL_MAX));
    }
    ges_generator generator = seeded(2);
    for (int i = 0; i < ROUNDS; i++) {
        check_shortest(any_finite(&generator));
        check_shortest(ges_binary64_from_bits((uint64_t)i));
        uint64_t digits = ges_generator_next(&generator) >> (i % 64);
        check_shortest(decimal_value(digits, (int)ges_generator_integer(&generator, -25, 25)));
        check_shortest(ldexp((double)digits, (int)ges_generator_integer(&generator, -25, 25)));
    }
}

static void percentages_shift_the_point_and_read_back(void **state) {
    (void)state;
    static const struct {
        double ratio;
        const char *text;
    } cases[] = {{0, "0%"},
                 {0.1, "10%"},
                 {0.07, "7%"},
                 {-0.125, "-12.5%"},
                 {1, "100%"},
                 {1e-6, "0.0001%"},
                 {5e-324, "5e-322%"},
                 {DBL_MAX, "1.7976931348623157e310%"},
                 {0x1p60, "115292150460684697600%"},
                 {-0x1p63, "-922337203685477580800%"}};
    char text[GES_NUMBER_TEXT_SIZE];
    for (size_t i = 0; i < COUNT(cases); i++) {
        text[ges_format_percentage(text, cases[i].ratio)] = '\0';
        assert_string_equal(text, cases[i].text);
    }
    ges_generator generator = seeded(3);
    for (int i = 0; i < ROUNDS; i++) {
        double ratio = i % 2 == 0 ? any_finite(&generator) : ldexp(ges_generator_float(&generator, -1, 1), i % 70);
        ges_scanned_number number = ges_parse_number(text, ges_format_percentage(text, ratio));
        assert_true(number.is_percentage);
        assert_same_bits(number.real, ratio);
        assert_int_equal(number.integer, ges_binary64_is_int64(ratio) ? (int64_t)ratio : 0);
    }
}

static void exact_integers_skip_binary64(void **state) {
    (void)state;
    static const struct {
        const char *text;
        int64_t value;
    } cases[] = {{"1e03", 1000},
                 {"1E+003", 1000},
                 {"1e0_3", 1000},
                 {" \t+1,003\t ", 1003},
                 {"-0.0", 0},
                 {"100%", 1},
                 {"007", 7},
                 {"0e99999999999999999999999", 0},
                 {"-1e-99999999999999999999999", 0},
                 {"9007199254740993.0", 9007199254740993},
                 {"900719925474099300%", 9007199254740993},
                 {"92233720368547758070e-1", INT64_MAX},
                 {"-9,223,372,036,854,775,808", INT64_MIN},
                 // These are rounded first, and the result is whole.
                 {"9007199254740993.5", 9007199254740994},
                 {"-9223372036854775809", INT64_MIN},
                 {"1.00000000000000000000001", 1}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        ges_scanned_number number = parse(cases[i].text);
        assert_int_equal(number.kind, GES_SCANNED_INTEGER);
        assert_int_equal(number.integer, cases[i].value);
        assert_same_bits(number.real, (double)cases[i].value);
        assert_int_equal(number.length, strlen(cases[i].text));
    }
}

static void fractions_suffixes_and_special_tokens(void **state) {
    (void)state;
    static const struct {
        const char *text;
        double value;
        ges_unit unit;
    } cases[] = {{"1_003.33", 1003.33, GES_UNIT_NONE},
                 {"1000.2_5m", 1000.25, GES_UNIT_METER},
                 {"1,234,567.89s", 1234567.89, GES_UNIT_SECOND},
                 {"-0.5\xC2\xB0", -0.5, GES_UNIT_DEGREE},
                 {"1e1%", 0.1, GES_UNIT_NONE},
                 {"9223372036854775808", 0x1p63, GES_UNIT_NONE},
                 {"1.7976931348623157e310%", DBL_MAX, GES_UNIT_NONE},
                 {"1.7976931348623159e308", INFINITY, GES_UNIT_NONE},
                 {"-1e99999999999999999999999", -INFINITY, GES_UNIT_NONE},
                 {"+Infinity%", INFINITY, GES_UNIT_NONE},
                 {"-Infinitym", -INFINITY, GES_UNIT_METER}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        ges_scanned_number number = parse(cases[i].text);
        assert_int_equal(number.kind, GES_SCANNED_FLOAT);
        assert_same_bits(number.real, cases[i].value);
        assert_int_equal(number.unit, cases[i].unit);
        assert_int_equal(number.is_percentage, strchr(cases[i].text, '%') != NULL);
    }
    assert_int_equal(parse("NaN").kind, GES_SCANNED_NAN);
    assert_int_equal(parse(" NaNs").kind, GES_SCANNED_NAN);
}

static void malformed_text_is_invalid(void **state) {
    (void)state;
    static const char *const texts[] = {
        "",          " ",         "-",         "+-1",     "12,34",     "100,2", "1,0000", "1000,000", "1_0,000",
        "1,",        ",100",      "1__000",    "_1",      "1_",        "1_.25", "1._5",   "1,_000",   "1,000_0",
        "1,000.2_5", "1,000e0_1", "1.000,000", ".5",      "1.",        "1e",    "1e+",    "1e_1",     "1e1.5",
        "1000-",     "10 m",      "10ft",      "10%%",    "10M",       "1\xC2", "1\n",    "1 1",      "0X10",
        "-NaN",      "nan",       "infinity",  "Infinit", "Infinity1", "m"};
    for (size_t i = 0; i < COUNT(texts); i++) {
        if (parse(texts[i]).kind != GES_SCANNED_INVALID) {
            fail_msg("accepted '%s'", texts[i]);
        }
    }
    assert_int_equal(ges_parse_number("1\0", 2).kind, GES_SCANNED_INVALID);
    assert_int_equal(ges_parse_number(NULL, 0).kind, GES_SCANNED_INVALID);
}

static void scanning_stops_after_the_longest_token(void **state) {
    (void)state;
    static const struct {
        const char *text;
        size_t length;
    } cases[] = {{"1,003", 1},      {"1.x", 1},       {"1__0", 1}, {"1e+]", 1},
                 {"-2.5e3m, 1", 7}, {"Infinity)", 8}, {" 1", 0},   {"-x", 0}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        assert_int_equal(ges_scan_number(cases[i].text, strlen(cases[i].text)).length, cases[i].length);
    }
}

static void random_decimals_match_strtod(void **state) {
    (void)state;
    ges_generator generator = seeded(4);
    for (int i = 0; i < ROUNDS; i++) {
        char text[1100];
        int count = (int)ges_generator_integer(&generator, 1, i % 16 == 0 ? 1000 : 25);
        for (int at = 0; at < count; at++) {
            text[at] = (char)ges_generator_integer(&generator, '0', '9');
        }
        if (count > 2) {
            text[ges_generator_integer(&generator, 1, count > 20 ? 19 : count - 2)] = '.';
        }
        int reach = i % 2 == 0 ? 360 : 20;
        (void)snprintf(text + count, 16, "e%d", (int)ges_generator_integer(&generator, -reach, reach));
        check_against_strtod(text);
    }
}

/// Checks the exact midpoint above `value`, and a decimal just to either side of it.
static void check_midpoint(double value) {
    // Print the value and its last place in full, then halve the latter and add them digit by digit.
    char low[1500];
    char text[1500];
    ges_binary64_parts parts = ges_binary64_split(ges_binary64_bits(value));
    int length = snprintf(low, sizeof low, "%01400.1080f", value);
    (void)snprintf(text, sizeof text, "%01400.1080f", ldexp(1, parts.exponent));
    int carry = 0;
    for (int at = 0; at < length; at++) {
        if (text[at] != '.') {
            carry = carry % 2 * 10 + text[at] - '0';
            text[at] = (char)('0' + carry / 2);
        }
    }
    carry = 0;
    for (int at = length - 1; at >= 0; at--) {
        if (text[at] != '.') {
            carry = carry / 10 + text[at] - '0' + low[at] - '0';
            text[at] = (char)('0' + carry % 10);
        }
    }
    check_against_strtod(text);
    text[length - 1] = '1';
    check_against_strtod(text);
    text[length - 1] = '0';
    int at = length - 1;
    for (; text[at] == '0' || text[at] == '.'; at--) {
        text[at] = text[at] == '0' ? '9' : '.';
    }
    text[at]--;
    check_against_strtod(text);
}

static void midpoints_round_to_even_and_their_neighbours_do_not(void **state) {
    (void)state;
    static const double edges[] = {0, 5e-324, 2.225073858507201e-308, DBL_MIN,
                                   1, 0x1p53, 0x1.fffffffffffffp62,   DBL_MAX};
    for (size_t i = 0; i < COUNT(edges); i++) {
        check_midpoint(edges[i]);
    }
    ges_generator generator = seeded(5);
    for (int i = 0; i < ROUNDS / 40; i++) {
        check_midpoint(fabs(any_finite(&generator)));
        check_midpoint(ges_binary64_from_bits(ges_generator_next(&generator) >> (11 + i % 53)));
    }
}

static void a_million_digits_cancel_their_exponent(void **state) {
    (void)state;
    enum {
        ZEROS = 1000000
    };
    char *text = malloc(ZEROS + 32);
    assert_non_null(text);
    memset(text, '0', ZEROS + 2);
    text[1] = '.';
    (void)snprintf(text + ZEROS + 2, 30, "25e%d", ZEROS + 1);
    assert_same_bits(parse(text).real, 2.5);
    text[1] = '7';
    (void)snprintf(text + ZEROS + 2, 30, "e-%d", ZEROS);
    assert_int_equal(parse(text).integer, 7);
    free(text);
}

static void portable_wide_product_matches_the_native_one(void **state) {
    (void)state;
    assert_int_equal(ges_multiply_wide_portable(UINT64_MAX, UINT64_MAX).high, UINT64_MAX - 1);
    assert_int_equal(ges_multiply_wide(UINT64_MAX, UINT64_MAX, UINT64_MAX).high, UINT64_MAX);
    ges_generator generator = seeded(6);
    for (int i = 0; i < ROUNDS; i++) {
        uint64_t a = ges_generator_next(&generator);
        uint64_t b = ges_generator_next(&generator) >> (i % 64);
        assert_int_equal(ges_multiply_wide_portable(a, b).high, ges_multiply_wide(a, b, 0).high);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integers_match_printf_and_read_back),
        cmocka_unit_test(doubles_have_their_canonical_spelling),
        cmocka_unit_test(shortest_digits_are_shortest_and_nearest),
        cmocka_unit_test(percentages_shift_the_point_and_read_back),
        cmocka_unit_test(exact_integers_skip_binary64),
        cmocka_unit_test(fractions_suffixes_and_special_tokens),
        cmocka_unit_test(malformed_text_is_invalid),
        cmocka_unit_test(scanning_stops_after_the_longest_token),
        cmocka_unit_test(random_decimals_match_strtod),
        cmocka_unit_test(midpoints_round_to_even_and_their_neighbours_do_not),
        cmocka_unit_test(a_million_digits_cancel_their_exponent),
        cmocka_unit_test(portable_wide_product_matches_the_native_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
