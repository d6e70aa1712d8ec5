/// One run of one test.
///
/// A handler cannot wait for messages, so a test takes two hosts. The game has the programs and the test script. The
/// director runs only the test's own handler, and whatever that sends or calls happens in the game before it goes on.
#ifndef GES_CLI_TRIAL_H
#define GES_CLI_TRIAL_H

#include "shared/engine.h"
#include "shared/nothing.h"
#include "test/coverage.h"

#define GES_CLI_CODE_EXPECTATION "cli.expectationFailed"
#define GES_CLI_CODE_INVALID_TEST "cli.invalidTest"

/// How often a test's clock may move. It ends a wait that would take the command hours.
#define GES_CLI_MOST_WAKINGS 10000000

/// What all tests share.
typedef struct ges_cli_bench {
    const ges_cli_options *options;
    ges_cli_engine *engine;
    ges_program **programs;
    size_t program_count;
    ges_cli_coverage *coverage; ///< Optional, as is the tracer.
    ges_cli_tracer *tracer;
} ges_cli_bench;

/// A message that the test has sent with a delay.
typedef struct ges_cli_appointment {
    uint64_t id;
    ges_message *message;
    int64_t deadline;
    int64_t period;
    uint32_t address; ///< Of its send.
} ges_cli_appointment;

typedef struct ges_cli_trial {
    const ges_cli_bench *bench;
    const ges_program *script;
    ges_diagnostic *problem; ///< The first, which ends the test. NULL if it passes.
    ges_buffer output;       ///< Of the console messages.
    uint64_t expectations;   ///< How many the test's own handler, or what it set going, has checked.

    // The game.
    ges_host *game;
    int64_t now;
    uint64_t wakings;
    ges_message **sent; ///< What it has delivered and no expectation has taken, with gaps for those that one has.
    size_t sent_count;
    size_t first_sent;    ///< All before it are gaps.
    uint64_t delivering;  ///< The ID of the message that it is on.
    bool is_fed;          ///< Its next message comes from the director.
    bool is_on_fed;       ///< Its current one does.
    size_t fed_handlers;  ///< How many have got that one.
    bool fed_is_unwanted; ///< It has reached `undeliverable`.

    // The director.
    ges_host *director;
    uint32_t address; ///< Where the test's handler is.
    ges_call *caller; ///< Its call that the game is answering.
    size_t relay_count;
    ges_cli_appointment *appointments;
    size_t appointment_count;
} ges_cli_trial;

/// Runs one handler of a test script. The trial needs releasing.
void ges_cli_run_trial(ges_cli_trial *trial, const ges_cli_bench *bench, const ges_program *script,
                       const ges_binding *test);
void ges_cli_release_trial(ges_cli_trial *trial);
/// Fails the test at its current statement, unless it has failed already.
void ges_cli_fail_trial(ges_cli_trial *trial, const char *code, const char *format, ...) GES_CLI_PRINTF(3, 4);
/// Whether a library call succeeded and the test has not failed. Releases the diagnostic.
bool ges_cli_trial_goes_on(ges_cli_trial *trial, ges_status status, ges_diagnostic *error);
/// The same after a start or a pump.
bool ges_cli_trial_has_run(ges_cli_trial *trial, ges_status status, const ges_run_result *result);

// An observer's callbacks, which fail the test.
void ges_cli_note_error(void *user, const ges_diagnostic *error);
void ges_cli_note_limit(void *trial, const ges_limit_event *event);

// game.c

/// Builds and starts the game.
bool ges_cli_open_game(ges_cli_trial *trial);
void ges_cli_close_game(ges_cli_trial *trial);
/// Delivers a message of the director's, and all that follows from it at once.
bool ges_cli_feed_game(ges_cli_trial *trial, const ges_message *message);
/// Moves the game's clock on to a time, and delivers what is then due.
bool ges_cli_advance_game(ges_cli_trial *trial, int64_t time);

// director.c

/// Runs the test's handler.
void ges_cli_direct(ges_cli_trial *trial, const char *name);
/// Lets time pass, and delivers each delayed message at its exact time.
bool ges_cli_let_time_pass(ges_cli_trial *trial, int64_t microseconds);

// expect.c

/// The `find_extension` of a registry that has a test's functions. Its user is the trial.
bool ges_cli_find_test_function(void *trial, const ges_import *import, ges_extension *extension);

#endif
