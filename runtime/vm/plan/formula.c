// Plans arithmetic on unboxed numbers and vectors. Units are worked out here, so no action computes one.
#include "base/units.h"
#include "vm/plan/planner.h"
#include "vm/scalar/families.h"

enum {
    SHORTEST_GUESSED_FORMULA = 3,
    KEY_NUMBERS = 1 << 21 ///< How many values a key can tell apart, and how many constants of either sign.
};

bool ges_is_worth_guessing(ges_planner *planner) {
    return planner->is_typed && (planner->loop != NULL || planner->node->formula_depth >= SHORTEST_GUESSED_FORMULA) &&
           ges_has_spare_slots(planner);
}

static bool is_ready(ges_planner *planner, ges_known *const *operands, size_t count) {
    return ges_is_worth_guessing(planner) ||
           ((ges_is_unboxed(operands[0]) || ges_is_unboxed(operands[count - 1])) && ges_has_spare_slots(planner));
}

/// What a value from outside the program probably is, by the other operand and by the use of the result.
static ges_guess beside(ges_planner *planner, ges_guess other, bool is_right) {
    const ges_plan_node *node = planner->node;
    uint8_t opcode = ges_opcode_at(node);
    bool scales = opcode == GES_OP_MULTIPLY || opcode == GES_OP_DIVIDE;
    if (ges_guesses_spatial(other)) {
        return scales                             ? ges_open_header(planner, GES_FORM_FLOAT, !is_right)
               : is_right && opcode == GES_OP_ADD ? (ges_guess)GES_HEADER(GES_FORM_VECTOR, ges_unit_guessed(other))
                                                  : GES_GUESS_OTHER;
    }
    bool is_whole = node->use == GES_USE_INTEGER ||
                    (opcode != GES_OP_DIVIDE && planner->guesses.results[ges_op_address(planner)] == GES_FORM_INTEGER);
    if (is_whole && (other == GES_FORM_INTEGER || other == GES_GUESS_OPEN) && opcode != GES_OP_DIVIDE) {
        return GES_FORM_INTEGER;
    }
    // Anything can be added or be equal, and a comparison of boxed values is quick already.
    bool is_unclear =
        other == GES_GUESS_OPEN && (opcode == GES_OP_ADD || ges_family_of(opcode) != GES_FAMILY_ARITHMETIC);
    // Outside a loop, taking an engine's vector for a number would lose far more than a right guess gains.
    bool may_be_vector = planner->loop == NULL && node->use == GES_USE_ANY && (scales || other == GES_GUESS_OPEN);
    if (is_unclear || may_be_vector || node->use == GES_USE_SPATIAL) {
        return GES_GUESS_OTHER;
    }
    return ges_guesses_number(other) && !scales ? other | 1 : ges_open_header(planner, GES_FORM_FLOAT, !is_right);
}

/// Whether a value comes from where Nothing is to be expected, such as beyond the edge of a grid.
static bool may_be_missing(const ges_planner *planner, const ges_known *value) {
    const ges_plan_action *read = value->type == GES_AS_VALUE && value->writer != NULL ? &value->writer->action : NULL;
    const ges_op *op = read != NULL ? &planner->module->ops[read->op] : NULL;
    return op == NULL                        ? value->may_lack
           : op->action == GES_ACTION_MEMBER ? planner->guesses.is_optional[op->instruction.x]
                                             : op->instruction.opcode == GES_OP_PROPERTY_ACCESS;
}

