// Which family runs an opcode.
#include "vm/scalar/families.h"

extern inline bool ges_are_commensurable(const ges_value *values, size_t count);
extern inline ges_value ges_number_of(ges_value value);
extern inline ges_value ges_numeric_view(ges_value value);
extern inline int ges_numeric_order(ges_value left, ges_value right);
extern inline ges_value ges_component_of(ges_value spatial, size_t axis);

static bool within(uint8_t opcode, uint8_t first, uint8_t last) {
    return opcode >= first && opcode <= last;
}

ges_operation ges_scalar_operation(uint8_t opcode) {
    switch (opcode) {
    case GES_OP_MOVE:
    case GES_OP_CAST:
    case GES_OP_CAST_UNIT:
    case GES_OP_CAST_NUMERIC: return ges_cast_operation;
    case GES_OP_CHECK_TYPE:
    case GES_OP_CHECK_UNIT:
    case GES_OP_CHECK_NUMERIC:
    case GES_OP_CHECK_INTEGER:
    case GES_OP_CHECK_FRACTIONAL:
    case GES_OP_HAS_VALUE:
    case GES_OP_IS_EMPTY: return ges_check_operation;
    case GES_OP_INDEX_ACCESS:
    case GES_OP_PROPERTY_ACCESS:
    case GES_OP_TERM: return ges_access_operation;
    case GES_OP_CREATE_SERIES:
    case GES_OP_CREATE_VECTOR:
    case GES_OP_CREATE_POINT:
    case GES_OP_CREATE_RANGE:
    case GES_OP_CREATE_RANGE_WITH_STEP:
    case GES_OP_BIND_HANDLER: return ges_creation_operation;
    case GES_OP_CREATE_DICE:
    case GES_OP_CHANCE:
    case GES_OP_RANDOM_TAKE:
    case GES_OP_RANDOM_TAKE_FLOAT: return ges_random_operation;
    case GES_OP_MIN:
    case GES_OP_MAX:
    case GES_OP_NEGATE:
    case GES_OP_ABS:
    case GES_OP_CLAMP: return ges_magnitude_operation;
    default: break;
    }
    if (opcode == GES_OP_DEFAULT || within(opcode, GES_OP_OR, GES_OP_NOT)) {
        return ges_logic_operation;
    }
    if (within(opcode, GES_OP_EQUAL, GES_OP_GREATER_OR_EQUAL)) {
        return ges_comparison_operation;
    }
    if (within(opcode, GES_OP_ADD, GES_OP_REMAINDER)) {
        return ges_arithmetic_operation;
    }
    if (opcode == GES_OP_LOG_N || within(opcode, GES_OP_EXP, GES_OP_ATAN)) {
        return ges_elementary_operation;
    }
    return within(opcode, GES_OP_ATAN2, GES_OP_ANGLE_BETWEEN_3D) ? ges_navigation_operation : NULL;
}
