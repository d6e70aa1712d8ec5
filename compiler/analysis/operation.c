// Operators, intrinsics and the selectors that are one instruction. The runtime says which kinds and units result, and
// this file adds the items and fields of collections.
#include "analysis/analyzer.h"
#include "program/opcode_table.h"

static bool have_values(const ges_analyzer *a, size_t first) {
    for (size_t i = first; i < a->argument_count; i++) {
        if (a->arguments[i] == &ges_no_value) {
            return false;
        }
    }
    return true;
}

static void blame_operands(ges_analyzer *a, const ges_ast *node, const ges_problem *problem) {
    for (const ges_ast *operand = node->first; operand != NULL; operand = operand->next) {
        ges_blame_caller(a, node, problem, operand, GES_BLAME_IF_ODD);
    }
}

static void report_nothing(ges_analyzer *a, const ges_ast *node, size_t first) {
    size_t count = a->argument_count - first;
    const char *texts[3] = {"", "", ""};
    for (size_t i = 0; i < count && i < GES_COUNT_OF(texts); i++) {
        texts[i] = ges_describe(a, a->arguments[first + i]);
    }
    blame_operands(a, node,
                   ges_fail(a, node, GES_CODE_ANALYSIS_ALWAYS_NOTHING,
                            "Expected %s but found %.90s%s%.90s%s%.90s%s, which can only give nothing.",
                            count == 1 ? "an operand that this takes" : "operands that fit together", texts[0],
                            count == 2  ? " and "
                            : count > 2 ? ", "
                                        : "",
                            texts[1], count > 2 ? ", " : "", texts[2], count > 3 ? " and more" : ""));
}

/// What the table of opcodes says of a result, for operands that cannot be tried.
static const ges_inferred *unprobed(ges_analyzer *a, ges_opcode_id op, size_t first) {
    uint32_t shared_units = GES_ANY_UNIT;
    uint32_t kinds = 0;
    bool has_text = false;
    for (size_t i = first; i < a->argument_count; i++) {
        shared_units &= ges_numeric_units(a->arguments[i]);
        kinds |= a->arguments[i]->kinds;
        has_text |= a->arguments[i]->kinds == GES_IS_TEXT;
    }
    if (op == GES_OP_CREATE_VECTOR || op == GES_OP_CREATE_POINT) {
        return ges_kinds_in(a, op == GES_OP_CREATE_VECTOR ? GES_IS_VECTOR : GES_IS_POINT,
                            shared_units != 0 ? shared_units : GES_ANY_UNIT);
    }
    switch (ges_opcode_info_of(op)->result) {
    case GES_RESULT_TRUTH: return ges_plain(a, GES_IS_BOOLEAN);
    case GES_RESULT_WHOLE:
    case GES_RESULT_PLAIN: return ges_plain(a, GES_IS_NUMBER);
    case GES_RESULT_DEGREES: return ges_kinds_in(a, GES_IS_NUMBER, UINT32_C(1) << GES_UNIT_DEGREE);
    case GES_RESULT_ROUNDED:
    case GES_RESULT_LENGTH: return ges_kinds_in(a, GES_IS_NUMBER, GES_ANY_UNIT);
    default: break;
    }
    if (op == GES_OP_ADD && has_text) {
        return ges_plain(a, GES_IS_TEXT);
    }
    return kinds == GES_IS_NUMBER && ges_family_of(op) == GES_FAMILY_ARITHMETIC ? ges_kinds_in(a, kinds, GES_ANY_UNIT)
                                                                                : &ges_anything;
}

static const ges_inferred *pair_type(ges_analyzer *a, const char *first_name, const ges_inferred *first_type,
                                     const char *second_name, const ges_inferred *second_type) {
    size_t first = a->draft_count;
    ges_draft_member(a, GES_IS_MAP, ges_atom_of_string(a->c, first_name), first_type);
    ges_draft_member(a, GES_IS_MAP, ges_atom_of_string(a->c, second_name), second_type);
    return ges_finish_type(a, &(ges_inferred){.kinds = GES_IS_MAP}, first);
}

