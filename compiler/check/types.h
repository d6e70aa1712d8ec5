// Static types: the set of kinds that an expression can yield. They decide whether a predicate, a seed or a delay is
// acceptable, and whether a product can be Cartesian.
#ifndef GES_COMPILER_TYPES_H
#define GES_COMPILER_TYPES_H

#include "syntax/tree.h"

enum {
    GES_MAY_NOTHING = 1 << 0,
    GES_MAY_BOOLEAN = 1 << 1,
    GES_MAY_INTEGER = 1 << 2,  ///< Without a unit. Overflow is not considered.
    GES_MAY_FRACTION = 1 << 3, ///< Any other number without a unit, or a percentage.
    GES_MAY_SECONDS = 1 << 4,
    GES_MAY_OTHER_UNIT = 1 << 5,
    GES_MAY_OTHER = 1 << 6, ///< Text, collections and every other kind.
    GES_MAY_ANYTHING = (1 << 7) - 1,
    GES_MAY_TRUTH = GES_MAY_BOOLEAN | GES_MAY_NOTHING
};

static inline bool ges_is_only(ges_static_type type, unsigned kinds) {
    return (type.possible & ~kinds) == 0;
}

/// A seed is known to be an integer, or its conversion is stated.
static inline bool ges_is_seed(ges_static_type type) {
    return type.converted ||
           ((type.possible & GES_MAY_INTEGER) != 0 && ges_is_only(type, GES_MAY_INTEGER | GES_MAY_NOTHING));
}

ges_static_type ges_unknown_type(void);
/// What a cast to `type` makes of `source`.
ges_static_type ges_cast_type(const ges_type_reference *type, ges_static_type source);
/// The type of the items of a loop's source.
ges_static_type ges_item_type(const ges_ast *source);
/// The type of an expression, given those of its children and its target.
ges_static_type ges_infer_type(ges_compilation *c, const ges_ast *node);

#endif
