// The host that runs a test's own handler, and passes its messages, calls and time on to the game.
#include <stdlib.h>
#include <string.h>

#include "ges/compiler.h"
#include "ges/inspect.h"
#include "shared/debugging.h"
#include "shared/report.h"
#include "shared/stand_ins.h"
#include "test/trial.h"

#define ANSWER "Relay_Answer"

// Messages

static ges_cli_appointment *find_appointment(const ges_cli_trial *trial) {
    for (size_t i = trial->appointment_count; i-- > 0;) {
        if (trial->appointments[i].id == ges_host_send_id(trial->director)) {
            return &trial->appointments[i];
        }
    }
    return NULL;
}

static void add_appointment(ges_cli_trial *trial, ges_cli_appointment added) {
    if ((trial->appointment_count & (trial->appointment_count - 1)) == 0) {
        trial->appointments = ges_cli_resize(trial->appointments, trial->appointment_count * 2 + 1, sizeof added);
    }
    trial->appointments[trial->appointment_count++] = added;
}

/// The caller takes its message over.
static ges_cli_appointment take_appointment(ges_cli_trial *trial, ges_cli_appointment *found) {
    ges_cli_appointment taken = *found;
    size_t after = --trial->appointment_count - (size_t)(found - trial->appointments);
    memmove(found, found + 1, after * sizeof taken);
    return taken;
}

static void on_scheduled(void *user, const ges_timer_info *timer) {
    ges_cli_trial *trial = user;
    ges_cli_appointment added = {ges_host_send_id(trial->director), NULL, timer->deadline, timer->period,
                                 trial->address};
    // The director's own clock stands still at 0.
    added.deadline = added.deadline < INT64_MAX - trial->now ? added.deadline + trial->now : INT64_MAX;
    if (ges_cli_trial_goes_on(trial, ges_message_keep(ges_host_heap(trial->director), timer->message, &added.message),
                              NULL)) {
        add_appointment(trial, added);
    } else {
        ges_message_release(added.message);
    }
}

static void on_discarded(void *trial, const ges_message *message) {
    (void)message;
    ges_cli_appointment *found = find_appointment(trial);
    if (found != NULL) {
        ges_message_release(take_appointment(trial, found).message);
    }
}

static void on_emitted(void *user, const ges_message *message, bool accepted) {
    (void)accepted;
    ges_cli_trial *trial = user;
    if (trial->problem == NULL && find_appointment(trial) == NULL) {
        ges_cli_feed_game(trial, message);
    }
}

static void on_published(void *trial, const ges_message *message, const ges_publish_result *result) {
    on_emitted(trial, message, result->local_accepted);
}

/// The first of those that are due first, or NULL.
static ges_cli_appointment *next_appointment(const ges_cli_trial *trial) {
    ges_cli_appointment *next = NULL;
    for (size_t i = 0; i < trial->appointment_count; i++) {
        next = next == NULL || trial->appointments[i].deadline < next->deadline ? &trial->appointments[i] : next;
    }
    return next;
}

static void keep_appointment(ges_cli_trial *trial, ges_cli_appointment *found) {
    ges_cli_appointment due = take_appointment(trial, found);
    uint32_t waiting = trial->address;
    trial->address = due.address;
    ges_cli_feed_game(trial, due.message);
    trial->address = waiting;
    if (due.period != 0 && due.period < INT64_MAX - due.deadline) {
        due.deadline += due.period;
        add_appointment(trial, due);
    } else {
        ges_message_release(due.message);
    }
}

bool ges_cli_let_time_pass(ges_cli_trial *trial, int64_t microseconds) {
    int64_t end = trial->now + microseconds;
    for (bool is_over = false; !is_over && trial->problem == NULL;) {
        ges_cli_appointment *next = next_appointment(trial);
        int64_t delay = 0;
        int64_t time = next != NULL && next->deadline < end ? next->deadline : end;
        if (ges_host_next_message_delay(trial->game, &delay) && delay < time - trial->now) {
            time = trial->now + delay;
        }
        bool is_due = next != NULL && next->deadline <= time;
        is_over = time == end && !is_due;
        if (++trial->wakings > GES_CLI_MOST_WAKINGS) {
            ges_cli_fail_trial(trial, GES_CLI_CODE_LIMIT, "The game has woken %d times in this test. Wait less long.",
                               GES_CLI_MOST_WAKINGS);
        } else if (ges_cli_advance_game(trial, time) && is_due) {
            keep_appointment(trial, next);
        }
    }
    return trial->problem == NULL;
}

