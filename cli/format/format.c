// `ges format`.
#include "ges/format.h"

#include <errno.h>
#include <string.h>

#include "platform/platform.h"
#include "shared/color.h"
#include "shared/files.h"
#include "shared/paths.h"
#include "shared/project.h"
#include "shared/report.h"

#define STANDARD_INPUT "<stdin>"

static bool read_input(const ges_cli_options *options, ges_buffer *text) {
    char chunk[16384];
    for (size_t size = 1; size > 0 && text->length <= GES_MAX_SOURCE_BYTES;) {
        size = fread(chunk, 1, sizeof chunk, stdin);
        ges_cli_put_text(text, (ges_text){chunk, size});
    }
    if (ferror(stdin)) {
        return ges_cli_fail(options, STANDARD_INPUT, GES_CLI_CODE_IO, "Cannot read the input: %s.", strerror(errno));
    }
    if (text->length > GES_MAX_SOURCE_BYTES) {
        return ges_cli_fail(options, STANDARD_INPUT, GES_CLI_CODE_IO, "The input has more than %d bytes.",
                            GES_MAX_SOURCE_BYTES);
    }
    return ges_cli_check_encoding(options, STANDARD_INPUT, ges_cli_contents(text));
}

static bool format(const ges_cli_options *options, const char *name, ges_text text, ges_buffer *formatted) {
    const ges_source source = {sizeof source, name, text};
    ges_formatter formatter = GES_INIT(ges_formatter);
    formatter.line_width = (uint32_t)options->width;
    ges_diagnostic *errors;
    ges_status status = ges_format_source(&source, &formatter, ges_cli_append, formatted, &errors);
    if (status == GES_ERROR_ENCODING) {
        return ges_cli_fail(options, NULL, GES_CLI_CODE_ENCODING, "The path of a source file is not UTF-8. Rename it.");
    }
    return status == GES_ERROR_LIMIT
               ? ges_cli_fail(options, name, GES_CLI_CODE_FAILED,
                              "Once formatted, the script would be too long to compile. Split it first.")
               : ges_cli_check(options, name, status, errors);
}

/// Reports the first line that formatting changes.
static bool report_unformatted(const ges_cli_options *options, const char *name, ges_text text, ges_text formatted) {
    ges_location place = ges_cli_file_location(name);
    place.line = place.column = 1;
    for (size_t at = 0; at < text.length && at < formatted.length && text.data[at] == formatted.data[at]; at++) {
        place.line += text.data[at] == '\n' || (text.data[at] == '\r' && text.data[at + 1] != '\n');
    }
    return ges_cli_fail_at(options, &place, GES_CLI_CODE_UNFORMATTED, "`ges format` would change this line.");
}

static void print(ges_text formatted) {
    ges_buffer shown = GES_INIT(ges_buffer);
    if (ges_cli_is_terminal(stdout)) {
        ges_cli_put_listing(&shown, formatted, GES_LANGUAGE_GES, stdout, false);
    } else {
        ges_cli_put_text(&shown, formatted);
    }
    ges_cli_write_out(stdout, &shown);
}

static bool replace(const ges_cli_options *options, const char *path, ges_text formatted) {
    if (ges_cli_inspect_file(path).kind != GES_CLI_REGULAR_FILE) {
        return ges_cli_fail(options, path, GES_CLI_CODE_IO,
                            "This is no file to replace. Give it as the standard input.");
    }
    // Renaming would also replace a read-only file, such as one that version control has locked.
    FILE *file = ges_cli_open_file(path, "r+b");
    if (file == NULL) {
        return ges_cli_fail(options, path, GES_CLI_CODE_IO, "Cannot write the file: %s.", strerror(errno));
    }
    fclose(file);
    return ges_cli_write_file(options, path, formatted);
}

/// Formats a file, or with NULL the standard input. Counts it in `changed` if it is rewritten.
static bool format_one(const ges_cli_options *options, const char *path, size_t *changed) {
    const char *name = path != NULL ? path : STANDARD_INPUT;
    ges_buffer text = GES_INIT(ges_buffer);
    ges_buffer formatted = GES_INIT(ges_buffer);
    bool done = (path != NULL ? ges_cli_read_text(options, path, &text) : read_input(options, &text)) &&
                format(options, name, ges_cli_contents(&text), &formatted);
    bool differs = done && (text.length != formatted.length ||
                            (text.length > 0 && memcmp(text.data, formatted.data, text.length) != 0));
    if (options->check) {
        done =
            differs ? report_unformatted(options, name, ges_cli_contents(&text), ges_cli_contents(&formatted)) : done;
    } else if (done && path == NULL) {
        print(ges_cli_contents(&formatted));
    } else if (differs) {
        done = replace(options, path, ges_cli_contents(&formatted));
        *changed += done;
    }
    ges_buffer_release(&text);
    ges_buffer_release(&formatted);
    return done;
}

static void add_scripts(ges_cli_list *scripts, const ges_cli_list *files) {
    for (size_t i = 0; i < files->count; i++) {
        if (!ges_cli_has_extension(files->items[i], ".gesb")) {
            ges_cli_list_add(scripts, ges_cli_copy(files->items[i]));
        }
    }
}

/// Gives an exit code; the files need releasing either way.
static int list_project(const ges_cli_options *options, ges_cli_list *files) {
    ges_cli_project project;
    ges_cli_list scripts = {0};
    int code = ges_cli_open_project(options, &project);
    if (code == GES_CLI_SUCCESS) {
        for (size_t i = 0; i < project.program_count; i++) {
            add_scripts(&scripts, &project.programs[i]);
        }
        add_scripts(&scripts, &project.scenario);
        add_scripts(&scripts, &project.tests);
        // Programs may share a source.
        code = ges_cli_expand(options, &scripts, files);
    }
    ges_cli_list_release(&scripts);
    ges_cli_release_project(&project);
    return code;
}

int ges_cli_format_scripts(const ges_cli_options *options) {
    size_t changed = 0;
    if (options->inputs.count == 0 && options->project == NULL) {
        return format_one(options, NULL, &changed) ? GES_CLI_SUCCESS : GES_CLI_FAILURE;
    }
    ges_cli_list files = {0};
    int code =
        options->project != NULL ? list_project(options, &files) : ges_cli_expand(options, &options->inputs, &files);
    size_t count = code == GES_CLI_SUCCESS ? files.count : 0;
    for (size_t i = 0; i < count; i++) {
        code = format_one(options, files.items[i], &changed) ? code : GES_CLI_FAILURE;
    }
    if (code == GES_CLI_SUCCESS && !options->quiet && options->check) {
        printf("Checked %zu script%s.\n", count, ges_cli_plural(count));
    } else if (code == GES_CLI_SUCCESS && !options->quiet) {
        printf("Changed %zu of %zu script%s.\n", changed, count, ges_cli_plural(count));
    }
    ges_cli_list_release(&files);
    return code;
}