static const ges_inferred *result_items(ges_analyzer *a, ges_opcode_id op, const ges_inferred *left,
                                        const ges_inferred *right) {
    const uint32_t sequences = GES_IS_LIST | GES_IS_DICE;
    const ges_inferred *left_items = ges_item_types(a, ges_only(a, left, sequences));
    const ges_inferred *items = ges_either(a, left_items, ges_item_types(a, ges_only(a, right, sequences)));
    switch (op) {
    case GES_OP_ADD:
        // Either side may be the one item that is added.
        items = (left->kinds & sequences) != 0 ? ges_either(a, items, right) : items;
        return left->kinds != GES_IS_LIST ? ges_either(a, items, left) : items;
    case GES_OP_SUBTRACT:
    case GES_OP_INTERSECT: return left_items;
    case GES_OP_UNION: return items;
    case GES_OP_MULTIPLY: return ges_list_type(a, items);
    case GES_OP_ZIP: return pair_type(a, "left", ges_item_types(a, left), "right", ges_item_types(a, right));
    case GES_OP_KEYS_OF_MAP: return ges_plain(a, GES_IS_TEXT);
    case GES_OP_VALUES_OF_MAP: return ges_value_types(a, left);
    case GES_OP_ENTRIES_OF_MAP:
        return pair_type(a, "key", ges_plain(a, GES_IS_TEXT), "value", ges_value_types(a, left));
    default: return &ges_anything;
    }
}

static const ges_inferred *result_map(ges_analyzer *a, ges_opcode_id op, const ges_inferred *left,
                                      const ges_inferred *right) {
    const ges_inferred *map = ges_as_map(a, ges_only(a, left, GES_IS_KEYED));
    if (op == GES_OP_SUBTRACT) {
        return map;
    }
    return (right->kinds & ~(uint32_t)GES_IS_KEYED) == 0 ? ges_either(a, map, ges_as_map(a, right))
                                                         : ges_plain(a, GES_IS_MAP);
}

static const ges_inferred *type_of_outcome(ges_analyzer *a, ges_opcode_id op, const ges_probed *outcome, size_t first) {
    uint32_t kinds = outcome->kinds & ~(uint32_t)(GES_IS_LIST | GES_IS_MAP);
    uint32_t units = outcome->units;
    // Which operand wins depends on the values, and a percentage that is not finite is a number.
    for (size_t i = first;
         kinds != 0 && (op == GES_OP_MIN || op == GES_OP_MAX || op == GES_OP_CLAMP) && i < a->argument_count; i++) {
        kinds |= a->arguments[i]->kinds & (GES_IS_NUMERIC & ~(uint32_t)GES_IS_NUMBER);
        kinds |= a->arguments[i]->kinds & GES_IS_NUMBER;
        units |= (a->arguments[i]->kinds & GES_IS_NUMBER) != 0 ? a->arguments[i]->units & (units | GES_NO_UNIT) : 0;
    }
    if ((kinds & GES_IS_PERCENTAGE) != 0 && a->argument_count - first > 1) {
        kinds |= GES_IS_NUMBER;
        units |= GES_NO_UNIT;
    }
    const ges_inferred *type = ges_kinds_in(a, kinds, units);
    if ((outcome->kinds & (GES_IS_LIST | GES_IS_MAP)) != 0) {
        const ges_inferred *left = a->arguments[first];
        const ges_inferred *right = a->arguments[a->argument_count - 1];
        if ((outcome->kinds & GES_IS_LIST) != 0) {
            type = ges_either(a, type, ges_list_type(a, result_items(a, op, left, right)));
        }
        if ((outcome->kinds & GES_IS_MAP) != 0) {
            type = ges_either(a, type, result_map(a, op, left, right));
        }
    }
    return type;
}

/// The unit of a power depends on the exponent's value, so it needs a literal one.
static const ges_probed *probe_power(ges_analyzer *a, const ges_ast *node, size_t first) {
    const ges_instruction power = {.opcode = GES_OP_POWER};
    const ges_literal *literal = &node->last->literal;
    if (node->last->kind == GES_AST_LITERAL && literal->unit == GES_UNIT_NONE &&
        (literal->kind == GES_LITERAL_INTEGER || literal->kind == GES_LITERAL_FLOAT)) {
        double exponent = literal->kind == GES_LITERAL_INTEGER ? (double)literal->integer : literal->real;
        return ges_probe(a, power, a->arguments + first, 2, &exponent);
    }
    return (a->arguments[first]->units & ~GES_NO_UNIT) == 0 ? ges_probe(a, power, a->arguments + first, 2, NULL) : NULL;
}

