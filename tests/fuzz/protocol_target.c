// The fuzz target for the framing of the editor protocols. Without Jansson there is no framing, and it does nothing.
#include <string.h>

#include "fuzz.h"

void make_protocol_seeds(take_seed_fn take, void *user) {
    static const char *const SEEDS[] = {
        "Content-Length: 2\r\n\r\n{}content-length:17\r\nContent-Type: a\r\n\r\n{\"a\":[\"\\u0000\"] }",
        "Content-Length: -1\r\n\r\n{}Content-Length: 2\r\n\r\n[]Content-Length: 0\r\n\r\n",
        "Content-Length: 3\r\n\r\n{\xFF}Content-Length: 99999999999\r\n\r\n{"};
    for (size_t index = 0; index < GES_COUNT_OF(SEEDS); index++) {
        take(user, "protocol", SEEDS[index], strlen(SEEDS[index]));
    }
}

#ifdef GES_HAVE_JANSSON
#include "shared/protocol.h"

/// The messages, and in their places the errors, of a stream that arrives `step` bytes at a time.
static json_t *decode_all(ges_text stream, size_t step) {
    json_t *all = json_array();
    ges_cli_decoder decoder = {0};
    for (size_t at = 0; at < stream.length; at += step) {
        ges_text input = {stream.data + at, stream.length - at < step ? stream.length - at : step};
        for (json_t *message; ges_cli_decode(&decoder, &input, &message);) {
            assert_int_equal(json_array_append_new(all, message != NULL ? message : json_string(decoder.error)), 0);
        }
        assert_int_equal(input.length, 0);
    }
    ges_buffer_release(&decoder.reader.body);
    return all;
}

void fuzz_protocol(const uint8_t *data, size_t size) {
    json_t *whole = decode_all((ges_text){(const char *)data, size}, size);
    json_t *in_pieces = decode_all((ges_text){(const char *)data, size}, 1 + size % 3);
    assert_true(json_equal(whole, in_pieces));
    for (size_t index = 0; index < json_array_size(whole); index++) {
        json_t *message = json_array_get(whole, index);
        if (json_is_object(message)) {
            ges_buffer frame = GES_INIT(ges_buffer);
            assert_true(ges_cli_encode(message, ges_buffer_write, &frame));
            json_t *again = decode_all((ges_text){frame.data, frame.length}, frame.length);
            assert_true(json_equal(message, json_array_get(again, 0)));
            json_decref(again);
            ges_buffer_release(&frame);
        }
    }
    json_decref(in_pieces);
    json_decref(whole);
}
#else
void fuzz_protocol(const uint8_t *data, size_t size) {
    (void)data;
    (void)size;
}
#endif
