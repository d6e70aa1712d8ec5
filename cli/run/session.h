/// The host of `ges run`, and the programs in it. Each function reports its own failure.
#ifndef GES_CLI_SESSION_H
#define GES_CLI_SESSION_H

#include "run/console.h"
#include "run/profile.h"
#include "shared/engine.h"
#include "shared/nothing.h"

/// One loaded program: a `.gesb` file, or sources compiled together.
typedef struct ges_cli_unit {
    unsigned long id; ///< Never used twice in a session.
    ges_cli_list files;
    bool is_scenario; ///< Its functions are the stand-ins.
    uint64_t stamp;   ///< The ges_cli_unit_stamp from just before the files were last read.
    ges_instance *instance;
} ges_cli_unit;

typedef struct ges_cli_session {
    const ges_cli_options *options;
    ges_cli_console console;
    ges_profile *profile; ///< Optional.
    ges_cli_engine *engine;
    ges_cli_tracer *tracer; ///< Optional.
    ges_host *host;
    ges_cli_unit *units;
    size_t unit_count;
    unsigned long last_id;
    ges_run_result totals;
} ges_cli_session;

/// A number that changes when one of a unit's files does.
uint64_t ges_cli_unit_stamp(const ges_cli_unit *unit);
/// Compiles or reads a unit's files as they are now. NULL after a failure.
ges_program *ges_cli_unit_build(const ges_cli_session *session, ges_cli_unit *unit);

/// Builds an empty host in place. The session needs closing even after a failure.
bool ges_cli_session_open(ges_cli_session *session, const ges_cli_options *options);
void ges_cli_session_close(ges_cli_session *session);
/// Loads files as one more program.
bool ges_cli_session_add(ges_cli_session *session, char *const *files, size_t count, bool is_scenario);
/// Unloads a program, with whatever is queued for it.
void ges_cli_session_remove(ges_cli_session *session, size_t index);
/// Swaps a unit's program while the game runs on. Orphans are dropped with a note, unless a script would hear of them.
bool ges_cli_session_patch(ges_cli_session *session, const ges_cli_unit *unit, const ges_program *program);
/// Reads every program again into a fresh host, which has yet to start. After a failure the old host stays.
bool ges_cli_session_rebuild(ges_cli_session *session);

// These run scripts. False means an error or a limit, after which `console.failed` stays set.

/// Initializes the programs, and delivers what that sends.
bool ges_cli_session_start(ges_cli_session *session);
/// Delivers the messages that are due.
bool ges_cli_session_pump(ges_cli_session *session);
/// Sends `Main(args)` and pumps.
bool ges_cli_session_send_main(ges_cli_session *session);
/// Waits for each delayed message and delivers it, until none is left or Ctrl+C is caught. The event console does not
/// wait for repeating timers.
bool ges_cli_session_finish(ges_cli_session *session);

/// The microseconds until a delayed message is due, or GES_CLI_FOREVER.
int64_t ges_cli_session_delay(const ges_cli_session *session);
/// How many programs handle Main.
size_t ges_cli_session_count_mains(const ges_cli_session *session);

/// Runs the event console on a started session. False if an input was refused or a script failed.
bool ges_cli_interact(ges_cli_session *session);
/// Runs a started session, reloading programs as their files change, until Ctrl+C or until output fails.
void ges_cli_watch(ges_cli_session *session);

#endif
