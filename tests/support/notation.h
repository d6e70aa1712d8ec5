// Values written as the language's literals, so that a test's table reads like a script.
#ifndef GES_TESTS_NOTATION_H
#define GES_TESTS_NOTATION_H

#include <string.h>

#include "ges/ges.h"
#include "support/check.h"

static inline ges_value value_written(const char *literal) {
    ges_value value;
    assert_ok(ges_value_parse(NULL, literal, strlen(literal), &value));
    return value;
}

/// Writes a value as it would appear inside a list, where a text has its quotes.
static inline void write_literal(ges_value value, ges_buffer *buffer) {
    ges_value list;
    buffer->length = 0;
    assert_ok(ges_make_list(NULL, &value, 1, &list));
    assert_ok(ges_value_write(list, ges_buffer_write, buffer));
    ges_value_release(list);
    buffer->length -= 2;
    memmove(buffer->data, buffer->data + 1, buffer->length);
    buffer->data[buffer->length] = '\0';
}

/// `subject` says in a failure's message where the value came from.
static inline void assert_literal(ges_value value, const char *expected, const char *subject) {
    ges_buffer buffer = GES_INIT(ges_buffer);
    write_literal(value, &buffer);
    if (strcmp(buffer.data, expected) != 0) {
        fail_msg("%s gave %s, not %s", subject, buffer.data, expected);
    }
    ges_buffer_release(&buffer);
}

#endif
