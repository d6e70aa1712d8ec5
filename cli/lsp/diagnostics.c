// Turns errors and warnings into the protocol's, and their suggestions into quick fixes.
#include "lsp/diagnostics.h"

#include <stdlib.h>
#include <string.h>

#include "ges/documents.h"
#include "lsp/names.h"
#include "shared/paths.h"
#include "shared/report.h"

enum {
    SEVERITY_ERROR = 1,
    SEVERITY_WARNING = 2
};

static ges_lsp_span span_of(const ges_lsp_document *document, const ges_location *place) {
    size_t start = place != NULL ? ges_lsp_offset_of(document, place->line, place->column) : 0;
    size_t end = place != NULL ? ges_lsp_offset_of(document, place->end_line, place->end_column) : 0;
    return (ges_lsp_span){start, end > start ? end : start};
}

static void add(json_t *list, ges_lsp_document *document, const ges_diagnostic *diagnostic) {
    // A message may quote a path that is not UTF-8.
    ges_buffer message = GES_INIT(ges_buffer);
    ges_cli_put_escaped(&message, ges_text_from(diagnostic->message));
    if (diagnostic->suggestion != NULL) {
        ges_cli_print(&message, " Did you mean '%s'?", diagnostic->suggestion);
    }
    json_array_append_new(
        list, json_pack("{so si ss ss ss}", "range", ges_lsp_range(document, span_of(document, diagnostic->location)),
                        "severity", diagnostic->is_warning ? SEVERITY_WARNING : SEVERITY_ERROR, "code",
                        diagnostic->code, "source", "ges", "message", ges_cli_contents(&message).data));
    ges_buffer_release(&message);
}

void ges_lsp_add_fault(ges_lsp_document *document, const ges_diagnostic *diagnostic) {
    ges_diagnostic shown = *diagnostic;
    const char *file = diagnostic->location != NULL ? diagnostic->location->source_name : NULL;
    bool is_elsewhere = file != NULL && !ges_cli_is_same_file(file, document->path);
    char *message = ges_cli_format("%s%s%s", is_elsewhere ? file : "", is_elsewhere ? ": " : "", diagnostic->message);
    shown.message = message;
    add(document->faults, document, &shown);
    free(message);
}

/// What has no place of its own is shown in the program's first source.
static bool is_in(const ges_lsp_program *program, const ges_diagnostic *diagnostic, const ges_lsp_document *document) {
    int32_t id = diagnostic->location != NULL ? diagnostic->location->source_id : 0;
    return program->sources[id >= 0 && (size_t)id < program->source_count ? id : 0] == document;
}

static void add_analysis(json_t *list, ges_lsp_program *program, ges_lsp_document *document) {
    const ges_lsp_index *index = ges_lsp_index_of(program);
    if (index->status != GES_OK) {
        const ges_diagnostic failure =
            ges_cli_diagnostic(NULL, GES_CLI_CODE_FAILED,
                               index->status == GES_ERROR_LIMIT ? "The sources have more than 16 MiB."
                                                                : ges_status_message(index->status));
        add(list, document, &failure);
    }
    for (const ges_diagnostic *at = ges_analysis_diagnostics(index->analysis); at != NULL; at = at->next) {
        if (is_in(program, at, document)) {
            add(list, document, at);
        }
    }
}

static void add_data_error(json_t *list, ges_lsp_document *document) {
    ges_document data = GES_INIT(ges_document);
    ges_diagnostic *error = NULL;
    if (ges_document_read(NULL, document->text.data, document->text.length, NULL, &data, &error) != GES_OK &&
        error != NULL) {
        add(list, document, error);
    }
    ges_diagnostic_release(error);
    ges_document_release(&data);
}

static json_t *diagnostics_of(const ges_lsp_workspace *workspace, ges_lsp_document *document) {
    json_t *list = json_copy(document->faults);
    ges_lsp_program *program = ges_lsp_program_of(workspace, document);
    // Each test is a program of its own, so a keystroke would otherwise cost in proportion to their number.
    if (program != NULL && ges_lsp_source_id(program, document) >= 0 && (program->is_shipped || document->is_open)) {
        add_analysis(list, program, document);
    } else if (document->is_open && json_array_size(list) == 0 && ges_cli_has_extension(document->uri, ".gesd")) {
        add_data_error(list, document);
    }
    return list;
}

