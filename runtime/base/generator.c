// Seeding the random stream, from a number or from bytes of entropy.
#include "base/generator.h"

#define SPLITMIX_INCREMENT UINT64_C(0x9E3779B97F4A7C15)

/// The SplitMix64 output that follows `counter`.
static uint64_t splitmix(uint64_t counter) {
    uint64_t mixed = counter + SPLITMIX_INCREMENT;
    mixed = (mixed ^ (mixed >> 30)) * UINT64_C(0xBF58476D1CE4E5B9);
    mixed = (mixed ^ (mixed >> 27)) * UINT64_C(0x94D049BB133111EB);
    return mixed ^ (mixed >> 31);
}

void ges_generator_seed(ges_generator *generator, int64_t seed) {
    for (unsigned i = 0; i < 4; i++) {
        generator->state[i] = splitmix((uint64_t)seed + i * SPLITMIX_INCREMENT);
    }
}

int64_t ges_generator_mix_entropy(const void *entropy, size_t size) {
    const uint8_t *bytes = entropy;
    uint64_t state = SPLITMIX_INCREMENT;
    for (size_t i = 0; i < size; i++) {
        state = splitmix(state ^ bytes[i]);
    }
    return (int64_t)state;
}
