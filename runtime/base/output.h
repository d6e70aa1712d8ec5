// Buffered output to a writer callback. A refusal is remembered, so callers check once, at the end.
#ifndef GES_BASE_OUTPUT_H
#define GES_BASE_OUTPUT_H

#include "base/attributes.h"
#include "ges/base.h"

typedef struct ges_output {
    ges_write_fn write;
    void *user;
    bool failed;
    uint64_t total; ///< The bytes given so far.
    uint64_t most;  ///< Past this total the output fails. Unlimited at first.
    size_t held;
    char pending[512];
} ges_output;

/// A NULL `write` only counts.
void ges_output_begin(ges_output *output, ges_write_fn write, void *user);
/// Passes on what is held, and gives GES_OK, GES_ERROR_WRITE or GES_ERROR_LIMIT.
ges_status ges_output_end(ges_output *output);

void ges_put(ges_output *output, const void *bytes, size_t length);
void ges_put_string(ges_output *output, const char *string);
void ges_put_char(ges_output *output, char character);
/// In decimal.
void ges_put_integer(ges_output *output, int64_t value);
/// A format with only `%s` and `%u`. Unlike with snprintf, no buffer bounds the result.
void ges_print(ges_output *output, const char *format, ...) GES_PRINTF(2, 3);
/// The lowest `size` bytes, little-endian.
void ges_put_little(ges_output *output, uint64_t value, size_t size);
/// Between double quotes, with JSON's shortest escapes for quotes and backslashes and `\u00xx` for controls.
void ges_put_json_string(ges_output *output, const char *bytes, size_t length);

/// Reads `size` little-endian bytes.
GES_INLINE uint64_t ges_get_little(const uint8_t *bytes, size_t size) {
    uint64_t value = 0;
    for (size_t index = 0; index < size; index++) {
        value |= (uint64_t)bytes[index] << (8 * index);
    }
    return value;
}

#endif
