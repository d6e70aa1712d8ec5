// Renames a thing in all of a game's scripts, or says why that could change what they do.
#include <stdlib.h>
#include <string.h>

#include "lsp/names.h"

static size_t count_errors(const ges_lsp_index *index, bool only_syntax) {
    size_t count = index->status != GES_OK;
    for (const ges_diagnostic *at = ges_analysis_diagnostics(index->analysis); at != NULL; at = at->next) {
        count += only_syntax ? at->phase == GES_PHASE_PARSE : !at->is_warning;
    }
    return count;
}

static bool has_syntax_error(ges_lsp_document *document) {
    return ges_lsp_syntax(document)->first == NULL || document->tree->errors != NULL;
}

static bool is_field_of_type(ges_lsp_name definition) {
    if (definition.occurrence == NULL || definition.occurrence->source_id < 0) {
        return definition.occurrence != NULL;
    }
    const ges_syntax_node *node = ges_lsp_syntax(definition.document)->first;
    while (node != NULL && (node->end <= definition.span.start || node->first != NULL)) {
        node = node->end <= definition.span.start ? node->next : node->first;
    }
    return node != NULL && node->parent->kind == GES_NODE_FIELD;
}

/// Why something with the same spelling, anywhere in the game, stands in the way; or NULL.
static const char *objection_in(ges_lsp_program *program, ges_lsp_name name) {
    const ges_occurrence *own = name.occurrence;
    const ges_lsp_index *index = ges_lsp_index_of(program);
    for (size_t i = 0; own->kind == GES_NAME_FIELD && i < index->count; i++) {
        const ges_occurrence *other = &index->names[i];
        if (other->symbol == i && other->kind == own->kind && strcmp(other->name, own->name) == 0 &&
            !is_field_of_type(ges_lsp_definition_of(ges_lsp_locate(program, other)))) {
            return "This name is also a key of a map, or is read from a value of unknown type, so its uses are not "
                   "certain.";
        }
    }
    // All the uses of a variable are in its own script.
    bool may_hide = own->kind == GES_NAME_VARIABLE ? has_syntax_error(name.document) : count_errors(index, true) > 0;
    return may_hide ? "A script has a syntax error, which may hide uses of the name." : NULL;
}

static bool is_command_message(const char *signature) {
    static const char *const names[] = {"Main",      "ConsoleOut",     "ConsoleErr",
                                        "ErrorCode", "initialization", "undeliverable"};
    size_t length = strcspn(signature, "(");
    for (size_t i = 0; i < GES_CLI_COUNT(names); i++) {
        if (strlen(names[i]) == length && strncmp(signature, names[i], length) == 0) {
            return true;
        }
    }
    return false;
}

/// The places to change. There are none after a refusal.
static ges_lsp_names find_places(ges_lsp_request *request, ges_lsp_name name) {
    ges_lsp_names all = ges_lsp_find_all(name, true);
    const char *reason = all.count == 0 ? "There is no name here." : NULL;
    bool is_defined = false;
    for (size_t i = 0; i < all.count; i++) {
        const ges_occurrence *at = all.items[i].occurrence;
        is_defined = is_defined || at->is_definition || at->kind == GES_NAME_TAG;
        if (at->source_id < 0 || (at->signature != NULL && is_command_message(at->signature)) ||
            (at->kind == GES_NAME_MESSAGE && is_command_message(at->name))) {
            reason = "This name belongs to the engine.";
        }
    }
    reason = reason == NULL && !is_defined ? "No script defines this name." : reason;
    for (ges_lsp_program *program = request->program->game->programs; reason == NULL && program != NULL;
         program = program->next) {
        reason = objection_in(program, name);
    }
    if (reason != NULL) {
        ges_lsp_refuse(request, GES_LSP_REQUEST_FAILED, reason);
        all.count = 0;
    }
    return all;
}