bool ges_choose_headers(ges_planner *planner, ges_known *const *operands, ges_guess *headers) {
    uint8_t opcode = ges_opcode_at(planner->node);
    bool needs_number = opcode == GES_OP_MULTIPLY || opcode == GES_OP_DIVIDE || opcode == GES_OP_MODULO;
    // A guard would fail time after time.
    if (planner->node->use == GES_USE_OPTIONAL
            ? operands[0]->type == GES_AS_VALUE || operands[1]->type == GES_AS_VALUE
            : ges_family_of(opcode) == GES_FAMILY_COMPARISON &&
                  (may_be_missing(planner, operands[0]) || may_be_missing(planner, operands[1]))) {
        return false;
    }
    ges_guess expected[2];
    for (int index = 0; index < 2; index++) {
        // A name may stand for a text in one place and for a number in another.
        expected[index] = ges_header_expected(planner, operands[index]);
        bool is_mixed = expected[index] == GES_GUESS_OTHER && operands[index]->type == GES_AS_VALUE;
        expected[index] = is_mixed && needs_number ? GES_GUESS_OPEN : expected[index];
    }
    // One operation does not pay for unboxing what may be anything.
    if ((planner->node->formula_depth == 0 && !ges_is_unboxed(operands[0]) && !ges_is_unboxed(operands[1]) &&
         (expected[0] == GES_GUESS_OPEN || expected[1] == GES_GUESS_OPEN)) ||
        !is_ready(planner, operands, 2)) {
        return false;
    }
    for (int index = 0; index < 2; index++) {
        headers[index] = expected[index] != GES_GUESS_OPEN ? expected[index] : beside(planner, expected[!index], index);
        bool is_percentage = headers[index] == GES_FORM_PERCENTAGE && operands[index]->type == GES_AS_CONSTANT;
        if (!ges_guesses_number(headers[index]) && !ges_guesses_spatial(headers[index]) && !is_percentage) {
            return false;
        }
    }
    return true;
}

/// Whether an action's result needs no check. A constant that is not whole cannot make a rounded integer of it.
static bool is_sure(ges_plan_kind kind, ges_plan_type type, const ges_known *right) {
    ges_value constant = right != NULL && right->type == GES_AS_CONSTANT ? right->constant : GES_NOTHING;
    bool is_fraction = ges_form_of(constant) == GES_FORM_FLOAT && isfinite(constant.as.real);
    switch (kind) {
    case GES_DO_MINIMUM:
    case GES_DO_MAXIMUM:
    case GES_DO_AXIS: return true;
    case GES_DO_ABSOLUTE: return type == GES_AS_REAL;
    case GES_DO_ADD:
    case GES_DO_MULTIPLY: return type == GES_AS_REAL && is_fraction;
    case GES_DO_QUOTIENT:
    case GES_DO_MODULO:
    case GES_DO_REMAINDER: return type == GES_AS_INTEGER && ges_is_number(constant);
    default: return false;
    }
}

/// A vector that is not finite makes the next one so too. If nothing has seen it yet, that one's guard does for both.
static void cover_guard(const ges_planner *planner, const ges_known *operand) {
    ges_plan_action *writer =
        operand != NULL && operand->epoch == planner->state->epoch ? &operand->writer->action : NULL;
    if (writer != NULL && writer->type == GES_AS_VECTOR &&
        (writer->kind == GES_DO_ADD || writer->kind == GES_DO_SUBTRACT || writer->kind == GES_DO_MULTIPLY)) {
        writer->exit = GES_PLAN_NONE;
    }
}

static ges_known *draft_typed(ges_planner *planner, ges_plan_kind kind, ges_guess header, ges_known *left,
                              ges_known *right) {
    ges_plan_type type = ges_type_for(header);
    left = ges_in_cell(planner, left, kind == GES_DO_ROUND ? GES_AS_REAL : type);
    bool divides = kind == GES_DO_QUOTIENT || kind == GES_DO_MODULO || kind == GES_DO_REMAINDER;
    if (divides && type == GES_AS_INTEGER && right->constant.as.integer < 2) {
        right = ges_in_cell(planner, right, type);
    }
    uint32_t exit = is_sure(kind, type, right) ? GES_PLAN_NONE : ges_exit_for_guard(planner);
    if (exit != GES_PLAN_NONE) {
        cover_guard(planner, left);
        cover_guard(planner, right);
    }
    ges_draft *draft = ges_draft_action(planner, kind, type);
    draft->action.exit = exit;
    draft->action.header = kind == GES_DO_FUNCTION ? left->header : 0;
    draft->action.left = ges_read_cell(left);
    if (right != NULL) {
        bool is_whole = type == GES_AS_INTEGER || kind == GES_DO_AXIS;
        draft->action.right = ges_read_operand(draft, right, is_whole ? GES_AS_INTEGER : GES_AS_REAL);
    }
    return ges_give(planner, draft, ges_new_known(planner, type, header));
}

static ges_known *integer_constant(ges_planner *planner, int64_t integer) {
    return ges_new_constant(planner, ges_of_integer(integer, GES_UNIT_NONE), GES_PLAN_NONE);
}

