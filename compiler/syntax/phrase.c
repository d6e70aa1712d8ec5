// Expressions that start with a word: intrinsics, ranges, random draws and sends. Most of these words are ordinary
// names unless the rest of their phrase follows.
#include "syntax/parser.h"

#include <string.h>

#include "base/number_text.h"

#define MAX_NAVIGATION_ARITY 6

typedef struct unary_intrinsic {
    ges_token_kind words[3];
    ges_opcode_id op;
} unary_intrinsic;

static const unary_intrinsic unary_intrinsics[] = {
    {{GES_TOKEN_ABS}, GES_OP_ABS},
    {{GES_TOKEN_LN}, GES_OP_LOG_N},
    {{GES_TOKEN_EXP}, GES_OP_EXP},
    {{GES_TOKEN_SQRT}, GES_OP_POWER},
    {{GES_TOKEN_CBRT}, GES_OP_POWER},
    {{GES_TOKEN_CHANCE}, GES_OP_CHANCE},
    {{GES_TOKEN_FLOOR}, GES_OP_FLOOR},
    {{GES_TOKEN_CEIL}, GES_OP_CEIL},
    {{GES_TOKEN_TRUNCATE}, GES_OP_TRUNCATE},
    {{GES_TOKEN_ROUND, GES_TOKEN_HALF, GES_TOKEN_EVEN}, GES_OP_ROUND_HALF_EVEN},
    {{GES_TOKEN_ROUND, GES_TOKEN_HALF, GES_TOKEN_UP}, GES_OP_ROUND_HALF_UP},
    {{GES_TOKEN_ROUND, GES_TOKEN_HALF, GES_TOKEN_DOWN}, GES_OP_ROUND_HALF_DOWN},
    {{GES_TOKEN_RAD}, GES_OP_DEGREE_TO_RADIANS},
    {{GES_TOKEN_DEG}, GES_OP_DEGREE_FROM_RADIANS},
    {{GES_TOKEN_WRAP, GES_TOKEN_DEGREE}, GES_OP_WRAP_DEGREE},
    {{GES_TOKEN_SIN}, GES_OP_SIN},
    {{GES_TOKEN_COS}, GES_OP_COS},
    {{GES_TOKEN_TAN}, GES_OP_TAN},
    {{GES_TOKEN_ASIN}, GES_OP_ASIN},
    {{GES_TOKEN_ACOS}, GES_OP_ACOS},
    {{GES_TOKEN_ATAN}, GES_OP_ATAN},
};

typedef struct navigation_intrinsic {
    ges_token_kind words[3];
    const char *usage;
    uint8_t ops[MAX_NAVIGATION_ARITY + 1]; ///< By arity.
} navigation_intrinsic;

static const navigation_intrinsic navigation_intrinsics[] = {
    {{GES_TOKEN_ATAN2}, "2 arguments for 'atan2'", {[2] = GES_OP_ATAN2}},
    {{GES_TOKEN_HYPOT}, "2 or 3 arguments for 'hypot'", {[2] = GES_OP_HYPOT_2D, [3] = GES_OP_HYPOT_3D}},
    {{GES_TOKEN_DISTANCE, GES_TOKEN_SQUARED},
     "2, 4 or 6 arguments for 'distance squared'",
     {[2] = GES_OP_DISTANCE_SQUARED, [4] = GES_OP_DISTANCE_SQUARED_2D, [6] = GES_OP_DISTANCE_SQUARED_3D}},
    {{GES_TOKEN_DISTANCE},
     "2, 4 or 6 arguments for 'distance'",
     {[2] = GES_OP_DISTANCE, [4] = GES_OP_DISTANCE_2D, [6] = GES_OP_DISTANCE_3D}},
    {{GES_TOKEN_LENGTH, GES_TOKEN_SQUARED},
     "1, 2 or 3 arguments for 'length squared'",
     {[1] = GES_OP_LENGTH_SQUARED, [2] = GES_OP_LENGTH_SQUARED_2D, [3] = GES_OP_LENGTH_SQUARED_3D}},
    {{GES_TOKEN_NORMALIZE},
     "1, 2 or 3 arguments for 'normalize'",
     {[1] = GES_OP_NORMALIZE, [2] = GES_OP_NORMALIZE_2D, [3] = GES_OP_NORMALIZE_3D}},
    {{GES_TOKEN_DOT}, "2, 4 or 6 arguments for 'dot'", {[2] = GES_OP_DOT, [4] = GES_OP_DOT_2D, [6] = GES_OP_DOT_3D}},
    {{GES_TOKEN_CROSS},
     "2, 4 or 6 arguments for 'cross'",
     {[2] = GES_OP_CROSS, [4] = GES_OP_CROSS_2D, [6] = GES_OP_CROSS_3D}},
    {{GES_TOKEN_ANGLE, GES_TOKEN_BETWEEN},
     "2, 4 or 6 arguments for 'angle between'",
     {[2] = GES_OP_ANGLE_BETWEEN, [4] = GES_OP_ANGLE_BETWEEN_2D, [6] = GES_OP_ANGLE_BETWEEN_3D}},
};

