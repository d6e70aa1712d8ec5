// Lists where each name is written and what it stands for. export.c makes the public form of the list.
#include <string.h>

#include "analysis/index.h"

typedef struct indexer {
    ges_analyzer *a;
    ges_pointers entries;
    ges_index_entry spare;
} indexer;

static ges_index_entry *add(indexer *x, ges_name_kind kind, const ges_atom *name, const void *scope,
                            ges_source_span span) {
    ges_index_entry *entry = GES_NEW(x->a, ges_index_entry);
    entry = entry != NULL ? entry : &x->spare;
    *entry = (ges_index_entry){.kind = kind, .name = name, .scope = scope, .span = span, .number = x->entries.count};
    // A name that the text does not spell, such as the label of `on Name as message`, has no occurrence.
    if (span.end - span.start == name->length) {
        ges_push(x->a, &x->entries, entry);
    }
    return entry;
}

static const ges_inferred *seen(indexer *x, const ges_ast *node) {
    const ges_inferred *type = ges_note_of(x->a, node)->seen;
    return type != NULL ? type : &ges_anything;
}

static ges_index_entry *add_named(indexer *x, ges_name_kind kind, const ges_ast *node, const void *scope) {
    ges_index_entry *entry = add(x, kind, node->name, scope, ges_name_span(x->a, node));
    entry->type = seen(x, node);
    return entry;
}

static ges_index_entry *add_label(indexer *x, ges_name_kind kind, const ges_ast *node, const void *scope) {
    ges_index_entry *entry =
        add(x, kind, node->label, scope, ges_word_span(x->a, ges_labelled_span(node), node->label));
    entry->type = seen(x, node);
    return entry;
}

static void add_labels(indexer *x, const ges_ast *list, const ges_atom *signature, bool are_definitions) {
    for (const ges_ast *item = list->first; item != NULL; item = item->next) {
        if (item->label != NULL) {
            ges_index_entry *entry = add_label(x, GES_NAME_LABEL, item, signature);
            entry->signature = signature;
            entry->is_definition = are_definitions;
        }
    }
}

/// A function, message or extension, and the labels in `list`. Overloads of a function are different symbols.
static void add_signed(indexer *x, ges_name_kind kind, const ges_ast *node, const ges_ast *list,
                       const ges_ast *callee) {
    bool is_callable = kind == GES_NAME_FUNCTION || kind == GES_NAME_PREDICATE;
    const ges_atom *signature =
        callee != NULL ? callee->routine->signature : ges_signature_atom(x->a->c, node->name, list);
    ges_index_entry *entry = add_named(x, kind, node, is_callable ? signature : NULL);
    entry->is_definition = list != node;
    entry->type = kind == GES_NAME_MESSAGE ? NULL : entry->type;
    if ((node->flags & GES_AST_WHOLE_MESSAGE) == 0) {
        entry->signature = signature;
        add_labels(x, list, signature, list != node);
    }
}

static void add_binding(indexer *x, const ges_ast *node, const ges_ast *binder, const ges_ast *record,
                        uint32_t scope_end) {
    bool is_field = binder != NULL && binder->kind == GES_AST_FIELD && record != NULL;
    bool is_parameter = binder != NULL && ges_note_of(x->a, binder)->is_parameter;
    ges_index_entry *entry = is_field ? add_named(x, GES_NAME_FIELD, node, record->name)
                                      : add_named(x, is_parameter ? GES_NAME_PARAMETER : GES_NAME_VARIABLE, node,
                                                  binder != NULL ? binder : node);
    entry->is_definition = node == binder;
    entry->scope_end = node == binder && !is_field ? scope_end : 0;
}

static void add_call(indexer *x, const ges_ast *node) {
    const ges_ast *target = node->target;
    if (target != NULL && target->routine == NULL) {
        add_binding(x, node, target, NULL, 0);
        return;
    }
    bool is_predicate = target != NULL ? target->kind == GES_AST_PREDICATE : node->kind == GES_AST_PREDICATE_TEST;
    add_signed(x, is_predicate ? GES_NAME_PREDICATE : GES_NAME_FUNCTION, node, node, target);
}

