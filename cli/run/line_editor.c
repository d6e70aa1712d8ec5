// Cursor keys and history for the event console, on libedit.
#include <histedit.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>
#include <wchar.h>

#include "platform/platform.h"
#include "run/line_reader.h"
#include "shared/color.h"
#include "shared/report.h"

#define SAVE_CURSOR "\0337"
#define RESTORE_CURSOR "\0338"

enum {
    HISTORY_LENGTH = 1000,
    CONTROL_N = 0x0E
};

struct ges_cli_line_editor {
    ges_cli_session *session;
    EditLine *line;
    History *history;
    bool cancelled;
};

static const char *prompt(EditLine *line) {
    (void)line;
    return GES_CLI_PROMPT;
}

/// Whether libedit shows the input as it is: with nothing spelt out, and no line wrapped or scrolled away.
static bool is_drawn_plainly(EditLine *line, ges_text input) {
    int columns = 0;
    int rows = 0;
    if (el_get(line, EL_GETTC, "co", &columns, NULL) != 0 || el_get(line, EL_GETTC, "li", &rows, NULL) != 0) {
        return false;
    }
    int column = (int)strlen(GES_CLI_PROMPT);
    for (size_t at = 0; at < input.length;) {
        utf8proc_int32_t scalar = 0;
        utf8proc_ssize_t size =
            utf8proc_iterate((const utf8proc_uint8_t *)input.data + at, (utf8proc_ssize_t)(input.length - at), &scalar);
        int cells = size > 0 ? utf8proc_charwidth(scalar) : 0;
        column = scalar == '\n' ? 0 : column + cells;
        rows -= scalar == '\n';
        if ((cells == 0 && scalar != '\n') || column >= columns || rows <= 0) {
            return false;
        }
        at += (size_t)size;
    }
    return true;
}

static size_t breaks_before_cursor(const LineInfo *input) {
    size_t count = 0;
    for (const char *at = input->buffer; at < input->cursor; at++) {
        count += *at == '\n';
    }
    return count;
}

/// libedit knows no colours, so this writes the same characters over what it drew, and puts the cursor back.
static void color_input(ges_cli_line_editor *editor) {
    const LineInfo *input = el_line(editor->line);
    ges_text text = {input->buffer, (size_t)(input->lastchar - input->buffer)};
    if (!editor->session->options->color || text.length == 0 || !is_drawn_plainly(editor->line, text)) {
        return;
    }
    ges_buffer drawing = GES_INIT(ges_buffer);
    size_t rows = breaks_before_cursor(input);
    ges_cli_put(&drawing, SAVE_CURSOR);
    if (rows > 0) {
        ges_cli_print(&drawing, "\x1B[%zuA", rows);
    }
    ges_cli_print(&drawing, "\r\x1B[%zuC", strlen(GES_CLI_PROMPT));
    ges_cli_put_highlighted(&drawing, text, GES_LANGUAGE_GES);
    ges_cli_put(&drawing, RESTORE_CURSOR);
    ges_cli_write_out(stderr, &drawing);
}

/// Takes the prompt and the input off the screen, delivers what is due, and draws them again below its output.
static bool deliver_due_messages(ges_cli_line_editor *editor) {
    for (size_t rows = breaks_before_cursor(el_line(editor->line)); rows > 0; rows--) {
        ges_cli_write(stderr, ges_text_from("\x1B[A"));
    }
    ges_cli_write(stderr, ges_text_from("\r\x1B[J"));
    if (!ges_cli_session_pump(editor->session)) {
        return false;
    }
    el_set(editor->line, EL_REFRESH);
    color_input(editor);
    return true;
}

static bool read_byte(ges_cli_line_editor *editor, char *byte) {
    while (!ges_cli_was_interrupted() && !ges_cli_wait_for_input(ges_cli_session_delay(editor->session))) {
        if (ges_cli_session_delay(editor->session) == 0 && !deliver_due_messages(editor)) {
            return false;
        }
    }
    editor->cancelled = ges_cli_was_interrupted();
    return !editor->cancelled && ges_cli_read_input(byte, 1) == 1;
}

/// Gives libedit its next character, or 0 to end the input. Bytes that make no character are dropped.
static int read_character(EditLine *line, wchar_t *character) {
    ges_cli_line_editor *editor = NULL;
    el_get(line, EL_CLIENTDATA, &editor);
    color_input(editor);
    mbstate_t state;
    memset(&state, 0, sizeof state);
    for (char byte = 0; read_byte(editor, &byte);) {
        size_t size = mbrtowc(character, &byte, 1, &state);
        // A key binding would do, but libedit leaks those. It also loses count of its rows after a typed line break, so
        // deleting the space makes it draw the input afresh.
        if (size == 1 && *character == CONTROL_N && el_insertstr(line, "\n ") == 0) {
            *character = L'\b';
        }
        if (size <= 1) {
            return 1;
        }
        if (size == (size_t)-1) {
            memset(&state, 0, sizeof state);
        }
    }
    *character = L'\0';
    return 0;
}

ges_cli_line_editor *ges_cli_line_editor_open(ges_cli_session *session) {
    // libedit decodes keys by the locale, and scripts are UTF-8 whatever that is. Numbers keep the C locale.
    if (setlocale(LC_CTYPE, "C.UTF-8") == NULL) {
        setlocale(LC_CTYPE, "");
    }
    ges_cli_line_editor *editor = ges_cli_zeroed(1, sizeof *editor);
    *editor = (ges_cli_line_editor){session, el_init("ges", stdin, stderr, stderr), history_init(), false};
    if (editor->line == NULL || editor->history == NULL) {
        ges_cli_line_editor_close(editor);
        return NULL;
    }
    HistEvent event;
    history(editor->history, &event, H_SETSIZE, HISTORY_LENGTH);
    history(editor->history, &event, H_SETUNIQUE, 1);
    el_set(editor->line, EL_CLIENTDATA, editor);
    el_set(editor->line, EL_EDITOR, "emacs");
    el_set(editor->line, EL_PROMPT, prompt);
    el_set(editor->line, EL_HIST, history, editor->history);
    // After el_set, Apple's libedit would cut each character that it is given to a byte.
    el_wset(editor->line, EL_GETCFN, read_character);
    return editor;
}

void ges_cli_line_editor_close(ges_cli_line_editor *editor) {
    if (editor == NULL) {
        return;
    }
    if (editor->line != NULL) {
        el_end(editor->line);
    }
    if (editor->history != NULL) {
        history_end(editor->history);
    }
    free(editor);
}

bool ges_cli_edit_line(ges_cli_line_editor *editor, ges_buffer *line) {
    int count = 0;
    editor->cancelled = false;
    ges_cli_catch_interrupt();
    // libedit would prompt first, and the terminal would act on a key that came before it was ready.
    el_set(editor->line, EL_PREP_TERM, 1);
    const char *input = el_gets(editor->line, &count);
    // A Ctrl+C that cancelled this input must not also cut short a wait for delayed messages.
    ges_cli_catch_interrupt();
    if (editor->cancelled) {
        ges_cli_write(stderr, ges_text_from("^C\n"));
        return true;
    }
    if (input == NULL || editor->session->console.failed) {
        return false;
    }
    size_t length = strlen(input);
    ges_cli_put_text(line, (ges_text){input, length - (length > 0 && input[length - 1] == '\n')});
    if (line->length > 0) {
        HistEvent event;
        history(editor->history, &event, H_ENTER, line->data);
    }
    return true;
}
