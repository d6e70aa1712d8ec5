/// The language server's messages: a `Content-Length` header, then a JSON object.
/// It is built only where Jansson is, which GES_HAVE_JANSSON tells.
#ifndef GES_CLI_PROTOCOL_H
#define GES_CLI_PROTOCOL_H

#include <jansson.h>

#include "ges/debug.h"

/// Cuts a stream into messages, however its bytes are grouped. Start it from zeros, and release `reader.body` at the
/// end.
typedef struct ges_cli_decoder {
    ges_protocol_reader reader;
    char error[JSON_ERROR_TEXT_LENGTH + 64]; ///< In ASCII.
} ges_cli_decoder;

/// Takes bytes from the front of `input`, and gives false if they run out before a message ends. Otherwise `message` is
/// an object for the caller to release, or NULL with the reason in `error`. The stream goes on after an error.
bool ges_cli_decode(ges_cli_decoder *decoder, ges_text *input, json_t **message);
/// Writes a message with its header.
bool ges_cli_encode(const json_t *message, ges_write_fn write, void *user);

#endif
