/// What surrounds the cursor in a script that is being typed, and so is rarely whole.
#ifndef GES_LSP_CURSOR_H
#define GES_LSP_CURSOR_H

#include "lsp/document.h"

typedef struct ges_lsp_cursor {
    ges_lsp_span word;        ///< The letters and digits around it. It may be empty.
    ges_lsp_span declaration; ///< Up to the start of the next one.
    ges_lsp_span previous;    ///< The last token before the word.
    size_t unbound;           ///< Where the name of a `let` starts whose value the cursor is in, or 0.
    bool is_in_prose;         ///< In a comment or a text.
    char bracket;             ///< The innermost that is open, or 0.
    /// The name before the innermost open parenthesis that follows one, without its `:`. Otherwise it is empty.
    ges_lsp_span callee;
    size_t argument; ///< The commas since that parenthesis.
} ges_lsp_cursor;

ges_lsp_cursor ges_lsp_read_cursor(ges_lsp_document *document, size_t offset);
/// Whether a name comes after a colon that is not a label's, as that in `label:value` is.
bool ges_lsp_follows_own_colon(const ges_lsp_document *document, size_t start);
/// The start of the name that ends at an offset. For an extension's that takes in the namespace.
size_t ges_lsp_name_start(const ges_lsp_document *document, size_t end);
/// Writes the document's draft: its text with a name in place of the word, and then the least that ends the
/// declaration.
void ges_lsp_draft_ending(ges_lsp_document *document, const ges_lsp_cursor *cursor);

#endif
