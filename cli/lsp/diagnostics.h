/// Errors and warnings in the protocol's form.
#ifndef GES_LSP_DIAGNOSTICS_H
#define GES_LSP_DIAGNOSTICS_H

#include "lsp/workspace.h"

/// Notes why a document could not be read.
void ges_lsp_add_fault(ges_lsp_document *document, const ges_diagnostic *diagnostic);
/// The parameters of a `publishDiagnostics` for each document that was edited or whose diagnostics have changed.
json_t *ges_lsp_changed_diagnostics(ges_lsp_workspace *workspace);

#endif
