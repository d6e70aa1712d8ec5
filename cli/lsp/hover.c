// Describes a name: its signature or type, and the comment above its definition.
#include <string.h>

#include "lsp/names.h"

ges_cli_list ges_lsp_labels(const char *signature) {
    ges_cli_list labels = {0};
    for (const char *at = strchr(signature, '('); at != NULL && at[1] != ')'; at = strchr(at + 1, ',')) {
        ges_cli_list_add(&labels, ges_cli_format("%.*s", (int)strcspn(at + 1, ",)"), at + 1));
    }
    return labels;
}

static void put_type(ges_buffer *text, const ges_inferred_type *type) {
    if (type != NULL && strcmp(type->text, "any") != 0) {
        ges_cli_print(text, ": %s", type->text);
    }
}

/// The type at a label of a definition or call, or NULL.
static const ges_inferred_type *type_of_label(const ges_lsp_index *index, const ges_occurrence *name,
                                              const char *label) {
    for (const ges_occurrence *at = name + 1; at < index->names + index->count && at->kind != name->kind; at++) {
        if (at->kind == GES_NAME_LABEL && strcmp(at->signature, name->signature) == 0 && strcmp(at->name, label) == 0) {
            return at->type;
        }
    }
    return NULL;
}

void ges_lsp_put_signature(ges_buffer *text, const ges_lsp_index *index, const ges_occurrence *name, json_t *ranges) {
    ges_cli_print(text, "%s%s", name->kind == GES_NAME_EXTENSION ? ":" : "", name->name);
    if (name->signature != NULL && strchr(name->signature, '(') != NULL) {
        ges_cli_list labels = ges_lsp_labels(name->signature);
        ges_cli_put(text, "(");
        for (size_t i = 0; i < labels.count; i++) {
            ges_cli_put(text, i > 0 ? ", " : "");
            json_int_t start = (json_int_t)text->length;
            ges_cli_put(text, labels.items[i]);
            put_type(text, strcmp(labels.items[i], "_") != 0 ? type_of_label(index, name, labels.items[i]) : NULL);
            json_array_append_new(ranges, json_pack("{s[II]}", "label", start, (json_int_t)text->length));
        }
        ges_cli_put(text, ")");
        ges_cli_list_release(&labels);
    }
    put_type(text, name->type);
}

/// What follows the `//` of a line that is only a comment. Otherwise it has no data.
static ges_text comment_on(const ges_lsp_document *document, size_t line) {
    ges_lsp_span span = ges_lsp_line(document, line);
    const char *text = document->text.data;
    span.start += line == 0 ? document->mark_length : 0;
    span.start += strspn(text + span.start, " \t");
    if (strncmp(text + span.start, "//", 2) != 0) {
        return (ges_text){NULL, 0};
    }
    span.start += strspn(text + span.start, "/");
    span.start += strspn(text + span.start, " \t");
    return ges_lsp_slice(document, span);
}

/// A comment is plain text, and not Markdown.
static void put_literally(ges_buffer *markdown, ges_text text) {
    for (size_t i = 0; i < text.length; i++) {
        ges_cli_put(markdown, strchr("\\`*_[]<>#&|~", text.data[i]) != NULL ? "\\" : "");
        ges_cli_put_text(markdown, (ges_text){text.data + i, 1});
    }
}

/// Whether the comment above a definition's line is about it, and not about another that comes first there.
static bool leads_line(ges_lsp_name definition) {
    const ges_occurrence *own = definition.occurrence;
    const ges_occurrence *first = definition.program->index.names;
    for (const ges_occurrence *at = own; at > first && at[-1].source_id == own->source_id && at[-1].line == own->line;
         at--) {
        if (at[-1].is_definition && at[-1].column < own->column) {
            return false;
        }
    }
    return true;
}

json_t *ges_lsp_documentation(ges_lsp_name definition, const char *heading) {
    ges_buffer markdown = GES_INIT(ges_buffer);
    if (heading != NULL) {
        ges_cli_print(&markdown, "```ges\n%s\n```\n", heading);
    }
    size_t end = definition.document != NULL && leads_line(definition) ? definition.occurrence->line - 1 : 0;
    size_t line = end;
    while (line > 0 && comment_on(definition.document, line - 1).data != NULL) {
        line--;
    }
    for (; line < end; line++) {
        put_literally(&markdown, comment_on(definition.document, line));
        ges_cli_put(&markdown, "\n");
    }
    json_t *content =
        markdown.length > 0 ? json_pack("{ssss%}", "kind", "markdown", "value", markdown.data, markdown.length) : NULL;
    ges_buffer_release(&markdown);
    return content;
}

static void put_heading(ges_buffer *text, ges_lsp_name name, ges_lsp_name definition) {
    static const char *const leads[] = {[GES_NAME_CONSTANT] = "constant $",
                                        [GES_NAME_FUNCTION] = "function ",
                                        [GES_NAME_PREDICATE] = "predicate ",
                                        [GES_NAME_TYPE] = ":",
                                        [GES_NAME_TAG] = "#",
                                        [GES_NAME_EXTENSION] = ""};
    const ges_occurrence *own = name.occurrence;
    ges_cli_put(text, (size_t)own->kind < GES_CLI_COUNT(leads) && leads[own->kind] != NULL ? leads[own->kind] : "");
    if (own->kind != GES_NAME_LABEL && own->signature != NULL) {
        const ges_lsp_name *shown = definition.occurrence != NULL && definition.occurrence->signature != NULL &&
                                            strcmp(definition.occurrence->signature, own->signature) == 0
                                        ? &definition
                                        : &name;
        ges_lsp_put_signature(text, &shown->program->index, shown->occurrence, NULL);
        return;
    }
    ges_cli_put(text, own->name);
    if (own->type != NULL && own->kind != GES_NAME_TYPE) {
        ges_cli_print(text, ": %s", own->type->text);
    }
    for (size_t i = 0; own->type != NULL && own->kind == GES_NAME_TYPE && i < own->type->field_count; i++) {
        ges_cli_print(text, "\n    %s", own->type->field_names[i]);
        put_type(text, own->type->field_types[i]);
    }
}

json_t *ges_lsp_hover(ges_lsp_request *request) {
    ges_lsp_name name = ges_lsp_name_at(request);
    if (name.occurrence == NULL) {
        return NULL;
    }
    ges_lsp_name definition = name.occurrence->is_definition ? name : ges_lsp_definition_of(name);
    ges_buffer heading = GES_INIT(ges_buffer);
    put_heading(&heading, name, definition);
    json_t *hover = json_pack("{soso}", "contents", ges_lsp_documentation(definition, heading.data), "range",
                              ges_lsp_range(name.document, name.span));
    ges_buffer_release(&heading);
    return hover;
}
