// Keeps a document's text, and converts between bytes, the compiler's columns and the protocol's positions.
#include "lsp/document.h"

#include <stdlib.h>
#include <string.h>

#include "shared/paths.h"

static int hex_value(char digit) {
    static const char digits[] = "0123456789abcdef";
    const char *found = digit != '\0' ? strchr(digits, ges_cli_lower(digit)) : NULL;
    return found != NULL ? (int)(found - digits) : -1;
}

char *ges_lsp_path_of(const char *uri) {
    if (strncmp(uri, "file:/", 6) != 0) {
        return NULL;
    }
    const char *from = uri + strlen("file:");
    from += strncmp(from, "///", 3) == 0 ? 2 : strncmp(from, "//localhost/", 12) == 0 ? 11 : 0;
    char *path = ges_cli_zeroed(strlen(from) + 2, 1);
    for (char *to = path; *from != '\0'; to++) {
        int byte = *from == '%' && hex_value(from[1]) >= 0 && hex_value(from[2]) >= 0
                       ? hex_value(from[1]) * 16 + hex_value(from[2])
                       : 0;
        *to = (char)(byte != 0 ? byte : *from);
        from += byte != 0 ? 3 : 1;
    }
    if (GES_CLI_PATHS_IGNORE_CASE && path[1] != '\0' && path[2] == ':') {
        memmove(path, path + 1, strlen(path));
    }
    return path;
}

char *ges_lsp_uri_of(const char *path) {
    ges_buffer uri = GES_INIT(ges_buffer);
    ges_cli_put(&uri, path[0] != '/' ? "file:///" : path[1] != '/' ? "file://" : "file:");
    for (const char *at = path; *at != '\0'; at++) {
        if (strchr("abcdefghijklmnopqrstuvwxyz0123456789-._~/", ges_cli_lower(*at)) != NULL) {
            ges_cli_put_text(&uri, (ges_text){at, 1});
        } else {
            ges_cli_print(&uri, "%%%02X", (unsigned char)*at);
        }
    }
    char *copy = ges_cli_copy(uri.data);
    ges_buffer_release(&uri);
    return copy;
}

ges_lsp_document *ges_lsp_new_document(char *uri, char *path) {
    ges_lsp_document *document = ges_cli_zeroed(1, sizeof *document);
    document->uri = uri;
    document->path = path;
    document->text.data = ges_cli_copy("");
    document->draft.struct_size = sizeof document->draft;
    document->faults = json_array();
    document->diagnostics = json_array();
    ges_lsp_replace(document, (ges_lsp_span){0, 0}, ges_text_from(""));
    return document;
}

void ges_lsp_free_document(ges_lsp_document *document) {
    json_decref(document->diagnostics);
    json_decref(document->faults);
    ges_syntax_release(document->tree);
    free(document->lines);
    free((char *)document->text.data);
    free(document->path);
    free(document->former_uri);
    free(document->uri);
    free(document);
}

bool ges_lsp_is_script(const ges_lsp_document *document) {
    return !ges_cli_has_extension(document->uri, ".gesd") && !ges_cli_has_extension(document->uri, ".gesa") &&
           !ges_cli_has_extension(document->uri, ".catalog");
}

/// Counts the lines, and notes their starts if there is a place for them.
static size_t find_lines(ges_text text, size_t *starts) {
    size_t count = 1;
    for (size_t at = 0; at < text.length; at++) {
        if (text.data[at] == '\n' || (text.data[at] == '\r' && text.data[at + 1] != '\n')) {
            if (starts != NULL) {
                starts[count] = at + 1;
            }
            count++;
        }
    }
    return count;
}

void ges_lsp_replace(ges_lsp_document *document, ges_lsp_span span, ges_text text) {
    ges_text old = document->text;
    size_t length = old.length - (span.end - span.start) + text.length;
    char *bytes = ges_cli_resize(NULL, length + 1, 1);
    memcpy(bytes, old.data, span.start);
    memcpy(bytes + span.start, text.data, text.length);
    memcpy(bytes + span.start + text.length, old.data + span.end, old.length - span.end + 1);
    free((char *)old.data);
    document->text = (ges_text){bytes, length};
    document->mark_length = ges_cli_starts_with(document->text, GES_CLI_BYTE_ORDER_MARK) ? 3 : 0;
    document->line_count = find_lines(document->text, NULL);
    document->lines = ges_cli_resize(document->lines, document->line_count, sizeof *document->lines);
    document->lines[0] = 0;
    find_lines(document->text, document->lines);
    document->last = (ges_lsp_position){0, 0, 0};
    ges_syntax_release(document->tree);
    document->tree = NULL;
}

ges_text ges_lsp_slice(const ges_lsp_document *document, ges_lsp_span span) {
    return (ges_text){document->text.data + span.start, span.end - span.start};
}

