// The bit layout of IEEE 754 binary64, and the wide integer arithmetic that exact work on it needs.
#ifndef GES_BASE_BINARY64_H
#define GES_BASE_BINARY64_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "attributes.h"

#define GES_BINARY64_FRACTION_BITS 52
#define GES_BINARY64_BIAS 1023
#define GES_BINARY64_SIGN UINT64_C(0x8000000000000000)
#define GES_BINARY64_INFINITY UINT64_C(0x7FF0000000000000)
/// The one NaN that our functions return, since processors disagree on the sign and payload of a computed one.
#define GES_BINARY64_NAN UINT64_C(0x7FF8000000000000)
/// The implicit leading bit of a normal significand, and also the bits of the smallest normal number.
#define GES_BINARY64_HIDDEN_BIT (UINT64_C(1) << GES_BINARY64_FRACTION_BITS)
#define GES_BINARY64_FRACTION_MASK (GES_BINARY64_HIDDEN_BIT - 1)
/// The smallest subnormal is 2 to this power.
#define GES_BINARY64_MIN_EXPONENT (-1074)

GES_INLINE uint64_t ges_binary64_bits(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

GES_INLINE double ges_binary64_from_bits(uint64_t bits) {
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/// Whether `value` is a whole number in the range of int64.
GES_INLINE bool ges_binary64_is_int64(double value) {
    return value >= -0x1p63 && value < 0x1p63 && (double)(int64_t)value == value;
}

/// A finite magnitude as `significand * 2^exponent`.
typedef struct ges_binary64_parts {
    uint64_t significand;
    int exponent;
} ges_binary64_parts;

/// Takes a finite number's bits apart, ignoring the sign. A subnormal's significand lacks the hidden bit.
GES_INLINE ges_binary64_parts ges_binary64_split(uint64_t bits) {
    int biased = (int)((bits & ~GES_BINARY64_SIGN) >> GES_BINARY64_FRACTION_BITS);
    ges_binary64_parts parts = {bits & GES_BINARY64_FRACTION_MASK, GES_BINARY64_MIN_EXPONENT};
    if (biased != 0) {
        parts.significand |= GES_BINARY64_HIDDEN_BIT;
        parts.exponent += biased - 1;
    }
    return parts;
}

typedef struct ges_uint128 {
    uint64_t high;
    uint64_t low;
} ges_uint128;

/// The full product from 32-bit halves, for compilers without a 128-bit type.
GES_INLINE ges_uint128 ges_multiply_wide_portable(uint64_t a, uint64_t b) {
    uint64_t low = (a & UINT32_MAX) * (b & UINT32_MAX);
    uint64_t inner = (a >> 32) * (b & UINT32_MAX) + (low >> 32);
    uint64_t outer = (a & UINT32_MAX) * (b >> 32) + (inner & UINT32_MAX);
    ges_uint128 product = {(a >> 32) * (b >> 32) + (inner >> 32) + (outer >> 32), a * b};
    return product;
}

/// `a * b + addend`, which always fits.
GES_INLINE ges_uint128 ges_multiply_wide(uint64_t a, uint64_t b, uint64_t addend) {
#ifdef __SIZEOF_INT128__
    __extension__ unsigned __int128 wide = (unsigned __int128)a * b;
    ges_uint128 product = {(uint64_t)(wide >> 64), (uint64_t)wide};
#else
    ges_uint128 product = ges_multiply_wide_portable(a, b);
#endif
    product.low += addend;
    product.high += product.low < addend;
    return product;
}

/// The number of zero bits above the highest one. `value` must not be zero.
GES_INLINE int ges_leading_zeros(uint64_t value) {
#ifdef __GNUC__
    return __builtin_clzll(value);
#else
    int count = 0;
    for (int step = 32; step > 0; step /= 2) {
        if (value >> (64 - step) == 0) {
            value <<= step;
            count += step;
        }
    }
    return count;
#endif
}

#endif
