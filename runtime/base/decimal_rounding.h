// Correct rounding of a decimal of any length to binary64.
#ifndef GES_BASE_DECIMAL_ROUNDING_H
#define GES_BASE_DECIMAL_ROUNDING_H

#include <stdbool.h>
#include <stdint.h>

/// Any run of this many digits fits 64 bits, and every int64 has at most this many.
#define GES_LEADING_DIGITS 19

/// The magnitude `leading * 10^exponent`, plus whatever digits follow the leading ones.
typedef struct ges_long_decimal {
    uint64_t leading; ///< Up to GES_LEADING_DIGITS significant digits.
    int64_t exponent;
    const char *rest; ///< The text of the further digits, in which other characters are skipped.
    const char *end;
    bool truncated; ///< Whether a further digit is not zero.
} ges_long_decimal;

/// The nearest binary64, ties to even, through the subnormals to zero and past the largest number to infinity.
double ges_round_decimal(const ges_long_decimal *decimal);

#endif