bool ges_lsp_spells(const ges_lsp_document *document, ges_lsp_span span, const char *word) {
    return span.end - span.start == strlen(word) && ges_cli_starts_with(ges_lsp_slice(document, span), word);
}

ges_lsp_span ges_lsp_line(const ges_lsp_document *document, size_t line) {
    size_t start = line < document->line_count ? document->lines[line] : document->text.length;
    size_t end = line < document->line_count - 1 ? document->lines[line + 1] : document->text.length;
    while (end > start && (document->text.data[end - 1] == '\n' || document->text.data[end - 1] == '\r')) {
        end--;
    }
    return (ges_lsp_span){start, end};
}

/// The UTF-16 units of the character that a byte starts, or 0 within one.
static size_t units_at(const ges_lsp_document *document, size_t offset) {
    unsigned char byte = (unsigned char)document->text.data[offset];
    return (byte & 0xC0) == 0x80 ? 0 : byte >= 0xF0 ? 2 : 1;
}

ges_lsp_position ges_lsp_position_at(ges_lsp_document *document, size_t offset) {
    size_t line = 0;
    for (size_t past = document->line_count; past - line > 1;) {
        size_t middle = line + (past - line) / 2;
        *(document->lines[middle] <= offset ? &line : &past) = middle;
    }
    ges_lsp_position *at = &document->last;
    if (at->line != line) {
        *at = (ges_lsp_position){document->lines[line], line, 0};
    }
    while (at->offset < offset) {
        at->character += units_at(document, at->offset++);
    }
    while (at->offset > offset) {
        at->character -= units_at(document, --at->offset);
    }
    return *at;
}

/// Goes so many UTF-16 units, or else scalars, along a line.
static size_t advance(const ges_lsp_document *document, ges_lsp_span line, uint64_t count, bool in_units) {
    size_t at = line.start;
    for (uint64_t passed = 0; at < line.end && (passed < count || units_at(document, at) == 0); at++) {
        passed += in_units ? units_at(document, at) : units_at(document, at) != 0;
    }
    return at;
}

static bool read_count(const json_t *object, const char *key, uint64_t *count) {
    const json_t *value = json_object_get(object, key);
    *count = (uint64_t)json_integer_value(value);
    return json_is_integer(value) && json_integer_value(value) >= 0;
}

bool ges_lsp_read_position(const ges_lsp_document *document, const json_t *position, size_t *offset) {
    uint64_t line;
    uint64_t character;
    if (!read_count(position, "line", &line) || !read_count(position, "character", &character)) {
        return false;
    }
    ges_lsp_span span = ges_lsp_line(document, line < document->line_count ? (size_t)line : document->line_count);
    *offset = advance(document, span, character, true);
    return true;
}

bool ges_lsp_read_range(const ges_lsp_document *document, const json_t *range, ges_lsp_span *span) {
    return ges_lsp_read_position(document, json_object_get(range, "start"), &span->start) &&
           ges_lsp_read_position(document, json_object_get(range, "end"), &span->end) && span->start <= span->end;
}

size_t ges_lsp_offset_of(const ges_lsp_document *document, uint32_t line, uint32_t column) {
    ges_lsp_span span = ges_lsp_line(document, line > 0 ? line - 1 : 0);
    span.start += line <= 1 ? document->mark_length : 0;
    return advance(document, span, column > 0 ? column - 1 : 0, false);
}

static json_t *position_json(ges_lsp_document *document, size_t offset) {
    ges_lsp_position at = ges_lsp_position_at(document, offset);
    return json_pack("{sIsI}", "line", (json_int_t)at.line, "character", (json_int_t)at.character);
}

json_t *ges_lsp_range(ges_lsp_document *document, ges_lsp_span span) {
    return json_pack("{soso}", "start", position_json(document, span.start), "end", position_json(document, span.end));
}

json_t *ges_lsp_location(ges_lsp_document *document, ges_lsp_span span) {
    return json_pack("{ssso}", "uri", document->uri, "range", ges_lsp_range(document, span));
}

json_t *ges_lsp_edit(ges_lsp_document *document, ges_lsp_span span, ges_text text) {
    return json_pack("{soss%}", "range", ges_lsp_range(document, span), "newText", text.data, text.length);
}

const ges_syntax_node *ges_lsp_syntax(ges_lsp_document *document) {
    static const ges_syntax_node empty = {.struct_size = sizeof empty, .kind = GES_NODE_SOURCE};
    const ges_source source = {sizeof source, NULL, document->text};
    bool is_parsed = document->tree != NULL || ges_syntax_parse(&source, NULL, &document->tree) == GES_OK;
    return is_parsed ? document->tree->root : &empty;
}

const ges_syntax_node *ges_lsp_next_node(const ges_syntax_node *node) {
    if (node->first != NULL) {
        return node->first;
    }
    while (node != NULL && node->next == NULL) {
        node = node->parent;
    }
    return node != NULL ? node->next : NULL;
}
