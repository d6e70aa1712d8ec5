// Shows the messages that scripts send to the terminal, and the traces, errors and limits that their host reports.
#include "run/console.h"

#include <stdlib.h>
#include <string.h>

#include "platform/platform.h"
#include "shared/color.h"
#include "shared/debugging.h"
#include "shared/report.h"
#include "shared/values.h"

/// So many errors and limits end a pump. With the memory full, each of a million waiting handlers would fail in turn.
#define MOST_PROBLEMS 1000

ges_cli_console ges_cli_console_open(const ges_cli_options *options) {
    return (ges_cli_console){.options = options,
                             .line = GES_INIT(ges_buffer),
                             .form = GES_INIT(ges_buffer),
                             .out_is_terminal = ges_cli_is_terminal(stdout),
                             .err_is_terminal = ges_cli_is_terminal(stderr)};
}

void ges_cli_console_close(ges_cli_console *console) {
    ges_buffer_release(&console->line);
    ges_buffer_release(&console->form);
    ges_cli_list_release(&console->shown);
}

static bool is_number(ges_value value) {
    ges_kind kind = ges_value_kind(value);
    return kind == GES_KIND_INTEGER || kind == GES_KIND_FLOAT || kind == GES_KIND_PERCENTAGE;
}

/// A text is the script's own output, which a file or a pipe gets as it is. All else is shown to a reader.
static void put_printed(ges_cli_console *console, ges_value value, ges_text form, FILE *stream) {
    bool is_text = ges_value_kind(value) == GES_KIND_TEXT;
    if (is_text && (stream == stdout ? console->out_is_terminal : console->err_is_terminal)) {
        ges_write_ansi(form, NULL, 0, NULL, ges_cli_append, &console->line);
    } else if (is_text) {
        ges_cli_put_text(&console->line, form);
    } else if (!console->options->color || stream == stderr) {
        ges_cli_put_escaped(&console->line, form);
    } else if (is_number(value)) {
        ges_cli_print(&console->line, GES_CLI_BLUE "%s" GES_CLI_PLAIN, form.data);
    } else {
        ges_buffer escaped = GES_INIT(ges_buffer);
        ges_cli_put_escaped(&escaped, form);
        ges_cli_put_highlighted(&console->line, ges_cli_contents(&escaped), GES_LANGUAGE_GES);
        ges_buffer_release(&escaped);
    }
}

static void stop(ges_cli_console *console, ges_context *context) {
    console->failed = true;
    ges_host_request_pause(ges_context_host(context));
}

/// Prints a message's values as one line, or nothing if the line would be too long.
static ges_status print_line(ges_cli_console *console, ges_context *context, const ges_message *message, FILE *stream) {
    bool is_red = console->options->color && stream == stderr;
    ges_cli_bounded form = {&console->form, GES_MAX_WRITTEN_TEXT};
    console->line.length = 0;
    ges_cli_put(&console->line, is_red ? GES_CLI_RED : "");
    ges_status status = GES_OK;
    for (size_t i = 0; i < ges_message_count(message) && status == GES_OK; i++) {
        ges_value value = ges_message_argument(message, i);
        console->form.length = 0;
        status = ges_value_write(value, ges_cli_write_bounded, &form);
        if (status == GES_OK) {
            put_printed(console, value, ges_cli_contents(&console->form), stream);
        }
    }
    if (status == GES_ERROR_LIMIT || status == GES_ERROR_WRITE) {
        ges_cli_fail(console->options, NULL, GES_CLI_CODE_LIMIT,
                     "The limit MaxWrittenText (%d) was reached: a line of %s would have more bytes.",
                     GES_MAX_WRITTEN_TEXT, ges_message_name(message));
        stop(console, context);
        return GES_OK;
    }
    if (status == GES_OK) {
        ges_cli_put(&console->line, is_red ? GES_CLI_PLAIN "\n" : "\n");
        ges_cli_write(stream, ges_cli_contents(&console->line));
    }
    if (ferror(stream)) {
        stop(console, context);
    }
    return status;
}

