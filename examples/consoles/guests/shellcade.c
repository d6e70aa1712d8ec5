// The guest for shellcade, ABI v2. Every callback is a frame, and all players see the same screen.
//
// All state is in linear memory and all time comes from the callbacks, so hibernation needs no code here.
#include "extism.h"
#include "font.h"
#include "shellcade_call.h"
#include "shellcade_delta.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ARCADE(name) WASM_IMPORT("extism:host/user", name)

ARCADE("identical") uint64_t arcade_identical(extism_block delta);
ARCADE("end") void arcade_end(extism_block result);
ARCADE("log") void arcade_log(uint64_t level, extism_block line);
ARCADE("kv_get") extism_block arcade_get(uint64_t player, extism_block key);
ARCADE("kv_set") void arcade_set(uint64_t player, extism_block key, extism_block value, extism_block rule);

// shellcade has no assets, so the build compiles in the script and its description.
extern const unsigned char game_file[];
extern const size_t game_file_size;
extern const char game_slug[], game_title[], game_summary[];

enum {
    ABI_VERSION = 2,
    WIRE_REVISION = 4,
    HEARTBEAT_MILLISECONDS = 30,
    LOG_INFO = 1,
    LOG_ERROR = 3,
    NOBODY = -1
};

_Static_assert((int)SCREEN_COLUMNS == FRAME_COLUMNS && (int)SCREEN_ROWS == FRAME_ROWS, "The screen is one frame.");

static console game;
static call current;
static bool is_open;
static bool is_settled;

/// Who sits, or last sat, in each seat.
static struct sitter {
    uint64_t identity;
    uint64_t connection;
    int index; ///< In this callback's roster, or NOBODY. Indices shift, so each callback finds them anew.
} sitters[CONSOLE_SEATS];

static screen shown;
static packed_frame baseline;
static bool has_baseline;
static uint32_t epoch;
static uint8_t payload[KEYFRAME_BYTES];

static extism_block copy_string(const char *string) {
    return extism_copy_out(string, strlen(string));
}

static uint8_t *put_string(uint8_t *out, const char *string) {
    size_t length = strlen(string);
    out = put_integer(out, length, 2);
    for (size_t index = 0; index < length; index++) {
        *out++ = (uint8_t)string[index];
    }
    return out;
}

static int seat_of(int index) {
    for (int seat = 0; seat < CONSOLE_SEATS; seat++) {
        if (sitters[seat].index == index) {
            return seat;
        }
    }
    return NOBODY;
}

static void assign(int seat, int index) {
    sitters[seat] = (struct sitter){current.members[index].identity, current.members[index].connection, index};
}

/// Gives each seat whose sitter has not been found the first unseated member who is the same person.
static void find_sitters(bool on_same_connection) {
    for (int seat = 0; seat < CONSOLE_SEATS; seat++) {
        for (int index = 0; index < (int)current.member_count && sitters[seat].index == NOBODY; index++) {
            const member *player = &current.members[index];
            if (player->identity == sitters[seat].identity && seat_of(index) == NOBODY &&
                (!on_same_connection || player->connection == sitters[seat].connection)) {
                assign(seat, index);
            }
        }
    }
}

void guest_log(ges_text line, bool is_error) {
    extism_block block = extism_copy_out(line.data, line.length);
    arcade_log(is_error ? LOG_ERROR : LOG_INFO, block);
    extism_free(block);
}

void guest_save_best(int seat, int64_t score) {
    int player = sitters[seat].index;
    if (player == NOBODY) {
        return;
    }
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRId64, score);
    extism_block key = copy_string("best");
    extism_block value = copy_string(digits);
    extism_block rule = copy_string("max");
    arcade_set((uint64_t)player, key, value, rule);
    extism_free(rule);
    extism_free(value);
    extism_free(key);
}

static int64_t load_best(int player) {
    extism_block key = copy_string("best");
    extism_block value = arcade_get((uint64_t)player, key);
    char digits[24] = {0};
    extism_copy_in(value, digits, sizeof digits - 1);
    extism_free(value);
    extism_free(key);
    return strtoll(digits, NULL, 10);
}

/// A seat that nobody may come back to, or else any that is free.
static int free_seat(void) {
    int found = NOBODY;
    for (int seat = CONSOLE_SEATS - 1; seat >= 0; seat--) {
        bool is_better = found == NOBODY || sitters[seat].identity == 0 || sitters[found].identity != 0;
        found = !game.seats[seat].occupied && is_better ? seat : found;
    }
    return found;
}

static void sit_down(int seat, int index) {
    assign(seat, index);
    console_join(&game, seat, current.members[index].name, load_best(index));
}

/// Makes the seats agree with the roster, less the member who is leaving. Members without a seat watch.
static void update_seats(int leaving) {
    for (int seat = 0; seat < CONSOLE_SEATS; seat++) {
        sitters[seat].index = NOBODY;
    }
    find_sitters(true);
    find_sitters(false); // Coming back, and hibernation, change a player's connection.
    for (int seat = 0; seat < CONSOLE_SEATS; seat++) {
        bool is_here = sitters[seat].index != NOBODY && sitters[seat].index != leaving;
        if (game.seats[seat].occupied && !is_here) {
            console_leave(&game, seat);
        } else if (!game.seats[seat].occupied && is_here) {
            sit_down(seat, sitters[seat].index);
        }
    }
    for (int index = 0; index < (int)current.member_count && free_seat() != NOBODY; index++) {
        if (index != leaving && seat_of(index) == NOBODY) {
            sit_down(free_seat(), index);
        }
    }
}

