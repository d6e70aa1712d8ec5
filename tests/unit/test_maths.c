// Special values of the elementary functions. Their accuracy is tested in tests/e2e/test_maths.py.
#include "support/check.h"

#include <float.h>

#include "support/seeded.h"
#include "tools/maths_functions.h"

/// NaN must be ours, zeros and infinities the C library's own, and other results at most a neighbour of its.
static void check_against_library(const maths_function *function, double first, double second) {
    double ours = evaluate(function->ours, first, second);
    double library = evaluate(function->library, first, second);
    uint64_t expected = isnan(library) ? GES_BINARY64_NAN : ges_binary64_bits(library);
    uint64_t slack = isfinite(library) && library != 0 ? 1 : 0;
    if (ges_binary64_bits(ours) - expected + slack > 2 * slack) {
        fail_msg("%s(%a, %a) gave %a, not %a", function->name, first, second, ours, library);
    }
}

static void special_values_follow_the_c_library(void **state) {
    (void)state;
    static const double magnitudes[] = {0,
                                        5e-324,
                                        DBL_MIN,
                                        0x1p-800,
                                        0x1p-60,
                                        0x1p-27,
                                        0.5,
                                        0x1.fffffffffffffp-1,
                                        1,
                                        0x1.0000000000001p0,
                                        GES_PI / 2,
                                        2,
                                        2.5,
                                        3,
                                        GES_PI,
                                        63,
                                        64,
                                        707,
                                        709.782712893384,
                                        709.7827128933841,
                                        745.1332191019411,
                                        745.1332191019412,
                                        750,
                                        1023,
                                        1024,
                                        1074,
                                        0x1p20,
                                        0x1p53 - 1,
                                        0x1p53,
                                        0x1p63,
                                        0x1p64,
                                        DBL_MAX,
                                        INFINITY,
                                        NAN};
    const size_t count = 2 * (sizeof magnitudes / sizeof magnitudes[0]);
    for (size_t function = 0; function < MATHS_FUNCTION_COUNT; function++) {
        for (size_t pair = 0; pair < count * count; pair++) {
            size_t first = pair / count;
            size_t second = pair % count;
            check_against_library(&maths_functions[function], copysign(magnitudes[first / 2], first % 2 ? -1 : 1),
                                  copysign(magnitudes[second / 2], second % 2 ? -1 : 1));
        }
    }
}

static void familiar_results_are_the_nearest_binary64(void **state) {
    (void)state;
    assert_same_bits(ges_sin(GES_PI / 2), 1);
    assert_same_bits(ges_sin(GES_PI), 1.2246467991473532e-16);
    assert_same_bits(ges_cos(0), 1);
    assert_same_bits(ges_cos(GES_PI), -1);
    assert_same_bits(ges_tan(GES_PI / 4), 0.9999999999999999);
    assert_same_bits(ges_asin(1), GES_PI / 2);
    assert_same_bits(ges_asin(0.5), 0.5235987755982989);
    assert_same_bits(ges_acos(0.5), 1.0471975511965979);
    assert_same_bits(ges_acos(0), GES_PI / 2);
    assert_same_bits(ges_acos(-1), GES_PI);
    assert_same_bits(ges_atan(1), GES_PI / 4);
    assert_same_bits(ges_atan2(0, -1), GES_PI);
    assert_same_bits(ges_exp(0), 1);
    assert_same_bits(ges_exp(1), 2.718281828459045);
    assert_same_bits(ges_ln(2.718281828459045), 1);
    assert_same_bits(ges_pow(10, -5), 1e-5);
    // The binary64 nearest to a multiple of pi / 2.
    assert_same_bits(ges_cos(ldexp(6381956970095103, 797)), -4.687165924254628e-19);
}

/// Lockstep peers and replays rely on every last bit, so a change to any of them must be deliberate.
static void results_keep_their_bits(void **state) {
    (void)state;
    ges_generator generator = seeded(7);
    uint64_t hash = 0;
    for (int i = 0; i < 20000; i++) {
        double reach = i % 2 == 0 ? 1 : 40;
        double first = i % 5 == 0 ? any_finite(&generator) : ges_generator_float(&generator, -reach, reach);
        double second = ges_generator_float(&generator, -reach, reach);
        for (size_t function = 0; function < MATHS_FUNCTION_COUNT; function++) {
            uint64_t bits = ges_binary64_bits(evaluate(maths_functions[function].ours, first, second));
            hash = (ges_generator_rotate(hash, 23) ^ bits) * UINT64_C(0x100000001B3);
        }
    }
    assert_int_equal(hash, UINT64_C(0x708788EC3FB2C608));
}

static void short_remainders_are_exact_around_each_multiple(void **state) {
    (void)state;
    uint64_t bits = 1;
    for (int trial = 0; trial < 100000; trial++) {
        bits = bits * 6364136223846793005U + 1442695040888963407U;
        double divisor = ldexp((double)(bits >> 11), (int)(bits >> 8 & 7) * 250 - 1100);
        double multiple = divisor * (double)((bits >> 20 & 0x7FFFFFF) >> trial % 27);
        const double dividends[] = {multiple, nextafter(multiple, 0), -nextafter(multiple, INFINITY), multiple * 1.37};
        for (size_t index = 0; index < sizeof dividends / sizeof *dividends && divisor != 0; index++) {
            const double results[] = {ges_fmod(dividends[index], divisor), fmod(dividends[index], divisor)};
            assert_memory_equal(&results[0], &results[1], sizeof *results);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(short_remainders_are_exact_around_each_multiple),
        cmocka_unit_test(special_values_follow_the_c_library),
        cmocka_unit_test(familiar_results_are_the_nearest_binary64),
        cmocka_unit_test(results_keep_their_bits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
