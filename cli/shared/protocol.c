// Reads and writes the frames of the editor protocols.
#include "shared/protocol.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char length_field[] = "content-length:";

static char lower(char character) {
    return character >= 'A' && character <= 'Z' ? (char)(character - 'A' + 'a') : character;
}

static bool refuse(ges_cli_decoder *self, const char *reason, const char *detail) {
    snprintf(self->error, sizeof self->error, "%s%s", reason, detail);
    // Jansson quotes the input, which need not be UTF-8.
    for (char *at = self->error; *at != '\0'; at++) {
        *at = *at >= ' ' && *at <= '~' ? *at : (char)'?';
    }
    return true;
}

static bool lose_track(ges_cli_decoder *self) {
    self->is_lost = true;
    self->header_length = 0;
    return refuse(self, "The header has no valid Content-Length.", "");
}

static bool finish_header(ges_cli_decoder *self) {
    self->header[self->header_length] = '\0';
    self->header_length = 0;
    const char *field = strstr(self->header, length_field);
    const char *digits = field != NULL ? field + strlen(length_field) : "";
    digits += strspn(digits, " \t");
    size_t count = strspn(digits, "0123456789");
    if (count == 0 || count > 18 || digits[count + strspn(digits + count, " \t")] != '\r') {
        return lose_track(self);
    }
    self->missing = strtoull(digits, NULL, 10);
    self->skips_body = self->missing > (uint64_t)GES_CLI_MAX_MESSAGE_BYTES;
    self->body.struct_size = sizeof self->body;
    return self->missing == 0 ? refuse(self, "The message is empty.", "")
                              : self->skips_body && refuse(self, "The message has more than 32 MiB.", "");
}

/// True if the byte ends a header that is an error.
static bool take_header(ges_cli_decoder *self, char byte) {
    if (self->is_lost && byte != length_field[self->header_length]) {
        self->header_length = 0;
        if (byte != length_field[0]) {
            return false;
        }
    }
    self->header[self->header_length++] = byte;
    self->is_lost = self->is_lost && self->header_length < strlen(length_field);
    if (self->header_length >= 4 && memcmp(self->header + self->header_length - 4, "\r\n\r\n", 4) == 0) {
        return finish_header(self);
    }
    return self->header_length == sizeof self->header - 1 && lose_track(self);
}

static json_t *finish_body(ges_cli_decoder *self) {
    json_error_t error = {.text = "there is no memory for it"};
    json_t *message = self->body.failed ? NULL : json_loadb(self->body.data, self->body.length, JSON_ALLOW_NUL, &error);
    ges_buffer_release(&self->body);
    if (json_is_object(message)) {
        return message;
    }
    refuse(self, "The message is no JSON object: ", message == NULL ? error.text : "it is an array");
    json_decref(message);
    return NULL;
}

bool ges_cli_decode(ges_cli_decoder *decoder, ges_text *input, json_t **message) {
    *message = NULL;
    bool ended = false;
    while (!ended && input->length > 0) {
        size_t size = 1;
        if (decoder->missing == 0) {
            ended = take_header(decoder, lower(input->data[0]));
        } else {
            size = decoder->missing < input->length ? (size_t)decoder->missing : input->length;
            decoder->missing -= size;
            if (!decoder->skips_body) {
                ges_buffer_write(&decoder->body, input->data, size);
                ended = decoder->missing == 0;
                *message = ended ? finish_body(decoder) : NULL;
            }
        }
        *input = (ges_text){input->data + size, input->length - size};
    }
    return ended;
}

bool ges_cli_encode(const json_t *message, ges_write_fn write, void *user) {
    char *body = json_dumps(message, JSON_COMPACT);
    if (body == NULL) {
        return false;
    }
    char header[48];
    snprintf(header, sizeof header, "Content-Length: %zu\r\n\r\n", strlen(body));
    bool written = write(user, header, strlen(header)) && write(user, body, strlen(body));
    free(body);
    return written;
}
