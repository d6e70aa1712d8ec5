// Chooses the step for each action of a plan, and fills in its payload from the module.
#include "vm/fast/open_units.h"
#include "vm/linker.h"

enum {
    FEW_COMPONENTS = 4,
    BY = -1, ///< From a kind to its variants: see steps.def.
    ON = 1,
    WITH_CONSTANT = 2
};

static uint16_t offset_of(uint16_t cell) {
    return cell < GES_CONSTANT_CELL ? (uint16_t)(cell * sizeof(ges_value)) : GES_SPARE_SLOT;
}

static int32_t distance_between(size_t from, size_t to) {
    return (int32_t)(((int64_t)to - (int64_t)from) * (int64_t)sizeof(ges_step));
}

static void find_note(const ges_plan_action *action, size_t index, ges_step *step) {
    int unit = action->header >> 8;
    step->note = GES_NOTE_OF(unit);
    step->with.unit.distance = ges_has_open_unit(action->header)
                                   ? distance_between(index, action->units) + (int32_t)offsetof(ges_step, constant) +
                                         unit - GES_FIRST_OPEN_UNIT
                                   : (int32_t)offsetof(ges_step, note);
}

static ges_rounding rounding_of(uint8_t opcode) {
    switch (opcode) {
    case GES_OP_FLOOR: return GES_ROUNDING_FLOOR;
    case GES_OP_CEIL: return GES_ROUNDING_CEIL;
    case GES_OP_ROUND_HALF_UP: return GES_ROUNDING_HALF_UP;
    case GES_OP_ROUND_HALF_DOWN: return GES_ROUNDING_HALF_DOWN;
    default: return GES_ROUNDING_TRUNCATE;
    }
}

