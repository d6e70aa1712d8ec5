// Guarded choices and the operators, by precedence climbing.
#include "syntax/parser.h"

typedef struct binary_operator {
    ges_token_kind second; ///< GES_TOKEN_END for an operator of one token.
    ges_precedence precedence;
    ges_opcode_id op;
} binary_operator;

/// By their first token.
static const binary_operator operators[GES_TOKEN_KIND_COUNT] = {
    [GES_TOKEN_PLUS] = {GES_TOKEN_END, GES_PRECEDENCE_SUM, GES_OP_ADD},
    [GES_TOKEN_MINUS] = {GES_TOKEN_END, GES_PRECEDENCE_SUM, GES_OP_SUBTRACT},
    [GES_TOKEN_STAR] = {GES_TOKEN_END, GES_PRECEDENCE_PRODUCT, GES_OP_MULTIPLY},
    [GES_TOKEN_SLASH] = {GES_TOKEN_END, GES_PRECEDENCE_PRODUCT, GES_OP_DIVIDE},
    [GES_TOKEN_DIV] = {GES_TOKEN_END, GES_PRECEDENCE_PRODUCT, GES_OP_INTEGER_DIVIDE},
    [GES_TOKEN_MOD] = {GES_TOKEN_END, GES_PRECEDENCE_PRODUCT, GES_OP_MODULO},
    [GES_TOKEN_REM] = {GES_TOKEN_END, GES_PRECEDENCE_PRODUCT, GES_OP_REMAINDER},
    [GES_TOKEN_BELOW] = {GES_TOKEN_END, GES_PRECEDENCE_RELATION, GES_OP_LESS},
    [GES_TOKEN_ABOVE] = {GES_TOKEN_END, GES_PRECEDENCE_RELATION, GES_OP_GREATER},
    [GES_TOKEN_AT_MOST] = {GES_TOKEN_END, GES_PRECEDENCE_RELATION, GES_OP_LESS_OR_EQUAL},
    [GES_TOKEN_AT_LEAST] = {GES_TOKEN_END, GES_PRECEDENCE_RELATION, GES_OP_GREATER_OR_EQUAL},
    [GES_TOKEN_AS] = {GES_TOKEN_END, GES_PRECEDENCE_TYPE, GES_OP_CAST},
    [GES_TOKEN_IS] = {GES_TOKEN_END, GES_PRECEDENCE_TYPE, GES_OP_CHECK_TYPE},
    [GES_TOKEN_IN] = {GES_TOKEN_END, GES_PRECEDENCE_MEMBERSHIP, GES_OP_CONTAINS},
    [GES_TOKEN_NOT_IN] = {GES_TOKEN_END, GES_PRECEDENCE_MEMBERSHIP, GES_OP_CONTAINS},
    [GES_TOKEN_HAS] = {GES_TOKEN_END, GES_PRECEDENCE_MEMBERSHIP, GES_OP_HAS_VALUE},
    [GES_TOKEN_STARTS] = {GES_TOKEN_WITH, GES_PRECEDENCE_MEMBERSHIP, GES_OP_STARTS_WITH},
    [GES_TOKEN_ENDS] = {GES_TOKEN_WITH, GES_PRECEDENCE_MEMBERSHIP, GES_OP_ENDS_WITH},
    [GES_TOKEN_EQUAL] = {GES_TOKEN_END, GES_PRECEDENCE_EQUALITY, GES_OP_EQUAL},
    [GES_TOKEN_UNEQUAL] = {GES_TOKEN_END, GES_PRECEDENCE_EQUALITY, GES_OP_NOT_EQUAL},
    [GES_TOKEN_AND] = {GES_TOKEN_END, GES_PRECEDENCE_AND, GES_OP_AND},
    [GES_TOKEN_XOR] = {GES_TOKEN_END, GES_PRECEDENCE_XOR, GES_OP_XOR},
    [GES_TOKEN_OR] = {GES_TOKEN_END, GES_PRECEDENCE_OR, GES_OP_OR},
    [GES_TOKEN_ZIP] = {GES_TOKEN_END, GES_PRECEDENCE_ZIP, GES_OP_ZIP},
    [GES_TOKEN_AMPERSAND] = {GES_TOKEN_END, GES_PRECEDENCE_INTERSECTION, GES_OP_INTERSECT},
    [GES_TOKEN_BAR] = {GES_TOKEN_END, GES_PRECEDENCE_UNION, GES_OP_UNION},
    [GES_TOKEN_DEFAULT] = {GES_TOKEN_END, GES_PRECEDENCE_DEFAULT, GES_OP_DEFAULT},
    [GES_TOKEN_IMPLIES] = {GES_TOKEN_END, GES_PRECEDENCE_IMPLICATION, GES_OP_IMPLIES},
};

