// Lines and columns in a source, for a program's places and the compiler's errors alike.
#include "base/diagnostic.h"
#include "base/names.h"
#include "base/sort.h"
#include "base/utf8.h"
#include "program/program.h"

static bool line_reached(const void *starts, size_t line, const void *offset) {
    return ((const uint32_t *)starts)[line] <= *(const uint32_t *)offset;
}

size_t ges_source_line_at(const ges_mapped_source *source, uint32_t offset) {
    // The first line starts at 0, so every offset has reached one.
    return ges_count_before(source->line_starts, source->line_count, line_reached, &offset) - 1;
}

ges_text ges_source_line_text(const ges_mapped_source *source, const ges_mapped_text *text, size_t line) {
    if (text == NULL) {
        return (ges_text){NULL, 0};
    }
    size_t start = source->line_starts[line];
    size_t end = line + 1 < source->line_count ? source->line_starts[line + 1] : source->byte_length;
    while (end > start && ges_is_line_break(text->bytes[end - 1])) {
        end--;
    }
    return (ges_text){text->bytes + start, end - start};
}

static void find_position(const ges_mapped_source *source, const ges_mapped_text *text, uint32_t offset, uint32_t *line,
                          uint32_t *column) {
    size_t index = ges_source_line_at(source, offset);
    uint32_t start = source->line_starts[index];
    *line = (uint32_t)index + 1;
    *column = 1 + (text != NULL ? ges_utf8_count_before(text->bytes, text->marks, offset) -
                                      ges_utf8_count_before(text->bytes, text->marks, start)
                                : offset - start);
}

void ges_locate_span(const ges_mapped_source *source, const ges_mapped_text *text, uint32_t start, uint32_t end,
                     ges_location *location) {
    find_position(source, text, start, &location->line, &location->column);
    find_position(source, text, end, &location->end_line, &location->end_column);
    ges_text line = ges_source_line_text(source, text, location->line - 1);
    location->line_text = line.length <= GES_LONGEST_QUOTE ? line : location->line_text;
}
