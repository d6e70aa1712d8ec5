// Writes values and messages for traces and reports.
#include "shared/values.h"

#include <string.h>

/// This is for reading, and a small value that shares its parts can stand for gigabytes.
#define LONGEST_VALUE 4096

bool ges_cli_write_bounded(void *bounded, const void *bytes, size_t length) {
    ges_cli_bounded *text = bounded;
    size_t taken = length < text->room ? length : text->room;
    while (taken > 0 && taken < length && (((const unsigned char *)bytes)[taken] & 0xC0) == 0x80) {
        taken--;
    }
    ges_cli_put_text(text->buffer, (ges_text){bytes, taken});
    text->room -= taken;
    return taken == length;
}

void ges_cli_put_value(ges_buffer *line, ges_value value, bool quotes_text) {
    ges_buffer form = GES_INIT(ges_buffer);
    ges_cli_bounded bounded = {&form, LONGEST_VALUE};
    bool is_whole = ges_value_write(value, ges_cli_write_bounded, &bounded) == GES_OK;
    if (quotes_text && ges_value_kind(value) == GES_KIND_TEXT) {
        ges_cli_put_quoted(line, ges_cli_contents(&form));
    } else {
        ges_cli_put_text(line, ges_cli_contents(&form));
    }
    ges_cli_put(line, is_whole ? "" : "...");
    ges_buffer_release(&form);
}

void ges_cli_put_message(ges_buffer *line, const ges_message *message) {
    ges_cli_print(line, "%s(", ges_message_name(message));
    for (size_t i = 0; i < ges_message_count(message); i++) {
        const char *label = ges_signature_label(ges_message_signature(message), i);
        ges_cli_put(line, i > 0 ? ", " : "");
        if (strcmp(label, "_") != 0) {
            ges_cli_print(line, "%s: ", label);
        }
        ges_cli_put_value(line, ges_message_argument(message, i), true);
    }
    ges_cli_put(line, ")");
    for (size_t i = 0; i < ges_message_tag_count(message); i++) {
        ges_cli_print(line, "%s #%s", i == 0 ? " with" : ",", ges_message_tag(message, i));
    }
}
