// Guarded choices and the operators, by precedence climbing.
#include "syntax/parser.h"

typedef struct binary_operator {
    ges_token_kind token;
    ges_token_kind second; ///< GES_TOKEN_END for an operator of one token.
    ges_precedence precedence;
    ges_opcode_id op;
} binary_operator;

static const binary_operator operators[] = {
    {GES_TOKEN_PLUS, GES_TOKEN_END, GES_PRECEDENCE_SUM, GES_OP_ADD},
    {GES_TOKEN_MINUS, GES_TOKEN_END, GES_PRECEDENCE_SUM, GES_OP_SUBTRACT},
    {GES_TOKEN_STAR, GES_TOKEN_END, GES_PRECEDENCE_PRODUCT, GES_OP_MULTIPLY},
    {GES_TOKEN_SLASH, GES_TOKEN_END, GES_PRECEDENCE_PRODUCT, GES_OP_DIVIDE},
    {GES_TOKEN_DIV, GES_TOKEN_END, GES_PRECEDENCE_PRODUCT, GES_OP_INTEGER_DIVIDE},
    {GES_TOKEN_MOD, GES_TOKEN_END, GES_PRECEDENCE_PRODUCT, GES_OP_MODULO},
    {GES_TOKEN_REM, GES_TOKEN_END, GES_PRECEDENCE_PRODUCT, GES_OP_REMAINDER},
    {GES_TOKEN_BELOW, GES_TOKEN_END, GES_PRECEDENCE_RELATION, GES_OP_LESS},
    {GES_TOKEN_ABOVE, GES_TOKEN_END, GES_PRECEDENCE_RELATION, GES_OP_GREATER},
    {GES_TOKEN_AT_MOST, GES_TOKEN_END, GES_PRECEDENCE_RELATION, GES_OP_LESS_OR_EQUAL},
    {GES_TOKEN_AT_LEAST, GES_TOKEN_END, GES_PRECEDENCE_RELATION, GES_OP_GREATER_OR_EQUAL},
    {GES_TOKEN_AS, GES_TOKEN_END, GES_PRECEDENCE_TYPE, GES_OP_CAST},
    {GES_TOKEN_IS, GES_TOKEN_END, GES_PRECEDENCE_TYPE, GES_OP_CHECK_TYPE},
    {GES_TOKEN_IN, GES_TOKEN_END, GES_PRECEDENCE_MEMBERSHIP, GES_OP_CONTAINS},
    {GES_TOKEN_NOT_IN, GES_TOKEN_END, GES_PRECEDENCE_MEMBERSHIP, GES_OP_CONTAINS},
    {GES_TOKEN_HAS, GES_TOKEN_END, GES_PRECEDENCE_MEMBERSHIP, GES_OP_HAS_VALUE},
    {GES_TOKEN_STARTS, GES_TOKEN_WITH, GES_PRECEDENCE_MEMBERSHIP, GES_OP_STARTS_WITH},
    {GES_TOKEN_ENDS, GES_TOKEN_WITH, GES_PRECEDENCE_MEMBERSHIP, GES_OP_ENDS_WITH},
    {GES_TOKEN_EQUAL, GES_TOKEN_END, GES_PRECEDENCE_EQUALITY, GES_OP_EQUAL},
    {GES_TOKEN_UNEQUAL, GES_TOKEN_END, GES_PRECEDENCE_EQUALITY, GES_OP_NOT_EQUAL},
    {GES_TOKEN_AND, GES_TOKEN_END, GES_PRECEDENCE_AND, GES_OP_AND},
    {GES_TOKEN_XOR, GES_TOKEN_END, GES_PRECEDENCE_XOR, GES_OP_XOR},
    {GES_TOKEN_OR, GES_TOKEN_END, GES_PRECEDENCE_OR, GES_OP_OR},
    {GES_TOKEN_ZIP, GES_TOKEN_END, GES_PRECEDENCE_ZIP, GES_OP_ZIP},
    {GES_TOKEN_AMPERSAND, GES_TOKEN_END, GES_PRECEDENCE_INTERSECTION, GES_OP_INTERSECT},
    {GES_TOKEN_BAR, GES_TOKEN_END, GES_PRECEDENCE_UNION, GES_OP_UNION},
    {GES_TOKEN_DEFAULT, GES_TOKEN_END, GES_PRECEDENCE_DEFAULT, GES_OP_DEFAULT},
    {GES_TOKEN_IMPLIES, GES_TOKEN_END, GES_PRECEDENCE_IMPLICATION, GES_OP_IMPLIES},
};

