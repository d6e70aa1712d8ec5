// Calls, messages and constructors: what they refer to, and whether their arguments fit.
#include <string.h>

#include "check/checker.h"
#include "program/data_form.h"

/// How the built-in constructors that are more than a cast are written. program/data_form.c has their rules.
static const char *const usages[GES_TYPE_FORM_CUSTOM] = {
    [GES_TYPE_FORM_NOTHING] = ":Nothing()",
    [GES_TYPE_FORM_NUMBER] = ":Number(value) or :Number(value, unit)",
    [GES_TYPE_FORM_RANGE] = ":Range(from, to) or :Range(from, to, step)",
    [GES_TYPE_FORM_SERIES] = ":Series(kind) or :Series(kind, offset)",
    [GES_TYPE_FORM_RECORD] = ":Record(type, fields)",
    [GES_TYPE_FORM_TEXT] = ":Text(value) or :Text(utf8: bytes)",
    [GES_TYPE_FORM_BYTES] = ":Bytes(value) or :Bytes(utf8: text)",
};

static bool has_label(const ges_ast *node) {
    for (const ges_ast *argument = node->first; argument != NULL; argument = argument->next) {
        if (argument->label != NULL) {
            return true;
        }
    }
    return false;
}

bool ges_check_labels(ges_checker *k, const ges_ast *node, const char *code, ges_symbol_kind kind,
                      const ges_atom *symbol) {
    bool repeated = false;
    uint32_t mark = ges_new_mark(k->c);
    for (const ges_ast *argument = node->first; argument != NULL; argument = argument->next) {
        ges_atom *label = argument->label;
        if (label == NULL) {
            continue;
        }
        if (label->mark == mark) {
            repeated = true;
            ges_about_source(ges_complain(k->c, code, ges_labelled_span(argument),
                                          "Expected each label of '" GES_NAME "' once but found '" GES_NAME "' again.",
                                          symbol->text, label->text),
                             kind, symbol->text);
        }
        ges_require_plain_name(k, label, ges_labelled_span(argument), kind, symbol);
        label->mark = mark;
    }
    return repeated;
}

ges_ast *ges_find_callable(ges_compilation *c, const ges_ast *call) {
    const ges_atom *name = call->name;
    if (name->callable == NULL) {
        return NULL;
    }
    if (call->kind == GES_AST_PREDICATE_TEST && call->count == 1) {
        return name->unary_count == 1 ? name->unary : NULL;
    }
    ges_ast *callable = ges_signature_atom(c, name, call)->callable;
    return callable != NULL && (call->kind == GES_AST_CALL || callable->kind == GES_AST_PREDICATE) ? callable : NULL;
}

void ges_check_call(ges_checker *k, ges_ast *node) {
    ges_compilation *c = k->c;
    const ges_atom *name = node->name;
    node->target = ges_find_callable(c, node);
    if (node->target != NULL) {
        return;
    }
    if (name->callable != NULL && name->local == NULL) {
        bool predicate = name->callable->kind == GES_AST_PREDICATE;
        const ges_atom *declared = name->callable->routine->signature;
        ges_about(ges_complain(
                      c, predicate ? GES_CODE_VALIDATE_WRONG_PREDICATE_ARITY : GES_CODE_VALIDATE_WRONG_FUNCTION_ARITY,
                      node->span,
                      "Expected the labels of a declaration, such as '" GES_NAME "', but found '" GES_NAME "'.",
                      declared->text, ges_signature_atom(c, name, node)->text),
                  predicate ? GES_SYMBOL_PREDICATE : GES_SYMBOL_FUNCTION, name->text);
        return;
    }
    // What is left binds arguments to a handler value.
    ges_check_labels(k, node, GES_CODE_VALIDATE_DUPLICATE_PUBLISH_ARGUMENT, GES_SYMBOL_HANDLER, name);
    if (name->local != NULL) {
        node->target = name->local->binder;
        return;
    }
    node->hint = ges_near_name(k, name, GES_NAMES_CALLABLE | GES_NAMES_LOCAL);
    if (!has_label(node)) {
        ges_problem *problem =
            ges_complain(c, GES_CODE_VALIDATE_MISSING_CALLABLE, node->span,
                         "Expected a function or predicate but found the unknown name '" GES_NAME "'.", name->text);
        ges_about(problem, GES_SYMBOL_GLOBAL_DEFINITION, name->text)->hint = node->hint;
    }
}

