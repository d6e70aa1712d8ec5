// One multiplication by a 128-bit power of ten decides nearly every rounding. When the product is too near the
// midpoint of two binary64 numbers to tell, the decimal is compared with that midpoint in exact integers.
#include "base/decimal_rounding.h"

#include <stddef.h>

#include "base/binary64.h"
#include "base/names.h"
#include "base/power_of_ten.h"

/// With an exponent outside these, any non-zero leading digits give zero or infinity.
#define MIN_DECIMAL_EXPONENT (-343)
#define MAX_DECIMAL_EXPONENT 308

/// Both sides of the comparison stay below 2^2700: about 10^770, or 2^54 * 5^1094.
#define BIG_LIMBS 88

#define HALF (UINT64_C(1) << 63)

typedef struct big_integer {
    size_t count;
    uint32_t limbs[BIG_LIMBS]; ///< The least significant first; those from `count` on are zero.
} big_integer;

static big_integer big_from(uint64_t value) {
    big_integer big = {2, {(uint32_t)value, (uint32_t)(value >> 32)}};
    return big;
}

static void big_multiply_add(big_integer *big, uint32_t factor, uint32_t addend) {
    uint64_t carry = addend;
    for (size_t i = 0; i < big->count; i++) {
        carry += (uint64_t)big->limbs[i] * factor;
        big->limbs[i] = (uint32_t)carry;
        carry >>= 32;
    }
    if (carry != 0) {
        big->limbs[big->count++] = (uint32_t)carry;
    }
}

/// Multiplies by `base^power` if the power is positive.
static void big_scale(big_integer *big, uint32_t base, int power) {
    uint32_t limit = UINT32_MAX / base;
    while (power > 0) {
        uint32_t factor = 1;
        for (; power > 0 && factor <= limit; power--) {
            factor *= base;
        }
        big_multiply_add(big, factor, 0);
    }
}

static int big_compare(const big_integer *left, const big_integer *right) {
    for (size_t i = left->count > right->count ? left->count : right->count; i-- > 0;) {
        if (left->limbs[i] != right->limbs[i]) {
            return left->limbs[i] < right->limbs[i] ? -1 : 1;
        }
    }
    return 0;
}

/// Whether the decimal rounds to the binary64 after `below` rather than to `below`.
static bool rounds_up_exactly(const ges_long_decimal *decimal, ges_binary64_parts below) {
    big_integer digits = big_from(decimal->leading);
    int exponent = (int)decimal->exponent;
    int room = GES_EXACT_DIGITS - GES_LEADING_DIGITS;
    bool more = false;
    for (const char *at = decimal->rest; at < decimal->end && !more; at++) {
        uint32_t digit = (uint32_t)(*at - '0');
        if (digit <= 9 && room > 0) {
            big_multiply_add(&digits, 10, digit);
            exponent--;
            room--;
        } else {
            more = digit >= 1 && digit <= 9;
        }
    }
    big_integer midpoint = big_from(2 * below.significand + 1);
    int twos = exponent - (below.exponent - 1);
    big_scale(&digits, 5, exponent);
    big_scale(&midpoint, 5, -exponent);
    big_scale(&digits, 2, twos);
    big_scale(&midpoint, 2, -twos);
    int order = big_compare(&digits, &midpoint);
    return order > 0 || (order == 0 && (more || below.significand % 2 == 1));
}

void ges_scale_decimal(ges_long_decimal *decimal, unsigned factor, ges_scaled_digits digits) {
    size_t count = 0;
    for (const char *at = decimal->rest; at < decimal->end; at++) {
        count += ges_is_digit(*at);
    }
    char *further = digits + 2;
    char *end = further + (count < GES_EXACT_DIGITS ? count : GES_EXACT_DIGITS);
    *end = '0';
    // Long multiplication, from the last digit.
    unsigned carry = 0;
    for (const char *at = decimal->end; count > 0; at--) {
        if (ges_is_digit(at[-1])) {
            carry += (unsigned)(at[-1] - '0') * factor;
            if (--count < GES_EXACT_DIGITS) {
                further[count] = (char)('0' + carry % 10);
            } else if (carry % 10 != 0) {
                *end = '1';
            }
            carry /= 10;
        }
    }
    carry += (unsigned)(decimal->leading % 100) * factor;
    digits[0] = (char)('0' + carry / 10 % 10);
    digits[1] = (char)('0' + carry % 10);
    *decimal = (ges_long_decimal){decimal->leading / 100 * factor + carry / 100, decimal->exponent + 2, digits, end + 1,
                                  false};
    for (; decimal->leading < GES_FULL_LEADING_DIGITS && decimal->rest < decimal->end; decimal->exponent--) {
        decimal->leading = decimal->leading * 10 + (unsigned)(*decimal->rest++ - '0');
    }
    for (const char *at = decimal->rest; at < decimal->end; at++) {
        decimal->truncated |= *at != '0';
    }
}

double ges_round_decimal(const ges_long_decimal *decimal) {
    if (decimal->leading == 0 || decimal->exponent < MIN_DECIMAL_EXPONENT) {
        return 0;
    }
    if (decimal->exponent > MAX_DECIMAL_EXPONENT) {
        return ges_binary64_from_bits(GES_BINARY64_INFINITY);
    }
    // The estimate, never too large, is `product.high * 2^exponent` with `product.low` as its fraction.
    ges_binary_power power = ges_power_of_ten((int)decimal->exponent);
    int zeros = ges_leading_zeros(decimal->leading);
    uint64_t digits = decimal->leading << zeros;
    ges_uint128 product = ges_multiply_wide(digits, power.bits.high, ges_multiply_wide(digits, power.bits.low, 0).high);
    int exponent = power.exponent + 1 - zeros;

    int dropped = 63 - GES_BINARY64_FRACTION_BITS - (product.high < HALF);
    if (exponent + dropped < GES_BINARY64_MIN_EXPONENT) {
        dropped = GES_BINARY64_MIN_EXPONENT - exponent;
    }
    ges_binary64_parts below = {0, exponent + dropped};
    uint64_t fraction = HALF; // Below the smallest subnormal, leave the decision to the exact comparison.
    if (dropped < 64) {
        below.significand = product.high >> dropped;
        fraction = product.high << (64 - dropped) | product.low >> dropped;
    }
    // Truncated digits are worth under 10^-18 of the value, which is under 2^-6 of the last place.
    uint64_t doubt = decimal->truncated ? UINT64_C(1) << 58 : 2;
    bool up = HALF - fraction <= doubt ? rounds_up_exactly(decimal, below) : fraction > HALF;

    // The hidden bit, and a carry out of the significand, each add one to the exponent field.
    uint64_t bits =
        ((uint64_t)(below.exponent - GES_BINARY64_MIN_EXPONENT) << GES_BINARY64_FRACTION_BITS) + below.significand + up;
    return ges_binary64_from_bits(bits < GES_BINARY64_INFINITY ? bits : GES_BINARY64_INFINITY);
}
