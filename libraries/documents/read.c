// Reading a whole document: its size and encoding, the schema header and the root.
#include "reader.h"

static bool check_size(ges_document_reader *reader) {
    size_t limit = reader->options.max_scalars;
    size_t length = (size_t)(reader->end - reader->start);
    // No scalar has more than four bytes, so a huge text need not be looked at.
    size_t scalars = length / 4 > limit ? length : 0;
    for (size_t index = 0; length > limit && scalars <= limit && index < length; index++) {
        scalars += starts_scalar(reader->start[index]);
    }
    if (scalars > limit) {
        reader->fault =
            ges_document_limit((ges_text){NULL, 0}, "MaxLiteralInputScalars", (uint32_t)limit, "characters");
    }
    return scalars <= limit;
}

static ges_status validate(ges_heap *heap, ges_text text) {
    ges_value copy;
    ges_status status = ges_make_text(heap, text.data, text.length, &copy);
    ges_value_release(copy);
    return status;
}

static bool check_encoding(ges_document_reader *reader) {
    ges_text scalar = {reader->start, (size_t)(reader->end - reader->start)};
    ges_status status = validate(reader->heap, scalar);
    if (status != GES_ERROR_ENCODING) {
        return ges_document_check(reader, status);
    }
    // The runtime does not say where, so it is asked about each scalar.
    scalar.length = 0;
    do {
        scalar = (ges_text){scalar.data + scalar.length, 1};
        bool is_ascii = (unsigned char)*scalar.data < 0x80;
        while (!is_ascii && scalar.data + scalar.length < reader->end && !starts_scalar(scalar.data[scalar.length])) {
            scalar.length++;
        }
        status = is_ascii ? GES_OK : validate(reader->heap, scalar);
    } while (status == GES_OK);
    if (!ges_document_check(reader, status) && status == GES_ERROR_ENCODING) {
        reader->fault = (ges_document_fault){
            .status = status,
            .code = GES_CODE_DOCUMENT_INVALID_ENCODING,
            .message = "This is not UTF-8. The text may be in UTF-16 or Windows-1252: save it as UTF-8.",
            .place = scalar};
    }
    return false;
}

/// Written text ends in a bare LF, so a CR in one of its values is never taken for a part of the file's layout.
static bool has_bare_lf(const ges_document_reader *reader) {
    for (const char *at = reader->start; (at = memchr(at, '\n', (size_t)(reader->end - at))) != NULL; at++) {
        if (at == reader->start || at[-1] != '\r') {
            return true;
        }
    }
    return false;
}

static bool at_header(ges_document_reader *reader, const char *name) {
    const char *place = reader->next;
    bool found = accept(reader, ':') && text_is(ges_document_read_name(reader), name);
    reader->next = place;
    return found;
}

/// Whether `module name {` is next.
static bool at_module(const ges_document_reader *reader) {
    if (!text_is(ges_document_token(reader), "module")) {
        return false;
    }
    size_t offset = strlen("module");
    while (is_alphanumeric(peek(reader, offset)) || is_one_of(peek(reader, offset), " \t._-")) {
        offset++;
    }
    return peek(reader, offset) == '{';
}

static bool refuse_header(ges_document_reader *reader, const char *place) {
    reader->next = place;
    return place == reader->end && reader->opener != NULL
               ? ges_document_unexpected(reader, "")
               : ges_document_fail_here(reader, GES_CODE_DOCUMENT_INVALID_SCHEMA_HEADER,
                                        "A header names one record type or one file, as in :Schema(:Unit) or "
                                        ":Schema('unit.gess').");
}

static bool read_schema(ges_document_reader *reader, ges_value *file) {
    const char *place = reader->next;
    if (is_one_of(peek(reader, 0), "'\"")) {
        return ges_document_read_quoted(reader, file) && (ges_value_has_value(*file) || refuse_header(reader, place));
    }
    if (!accept(reader, ':')) {
        return refuse_header(reader, place);
    }
    ges_text name = ges_document_read_name(reader);
    if (!ges_document_check(reader, ges_make_text(reader->heap, name.data, name.length, &reader->type_name))) {
        return false;
    }
    ges_value record;
    ges_status status = ges_make_record(reader->heap, ges_value_text(reader->type_name).data, NULL, NULL, 0, &record);
    ges_value_release(record);
    if (status == GES_ERROR_NAME || ges_document_is_form(reader, name) || text_is(name, "Quantity")) {
        return refuse_header(reader, place);
    }
    return ges_document_check(reader, status);
}