/// The product in `2x`, which has no token.
static const binary_operator implied_product = {GES_TOKEN_END, GES_TOKEN_END, GES_PRECEDENCE_PRODUCT, GES_OP_MULTIPLY};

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
    for (size_t i = 0; i < GES_COUNT_OF(operators); i++) {
        const binary_operator *candidate = &operators[i];
        if (token->kind == candidate->token &&
            (candidate->second == GES_TOKEN_END || token[1].kind == candidate->second)) {
            return at_loop_clause(p) ? NULL : candidate;
        }
    }
    bool names_factor = ges_is_name(token) || (token->kind >= GES_TOKEN_PI && token->kind <= GES_TOKEN_INFINITY);
    return token[-1].kind == GES_TOKEN_NUMBER && !token->after_space && names_factor ? &implied_product : NULL;
}

ges_ast *ges_parse_nested(ges_parser *p, ges_ast *(*parse)(ges_parser *)) {
    if (p->expression_depth == GES_MAX_NESTING) {
        return ges_too_deep(p, ges_token_span(p, p->token), "expressions");
    }
    p->expression_depth++;
    ges_ast *node = parse(p);
    p->expression_depth--;
    return node;
}

static ges_ast *parse_implication(ges_parser *p) {
    return ges_parse_binary(p, GES_PRECEDENCE_IMPLICATION);
}

ges_ast *ges_parse_and_operand(ges_parser *p) {
    return ges_parse_binary(p, GES_PRECEDENCE_EQUALITY);
}

ges_ast *ges_parse_sum(ges_parser *p) {
    return ges_parse_binary(p, GES_PRECEDENCE_SUM);
}

static ges_ast *parse_power(ges_parser *p) {
    uint32_t start = p->token->start;
    bool found = false;
    ges_ast *base = ges_parse_phrase(p, &found);
    if (!found) {
        base = ges_parse_primary(p);
    }
    if (base == NULL) {
        return NULL;
    }
    ges_ast *exponent = NULL;
    if (ges_accept(p, GES_TOKEN_CARET)) {
        exponent = ges_parse_unary(p);
    } else if (ges_accept(p, GES_TOKEN_SQUARE) || ges_accept(p, GES_TOKEN_CUBE)) {
        int64_t power = p->token[-1].kind == GES_TOKEN_SQUARE ? 2 : 3;
        exponent = ges_implied_literal(p, (ges_literal){.kind = GES_LITERAL_INTEGER, .integer = power});
    } else {
        return base;
    }
    return exponent == NULL ? NULL : ges_ast_append(p, ges_ast_operation(p, GES_OP_POWER, start, base), exponent);
}

static ges_ast *parse_prefixed(ges_parser *p) {
    ges_opcode_id op = GES_OP_NOP;
    switch (p->token->kind) {
    case GES_TOKEN_MINUS: op = GES_OP_NEGATE; break;
    case GES_TOKEN_NOT: op = GES_OP_NOT; break;
    case GES_TOKEN_EMPTY: op = GES_OP_IS_EMPTY; break;
    case GES_TOKEN_PARSE: op = GES_OP_PARSE_LITERAL; break;
    default: return parse_power(p);
    }
    uint32_t start = p->token++->start;
    bool strict = op == GES_OP_PARSE_LITERAL && !p->token->after_break && ges_accept(p, GES_TOKEN_STRICT);
    ges_ast *operand = ges_parse_unary(p);
    ges_ast *node = ges_ast_operation(p, op, start, operand);
    if (node != NULL && strict) {
        node->flags |= GES_AST_STRICT;
    }
    return node;
}

