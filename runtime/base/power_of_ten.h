// Powers of ten in binary, which conversion in either direction multiplies by.
#ifndef GES_BASE_POWER_OF_TEN_H
#define GES_BASE_POWER_OF_TEN_H

#include "base/binary64.h"

/// A power of ten lies in `[bits, bits + 1) * 2^(exponent - 127)`, and the top one of the 128 bits is set.
typedef struct ges_binary_power {
    ges_uint128 bits;
    int exponent;
} ges_binary_power;

/// 10^power, for a power from -351 to 324.
ges_binary_power ges_power_of_ten(int power);

/// `floor(value / 2^shift)` for a value above -2^40, without shifting a negative number.
GES_INLINE int ges_floor_shift(int64_t value, int shift) {
    const int64_t bias = INT64_C(1) << 40;
    return (int)(((value + bias) >> shift) - (bias >> shift));
}

#endif
