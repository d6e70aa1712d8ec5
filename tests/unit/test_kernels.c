// The arithmetic kernels at the edges of their ranges, and the matching of suffixes.
#include "support/check.h"

#include "base/kernels.h"
#include "base/units.h"

static void division_floors_and_remainders_take_their_signs(void **state) {
    (void)state;
    static const struct {
        int64_t dividend, divisor, quotient, modulus, rest;
    } cases[] = {{7, 2, 3, 1, 1},
                 {-7, 2, -4, 1, -1},
                 {7, -2, -4, -1, 1},
                 {-7, -2, 3, -1, -1},
                 {-6, 3, -2, 0, 0},
                 {7, -1, -7, 0, 0},
                 {INT64_MIN, INT64_MAX, -2, INT64_MAX - 1, -1},
                 {INT64_MAX, INT64_MIN, -1, -1, INT64_MAX}};
    int64_t result;
    for (size_t i = 0; i < GES_COUNT_OF(cases); i++) {
        assert_true(ges_div_exact(cases[i].dividend, cases[i].divisor, &result) && result == cases[i].quotient);
        assert_true(ges_mod_exact(cases[i].dividend, cases[i].divisor, &result) && result == cases[i].modulus);
        assert_true(ges_rem_exact(cases[i].dividend, cases[i].divisor, &result) && result == cases[i].rest);
    }
    assert_false(ges_div_exact(INT64_MIN, -1, &result));
    assert_true(ges_mod_exact(INT64_MIN, -1, &result) && result == 0);
    assert_false(ges_div_exact(1, 0, &result) || ges_mod_exact(1, 0, &result) || ges_rem_exact(1, 0, &result));
    assert_true(ges_mod_real(-7.5, 2) == 0.5 && ges_rem_real(-7.5, 2) == -1.5 && ges_div_real(-7.5, 2) == -4);
    assert_true(isnan(ges_mod_real(1, 0)) && isnan(ges_rem_real(INFINITY, 2)));
}

static void roundings_agree_with_the_c_library_around_each_half(void **state) {
    (void)state;
    static const double centres[] = {0, 0.5, 1, 1.5, 2.5, 0x1p52 - 0.5, 0x1p52 - 1.5, 0x1p53, 0x1p62};
    for (size_t i = 0; i < GES_COUNT_OF(centres) * 6; i++) {
        double centre = i % 2 == 0 ? centres[i / 6] : -centres[i / 6];
        double real = i % 3 == 0 ? centre : nextafter(centre, i % 3 == 1 ? HUGE_VAL : -HUGE_VAL);
        bool is_half = fabs(real - trunc(real)) == 0.5;
        assert_int_equal(ges_round(GES_ROUNDING_FLOOR, real), (int64_t)floor(real));
        assert_int_equal(ges_round(GES_ROUNDING_CEIL, real), (int64_t)ceil(real));
        assert_int_equal(ges_round(GES_ROUNDING_TRUNCATE, real), (int64_t)trunc(real));
        assert_int_equal(ges_round(GES_ROUNDING_HALF_UP, real), (int64_t)round(real));
        assert_int_equal(ges_round(GES_ROUNDING_HALF_DOWN, real), (int64_t)(is_half ? trunc(real) : round(real)));
        assert_int_equal(ges_round_half_even(real), (int64_t)nearbyint(real));
    }
}

static void each_symbol_reads_back_as_its_unit(void **state) {
    (void)state;
    for (ges_unit unit = 0; unit < GES_UNIT_COUNT; unit++) {
        ges_text symbol = ges_text_from(ges_unit_suffix(unit));
        ges_suffix found = ges_find_suffix(symbol);
        assert_int_equal(found.unit, unit);
        assert_int_equal(found.length, symbol.length);
    }
    assert_int_equal(ges_find_suffix(GES_LITERAL("m+1")).length, 1);
    assert_int_equal(ges_find_suffix(GES_LITERAL("mod")).length, 0);
    assert_int_equal(ges_find_suffix(GES_LITERAL("s_")).length, 0);
    assert_int_equal(ges_find_suffix(GES_LITERAL("%x")).length, 1);
    assert_int_equal(ges_find_suffix(GES_LITERAL("m/speed")).length, 1);
}

/// Powers of the base units as the digits of one number, so that a product's is the sum of its factors'.
static void derived_units_have_the_right_dimensions(void **state) {
    (void)state;
    enum {
        M = 1,
        S = 16,
        KG = 16 * S,
        A = 16 * KG,
        K = 16 * A,
        DEG = 16 * K,
        DB = 16 * DEG,
        J = KG + 2 * M - 2 * S,
        W = J - S
    };
    static const int dimensions[GES_UNIT_COUNT] = {
        0,          DEG,    M,          S,     M - S,      M - 2 * S,   KG,      J - M,     J,     W,     W - A,
        A,          -S,     2 * M,      3 * M, W - 2 * M,  K,           DEG - S, DB,        W - K, J - K, J - 3 * M,
        KG - 3 * M, J - KG, J - KG - K, J,     KG + 2 * M, DEG - 2 * S, KG - S,  W - 2 * A, A + S};
    int derivations = 0;
    for (ges_unit left = 0; left < GES_UNIT_COUNT; left++) {
        for (ges_unit right = 1; right < GES_UNIT_COUNT; right++) {
            ges_unit product = ges_unit_of_product(left, right);
            ges_unit quotient = ges_unit_of_quotient(left, right);
            assert_int_equal(product, ges_unit_of_product(right, left));
            assert_true(product == GES_UNIT_CLASH || dimensions[product] == dimensions[left] + dimensions[right]);
            assert_true(quotient == GES_UNIT_CLASH || dimensions[quotient] == dimensions[left] - dimensions[right]);
            derivations += (left >= right && product != GES_UNIT_CLASH) + (left != right && quotient != GES_UNIT_CLASH);
        }
    }
    assert_int_equal(derivations, 104); // The rows of the specification's table.
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(division_floors_and_remainders_take_their_signs),
        cmocka_unit_test(roundings_agree_with_the_c_library_around_each_half),
        cmocka_unit_test(each_symbol_reads_back_as_its_unit),
        cmocka_unit_test(derived_units_have_the_right_dimensions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
