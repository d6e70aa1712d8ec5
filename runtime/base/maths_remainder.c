// The exact remainder of two reals, in a short time whatever their sizes. Some C libraries go a bit at a time, which
// takes microseconds for a quotient near 2^2000.
#include <math.h>

#include "base/binary64.h"
#include "base/maths.h"

enum {
    FRACTION_BITS = 52,
    LOW_HALF_BITS = 27,
    STEP_BITS = 48 ///< A quotient this long, worked out in binary64, is off by less than one.
};

/// A magnitude's significand as an integer. Its biased exponent is 1 if it is subnormal.
static int64_t significand_of(double real, int *exponent) {
    uint64_t bits = ges_binary64_bits(fabs(real));
    *exponent = bits >> FRACTION_BITS != 0 ? (int)(bits >> FRACTION_BITS) : 1;
    return (int64_t)(bits - ((uint64_t)(*exponent - 1) << FRACTION_BITS));
}

/// Scripts mostly have short quotients. Their products with the divisor's two halves are exact, and so are both
/// differences, which are small multiples of their terms' last places. The quotient may have been rounded up.
static double short_remainder(double dividend, double divisor, double ratio) {
    double quotient = (double)(int32_t)ratio;
    double high = ges_binary64_from_bits(ges_binary64_bits(divisor) >> LOW_HALF_BITS << LOW_HALF_BITS);
    double rest = dividend - quotient * high - quotient * (divisor - high);
    return rest < 0 ? rest + divisor : rest;
}

double ges_fmod(double dividend, double divisor) {
    double ratio = fabs(dividend) / fabs(divisor);
    if (ratio < 0x1p26 && fabs(divisor) < 0x1p900) {
        return copysign(short_remainder(fabs(dividend), fabs(divisor), ratio), dividend);
    }
    if (fabs(dividend) * 0x1p-64 <= fabs(divisor)) {
        return fmod(dividend, divisor);
    }
    int high;
    int low;
    int64_t modulus = significand_of(divisor, &low);
    int64_t rest = significand_of(dividend, &high) % modulus;
    while (high > low) {
        int bits = high - low < STEP_BITS ? high - low : STEP_BITS;
        int64_t quotient = (int64_t)((double)rest * (double)(INT64_C(1) << bits) / (double)modulus);
        // Both terms wrap, but their difference is small.
        rest = (int64_t)(((uint64_t)rest << bits) - (uint64_t)quotient * (uint64_t)modulus);
        rest += rest < 0 ? modulus : rest >= modulus ? -modulus : 0;
        high -= bits;
    }
    double magnitude = (double)rest * 0x1p-52 * ges_binary64_from_bits((uint64_t)low << FRACTION_BITS);
    return dividend < 0 ? -magnitude : magnitude;
}
