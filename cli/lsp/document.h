/// A file's text as the editor or the disk has it, and the protocol's ways to name it and places in it.
#ifndef GES_LSP_DOCUMENT_H
#define GES_LSP_DOCUMENT_H

#include <jansson.h>

#include "ges/syntax.h"
#include "platform/platform.h"

/// Bytes of a document, counted from the start of its text.
typedef struct ges_lsp_span {
    size_t start;
    size_t end;
} ges_lsp_span;

/// A place as the protocol counts it, from 0 and in UTF-16 units.
typedef struct ges_lsp_position {
    size_t offset;
    size_t line;
    size_t character;
} ges_lsp_position;

typedef struct ges_lsp_document {
    struct ges_lsp_document *next;
    char *uri;        ///< While it is open, as the editor spells it.
    char *former_uri; ///< Optional. The editor still has diagnostics under it.
    char *path;       ///< NULL if it is no file.
    ges_cli_file_info on_disk;
    bool is_open;
    bool is_used;   ///< A game has it.
    bool is_edited; ///< Since its diagnostics were last sent.
    json_int_t version;

    ges_text text; ///< It has a NUL after it, and a byte order mark only if the editor sent one.
    size_t mark_length;
    size_t *lines; ///< Where each starts.
    size_t line_count;
    ges_lsp_position last; ///< Lets a walk along one long line take linear time.
    ges_syntax_tree *tree; ///< Made on demand.
    ges_buffer draft;      ///< If it has data, an analysis reads this in place of the text.

    json_t *faults;      ///< The diagnostics of reading it.
    json_t *diagnostics; ///< As last sent.
} ges_lsp_document;

/// The path of a `file:` URI, or NULL. The caller frees it.
char *ges_lsp_path_of(const char *uri);
/// The caller frees it.
char *ges_lsp_uri_of(const char *path);

/// An empty document. It takes both strings over.
ges_lsp_document *ges_lsp_new_document(char *uri, char *path);
void ges_lsp_free_document(ges_lsp_document *document);
bool ges_lsp_is_script(const ges_lsp_document *document);
void ges_lsp_replace(ges_lsp_document *document, ges_lsp_span span, ges_text text);
ges_text ges_lsp_slice(const ges_lsp_document *document, ges_lsp_span span);
bool ges_lsp_spells(const ges_lsp_document *document, ges_lsp_span span, const char *word);

/// Without its line break. A line past the last is empty.
ges_lsp_span ges_lsp_line(const ges_lsp_document *document, size_t line);
ges_lsp_position ges_lsp_position_at(ges_lsp_document *document, size_t offset);
/// Reads a Position. One past the end of its line or the text means that end.
bool ges_lsp_read_position(const ges_lsp_document *document, const json_t *position, size_t *offset);
bool ges_lsp_read_range(const ges_lsp_document *document, const json_t *range, ges_lsp_span *span);
/// The offset of a line and column as the compiler counts them.
size_t ges_lsp_offset_of(const ges_lsp_document *document, uint32_t line, uint32_t column);
json_t *ges_lsp_range(ges_lsp_document *document, ges_lsp_span span);
json_t *ges_lsp_location(ges_lsp_document *document, ges_lsp_span span);
json_t *ges_lsp_edit(ges_lsp_document *document, ges_lsp_span span, ges_text text);

/// The root of the syntax tree, which has no children if the text is too long to parse.
const ges_syntax_node *ges_lsp_syntax(ges_lsp_document *document);
/// The node after this one in a walk from the root, or NULL.
const ges_syntax_node *ges_lsp_next_node(const ges_syntax_node *node);

#endif