static const ges_probed *probe(ges_analyzer *a, const ges_ast *node, ges_instruction instruction, size_t first) {
    size_t count = a->argument_count - first;
    return instruction.opcode == GES_OP_POWER
               ? probe_power(a, node, first)
               : ges_probe(a, instruction, count != 0 ? a->arguments + first : NULL, count, NULL);
}

const ges_inferred *ges_operate(ges_analyzer *a, const ges_ast *node, ges_instruction instruction, size_t first) {
    if (a->c->out_of_memory) {
        a->argument_count = first;
        return &ges_anything;
    }
    const ges_probed *outcome = probe(a, node, instruction, first);
    const ges_inferred *type = outcome != NULL ? type_of_outcome(a, instruction.opcode, outcome, first)
                                               : unprobed(a, instruction.opcode, first);
    // An operation that works only for an empty sum is a mistake.
    bool has_total = false;
    for (size_t i = first; outcome != NULL && i < a->argument_count; i++) {
        has_total |= a->arguments[i]->is_total;
        a->arguments[i] = ges_unless_empty(a, a->arguments[i]);
    }
    outcome = has_total ? probe(a, node, instruction, first) : outcome;
    if (have_values(a, first) && ges_fails_unless(a, node, outcome == NULL || outcome->gives_value)) {
        report_nothing(a, node, first);
    }
    a->argument_count = first;
    return has_total && outcome != NULL && (outcome->units & GES_NO_UNIT) == 0 ? ges_as_total(a, type) : type;
}

static const ges_inferred *operate_on_two(ges_analyzer *a, const ges_ast *node, ges_opcode_id op,
                                          const ges_inferred *left, const ges_inferred *right) {
    size_t first = a->argument_count;
    ges_push_argument(a, left);
    ges_push_argument(a, right);
    return ges_operate(a, node, (ges_instruction){.opcode = op}, first);
}

static const ges_inferred *infer_extremum(ges_analyzer *a, const ges_ast *node) {
    const ges_inferred *type = ges_infer(a, node->first);
    for (const ges_ast *next = ges_second(node); next != NULL; next = next->next) {
        const ges_inferred *operand = ges_infer(a, next);
        type = operate_on_two(a, node->count == 2 ? node : ges_verdict_on(a, node, next), node->op, type, operand);
    }
    return type;
}

static const ges_inferred *infer_logic(ges_analyzer *a, const ges_ast *node) {
    bool assumes = node->op == GES_OP_AND;
    a->guards++;
    if (assumes) {
        ges_assume(a, node->first);
    }
    for (const ges_ast *operand = assumes ? node->last : node->first; operand != NULL; operand = operand->next) {
        ges_check_truth(a, operand, ges_infer(a, operand));
    }
    if (assumes) {
        ges_stop_assuming(a, node->first);
    }
    a->guards--;
    return ges_plain(a, GES_IS_BOOLEAN);
}

/// `random` and ranges take numbers. A range drops their unit.
static const ges_inferred *infer_bounds(ges_analyzer *a, const ges_ast *node) {
    size_t first = ges_infer_arguments(a, node);
    bool is_range = node->kind == GES_AST_RANGE;
    bool are_numeric = true;
    uint32_t units = GES_ANY_UNIT;
    for (size_t i = first; i < a->argument_count; i++) {
        are_numeric &= (a->arguments[i]->kinds & GES_IS_NUMERIC) != 0;
        units &= ges_numeric_units(a->arguments[i]);
    }
    if (have_values(a, first) && ges_fails_unless(a, node, are_numeric && (is_range || units != 0))) {
        report_nothing(a, node, first);
    }
    a->argument_count = first;
    return is_range ? ges_plain(a, GES_IS_RANGE) : ges_kinds_in(a, GES_IS_NUMBER, units);
}

