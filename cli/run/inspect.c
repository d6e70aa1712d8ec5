// The event console's commands that show what is loaded.
#include "run/inspect.h"

#include <inttypes.h>
#include <string.h>

#include "shared/bindings.h"
#include "shared/color.h"
#include "shared/report.h"

static const ges_program *program_at(const ges_cli_session *session, size_t index) {
    return ges_instance_program(session->units[index].instance);
}

bool ges_cli_select(const ges_cli_session *session, const char *selector, size_t *index) {
    ges_buffer ids = GES_INIT(ges_buffer);
    size_t found = 0;
    for (size_t i = 0; i < session->unit_count; i++) {
        char id[24];
        snprintf(id, sizeof id, "%lu", session->units[i].id);
        if (strcmp(selector + (*selector == '@'), id) == 0 ||
            strcmp(selector, ges_cli_describe(program_at(session, i)).module_name) == 0) {
            ges_cli_print(&ids, "%s%s", found++ > 0 ? ", " : "", id);
            *index = i;
        }
    }
    if (found == 0) {
        ges_cli_fail(session->options, NULL, GES_CLI_CODE_CONSOLE_INPUT,
                     "No loaded program has the module name or id '%s'. See :list.", selector);
    } else if (found > 1) {
        ges_cli_fail(session->options, NULL, GES_CLI_CODE_CONSOLE_INPUT,
                     "Several programs are named '%s'. Choose one by its id: %s.", selector, ids.data);
    }
    ges_buffer_release(&ids);
    return found == 1;
}

void ges_cli_put_programs(ges_buffer *view, const ges_cli_session *session) {
    ges_cli_print(view, "Loaded programs (%zu):\n", session->unit_count);
    for (size_t i = 0; i < session->unit_count; i++) {
        const ges_cli_unit *unit = &session->units[i];
        ges_program_info info = ges_cli_describe(program_at(session, i));
        ges_cli_print_line(view, "  %lu  %s  version=%" PRIu64 "  handlers=%zu", unit->id, info.module_name,
                           info.program_version, ges_cli_count_handlers(program_at(session, i), false));
        ges_cli_put(view, "      files:");
        for (size_t file = 0; file < unit->files.count; file++) {
            ges_cli_put(view, file > 0 ? ", " : " ");
            ges_cli_put_quoted(view, ges_text_from(unit->files.items[file]));
        }
        ges_cli_put(view, "\n");
    }
}

void ges_cli_put_handlers(ges_buffer *view, const ges_cli_session *session) {
    ges_buffer lines = GES_INIT(ges_buffer);
    size_t count = 0;
    for (; ges_cli_console_handler(count) != NULL; count++) {
        ges_cli_print(&lines, "  native  %s(...) [name-only]\n", ges_cli_console_handler(count));
    }
    for (size_t i = 0; i < session->unit_count; i++) {
        const ges_program *program = program_at(session, i);
        const char *module = ges_cli_describe(program).module_name;
        ges_binding binding = GES_INIT(ges_binding);
        for (size_t index = 0; ges_program_binding(program, index, &binding) == GES_OK; index++) {
            if (ges_cli_is_subscriber(program, &binding)) {
                ges_cli_print(&lines, "  %lu  ", session->units[i].id);
                ges_cli_put_escaped(&lines, ges_text_from(module));
                ges_cli_put(&lines, "  ");
                ges_cli_put_binding(&lines, program, &binding);
                ges_cli_put(&lines, "\n");
                count++;
            }
        }
    }
    ges_cli_print(view, "Registered handlers (%zu):\n", count);
    ges_cli_put_text(view, ges_cli_contents(&lines));
    ges_buffer_release(&lines);
}

static void put_timer(void *view, const ges_timer_info *timer) {
    ges_buffer timing = GES_INIT(ges_buffer);
    ges_cli_put_timing(&timing, timer);
    ges_cli_print_line(view, "  %s  %s %s%s", ges_cli_describe(ges_instance_program(timer->sender)).module_name,
                       timer->publishes ? "publish" : "emit", ges_message_name(timer->message), timing.data);
    ges_buffer_release(&timing);
}

void ges_cli_put_timers(ges_buffer *view, const ges_cli_session *session) {
    ges_cli_put(view, "Named timers:\n");
    ges_cli_check(session->options, NULL, ges_host_pending_timers(session->host, put_timer, view), NULL);
}

static void put_whole_lines(ges_buffer *view, const ges_cli_session *session, ges_text text,
                            ges_syntax_language language) {
    ges_cli_put_listing(view, text, language, stderr, session->options->color);
    ges_cli_put(view, text.length > 0 && text.data[text.length - 1] != '\n' ? "\n" : "");
}

void ges_cli_put_dump(ges_buffer *view, const ges_cli_session *session, size_t index) {
    ges_buffer listing = GES_INIT(ges_buffer);
    ges_status status = ges_program_dump(program_at(session, index), 0, ges_buffer_write, &listing);
    if (ges_cli_check(session->options, NULL, status, NULL)) {
        put_whole_lines(view, session, ges_cli_contents(&listing), GES_LANGUAGE_GESA);
    }
    ges_buffer_release(&listing);
}

void ges_cli_put_source(ges_buffer *view, const ges_cli_session *session, size_t index) {
    ges_archived_source source = GES_INIT(ges_archived_source);
    size_t count = 0;
    for (; ges_program_archived_source(program_at(session, index), count, &source) == GES_OK; count++) {
        ges_cli_put(view, count > 0 ? "\n// Source: " : "// Source: ");
        ges_cli_put_quoted(view, source.name);
        ges_cli_put(view, "\n");
        put_whole_lines(view, session, source.text, GES_LANGUAGE_GES);
    }
    ges_cli_put(view, count == 0 ? "This program has no source in it. Compile it without --no-debug.\n" : "");
}
