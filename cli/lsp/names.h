/// The names that the analyses list: where each is, and which of them mean one thing in all of a game's programs.
#ifndef GES_LSP_NAMES_H
#define GES_LSP_NAMES_H

#include "lsp/request.h"

typedef struct ges_lsp_name {
    ges_lsp_program *program;
    const ges_occurrence *occurrence; ///< In the program's current index. NULL for no name.
    ges_lsp_document *document;       ///< NULL for what the command itself offers.
    ges_lsp_span span;
} ges_lsp_name;

/// The caller frees `items`.
typedef struct ges_lsp_names {
    ges_lsp_name *items;
    size_t count;
} ges_lsp_names;

ges_lsp_name ges_lsp_locate(ges_lsp_program *program, const ges_occurrence *occurrence);
/// The name that a request points at. Of a parameter and its label, it is the parameter.
ges_lsp_name ges_lsp_name_at(const ges_lsp_request *request);
/// A message's is one with the same labels, if there is one. It may be in another program.
ges_lsp_name ges_lsp_definition_of(ges_lsp_name name);
/// Each written place of the same thing, once and in order. `with_labels` makes one thing of a label and the parameters
/// that have it.
ges_lsp_names ges_lsp_find_all(ges_lsp_name name, bool with_labels);

/// Whether a program's names of one kind can be written in the request's.
bool ges_lsp_is_visible(const ges_lsp_request *request, const ges_lsp_program *program, ges_name_kind kind);
/// Whether a name is a definition, or else all that is known of a tag, message, extension or field.
bool ges_lsp_speaks_for_symbol(const ges_occurrence *name);

typedef void (*ges_lsp_take_callee_fn)(void *user, ges_lsp_name callee);
/// Gives what the name before a parenthesis may stand for.
void ges_lsp_find_callees(const ges_lsp_request *request, ges_lsp_span callee, ges_lsp_take_callee_fn take, void *user);

/// The labels of a signature such as `Hit(target,_)`. The list needs releasing.
ges_cli_list ges_lsp_labels(const char *signature);
/// Writes the signature of one of an index's names with the known types. `ranges` is optional, and gets the start and
/// end of each parameter.
void ges_lsp_put_signature(ges_buffer *text, const ges_lsp_index *index, const ges_occurrence *name, json_t *ranges);
/// The comment above a definition as MarkupContent, after `heading` as code unless that is NULL. NULL without either.
json_t *ges_lsp_documentation(ges_lsp_name definition, const char *heading);

#endif
