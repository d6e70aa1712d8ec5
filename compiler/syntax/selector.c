// Suffixes: members, lookups and collection selectors.
#include "syntax/parser.h"

static bool parse_lambda(ges_parser *p, ges_token_kind word) {
    ges_cst_begin(p, GES_NODE_LAMBDA);
    return ges_parse_binders(p) && ges_parse_after(p, word, ges_parse_expression) &&
           (word != GES_TOKEN_BY || !ges_accept(p, GES_TOKEN_ARROW) || ges_parse_expression(p)) && ges_cst_end(p);
}

static bool alone(ges_parser *p) {
    (void)p;
    return true;
}

static bool parse_condition(ges_parser *p) {
    return parse_lambda(p, GES_TOKEN_WHERE);
}

static bool parse_projection(ges_parser *p) {
    return parse_lambda(p, GES_TOKEN_ARROW);
}

static bool parse_map(ges_parser *p) {
    return parse_lambda(p, GES_TOKEN_BY);
}

static bool parse_optional_condition(ges_parser *p) {
    return !ges_is_name(p->token) || parse_condition(p);
}

static bool parse_optional_projection(ges_parser *p) {
    return !ges_is_name(p->token) || parse_projection(p);
}

static bool parse_key(ges_parser *p) {
    return ges_parse_after(p, GES_TOKEN_BY, parse_projection);
}

static bool parse_direction(ges_parser *p) {
    static const ges_token_kind directions[] = {GES_TOKEN_ASCENDING, GES_TOKEN_DESCENDING, GES_TOKEN_END};
    return ges_accept(p, GES_TOKEN_ASCENDING) || ges_accept(p, GES_TOKEN_DESCENDING) ||
           ges_expected_word(p, "'ascending' or 'descending'", directions);
}

static bool parse_order(ges_parser *p) {
    return parse_key(p) && parse_direction(p);
}

static bool parse_distinct(ges_parser *p) {
    return !ges_at(p, GES_TOKEN_BY) || parse_key(p);
}

static bool parse_accumulation(ges_parser *p) {
    bool seeded = p->token[-1].kind == GES_TOKEN_FOLD;
    ges_cst_begin(p, GES_NODE_LAMBDA);
    return ges_parse_binder(p) && (!seeded || ges_parse_after(p, GES_TOKEN_BE, ges_parse_expression)) &&
           ges_parse_after(p, GES_TOKEN_COMMA, ges_parse_binders) &&
           ges_parse_after(p, GES_TOKEN_ARROW, ges_parse_expression) && ges_cst_end(p);
}

static bool parse_contains(ges_parser *p) {
    p->token += (ges_at(p, GES_TOKEN_ANY) || ges_at(p, GES_TOKEN_ALL)) && ges_starts_operand(p, p->token + 1);
    return ges_parse_expression(p);
}

static bool parse_separator(ges_parser *p) {
    bool whitespace = ges_at_pair(p, GES_TOKEN_WHITESPACE, GES_TOKEN_CLOSE_BRACKET) ||
                      ges_at_pair(p, GES_TOKEN_WHITESPACE, GES_TOKEN_COLON);
    p->token += whitespace;
    return whitespace || ges_parse_expression(p);
}

static bool parse_split(ges_parser *p) {
    return ges_parse_after(p, GES_TOKEN_ON, parse_separator);
}

/// Lowering checks that the count fits its instruction.
static bool parse_count(ges_parser *p) {
    return ges_parse_count(p, INT64_MAX);
}

static bool parse_choose(ges_parser *p) {
    if (!parse_count(p)) {
        return false;
    }
    ges_accept_pair(p, GES_TOKEN_AT, GES_TOKEN_RANDOM);
    return (ges_at_pair(p, GES_TOKEN_WEIGHTED, GES_TOKEN_BY) || parse_optional_condition(p)) &&
           (!ges_accept(p, GES_TOKEN_WEIGHTED) || parse_key(p));
}

int ges_pattern_count(ges_token_kind word) {
    static const ges_token_kind words[] = {GES_TOKEN_PAIR, GES_TOKEN_THREE, GES_TOKEN_FOUR,
                                           GES_TOKEN_FIVE, GES_TOKEN_SIX,   GES_TOKEN_SEVEN};
    for (size_t i = 0; i < GES_COUNT_OF(words); i++) {
        if (word == words[i]) {
            return (int)i + 2;
        }
    }
    return 0;
}

