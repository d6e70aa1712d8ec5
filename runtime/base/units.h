// The units, and which unit each operation gives. Everything that reads, writes or computes a unit follows these lists.
#ifndef GES_BASE_UNITS_H
#define GES_BASE_UNITS_H

#include <ges/value.h>

#include "base/attributes.h"

// The derived units, of which the language has none so far. These rows add to the rules below, which hold for any unit.

/// X(left, right, product), which holds in either order.
#define GES_UNIT_PRODUCTS(X)
/// X(dividend, divisor, quotient).
#define GES_UNIT_QUOTIENTS(X)
/// X(base, exponent, power), where the exponent is a double.
#define GES_UNIT_POWERS(X)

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

/// For `/` and `div`.
GES_INLINE ges_unit ges_unit_of_quotient(ges_unit left, ges_unit right) {
#define GES_ROW(a, b, quotient) left == GES_UNIT_##a &&right == GES_UNIT_##b ? GES_UNIT_##quotient:
    return right == GES_UNIT_NONE ? left : left == right ? GES_UNIT_NONE : GES_UNIT_QUOTIENTS(GES_ROW) GES_UNIT_CLASH;
#undef GES_ROW
}

/// For `^` and the roots. An exponent never has a unit itself.
GES_INLINE ges_unit ges_unit_of_power(ges_unit base, double exponent) {
#define GES_ROW(a, b, power) base == GES_UNIT_##a &&exponent == (b) ? GES_UNIT_##power:
    return base == GES_UNIT_NONE || exponent == 1 ? base
           : exponent == 0                        ? GES_UNIT_NONE
                                                  : GES_UNIT_POWERS(GES_ROW) GES_UNIT_CLASH;
#undef GES_ROW
}

#endif
