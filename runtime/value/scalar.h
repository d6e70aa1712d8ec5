// Values without an object, and the numeric, truth and presence views that every value has.
#ifndef GES_VALUE_SCALAR_H
#define GES_VALUE_SCALAR_H

#include "base/kernels.h"
#include "heap/object.h"

GES_INLINE ges_value ges_of_boolean(bool value) {
    return (ges_value){GES_FORM_BOOLEAN, {value}};
}

GES_INLINE ges_value ges_of_integer(int64_t value, ges_unit unit) {
    return (ges_value){GES_HEADER(GES_FORM_INTEGER, unit), {value}};
}

/// The canonical value of a number: Nothing for NaN, an integer if it is whole, else a float.
GES_FAST_INLINE ges_value ges_of_number(double real, ges_unit unit) {
    ges_value as_float = {GES_HEADER(GES_FORM_FLOAT, unit), {.real = real}};
    if (GES_UNLIKELY(!ges_is_within(real, 0x1p63))) {
        return real == -0x1p63 ? ges_of_integer(INT64_MIN, unit) : real == real ? as_float : GES_NOTHING;
    }
    return ges_has_fraction(real) ? as_float : ges_of_integer((int64_t)real, unit);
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
