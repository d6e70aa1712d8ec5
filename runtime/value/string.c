// Texts and tags.
#include "base/hash.h"
#include "base/utf8.h"
#include "value/keys.h"
#include "value/make.h"

extern inline ges_string *ges_string_new(ges_heap *heap, uint64_t length, uint64_t scalars);
extern inline bool ges_string_equal(const ges_string *left, const ges_string *right);

uint32_t ges_text_hash(ges_text text) {
    uint32_t hash = (uint32_t)ges_hash_bytes(text.data, text.length);
    return hash != 0 ? hash : 1;
}

ges_value ges_of_string(ges_heap *heap, ges_form form, ges_text text) {
    GES_ASSERT(form == GES_FORM_TEXT || form == GES_FORM_TAG);
    ges_string *string = ges_string_new(heap, text.length, ges_utf8_count(text.data, text.length));
    if (string != NULL && text.length != 0) {
        memcpy(string->bytes, text.data, text.length);
        string->hash = heap->shared ? ges_text_hash(text) : 0;
    }
    return ges_of_object(form, string);
}

static GES_NOINLINE ges_value any_scalar(ges_heap *heap, const char *start) {
    size_t length = 1;
    while (GES_UNLIKELY(ges_utf8_is_continuation(start[length]))) {
        length++;
    }
    ges_string *scalar = ges_string_new(heap, length & 7, 1);
    if (GES_LIKELY(scalar != NULL)) {
        // Whoever compares it reads a whole word, which would wait for stores of single bytes.
        char word[8] = {start[0]};
        memcpy(scalar->bytes, word, sizeof word);
        for (size_t index = 1; index < length; index++) {
            scalar->bytes[index] = start[index];
        }
    }
    return ges_of_object(GES_FORM_TEXT, scalar);
}

// The usual case makes no call, and so saves no machine registers.
ges_value ges_of_scalar(ges_heap *heap, const ges_string *string, size_t offset) {
    uint8_t byte = (uint8_t)string->bytes[offset];
    ges_string *scalar = byte < 0x80 ? ges_granules_reuse(heap, (size_t)(ges_string_size(1, 1) + 15) / 16, 0) : NULL;
    if (GES_UNLIKELY(scalar == NULL)) {
        return any_scalar(heap, string->bytes + offset);
    }
    ges_set_prefix(scalar, (uint64_t)byte << 56, 1);
    scalar->hash = 0;
    scalar->scalars = 1;
    return (ges_value){GES_FORM_TEXT, {.object = scalar}};
}

uint32_t ges_string_hash(const ges_string *string) {
    if (string->hash != 0) {
        return string->hash;
    }
    uint32_t hash = ges_text_hash((ges_text){string->bytes, string->length});
    if ((string->object.flags & GES_OBJECT_SHARED) == 0) {
        ((ges_string *)string)->hash = hash;
    }
    return hash;
}

/// The offset of the scalar that lies `count` after the one at `offset`, or of the end.
static uint32_t skip_scalars(const ges_string *string, uint32_t offset, uint32_t count) {
    const uint64_t ones = UINT64_MAX / UINT8_MAX;
    // A word holds at most eight scalars' first bytes, and what follows the last of them may be in the next word.
    for (; count >= sizeof(uint64_t); offset += sizeof(uint64_t)) {
        uint64_t word;
        memcpy(&word, string->bytes + offset, sizeof word);
        count -= (uint32_t)((((~word >> 7 | word >> 6) & ones) * ones) >> 56);
    }
    while (ges_utf8_is_continuation(string->bytes[offset]) || count-- != 0) {
        offset++;
    }
    return offset;
}

/// The offset of the scalar `number` times GES_MARKED_SCALARS. Whoever made the text has paid for one pass over it.
static uint32_t mark_at(const ges_string *string, uint32_t number) {
    GES_ASSERT((string->object.flags & GES_OBJECT_SHARED) == 0);
    uint32_t *made = ges_mark_count_of(string);
    for (; *made < number; ++*made) {
        *(made - *made - 1) = skip_scalars(string, *made != 0 ? *(made - *made) : 0, GES_MARKED_SCALARS);
    }
    return *(made - number);
}

static GES_NOINLINE ges_value wide_scalar_at(ges_heap *heap, const ges_string *string, uint32_t index) {
    uint32_t number = index / GES_MARKED_SCALARS;
    return ges_of_scalar(heap, string,
                         skip_scalars(string, number != 0 ? mark_at(string, number) : 0, index % GES_MARKED_SCALARS));
}

ges_value ges_string_scalar_at(ges_heap *heap, const ges_string *string, int64_t index) {
    if (index < 0 || index >= string->scalars) {
        return GES_NOTHING;
    }
    return string->scalars == string->length ? ges_of_scalar(heap, string, (size_t)index)
                                             : wide_scalar_at(heap, string, (uint32_t)index);
}
