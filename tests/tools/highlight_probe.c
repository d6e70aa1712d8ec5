// Prints the spans of stdin, one a line: start, length, kind and scopes. With any argument, stdin is GESA.
#include <stdio.h>
#include <stdlib.h>

#include "ges/highlight.h"

static bool print_span(void *user, const ges_highlight_span *span) {
    fprintf(user, "%zu %zu %s", span->start, span->length, ges_syntax_kind_name(span->kind));
    for (size_t i = 0; i < span->scope_count; i++) {
        fprintf(user, " %s", span->scopes[i]);
    }
    return fputc('\n', user) != EOF;
}

int main(int count, char **arguments) {
    (void)arguments;
    static char text[1 << 20];
    ges_highlighter highlighter = ges_default_highlighter(count > 1 ? GES_LANGUAGE_GESA : GES_LANGUAGE_GES);
    highlighter.max_length = sizeof text - 1;
    size_t length = fread(text, 1, sizeof text, stdin);
    ges_status status = ges_highlight(&highlighter, (ges_text){text, length}, print_span, stdout, NULL);
    return status == GES_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
