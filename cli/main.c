// The `ges` command: finds the subcommand in shared/commands.def, reads its options and runs it.
#include <errno.h>
#include <string.h>

#include "platform/platform.h"
#include "shared/report.h"

static const struct command {
    const char *name;
    ges_cli_command id;
    int (*execute)(const ges_cli_options *options);
    const char *operands;
    const char *summary;
} commands[] = {
#define GES_CLI_COMMAND(id, name, function, operands, summary) {name, GES_CLI_##id, function, operands, summary},
#include "shared/commands.def"
#undef GES_CLI_COMMAND
};

/// The rest of a command's name if it starts with this word, or NULL.
static const char *after_word(const struct command *command, const char *word) {
    size_t length = strcspn(command->name, " ");
    bool matches = strlen(word) == length && memcmp(command->name, word, length) == 0;
    return matches ? command->name + length + (command->name[length] == ' ') : NULL;
}

/// Lists the commands of a group, or with NULL all.
static int show_overview(const char *group) {
    printf("Game Event Script " GES_LANGUAGE_VERSION "\n\nUsage: ges COMMAND [OPTION]... FILE...\n\nCommands:\n");
    for (size_t i = 0; i < GES_CLI_COUNT(commands); i++) {
        if (group == NULL || after_word(&commands[i], group) != NULL) {
            printf("  %-16s %s\n", commands[i].name, commands[i].summary);
        }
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

static int refuse_command(const ges_cli_options *options, const char *word) {
    ges_buffer names = GES_INIT(ges_buffer);
    for (size_t i = 0; i < GES_CLI_COUNT(commands); i++) {
        const char *last_or_not = i + 1 == GES_CLI_COUNT(commands) ? " and " : ", ";
        ges_cli_print(&names, "%s%s", i > 0 ? last_or_not : "", commands[i].name);
    }
    ges_cli_refuse(options, "'%s' is not a command. The commands are %.*s.", word, (int)names.length, names.data);
    ges_buffer_release(&names);
    return GES_CLI_USAGE;
}

static bool asks_for_help(const char *word) {
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

static int dispatch(const ges_cli_list *words, ges_cli_options *options) {
    const char *first = words->count > 0 ? words->items[0] : "--help";
    const char *second = words->count > 1 ? words->items[1] : "";
    bool wants_help = asks_for_help(first);
    bool wants_version = strcmp(first, "--version") == 0;
    if ((wants_help || wants_version) && words->count > 1) {
        ges_cli_refuse(options, "Nothing can follow %s. For a command's help, use 'ges COMMAND --help'.", first);
        return GES_CLI_USAGE;
    }
    if (wants_help) {
        return show_overview(NULL);
    }
    if (wants_version) {
        printf("ges %s (Game Event Script " GES_LANGUAGE_VERSION ")\n", ges_version());
        return GES_CLI_SUCCESS;
    }
    for (const struct command *command = commands; command < commands + GES_CLI_COUNT(commands); command++) {
        const char *rest = after_word(command, first);
        size_t used = rest != NULL && *rest != '\0' ? 2 : 1;
        if (used == 2 && asks_for_help(second)) {
            return show_overview(first);
        }
        if (rest == NULL || (used == 2 && strcmp(rest, second) != 0)) {
            continue;
        }
        if (!ges_cli_read_options(command->id, words->items + used, words->count - used, options)) {
            return GES_CLI_USAGE;
        }
        return options->help ? show_help(command) : command->execute(options);
    }
    return refuse_command(options, first);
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
