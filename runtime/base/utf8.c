// Decoding, encoding and validating UTF-8.
#include "base/utf8.h"

#include <utf8proc.h>

extern inline bool ges_looks_like_utf16(const char *bytes, size_t length);

size_t ges_utf8_decode(const char *bytes, size_t length, uint32_t *scalar) {
    utf8proc_int32_t decoded = 0;
    utf8proc_ssize_t size =
        utf8proc_iterate((const utf8proc_uint8_t *)bytes, (utf8proc_ssize_t)(length < 4 ? length : 4), &decoded);
    *scalar = (uint32_t)decoded;
    return size > 0 ? (size_t)size : 0;
}

size_t ges_utf8_encode(uint32_t scalar, char *out) {
    return (size_t)utf8proc_encode_char((utf8proc_int32_t)scalar, (utf8proc_uint8_t *)out);
}

size_t ges_utf8_valid_length(const char *bytes, size_t length) {
    size_t offset = 0;
    while (offset < length) {
        uint32_t scalar;
        size_t size =
            (unsigned char)bytes[offset] < 0x80 ? 1 : ges_utf8_decode(bytes + offset, length - offset, &scalar);
        if (size == 0) {
            break;
        }
        offset += size;
    }
    return offset;
}