static void add_type(indexer *x, const ges_ast *node) {
    ges_source_span span = node->span;
    bool follows_value = node->kind == GES_AST_CAST || node->kind == GES_AST_TYPE_TEST;
    span.start = follows_value ? node->first->span.end : span.start;
    ges_index_entry *entry = add(x, GES_NAME_TYPE, node->type.name, NULL, ges_word_span(x->a, span, node->type.name));
    entry->is_definition = node->kind == GES_AST_RECORD;
    entry->type = entry->is_definition ? seen(x, node) : ges_custom_type(x->a, node->type.name, GES_ANY_UNIT);
}

static void add_keys(indexer *x, const ges_ast *node, const ges_atom *owner) {
    for (const ges_ast *entry = node->first; entry != NULL; entry = entry->next) {
        if (entry->label != NULL) {
            add_label(x, GES_NAME_FIELD, entry, owner)->is_definition = node->kind == GES_AST_MAP;
        }
    }
}

static void add_literal(indexer *x, const ges_ast *node) {
    if (node->name != NULL) {
        ges_index_entry *entry = add_named(x, GES_NAME_CONSTANT, node, NULL);
        entry->is_definition = node->kind == GES_AST_CONSTANT;
        entry->type = entry->is_definition ? ges_literal_type(x->a, &node->literal) : entry->type;
    }
    if (node->literal.kind == GES_LITERAL_TAG && (node->name == NULL || node->kind == GES_AST_CONSTANT)) {
        ges_source_span span = node->span;
        span.start =
            span.end - span.start > node->literal.text->length ? span.end - node->literal.text->length : span.start;
        add(x, GES_NAME_TAG, node->literal.text, NULL, span);
    }
}

static void add_node(indexer *x, const ges_ast *node, const ges_ast *record, uint32_t scope_end) {
    switch (node->kind) {
    case GES_AST_CONSTANT:
    case GES_AST_CONSTANT_NAME:
    case GES_AST_LITERAL: add_literal(x, node); break;
    case GES_AST_PREDICATE: add_signed(x, GES_NAME_PREDICATE, node, node->first, NULL); break;
    case GES_AST_FUNCTION: add_signed(x, GES_NAME_FUNCTION, node, node->first, NULL); break;
    case GES_AST_HANDLER: add_signed(x, GES_NAME_MESSAGE, node, node->first, NULL); break;
    case GES_AST_MESSAGE:
    case GES_AST_HANDLER_LITERAL: add_signed(x, GES_NAME_MESSAGE, node, node, NULL); break;
    case GES_AST_EXTENSION: add_signed(x, GES_NAME_EXTENSION, node, node, NULL); break;
    case GES_AST_CALL:
    case GES_AST_PREDICATE_TEST: add_call(x, node); break;
    case GES_AST_FIELD:
    case GES_AST_BINDER:
    case GES_AST_LET: add_binding(x, node, node, record, scope_end); break;
    case GES_AST_NAME: add_binding(x, node, node->target, record, 0); break;
    case GES_AST_MAP: add_keys(x, node, NULL); break;
    case GES_AST_CONSTRUCTOR:
        if (node->type.form == GES_TYPE_FORM_CUSTOM) {
            add_keys(x, node, node->type.name);
        }
        break;
    case GES_AST_MEMBER: {
        const ges_inferred *owner = seen(x, node->first);
        add_named(x, GES_NAME_FIELD, node, owner->name)->owner = owner;
        break;
    }
    default: break;
    }
    if (node->type.form == GES_TYPE_FORM_CUSTOM) {
        add_type(x, node);
    }
}

static void walk(indexer *x, const ges_ast *node, const ges_ast *record, uint32_t scope_end) {
    add_node(x, node, record, scope_end);
    // The children of a handler value are labels alone.
    for (const ges_ast *child = node->first; child != NULL && node->kind != GES_AST_HANDLER_LITERAL;
         child = child->next) {
        bool is_arm = node->kind == GES_AST_IF && child->kind == GES_AST_GROUP;
        bool passes_scope = node->kind == GES_AST_BINDERS || node->kind == GES_AST_GROUP ||
                            (node->kind == GES_AST_ASM && child == node->first);
        walk(x, child, node->kind == GES_AST_RECORD ? node : record,
             is_arm         ? child->next->span.end
             : passes_scope ? scope_end
                            : node->span.end);
    }
}

