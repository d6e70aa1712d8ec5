// A source's module and declarations. A callable or a handler with a sound head keeps it, whatever its body is.
#include "derive/derive.h"
#include "derive/deriver.h"

static ges_ast *derive_constant(ges_deriver *d, const ges_cst *written) {
    ges_ast *node = ges_ast_from(d, GES_AST_CONSTANT, written);
    node->literal = ges_read_literal(&d->parser, written->end - 1);
    if (written->end[-2].kind == GES_TOKEN_MINUS) {
        ges_literal_negate(&node->literal);
    }
    return node;
}

static ges_ast *derive_element_type(ges_deriver *d, const ges_cst *written) {
    ges_ast *element = ges_ast_between(d, GES_AST_TYPE, written->first->start, written->first->end);
    element->type = ges_derive_type(d, written->first);
    if (written->last != written->first) {
        element->immediate = ges_read_literal(&d->parser, written->end - 1).integer;
        element->op = written->end[-2].kind == GES_TOKEN_EXACTLY ? GES_OP_EQUAL : GES_OP_LESS_OR_EQUAL;
    }
    return element;
}

/// A field or a parameter, which `_` makes positional.
static ges_ast *derive_input(ges_deriver *d, ges_ast_kind kind, const ges_cst *written) {
    ges_ast *node = ges_ast_from(d, kind, written);
    node->label = written->name == written->start ? node->name : NULL;
    if (written->first != NULL) {
        node->type = ges_derive_type(d, written->first);
    }
    return node;
}

static ges_ast *derive_field(ges_deriver *d, const ges_cst *written) {
    ges_ast *field = derive_input(d, GES_AST_FIELD, written);
    for (const ges_cst *part = written->first->next; part != NULL; part = part->next) {
        if (part->kind == GES_NODE_ELEMENT_TYPE) {
            ges_ast_append(d, field, derive_element_type(d, part));
        } else if (part->start->kind == GES_TOKEN_COMPUTED) {
            field->flags |= GES_AST_COMPUTED;
            ges_ast_append(d, field, ges_derive_value(d, part->first, field->name));
        } else {
            field->flags |= part->start->kind == GES_TOKEN_CLAMPED ? GES_AST_CLAMPED : GES_AST_DEFAULTED;
            ges_append_expressions(d, field, part->first);
        }
    }
    return field;
}

static ges_ast *derive_record(ges_deriver *d, const ges_cst *written) {
    ges_ast *record = ges_ast_from(d, GES_AST_RECORD, written);
    record->type = ges_derive_type(d, written->first);
    record->name = record->type.name;
    for (const ges_cst *field = written->first->next; field != NULL; field = field->next) {
        ges_ast_append(d, record, derive_field(d, field));
    }
    return record;
}

/// Appends the BINDERS of a callable or a handler, and returns the child after them.
static const ges_cst *append_parameters(ges_deriver *d, ges_ast *node, const ges_cst *written) {
    ges_ast *parameters = ges_ast_between(d, GES_AST_BINDERS, written->name, written->name);
    const ges_cst *child = written->first;
    ges_ast_append(d, node, parameters);
    if (child->kind == GES_NODE_BINDER) {
        // `as name` is one parameter, labelled `message` and typed `:Message`.
        ges_ast *whole = ges_ast_from(d, GES_AST_BINDER, child);
        whole->label = ges_atom_of_string(d->c, "message");
        whole->type.form = GES_TYPE_FORM_MESSAGE;
        node->flags |= GES_AST_WHOLE_MESSAGE;
        ges_ast_append(d, parameters, whole);
        return child->next;
    }
    for (; child->kind == GES_NODE_PARAMETER; child = child->next) {
        ges_ast_append(d, parameters, derive_input(d, GES_AST_BINDER, child));
    }
    return child;
}

