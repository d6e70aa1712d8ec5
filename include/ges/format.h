/// The formatter, which lays scripts out in the one style of the manual. See docs/command.md.
///
/// This is the library `ges-format`, which needs the compiler. It keeps nothing between calls.
#ifndef GES_FORMAT_H
#define GES_FORMAT_H

#include "ges/compiler.h"

GES_BEGIN_DECLARATIONS

/// The width of a line unless another is chosen.
#define GES_DEFAULT_LINE_WIDTH 120

/// How to format. Start it from GES_INIT.
typedef struct ges_formatter {
    uint32_t struct_size;
    uint32_t line_width;            ///< In Unicode scalars. 0 means the default.
    const ges_allocator *allocator; ///< For working memory and the diagnostics. Optional.
} ges_formatter;

/// Writes a script in the usual layout, in one call of `write`, or else writes nothing. `formatter` and `errors` are
/// optional. The result has the same meaning, comments, line ends and byte order mark, and formats to itself.
///
/// Syntax errors give GES_ERROR_COMPILE and their diagnostics. A source or a result that is past the compiler's limits
/// gives GES_ERROR_LIMIT.
GES_API ges_status ges_format_source(const ges_source *source, const ges_formatter *formatter, ges_write_fn write,
                                     void *user, ges_diagnostic **errors);

GES_END_DECLARATIONS

#endif
