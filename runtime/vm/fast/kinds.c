// Chooses the kind of step for an op, and fills in its payload.
#include "vm/fast/translator.h"

enum {
    LESS = 1,
    EQUAL = 2,
    GREATER = 4
};

unsigned ges_traits_of(const ges_step *step) {
    static const uint16_t TRAITS[] = {
#define GES_STEP(name, traits, integers, reals) [GES_STEP_##name] = (traits),
#include "vm/fast/steps.def"
    };
    return TRAITS[step->plain];
}

ges_step ges_step_with_operands(const ges_draft *draft) {
    const ges_op *op = &draft->node.op;
    return (ges_step){.out = ges_offset_of(op->out),
                      .left = ges_offset_of(op->reads[draft->swapped ? 1 : 0]),
                      .right = ges_offset_of(op->reads[draft->swapped ? 0 : 1]),
                      .constant = draft->constant};
}

/// The orders of the step's left and right operands for which a comparison holds.
static uint8_t orders_of(const ges_draft *draft) {
    uint8_t less = draft->swapped ? GREATER : LESS;
    uint8_t greater = draft->swapped ? LESS : GREATER;
    switch (draft->node.op.instruction.opcode) {
    case GES_OP_EQUAL: return EQUAL;
    case GES_OP_NOT_EQUAL: return LESS | GREATER;
    case GES_OP_LESS: return less;
    case GES_OP_GREATER: return greater;
    case GES_OP_LESS_OR_EQUAL: return less | EQUAL;
    default: return greater | EQUAL;
    }
}

/// A comparison that holds for two orders is the opposite of the test for the third.
static bool is_inverted(unsigned orders) {
    return (orders & (orders - 1)) != 0;
}

static ges_step_kind comparison_kind(const ges_draft *draft) {
    unsigned orders = orders_of(draft);
    bool folded = draft->folded >= 0;
    switch (is_inverted(orders) ? orders ^ (LESS | EQUAL | GREATER) : orders) {
    case LESS: return folded ? GES_STEP_TEST_LESS_K : GES_STEP_TEST_LESS;
    case GREATER: return folded ? GES_STEP_TEST_GREATER_K : GES_STEP_TEST_GREATER;
    default: return folded ? GES_STEP_TEST_EQUAL_K : GES_STEP_TEST_EQUAL;
    }
}

/// Compilers begin `a and b` with `a and a`, and likewise for `or`.
static bool passes_truth_on(const ges_op *op) {
    return op->action == GES_ACTION_PREDICATE ||
           ((ges_is_operation(op, GES_OP_AND) || ges_is_operation(op, GES_OP_OR)) && op->reads[0] == op->reads[1]);
}

bool ges_test_step(const ges_draft *draft, ges_step *step) {
    const ges_op *op = &draft->node.op;
    *step = ges_step_with_operands(draft);
    if (ges_is_comparison(op)) {
        step->is_inverted = is_inverted(orders_of(draft));
        step->kind = (uint16_t)comparison_kind(draft);
    } else if (passes_truth_on(op) || ges_is_operation(op, GES_OP_NOT)) {
        step->kind = GES_STEP_TEST_TRUTH;
        step->is_inverted = !passes_truth_on(op);
    } else if (ges_logic_table(op) != 0) {
        step->kind = GES_STEP_TEST_LOGIC;
        step->truth_table = ges_logic_table(op);
    } else {
        return false;
    }
    return true;
}

/// The kind that steps.def lists for an opcode with these of the traits GES_USES_CONSTANT and GES_IS_SWAPPED, or NOP.
static ges_step_kind listed_kind(uint8_t opcode, unsigned wanted) {
    switch (wanted << 8 | opcode) {
#define GES_STEP(name, traits, integers, reals)
#define GES_STEP_FOR(opcode, name, traits, integers, reals)                        \
    case ((traits) & (GES_USES_CONSTANT | GES_IS_SWAPPED)) << 8 | GES_OP_##opcode: \
        return GES_STEP_##name;
#include "vm/fast/steps.def"
    // An operation that commutes needs no row for swapped operands.
    default: return (wanted & GES_IS_SWAPPED) != 0 ? listed_kind(opcode, wanted ^ GES_IS_SWAPPED) : GES_STEP_NOP;
    }
}

