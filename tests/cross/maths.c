// The elementary functions and the conversions between numbers and text, on inputs that are made exactly.
#include "cross/check.h"
#include "support/seeded.h"
#include "tools/maths_functions.h"

enum {
    INPUTS = 100000,
    TEXT_INPUTS = 10000
};

/// A number of either sign with a binary exponent from `least` to `most`.
static double with_exponent(ges_generator *random, int least, int most) {
    uint64_t exponent = (uint64_t)(ges_generator_integer(random, least, most) + GES_BINARY64_BIAS);
    uint64_t rest = ges_generator_next(random) & ~GES_BINARY64_INFINITY;
    return ges_binary64_from_bits(rest | exponent << GES_BINARY64_FRACTION_BITS);
}

static double next_input(ges_generator *random) {
    static const double SPECIAL[] = {0.0,       -0.0,     1.0,    -1.0,    0.5,       1.0 / 3, 2.0,      GES_PI / 2,
                                     0x1p-1074, 0x1p1023, 709.78, -745.13, 0x1p-1022, NAN,     INFINITY, -INFINITY};
    switch (ges_generator_integer(random, 0, 7)) {
    case 0: return any_finite(random);
    case 1: return SPECIAL[ges_generator_integer(random, 0, GES_COUNT_OF(SPECIAL) - 1)];
    case 2: return (double)ges_generator_integer(random, -400, 400) / 4;
    case 3: return 1 + with_exponent(random, -52, -1);
    case 4: return with_exponent(random, -30, 70);
    case 5: return with_exponent(random, 0, 9);
    default: return with_exponent(random, -5, -1);
    }
}

static void note_bits(ges_buffer *transcript, double number) {
    uint8_t bytes[8];
    for (size_t index = 0; index < sizeof bytes; index++) {
        bytes[index] = (uint8_t)(ges_binary64_bits(number) >> 8 * index);
    }
    REQUIRE(ges_buffer_write(transcript, bytes, sizeof bytes));
}

static void check_text_forms(const subject *topic) {
    ges_generator random = seeded(0);
    ges_buffer transcript = GES_INIT(ges_buffer);
    for (int count = 0; count < TEXT_INPUTS; count++) {
        size_t start = transcript.length;
        ges_value parsed;
        REQUIRE(ges_value_write(ges_number(next_input(&random)), ges_buffer_write, &transcript) == GES_OK);
        REQUIRE(ges_value_parse(NULL, transcript.data + start, transcript.length - start, &parsed) == GES_OK);
        note_bits(&transcript, ges_value_number(parsed));
        ges_value_release(parsed);
    }
    report(topic, "text", &transcript);
}

void check_maths(const subject *topic) {
    for (size_t index = 0; index < MATHS_FUNCTION_COUNT; index++) {
        ges_generator random = seeded((int64_t)index);
        ges_buffer transcript = GES_INIT(ges_buffer);
        for (int count = 0; count < INPUTS; count++) {
            double first = next_input(&random);
            double second = maths_functions[index].ours.unary == NULL ? next_input(&random) : 0;
            note_bits(&transcript, evaluate(maths_functions[index].ours, first, second));
        }
        report(topic, maths_functions[index].name, &transcript);
    }
    check_text_forms(topic);
}
