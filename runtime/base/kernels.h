// The language's arithmetic on plain int64 and double. The stepper, the constant folder and the fast path all compute
// with these, so that they cannot differ by a bit. Nothing here knows of values, opcodes or units.
//
// An operation on two integers first tries its `_exact` kernel. If that returns false, or a float takes part, it is
// done on reals, where `+`, `-`, `*` and `/` are C's own. A real result that is whole becomes an integer again.
#ifndef GES_BASE_KERNELS_H
#define GES_BASE_KERNELS_H

#include <math.h>

// Native code includes these too, from <ges/native/>.
#include "assert.h"
#include "binary64.h"
#include "maths.h"

// The canonical form of a result.

/// Whether a magnitude is below a positive bound. Never true of NaN.
GES_INLINE bool ges_is_within(double real, double bound) {
    // Without its sign, a number's bits are ordered like its magnitude, and NaN's come last.
    return ges_binary64_bits(real) << 1 < ges_binary64_bits(bound) << 1;
}

/// Whether a number within 2^63 stays a float.
GES_INLINE bool ges_has_fraction(double real) {
    GES_ASSERT(ges_is_within(real, 0x1p63));
    return islessgreater((double)(int64_t)real, real);
}

/// Whether a number is whole and within int64, and if so which.
GES_INLINE bool ges_is_whole(double real, int64_t *integer) {
    if (!ges_binary64_is_int64(real)) {
        return false;
    }
    *integer = (int64_t)real;
    return true;
}

/// Adding zero turns negative zero into zero and changes nothing else.
GES_INLINE double ges_without_negative_zero(double real) {
    return real + 0.0;
}

/// Truncates towards zero and saturates. NaN gives 0.
GES_FAST_INLINE int64_t ges_saturate(double real) {
    if (real >= -0x1p63 && real < 0x1p63) {
        return (int64_t)real;
    }
    return real > 0 ? INT64_MAX : real < 0 ? INT64_MIN : 0;
}

// Integers. A kernel returns false if its result is not an int64, and may then have stored anything.

GES_INLINE bool ges_add_exact(int64_t left, int64_t right, int64_t *sum) {
#ifdef __GNUC__
    return !__builtin_add_overflow(left, right, sum);
#else
    *sum = (int64_t)((uint64_t)left + (uint64_t)right);
    return ((left ^ *sum) & (right ^ *sum)) >= 0;
#endif
}

GES_INLINE bool ges_subtract_exact(int64_t left, int64_t right, int64_t *difference) {
#ifdef __GNUC__
    return !__builtin_sub_overflow(left, right, difference);
#else
    *difference = (int64_t)((uint64_t)left - (uint64_t)right);
    return ((left ^ right) & (left ^ *difference)) >= 0;
#endif
}

GES_INLINE bool ges_multiply_exact(int64_t left, int64_t right, int64_t *product) {
#ifdef __GNUC__
    return !__builtin_mul_overflow(left, right, product);
#else
    *product = (int64_t)((uint64_t)left * (uint64_t)right);
    return left == 0 || (left == -1 ? right != INT64_MIN : *product / left == right);
#endif
}

GES_INLINE bool ges_negate_exact(int64_t integer, int64_t *negation) {
    return ges_subtract_exact(0, integer, negation);
}

GES_INLINE bool ges_abs_exact(int64_t integer, int64_t *magnitude) {
    *magnitude = (int64_t)(integer < 0 ? 0 - (uint64_t)integer : (uint64_t)integer);
    return integer != INT64_MIN;
}

/// Whether C's division, which truncates and left this remainder, ended above the floor.
#define GES_TRUNCATED_UPWARDS(rest, divisor) ((divisor) > 0 ? (rest) < 0 : (rest) > 0)

// After a caller's own test for a positive divisor, the next three compile to a division and its correction alone.

/// `div`, which rounds down.
GES_INLINE bool ges_div_exact(int64_t dividend, int64_t divisor, int64_t *quotient) {
    if (divisor == 0 || divisor == -1) {
        return divisor != 0 && ges_negate_exact(dividend, quotient);
    }
    *quotient = dividend / divisor - GES_TRUNCATED_UPWARDS(dividend % divisor, divisor);
    return true;
}

/// `rem`, whose result has the dividend's sign.
GES_INLINE bool ges_rem_exact(int64_t dividend, int64_t divisor, int64_t *rest) {
    // INT64_MIN % -1 would trap.
    *rest = divisor == 0 || divisor == -1 ? 0 : dividend % divisor;
    return divisor != 0;
}

