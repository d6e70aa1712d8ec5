// The guest for wasmcart, ABI v3.
#include "cabinet.h"

WASM_IMPORT("env", "wc_log") void wc_log(const char *text, uint32_t length);
WASM_IMPORT("env", "wc_asset_size") int32_t wc_asset_size(const char *path, uint32_t length);
WASM_IMPORT("env", "wc_load_asset") int32_t wc_load_asset(const char *path, uint32_t length, void *to, uint32_t room);

enum {
    FLAG_AUDIO_F32 = 0x01,
    FLAG_KEYBOARD = 0x10,
    CART_START = 1 << 6,
    CART_SELECT = 1 << 7,
    RING_FRAMES = 16384
};

typedef struct cart_pad {
    uint16_t buttons;
    int16_t sticks[4];
    uint8_t triggers[2];
    uint8_t connected;
    uint8_t unused[3];
} cart_pad;

typedef struct cart_time {
    double milliseconds;
    double delta_milliseconds;
    uint32_t frame;
} cart_time;

typedef struct cart_info {
    uint32_t version;
    uint32_t width;
    uint32_t height;
    uint32_t *framebuffer;
    float (*audio)[2];
    uint32_t audio_capacity;
    uint32_t *audio_cursor;
    cart_pad *pads;
    void *save;
    uint32_t save_size;
    cart_time *time;
    uint32_t *host_info;
    uint32_t flags;
    uint32_t sample_rate;
    void *pointers;
    uint8_t *keys;
    uint32_t later_fields[8]; ///< Newer hosts read on past the keys, and take zero for "not used".
} cart_info;

static cabinet game;
static int64_t seed;
static bool was_connected;
static double samples_owed;

// The host reads and writes these between frames.
static float ring[RING_FRAMES][2];
static uint32_t ring_cursor;
static cart_pad pads[4];
static cart_time now;
static uint32_t host_info[8];
static uint8_t keys[32];

/// USB HID codes: the arrows, Enter or Space and Backspace for player 1; W, A, S, D, E, R and Tab for player 2.
/// Q is left alone, as it quits wasmcart's own players.
static const struct {
    uint8_t key;
    uint8_t seat;
    uint16_t bit;
} key_map[] = {
    {0x52, 0, PAD_UP},    {0x51, 0, PAD_DOWN}, {0x50, 0, PAD_LEFT}, {0x4F, 0, PAD_RIGHT},  {0x28, 0, PAD_START},
    {0x2C, 0, PAD_A},     {0x2A, 0, PAD_B},    {0x1A, 1, PAD_UP},   {0x16, 1, PAD_DOWN},   {0x04, 1, PAD_LEFT},
    {0x07, 1, PAD_RIGHT}, {0x08, 1, PAD_A},    {0x15, 1, PAD_B},    {0x2B, 1, PAD_SELECT},
};

void guest_log(ges_text line, bool is_error) {
    (void)is_error;
    wc_log(line.data, line.length);
}

/// The record is the save region, which the host stores when it likes.
void guest_save_best(int seat, int64_t score) {
    (void)seat;
    cabinet_record(&game, score);
}

static uint32_t held_buttons(int seat) {
    uint32_t raw = pads[seat].buttons;
    uint32_t held = raw & ~(uint32_t)(CART_START | CART_SELECT);
    held |= ((raw & CART_START) != 0 ? PAD_START : 0) | ((raw & CART_SELECT) != 0 ? PAD_SELECT : 0);
    for (size_t index = 0; index < sizeof key_map / sizeof *key_map; index++) {
        uint8_t key = key_map[index].key;
        if (key_map[index].seat == seat && (keys[key / 8] >> key % 8 & 1) != 0) {
            held |= key_map[index].bit;
        }
    }
    return held;
}

/// Writes as much sound as the last frame took, but never so much that the cursor laps the host's.
static void fill_ring(void) {
    if (now.delta_milliseconds > 0) {
        samples_owed += now.delta_milliseconds * CABINET_SAMPLE_RATE / 1000;
    }
    if (samples_owed > RING_FRAMES - 1) {
        samples_owed = RING_FRAMES - 1;
    }
    int count = (int)samples_owed;
    samples_owed -= count;
    for (int index = 0; index < count; index++) {
        ring[ring_cursor][0] = ring[ring_cursor][1] = cabinet_sample(&game);
        ring_cursor = (ring_cursor + 1) % RING_FRAMES;
    }
}

WASM_EXPORT("wc_get_info") cart_info *wc_get_info(void) {
    static cart_info info = {
        .version = 3,
        .width = CABINET_WIDTH,
        .height = CABINET_HEIGHT,
        .framebuffer = game.pixels,
        .audio = ring,
        .audio_capacity = RING_FRAMES,
        .audio_cursor = &ring_cursor,
        .pads = pads,
        .save = &game.best,
        .save_size = sizeof game.best,
        .time = &now,
        .host_info = host_info,
        .flags = FLAG_AUDIO_F32 | FLAG_KEYBOARD,
        .sample_rate = CABINET_SAMPLE_RATE,
        .keys = keys,
    };
    return &info;
}

/// Newer hosts call this before wc_init. Older ones have no seed to give.
WASM_EXPORT("wc_set_seed") void wc_set_seed(uint32_t value) {
    seed = value;
}

WASM_EXPORT("wc_init") void wc_init(void) {
    cabinet_open(&game, (cabinet_assets){wc_asset_size, wc_load_asset}, "game.gesb", seed);
}

WASM_EXPORT("wc_render") void wc_render(void) {
    if (was_connected && pads[1].connected == 0) {
        console_leave(&game.console, 1);
    }
    was_connected = pads[1].connected != 0;
    uint32_t held[CONSOLE_SEATS] = {held_buttons(0), held_buttons(1)};
    cabinet_frame(&game, held, now.milliseconds, PIXELS_BGRA);
    fill_ring();
}