static bool parse_pattern(ges_parser *p, const char *wanted) {
    if (ges_accept(p, GES_TOKEN_STRAIGHT) || ges_accept_pair(p, GES_TOKEN_FULL, GES_TOKEN_HOUSE)) {
        return true;
    }
    if (ges_pattern_count(p->token->kind) == 0) {
        return ges_expected(p, wanted);
    }
    if (p->token++->kind == GES_TOKEN_PAIR) {
        return !ges_accept(p, GES_TOKEN_OF) || ges_parse_unary(p);
    }
    return ges_expect_token(p, GES_TOKEN_OF) && (ges_accept_pair(p, GES_TOKEN_A, GES_TOKEN_KIND) || ges_parse_unary(p));
}

static bool parse_slice(ges_parser *p) {
    if (ges_accept(p, GES_TOKEN_FIRST) || ges_accept(p, GES_TOKEN_LAST) || ges_accept(p, GES_TOKEN_HIGHEST) ||
        ges_accept(p, GES_TOKEN_LOWEST)) {
        return parse_count(p);
    }
    return p->token[-1].kind == GES_TOKEN_TAKE
               ? parse_pattern(p, "'first', 'last', 'highest', 'lowest' or a pattern such as 'pair'")
               : ges_expected(p, "'first', 'last', 'highest' or 'lowest'");
}

static bool parse_object_pattern(ges_parser *p);

static bool parse_pattern_value(ges_parser *p) {
    bool nested =
        ges_at(p, GES_TOKEN_OPEN_BRACKET) && ges_is_label_word(p->token + 1) && p->token[2].kind == GES_TOKEN_COLON;
    return nested ? ges_parse_nested(p, parse_object_pattern) : ges_parse_expression(p);
}

static bool parse_pattern_entry(ges_parser *p) {
    return ges_parse_labelled(p, parse_pattern_value);
}

static bool parse_object_pattern(ges_parser *p) {
    ges_cst *pattern = ges_cst_begin(p, GES_NODE_PATTERN);
    if (!ges_parse_bracketed(p, parse_pattern_entry) || !ges_cst_end(p)) {
        return false;
    }
    // A pattern is a level, but one too many is reported at what holds it.
    pattern->depth++;
    return true;
}

static bool parse_has(ges_parser *p) {
    return ges_at(p, GES_TOKEN_OPEN_BRACKET)
               ? parse_object_pattern(p)
               : parse_pattern(p, "a pattern such as 'pair', 'full house' or '[key: value]'");
}

static bool parse_combination(ges_parser *p) {
    const ges_cst *selector = p->open;
    bool has_source = selector->parent->first != selector;
    return ges_parse_all(p, GES_TOKEN_COMMA, ges_parse_expression) &&
           (has_source || selector->first != selector->last || ges_expected(p, "',' and a second source"));
}

