// Semantic tokens: the highlighter's spans, with the analysis deciding what each name is.
#include "ges/highlight.h"
#include "lsp/request.h"

#define TOKEN_TYPES(X)        \
    X(KEYWORD, "keyword")     \
    X(FUNCTION, "function")   \
    X(VARIABLE, "variable")   \
    X(PARAMETER, "parameter") \
    X(PROPERTY, "property")   \
    X(EVENT, "event")         \
    X(TYPE, "type")           \
    X(TAG, "enumMember")      \
    X(NUMBER, "number")       \
    X(STRING, "string")       \
    X(COMMENT, "comment")     \
    X(NAMESPACE, "namespace")

typedef enum token_type {
    NO_TOKEN,
#define ENUMERATOR(id, name) id,
    TOKEN_TYPES(ENUMERATOR)
#undef ENUMERATOR
} token_type;

enum {
    DECLARATION = 1,
    READ_ONLY = 2,
    BUILT_IN = 4
};

json_t *ges_lsp_token_legend(void) {
    json_t *types = json_array();
#define APPEND(id, name) json_array_append_new(types, json_string(name));
    TOKEN_TYPES(APPEND)
#undef APPEND
    return json_pack("{so s[sss]}", "tokenTypes", types, "tokenModifiers", "declaration", "readonly", "defaultLibrary");
}

static const token_type span_types[] = {
    [GES_SYNTAX_KEYWORD] = KEYWORD,   [GES_SYNTAX_BUILTIN] = FUNCTION,  [GES_SYNTAX_IDENTIFIER] = VARIABLE,
    [GES_SYNTAX_MESSAGE] = EVENT,     [GES_SYNTAX_TYPE] = TYPE,         [GES_SYNTAX_TAG] = TAG,
    [GES_SYNTAX_CONSTANT] = VARIABLE, [GES_SYNTAX_NUMBER] = NUMBER,     [GES_SYNTAX_STRING] = STRING,
    [GES_SYNTAX_COMMENT] = COMMENT,   [GES_SYNTAX_FUNCTION] = FUNCTION, [GES_SYNTAX_MODULE] = NAMESPACE};

static const token_type name_types[] = {
    [GES_NAME_VARIABLE] = VARIABLE, [GES_NAME_PARAMETER] = PARAMETER, [GES_NAME_CONSTANT] = VARIABLE,
    [GES_NAME_FUNCTION] = FUNCTION, [GES_NAME_PREDICATE] = FUNCTION,  [GES_NAME_TYPE] = TYPE,
    [GES_NAME_FIELD] = PROPERTY,    [GES_NAME_MESSAGE] = EVENT,       [GES_NAME_LABEL] = PARAMETER,
    [GES_NAME_TAG] = TAG,           [GES_NAME_EXTENSION] = FUNCTION};

typedef struct encoder {
    ges_lsp_document *document;
    const ges_lsp_index *index;
    int32_t source_id;
    size_t next_name;
    ges_lsp_position previous;
    json_t *data;
} encoder;

/// The first name that starts in a span, or NULL. The spans come in order.
static const ges_occurrence *name_in(encoder *self, ges_lsp_span span) {
    for (; self->next_name < self->index->count; self->next_name++) {
        const ges_occurrence *name = &self->index->names[self->next_name];
        size_t start = self->document->mark_length + name->offset;
        if (name->source_id > self->source_id || (name->source_id == self->source_id && start >= span.start)) {
            return name->source_id == self->source_id && start < span.end ? name : NULL;
        }
    }
    return NULL;
}

static bool take_span(void *user, const ges_highlight_span *found) {
    encoder *self = user;
    ges_lsp_position start = ges_lsp_position_at(self->document, found->start);
    size_t line_end = ges_lsp_line(self->document, start.line).end;
    ges_lsp_span span = {found->start,
                         found->start + found->length < line_end ? found->start + found->length : line_end};
    token_type type = (size_t)found->kind < GES_CLI_COUNT(span_types) ? span_types[found->kind] : NO_TOKEN;
    if (type == NO_TOKEN || span.end <= span.start) {
        return true;
    }
    size_t modifiers = found->kind == GES_SYNTAX_CONSTANT  ? READ_ONLY
                       : found->kind == GES_SYNTAX_BUILTIN ? BUILT_IN
                                                           : 0;
    const ges_occurrence *name = name_in(self, span);
    if (name != NULL && (size_t)name->kind < GES_CLI_COUNT(name_types)) {
        type = name_types[name->kind];
        modifiers = (modifiers & READ_ONLY) | (name->is_definition ? DECLARATION : 0);
    }
    const size_t numbers[] = {start.line - self->previous.line,
                              start.character - (start.line == self->previous.line ? self->previous.character : 0),
                              ges_lsp_position_at(self->document, span.end).character - start.character,
                              (size_t)type - 1, modifiers};
    for (size_t i = 0; i < GES_CLI_COUNT(numbers); i++) {
        json_array_append_new(self->data, json_integer((json_int_t)numbers[i]));
    }
    self->previous = start;
    return true;
}

json_t *ges_lsp_semantic_tokens(ges_lsp_request *request) {
    encoder self = {.document = request->document,
                    .index = ges_lsp_index_of(request->program),
                    .source_id = ges_lsp_source_id(request->program, request->document),
                    .data = json_array()};
    ges_highlighter highlighter = ges_default_highlighter(GES_LANGUAGE_GES);
    highlighter.max_length = GES_MAX_SOURCE_BYTES;
    // A longer text stays plain.
    (void)ges_highlight(&highlighter, self.document->text, take_span, &self, NULL);
    return json_pack("{so}", "data", self.data);
}