// Calls

/// An extension of the game's, with a handler there that calls it for the director.
typedef struct relay {
    ges_cli_trial *trial;
    ges_buffer source; ///< Emptied once the game has loaded it.
    ges_buffer signature;
} relay;

static ges_status on_answer(void *trial, ges_context *context, const ges_message *message) {
    (void)context;
    return ges_call_return(((ges_cli_trial *)trial)->caller, ges_message_argument(message, 0));
}

static ges_status load_relay(relay *self, ges_diagnostic **error) {
    ges_source source = {sizeof source, NULL, ges_cli_contents(&self->source)};
    ges_compile_options settings = ges_default_compile_options();
    settings.debug_info = GES_DEBUG_NONE;
    ges_program *program = NULL;
    ges_status status = ges_compile(&source, 1, &settings, &program, error);
    status = status == GES_OK ? ges_host_load(self->trial->game, program, 0, NULL, error) : status;
    ges_program_release(program);
    self->source.length = 0;
    return status;
}

static ges_status call_relay(void *user, ges_call *call, const ges_value *arguments, size_t count) {
    relay *self = user;
    ges_cli_trial *trial = self->trial;
    if (trial->problem != NULL) {
        return GES_ERROR_STATE;
    }
    ges_diagnostic *error = NULL;
    ges_signature *signature = NULL;
    ges_run_result result = GES_INIT(ges_run_result);
    ges_status status = self->source.length > 0 ? load_relay(self, &error) : GES_OK;
    status = status == GES_OK ? ges_signature_parse(NULL, self->signature.data, &signature) : status;
    // The relay is not the game's code, so there is nothing in it to trace.
    if (trial->bench->tracer != NULL) {
        ges_host_inspect(trial->game, NULL, NULL);
    }
    trial->caller = call;
    status = status == GES_OK ? ges_host_call(trial->game, signature, arguments, count, &result) : status;
    ges_cli_trial_has_run(trial, error == NULL ? status : GES_OK, &result);
    trial->caller = NULL;
    ges_cli_tracer_attach(trial->bench->tracer, trial->game);
    ges_signature_release(signature);
    return ges_cli_trial_goes_on(trial, status, error) ? GES_OK : GES_ERROR_STATE;
}

static void free_relay(void *user) {
    relay *self = user;
    ges_buffer_release(&self->source);
    ges_buffer_release(&self->signature);
    free(self);
}

/// Writes `on Relay_Call0(_ argument_0) { emit Relay_Answer(:state.get(argument_0)) }`.
static void write_relay(relay *self, const ges_import *import) {
    ges_cli_print(&self->signature, "Relay_Call%zu(", self->trial->relay_count++);
    ges_cli_print(&self->source, "on %s", self->signature.data);
    for (size_t i = 0; i < import->label_count; i++) {
        ges_cli_put(&self->signature, i != 0 ? ",_" : "_");
        ges_cli_print(&self->source, "%s_ argument_%zu", i != 0 ? ", " : "", i);
    }
    ges_cli_put(&self->signature, ")");
    ges_cli_print(&self->source, ") { emit " ANSWER "(:%s.%s(", import->name, import->function);
    for (size_t i = 0; i < import->label_count; i++) {
        ges_cli_put(&self->source, i != 0 ? ", " : "");
        if (strcmp(import->labels[i], "_") != 0) {
            ges_cli_print(&self->source, "`%s`: ", import->labels[i]);
        }
        ges_cli_print(&self->source, "argument_%zu", i);
    }
    ges_cli_put(&self->source, ")) }");
}