void ges_check_predicate_test(ges_checker *k, ges_ast *node) {
    const ges_atom *name = node->name;
    node->target = ges_find_callable(k->c, node);
    if (node->target != NULL) {
        return;
    }
    const char *found = "no predicate";
    if (name->callable != NULL && name->callable->kind == GES_AST_FUNCTION) {
        found = "a function";
    } else if (name->callable != NULL) {
        found = node->count == 1 && name->unary_count > 1 ? "several such predicates" : "only other overloads";
    }
    ges_problem *problem = ges_complain(k->c, GES_CODE_VALIDATE_INVALID_PREDICATE, node->span,
                                        "Expected one predicate with %s after 'is' but found %s named '" GES_NAME "'.",
                                        node->count == 1 ? "one parameter" : "no parameters", found, name->text);
    ges_about(problem, GES_SYMBOL_PREDICATE, name->text);
    problem->hint = name->callable == NULL ? ges_near_name(k, name, GES_NAMES_CALLABLE) : NULL;
}

/// A listed signature of the extension with this name, or null.
static const char *listed_overload(const ges_catalog_definition *catalog, const ges_atom *name) {
    for (size_t i = 0; i < catalog->extension_count; i++) {
        const char *signature = catalog->extensions[i].signature;
        if (strncmp(signature, name->text, name->length) == 0 && signature[name->length] == '(') {
            return signature;
        }
    }
    return NULL;
}

void ges_check_extension(ges_checker *k, ges_ast *node) {
    ges_compilation *c = k->c;
    ges_require_plain_name(k, node->name, node->span, GES_SYMBOL_FUNCTION, node->name);
    ges_check_labels(k, node, GES_CODE_VALIDATE_DUPLICATE_PUBLISH_ARGUMENT, GES_SYMBOL_FUNCTION, node->name);
    if (c->catalog == NULL) {
        return;
    }
    const ges_catalog_definition *catalog = ges_catalog_describe(c->catalog);
    const char *signature = ges_signature_atom(c, node->name, node)->text;
    if (catalog->open_extensions || ges_catalog_find_extension(c->catalog, signature) != NULL) {
        return;
    }
    const char *overload = ges_may_suggest(k) ? listed_overload(catalog, node->name) : NULL;
    ges_problem *problem = NULL;
    if (overload != NULL) {
        problem =
            ges_complain(c, GES_CODE_VALIDATE_UNKNOWN_EXTENSION, node->span,
                         "Expected the labels in the catalog, such as ':" GES_NAME "', but found ':" GES_NAME "'.",
                         overload, signature);
    } else {
        problem = ges_complain(c, GES_CODE_VALIDATE_UNKNOWN_EXTENSION, node->span,
                               "Expected an extension from the catalog but found ':" GES_NAME "'.", signature);
        problem->hint = ges_near_name(k, node->name, GES_NAMES_EXTENSION);
    }
    ges_about(problem, GES_SYMBOL_FUNCTION, node->name->text);
}

static ges_problem *bad_constructor(ges_checker *k, const ges_ast *node, const char *expected, const char *found) {
    ges_problem *problem = ges_complain(k->c, GES_CODE_VALIDATE_INVALID_TYPE_CONSTRUCTOR, node->span,
                                        "Expected %.160s but found ':" GES_NAME "'.", expected, found);
    return ges_about(problem, GES_SYMBOL_TYPE, ges_type_symbol(&node->type));
}

static ges_problem *bad_arguments(ges_checker *k, const ges_ast *node, const char *expected) {
    bool quantity = node->type.form == GES_TYPE_FORM_QUANTITY;
    const ges_atom *name = quantity ? ges_atom_of_string(k->c, "Quantity") : node->type.name;
    return bad_constructor(k, node, expected, ges_signature_atom(k->c, name, node)->text);
}