static bool fold(ges_plan_kind kind, int64_t left, int64_t right, int64_t *result) {
    return kind == GES_DO_ADD        ? ges_add_exact(left, right, result)
           : kind == GES_DO_SUBTRACT ? ges_subtract_exact(left, right, result)
                                     : kind == GES_DO_MULTIPLY && ges_multiply_exact(left, right, result);
}

uint32_t ges_key_of_result(const ges_planner *planner, ges_plan_kind kind, const ges_known *right) {
    uint64_t number = right != NULL ? right->number : ges_opcode_at(planner->node);
    if (right != NULL && right->type == GES_AS_CONSTANT) {
        number = (uint64_t)right->constant.as.integer + KEY_NUMBERS;
        if (ges_form_of(right->constant) != GES_FORM_INTEGER || number >= 2 * KEY_NUMBERS) {
            return 0;
        }
        number += KEY_NUMBERS;
    } else if (number >= KEY_NUMBERS) {
        return 0;
    }
    return GES_FIRST_KEY_OF_RESULT + ((uint32_t)number << 8 | kind);
}

ges_known *ges_plan_typed(ges_planner *planner, ges_plan_kind kind, ges_guess header, ges_known *left,
                          ges_known *right) {
    bool commutes = kind == GES_DO_ADD || kind == GES_DO_MULTIPLY || kind == GES_DO_MINIMUM || kind == GES_DO_MAXIMUM;
    bool from_constant = left->type == GES_AS_CONSTANT;
    bool has_constant = right != NULL && right->type == GES_AS_CONSTANT;
    int64_t folded = 0;
    if (from_constant && commutes && right != NULL && !has_constant) {
        return ges_plan_typed(planner, kind, header, right, left);
    }
    if (from_constant && has_constant && header == GES_FORM_INTEGER &&
        fold(kind, left->constant.as.integer, right->constant.as.integer, &folded)) {
        return integer_constant(planner, folded);
    }
    int64_t divisor = has_constant && ges_form_of(right->constant) == GES_FORM_INTEGER ? right->constant.as.integer : 0;
    if (kind == GES_DO_DIVIDE && divisor > 0 && (divisor & (divisor - 1)) == 0) {
        // The reciprocal of a power of two is exact, and a product takes a quarter of the time.
        return ges_plan_typed(
            planner, GES_DO_MULTIPLY, header, left,
            ges_new_constant(planner, ges_of_number(1 / (double)divisor, GES_UNIT_NONE), GES_PLAN_NONE));
    }
    if (kind == GES_DO_SUBTRACT && has_constant) {
        if (ges_form_of(right->constant) == GES_FORM_FLOAT) {
            ges_value opposite = {GES_FORM_FLOAT, {.real = -right->constant.as.real}};
            return ges_plan_typed(planner, GES_DO_ADD, header, left,
                                  ges_new_constant(planner, opposite, GES_PLAN_NONE));
        }
        if (ges_negate_exact(right->constant.as.integer, &folded)) {
            return ges_plan_typed(planner, GES_DO_ADD, header, left, integer_constant(planner, folded));
        }
        right = ges_in_cell(planner, right, ges_type_for(header));
    }
    uint32_t key = !from_constant ? ges_key_of_result(planner, kind, right) : 0;
    ges_known *result = key != 0 ? ges_reuse_fact(planner, left, key) : NULL;
    if (result == NULL || ges_settled_header(planner, result->header) != ges_settled_header(planner, header)) {
        result = draft_typed(planner, kind, header, left, right);
        if (key != 0) {
            ges_remember(planner, (ges_fact){left, result, key, ges_op_address(planner)});
        }
    }
    return result;
}

