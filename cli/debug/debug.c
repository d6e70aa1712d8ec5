// `ges debug`: serves the debugger on stdin and stdout, and runs what the client launches.
#include "ges/debug.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "platform/platform.h"
#include "shared/debugging.h"
#include "shared/report.h"

/// A process has one pair of standard streams, and so one session.
static struct {
    ges_debugger *debugger;
    ges_cli_command command;
    ges_cli_list words;  ///< The command line that the launch stands for.
    ges_buffer lines[2]; ///< The unfinished ones of stdout and stderr.
} session = {.lines = {GES_INIT(ges_buffer), GES_INIT(ges_buffer)}};

// What the other commands call

bool ges_cli_is_debugged(void) {
    return session.debugger != NULL;
}

void ges_cli_debug_attach(ges_host *host) {
    if (ges_debugger_attach(session.debugger, host) == GES_ERROR_MEMORY) {
        ges_cli_run_out_of_memory();
    }
}

void ges_cli_debug_detach(ges_host *host) {
    ges_debugger_detach(session.debugger, host);
}

void ges_cli_debug_report(const ges_diagnostic *problem) {
    ges_debugger_report(session.debugger, problem);
}

void ges_cli_debug_write(ges_text text, bool is_error) {
    ges_buffer *line = &session.lines[is_error];
    ges_cli_put_text(line, text);
    if (text.length > 0 && text.data[text.length - 1] == '\n') {
        ges_debugger_output(session.debugger, ges_cli_contents(line), is_error);
        line->length = 0;
    }
}

void ges_cli_debug_sleep(int64_t microseconds) {
    if (ges_cli_wait_for_input(microseconds)) {
        ges_debugger_poll(session.debugger, false);
    }
}

// The stream

static bool read_stdin(void *user, void *bytes, size_t capacity, bool waits, size_t *count) {
    (void)user;
    bool is_ready = ges_cli_wait_for_input(waits ? GES_CLI_FOREVER : 0);
    *count = is_ready ? ges_cli_read_input(bytes, capacity) : 0;
    return !is_ready || *count > 0;
}

static bool write_stdout(void *user, const void *bytes, size_t length) {
    (void)user;
    return fwrite(bytes, 1, length, stdout) == length && fflush(stdout) == 0;
}

/// What was launched ends with its client, wherever it is.
static void quit(void *user) {
    (void)user;
    _Exit(GES_CLI_SUCCESS);
}

// Launching

/// Adds an attribute's text or texts, each after an option if there is one.
static bool add_words(ges_cli_list *words, const json_t *attribute, const char *option) {
    size_t count = json_is_array(attribute) ? json_array_size(attribute) : attribute != NULL;
    for (size_t i = 0; i < count; i++) {
        const char *word = json_string_value(json_is_array(attribute) ? json_array_get(attribute, i) : attribute);
        if (word == NULL) {
            return false;
        }
        ges_cli_list_add(words, ges_cli_copy(option != NULL ? option : word));
        if (option != NULL) {
            ges_cli_list_add(words, ges_cli_copy(word));
        }
    }
    return true;
}

static const char *take_launch(void *user, ges_text text) {
    (void)user;
    static const char *const attributes[][2] = {{"program", NULL},          {"test", NULL},    {"catalog", "--catalog"},
                                                {"scenario", "--scenario"}, {"args", "--arg"}, {"options", NULL}};
    json_t *arguments = json_loadb(text.data, text.length, 0, NULL);
    bool is_sound = true;
    for (size_t i = 0; i < GES_CLI_COUNT(attributes); i++) {
        is_sound =
            is_sound && add_words(&session.words, json_object_get(arguments, attributes[i][0]), attributes[i][1]);
    }
    session.command = json_object_get(arguments, "test") != NULL ? GES_CLI_TEST : GES_CLI_RUN;
    json_decref(arguments);
    if (is_sound && session.words.count > 0) {
        return NULL;
    }
    ges_cli_list_release(&session.words);
    session.words = (ges_cli_list){0};
    return is_sound
               ? "A launch needs a 'program' or a 'test'."
               : "'program', 'test', 'scenario', 'catalog', 'args' and 'options' each take a text or a list of texts.";
}

static int run_launched(void) {
    ges_cli_options options;
    bool is_usable =
        ges_cli_read_options(session.command, session.words.items, session.words.count, &options) &&
        (!(options.interactive || options.watch || options.trace_nothing || options.help) ||
         ges_cli_refuse(&options, "The debugger runs without --interactive, --watch, --trace-nothing and --help."));
    int code = !is_usable                        ? GES_CLI_USAGE
               : session.command == GES_CLI_TEST ? ges_cli_test(&options)
                                                 : ges_cli_run(&options);
    ges_cli_release_options(&options);
    return code;
}

int ges_cli_debug(const ges_cli_options *options) {
    if (options->inputs.count > 0) {
        ges_cli_refuse(options, "debug takes no file. The editor's launch request names what to run.");
        return GES_CLI_USAGE;
    }
    char *root = ges_cli_rooted_path("");
    const ges_debug_config config = {sizeof config, true, NULL, read_stdin, write_stdout, take_launch, quit, root};
    ges_status status = ges_debugger_create(&config, &session.debugger);
    free(root);
    if (!ges_cli_check(options, NULL, status, NULL)) {
        return GES_CLI_FAILURE;
    }
    while (session.words.count == 0) {
        ges_debugger_poll(session.debugger, true);
    }
    ges_debugger_end(session.debugger, run_launched());
    // The client disconnects next, and expects an answer.
    for (;;) {
        ges_debugger_poll(session.debugger, true);
    }
}
