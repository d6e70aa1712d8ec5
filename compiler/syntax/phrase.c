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

static bool parse_unary_intrinsic(ges_parser *p, const unary_intrinsic *intrinsic, const ges_token *operand) {
    ges_cst *node = ges_cst_begin(p, GES_NODE_INTRINSIC);
    node->op = intrinsic->op;
    p->token = operand;
    // As in a call, parentheses end the operand and are no level of their own: `floor(x) ^ 2` squares the floor.
    if (!(ges_at(p, GES_TOKEN_OPEN_PAREN) ? ges_parse_primary(p) : ges_parse_unary(p))) {
        return false;
    }
    node->levels = node->last->kind != GES_NODE_PARENTHESES;
    return ges_cst_end(p);
}

/// A wrong arity leaves the opcode Nop, for lowering to report.
static bool parse_navigation(ges_parser *p, size_t row, const ges_token *arguments) {
    ges_cst *node = ges_cst_begin(p, GES_NODE_BUILT_IN_CALL);
    p->token = arguments;
    if (!ges_parse_bracketed(p, ges_parse_expression)) {
        return false;
    }
    size_t arity = 0;
    for (const ges_cst *argument = node->first; argument != NULL; argument = argument->next) {
        arity++;
    }
    node->form = (uint8_t)row;
    node->op = arity <= MAX_NAVIGATION_ARITY ? navigation_intrinsics[row].ops[arity] : GES_OP_NOP;
    return ges_cst_end(p);
}

const char *ges_built_in_usage(const ges_cst *call) {
    return navigation_intrinsics[call->form].usage;
}

static bool parse_clamp(ges_parser *p) {
    ges_cst_begin(p, GES_NODE_INTRINSIC)->op = GES_OP_CLAMP;
    return ges_parse_after(p, GES_TOKEN_CLAMP, ges_parse_unary) &&
           ges_parse_after(p, GES_TOKEN_BETWEEN, ges_parse_and_operand) &&
           ges_parse_after(p, GES_TOKEN_AND, ges_parse_and_operand) && ges_cst_end(p);
}

static bool parse_extremum(ges_parser *p) {
    ges_cst_begin(p, GES_NODE_EXTREMUM)->op = ges_at(p, GES_TOKEN_MIN) ? GES_OP_MIN : GES_OP_MAX;
    p->token += 2;
    return ges_parse_all(p, GES_TOKEN_AND, ges_parse_and_operand) && ges_cst_end(p);
}

bool ges_parse_range(ges_parser *p) {
    ges_cst_begin(p, GES_NODE_RANGE);
    if (!ges_parse_after(p, GES_TOKEN_FROM, ges_parse_expression) ||
        !ges_parse_after(p, GES_TOKEN_TO, ges_parse_expression)) {
        return false;
    }
    bool steps = ges_at(p, GES_TOKEN_STEP) && (!ges_starts_line(p, p->token) || ges_starts_operand(p, p->token + 1));
    return (!steps || ges_parse_after(p, GES_TOKEN_STEP, ges_parse_expression)) && ges_cst_end(p);
}

static bool parse_random(ges_parser *p) {
    bool seeded = p->token[1].kind == GES_TOKEN_WITH;
    ges_cst_begin(p, seeded ? GES_NODE_SEEDED : GES_NODE_RANDOM);
    p->token += seeded || p->token[1].kind == GES_TOKEN_FROM ? 2 : 1;
    if (seeded) {
        return ges_parse_juxtaposed(p, ges_parse_expression) && ges_parse_expression(p) && ges_cst_end(p);
    }
    return ges_parse_sum(p) && ges_parse_after(p, GES_TOKEN_TO, ges_parse_sum) && ges_cst_end(p);
}

int64_t ges_read_sides(const ges_token *token) {
    const ges_atom *word = ges_is_name(token) ? token->atom : NULL;
    if (word == NULL || word->text[0] != 'd' || strspn(word->text + 1, "0123456789") != word->length - 1) {
        return 0;
    }
    ges_scanned_number sides = ges_parse_number(word->text + 1, word->length - 1);
    return sides.kind == GES_SCANNED_INTEGER && sides.integer <= INT32_MAX ? sides.integer : 0;
}

/// The `d6` of `3d6`, which the lexer reads as one word, or `d 6`.
static bool parse_sides(ges_parser *p) {
    if (ges_is_name(p->token) && ges_atom_is(p->token->atom, "d")) {
        p->token++;
        return ges_parse_count(p, INT32_MAX);
    }
    if (ges_read_sides(p->token) == 0) {
        return ges_expected(p, "'d' and a positive number of sides, as in '3d6',");
    }
    p->token++;
    return true;
}

static bool parse_dice_roll(ges_parser *p) {
    if (!ges_at_pair(p, GES_TOKEN_ROLL, GES_TOKEN_DICE)) {
        return ges_expected(p, "an expression, such as 'roll dice 3d6',");
    }
    // The roll and its numbers are one level.
    ges_cst_begin(p, GES_NODE_DICE_ROLL)->levels = 0;
    p->token += 2;
    if (ges_starts_line(p, p->token)) {
        uint32_t end = p->token[-1].end;
        ges_complain(p->c, GES_CODE_PARSE_SYNTAX, (ges_source_span){p->source, end, end},
                     "Expected dice such as '3d6' but found the end of the line.");
        return false;
    }
    return ges_parse_count(p, INT32_MAX) && parse_sides(p) && ges_cst_end(p);
}

