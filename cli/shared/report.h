/// What the command says: errors and notes on stderr, results on stdout.
#ifndef GES_CLI_REPORT_H
#define GES_CLI_REPORT_H

#include <stdio.h>

#include "ges/call.h"
#include "shared/options.h"

#define GES_CLI_CODE_USAGE "cli.usage"
#define GES_CLI_CODE_IO "cli.io"
#define GES_CLI_CODE_ENCODING "cli.invalidEncoding"
#define GES_CLI_CODE_MISSING_MAIN "cli.missingMain"
#define GES_CLI_CODE_ERROR_CODE "cli.errorCodeArgument"
#define GES_CLI_CODE_LIMIT "cli.runtimeLimit"
#define GES_CLI_CODE_CONSOLE_INPUT "cli.interactiveInput"
#define GES_CLI_CODE_MISSING_STAND_IN "cli.missingStandIn"
#define GES_CLI_CODE_STAND_IN "cli.standInFailed"
#define GES_CLI_CODE_UNFORMATTED "cli.unformatted"
#define GES_CLI_CODE_MEMORY "cli.outOfMemory"
#define GES_CLI_CODE_FAILED "cli.failed"

/// The source name of console input. Its first line is the command's own, and errors do not count it.
#define GES_CLI_CONSOLE_SOURCE "<console>"

/// Writes text. What goes to stderr comes after all that went to stdout, in case both are the same file.
void ges_cli_write(FILE *stream, ges_text text);
/// Writes a buffer's text and releases it.
void ges_cli_write_out(FILE *stream, ges_buffer *buffer);
/// Writes a line of status to stderr, unless the command is quiet or stderr is for JSON.
void ges_cli_note(const ges_cli_options *options, const char *format, ...) GES_CLI_PRINTF(2, 3);

/// A location that is only a file, or with NULL nothing.
ges_location ges_cli_file_location(const char *path);
/// An error of the command's own, which borrows its parts.
ges_diagnostic ges_cli_diagnostic(const ges_location *location, const char *code, const char *message);
/// Reports diagnostics. Those without a place of their own are said to be in `path`, which is optional.
void ges_cli_report(const ges_cli_options *options, const char *path, const ges_diagnostic *diagnostics);

// These report an error of the command's own, and return false.

bool ges_cli_fail(const ges_cli_options *options, const char *path, const char *code, const char *format, ...)
    GES_CLI_PRINTF(4, 5);
bool ges_cli_fail_at(const ges_cli_options *options, const ges_location *location, const char *code,
                     const char *message);
/// A usage error.
bool ges_cli_refuse(const ges_cli_options *options, const char *format, ...) GES_CLI_PRINTF(2, 3);

/// ges_call_fail with a format.
ges_status ges_cli_fail_call(ges_call *call, const char *code, const char *format, ...) GES_CLI_PRINTF(3, 4);

/// Whether a library call succeeded. If not, reports its diagnostics or else its status. Releases the diagnostics.
bool ges_cli_check(const ges_cli_options *options, const char *path, ges_status status, ges_diagnostic *diagnostics);

#endif
