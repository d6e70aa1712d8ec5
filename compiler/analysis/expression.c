// The types of expressions, apart from operations and selectors.
#include "analysis/analyzer.h"

const ges_inferred *ges_literal_type(ges_analyzer *a, const ges_literal *literal) {
    switch (literal->kind) {
    case GES_LITERAL_NOTHING: return &ges_no_value;
    case GES_LITERAL_FALSE:
    case GES_LITERAL_TRUE: return ges_plain(a, GES_IS_BOOLEAN);
    case GES_LITERAL_INTEGER:
    case GES_LITERAL_FLOAT: return ges_kinds_in(a, GES_IS_NUMBER, UINT32_C(1) << literal->unit);
    case GES_LITERAL_PERCENTAGE: return ges_plain(a, GES_IS_PERCENTAGE);
    case GES_LITERAL_TEXT: return ges_word_type(a, GES_IS_TEXT, literal->text);
    default: return ges_word_type(a, GES_IS_TAG, literal->text);
    }
}

void ges_doubt(ges_analyzer *a, const ges_ast *node) {
    while (node->kind == GES_AST_MEMBER || node->kind == GES_AST_INDEX) {
        node = node->first;
    }
    if (node->kind == GES_AST_NAME && node->target != NULL) {
        ges_note_of(a, node->target)->value = &ges_anything;
    }
}

const ges_inferred *ges_read_field(ges_analyzer *a, const ges_ast *node, const ges_ast *object_node,
                                   const ges_inferred *object, const ges_atom *name) {
    const ges_inferred *field = ges_field_type(a, object, name);
    if (object == &ges_no_value || !ges_fails_unless(a, node, field != NULL)) {
        return field != NULL ? field : &ges_no_value;
    }
    // A map may leave out a key that its reader can do without, and the engine may send a map with more.
    const ges_inferred *opened = ges_opened(a, object);
    bool is_map = (object->kinds & GES_IS_MAP) != 0;
    bool is_optional = (node->note & GES_NOTE_OPTIONAL) != 0;
    bool may_differ =
        !a->knows_events && a->visit->routine->kind == GES_AST_HANDLER && ges_stems_from_parameter(a, object_node);
    const ges_atom *typo = ges_meant_member(a, opened, GES_IS_MAP, name, true);
    bool is_plausible = is_map && (is_optional || may_differ);
    if (!ges_fails_unless(a, node, is_plausible && typo == NULL)) {
        return &ges_no_value;
    }
    bool items_have_it = object->kinds == GES_IS_LIST && ges_field_type(a, object->item, name) != NULL;
    ges_problem *problem =
        ges_fail(a, node, GES_CODE_ANALYSIS_UNKNOWN_FIELD, "Expected a field of %.110s but found '" GES_NAME "'%s.",
                 ges_describe(a, object), name->text, items_have_it ? "; take an item first, as with '[:first]'" : "");
    problem->span = node->kind == GES_AST_MEMBER ? ges_name_span(a, node) : node->span;
    ges_about(problem, GES_SYMBOL_VARIABLE, name->text)->hint = ges_meant_member(a, opened, GES_IS_MAP, name, false);
    if (!is_optional) {
        // With a near miss, the reader is as likely to be wrong, unless it works for another caller.
        ges_blame blame = is_map ? (typo != NULL ? GES_BLAME_IF_UNIQUE : GES_BLAME_IF_ALONE)
                                 : (typo != NULL ? GES_BLAME_NONE : GES_BLAME_IF_ODD);
        ges_blame_caller(a, node, problem, object_node, blame);
    }
    return &ges_no_value;
}

