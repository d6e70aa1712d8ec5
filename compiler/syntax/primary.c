// Names, calls, constructors, collections and messages.
#include "syntax/parser.h"

/// Whether an argument list follows the name just read.
static bool at_arguments(const ges_parser *p) {
    return ges_at(p, GES_TOKEN_OPEN_PAREN) && !ges_starts_line(p, p->token) &&
           !(p->phrase.juxtaposed && p->token->after_space);
}

/// Whether `token` starts `label:`. In `abs :Vector(...)` the colon belongs to what follows.
static bool at_label(const ges_token *token) {
    return ges_is_label_word(token) && token[1].kind == GES_TOKEN_COLON &&
           (!token[1].after_space || token[2].after_space);
}

ges_ast *ges_parse_labelled(ges_parser *p, ges_ast *(*parse)(ges_parser *)) {
    if (!ges_is_label_word(p->token)) {
        return ges_expected(p, "a lowercase name");
    }
    const ges_token *label = p->token++;
    ges_ast *value = ges_expect_token(p, GES_TOKEN_COLON) ? parse(p) : NULL;
    if (value != NULL) {
        value->label = label->atom;
        value->label_start = label->start;
    }
    return value;
}

static ges_ast *parse_argument(ges_parser *p) {
    if (p->token->is_word && !ges_is_label_word(p->token) && p->token[1].kind == GES_TOKEN_COLON &&
        p->token[2].after_space) {
        return ges_expected(p, "a label");
    }
    return at_label(p->token) ? ges_parse_labelled(p, ges_parse_expression) : ges_parse_expression(p);
}

static ges_ast *parse_entry_value(ges_parser *p) {
    if (ges_at(p, GES_TOKEN_COMMA) || ges_at(p, GES_TOKEN_CLOSE_BRACKET)) {
        return ges_implied_literal(p, (ges_literal){.kind = GES_LITERAL_TRUE});
    }
    return ges_parse_expression(p);
}

static ges_ast *parse_entry(ges_parser *p) {
    return ges_parse_labelled(p, parse_entry_value);
}

static ges_ast *parse_collection(ges_parser *p) {
    const ges_token *bracket = p->token;
    if (bracket[1].kind == GES_TOKEN_COLON && bracket[2].kind == GES_TOKEN_CLOSE_BRACKET) {
        p->token += 3;
        return ges_ast_new(p, GES_AST_MAP, bracket->start);
    }
    if (ges_at_combined_source(bracket)) {
        return ges_parse_combined_source(p);
    }
    bool map = at_label(bracket + 1);
    ges_ast *node = ges_ast_new(p, map ? GES_AST_MAP : GES_AST_LIST, bracket->start);
    return ges_ast_append_bracketed(p, node, map ? parse_entry : ges_parse_expression);
}

static ges_ast *parse_parenthesized(ges_parser *p) {
    uint32_t start = p->token->start;
    ges_phrase outer = ges_open(p);
    ges_ast *node = ges_parse_expression(p);
    if (node == NULL || !ges_expect_token(p, GES_TOKEN_CLOSE_PAREN)) {
        return NULL;
    }
    p->phrase = outer;
    node->flags |= GES_AST_PARENTHESIZED;
    if (++node->depth > GES_MAX_NESTING) {
        return ges_too_deep(p, (ges_source_span){p->source, start, p->token[-1].end}, "expressions");
    }
    return node;
}

ges_ast *ges_parse_message(ges_parser *p) {
    ges_ast *node = ges_ast_named(p, GES_AST_MESSAGE, p->token->start);
    return at_arguments(p) ? ges_ast_append_bracketed(p, node, parse_argument) : node;
}

/// Whether the parenthesis `open` holds only `name`, `_ name` and `_`, which make a handler rather than a message.
static bool holds_only_parameters(const ges_token *open) {
    const ges_token *token = open + 1;
    while (token->kind != GES_TOKEN_CLOSE_PAREN) {
        const ges_token *parameter = token;
        token += token->kind == GES_TOKEN_UNDERSCORE;
        token += ges_is_name(token);
        if (token == parameter || (token->kind != GES_TOKEN_COMMA && token->kind != GES_TOKEN_CLOSE_PAREN)) {
            return false;
        }
        token += token->kind == GES_TOKEN_COMMA;
    }
    return true;
}

