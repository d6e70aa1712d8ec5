/// The documents that the server knows, the games and programs that they form, and the analysis of each program.
#ifndef GES_LSP_WORKSPACE_H
#define GES_LSP_WORKSPACE_H

#include "ges/analysis.h"
#include "lsp/document.h"
#include "shared/options.h"

/// What an analysis found.
typedef struct ges_lsp_index {
    ges_status status;
    ges_analysis *analysis; ///< NULL after a failure.
    ges_occurrence *names;
    size_t count;
} ges_lsp_index;

typedef struct ges_lsp_program {
    struct ges_lsp_program *next;
    struct ges_lsp_game *game;
    ges_lsp_document **sources;
    size_t source_count;
    bool is_shipped; ///< Otherwise it is a test or a script that the project leaves out, which no other program knows.
    bool is_current;
    ges_lsp_index index;
} ges_lsp_program;

/// A project, or a script that has none.
typedef struct ges_lsp_game {
    struct ges_lsp_game *next;
    ges_lsp_document *project_file; ///< Optional.
    ges_lsp_document *catalog_file; ///< Optional.
    ges_catalog *catalog;           ///< Optional.
    ges_lsp_program *programs;
} ges_lsp_game;

typedef struct ges_lsp_workspace {
    char *root; ///< The editor's folder, with a separator at its end. Optional.
    ges_lsp_document *documents;
    ges_lsp_game *games;
    bool is_arranged; ///< The games agree with the open documents and the files.
} ges_lsp_workspace;

/// The document of a URI, however it is spelt, or NULL.
ges_lsp_document *ges_lsp_find(ges_lsp_workspace *workspace, const char *uri);
/// The editor now has the text of this document.
ges_lsp_document *ges_lsp_open(ges_lsp_workspace *workspace, const char *uri);
/// Outdates what depends on a document's text.
void ges_lsp_note_edit(ges_lsp_workspace *workspace, ges_lsp_document *document);
/// Reads the projects and their files again if any has changed. True if it did.
bool ges_lsp_arrange(ges_lsp_workspace *workspace);
/// Frees the documents that are neither open nor used.
void ges_lsp_sweep(ges_lsp_workspace *workspace);
void ges_lsp_release_workspace(ges_lsp_workspace *workspace);

/// A document's place among a program's sources, or -1.
int32_t ges_lsp_source_id(const ges_lsp_program *program, const ges_lsp_document *document);
/// The first program that has a document as its source or catalog, or NULL.
ges_lsp_program *ges_lsp_program_of(const ges_lsp_workspace *workspace, const ges_lsp_document *document);
/// Analyses a program anew, with any drafts. The caller releases the result.
ges_lsp_index ges_lsp_analyze(const ges_lsp_program *program);
void ges_lsp_release_index(ges_lsp_index *index);
/// A program's analysis, made if it is outdated.
const ges_lsp_index *ges_lsp_index_of(ges_lsp_program *program);

#endif