static const ges_inferred *infer_index(ges_analyzer *a, const ges_ast *node) {
    const ges_inferred *object = ges_infer(a, node->first);
    const ges_inferred *key = ges_infer(a, node->last);
    const ges_ast *written = node->last;
    if (written->kind == GES_AST_LITERAL && written->literal.kind >= GES_LITERAL_TEXT) {
        return ges_read_field(a, node, node->first, object, written->literal.text);
    }
    bool is_negative = written->kind == GES_AST_OPERATION && written->op == GES_OP_NEGATE &&
                       ges_is_integer_between(written->first, 0, INT64_MAX);
    if (is_negative || ges_is_integer_between(written, INT64_MIN, 0)) {
        if (ges_fails_unless(a, node, false)) {
            ges_fail(a, node, GES_CODE_ANALYSIS_ALWAYS_NOTHING,
                     "Expected an index from 1 on but found one that gives nothing; the last item is '[:last]'.")
                ->span = written->span;
        }
        return &ges_no_value;
    }
    if (object == &ges_no_value || key == &ges_no_value) {
        return &ges_no_value;
    }
    const uint32_t built_in = GES_IS_SPATIAL | GES_IS_MESSAGE | GES_IS_HANDLER;
    uint32_t by_position = (key->kinds & GES_IS_NUMBER) != 0 ? GES_IS_ITERABLE & ~(uint32_t)GES_IS_KEYED : 0;
    uint32_t by_name = (key->kinds & GES_IS_WORD) != 0 ? GES_IS_KEYED | built_in : 0;
    if (ges_fails_unless(a, node, (object->kinds & (by_position | by_name)) != 0)) {
        ges_blame_caller(a, node,
                         ges_fail(a, node, GES_CODE_ANALYSIS_ALWAYS_NOTHING,
                                  "Expected a list with a number, or a map with a text or tag, but found %.110s with "
                                  "%.110s, which gives nothing.",
                                  ges_describe(a, object), ges_describe(a, key)),
                         node->first, GES_BLAME_IF_ALONE);
    }
    if ((object->kinds & by_name & built_in) != 0) {
        return &ges_anything;
    }
    return ges_item_types(a, ges_only(a, object, by_position | by_name));
}

void ges_check_new_keys(ges_analyzer *a, const ges_ast *map, const ges_inferred *known) {
    if (map->kind != GES_AST_MAP) {
        return;
    }
    known = ges_opened(a, known);
    uint32_t is_written = ges_new_mark(a->c);
    for (const ges_ast *entry = map->first; entry != NULL; entry = entry->next) {
        entry->label->mark = is_written;
    }
    for (const ges_ast *entry = map->first; entry != NULL; entry = entry->next) {
        const ges_atom *meant = ges_find_member(known, GES_IS_MAP, entry->label) == NULL
                                    ? ges_meant_member(a, known, GES_IS_MAP, entry->label, true)
                                    : NULL;
        if (meant != NULL && meant->mark != is_written && a->muted == 0) {
            ges_problem *problem = ges_warn(a, GES_CODE_ANALYSIS_UNKNOWN_FIELD, ges_labelled_span(entry),
                                            "Expected a field of %.110s but found '" GES_NAME "'.",
                                            ges_describe(a, known), entry->label->text);
            ges_about(problem, GES_SYMBOL_VARIABLE, entry->label->text)->hint = meant;
        }
    }
}

/// The rows of a table mostly have the same keys, so a near miss is checked against the row before, or else the next.
static void check_rows(ges_analyzer *a, const ges_ast *table, size_t first) {
    size_t count = a->argument_count - first;
    if (count < 2) {
        return;
    }
    const ges_inferred *const *rows = a->arguments + first;
    const ges_ast *row = table->first;
    for (size_t i = 0; i < count; i++, row = row->next) {
        const ges_inferred *neighbour = rows[i != 0 ? i - 1 : 1];
        const ges_inferred *witness = rows[count == 2 ? 1 - i : i == 0 ? 2 : i + 1 < count ? i + 1 : i - 2];
        for (const ges_ast *entry = row->first; row->kind == GES_AST_MAP && entry != NULL; entry = entry->next) {
            if (ges_find_member(neighbour, GES_IS_MAP, entry->label) == NULL &&
                ges_find_member(witness, GES_IS_MAP, entry->label) == NULL) {
                ges_check_new_keys(a, row, neighbour);
                break;
            }
        }
    }
}

