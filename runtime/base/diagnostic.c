// Packing a diagnostic, with its strings and locations, into one allocation.
#include "base/diagnostic.h"

#include <string.h>

#include "base/utf8.h"

/// A diagnostic's one allocation: this, then its locations, then its strings.
typedef struct stored_diagnostic {
    ges_diagnostic diagnostic;
    ges_allocator allocator;
    size_t size;
    ges_location locations[];
} stored_diagnostic;

/// Lays strings out after one another. Without `next` it only measures.
typedef struct string_area {
    char *next;
    size_t size;
} string_area;

ges_diagnostic ges_diagnostic_draft(ges_phase phase, const char *code, const char *message) {
    return (ges_diagnostic){.struct_size = sizeof(ges_diagnostic),
                            .phase = phase,
                            .code = code,
                            .message = message,
                            .byte_offset = -1,
                            .section_type = -1,
                            .entry_index = -1};
}

ges_location ges_location_draft(void) {
    return (ges_location){.struct_size = sizeof(ges_location), .source_id = -1, .address = -1};
}

static const char *place_text(string_area *area, const char *bytes, size_t length) {
    if (bytes == NULL) {
        return NULL;
    }
    area->size += length + 1;
    char *copy = area->next;
    if (copy == NULL) {
        return bytes;
    }
    memcpy(copy, bytes, length);
    copy[length] = '\0';
    for (size_t valid = 0; (valid += ges_utf8_valid_length(copy + valid, length - valid)) < length;) {
        copy[valid] = '?';
    }
    area->next += length + 1;
    return copy;
}

static const char *place(string_area *area, const char *string) {
    return place_text(area, string, string != NULL ? strlen(string) : 0);
}

static ges_location place_location(string_area *area, ges_location location) {
    location.source_name = place(area, location.source_name);
    location.module_name = place(area, location.module_name);
    location.routine = place(area, location.routine);
    location.line_text.data = place_text(area, location.line_text.data, location.line_text.length);
    return location;
}

static ges_diagnostic place_diagnostic(string_area *area, ges_diagnostic diagnostic) {
    diagnostic.code = place(area, diagnostic.code);
    diagnostic.message = place(area, diagnostic.message);
    diagnostic.symbol = place(area, diagnostic.symbol);
    diagnostic.program_name = place(area, diagnostic.program_name);
    diagnostic.handler_name = place(area, diagnostic.handler_name);
    diagnostic.details = place(area, diagnostic.details);
    diagnostic.suggestion = place(area, diagnostic.suggestion);
    return diagnostic;
}

ges_diagnostic *ges_diagnostic_copy(const ges_allocator *allocator, const ges_diagnostic *draft) {
    string_area area = {NULL, 0};
    size_t location_count = 0;
    (void)place_diagnostic(&area, *draft);
    for (const ges_location *location = draft->location; location != NULL; location = location->caller) {
        (void)place_location(&area, *location);
        location_count++;
    }
    size_t size = sizeof(stored_diagnostic) + location_count * sizeof(ges_location) + area.size;
    stored_diagnostic *stored = ges_allocate(allocator, size);
    if (stored == NULL) {
        return NULL;
    }
    stored->allocator = *allocator;
    stored->size = size;
    area.next = (char *)(stored->locations + location_count);
    stored->diagnostic = place_diagnostic(&area, *draft);
    stored->diagnostic.next = NULL;
    const ges_location **link = &stored->diagnostic.location;
    for (ges_location *copy = stored->locations; *link != NULL; copy++) {
        *copy = place_location(&area, **link);
        *link = copy;
        link = &copy->caller;
    }
    return &stored->diagnostic;
}

ges_status ges_report(const ges_allocator *allocator, ges_diagnostic **error, const ges_diagnostic *draft,
                      ges_status status) {
    if (error == NULL) {
        return status;
    }
    *error = ges_diagnostic_copy(allocator, draft);
    return *error != NULL ? status : GES_ERROR_MEMORY;
}

ges_status ges_diagnostic_keep(const ges_diagnostic *diagnostic, const ges_allocator *allocator,
                               ges_diagnostic **kept) {
    ges_allocator resolved;
    GES_CLEAR(kept);
    if (kept == NULL || !ges_is_diagnostic(diagnostic) || !ges_allocator_resolve(allocator, &resolved)) {
        return GES_ERROR_ARGUMENT;
    }
    const ges_diagnostic *first = NULL;
    for (const ges_diagnostic **end = &first; diagnostic != NULL; diagnostic = diagnostic->next) {
        ges_diagnostic draft = {.is_warning = GES_IS_WHOLE(diagnostic) && diagnostic->is_warning};
        memcpy(&draft, diagnostic, offsetof(ges_diagnostic, is_warning));
        draft.struct_size = sizeof draft;
        ges_diagnostic *copy = ges_diagnostic_copy(&resolved, &draft);
        if (copy == NULL) {
            ges_diagnostic_release((ges_diagnostic *)first);
            return GES_ERROR_MEMORY;
        }
        *end = copy;
        end = &copy->next;
    }
    *kept = (ges_diagnostic *)first;
    return GES_OK;
}

void ges_diagnostic_release(ges_diagnostic *diagnostic) {
    while (diagnostic != NULL) {
        stored_diagnostic *stored = (stored_diagnostic *)diagnostic;
        ges_allocator allocator = stored->allocator;
        diagnostic = (ges_diagnostic *)diagnostic->next;
        ges_deallocate(&allocator, stored, stored->size);
    }
}