static ges_ast *parse_handler_parameter(ges_parser *p) {
    uint32_t start = p->token->start;
    bool positional = ges_accept(p, GES_TOKEN_UNDERSCORE);
    if (positional && !ges_is_name(p->token)) {
        return ges_ast_new(p, GES_AST_BINDER, start);
    }
    ges_ast *node = ges_parse_binder(p);
    if (node != NULL && !positional) {
        node->label = node->name;
    }
    return node;
}

static ges_ast *parse_uppercase_call(ges_parser *p) {
    if (p->token[1].kind != GES_TOKEN_OPEN_PAREN || ges_starts_line(p, p->token + 1)) {
        return ges_expected(p, "an expression, such as a lowercase name or a message with parentheses,");
    }
    if (holds_only_parameters(p->token + 1)) {
        ges_ast *handler = ges_ast_named(p, GES_AST_HANDLER_LITERAL, p->token->start);
        return ges_ast_append_bracketed(p, handler, parse_handler_parameter);
    }
    ges_ast *node = ges_ast_named(p, GES_AST_MESSAGE, p->token->start);
    node = ges_ast_append_bracketed(p, node, parse_argument);
    if (node == NULL) {
        return NULL;
    }
    for (const ges_ast *argument = node->first; argument != NULL; argument = argument->next) {
        if (argument->label != NULL) {
            return node;
        }
    }
    return ges_syntax_error(p, node->span,
                            "Expected parameter names for a handler value, or a labelled argument for a message value, "
                            "but found only unlabelled arguments.");
}

static ges_ast *parse_roll(ges_parser *p) {
    return ges_parse_count(p, INT32_MAX);
}

/// `:Dice[1, 2]` and `:Bytes[1, 2]` are casts of a list.
static ges_ast *parse_listed_numbers(ges_parser *p, ges_ast *node) {
    ges_ast *numbers = ges_ast_append_bracketed(p, ges_ast_new(p, GES_AST_LIST, node->span.start),
                                                node->type.form == GES_TYPE_FORM_DICE ? parse_roll : ges_parse_byte);
    if (numbers != NULL) {
        numbers->depth--;
    }
    node->kind = GES_AST_CAST;
    return ges_ast_append(p, node, numbers);
}

/// The inside of `:Message(Name(...) with tags)`. The tags become a second argument.
static ges_ast *parse_message_data(ges_parser *p, ges_ast *node) {
    ges_phrase outer = ges_open(p);
    node = ges_ast_append(p, node, ges_parse_message(p));
    if (node != NULL && ges_accept(p, GES_TOKEN_WITH)) {
        ges_ast *tags = ges_ast_new(p, GES_AST_LIST, p->token->start);
        node = ges_ast_append(p, node, ges_ast_append_all(p, tags, GES_TOKEN_COMMA, ges_parse_expression));
    } else if (node != NULL && ges_accept(p, GES_TOKEN_COMMA)) {
        node = ges_ast_append_all(p, node, GES_TOKEN_COMMA, parse_argument);
    }
    return ges_close(p, outer, GES_TOKEN_CLOSE_PAREN, node);
}

/// In `:Series(...)` the bare words `fibonacci` and `factorial` are texts.
static ges_ast *parse_series_argument(ges_parser *p) {
    ges_ast *node = parse_argument(p);
    if (node != NULL && node->kind == GES_AST_NAME && !p->token[-1].is_quoted &&
        (node->name->word == GES_TOKEN_FIBONACCI || node->name->word == GES_TOKEN_FACTORIAL)) {
        node->kind = GES_AST_LITERAL;
        node->literal = (ges_literal){.kind = GES_LITERAL_TEXT, .text = node->name};
        node->name = NULL;
    }
    return node;
}

static ges_ast *parse_constructor(ges_parser *p) {
    ges_ast *node = ges_ast_new(p, GES_AST_CONSTRUCTOR, p->token->start);
    if (node == NULL || !ges_parse_type(p, &node->type)) {
        return NULL;
    }
    ges_type_form form = node->type.form;
    if (ges_at(p, GES_TOKEN_OPEN_BRACKET) && form == GES_TYPE_FORM_LIST) {
        return ges_parse_generator(p, node->span.start);
    }
    if (ges_at(p, GES_TOKEN_OPEN_BRACKET) && (form == GES_TYPE_FORM_DICE || form == GES_TYPE_FORM_BYTES)) {
        return parse_listed_numbers(p, node);
    }
    if (!ges_at(p, GES_TOKEN_OPEN_PAREN)) {
        return ges_syntax_error(p, (ges_source_span){p->source, node->span.start, p->token[-1].end},
                                "Expected a value but found a type without '(' and the constructor's arguments.");
    }
    if (form == GES_TYPE_FORM_MESSAGE && p->token[1].kind == GES_TOKEN_UPPER_NAME) {
        return parse_message_data(p, node);
    }
    return ges_ast_append_bracketed(p, node, form == GES_TYPE_FORM_SERIES ? parse_series_argument : parse_argument);
}

