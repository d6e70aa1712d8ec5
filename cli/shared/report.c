// Writes the command's results, notes and errors, the last as text or JSON.
#include "shared/report.h"

#include <stdlib.h>
#include <string.h>

#include "shared/build.h"
#include "shared/debugging.h"

void ges_cli_write(FILE *stream, ges_text text) {
    if (ges_cli_is_debugged()) {
        ges_cli_debug_write(text, stream != stdout);
        return;
    }
    if (stream != stdout) {
        fflush(stdout);
    }
    fwrite(text.data, 1, text.length, stream);
}

void ges_cli_write_out(FILE *stream, ges_buffer *buffer) {
    ges_cli_write(stream, ges_cli_contents(buffer));
    ges_buffer_release(buffer);
}

void ges_cli_note(const ges_cli_options *options, const char *format, ...) {
    if (options->quiet || options->json_diagnostics) {
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    char *note = ges_cli_format_list(format, arguments);
    va_end(arguments);
    ges_buffer line = GES_INIT(ges_buffer);
    ges_cli_print_line(&line, "%s", note);
    ges_cli_write_out(stderr, &line);
    free(note);
}

ges_location ges_cli_file_location(const char *path) {
    return (ges_location){.struct_size = sizeof(ges_location), .source_id = -1, .source_name = path, .address = -1};
}

static bool write_error(void *user, const void *bytes, size_t length) {
    (void)user;
    ges_cli_write(stderr, (ges_text){bytes, length});
    return true;
}

void ges_cli_report(const ges_cli_options *options, const char *path, const ges_diagnostic *diagnostics) {
    uint32_t flags = GES_DIAGNOSTIC_SINGLE | (options->json_diagnostics ? GES_DIAGNOSTIC_JSON : 0);
    for (const ges_diagnostic *diagnostic = diagnostics; diagnostic != NULL; diagnostic = diagnostic->next) {
        ges_diagnostic shown = *diagnostic;
        // Of several compiled files, the user needs to know which one lacks an import.
        bool blames_file = diagnostic->phase == GES_PHASE_LINK && diagnostic->symbol != NULL && path != NULL &&
                           ges_cli_is_binary(path);
        bool has_place = diagnostic->location != NULL && !blames_file;
        ges_location place = has_place ? *diagnostic->location : ges_cli_file_location(NULL);
        if (place.source_name == NULL) {
            place.source_name = path;
        } else if (strcmp(place.source_name, GES_CLI_CONSOLE_SOURCE) == 0) {
            place.line -= place.line > 1;
            place.end_line -= place.end_line > 1;
        }
        shown.location = diagnostic->location != NULL || path != NULL ? &place : NULL;
        if (options->take_diagnostic != NULL) {
            options->take_diagnostic(options->diagnostic_user, &shown);
        } else {
            ges_diagnostic_write(&shown, flags, write_error, NULL);
        }
    }
}

ges_diagnostic ges_cli_diagnostic(const ges_location *location, const char *code, const char *message) {
    return (ges_diagnostic){.struct_size = sizeof(ges_diagnostic),
                            .code = code,
                            .message = message,
                            .location = location,
                            .byte_offset = -1,
                            .section_type = -1,
                            .entry_index = -1};
}

bool ges_cli_fail_at(const ges_cli_options *options, const ges_location *location, const char *code,
                     const char *message) {
    ges_diagnostic diagnostic = ges_cli_diagnostic(location, code, message);
    ges_cli_report(options, NULL, &diagnostic);
    return false;
}

static GES_CLI_PRINTF(4, 0) void fail(const ges_cli_options *options, const char *path, const char *code,
                                      const char *format, va_list arguments) {
    char *message = ges_cli_format_list(format, arguments);
    ges_location file = ges_cli_file_location(path);
    ges_cli_fail_at(options, path != NULL ? &file : NULL, code, message);
    free(message);
}

bool ges_cli_fail(const ges_cli_options *options, const char *path, const char *code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fail(options, path, code, format, arguments);
    va_end(arguments);
    return false;
}

bool ges_cli_refuse(const ges_cli_options *options, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fail(options, NULL, GES_CLI_CODE_USAGE, format, arguments);
    va_end(arguments);
    return false;
}

ges_status ges_cli_fail_call(ges_call *call, const char *code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *message = ges_cli_format_list(format, arguments);
    va_end(arguments);
    ges_status status = ges_call_fail(call, code, message);
    free(message);
    return status;
}

bool ges_cli_check(const ges_cli_options *options, const char *path, ges_status status, ges_diagnostic *diagnostics) {
    if (status != GES_OK && diagnostics != NULL) {
        ges_cli_report(options, path, diagnostics);
    } else if (status != GES_OK) {
        ges_cli_fail(options, path, status == GES_ERROR_MEMORY ? GES_CLI_CODE_MEMORY : GES_CLI_CODE_FAILED, "%s",
                     ges_status_message(status));
    }
    ges_diagnostic_release(diagnostics);
    return status == GES_OK;
}
