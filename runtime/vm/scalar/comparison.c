// The script's `=`, `<>`, `<`, `>`, `<=` and `>=`.
#include "vm/scalar/families.h"

/// Numeric values compare by their numbers, whatever their kinds, but only at the top: ges_equal is strict about items.
static bool equal(ges_heap *heap, ges_value left, ges_value right) {
    if (ges_is_string(left)) {
        return left.header == right.header && ges_charge_bytes(heap, ges_string_of(left)->length) &&
               ges_string_equal(ges_string_of(left), ges_string_of(right));
    }
    if (!ges_is_numeric(left) || !ges_is_numeric(right)) {
        return ges_equal(heap, left, right);
    }
    if (ges_unit_of(left) != ges_unit_of(right)) {
        return false;
    }
    return ges_is_exact(left) && ges_is_exact(right) ? ges_exact_of(left) == ges_exact_of(right)
                                                     : ges_nearly_equal(ges_real_of(left), ges_real_of(right));
}

static bool satisfies(uint8_t opcode, int order) {
    switch (opcode) {
    case GES_OP_LESS: return order < 0;
    case GES_OP_GREATER: return order > 0;
    case GES_OP_LESS_OR_EQUAL: return order <= 0;
    default: return order >= 0;
    }
}

GES_FAMILY(ges_comparison_operation) {
    GES_ASSERT(count == 2);
    uint8_t opcode = instruction->opcode;
    if (ges_is_nothing(operands[0]) || ges_is_nothing(operands[1])) {
        return GES_NOTHING;
    }
    if (opcode == GES_OP_EQUAL || opcode == GES_OP_NOT_EQUAL) {
        bool same = equal(env->heap, operands[0], operands[1]);
        return ges_failed(env->heap) ? GES_NOTHING : ges_of_boolean(same == (opcode == GES_OP_EQUAL));
    }
    // Only numeric values are ordered here: even equal texts are not `<=`.
    return ges_of_boolean(ges_are_commensurable(operands, 2) &&
                          satisfies(opcode, ges_numeric_order(operands[0], operands[1])));
}
