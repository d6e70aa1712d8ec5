#include "console.h"

#include "outputs.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const input_signatures[INPUT_COUNT] = {
    [INPUT_START] = "Start()",
    [INPUT_JOIN] = "Join(state, player, name, best)",
    [INPUT_LEAVE] = "Leave(state, player)",
    [INPUT_PRESS] = "Press(state, player, button)",
    [INPUT_TICK] = "Tick(state, elapsed)",
};

static const char *const button_tags[BUTTON_COUNT] = {"up", "down", "left", "right", "a", "b"};

static uint32_t allocation_count;

/// Lets a host watch the allocator fall silent once the runtime's pools are warm.
WASM_EXPORT("console_allocation_count") uint32_t console_allocation_count(void) {
    return allocation_count;
}

static void *allocate(void *user, size_t size) {
    (void)user;
    allocation_count++;
    return malloc(size);
}

static void deallocate(void *user, void *block, size_t size) {
    (void)user;
    (void)size;
    free(block);
}

static const ges_allocator allocator = {sizeof allocator, NULL, allocate, deallocate};

void console_stop(console *self, const char *format, ...) {
    if (self->stopped) {
        return;
    }
    self->stopped = true;
    char message[400];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    guest_log(ges_text_from(message), true);
    screen_show_error(&self->screen, ges_text_from(message));
}

// ges_diagnostic_write would say more, but it links Unicode tables that would double the size of the guest.
static void stop_on_diagnostic(void *user, const ges_diagnostic *error) {
    const ges_location *place = error->location;
    if (place != NULL && place->source_name != NULL) {
        console_stop(user, "%s(%u,%u): %s: %s", place->source_name, (unsigned)place->line, (unsigned)place->column,
                     error->code, error->message);
    } else {
        console_stop(user, "%s: %s", error->code, error->message);
    }
}

static void stop_on_limit(void *user, const ges_limit_event *event) {
    stop_on_diagnostic(user, event->diagnostic);
}

static void check(console *self, ges_status status) {
    if (status != GES_OK) {
        console_stop(self, "The runtime failed: %s.", ges_status_message(status));
    }
}

static ges_status create_host(console *self, int64_t seed) {
    ges_limits limits = ges_default_limits();
    limits.max_queued_messages_per_run = 4096;
    limits.max_execution_steps = 50 * CONSOLE_OPCODES_PER_FRAME;
    limits.max_handler_work = 10000000;
    limits.max_instruction_work = 500000;      // No frame can end inside one, and shellcade allows a callback 100 ms.
    limits.max_memory_bytes = 4 * 1024 * 1024; // With the pools' slack, well within shellcade's 32 MiB.

    ges_observer observer = GES_INIT(ges_observer);
    observer.user = self;
    observer.runtime_error = stop_on_diagnostic;
    observer.limit_reached = stop_on_limit;

    ges_host_config config = ges_lockstep_config(seed);
    config.allocator = &allocator;
    config.limits = &limits;
    config.observer = &observer;
    ges_status status = ges_host_create(&config, &self->host);

    // What is made in the host's own heap is sent without a copy.
    for (int input = 0; input < INPUT_COUNT && status == GES_OK; input++) {
        status = ges_signature_parse(ges_host_heap(self->host), input_signatures[input], &self->inputs[input]);
    }
    for (int button = 0; button < BUTTON_COUNT && status == GES_OK; button++) {
        status = ges_make_tag(ges_host_heap(self->host), button_tags[button], &self->buttons[button]);
    }
    return status == GES_OK ? outputs_subscribe(self) : status;
}

void console_open(console *self, const void *file, size_t size, int64_t seed) {
    ges_read_options options = ges_default_read_options();
    options.allocator = &allocator;
    ges_program *program = NULL;
    ges_diagnostic *error = NULL;
    ges_status status = ges_program_read(file, size, &options, &program, &error);
    if (status == GES_OK) {
        status = create_host(self, seed);
    }
    if (status == GES_OK) {
        status = ges_host_load(self->host, program, 0, NULL, &error);
    }
    if (status == GES_OK) {
        status = ges_host_start(self->host, NULL);
    }
    if (error != NULL) {
        stop_on_diagnostic(self, error);
    }
    check(self, status);
    ges_diagnostic_release(error);
    ges_program_release(program);
}

