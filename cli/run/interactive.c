// `ges run --interactive`: the event console.
#include <stdlib.h>
#include <string.h>

#include "run/inspect.h"
#include "run/line_reader.h"
#include "shared/bindings.h"
#include "shared/build.h"
#include "shared/report.h"

#define BLANKS " \t"

typedef struct console_state {
    ges_cli_session *session;
    ges_buffer view; ///< What a command has to show.
    bool has_quit;
} console_state;

// A command gets its operand, and gives false if it was refused. A script's failure is in the session instead.

static bool show_help(console_state *state, char *topic);

/// Removes the quotes around a path, within which a doubled quote stands for one.
static bool unquote(char *path) {
    char quote = *path;
    if (quote != '"' && quote != '\'') {
        return true;
    }
    char *end = path;
    const char *rest = path + 1;
    for (; *rest != '\0' && (*rest != quote || rest[1] == quote); rest += *rest == quote ? 2 : 1) {
        *end++ = *rest;
    }
    bool is_closed = *rest == quote && rest[1] == '\0';
    *end = '\0';
    return is_closed && end != path;
}

static const char *module_of(const ges_cli_unit *unit) {
    return ges_cli_describe(ges_instance_program(unit->instance)).module_name;
}

static bool load(console_state *state, char *path) {
    ges_cli_session *session = state->session;
    if (!unquote(path)) {
        return ges_cli_fail(session->options, NULL, GES_CLI_CODE_CONSOLE_INPUT,
                            ":load takes one path, either bare or wholly in quotes.");
    }
    if (!ges_cli_session_add(session, &path, 1, false)) {
        return false;
    }
    if (ges_cli_session_pump(session)) {
        const ges_cli_unit *unit = &session->units[session->unit_count - 1];
        ges_cli_note(session->options, "Loaded %lu: %s", unit->id, module_of(unit));
    }
    return true;
}

static void unload(console_state *state, size_t index) {
    const ges_cli_unit *unit = &state->session->units[index];
    ges_cli_note(state->session->options, "Unloaded %lu: %s", unit->id, module_of(unit));
    ges_cli_session_remove(state->session, index);
}

static bool unload_all(console_state *state) {
    while (state->session->unit_count > 0) {
        unload(state, 0);
    }
    return true;
}

static bool reload(console_state *state) {
    ges_cli_session *session = state->session;
    if (!ges_cli_session_rebuild(session)) {
        return false;
    }
    if (ges_cli_session_start(session)) {
        ges_cli_note(session->options, "Reloaded %zu program%s in a fresh host.", session->unit_count,
                     ges_cli_plural(session->unit_count));
    }
    return true;
}

static bool patch(console_state *state) {
    ges_cli_session *session = state->session;
    bool is_whole = true;
    for (ges_cli_unit *unit = session->units; unit != session->units + session->unit_count; unit++) {
        ges_program *program = ges_cli_unit_build(session, unit);
        bool is_patched = program != NULL && ges_cli_session_patch(session, unit, program);
        ges_cli_note(session->options, is_patched ? "Patched %lu: %s" : "The earlier %lu stays loaded: %s", unit->id,
                     module_of(unit));
        ges_program_release(program);
        is_whole = is_whole && is_patched;
    }
    return is_whole;
}

static bool list_programs(console_state *state) {
    ges_cli_put_programs(&state->view, state->session);
    return true;
}

static bool list_handlers(console_state *state) {
    ges_cli_put_handlers(&state->view, state->session);
    return true;
}

static bool list_timers(console_state *state) {
    ges_cli_put_timers(&state->view, state->session);
    return true;
}

static void show_source(console_state *state, size_t index) {
    ges_cli_put_source(&state->view, state->session, index);
}

static void show_dump(console_state *state, size_t index) {
    ges_cli_put_dump(&state->view, state->session, index);
}

static bool quit(console_state *state) {
    state->has_quit = true;
    return true;
}

#define SELECTING "A program is chosen by its module name, or by the id that :list shows.\n"

