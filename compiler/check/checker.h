// What the files of the validation phase share.
#ifndef GES_COMPILER_CHECKER_H
#define GES_COMPILER_CHECKER_H

#include "core/suggest.h"
#include "syntax/tree.h"

/// A visible binding.
struct ges_local {
    ges_ast *binder;
    uint32_t scope;
    ges_local *hidden; ///< An earlier binding of the same name, which is an error.
    ges_local *below;
};

typedef struct ges_checker {
    ges_compilation *c;
    ges_ir_routine *routine;
    ges_local *locals; ///< The newest first.
    uint32_t scope;
    bool in_asm;
    uint32_t suggestions_left; ///< Each costs a pass over the known names, so only the first few errors get one.
} ges_checker;

// Bindings, statements and expressions (scope.c and expression.c).

void ges_scope_enter(ges_checker *k);
void ges_scope_leave(ges_checker *k);
/// Makes a binding visible, whatever its name hides.
void ges_bind(ges_checker *k, ges_ast *binder);
/// Makes a binding visible, and reports a name that is visible already. One of an outer scope is reported at the
/// `construct` that binds it again.
void ges_declare(ges_checker *k, ges_ast *binder, const ges_ast *construct);
/// Checks any statement or expression, and sets what is known about its value.
void ges_check_node(ges_checker *k, ges_ast *node);

/// ges_about for a problem that its source has on its own.
ges_problem *ges_about_source(ges_problem *problem, ges_symbol_kind kind, const char *symbol);

/// Reports a name that has the `_1` suffix of a variable but names something else.
void ges_require_plain_name(ges_checker *k, const ges_atom *name, ges_source_span span, ges_symbol_kind kind,
                            const ges_atom *symbol);

/// Reports a node whose `type` only looks like one, and tells whether it is sound.
bool ges_require_type_name(ges_checker *k, const ges_ast *node);

typedef enum ges_name_class {
    GES_NAMES_LOCAL = 1,
    GES_NAMES_CALLABLE = 2,
    GES_NAMES_CONSTANT = 4,
    GES_NAMES_TYPE = 8,
    GES_NAMES_EXTENSION = 16
} ges_name_class;

/// Uses up one of `suggestions_left`, or returns false.
bool ges_may_suggest(ges_checker *k);
/// The nearest name of those classes, or null.
const ges_atom *ges_near_name(ges_checker *k, const ges_atom *written, unsigned classes);

// Tags (tags.c).

/// Reports each `nothing` in a tag, or in a LIST or GROUP of them. Constants are resolved already.
void ges_check_tags(ges_checker *k, const ges_ast *node);
/// Checks a handler's filter, and removes the alternatives that make no difference.
void ges_check_filter(ges_checker *k, ges_ast *required, const ges_ast *excluded);

// Calls and constructors (call.c). The arguments are checked already.

/// Reports labels that are misspelt or repeated, and tells whether any was repeated.
bool ges_check_labels(ges_checker *k, const ges_ast *node, const char *code, ges_symbol_kind kind,
                      const ges_atom *symbol);
void ges_check_call(ges_checker *k, ges_ast *node);
void ges_check_predicate_test(ges_checker *k, ges_ast *node);
void ges_check_extension(ges_checker *k, ges_ast *node);
void ges_check_constructor(ges_checker *k, ges_ast *node);
/// The callable that a CALL or PREDICATE_TEST names, or null.
ges_ast *ges_find_callable(ges_compilation *c, const ges_ast *call);
/// The atom whose `field` is that field of that record.
ges_atom *ges_field_key(ges_compilation *c, const ges_ast *record, const ges_atom *name);

#endif