/// Broadcasts the payload and adopts the host's epoch. False if the host refused it.
static bool broadcast(size_t size) {
    uint32_t sent = epoch;
    extism_block block = extism_copy_out(payload, size);
    epoch = (uint32_t)arcade_identical(block);
    extism_free(block);
    return epoch == sent;
}

static void present(void) {
    if (has_baseline && memcmp(&shown, &game.screen, sizeof shown) == 0) {
        return;
    }
    shown = game.screen;
    static packed_frame frame;
    for (int index = 0; index < FRAME_CELLS; index++) {
        screen_cell cell = shown.cells[index];
        pack_cell(frame.cells[index], font_scalar(cell.glyph), color_rgb(cell.color), color_rgb(cell.background));
    }
    size_t size =
        has_baseline ? encode_delta(payload, &baseline, &frame, epoch) : encode_keyframe(payload, &frame, epoch);
    if (!broadcast(size)) {
        broadcast(encode_keyframe(payload, &frame, epoch));
    }
    baseline = frame;
    has_baseline = true;
}

static bool is_ranked(int seat) {
    return game.seats[seat].scored && sitters[seat].index != NOBODY;
}

/// Ends the room, and ranks the players who are still in it. Equal scores share a rank.
static void settle(void) {
    uint8_t *out = payload + 2;
    size_t count = 0;
    for (int seat = 0; seat < CONSOLE_SEATS; seat++) {
        if (!is_ranked(seat)) {
            continue;
        }
        unsigned rank = 1;
        for (int other = 0; other < CONSOLE_SEATS; other++) {
            rank += is_ranked(other) && game.seats[other].score > game.seats[seat].score;
        }
        out = put_integer(out, (uint64_t)sitters[seat].index, 4);
        out = put_integer(out, (uint64_t)game.seats[seat].score, 8);
        out = put_integer(out, rank, 2);
        out = put_integer(out, !game.seats[seat].occupied, 1); // Finished, or left before the end.
        count++;
    }
    put_integer(payload, count, 2);
    extism_block block = extism_copy_out(payload, (size_t)(out - payload));
    arcade_end(block);
    extism_free(block);
    is_settled = true;
}

/// Reads a callback's context. False if there is nothing to do. The first whole context brings the seed.
static bool begin_callback(void) {
    if (is_settled || !call_read_context(&current)) {
        return false;
    }
    if (!is_open) {
        is_open = true;
        console_open(&game, game_file, game_file_size, current.seed);
    }
    return true;
}

static void run_frame(void) {
    console_frame(&game, current.nanoseconds / 1000);
    present();
    if (game.over) {
        settle();
    }
}

WASM_EXPORT("shellcade_abi") int32_t shellcade_abi(void) {
    put_integer(payload, ABI_VERSION, 4);
    extism_output(payload, 4);
    return 0;
}

WASM_EXPORT("meta") int32_t shellcade_meta(void) {
    uint8_t *out = put_string(payload, game_slug);
    out = put_string(out, game_title);
    out = put_string(out, game_summary);
    out = put_integer(out, 1, 2); // The fewest players.
    out = put_integer(out, CONSOLE_SEATS, 2);
    out = put_integer(out, 0, 8); // No tags, and the arcade's own three labels.
    out = put_integer(out, 1, 1); // A leaderboard.
    out = put_string(out, "Score");
    out = put_integer(out, 0, 3); // Higher is better, the best counts, and it is an integer.
    out = put_integer(out, 0, 6); // No configuration, and no context features.
    out = put_integer(out, HEARTBEAT_MILLISECONDS, 2);
    out = put_integer(out, 0, 1); // Rooms can hibernate.
    out = put_integer(out, WIRE_REVISION, 2);
    extism_output(payload, (size_t)(out - payload));
    return 0;
}

WASM_EXPORT("start") int32_t shellcade_start(void) {
    begin_callback();
    return 0;
}

WASM_EXPORT("join") int32_t shellcade_join(void) {
    if (begin_callback()) {
        has_baseline = false;
        update_seats(NOBODY);
        run_frame();
    }
    return 0;
}

WASM_EXPORT("leave") int32_t shellcade_leave(void) {
    uint32_t player;
    if (begin_callback() && call_read_player(&current, &player)) {
        has_baseline = false;
        update_seats((int)player);
        run_frame();
    }
    return 0;
}

WASM_EXPORT("input") int32_t shellcade_input(void) {
    uint32_t player;
    console_button button;
    if (begin_callback() && call_read_player(&current, &player) && call_read_button(&current, &button)) {
        update_seats(NOBODY);
        int seat = seat_of((int)player);
        if (seat != NOBODY) {
            console_push_button(&game, seat, button);
        }
        run_frame();
    }
    return 0;
}

WASM_EXPORT("wake") int32_t shellcade_wake(void) {
    if (begin_callback()) {
        update_seats(NOBODY);
        run_frame();
    }
    return 0;
}

WASM_EXPORT("close") int32_t shellcade_close(void) {
    console_close(&game);
    is_settled = true;
    return 0;
}
