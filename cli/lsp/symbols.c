// The outline of a script, and the search for declarations in the workspace. Both need only the syntax.
#include "lsp/request.h"

/// The protocol's SymbolKind, or 0 for a node that is no symbol.
static int symbol_kind(const ges_syntax_node *node) {
    switch (node->kind) {
    case GES_NODE_MODULE: return 2;
    case GES_NODE_FIELD: return 8;
    case GES_NODE_FUNCTION:
    case GES_NODE_PREDICATE: return 12;
    case GES_NODE_CONSTANT: return 14;
    case GES_NODE_RECORD: return 23;
    case GES_NODE_HANDLER: return 24;
    default: return 0;
    }
}

/// Empty if an error came before the name.
static ges_lsp_span name_of(const ges_lsp_document *document, const ges_syntax_node *node) {
    const ges_syntax_node *child = node->first;
    // All but a field start with a keyword.
    if (child != NULL && (node->kind != GES_NODE_FIELD || document->text.data[child->start] == '_')) {
        child = child->next;
    }
    while (child != NULL && (child->kind == GES_NODE_SPACE || child->kind == GES_NODE_COMMENT)) {
        child = child->next;
    }
    return child == NULL || child->kind == GES_NODE_ERROR
               ? (ges_lsp_span){0, 0}
               : (ges_lsp_span){child->start, node->kind == GES_NODE_MODULE ? node->end : child->end};
}

static json_t *outline(ges_lsp_document *document, const ges_syntax_node *parent) {
    json_t *symbols = json_array();
    for (const ges_syntax_node *node = parent->first; node != NULL; node = node->next) {
        ges_lsp_span name = symbol_kind(node) != 0 ? name_of(document, node) : (ges_lsp_span){0, 0};
        if (name.end > name.start) {
            json_array_append_new(symbols, json_pack("{ss% si so so so*}", "name", document->text.data + name.start,
                                                     name.end - name.start, "kind", symbol_kind(node), "range",
                                                     ges_lsp_range(document, (ges_lsp_span){node->start, node->end}),
                                                     "selectionRange", ges_lsp_range(document, name), "children",
                                                     node->kind == GES_NODE_RECORD ? outline(document, node) : NULL));
        }
    }
    return symbols;
}

json_t *ges_lsp_document_symbols(ges_lsp_request *request) {
    return outline(request->document, ges_lsp_syntax(request->document));
}

/// Whether a name has the query's letters in their order, in any case.
static bool matches(ges_text name, const char *query) {
    for (size_t i = 0; i < name.length && *query != '\0'; i++) {
        query += ges_cli_lower(name.data[i]) == ges_cli_lower(*query);
    }
    return *query == '\0';
}

json_t *ges_lsp_workspace_symbols(ges_lsp_request *request) {
    const char *query = json_string_value(json_object_get(request->parameters, "query"));
    json_t *symbols = json_array();
    for (ges_lsp_document *document = request->workspace->documents; document != NULL; document = document->next) {
        const ges_syntax_node *node = ges_lsp_is_script(document) ? ges_lsp_syntax(document)->first : NULL;
        for (; node != NULL; node = node->next) {
            ges_lsp_span span = symbol_kind(node) != 0 ? name_of(document, node) : (ges_lsp_span){0, 0};
            ges_text name = ges_lsp_slice(document, span);
            if (name.length > 0 && matches(name, query != NULL ? query : "")) {
                json_array_append_new(symbols,
                                      json_pack("{ss% si so}", "name", name.data, name.length, "kind",
                                                symbol_kind(node), "location", ges_lsp_location(document, span)));
            }
        }
    }
    return symbols;
}
