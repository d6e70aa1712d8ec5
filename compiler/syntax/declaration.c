// A source's module line and its constants, records, callables and handlers.
#include "syntax/parser.h"

#include <string.h>

#define MAX_LIST_BOUND INT64_C(999999999999)

static const ges_token_kind declaration_words[] = {GES_TOKEN_MODULE,    GES_TOKEN_CONSTANT, GES_TOKEN_RECORD,
                                                   GES_TOKEN_PREDICATE, GES_TOKEN_FUNCTION, GES_TOKEN_ON,
                                                   GES_TOKEN_END};

bool ges_is_declaration_word(ges_token_kind kind) {
    const ges_token_kind *word = declaration_words;
    while (*word != kind && *word != GES_TOKEN_END) {
        word++;
    }
    return *word != GES_TOKEN_END;
}

static bool parse_module(ges_parser *p) {
    ges_cst_begin(p, GES_NODE_MODULE);
    const ges_token *first = ++p->token;
    do {
        const ges_token *part = p->token;
        if (!part->is_word || part->is_quoted || (part != first && part->after_space) ||
            strspn(part->atom->text, "abcdefghijklmnopqrstuvwxyz0123456789") != part->atom->length) {
            return ges_expected(p, "a module name of lowercase letters, digits and dots");
        }
        p->token++;
    } while (!p->token->after_space && ges_accept(p, GES_TOKEN_PERIOD));
    return ges_cst_end(p);
}

static bool parse_signed_literal(ges_parser *p) {
    if (ges_accept(p, GES_TOKEN_MINUS) && ges_starts_literal(p->token)) {
        ges_literal literal = ges_read_literal(p, p->token);
        if (!ges_literal_is_numeric(&literal)) {
            return ges_expected(p, "a number after '-'");
        }
    }
    return ges_parse_literal(p);
}

static bool parse_constant(ges_parser *p) {
    ges_cst_begin(p, GES_NODE_CONSTANT);
    p->token++;
    return ges_expect_name(p, ges_at(p, GES_TOKEN_CONSTANT_NAME), "a constant's name, such as '$limit',") &&
           ges_parse_after(p, GES_TOKEN_BE, parse_signed_literal) && ges_cst_end(p);
}

/// Whether a word that goes on with a field is next. Before `: :Type` it is the name of the next one instead.
static bool at_field_word(const ges_parser *p, ges_token_kind word) {
    return ges_at(p, word) && !(p->token[1].kind == GES_TOKEN_COLON && p->token[2].kind == GES_TOKEN_COLON);
}

static bool parse_bound(ges_parser *p) {
    if (ges_at_whole_number(p, 1, INT64_MAX) &&
        (!ges_at_whole_number(p, 1, MAX_LIST_BOUND) || ges_read_literal(p, p->token).decimal)) {
        return ges_expected(p, "a whole number of at most 12 digits");
    }
    return ges_parse_count(p, INT64_MAX);
}

/// The `(:Type)` after `:List`, and its bound.
static bool parse_element_type(ges_parser *p, bool *exact) {
    ges_cst_begin(p, GES_NODE_ELEMENT_TYPE);
    ges_phrase outer = ges_open(p);
    if (!ges_parse_type(p) || !ges_close(p, outer, GES_TOKEN_CLOSE_PAREN)) {
        return false;
    }
    *exact = at_field_word(p, GES_TOKEN_EXACTLY);
    if ((*exact || at_field_word(p, GES_TOKEN_MAX)) && !ges_parse_after(p, p->token->kind, parse_bound)) {
        return false;
    }
    if (ges_at_pair(p, GES_TOKEN_CLAMPED, GES_TOKEN_BETWEEN)) {
        return ges_expected(p, "'max' or 'exactly', since a list cannot be clamped,");
    }
    return ges_cst_end(p);
}

static bool parse_limits(ges_parser *p) {
    return ges_parse_after(p, GES_TOKEN_BETWEEN, ges_parse_and_operand) &&
           ges_parse_after(p, GES_TOKEN_AND, ges_parse_and_operand);
}

static bool parse_default(ges_parser *p, bool fills) {
    ges_cst_begin(p, GES_NODE_CLAUSE);
    p->token++;
    if (fills && ges_at_pair(p, GES_TOKEN_OPEN_BRACKET, GES_TOKEN_CLOSE_BRACKET)) {
        return ges_expected(p, "the element that fills a list of a fixed length");
    }
    return ges_parse_expression(p) && ges_cst_end(p) &&
           (!ges_at_pair(p, GES_TOKEN_COMPUTED, GES_TOKEN_BY) ||
            ges_expected(p, "the next field, since one with a default cannot be computed,"));
}

