// The table of options, from which both the reading of the command line and the help follow.
#include "shared/options.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include "ges/host_state.h"
#include "shared/paths.h"
#include "shared/report.h"

typedef enum option_id {
    OUTPUT,
    NO_DEBUG,
    C_ARRAY,
    NATIVE,
    NATIVE_LIBRARY,
    PROGRAM_VERSION,
    SOURCE_ROOT,
    ARG,
    ARGS,
    SCENARIO,
    DATA,
    INTERACTIVE,
    WATCH,
    SEED,
    PORTABLE,
    MAX_MESSAGES,
    MAX_CASCADE,
    MAX_STEPS,
    MAX_LOOPS,
    MAX_MEMORY,
    MAX_WORK,
    MAX_INSTRUCTION_WORK,
    MAX_REGISTERS,
    MAX_CALL_DEPTH,
    PROFILE,
    TRACE_NOTHING,
    PROJECT,
    FILTER,
    JUNIT,
    COVERAGE,
    LCOV,
    CHECK,
    WIDTH,
    ADDRESSES,
    STEPS,
    CATALOG,
    WITH,
    DENY_WARNINGS,
    COLOR,
    DIAGNOSTICS,
    VERBOSE,
    QUIET,
    HELP,
    OPTION_COUNT
} option_id;

enum {
    RUNNING = GES_CLI_RUN | GES_CLI_TEST,
    LOADING = GES_CLI_CHECK | RUNNING,
    COMPILING = LOADING | GES_CLI_COMPILE,
    LISTING = GES_CLI_DUMP | GES_CLI_FORMAT_DOCUMENT,
    DOCUMENTS = GES_CLI_CHECK_DOCUMENTS | GES_CLI_FORMAT_DOCUMENT,
    EVERY_COMMAND = INT_MAX
};