/// The token after `words` if they come next, or null.
static const ges_token *after_words(const ges_parser *p, const ges_token_kind words[3]) {
    const ges_token *token = p->token;
    for (int i = 0; i < 3 && words[i] != GES_TOKEN_END; i++, token++) {
        if (token->kind != words[i]) {
            return NULL;
        }
    }
    return token;
}

static ges_ast *parse_unary_intrinsic(ges_parser *p, const unary_intrinsic *intrinsic, const ges_token *operand) {
    uint32_t start = p->token->start;
    p->token = operand;
    // As in a call, parentheses end the operand and are no level of their own: `floor(x) ^ 2` squares the floor.
    bool call = ges_at(p, GES_TOKEN_OPEN_PAREN);
    ges_ast *value = call ? ges_parse_primary(p) : ges_parse_unary(p);
    if (call && value != NULL && (value->flags & GES_AST_PARENTHESIZED) != 0) {
        value->depth--;
    }
    ges_ast *node = ges_ast_operation(p, intrinsic->op, start, value);
    if (intrinsic->op != GES_OP_POWER) {
        return node;
    }
    double exponent = intrinsic->words[0] == GES_TOKEN_SQRT ? 0.5 : 1.0 / 3.0;
    return ges_ast_append(p, node, ges_implied_literal(p, (ges_literal){.kind = GES_LITERAL_FLOAT, .real = exponent}));
}

/// A wrong arity leaves the opcode Nop, and the usage as the name for lowering to report.
static ges_ast *parse_navigation(ges_parser *p, const navigation_intrinsic *intrinsic, const ges_token *arguments) {
    uint32_t start = p->token->start;
    p->token = arguments;
    ges_ast *node = ges_ast_append_bracketed(p, ges_ast_new(p, GES_AST_OPERATION, start), ges_parse_expression);
    if (node != NULL) {
        node->op = node->count <= MAX_NAVIGATION_ARITY ? intrinsic->ops[node->count] : GES_OP_NOP;
        node->name = ges_atom_of_string(p->c, intrinsic->usage);
    }
    return node;
}

static ges_ast *parse_clamp(ges_parser *p) {
    uint32_t start = p->token++->start;
    ges_ast *value = ges_parse_unary(p);
    ges_ast *node = ges_ast_operation(p, GES_OP_CLAMP, start, value);
    node = ges_ast_append_after(p, node, GES_TOKEN_BETWEEN, ges_parse_and_operand);
    return ges_ast_append_after(p, node, GES_TOKEN_AND, ges_parse_and_operand);
}

static ges_ast *parse_extremum(ges_parser *p) {
    const ges_token *word = p->token;
    p->token += 2;
    ges_ast *node = ges_ast_new(p, GES_AST_EXTREMUM, word->start);
    if (node != NULL) {
        node->op = word->kind == GES_TOKEN_MIN ? GES_OP_MIN : GES_OP_MAX;
    }
    return ges_ast_append_all(p, node, GES_TOKEN_AND, ges_parse_and_operand);
}

static ges_ast *parse_series(ges_parser *p) {
    const ges_token *word = p->token;
    p->token += 2;
    ges_ast *node = ges_ast_new(p, GES_AST_SERIES, word->start);
    if (node != NULL) {
        node->immediate =
            word[1].kind == GES_TOKEN_FIBONACCI ? GES_SERIES_OPERAND_FIBONACCI : GES_SERIES_OPERAND_FACTORIAL;
    }
    return node;
}

ges_ast *ges_parse_range(ges_parser *p) {
    ges_ast *node = ges_ast_new(p, GES_AST_RANGE, p->token->start);
    node = ges_ast_append_after(p, node, GES_TOKEN_FROM, ges_parse_expression);
    node = ges_ast_append_after(p, node, GES_TOKEN_TO, ges_parse_expression);
    if (ges_at(p, GES_TOKEN_STEP) && (!ges_starts_line(p, p->token) || ges_starts_operand(p, p->token + 1))) {
        node = ges_ast_append_after(p, node, GES_TOKEN_STEP, ges_parse_expression);
    }
    return node;
}

