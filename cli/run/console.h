/// What scripts and their host say to the terminal: the console messages, traces, errors and limits.
#ifndef GES_CLI_CONSOLE_H
#define GES_CLI_CONSOLE_H

#include "ges/host.h"
#include "shared/options.h"

typedef struct ges_cli_console {
    const ges_cli_options *options;
    ges_buffer line;
    ges_buffer form; ///< One value of the line, before it is escaped.
    bool out_is_terminal;
    bool err_is_terminal;
    int exit_code;          ///< As scripts last set it.
    bool failed;            ///< An error or a limit was reported, or output was lost.
    ges_host *host;         ///< The one being pumped.
    uint64_t problem_count; ///< In this pump, with repeats.
    int64_t last_due;       ///< In an interactive session: when the latest delayed message is due that does not repeat.
    ges_cli_list shown;     ///< This pump's errors and limits.
} ges_cli_console;

ges_cli_console ges_cli_console_open(const ges_cli_options *options);
void ges_cli_console_close(ges_cli_console *console);
/// Reports errors and limits. It watches messages only to trace them, or for `last_due`.
ges_observer ges_cli_console_observer(ges_cli_console *console);
/// Comes before anything that runs scripts.
void ges_cli_console_begin_pump(ges_cli_console *console, ges_host *host);
/// Reports what a start or a pump has in its result and has not shown.
void ges_cli_console_end_pump(ges_cli_console *console, const ges_run_result *result);
/// A timer's delay, name and period, as in ` in 0.5s named "beat" every 1s`.
void ges_cli_put_timing(ges_buffer *line, const ges_timer_info *timer);
/// Subscribes ConsoleOut, ConsoleErr and ErrorCode.
ges_status ges_cli_console_subscribe(ges_cli_console *console, ges_host *host);
/// The name of the console's native handler at an index from 0, or NULL past the end.
const char *ges_cli_console_handler(size_t index);

#endif