static const struct option {
    const char *name;
    const char *short_name;
    const char *value; ///< NULL for a switch.
    unsigned commands;
    const char *help;
} table[OPTION_COUNT] = {
    [OUTPUT] = {"--output", "-o", "FILE", GES_CLI_COMPILE | LISTING, "Write this file, whole or not at all"},
    [NO_DEBUG] = {"--no-debug", NULL, NULL, GES_CLI_COMPILE, "Leave out symbols, the source map and the source"},
    [C_ARRAY] = {"--c-array", NULL, "NAME", GES_CLI_COMPILE, "Write C source that defines NAME[] and NAME_size"},
    [NATIVE] = {"--native", NULL, NULL, GES_CLI_COMPILE, "Write native code as C source, also from a .gesb file"},
    [NATIVE_LIBRARY] = {"--native", NULL, "LIBRARY", GES_CLI_RUN, "Run the first program by the native code in this"},
    [PROGRAM_VERSION] = {"--program-version", NULL, "N", GES_CLI_COMPILE, "Store the game's own version number"},
    [SOURCE_ROOT] = {"--source-root", NULL, "DIR", GES_CLI_COMPILE, "Store source names relative to this folder"},
    [ARG] = {"--arg", NULL, "TEXT", GES_CLI_RUN, "Add one text to Main's args, even if it starts with -"},
    [ARGS] = {"--args", NULL, "TEXT...", GES_CLI_RUN, "Add texts to Main's args, up to the next option"},
    [SCENARIO] = {"--scenario", NULL, "FILE", RUNNING, "Load this source last: instead of Main, or with each test"},
    [DATA] = {"--data", NULL, "NAME=FILE.gesd", RUNNING, "Mount a document for :state.get(NAME)"},
    [INTERACTIVE] = {"--interactive", NULL, NULL, GES_CLI_RUN, "Open the event console instead of sending Main"},
    [WATCH] = {"--watch", NULL, NULL, GES_CLI_RUN, "Keep running, and reload a program when it changes"},
    [SEED] = {"--seed", NULL, "N", RUNNING, "Seed the random numbers"},
    [PORTABLE] = {"--portable", NULL, NULL, LOADING, "Start from upstream's limits instead of the defaults"},
    [MAX_MESSAGES] = {"--max-messages", NULL, "N", RUNNING, "Messages in one pump"},
    [MAX_CASCADE] = {"--max-cascade", NULL, "N", RUNNING, "Messages that one event leads to without a delay"},
    [MAX_STEPS] = {"--max-steps", NULL, "N", RUNNING, "Instructions in one handler"},
    [MAX_LOOPS] = {"--max-loops", NULL, "N", RUNNING, "Rounds of loops in one handler"},
    [MAX_MEMORY] = {"--max-memory", NULL, "BYTES", RUNNING, "Values and queued messages"},
    [MAX_WORK] = {"--max-work", NULL, "N", RUNNING, "Work inside one handler's instructions"},
    [MAX_INSTRUCTION_WORK] = {"--max-op-work", NULL, "N", RUNNING, "Work inside one instruction"},
    [MAX_REGISTERS] = {"--max-registers", NULL, "N", LOADING, "Values that a handler and its calls hold at once"},
    [MAX_CALL_DEPTH] = {"--max-call-depth", NULL, "N", LOADING, "Calls inside one another"},
    [PROFILE] = {"--profile", NULL, "FILE.md", GES_CLI_RUN, "Write the time by opcode, line and instruction"},
    [TRACE_NOTHING] = {"--trace-nothing", NULL, NULL, RUNNING, "Show where a nothing arose that reaches a message"},
    [PROJECT] = {"--project", NULL, "FILE", GES_CLI_CHECK | GES_CLI_TEST | GES_CLI_FORMAT,
                 "Read this project file, not the nearest"},
    [FILTER] = {"--filter", NULL, "TEXT", GES_CLI_TEST, "Run only the tests with this in their names"},
    [JUNIT] = {"--junit", NULL, "FILE", GES_CLI_TEST, "Write the results as JUnit XML"},
    [COVERAGE] = {"--coverage", NULL, NULL, GES_CLI_TEST, "Show which lines of the game no test has run"},
    [LCOV] = {"--lcov", NULL, "FILE", GES_CLI_TEST, "Write how often each line ran, in LCOV's format"},
    [CHECK] = {"--check", NULL, NULL, GES_CLI_FORMAT, "Write nothing, and fail if a script would change"},
    [WIDTH] = {"--width", NULL, "N", GES_CLI_FORMAT, "The longest line (120)"},
    [ADDRESSES] = {"--addresses", NULL, NULL, GES_CLI_DUMP, "Start each instruction with its address"},
    [STEPS] = {"--steps", NULL, NULL, GES_CLI_DUMP, "List the steps that a host translates the program to"},
    [CATALOG] = {"--catalog", NULL, "FILE", COMPILING, "Check against an engine's types and extensions"},
    [WITH] = {"--with", NULL, "FILE", GES_CLI_CHECK | GES_CLI_COMPILE, "Know the messages of another program's source"},
    [DENY_WARNINGS] = {"--deny-warnings", NULL, NULL, GES_CLI_CHECK | GES_CLI_COMPILE, "Treat warnings as errors"},
    [COLOR] = {"--color", NULL, NULL, GES_CLI_RUN | LISTING, "Use colour, unless NO_COLOR is set"},
    [DIAGNOSTICS] = {"--diagnostics", NULL, "text|json", EVERY_COMMAND, "The form of errors on stderr (text)"},
    [VERBOSE] = {"--verbose", "-v", NULL, COMPILING, "Say more: the program's details, every message or every test"},
    [QUIET] = {"--quiet", "-q", NULL, GES_CLI_FORMAT | COMPILING | DOCUMENTS, "Leave out the summary"},
    [HELP] = {"--help", "-h", NULL, EVERY_COMMAND, "Show this help"},
};

#define FIELD(name) offsetof(ges_limits, name), sizeof((ges_limits){0}.name) == sizeof(int64_t)

