// What the derivation's files share. No function returns null: once memory has run out, each gives the spare node.
#ifndef GES_COMPILER_DERIVER_H
#define GES_COMPILER_DERIVER_H

#include "syntax/cst.h"

typedef struct ges_deriver {
    ges_parser parser;
    ges_compilation *c;
    uint32_t doubt; ///< The mark of the words in the broken statements of this declaration, or zero.
    bool in_error;
    ges_ast spare;
} ges_deriver;

// Nodes (expression.c).

/// A node for the tokens from `first` to `last`.
ges_ast *ges_ast_between(ges_deriver *d, ges_ast_kind kind, const ges_token *first, const ges_token *last);
/// A node with the place and the name of what was written.
ges_ast *ges_ast_from(ges_deriver *d, ges_ast_kind kind, const ges_cst *written);
/// Returns `node`.
ges_ast *ges_ast_append(ges_deriver *d, ges_ast *node, ges_ast *child);
/// Appends the expressions from `child` on, and returns `node`.
ges_ast *ges_append_expressions(ges_deriver *d, ges_ast *node, const ges_cst *child);
ges_type_reference ges_derive_type(ges_deriver *d, const ges_cst *type);
ges_ast *ges_derive_expression(ges_deriver *d, const ges_cst *written);

// Subscripts (selector.c).

ges_ast *ges_derive_subscript(ges_deriver *d, const ges_cst *written);

// Statements (statement.c).

/// The BINDERS of the run of BINDER nodes at `*child`, which it moves past them.
ges_ast *ges_derive_binders(ges_deriver *d, const ges_cst **child);
/// A statement, which may be broken.
ges_ast *ges_derive_statement(ges_deriver *d, const ges_cst *written);
/// An expression, or an `asm` block whose result is `name`.
ges_ast *ges_derive_value(ges_deriver *d, const ges_cst *written, ges_atom *name);

// What has a syntax error (broken.c).

/// The construct that a broken node started as.
static inline const ges_cst *ges_intended(const ges_cst *broken) {
    return broken->kind == GES_NODE_ERROR && broken->first != NULL ? broken->first : broken;
}

/// An ERROR for `broken`, which holds what is sound in the nodes from `child` on. The names that its text may have
/// declared become doubtful.
ges_ast *ges_derive_error(ges_deriver *d, const ges_cst *broken, const ges_cst *child);

#endif
