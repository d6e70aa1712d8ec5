// The guest for gasm, ABI v0.
#include "cabinet.h"

#include <stdlib.h>

WASM_IMPORT("gasm", "log") void gasm_log(const char *text, uint32_t length);
WASM_IMPORT("gasm", "set_frame_rate") void gasm_set_frame_rate(double hertz);
WASM_IMPORT("gasm", "video_present")
void gasm_video(const void *rgba, uint32_t width, uint32_t height, uint32_t stride);
WASM_IMPORT("gasm", "audio_config") void gasm_audio_config(uint32_t rate, uint32_t channels);
WASM_IMPORT("gasm", "audio_push") void gasm_audio_push(const float *samples, uint32_t frames);
WASM_IMPORT("gasm", "input_pad") uint32_t gasm_input_pad(uint32_t player);
WASM_IMPORT("gasm", "asset_size") int32_t gasm_asset_size(const char *name, uint32_t length);
WASM_IMPORT("gasm", "asset_read") int32_t gasm_asset_read(const char *name, uint32_t length, void *to, uint32_t room);
WASM_IMPORT("gasm", "param") int32_t gasm_param(const char *name, uint32_t length, char *to, uint32_t room);
WASM_IMPORT("gasm:storage", "get") int32_t gasm_get(const char *key, uint32_t length, void *to, uint32_t room);
WASM_IMPORT("gasm:storage", "set") int32_t gasm_set(const char *key, uint32_t length, const void *data, uint32_t size);

#define WITH_LENGTH(literal) literal, sizeof(literal) - 1

enum {
    FRAME_RATE = 60,
    SAMPLES_PER_FRAME = CABINET_SAMPLE_RATE / FRAME_RATE
};

static cabinet game;
static uint64_t frame_count;
static bool has_unsaved_best;

void guest_log(ges_text line, bool is_error) {
    (void)is_error;
    gasm_log(line.data, line.length);
}

static void save(void) {
    has_unsaved_best = gasm_set(WITH_LENGTH("best"), &game.best, sizeof game.best) != 0;
    if (has_unsaved_best) {
        gasm_log(WITH_LENGTH("The best score could not be saved."));
    }
}

void guest_save_best(int seat, int64_t score) {
    (void)seat;
    if (cabinet_record(&game, score)) {
        save();
    }
}

/// The `seed` parameter. A run without one must repeat too, so there is no falling back on entropy.
static int64_t read_seed(void) {
    char digits[24] = {0};
    gasm_param(WITH_LENGTH("seed"), digits, sizeof digits - 1);
    return strtoll(digits, NULL, 10);
}

WASM_EXPORT("gasm_abi_version") int32_t gasm_abi_version(void) {
    return 0;
}

/// Succeeds even without a usable script, since an abort would leave no screen to explain on.
WASM_EXPORT("gasm_init") int32_t gasm_init(void) {
    gasm_set_frame_rate(FRAME_RATE);
    gasm_audio_config(CABINET_SAMPLE_RATE, 1);
    if (gasm_get(WITH_LENGTH("best"), &game.best, sizeof game.best) != sizeof game.best) {
        game.best = 0;
    }
    cabinet_open(&game, (cabinet_assets){gasm_asset_size, gasm_asset_read}, "rom", read_seed());
    return 0;
}

WASM_EXPORT("gasm_frame") void gasm_frame(void) {
    uint32_t pads[CONSOLE_SEATS] = {gasm_input_pad(0), gasm_input_pad(1)};
    // The same input must give the same frames on every runner, which the runner's clock would not.
    cabinet_frame(&game, pads, (double)frame_count++ * 1000 / FRAME_RATE, PIXELS_RGBA);
    gasm_video(game.pixels, CABINET_WIDTH, CABINET_HEIGHT, CABINET_WIDTH * sizeof *game.pixels);

    float samples[SAMPLES_PER_FRAME];
    for (int index = 0; index < SAMPLES_PER_FRAME; index++) {
        samples[index] = cabinet_sample(&game);
    }
    gasm_audio_push(samples, SAMPLES_PER_FRAME);
}

WASM_EXPORT("gasm_exit") void gasm_exit(void) {
    if (has_unsaved_best) {
        save();
    }
    console_close(&game.console);
}