void console_close(console *self) {
    for (int input = 0; input < INPUT_COUNT; input++) {
        ges_signature_release(self->inputs[input]);
    }
    for (int button = 0; button < BUTTON_COUNT; button++) {
        ges_value_release(self->buttons[button]);
    }
    ges_value_release(self->state);
    if (self->host != NULL) {
        ges_host_destroy(self->host);
    }
    memset(self, 0, sizeof *self);
    self->stopped = true;
}

void console_restart(console *self) {
    ges_value_release(self->state);
    self->state = ges_nothing();
    self->started = self->over = false;
    self->press_count = 0;
    for (console_seat *seat = self->seats; seat < self->seats + CONSOLE_SEATS; seat++) {
        seat->announced = seat->vacated = seat->scored = false;
    }
}

void console_join(console *self, int seat, const char *name, int64_t best) {
    self->seats[seat].occupied = true;
    self->seats[seat].best = best;
    snprintf(self->seats[seat].name, CONSOLE_NAME_SIZE, "%s", name);
}

void console_leave(console *self, int seat) {
    self->seats[seat].occupied = false;
    self->seats[seat].vacated = self->seats[seat].announced;
}

void console_push_button(console *self, int seat, console_button button) {
    if (self->press_count < CONSOLE_WAITING_PRESSES) {
        self->presses[self->press_count++] = (console_press){seat, button};
    }
}

static void send_input(console *self, console_input input, const ges_value *arguments) {
    const ges_signature *signature = self->inputs[input];
    check(self, ges_host_send(self->host, signature, arguments, ges_signature_count(signature), NULL));
}

/// Tells the script if a seat has changed hands. False if it has not.
static bool announce(console *self, int index) {
    console_seat *seat = &self->seats[index];
    ges_value player = ges_integer(index + 1);
    if (seat->vacated) {
        seat->vacated = seat->announced = false;
        send_input(self, INPUT_LEAVE, (ges_value[]){self->state, player});
        return true;
    }
    if (seat->occupied && !seat->announced) {
        seat->announced = true;
        ges_value name;
        check(self, ges_make_text(ges_host_heap(self->host), seat->name, strlen(seat->name), &name));
        send_input(self, INPUT_JOIN, (ges_value[]){self->state, player, name, ges_integer(seat->best)});
        ges_value_release(name);
        return true;
    }
    return false;
}

/// Sends the most urgent input. False if there is none.
static bool send_next_input(console *self) {
    if (!self->started) {
        self->started = true;
        send_input(self, INPUT_START, NULL);
        return true;
    }
    for (int seat = 0; seat < CONSOLE_SEATS; seat++) {
        if (announce(self, seat)) {
            return true;
        }
    }
    while (self->press_count > 0) {
        console_press press = self->presses[0];
        memmove(self->presses, self->presses + 1, --self->press_count * sizeof press);
        if (self->seats[press.seat].announced) {
            send_input(self, INPUT_PRESS,
                       (ges_value[]){self->state, ges_integer(press.seat + 1), self->buttons[press.button]});
            return true;
        }
    }
    if (self->elapsed > 0) {
        ges_value seconds = ges_number_in((double)self->elapsed / 1e6, GES_UNIT_SECOND);
        self->elapsed = 0;
        send_input(self, INPUT_TICK, (ges_value[]){self->state, seconds});
        return true;
    }
    return false;
}

static void advance_clock(console *self, int64_t microseconds) {
    if (!self->has_time) {
        self->has_time = true;
        self->now = microseconds;
    } else if (microseconds > self->now) {
        check(self, ges_host_advance_clock(self->host, microseconds - self->now));
        self->elapsed += microseconds - self->now;
        self->now = microseconds;
    }
}

void console_frame(console *self, int64_t microseconds) {
    if (self->stopped || self->over) {
        return;
    }
    advance_clock(self, microseconds);

    // An input waits until the script has dealt with the one before, so that it carries the newest state.
    int64_t budget = CONSOLE_OPCODES_PER_FRAME;
    int inputs = 0;
    bool can_take_input;
    do {
        ges_run_result result = GES_INIT(ges_run_result);
        check(self, ges_host_execute_frame(self->host, budget, &result));
        budget -= (int64_t)result.executed_opcodes;
        can_take_input = result.state != GES_RUN_PAUSED && budget > 0 && !self->stopped && !self->over;
    } while (can_take_input && inputs++ < CONSOLE_INPUTS_PER_FRAME && send_next_input(self));
}
