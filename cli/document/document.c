// `ges document check` and `ges document format`.
#include "ges/documents.h"
#include "platform/platform.h"
#include "shared/color.h"
#include "shared/files.h"
#include "shared/paths.h"
#include "shared/report.h"

int ges_cli_check_documents(const ges_cli_options *options) {
    ges_cli_list files = {0};
    int code = ges_cli_expand(options, &options->inputs, &files);
    size_t count = code == GES_CLI_SUCCESS ? files.count : 0;
    for (size_t i = 0; i < count; i++) {
        ges_document document = GES_INIT(ges_document);
        if (!ges_cli_read_document(options, files.items[i], &document)) {
            code = GES_CLI_FAILURE;
        }
        ges_document_release(&document);
    }
    if (code == GES_CLI_SUCCESS && !options->quiet) {
        printf("Checked %zu document%s.\n", count, ges_cli_plural(count));
    }
    ges_cli_list_release(&files);
    return code;
}

static bool deliver(const ges_cli_options *options, ges_text text) {
    ges_buffer shown = GES_INIT(ges_buffer);
    if (options->output != NULL) {
        if (!ges_cli_write_file(options, options->output, text)) {
            return false;
        }
        if (!options->quiet) {
            ges_cli_print_line(&shown, "Wrote %s", options->output);
        }
    } else if (options->color || ges_cli_is_terminal(stdout)) {
        ges_cli_put_listing(&shown, text, GES_LANGUAGE_GES, stdout, options->color);
    } else {
        // What goes to a file or a pipe must read back, so its control characters stay as they are.
        ges_cli_put_text(&shown, text);
    }
    ges_cli_write_out(stdout, &shown);
    return true;
}

static bool format(const ges_cli_options *options, const char *path, const ges_document *document) {
    ges_buffer text = GES_INIT(ges_buffer);
    ges_status status = ges_document_write(document, NULL, ges_cli_append, &text);
    bool done = status == GES_ERROR_LIMIT
                    ? ges_cli_fail(options, path, GES_CODE_DOCUMENT_LIMIT_EXCEEDED,
                                   "Once formatted, the document would be past the limits. Split it first.")
                    : ges_cli_check(options, path, status, NULL) && deliver(options, ges_cli_contents(&text));
    if (done && document->comment_count > 0) {
        ges_cli_note(options, "The formatted text lacks the %zu comment%s of %s.", document->comment_count,
                     ges_cli_plural(document->comment_count), path);
    }
    ges_buffer_release(&text);
    return done;
}

int ges_cli_format_document(const ges_cli_options *options) {
    const char *path = options->inputs.items[0];
    if (options->output != NULL && !ges_cli_check_output(options, options->output, &options->inputs)) {
        return GES_CLI_USAGE;
    }
    ges_document document = GES_INIT(ges_document);
    bool done = ges_cli_read_document(options, path, &document) && format(options, path, &document);
    ges_document_release(&document);
    return done ? GES_CLI_SUCCESS : GES_CLI_FAILURE;
}
