// A source's module line and its constants, records, callables and handlers.
#include "syntax/parser.h"

#include <string.h>

#define MAX_LIST_BOUND INT64_C(999999999999)

static const ges_token_kind declaration_words[] = {GES_TOKEN_MODULE,    GES_TOKEN_CONSTANT, GES_TOKEN_RECORD,
                                                   GES_TOKEN_PREDICATE, GES_TOKEN_FUNCTION, GES_TOKEN_ON,
                                                   GES_TOKEN_END};

static bool parse_module(ges_parser *p) {
    const ges_token *first = ++p->token;
    do {
        const ges_token *part = p->token;
        if (!part->is_word || part->is_quoted || (part != first && part->after_space) ||
            strspn(part->atom->text, "abcdefghijklmnopqrstuvwxyz0123456789") != part->atom->length) {
            ges_expected(p, "a module name of lowercase letters, digits and dots");
            return false;
        }
        p->token++;
    } while (!p->token->after_space && ges_accept(p, GES_TOKEN_PERIOD));
    ges_unit_source *source = &p->c->sources[p->source];
    source->module_span = (ges_source_span){p->source, first->start, p->token[-1].end};
    source->module = ges_atom_of(p->c, source->text + first->start, p->token[-1].end - first->start);
    return true;
}

static ges_ast *parse_constant(ges_parser *p) {
    uint32_t start = p->token++->start;
    if (!ges_at(p, GES_TOKEN_CONSTANT_NAME)) {
        return ges_expected(p, "a constant's name, such as '$limit',");
    }
    ges_ast *node = ges_ast_named(p, GES_AST_CONSTANT, start);
    if (node == NULL || !ges_expect_token(p, GES_TOKEN_BE)) {
        return NULL;
    }
    bool negative = ges_accept(p, GES_TOKEN_MINUS);
    ges_ast *value = ges_parse_literal(p);
    if (value == NULL) {
        return NULL;
    }
    if (negative && !ges_literal_is_numeric(&value->literal)) {
        p->token--;
        return ges_expected(p, "a number after '-'");
    }
    if (negative) {
        ges_literal_negate(&value->literal);
    }
    node->literal = value->literal;
    node->span.end = value->span.end;
    return node;
}

/// Reads a word that goes on with a field. Before `: :Type` it is the name of the next one instead.
static bool accept_field_word(ges_parser *p, ges_token_kind word) {
    return !(ges_at_pair(p, word, GES_TOKEN_COLON) && p->token[2].kind == GES_TOKEN_COLON) && ges_accept(p, word);
}

/// The `(:Type)` after `:List`, and its bound.
static ges_ast *parse_element_type(ges_parser *p) {
    ges_phrase outer = ges_open(p);
    ges_ast *element = ges_ast_new(p, GES_AST_TYPE, p->token->start);
    if (element == NULL || !ges_parse_type(p, &element->type) ||
        ges_close(p, outer, GES_TOKEN_CLOSE_PAREN, element) == NULL) {
        return NULL;
    }
    bool exact = accept_field_word(p, GES_TOKEN_EXACTLY);
    if (exact || accept_field_word(p, GES_TOKEN_MAX)) {
        const ges_ast *bound = ges_parse_count(p, INT64_MAX);
        if (bound == NULL) {
            return NULL;
        }
        if (bound->literal.decimal || bound->literal.integer > MAX_LIST_BOUND) {
            p->token--;
            return ges_expected(p, "a whole number of at most 12 digits");
        }
        element->immediate = bound->literal.integer;
        element->op = exact ? GES_OP_EQUAL : GES_OP_LESS_OR_EQUAL;
    }
    if (ges_at_pair(p, GES_TOKEN_CLAMPED, GES_TOKEN_BETWEEN)) {
        return ges_expected(p, "'max' or 'exactly', since a list cannot be clamped,");
    }
    return element;
}

static ges_ast *append_default(ges_parser *p, ges_ast *field) {
    bool fills = field->first != NULL && field->first->kind == GES_AST_TYPE && field->first->op == GES_OP_EQUAL;
    if (fills && ges_at_pair(p, GES_TOKEN_OPEN_BRACKET, GES_TOKEN_CLOSE_BRACKET)) {
        return ges_expected(p, "the element that fills a list of a fixed length");
    }
    field->flags |= GES_AST_DEFAULTED;
    field = ges_ast_append(p, field, ges_parse_expression(p));
    if (field != NULL && ges_at_pair(p, GES_TOKEN_COMPUTED, GES_TOKEN_BY)) {
        return ges_expected(p, "the next field, since one with a default cannot be computed,");
    }
    return field;
}

