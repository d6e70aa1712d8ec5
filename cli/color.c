#include "color.h"

#include "platform/platform.h"

void ges_cli_put_highlighted(ges_buffer *buffer, ges_text text, ges_cli_language language) {
    (void)language;
    ges_cli_put_text(buffer, text);
}

void ges_cli_put_listing(ges_buffer *buffer, ges_text text, ges_cli_language language, FILE *stream, bool color) {
    ges_buffer spaced = GES_INIT(ges_buffer);
    if (ges_cli_is_terminal(stream)) {
        ges_cli_put_without_tabs(&spaced, text);
        text = ges_cli_contents(&spaced);
    }
    if (color) {
        ges_cli_put_highlighted(buffer, text, language);
    } else {
        ges_cli_put_text(buffer, text);
    }
    ges_buffer_release(&spaced);
}
