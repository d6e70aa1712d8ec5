// Why a file is refused. A step of reading returns false either with a refusal, or because memory ran out.
#ifndef GES_PROGRAM_REFUSAL_H
#define GES_PROGRAM_REFUSAL_H

#include "base/diagnostic.h"

typedef struct ges_refusal {
    ges_format_error error;
    // Where the work has got to, and so where any error lies. -1 is nowhere.
    int64_t byte_offset;
    int64_t section_type;
    int64_t entry_index;
    char message[GES_MESSAGE_SIZE];
} ges_refusal;

/// Moves on to an entry of a section.
GES_INLINE void ges_refusal_visit(ges_refusal *refusal, int64_t section_type, int64_t entry_index) {
    refusal->byte_offset = -1;
    refusal->section_type = section_type;
    refusal->entry_index = entry_index;
}

/// Records the reason, unless there is one already.
void ges_record_refusal(ges_refusal *refusal, ges_format_error error, const char *format, ...) GES_PRINTF(3, 4);
/// The same as an expression that is false: `return GES_REFUSE(refusal, INVALID_MAGIC, "...")`.
#define GES_REFUSE(refusal, error, ...) (ges_record_refusal((refusal), GES_FORMAT_##error, __VA_ARGS__), false)

/// The status and diagnostic for a step that returned false.
ges_status ges_report_refusal(const ges_refusal *refusal, const ges_allocator *allocator, ges_diagnostic **error);

#endif