static const ges_selector_syntax selectors[] = {
    {GES_TOKEN_FILTER, parse_condition, GES_AST_SELECTOR, GES_SELECTOR_FILTER, GES_OP_NOP},
    {GES_TOKEN_SELECT, parse_projection, GES_AST_SELECTOR, GES_SELECTOR_SELECT, GES_OP_NOP},
    {GES_TOKEN_ANY, parse_condition, GES_AST_SELECTOR, GES_SELECTOR_ANY, GES_OP_NOP},
    {GES_TOKEN_ALL, parse_condition, GES_AST_SELECTOR, GES_SELECTOR_ALL, GES_OP_NOP},
    {GES_TOKEN_COUNT, parse_optional_condition, GES_AST_SELECTOR, GES_SELECTOR_COUNT, GES_OP_COUNT},
    {GES_TOKEN_FIRST, parse_optional_condition, GES_AST_SELECTOR, GES_SELECTOR_FIRST, GES_OP_FIRST},
    {GES_TOKEN_LAST, parse_optional_condition, GES_AST_SELECTOR, GES_SELECTOR_LAST, GES_OP_LAST},
    {GES_TOKEN_SINGLE, parse_optional_condition, GES_AST_SELECTOR, GES_SELECTOR_SINGLE, GES_OP_SINGLE},
    {GES_TOKEN_SUM, parse_optional_projection, GES_AST_SELECTOR, GES_SELECTOR_SUM, GES_OP_NOP},
    {GES_TOKEN_AVERAGE, parse_optional_projection, GES_AST_SELECTOR, GES_SELECTOR_AVERAGE, GES_OP_NOP},
    {GES_TOKEN_MIN, parse_projection, GES_AST_SELECTOR, GES_SELECTOR_EXTREME, GES_OP_LESS},
    {GES_TOKEN_LOWEST, parse_projection, GES_AST_SELECTOR, GES_SELECTOR_EXTREME, GES_OP_LESS},
    {GES_TOKEN_MAX, parse_projection, GES_AST_SELECTOR, GES_SELECTOR_EXTREME, GES_OP_GREATER},
    {GES_TOKEN_HIGHEST, parse_projection, GES_AST_SELECTOR, GES_SELECTOR_EXTREME, GES_OP_GREATER},
    {GES_TOKEN_MAP, parse_map, GES_AST_SELECTOR, GES_SELECTOR_MAP, GES_OP_NOP},
    {GES_TOKEN_DISTINCT, parse_distinct, GES_AST_SELECTOR, GES_SELECTOR_DISTINCT, GES_OP_DISTINCT},
    {GES_TOKEN_GROUP, parse_key, GES_AST_SELECTOR, GES_SELECTOR_GROUP, GES_OP_NOP},
    {GES_TOKEN_ORDER, parse_order, GES_AST_SELECTOR, GES_SELECTOR_ORDER, GES_OP_NOP},
    {GES_TOKEN_FOLD, parse_accumulation, GES_AST_SELECTOR, GES_SELECTOR_FOLD, GES_OP_NOP},
    {GES_TOKEN_REDUCE, parse_accumulation, GES_AST_SELECTOR, GES_SELECTOR_REDUCE, GES_OP_NOP},
    {GES_TOKEN_FOREACH, parse_projection, GES_AST_SELECTOR, GES_SELECTOR_FOREACH, GES_OP_NOP},
    {GES_TOKEN_HAS, parse_has, GES_AST_SELECTOR, GES_SELECTOR_MATCH, GES_OP_HAS_PATTERN},
    {GES_TOKEN_TAKE, parse_slice, GES_AST_OPERATION, 0, GES_OP_TAKE_PATTERN},
    {GES_TOKEN_DROP, parse_slice, GES_AST_OPERATION, 0, GES_OP_NOP},
    {GES_TOKEN_DRAW, parse_count, GES_AST_OPERATION, 0, GES_OP_NOP},
    {GES_TOKEN_CHOOSE, parse_choose, GES_AST_OPERATION, 0, GES_OP_NOP},
    {GES_TOKEN_SORT, parse_direction, GES_AST_OPERATION, 0, GES_OP_NOP},
    {GES_TOKEN_TERM, ges_parse_expression, GES_AST_OPERATION, 0, GES_OP_TERM},
    {GES_TOKEN_CONTAINS, parse_contains, GES_AST_OPERATION, 0, GES_OP_CONTAINS},
    {GES_TOKEN_SPLIT, parse_split, GES_AST_OPERATION, 0, GES_OP_SPLIT_TEXT},
    {GES_TOKEN_SHUFFLE, alone, GES_AST_OPERATION, 0, GES_OP_SHUFFLE},
    {GES_TOKEN_REVERSE, alone, GES_AST_OPERATION, 0, GES_OP_REVERSE},
    {GES_TOKEN_KEYS, alone, GES_AST_OPERATION, 0, GES_OP_KEYS_OF_MAP},
    {GES_TOKEN_VALUES, alone, GES_AST_OPERATION, 0, GES_OP_VALUES_OF_MAP},
    {GES_TOKEN_ENTRIES, alone, GES_AST_OPERATION, 0, GES_OP_ENTRIES_OF_MAP},
    {GES_TOKEN_CARTESIAN, parse_combination, GES_AST_COMBINED, GES_ITERATOR_CARTESIAN, GES_OP_NOP},
    {GES_TOKEN_LOCKSTEP, parse_combination, GES_AST_COMBINED, GES_ITERATOR_LOCKSTEP, GES_OP_NOP},
    {GES_TOKEN_ZIP, parse_combination, GES_AST_COMBINED, GES_ITERATOR_LOCKSTEP, GES_OP_NOP},
    {GES_TOKEN_UNION, parse_combination, GES_AST_COMBINED, GES_ITERATOR_UNION, GES_OP_UNION},
    {GES_TOKEN_INTERSECT, parse_combination, GES_AST_COMBINED, GES_ITERATOR_INTERSECT, GES_OP_INTERSECT},
    {GES_TOKEN_DIFFERENCE, parse_combination, GES_AST_COMBINED, GES_ITERATOR_DIFFERENCE, GES_OP_SUBTRACT},
};

const ges_selector_syntax *ges_find_selector(const ges_token *word) {
    for (size_t i = 0; i < GES_COUNT_OF(selectors); i++) {
        if (selectors[i].word == word->kind) {
            return &selectors[i];
        }
    }
    return NULL;
}

