// The language's portable random stream: xoshiro256** seeded through SplitMix64. Copying the struct forks the stream.
#ifndef GES_BASE_GENERATOR_H
#define GES_BASE_GENERATOR_H

#include <stddef.h>
#include <stdint.h>

#include "base/binary64.h"

/// Seeding never gives the all-zero state, which would yield only zeros: refuse it when restoring a saved one.
typedef struct ges_generator {
    uint64_t state[4];
} ges_generator;

void ges_generator_seed(ges_generator *generator, int64_t seed);

/// Folds bytes into a seed. The specification rejects empty entropy; that check is the caller's.
int64_t ges_generator_mix_entropy(const void *entropy, size_t size);

GES_INLINE uint64_t ges_generator_rotate(uint64_t word, int count) {
    return (word << count) | (word >> (64 - count));
}

/// The next raw output.
GES_INLINE uint64_t ges_generator_next(ges_generator *generator) {
    uint64_t *state = generator->state;
    uint64_t output = ges_generator_rotate(state[1] * 5, 7) * 9;
    uint64_t shifted = state[1] << 17;
    state[2] ^= state[0];
    state[3] ^= state[1];
    state[1] ^= state[2];
    state[0] ^= state[3];
    state[2] ^= shifted;
    state[3] = ges_generator_rotate(state[3], 45);
    return output;
}

/// A uniform integer between two inclusive bounds in either order. Equal bounds draw nothing.
GES_INLINE int64_t ges_generator_integer(ges_generator *generator, int64_t first, int64_t second) {
    if (first == second) {
        return first;
    }
    uint64_t low = (uint64_t)(first < second ? first : second);
    uint64_t span = (uint64_t)(first < second ? second : first) - low + 1;
    uint64_t raw = ges_generator_next(generator);
    if (span == 0) {
        return (int64_t)(low + raw);
    }
    // The rejection threshold is below the span, so its division is almost never needed.
    while (raw < span && raw < (0 - span) % span) {
        raw = ges_generator_next(generator);
    }
    return (int64_t)(low + raw % span);
}

/// A number between two bounds in either order; rounding can reach the upper one. Equal or NaN bounds draw nothing.
GES_INLINE double ges_generator_float(ges_generator *generator, double first, double second) {
    if (!(first < second || second < first)) {
        return first == second ? first : ges_binary64_from_bits(GES_BINARY64_NAN);
    }
    double low = first < second ? first : second;
    double high = first < second ? second : first;
    double unit = (double)(int64_t)(ges_generator_next(generator) >> 11) * 0x1p-53;
    return low + (high - low) * unit;
}

#endif
