// Writes down why a file is refused.
#include "program/refusal.h"

#include <stdarg.h>
#include <stdio.h>

void ges_record_refusal(ges_refusal *refusal, ges_format_error error, const char *format, ...) {
    if (refusal->error != GES_FORMAT_OK) {
        return;
    }
    refusal->error = error;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(refusal->message, sizeof refusal->message, format, arguments);
    va_end(arguments);
}

ges_status ges_report_refusal(const ges_refusal *refusal, const ges_allocator *allocator, ges_diagnostic **error) {
    if (refusal->error == GES_FORMAT_OK) {
        return GES_ERROR_MEMORY;
    }
    ges_diagnostic draft =
        ges_diagnostic_draft(GES_PHASE_DECODE, ges_format_error_code(refusal->error), refusal->message);
    draft.format_error = refusal->error;
    draft.byte_offset = refusal->byte_offset;
    draft.section_type = refusal->section_type;
    draft.entry_index = refusal->entry_index;
    return ges_report(allocator, error, &draft, GES_ERROR_FORMAT);
}
