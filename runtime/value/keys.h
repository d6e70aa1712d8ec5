// Sorting and searching texts. Most comparisons are settled by one integer: the first eight bytes, big-endian.
#ifndef GES_VALUE_KEYS_H
#define GES_VALUE_KEYS_H

#include <string.h>

#include "base/binary64.h"
#include "base/names.h"
#include "heap/heap.h"

enum {
    GES_PREFIX_BYTES = 8
};

/// A borrowed text and the place that it came from. It has the same size on every platform.
typedef struct ges_key {
    uint64_t prefix;
    union {
        const char *data;
        uint64_t width;
    } bytes;
    uint32_t length;
    uint32_t index;
} ges_key;

GES_INLINE uint64_t ges_text_prefix(ges_text text) {
    uint64_t prefix = 0;
    for (size_t index = 0; index < text.length && index < GES_PREFIX_BYTES; index++) {
        prefix |= (uint64_t)(unsigned char)text.data[index] << (56 - 8 * index);
    }
    return prefix;
}

/// The same in one load, since even the smallest string object has room for eight bytes.
GES_INLINE uint64_t ges_string_prefix(const ges_string *string) {
    const unsigned char *bytes = (const unsigned char *)string->bytes;
    uint64_t word = (uint64_t)bytes[0] << 56 | (uint64_t)bytes[1] << 48 | (uint64_t)bytes[2] << 40 |
                    (uint64_t)bytes[3] << 32 | (uint64_t)bytes[4] << 24 | (uint64_t)bytes[5] << 16 |
                    (uint64_t)bytes[6] << 8 | (uint64_t)bytes[7];
    return string->length < GES_PREFIX_BYTES ? word & ~(UINT64_MAX >> (8 * string->length)) : word;
}

/// The reverse, for a text that is shorter than a prefix. Its readers load it whole, and would wait for smaller stores.
GES_INLINE void ges_set_prefix(ges_string *string, uint64_t prefix, uint32_t length) {
    const unsigned char bytes[] = {(uint8_t)(prefix >> 56), (uint8_t)(prefix >> 48), (uint8_t)(prefix >> 40),
                                   (uint8_t)(prefix >> 32), (uint8_t)(prefix >> 24), (uint8_t)(prefix >> 16),
                                   (uint8_t)(prefix >> 8),  (uint8_t)prefix};
    memcpy(string->bytes, bytes, sizeof bytes);
    string->length = length;
}

/// Whether a value is a natural number whose text is shorter than a prefix.
GES_INLINE bool ges_has_few_digits(ges_value value) {
    return value.header == GES_FORM_INTEGER && (uint64_t)value.as.integer < 10000000;
}

/// The prefix and length of such a number's text.
GES_INLINE uint64_t ges_digits_prefix(ges_value number, uint32_t *length) {
    uint64_t prefix = 0;
    uint32_t rest = (uint32_t)number.as.integer;
    *length = 0;
    do {
        // A build for size would divide, which takes ten times as long.
        uint32_t tens = (uint32_t)(rest * UINT64_C(0xCCCCCCCD) >> 35);
        prefix = prefix >> 8 | (uint64_t)('0' + rest - tens * 10) << 56;
        ++*length;
        rest = tens;
    } while (rest != 0);
    return prefix;
}

/// Whether two strings are equal and no longer than a prefix.
GES_INLINE bool ges_are_same_word(const ges_string *left, const ges_string *right) {
    // The first bytes of a mask that begins within these are set, whatever the byte order.
    static const uint8_t MASKS[2 * GES_PREFIX_BYTES] = {255, 255, 255, 255, 255, 255, 255, 255};
    if (left->length != right->length || GES_UNLIKELY(left->length > GES_PREFIX_BYTES)) {
        return false;
    }
    uint64_t words[3];
    memcpy(&words[0], left->bytes, sizeof *words);
    memcpy(&words[1], right->bytes, sizeof *words);
    memcpy(&words[2], MASKS + GES_PREFIX_BYTES - left->length, sizeof *words);
    return ((words[0] ^ words[1]) & words[2]) == 0;
}

/// Whether two strings are equal, the second being no longer than two prefixes.
GES_INLINE bool ges_are_same_name(const ges_string *left, const ges_string *right) {
    if (left->length != right->length || left->length <= GES_PREFIX_BYTES) {
        return ges_are_same_word(left, right);
    }
    size_t last = left->length - GES_PREFIX_BYTES;
    return memcmp(left->bytes, right->bytes, GES_PREFIX_BYTES) == 0 &&
           memcmp(left->bytes + last, right->bytes + last, GES_PREFIX_BYTES) == 0;
}

/// The order of two texts with the same prefix: negative, zero or positive.
GES_INLINE int ges_order_after_prefix(ges_text left, ges_text right) {
    if (left.length <= GES_PREFIX_BYTES || right.length <= GES_PREFIX_BYTES) {
        return (left.length > right.length) - (left.length < right.length);
    }
    return ges_text_compare(left, right);
}

GES_INLINE ges_key ges_key_from(ges_text text, size_t index) {
    return (ges_key){ges_text_prefix(text), {text.data}, (uint32_t)text.length, (uint32_t)index};
}

GES_INLINE ges_text ges_key_text(const ges_key *key) {
    return (ges_text){key->bytes.data, key->length};
}

/// Whether a sorted key has the same text as the one before it.
GES_FAST_INLINE bool ges_key_repeats(const ges_key *keys, size_t index) {
    return index != 0 && keys[index].prefix == keys[index - 1].prefix &&
           ges_order_after_prefix(ges_key_text(&keys[index]), ges_key_text(&keys[index - 1])) == 0;
}

/// Sorts stably. The array must have room for twice `count` keys.
void ges_keys_sort(ges_key *keys, size_t count);
/// A sorted key with the same text as the one before it, or NULL.
const ges_key *ges_keys_repeated(const ges_key *keys, size_t count);
/// The sorted key with a text, or NULL.
const ges_key *ges_keys_find(const ges_key *keys, size_t count, ges_text text);

/// Room to sort keys in: on the stack for a few, else in scratch memory.
typedef struct ges_key_room {
    void *scratch;
    ges_key few[2 * 16];
} ges_key_room;

/// An array for ges_keys_sort, or NULL. Either way, end with ges_scratch_free on the room's `scratch`.
ges_key *ges_keys_new(ges_heap *heap, ges_key_room *room, size_t count);
/// ges_keys_new, filled with texts or tags and sorted. Pays for the sort.
const ges_key *ges_keys_of_strings(ges_heap *heap, ges_key_room *room, const ges_value *strings, size_t count);

/// The work of a sort that touches `units` of `count` items in each pass.
GES_FAST_INLINE uint64_t ges_sort_work(uint64_t count, uint64_t units) {
    return units * (uint64_t)(64 - ges_leading_zeros(count | 1));
}

#endif