json_t *ges_lsp_changed_diagnostics(ges_lsp_workspace *workspace) {
    json_t *changes = json_array();
    for (ges_lsp_document *document = workspace->documents; document != NULL; document = document->next) {
        if (document->former_uri != NULL && json_array_size(document->diagnostics) > 0) {
            json_array_append_new(changes, json_pack("{sss[]}", "uri", document->former_uri, "diagnostics"));
        }
        free(document->former_uri);
        document->former_uri = NULL;
        json_t *list = diagnostics_of(workspace, document);
        if (document->is_edited || !json_equal(list, document->diagnostics)) {
            json_array_append_new(changes, json_pack("{ss so* sO}", "uri", document->uri, "version",
                                                     document->is_open ? json_integer(document->version) : NULL,
                                                     "diagnostics", list));
        }
        json_decref(document->diagnostics);
        document->diagnostics = list;
        document->is_edited = false;
    }
    return changes;
}

/// The first label in a constructor that is no field of its type.
static bool find_unknown_label(const ges_lsp_request *request, ges_lsp_span *span) {
    const ges_lsp_index *index = &request->program->index;
    for (const ges_occurrence *at = index->names; at < index->names + index->count; at++) {
        if (at->kind == GES_NAME_FIELD && at->owner == NULL && at->definition == GES_NO_OCCURRENCE) {
            ges_lsp_name label = ges_lsp_locate(request->program, at);
            if (label.document == request->document && span->start <= label.span.start && label.span.end <= span->end) {
                *span = label.span;
                return true;
            }
        }
    }
    return false;
}

/// Finds the word that a suggestion is for. A diagnostic may cover more, such as the whole of a call.
static bool find_misspelt(const ges_lsp_request *request, const ges_diagnostic *diagnostic, ges_lsp_span *span) {
    const char *text = request->document->text.data;
    if (strcmp(diagnostic->code, GES_CODE_VALIDATE_INVALID_TYPE_CONSTRUCTOR) == 0 &&
        !ges_lsp_is_capital(*diagnostic->suggestion)) {
        return find_unknown_label(request, span);
    }
    if (diagnostic->symbol == NULL) {
        return span->end > span->start;
    }
    size_t length = strlen(diagnostic->symbol);
    for (size_t at = span->start; at + length <= span->end; at++) {
        if (memcmp(text + at, diagnostic->symbol, length) == 0 && !ges_lsp_is_name_byte(text[at + length]) &&
            (at == 0 || !ges_lsp_is_name_byte(text[at - 1]))) {
            *span = (ges_lsp_span){at, at + length};
            return true;
        }
    }
    return false;
}

json_t *ges_lsp_code_actions(ges_lsp_request *request) {
    ges_lsp_document *document = request->document;
    ges_lsp_span asked;
    if (!ges_lsp_read_range(document, json_object_get(request->parameters, "range"), &asked)) {
        return ges_lsp_refuse(request, GES_LSP_INVALID_PARAMETERS, "The request has no valid range.");
    }
    // The cursor may be anywhere on the line.
    asked.start = ges_lsp_line(document, ges_lsp_position_at(document, asked.start).line).start;
    asked.end = ges_lsp_line(document, ges_lsp_position_at(document, asked.end).line).end;
    json_t *actions = json_array();
    const ges_diagnostic *at = ges_analysis_diagnostics(ges_lsp_index_of(request->program)->analysis);
    for (; at != NULL; at = at->next) {
        if (at->suggestion == NULL || !is_in(request->program, at, document)) {
            continue;
        }
        ges_lsp_span span = span_of(document, at->location);
        if (span.start <= asked.end && asked.start <= span.end && find_misspelt(request, at, &span)) {
            json_t *fixed = json_array();
            add(fixed, document, at);
            json_array_append_new(actions, json_pack("{ss++ ss sb so s{s{s[o]}}}", "title", "Change to '",
                                                     at->suggestion, "'", "kind", "quickfix", "isPreferred", true,
                                                     "diagnostics", fixed, "edit", "changes", document->uri,
                                                     ges_lsp_edit(document, span, ges_text_from(at->suggestion))));
        }
    }
    return actions;
}