static bool at_selector(const ges_token *token) {
    return token->kind == GES_TOKEN_COLON && token[1].is_word && !token[1].after_space && !ges_at_extension(token);
}

bool ges_at_combined_source(const ges_token *bracket) {
    const ges_selector_syntax *syntax = at_selector(bracket + 1) ? ges_find_selector(bracket + 2) : NULL;
    return syntax != NULL && syntax->kind == GES_AST_COMBINED;
}

static bool unknown_selector(ges_parser *p) {
    ges_token_kind words[GES_COUNT_OF(selectors) + 1] = {GES_TOKEN_END};
    for (size_t i = 0; i < GES_COUNT_OF(selectors); i++) {
        words[i] = selectors[i].word;
    }
    return ges_expected_word(p, "a selector such as 'filter' (a key is written '.name' or '[#name]')", words);
}

/// Opens a key or a selector, which is one level above all that stands before it.
static void begin_stage(ges_parser *p, ges_node_kind kind) {
    uint8_t depth = p->open->last != NULL ? p->open->last->depth : 0;
    ges_cst *stage = ges_cst_begin(p, kind);
    stage->depth = depth;
    stage->levels = 1;
}

/// Finishes the open SUBSCRIPT from its bracket on.
static bool finish_subscript(ges_parser *p) {
    ges_phrase outer = ges_open(p);
    if (!at_selector(p->token)) {
        begin_stage(p, GES_NODE_KEY);
        if (!ges_parse_expression(p) || !ges_cst_end(p)) {
            return false;
        }
    }
    while (at_selector(p->token)) {
        begin_stage(p, GES_NODE_SELECTOR);
        const ges_selector_syntax *syntax = ges_find_selector(++p->token);
        if (syntax == NULL) {
            return unknown_selector(p);
        }
        p->token++;
        if (!syntax->parse(p) || !ges_cst_end(p)) {
            return false;
        }
    }
    return ges_close(p, outer, GES_TOKEN_CLOSE_BRACKET) && ges_cst_end(p);
}

bool ges_parse_combined_source(ges_parser *p) {
    ges_cst_begin(p, GES_NODE_SUBSCRIPT);
    return finish_subscript(p);
}

/// Whether the `[` that is next belongs to the expression before it, rather than starts another.
static bool bracket_continues(const ges_parser *p) {
    if (ges_starts_line(p, p->token) || (p->phrase.juxtaposed && p->token->after_space)) {
        return at_selector(p->token + 1) && !ges_at_combined_source(p->token);
    }
    return true;
}

static bool parse_member(ges_parser *p) {
    ges_cst_wrap(p, GES_NODE_MEMBER);
    return ges_expect_name(p, ges_is_label_word(++p->token), "the lowercase name of a member") && ges_cst_end(p);
}

bool ges_parse_suffixes(ges_parser *p) {
    for (bool parsed = true; parsed;) {
        if (ges_at(p, GES_TOKEN_PERIOD)) {
            parsed = parse_member(p);
        } else if (ges_at(p, GES_TOKEN_OPEN_BRACKET) && bracket_continues(p)) {
            ges_cst_wrap(p, GES_NODE_SUBSCRIPT);
            parsed = finish_subscript(p);
        } else {
            return true;
        }
    }
    return false;
}

bool ges_parse_loop_source(ges_parser *p) {
    if (ges_at(p, GES_TOKEN_FROM)) {
        return ges_parse_range(p);
    }
    if (!ges_accept(p, GES_TOKEN_IN)) {
        return ges_expected(p, "'in' or 'from'");
    }
    const ges_token *first = p->token;
    return ges_parse_expression(p) &&
           (p->open->last->kind != GES_NODE_RANGE ||
            ges_syntax_error(p, first, "Expected a collection after 'in' but found a range; leave out the 'in'."));
}

bool ges_parse_generator(ges_parser *p) {
    ges_phrase outer = ges_open(p);
    if (!ges_accept_pair(p, GES_TOKEN_COLON, GES_TOKEN_SELECT)) {
        return ges_expected(p, "':select'");
    }
    return ges_parse_binders(p) && ges_parse_loop_source(p) &&
           (!ges_at(p, GES_TOKEN_WHERE) || ges_parse_clause(p, GES_TOKEN_WHERE, ges_parse_expression)) &&
           ges_parse_clause(p, GES_TOKEN_ARROW, ges_parse_expression) && ges_close(p, outer, GES_TOKEN_CLOSE_BRACKET);
}