/// For a divisor d of at least 2 and any n below 2^63, n / d is the high word of n * multiplier, shifted right.
/// With l = ceil(log2 d), the multiplier is floor(2^(63 + l) / d) + 1 (Granlund and Montgomery, 1994).
static void find_reciprocal(ges_step *step, uint64_t divisor) {
    GES_ASSERT(divisor >= 2 && divisor <= INT64_MAX);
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

static unsigned comparison_kind(uint8_t opcode, ges_step *step) {
    step->is_inverted =
        opcode == GES_OP_NOT_EQUAL || opcode == GES_OP_LESS_OR_EQUAL || opcode == GES_OP_GREATER_OR_EQUAL;
    ges_edge when_false = step->with.edges[step->is_inverted];
    step->with.edges[1] = step->with.edges[!step->is_inverted];
    step->with.edges[0] = when_false;
    return opcode == GES_OP_EQUAL || opcode == GES_OP_NOT_EQUAL         ? GES_STEP_EQUAL
           : opcode == GES_OP_LESS || opcode == GES_OP_GREATER_OR_EQUAL ? GES_STEP_LESS
                                                                        : GES_STEP_GREATER;
}

/// A step that lets a value through if its header, with the `ignored` bits set, is `header`.
static unsigned pass(ges_step *step, uint64_t header, uint64_t ignored) {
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

/// Two or three components, from x on.
static unsigned spatial_kind(const ges_op *op, ges_step *step) {
    step->form = op->instruction.opcode == GES_OP_CREATE_VECTOR ? GES_FORM_VECTOR : GES_FORM_POINT;
    bool from_x = op->instruction.x == GES_SPATIAL_POSITIONAL || op->instruction.x == GES_SPATIAL_LABELLED_X;
    return op->list_count >= 2 && from_x ? GES_STEP_MAKE_SPATIAL : GES_STEP_OPERATE_ON_MANY;
}

static unsigned operation_kind(const ges_op *op, bool has_constant, ges_step *step) {
    const uint64_t integer_or_float = GES_FORM_INTEGER ^ GES_FORM_FLOAT;
    ges_form form = form_of_type(op->instruction.y);
    switch (op->instruction.opcode) {
    case GES_OP_ADD: return GES_STEP_ADD + (unsigned)has_constant;
    case GES_OP_SUBTRACT: return GES_STEP_SUBTRACT + (unsigned)has_constant;
    case GES_OP_MULTIPLY: return GES_STEP_MULTIPLY + (unsigned)has_constant;
    case GES_OP_DIVIDE: return GES_STEP_DIVIDE + (unsigned)has_constant;
    case GES_OP_MODULO: return GES_STEP_MODULO + (unsigned)has_constant;
    case GES_OP_INTEGER_DIVIDE: return GES_STEP_QUOTIENT + (unsigned)has_constant;
    case GES_OP_POWER: return GES_STEP_POWER + (unsigned)has_constant;
    case GES_OP_MIN: return GES_STEP_MINIMUM + (unsigned)has_constant;
    case GES_OP_MAX: return GES_STEP_MAXIMUM + (unsigned)has_constant;
    case GES_OP_CLAMP: return GES_STEP_CLAMP;
    case GES_OP_ABS: return GES_STEP_ABSOLUTE;
    case GES_OP_FLOOR:
    case GES_OP_CEIL:
    case GES_OP_TRUNCATE:
    case GES_OP_ROUND_HALF_UP:
    case GES_OP_ROUND_HALF_DOWN: step->with.rounding = rounding_of(op->instruction.opcode); return GES_STEP_ROUND_BOXED;
    case GES_OP_MOVE:
    case GES_OP_CAST_NUMERIC: return pass(step, GES_FORM_INTEGER, GES_HEADER(integer_or_float, UINT8_MAX));
    case GES_OP_CAST: return form != GES_FORM_PRIVATE ? pass(step, form, ~UINT64_C(0xFF)) : GES_STEP_OPERATE;
    case GES_OP_CHECK_TYPE:
        step->form = (uint8_t)form;
        return form != GES_FORM_PRIVATE ? GES_STEP_CHECK : GES_STEP_OPERATE;
    case GES_OP_DEFAULT: return GES_STEP_DEFAULT;
    case GES_OP_PROPERTY_ACCESS: return op->takes_part ? GES_STEP_TAKE_PROPERTY : GES_STEP_PROPERTY;
    case GES_OP_HAS_VALUE:
    case GES_OP_IS_EMPTY: step->form = op->instruction.opcode == GES_OP_IS_EMPTY; return GES_STEP_IS_EMPTY;
    case GES_OP_COUNT: return GES_STEP_COUNT;
    case GES_OP_CONTAINS: return GES_STEP_CONTAINS;
    case GES_OP_LIST_BUILDER_CREATE: return GES_STEP_LIST_BEGIN;
    case GES_OP_LIST_BUILDER_ADD: return op->takes_part ? GES_STEP_LIST_ADD_TAKEN : GES_STEP_LIST_ADD;
    case GES_OP_LIST_BUILDER_FINISH: return GES_STEP_LIST_FINISH;
    case GES_OP_CREATE_LIST: return GES_STEP_MAKE_LIST;
    case GES_OP_CREATE_VECTOR:
    case GES_OP_CREATE_POINT: return spatial_kind(op, step);
    default:
        step->third = op->read_count == 3 ? offset_of(op->reads[2]) : step->third;
        return has_constant                                                  ? GES_STEP_OPERATE_K
               : ges_can_change_first(op->instruction.opcode)                ? GES_STEP_CHANGE
               : op->list_count != 0 || op->read_count > 3 || op->takes_part ? GES_STEP_OPERATE_ON_MANY
                                                                             : GES_STEP_OPERATE;
    }
}

static unsigned send_kind(const ges_op *op, ges_step *step) {
    if (op->instruction.opcode != GES_OP_EMIT_MESSAGE || op->list_count > GES_MOST_EMIT_ARGUMENTS) {
        return GES_STEP_SEND;
    }
    step->signature = op->link.signature;
    step->origin = op->link.origin;
    step->argument_count = op->list_count;
    for (unsigned index = 0; index < op->list_count; index++) {
        step->with.arguments[index] = offset_of(op->list[index]);
    }
    return GES_STEP_EMIT;
}

static unsigned map_kind(const ges_module *module, const ges_op *op, ges_step *step) {
    ges_layout layout = op->link.layout;
    step->is_simple = op->list_count <= GES_MOST_UNMADE_FIELDS && op->list_count == layout.shape->count &&
                      module->heap->depth_limit == 0;
    step->argument_count = op->list_count;
    for (unsigned index = 0; step->is_simple && index < op->list_count; index++) {
        step->with.arguments[layout.slots[index]] = offset_of(op->list[index]);
    }
    return GES_STEP_MAKE_MAP;
}

static unsigned performing_kind(const ges_module *module, const ges_plan_action *action, ges_step *step) {
    const ges_op *op = step->op;
    switch (op->action) {
    case GES_ACTION_OPERATE:
        step->has_exit = action->exit != GES_PLAN_NONE;
        return operation_kind(op, action->right == GES_CONSTANT_CELL, step);
    case GES_ACTION_MEMBER:
        // No value that a script reads has this header, so the cache starts empty.
        step->member.header = step->with.external.header = GES_FORM_SHAPE;
        step->axis = (uint8_t)ges_axis_named(ges_text_of(op->link.constant));
        return op->takes_part ? GES_STEP_TAKE_MEMBER : GES_STEP_MEMBER;
    case GES_ACTION_PREDICATE: return pass(step, GES_FORM_NOTHING, GES_FORM_BOOLEAN);
    case GES_ACTION_CAST_CUSTOM:
        step->record_header = GES_FORM_SHAPE;
        return op->writes ? GES_STEP_PASS_CUSTOM : GES_STEP_SPREAD;
    case GES_ACTION_MAKE_MAP: return map_kind(module, op, step);
    case GES_ACTION_APPEND: step->may_change = op->takes_first; return GES_STEP_APPEND;
    case GES_ACTION_UPDATE:
        step->member.header = GES_FORM_SHAPE;
        step->may_change = op->takes_first;
        return GES_STEP_UPDATE;
    case GES_ACTION_SET_KEY:
        step->third = offset_of(op->reads[2]);
        step->may_change = op->takes_first && op->reads[0] != op->reads[2];
        return GES_STEP_SET_KEY;
    case GES_ACTION_ONLY_ITEM: return GES_STEP_ONLY_ITEM;
    case GES_ACTION_EXTENSION: return GES_STEP_EXTENSION;
    case GES_ACTION_SEND: step->handed = action->handed; return send_kind(op, step);
    case GES_ACTION_NEXT_COMPONENTS:
        // More than a few cost work.
        return op->output_count <= FEW_COMPONENTS ? GES_STEP_NEXT_COMPONENTS : GES_STEP_PERFORM_OR_JUMP;
    case GES_ACTION_OPERATE_OR_JUMP:
        return op->read_count + op->list_count == 1 ? GES_STEP_OPERATE_OR_JUMP : GES_STEP_PERFORM_OR_JUMP;
    case GES_ACTION_NEXT:
        return op->takes_part || action->out == action->left ? GES_STEP_PERFORM_OR_JUMP : GES_STEP_NEXT;
    default: return action->edge_count != 0 ? GES_STEP_PERFORM_OR_JUMP : GES_STEP_PERFORM;
    }
}

static void renumber(const ges_module *module, const ges_plan_action *action, const ges_op *source, ges_op *op) {
    const uint16_t *cells = module->plan->cells + action->operands;
    *op = *source;
    op->action = action->op_action;
    op->takes_first = action->takes_first;
    op->takes_part = action->takes_part;
    op->writes = action->out != GES_NO_CELL;
    op->out = op->writes ? action->out : GES_SPARE_SLOT;
    for (unsigned index = 0; index < op->read_count; index++) {
        op->reads[index] = *cells++;
    }
    op->list = cells;
    op->tags = cells + op->list_count;
    op->outputs = op->tags + op->tag_count;
    // What is listed with a read matters only for taking its part.
    op->list_count = source->takes_part && !op->takes_part ? 0 : op->list_count;
    if (action->record != GES_PLAN_NONE) {
        op->link.layout.shape = ges_op_at(module, action->record)->link.record.shape;
    }
}

/// Whether the step before one leaves this cell's INTEGER, REAL or VECTOR in machine registers.
static bool is_at_hand(const ges_plan_action *action, uint16_t cell) {
    return !action->is_target && action[-1].out == cell && action[-1].kind != GES_DO_SET;
}

static unsigned unary_kind(const ges_plan_action *action, unsigned kind) {
    return kind + (is_at_hand(action, action->left) ? ON : 0U);
}

static unsigned binary_kind(const ges_plan_action *action, unsigned kind) {
    return unary_kind(action, kind) + (action->right == GES_CONSTANT_CELL ? WITH_CONSTANT : 0U);
}

/// For a kind that has a _BY variant.
static unsigned ordered_kind(const ges_plan_action *action, unsigned kind) {
    return is_at_hand(action, action->right) ? kind + (unsigned)BY : binary_kind(action, kind);
}

/// `mirrored` does the same with the operands exchanged.
static unsigned commuting_kind(const ges_plan_action *action, ges_step *step, unsigned kind, unsigned mirrored) {
    if (!is_at_hand(action, action->right)) {
        return binary_kind(action, kind);
    }
    step->left = offset_of(action->right);
    step->right = offset_of(action->left);
    return mirrored + ON;
}

static unsigned vector_kind(const ges_plan_action *action, ges_step *step) {
    step->has_exit = action->exit != GES_PLAN_NONE;
    switch (action->kind) {
    case GES_DO_ADD: return commuting_kind(action, step, GES_STEP_VECTOR_ADD, GES_STEP_VECTOR_ADD);
    case GES_DO_SUBTRACT: return ordered_kind(action, GES_STEP_VECTOR_SUBTRACT);
    case GES_DO_MULTIPLY: return ordered_kind(action, GES_STEP_VECTOR_MULTIPLY);
    default: GES_ASSERT(action->kind == GES_DO_DIVIDE); return ordered_kind(action, GES_STEP_VECTOR_DIVIDE);
    }
}

static void prepare_division(const ges_plan_action *action, ges_step *step) {
    double divisor = action->constant.as.real;
    if (action->right == GES_CONSTANT_CELL && action->type == GES_AS_INTEGER) {
        find_reciprocal(step, (uint64_t)action->constant.as.integer);
    } else if (action->right == GES_CONSTANT_CELL && divisor >= 2 && divisor <= UINT32_MAX &&
               !ges_has_fraction(divisor)) {
        step->with.reciprocal.divisor = (uint32_t)divisor;
        find_reciprocal(step, step->with.reciprocal.divisor);
    }
}

#define TYPED(name) (action->type == GES_AS_INTEGER ? GES_STEP_INTEGER_##name : GES_STEP_REAL_##name)
#define COMMUTING(name) commuting_kind(action, step, TYPED(name), TYPED(name))

static unsigned number_kind(const ges_plan_action *action, ges_step *step) {
    bool is_sure = action->exit == GES_PLAN_NONE;
    switch (action->kind) {
    case GES_DO_ADD: return is_sure ? unary_kind(action, GES_STEP_REAL_ADD_FRACTION) : COMMUTING(ADD);
    case GES_DO_SUBTRACT: return ordered_kind(action, TYPED(SUBTRACT));
    case GES_DO_MULTIPLY: return is_sure ? unary_kind(action, GES_STEP_REAL_MULTIPLY_FRACTION) : COMMUTING(MULTIPLY);
    case GES_DO_DIVIDE: return ordered_kind(action, GES_STEP_REAL_DIVIDE);
    case GES_DO_QUOTIENT:
    case GES_DO_MODULO:
    case GES_DO_REMAINDER:
        prepare_division(action, step);
        return binary_kind(action, action->kind == GES_DO_QUOTIENT ? TYPED(QUOTIENT)
                                   : action->kind == GES_DO_MODULO ? TYPED(MODULO)
                                                                   : TYPED(REMAINDER));
    case GES_DO_MINIMUM: return COMMUTING(MINIMUM);
    case GES_DO_MAXIMUM: return COMMUTING(MAXIMUM);
    case GES_DO_ABSOLUTE: return unary_kind(action, TYPED(ABSOLUTE));
    case GES_DO_LESS: return commuting_kind(action, step, TYPED(LESS), TYPED(GREATER));
    case GES_DO_GREATER: return commuting_kind(action, step, TYPED(GREATER), TYPED(LESS));
    default: GES_ASSERT(action->kind == GES_DO_EQUAL); return COMMUTING(EQUAL);
    }
}

static unsigned jump_kind(const ges_plan_action *target) {
    return target->kind != GES_DO_NEXT      ? GES_STEP_JUMP
           : target->type == GES_AS_COUNTER ? GES_STEP_JUMP_TO_COUNT
           : target->takes_part             ? GES_STEP_JUMP_TO_TAKE
                                            : GES_STEP_JUMP_TO_ITEM;
}

static unsigned kind_of(const ges_module *module, const ges_plan_action *action, ges_step *step) {
    uint8_t opcode = step->op->instruction.opcode;
    unsigned has_constant = action->left == GES_CONSTANT_CELL || action->right == GES_CONSTANT_CELL;
    switch (action->kind) {
    case GES_DO_JUMP: return jump_kind(&module->plan->actions[action->edges[0].target]);
    case GES_DO_EXIT: return GES_STEP_EXIT;
    case GES_DO_UNITS: return GES_STEP_UNITS;
    case GES_DO_RETURN: step->credit = action->credit; return GES_STEP_RETURN;
    case GES_DO_SET:
        if (has_constant && action->type != GES_AS_VALUE) {
            // An unboxed number lies at the start of its slot.
            step->constant.header = (uint64_t)step->constant.as.integer;
        }
        return has_constant ? GES_STEP_SET_K : GES_STEP_SET_VALUE + (unsigned)action->type;
    case GES_DO_COPY: return GES_STEP_COPY + has_constant;
    case GES_DO_MOVE: return GES_STEP_MOVE;
    case GES_DO_BOX: return GES_STEP_BOX_INTEGER + (unsigned)action->type - GES_AS_INTEGER;
    case GES_DO_UNBOX: return GES_STEP_UNBOX_INTEGER + (unsigned)action->type - GES_AS_INTEGER;
    case GES_DO_CONVERT:
        return unary_kind(action, action->type == GES_AS_REAL ? GES_STEP_TO_REAL : GES_STEP_TO_INTEGER);
    case GES_DO_PERFORM: return performing_kind(module, action, step);
    case GES_DO_COMPARE: return comparison_kind(opcode, step) + has_constant;
    case GES_DO_TRUTH: return GES_STEP_TRUTH;
    case GES_DO_IS_NOTHING: return GES_STEP_IS_NOTHING;
    case GES_DO_MEMBER: step->member.header = GES_FORM_SHAPE; return GES_STEP_MEMBER_VALUE + (unsigned)action->type;
    case GES_DO_ITEM: return (has_constant ? GES_STEP_ITEM_K_VALUE : GES_STEP_ITEM_VALUE) + (unsigned)action->type;
    case GES_DO_KEY: return GES_STEP_KEY;
    case GES_DO_COUNT: return GES_STEP_LIST_LENGTH;
    case GES_DO_COUNT_UP:
        step->is_limited = opcode != GES_OP_ITERATOR_CREATE && opcode != GES_OP_ITERATOR_CREATE_OR_JUMP;
        return GES_STEP_COUNT_UP + has_constant;
    case GES_DO_OPEN: return GES_STEP_OPEN;
    case GES_DO_OPEN_MAP: return GES_STEP_OPEN_MAP;
    case GES_DO_LAST_KEY: return GES_STEP_LAST_KEY;
    case GES_DO_ENTRY: return GES_STEP_ENTRY;
    case GES_DO_BUILDER: step->form = action->type; return GES_STEP_BUILDER;
    case GES_DO_NEXT:
        return action->type == GES_AS_COUNTER ? GES_STEP_NEXT_COUNT
               : action->takes_part           ? GES_STEP_TAKE_ITEM
                                              : GES_STEP_NEXT_ITEM;
    case GES_DO_ROOT: return unary_kind(action, GES_STEP_ROOT);
    case GES_DO_FUNCTION:
        step->with.function = ges_real_function(opcode, &(ges_unit){(ges_unit)(action->header >> 8)});
        return unary_kind(action, GES_STEP_FUNCTION);
    case GES_DO_ROUND:
        step->with.rounding = rounding_of(opcode);
        return unary_kind(action, opcode == GES_OP_ROUND_HALF_EVEN ? GES_STEP_ROUND_HALF_EVEN : GES_STEP_ROUND);
    case GES_DO_VECTOR: step->form = action->third != GES_NO_CELL; return GES_STEP_VECTOR;
    case GES_DO_AXIS: step->axis = (uint8_t)action->constant.as.integer; return GES_STEP_AXIS;
    case GES_DO_DOT:
        return action->left == action->right ? unary_kind(action, GES_STEP_VECTOR_SQUARE)
                                             : commuting_kind(action, step, GES_STEP_VECTOR_DOT, GES_STEP_VECTOR_DOT);
    default: return action->type == GES_AS_VECTOR ? vector_kind(action, step) : number_kind(action, step);
    }
}

bool ges_action_binds_to_host(const ges_module *module, const ges_plan_action *action) {
    return ges_is_counted(action->constant) || action->record != GES_PLAN_NONE ||
           ges_op_binds_to_host(ges_op_at(module, action->op));
}

bool ges_lower_actions(ges_module *module, const ges_action_list *list) {
    const ges_plan *plan = module->plan;
    ges_op *ops = GES_ARENA_NEW(&module->arena, ges_op, list->op_count);
    if (module->arena.failed) {
        return false;
    }
    for (size_t place = 0; place < list->count; place++) {
        size_t index = list->indexes != NULL ? list->indexes[place] : place;
        const ges_plan_action *action = &plan->actions[index];
        ges_step *step = &module->steps[index];
        step->out = offset_of(action->out);
        step->left = offset_of(action->left);
        step->right = offset_of(action->right);
        step->third = offset_of(action->third);
        step->header = action->header;
        step->constant = ges_constant_in(module, action->constant);
        for (unsigned edge = 0; edge < action->edge_count && edge < GES_COUNT_OF(step->with.edges); edge++) {
            step->with.edges[edge] =
                (ges_edge){distance_between(index, action->edges[edge].target), action->edges[edge].refund};
        }
        if (action->header != 0) {
            find_note(action, index, step);
        }
        step->op = ges_op_at(module, action->op);
        if (action->operands != GES_PLAN_NONE) {
            renumber(module, action, step->op, ops);
            step->op = ops++;
        }
        step->kind = (uint16_t)kind_of(module, action, step);
    }
    ges_thread_steps(module->steps, plan->action_count);
    return true;
}

bool ges_lower_plan(ges_module *module) {
    const ges_plan *plan = module->plan;
    module->steps = GES_ARENA_NEW(&module->arena, ges_step, plan->action_count);
    return ges_lower_actions(module, &(ges_action_list){NULL, plan->action_count, plan->op_count});
}