static ges_ast *parse_field(ges_parser *p) {
    uint32_t start = p->token->start;
    bool positional = ges_accept(p, GES_TOKEN_UNDERSCORE);
    if (!ges_is_label_word(p->token)) {
        return ges_expected(p, "a field's lowercase name");
    }
    ges_ast *field = ges_ast_named(p, GES_AST_FIELD, start);
    if (field == NULL || !ges_expect_token(p, GES_TOKEN_COLON) || !ges_parse_type(p, &field->type)) {
        return NULL;
    }
    field->span.end = p->token[-1].end;
    field->label = positional ? NULL : field->name;
    if (field->type.form == GES_TYPE_FORM_LIST && ges_at(p, GES_TOKEN_OPEN_PAREN)) {
        field = ges_ast_append(p, field, parse_element_type(p));
    } else if (ges_at_pair(p, GES_TOKEN_CLAMPED, GES_TOKEN_BETWEEN)) {
        p->token++;
        field->flags |= GES_AST_CLAMPED;
        field = ges_ast_append_after(p, field, GES_TOKEN_BETWEEN, ges_parse_and_operand);
        field = ges_ast_append_after(p, field, GES_TOKEN_AND, ges_parse_and_operand);
    }
    if (field != NULL && accept_field_word(p, GES_TOKEN_DEFAULT)) {
        return append_default(p, field);
    }
    if (field == NULL || !ges_accept_pair(p, GES_TOKEN_COMPUTED, GES_TOKEN_BY)) {
        return field;
    }
    field->flags |= GES_AST_COMPUTED;
    return ges_ast_append(p, field, ges_parse_value(p, field->name));
}

static ges_ast *parse_record(ges_parser *p) {
    uint32_t start = p->token++->start;
    ges_ast *record = ges_ast_new(p, GES_AST_RECORD, start);
    const ges_token *name = p->token;
    if (record == NULL || !ges_parse_type(p, &record->type)) {
        return NULL;
    }
    if (record->type.form != GES_TYPE_FORM_CUSTOM) {
        return ges_syntax_error(p, (ges_source_span){p->source, name->start, p->token[-1].end},
                                "Expected a new name for the record but found a built-in type.");
    }
    record->name = record->type.name;
    if (!ges_expect_token(p, GES_TOKEN_AS) || !ges_expect_token(p, GES_TOKEN_OPEN_BRACE)) {
        return NULL;
    }
    while (record != NULL && !ges_at(p, GES_TOKEN_CLOSE_BRACE)) {
        if (!ges_accept(p, GES_TOKEN_SEMICOLON)) {
            record = ges_ast_append(p, record, parse_field(p));
            ges_accept(p, GES_TOKEN_COMMA);
        }
    }
    return ges_close(p, p->phrase, GES_TOKEN_CLOSE_BRACE, record);
}

static ges_ast *parse_parameter(ges_parser *p) {
    uint32_t start = p->token->start;
    bool positional = ges_accept(p, GES_TOKEN_UNDERSCORE);
    ges_ast *node = ges_parse_binder(p);
    if (node == NULL || (ges_accept(p, GES_TOKEN_AS) && !ges_parse_type(p, &node->type))) {
        return NULL;
    }
    node->label = positional ? NULL : node->name;
    node->span = (ges_source_span){p->source, start, p->token[-1].end};
    return node;
}

static ges_ast *parse_parameters(ges_parser *p) {
    ges_ast *parameters = ges_ast_new(p, GES_AST_BINDERS, p->token->start);
    return ges_at(p, GES_TOKEN_OPEN_PAREN) ? ges_ast_append_bracketed(p, parameters, parse_parameter) : parameters;
}

static ges_ast *parse_callable(ges_parser *p) {
    const ges_token *word = p->token++;
    if (!ges_is_name(p->token) || ges_is_phrase_word(p->token)) {
        return ges_expected(p, "a lowercase name that is not built in");
    }
    ges_ast *node =
        ges_ast_named(p, word->kind == GES_TOKEN_PREDICATE ? GES_AST_PREDICATE : GES_AST_FUNCTION, word->start);
    if (!ges_at(p, GES_TOKEN_OPEN_PAREN)) {
        return ges_expected(p, "'(' and the parameters");
    }
    node = ges_ast_append(p, node, parse_parameters(p));
    if (node == NULL || !ges_expect_token(p, GES_TOKEN_BE)) {
        return NULL;
    }
    return ges_ast_append(p, node, ges_parse_value(p, node->name));
}

static ges_ast *parse_filter_tag(ges_parser *p) {
    return ges_at(p, GES_TOKEN_TAG) ? ges_parse_literal(p) : ges_expected(p, "a tag such as '#name'");
}

/// A tag, or a GROUP of alternatives. That is placed at its first `|`, where one after `without` is reported.
static ges_ast *parse_filter_entry(ges_parser *p) {
    ges_ast *tag = parse_filter_tag(p);
    if (tag == NULL || !ges_accept(p, GES_TOKEN_BAR)) {
        return tag;
    }
    ges_ast *group = ges_ast_append(p, ges_ast_new(p, GES_AST_GROUP, p->token[-1].start), tag);
    return ges_ast_append_all(p, group, GES_TOKEN_BAR, parse_filter_tag);
}