/// The options that set a limit. Where 0 is allowed it lifts the limit, except that of the call depth.
static const struct limit {
    option_id option;
    int least;
    const char *name;
    size_t offset;
    bool is_wide;
} limits[] = {
    {MAX_MESSAGES, 1, "MaxProcessedEventsPerRun", FIELD(max_processed_events_per_run)},
    {MAX_CASCADE, 0, "MaxCascadeMessages", FIELD(max_cascade_messages)},
    {MAX_STEPS, 1, "MaxExecutionSteps", FIELD(max_execution_steps)},
    {MAX_LOOPS, 0, "MaxLoopIterations", FIELD(max_loop_iterations)},
    {MAX_MEMORY, 0, "MaxMemoryBytes", FIELD(max_memory_bytes)},
    {MAX_WORK, 0, "MaxHandlerWork", FIELD(max_handler_work)},
    {MAX_INSTRUCTION_WORK, 0, "MaxInstructionWork", FIELD(max_instruction_work)},
    {MAX_REGISTERS, 1, "MaxRegisterValues", FIELD(max_register_values)},
    {MAX_CALL_DEPTH, 0, "MaxCallDepth", FIELD(max_call_depth)},
};

const char *ges_cli_limit_option(const char *name) {
    for (const struct limit *limit = limits; limit < limits + GES_CLI_COUNT(limits); limit++) {
        if (strcmp(name, limit->name) == 0) {
            return table[limit->option].name;
        }
    }
    return NULL;
}

void ges_cli_put_option_help(ges_buffer *help, ges_cli_command command) {
    for (const struct option *option = table; option < table + OPTION_COUNT; option++) {
        if ((option->commands & command) != 0) {
            bool has_short = option->short_name != NULL;
            char *form = ges_cli_format("%s%s%s %s", has_short ? option->short_name : "", has_short ? ", " : "",
                                        option->name, option->value != NULL ? option->value : "");
            ges_cli_print(help, "  %-24s %s\n", form, option->help);
            free(form);
        }
    }
}

static bool is_digits(const char *text) {
    return *text != '\0' && text[strspn(text, "0123456789")] == '\0';
}

static bool read_integer(const ges_cli_options *options, option_id id, const char *text, int64_t least, int64_t most,
                         int64_t *integer) {
    errno = 0;
    *integer = strtoll(text, NULL, 10);
    return (is_digits(text + (*text == '-' || *text == '+')) && errno == 0 && *integer >= least && *integer <= most) ||
           ges_cli_refuse(options, "%s needs a whole number from %" PRId64 " to %" PRId64 ", not '%s'.", table[id].name,
                          least, most, text);
}

/// The limits are read last, so that their options override --portable wherever they stand.
static bool read_limits(ges_cli_options *options, const char *const *given) {
    options->limits = given[PORTABLE] != NULL ? ges_portable_limits() : ges_default_limits();
    if (given[MAX_MESSAGES] != NULL) {
        options->limits.max_cascade_messages = 0; // The user's own bound ends an endless exchange.
    }
    for (const struct limit *limit = limits; limit < limits + GES_CLI_COUNT(limits); limit++) {
        const char *text = given[limit->option];
        int64_t wide = 0;
        if (text == NULL) {
            continue;
        }
        if (!read_integer(options, limit->option, text, limit->least, limit->is_wide ? INT64_MAX : INT32_MAX, &wide)) {
            return false;
        }
        int32_t narrow = (int32_t)wide;
        memcpy((char *)&options->limits + limit->offset, limit->is_wide ? (void *)&wide : (void *)&narrow,
               limit->is_wide ? sizeof wide : sizeof narrow);
    }
    return true;
}

static bool read_version(ges_cli_options *options, const char *text) {
    errno = 0;
    options->program_version = strtoull(text, NULL, 10);
    return (is_digits(text) && errno == 0) ||
           ges_cli_refuse(options, "--program-version needs a whole number from 0 to %" PRIu64 ", not '%s'.",
                          UINT64_MAX, text);
}

static bool is_c_name(const char *name) {
    static const char characters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";
    return name[strspn(name, characters)] == '\0' && strspn(name, "0123456789") == 0;
}