ges_atom *ges_field_key(ges_compilation *c, const ges_ast *record, const ges_atom *name) {
    ges_buffer *key = ges_scratch_begin(c);
    ges_buffer_write(key, &record->routine->id, sizeof record->routine->id);
    ges_buffer_write(key, name->text, name->length);
    return ges_scratch_atom(c);
}

static const ges_atom *near_field(ges_checker *k, const ges_ast *record, const ges_atom *label) {
    if (label == NULL || !ges_may_suggest(k)) {
        return NULL;
    }
    ges_suggestion suggestion = ges_suggestion_for(k->c, label);
    for (const ges_ast *field = record->first; field != NULL; field = field->next) {
        ges_suggestion_consider(&suggestion, field->name);
    }
    return suggestion.nearest;
}

static void check_record_arguments(ges_checker *k, ges_ast *node, ges_ast *record) {
    node->target = record;
    ges_ast *positional = record->routine->first_positional;
    for (ges_ast *argument = node->first; argument != NULL; argument = argument->next) {
        ges_ast *field = argument->label == NULL ? positional : ges_field_key(k->c, record, argument->label)->field;
        if (field == NULL || field->label != argument->label || (field->flags & GES_AST_COMPUTED) != 0) {
            bad_arguments(k, node,
                          "labels of the record's fields, positions only for its '_' fields and no computed field,")
                ->hint = field == NULL ? near_field(k, record, argument->label) : NULL;
            return;
        }
        positional = argument->label == NULL ? field->target : positional;
        argument->partner = field;
    }
}

/// The arguments may come in any order, and each needs its label.
static void check_external_arguments(ges_checker *k, ges_ast *node, const ges_type *type) {
    uint32_t mark = ges_new_mark(k->c);
    for (const ges_ast *argument = node->first; argument != NULL; argument = argument->next) {
        ges_label_of(k->c, argument)->mark = mark;
    }
    const ges_type_definition *definition = ges_type_describe(type);
    for (size_t i = 0; i < definition->constructor_count; i++) {
        const ges_constructor *constructor = &definition->constructors[i];
        size_t given = 0;
        while (given < constructor->parameter_count &&
               ges_atom_of_string(k->c, constructor->parameters[given].name)->mark == mark) {
            given++;
        }
        if (given == constructor->parameter_count && given == node->count) {
            node->immediate = (int64_t)i;
            return;
        }
    }
    ges_buffer *expected = ges_scratch_begin(k->c);
    const char *example = ges_type_constructor_id(type, 0);
    const char *parts[] = {"the labels of a constructor, such as ':", example, "',"};
    for (size_t i = 0; example != NULL && i < GES_COUNT_OF(parts); i++) {
        ges_buffer_write(expected, parts[i], strlen(parts[i]));
    }
    bad_arguments(k, node, example == NULL ? "a type with a constructor" : ges_scratch_atom(k->c)->text);
}

static void check_custom_constructor(ges_checker *k, ges_ast *node) {
    const ges_atom *name = node->type.name;
    const ges_type *external = ges_catalog_find_type(k->c->catalog, name->text);
    if (name->record != NULL) {
        check_record_arguments(k, node, name->record);
    } else if (external != NULL) {
        check_external_arguments(k, node, external);
    } else if (ges_require_type_name(k, node)) {
        bad_constructor(k, node, "a record or an external type", name->text)->hint =
            ges_near_name(k, name, GES_NAMES_TYPE);
    }
}

/// Whether the components are up to three positions, or labels that follow one another in x, y, z. Sets `immediate` to
/// their GES_SPATIAL_*.
static bool components_fit(ges_ast *node) {
    bool labelled = node->count > 0 && node->first->label != NULL;
    node->immediate = labelled ? node->first->label->text[0] - 'x' : 0;
    if (node->immediate < 0 || node->immediate + node->count > 3) {
        return false;
    }
    static const char *const axes[] = {"x", "y", "z"};
    const char *const *axis = &axes[node->immediate];
    node->immediate = labelled && node->immediate == 0 ? GES_SPATIAL_LABELLED_X : node->immediate;
    for (const ges_ast *argument = node->first; argument != NULL; argument = argument->next) {
        if (argument->label != NULL ? !labelled || !ges_atom_is(argument->label, *axis++) : labelled) {
            return false;
        }
    }
    return true;
}