/// A tag, or a GROUP of alternatives. That is placed at its first `|`, where one after `without` is reported.
static ges_ast *derive_filter_entry(ges_deriver *d, const ges_cst *written) {
    if (written->kind != GES_NODE_ALTERNATIVES) {
        return ges_derive_expression(d, written);
    }
    ges_ast *group = ges_ast_between(d, GES_AST_GROUP, written->start + 1, written->end - 1);
    return ges_append_expressions(d, group, written->first);
}

/// `whole` is `written`, or the ERROR around it.
static ges_ast *derive_handler(ges_deriver *d, const ges_cst *written, const ges_cst *whole) {
    ges_ast *node = ges_ast_from(d, GES_AST_HANDLER, written);
    const ges_cst *child = append_parameters(d, node, written);
    ges_ast *required = ges_ast_between(d, GES_AST_GROUP, written->start, written->name);
    ges_ast *excluded = ges_ast_between(d, GES_AST_GROUP, written->start, written->name);
    ges_ast_append(d, ges_ast_append(d, node, required), excluded);
    for (; child->kind == GES_NODE_CLAUSE; child = child->next) {
        ges_ast *tags = child->start->kind == GES_TOKEN_MATCHING ? required : excluded;
        for (const ges_cst *entry = child->first; entry != NULL; entry = entry->next) {
            ges_ast_append(d, tags, derive_filter_entry(d, entry));
        }
    }
    if (!whole->broken) {
        return ges_ast_append(d, node, ges_derive_statement(d, child));
    }
    // With a brace missing, no scope in the body is sure.
    ges_ast *body = ges_ast_from(d, GES_AST_BLOCK, child);
    return ges_ast_append(d, node, ges_ast_append(d, body, ges_derive_error(d, whole, child)));
}

static ges_ast *derive_callable(ges_deriver *d, const ges_cst *written, const ges_cst *whole) {
    ges_ast *node =
        ges_ast_from(d, written->kind == GES_NODE_PREDICATE ? GES_AST_PREDICATE : GES_AST_FUNCTION, written);
    const ges_cst *body = append_parameters(d, node, written);
    return ges_ast_append(d, node,
                          whole->broken ? ges_derive_error(d, whole, body) : ges_derive_value(d, body, node->name));
}

static ges_ast *derive_declaration(ges_deriver *d, const ges_cst *whole) {
    const ges_cst *written = ges_intended(whole);
    if (whole->broken && !written->has_head) {
        return ges_derive_error(d, whole, NULL);
    }
    switch (written->kind) {
    case GES_NODE_CONSTANT: return derive_constant(d, written);
    case GES_NODE_RECORD: return derive_record(d, written);
    case GES_NODE_HANDLER: return derive_handler(d, written, whole);
    default: return derive_callable(d, written, whole);
    }
}

void ges_derive_source(ges_compilation *c, uint32_t source) {
    ges_unit_source *unit = &c->sources[source];
    ges_deriver d = {.c = c};
    unit->declarations = ges_compilation_allocate(c, 1, sizeof *unit->declarations);
    if (unit->declarations == NULL) {
        return;
    }
    *unit->declarations = (ges_ast){.kind = GES_AST_BLOCK, .span = {source, 0, unit->length}};
    ges_parser_begin(&d.parser, c, source);
    for (const ges_cst *whole = NULL; (whole = ges_next_declaration(&d.parser)) != NULL; d.doubt = 0) {
        const ges_cst *written = ges_intended(whole);
        if (written->kind == GES_NODE_MODULE && !written->broken) {
            ges_text name = ges_tokens_text(&d.parser, written->start + 1, written->end - 1);
            unit->module = ges_atom_of(c, name.data, name.length);
            unit->module_span = ges_tokens_span(&d.parser, written->start + 1, written->end - 1);
        }
        if (whole->kind != GES_NODE_MODULE || whole->broken) {
            ges_ast_append(&d, unit->declarations, derive_declaration(&d, whole));
        }
    }
    ges_parser_end(&d.parser);
}