static ges_known *plan_binary(ges_planner *planner, ges_plan_kind kind, ges_known **operands) {
    ges_guess headers[2];
    // Beside a number or a vector, which is all that is planned here, a boolean counts as 0 or 1.
    for (int index = 0; index < 2 && kind != GES_DO_MINIMUM && kind != GES_DO_MAXIMUM; index++) {
        if (operands[index]->constant.header == GES_FORM_BOOLEAN) {
            operands[index] = integer_constant(planner, operands[index]->constant.as.integer);
        }
    }
    if (!ges_choose_headers(planner, operands, headers)) {
        return NULL;
    }
    ges_guess header = ges_header_of_arithmetic(planner, headers[0], headers[1]);
    if (header == GES_GUESS_OTHER || (ges_guesses_spatial(header) && ges_is_strict(&planner->node->op->instruction))) {
        return NULL;
    }
    for (int index = 0; index < 2; index++) {
        bool is_real = ges_guesses_number(headers[index]) && header != GES_FORM_INTEGER;
        if (headers[index] != GES_FORM_PERCENTAGE) {
            operands[index] = ges_unboxed(planner, operands[index], headers[index] | is_real);
        }
    }
    if (headers[1] == GES_FORM_PERCENTAGE && kind != GES_DO_MULTIPLY) {
        // The script computes this in reals whatever the part is, which within bounds is what whole numbers give too.
        operands[1] = ges_plan_typed(planner, GES_DO_MULTIPLY, header, operands[0], operands[1]);
    }
    bool swaps = ges_guesses_spatial(headers[1]) && !ges_guesses_spatial(headers[0]);
    return ges_plan_typed(planner, kind, header, operands[swaps], operands[!swaps]);
}

static ges_known *plan_power(ges_planner *planner, ges_known *base, ges_guess header, const ges_known *exponent) {
    bool is_plain = exponent->type == GES_AS_CONSTANT && (exponent->constant.header | 1) == GES_FORM_FLOAT;
    double power = is_plain ? ges_real_of(exponent->constant) : 0;
    ges_unit unit = ges_unit_guessed(header);
    unit = power == 2     ? ges_derived_unit(planner, GES_LAW_OF_PRODUCT, unit, unit)
           : power == 0.5 ? ges_derived_unit(planner, GES_LAW_OF_ROOT, unit, GES_UNIT_NONE)
                          : GES_UNIT_CLASH;
    if (unit == GES_UNIT_CLASH) {
        return NULL;
    }
    header |= power != 2;
    base = ges_unboxed(planner, base, header);
    return ges_plan_typed(planner, power == 2 ? GES_DO_MULTIPLY : GES_DO_ROOT,
                          (ges_guess)GES_HEADER(header & 0xFF, unit), base, power == 2 ? base : NULL);
}

static ges_known *plan_clamp(ges_planner *planner, ges_known *value, ges_guess header) {
    ges_known *low = ges_held_in(planner, planner->node->op->reads[1]);
    ges_known *high = ges_held_in(planner, planner->node->op->reads[2]);
    header = ges_unite_headers(planner, ges_unite_headers(planner, header, ges_header_expected(planner, low)),
                               ges_header_expected(planner, high));
    if (!ges_guesses_number(header)) {
        return NULL;
    }
    value = ges_unboxed(planner, value, header);
    low = ges_unboxed(planner, low, header);
    high = ges_unboxed(planner, high, header);
    if (low->type != GES_AS_CONSTANT || high->type != GES_AS_CONSTANT ||
        ges_numeric_order(low->constant, high->constant) > 0) {
        ges_known *lesser = ges_plan_typed(planner, GES_DO_MINIMUM, header, low, high);
        high = ges_plan_typed(planner, GES_DO_MAXIMUM, header, low, high);
        low = lesser;
    }
    return ges_plan_typed(planner, GES_DO_MINIMUM, header, ges_plan_typed(planner, GES_DO_MAXIMUM, header, value, low),
                          high);
}

/// The same number with another unit.
static ges_known *with_header(ges_planner *planner, ges_known *number, ges_guess header) {
    number = ges_unboxed(planner, number, number->guess | 1);
    return ges_plan_typed(planner, GES_DO_MULTIPLY, header, number, integer_constant(planner, 1));
}