static bool read_data(ges_cli_options *options, const char *text) {
    size_t length = strcspn(text, "=");
    if (length == 0 || length > GES_MAX_STATE_KEY_BYTES || text[length] == '\0' || text[length + 1] == '\0') {
        return ges_cli_refuse(options, "--data needs a name and a file, as in items=items.gesd, not '%s'.", text);
    }
    ges_cli_list *names = &options->data_names;
    ges_cli_list_add(names, ges_cli_format("%.*s", (int)length, text));
    ges_cli_list_add(&options->data_files, ges_cli_copy(text + length + 1));
    for (size_t i = 0; i + 1 < names->count; i++) {
        if (strcmp(names->items[i], names->items[names->count - 1]) == 0) {
            return ges_cli_refuse(options, "--data has the name '%s' twice.", names->items[i]);
        }
    }
    return true;
}

static bool apply(ges_cli_options *options, option_id id, const char *value) {
    switch (id) {
    case OUTPUT: options->output = value; break;
    case NO_DEBUG: options->no_debug = true; break;
    case NATIVE: options->native = true; break;
    case NATIVE_LIBRARY: options->native_library = value; break;
    case SOURCE_ROOT: options->source_root = value; break;
    case SCENARIO: ges_cli_list_add(&options->scenarios, ges_cli_copy(value)); break;
    case INTERACTIVE: options->interactive = true; break;
    case WATCH: options->watch = true; break;
    case TRACE_NOTHING: options->trace_nothing = true; break;
    case PROJECT: options->project = value; break;
    case FILTER: options->filter = value; break;
    case JUNIT: options->junit = value; break;
    case COVERAGE: options->coverage = true; break;
    case LCOV: options->lcov = value; break;
    case CHECK: options->check = true; break;
    case WIDTH: return read_integer(options, id, value, 20, 1000, &options->width);
    case ADDRESSES: options->addresses = true; break;
    case STEPS: options->steps = true; break;
    case CATALOG: options->catalog = value; break;
    case WITH: ges_cli_list_add(&options->others, ges_cli_copy(value)); break;
    case DENY_WARNINGS: options->deny_warnings = true; break;
    case COLOR: options->color = getenv("NO_COLOR") == NULL; break;
    case VERBOSE: options->verbose = true; break;
    case QUIET: options->quiet = true; break;
    case HELP: options->help = true; break;
    case DATA: return read_data(options, value);
    case PROGRAM_VERSION: return read_version(options, value);
    case SEED: options->has_seed = true; return read_integer(options, id, value, INT64_MIN, INT64_MAX, &options->seed);
    case C_ARRAY:
        options->c_array = value;
        return is_c_name(value) || ges_cli_refuse(options, "--c-array needs a C identifier, not '%s'.", value);
    case PROFILE:
        options->profile = value;
        return ges_cli_has_extension(value, ".md") || ges_cli_refuse(options, "The name of a profile must end in .md.");
    case DIAGNOSTICS:
        options->json_diagnostics = strcmp(value, "json") == 0;
        return options->json_diagnostics || strcmp(value, "text") == 0 ||
               ges_cli_refuse(options, "--diagnostics needs text or json, not '%s'.", value);
    case ARG:
    case ARGS:
        options->has_main_arguments = true;
        ges_cli_list_add(&options->main_arguments, ges_cli_copy(value));
        break;
    default: break; // See read_limits.
    }
    return true;
}

/// A lone dash and a negative number are values.
static bool looks_like_option(const char *word) {
    return word[0] == '-' && word[1] != '\0' && strspn(word + 1 + (word[1] == '.'), "0123456789") == 0;
}

static option_id find_option(ges_cli_command command, const char *word) {
    size_t id = 0;
    while (id < OPTION_COUNT && ((table[id].commands & command) == 0 ||
                                 (strcmp(word, table[id].name) != 0 &&
                                  (table[id].short_name == NULL || strcmp(word, table[id].short_name) != 0)))) {
        id++;
    }
    return (option_id)id;
}

