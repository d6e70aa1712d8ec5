#include "screen.h"

#include "font.h"

#include <string.h>

enum {
    ERROR_ROWS = 5
};

static const struct {
    const char *name;
    uint32_t rgb;
} palette[] = {
    {"black", 0x000000},  {"white", 0xF8F8F2},  {"red", 0xC8324B},   {"orange", 0xE8821E},
    {"yellow", 0xFADC5A}, {"lime", 0xB4F050},   {"green", 0x3C9646}, {"cyan", 0x64E6F0},
    {"blue", 0x326EC8},   {"purple", 0x55327D}, {"pink", 0xF08CBE},  {"brown", 0x7D5032},
    {"silver", 0xBEC3D2}, {"grey", 0x828796},   {"slate", 0x373E58}, {"night", 0x101426},
};

int color_named(ges_text name) {
    for (size_t color = 0; color < sizeof palette / sizeof *palette; color++) {
        if (strlen(palette[color].name) == name.length && memcmp(palette[color].name, name.data, name.length) == 0) {
            return (int)color;
        }
    }
    return COLOR_NONE;
}

uint32_t color_rgb(uint8_t color) {
    return palette[color].rgb;
}

void screen_fill(screen *self, int column, int row, int width, int height, int color) {
    for (int y = row > 0 ? row : 0; y < row + height && y < SCREEN_ROWS; y++) {
        for (int x = column > 0 ? column : 0; x < column + width && x < SCREEN_COLUMNS; x++) {
            self->cells[y * SCREEN_COLUMNS + x] = (screen_cell){.background = (uint8_t)color};
        }
    }
}

/// Takes the first scalar off a text that is not empty. The runtime has validated the encoding.
static uint32_t take_scalar(ges_text *text) {
    const unsigned char *bytes = (const unsigned char *)text->data;
    size_t size = 1;
    while (size < text->length && (bytes[size] & 0xC0) == 0x80) {
        size++;
    }
    uint32_t scalar = size == 1 ? bytes[0] : bytes[0] & (0x7FU >> size);
    for (size_t index = 1; index < size; index++) {
        scalar = scalar << 6 | (bytes[index] & 0x3FU);
    }
    *text = (ges_text){text->data + size, text->length - size};
    return scalar;
}

/// Returns the text that did not fit.
static ges_text draw_row(screen *self, int column, int row, ges_text text, int color, int background) {
    for (; text.length > 0 && column < SCREEN_COLUMNS; column++) {
        uint8_t glyph = font_glyph(take_scalar(&text));
        if (column >= 0) {
            screen_cell *cell = &self->cells[row * SCREEN_COLUMNS + column];
            *cell = (screen_cell){glyph, (uint8_t)color, background == COLOR_NONE ? cell->background : background};
        }
    }
    return text;
}

void screen_draw(screen *self, int column, int row, ges_text text, int color, int background) {
    if (row >= 0 && row < SCREEN_ROWS) {
        draw_row(self, column, row, text, color, background);
    }
}

void screen_show_error(screen *self, ges_text message) {
    int row = SCREEN_ROWS - ERROR_ROWS;
    screen_fill(self, 0, row, SCREEN_COLUMNS, ERROR_ROWS, COLOR_RED);
    draw_row(self, 0, row, ges_text_from(" THE SCRIPT HAS STOPPED "), COLOR_RED, COLOR_WHITE);
    while (++row < SCREEN_ROWS) {
        message = draw_row(self, 0, row, message, COLOR_WHITE, COLOR_RED);
    }
}
