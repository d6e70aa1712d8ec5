// Writes responses and events.
#include <stdlib.h>
#include <string.h>

#include "debug/debugger.h"

json_t *ges_debug_string(ges_text text) {
    json_t *string = json_stringn(text.length > 0 ? text.data : "", text.length);
    char *plain = string == NULL ? malloc(text.length + 1) : NULL;
    if (plain != NULL) {
        for (size_t i = 0; i < text.length; i++) {
            plain[i] = (unsigned char)text.data[i] < 0x80 ? text.data[i] : (char)'?';
        }
        string = json_stringn(plain, text.length);
        free(plain);
    }
    return string;
}

ges_text ges_debug_text(const json_t *string) {
    return (ges_text){json_is_string(string) ? json_string_value(string) : "", json_string_length(string)};
}

bool ges_debug_put(ges_buffer *buffer, const char *string) {
    return ges_buffer_write(buffer, string, strlen(string));
}

json_t *ges_debug_refuse(json_t **error, const char *reason) {
    *error = ges_debug_string(ges_text_from(reason));
    return NULL;
}

/// A stream that fails to write shows its end when it is next read.
static void send_message(ges_debugger *self, json_t *message) {
    json_object_set_new(message, "seq", json_integer(++self->sequence));
    ges_buffer frame = GES_EMPTY;
    char *body = json_dumps(message, JSON_COMPACT);
    if (body != NULL && ges_protocol_write(ges_text_from(body), ges_buffer_write, &frame)) {
        (void)self->config.write(self->config.user, frame.data, frame.length);
    }
    ges_buffer_release(&frame);
    free(body);
    json_decref(message);
}

void ges_debug_event(ges_debugger *self, const char *name, json_t *body) {
    send_message(self, json_pack("{ss ss so*}", "type", "event", "event", name, "body", body));
}

void ges_debug_respond(ges_debugger *self, const json_t *request, json_t *body, json_t *error) {
    send_message(self, json_pack("{ss sI ss sb so* so*}", "type", "response", "request_seq",
                                 json_integer_value(json_object_get(request, "seq")), "command",
                                 ges_debug_text(json_object_get(request, "command")).data, "success", error == NULL,
                                 "message", error, "body", error != NULL && body == NULL ? json_object() : body));
}