/// Each has one of the three functions, by what it takes.
static const struct command {
    const char *name;
    const char *operand;
    const char *summary;
    const char *details;
    bool (*plain)(console_state *state);
    bool (*with_text)(console_state *state, char *text);
    void (*with_program)(console_state *state, size_t index);
} commands[] = {
    {"load", "FILE", "Add a .ges or .gesb program and initialize it",
     "The rest of the line is one path, bare or in quotes; double a quote to put it in the path:\n"
     "  :load mods/my game.ges\n  :load \"it's.gesb\"\n"
     "Loading a file again adds another instance. Main is not sent.\n",
     NULL, load, NULL},
    {"list", "", "List the loaded programs", "An id stays the same for the whole session, and is never used again.\n",
     list_programs, NULL, NULL},
    {"handler", "", "List the handlers that receive messages",
     "[signature] matches those labels in that order, and [name-only] any arguments.\n", list_handlers, NULL, NULL},
    {"timers", "", "List the named timers of the loaded programs",
     "Each input is a program that ends at once, and its repeating timers with it. Start those in a loaded one.\n",
     list_timers, NULL, NULL},
    {"source", "PROGRAM", "Show the source stored in a program", SELECTING "No file is read again.\n", NULL, NULL,
     show_source},
    {"dump", "PROGRAM", "Show a program as GESA", SELECTING, NULL, NULL, show_dump},
    {"unload", "PROGRAM", "Remove a program, and the messages waiting for it", SELECTING, NULL, NULL, unload},
    {"unloadAll", "", "Remove every program", "The console's handlers, the random stream and the exit code stay.\n",
     unload_all, NULL, NULL},
    {"patch", "", "Read every program again, and keep the game running",
     "Nothing initializes again, and waiting messages and timers go to the new handlers. A program that does not\n"
     "compile or link stays as it was.\n",
     patch, NULL, NULL},
    {"reload", "", "Read every program again, into a fresh host",
     "Programs keep their ids and initialize again. Waiting messages are dropped, a --seed starts over and the\n"
     "exit code returns to 0. If a program does not compile or link, nothing changes.\n",
     reload, NULL, NULL},
    {"help", "[COMMAND]", "Show this help, or more about a command", "", NULL, show_help, NULL},
    {"quit", "", "Leave, dropping delayed messages",
     "The end of the input (Ctrl+D) waits for those that do not repeat.\n", quit, NULL, NULL},
};

static const struct command *find_command(const console_state *state, const char *name) {
    for (size_t i = 0; i < GES_CLI_COUNT(commands); i++) {
        if (strcmp(name, commands[i].name) == 0) {
            return &commands[i];
        }
    }
    ges_cli_fail(state->session->options, NULL, GES_CLI_CODE_CONSOLE_INPUT, "There is no command :%s. See :help.",
                 name);
    return NULL;
}

static void put_summary(ges_buffer *view, const struct command *command) {
    ges_cli_print(view, "  :%s %-*s %s\n", command->name, 16 - (int)strlen(command->name), command->operand,
                  command->summary);
}

static bool show_help(console_state *state, char *topic) {
    if (*topic != '\0') {
        const struct command *command = find_command(state, topic + (*topic == ':'));
        if (command != NULL) {
            put_summary(&state->view, command);
            ges_cli_print(&state->view, "%s%s", *command->details != '\0' ? "\n" : "", command->details);
        }
        return command != NULL;
    }
    ges_cli_put(&state->view, "Type statements, as in a handler. Their variables end with the input.\n"
                              "  emit Start(value: 41)\n"
                              "  emit ConsoleOut(\"12\" as :Number, \" and \", parse \"[1, 2]\")\n"
                              "  emit Main(args: [\"12\", \"Hello\"])\n\nCommands:\n");
    for (size_t i = 0; i < GES_CLI_COUNT(commands); i++) {
        put_summary(&state->view, &commands[i]);
    }
    ges_cli_put(&state->view,
                "\nWith line editing: Up and Down for history, Ctrl+N for another line, Ctrl+C to cancel.\n"
                "A refused input makes the exit code 1. A script's error or limit ends the session.\n");
    return true;
}

