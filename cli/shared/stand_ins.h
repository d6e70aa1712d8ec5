/// Running a scenario's functions in place of an engine's extensions.
///
/// A host cannot be entered from one of its own extensions, so they run in a second one, with a handler to call each.
#ifndef GES_CLI_STAND_INS_H
#define GES_CLI_STAND_INS_H

#include "ges/host.h"
#include "shared/options.h"

/// The functions of a scenario. A zeroed one has none.
typedef struct ges_cli_stand_ins {
    ges_program *program; ///< The scenario and those handlers.
    ges_cli_list ids;     ///< Such as `worldWithin(at,radius)`.
    ges_cli_list calls;   ///< The signature of each one's handler.
} ges_cli_stand_ins;

/// The second host, which lasts until the stand-ins change or one fails.
typedef struct ges_cli_backstage {
    const ges_cli_stand_ins *stand_ins;
    /// Makes a host with the scenario's extensions. It needs destroying even after a failure.
    ges_status (*create_host)(void *user, ges_host **host);
    void *user;
    ges_host *host;
    ges_instance *instance;
    ges_call *caller;         ///< What the running stand-in answers, or NULL.
    ges_status caller_status; ///< Not GES_OK once that call has an error of its own.
} ges_cli_backstage;

/// Takes the functions of a program that was compiled from these files. After a reported failure the old ones stay.
bool ges_cli_stand_ins_take(ges_cli_stand_ins *stand_ins, const ges_cli_options *options, const ges_cli_list *files,
                            const ges_program *scenario);
void ges_cli_stand_ins_release(ges_cli_stand_ins *stand_ins);
/// The index of a function, or their count.
size_t ges_cli_find_stand_in(const ges_cli_stand_ins *stand_ins, const char *id);

/// Starts an empty host with a program whose initialization has run in another. It comes in by a reload.
ges_status ges_cli_start_uninitialized(ges_host *host, const ges_program *program, ges_instance **instance,
                                       ges_diagnostic **error);
/// Answers a call with the function at an index, or fails it with what went wrong there.
ges_status ges_cli_run_stand_in(ges_cli_backstage *backstage, size_t index, ges_call *call, const ges_value *arguments,
                                size_t count);
void ges_cli_backstage_close(ges_cli_backstage *backstage);

#endif
