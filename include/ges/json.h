/// The language's JSON form of messages and values, which every implementation reads and writes alike.
///
/// Bad or oversized data gives GES_ERROR_FORMAT and a `message.*` code. The limits are 64 levels, 65,536 values and
/// 4,194,304 UTF-16 units of text. External values are written as records; a failing getter gives GES_ERROR_FAULT.
#ifndef GES_JSON_H
#define GES_JSON_H

#include "ges/message.h"

GES_BEGIN_DECLARATIONS

/// Writes a value in canonical form. After a failure, discard what was written.
GES_API ges_status ges_value_write_json(ges_value value, ges_write_fn write, void *user, ges_diagnostic **error);
/// Writes a message in canonical form. After a failure, discard what was written.
GES_API ges_status ges_message_write_json(const ges_message *message, ges_write_fn write, void *user,
                                          ges_diagnostic **error);
/// Reads a value.
GES_API ges_status ges_value_read_json(ges_heap *heap, const char *json, size_t length, ges_value *value,
                                       ges_diagnostic **error);
/// Reads a message.
GES_API ges_status ges_message_read_json(ges_heap *heap, const char *json, size_t length, ges_message **message,
                                         ges_diagnostic **error);

GES_END_DECLARATIONS

#endif
