// `ges run --watch`.
#include <stdlib.h>

#include "platform/platform.h"
#include "run/session.h"
#include "shared/bindings.h"
#include "shared/report.h"

#define POLL_MICROSECONDS 100000

static bool restart(ges_cli_session *session, ges_cli_unit *unit, const ges_program *program) {
    ges_cli_console *console = &session->console;
    bool was_stopped = console->failed;
    console->failed = false;
    ges_cli_console_begin_pump(console, session->host);
    ges_diagnostic *error = NULL;
    ges_status status = ges_instance_replace(unit->instance, program, &error);
    if (console->failed) {
        ges_diagnostic_release(error); // The console has shown it.
    } else {
        ges_cli_check(session->options, unit->files.count == 1 ? unit->files.items[0] : NULL, status, error);
    }
    console->failed = status != GES_OK && was_stopped;
    return status == GES_OK;
}

/// A game that is running goes on with the new code. One that has ended or failed, or that the edit leaves with nothing
/// to do, starts again. Gives whether Main is then due: no other program would start a second set of timers.
static bool reload(ges_cli_session *session, ges_cli_unit *unit) {
    ges_program *program = ges_cli_unit_build(session, unit);
    bool is_running = !session->console.failed && !ges_host_is_idle(session->host);
    bool is_swapped = program != NULL && (!is_running || ges_cli_session_patch(session, unit, program));
    bool restarts = is_swapped && (!is_running || ges_host_is_idle(session->host));
    is_swapped = restarts ? restart(session, unit, program) : is_swapped;
    // A restart that follows a patch may fail, and then the new code stays.
    ges_cli_note(session->options,
                 is_swapped || ges_instance_program(unit->instance) == program ? "Reloaded %s."
                                                                               : "The earlier %s stays loaded.",
                 ges_cli_describe(ges_instance_program(unit->instance)).module_name);
    bool wants_main = restarts && is_swapped && session->options->scenarios.count == 0 &&
                      ges_cli_handles_main(program) && ges_cli_session_count_mains(session) == 1;
    ges_program_release(program);
    return wants_main;
}

/// Reloads a program once its files have changed and then stayed the same for one round, as saving takes a moment.
static void poll_files(ges_cli_session *session, uint64_t *last_seen) {
    bool wants_main = false;
    for (size_t i = 0; i < session->unit_count; i++) {
        uint64_t stamp = ges_cli_unit_stamp(&session->units[i]);
        if (stamp != session->units[i].stamp && stamp == last_seen[i]) {
            wants_main = reload(session, &session->units[i]) || wants_main;
        }
        last_seen[i] = stamp;
    }
    if (wants_main && ges_cli_session_pump(session)) {
        ges_cli_session_send_main(session);
    }
}

void ges_cli_watch(ges_cli_session *session) {
    uint64_t *last_seen = ges_cli_zeroed(session->unit_count, sizeof *last_seen);
    int64_t next_poll = 0;
    ges_cli_note(session->options, "Watching for changes. Press Ctrl+C to stop.");
    while (!ges_cli_was_interrupted() && !ferror(stdout)) {
        if (ges_cli_nanoseconds() / 1000 >= next_poll) {
            poll_files(session, last_seen);
            next_poll = ges_cli_nanoseconds() / 1000 + POLL_MICROSECONDS;
        }
        // After an error or a limit nothing runs until a reload, or an endless chain would report itself for ever.
        int64_t delay = !session->console.failed && ges_cli_session_pump(session) ? ges_cli_session_delay(session)
                                                                                  : GES_CLI_FOREVER;
        ges_cli_sleep(delay >= 0 && delay < POLL_MICROSECONDS ? delay : POLL_MICROSECONDS);
    }
    free(last_seen);
}
