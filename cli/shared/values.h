/// Values and messages as text for people.
#ifndef GES_CLI_VALUES_H
#define GES_CLI_VALUES_H

#include "ges/message.h"
#include "shared/text.h"

/// A buffer that takes only so many more bytes.
typedef struct ges_cli_bounded {
    ges_buffer *buffer;
    size_t room;
} ges_cli_bounded;

/// A ges_write_fn that writes what there is room for, up to a whole character, and fails if that is not all.
bool ges_cli_write_bounded(void *bounded, const void *bytes, size_t length);
/// Writes a value, cut at 4,096 bytes.
void ges_cli_put_value(ges_buffer *line, ges_value value, bool quotes_text);
/// Writes a message as `Hit(amount: 3) with #fire`, each value cut in the same way.
void ges_cli_put_message(ges_buffer *line, const ges_message *message);

#endif