/// The product in `2x`, which has no token.
static const binary_operator implied_product = {GES_TOKEN_END, GES_PRECEDENCE_PRODUCT, GES_OP_MULTIPLY};

bool ges_starts_operand(const ges_parser *p, const ges_token *token) {
    if (ges_starts_line(p, token)) {
        return false;
    }
    switch (token->kind) {
    case GES_TOKEN_UPPER_NAME:
    case GES_TOKEN_CONSTANT_NAME:
    case GES_TOKEN_OPEN_PAREN:
    case GES_TOKEN_OPEN_BRACKET:
    case GES_TOKEN_MINUS:
    case GES_TOKEN_NOT:
    case GES_TOKEN_EMPTY:
    case GES_TOKEN_PARSE: return true;
    default:
        return token->kind == GES_TOKEN_NAME || token->kind >= GES_TOKEN_FIRST_INTRINSIC || ges_starts_literal(token) ||
               ges_at_type(token) || ges_at_extension(token);
    }
}

/// Whether a word that could be a name carries the surrounding phrase on instead, because the rest of that follows.
static bool continues_phrase(const ges_parser *p, const ges_token *word) {
    switch (word->kind) {
    case GES_TOKEN_THEN: return ges_starts_operand(p, word + 1) || ges_starts_line(p, word + 1);
    case GES_TOKEN_STEP:
    case GES_TOKEN_WHERE:
    case GES_TOKEN_BETWEEN:
    case GES_TOKEN_NAMED:
    case GES_TOKEN_ZIP: return ges_starts_operand(p, word + 1);
    case GES_TOKEN_STARTS:
    case GES_TOKEN_ENDS: return word[1].kind == GES_TOKEN_WITH;
    case GES_TOKEN_WEIGHTED:
    case GES_TOKEN_COMPUTED: return word[1].kind == GES_TOKEN_BY;
    case GES_TOKEN_ASCENDING:
    case GES_TOKEN_DESCENDING: return word[1].kind == GES_TOKEN_CLOSE_BRACKET || word[1].kind == GES_TOKEN_COLON;
    default: return false;
    }
}

bool ges_starts_bare_argument(const ges_parser *p, const ges_token *token) {
    bool subtraction = token->kind == GES_TOKEN_MINUS && token[1].after_space;
    return !subtraction && !continues_phrase(p, token) && ges_starts_operand(p, token);
}

static bool at_loop_clause(const ges_parser *p) {
    if (!p->phrase.loop_source || !ges_at(p, GES_TOKEN_AND)) {
        return false;
    }
    const ges_token *token = p->token + 1;
    while (ges_is_name(token) && token[1].kind == GES_TOKEN_COMMA) {
        token += 2;
    }
    return ges_is_name(token) && (token[1].kind == GES_TOKEN_IN || token[1].kind == GES_TOKEN_FROM);
}

bool ges_accept_and(ges_parser *p) {
    return !at_loop_clause(p) && ges_accept(p, GES_TOKEN_AND);
}

static const binary_operator *next_operator(const ges_parser *p) {
    const ges_token *token = p->token;
    const binary_operator *candidate = &operators[token->kind];
    if (candidate->precedence != GES_PRECEDENCE_NONE &&
        (candidate->second == GES_TOKEN_END || token[1].kind == candidate->second)) {
        return at_loop_clause(p) ? NULL : candidate;
    }
    bool names_factor = ges_is_name(token) || (token->kind >= GES_TOKEN_PI && token->kind <= GES_TOKEN_INFINITY);
    return token[-1].kind == GES_TOKEN_NUMBER && !token->after_space && names_factor ? &implied_product : NULL;
}

bool ges_parse_nested(ges_parser *p, ges_reader *parse) {
    if (p->expression_depth == GES_MAX_NESTING) {
        return ges_too_deep(p, ges_tokens_span(p, p->token, p->token), "expressions");
    }
    p->expression_depth++;
    bool parsed = parse(p);
    p->expression_depth--;
    return parsed;
}

/// An expression whose operators bind at least as tightly as `loosest`.
static bool parse_binary(ges_parser *p, ges_precedence loosest);

static bool parse_implication(ges_parser *p) {
    return parse_binary(p, GES_PRECEDENCE_IMPLICATION);
}

bool ges_parse_and_operand(ges_parser *p) {
    return parse_binary(p, GES_PRECEDENCE_EQUALITY);
}

bool ges_parse_sum(ges_parser *p) {
    return parse_binary(p, GES_PRECEDENCE_SUM);
}

