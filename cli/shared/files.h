/// Reading and writing whole files. Each function reports its own failure.
#ifndef GES_CLI_FILES_H
#define GES_CLI_FILES_H

#include "ges/documents.h"
#include "shared/options.h"

/// Reads a file until it ends or more than `limit` bytes are read. The buffer needs releasing either way.
bool ges_cli_read_start(const ges_cli_options *options, const char *path, size_t limit, ges_buffer *bytes);
/// Reads a file of at most `limit` bytes. The buffer needs releasing either way.
bool ges_cli_read_file(const ges_cli_options *options, const char *path, size_t limit, ges_buffer *bytes);
/// Whether text, which has a NUL after it, is UTF-8. If not, the error says what it seems to be instead, and where.
bool ges_cli_check_encoding(const ges_cli_options *options, const char *name, ges_text text);
/// Reads a file of UTF-8 text.
bool ges_cli_read_text(const ges_cli_options *options, const char *path, ges_buffer *text);
/// Reads a `.gesd` file.
bool ges_cli_read_document(const ges_cli_options *options, const char *path, ges_document *document);
/// Writes a file whole or not at all, and makes the folders that it needs.
bool ges_cli_write_file(const ges_cli_options *options, const char *path, ges_text bytes);

#endif
