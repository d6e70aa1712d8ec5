// Reads and writes the frames of the editor protocols.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "ges/debug.h"

static const char length_field[] = "content-length:";

static char lower(char character) {
    return character >= 'A' && character <= 'Z' ? (char)(character - 'A' + 'a') : character;
}

static bool refuse(ges_protocol_reader *self, const char *reason) {
    self->error = reason;
    return true;
}

static bool lose_track(ges_protocol_reader *self) {
    self->is_lost = true;
    self->header_length = 0;
    return refuse(self, "The header has no valid Content-Length.");
}

static bool finish_header(ges_protocol_reader *self) {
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
    self->skips_body = self->missing > (uint64_t)GES_MAX_PROTOCOL_BYTES;
    self->body.struct_size = sizeof self->body;
    return self->missing == 0 ? refuse(self, "The message is empty.")
                              : self->skips_body && refuse(self, "The message has more than 32 MiB.");
}

/// True if the byte ends a header that is an error.
static bool take_header(ges_protocol_reader *self, char byte) {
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

bool ges_protocol_read(ges_protocol_reader *reader, ges_text *input) {
    if (reader == NULL || input == NULL) {
        return false;
    }
    reader->error = NULL;
    if (reader->missing == 0) {
        ges_buffer_release(&reader->body);
    }
    bool ended = false;
    while (!ended && input->length > 0) {
        size_t size = 1;
        if (reader->missing == 0) {
            ended = take_header(reader, lower(input->data[0]));
        } else {
            size = reader->missing < input->length ? (size_t)reader->missing : input->length;
            reader->missing -= size;
            if (!reader->skips_body) {
                bool has_room = ges_buffer_write(&reader->body, input->data, size);
                ended = reader->missing == 0;
                reader->error = ended && !has_room ? "There is no memory for the message." : NULL;
            }
        }
        *input = (ges_text){input->data + size, input->length - size};
    }
    return ended;
}

bool ges_protocol_write(ges_text body, ges_write_fn write, void *user) {
    char header[48];
    (void)snprintf(header, sizeof header, "Content-Length: %zu\r\n\r\n", body.length);
    return write != NULL && write(user, header, strlen(header)) && write(user, body.data, body.length);
}