static ges_status on_console_out(void *user, ges_context *context, const ges_message *message) {
    return print_line(user, context, message, stdout);
}

static ges_status on_console_err(void *user, ges_context *context, const ges_message *message) {
    return print_line(user, context, message, stderr);
}

static ges_status on_error_code(void *user, ges_context *context, const ges_message *message) {
    ges_cli_console *console = user;
    const char *id = ges_signature_id(ges_message_signature(message));
    ges_value code = ges_message_argument(message, 0);
    bool is_in_range = ges_value_kind(code) == GES_KIND_INTEGER && ges_value_unit(code) == GES_UNIT_NONE &&
                       ges_value_integer(code) >= 0 && ges_value_integer(code) <= 255;
    if ((strcmp(id, "ErrorCode(_)") != 0 && strcmp(id, "ErrorCode(code)") != 0) ||
        (!is_in_range && ges_value_kind(code) != GES_KIND_NOTHING)) {
        return ges_context_fail(context, GES_CLI_CODE_ERROR_CODE,
                                "ErrorCode takes one argument, unlabelled or labelled 'code': a whole number from 0 to "
                                "255 without a unit, or nothing.");
    }
    console->exit_code = (int)ges_value_integer(code);
    return GES_OK;
}

static const struct {
    const char *name;
    ges_handler_fn handle;
} handlers[] = {{"ConsoleOut", on_console_out}, {"ConsoleErr", on_console_err}, {"ErrorCode", on_error_code}};

ges_status ges_cli_console_subscribe(ges_cli_console *console, ges_host *host) {
    ges_status status = GES_OK;
    for (size_t i = 0; i < GES_CLI_COUNT(handlers) && status == GES_OK; i++) {
        status = ges_host_on(host, handlers[i].name, handlers[i].handle, console);
    }
    return status;
}

const char *ges_cli_console_handler(size_t index) {
    return index < GES_CLI_COUNT(handlers) ? handlers[index].name : NULL;
}

static void trace(ges_cli_console *console, const char *event, const ges_message *message, const char *remark,
                  const char *detail) {
    bool is_yellow = console->options->color && console->options->interactive;
    ges_buffer line = GES_INIT(ges_buffer);
    ges_cli_print(&line, "%s ", event);
    ges_cli_put_message(&line, message);
    ges_cli_print(&line, "%s%s", remark, detail);
    if (ges_host_send_id(console->host) != 0) {
        ges_cli_print(&line, " [id %llu]", (unsigned long long)ges_host_send_id(console->host));
    }
    ges_buffer shown = GES_INIT(ges_buffer);
    ges_cli_put(&shown, is_yellow ? GES_CLI_YELLOW : "");
    ges_cli_put_escaped(&shown, ges_cli_contents(&line));
    ges_cli_put(&shown, is_yellow ? GES_CLI_PLAIN "\n" : "\n");
    ges_cli_write_out(stderr, &shown);
    ges_buffer_release(&line);
}

static void on_emitted(void *user, const ges_message *message, bool accepted) {
    trace(user, "emit", message, accepted ? "" : " [not queued]", "");
}

static void on_published(void *user, const ges_message *message, const ges_publish_result *result) {
    trace(user, "publish", message, result->local_accepted ? "" : " [not queued]", "");
}

static void on_dispatch(void *user, const ges_message *message, const char *signature_id) {
    trace(user, "dispatch", message, " -> ", signature_id);
}

void ges_cli_put_timing(ges_buffer *line, const ges_timer_info *timer) {
    // The system's clock has moved on a little since the send.
    ges_cli_print(line, " in %.3fs", (double)timer->delay / 1e6);
    if (ges_value_kind(timer->name) != GES_KIND_NOTHING) {
        ges_cli_put(line, " named ");
        ges_cli_put_value(line, timer->name, true);
    }
    if (timer->period != 0) {
        ges_cli_print(line, " every %gs", (double)timer->period / 1e6);
    }
}

