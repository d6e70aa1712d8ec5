// Making diagnostics: fill a draft with borrowed strings, then copy it into one allocation.
#ifndef GES_BASE_DIAGNOSTIC_H
#define GES_BASE_DIAGNOSTIC_H

#include "base/memory.h"
#include "ges/diagnostic.h"

/// A diagnostic with everything else absent.
ges_diagnostic ges_diagnostic_draft(ges_phase phase, const char *code, const char *message);
/// A location with everything absent.
ges_location ges_location_draft(void);

/// Copies a draft with its strings, location and callers, but not those after it. Invalid UTF-8 becomes `?`.
/// NULL if memory runs out. To build a list, set `next` on the copies; ges_diagnostic_release frees it whole.
ges_diagnostic *ges_diagnostic_copy(const ges_allocator *allocator, const ges_diagnostic *draft);

/// Stores a copy of the draft if the caller asked for one. Returns `status`, or GES_ERROR_MEMORY if copying fails.
ges_status ges_report(const ges_allocator *allocator, ges_diagnostic **error, const ges_diagnostic *draft,
                      ges_status status);

/// Whether a caller's diagnostic has all that one of release 0.1.0 had.
GES_INLINE bool ges_is_diagnostic(const ges_diagnostic *diagnostic) {
    return diagnostic != NULL && diagnostic->struct_size >= offsetof(ges_diagnostic, is_warning);
}

GES_INLINE const char *ges_severity_of(const ges_diagnostic *diagnostic) {
    return GES_IS_WHOLE(diagnostic) && diagnostic->is_warning ? "warning" : "error";
}

/// A diagnostic holds no line or name of more bytes, since one script can cause thousands that would each repeat it.
#define GES_LONGEST_QUOTE 1024

/// A name for a diagnostic, or NULL if it is too long.
GES_INLINE const char *ges_quotable(const char *name) {
    for (size_t length = 0; length <= GES_LONGEST_QUOTE; length++) {
        if (name[length] == '\0') {
            return name;
        }
    }
    return NULL;
}

/// Room for any message of ours. Cut users' text to fit with `%.*s`, and use no floating-point format.
#define GES_MESSAGE_SIZE 400

#endif
