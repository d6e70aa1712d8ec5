// Correct rounding of a decimal of any length to binary64.
#ifndef GES_BASE_DECIMAL_ROUNDING_H
#define GES_BASE_DECIMAL_ROUNDING_H

#include <stdbool.h>
#include <stdint.h>

/// Any run of this many digits fits 64 bits, and every int64 has at most this many.
#define GES_LEADING_DIGITS 19

/// Leading digits at or above this have no room for another.
#define GES_FULL_LEADING_DIGITS UINT64_C(1000000000000000000)

/// A midpoint of two binary64 numbers has at most 768 significant digits, so later ones can only break a tie.
#define GES_EXACT_DIGITS 770

/// The magnitude `leading * 10^exponent`, plus whatever digits follow the leading ones.
typedef struct ges_long_decimal {
    uint64_t leading; ///< Up to GES_LEADING_DIGITS significant digits.
    int64_t exponent;
    const char *rest; ///< The text of the further digits, in which other characters are skipped.
    const char *end;
    bool truncated; ///< Whether a further digit is not zero.
} ges_long_decimal;

/// Room for the further digits of a product: two from the leading ones, those that count, and one for all the rest.
typedef char ges_scaled_digits[2 + GES_EXACT_DIGITS + 1];

/// Multiplies by a factor below 100 so that it rounds as the exact product does. The decimal then refers to `digits`.
void ges_scale_decimal(ges_long_decimal *decimal, unsigned factor, ges_scaled_digits digits);

/// The nearest binary64, ties to even, through the subnormals to zero and past the largest number to infinity.
double ges_round_decimal(const ges_long_decimal *decimal);

#endif