static ges_known *plan_unary(ges_planner *planner, ges_known *value, ges_guess header) {
    const ges_op *op = planner->node->op;
    ges_unit unit = ges_unit_guessed(header);
    switch (op->instruction.opcode) {
    case GES_OP_MOVE:
    case GES_OP_CAST_NUMERIC: return ges_unboxed(planner, value, header);
    case GES_OP_POWER: return plan_power(planner, value, header, ges_held_in(planner, op->reads[1]));
    case GES_OP_CLAMP: return plan_clamp(planner, value, header);
    case GES_OP_ABS: return ges_plan_typed(planner, GES_DO_ABSOLUTE, header, ges_unboxed(planner, value, header), NULL);
    case GES_OP_NEGATE:
        value = ges_unboxed(planner, value, header);
        return ges_plan_typed(planner, GES_DO_MULTIPLY, header, value, integer_constant(planner, -1));
    case GES_OP_CAST_UNIT: {
        ges_unit wanted = op->instruction.unit_and_flags & GES_FLAG_UNIT_MASK;
        if (!ges_is_unboxed(value) || (unit != wanted && unit != GES_UNIT_NONE && wanted != GES_UNIT_NONE)) {
            return NULL;
        }
        return unit == wanted ? value : with_header(planner, value, (ges_guess)GES_HEADER(GES_FORM_FLOAT, wanted));
    }
    default: break;
    }
    if (ges_family_of(op->instruction.opcode) == GES_FAMILY_ROUNDING) {
        // What is rounded for further use is mostly a count or an index, and does better as an INTEGER.
        if ((planner->node->formula_depth != 0 || planner->node->use == GES_USE_INTEGER) &&
            ges_unite_units(planner, unit, GES_UNIT_NONE)) {
            unit = GES_UNIT_NONE;
        }
        value = ges_unboxed(planner, value, header);
        value =
            header == GES_FORM_INTEGER ? value : ges_plan_typed(planner, GES_DO_ROUND, GES_FORM_INTEGER, value, NULL);
        return unit == GES_UNIT_NONE ? value : with_header(planner, value, header);
    }
    // An open unit may be degrees, where the function takes those, and otherwise there can be none.
    if (ges_has_open_unit((uint16_t)header) &&
        ges_real_function(op->instruction.opcode, &(ges_unit){GES_UNIT_DEGREE}) == NULL) {
        unit = GES_UNIT_NONE;
        header = GES_FORM_FLOAT;
    }
    if (ges_real_function(op->instruction.opcode, &unit) == NULL) {
        return NULL;
    }
    value = ges_unboxed(planner, value, header | 1);
    return ges_plan_typed(planner, GES_DO_FUNCTION, (ges_guess)GES_HEADER(GES_FORM_FLOAT, unit), value, NULL);
}

ges_known *ges_plan_formula(ges_planner *planner) {
    const ges_op *op = planner->node->op;
    ges_known *result = ges_plan_geometry(planner);
    if (result != NULL || op->read_count == 0) {
        return result;
    }
    ges_known *operands[] = {ges_held_in(planner, op->reads[0]), ges_held_in(planner, op->reads[op->read_count > 1])};
    switch (op->instruction.opcode) {
    case GES_OP_ADD: return plan_binary(planner, GES_DO_ADD, operands);
    case GES_OP_SUBTRACT: return plan_binary(planner, GES_DO_SUBTRACT, operands);
    case GES_OP_MULTIPLY: return plan_binary(planner, GES_DO_MULTIPLY, operands);
    case GES_OP_DIVIDE: return plan_binary(planner, GES_DO_DIVIDE, operands);
    case GES_OP_INTEGER_DIVIDE: return plan_binary(planner, GES_DO_QUOTIENT, operands);
    case GES_OP_MODULO: return plan_binary(planner, GES_DO_MODULO, operands);
    case GES_OP_REMAINDER: return plan_binary(planner, GES_DO_REMAINDER, operands);
    case GES_OP_MIN: return plan_binary(planner, GES_DO_MINIMUM, operands);
    case GES_OP_MAX: return plan_binary(planner, GES_DO_MAXIMUM, operands);
    default: break;
    }
    ges_guess header = ges_header_expected(planner, operands[0]);
    uint8_t family = ges_family_of(op->instruction.opcode);
    bool takes_number = family == GES_FAMILY_ROUNDING || family == GES_FAMILY_MATHS ||
                        op->instruction.opcode == GES_OP_POWER || op->instruction.opcode == GES_OP_CLAMP;
    if (!(ges_guesses_number(header) || (header == GES_GUESS_OPEN && takes_number)) ||
        !is_ready(planner, operands, 1)) {
        return NULL;
    }
    return plan_unary(planner, operands[0],
                      header == GES_GUESS_OPEN ? ges_open_header(planner, GES_FORM_FLOAT, true) : header);
}