json_t *ges_lsp_prepare_rename(ges_lsp_request *request) {
    ges_lsp_name name = ges_lsp_name_at(request);
    ges_lsp_names all = find_places(request, name);
    free(all.items);
    return all.count > 0 ? ges_lsp_range(name.document, name.span) : NULL;
}

static void write_drafts(const ges_lsp_names *all, const char *spelling) {
    for (size_t i = 0, copied = 0; i < all->count; i++) {
        ges_lsp_document *document = all->items[i].document;
        ges_cli_put_text(&document->draft, ges_lsp_slice(document, (ges_lsp_span){copied, all->items[i].span.start}));
        ges_cli_put(&document->draft, spelling);
        copied = all->items[i].span.end;
        if (i + 1 == all->count || all->items[i + 1].document != document) {
            ges_cli_put_text(&document->draft, ges_lsp_slice(document, (ges_lsp_span){copied, document->text.length}));
            copied = 0;
        }
    }
}

/// Whether the names of two analyses fall into the same things.
static bool binds_alike(const ges_lsp_index *before, const ges_lsp_index *after) {
    bool is_alike = before->count == after->count;
    for (size_t i = 0; is_alike && i < before->count; i++) {
        is_alike = before->names[i].symbol == after->names[i].symbol;
    }
    return is_alike;
}

static bool has_global(const ges_lsp_index *index, ges_name_kind kind, const char *spelling) {
    for (size_t i = 0; (kind == GES_NAME_MESSAGE || kind == GES_NAME_TAG) && i < index->count; i++) {
        if (index->names[i].kind == kind && strcmp(index->names[i].name, spelling) == 0) {
            return true;
        }
    }
    return kind == GES_NAME_MESSAGE && is_command_message(spelling);
}

/// Lets the compiler judge the new name, by trying it.
static bool keeps_meaning(const ges_lsp_game *game, const ges_lsp_names *all, const char *spelling) {
    write_drafts(all, spelling);
    bool is_kept = true;
    for (const ges_lsp_program *program = game->programs; is_kept && program != NULL; program = program->next) {
        ges_lsp_index after = ges_lsp_analyze(program);
        is_kept = count_errors(&after, false) <= count_errors(&program->index, false) &&
                  binds_alike(&program->index, &after) &&
                  !has_global(&program->index, all->items[0].occurrence->kind, spelling);
        ges_lsp_release_index(&after);
    }
    for (size_t i = 0; i < all->count; i++) {
        ges_buffer_release(&all->items[i].document->draft);
    }
    return is_kept;
}

json_t *ges_lsp_rename(ges_lsp_request *request) {
    const char *spelling = json_string_value(json_object_get(request->parameters, "newName"));
    spelling = spelling != NULL ? spelling + (*spelling == '#' || *spelling == '$' || *spelling == ':') : "";
    size_t length = 0;
    while (ges_lsp_is_name_byte(spelling[length])) {
        length++;
    }
    if (length == 0 || spelling[length] != '\0') {
        return ges_lsp_refuse(request, GES_LSP_INVALID_PARAMETERS, "A name is made of ASCII letters, digits and _.");
    }
    ges_lsp_names all = find_places(request, ges_lsp_name_at(request));
    if (all.count > 0 && strcmp(all.items[0].occurrence->name, spelling) != 0 &&
        !keeps_meaning(request->program->game, &all, spelling)) {
        ges_lsp_refuse(request, GES_LSP_REQUEST_FAILED, "That name is taken, or is not allowed here.");
        all.count = 0;
    }
    json_t *changes = all.count > 0 ? json_object() : NULL;
    for (size_t i = 0; i < all.count; i++) {
        ges_lsp_document *document = all.items[i].document;
        if (json_object_get(changes, document->uri) == NULL) {
            json_object_set_new(changes, document->uri, json_array());
        }
        json_array_append_new(json_object_get(changes, document->uri),
                              ges_lsp_edit(document, all.items[i].span, ges_text_from(spelling)));
    }
    free(all.items);
    return changes != NULL ? json_pack("{so}", "changes", changes) : NULL;
}