ges_step_kind ges_formula_kind(const ges_draft *draft) {
    const ges_op *op = &draft->node.op;
    if (op->action != GES_ACTION_OPERATE) {
        return op->action == GES_ACTION_MEMBER ? GES_STEP_MEMBER : GES_STEP_NOP;
    }
    ges_unit unit = GES_UNIT_NONE;
    unsigned wanted = (draft->folded >= 0 ? GES_USES_CONSTANT : 0) | (draft->swapped ? GES_IS_SWAPPED : 0);
    switch (op->instruction.opcode) {
    case GES_OP_FLOOR:
    case GES_OP_CEIL:
    case GES_OP_TRUNCATE:
    case GES_OP_ROUND_HALF_UP:
    case GES_OP_ROUND_HALF_DOWN: return GES_STEP_ROUND;
    case GES_OP_POWER:
        return draft->folded < 0                            ? GES_STEP_NOP
               : draft->constant.header == GES_FORM_INTEGER ? GES_STEP_SQUARE
                                                            : GES_STEP_ROOT;
    case GES_OP_INDEX_ACCESS: return op->instruction.x != 0 ? GES_STEP_INDEX : GES_STEP_NOP;
    default:
        return ges_is_comparison(op)                                      ? comparison_kind(draft)
               : ges_real_function(op->instruction.opcode, &unit) != NULL ? GES_STEP_FUNCTION
                                                                          : listed_kind(op->instruction.opcode, wanted);
    }
}

static ges_rounding rounding_of(uint8_t opcode) {
    switch (opcode) {
    case GES_OP_FLOOR: return GES_ROUNDING_FLOOR;
    case GES_OP_CEIL: return GES_ROUNDING_CEIL;
    case GES_OP_ROUND_HALF_UP: return GES_ROUNDING_HALF_UP;
    case GES_OP_ROUND_HALF_DOWN: return GES_ROUNDING_HALF_DOWN;
    default: GES_ASSERT(opcode == GES_OP_TRUNCATE); return GES_ROUNDING_TRUNCATE;
    }
}

/// For a divisor d of at least 2 and any n below 2^63, n / d is the high word of n * multiplier, shifted right.
/// With l = ceil(log2 d), the multiplier is floor(2^(63 + l) / d) + 1 (Granlund and Montgomery, 1994).
static void find_reciprocal(ges_step *step) {
    uint64_t divisor = (uint64_t)step->constant.as.integer;
    GES_ASSERT(step->constant.header == GES_FORM_INTEGER && step->constant.as.integer >= 2);
    int bits = 64 - ges_leading_zeros(divisor - 1);
    uint64_t quotient = 0;
    uint64_t remainder = 1;
    for (int bit = 0; bit < 63 + bits; bit++) {
        remainder *= 2;
        quotient = quotient * 2 + (remainder >= divisor);
        remainder -= remainder >= divisor ? divisor : 0;
    }
    step->with.reciprocal.multiplier = quotient + 1;
    step->with.reciprocal.shift = (uint32_t)bits - 1;
}

/// A step that lets a value through if its header, with the `ignored` bits set, is `header`.
static ges_step_kind pass(ges_step *step, uint64_t header, uint64_t ignored) {
    step->pass.header = header | ignored;
    step->pass.ignored = ignored;
    return GES_STEP_PASS;
}

/// The form of a type that has only one, or GES_FORM_PRIVATE.
static ges_form form_of_type(uint16_t type) {
    switch (type) {
    case GES_TYPE_NOTHING: return GES_FORM_NOTHING;
    case GES_TYPE_BOOLEAN: return GES_FORM_BOOLEAN;
    case GES_TYPE_TEXT: return GES_FORM_TEXT;
    case GES_TYPE_TAG: return GES_FORM_TAG;
    case GES_TYPE_LIST: return GES_FORM_LIST;
    case GES_TYPE_SERIES: return GES_FORM_SERIES;
    case GES_TYPE_BYTES: return GES_FORM_BYTES;
    case GES_TYPE_DICE: return GES_FORM_DICE;
    case GES_TYPE_MESSAGE: return GES_FORM_MESSAGE;
    case GES_TYPE_VECTOR: return GES_FORM_VECTOR;
    case GES_TYPE_POINT: return GES_FORM_POINT;
    default: return GES_FORM_PRIVATE;
    }
}

static ges_step_kind cast_kind(ges_step *step, uint16_t type) {
    ges_form form = type == GES_TYPE_MAP ? GES_FORM_MAP : form_of_type(type);
    return form != GES_FORM_PRIVATE ? pass(step, form, ~UINT64_C(0xFF)) : GES_STEP_OPERATE;
}

/// Two or three components, from x on.
static ges_step_kind spatial_kind(const ges_op *op, ges_step *step) {
    step->form = op->instruction.opcode == GES_OP_CREATE_VECTOR ? GES_FORM_VECTOR : GES_FORM_POINT;
    bool from_x = op->instruction.x == GES_SPATIAL_POSITIONAL || op->instruction.x == GES_SPATIAL_LABELLED_X;
    return op->list_count >= 2 && from_x ? GES_STEP_MAKE_SPATIAL : GES_STEP_OPERATE_ON_MANY;
}

