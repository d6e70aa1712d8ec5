// The `ges` command.
#include <errno.h>
#include <string.h>

#include "platform/platform.h"
#include "report.h"

static const struct command {
    const char *name;
    ges_cli_command id;
    int (*execute)(const ges_cli_options *options);
    const char *operands;
    const char *summary;
} commands[] = {
    {"compile", GES_CLI_COMPILE, ges_cli_compile, "SOURCE...", "Compile scripts together into one .gesb file"},
    {"check", GES_CLI_CHECK, ges_cli_compile, "SOURCE...", "Report the errors in scripts, and write nothing"},
    {"run", GES_CLI_RUN, ges_cli_run, "FILE... [-- TEXT...]", "Run scripts or .gesb files, and send them Main(args)"},
    {"dump", GES_CLI_DUMP, ges_cli_dump, "FILE.gesb", "List a compiled program as GESA"},
};

static int show_overview(void) {
    printf("Game Event Script " GES_LANGUAGE_VERSION "\n\nUsage: ges COMMAND [OPTION]... FILE...\n\nCommands:\n");
    for (size_t i = 0; i < GES_CLI_COUNT(commands); i++) {
        printf("  %-9s %s\n", commands[i].name, commands[i].summary);
    }
    printf("\n'ges COMMAND --help' lists a command's options, and 'ges --version' gives the release.\n"
           "'ges run --interactive' opens the event console.\n");
    return GES_CLI_SUCCESS;
}

static int show_help(const struct command *command) {
    ges_buffer help = GES_INIT(ges_buffer);
    ges_cli_print(&help, "Usage: ges %s [OPTION]... %s\n\n%s.\n\nOptions:\n", command->name, command->operands,
                  command->summary);
    ges_cli_put_option_help(&help, command->id);
    ges_cli_write_out(stdout, &help);
    return GES_CLI_SUCCESS;
}

static int dispatch(const ges_cli_list *words, ges_cli_options *options) {
    const char *first = words->count > 0 ? words->items[0] : "--help";
    bool wants_help = strcmp(first, "--help") == 0 || strcmp(first, "-h") == 0;
    bool wants_version = strcmp(first, "--version") == 0;
    if ((wants_help || wants_version) && words->count > 1) {
        ges_cli_refuse(options, "Nothing can follow %s. For a command's help, use 'ges COMMAND --help'.", first);
        return GES_CLI_USAGE;
    }
    if (wants_help) {
        return show_overview();
    }
    if (wants_version) {
        printf("ges %s (Game Event Script " GES_LANGUAGE_VERSION ")\n", ges_version());
        return GES_CLI_SUCCESS;
    }
    for (const struct command *command = commands; command < commands + GES_CLI_COUNT(commands); command++) {
        if (strcmp(first, command->name) != 0) {
            continue;
        }
        if (!ges_cli_read_options(command->id, words->items + 1, words->count - 1, options)) {
            return GES_CLI_USAGE;
        }
        return options->help ? show_help(command) : command->execute(options);
    }
    ges_cli_refuse(options, "'%s' is not a command. The commands are compile, check, run and dump.", first);
    return GES_CLI_USAGE;
}

int main(int count, char **arguments) {
    ges_cli_list words = ges_cli_platform_start(count, arguments);
    ges_cli_options options = {0};
    int code = dispatch(&words, &options);
    errno = 0;
    if (fflush(stdout) != 0 || ferror(stdout)) {
        ges_cli_fail(&options, NULL, GES_CLI_CODE_IO, "Cannot write to stdout%s%s.", errno != 0 ? ": " : "",
                     errno != 0 ? strerror(errno) : "");
        code = GES_CLI_FAILURE;
    }
    ges_cli_release_options(&options);
    ges_cli_list_release(&words);
    return code;
}