/// Whether `true` or `false` is written as an argument. A constant with that value keeps its name, and is allowed.
static bool has_boolean_literal(const ges_ast *node) {
    for (const ges_ast *argument = node->first; argument != NULL; argument = argument->next) {
        ges_literal_kind kind = argument->literal.kind;
        if (argument->kind == GES_AST_LITERAL && argument->name == NULL &&
            (kind == GES_LITERAL_TRUE || kind == GES_LITERAL_FALSE)) {
            return true;
        }
    }
    return false;
}

/// The forms of `:Message` that are more than a cast.
static void check_message_data(ges_checker *k, const ges_ast *node) {
    if (node->count != 2 || has_label(node)) {
        bad_arguments(k, node, ":Message(message), or that with tags after ',' or 'with', and no labels,");
    } else {
        ges_check_tags(k, node->last);
    }
}

static bool data_fits(const ges_ast *node, const ges_atom *type) {
    ges_text labels[GES_DATA_ARGUMENTS];
    const ges_ast *argument = node->first;
    for (size_t i = 0; i < GES_DATA_ARGUMENTS && argument != NULL; i++, argument = argument->next) {
        labels[i] = ges_text_from(argument->label != NULL ? argument->label->text : "_");
    }
    ges_data_call call;
    return ges_resolve_data_call(ges_text_from(type->text), labels, node->count, &call);
}

/// Whether a built-in constructor has the one argument that makes it a cast.
static bool is_cast(const ges_ast *node) {
    ges_type_form form = node->type.form;
    if (node->count != 1 || form == GES_TYPE_FORM_RECORD) {
        return false;
    }
    if (node->first->label == NULL) {
        return form != GES_TYPE_FORM_SERIES;
    }
    return ges_atom_is(node->first->label, "value") && form != GES_TYPE_FORM_VECTOR && form != GES_TYPE_FORM_POINT &&
           form != GES_TYPE_FORM_MESSAGE;
}

void ges_check_constructor(ges_checker *k, ges_ast *node) {
    ges_type_form form = node->type.form;
    const ges_atom *symbol = ges_atom_of_string(k->c, ges_type_symbol(&node->type));
    if (ges_check_labels(k, node, GES_CODE_VALIDATE_INVALID_TYPE_CONSTRUCTOR, GES_SYMBOL_TYPE, symbol)) {
        return;
    }
    if (form == GES_TYPE_FORM_CUSTOM) {
        check_custom_constructor(k, node);
        return;
    }
    if (form == GES_TYPE_FORM_UNKNOWN_QUANTITY) {
        ges_about(ges_complain(k->c, GES_CODE_VALIDATE_INVALID_TYPE_CONSTRUCTOR, node->span, GES_UNKNOWN_UNIT_MESSAGE,
                               node->type.name->text),
                  GES_SYMBOL_TYPE, symbol->text);
        return;
    }
    bool spatial = form == GES_TYPE_FORM_VECTOR || form == GES_TYPE_FORM_POINT;
    if (spatial && has_boolean_literal(node)) {
        bad_arguments(k, node, "numbers as components, not 'true' or 'false',");
        return;
    }
    if (is_cast(node)) {
        node->kind = GES_AST_CAST;
    } else if (form == GES_TYPE_FORM_MESSAGE) {
        check_message_data(k, node);
    } else if (spatial && !components_fit(node)) {
        bad_arguments(k, node,
                      "up to three components, all by position or all labelled in the order x, y, z without a gap,");
    } else if (!spatial && !data_fits(node, symbol)) {
        bad_arguments(k, node, usages[form] != NULL ? usages[form] : "one value to convert");
    }
}
