// A console with pads, pixels and a speaker: what gasm and wasmcart have in common.
#ifndef CONSOLE_CABINET_H
#define CONSOLE_CABINET_H

#include "console.h"
#include "font.h"

enum {
    CABINET_WIDTH = SCREEN_COLUMNS * GLYPH_WIDTH,
    CABINET_HEIGHT = SCREEN_ROWS * GLYPH_HEIGHT,
    CABINET_SAMPLE_RATE = 48000
};

/// A pad's bits. The two ABIs differ only in where Select and Start are; these are gasm's.
enum {
    PAD_A = 1 << 0,
    PAD_B = 1 << 1,
    PAD_SELECT = 1 << 6,
    PAD_START = 1 << 7,
    PAD_UP = 1 << 8,
    PAD_DOWN = 1 << 9,
    PAD_LEFT = 1 << 10,
    PAD_RIGHT = 1 << 11,
    PAD_ANY = (1 << 12) - 1 ///< With X, Y, L and R, which scripts do not get.
};

typedef enum pixel_order {
    PIXELS_RGBA, ///< As bytes in memory.
    PIXELS_BGRA
} pixel_order;

typedef struct cabinet {
    console console;
    int64_t best; ///< One record for both players. In little-endian memory it is also the save's format.
    uint32_t held[CONSOLE_SEATS];
    uint32_t phase; ///< Of the tone; a whole wave is 2^32.
    bool has_painted;
    screen painted;
    uint32_t pixels[CABINET_WIDTH * CABINET_HEIGHT];
} cabinet;

/// How a guest reads the console's assets. Both give -1 for a missing one.
typedef struct cabinet_assets {
    int32_t (*size)(const char *name, uint32_t length);
    int32_t (*read)(const char *name, uint32_t length, void *destination, uint32_t capacity);
} cabinet_assets;

/// Loads the script in an asset. Set `best` first.
void cabinet_open(cabinet *self, cabinet_assets assets, const char *name, int64_t seed);
/// Takes the buttons now held, runs a frame and brings `pixels` up to date.
void cabinet_frame(cabinet *self, const uint32_t pads[CONSOLE_SEATS], double milliseconds, pixel_order order);
/// Raises the record. False if the score does not beat it.
bool cabinet_record(cabinet *self, int64_t score);
/// The speaker's next sample.
float cabinet_sample(cabinet *self);

#endif
