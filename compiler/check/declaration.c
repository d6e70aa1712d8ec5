// Collects the unit's declarations, checks each, and puts the problems in the order that the language defines.
#include <string.h>

#include "base/sort.h"
#include "check/check.h"
#include "check/checker.h"
#include "check/types.h"
#include "core/call_graph.h"

#define MAX_SUGGESTIONS 50

/// Repeated declarations are reported in these groups.
enum {
    REPEATED_CONSTANTS,
    REPEATED_TYPES,
    REPEATED_PREDICATES,
    REPEATED_FUNCTIONS,
    CONFLICTS,
    GROUP_COUNT
};

static bool add_routine(ges_compilation *c, ges_ast *declaration, ges_routine_kind kind) {
    ges_ir_routine *routine = ges_compilation_allocate(c, 1, sizeof *routine);
    if (routine == NULL) {
        return false;
    }
    routine->kind = kind;
    routine->declaration = declaration;
    routine->id = kind == GES_ROUTINE_HANDLER ? declaration->name->handler_count++ : c->routines[kind].count;
    *(c->routines[kind].last != NULL ? &c->routines[kind].last->next : &c->routines[kind].first) = routine;
    c->routines[kind].last = routine;
    c->routines[kind].count++;
    declaration->routine = routine;
    return true;
}

static void report_repeat(ges_compilation *c, const char *code, const ges_ast *node, ges_symbol_kind kind,
                          const char *name, const char *other) {
    ges_about(ges_complain(c, code, node->span, "Expected a new name but found '" GES_NAME "', which %s has already.",
                           name, other),
              kind, node->name->text);
}

static void collect_constant(ges_compilation *c, ges_ast *node, ges_problem_list *groups) {
    if (node->name->constant == NULL) {
        node->name->constant = node;
        return;
    }
    c->problems = &groups[REPEATED_CONSTANTS];
    report_repeat(c, GES_CODE_VALIDATE_DUPLICATE_CONSTANT, node, GES_SYMBOL_GLOBAL_DEFINITION, node->name->text,
                  "another constant");
}

static void collect_record(ges_compilation *c, ges_ast *node, ges_problem_list *groups) {
    ges_ast **inputs = ges_compilation_allocate(c, (size_t)node->count + 1, sizeof(ges_ast *));
    if (!add_routine(c, node, GES_ROUTINE_RECORD)) {
        return;
    }
    node->routine->inputs = inputs;
    ges_ast **positional = &node->routine->first_positional;
    for (ges_ast *field = node->first; field != NULL; field = field->next) {
        ges_atom *key = ges_field_key(c, node, field->name);
        key->field = key->field == NULL ? field : key->field;
        if ((field->flags & GES_AST_COMPUTED) != 0) {
            continue;
        }
        *inputs++ = field;
        if (field->label == NULL) {
            *positional = field;
            positional = &field->target;
        }
    }
    if (node->name->record == NULL && ges_catalog_find_type(c->catalog, node->name->text) == NULL) {
        node->name->record = node;
        return;
    }
    c->problems = &groups[REPEATED_TYPES];
    report_repeat(c, GES_CODE_VALIDATE_DUPLICATE_TYPE, node, GES_SYMBOL_TYPE, node->name->text,
                  node->name->record != NULL ? "another record" : "an external type");
}

