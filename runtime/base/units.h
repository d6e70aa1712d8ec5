// The units, and which unit each operation gives. Everything that reads, writes or computes a unit follows these lists.
#ifndef GES_BASE_UNITS_H
#define GES_BASE_UNITS_H

#include "base/names.h"
#include "ges/value.h"

/// X(id, name, symbol), for each GES_UNIT_ constant of <ges/value.h>. The symbol is the suffix that is written.
#define GES_UNITS(X)                \
    X(NONE, "none", "")             \
    X(DEGREE, "degree", "\xC2\xB0") \
    X(METER, "meter", "m")          \
    X(SECOND, "second", "s")

/// X(text, unit, factor, exponent): the further suffixes that are read. The number before one is scaled by
/// `factor * 10^exponent` before its only rounding. The one without a unit makes a percentage.
/// The highlighter and the TextMate grammar list the suffixes too, and tests/e2e/test_units.py holds them to these.
#define GES_UNIT_SPELLINGS(X) X("%", NONE, 1, -2)

// The derived units, of which the language has none so far. These rows add to the rules below, which hold for any unit.

/// X(left, right, product), which holds in either order.
#define GES_UNIT_PRODUCTS(X)
/// X(dividend, divisor, quotient).
#define GES_UNIT_QUOTIENTS(X)
/// X(base, exponent, power), where the exponent is a double.
#define GES_UNIT_POWERS(X)

/// The room for any suffix and a NUL.
#define GES_SUFFIX_SIZE 12

#define GES_ROW(id, name, symbol) GES_UNIT_ROW_##id,
enum {
    GES_UNITS(GES_ROW) GES_UNIT_COUNT
};
#undef GES_ROW

GES_INLINE bool ges_is_unit(ges_unit unit) {
    return unit >= 0 && unit < GES_UNIT_COUNT;
}

typedef struct ges_suffix {
    uint8_t length; ///< In bytes, and 0 if there is no suffix.
    uint8_t unit;
    uint8_t factor;
    int8_t exponent;
} ges_suffix;

/// Whether a text starts with a suffix. One that ends as a word does must end the word: `2min` has no `m`.
GES_LOCAL_INLINE bool ges_starts_with_suffix(ges_text text, ges_text suffix) {
    size_t end = suffix.length;
    return end <= text.length && memcmp(text.data, suffix.data, end) == 0 &&
           (end == text.length || !ges_is_alphanumeric(suffix.data[end - 1]) ||
            !(ges_is_alphanumeric(text.data[end]) || text.data[end] == '_'));
}

/// The longest suffix at the start of what follows a number's digits.
static inline ges_suffix ges_find_suffix(ges_text text) {
    ges_suffix found = {0, GES_UNIT_NONE, 1, 0};
#define GES_SPELLING(spelling, unit, factor, exponent)                                                 \
    _Static_assert(sizeof(spelling) <= GES_SUFFIX_SIZE, "A suffix is too long.");                      \
    if (sizeof(spelling) > found.length + 1U && ges_starts_with_suffix(text, GES_LITERAL(spelling))) { \
        found = (ges_suffix){sizeof(spelling) - 1, GES_UNIT_##unit, factor, exponent};                 \
    }
#define GES_ROW(id, name, symbol) GES_SPELLING(symbol, id, 1, 0)
    GES_UNITS(GES_ROW)
    GES_UNIT_SPELLINGS(GES_SPELLING)
#undef GES_ROW
#undef GES_SPELLING
    return found;
}

/// What a rule gives for units that do not go together. The operation then gives Nothing.
#define GES_UNIT_CLASH (-1)

/// For `+`, `-`, `mod`, `rem`, `clamp` and the comparisons.
GES_INLINE ges_unit ges_unit_of_sum(ges_unit left, ges_unit right) {
    return left == right ? left : GES_UNIT_CLASH;
}

GES_INLINE ges_unit ges_unit_of_product(ges_unit left, ges_unit right) {
#define GES_ROW(a, b, product)                                                                         \
    (left == GES_UNIT_##a && right == GES_UNIT_##b) || (left == GES_UNIT_##b && right == GES_UNIT_##a) \
        ? GES_UNIT_##product                                                                           \
        :
    return right == GES_UNIT_NONE ? left : left == GES_UNIT_NONE ? right : GES_UNIT_PRODUCTS(GES_ROW) GES_UNIT_CLASH;
#undef GES_ROW
}

/// For `div`, and for `/` after a percentage, which derive no unit.
GES_INLINE ges_unit ges_unit_of_ratio(ges_unit left, ges_unit right) {
    return right == GES_UNIT_NONE ? left : left == right ? GES_UNIT_NONE : GES_UNIT_CLASH;
}

GES_INLINE ges_unit ges_unit_of_quotient(ges_unit left, ges_unit right) {
#define GES_ROW(a, b, quotient) (left == GES_UNIT_##a) && (right == GES_UNIT_##b) ? GES_UNIT_##quotient:
    return GES_UNIT_QUOTIENTS(GES_ROW) ges_unit_of_ratio(left, right);
#undef GES_ROW
}

/// For `^` and the roots. An exponent never has a unit itself.
GES_INLINE ges_unit ges_unit_of_power(ges_unit base, double exponent) {
#define GES_ROW(a, b, power) (base == GES_UNIT_##a) && (exponent == (b)) ? GES_UNIT_##power:
    return base == GES_UNIT_NONE || exponent == 1 ? base
           : exponent == 0                        ? GES_UNIT_NONE
                                                  : GES_UNIT_POWERS(GES_ROW) GES_UNIT_CLASH;
#undef GES_ROW
}

#endif