static bool parse_power(ges_parser *p) {
    if (!ges_parse_phrase(p)) {
        return false;
    }
    bool caret = ges_at(p, GES_TOKEN_CARET);
    if (!caret && !ges_at(p, GES_TOKEN_SQUARE) && !ges_at(p, GES_TOKEN_CUBE)) {
        return true;
    }
    ges_cst_wrap(p, caret ? GES_NODE_BINARY : GES_NODE_POSTFIX)->op = GES_OP_POWER;
    p->token++;
    return (!caret || ges_parse_unary(p)) && ges_cst_end(p);
}

static bool parse_prefixed(ges_parser *p) {
    ges_opcode_id op = GES_OP_NOP;
    switch (p->token->kind) {
    case GES_TOKEN_MINUS: op = GES_OP_NEGATE; break;
    case GES_TOKEN_NOT: op = GES_OP_NOT; break;
    case GES_TOKEN_EMPTY: op = GES_OP_IS_EMPTY; break;
    case GES_TOKEN_PARSE: op = GES_OP_PARSE_LITERAL; break;
    default: return parse_power(p);
    }
    ges_cst_begin(p, GES_NODE_PREFIX)->op = op;
    p->token++;
    if (op == GES_OP_PARSE_LITERAL && !p->token->after_break) {
        ges_accept(p, GES_TOKEN_STRICT);
    }
    return ges_parse_unary(p) && ges_cst_end(p);
}

bool ges_parse_unary(ges_parser *p) {
    return ges_parse_nested(p, parse_prefixed);
}

static bool parse_type_or_nothing(ges_parser *p) {
    if (!ges_at(p, GES_TOKEN_NOTHING)) {
        return ges_parse_type(p);
    }
    ges_cst_begin(p, GES_NODE_TYPE)->form = GES_TYPE_FORM_NOTHING;
    p->token++;
    return ges_cst_end(p);
}

static bool is_or_less_or_more(const ges_token *token) {
    return token->kind == GES_TOKEN_OR && (token[1].kind == GES_TOKEN_LESS || token[1].kind == GES_TOKEN_MORE);
}

/// `is at least 3`, `is less than 3`, `is 3 or more`, plain `is 3`, or a predicate's name.
static bool parse_comparison_phrase(ges_parser *p, ges_cst *test) {
    test->op = GES_OP_EQUAL;
    if (ges_accept_pair(p, GES_TOKEN_AT, GES_TOKEN_LEAST)) {
        test->op = GES_OP_GREATER_OR_EQUAL;
    } else if (ges_accept_pair(p, GES_TOKEN_AT, GES_TOKEN_MOST)) {
        test->op = GES_OP_LESS_OR_EQUAL;
    } else if (ges_accept_pair(p, GES_TOKEN_LESS, GES_TOKEN_THAN)) {
        test->op = GES_OP_LESS;
    } else if (ges_accept_pair(p, GES_TOKEN_MORE, GES_TOKEN_THAN)) {
        test->op = GES_OP_GREATER;
    } else if (ges_is_name(p->token) && !is_or_less_or_more(p->token + 1) && p->token[1].kind != GES_TOKEN_PERIOD) {
        test->op = GES_OP_NOP;
        ges_take_name(p);
        return true;
    }
    if (!ges_parse_sum(p)) {
        return false;
    }
    if (test->op == GES_OP_EQUAL && is_or_less_or_more(p->token)) {
        test->op = p->token[1].kind == GES_TOKEN_LESS ? GES_OP_LESS_OR_EQUAL : GES_OP_GREATER_OR_EQUAL;
        p->token += 2;
    }
    return true;
}

/// What follows `is` or `is not`. A test that one opcode does gets that as its `op`.
static bool parse_test(ges_parser *p, ges_cst *test) {
    switch (p->token->kind) {
    case GES_TOKEN_NUMERIC: test->op = GES_OP_CHECK_NUMERIC; break;
    case GES_TOKEN_INTEGER: test->op = GES_OP_CHECK_INTEGER; break;
    case GES_TOKEN_FRACTIONAL: test->op = GES_OP_CHECK_FRACTIONAL; break;
    case GES_TOKEN_EMPTY: test->op = GES_OP_IS_EMPTY; break;
    case GES_TOKEN_NOTHING:
    case GES_TOKEN_COLON: return ges_at_extension(p->token) ? ges_parse_extension_name(p) : parse_type_or_nothing(p);
    case GES_TOKEN_BETWEEN:
        return ges_parse_after(p, GES_TOKEN_BETWEEN, ges_parse_sum) && ges_parse_after(p, GES_TOKEN_AND, ges_parse_sum);
    default: return parse_comparison_phrase(p, test);
    }
    p->token++;
    return true;
}

