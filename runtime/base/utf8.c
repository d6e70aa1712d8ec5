// Decoding, encoding and validating UTF-8. A library's decoder would bring its Unicode tables into every game.
#include "base/utf8.h"

extern inline bool ges_looks_like_utf16(const char *bytes, size_t length);

static size_t size_of(uint32_t scalar) {
    return scalar < 0x80 ? 1 : scalar < 0x800 ? 2 : scalar < 0x10000 ? 3 : 4;
}

size_t ges_utf8_decode(const char *bytes, size_t length, uint32_t *scalar) {
    uint32_t first = length != 0 ? (unsigned char)bytes[0] : UINT8_MAX;
    size_t size = first < 0x80 ? 1 : first < 0xC0 ? 0 : first < 0xE0 ? 2 : first < 0xF0 ? 3 : first < 0xF8 ? 4 : 0;
    uint32_t decoded = size == 1 ? first : first & (0x7FU >> size);
    bool is_valid = size != 0 && size <= length;
    for (size_t index = 1; is_valid && index < size; index++) {
        is_valid = ges_utf8_is_continuation(bytes[index]);
        decoded = decoded << 6 | ((unsigned char)bytes[index] & 0x3FU);
    }
    is_valid = is_valid && size_of(decoded) == size && decoded <= 0x10FFFF && (decoded < 0xD800 || decoded > 0xDFFF);
    *scalar = is_valid ? decoded : UINT32_MAX;
    return is_valid ? size : 0;
}

size_t ges_utf8_encode(uint32_t scalar, char *out) {
    size_t size = size_of(scalar);
    for (size_t index = size - 1; index != 0; index--, scalar >>= 6) {
        out[index] = (char)(0x80 | (scalar & 0x3F));
    }
    out[0] = (char)(uint8_t)(size == 1 ? scalar : 0xFF00U >> size | scalar);
    return size;
}

/// The first eight bytes, in any order.
static uint64_t word_at(const char *bytes) {
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

#define ONES (UINT64_MAX / UINT8_MAX)

size_t ges_utf8_count(const char *bytes, size_t length) {
    size_t count = 0;
    for (; length >= sizeof(uint64_t); bytes += sizeof(uint64_t), length -= sizeof(uint64_t)) {
        count += (size_t)((((~word_at(bytes) >> 7 | word_at(bytes) >> 6) & ONES) * ONES) >> 56);
    }
    for (size_t index = 0; index < length; index++) {
        count += !ges_utf8_is_continuation(bytes[index]);
    }
    return count;
}

size_t ges_utf8_valid_length(const char *bytes, size_t length) {
    size_t offset = 0;
    while (length - offset >= sizeof(uint64_t) && (word_at(bytes + offset) & ONES << 7) == 0) {
        offset += sizeof(uint64_t);
    }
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
