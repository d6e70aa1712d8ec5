// Turns the frames of the language server's protocol into JSON, and back.
#include "shared/protocol.h"

#include <stdio.h>
#include <stdlib.h>

static void refuse(ges_cli_decoder *self, const char *reason, const char *detail) {
    snprintf(self->error, sizeof self->error, "%s%s", reason, detail);
    // Jansson quotes the input, which need not be UTF-8.
    for (char *at = self->error; *at != '\0'; at++) {
        *at = *at >= ' ' && *at <= '~' ? *at : (char)'?';
    }
}

bool ges_cli_decode(ges_cli_decoder *decoder, ges_text *input, json_t **message) {
    ges_protocol_reader *reader = &decoder->reader;
    *message = NULL;
    if (!ges_protocol_read(reader, input)) {
        return false;
    }
    if (reader->error != NULL) {
        refuse(decoder, reader->error, "");
        return true;
    }
    json_error_t error;
    json_t *found = json_loadb(reader->body.data, reader->body.length, JSON_ALLOW_NUL, &error);
    if (json_is_object(found)) {
        *message = found;
    } else {
        refuse(decoder, "The message is no JSON object: ", found == NULL ? error.text : "it is an array");
        json_decref(found);
    }
    return true;
}

bool ges_cli_encode(const json_t *message, ges_write_fn write, void *user) {
    char *body = json_dumps(message, JSON_COMPACT);
    bool written = body != NULL && ges_protocol_write(ges_text_from(body), write, user);
    free(body);
    return written;
}
