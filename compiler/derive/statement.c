// Statements and `asm` blocks. Every body becomes a BLOCK, with or without braces.
#include "derive/deriver.h"

static void append_binders(ges_deriver *d, ges_ast *binders, const ges_cst **child) {
    for (; *child != NULL && (*child)->kind == GES_NODE_BINDER; *child = (*child)->next) {
        ges_ast_append(d, binders, ges_ast_from(d, GES_AST_BINDER, *child));
        binders->span.end = (*child)->name->end;
    }
}

ges_ast *ges_derive_binders(ges_deriver *d, const ges_cst **child) {
    ges_ast *binders = ges_ast_between(d, GES_AST_BINDERS, (*child)->start, (*child)->start);
    append_binders(d, binders, child);
    return binders;
}

static ges_ast *derive_asm_line(ges_deriver *d, const ges_cst *line) {
    if (line->broken || line->kind == GES_NODE_SEND) {
        return ges_derive_statement(d, line);
    }
    if (line->kind == GES_NODE_INSTRUCTION) {
        return ges_append_expressions(d, ges_ast_from(d, GES_AST_INSTRUCTION, line), line->first);
    }
    ges_ast *label = ges_ast_from(d, GES_AST_LABEL, line);
    label->span.end = line->name->end;
    return label;
}

ges_ast *ges_derive_value(ges_deriver *d, const ges_cst *written, ges_atom *name) {
    if (written->kind != GES_NODE_ASM) {
        return ges_derive_expression(d, written);
    }
    ges_ast *block = ges_ast_from(d, GES_AST_ASM, written);
    ges_ast *exported = ges_ast_between(d, GES_AST_BINDERS, written->start, written->start);
    ges_ast *temporary = ges_ast_between(d, GES_AST_BINDERS, written->start, written->start);
    block->name = name;
    ges_ast_append(d, ges_ast_append(d, block, exported), temporary);
    for (const ges_cst *line = written->first->first; line != NULL; line = line->next) {
        const ges_cst *binder = line->first;
        if (line->kind == GES_NODE_CLAUSE && !line->broken) {
            append_binders(d, line->start->kind == GES_TOKEN_LET ? exported : temporary, &binder);
        } else {
            ges_ast_append(d, block, derive_asm_line(d, line));
        }
    }
    return block;
}

static ges_ast *append_statements(ges_deriver *d, ges_ast *node, const ges_cst *child) {
    for (; child != NULL; child = child->next) {
        ges_ast_append(d, node, ges_derive_statement(d, child));
    }
    return node;
}

static ges_ast *derive_body(ges_deriver *d, const ges_cst *written) {
    ges_ast *block = ges_ast_between(d, GES_AST_BLOCK, written->start, written->end - 1);
    return written->kind == GES_NODE_BLOCK ? append_statements(d, block, written->first)
                                           : ges_ast_append(d, block, ges_derive_statement(d, written));
}

static ges_ast *derive_if(ges_deriver *d, const ges_cst *written) {
    ges_ast *node = ges_ast_from(d, GES_AST_IF, written);
    for (const ges_cst *child = written->first; child != NULL; child = child->next) {
        if (child->kind == GES_NODE_CLAUSE) {
            ges_ast *checks = ges_ast_between(d, GES_AST_GROUP, child->start, child->last->end - 1);
            ges_ast_append(d, node, append_statements(d, checks, child->first));
        } else {
            ges_ast_append(d, node, derive_body(d, child));
        }
    }
    return node;
}

static ges_ast *derive_for(ges_deriver *d, const ges_cst *written) {
    ges_ast *node = ges_ast_from(d, GES_AST_FOR, written);
    const ges_cst *source = written->first;
    ges_ast *binders = ges_derive_binders(d, &source);
    ges_ast_append(d, ges_ast_append(d, node, ges_derive_expression(d, source)), binders);
    return ges_ast_append(d, node, derive_body(d, written->last));
}

static ges_ast *derive_seeded(ges_deriver *d, const ges_cst *written) {
    ges_ast *node = ges_ast_from(d, GES_AST_SEEDED, written);
    node->flags = GES_AST_NO_RESULT;
    ges_ast_append(d, node, ges_derive_expression(d, written->first));
    return ges_ast_append(d, node, derive_body(d, written->last));
}

/// A broken `let` still declares its name.
static ges_ast *derive_broken(ges_deriver *d, const ges_cst *written) {
    const ges_cst *let = ges_intended(written);
    if (let->kind != GES_NODE_LET || let->name == NULL) {
        return ges_derive_error(d, written, written->first);
    }
    ges_ast *node = ges_ast_from(d, GES_AST_LET, let);
    return ges_ast_append(d, node, ges_derive_error(d, written, let->first));
}

ges_ast *ges_derive_statement(ges_deriver *d, const ges_cst *written) {
    if (written->broken) {
        return derive_broken(d, written);
    }
    switch (written->kind) {
    case GES_NODE_BLOCK: return derive_body(d, written);
    case GES_NODE_IF: return derive_if(d, written);
    case GES_NODE_FOR: return derive_for(d, written);
    case GES_NODE_SEEDED_BODY: return derive_seeded(d, written);
    case GES_NODE_LET: {
        ges_ast *node = ges_ast_from(d, GES_AST_LET, written);
        return ges_ast_append(d, node, ges_derive_value(d, written->first, written->name->atom));
    }
    default: return ges_derive_value(d, written, NULL);
    }
}
