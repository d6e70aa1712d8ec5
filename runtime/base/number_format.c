// Numbers to text. The shortest digits come from Raffaello Giulietti's Schubfach method.
#include "base/number_text.h"

#include <stdbool.h>
#include <string.h>

#include "base/binary64.h"
#include "base/power_of_ten.h"

/// log10(2) and log10(4 / 3), times 2^22.
#define LOG10_OF_TWO INT64_C(1262611)
#define LOG10_OF_FOUR_THIRDS 524031

/// The powers of ten of a leading digit that are written without an exponent.
#define MIN_PLAIN_POWER (-4)
#define MAX_PLAIN_POWER 15

static const char digit_pairs[] = "00010203040506070809101112131415161718192021222324"
                                  "25262728293031323334353637383940414243444546474849"
                                  "50515253545556575859606162636465666768697071727374"
                                  "75767778798081828384858687888990919293949596979899";

GES_LOCAL_INLINE size_t count_digits(uint64_t value) {
    size_t count = 1;
    for (; value >= 100000000; value /= 100000000) {
        count += 8;
    }
    if (value >= 10000) {
        return count + 4 + (value >= 100000) + (value >= 1000000) + (value >= 10000000);
    }
    return count + (value >= 10) + (value >= 100) + (value >= 1000);
}

size_t ges_format_uint64(char *out, uint64_t value) {
    size_t length = count_digits(value);
    size_t rest = length;
    for (; rest >= 2; rest -= 2) {
        memcpy(out + rest - 2, digit_pairs + 2 * (value % 100), 2);
        value /= 100;
    }
    if (rest == 1) {
        out[0] = (char)('0' + value);
    }
    return length;
}

size_t ges_format_int64(char *out, int64_t value) {
    if (value >= 0) {
        return ges_format_uint64(out, (uint64_t)value);
    }
    out[0] = '-';
    return 1 + ges_format_uint64(out + 1, 0 - (uint64_t)value);
}

/// `value * (power + 1) / 2^128`, made odd when it is not a whole number, so that comparisons with even numbers are
/// exact.
static uint64_t scale_to_odd(ges_uint128 power, uint64_t value) {
    ges_uint128 low = ges_multiply_wide(power.low, value, value);
    ges_uint128 high = ges_multiply_wide(power.high, value, low.high);
    return high.high | (high.low > 1);
}

static ges_decimal strip_zeros(uint64_t digits, int exponent) {
    for (; digits % 10000 == 0; digits /= 10000) {
        exponent += 4;
    }
    for (; digits % 10 == 0; digits /= 10) {
        exponent++;
    }
    ges_decimal decimal = {digits, exponent};
    return decimal;
}

ges_decimal ges_shortest_decimal(double value) {
    ges_binary64_parts parts = ges_binary64_split(ges_binary64_bits(value));
    if (parts.significand == 0) {
        ges_decimal zero = {0, 0};
        return zero;
    }
    // Pick the unit 10^exponent so that the numbers that round to `value` span at least one unit and fewer than ten.
    bool narrow_below = parts.significand == GES_BINARY64_HIDDEN_BIT && parts.exponent > GES_BINARY64_MIN_EXPONENT;
    int exponent = ges_floor_shift(parts.exponent * LOG10_OF_TWO - (narrow_below ? LOG10_OF_FOUR_THIRDS : 0), 22);
    ges_binary_power power = ges_power_of_ten(-exponent);
    int shift = parts.exponent + power.exponent + 1;

    // The value and the ends of that span, in quarter units. The ends themselves round to an even significand.
    uint64_t quarters = 4 * parts.significand;
    uint64_t open = parts.significand % 2;
    uint64_t middle = scale_to_odd(power.bits, quarters << shift);
    uint64_t lowest = scale_to_odd(power.bits, (quarters - (narrow_below ? 1 : 2)) << shift) + open;
    uint64_t highest = scale_to_odd(power.bits, (quarters + 2) << shift) - open;

    // At most one multiple of ten units is inside, and nothing can be shorter.
    uint64_t tens = highest / 40;
    if (40 * tens >= lowest) {
        return strip_zeros(tens, exponent + 1);
    }
    uint64_t below = middle / 4;
    bool above_is_nearer = middle % 4 + below % 2 > 2;
    bool take_above = 4 * below < lowest || (above_is_nearer && 4 * below + 4 <= highest);
    ges_decimal decimal = {below + take_above, exponent};
    return decimal;
}

/// Writes the digits with a point after the first `whole` of them, if any are left.
static size_t write_with_point(char *out, uint64_t digits, size_t whole) {
    size_t count = ges_format_uint64(out + 1, digits);
    memmove(out, out + 1, whole);
    out[whole] = '.';
    return count > whole ? count + 1 : count;
}

/// Writes the finite, non-zero `value * 10^scale`.
static size_t write_scaled(char *out, double value, int scale) {
    ges_decimal decimal = ges_shortest_decimal(value);
    int exponent = decimal.exponent + scale;
    int leading_power = exponent + (int)count_digits(decimal.digits) - 1;
    size_t length = 0;
    if ((ges_binary64_bits(value) & GES_BINARY64_SIGN) != 0) {
        out[length++] = '-';
    }
    if (leading_power < MIN_PLAIN_POWER || leading_power > MAX_PLAIN_POWER) {
        length += write_with_point(out + length, decimal.digits, 1);
        out[length++] = 'e';
        return length + ges_format_int64(out + length, leading_power);
    }
    if (leading_power < 0) {
        memset(out + length, '0', 1 - MIN_PLAIN_POWER);
        out[length + 1] = '.';
        length += (size_t)(1 - leading_power);
        return length + ges_format_uint64(out + length, decimal.digits);
    }
    for (; exponent > 0; exponent--) {
        decimal.digits *= 10;
    }
    return length + write_with_point(out + length, decimal.digits, (size_t)leading_power + 1);
}

static size_t write_word(char *out, const char *word) {
    size_t length = 0;
    for (; word[length] != '\0'; length++) {
        out[length] = word[length];
    }
    return length;
}

size_t ges_format_double(char *out, double value) {
    uint64_t magnitude = ges_binary64_bits(value) & ~GES_BINARY64_SIGN;
    if (magnitude > GES_BINARY64_INFINITY) {
        return write_word(out, "NaN");
    }
    if (magnitude == GES_BINARY64_INFINITY) {
        return write_word(out, magnitude != ges_binary64_bits(value) ? "-Infinity" : "Infinity");
    }
    return magnitude == 0 ? write_word(out, "0") : write_scaled(out, value, 0);
}

size_t ges_format_percentage(char *out, double ratio) {
    if (ratio == 0) {
        return write_word(out, "0%");
    }
    // Above 2^53 the shortest digits would read back as a different int64.
    if (ges_binary64_is_int64(ratio)) {
        size_t length = ges_format_int64(out, (int64_t)ratio);
        return length + write_word(out + length, "00%");
    }
    size_t length = write_scaled(out, ratio, 2);
    return length + write_word(out + length, "%");
}
