// The characters that every console can show, and their pixels. Glyph 0 is the space.
#ifndef CONSOLE_FONT_H
#define CONSOLE_FONT_H

#include <stdbool.h>
#include <stdint.h>

enum {
    GLYPH_WIDTH = 6,
    GLYPH_HEIGHT = 12
};

/// The glyph for a Unicode scalar, or the question mark if there is none.
uint8_t font_glyph(uint32_t scalar);
/// The Unicode scalar of a glyph.
uint32_t font_scalar(uint8_t glyph);
/// Whether a pixel of a glyph has the foreground colour.
bool font_has_ink(uint8_t glyph, int x, int y);

#endif
