// `ges run`.
#include <inttypes.h>

#include "platform/platform.h"
#include "run/session.h"
#include "shared/build.h"
#include "shared/files.h"
#include "shared/paths.h"
#include "shared/report.h"

typedef struct run_files {
    ges_cli_list programs;
    ges_cli_list scenario;
} run_files;

static size_t count_binaries(const ges_cli_list *files) {
    size_t count = 0;
    for (size_t i = 0; i < files->count; i++) {
        count += ges_cli_is_binary(files->items[i]);
    }
    return count;
}

static bool check_files(const ges_cli_options *options, const run_files *files) {
    size_t binaries = count_binaries(&files->programs);
    if (binaries != 0 && binaries != files->programs.count) {
        return ges_cli_refuse(options, "Sources and .gesb files cannot be mixed. Compile the sources first.");
    }
    if (count_binaries(&files->scenario) != 0) {
        return ges_cli_refuse(options, "A scenario must be source text, not a .gesb file.");
    }
    return options->profile == NULL || (ges_cli_check_output(options, options->profile, &files->programs) &&
                                        ges_cli_check_output(options, options->profile, &files->scenario));
}

static bool check_main_arguments(const ges_cli_options *options) {
    for (size_t i = 0; i < options->main_arguments.count; i++) {
        char name[40];
        snprintf(name, sizeof name, "<argument %zu>", i + 1);
        if (!ges_cli_check_encoding(options, name, ges_text_from(options->main_arguments.items[i]))) {
            return false;
        }
    }
    return true;
}

static bool sends_main(const ges_cli_options *options) {
    return !options->interactive && options->scenarios.count == 0;
}

static bool load(ges_cli_session *session, const run_files *files) {
    const ges_cli_options *options = session->options;
    // Sources make one program, and each binary its own.
    size_t group = count_binaries(&files->programs) > 0 ? 1 : files->programs.count;
    for (size_t i = 0; i < files->programs.count; i += group) {
        if (!ges_cli_session_add(session, files->programs.items + i, group, false)) {
            return false;
        }
    }
    if (files->scenario.count > 0 &&
        !ges_cli_session_add(session, files->scenario.items, files->scenario.count, true)) {
        return false;
    }
    return !sends_main(options) || options->watch || ges_cli_session_count_mains(session) > 0 ||
           ges_cli_fail(options, NULL, GES_CLI_CODE_MISSING_MAIN,
                        "No program handles Main(args) without tags. Add 'on Main(args) { ... }', or send other "
                        "messages with --scenario or --interactive.");
}

static bool execute(ges_cli_session *session) {
    const ges_cli_options *options = session->options;
    if (options->watch || options->profile != NULL) {
        ges_cli_catch_interrupt();
    }
    bool running = ges_cli_session_start(session) && (!sends_main(options) || ges_cli_session_send_main(session));
    if (options->watch && ges_host_is_ready(session->host)) {
        ges_cli_watch(session);
        return ges_cli_was_interrupted();
    }
    return running && (options->interactive ? ges_cli_interact(session) : ges_cli_session_finish(session));
}

static void summarize(const ges_cli_session *session, int64_t nanoseconds) {
    const ges_run_result *totals = &session->totals;
    ges_cli_note(session->options,
                 "Completed in %.1f ms: %" PRIu64 " message%s, %" PRIu64 " opcode%s, %" PRIu64 " emitted, %" PRIu64
                 " published.",
                 (double)nanoseconds / 1e6, totals->processed_messages, ges_cli_plural(totals->processed_messages),
                 totals->executed_opcodes, ges_cli_plural(totals->executed_opcodes), totals->emitted_messages,
                 totals->published_messages);
}

static int run_session(const ges_cli_options *options, const run_files *files) {
    int64_t start = ges_cli_nanoseconds();
    ges_cli_session session;
    int code = GES_CLI_FAILURE;
    if (ges_cli_session_open(&session, options) && check_main_arguments(options) && load(&session, files)) {
        bool succeeded = execute(&session);
        int64_t elapsed = ges_cli_nanoseconds() - start;
        succeeded = (session.profile == NULL || ges_cli_profile_write(session.profile, options)) && succeeded;
        if (succeeded && ges_cli_was_interrupted() && !options->interactive) {
            code = GES_CLI_INTERRUPTED;
        } else if (succeeded) {
            summarize(&session, elapsed);
            code = session.console.exit_code;
        }
    }
    ges_cli_session_close(&session);
    return code;
}

int ges_cli_run(const ges_cli_options *options) {
    run_files files = {{0}, {0}};
    int code = ges_cli_expand(options, &options->inputs, &files.programs);
    if (code == GES_CLI_SUCCESS) {
        code = ges_cli_expand(options, &options->scenarios, &files.scenario);
    }
    if (code == GES_CLI_SUCCESS) {
        code = check_files(options, &files) ? run_session(options, &files) : GES_CLI_USAGE;
    }
    ges_cli_list_release(&files.programs);
    ges_cli_list_release(&files.scenario);
    return code;
}