static const ges_inferred *infer_collection(ges_analyzer *a, const ges_ast *node) {
    size_t first = ges_infer_arguments(a, node);
    check_rows(a, node, first);
    const ges_inferred *items = &ges_no_value;
    size_t first_field = a->draft_count;
    uint32_t mark = ges_new_mark(a->c);
    bool repeats = false;
    const ges_ast *entry = node->first;
    for (size_t i = first; i < a->argument_count; i++, entry = entry->next) {
        if (node->kind == GES_AST_LIST) {
            items = ges_either(a, items, a->arguments[i]);
        } else {
            repeats |= entry->label->mark == mark;
            entry->label->mark = mark;
            ges_draft_member(a, GES_IS_MAP, entry->label, a->arguments[i]);
        }
    }
    a->argument_count = first;
    if (repeats) {
        a->draft_count = first_field;
        return ges_plain(a, GES_IS_MAP);
    }
    return node->kind == GES_AST_LIST ? ges_list_type(a, items)
                                      : ges_finish_type(a, &(ges_inferred){.kinds = GES_IS_MAP}, first_field);
}

static const ges_inferred *infer_choice(ges_analyzer *a, const ges_ast *node) {
    const ges_inferred *type = &ges_no_value;
    a->guards++;
    for (const ges_ast *condition = node->first; condition != node->last; condition = condition->next->next) {
        ges_assume(a, condition);
        type = ges_either(a, type, ges_infer(a, condition->next));
        ges_stop_assuming(a, condition);
    }
    type = ges_either(a, type, ges_infer(a, node->last));
    a->guards--;
    return type;
}

static const ges_inferred *infer_call(ges_analyzer *a, const ges_ast *node) {
    size_t first = ges_infer_arguments(a, node);
    const ges_ast *target = node->target;
    if (target == NULL || target->routine == NULL || target->first->count != node->count) {
        a->argument_count = first;
        a->effects += target == NULL;
        return target != NULL && target->routine == NULL ? ges_plain(a, GES_IS_MESSAGE) : &ges_anything;
    }
    const ges_inferred *result = ges_call_routine(a, target, first, node);
    // A predicate may be what tells the kinds apart.
    if (target->kind == GES_AST_PREDICATE && ges_note_of(a, target)->tests_types) {
        for (const ges_ast *argument = node->first; argument != NULL; argument = argument->next) {
            ges_doubt(a, argument);
        }
    }
    return result;
}

static const ges_inferred *construct_record(ges_analyzer *a, const ges_ast *node) {
    size_t given = ges_infer_arguments(a, node);
    if (ges_is_too_wide(node->target)) {
        a->argument_count = given;
        return ges_custom_type(a, node->target->name, GES_ANY_UNIT);
    }
    const ges_ast *argument = node->first;
    for (size_t i = given; i < a->argument_count; i++, argument = argument->next) {
        if (argument->partner != NULL) {
            ges_note_of(a, argument->partner)->given = a->arguments[i];
        }
    }
    a->argument_count = given;
    for (ges_ast **input = node->target->routine->inputs; *input != NULL; input++) {
        ges_note *note = ges_note_of(a, *input);
        ges_push_argument(a, note->given != NULL ? note->given : &ges_no_value);
        note->given = NULL;
    }
    return ges_call_routine(a, node->target, given, node);
}

static const ges_inferred *construct(ges_analyzer *a, const ges_ast *node) {
    ges_type_form form = node->type.form;
    if (form == GES_TYPE_FORM_CUSTOM) {
        return node->target != NULL ? construct_record(a, node) : ges_infer_external(a, node);
    }
    size_t first = ges_infer_arguments(a, node);
    if (form == GES_TYPE_FORM_VECTOR || form == GES_TYPE_FORM_POINT) {
        ges_instruction instruction = {.opcode =
                                           form == GES_TYPE_FORM_VECTOR ? GES_OP_CREATE_VECTOR : GES_OP_CREATE_POINT,
                                       .x = (uint16_t)node->immediate};
        return ges_operate(a, node, instruction, first);
    }
    a->argument_count = first;
    a->forwarded.has_any_tag |= form == GES_TYPE_FORM_MESSAGE;
    return ges_kind_of_form(form) != 0 ? ges_kinds_in(a, ges_kind_of_form(form), GES_ANY_UNIT) : &ges_anything;
}

