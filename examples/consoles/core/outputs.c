#include "outputs.h"

#include <string.h>

enum {
    FAR_OFF_SCREEN = 10000,
    LINE_BYTES = 1024
};

/// A message being carried out. Reading a bad argument stops the console, since Nothing would spread without a trace.
typedef struct request {
    console *console;
    const ges_message *message;
} request;

static ges_value argument(request call, size_t index) {
    return ges_message_argument(call.message, index);
}

static bool require(request call, size_t index, bool holds, const char *wanted) {
    if (!holds) {
        console_stop(call.console, "In %s, '%s' must be %s.", ges_message_name(call.message),
                     ges_signature_label(ges_message_signature(call.message), index), wanted);
    }
    return holds;
}

static double number(request call, size_t index) {
    require(call, index, ges_value_is_numeric(argument(call, index)), "a number");
    return ges_value_number(argument(call, index));
}

static int cells(request call, size_t index) {
    double value = number(call, index);
    return value < -FAR_OFF_SCREEN ? -FAR_OFF_SCREEN : value > FAR_OFF_SCREEN ? FAR_OFF_SCREEN : (int)value;
}

static int color(request call, size_t index) {
    int found = color_named(ges_value_text(argument(call, index)));
    require(call, index, found != COLOR_NONE, "a colour such as #red");
    return found;
}

typedef struct line {
    char bytes[LINE_BYTES];
    size_t length;
} line;

/// Keeps the whole scalars that fit.
static bool append_to_line(void *user, const void *bytes, size_t length) {
    line *self = user;
    size_t count = length;
    if (count > LINE_BYTES - self->length) {
        count = LINE_BYTES - self->length;
        while (count > 0 && (((const unsigned char *)bytes)[count] & 0xC0) == 0x80) {
            count--;
        }
    }
    memcpy(self->bytes + self->length, bytes, count);
    self->length += count;
    return count == length;
}

static ges_text text(request call, size_t index, line *storage) {
    storage->length = 0;
    (void)ges_value_write(argument(call, index), append_to_line, storage);
    return (ges_text){storage->bytes, storage->length};
}

static void keep(request call) {
    console *self = call.console;
    ges_value kept;
    if (require(call, 0, ges_value_keep(ges_host_heap(self->host), argument(call, 0), &kept) == GES_OK, "smaller")) {
        ges_value_release(self->state);
        self->state = kept;
    }
}

static void fill(request call) {
    int column = cells(call, 0);
    int row = cells(call, 1);
    int width = cells(call, 2);
    int height = cells(call, 3);
    int background = color(call, 4);
    if (!call.console->stopped) {
        screen_fill(&call.console->screen, column - 1, row - 1, width, height, background);
    }
}

static void draw(request call) {
    line storage;
    int column = cells(call, 0);
    int row = cells(call, 1);
    int foreground = color(call, 3);
    int background = ges_value_kind(argument(call, 4)) == GES_KIND_NOTHING ? COLOR_NONE : color(call, 4);
    if (!call.console->stopped) {
        screen_draw(&call.console->screen, column - 1, row - 1, text(call, 2, &storage), foreground, background);
    }
}

static void tone(request call) {
    double hertz = number(call, 0);
    double seconds = number(call, 1);
    if (require(call, 0, hertz >= 20 && hertz <= 20000, "from 20 to 20000") &&
        require(call, 1, seconds >= 0 && seconds <= 10, "from 0s to 10s")) {
        call.console->tone_hertz = hertz;
        call.console->tone_seconds = seconds;
    }
}

static void log_line(request call) {
    line storage;
    guest_log(text(call, 0, &storage), false);
}

static void best(request call) {
    int64_t player = ges_value_integer(argument(call, 0));
    if (require(call, 0, player >= 1 && player <= CONSOLE_SEATS, "1 or 2") &&
        require(call, 1, ges_value_is_numeric(argument(call, 1)), "a number")) {
        console_seat *seat = &call.console->seats[player - 1];
        int64_t score = ges_value_integer(argument(call, 1));
        if (score > seat->best) {
            seat->best = score;
            guest_save_best((int)player - 1, score);
        }
    }
}

static void game_over(request call) {
    if (require(call, 0, ges_value_kind(argument(call, 0)) == GES_KIND_LIST, "a list")) {
        for (size_t index = 0; index < CONSOLE_SEATS; index++) {
            ges_value score = ges_nothing();
            ges_value_item(argument(call, 0), index, &score);
            call.console->seats[index].scored = ges_value_is_numeric(score);
            call.console->seats[index].score = ges_value_integer(score);
        }
        call.console->over = true;
        guest_log(ges_text_from("Game over"), false);
    }
}

/// A script may ignore any input. Any other message that finds no handler is most likely misspelt.
static void undeliverable(request call) {
    for (int input = 0; input < INPUT_COUNT; input++) {
        if (ges_signature_matches(call.console->inputs[input], call.message)) {
            return;
        }
    }
    console_stop(call.console, "Nothing handles %s.", ges_signature_id(ges_message_signature(call.message)));
}

typedef struct output {
    const char *signature;
    void (*carry_out)(request call);
} output;

static const output outputs[] = {
    {"Keep(state)", keep},
    {"Fill(column, row, width, height, color)", fill},
    {"Draw(column, row, text, color, background)", draw},
    {"Tone(hertz, duration)", tone},
    {"Log(text)", log_line},
    {"Best(player, score)", best},
    {"GameOver(scores)", game_over},
    {"undeliverable", undeliverable},
};

typedef struct binding {
    console *console;
    const output *output;
} binding;

/// What was still queued when the script stopped must not paint over the error.
static ges_status dispatch(void *user, ges_context *context, const ges_message *message) {
    (void)context;
    const binding *bound = user;
    if (!bound->console->stopped) {
        bound->output->carry_out((request){bound->console, message});
    }
    return GES_OK;
}

ges_status outputs_subscribe(console *self) {
    static binding bindings[sizeof outputs / sizeof *outputs];
    ges_status status = GES_OK;
    for (size_t index = 0; index < sizeof outputs / sizeof *outputs && status == GES_OK; index++) {
        bindings[index] = (binding){self, &outputs[index]};
        status = ges_host_on(self->host, outputs[index].signature, dispatch, &bindings[index]);
    }
    return status;
}
