// The random stream against the specification's known answers.
#include "support/check.h"

#include <math.h>

#include "support/seeded.h"

static void raw_outputs_match_the_known_answers(void **state) {
    (void)state;
    static const struct {
        int64_t seed;
        uint64_t outputs[8];
    } cases[] = {
        {0,
         {0x99EC5F36CB75F2B4, 0xBF6E1F784956452A, 0x1A5F849D4933E6E0, 0x6AA594F1262D2D2C, 0xBBA5AD4A1F842E59,
          0xFFEF8375D9EBCACA, 0x6C160DEED2F54C98, 0x8920AD648FC30A3F}},
        {1,
         {0xB3F2AF6D0FC710C5, 0x853B559647364CEA, 0x92F89756082A4514, 0x642E1C7BC266A3A7, 0xB27A48E29A233673,
          0x24C123126FFDA722, 0x123004EF8DF510E6, 0x61954DCC47B1E89D}},
        {-1,
         {0x8F5520D52A7EAD08, 0xC476A018CAA1802D, 0x81DE31C0D260469E, 0xBF658D7E065F3C2F, 0x913593FDA1BCA32A,
          0xBB535E93941BA525, 0x5ECDA415C3C6DFDE, 0xC487398FC9DE9AE2}},
        {INT64_MIN,
         {0xD01BFA9B44A998C3, 0x797C6B72FF690D62, 0x4576AF98398380B1, 0xE5CE401830AAA16C, 0xA5EECCC1D5D5EE1A,
          0xCD43606B62171D67, 0x4205C135C5E32535, 0x6D11E27BBF34F857}},
        {INT64_MAX,
         {0x0E1C2B4B82E8C0C5, 0x19167A27A6E0D81B, 0x7B5F1A55D35896BD, 0x0D19F02BF9005C90, 0x0EEE111B5F85ACA0,
          0xBB969C534267CF4F, 0xBAEC81932902A56E, 0x134E81D9C55B497C}},
    };
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        ges_generator generator = seeded(cases[i].seed);
        for (size_t draw = 0; draw < 8; draw++) {
            assert_int_equal(ges_generator_next(&generator), cases[i].outputs[draw]);
        }
    }
}

static void integers_match_the_known_answers_with_bounds_in_either_order(void **state) {
    (void)state;
    static const int64_t expected[] = {16, -95, -9, -45, -76, 43, -62, -21};
    ges_generator generator = seeded(0);
    for (size_t i = 0; i < 8; i++) {
        int64_t bound = i % 2 == 0 ? 100 : -100;
        assert_int_equal(ges_generator_integer(&generator, -bound, bound), expected[i]);
    }
    generator = seeded(0);
    assert_int_equal(ges_generator_integer(&generator, INT64_MIN, INT64_MAX), 0x19EC5F36CB75F2B4);
}

static void biased_outputs_are_rejected(void **state) {
    (void)state;
    // A span of 2^63 + 1 rejects outputs below 2^63 - 1: the third and fourth of seed 0.
    ges_generator generator = seeded(0);
    assert_int_equal(ges_generator_integer(&generator, -1, INT64_MAX), 0x19EC5F36CB75F2B2);
    assert_int_equal(ges_generator_integer(&generator, -1, INT64_MAX), 0x3F6E1F7849564528);
    assert_int_equal(ges_generator_integer(&generator, -1, INT64_MAX), 0x3BA5AD4A1F842E57);
}

static void floats_match_the_known_answers(void **state) {
    (void)state;
    static const uint64_t expected[] = {0x3FE33D8BE6D96EBE, 0x3FE7EDC3EF092AC8, 0x3FBA5F849D4933E0, 0x3FDAA9653C498B4A,
                                        0x3FE774B5A943F085};
    ges_generator generator = seeded(0);
    for (int i = 0; i < 5; i++) {
        assert_int_equal(ges_binary64_bits(ges_generator_float(&generator, i % 2, 1 - i % 2)), expected[i]);
    }
    generator = seeded(0);
    assert_same_bits(ges_generator_float(&generator, 1, 1.0000000000000002), 1.0000000000000002);
}

static void equal_and_nan_bounds_draw_nothing(void **state) {
    (void)state;
    ges_generator generator = seeded(0);
    assert_int_equal(ges_generator_integer(&generator, 5, 5), 5);
    assert_same_bits(ges_generator_float(&generator, -0.0, 0.0), -0.0);
    assert_true(isnan(ges_generator_float(&generator, NAN, 1)));
    assert_true(isnan(ges_generator_float(&generator, 1, NAN)));
    assert_int_equal(ges_generator_next(&generator), 0x99EC5F36CB75F2B4);
}

static void entropy_mixes_to_the_known_seeds(void **state) {
    (void)state;
    static const uint64_t ones[] = {UINT64_MAX, UINT64_MAX};
    assert_int_equal(ges_generator_mix_entropy("", 1), 0x6E789E6AA1B965F4);
    assert_int_equal(ges_generator_mix_entropy("\1\2\3\4\5\6\7\10", 8), 0x1173D7AFB02D3CEC);
    assert_int_equal(ges_generator_mix_entropy("GameEventScript", 15), 0x22BBD271B02CF303);
    assert_int_equal(ges_generator_mix_entropy(ones, sizeof ones), 0xF2AAB36F77725D29);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(raw_outputs_match_the_known_answers),
        cmocka_unit_test(integers_match_the_known_answers_with_bounds_in_either_order),
        cmocka_unit_test(biased_outputs_are_rejected),
        cmocka_unit_test(floats_match_the_known_answers),
        cmocka_unit_test(equal_and_nan_bounds_draw_nothing),
        cmocka_unit_test(entropy_mixes_to_the_known_seeds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
