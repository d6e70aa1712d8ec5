// Base64: each group of three bytes is four digits of six bits.
#include "json/base64.h"

#include "base/names.h"

void ges_put_base64(ges_output *output, const ges_bytes *bytes) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (uint32_t start = 0; start < bytes->count && !output->failed; start += 3) {
        uint32_t left = bytes->count - start;
        uint32_t bits = 0;
        for (uint32_t index = 0; index < 3; index++) {
            bits = bits << 8 | (index < left ? bytes->data[start + index] : 0U);
        }
        char group[] = {'=', '=', '=', '='};
        for (uint32_t index = 0; index < 4 && index <= left; index++) {
            group[index] = digits[bits >> (18 - 6 * index) & 63];
        }
        ges_put(output, group, sizeof group);
    }
}

/// A digit's value, or -1.
static int value_of(char digit) {
    if (ges_is_upper(digit) || ges_is_lower(digit)) {
        return ges_is_upper(digit) ? digit - 'A' : digit - 'a' + 26;
    }
    return ges_is_digit(digit) ? digit - '0' + 52 : digit == '+' ? 62 : digit == '/' ? 63 : -1;
}

ges_value ges_bytes_of_base64(ges_heap *heap, ges_text text) {
    size_t length = text.length;
    while (length != 0 && text.length - length < 2 && text.data[length - 1] == '=') {
        length--;
    }
    ges_bytes *bytes = text.length % 4 == 0 ? ges_bytes_new(heap, (uint64_t)length * 3 / 4) : NULL;
    uint32_t bits = 0;
    unsigned held = 0;
    size_t read = 0;
    for (size_t written = 0; bytes != NULL && read < length && value_of(text.data[read]) >= 0; read++) {
        bits = bits << 6 | (uint32_t)value_of(text.data[read]);
        held += 6;
        if (held >= 8) {
            held -= 8;
            bytes->data[written++] = (uint8_t)(bits >> held);
            bits &= (1U << held) - 1;
        }
    }
    ges_value value = ges_of_object(GES_FORM_BYTES, bytes);
    // The bits that fill up the last digit must be zero.
    if (read != length || bits != 0) {
        ges_drop(heap, value);
        return GES_NOTHING;
    }
    return value;
}