static bool parse_computation(ges_parser *p) {
    return ges_parse_after(p, GES_TOKEN_BY, ges_parse_value);
}

static bool parse_field(ges_parser *p) {
    const ges_cst *field = ges_cst_begin(p, GES_NODE_FIELD);
    ges_accept(p, GES_TOKEN_UNDERSCORE);
    bool exact = false;
    bool parsed = ges_expect_name(p, ges_is_label_word(p->token), "a field's lowercase name") &&
                  ges_parse_after(p, GES_TOKEN_COLON, ges_parse_type);
    if (parsed && field->last->form == GES_TYPE_FORM_LIST && ges_at(p, GES_TOKEN_OPEN_PAREN)) {
        parsed = parse_element_type(p, &exact);
    } else if (parsed && ges_at_pair(p, GES_TOKEN_CLAMPED, GES_TOKEN_BETWEEN)) {
        parsed = ges_parse_clause(p, GES_TOKEN_CLAMPED, parse_limits);
    }
    if (parsed && at_field_word(p, GES_TOKEN_DEFAULT)) {
        parsed = parse_default(p, exact);
    } else if (parsed && ges_at_pair(p, GES_TOKEN_COMPUTED, GES_TOKEN_BY)) {
        parsed = ges_parse_clause(p, GES_TOKEN_COMPUTED, parse_computation);
    }
    return parsed && ges_cst_end(p);
}

static bool parse_record(ges_parser *p) {
    const ges_cst *record = ges_cst_begin(p, GES_NODE_RECORD);
    if (!ges_parse_after(p, GES_TOKEN_RECORD, ges_parse_type)) {
        return false;
    }
    if (record->last->form != GES_TYPE_FORM_CUSTOM) {
        return ges_syntax_error(p, record->last->start,
                                "Expected a new name for the record but found a built-in type.");
    }
    if (!ges_expect_token(p, GES_TOKEN_AS) || !ges_expect_token(p, GES_TOKEN_OPEN_BRACE)) {
        return false;
    }
    while (!ges_accept(p, GES_TOKEN_CLOSE_BRACE)) {
        if (!ges_accept(p, GES_TOKEN_SEMICOLON)) {
            if (!parse_field(p)) {
                return false;
            }
            ges_accept(p, GES_TOKEN_COMMA);
        }
    }
    return ges_cst_end(p);
}

static bool parse_parameter(ges_parser *p) {
    ges_cst_begin(p, GES_NODE_PARAMETER);
    ges_accept(p, GES_TOKEN_UNDERSCORE);
    return ges_expect_name(p, ges_is_name(p->token), "a lowercase name") &&
           (!ges_accept(p, GES_TOKEN_AS) || ges_parse_type(p)) && ges_cst_end(p);
}

static bool parse_callable(ges_parser *p, ges_node_kind kind) {
    ges_cst *node = ges_cst_begin(p, kind);
    p->token++;
    bool is_free = ges_is_name(p->token) && !ges_is_phrase_word(p->token);
    node->has_head = ges_expect_name(p, is_free, "a lowercase name that is not built in") &&
                     (ges_at(p, GES_TOKEN_OPEN_PAREN) || ges_expected(p, "'(' and the parameters")) &&
                     ges_parse_bracketed(p, parse_parameter) && ges_expect_token(p, GES_TOKEN_BE);
    return node->has_head && ges_parse_value(p) && ges_cst_end(p);
}

static bool parse_filter_tag(ges_parser *p) {
    return ges_at(p, GES_TOKEN_TAG) ? ges_parse_literal(p) : ges_expected(p, "a tag such as '#name'");
}

static bool parse_filter_entry(ges_parser *p) {
    if (!ges_at_pair(p, GES_TOKEN_TAG, GES_TOKEN_BAR)) {
        return parse_filter_tag(p);
    }
    ges_cst_begin(p, GES_NODE_ALTERNATIVES);
    return ges_parse_all(p, GES_TOKEN_BAR, parse_filter_tag) && ges_cst_end(p);
}

static bool parse_filter(ges_parser *p) {
    return ges_parse_all(p, GES_TOKEN_COMMA, parse_filter_entry);
}