static ges_ast *parse_random(ges_parser *p) {
    uint32_t start = p->token++->start;
    if (ges_at(p, GES_TOKEN_WITH)) {
        ges_ast *node =
            ges_ast_append_after(p, ges_ast_new(p, GES_AST_SEEDED, start), GES_TOKEN_WITH, ges_parse_juxtaposed);
        return node == NULL ? NULL : ges_ast_append(p, node, ges_parse_expression(p));
    }
    ges_accept(p, GES_TOKEN_FROM);
    ges_ast *lower = ges_parse_sum(p);
    ges_ast *node = ges_ast_append(p, ges_ast_new(p, GES_AST_RANDOM, start), lower);
    return ges_ast_append_after(p, node, GES_TOKEN_TO, ges_parse_sum);
}

/// The `d6` of `3d6`, which the lexer reads as one word, or `d 6`.
static ges_ast *parse_sides(ges_parser *p) {
    const ges_atom *word = ges_is_name(p->token) ? p->token->atom : NULL;
    if (word != NULL && strcmp(word->text, "d") == 0) {
        p->token++;
        return ges_parse_count(p, INT32_MAX);
    }
    if (word != NULL && word->text[0] == 'd' && strspn(word->text + 1, "0123456789") == word->length - 1) {
        ges_scanned_number sides = ges_parse_number(word->text + 1, word->length - 1);
        if (sides.kind == GES_SCANNED_INTEGER && sides.integer > 0 && sides.integer <= INT32_MAX) {
            p->token++;
            return ges_implied_literal(p, (ges_literal){.kind = GES_LITERAL_INTEGER, .integer = sides.integer});
        }
    }
    return ges_expected(p, "'d' and a positive number of sides, as in '3d6',");
}

static ges_ast *parse_dice_roll(ges_parser *p) {
    uint32_t start = p->token->start;
    if (!ges_accept_pair(p, GES_TOKEN_ROLL, GES_TOKEN_DICE)) {
        return ges_expected(p, "an expression, such as 'roll dice 3d6',");
    }
    if (ges_starts_line(p, p->token)) {
        uint32_t end = p->token[-1].end;
        return ges_syntax_error(p, (ges_source_span){p->source, end, end},
                                "Expected dice such as '3d6' but found the end of the line.");
    }
    ges_ast *count = ges_parse_count(p, INT32_MAX);
    ges_ast *sides = count == NULL ? NULL : parse_sides(p);
    ges_ast *node = ges_ast_append(p, ges_ast_append(p, ges_ast_new(p, GES_AST_DICE_ROLL, start), count), sides);
    if (node != NULL) {
        node->depth = 1;
    }
    return node;
}

/// The message follows it directly.
static ges_ast *parse_timer_name(ges_parser *p) {
    bool outer = p->phrase.juxtaposed;
    p->phrase.juxtaposed = true;
    ges_ast *node = ges_parse_unary(p);
    p->phrase.juxtaposed = outer;
    return node;
}

/// `after delay`, with or without a name, or `every period` with one.
static ges_ast *append_timing(ges_parser *p, ges_ast *send) {
    bool repeats = ges_at(p, GES_TOKEN_EVERY);
    send->flags |= GES_AST_DELAYED;
    send->immediate = repeats ? GES_FLAG_REPEAT : 0;
    send = ges_ast_append_after(p, send, p->token->kind, ges_parse_juxtaposed);
    // Without a name after it, `named` is a binding that holds the message.
    bool is_named = repeats || (ges_at(p, GES_TOKEN_NAMED) && ges_starts_operand(p, p->token + 1));
    return send != NULL && is_named ? ges_ast_append_after(p, send, GES_TOKEN_NAMED, parse_timer_name) : send;
}

static ges_ast *parse_cancel(ges_parser *p) {
    uint32_t start = p->token++->start;
    int mode = ges_accept(p, GES_TOKEN_NAMED) ? GES_CANCEL_NAMED
               : ges_accept(p, GES_TOKEN_ALL) ? GES_CANCEL_ALL
                                              : GES_CANCEL_ONE;
    ges_ast *node = ges_ast_new(p, GES_AST_CANCEL, start);
    if (node == NULL) {
        return NULL;
    }
    node->immediate = mode;
    return mode == GES_CANCEL_ONE ? ges_ast_append(p, node, ges_parse_unary(p)) : node;
}

