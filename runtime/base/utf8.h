// Strict UTF-8. GES counts Unicode scalars and never normalises.
#ifndef GES_BASE_UTF8_H
#define GES_BASE_UTF8_H

#include <string.h>

#include "base/attributes.h"
#include "ges/base.h"

/// Decodes one scalar and returns its size in bytes, or 0 if there is no valid one.
size_t ges_utf8_decode(const char *bytes, size_t length, uint32_t *scalar);
/// Encodes a scalar into `out[4]` and returns its size.
size_t ges_utf8_encode(uint32_t scalar, char *out);
/// The length of the longest valid prefix.
size_t ges_utf8_valid_length(const char *bytes, size_t length);

GES_INLINE bool ges_utf8_is_valid(const char *bytes, size_t length) {
    return ges_utf8_valid_length(bytes, length) == length;
}

/// The length of the byte-order mark that text starts with, or 0.
GES_INLINE size_t ges_utf8_bom_length(const char *bytes, size_t length) {
    return length >= 3 && memcmp(bytes, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
}

/// Recognises UTF-16 by its byte-order mark, or by the NUL beside a first character that is ASCII.
GES_FAST_INLINE bool ges_looks_like_utf16(const char *bytes, size_t length) {
    return length >= 2 && (memcmp(bytes, "\xFF\xFE", 2) == 0 || memcmp(bytes, "\xFE\xFF", 2) == 0 ||
                           (bytes[0] == '\0') != (bytes[1] == '\0'));
}

GES_INLINE bool ges_utf8_is_continuation(char byte) {
    return ((unsigned char)byte & 0xC0) == 0x80;
}

/// The number of scalars in valid UTF-8.
size_t ges_utf8_count(const char *bytes, size_t length);

// Marks hold the number of scalars before every so many bytes, so that no column costs a walk along its whole line.
#define GES_UTF8_MARK_STRIDE 256

GES_INLINE size_t ges_utf8_mark_count(size_t length) {
    return length / GES_UTF8_MARK_STRIDE + 1;
}

GES_INLINE void ges_utf8_set_marks(const char *bytes, size_t length, uint32_t *marks) {
    marks[0] = 0;
    for (size_t index = 1; index < ges_utf8_mark_count(length); index++, bytes += GES_UTF8_MARK_STRIDE) {
        marks[index] = marks[index - 1] + (uint32_t)ges_utf8_count(bytes, GES_UTF8_MARK_STRIDE);
    }
}

GES_INLINE uint32_t ges_utf8_count_before(const char *bytes, const uint32_t *marks, uint32_t offset) {
    uint32_t rest = offset % GES_UTF8_MARK_STRIDE;
    return marks[offset / GES_UTF8_MARK_STRIDE] + (uint32_t)ges_utf8_count(bytes + offset - rest, rest);
}

#endif