/// Reads an operator, and whatever it takes on its right, into the node around its left operand.
static bool parse_operation(ges_parser *p, const binary_operator *sign, ges_cst *node) {
    ges_token_kind word = sign == &implied_product ? GES_TOKEN_END : p->token++->kind;
    p->token += sign->second != GES_TOKEN_END;
    if (word == GES_TOKEN_AS) {
        node->kind = GES_NODE_CAST;
        return parse_type_or_nothing(p);
    }
    // A negation is a level of its own.
    if (word == GES_TOKEN_NOT_IN || (word == GES_TOKEN_IS && ges_accept(p, GES_TOKEN_NOT))) {
        node->levels++;
    }
    if (word == GES_TOKEN_IS) {
        node->kind = GES_NODE_TEST;
        return parse_test(p, node);
    }
    bool of_values = word == GES_TOKEN_IN && ges_accept_pair(p, GES_TOKEN_VALUES, GES_TOKEN_OF);
    node->op = of_values ? GES_OP_CONTAINS_VALUE : sign->op;
    if (word == GES_TOKEN_HAS) {
        node->kind = GES_NODE_POSTFIX;
        return ges_expect_token(p, GES_TOKEN_VALUE);
    }
    return word == GES_TOKEN_IMPLIES ? ges_parse_nested(p, parse_implication)
                                     : parse_binary(p, (ges_precedence)(sign->precedence + 1));
}

static bool parse_binary(ges_parser *p, ges_precedence loosest) {
    bool parsed = ges_parse_unary(p);
    // After `as :Number` or `has value` nothing was read on the right, but a tighter operator still cannot follow.
    ges_precedence tightest = GES_PRECEDENCE_PRODUCT;
    while (parsed) {
        const binary_operator *sign = next_operator(p);
        if (sign == NULL || sign->precedence < loosest || tightest < sign->precedence) {
            break;
        }
        tightest = sign->precedence;
        parsed = parse_operation(p, sign, ges_cst_wrap(p, GES_NODE_BINARY)) && ges_cst_end(p);
    }
    return parsed;
}

/// Whether the `when` that starts a line opens a statement `when ... then ...`, rather than guards the line before.
static bool opens_statement(const ges_token *when) {
    int brackets = 0;
    for (const ges_token *token = when + 1;; token++) {
        ges_token_kind kind = token->kind;
        brackets += kind == GES_TOKEN_OPEN_PAREN || kind == GES_TOKEN_OPEN_BRACKET;
        brackets -= kind == GES_TOKEN_CLOSE_PAREN || kind == GES_TOKEN_CLOSE_BRACKET;
        if (kind == GES_TOKEN_END || kind == GES_TOKEN_WHEN || kind == GES_TOKEN_OTHERWISE) {
            return false;
        }
        if (kind == GES_TOKEN_THEN && brackets == 0 && token != when + 1) {
            return true;
        }
    }
}

/// Finishes the open branch from its `when` on.
static bool finish_branch(ges_parser *p, bool value_first) {
    return ges_parse_after(p, GES_TOKEN_WHEN, parse_implication) &&
           (value_first || ges_parse_after(p, GES_TOKEN_THEN, parse_implication)) && ges_cst_end(p);
}

static bool parse_branch(ges_parser *p, bool value_first) {
    ges_cst_begin(p, GES_NODE_BRANCH);
    return (!value_first || parse_implication(p)) && finish_branch(p, value_first);
}

bool ges_parse_expression(ges_parser *p) {
    bool value_first = !ges_at(p, GES_TOKEN_WHEN);
    if (!value_first) {
        ges_cst_begin(p, GES_NODE_CHOICE);
        ges_cst_begin(p, GES_NODE_BRANCH);
    } else if (!parse_implication(p)) {
        return false;
    } else if (!ges_at(p, GES_TOKEN_WHEN) || (ges_starts_line(p, p->token) && opens_statement(p->token))) {
        return true;
    } else {
        ges_cst_wrap(p, GES_NODE_CHOICE);
        ges_cst_wrap(p, GES_NODE_BRANCH);
    }
    bool parsed = finish_branch(p, value_first);
    while (parsed && ges_accept(p, GES_TOKEN_COMMA) && !ges_at(p, GES_TOKEN_OTHERWISE)) {
        ges_accept(p, GES_TOKEN_OR);
        parsed = parse_branch(p, value_first);
    }
    if (!parsed) {
        return false;
    }
    ges_cst_begin(p, GES_NODE_BRANCH);
    if (!ges_parse_after(p, GES_TOKEN_OTHERWISE, parse_implication) || !ges_cst_end(p)) {
        return false;
    }
    return ges_cst_end(p);
}

bool ges_parse_juxtaposed(ges_parser *p, ges_reader *parse) {
    bool outer = p->phrase.juxtaposed;
    p->phrase.juxtaposed = true;
    bool parsed = parse(p);
    p->phrase.juxtaposed = outer;
    return parsed;
}