static bool parse_handler(ges_parser *p) {
    static const ges_token_kind endpoints[] = {GES_TOKEN_INITIALIZATION, GES_TOKEN_UNDELIVERABLE, GES_TOKEN_END};
    ges_cst *node = ges_cst_begin(p, GES_NODE_HANDLER);
    const ges_token *first = p->token++;
    if (!ges_at(p, GES_TOKEN_UPPER_NAME) && !ges_at(p, endpoints[0]) && !ges_at(p, endpoints[1])) {
        return ges_expected_word(p, "a message's capitalised name, 'initialization' or 'undeliverable'", endpoints);
    }
    ges_take_name(p);
    bool parsed = ges_accept(p, GES_TOKEN_AS)
                      ? ges_parse_binder(p)
                      : !ges_at(p, GES_TOKEN_OPEN_PAREN) || ges_parse_bracketed(p, parse_parameter);
    ges_source_span head = ges_tokens_span(p, first, p->token - 1);
    while (parsed && (ges_at(p, GES_TOKEN_MATCHING) || ges_at(p, GES_TOKEN_WITHOUT))) {
        parsed = ges_parse_clause(p, p->token->kind, parse_filter);
    }
    node->has_head = parsed && ges_at(p, GES_TOKEN_OPEN_BRACE);
    parsed = parsed && ges_parse_block(p);
    if (!parsed && node->has_head && !p->stopped && ges_at(p, GES_TOKEN_END)) {
        ges_complain(p->c, GES_CODE_PARSE_SYNTAX, head,
                     "Expected this handler to be closed but found the end of the source.");
    }
    return parsed && ges_cst_end(p);
}

static bool expected_declaration(ges_parser *p) {
    return ges_expected_word(p, "'on', 'function', 'predicate', 'record' or 'constant'", declaration_words);
}

static bool parse_declaration(ges_parser *p) {
    switch (p->token->kind) {
    case GES_TOKEN_CONSTANT: return parse_constant(p);
    case GES_TOKEN_RECORD: return parse_record(p);
    case GES_TOKEN_PREDICATE: return parse_callable(p, GES_NODE_PREDICATE);
    case GES_TOKEN_FUNCTION: return parse_callable(p, GES_NODE_FUNCTION);
    case GES_TOKEN_ON: return parse_handler(p);
    case GES_TOKEN_MODULE:
        return p->past_start ? ges_expected(p, "a declaration, since 'module' comes once and first,") : parse_module(p);
    default: return p->readable && expected_declaration(p);
    }
}

static const ges_token *skip_to_declaration(const ges_token *token) {
    // The `on` of `:split on` declares nothing.
    while (token->kind != GES_TOKEN_END &&
           (!ges_is_declaration_word(token->kind) || token[-1].kind == GES_TOKEN_SPLIT)) {
        token++;
    }
    return token;
}

/// Whether what is next is no declaration but the rest of the one just read: it is on the same line, or closes a brace
/// that it did not open.
static bool at_leftovers(const ges_parser *p) {
    if (ges_at(p, GES_TOKEN_END) || ges_at(p, GES_TOKEN_SEMICOLON) || ges_is_declaration_word(p->token->kind)) {
        return false;
    }
    int braces = 0;
    for (const ges_token *token = p->token, *end = skip_to_declaration(token); token < end && braces >= 0; token++) {
        braces += (token->kind == GES_TOKEN_OPEN_BRACE) - (token->kind == GES_TOKEN_CLOSE_BRACE);
    }
    return !p->token->after_break || braces < 0;
}

const ges_cst *ges_next_declaration(ges_parser *p) {
    if (p->c->out_of_memory || (p->stopped && p->c->portable)) {
        return NULL;
    }
    if (p->root.first != NULL) {
        p->root.first->next = p->unused;
        p->unused = p->root.first;
    }
    p->root = (ges_cst){.kind = GES_NODE_SOURCE};
    p->phrase = (ges_phrase){0};
    p->stopped = false;
    while (ges_accept(p, GES_TOKEN_SEMICOLON)) {
    }
    if (ges_at(p, GES_TOKEN_END)) {
        return NULL;
    }
    const ges_token *first = p->token;
    bool parsed = parse_declaration(p);
    p->past_start = true;
    if (parsed && at_leftovers(p)) {
        parsed = expected_declaration(p);
        ges_cst_wrap(p, GES_NODE_ERROR);
    }
    if (!parsed) {
        ges_recover(p, &p->root, skip_to_declaration(p->token + (p->token == first)));
    }
    return p->c->out_of_memory ? NULL : p->root.first;
}

void ges_parser_begin(ges_parser *p, ges_compilation *c, uint32_t source) {
    // A token before the first lets the parser always look at the one it has just read.
    const ges_token start = {.kind = GES_TOKEN_SEMICOLON};
    *p = (ges_parser){.c = c, .source = source, .tokens = ges_compilation_buffer(c), .open = &p->root};
    ges_buffer_write(&p->tokens, &start, sizeof start);
    p->readable = ges_tokenize(c, source, &p->tokens);
    p->token = c->out_of_memory ? NULL : (const ges_token *)(const void *)p->tokens.data + 1;
}

void ges_parser_end(ges_parser *p) {
    ges_buffer_release(&p->tokens);
}
