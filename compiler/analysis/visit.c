// Follows each routine for the argument types that reach it. A routine has only so many visits: first exact ones, then
// some whose texts and tags are unknown, and at last one for any arguments. So the work is linear in the source.
#include <string.h>

#include "analysis/analyzer.h"

enum {
    EXACT_VISITS = 4,
    MOST_VISITS = 10,
    /// Calls can chain much deeper than the C stack should. One below this many nodes has an unknown result.
    DEEPEST_CALL = 96
};

void ges_push_argument(ges_analyzer *a, const ges_inferred *type) {
    if (GES_MAKE_ROOM(a->c, a->arguments, a->argument_capacity, a->argument_count)) {
        a->arguments[a->argument_count++] = type;
    }
}

size_t ges_infer_arguments(ges_analyzer *a, const ges_ast *node) {
    size_t first = a->argument_count;
    for (const ges_ast *child = node->first; child != NULL; child = child->next) {
        ges_push_argument(a, ges_infer(a, child));
    }
    return first;
}

void ges_bind_value(ges_analyzer *a, const ges_ast *binder, const ges_inferred *type) {
    ges_note *note = ges_note_of(a, binder);
    note->value = type;
    if (a->is_indexing) {
        note->seen = note->seen != NULL ? ges_either(a, note->seen, type) : type;
    }
}

static void bind_parameters(ges_analyzer *a, const ges_visit *visit) {
    const ges_inferred *const *argument = visit->arguments;
    for (const ges_ast *parameter = visit->routine->first->first; parameter != NULL; parameter = parameter->next) {
        ges_note_of(a, parameter)->is_parameter = true;
        ges_bind_value(a, parameter, ges_infer_cast(a, parameter, *argument++));
    }
}

static const ges_inferred *infer_field(ges_analyzer *a, const ges_ast *field) {
    const ges_ast *element = field->first != NULL && field->first->kind == GES_AST_TYPE ? field->first : NULL;
    const ges_inferred *value = ges_note_of(a, field)->value;
    bool has_verdict = false;
    const ges_inferred *fill = &ges_no_value;
    if ((field->flags & GES_AST_COMPUTED) != 0 || value == NULL) {
        value = (field->flags & GES_AST_COMPUTED) != 0 ? ges_infer(a, field->last) : &ges_anything;
    } else if ((field->flags & GES_AST_DEFAULTED) != 0 && element != NULL && element->op == GES_OP_EQUAL) {
        fill = ges_infer(a, field->last);
    } else if ((field->flags & GES_AST_DEFAULTED) != 0) {
        // The verdict is on the argument alone, which a default that fits would hide.
        (void)ges_infer_cast(a, field, value);
        value = ges_either(a, value, ges_infer(a, field->last));
        has_verdict = true;
    }
    a->muted += has_verdict;
    value = ges_infer_cast(a, field, value);
    a->muted -= has_verdict;
    if (element != NULL) {
        return ges_list_type(a, ges_infer_cast(a, element, ges_either(a, ges_item_types(a, value), fill)));
    }
    if ((field->flags & GES_AST_CLAMPED) != 0 && field->first != NULL) {
        ges_bind_value(a, field, value);
        size_t first = a->argument_count;
        ges_push_argument(a, value);
        ges_push_argument(a, ges_infer(a, field->first));
        ges_push_argument(a, ges_infer(a, ges_second(field)));
        a->muted++;
        value =
            ges_infer_cast(a, field, ges_operate(a, field->first, (ges_instruction){.opcode = GES_OP_CLAMP}, first));
        a->muted--;
    }
    return value;
}

static const ges_inferred *infer_record(ges_analyzer *a, const ges_visit *visit) {
    const ges_ast *record = visit->routine;
    const ges_inferred *const *argument = visit->arguments;
    for (ges_ast **input = record->routine->inputs; *input != NULL; input++) {
        ges_note *note = ges_note_of(a, *input);
        note->is_parameter = true;
        note->value = *argument++;
    }
    size_t first = a->draft_count;
    for (const ges_ast *field = record->first; field != NULL; field = field->next) {
        if (field->kind == GES_AST_FIELD) {
            const ges_inferred *type = infer_field(a, field);
            ges_bind_value(a, field, type);
            ges_draft_member(a, GES_IS_MAP, field->name, type);
        }
    }
    return ges_finish_type(a, &(ges_inferred){.kinds = GES_IS_RECORD, .name = record->name}, first);
}

static void run_visit(ges_analyzer *a, ges_visit *visit) {
    const ges_ast *routine = visit->routine;
    ges_visit *outer = a->visit;
    const uint32_t guards = a->guards;
    const uint32_t folds = a->folds;
    const uint32_t muted = a->muted;
    const uint32_t effects = a->effects;
    // A routine's own note holds a value while it runs, which tells a cycle of calls.
    ges_note_of(a, routine)->value = &ges_anything;
    a->visit = visit;
    a->guards = a->folds = a->muted = 0;
    a->depth++;
    const ges_inferred *result = &ges_no_value;
    if (routine->kind == GES_AST_RECORD) {
        result = infer_record(a, visit);
    } else {
        bind_parameters(a, visit);
        if (routine->kind == GES_AST_HANDLER) {
            ges_infer_statement(a, routine->last);
        } else {
            result = ges_infer(a, routine->last);
        }
    }
    visit->result = routine->kind == GES_AST_PREDICATE ? ges_plain(a, GES_IS_BOOLEAN) : result;
    visit->has_effect = a->effects != effects;
    ges_bind_value(a, routine, visit->result);
    ges_note_of(a, routine)->value = NULL;
    a->depth--;
    a->visit = outer;
    a->guards = guards;
    a->folds = folds;
    a->muted = muted;
    a->effects = effects;
}

