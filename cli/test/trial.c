// A test from its start to its verdict.
#include "test/trial.h"

#include <stdlib.h>

#include "shared/debugging.h"
#include "shared/report.h"

/// `cause` is the problem as the host reported it.
static void keep_problem_of(ges_cli_trial *trial, const ges_diagnostic *problem, const ges_diagnostic *cause) {
    if (trial->problem != NULL) {
        return;
    }
    if (ges_diagnostic_keep(problem, NULL, &trial->problem) != GES_OK) {
        ges_cli_run_out_of_memory();
    }
    ges_host_request_pause(trial->game);
    ges_cli_debug_report(cause);
}

static void keep_problem(ges_cli_trial *trial, const ges_diagnostic *problem) {
    keep_problem_of(trial, problem, problem);
}

void ges_cli_fail_trial(ges_cli_trial *trial, const char *code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *message = ges_cli_format_list(format, arguments);
    va_end(arguments);
    ges_location place = GES_INIT(ges_location);
    ges_program_locate(trial->script, trial->address, &place);
    place.routine = NULL;
    ges_diagnostic problem = ges_cli_diagnostic(&place, code, message);
    keep_problem(trial, &problem);
    free(message);
}

void ges_cli_note_error(void *user, const ges_diagnostic *error) {
    ges_cli_trial *trial = user;
    // A call that the game makes for the test has no place of its own.
    if (trial->caller != NULL) {
        ges_cli_fail_trial(trial, error->code, "%s", error->message);
    }
    keep_problem(trial, error);
}

void ges_cli_note_limit(void *trial, const ges_limit_event *event) {
    const char *option = ges_cli_limit_option(event->name);
    char *advice = option != NULL ? ges_cli_format("%s raises this limit", option) : NULL;
    ges_diagnostic shown = *event->diagnostic;
    shown.code = GES_CLI_CODE_LIMIT;
    shown.details = advice;
    keep_problem_of(trial, &shown, event->diagnostic);
    free(advice);
}

bool ges_cli_trial_goes_on(ges_cli_trial *trial, ges_status status, ges_diagnostic *error) {
    if (status != GES_OK && error != NULL) {
        keep_problem(trial, error);
    } else if (status != GES_OK) {
        ges_cli_fail_trial(trial, GES_CLI_CODE_FAILED, "%s", ges_status_message(status));
    }
    ges_diagnostic_release(error);
    return trial->problem == NULL;
}

bool ges_cli_trial_has_run(ges_cli_trial *trial, ges_status status, const ges_run_result *result) {
    // The observer has usually been told already.
    if (result->limit != NULL) {
        ges_cli_note_limit(trial, result->limit);
    } else if (result->diagnostic != NULL) {
        keep_problem(trial, result->diagnostic);
    }
    return ges_cli_trial_goes_on(trial, status, NULL);
}

void ges_cli_run_trial(ges_cli_trial *trial, const ges_cli_bench *bench, const ges_program *script,
                       const ges_binding *test) {
    *trial = (ges_cli_trial){.bench = bench, .script = script, .output = GES_INIT(ges_buffer), .address = test->entry};
    ges_text name;
    ges_index_list labels;
    ges_program_string(script, test->name, &name);
    ges_program_list(script, test->arguments, &labels);
    if (labels.count > 0 || test->kind != GES_BINDING_MESSAGE_HANDLER) {
        ges_cli_fail_trial(trial, GES_CLI_CODE_INVALID_TEST,
                           "A test takes no arguments. If %s is none, give it another name.", name.data);
    } else if (ges_cli_open_game(trial)) {
        ges_cli_direct(trial, name.data);
    }
    if (trial->expectations == 0) {
        trial->address = test->entry;
        ges_cli_fail_trial(trial, GES_CLI_CODE_INVALID_TEST, "%s expects nothing, so it could never fail.", name.data);
    }
    ges_cli_close_game(trial);
}

void ges_cli_release_trial(ges_cli_trial *trial) {
    ges_diagnostic_release(trial->problem);
    ges_buffer_release(&trial->output);
}
