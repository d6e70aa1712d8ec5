/// Output to a stdio stream. <ges/ges.h> leaves this header out, for engines that have no stdio.
#ifndef GES_FILE_H
#define GES_FILE_H

#include <stdio.h>

#include "ges/base.h"

GES_BEGIN_DECLARATIONS

/// A ges_write_fn for the FILE that `file` points to: `ges_diagnostic_write(error, 0, ges_file_write, stderr)`.
static inline bool ges_file_write(void *file, const void *bytes, size_t length) {
    return length == 0 || fwrite(bytes, 1, length, (FILE *)file) == length;
}

GES_END_DECLARATIONS

#endif