static bool find_extension(void *trial, const ges_import *import, ges_extension *extension) {
    if (!ges_cli_find_test_function(trial, import, extension)) {
        relay *self = ges_cli_zeroed(1, sizeof *self);
        *self = (relay){trial, GES_INIT(ges_buffer), GES_INIT(ges_buffer)};
        write_relay(self, import);
        extension->call = call_relay;
        extension->user = self;
        extension->destroy = free_relay;
    }
    return true;
}

// The host

static void on_instruction(void *trial, uint32_t address) {
    ((ges_cli_trial *)trial)->address = address;
}

/// The report names the test anyway.
static void on_error(void *trial, const ges_diagnostic *error) {
    ges_location place = error->location != NULL ? *error->location : ges_cli_file_location(NULL);
    place.routine = place.caller != NULL ? place.routine : NULL;
    ges_diagnostic shown = ges_cli_diagnostic(&place, error->code, error->message);
    shown.phase = error->phase;
    shown.details = error->details;
    ges_cli_note_error(trial, &shown);
}

/// What the test sends waits in this host too, and stays there.
static void on_dispatch(void *user, const ges_message *message, const char *signature_id) {
    (void)message;
    (void)signature_id;
    ges_host_request_pause(((ges_cli_trial *)user)->director);
}

/// Only a message that a handler wants can be delayed.
static ges_status ignore(void *user, ges_context *context, const ges_message *message) {
    (void)user;
    (void)context;
    (void)message;
    return GES_OK;
}

static ges_status create_director(ges_cli_trial *trial) {
    const ges_catalog_definition *offered = ges_catalog_describe(ges_host_catalog(trial->game));
    const ges_catalog_definition types = {
        .struct_size = sizeof types, .types = offered->types, .type_count = offered->type_count};
    const ges_observer observer = {.struct_size = sizeof observer,
                                   .user = trial,
                                   .message_emitted = on_emitted,
                                   .message_published = on_published,
                                   .dispatch_started = on_dispatch,
                                   .limit_reached = ges_cli_note_limit,
                                   .runtime_error = on_error,
                                   .message_scheduled = on_scheduled,
                                   .message_discarded = on_discarded};
    const ges_registry registry = {sizeof registry, trial, find_extension, NULL, NULL};
    const ges_profiler follower = {
        .struct_size = sizeof follower, .user = trial, .instruction_starting = on_instruction};
    // Its numbers are not those that the game draws.
    ges_host_config config = ges_lockstep_config(trial->bench->options->seed ^ INT64_MAX);
    ges_catalog *catalog = NULL;
    ges_status status = ges_catalog_create(&types, NULL, &catalog);
    config.limits = &trial->bench->options->limits;
    config.catalog = catalog;
    config.observer = &observer;
    config.registry = &registry;
    config.profiler = &follower;
    status = status == GES_OK ? ges_host_create(&config, &trial->director) : status;
    ges_catalog_release(catalog);
    status = status == GES_OK ? ges_host_on(trial->game, ANSWER, on_answer, trial) : status;
    return status == GES_OK ? ges_host_on(trial->director, "undeliverable", ignore, NULL) : status;
}

void ges_cli_direct(ges_cli_trial *trial, const char *name) {
    ges_diagnostic *error = NULL;
    ges_signature *signature = NULL;
    ges_run_result result = GES_INIT(ges_run_result);
    ges_instance *instance = NULL;
    ges_status status = create_director(trial);
    status = status == GES_OK ? ges_cli_start_uninitialized(trial->director, trial->script, &instance, &error) : status;
    ges_cli_debug_attach(trial->director);
    status = status == GES_OK ? ges_signature_create(NULL, name, NULL, 0, &signature) : status;
    status = status == GES_OK ? ges_host_call(trial->director, signature, NULL, 0, &result) : status;
    if (ges_cli_trial_goes_on(trial, status, error)) {
        ges_cli_trial_has_run(trial, status, &result);
    }
    ges_signature_release(signature);
    while (trial->appointment_count > 0) {
        ges_message_release(trial->appointments[--trial->appointment_count].message);
    }
    ges_instance_release(instance);
    ges_cli_debug_detach(trial->director);
    ges_host_destroy(trial->director);
    free(trial->appointments);
}
