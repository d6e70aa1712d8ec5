// A game loop without a window: fixed time steps, and a budget for scripts in every frame.
// With --catalog it prints world.catalog instead, which lets `ges compile` check the rules without the game.
// With --debug [PORT] it waits for an editor's debugger, on port 4711 by default.
#include <ges/file.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "debug_port.h"
#include "rules.h" // Written by ges_embed_program.
#include "world.h"

enum {
    FRAME_MICROSECONDS = 20000,
    MAX_FRAMES = 3000,
    NO_PORT = -1,
    USUAL_PORT = 4711,
    // Tiny, so that this small game has frames that run out of it. A real one might allow 100,000.
    OPCODES_PER_FRAME = 150
};

static debug_port *debugger; // NULL without --debug.

// A failing handler ends there, and the game goes on.
static void log_error(void *user, const ges_diagnostic *diagnostic) {
    (void)user;
    ges_diagnostic_write(diagnostic, 0, ges_file_write, stderr);
    debug_port_report(debugger, diagnostic);
}

static void log_limit(void *user, const ges_limit_event *event) {
    log_error(user, event->diagnostic);
}

// A host whose observer asks about messages numbers them, and by that the debugger knows their senders.
static void ignore_timer(void *user, const ges_timer_info *timer) {
    (void)user;
    (void)timer;
}

static ges_status create_host(const world *game, bool is_debugged, ges_host **host) {
    const ges_observer observer = {.struct_size = sizeof observer,
                                   .limit_reached = log_limit,
                                   .runtime_error = log_error,
                                   .message_scheduled = is_debugged ? ignore_timer : NULL};
    ges_host_config config = ges_lockstep_config(7); // A seed and a manual clock: every run is the same.
    config.observer = &observer;
    config.catalog = game->catalog;
    return ges_host_create(&config, host);
}

static ges_status load_rules(ges_host *host) {
    ges_program *program = NULL;
    ges_diagnostic *error = NULL;
    ges_status status = ges_program_read(rules, rules_size, NULL, &program, &error);
    status = status ? status : ges_host_load(host, program, 0, NULL, &error);
    if (error != NULL) {
        log_error(NULL, error);
    }
    ges_diagnostic_release(error);
    ges_program_release(program);
    return status;
}

// While the debugger has stopped a script, the game's time stands still. The frame then gets the rest of its budget, so
// the game ends just as it would have.
static ges_status run_scripts(ges_host *host, ges_run_result *result) {
    ges_status status = ges_host_execute_frame(host, OPCODES_PER_FRAME, result);
    int64_t budget = OPCODES_PER_FRAME - (int64_t)result->executed_opcodes;
    while (status == GES_OK && debug_port_is_stopped(debugger)) {
        do {
            // A real game would draw here too.
        } while (debug_port_is_stopped(debugger));
        if (budget > 0) {
            status = ges_host_execute_frame(host, budget, result);
            budget -= (int64_t)result->executed_opcodes;
        }
    }
    return status;
}

static ges_status run_frames(world *game, ges_host *host, const ges_signature *tick) {
    ges_run_result result = GES_INIT(ges_run_result);
    ges_status status = GES_OK;
    int frame = 0;
    int last_tick = 0;
    int full_frames = 0;
    while (status == GES_OK && !game->over && frame < MAX_FRAMES) {
        frame++;
        game->seconds = frame * (FRAME_MICROSECONDS / 1e6);
        status = ges_host_advance_clock(host, FRAME_MICROSECONDS);
        // Scripts that are behind get no new Tick, so work cannot pile up. The next one covers the time lost.
        if (result.state != GES_RUN_PAUSED) {
            ges_value seconds = ges_number((frame - last_tick) * (FRAME_MICROSECONDS / 1e6));
            status = status ? status : ges_host_send(host, tick, &seconds, 1, NULL);
            last_tick = frame;
        }
        status = status ? status : run_scripts(host, &result);
        full_frames += result.state == GES_RUN_PAUSED;
        // A real game would draw here, and wait for the next frame.
    }
    printf("%d frames, of which %d used their whole budget.\n", frame, full_frames);
    return status;
}

static ges_status play(world *game, int port) {
    ges_host *host = NULL;
    ges_signature *tick = NULL;
    ges_status status = create_host(game, port != NO_PORT, &host);
    status = status ? status : world_subscribe(game, host);
    status = status ? status : load_rules(host);
    if (status == GES_OK && port != NO_PORT) {
        debugger = debug_port_open(port, host);
        status = debugger != NULL ? GES_OK : GES_ERROR_FAULT;
    }
    status = status ? status : ges_host_start(host, NULL);
    status = status ? status : ges_signature_parse(ges_host_heap(host), "Tick(seconds)", &tick);
    status = status ? status : run_frames(game, host, tick);
    ges_signature_release(tick);
    debug_port_close(debugger);
    ges_host_destroy(host);
    return status;
}

int main(int argc, char **argv) {
    world game = {0};
    ges_status status = world_open(&game);
    if (status == GES_OK) {
        bool wants_catalog = argc == 2 && strcmp(argv[1], "--catalog") == 0;
        int port = argc < 2 || strcmp(argv[1], "--debug") != 0 ? NO_PORT
                   : argc > 2                                  ? (int)strtol(argv[2], NULL, 10)
                                                               : USUAL_PORT;
        status = wants_catalog ? ges_catalog_write(game.catalog, ges_file_write, stdout) : play(&game, port);
    }
    if (status != GES_OK) {
        fprintf(stderr, "%s\n", ges_status_message(status));
    }
    world_close(&game);
    return status != GES_OK;
}
