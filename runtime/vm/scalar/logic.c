// Three-valued logic, and `default`.
//
// An unknown operand, such as Nothing, makes the result Nothing unless the other operand decides it alone.
#include "vm/scalar/families.h"

static ges_truth negation(ges_truth truth) {
    return truth == GES_TRUTH_UNKNOWN ? truth : truth == GES_TRUTH_TRUE ? GES_TRUTH_FALSE : GES_TRUTH_TRUE;
}

/// `or` if truth decides, `and` if falsehood does.
static ges_truth junction(ges_truth left, ges_truth right, ges_truth decisive) {
    if (left == decisive || right == decisive) {
        return decisive;
    }
    return left == right ? left : GES_TRUTH_UNKNOWN;
}

static ges_truth combine(uint8_t opcode, ges_truth left, ges_truth right) {
    switch (opcode) {
    case GES_OP_OR: return junction(left, right, GES_TRUTH_TRUE);
    case GES_OP_AND: return junction(left, right, GES_TRUTH_FALSE);
    case GES_OP_IMPLIES: return junction(negation(left), right, GES_TRUTH_TRUE);
    default: return left == GES_TRUTH_UNKNOWN ? left : left == GES_TRUTH_TRUE ? negation(right) : right;
    }
}

GES_FAMILY(ges_logic_operation) {
    (void)env;
    (void)count;
    if (instruction->opcode == GES_OP_DEFAULT) {
        return ges_retain(operands[ges_has_value(operands[0]) ? 0 : 1]);
    }
    ges_truth left = ges_truth_of(operands[0]);
    ges_truth truth = instruction->opcode == GES_OP_NOT ? negation(left)
                                                        : combine(instruction->opcode, left, ges_truth_of(operands[1]));
    return truth == GES_TRUTH_UNKNOWN ? GES_NOTHING : ges_of_boolean(truth == GES_TRUTH_TRUE);
}

ges_value ges_as_predicate(ges_value value) {
    return value.header == GES_FORM_BOOLEAN ? value : GES_NOTHING;
}
