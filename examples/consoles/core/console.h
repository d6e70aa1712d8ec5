// What the three guests share: one script, the events on their way to it, and what it has put out.
#ifndef CONSOLE_H
#define CONSOLE_H

#include "screen.h"

#define WASM_EXPORT(name) __attribute__((export_name(name)))
#define WASM_IMPORT(module, name) __attribute__((import_module(module), import_name(name)))

enum {
    CONSOLE_SEATS = 2,
    CONSOLE_NAME_SIZE = 17,
    CONSOLE_WAITING_PRESSES = 32,
    CONSOLE_INPUTS_PER_FRAME = 4, ///< Each is a pump of its own, with a new allowance of work.
    CONSOLE_OPCODES_PER_FRAME = 20000
};

typedef enum console_button {
    BUTTON_UP,
    BUTTON_DOWN,
    BUTTON_LEFT,
    BUTTON_RIGHT,
    BUTTON_A,
    BUTTON_B,
    BUTTON_COUNT
} console_button;

/// The messages that go in.
typedef enum console_input {
    INPUT_START,
    INPUT_JOIN,
    INPUT_LEAVE,
    INPUT_PRESS,
    INPUT_TICK,
    INPUT_COUNT
} console_input;

typedef struct console_press {
    int seat;
    console_button button;
} console_press;

typedef struct console_seat {
    bool occupied;
    bool announced; ///< The script has had a Join, and no Leave since.
    bool vacated;   ///< The script is owed a Leave, even if someone has sat down again.
    bool scored;    ///< GameOver gave this seat a score.
    char name[CONSOLE_NAME_SIZE];
    int64_t best;
    int64_t score;
} console_seat;

typedef struct console {
    screen screen;
    console_seat seats[CONSOLE_SEATS];
    double tone_hertz;
    double tone_seconds; ///< What is left to play.
    bool over;           ///< The script has sent GameOver, and waits for console_restart.
    bool stopped;        ///< The script has failed for good.

    ges_host *host;
    ges_signature *inputs[INPUT_COUNT];
    ges_value buttons[BUTTON_COUNT];
    ges_value state;
    bool started;
    console_press presses[CONSOLE_WAITING_PRESSES];
    size_t press_count;
    bool has_time;
    int64_t now;     ///< In microseconds, like the next.
    int64_t elapsed; ///< Since the last Tick.
} console;

/// Loads a compiled script into a zeroed console. If that fails, the console stops and says why.
void console_open(console *self, const void *file, size_t size, int64_t seed);
/// Frees the script and its host. The console stays safe to call, and does nothing.
void console_close(console *self);
/// Logs and shows a failure, and runs the script no further. Only the first one counts.
void console_stop(console *self, const char *format, ...) __attribute__((format(printf, 2, 3)));
/// Begins a new game with the players who are there.
void console_restart(console *self);

/// Seats a player whose saved score is `best`. The name is ASCII, and is cut to fit.
void console_join(console *self, int seat, const char *name, int64_t best);
void console_leave(console *self, int seat);
/// Queues a button press. It is dropped if the script has fallen far behind.
void console_push_button(console *self, int seat, console_button button);
/// Runs the script for one frame's budget. The console's clock may start anywhere; a step back counts as none.
void console_frame(console *self, int64_t microseconds);

// Each guest provides these.

void guest_log(ges_text line, bool is_error);
void guest_save_best(int seat, int64_t score);

#endif
