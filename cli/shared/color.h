/// Colour, and listings as a terminal should show them.
#ifndef GES_CLI_COLOR_H
#define GES_CLI_COLOR_H

#include <stdio.h>

#include "ges/highlight.h"
#include "shared/text.h"

#define GES_CLI_RED "\x1B[31m"
#define GES_CLI_YELLOW "\x1B[33m"
#define GES_CLI_BLUE "\x1B[34m"
#define GES_CLI_PLAIN "\x1B[0m"

/// Writes text in the colours of its syntax, with its control characters spelt out.
void ges_cli_put_highlighted(ges_buffer *buffer, ges_text text, ges_syntax_language language);
/// Writes a listing that is meant for a stream. Control characters are spelt out, and a terminal gets spaces for tabs.
void ges_cli_put_listing(ges_buffer *buffer, ges_text text, ges_syntax_language language, FILE *stream, bool color);

#endif