static void collect_callable(ges_compilation *c, ges_ast *node, ges_problem_list *groups) {
    bool predicate = node->kind == GES_AST_PREDICATE;
    if (!add_routine(c, node, predicate ? GES_ROUTINE_PREDICATE : GES_ROUTINE_FUNCTION)) {
        return;
    }
    node->known = predicate ? (ges_static_type){.possible = GES_MAY_TRUTH} : ges_unknown_type();
    ges_atom *name = node->name;
    ges_atom *signature = ges_signature_atom(c, name, node->first);
    node->routine->signature = signature;
    if (name->callable != NULL && name->callable->kind != node->kind) {
        c->problems = &groups[CONFLICTS];
        report_repeat(c, GES_CODE_VALIDATE_PREDICATE_FUNCTION_CONFLICT, node, GES_SYMBOL_GLOBAL_DEFINITION, name->text,
                      predicate ? "a function" : "a predicate");
    }
    if (signature->callable != NULL && signature->callable->kind == node->kind) {
        c->problems = &groups[predicate ? REPEATED_PREDICATES : REPEATED_FUNCTIONS];
        report_repeat(c, predicate ? GES_CODE_VALIDATE_DUPLICATE_PREDICATE : GES_CODE_VALIDATE_DUPLICATE_FUNCTION, node,
                      predicate ? GES_SYMBOL_PREDICATE : GES_SYMBOL_FUNCTION, signature->text,
                      predicate ? "another predicate" : "another function");
        return;
    }
    signature->callable = node;
    name->callable = name->callable == NULL ? node : name->callable;
    if (predicate && node->first->count == 1) {
        name->unary = node;
        name->unary_count++;
    }
}

static void collect_declarations(ges_compilation *c) {
    ges_problem_list groups[GROUP_COUNT] = {{NULL, NULL}};
    for (uint32_t i = 0; i < c->source_count; i++) {
        for (ges_ast *node = c->sources[i].declarations->first; node != NULL; node = node->next) {
            switch (node->kind) {
            case GES_AST_CONSTANT: collect_constant(c, node, groups); break;
            case GES_AST_RECORD: collect_record(c, node, groups); break;
            case GES_AST_HANDLER: add_routine(c, node, GES_ROUTINE_HANDLER); break;
            case GES_AST_ERROR: break;
            default: collect_callable(c, node, groups); break;
            }
        }
    }
    c->problems = &c->reported;
    for (int group = 0; group < GROUP_COUNT; group++) {
        ges_problems_join(c->problems, &groups[group]);
    }
}

static void chain_routines(ges_compilation *c) {
    ges_ir_routine **link = &c->first_bound;
    for (int kind = 0; kind < GES_ROUTINE_KIND_COUNT; kind++) {
        for (ges_ir_routine *routine = c->routines[kind].first; routine != NULL; routine = routine->next) {
            *link = routine;
            link = &routine->next_bound;
        }
    }
}

static void note_calls(ges_compilation *c, ges_ir_routine *routine, const ges_ast *node) {
    const ges_ast *callable = node->kind == GES_AST_CALL ? ges_find_callable(c, node) : NULL;
    ges_arena_read_ahead(node);
    if (callable != NULL) {
        ges_note_call(c, routine, callable->routine, node->span);
    }
    for (const ges_ast *child = node->first; child != NULL; child = child->next) {
        note_calls(c, routine, child);
    }
}

/// Checks the type of a parameter, a field or a field's elements. A parameter may name a type that only a message
/// brings.
static void check_declared_type(ges_checker *k, ges_ast *node) {
    const ges_type_reference *type = &node->type;
    bool unknown = type->form == GES_TYPE_FORM_CUSTOM && node->kind != GES_AST_BINDER && type->name->record == NULL &&
                   !type->name->doubtful && ges_catalog_find_type(k->c->catalog, type->name->text) == NULL;
    ges_problem *problem = NULL;
    if (type->form == GES_TYPE_FORM_UNKNOWN_QUANTITY) {
        problem = ges_complain(k->c, GES_CODE_VALIDATE_INVALID_TYPE_CONSTRUCTOR, node->span, GES_UNKNOWN_UNIT_MESSAGE,
                               type->name->text);
    } else if (ges_require_type_name(k, node) && unknown) {
        problem = ges_complain(k->c, GES_CODE_VALIDATE_INVALID_TYPE_CONSTRUCTOR, node->span,
                               "Expected a built-in type, a record or an external type but found ':" GES_NAME "'.",
                               type->name->text);
        problem->hint = ges_near_name(k, type->name, GES_NAMES_TYPE);
    }
    if (problem != NULL) {
        ges_about(problem, GES_SYMBOL_TYPE, ges_type_symbol(type));
    }
}

