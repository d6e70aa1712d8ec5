// Reads the event console's lines, through the line editor if there is one. It bypasses stdio, whose buffer would hide
// waiting input from the poll that lets delayed messages arrive between lines.
#include "run/line_reader.h"

#include <string.h>

#include "ges/compiler.h"
#include "platform/platform.h"
#include "shared/report.h"

void ges_cli_line_reader_open(ges_cli_line_reader *reader, ges_cli_session *session) {
    *reader = (ges_cli_line_reader){.session = session, .prompts = ges_cli_is_terminal(stdin)};
#ifdef GES_HAVE_LIBEDIT
    if (reader->prompts && ges_cli_is_terminal(stdout) && ges_cli_is_terminal(stderr)) {
        reader->editor = ges_cli_line_editor_open(session);
    }
#endif
}

void ges_cli_line_reader_close(ges_cli_line_reader *reader) {
#ifdef GES_HAVE_LIBEDIT
    ges_cli_line_editor_close(reader->editor);
#endif
    reader->editor = NULL;
}

static bool refill(ges_cli_line_reader *reader) {
    bool ready = false;
    while (!ready) {
        ready = ges_cli_wait_for_input(ges_cli_session_delay(reader->session));
        if (ges_cli_session_delay(reader->session) == 0 && !ges_cli_session_pump(reader->session)) {
            return false;
        }
    }
    reader->unread_start = 0;
    reader->unread_end = ges_cli_read_input(reader->unread, sizeof reader->unread);
    return reader->unread_end > 0;
}

static bool read_plain_line(ges_cli_line_reader *reader, ges_buffer *line) {
    ges_cli_write(stderr, ges_text_from(reader->prompts ? GES_CLI_PROMPT : ""));
    while (reader->unread_start < reader->unread_end || refill(reader)) {
        ges_text unread = {reader->unread + reader->unread_start, reader->unread_end - reader->unread_start};
        const char *end = memchr(unread.data, '\n', unread.length);
        unread.length = end != NULL ? (size_t)(end - unread.data) + 1 : unread.length;
        reader->unread_start += unread.length;
        // The compiler refuses a longer line, whatever the rest of it is.
        if (line->length <= GES_MAX_SOURCE_BYTES) {
            ges_cli_put_text(line, unread);
        }
        if (end != NULL) {
            return true;
        }
    }
    return line->length > 0 && !reader->session->console.failed;
}

static bool read_any_line(ges_cli_line_reader *reader, ges_buffer *line) {
#ifdef GES_HAVE_LIBEDIT
    if (reader->editor != NULL) {
        return ges_cli_edit_line(reader->editor, line);
    }
#endif
    return read_plain_line(reader, line);
}

bool ges_cli_read_line(ges_cli_line_reader *reader, ges_buffer *line) {
    line->length = 0;
    if (!read_any_line(reader, line)) {
        ges_cli_write(stderr, ges_text_from(reader->prompts ? "\n" : ""));
        return false;
    }
    if (!reader->has_read && ges_cli_starts_with(ges_cli_contents(line), GES_CLI_BYTE_ORDER_MARK)) {
        line->length -= strlen(GES_CLI_BYTE_ORDER_MARK);
        memmove(line->data, line->data + strlen(GES_CLI_BYTE_ORDER_MARK), line->length + 1);
    }
    reader->has_read = true;
    while (line->length > 0 && (line->data[line->length - 1] == '\n' || line->data[line->length - 1] == '\r')) {
        line->data[--line->length] = '\0';
    }
    return true;
}