bool ges_at_extension(const ges_token *token) {
    return token->kind == GES_TOKEN_COLON && token[1].is_word && !token[1].after_space &&
           token[2].kind == GES_TOKEN_PERIOD && !token[2].after_space && token[3].is_word && !token[3].after_space &&
           !token[1].is_quoted && !token[3].is_quoted;
}

ges_ast *ges_parse_extension_name(ges_parser *p) {
    const ges_token *colon = p->token;
    if (colon[1].kind == GES_TOKEN_INTEGER) {
        return ges_syntax_error(p, (ges_source_span){p->source, colon->start, colon[3].end},
                                "Expected an extension but found the reserved namespace 'integer'; write an intrinsic "
                                "such as 'floor value'.");
    }
    p->token += 4;
    ges_ast *node = ges_ast_new(p, GES_AST_EXTENSION, colon->start);
    if (node != NULL) {
        node->name = ges_atom_of(p->c, p->c->sources[p->source].text + colon->end, colon[3].end - colon->end);
    }
    return node;
}

static ges_ast *parse_extension_call(ges_parser *p) {
    ges_ast *node = ges_parse_extension_name(p);
    if (node == NULL) {
        return NULL;
    }
    if (ges_at(p, GES_TOKEN_OPEN_PAREN) && !ges_starts_line(p, p->token)) {
        return ges_parse_suffixes(p, ges_ast_append_bracketed(p, node, parse_argument));
    }
    if (ges_accept(p, GES_TOKEN_OF)) {
        return ges_ast_append_all(p, node, GES_TOKEN_AND, ges_parse_and_operand);
    }
    if (!at_label(p->token)) {
        return ges_starts_bare_argument(p, p->token) ? ges_ast_append(p, node, ges_parse_unary(p)) : node;
    }
    while (node != NULL && at_label(p->token) && !ges_starts_line(p, p->token)) {
        node = ges_ast_append(p, node, ges_parse_labelled(p, ges_parse_expression));
    }
    return node;
}

/// `is ready` and `is not ready`.
static ges_ast *parse_nullary_test(ges_parser *p) {
    uint32_t start = p->token++->start;
    bool negated = ges_accept(p, GES_TOKEN_NOT);
    if (!ges_is_name(p->token)) {
        return ges_expected(p, "the name of a predicate");
    }
    ges_ast *node = ges_ast_named(p, GES_AST_PREDICATE_TEST, start);
    return negated ? ges_ast_operation(p, GES_OP_NOT, start, node) : node;
}

static ges_ast *parse_name(ges_parser *p) {
    ges_ast *node = ges_ast_named(p, GES_AST_NAME, p->token->start);
    if (node == NULL || !at_arguments(p)) {
        return node;
    }
    node->kind = GES_AST_CALL;
    return ges_ast_append_bracketed(p, node, parse_argument);
}

static ges_ast *parse_operand(ges_parser *p) {
    switch (p->token->kind) {
    case GES_TOKEN_CONSTANT_NAME: return ges_ast_named(p, GES_AST_CONSTANT_NAME, p->token->start);
    case GES_TOKEN_UPPER_NAME: return parse_uppercase_call(p);
    case GES_TOKEN_OPEN_PAREN: return parse_parenthesized(p);
    case GES_TOKEN_OPEN_BRACKET: return parse_collection(p);
    case GES_TOKEN_IS: return parse_nullary_test(p);
    default: break;
    }
    if (ges_is_name(p->token)) {
        return parse_name(p);
    }
    if (ges_starts_literal(p->token)) {
        return ges_parse_literal(p);
    }
    if (ges_at_type(p->token)) {
        return parse_constructor(p);
    }
    return ges_expected(p, ges_at(p, GES_TOKEN_COLON) ? "an expression, such as ':Type(...)' or ':namespace.function',"
                                                      : "an expression");
}

ges_ast *ges_parse_primary(ges_parser *p) {
    if (ges_at_extension(p->token)) {
        return parse_extension_call(p);
    }
    uint32_t start = p->token->start;
    return ges_parse_suffixes_from(p, start, parse_operand(p));
}