static bool read_header(ges_document_reader *reader, ges_value *file) {
    reader->next += strlen(":Schema");
    ges_document_skip_line_trivia(reader);
    const char *opener = reader->next;
    if (!accept(reader, '(')) {
        return refuse_header(reader, opener);
    }
    reader->opener = opener;
    ges_document_skip_trivia(reader);
    if (!read_schema(reader, file)) {
        return false;
    }
    ges_document_skip_line_trivia(reader);
    bool has_comma = accept(reader, ',');
    bool is_separated = ges_document_skip_trivia(reader) || has_comma;
    if (!accept(reader, ')')) {
        return is_separated && !is_one_of(peek(reader, 0), ",]") ? refuse_header(reader, reader->next)
                                                                 : ges_document_unexpected(reader, "Expected ')'.");
    }
    reader->opener = NULL;
    return ges_document_skip_trivia(reader) || reader->next == reader->end || at_header(reader, "Schema") ||
           ges_document_unexpected(reader, "The first entry starts on a line after the header.");
}

static bool read_root_entry(ges_document_reader *reader, ges_document_part *part) {
    if (at_header(reader, "Schema")) {
        return ges_document_fail_here(reader, GES_CODE_DOCUMENT_MISPLACED_SCHEMA_HEADER,
                                      "There can be one header, before the first entry.");
    }
    if (at_module(reader)) {
        return ges_document_fail_here(reader, GES_CODE_DOCUMENT_UNEXPECTED_MODULE,
                                      "Modules belong to stores, which are not supported.");
    }
    return ges_document_read_entry(reader, part);
}

static bool read_document(ges_document_reader *reader, ges_document *document) {
    reader->drops_cr = !reader->options.keep_crlf && !has_bare_lf(reader);
    ges_document_skip_trivia(reader);
    if (at_header(reader, "Store")) {
        return ges_document_fail_here(reader, GES_CODE_DOCUMENT_INVALID_SCHEMA_HEADER, "Stores are not supported.");
    }
    if (at_header(reader, "Schema") && !read_header(reader, &document->schema_file)) {
        return false;
    }
    const char *type_name = ges_value_has_value(reader->type_name) ? ges_value_text(reader->type_name).data : NULL;
    if (!ges_document_read_parts(reader, '\0', read_root_entry) ||
        !ges_document_make_map(reader, 0, type_name, &document->root)) {
        return false;
    }
    document->comment_count = reader->comment_count;
    reader->fault = reader->unconstructed;
    return reader->fault.status == GES_OK;
}

ges_status ges_document_read(ges_heap *heap, const char *text, size_t length, const ges_document_options *options,
                             ges_document *document, ges_diagnostic **error) {
    if (error != NULL) {
        *error = NULL;
    }
    if (document == NULL || document->struct_size < sizeof *document) {
        return GES_ERROR_ARGUMENT;
    }
    *document = (ges_document)GES_INIT(ges_document);
    ges_document_reader reader = {.heap = heap, .start = length > 0 ? text : ""};
    if (reader.start == NULL || !resolve_options(options, &reader.options)) {
        return GES_ERROR_ARGUMENT;
    }
    reader.end = reader.start + length;
    if (length >= 3 && memcmp(text, "\xEF\xBB\xBF", 3) == 0) {
        reader.start += 3;
    }
    reader.next = reader.start;
    reader.parts = reader.keys = reader.values = reader.spelling = buffer_for(&reader.options);
    if (!check_size(&reader) || !check_encoding(&reader) || !read_document(&reader, document)) {
        ges_document_release(document);
    }
    ges_value_release(reader.type_name);
    ges_buffer_release(&reader.parts);
    ges_buffer_release(&reader.keys);
    ges_buffer_release(&reader.values);
    ges_buffer_release(&reader.spelling);
    return ges_document_report(&reader, error);
}

void ges_document_release(ges_document *document) {
    if (document != NULL && document->struct_size >= sizeof *document) {
        ges_value_release(document->root);
        ges_value_release(document->schema_file);
        *document = (ges_document)GES_INIT(ges_document);
    }
}