/// Reads the option at `*at` with its values, and moves past them. `given` has the value of each option so far.
static bool read_option(ges_cli_options *options, char *const *words, size_t count, size_t *at, const char **given) {
    const char *word = words[(*at)++];
    option_id id = find_option(options->command, word);
    if (id == OPTION_COUNT) {
        return ges_cli_refuse(options, "This command has no option '%s'. See its --help.", word);
    }
    if (table[id].value == NULL) {
        given[id] = "";
        return apply(options, id, "");
    }
    bool is_text = id == ARG || id == ARGS;
    if (*at == count || (id != ARG && looks_like_option(words[*at])) || (!is_text && words[*at][0] == '\0')) {
        return ges_cli_refuse(options, "%s needs a value: %s %s.", word, word, table[id].value);
    }
    if (given[id] != NULL && !is_text && id != WITH && id != SCENARIO && id != DATA) {
        return ges_cli_refuse(options, "%s can be given only once.", table[id].name);
    }
    given[id] = words[*at];
    bool valid = true;
    do {
        valid = apply(options, id, words[(*at)++]);
    } while (id == ARGS && *at < count && !looks_like_option(words[*at]));
    return valid;
}

static bool check_combination(const ges_cli_options *options) {
    bool has_scenario = options->scenarios.count > 0;
    const struct {
        bool applies;
        const char *message;
    } conflicts[] = {
        {options->quiet && options->verbose, "--quiet and --verbose cannot be combined."},
        {options->native && options->c_array != NULL, "--native and --c-array cannot be combined."},
        {options->native_library != NULL && options->inputs.count == 0, "--native needs the program that it is for."},
        {options->has_main_arguments && (has_scenario || options->interactive),
         "Main is not sent with --scenario or --interactive, so it can have no arguments."},
        {options->interactive && options->profile != NULL, "--profile and --interactive cannot be combined."},
        {options->interactive && options->watch, "--watch and --interactive cannot be combined. Use :reload."},
        {options->command != GES_CLI_TEST && options->project != NULL && options->inputs.count > 0,
         "--project names the sources, so none can be given beside it."},
        {options->inputs.count == 0 && !options->interactive &&
             (options->command & (GES_CLI_CHECK | GES_CLI_TEST | GES_CLI_FORMAT | GES_CLI_LSP | GES_CLI_DEBUG)) == 0,
         "No file was given. See this command's --help."},
        {options->steps && options->addresses, "--steps and --addresses cannot be combined."},
        {options->command == GES_CLI_DUMP && options->inputs.count > 1, "dump takes one .gesb file."},
        {options->command == GES_CLI_FORMAT_DOCUMENT && options->inputs.count > 1, "document format takes one file."},
    };
    for (size_t i = 0; i < GES_CLI_COUNT(conflicts); i++) {
        if (conflicts[i].applies) {
            return ges_cli_refuse(options, "%s", conflicts[i].message);
        }
    }
    return true;
}

bool ges_cli_read_options(ges_cli_command command, char *const *words, size_t count, ges_cli_options *options) {
    *options = (ges_cli_options){.command = command};
    const char *given[OPTION_COUNT] = {NULL};
    size_t at = 0;
    while (at < count && strcmp(words[at], "--") != 0) {
        if (words[at][0] != '-') {
            ges_cli_list_add(&options->inputs, ges_cli_copy(words[at++]));
        } else if (!read_option(options, words, count, &at, given)) {
            return false;
        }
    }
    options->has_main_arguments = options->has_main_arguments || (at < count && command == GES_CLI_RUN);
    for (at++; at < count; at++) {
        ges_cli_list_add(command == GES_CLI_RUN ? &options->main_arguments : &options->inputs, ges_cli_copy(words[at]));
    }
    return read_limits(options, given) && (options->help || check_combination(options));
}

void ges_cli_release_options(ges_cli_options *options) {
    ges_cli_list_release(&options->inputs);
    ges_cli_list_release(&options->others);
    ges_cli_list_release(&options->scenarios);
    ges_cli_list_release(&options->main_arguments);
    ges_cli_list_release(&options->data_names);
    ges_cli_list_release(&options->data_files);
}