static bool parse_delay(ges_parser *p) {
    return ges_parse_juxtaposed(p, ges_parse_expression);
}

static bool parse_timer_name(ges_parser *p) {
    return ges_parse_juxtaposed(p, ges_parse_unary);
}

/// `after delay`, with or without a name, or `every period` with one.
static bool parse_timing(ges_parser *p) {
    bool repeats = ges_at(p, GES_TOKEN_EVERY);
    if (!ges_parse_clause(p, p->token->kind, parse_delay)) {
        return false;
    }
    // Without a name after it, `named` is a binding that holds the message.
    bool is_named = repeats || (ges_at(p, GES_TOKEN_NAMED) && ges_starts_operand(p, p->token + 1));
    return !is_named || ges_parse_clause(p, GES_TOKEN_NAMED, parse_timer_name);
}

static bool parse_cancel(ges_parser *p) {
    ges_cst_begin(p, GES_NODE_CANCEL);
    p->token++;
    return (ges_accept(p, GES_TOKEN_NAMED) || ges_accept(p, GES_TOKEN_ALL) || ges_parse_unary(p)) && ges_cst_end(p);
}

bool ges_parse_send(ges_parser *p, bool statement) {
    ges_cst *node = ges_cst_begin(p, GES_NODE_SEND);
    p->token++;
    bool timed = (ges_at(p, GES_TOKEN_AFTER) || ges_at(p, GES_TOKEN_EVERY)) && ges_starts_operand(p, p->token + 1);
    node->levels = timed || !statement;
    ges_reader *parse_operand = node->levels == 0 ? ges_parse_expression : ges_parse_unary;
    if ((timed && !parse_timing(p)) || !(ges_at(p, GES_TOKEN_UPPER_NAME) ? ges_parse_message(p) : parse_operand(p))) {
        return false;
    }
    if (ges_at(p, GES_TOKEN_WITH)) {
        ges_cst_begin(p, GES_NODE_CLAUSE);
        p->token++;
        if (!ges_parse_all(p, GES_TOKEN_COMMA, parse_operand) || !ges_cst_end(p)) {
            return false;
        }
    }
    return ges_cst_end(p);
}

static bool parse_intrinsic(ges_parser *p) {
    for (size_t i = 0; i < GES_COUNT_OF(unary_intrinsics); i++) {
        const ges_token *operand = after_words(p, unary_intrinsics[i].words);
        if (operand != NULL && (!ges_at(p, GES_TOKEN_CHANCE) || ges_starts_bare_argument(p, operand))) {
            return parse_unary_intrinsic(p, &unary_intrinsics[i], operand);
        }
    }
    for (size_t i = 0; i < GES_COUNT_OF(navigation_intrinsics); i++) {
        const ges_token *arguments = after_words(p, navigation_intrinsics[i].words);
        if (arguments != NULL && arguments->kind == GES_TOKEN_OPEN_PAREN && !ges_starts_line(p, arguments)) {
            return parse_navigation(p, i, arguments) && ges_parse_suffixes(p);
        }
    }
    return ges_parse_primary(p);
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

bool ges_parse_phrase(ges_parser *p) {
    const ges_token *next = p->token + 1;
    switch (p->token->kind) {
    case GES_TOKEN_EMIT:
    case GES_TOKEN_PUBLISH: return ges_parse_send(p, false);
    case GES_TOKEN_CANCEL: return parse_cancel(p);
    case GES_TOKEN_ROLL:
        // A binding may be called `roll`, as long as it is read with a suffix.
        return next->kind != GES_TOKEN_OPEN_BRACKET && next->kind != GES_TOKEN_PERIOD
                   ? parse_dice_roll(p) && ges_parse_suffixes(p)
                   : ges_parse_primary(p);
    case GES_TOKEN_CLAMP: return ges_starts_operand(p, next) ? parse_clamp(p) : ges_parse_primary(p);
    case GES_TOKEN_FROM: return ges_starts_operand(p, next) ? ges_parse_range(p) : ges_parse_primary(p);
    case GES_TOKEN_RANDOM:
        return next->kind == GES_TOKEN_WITH || next->kind == GES_TOKEN_FROM || ges_starts_operand(p, next)
                   ? parse_random(p)
                   : ges_parse_primary(p);
    case GES_TOKEN_MIN:
    case GES_TOKEN_MAX: return next->kind == GES_TOKEN_OF ? parse_extremum(p) : ges_parse_primary(p);
    case GES_TOKEN_SERIES:
        return next->kind == GES_TOKEN_FIBONACCI || next->kind == GES_TOKEN_FACTORIAL
                   ? ges_take_node(p, GES_NODE_SERIES, 2) && ges_parse_suffixes(p)
                   : ges_parse_primary(p);
    default: return p->token->kind >= GES_TOKEN_FIRST_INTRINSIC ? parse_intrinsic(p) : ges_parse_primary(p);
    }
}