static bool run_command(console_state *state, char *line) {
    char *operand = line + strcspn(line, BLANKS);
    char *end = operand + strlen(operand);
    while (end > operand && strchr(BLANKS, end[-1]) != NULL) {
        *--end = '\0';
    }
    if (*operand != '\0') {
        *operand++ = '\0';
        operand += strspn(operand, BLANKS);
    }
    const struct command *command = find_command(state, line);
    if (command == NULL) {
        return false;
    }
    if (*command->operand != '[' && (*operand == '\0') != (*command->operand == '\0')) {
        return ges_cli_fail(state->session->options, NULL, GES_CLI_CODE_CONSOLE_INPUT, "Write this as :%s%s%s.",
                            command->name, *command->operand != '\0' ? " " : "", command->operand);
    }
    if (command->with_program == NULL) {
        return command->plain != NULL ? command->plain(state) : command->with_text(state, operand);
    }
    size_t index = 0;
    bool selected = ges_cli_select(state->session, operand, &index);
    if (selected) {
        command->with_program(state, index);
    }
    return selected;
}

/// Runs statements as the initialization of a program that is loaded for just that long.
static bool run_statements(ges_cli_session *session, ges_text statements) {
    const ges_cli_options *options = session->options;
    ges_buffer source = GES_INIT(ges_buffer);
    ges_cli_put(&source, "module console; on initialization {\n");
    ges_cli_put_text(&source, statements);
    ges_cli_put(&source, "\n}");
    ges_program *program = ges_cli_compile_text(options, GES_CLI_CONSOLE_SOURCE, ges_cli_contents(&source));
    ges_buffer_release(&source);
    bool accepted = program != NULL && (ges_cli_count_handlers(program, true) == 1 ||
                                        ges_cli_fail(options, NULL, GES_CLI_CODE_CONSOLE_INPUT,
                                                     "An input cannot declare handlers. Put them in a file to :load."));
    ges_instance *instance = NULL;
    if (accepted) {
        ges_diagnostic *error = NULL;
        ges_status status = ges_host_load(session->host, program, 0, &instance, &error);
        accepted = ges_cli_check(options, NULL, status, error);
    }
    if (accepted) {
        ges_cli_session_pump(session);
        ges_instance_detach(instance);
    }
    ges_instance_release(instance);
    ges_program_release(program);
    return accepted;
}

static bool run_input(console_state *state, ges_buffer *line) {
    size_t indent = strspn(ges_cli_contents(line).data, BLANKS);
    if (indent >= line->length) {
        return true;
    }
    if (line->data[indent] != ':') {
        return run_statements(state->session, ges_cli_contents(line));
    }
    bool accepted = run_command(state, line->data + indent + 1);
    if (state->view.length > 0) {
        ges_cli_put(&state->view, "\n");
        ges_cli_write(stderr, ges_text_from("\n"));
        ges_cli_write_out(stderr, &state->view);
    }
    return accepted;
}

bool ges_cli_interact(ges_cli_session *session) {
    console_state state = {session, GES_INIT(ges_buffer), false};
    ges_buffer line = GES_INIT(ges_buffer);
    ges_cli_line_reader reader;
    ges_cli_line_reader_open(&reader, session);
    if (reader.prompts) {
        ges_cli_write(stderr, ges_text_from("Game Event Script " GES_LANGUAGE_VERSION ". Type :help for help.\n"));
    }
    bool all_accepted = true;
    while (!state.has_quit && !session->console.failed && ges_cli_read_line(&reader, &line)) {
        all_accepted = run_input(&state, &line) && all_accepted;
    }
    ges_cli_line_reader_close(&reader);
    ges_buffer_release(&line);
    return (state.has_quit || ges_cli_session_finish(session)) && all_accepted;
}
