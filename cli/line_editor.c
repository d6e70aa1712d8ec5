// Cursor keys and history for the event console, on libedit.
#include <histedit.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "line_reader.h"
#include "platform/platform.h"
#include "report.h"

enum {
    HISTORY_LENGTH = 1000,
    CONTROL_N = 0x0E,
    CONTROL_V = 0x16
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

/// Takes the prompt and the input off the screen, delivers what is due, and draws them again below its output.
static bool deliver_due_messages(ges_cli_line_editor *editor) {
    const LineInfo *input = el_line(editor->line);
    for (const char *at = input->buffer; at < input->cursor; at++) {
        ges_cli_write(stderr, ges_text_from(*at == '\n' ? "\x1B[A" : ""));
    }
    ges_cli_write(stderr, ges_text_from("\r\x1B[J"));
    if (!ges_cli_session_pump(editor->session)) {
        return false;
    }
    el_set(editor->line, EL_REFRESH);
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
    mbstate_t state;
    memset(&state, 0, sizeof state);
    for (char byte = 0; read_byte(editor, &byte);) {
        size_t size = mbrtowc(character, &byte, 1, &state);
        if (size == 1 && *character == CONTROL_N) {
            // A quoted line break does not submit the input. A key binding would do too, but libedit leaks those.
            *character = CONTROL_V;
            el_push(line, "\n");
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
    el_set(editor->line, EL_GETCFN, read_character);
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
