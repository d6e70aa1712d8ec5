// Texts and tags.
#include "base/hash.h"
#include "base/utf8.h"
#include "value/make.h"

extern inline ges_string *ges_string_new(ges_heap *heap, uint64_t length, uint64_t scalars);
extern inline bool ges_string_equal(const ges_string *left, const ges_string *right);

static uint32_t hash_of(const ges_string *string) {
    uint32_t hash = (uint32_t)ges_hash_bytes(string->bytes, string->length);
    return hash != 0 ? hash : 1;
}

ges_value ges_of_string(ges_heap *heap, ges_form form, ges_text text) {
    GES_ASSERT(form == GES_FORM_TEXT || form == GES_FORM_TAG);
    ges_string *string = ges_string_new(heap, text.length, 0);
    if (string != NULL && text.length != 0) {
        memcpy(string->bytes, text.data, text.length);
        string->scalars = (uint32_t)ges_utf8_count(text.data, text.length);
        string->hash = heap->shared ? hash_of(string) : 0;
    }
    return ges_of_object(form, string);
}

uint32_t ges_string_hash(const ges_string *string) {
    if (string->hash != 0) {
        return string->hash;
    }
    uint32_t hash = hash_of(string);
    if ((string->object.flags & GES_OBJECT_SHARED) == 0) {
        ((ges_string *)string)->hash = hash;
    }
    return hash;
}

static size_t after_scalar(const ges_string *string, size_t offset) {
    do {
        offset++;
    } while (ges_utf8_is_continuation(string->bytes[offset]));
    return offset;
}

ges_value ges_string_scalar_at(ges_heap *heap, const ges_string *string, int64_t index) {
    if (index < 0 || index >= string->scalars) {
        return GES_NOTHING;
    }
    size_t start = (size_t)index;
    if (string->scalars != string->length) {
        // Decoding goes a byte at a time, so it costs more than copying does.
        if (!ges_charge(heap, (uint64_t)index / 4)) {
            return GES_NOTHING;
        }
        for (start = 0; index != 0; index--) {
            start = after_scalar(string, start);
        }
    }
    return ges_of_string(heap, GES_FORM_TEXT, (ges_text){string->bytes + start, after_scalar(string, start) - start});
}
