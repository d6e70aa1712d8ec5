// Operators, casts, lookups and choices.
#include "lower/lowering.h"

static void report_unresolved(ges_lowering *l, const ges_ast *use) {
    const char *format = "Expected a visible binding or callable but found the unknown name '%s" GES_NAME "'.";
    bool constant = use->kind == GES_AST_CONSTANT_NAME;
    if (use->kind != GES_AST_CALL) {
        format = "Expected a declared, visible name but found '%s" GES_NAME "'.";
    }
    ges_problem *problem =
        ges_complain(l->c, GES_CODE_COMPILE_UNRESOLVED_SYMBOL, use->span, format, constant ? "$" : "", use->name->text);
    ges_about(problem, constant ? GES_SYMBOL_GLOBAL_DEFINITION : GES_SYMBOL_VARIABLE, use->name->text)->hint =
        use->hint;
}

ges_register *ges_storage_of(ges_lowering *l, const ges_ast *use) {
    if (ges_compilation_failed(l->c)) {
        return &l->spare_register;
    }
    if (use->target == NULL) {
        report_unresolved(l, use);
        return &l->spare_register;
    }
    return use->target->storage;
}

ges_register *ges_lower_value(ges_lowering *l, ges_ast *node) {
    if (node->kind == GES_AST_NAME) {
        return ges_storage_of(l, node);
    }
    // The result of an `asm` block lives across its jumps, which only a named register can.
    ges_register *result = node->kind == GES_AST_ASM ? ges_named_register(l, node, node->name) : ges_temporary(l);
    ges_lower_into(l, node, result);
    return result;
}

void ges_lower_children(ges_lowering *l, ges_ast *parent) {
    for (ges_ast *child = parent->first; child != NULL; child = child->next) {
        child->storage = ges_lower_value(l, child);
    }
}

void ges_lower_condition(ges_lowering *l, ges_ast *condition, ges_ir_step *otherwise) {
    if (condition->kind != GES_AST_LITERAL || condition->literal.kind > GES_LITERAL_TRUE) {
        ges_jump_if(l, GES_OP_JUMP_IF_NOT_TRUE, ges_lower_value(l, condition), otherwise);
    } else if (condition->literal.kind != GES_LITERAL_TRUE) {
        ges_jump(l, otherwise);
    }
}

/// A cast or a test, whose opcodes come in the same four varieties.
static void lower_typed(ges_lowering *l, bool cast, const ges_type_reference *type, ges_register *result,
                        ges_register *value) {
    switch (type->form) {
    case GES_TYPE_FORM_NUMBER:
        ges_emit_with(l, cast ? GES_OP_CAST_NUMERIC : GES_OP_CHECK_NUMERIC, result, value, NULL);
        break;
    case GES_TYPE_FORM_QUANTITY:
        ges_emit_with(l, cast ? GES_OP_CAST_UNIT : GES_OP_CHECK_UNIT, result, value, NULL)->flags = type->unit;
        break;
    case GES_TYPE_FORM_UNKNOWN_QUANTITY:
        ges_about(ges_complain(l->c, GES_CODE_COMPILE_UNSUPPORTED_CONSTRUCT, l->origin->span, GES_UNKNOWN_UNIT_MESSAGE,
                               type->name->text),
                  GES_SYMBOL_TYPE, type->name->text);
        break;
    case GES_TYPE_FORM_CUSTOM: {
        ges_ir_step *step = ges_emit_with(l, cast ? GES_OP_CAST_CUSTOM : GES_OP_CHECK_CUSTOM_TYPE, result, value, NULL);
        ges_put_text(l, type->name);
        step->callee = cast && type->name->record != NULL ? type->name->record->routine : NULL;
        break;
    }
    default:
        ges_emit_with(l, cast ? GES_OP_CAST : GES_OP_CHECK_TYPE, result, value, NULL);
        ges_put_number(l, ges_type_operand(type->form));
        break;
    }
}

void ges_lower_cast(ges_lowering *l, const ges_type_reference *type, ges_register *result, ges_register *value) {
    lower_typed(l, true, type, result, value);
}

/// Combining the left side with itself gives the result for the case in which the right side is skipped.
static ges_ir_step *skip_if_decided(ges_lowering *l, ges_opcode_id op, ges_register *result, ges_register *left) {
    ges_ir_step *end = ges_new_label(l);
    ges_emit_with(l, op, result, left, left);
    ges_jump_if(l, op == GES_OP_OR ? GES_OP_JUMP_IF_TRUE : GES_OP_JUMP_IF_FALSE, left, end);
    return end;
}

static void lower_short_circuit(ges_lowering *l, ges_ast *node, ges_register *result) {
    ges_register *left = ges_lower_value(l, node->first);
    ges_ir_step *end = skip_if_decided(l, node->op, result, left);
    ges_emit_with(l, node->op, result, left, ges_lower_value(l, node->last));
    ges_place(l, end);
}

