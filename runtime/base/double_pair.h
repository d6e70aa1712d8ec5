// The building blocks of the elementary functions: error-free steps that carry a number as the sum of two doubles.
#ifndef GES_BASE_DOUBLE_PAIR_H
#define GES_BASE_DOUBLE_PAIR_H

#include <stdint.h>

#include "base/binary64.h"

/// The unevaluated sum `head + tail`, where the tail is much the smaller.
typedef struct ges_double_pair {
    double head;
    double tail;
} ges_double_pair;

/// `large + small` exactly, provided that `large` is a multiple of the last place of `small`. It always is when it has
/// the greater magnitude or is zero.
GES_INLINE ges_double_pair ges_exact_sum(double large, double small) {
    double head = large + small;
    ges_double_pair sum = {head, (large - head) + small};
    return sum;
}

/// The leading 26 bits and the rest. A head times another head or tail is exact.
GES_INLINE ges_double_pair ges_halves(double value) {
    double head = ges_binary64_from_bits(ges_binary64_bits(value) >> 27 << 27);
    ges_double_pair halves = {head, value - head};
    return halves;
}

/// `numerator / denominator` to about 78 bits, given its rounded value. The head has 26 bits.
GES_INLINE ges_double_pair ges_refine_quotient(double quotient, ges_double_pair numerator,
                                               ges_double_pair denominator) {
    double head = ges_halves(quotient).head;
    ges_double_pair divisor = ges_halves(denominator.head);
    double remainder = (numerator.head - head * divisor.head) - head * divisor.tail;
    ges_double_pair refined = {head, (remainder + (numerator.tail - head * denominator.tail)) / denominator.head};
    return refined;
}

typedef struct ges_nearest {
    double value;
    uint32_t bits; ///< The same integer modulo 2^32.
} ges_nearest;

/// The integer nearest to a value below 2^31 in magnitude. The addition pushes the fraction out of the significand.
GES_INLINE ges_nearest ges_nearest_integer(double value) {
    double shifted = value + 0x1.8p52;
    ges_nearest nearest = {shifted - 0x1.8p52, (uint32_t)ges_binary64_bits(shifted)};
    return nearest;
}

/// 2^exponent, for an exponent from -1022 to 1023.
GES_INLINE double ges_power_of_two(int exponent) {
    return ges_binary64_from_bits((uint64_t)(exponent + GES_BINARY64_BIAS) << GES_BINARY64_FRACTION_BITS);
}

/// `c[0] + c[1] x + c[2] x^2`.
GES_INLINE double ges_quadratic(const double *c, double x) {
    return (c[0] + c[1] * x) + c[2] * (x * x);
}

/// `c[0] + c[1] x + c[2] x^2 + c[3] x^3`, in two halves that the processor can work on at once.
GES_INLINE double ges_cubic(const double *c, double x) {
    return (c[0] + c[1] * x) + (c[2] + c[3] * x) * (x * x);
}

GES_INLINE double ges_invalid_result(void) {
    return ges_binary64_from_bits(GES_BINARY64_NAN);
}

#endif
