// exp, ln and pow. Each looks up a nearby point in a table and covers the small distance left with a polynomial.
#include "base/maths.h"

#include <math.h>
#include <stdbool.h>

#include "base/double_pair.h"
#include "base/tables/exponential.h"
#include "base/tables/logarithm.h"

/// Within this magnitude exp is a normal number; beyond the other it is zero or infinite.
#define EXP_NORMAL_LIMIT 707.0
#define EXP_FINITE_LIMIT 750.0

/// More doublings than any finite result needs. Adding it keeps a count of steps positive.
#define DOUBLING_BIAS 2048

#define ONE_BITS UINT64_C(0x3FF0000000000000)

static double infinity(void) {
    return ges_binary64_from_bits(GES_BINARY64_INFINITY);
}

/// A number near 1 to 2, times `2^doublings`.
typedef struct scaled {
    double value;
    int doublings;
} scaled;

static inline scaled exp_scaled(double head, double tail) {
    ges_nearest steps = ges_nearest_integer(head * EXP_STEPS_PER_UNIT);
    double r = (head - steps.value * exp_step[0]) + (tail - steps.value * exp_step[1]);
    double square = r * r;
    double growth = (r + square * exp_series[0]) + (square * r) * ges_cubic(exp_series + 1, r);
    uint32_t biased = steps.bits + DOUBLING_BIAS * EXP_STEPS;
    ges_double_pair point = exp_values[biased % EXP_STEPS];
    scaled result = {point.head + (point.tail + point.head * growth), (int)(biased / EXP_STEPS) - DOUBLING_BIAS};
    return result;
}

static double exp_extreme(double head, double tail) {
    if (fabs(head) < EXP_FINITE_LIMIT) {
        // The first factor is exact; the second overflows or rounds to a subnormal.
        scaled result = exp_scaled(head, tail);
        int half = result.doublings / 2;
        return result.value * ges_power_of_two(half) * ges_power_of_two(result.doublings - half);
    }
    if (isnan(head)) {
        return ges_invalid_result();
    }
    return head < 0 ? 0 : infinity();
}

/// exp(head + tail), for a tail below 2^-14.
static inline double exp_of_sum(double head, double tail) {
    if (!(fabs(head) < EXP_NORMAL_LIMIT)) {
        return exp_extreme(head, tail);
    }
    scaled result = exp_scaled(head, tail);
    return result.value * ges_power_of_two(result.doublings);
}

double ges_exp(double x) {
    return exp_of_sum(x, 0);
}

/// ln x = linear.head + linear.tail + (ln(1 + r) - r).
typedef struct reduced_logarithm {
    ges_double_pair linear;
    double r;
} reduced_logarithm;

static bool is_positive_finite(double x) {
    return ges_binary64_bits(x) - 1 < GES_BINARY64_INFINITY - 1;
}

/// Writes a positive, finite x as `2^doublings * z` with z near 1, and z as `(1 + r) / inverse`, all exactly.
static inline reduced_logarithm reduce_logarithm(double x) {
    uint64_t bits = ges_binary64_bits(x);
    int bias = GES_BINARY64_BIAS;
    if (bits < GES_BINARY64_HIDDEN_BIT) {
        bits = ges_binary64_bits(x * 0x1p52);
        bias += 52;
    }
    uint64_t shifted = bits + (ONE_BITS - LN_START);
    double doublings = (int)(shifted >> GES_BINARY64_FRACTION_BITS) - bias;
    uint64_t offset = shifted & GES_BINARY64_FRACTION_MASK;
    size_t index = (size_t)(offset / (GES_BINARY64_HIDDEN_BIT / LN_STEPS));
    ges_double_pair z = ges_halves(ges_binary64_from_bits(LN_START + offset));
    double inverse = ln_inverses[index];

    reduced_logarithm reduced;
    reduced.r = (z.head * inverse - 1) + z.tail * inverse;
    reduced.linear = ges_exact_sum(doublings * ln_two[0] + ln_values[index].head, reduced.r);
    reduced.linear.tail += doublings * ln_two[1] + ln_values[index].tail;
    return reduced;
}

/// ln(1 + r) - r + r^2 / 2.
static inline double ln_cubic_terms(double r) {
    double square = r * r;
    return (square * r) * (ges_cubic(ln_series, r) + (square * square) * ges_quadratic(ln_series + 4, r));
}