static ges_step_kind operation_kind(const ges_draft *draft, ges_step *step) {
    const ges_op *op = &draft->node.op;
    const uint64_t integer_or_float = GES_FORM_INTEGER ^ GES_FORM_FLOAT;
    if (ges_is_comparison(op)) {
        step->orders = orders_of(draft);
        return draft->folded >= 0 ? GES_STEP_COMPARE_K : GES_STEP_COMPARE;
    }
    if (ges_logic_table(op) != 0) {
        step->truth_table = ges_logic_table(op);
        return GES_STEP_LOGIC;
    }
    switch (op->instruction.opcode) {
    case GES_OP_NOT:
        step->right = step->left;
        step->truth_table = 1; // True only for two falses.
        return GES_STEP_LOGIC;
    case GES_OP_MOVE:
    case GES_OP_CAST_NUMERIC: return pass(step, GES_FORM_INTEGER, GES_HEADER(integer_or_float, UINT8_MAX));
    case GES_OP_CAST_UNIT: step->unit = op->instruction.unit_and_flags & GES_FLAG_UNIT_MASK; return GES_STEP_CAST_UNIT;
    case GES_OP_CAST: return cast_kind(step, op->instruction.y);
    case GES_OP_CHECK_TYPE:
        step->form = (uint8_t)form_of_type(op->instruction.y);
        return step->form != GES_FORM_PRIVATE ? GES_STEP_CHECK : GES_STEP_OPERATE;
    case GES_OP_CREATE_VECTOR:
    case GES_OP_CREATE_POINT: return spatial_kind(op, step);
    default:
        return op->list_count == 0 && op->read_count <= 2 && op->instruction.opcode != GES_OP_UNION
                   ? GES_STEP_OPERATE
                   : GES_STEP_OPERATE_ON_MANY;
    }
}

static ges_step_kind send_kind(const ges_op *op, ges_step *step) {
    if (op->instruction.opcode != GES_OP_EMIT_MESSAGE || op->list_count > GES_MOST_EMIT_ARGUMENTS) {
        return GES_STEP_SEND;
    }
    step->signature = op->link.signature;
    step->argument_count = op->list_count;
    for (unsigned index = 0; index < op->list_count; index++) {
        step->with.arguments[index] = ges_offset_of(op->list[index]);
    }
    return GES_STEP_EMIT;
}

static void prepare_formula_step(const ges_op *op, ges_step_kind kind, ges_step *step) {
    switch (kind) {
    case GES_STEP_MODULO_K:
    case GES_STEP_QUOTIENT_K: find_reciprocal(step); break;
    case GES_STEP_ROUND: step->with.rounding = rounding_of(op->instruction.opcode); break;
    case GES_STEP_INDEX: step->index = (uint16_t)(op->instruction.x - 1); break;
    case GES_STEP_MEMBER:
        // No value that a script reads has this header, so the cache starts empty.
        step->member.header = step->with.external.header = GES_FORM_SHAPE;
        step->axis = (uint8_t)ges_axis_named(ges_text_of(op->link.constant));
        break;
    default: break;
    }
}

static ges_step_kind kind_of(const ges_draft *draft, ges_step *step) {
    const ges_op *op = &draft->node.op;
    ges_step_kind in_formula = ges_is_comparison(op) ? GES_STEP_NOP : ges_formula_kind(draft);
    if (in_formula != GES_STEP_NOP) {
        prepare_formula_step(op, in_formula, step);
        return in_formula;
    }
    switch (op->action) {
    case GES_ACTION_CLOSE:
    case GES_ACTION_CONSTANT:
        step->constant = op->link.constant;
        return ges_is_counted(op->link.constant) ? GES_STEP_LOAD_COUNTED : GES_STEP_LOAD;
    case GES_ACTION_MOVE: return op->takes_first ? GES_STEP_MOVE : GES_STEP_COPY;
    case GES_ACTION_PREDICATE: return pass(step, GES_FORM_NOTHING, GES_FORM_BOOLEAN);
    case GES_ACTION_OPERATE: return operation_kind(draft, step);
    case GES_ACTION_CAST_CUSTOM: step->record_header = GES_FORM_SHAPE; return GES_STEP_PASS_CUSTOM;
    case GES_ACTION_MAKE_MAP: return GES_STEP_MAKE_MAP;
    case GES_ACTION_EXTENSION: return GES_STEP_EXTENSION;
    case GES_ACTION_SEND: return send_kind(op, step);
    case GES_ACTION_RETURN: return GES_STEP_RETURN;
    case GES_ACTION_CALL: return GES_STEP_CALL;
    case GES_ACTION_PARSE: return GES_STEP_EXIT;
    default: return GES_STEP_PERFORM;
    }
}

ges_step ges_plain_step(const ges_draft *draft) {
    ges_step step = ges_step_with_operands(draft);
    step.kind = (uint16_t)kind_of(draft, &step);
    return step;
}
