// Recording why a document was refused, and turning that into a diagnostic.
#include <inttypes.h>
#include <stdio.h>

#include "reader.h"

bool ges_document_fail(ges_document_reader *reader, const char *code, ges_text place, const char *message) {
    reader->fault = (ges_document_fault){GES_ERROR_FORMAT, code, message, place, NULL, 0};
    return false;
}

bool ges_document_fail_here(ges_document_reader *reader, const char *code, const char *message) {
    return ges_document_fail(reader, code, ges_document_token(reader), message);
}

bool ges_document_unexpected(ges_document_reader *reader, const char *message) {
    if (reader->next == reader->end && reader->opener != NULL) {
        return ges_document_fail(reader, GES_CODE_DOCUMENT_UNCLOSED_BRACKET, (ges_text){reader->opener, 1},
                                 "This bracket is never closed.");
    }
    return ges_document_fail_here(reader, GES_CODE_DOCUMENT_UNEXPECTED_TOKEN, message);
}

ges_document_fault ges_document_limit(ges_text place, const char *name, uint32_t limit, const char *counted) {
    return (ges_document_fault){GES_ERROR_LIMIT, GES_CODE_DOCUMENT_LIMIT_EXCEEDED, counted, place, name, limit};
}

bool ges_document_check(ges_document_reader *reader, ges_status status) {
    if (status != GES_OK) {
        reader->fault = (ges_document_fault){.status = status};
    }
    return status == GES_OK;
}

static ges_location locate(const ges_document_reader *reader, ges_text place) {
    ges_location location = {.struct_size = sizeof location,
                             .source_id = -1,
                             .source_name = reader->options.source_name,
                             .line = 1,
                             .column = 1,
                             .address = -1};
    if (place.data == NULL) {
        return location;
    }
    const char *line = reader->start;
    const char *at = line;
    for (; at < place.data; at++) {
        location.column += starts_scalar(*at);
        if (*at == '\n' || (*at == '\r' && (at + 1 == reader->end || at[1] != '\n'))) {
            location.line++;
            location.column = 1;
            line = at + 1;
        }
    }
    location.end_line = location.line;
    location.end_column = location.column + (place.length == 0);
    for (; at < reader->end && !is_one_of(*at, "\r\n"); at++) {
        location.end_column += at < place.data + place.length && starts_scalar(*at);
    }
    location.line_text = (ges_text){line, (size_t)(at - line)};
    return location;
}

ges_status ges_document_report(const ges_document_reader *reader, ges_diagnostic **error) {
    const ges_document_fault *fault = &reader->fault;
    if (error == NULL || fault->code == NULL) {
        return fault->status;
    }
    char limit_message[160];
    if (fault->limit_name != NULL) {
        snprintf(limit_message, sizeof limit_message, "The document has more than %" PRIu32 " %s (%s).", fault->limit,
                 fault->message, fault->limit_name);
    }
    const ges_location location = locate(reader, fault->place);
    const ges_diagnostic draft = {.struct_size = sizeof draft,
                                  .phase = GES_PHASE_DECODE,
                                  .code = fault->code,
                                  .message = fault->limit_name != NULL ? limit_message : fault->message,
                                  .symbol = fault->limit_name,
                                  .location = &location,
                                  .byte_offset = -1,
                                  .section_type = -1,
                                  .entry_index = -1};
    ges_status status = ges_diagnostic_keep(&draft, reader->options.allocator, error);
    return status == GES_OK ? fault->status : status;
}
