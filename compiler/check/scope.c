// Lexical scopes, naming rules and suggestions. A name's atom points at its innermost binding, and each binding at the
// one that it hides, so a lookup is one load and leaving a scope undoes only what that scope bound.
#include <string.h>

#include "check/checker.h"

void ges_scope_enter(ges_checker *k) {
    k->scope++;
}

void ges_scope_leave(ges_checker *k) {
    GES_ASSERT(k->scope > 0);
    for (; k->locals != NULL && k->locals->scope == k->scope; k->locals = k->locals->below) {
        GES_ASSERT(k->locals->binder->name->local == k->locals);
        k->locals->binder->name->local = k->locals->hidden;
    }
    k->scope--;
}

void ges_bind(ges_checker *k, ges_ast *binder) {
    ges_local *local = ges_compilation_allocate(k->c, 1, sizeof *local);
    if (local != NULL) {
        *local = (ges_local){binder, k->scope, binder->name->local, k->locals};
        binder->name->local = local;
        k->locals = local;
    }
}

ges_problem *ges_about_source(ges_problem *problem, ges_symbol_kind kind, const char *symbol) {
    problem->within_source = true;
    return ges_about(problem, kind, symbol);
}

void ges_declare(ges_checker *k, ges_ast *binder, const ges_ast *construct) {
    ges_compilation *c = k->c;
    const ges_local *visible = binder->name->local;
    const char *name = binder->name->text;
    if (visible != NULL && visible->scope == k->scope) {
        ges_about_source(ges_complain(c, GES_CODE_VALIDATE_DUPLICATE_VARIABLE, binder->span,
                                      "Expected a new name but found '" GES_NAME
                                      "', which this scope declares already; a binding "
                                      "never changes.",
                                      name),
                         GES_SYMBOL_VARIABLE, name);
    } else if (visible != NULL) {
        ges_about_source(ges_complain(c, GES_CODE_VALIDATE_SHADOWED_VARIABLE, construct->span,
                                      "Expected a new name but found '" GES_NAME
                                      "', which would hide a binding of an enclosing scope.",
                                      name),
                         GES_SYMBOL_VARIABLE, name);
    }
    ges_bind(k, binder);
}

void ges_require_plain_name(ges_checker *k, const ges_atom *name, ges_source_span span, ges_symbol_kind kind,
                            const ges_atom *symbol) {
    if (name != NULL && strchr(name->text, '_') != NULL) {
        ges_about_source(ges_complain(k->c, GES_CODE_VALIDATE_INVALID_IDENTIFIER_CASE, span,
                                      "Expected a name of letters and digits but found '" GES_NAME
                                      "'; only a variable may end in a suffix such as '_1'.",
                                      name->text),
                         kind, symbol->text);
    }
}

bool ges_require_type_name(ges_checker *k, const ges_ast *node) {
    const ges_type_reference *type = &node->type;
    const char *advice = NULL;
    if (type->form == GES_TYPE_FORM_RECORD) {
        advice = "it only constructs data, so name the record instead";
    } else if (type->form == GES_TYPE_FORM_CUSTOM &&
               (ges_atom_is(type->name, "Integer") || ges_atom_is(type->name, "Float"))) {
        advice = "convert with 'as :Number', and test with 'is integer' or 'is fractional'";
    } else {
        return true;
    }
    ges_about(ges_complain(k->c, GES_CODE_VALIDATE_INVALID_TYPE_CONSTRUCTOR, node->span,
                           "Expected a type but found ':%s'; %s.", type->name->text, advice),
              GES_SYMBOL_TYPE, ges_type_symbol(type))
        ->within_source = type->form == GES_TYPE_FORM_CUSTOM;
    return false;
}

static void consider_declarations(const ges_compilation *c, ges_suggestion *suggestion, unsigned classes) {
    for (uint32_t i = 0; i < c->source_count; i++) {
        for (const ges_ast *node = c->sources[i].declarations->first; node != NULL; node = node->next) {
            if ((node->kind == GES_AST_CONSTANT && (classes & GES_NAMES_CONSTANT) != 0) ||
                (node->kind == GES_AST_RECORD && (classes & GES_NAMES_TYPE) != 0) ||
                ((node->kind == GES_AST_PREDICATE || node->kind == GES_AST_FUNCTION) &&
                 (classes & GES_NAMES_CALLABLE) != 0)) {
                ges_suggestion_consider(suggestion, node->name);
            }
        }
    }
}

static void consider_catalog(ges_compilation *c, ges_suggestion *suggestion, unsigned classes) {
    const ges_catalog_definition *catalog = ges_catalog_describe(c->catalog);
    for (size_t i = 0; (classes & GES_NAMES_TYPE) != 0 && i < catalog->type_count; i++) {
        ges_suggestion_consider(suggestion, ges_atom_of_string(c, ges_type_describe(catalog->types[i])->name));
    }
    for (size_t i = 0; (classes & GES_NAMES_EXTENSION) != 0 && i < catalog->extension_count; i++) {
        const char *signature = catalog->extensions[i].signature;
        ges_suggestion_consider(suggestion, ges_atom_of(c, signature, strcspn(signature, "(")));
    }
}

/// A search reads every declaration, so a source full of mistakes gets only so many.
bool ges_may_suggest(ges_checker *k) {
    bool allowed = k->suggestions_left > 0 && k->c->muted == 0;
    k->suggestions_left -= allowed;
    return allowed;
}

const ges_atom *ges_near_name(ges_checker *k, const ges_atom *written, unsigned classes) {
    if (!ges_may_suggest(k)) {
        return NULL;
    }
    ges_suggestion suggestion = ges_suggestion_for(k->c, written);
    for (const ges_local *local = k->locals; (classes & GES_NAMES_LOCAL) != 0 && local != NULL; local = local->below) {
        ges_suggestion_consider(&suggestion, local->binder->name);
    }
    for (int form = GES_TYPE_FORM_NOTHING; (classes & GES_NAMES_TYPE) != 0 && form <= GES_TYPE_FORM_RECORD; form++) {
        ges_suggestion_consider(&suggestion, ges_atom_of_string(k->c, ges_built_in_type_name((ges_type_form)form)));
    }
    consider_declarations(k->c, &suggestion, classes);
    if (k->c->catalog != NULL) {
        consider_catalog(k->c, &suggestion, classes);
    }
    return suggestion.nearest;
}