static ges_index_entry *add_declared(indexer *x, ges_name_kind kind, const char *name, const void *scope,
                                     const ges_declaration *declaration, uint32_t column) {
    const ges_atom *atom = ges_atom_of_string(x->a->c, name);
    ges_index_entry *entry = add(x, kind, atom, scope, (ges_source_span){GES_IN_CATALOG, 0, atom->length});
    entry->is_definition = true;
    entry->line = declaration != NULL ? declaration->line : 0;
    entry->column = column;
    return entry;
}

static void add_external_type(indexer *x, const ges_type_definition *definition) {
    ges_analyzer *a = x->a;
    const ges_atom *name = ges_atom_of_string(a->c, definition->name);
    const ges_declaration *place = ges_declaration_of(a, GES_DECLARATION_TYPE, name);
    const ges_inferred *type = ges_custom_type(a, name, GES_ANY_UNIT);
    add_declared(x, GES_NAME_TYPE, name->text, NULL, place, place != NULL ? place->column : 0)->type = type;
    for (size_t i = 0; i < definition->field_count; i++) {
        place = ges_field_declaration(a, name, definition->fields[i].name);
        ges_index_entry *entry =
            add_declared(x, GES_NAME_FIELD, definition->fields[i].name, name, place, place != NULL ? place->column : 0);
        entry->type = ges_field_type(a, type, entry->name);
    }
}

static void add_declaration(indexer *x, const ges_declaration *declaration) {
    ges_analyzer *a = x->a;
    const ges_atom *signature = ges_atom_of_string(a->c, declaration->signature);
    bool is_extension = declaration->kind == GES_DECLARATION_EXTENSION;
    ges_index_entry *entry = add_declared(x, is_extension ? GES_NAME_EXTENSION : GES_NAME_MESSAGE, declaration->name,
                                          NULL, declaration, declaration->column);
    entry->signature = signature;
    entry->type = is_extension ? ges_declared_type(a, declaration->result, GES_ANY_UNIT) : NULL;
    for (size_t i = 0; i < declaration->parameter_count; i++) {
        const ges_declared_part *part = &declaration->parameters[i];
        if (strcmp(part->name, "_") != 0) {
            entry = add_declared(x, GES_NAME_LABEL, part->name, signature, declaration, part->column);
            entry->signature = signature;
            entry->type = ges_declared_type(a, part, GES_ANY_UNIT);
        }
    }
    for (size_t i = 0; i < declaration->tag_count; i++) {
        add_declared(x, GES_NAME_TAG, declaration->tags[i].name, NULL, declaration, declaration->tags[i].column);
    }
}

static void add_catalog(indexer *x, const ges_catalog_definition *catalog) {
    ges_compilation *c = x->a->c;
    for (size_t i = 0; i < catalog->type_count; i++) {
        add_external_type(x, ges_type_describe(catalog->types[i]));
    }
    for (size_t i = 0; i < catalog->extension_count; i++) {
        const char *signature = catalog->extensions[i].signature;
        const ges_declaration *declared =
            ges_declaration_of(x->a, GES_DECLARATION_EXTENSION, ges_atom_of_string(c, signature));
        const ges_declaration bare = {.kind = GES_DECLARATION_EXTENSION,
                                      .name = ges_atom_of(c, signature, strcspn(signature, "("))->text,
                                      .signature = signature};
        add_declaration(x, declared != NULL ? declared : &bare);
    }
    for (size_t i = 0; i < catalog->declaration_count; i++) {
        if (catalog->declarations[i].kind >= GES_DECLARATION_EVENT) {
            add_declaration(x, &catalog->declarations[i]);
        }
    }
}

void ges_index_names_in(ges_analyzer *a, ges_name_index *index) {
    indexer x = {.a = a};
    for (uint32_t i = 0; i < a->own_sources; i++) {
        if (a->c->sources[i].declarations != NULL) {
            walk(&x, a->c->sources[i].declarations, NULL, 0);
        }
    }
    if (a->c->catalog != NULL) {
        add_catalog(&x, ges_catalog_describe(a->c->catalog));
    }
    if (!a->c->out_of_memory) {
        ges_export_index(a, &x.entries, index);
    }
}