static void on_scheduled(void *user, const ges_timer_info *timer) {
    ges_cli_console *console = user;
    int64_t now = ges_cli_nanoseconds() / 1000;
    if (timer->period == 0 && timer->delay > console->last_due - now) {
        console->last_due = timer->delay < INT64_MAX - now ? now + timer->delay : INT64_MAX;
    }
    if (console->options->verbose) {
        ges_buffer timing = GES_INIT(ges_buffer);
        ges_cli_put_timing(&timing, timer);
        trace(console, timer->publishes ? "schedule publish" : "schedule", timer->message, timing.data, "");
        ges_buffer_release(&timing);
    }
}

static void on_discarded(void *user, const ges_message *message) {
    trace(user, "discard", message, "", "");
}

/// Reports a problem, unless this pump has had the same one in the same place: a loop can cause it in every round.
static void show_once(ges_cli_console *console, const ges_diagnostic *problem) {
    console->failed = true;
    if (++console->problem_count > MOST_PROBLEMS) {
        ges_host_request_pause(console->host);
        return;
    }
    ges_location place = problem->location != NULL ? *problem->location : ges_cli_file_location(NULL);
    char *key = ges_cli_format("%s %s %lu %s", problem->message, place.source_name != NULL ? place.source_name : "",
                               (unsigned long)place.line, problem->handler_name != NULL ? problem->handler_name : "");
    for (size_t i = 0; i < console->shown.count; i++) {
        if (strcmp(key, console->shown.items[i]) == 0) {
            free(key);
            return;
        }
    }
    ges_cli_list_add(&console->shown, key);
    ges_cli_report(console->options, NULL, problem);
}

static void on_error(void *user, const ges_diagnostic *diagnostic) {
    show_once(user, diagnostic);
    ges_cli_debug_report(diagnostic);
}

static void on_limit(void *user, const ges_limit_event *event) {
    const char *option = ges_cli_limit_option(event->name);
    char *advice = option != NULL ? ges_cli_format("%s raises this limit", option) : NULL;
    ges_diagnostic shown = *event->diagnostic;
    shown.code = GES_CLI_CODE_LIMIT;
    shown.details = advice;
    // The library's words for a full pump are advice to an engine, which can pump again.
    char message[128];
    snprintf(message, sizeof message, "The limit %s (%lld) was reached.", event->name, (long long)event->limit);
    shown.message = strcmp(event->name, "MaxProcessedEventsPerRun") == 0 ? message : shown.message;
    show_once(user, &shown);
    ges_cli_debug_report(event->diagnostic);
    free(advice);
}

void ges_cli_console_begin_pump(ges_cli_console *console, ges_host *host) {
    console->host = host;
    console->problem_count = 0;
    ges_cli_list_release(&console->shown);
}

void ges_cli_console_end_pump(ges_cli_console *console, const ges_run_result *result) {
    // The observer has usually been told already.
    if (console->shown.count == 0 && result->limit != NULL) {
        on_limit(console, result->limit);
    } else if (console->shown.count == 0 && result->diagnostic != NULL) {
        on_error(console, result->diagnostic);
    }
}

ges_observer ges_cli_console_observer(ges_cli_console *console) {
    bool traces = console->options->verbose;
    // Asking about messages also gives each an ID, by which the debugger knows its sender.
    bool follows_timers = traces || console->options->interactive || ges_cli_is_debugged();
    return (ges_observer){.struct_size = sizeof(ges_observer),
                          .user = console,
                          .message_emitted = traces ? on_emitted : NULL,
                          .message_published = traces ? on_published : NULL,
                          .dispatch_started = traces ? on_dispatch : NULL,
                          .limit_reached = on_limit,
                          .runtime_error = on_error,
                          .message_scheduled = follows_timers ? on_scheduled : NULL,
                          .message_discarded = traces ? on_discarded : NULL};
}
