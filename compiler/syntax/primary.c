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

bool ges_parse_labelled(ges_parser *p, ges_reader *parse) {
    if (!ges_is_label_word(p->token)) {
        return ges_expected(p, "a lowercase name");
    }
    ges_cst_begin(p, GES_NODE_LABELLED);
    ges_take_name(p);
    return ges_parse_after(p, GES_TOKEN_COLON, parse) && ges_cst_end(p);
}

static bool parse_argument(ges_parser *p) {
    if (p->token->is_word && !ges_is_label_word(p->token) && p->token[1].kind == GES_TOKEN_COLON &&
        p->token[2].after_space) {
        return ges_expected(p, "a label");
    }
    return at_label(p->token) ? ges_parse_labelled(p, ges_parse_expression) : ges_parse_expression(p);
}

/// A value that is left out is still a level.
static bool parse_entry_value(ges_parser *p) {
    bool absent = ges_at(p, GES_TOKEN_COMMA) || ges_at(p, GES_TOKEN_CLOSE_BRACKET);
    p->open->levels = absent;
    return absent || ges_parse_expression(p);
}

static bool parse_entry(ges_parser *p) {
    return ges_parse_labelled(p, parse_entry_value);
}

static bool parse_collection(ges_parser *p) {
    const ges_token *bracket = p->token;
    if (bracket[1].kind == GES_TOKEN_COLON && bracket[2].kind == GES_TOKEN_CLOSE_BRACKET) {
        return ges_take_node(p, GES_NODE_MAP, 3);
    }
    if (ges_at_combined_source(bracket)) {
        return ges_parse_combined_source(p);
    }
    bool map = at_label(bracket + 1);
    ges_cst_begin(p, map ? GES_NODE_MAP : GES_NODE_LIST);
    return ges_parse_bracketed(p, map ? parse_entry : ges_parse_expression) && ges_cst_end(p);
}

static bool parse_parenthesized(ges_parser *p) {
    ges_cst_begin(p, GES_NODE_PARENTHESES);
    ges_phrase outer = ges_open(p);
    return ges_parse_expression(p) && ges_close(p, outer, GES_TOKEN_CLOSE_PAREN) && ges_cst_end(p);
}

