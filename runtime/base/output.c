// Buffering output, and writing integers, formats and JSON strings to it.
#include "base/output.h"

#include <stdarg.h>
#include <string.h>

#include "base/assert.h"
#include "base/number_text.h"

void ges_output_begin(ges_output *output, ges_write_fn write, void *user) {
    output->write = write;
    output->user = user;
    output->failed = false;
    output->total = 0;
    output->most = UINT64_MAX;
    output->held = 0;
}

static void pass_on(ges_output *output, const void *bytes, size_t length) {
    output->failed |= output->total > output->most;
    if (length != 0 && output->write != NULL && !output->failed) {
        output->failed = !output->write(output->user, bytes, length);
    }
}

ges_status ges_output_end(ges_output *output) {
    pass_on(output, output->pending, output->held);
    output->held = 0;
    return output->total > output->most ? GES_ERROR_LIMIT : output->failed ? GES_ERROR_WRITE : GES_OK;
}

void ges_put(ges_output *output, const void *bytes, size_t length) {
    output->total += length;
    if (length > sizeof output->pending - output->held) {
        (void)ges_output_end(output);
    }
    if (length > sizeof output->pending) {
        pass_on(output, bytes, length);
    } else if (length != 0) {
        memcpy(output->pending + output->held, bytes, length);
        output->held += length;
    }
}

void ges_put_string(ges_output *output, const char *string) {
    ges_put(output, string, strlen(string));
}

void ges_put_char(ges_output *output, char character) {
    ges_put(output, &character, 1);
}

void ges_put_integer(ges_output *output, int64_t value) {
    char digits[GES_NUMBER_TEXT_SIZE];
    ges_put(output, digits, ges_format_int64(digits, value));
}

void ges_print(ges_output *output, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    for (const char *mark; (mark = strchr(format, '%')) != NULL; format = mark + 2) {
        GES_ASSERT(mark[1] == 's' || mark[1] == 'u');
        ges_put(output, format, (size_t)(mark - format));
        if (mark[1] == 's') {
            ges_put_string(output, va_arg(arguments, const char *));
        } else {
            ges_put_integer(output, va_arg(arguments, unsigned));
        }
    }
    va_end(arguments);
    ges_put_string(output, format);
}

void ges_put_little(ges_output *output, uint64_t value, size_t size) {
    if (sizeof output->pending - output->held < sizeof value) {
        (void)ges_output_end(output);
    }
    // All eight bytes are stored, which compiles to one move, but only `size` of them count.
    char *bytes = output->pending + output->held;
    bytes[0] = (char)value;
    bytes[1] = (char)(value >> 8);
    bytes[2] = (char)(value >> 16);
    bytes[3] = (char)(value >> 24);
    bytes[4] = (char)(value >> 32);
    bytes[5] = (char)(value >> 40);
    bytes[6] = (char)(value >> 48);
    bytes[7] = (char)(value >> 56);
    output->held += size;
    output->total += size;
}

void ges_put_json_string(ges_output *output, const char *bytes, size_t length) {
    ges_put_char(output, '"');
    for (size_t index = 0; index < length; index++) {
        unsigned char byte = (unsigned char)bytes[index];
        if (byte < 0x20) {
            const char escape[] = {'\\', 'u', '0', '0', (char)('0' + (byte >> 4)), "0123456789abcdef"[byte & 15]};
            ges_put(output, escape, sizeof escape);
            continue;
        }
        if (byte == '"' || byte == '\\') {
            ges_put_char(output, '\\');
        }
        ges_put_char(output, bytes[index]);
    }
    ges_put_char(output, '"');
}
