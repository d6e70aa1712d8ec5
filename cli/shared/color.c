// Highlights text for a terminal.
#include "shared/color.h"

#include "platform/platform.h"

void ges_cli_put_highlighted(ges_buffer *buffer, ges_text text, ges_syntax_language language) {
    ges_highlighter highlighter = ges_default_highlighter(language);
    highlighter.max_length = SIZE_MAX;
    ges_highlight_ansi(&highlighter, text, NULL, ges_cli_append, buffer);
}

void ges_cli_put_listing(ges_buffer *buffer, ges_text text, ges_syntax_language language, FILE *stream, bool color) {
    ges_buffer spaced = GES_INIT(ges_buffer);
    if (ges_cli_is_terminal(stream)) {
        ges_cli_put_without_tabs(&spaced, text);
        text = ges_cli_contents(&spaced);
    }
    if (color) {
        ges_cli_put_highlighted(buffer, text, language);
    } else {
        ges_write_ansi(text, NULL, 0, NULL, ges_cli_append, buffer);
    }
    ges_buffer_release(&spaced);
}