/// Finds or adds the visit for the arguments on the stack, which it widens if there are too many. Null without memory.
static ges_visit *visit_for(ges_analyzer *a, ges_note *note, size_t first) {
    size_t count = a->argument_count - first;
    size_t size = count * sizeof(ges_inferred *);
    for (int widening = 0;; widening++) {
        int visits = 0;
        for (ges_visit *visit = note->visits; visit != NULL; visit = visit->next, visits++) {
            if (count == 0 || memcmp((const void *)visit->arguments, (const void *)(a->arguments + first), size) == 0) {
                return visit;
            }
        }
        if (widening == 2 || visits < (widening == 0 ? EXACT_VISITS : MOST_VISITS)) {
            break;
        }
        for (size_t i = first; i < a->argument_count; i++) {
            a->arguments[i] = widening == 0 ? ges_without_words(a, a->arguments[i]) : &ges_anything;
        }
    }
    ges_visit *visit = ges_compilation_allocate(a->c, 1, sizeof *visit + size);
    if (visit != NULL) {
        visit->routine = note->node;
        visit->next = note->visits;
        note->visits = visit;
        for (size_t i = 0; i < count; i++) {
            visit->arguments[i] = a->arguments[first + i];
        }
    }
    return visit;
}

const ges_inferred *ges_call_routine(ges_analyzer *a, const ges_ast *routine, size_t first, const ges_ast *site) {
    ges_note *note = ges_note_of(a, routine);
    ges_visit *visit = a->c->out_of_memory ? NULL : visit_for(a, note, first);
    a->argument_count = first;
    if (visit == NULL) {
        return &ges_anything;
    }
    note->has_other_callers |= site == NULL || (note->caller != NULL && note->caller != site);
    note->caller = site;
    if (site != NULL && a->muted == 0) {
        ges_push(a, &a->calls, site);
        ges_push(a, &a->calls, visit);
    }
    if (visit->result == NULL && routine->kind != GES_AST_HANDLER && note->value == NULL && a->depth < DEEPEST_CALL) {
        run_visit(a, visit);
    } else if (visit->result == NULL && !visit->is_queued) {
        visit->is_queued = true;
        ges_push(a, &a->queue, visit);
    }
    a->effects += visit->result == NULL || visit->has_effect;
    return visit->result != NULL ? visit->result : &ges_anything;
}

static void drain(ges_analyzer *a) {
    while (a->queue.count != 0 && !a->c->out_of_memory) {
        ges_visit *visit = a->queue.items[--a->queue.count];
        if (visit->result == NULL) {
            run_visit(a, visit);
        }
    }
}

const ges_inferred *ges_call_with_anything(ges_analyzer *a, const ges_ast *routine) {
    size_t first = a->argument_count;
    if (routine->kind == GES_AST_RECORD) {
        for (ges_ast **input = routine->routine->inputs; *input != NULL; input++) {
            ges_push_argument(a, &ges_anything);
        }
    } else {
        for (uint32_t i = 0; i < routine->first->count; i++) {
            ges_push_argument(a, &ges_anything);
        }
    }
    return ges_call_routine(a, routine, first, NULL);
}

/// Starts a handler with what reaches it from outside the program's own sends.
static void enter_handler(ges_analyzer *a, const ges_ast *handler) {
    const ges_atom *signature = ges_signature_atom(a->c, handler->name, handler->first);
    const ges_channel *channel = ges_channel_of(a, signature);
    const ges_declaration *event = ges_declaration_of(a, GES_DECLARATION_EVENT, signature);
    bool is_whole = (handler->flags & GES_AST_WHOLE_MESSAGE) != 0;
    if (is_whole || !channel->is_sent || channel->has_unseen_sender || (a->parses && a->forwards) ||
        (channel->is_sent_here && channel->handlers.count > GES_MOST_FOLLOWED_HANDLERS)) {
        (void)ges_call_with_anything(a, handler);
    }
    if (event != NULL && !is_whole) {
        size_t first = a->argument_count;
        for (size_t i = 0; i < event->parameter_count; i++) {
            ges_push_argument(a, ges_declared_type(a, &event->parameters[i], GES_ANY_UNIT));
        }
        (void)ges_call_routine(a, handler, first, NULL);
    }
}

void ges_visit_all(ges_analyzer *a) {
    for (const ges_ir_routine *handler = a->c->routines[GES_ROUTINE_HANDLER].first; handler != NULL;
         handler = handler->next) {
        enter_handler(a, handler->declaration);
        drain(a);
    }
    // What is left is started by the engine and by itself, or is never used.
    static const ges_routine_kind order[] = {GES_ROUTINE_HANDLER, GES_ROUTINE_FUNCTION, GES_ROUTINE_PREDICATE,
                                             GES_ROUTINE_RECORD};
    for (size_t i = 0; i < GES_COUNT_OF(order); i++) {
        for (const ges_ir_routine *routine = a->c->routines[order[i]].first; routine != NULL; routine = routine->next) {
            if (ges_note_of(a, routine->declaration)->visits == NULL) {
                (void)ges_call_with_anything(a, routine->declaration);
                drain(a);
            }
        }
    }
}
