// Formats a script as `ges format` does.
#include "ges/format.h"
#include "lsp/request.h"

/// One edit of the lines from the first change to the last, which leaves the cursor alone elsewhere.
static json_t *difference(ges_lsp_document *document, ges_text after) {
    ges_text before = document->text;
    size_t shorter = before.length < after.length ? before.length : after.length;
    size_t head = 0;
    while (head < shorter && before.data[head] == after.data[head]) {
        head++;
    }
    if (head == before.length && head == after.length) {
        return json_array();
    }
    head = document->lines[ges_lsp_position_at(document, head).line];
    size_t tail = 0;
    while (head + tail < shorter && before.data[before.length - tail - 1] == after.data[after.length - tail - 1]) {
        tail++;
    }
    size_t end = ges_lsp_line(document, ges_lsp_position_at(document, before.length - tail).line + 1).start;
    const ges_text changed = {after.data + head, after.length - (before.length - end) - head};
    return json_pack("[o]", ges_lsp_edit(document, (ges_lsp_span){head, end}, changed));
}

json_t *ges_lsp_format(ges_lsp_request *request) {
    const ges_source source = {sizeof source, NULL, request->document->text};
    ges_buffer formatted = GES_INIT(ges_buffer);
    ges_status status = ges_format_source(&source, NULL, ges_cli_append, &formatted, NULL);
    json_t *edits = status == GES_OK ? difference(request->document, ges_cli_contents(&formatted)) : NULL;
    ges_buffer_release(&formatted);
    // Syntax errors are already shown, and saving a broken file should raise no alarm.
    return status == GES_OK || status == GES_ERROR_COMPILE
               ? edits
               : ges_lsp_refuse(request, GES_LSP_REQUEST_FAILED, ges_status_message(status));
}
