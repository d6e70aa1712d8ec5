// The host in which a test's game runs, and the record of what it sends.
#include <stdlib.h>
#include <string.h>

#include "shared/debugging.h"
#include "shared/report.h"
#include "shared/values.h"
#include "test/trial.h"

enum {
    /// What a test prints beyond this is dropped.
    MOST_OUTPUT_BYTES = 65536
};

static void record(ges_cli_trial *trial, const ges_message *message) {
    if ((trial->sent_count & (trial->sent_count - 1)) == 0) {
        trial->sent = ges_cli_resize(trial->sent, trial->sent_count * 2 + 1, sizeof(ges_message *));
    }
    // In the game's own heap it is not copied, and the byte limit bounds the record.
    ges_status status = ges_message_keep(ges_host_heap(trial->game), message, &trial->sent[trial->sent_count]);
    trial->sent_count += status == GES_OK;
    ges_cli_trial_goes_on(trial, status, NULL);
}

static void on_dispatch(void *user, const ges_message *message, const char *signature_id) {
    (void)signature_id;
    ges_cli_trial *trial = user;
    if (ges_host_send_id(trial->game) != trial->delivering) {
        trial->delivering = ges_host_send_id(trial->game);
        trial->is_on_fed = trial->is_fed;
        trial->is_fed = false;
        if (!trial->is_on_fed && trial->caller == NULL && strcmp(ges_message_name(message), "initialization") != 0) {
            record(trial, message);
        }
    }
    trial->fed_handlers += trial->is_on_fed;
}

/// This stands for the engine, so that each message is delivered, and thus recorded, whether or not a script wants it.
static ges_status on_undeliverable(void *user, ges_context *context, const ges_message *message) {
    (void)context;
    (void)message;
    ges_cli_trial *trial = user;
    trial->fed_is_unwanted = trial->fed_is_unwanted || trial->is_on_fed;
    return GES_OK;
}

static ges_status on_console(void *user, ges_context *context, const ges_message *message) {
    (void)context;
    ges_buffer *output = &((ges_cli_trial *)user)->output;
    if (output->length >= MOST_OUTPUT_BYTES) {
        return GES_OK;
    }
    for (size_t i = 0; i < ges_message_count(message); i++) {
        ges_cli_put_value(output, ges_message_argument(message, i), false);
    }
    ges_cli_put(output, output->length < MOST_OUTPUT_BYTES ? "\n" : "\n(Further output is left out.)\n");
    return GES_OK;
}

static bool pump(ges_cli_trial *trial) {
    ges_run_result result = GES_INIT(ges_run_result);
    return ges_cli_trial_has_run(trial, ges_host_run_to_completion(trial->game, &result), &result);
}

static bool load(ges_cli_trial *trial, const ges_program *program) {
    ges_diagnostic *error = NULL;
    ges_status status = ges_host_load(trial->game, program, 0, NULL, &error);
    return ges_cli_trial_goes_on(trial, status, error);
}

bool ges_cli_open_game(ges_cli_trial *trial) {
    const ges_cli_bench *bench = trial->bench;
    const ges_observer observer = {.struct_size = sizeof observer,
                                   .user = trial,
                                   .dispatch_started = on_dispatch,
                                   .limit_reached = ges_cli_note_limit,
                                   .runtime_error = ges_cli_note_error};
    const ges_registry registry = {sizeof registry, trial, ges_cli_find_test_function, NULL, NULL};
    const ges_profiler counter = ges_cli_coverage_hooks(bench->coverage);
    ges_host_config config = ges_lockstep_config(bench->options->seed);
    config.limits = &bench->options->limits;
    config.observer = &observer;
    config.registry = &registry;
    config.profiler = bench->coverage != NULL ? &counter : NULL;
    config.plain_stepper = bench->tracer != NULL;
    if (!ges_cli_engine_create_host(bench->engine, &config, &trial->game)) {
        ges_cli_fail_trial(trial, GES_CLI_CODE_FAILED, "The test's host could not be made.");
        return false;
    }
    ges_cli_tracer_attach(bench->tracer, trial->game);
    ges_cli_debug_attach(trial->game);
    ges_status status = ges_host_on(trial->game, "undeliverable", on_undeliverable, trial);
    status = status == GES_OK ? ges_host_on(trial->game, "ConsoleOut", on_console, trial) : status;
    status = status == GES_OK ? ges_host_on(trial->game, "ConsoleErr", on_console, trial) : status;
    bool loaded = ges_cli_trial_goes_on(trial, status, NULL);
    for (size_t i = 0; loaded && i < bench->program_count; i++) {
        loaded = load(trial, bench->programs[i]);
    }
    ges_run_result result = GES_INIT(ges_run_result);
    bool started = loaded && load(trial, trial->script) &&
                   ges_cli_trial_has_run(trial, ges_host_start(trial->game, &result), &result) && pump(trial);
    // What the set-up checks does not make a test of an empty handler.
    trial->expectations = 0;
    return started;
}

void ges_cli_close_game(ges_cli_trial *trial) {
    for (size_t i = 0; i < trial->sent_count; i++) {
        ges_message_release(trial->sent[i]);
    }
    free(trial->sent);
    ges_cli_debug_detach(trial->game);
    ges_host_destroy(trial->game);
    trial->game = NULL;
}

bool ges_cli_feed_game(ges_cli_trial *trial, const ges_message *message) {
    // A copy that no host owns is the engine's message, and not a guest's.
    ges_message *copy = NULL;
    ges_status status = ges_message_keep(NULL, message, &copy);
    status = status == GES_OK ? ges_host_receive(trial->game, copy, NULL) : status;
    ges_message_release(copy);
    trial->is_fed = true;
    trial->fed_handlers = 0;
    trial->fed_is_unwanted = false;
    if (ges_cli_trial_goes_on(trial, status, NULL) && pump(trial) && trial->fed_is_unwanted &&
        trial->fed_handlers == 1) {
        ges_cli_fail_trial(trial, GES_CLI_CODE_INVALID_TEST, "Nothing handles %s%s, which the test sends.",
                           ges_signature_id(ges_message_signature(message)),
                           ges_message_tag_count(message) > 0 ? " with these tags" : "");
    }
    return trial->problem == NULL;
}

bool ges_cli_advance_game(ges_cli_trial *trial, int64_t time) {
    ges_status status = ges_host_advance_clock(trial->game, time - trial->now);
    trial->now = time;
    // Each firing of a repeating timer may have the same ID.
    trial->delivering = 0;
    return ges_cli_trial_goes_on(trial, status, NULL) && pump(trial);
}
