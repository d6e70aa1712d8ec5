// Making Bytes: from memory, a list, hexadecimal text and UTF-8.
#include "base/names.h"
#include "base/utf8.h"
#include "value/make.h"

ges_bytes *ges_bytes_new(ges_heap *heap, uint64_t count) {
    uint64_t bounded = count < GES_LARGEST_OBJECT_BYTES ? count : GES_LARGEST_OBJECT_BYTES;
    ges_bytes *bytes = ges_object_new(heap, offsetof(ges_bytes, data) + bounded, 0);
    if (bytes != NULL) {
        bytes->count = (uint32_t)count;
    }
    return bytes;
}

ges_value ges_of_bytes(ges_heap *heap, const void *data, size_t count) {
    ges_bytes *bytes = ges_bytes_new(heap, count);
    if (bytes != NULL && count != 0) {
        memcpy(bytes->data, data, count);
    }
    return ges_of_object(GES_FORM_BYTES, bytes);
}

static ges_value bytes_of_list(ges_heap *heap, const ges_list *list) {
    ges_bytes *bytes = ges_charge(heap, list->count) ? ges_bytes_new(heap, list->count) : NULL;
    for (uint32_t index = 0; bytes != NULL && index < list->count; index++) {
        if (!ges_is_byte(list->items[index])) {
            ges_drop(heap, ges_of_object(GES_FORM_BYTES, bytes));
            return GES_NOTHING;
        }
        bytes->data[index] = (uint8_t)list->items[index].as.integer;
    }
    return ges_of_object(GES_FORM_BYTES, bytes);
}

/// Counts the pairs of digits, which single spaces may separate, and stores them unless `data` is NULL. -1 if the text
/// is anything else. The NUL after it is no digit, so it ends an incomplete pair.
static int64_t read_pairs(const ges_string *text, uint8_t *data) {
    int64_t count = 0;
    for (const char *next = text->bytes; next != text->bytes + text->length; next += 2, count++) {
        next += count != 0 && *next == ' ';
        int high = ges_hex_digit(next[0]);
        int low = high >= 0 ? ges_hex_digit(next[1]) : -1;
        if (low < 0) {
            return -1;
        }
        if (data != NULL) {
            data[count] = (uint8_t)(high * 16 + low);
        }
    }
    return count;
}

static ges_value bytes_of_hexadecimal(ges_heap *heap, const ges_string *text) {
    int64_t count = ges_charge(heap, text->length / 2) ? read_pairs(text, NULL) : -1;
    ges_bytes *bytes = count >= 0 ? ges_bytes_new(heap, (uint64_t)count) : NULL;
    if (bytes != NULL) {
        (void)read_pairs(text, bytes->data);
    }
    return ges_of_object(GES_FORM_BYTES, bytes);
}

ges_value ges_to_bytes(ges_heap *heap, ges_value value) {
    if (value.header == GES_FORM_LIST) {
        return bytes_of_list(heap, ges_list_of(value));
    }
    if (value.header == GES_FORM_TEXT) {
        return bytes_of_hexadecimal(heap, ges_string_of(value));
    }
    return value.header == GES_FORM_BYTES ? ges_hold(heap, value) : GES_NOTHING;
}

ges_value ges_encode_utf8(ges_heap *heap, ges_value string) {
    return ges_is_string(string) ? ges_of_bytes(heap, ges_text_of(string).data, ges_text_of(string).length)
                                 : GES_NOTHING;
}

ges_value ges_decode_utf8(ges_heap *heap, ges_value bytes) {
    if (bytes.header != GES_FORM_BYTES) {
        return GES_NOTHING;
    }
    ges_text text = ges_raw_bytes_of(bytes);
    return ges_charge(heap, text.length / 4) && ges_utf8_is_valid(text.data, text.length)
               ? ges_of_string(heap, GES_FORM_TEXT, text)
               : GES_NOTHING;
}
