// Searching and splitting text. Valid UTF-8 can only match at the start of a scalar, so searches work on bytes.
#include "base/utf8.h"
#include "vm/collection/collection.h"

enum {
    FEW_BYTES = 15 ///< A search among these costs one unit, and is over before memchr has started.
};

/// Quadratic for repetitive text, but every place that is tried is paid for.
static GES_NOINLINE const char *search(ges_heap *heap, ges_text text, ges_text needle) {
    if (needle.length > text.length) {
        return NULL;
    }
    size_t last = needle.length - 1;
    const char *end = text.data + text.length - last;
    for (const char *next = text.data;;) {
        const char *found = memchr(next, needle.data[0], (size_t)(end - next));
        if (!ges_charge(heap, 1 + (size_t)((found != NULL ? found : end) - next) / 16) || found == NULL) {
            return NULL;
        }
        if (last == 0 || (found[last] == needle.data[last] && ges_charge_bytes(heap, last) &&
                          memcmp(found, needle.data, last) == 0)) {
            return found;
        }
        next = found + 1;
    }
}

const char *ges_search_text(ges_heap *heap, ges_text text, ges_text needle) {
    if (needle.length != 1 || text.length - 1 >= FEW_BYTES) {
        return needle.length == 0 ? text.data : search(heap, text, needle);
    }
    size_t offset = 0;
    while (offset != text.length && text.data[offset] != needle.data[0]) {
        offset++;
    }
    return ges_charge(heap, 1) && offset != text.length ? text.data + offset : NULL;
}

/// Adds the text between two places in `whole`, or Nothing if that is empty.
static GES_NOINLINE bool add_piece(ges_heap *heap, ges_value *draft, const ges_string *whole, const char *start,
                                   const char *end) {
    size_t length = (size_t)(end - start);
    ges_string *piece = NULL;
    if (length > 0) {
        piece = ges_string_new(heap, length, whole->scalars == whole->length ? length : ges_utf8_count(start, length));
    }
    if (piece != NULL) {
        ges_copy_bytes(piece->bytes, start, length);
    }
    if (GES_UNLIKELY(!ges_draft_has_room(*draft))) {
        // The draft doubles, so this pays for the pieces that will fill it.
        return ges_draft_add(heap, draft, ges_of_object(GES_FORM_TEXT, piece)) && !ges_failed(heap) &&
               ges_charge(heap, (uint64_t)ges_draft_count(*draft) * GES_OBJECT_WORK);
    }
    ges_list_put(ges_list_of(*draft), ges_of_object(GES_FORM_TEXT, piece));
    return !ges_failed(heap);
}

ges_value ges_split_on(ges_heap *heap, ges_value source, ges_value separator) {
    if (source.header != GES_FORM_TEXT || separator.header != GES_FORM_TEXT || ges_string_of(separator)->length == 0) {
        return GES_NOTHING;
    }
    const ges_string *whole = ges_string_of(source);
    ges_text needle = ges_text_of(separator);
    const char *end = whole->bytes + whole->length;
    // Most splits give two or three pieces, which then need neither growing nor trimming.
    ges_value draft = ges_draft_new(heap, 3);
    bool one_byte = needle.length == 1 && ges_charge_bytes(heap, whole->length);
    for (const char *start = whole->bytes;;) {
        const char *found = one_byte ? memchr(start, needle.data[0], (size_t)(end - start))
                                     : search(heap, (ges_text){start, (size_t)(end - start)}, needle);
        if (!add_piece(heap, &draft, whole, start, found != NULL ? found : end) || found == NULL) {
            return ges_draft_finish(heap, draft);
        }
        start = found + needle.length;
    }
}

/// Unicode's White_Space property, which the language fixes.
static bool is_whitespace(uint32_t scalar) {
    if (scalar < 0x80) {
        return scalar == ' ' || (scalar >= '\t' && scalar <= '\r');
    }
    return scalar == 0x85 || scalar == 0xA0 || scalar == 0x1680 || (scalar >= 0x2000 && scalar <= 0x200A) ||
           scalar == 0x2028 || scalar == 0x2029 || scalar == 0x202F || scalar == 0x205F || scalar == 0x3000;
}

ges_value ges_split_on_whitespace(ges_heap *heap, ges_value source) {
    if (source.header != GES_FORM_TEXT || !ges_charge(heap, ges_string_of(source)->length / 2)) {
        return GES_NOTHING;
    }
    const ges_string *whole = ges_string_of(source);
    const char *end = whole->bytes + whole->length;
    const char *word = whole->bytes;
    ges_value draft = ges_draft_new(heap, GES_FIRST_DRAFT_ROOM);
    for (const char *next = word; next <= end;) {
        // The NUL after the text ends this.
        while ((uint8_t)(*next - '!') < 0x80 - '!') {
            next++;
        }
        uint32_t scalar = next < end ? (uint8_t)*next : ' ';
        size_t size = scalar < 0x80 ? 1 : ges_utf8_decode(next, (size_t)(end - next), &scalar);
        if (is_whitespace(scalar)) {
            if (word < next && !add_piece(heap, &draft, whole, word, next)) {
                break;
            }
            word = next + size;
        }
        next += size;
    }
    return ges_draft_finish(heap, draft);
}
