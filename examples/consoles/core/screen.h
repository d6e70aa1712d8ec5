// The grid of coloured cells that a script draws on. Positions count from 0, and whatever is off the grid is clipped.
#ifndef CONSOLE_SCREEN_H
#define CONSOLE_SCREEN_H

#include <ges/ges.h>

enum {
    SCREEN_COLUMNS = 80,
    SCREEN_ROWS = 24,
    SCREEN_CELLS = SCREEN_COLUMNS * SCREEN_ROWS
};

/// Some places in the palette.
enum {
    COLOR_NONE = -1,
    COLOR_BLACK,
    COLOR_WHITE,
    COLOR_RED
};

/// A zeroed cell is a black space.
typedef struct screen_cell {
    uint8_t glyph;
    uint8_t color;
    uint8_t background;
} screen_cell;

typedef struct screen {
    screen_cell cells[SCREEN_CELLS];
} screen;

/// The colour with a name, or COLOR_NONE.
int color_named(ges_text name);
/// A colour as 0xRRGGBB.
uint32_t color_rgb(uint8_t color);

/// Blanks a rectangle.
void screen_fill(screen *self, int column, int row, int width, int height, int color);
/// Writes UTF-8 along a row. A background of COLOR_NONE keeps the one that is there.
void screen_draw(screen *self, int column, int row, ges_text text, int color, int background);
/// Covers the last rows with an error message, and leaves the rest of the picture as evidence.
void screen_show_error(screen *self, ges_text message);

#endif
