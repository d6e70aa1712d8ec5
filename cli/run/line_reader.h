/// Reads the event console's input, and delivers delayed messages while it waits.
#ifndef GES_CLI_LINE_READER_H
#define GES_CLI_LINE_READER_H

#include "run/session.h"

#define GES_CLI_PROMPT "ges> "

typedef struct ges_cli_line_reader {
    ges_cli_session *session;
    struct ges_cli_line_editor *editor; ///< NULL unless there is libedit and a terminal.
    bool prompts;
    bool has_read;
    char unread[4096];
    size_t unread_start;
    size_t unread_end;
} ges_cli_line_reader;

void ges_cli_line_reader_open(ges_cli_line_reader *reader, ges_cli_session *session);
void ges_cli_line_reader_close(ges_cli_line_reader *reader);
/// Reads one input, without its line break. False at the end of stdin, or once a script has failed.
bool ges_cli_read_line(ges_cli_line_reader *reader, ges_buffer *line);

// The same on libedit.

typedef struct ges_cli_line_editor ges_cli_line_editor;

/// NULL if libedit cannot start.
ges_cli_line_editor *ges_cli_line_editor_open(ges_cli_session *session);
void ges_cli_line_editor_close(ges_cli_line_editor *editor);
bool ges_cli_edit_line(ges_cli_line_editor *editor, ges_buffer *line);

#endif