static void lower_between(ges_lowering *l, ges_ast *node, ges_register *result) {
    ges_register *value = ges_lower_value(l, node->first);
    ges_register *above = ges_compute(l, GES_OP_GREATER_OR_EQUAL, value, ges_lower_value(l, ges_second(node)));
    ges_ir_step *end = skip_if_decided(l, GES_OP_AND, result, above);
    ges_register *below = ges_compute(l, GES_OP_LESS_OR_EQUAL, value, ges_lower_value(l, node->last));
    ges_emit_with(l, GES_OP_AND, result, above, below);
    ges_place(l, end);
}

/// A product of what may be two lists.
static void lower_open_product(ges_lowering *l, ges_register *result, ges_register *left, ges_register *right) {
    ges_ir_step *scalar = ges_new_label(l);
    ges_ir_step *end = ges_new_label(l);
    ges_jump_on_type(l, GES_OP_JUMP_IF_FALSE, left, GES_TYPE_LIST, scalar);
    ges_jump_on_type(l, GES_OP_JUMP_IF_FALSE, right, GES_TYPE_LIST, scalar);
    ges_emit_with(l, GES_OP_CARTESIAN, result, left, right);
    ges_jump(l, end);
    ges_place(l, scalar);
    ges_emit_with(l, GES_OP_MULTIPLY, result, left, right);
    ges_place(l, end);
}

/// One instruction that reads the children in order.
static void lower_plain(ges_lowering *l, ges_ast *node, ges_opcode_id op, ges_register *result) {
    ges_lower_children(l, node);
    ges_emit_with(l, op, result, NULL, NULL)->flags = (node->flags & GES_AST_STRICT) != 0 ? GES_FLAG_STRICT : 0;
    for (const ges_ast *child = node->first; child != NULL; child = child->next) {
        ges_put_read(l, child->storage);
    }
}

static void lower_operation(ges_lowering *l, ges_ast *node, ges_register *result) {
    ges_opcode_id op = node->op;
    if (op == GES_OP_NOP) {
        ges_complain(l->c, GES_CODE_COMPILE_INVALID_ARITY, node->span, "Expected %s but found %u.", node->name->text,
                     (unsigned)node->count);
    } else if (op == GES_OP_AND || op == GES_OP_OR || op == GES_OP_IMPLIES) {
        lower_short_circuit(l, node, result);
    } else if (op == GES_OP_MULTIPLY && node->known.may_be_list) {
        ges_lower_children(l, node);
        lower_open_product(l, result, node->first->storage, node->last->storage);
    } else if ((node->flags & GES_AST_REVERSED) != 0) {
        ges_lower_children(l, node);
        ges_emit_with(l, op, result, node->last->storage, node->first->storage);
    } else {
        lower_plain(l, node, op, result);
    }
    if (node->immediate != 0) {
        ges_put_count(l, node->immediate);
    } else if (op == GES_OP_SPLIT_TEXT && node->count == 1) {
        ges_put_number(l, 0);
        ges_put_number(l, GES_SPLIT_ON_WHITESPACE);
    }
}

static void lower_extremum(ges_lowering *l, ges_ast *node, ges_register *result) {
    if (node->count == 1) {
        ges_lower_into(l, node->first, result);
        return;
    }
    ges_register *best = ges_lower_value(l, node->first);
    for (ges_ast *child = ges_second(node); child != NULL; child = child->next) {
        ges_register *value = ges_lower_value(l, child);
        ges_register *better = child->next == NULL ? result : ges_temporary(l);
        ges_emit_with(l, node->op, better, best, value);
        best = better;
    }
}

static void lower_choice(ges_lowering *l, ges_ast *node, ges_register *result) {
    ges_ir_step *end = ges_new_label(l);
    for (ges_ast *condition = node->first; condition != node->last; condition = condition->next->next) {
        ges_ir_step *next = ges_new_label(l);
        ges_lower_condition(l, condition, next);
        ges_lower_into(l, condition->next, result);
        ges_jump(l, end);
        ges_place(l, next);
    }
    ges_lower_into(l, node->last, result);
    ges_place(l, end);
}

static void lower_member(ges_lowering *l, ges_ast *object, ges_atom *name, ges_register *result) {
    ges_register *value = ges_lower_value(l, object);
    ges_emit_with(l, GES_OP_MEMBER_ACCESS, result, NULL, NULL);
    ges_put_text(l, name);
    ges_put_read(l, value);
}

static void lower_index(ges_lowering *l, ges_ast *node, ges_register *result) {
    ges_ast *key = node->last;
    if (key->kind == GES_AST_LITERAL && key->literal.kind >= GES_LITERAL_TEXT) {
        lower_member(l, node->first, key->literal.text, result);
        return;
    }
    ges_register *object = ges_lower_value(l, node->first);
    if (ges_is_integer_between(key, 0, UINT16_MAX)) {
        ges_emit_with(l, GES_OP_INDEX_ACCESS, result, NULL, NULL);
        ges_put_number(l, (uint64_t)key->literal.integer);
        ges_put_read(l, object);
    } else {
        ges_emit_with(l, GES_OP_PROPERTY_ACCESS, result, ges_lower_value(l, key), object);
    }
}