ges_ast *ges_parse_send(ges_parser *p, bool statement) {
    const ges_token *verb = p->token++;
    ges_ast *node = ges_ast_new(p, GES_AST_SEND, verb->start);
    ges_ast *tags = ges_ast_new(p, GES_AST_GROUP, verb->start);
    if (node == NULL || tags == NULL) {
        return NULL;
    }
    node->flags = verb->kind == GES_TOKEN_PUBLISH ? GES_AST_PUBLISH : 0;
    if ((ges_at(p, GES_TOKEN_AFTER) || ges_at(p, GES_TOKEN_EVERY)) && ges_starts_operand(p, p->token + 1)) {
        statement = false;
        if (append_timing(p, node) == NULL) {
            return NULL;
        }
    }
    node->flags |= statement ? GES_AST_NO_RESULT : 0;
    ges_ast *(*parse_operand)(ges_parser *) = statement ? ges_parse_expression : ges_parse_unary;
    ges_ast *message = ges_at(p, GES_TOKEN_UPPER_NAME) ? ges_parse_message(p) : parse_operand(p);
    if (message != NULL && ges_accept(p, GES_TOKEN_WITH)) {
        tags = ges_ast_append_all(p, tags, GES_TOKEN_COMMA, parse_operand);
    }
    return message == NULL ? NULL : ges_ast_append(p, ges_ast_append(p, node, tags), message);
}

static ges_ast *parse_intrinsic(ges_parser *p, bool *found) {
    for (size_t i = 0; i < GES_COUNT_OF(unary_intrinsics); i++) {
        const ges_token *operand = after_words(p, unary_intrinsics[i].words);
        if (operand != NULL && (!ges_at(p, GES_TOKEN_CHANCE) || ges_starts_bare_argument(p, operand))) {
            return parse_unary_intrinsic(p, &unary_intrinsics[i], operand);
        }
    }
    for (size_t i = 0; i < GES_COUNT_OF(navigation_intrinsics); i++) {
        const ges_token *arguments = after_words(p, navigation_intrinsics[i].words);
        if (arguments != NULL && arguments->kind == GES_TOKEN_OPEN_PAREN && !ges_starts_line(p, arguments)) {
            return ges_parse_suffixes(p, parse_navigation(p, &navigation_intrinsics[i], arguments));
        }
    }
    *found = false;
    return NULL;
}

bool ges_is_phrase_word(const ges_token *token) {
    for (size_t i = 0; i < GES_COUNT_OF(navigation_intrinsics); i++) {
        if (navigation_intrinsics[i].words[0] == token->kind && navigation_intrinsics[i].words[1] == GES_TOKEN_END) {
            return true;
        }
    }
    return token->kind == GES_TOKEN_CHANCE || token->kind == GES_TOKEN_CLAMP || token->kind == GES_TOKEN_FROM ||
           token->kind == GES_TOKEN_RANDOM || token->kind == GES_TOKEN_ROLL;
}

ges_ast *ges_parse_phrase(ges_parser *p, bool *found) {
    const ges_token *next = ges_peek(p, 1);
    *found = true;
    switch (p->token->kind) {
    case GES_TOKEN_EMIT:
    case GES_TOKEN_PUBLISH: return ges_parse_send(p, false);
    case GES_TOKEN_CANCEL: return parse_cancel(p);
    case GES_TOKEN_ROLL:
        // A binding may be called `roll`, as long as it is read with a suffix.
        if (next->kind != GES_TOKEN_OPEN_BRACKET && next->kind != GES_TOKEN_PERIOD) {
            return ges_parse_suffixes(p, parse_dice_roll(p));
        }
        break;
    case GES_TOKEN_CLAMP:
        if (ges_starts_operand(p, next)) {
            return parse_clamp(p);
        }
        break;
    case GES_TOKEN_FROM:
        if (ges_starts_operand(p, next)) {
            return ges_parse_range(p);
        }
        break;
    case GES_TOKEN_RANDOM:
        if (next->kind == GES_TOKEN_WITH || next->kind == GES_TOKEN_FROM || ges_starts_operand(p, next)) {
            return parse_random(p);
        }
        break;
    case GES_TOKEN_MIN:
    case GES_TOKEN_MAX:
        if (next->kind == GES_TOKEN_OF) {
            return parse_extremum(p);
        }
        break;
    case GES_TOKEN_SERIES:
        if (next->kind == GES_TOKEN_FIBONACCI || next->kind == GES_TOKEN_FACTORIAL) {
            return ges_parse_suffixes(p, parse_series(p));
        }
        break;
    default:
        if (p->token->kind >= GES_TOKEN_FIRST_INTRINSIC) {
            return parse_intrinsic(p, found);
        }
        break;
    }
    *found = false;
    return NULL;
}
