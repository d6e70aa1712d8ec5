// Repeatable random inputs for tests.
#ifndef GES_TESTS_SEEDED_H
#define GES_TESTS_SEEDED_H

#include <stdlib.h>

#include "base/binary64.h"
#include "base/generator.h"

/// A number from the environment, for longer runs by hand.
static inline uint64_t setting(const char *name, uint64_t fallback) {
    const char *text = getenv(name);
    return text != NULL ? strtoull(text, NULL, 10) : fallback;
}

static inline ges_generator seeded(int64_t seed) {
    ges_generator generator;
    ges_generator_seed(&generator, seed);
    return generator;
}

/// Any finite binary64, every bit pattern being equally likely.
static inline double any_finite(ges_generator *generator) {
    uint64_t bits = 0;
    do {
        bits = ges_generator_next(generator);
    } while ((bits & GES_BINARY64_INFINITY) == GES_BINARY64_INFINITY);
    return ges_binary64_from_bits(bits);
}

#define assert_same_bits(actual, expected) assert_int_equal(ges_binary64_bits(actual), ges_binary64_bits(expected))

#endif