static void bind_parameters(ges_checker *k, const ges_ast *declaration, const char *repeat_code, ges_symbol_kind kind) {
    for (ges_ast *parameter = declaration->first->first; parameter != NULL; parameter = parameter->next) {
        ges_require_plain_name(k, parameter->label, parameter->span, kind, declaration->name);
        if (parameter->name->local != NULL) {
            ges_about_source(ges_complain(k->c, repeat_code, parameter->span,
                                          "Expected each parameter of '" GES_NAME "' once but found '" GES_NAME
                                          "' again.",
                                          declaration->name->text, parameter->name->text),
                             kind, declaration->name->text);
        }
        check_declared_type(k, parameter);
        parameter->known = ges_cast_type(&parameter->type, ges_unknown_type());
        ges_bind(k, parameter);
    }
}

static void check_record(ges_checker *k, const ges_ast *record) {
    ges_require_type_name(k, record);
    for (ges_ast *field = record->first; field != NULL; field = field->next) {
        ges_require_plain_name(k, field->name, field->span, GES_SYMBOL_VARIABLE, field->name);
        check_declared_type(k, field);
        if (field->first != NULL && field->first->kind == GES_AST_TYPE) {
            check_declared_type(k, field->first);
        }
        // A field is visible from the start, but has its type only once its turn has come.
        field->known = ges_unknown_type();
        if ((field->flags & GES_AST_COMPUTED) == 0) {
            ges_declare(k, field, field);
        }
    }
    for (ges_ast *field = record->first; field != NULL; field = field->next) {
        field->known = ges_cast_type(&field->type, ges_unknown_type());
        for (ges_ast *part = field->first; part != NULL; part = part->next) {
            ges_check_node(k, part);
        }
        if ((field->flags & GES_AST_COMPUTED) != 0) {
            ges_declare(k, field, field);
        }
    }
}

static void check_callable(ges_checker *k, ges_ast *node) {
    ges_symbol_kind kind = node->kind == GES_AST_PREDICATE ? GES_SYMBOL_PREDICATE : GES_SYMBOL_FUNCTION;
    ges_ast *body = node->last;
    ges_require_plain_name(k, node->name, node->span, kind, node->name);
    bind_parameters(k, node, GES_CODE_VALIDATE_DUPLICATE_DEFINITION_PARAMETER, kind);
    ges_check_node(k, body);
    if (node->kind == GES_AST_FUNCTION) {
        node->known = body->known;
    } else if (body->kind != GES_AST_ASM && !body->known.doubtful && !ges_is_only(body->known, GES_MAY_TRUTH)) {
        ges_about(ges_complain(k->c, GES_CODE_VALIDATE_INVALID_PREDICATE, body->span,
                               "Expected the predicate '" GES_NAME
                               "' to give a boolean or nothing but found a value that may be "
                               "something else; compare it, or write 'as :Boolean'.",
                               node->name->text),
                  kind, node->name->text);
    }
}

static void check_handler(ges_checker *k, const ges_ast *node) {
    const char *rule = NULL;
    if (ges_atom_is(node->name, "undeliverable") && (node->flags & GES_AST_WHOLE_MESSAGE) == 0) {
        rule = "Expected 'on undeliverable as name' but found no 'as'.";
    } else if (ges_atom_is(node->name, "initialization") &&
               node->first->count + ges_second(node)->count + ges_third(node)->count > 0) {
        rule = "Expected a plain 'on initialization' but found a parameter or a tag filter.";
    }
    if (rule != NULL) {
        ges_about_source(ges_complain(k->c, GES_CODE_VALIDATE_INVALID_MESSAGE_CASE, node->span, "%s", rule),
                         GES_SYMBOL_HANDLER, node->name->text);
    }
    ges_check_filter(k, ges_second(node), ges_third(node));
    bind_parameters(k, node, GES_CODE_VALIDATE_DUPLICATE_HANDLER_PARAMETER, GES_SYMBOL_HANDLER);
    for (ges_ast *statement = node->last->first; statement != NULL; statement = statement->next) {
        ges_check_node(k, statement);
    }
}

