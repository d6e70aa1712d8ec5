#include "cabinet.h"

#include <stdlib.h>
#include <string.h>

static const char *const player_names[CONSOLE_SEATS] = {"Player 1", "Player 2"};

static const uint32_t button_bits[BUTTON_COUNT] = {
    [BUTTON_UP] = PAD_UP,       [BUTTON_DOWN] = PAD_DOWN,       [BUTTON_LEFT] = PAD_LEFT,
    [BUTTON_RIGHT] = PAD_RIGHT, [BUTTON_A] = PAD_A | PAD_START, [BUTTON_B] = PAD_B,
};

void cabinet_open(cabinet *self, cabinet_assets assets, const char *name, int64_t seed) {
    if (self->best < 0) {
        self->best = 0; // Erased flash, for one, reads as all ones.
    }
    uint32_t length = (uint32_t)strlen(name);
    int32_t size = assets.size(name, length);
    void *file = size > 0 ? malloc((size_t)size) : NULL;
    if (file != NULL && assets.read(name, length, file, (uint32_t)size) == size) {
        console_open(&self->console, file, (size_t)size, seed);
        console_join(&self->console, 0, player_names[0], self->best);
    } else {
        console_stop(&self->console, "The asset '%s' cannot be read. It should hold a compiled script.", name);
    }
    free(file);
}

bool cabinet_record(cabinet *self, int64_t score) {
    if (score <= self->best) {
        return false;
    }
    self->best = score;
    for (int seat = 0; seat < CONSOLE_SEATS; seat++) {
        self->console.seats[seat].best = score;
    }
    return true;
}

/// Player 1 is always there. Player 2 joins with any button, and leaves with Select.
static void read_pad(cabinet *self, int seat, uint32_t held) {
    uint32_t pressed = held & ~self->held[seat];
    self->held[seat] = held;
    if (seat > 0 && (pressed & PAD_SELECT) != 0) {
        console_leave(&self->console, seat);
        return;
    }
    if (!self->console.seats[seat].occupied && (pressed & PAD_ANY) != 0) {
        console_join(&self->console, seat, player_names[seat], self->best);
        return;
    }
    for (console_button button = 0; button < BUTTON_COUNT; button++) {
        if ((pressed & button_bits[button]) != 0) {
            console_push_button(&self->console, seat, button);
        }
    }
}

static uint32_t pixel(uint8_t color, pixel_order order) {
    uint32_t rgb = color_rgb(color);
    return 0xFF000000 | (order == PIXELS_BGRA ? rgb : rgb >> 16 | (rgb & 0xFF00) | (rgb & 0xFF) << 16);
}

static void paint_cell(cabinet *self, int index, pixel_order order) {
    screen_cell cell = self->painted.cells[index] = self->console.screen.cells[index];
    uint32_t ink = pixel(cell.color, order);
    uint32_t paper = pixel(cell.background, order);
    uint32_t *corner =
        &self->pixels[index / SCREEN_COLUMNS * GLYPH_HEIGHT * CABINET_WIDTH + index % SCREEN_COLUMNS * GLYPH_WIDTH];
    for (int y = 0; y < GLYPH_HEIGHT; y++) {
        for (int x = 0; x < GLYPH_WIDTH; x++) {
            corner[y * CABINET_WIDTH + x] = font_has_ink(cell.glyph, x, y) ? ink : paper;
        }
    }
}

void cabinet_frame(cabinet *self, const uint32_t pads[CONSOLE_SEATS], double milliseconds, pixel_order order) {
    if (self->console.over) {
        console_restart(&self->console);
    }
    for (int seat = 0; seat < CONSOLE_SEATS; seat++) {
        read_pad(self, seat, pads[seat]);
    }
    bool is_a_time = milliseconds >= 0 && milliseconds < 1e15;
    console_frame(&self->console, is_a_time ? (int64_t)(milliseconds * 1000 + 0.5) : self->console.now);

    for (int index = 0; index < SCREEN_CELLS; index++) {
        const screen_cell *cell = &self->console.screen.cells[index];
        if (!self->has_painted || memcmp(cell, &self->painted.cells[index], sizeof *cell) != 0) {
            paint_cell(self, index, order);
        }
    }
    self->has_painted = true;
}

float cabinet_sample(cabinet *self) {
    const double volume = 0.15;
    const double fade_seconds = 0.01; // An abrupt end would click.
    double left = self->console.tone_seconds;
    if (left <= 0) {
        return 0;
    }
    self->console.tone_seconds -= 1.0 / CABINET_SAMPLE_RATE;
    self->phase += (uint32_t)(self->console.tone_hertz / CABINET_SAMPLE_RATE * 0x1p32);
    double level = left < fade_seconds ? volume * left / fade_seconds : volume;
    return (float)(self->phase < 0x80000000 ? level : -level);
}