/// `asm`, and broken text. What is sound inside still has types and may send messages.
static const ges_inferred *infer_unknown(ges_analyzer *a, const ges_ast *node) {
    a->muted++;
    for (const ges_ast *child = node->first; child != NULL; child = child->next) {
        ges_infer_statement(a, child);
    }
    a->muted--;
    a->effects++;
    return &ges_anything;
}

static const ges_inferred *infer_node(ges_analyzer *a, const ges_ast *node) {
    const ges_inferred *type = NULL;
    switch (node->kind) {
    case GES_AST_LITERAL: return ges_literal_type(a, &node->literal);
    case GES_AST_NAME:
        type = node->target != NULL ? ges_note_of(a, node->target)->value : NULL;
        return type != NULL ? type : &ges_anything;
    case GES_AST_OPERATION:
    case GES_AST_EXTREMUM:
    case GES_AST_BETWEEN:
    case GES_AST_RANDOM:
    case GES_AST_RANGE:
    case GES_AST_PATTERN: return ges_infer_operation(a, node);
    case GES_AST_CHOICE: return infer_choice(a, node);
    case GES_AST_CAST: return ges_infer_cast(a, node, ges_infer(a, node->first));
    case GES_AST_TYPE_TEST:
        (void)ges_infer(a, node->first);
        if (node->type.form != GES_TYPE_FORM_NOTHING) {
            ges_doubt(a, node->first);
            ges_note_of(a, a->visit->routine)->tests_types = true;
        }
        return ges_plain(a, GES_IS_BOOLEAN);
    case GES_AST_MEMBER: return ges_read_field(a, node, node->first, ges_infer(a, node->first), node->name);
    case GES_AST_INDEX: return infer_index(a, node);
    case GES_AST_LIST:
    case GES_AST_MAP: return infer_collection(a, node);
    case GES_AST_CALL:
    case GES_AST_PREDICATE_TEST: return infer_call(a, node);
    case GES_AST_EXTENSION: return ges_infer_extension(a, node);
    case GES_AST_CONSTRUCTOR: return construct(a, node);
    case GES_AST_MESSAGE: return ges_infer_message(a, node, &ges_anything);
    case GES_AST_HANDLER_LITERAL: return ges_plain(a, GES_IS_HANDLER);
    case GES_AST_SEND: return ges_infer_send(a, node);
    case GES_AST_CANCEL:
        a->argument_count = ges_infer_arguments(a, node);
        a->effects++;
        return ges_plain(a, GES_IS_BOOLEAN);
    case GES_AST_SEEDED:
        (void)ges_infer(a, node->first);
        if (node->last->kind != GES_AST_BLOCK) {
            return ges_infer(a, node->last);
        }
        ges_infer_statement(a, node->last);
        a->effects++;
        return &ges_no_value;
    case GES_AST_DICE_ROLL: return ges_plain(a, GES_IS_DICE);
    case GES_AST_SERIES: return ges_plain(a, GES_IS_SERIES);
    case GES_AST_COMBINED: return ges_infer_combined(a, node);
    case GES_AST_GENERATOR: return ges_infer_generator(a, node);
    case GES_AST_SELECTOR: return ges_infer_selector(a, node);
    default: return infer_unknown(a, node);
    }
}

const ges_inferred *ges_infer(ges_analyzer *a, const ges_ast *node) {
    ges_arena_read_ahead(node);
    a->depth++;
    const ges_inferred *type = infer_node(a, node);
    a->depth--;
    if (a->is_indexing) {
        ges_note *note = ges_note_of(a, node);
        note->seen = note->seen != NULL ? ges_either(a, note->seen, type) : type;
    }
    return type;
}