ges_ast *ges_parse_unary(ges_parser *p) {
    return ges_parse_nested(p, parse_prefixed);
}

static ges_ast *parse_typed(ges_parser *p, ges_ast_kind kind, uint32_t start, ges_ast *value) {
    ges_type_reference type = {GES_TYPE_FORM_NOTHING, GES_UNIT_NONE, NULL};
    if (!ges_accept(p, GES_TOKEN_NOTHING) && !ges_parse_type(p, &type)) {
        return NULL;
    }
    ges_ast *node = ges_ast_append(p, ges_ast_new(p, kind, start), value);
    if (node != NULL) {
        node->type = type;
    }
    return node;
}

static bool is_or_less_or_more(const ges_token *token) {
    return token->kind == GES_TOKEN_OR && (token[1].kind == GES_TOKEN_LESS || token[1].kind == GES_TOKEN_MORE);
}

/// `is at least 3`, `is less than 3`, `is 3 or more` and plain `is 3`.
static ges_ast *parse_comparison_phrase(ges_parser *p, uint32_t start, ges_ast *value) {
    ges_opcode_id op = GES_OP_EQUAL;
    if (ges_accept_pair(p, GES_TOKEN_AT, GES_TOKEN_LEAST)) {
        op = GES_OP_GREATER_OR_EQUAL;
    } else if (ges_accept_pair(p, GES_TOKEN_AT, GES_TOKEN_MOST)) {
        op = GES_OP_LESS_OR_EQUAL;
    } else if (ges_accept_pair(p, GES_TOKEN_LESS, GES_TOKEN_THAN)) {
        op = GES_OP_LESS;
    } else if (ges_accept_pair(p, GES_TOKEN_MORE, GES_TOKEN_THAN)) {
        op = GES_OP_GREATER;
    } else if (ges_is_name(p->token) && !is_or_less_or_more(p->token + 1) && p->token[1].kind != GES_TOKEN_PERIOD) {
        return ges_ast_append(p, ges_ast_named(p, GES_AST_PREDICATE_TEST, start), value);
    }
    ges_ast *bound = ges_parse_sum(p);
    if (bound == NULL) {
        return NULL;
    }
    if (op == GES_OP_EQUAL && is_or_less_or_more(p->token)) {
        op = p->token[1].kind == GES_TOKEN_LESS ? GES_OP_LESS_OR_EQUAL : GES_OP_GREATER_OR_EQUAL;
        p->token += 2;
    }
    return ges_ast_append(p, ges_ast_operation(p, op, start, value), bound);
}

/// What follows `is` or `is not`.
static ges_ast *parse_test(ges_parser *p, uint32_t start, ges_ast *value) {
    ges_opcode_id op = GES_OP_NOP;
    switch (p->token->kind) {
    case GES_TOKEN_NUMERIC: op = GES_OP_CHECK_NUMERIC; break;
    case GES_TOKEN_INTEGER: op = GES_OP_CHECK_INTEGER; break;
    case GES_TOKEN_FRACTIONAL: op = GES_OP_CHECK_FRACTIONAL; break;
    case GES_TOKEN_EMPTY: op = GES_OP_IS_EMPTY; break;
    default: break;
    }
    if (op != GES_OP_NOP) {
        p->token++;
        return ges_ast_operation(p, op, start, value);
    }
    if (ges_at_extension(p->token)) {
        ges_ast *call = ges_parse_extension_name(p);
        if (call != NULL) {
            call->span.start = start;
            call->flags |= GES_AST_AS_PREDICATE;
        }
        return ges_ast_append(p, call, value);
    }
    if (ges_at(p, GES_TOKEN_NOTHING) || ges_at(p, GES_TOKEN_COLON)) {
        return parse_typed(p, GES_AST_TYPE_TEST, start, value);
    }
    if (ges_at(p, GES_TOKEN_BETWEEN)) {
        ges_ast *node = ges_ast_append(p, ges_ast_new(p, GES_AST_BETWEEN, start), value);
        node = ges_ast_append_after(p, node, GES_TOKEN_BETWEEN, ges_parse_sum);
        return ges_ast_append_after(p, node, GES_TOKEN_AND, ges_parse_sum);
    }
    return parse_comparison_phrase(p, start, value);
}

