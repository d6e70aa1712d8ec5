// Negate, Abs, Min, Max and Clamp.
#include "vm/scalar/families.h"

/// The least integer has no exact negation, and becomes a float.
static ges_value negated(ges_value value) {
    int64_t exact;
    if (ges_is_percentage(value)) {
        return ges_of_percentage(-value.as.real);
    }
    if (ges_is_exact(value) && ges_negate_exact(ges_exact_of(value), &exact)) {
        return ges_of_integer(exact, ges_unit_of(value));
    }
    return ges_of_number(-ges_real_of(value), ges_unit_of(value));
}

/// The `abs` of a vector is its length.
static ges_value of_vector(ges_heap *heap, uint8_t opcode, ges_value vector) {
    const double *xyz = ges_xyz_of(vector);
    return opcode == GES_OP_NEGATE ? ges_of_spatial(heap, vector.header, -xyz[0], -xyz[1], -xyz[2])
                                   : ges_of_number(sqrt(ges_dot_product(xyz, xyz)), ges_unit_of(vector));
}

/// The winner keeps its kind, and the first wins a tie. Unlike `<`, this ranks values of every kind, as `:sort` does.
static ges_value extreme(ges_heap *heap, uint8_t opcode, ges_value left, ges_value right) {
    int order;
    if (ges_is_nothing(left) || ges_is_nothing(right) ||
        (ges_is_string(left) && !ges_charge_bytes(heap, ges_string_of(left)->length)) ||
        !ges_sort_order(left, right, &order)) {
        return GES_NOTHING;
    }
    return ges_retain((opcode == GES_OP_MIN ? order <= 0 : order >= 0) ? left : right);
}

/// The bounds may come in either order. This picks one of the three values, so that a large integer stays exact.
static ges_value clamped(ges_value value, ges_value first, ges_value second) {
    bool reversed = ges_numeric_order(first, second) > 0;
    ges_value low = reversed ? second : first;
    ges_value high = reversed ? first : second;
    return ges_number_of(ges_numeric_order(value, low) < 0 ? low : ges_numeric_order(value, high) > 0 ? high : value);
}

GES_FAMILY(ges_magnitude_operation) {
    (void)count;
    uint8_t opcode = instruction->opcode;
    bool strict = ges_is_strict(instruction);
    ges_value value = operands[0];
    if (opcode == GES_OP_CLAMP) {
        return ges_are_commensurable(operands, 3) ? clamped(value, operands[1], operands[2]) : GES_NOTHING;
    }
    if (opcode == GES_OP_MIN || opcode == GES_OP_MAX) {
        return strict ? extreme(env->heap, opcode, ges_numeric_view(value), ges_numeric_view(operands[1]))
                      : extreme(env->heap, opcode, value, operands[1]);
    }
    if (!strict && ges_form_of(value) == GES_FORM_VECTOR) {
        return of_vector(env->heap, opcode, value);
    }
    if (!ges_is_numeric(value)) {
        return GES_NOTHING;
    }
    return opcode == GES_OP_NEGATE || ges_real_of(value) < 0 ? negated(value) : ges_numeric_view(value);
}
