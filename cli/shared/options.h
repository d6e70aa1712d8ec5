/// The command line, read and checked.
#ifndef GES_CLI_OPTIONS_H
#define GES_CLI_OPTIONS_H

#include "ges/host_config.h"
#include "shared/text.h"

enum {
    GES_CLI_SUCCESS = 0,
    GES_CLI_FAILURE = 1,
    GES_CLI_USAGE = 2,
    GES_CLI_INTERRUPTED = 130
};

enum {
#define GES_CLI_COMMAND(id, name, function, operands, summary) GES_CLI_ROW_OF_##id,
#include "shared/commands.def"
#undef GES_CLI_COMMAND
};

/// The commands, as bits so that an option can belong to several.
typedef enum ges_cli_command {
#define GES_CLI_COMMAND(id, name, function, operands, summary) GES_CLI_##id = 1 << GES_CLI_ROW_OF_##id,
#include "shared/commands.def"
#undef GES_CLI_COMMAND
} ges_cli_command;

typedef struct ges_cli_options {
    ges_cli_command command;
    ges_cli_list inputs;
    ges_cli_list others; ///< The sources of the game's other programs.
    ges_cli_list scenarios;
    ges_cli_list main_arguments;
    ges_cli_list data_names;
    ges_cli_list data_files; ///< One for each name.
    const char *output;
    const char *catalog;
    const char *source_root;
    const char *c_array;
    const char *native_library;
    const char *profile;
    const char *project;
    const char *filter;
    const char *junit;
    const char *lcov;
    ges_limits limits;
    int64_t seed;
    int64_t width; ///< Zero for the default.
    uint64_t program_version;
    bool has_seed;
    bool has_main_arguments; ///< One of their forms was used, perhaps with no value.
    bool help;
    bool quiet;
    bool verbose;
    bool color;
    bool no_debug;
    bool native;
    bool deny_warnings;
    bool addresses;
    bool steps;
    bool check;
    bool interactive;
    bool watch;
    bool coverage;
    bool trace_nothing;
    bool json_diagnostics;
    /// If set, it takes each error in place of stderr.
    void (*take_diagnostic)(void *user, const ges_diagnostic *diagnostic);
    void *diagnostic_user;
} ges_cli_options;

/// Reads the words after the command's name. False after a usage error. The options need releasing either way.
bool ges_cli_read_options(ges_cli_command command, char *const *words, size_t count, ges_cli_options *options);
void ges_cli_release_options(ges_cli_options *options);
/// The option that sets a limit such as `MaxMemoryBytes`, or NULL.
const char *ges_cli_limit_option(const char *name);
/// Writes a line for each option of a command.
void ges_cli_put_option_help(ges_buffer *help, ges_cli_command command);

// Each command's function, which gives the exit code.
#define GES_CLI_COMMAND(id, name, function, operands, summary) int function(const ges_cli_options *options);
#include "shared/commands.def"
#undef GES_CLI_COMMAND

#endif