/// Reads an operator and whatever it takes on its right.
static ges_ast *apply(ges_parser *p, const binary_operator *operator, uint32_t start, ges_ast *left) {
    p->token += (operator->token != GES_TOKEN_END) + (operator->second != GES_TOKEN_END);
    ges_opcode_id op = operator->op;
    if (op == GES_OP_CAST) {
        return parse_typed(p, GES_AST_CAST, start, left);
    }
    if (op == GES_OP_HAS_VALUE) {
        return ges_expect_token(p, GES_TOKEN_VALUE) ? ges_ast_operation(p, op, start, left) : NULL;
    }
    bool negated = operator->token == GES_TOKEN_NOT_IN;
    ges_ast *node = NULL;
    if (op == GES_OP_CHECK_TYPE) {
        negated = ges_accept(p, GES_TOKEN_NOT);
        node = parse_test(p, start, left);
    } else {
        if (operator->token == GES_TOKEN_IN && ges_accept_pair(p, GES_TOKEN_VALUES, GES_TOKEN_OF)) {
            op = GES_OP_CONTAINS_VALUE;
        }
        ges_ast *right = op == GES_OP_IMPLIES ? ges_parse_nested(p, parse_implication)
                                              : ges_parse_binary(p, (ges_precedence)(operator->precedence + 1));
        node = right == NULL ? NULL : ges_ast_append(p, ges_ast_operation(p, op, start, left), right);
    }
    return negated ? ges_ast_operation(p, GES_OP_NOT, start, node) : node;
}

ges_ast *ges_parse_binary(ges_parser *p, ges_precedence loosest) {
    uint32_t start = p->token->start;
    ges_ast *node = ges_parse_unary(p);
    // After `as :Number` or `has value` nothing was read on the right, but a tighter operator still cannot follow.
    ges_precedence tightest = GES_PRECEDENCE_PRODUCT;
    while (node != NULL) {
        const binary_operator *operator= next_operator(p);
        if (operator== NULL || operator->precedence<loosest || operator->precedence> tightest) {
            break;
        }
        tightest = operator->precedence;
        node = apply(p, operator, start, node);
    }
    return node;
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

/// Appends one branch. `value` is its value if that has been read already.
static ges_ast *append_branch(ges_parser *p, ges_ast *choice, bool value_first, ges_ast *value) {
    if (!value_first) {
        choice = ges_ast_append_after(p, choice, GES_TOKEN_WHEN, parse_implication);
        return ges_ast_append_after(p, choice, GES_TOKEN_THEN, parse_implication);
    }
    if (value == NULL) {
        value = parse_implication(p);
    }
    return value == NULL ? NULL
                         : ges_ast_append(p, ges_ast_append_after(p, choice, GES_TOKEN_WHEN, parse_implication), value);
}

ges_ast *ges_parse_expression(ges_parser *p) {
    uint32_t start = p->token->start;
    bool value_first = !ges_at(p, GES_TOKEN_WHEN);
    ges_ast *value = NULL;
    if (value_first) {
        value = parse_implication(p);
        if (value == NULL || !ges_at(p, GES_TOKEN_WHEN) ||
            (ges_starts_line(p, p->token) && opens_statement(p->token))) {
            return value;
        }
    }
    ges_ast *choice = append_branch(p, ges_ast_new(p, GES_AST_CHOICE, start), value_first, value);
    while (choice != NULL && ges_accept(p, GES_TOKEN_COMMA) && !ges_at(p, GES_TOKEN_OTHERWISE)) {
        ges_accept(p, GES_TOKEN_OR);
        choice = append_branch(p, choice, value_first, NULL);
    }
    return ges_ast_append_after(p, choice, GES_TOKEN_OTHERWISE, parse_implication);
}

ges_ast *ges_parse_juxtaposed(ges_parser *p) {
    bool outer = p->phrase.juxtaposed;
    p->phrase.juxtaposed = true;
    ges_ast *node = ges_parse_expression(p);
    p->phrase.juxtaposed = outer;
    return node;
}