/// `mod`, whose result has the divisor's sign.
GES_INLINE bool ges_mod_exact(int64_t dividend, int64_t divisor, int64_t *modulus) {
    int64_t rest;
    bool is_defined = ges_rem_exact(dividend, divisor, &rest);
    *modulus = GES_TRUNCATED_UPWARDS(rest, divisor) ? rest + divisor : rest;
    return is_defined;
}

/// Raises by squaring, in at most 63 rounds.
GES_INLINE bool ges_power_exact(int64_t base, int64_t exponent, int64_t *power) {
    *power = 1;
    for (; exponent > 0; exponent /= 2) {
        if ((exponent % 2 != 0 && !ges_multiply_exact(*power, base, power)) ||
            (exponent > 1 && !ges_multiply_exact(base, base, &base))) {
            return false;
        }
    }
    return exponent == 0;
}

// Reals. NaN stands for no result. Of the powers, ges_pow gives exactly `x * x` for a square, and `sqrt(x)` for the
// root of a finite number that is not negative, so a caller that knows the exponent may use those.

GES_INLINE double ges_div_real(double dividend, double divisor) {
    return floor(dividend / divisor);
}

GES_INLINE double ges_rem_real(double dividend, double divisor) {
    return divisor == 0 || isinf(dividend) ? (double)NAN : ges_fmod(dividend, divisor);
}

GES_INLINE double ges_mod_real(double dividend, double divisor) {
    double rest = ges_rem_real(dividend, divisor);
    return GES_TRUNCATED_UPWARDS(rest, divisor) ? rest + divisor : rest;
}

/// A number plus a percentage of itself. `base * (1 + ratio)` would round differently.
GES_INLINE double ges_add_percentage(double base, double ratio) {
    return base + base * ratio;
}

// Rounding to an integer.

/// A way to round, as the fractions beyond which a number leaves its truncation. As data, it needs no branch.
typedef struct ges_rounding {
    double up_above;
    double down_below;
} ges_rounding;

#define GES_ROUNDING_FLOOR ((ges_rounding){1, 0})
#define GES_ROUNDING_CEIL ((ges_rounding){0, -1})
#define GES_ROUNDING_TRUNCATE ((ges_rounding){1, -1})
/// Halves go away from zero: the bound is the last number below a half.
#define GES_ROUNDING_HALF_UP ((ges_rounding){0x1.fffffffffffffp-2, -0x1.fffffffffffffp-2})
#define GES_ROUNDING_HALF_DOWN ((ges_rounding){0.5, -0.5})

/// Rounds a number within 2^63. Any other is whole already, and needs only ges_saturate.
GES_INLINE int64_t ges_round(ges_rounding rounding, double real) {
    GES_ASSERT(ges_is_within(real, 0x1p63));
    int64_t whole = (int64_t)real;
    double rest = real - (double)whole;
    return whole + (rest > rounding.up_above) - (rest < rounding.down_below);
}

GES_INLINE int64_t ges_round_half_even(double real) {
    return ges_round((int64_t)real % 2 != 0 ? GES_ROUNDING_HALF_UP : GES_ROUNDING_HALF_DOWN, real);
}

// Comparing. The macros take two integers or two reals that are not NaN, and evaluate them more than once.

/// -1, 0 or 1.
#define GES_ORDER(left, right) (((left) > (right)) - ((left) < (right)))
#define GES_LESSER(first, second) ((first) < (second) ? (first) : (second))
#define GES_GREATER(first, second) ((first) > (second) ? (first) : (second))
/// For bounds that are in order.
#define GES_CLAMPED(number, low, high) GES_LESSER(GES_GREATER(number, low), high)

/// A number's place among all binary64 values, on a scale where neighbours are one apart and the zeros coincide.
GES_INLINE uint64_t ges_place_of(double real) {
    uint64_t bits = ges_binary64_bits(real);
    return (bits & GES_BINARY64_SIGN) != 0 ? 0 - bits : bits + GES_BINARY64_SIGN;
}

/// The script's `=` where a float takes part: at most two places apart, and an infinity only with itself.
GES_INLINE bool ges_nearly_equal(double left, double right) {
    return ges_place_of(left) - ges_place_of(right) + 2 <= 4 && (left == right || (isfinite(left) && isfinite(right)));
}

#endif