bool ges_parse_message(ges_parser *p) {
    ges_cst_begin(p, GES_NODE_MESSAGE);
    ges_take_name(p);
    return (!at_arguments(p) || ges_parse_bracketed(p, parse_argument)) && ges_cst_end(p);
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

static bool parse_handler_parameter(ges_parser *p) {
    ges_cst_begin(p, GES_NODE_PARAMETER);
    bool positional = ges_accept(p, GES_TOKEN_UNDERSCORE);
    bool is_named = ges_is_name(p->token);
    return ((positional && !is_named) || ges_expect_name(p, is_named, "a lowercase name")) && ges_cst_end(p);
}

static bool parse_uppercase_call(ges_parser *p) {
    if (p->token[1].kind != GES_TOKEN_OPEN_PAREN || ges_starts_line(p, p->token + 1)) {
        return ges_expected(p, "an expression, such as a lowercase name or a message with parentheses,");
    }
    bool handler = holds_only_parameters(p->token + 1);
    const ges_cst *node = ges_cst_begin(p, handler ? GES_NODE_HANDLER_VALUE : GES_NODE_MESSAGE);
    ges_take_name(p);
    if (!ges_parse_bracketed(p, handler ? parse_handler_parameter : parse_argument)) {
        return false;
    }
    const ges_cst *labelled = node->first;
    while (labelled != NULL && labelled->kind != GES_NODE_LABELLED) {
        labelled = labelled->next;
    }
    if (handler || labelled != NULL) {
        return ges_cst_end(p);
    }
    return ges_syntax_error(p, node->start,
                            "Expected parameter names for a handler value, or a labelled argument for a message value, "
                            "but found only unlabelled arguments.");
}

static bool parse_roll(ges_parser *p) {
    return ges_parse_count(p, INT32_MAX);
}

static bool parse_byte(ges_parser *p) {
    return ges_at_whole_number(p, 0, UINT8_MAX) ? ges_parse_literal(p)
                                                : ges_expected(p, "a whole number from 0 to 255");
}

/// The tags are a level, like the list that they stand for.
static bool parse_message_tags(ges_parser *p) {
    p->open->levels = 1;
    return ges_parse_all(p, GES_TOKEN_COMMA, ges_parse_expression);
}

/// The parentheses of `:Message(Name(...) with tags)`.
static bool parse_message_data(ges_parser *p) {
    ges_phrase outer = ges_open(p);
    bool parsed = ges_parse_message(p);
    if (parsed && ges_at(p, GES_TOKEN_WITH)) {
        parsed = ges_parse_clause(p, GES_TOKEN_WITH, parse_message_tags);
    } else if (parsed && ges_accept(p, GES_TOKEN_COMMA)) {
        parsed = ges_parse_all(p, GES_TOKEN_COMMA, parse_argument);
    }
    return parsed && ges_close(p, outer, GES_TOKEN_CLOSE_PAREN);
}

/// What follows the type of a constructor.
static bool parse_constructed(ges_parser *p, ges_cst *node) {
    ges_type_form form = (ges_type_form)node->last->form;
    if (ges_at(p, GES_TOKEN_OPEN_BRACKET) && form == GES_TYPE_FORM_LIST) {
        node->kind = GES_NODE_GENERATOR;
        return ges_parse_generator(p);
    }
    if (ges_at(p, GES_TOKEN_OPEN_BRACKET) && (form == GES_TYPE_FORM_DICE || form == GES_TYPE_FORM_BYTES)) {
        return ges_parse_bracketed(p, form == GES_TYPE_FORM_DICE ? parse_roll : parse_byte);
    }
    if (!ges_at(p, GES_TOKEN_OPEN_PAREN)) {
        return ges_syntax_error(p, node->start,
                                "Expected a value but found a type without '(' and the constructor's arguments.");
    }
    if (form == GES_TYPE_FORM_MESSAGE && p->token[1].kind == GES_TOKEN_UPPER_NAME) {
        return parse_message_data(p);
    }
    return ges_parse_bracketed(p, parse_argument);
}

bool ges_at_extension(const ges_token *token) {
    return token->kind == GES_TOKEN_COLON && token[1].is_word && !token[1].after_space &&
           token[2].kind == GES_TOKEN_PERIOD && !token[2].after_space && token[3].is_word && !token[3].after_space &&
           !token[1].is_quoted && !token[3].is_quoted;
}

bool ges_parse_extension_name(ges_parser *p) {
    if (p->token[1].kind != GES_TOKEN_INTEGER) {
        return ges_take_node(p, GES_NODE_EXTENSION_NAME, 4);
    }
    ges_complain(p->c, GES_CODE_PARSE_SYNTAX, ges_tokens_span(p, p->token, p->token + 3),
                 "Expected an extension but found the reserved namespace 'integer'; write an intrinsic such as 'floor "
                 "value'.");
    return false;
}

static bool parse_extension_call(ges_parser *p) {
    ges_cst_begin(p, GES_NODE_EXTENSION);
    if (!ges_parse_extension_name(p)) {
        return false;
    }
    if (ges_at(p, GES_TOKEN_OPEN_PAREN) && !ges_starts_line(p, p->token)) {
        return ges_parse_bracketed(p, parse_argument) && ges_cst_end(p) && ges_parse_suffixes(p);
    }
    if (ges_accept(p, GES_TOKEN_OF)) {
        return ges_parse_all(p, GES_TOKEN_AND, ges_parse_and_operand) && ges_cst_end(p);
    }
    if (!at_label(p->token)) {
        return (!ges_starts_bare_argument(p, p->token) || ges_parse_unary(p)) && ges_cst_end(p);
    }
    while (at_label(p->token) && !ges_starts_line(p, p->token)) {
        if (!ges_parse_labelled(p, ges_parse_expression)) {
            return false;
        }
    }
    return ges_cst_end(p);
}

/// `is ready` and `is not ready`.
static bool parse_nullary_test(ges_parser *p) {
    ges_cst *node = ges_cst_begin(p, GES_NODE_TEST);
    p->token++;
    node->levels = ges_accept(p, GES_TOKEN_NOT) ? 2 : 1;
    return ges_expect_name(p, ges_is_name(p->token), "the name of a predicate") && ges_cst_end(p);
}

static bool parse_name(ges_parser *p) {
    ges_cst *node = ges_cst_begin(p, GES_NODE_REFERENCE);
    ges_take_name(p);
    if (node->name->kind == GES_TOKEN_CONSTANT_NAME || !at_arguments(p)) {
        return ges_cst_end(p);
    }
    node->kind = GES_NODE_CALL;
    return ges_parse_bracketed(p, parse_argument) && ges_cst_end(p);
}

static bool parse_operand(ges_parser *p) {
    switch (p->token->kind) {
    case GES_TOKEN_CONSTANT_NAME: return parse_name(p);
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
        ges_cst *node = ges_cst_begin(p, GES_NODE_CONSTRUCTOR);
        return ges_parse_type(p) && parse_constructed(p, node) && ges_cst_end(p);
    }
    return ges_expected(p, ges_at(p, GES_TOKEN_COLON) ? "an expression, such as ':Type(...)' or ':namespace.function',"
                                                      : "an expression");
}

bool ges_parse_primary(ges_parser *p) {
    return ges_at_extension(p->token) ? parse_extension_call(p) : parse_operand(p) && ges_parse_suffixes(p);
}