/// `as name`, which is one parameter labelled `message` and typed `:Message`.
static ges_ast *parse_message_parameter(ges_parser *p) {
    ges_ast *parameters = ges_ast_new(p, GES_AST_BINDERS, p->token->start);
    ges_ast *parameter = ges_parse_binder(p);
    if (parameter != NULL) {
        parameter->label = ges_atom_of_string(p->c, "message");
        parameter->type.form = GES_TYPE_FORM_MESSAGE;
    }
    return ges_ast_append(p, parameters, parameter);
}

static ges_ast *parse_handler(ges_parser *p) {
    static const ges_token_kind endpoints[] = {GES_TOKEN_INITIALIZATION, GES_TOKEN_UNDELIVERABLE, GES_TOKEN_END};
    uint32_t start = p->token++->start;
    if (!ges_at(p, GES_TOKEN_UPPER_NAME) && !ges_at(p, endpoints[0]) && !ges_at(p, endpoints[1])) {
        return ges_expected_word(p, "a message's capitalised name, 'initialization' or 'undeliverable'", endpoints);
    }
    ges_ast *node = ges_ast_named(p, GES_AST_HANDLER, start);
    if (node != NULL && ges_accept(p, GES_TOKEN_AS)) {
        node->flags |= GES_AST_WHOLE_MESSAGE;
        node = ges_ast_append(p, node, parse_message_parameter(p));
    } else {
        node = ges_ast_append(p, node, parse_parameters(p));
    }
    node = ges_ast_append(p, node, ges_ast_new(p, GES_AST_GROUP, start));
    node = ges_ast_append(p, node, ges_ast_new(p, GES_AST_GROUP, start));
    while (node != NULL && (ges_at(p, GES_TOKEN_MATCHING) || ges_at(p, GES_TOKEN_WITHOUT))) {
        ges_ast *tags = p->token++->kind == GES_TOKEN_MATCHING ? ges_second(node) : ges_third(node);
        if (ges_ast_append_all(p, tags, GES_TOKEN_COMMA, parse_filter_entry) == NULL) {
            return NULL;
        }
    }
    if (node == NULL) {
        return NULL;
    }
    bool opened = ges_at(p, GES_TOKEN_OPEN_BRACE);
    ges_ast *body = ges_parse_block(p);
    if (body == NULL && opened && !p->stopped) {
        return ges_syntax_error(p, node->span, "Expected this handler to be closed but found the end of the source.");
    }
    return ges_ast_append(p, node, body);
}

static ges_ast *parse_declaration(ges_parser *p) {
    switch (p->token->kind) {
    case GES_TOKEN_CONSTANT: return parse_constant(p);
    case GES_TOKEN_RECORD: return parse_record(p);
    case GES_TOKEN_PREDICATE:
    case GES_TOKEN_FUNCTION: return parse_callable(p);
    case GES_TOKEN_ON: return parse_handler(p);
    case GES_TOKEN_MODULE: return ges_expected(p, "a declaration, since 'module' comes once and first,");
    default: return ges_expected_word(p, "'on', 'function', 'predicate', 'record' or 'constant'", declaration_words);
    }
}

static void skip_to_declaration(ges_parser *p) {
    for (;; p->token++) {
        for (size_t i = 0; i < GES_COUNT_OF(declaration_words); i++) {
            // The `on` of `:split on` declares nothing.
            if (ges_at(p, GES_TOKEN_END) || (ges_at(p, declaration_words[i]) && p->token[-1].kind != GES_TOKEN_SPLIT)) {
                return;
            }
        }
    }
}

static void parse_declarations(ges_parser *p) {
    ges_ast *declarations = ges_ast_new(p, GES_AST_BLOCK, 0);
    p->c->sources[p->source].declarations = declarations;
    bool at_start = true;
    while (!ges_at(p, GES_TOKEN_END) && !p->stopped && !p->c->out_of_memory) {
        if (ges_accept(p, GES_TOKEN_SEMICOLON)) {
            continue;
        }
        const ges_token *first = p->token;
        p->phrase = (ges_phrase){0};
        bool parsed = at_start && ges_at(p, GES_TOKEN_MODULE)
                          ? parse_module(p)
                          : ges_ast_append(p, declarations, parse_declaration(p)) != NULL;
        at_start = false;
        if (!parsed) {
            p->token += p->token == first;
            skip_to_declaration(p);
        }
    }
}

void ges_parse_source(ges_compilation *c, uint32_t source) {
    // A token before the first lets the parser always look at the one it has just read.
    const ges_token start = {.kind = GES_TOKEN_SEMICOLON};
    ges_buffer tokens = ges_compilation_buffer(c);
    ges_buffer_write(&tokens, &start, sizeof start);
    if (ges_tokenize(c, source, &tokens)) {
        ges_parser p = {.c = c, .source = source, .token = (const ges_token *)(const void *)tokens.data + 1};
        parse_declarations(&p);
    }
    ges_buffer_release(&tokens);
}