double ges_ln(double x) {
    if (!is_positive_finite(x)) {
        if (x == 0) {
            return -infinity();
        }
        return x > 0 ? x : ges_invalid_result();
    }
    reduced_logarithm reduced = reduce_logarithm(x);
    double r = reduced.r;
    return reduced.linear.head + ((reduced.linear.tail - 0.5 * (r * r)) + ln_cubic_terms(r));
}

/// ln x to about 66 bits, with a head of 26: a power multiplies its error by up to 745.
static inline ges_double_pair precise_ln(double x) {
    reduced_logarithm reduced = reduce_logarithm(x);
    ges_double_pair r = ges_halves(reduced.r);
    ges_double_pair sum = ges_exact_sum(reduced.linear.head, -0.5 * (r.head * r.head));
    double tail = (reduced.linear.tail - 0.5 * r.tail * (reduced.r + r.head)) + sum.tail + ln_cubic_terms(reduced.r);
    double head = ges_halves(sum.head + tail).head;
    ges_double_pair logarithm = {head, (sum.head - head) + tail};
    return logarithm;
}

/// Raises a short significand to a small whole exponent in integers, if the result fits 64 bits. Such results can lie
/// exactly between two binary64 numbers (10^23 does), where no approximation can tell which way to round.
static bool integer_power(double base, int exponent, double *result) {
    ges_binary64_parts parts = ges_binary64_split(ges_binary64_bits(base));
    int zeros = 63 - ges_leading_zeros(parts.significand & (0 - parts.significand));
    int doublings = (parts.exponent + zeros) * exponent;
    uint64_t factor = parts.significand >> zeros;
    if ((63 - ges_leading_zeros(factor)) * exponent >= 64 || doublings < -1022 || doublings > 1023) {
        return false;
    }
    uint64_t power = 1;
    for (; exponent > 1; exponent /= 2) {
        power *= exponent % 2 == 1 ? factor : 1;
        ges_uint128 square = ges_multiply_wide(factor, factor, 0);
        if (square.high != 0) {
            return false;
        }
        factor = square.low;
    }
    ges_uint128 product = ges_multiply_wide(power, factor, 0);
    *result = (double)product.low * ges_power_of_two(doublings);
    return product.high == 0;
}

/// A positive, finite base to a finite exponent.
static double positive_power(double base, double exponent) {
    // Only an exponent of a few bits can be one of the cases that have a quicker, correctly rounded answer.
    if (ges_binary64_bits(exponent) << 18 == 0) {
        double result = 0;
        if (exponent == 2) {
            return base * base;
        }
        if (exponent == -1) {
            return 1 / base;
        }
        if (exponent == 0.5) {
            return sqrt(base);
        }
        if (exponent >= 1 && exponent < 64 && exponent == (int)exponent &&
            integer_power(base, (int)exponent, &result)) {
            return result;
        }
    }
    ges_double_pair logarithm = precise_ln(base);
    ges_double_pair factor = ges_halves(exponent);
    return exp_of_sum(factor.head * logarithm.head, factor.tail * logarithm.head + exponent * logarithm.tail);
}

/// The cases with a negative, zero, infinite or NaN base, or an infinite or NaN exponent.
static double special_power(double base, double exponent) {
    if (exponent == 0 || base == 1) {
        return 1;
    }
    if (isnan(base) || isnan(exponent)) {
        return ges_invalid_result();
    }
    double magnitude = fabs(base);
    bool huge = fabs(exponent) >= 0x1p53;
    bool whole = huge || ges_binary64_is_int64(exponent);
    double result = 1;
    if (is_positive_finite(magnitude) && !isinf(exponent)) {
        if (!whole) {
            return ges_invalid_result();
        }
        result = positive_power(magnitude, exponent);
    } else if (magnitude != 1) {
        result = (magnitude > 1) == (exponent > 0) ? infinity() : 0;
    }
    bool odd = whole && !huge && (int64_t)exponent % 2 != 0;
    return odd ? copysign(result, base) : result;
}

double ges_pow(double base, double exponent) {
    if (is_positive_finite(base) && fabs(exponent) <= DBL_MAX) {
        return positive_power(base, exponent);
    }
    return special_power(base, exponent);
}
