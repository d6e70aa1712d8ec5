// Finding a power of ten as a binary significand.
#include "base/power_of_ten.h"

#include "base/tables/powers_of_ten.h"

/// log2(10) * 2^19.
#define LOG2_OF_TEN INT64_C(1741647)

// A full table would take 10 KiB. The generator proves that this product has the same leading 128 bits.
ges_binary_power ges_power_of_ten(int power) {
    unsigned index = (unsigned)(power - FIRST_POWER);
    const uint64_t *coarse = coarse_powers[index / POWER_STRIDE].words;
    uint64_t fine = fine_powers[index % POWER_STRIDE];
    ges_uint128 low = ges_multiply_wide(coarse[2], fine, 0);
    ges_uint128 middle = ges_multiply_wide(coarse[1], fine, low.high);
    ges_uint128 bits = ges_multiply_wide(coarse[0], fine, middle.high);
    if (bits.high >> 63 == 0) {
        bits.high = bits.high << 1 | bits.low >> 63;
        bits.low = bits.low << 1 | middle.low >> 63;
    }
    ges_binary_power result = {bits, ges_floor_shift(power * LOG2_OF_TEN, 19)};
    return result;
}