static bool is_decimal(const ges_ast *node) {
    return node->kind == GES_AST_LITERAL && (node->literal.decimal || node->literal.kind == GES_LITERAL_FLOAT);
}

void ges_push_seed(ges_lowering *l, ges_ast *seed) {
    if (ges_is_integer_between(seed, INT64_MIN, INT64_MAX)) {
        ges_emit(l, GES_OP_RANDOM_PUSH_CONSTANT);
        ges_put_number(l, (uint64_t)seed->literal.integer);
    } else {
        ges_emit_with(l, GES_OP_RANDOM_PUSH, NULL, ges_lower_value(l, seed), NULL);
    }
}

static void lower_pattern(ges_lowering *l, ges_ast *node, ges_register *result) {
    ges_lower_children(l, node);
    ges_emit_with(l, node->op, result, node->first->storage, NULL);
    ges_put_count(l, node->immediate);
    ges_put_number(l, node->pattern);
    if (node->count == 2) {
        ges_put_read(l, node->last->storage);
    }
}

static void lower_kind(ges_lowering *l, ges_ast *node, ges_register *result) {
    switch (node->kind) {
    case GES_AST_LITERAL: ges_load(l, result, &node->literal); break;
    case GES_AST_OPERATION: lower_operation(l, node, result); break;
    case GES_AST_EXTREMUM: lower_extremum(l, node, result); break;
    case GES_AST_BETWEEN: lower_between(l, node, result); break;
    case GES_AST_CHOICE: lower_choice(l, node, result); break;
    case GES_AST_CAST:
    case GES_AST_TYPE_TEST:
        lower_typed(l, node->kind == GES_AST_CAST, &node->type, result, ges_lower_value(l, node->first));
        break;
    case GES_AST_MEMBER: lower_member(l, node->first, node->name, result); break;
    case GES_AST_INDEX: lower_index(l, node, result); break;
    case GES_AST_LIST:
    case GES_AST_MAP: ges_lower_collection(l, node, result); break;
    case GES_AST_CALL:
    case GES_AST_PREDICATE_TEST: ges_lower_call(l, node, result); break;
    case GES_AST_EXTENSION: ges_lower_extension(l, node, result); break;
    case GES_AST_CONSTRUCTOR: ges_lower_constructor(l, node, result); break;
    case GES_AST_MESSAGE:
        ges_lower_children(l, node);
        ges_emit_with(l, GES_OP_LOAD_MESSAGE, result, NULL, NULL);
        ges_put_labels(l, node->name, node->first, NULL);
        ges_put_values(l, node);
        break;
    case GES_AST_HANDLER_LITERAL:
        ges_emit_with(l, GES_OP_LOAD_HANDLER, result, NULL, NULL);
        ges_put_labels(l, node->name, node->first, NULL);
        break;
    case GES_AST_CANCEL: ges_lower_cancel(l, node->immediate, node->first, result); break;
    case GES_AST_SEND: ges_lower_send(l, node, result); break;
    case GES_AST_RANGE:
        lower_plain(l, node, node->count == 2 ? GES_OP_CREATE_RANGE : GES_OP_CREATE_RANGE_WITH_STEP, result);
        break;
    case GES_AST_RANDOM:
        lower_plain(l, node,
                    is_decimal(node->first) || is_decimal(node->last) ? GES_OP_RANDOM_TAKE_FLOAT : GES_OP_RANDOM_TAKE,
                    result);
        break;
    case GES_AST_SEEDED:
        ges_push_seed(l, node->first);
        ges_lower_into(l, node->last, result);
        ges_emit(l, GES_OP_RANDOM_POP);
        break;
    case GES_AST_DICE_ROLL:
        ges_emit_with(l, GES_OP_CREATE_DICE, result, NULL, NULL);
        ges_put_count(l, node->first->literal.integer);
        ges_put_count(l, node->last->literal.integer);
        break;
    case GES_AST_SERIES:
        ges_emit_with(l, GES_OP_CREATE_SERIES, result, NULL, NULL);
        ges_put_number(l, (uint64_t)node->immediate);
        break;
    case GES_AST_PATTERN: lower_pattern(l, node, result); break;
    case GES_AST_GENERATOR: ges_lower_generator(l, node, result); break;
    case GES_AST_COMBINED:
    case GES_AST_SELECTOR: ges_lower_pipeline(l, node, result); break;
    case GES_AST_ASM: ges_lower_asm(l, node, result); break;
    default: ges_emit_with(l, GES_OP_MOVE, result, ges_storage_of(l, node), NULL); break;
    }
}

void ges_lower_into(ges_lowering *l, ges_ast *node, ges_register *result) {
    if (ges_compilation_failed(l->c)) {
        return;
    }
    const ges_ast *outer = l->origin;
    l->origin = node;
    lower_kind(l, node, result);
    l->origin = outer;
}
