// Values without an object, and the numeric, truth and presence views that every value has.
#ifndef GES_VALUE_SCALAR_H
#define GES_VALUE_SCALAR_H

#include <math.h>

#include "base/binary64.h"
#include "heap/object.h"

GES_INLINE ges_value ges_of_boolean(bool value) {
    return (ges_value){GES_FORM_BOOLEAN, {value}};
}

GES_INLINE ges_value ges_of_integer(int64_t value, ges_unit unit) {
    return (ges_value){GES_HEADER(GES_FORM_INTEGER, unit), {value}};
}

/// Whether a number is whole and within int64, and if so which.
GES_INLINE bool ges_is_whole(double real, int64_t *integer) {
    if (!ges_binary64_is_int64(real)) {
        return false;
    }
    *integer = (int64_t)real;
    return true;
}

/// The canonical value of a number: Nothing for NaN, an integer if it is whole, else a float.
GES_FAST_INLINE ges_value ges_of_number(double real, ges_unit unit) {
    ges_value as_float = {GES_HEADER(GES_FORM_FLOAT, unit), {.real = real}};
    // Without its sign, a number's bits are ordered like its magnitude, and NaN's come last.
    if (GES_UNLIKELY(ges_binary64_bits(real) << 1 >= ges_binary64_bits(0x1p63) << 1)) {
        return real == -0x1p63 ? ges_of_integer(INT64_MIN, unit) : real == real ? as_float : GES_NOTHING;
    }
    int64_t integer = (int64_t)real;
    return islessgreater((double)integer, real) ? as_float : ges_of_integer(integer, unit);
}

/// Adding zero turns negative zero into zero and changes nothing else.
GES_INLINE double ges_without_negative_zero(double real) {
    return real + 0.0;
}

GES_FAST_INLINE ges_value ges_of_percentage(double ratio) {
    return ratio == ratio ? (ges_value){GES_FORM_PERCENTAGE, {.real = ges_without_negative_zero(ratio)}} : GES_NOTHING;
}

GES_INLINE ges_value ges_of_series(ges_series series, int64_t offset) {
    return (ges_value){GES_HEADER(GES_FORM_SERIES, series), {offset}};
}

GES_INLINE ges_series ges_series_of(ges_value value) {
    return (ges_series)(uint8_t)(value.header >> 8);
}

/// Truncates towards zero and saturates. NaN gives 0.
GES_FAST_INLINE int64_t ges_saturate(double real) {
    if (real >= -0x1p63 && real < 0x1p63) {
        return (int64_t)real;
    }
    return real > 0 ? INT64_MAX : real < 0 ? INT64_MIN : 0;
}

/// Whether a value has a numeric view that is an int64: an integer, a boolean or dice.
GES_INLINE bool ges_is_exact(ges_value value) {
    ges_form form = ges_form_of(value);
    return form == GES_FORM_INTEGER || form == GES_FORM_BOOLEAN || form == GES_FORM_DICE;
}

/// The script's `is numeric`.
GES_INLINE bool ges_is_numeric(ges_value value) {
    return ges_is_exact(value) || ges_form_of(value) == GES_FORM_FLOAT || ges_form_of(value) == GES_FORM_PERCENTAGE;
}

/// The numeric view of an exact value.
GES_INLINE int64_t ges_exact_of(ges_value value) {
    return ges_form_of(value) == GES_FORM_DICE ? ges_dice_of(value)->sum : value.as.integer;
}

/// The numeric view of a numeric value.
GES_FAST_INLINE double ges_real_of(ges_value value) {
    return ges_is_exact(value) ? (double)ges_exact_of(value) : value.as.real;
}

/// A number's place among all binary64 values, on a scale where neighbours are one apart and the zeros coincide.
GES_INLINE uint64_t ges_place_of(double real) {
    uint64_t bits = ges_binary64_bits(real);
    return (bits & GES_BINARY64_SIGN) != 0 ? 0 - bits : bits + GES_BINARY64_SIGN;
}

/// The script's `=` where a float takes part: at most two places apart, and an infinity only with itself.
GES_INLINE bool ges_nearly_equal(double left, double right) {
    return ges_place_of(left) - ges_place_of(right) + 2 <= 4 && (left == right || (isfinite(left) && isfinite(right)));
}

// Exact int64 arithmetic. Each returns false on overflow.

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

typedef enum ges_truth {
    GES_TRUTH_FALSE,
    GES_TRUTH_TRUE,
    GES_TRUTH_UNKNOWN
} ges_truth;

/// The three-valued view that conditions and logic use.
ges_truth ges_truth_of(ges_value value);
/// The script's `has value`.
bool ges_has_value(ges_value value);
/// The number of items, entries, rolls, terms or scalars, and 0 for other kinds.
int64_t ges_length_of(ges_value value);

#endif
