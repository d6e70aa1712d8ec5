#include "color.h"

#include "platform/platform.h"

static bool append(void *buffer, const void *bytes, size_t length) {
    ges_cli_put_text(buffer, (ges_text){bytes, length});
    return true;
}

void ges_cli_put_highlighted(ges_buffer *buffer, ges_text text, ges_syntax_language language) {
    ges_highlighter highlighter = ges_default_highlighter(language);
    highlighter.max_length = SIZE_MAX;
    ges_highlight_ansi(&highlighter, text, NULL, append, buffer);
}

void ges_cli_put_listing(ges_buffer *buffer, ges_text text, ges_syntax_language language, FILE *stream, bool color) {
    ges_buffer spaced = GES_INIT(ges_buffer);
    bool is_terminal = ges_cli_is_terminal(stream);
    if (is_terminal) {
        ges_cli_put_without_tabs(&spaced, text);
        text = ges_cli_contents(&spaced);
    }
    if (color) {
        ges_cli_put_highlighted(buffer, text, language);
    } else if (is_terminal) {
        ges_write_ansi(text, NULL, 0, NULL, append, buffer);
    } else {
        ges_cli_put_text(buffer, text);
    }
    ges_buffer_release(&spaced);
}