static void check_routine(void *checker, ges_ir_routine *routine) {
    ges_checker *k = checker;
    k->routine = routine;
    k->c->problems = &routine->problems;
    ges_scope_enter(k);
    switch (routine->kind) {
    case GES_ROUTINE_HANDLER: check_handler(k, routine->declaration); break;
    case GES_ROUTINE_RECORD: check_record(k, routine->declaration); break;
    default: check_callable(k, routine->declaration); break;
    }
    ges_scope_leave(k);
    GES_ASSERT(k->scope == 0 && k->locals == NULL);
    k->c->problems = &k->c->reported;
}

/// Routines are checked callees first, so each keeps its own problems until they can be put in order here.
static void report_in_order(ges_compilation *c, const ges_unit_source *source) {
    static const ges_ast_kind order[] = {GES_AST_RECORD, GES_AST_PREDICATE, GES_AST_FUNCTION, GES_AST_HANDLER};
    for (size_t i = 0; i < GES_COUNT_OF(order); i++) {
        for (const ges_ast *node = source->declarations->first; node != NULL; node = node->next) {
            if (node->kind == order[i]) {
                ges_problems_join(c->problems, &node->routine->problems);
            }
        }
    }
}

/// By position. At one position shadowing comes last, and the rest as they were found.
static bool precedes(const void *left, const void *right) {
    const ges_problem *first = left;
    const ges_problem *second = right;
    if (ges_span_position(first->span) != ges_span_position(second->span)) {
        return ges_span_position(first->span) < ges_span_position(second->span);
    }
    bool first_shadows = strcmp(first->code, GES_CODE_VALIDATE_SHADOWED_VARIABLE) == 0;
    bool second_shadows = strcmp(second->code, GES_CODE_VALIDATE_SHADOWED_VARIABLE) == 0;
    return first_shadows != second_shadows ? second_shadows : first->number < second->number;
}

static void put_source_problems_first(ges_compilation *c) {
    void **own = c->reported.first != NULL ? ges_compilation_allocate(c, c->problem_count, sizeof *own) : NULL;
    if (own == NULL) {
        return;
    }
    size_t count = 0;
    ges_problem_list rest = {NULL, NULL};
    while (c->reported.first != NULL) {
        ges_problem *problem = c->reported.first;
        c->reported.first = problem->next;
        problem->next = NULL;
        if (problem->within_source) {
            own[count++] = problem;
        } else {
            ges_problems_join(&rest, &(ges_problem_list){problem, problem});
        }
    }
    c->reported.last = NULL;
    ges_sort_pointers(own, count, precedes);
    for (size_t i = 0; i < count; i++) {
        ges_problems_join(&c->reported, &(ges_problem_list){own[i], own[i]});
    }
    ges_problems_join(&c->reported, &rest);
}

/// The code has nothing to do with the cause, but it is the one that the specification gives.
static void settle_module(ges_compilation *c) {
    for (uint32_t i = 0; i < c->source_count && !ges_compilation_failed(c); i++) {
        const ges_unit_source *source = &c->sources[i];
        if (c->module == NULL) {
            c->module = source->module;
        } else if (source->module != NULL && source->module != c->module) {
            ges_about(ges_complain(c, GES_CODE_VALIDATE_INVALID_IDENTIFIER_CASE, source->module_span,
                                   "Expected one module for all sources of a program but found '" GES_NAME
                                   "' after '" GES_NAME
                                   "'; give them the same 'module' line, or compile each on its own.",
                                   source->module->text, c->module->text),
                      GES_SYMBOL_GLOBAL_DEFINITION, source->module->text);
        }
    }
}

void ges_check(ges_compilation *c) {
    collect_declarations(c);
    if (c->out_of_memory) {
        return;
    }
    chain_routines(c);
    // A call has the type of its function's body, so that is checked first. Cycles are reported after lowering.
    for (ges_ir_routine *routine = c->first_bound; routine != NULL; routine = routine->next_bound) {
        note_calls(c, routine, routine->declaration);
    }
    ges_checker checker = {.c = c, .suggestions_left = MAX_SUGGESTIONS};
    ges_visit_callees_first(c, check_routine, &checker);
    for (uint32_t i = 0; i < c->source_count; i++) {
        report_in_order(c, &c->sources[i]);
    }
    put_source_problems_first(c);
    settle_module(c);
}