/// A part of a collection, or its items in another order. Most kinds give a list, and some their own kind.
static const ges_inferred *rearranged(ges_analyzer *a, const ges_ast *node) {
    const ges_inferred *source = ges_infer(a, node->first);
    for (const ges_ast *more = ges_second(node); more != NULL; more = more->next) {
        (void)ges_infer(a, more);
    }
    const ges_inferred *items = ges_iterate_type(a, node, node->first, source);
    if (node->op == GES_OP_ONE_RANDOM || items == &ges_anything) {
        return node->op == GES_OP_ONE_RANDOM || source->kinds != GES_IS_LIST ? items : source;
    }
    const ges_inferred *list = source != &ges_no_value ? ges_list_type(a, items) : source;
    uint32_t kept = source->kinds & (GES_IS_ITERABLE | GES_IS_SERIES) & ~(uint32_t)GES_IS_LIST;
    return ges_either(a, list, ges_kinds_in(a, kept | ((kept & GES_IS_TAG) != 0 ? GES_IS_TEXT : 0), source->units));
}

static const ges_inferred *infer_opcode(ges_analyzer *a, const ges_ast *node) {
    ges_opcode_id op = node->op;
    size_t first = ges_infer_arguments(a, node);
    if (a->c->out_of_memory || node->count == 0) {
        a->argument_count = first;
        return &ges_anything;
    }
    const ges_inferred *left = a->arguments[first];
    const ges_inferred *right = a->arguments[a->argument_count - 1];
    const ges_inferred *type = ges_plain(a, GES_IS_BOOLEAN);
    switch (op) {
    case GES_OP_DEFAULT: type = ges_either(a, left, right); break;
    case GES_OP_NOP:
    case GES_OP_PARSE_LITERAL:
        // A record's constructor may run, and send.
        a->effects++;
        type = &ges_anything;
        break;
    case GES_OP_SPLIT_TEXT: type = ges_list_type(a, ges_plain(a, GES_IS_TEXT)); break;
    case GES_OP_CHECK_NUMERIC:
    case GES_OP_CHECK_INTEGER:
    case GES_OP_CHECK_FRACTIONAL:
        ges_doubt(a, node->first);
        ges_note_of(a, a->visit->routine)->tests_types = true;
        break;
    case GES_OP_CHANCE:
        if (left != &ges_no_value &&
            ges_fails_unless(a, node,
                             (left->kinds & GES_IS_NUMERIC) != 0 && (ges_numeric_units(left) & GES_NO_UNIT) != 0)) {
            report_nothing(a, node, first);
        }
        break;
    default:
        if (ges_family_of(op) == GES_FAMILY_COMPARISON || op == GES_OP_CONTAINS) {
            ges_check_comparison(a, node, left, right);
        } else if (ges_opcode_info_of(op)->result != GES_RESULT_TRUTH) {
            if (op == GES_OP_UNION) {
                ges_check_new_keys(a, node->last, left);
            }
            return ges_operate(a, node, (ges_instruction){.opcode = op}, first);
        }
        break;
    }
    a->argument_count = first;
    return type;
}

const ges_inferred *ges_infer_operation(ges_analyzer *a, const ges_ast *node) {
    ges_opcode_id op = node->op;
    if (node->kind == GES_AST_EXTREMUM) {
        return infer_extremum(a, node);
    }
    if (node->kind == GES_AST_RANDOM || node->kind == GES_AST_RANGE) {
        return infer_bounds(a, node);
    }
    if (node->kind == GES_AST_BETWEEN) {
        const ges_inferred *value = ges_infer(a, node->first);
        for (const ges_ast *bound = ges_second(node); bound != NULL; bound = bound->next) {
            ges_check_order(a, ges_verdict_on(a, node, bound), value, ges_infer(a, bound));
        }
        return ges_plain(a, GES_IS_BOOLEAN);
    }
    if (ges_family_of(op) == GES_FAMILY_LOGIC && op != GES_OP_DEFAULT) {
        return infer_logic(a, node);
    }
    bool takes_sequence = ges_roles_of(&(ges_instruction){.opcode = op}).of[GES_WORD_X] == GES_ROLE_SEQUENCE;
    bool gives_items = ges_opcode_info_of(op)->result == GES_RESULT_COLLECTION || op == GES_OP_ONE_RANDOM;
    return takes_sequence && gives_items ? rearranged(a, node) : infer_opcode(a, node);
}
