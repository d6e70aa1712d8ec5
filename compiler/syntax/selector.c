// Suffixes: members, lookups and collection selectors. Each selector's function is handed a node that already holds the
// source, and decides what kind of node it is.
#include "syntax/parser.h"

typedef struct selector_syntax selector_syntax;
struct selector_syntax {
    ges_token_kind word;
    ges_ast *(*parse)(ges_parser *p, ges_ast *node);
    int detail; ///< The node's selector or, for a combined source, its iterator mode.
    ges_opcode_id op;
};

static ges_ast *new_lambda(ges_parser *p) {
    ges_ast *lambda = ges_ast_new(p, GES_AST_LAMBDA, p->token->start);
    return lambda == NULL ? NULL : ges_ast_append(p, lambda, ges_parse_binders(p));
}

static ges_ast *parse_condition(ges_parser *p) {
    return ges_ast_append_after(p, new_lambda(p), GES_TOKEN_WHERE, ges_parse_expression);
}

static ges_ast *parse_projection(ges_parser *p) {
    return ges_ast_append_after(p, new_lambda(p), GES_TOKEN_ARROW, ges_parse_expression);
}

static ges_ast *as_operation(ges_ast *node, ges_opcode_id op) {
    if (node != NULL) {
        node->kind = GES_AST_OPERATION;
        node->op = op;
    }
    return node;
}

static ges_ast *direct(ges_parser *p, ges_ast *node) {
    (void)p;
    return as_operation(node, node->op);
}

static ges_ast *with_condition(ges_parser *p, ges_ast *node) {
    return ges_ast_append(p, node, parse_condition(p));
}

static ges_ast *with_projection(ges_parser *p, ges_ast *node) {
    return ges_ast_append(p, node, parse_projection(p));
}

static ges_ast *with_optional_condition(ges_parser *p, ges_ast *node) {
    return ges_is_name(p->token) ? with_condition(p, node) : node;
}

static ges_ast *with_optional_projection(ges_parser *p, ges_ast *node) {
    return ges_is_name(p->token) ? with_projection(p, node) : node;
}

static ges_ast *with_key(ges_parser *p, ges_ast *node) {
    return ges_ast_append_after(p, node, GES_TOKEN_BY, parse_projection);
}

static ges_ast *with_operand(ges_parser *p, ges_ast *node) {
    return ges_ast_append(p, direct(p, node), ges_parse_expression(p));
}

static ges_ast *with_direction(ges_parser *p, ges_ast *node, ges_opcode_id ascending, ges_opcode_id descending) {
    static const ges_token_kind directions[] = {GES_TOKEN_ASCENDING, GES_TOKEN_DESCENDING, GES_TOKEN_END};
    if (node == NULL) {
        return NULL;
    }
    node->op = ges_at(p, GES_TOKEN_ASCENDING) ? ascending : descending;
    if (ges_accept(p, GES_TOKEN_ASCENDING) || ges_accept(p, GES_TOKEN_DESCENDING)) {
        return node;
    }
    return ges_expected_word(p, "'ascending' or 'descending'", directions);
}

static ges_ast *parse_sort(ges_parser *p, ges_ast *node) {
    return with_direction(p, direct(p, node), GES_OP_SORT_ASCENDING, GES_OP_SORT_DESCENDING);
}

static ges_ast *parse_order(ges_parser *p, ges_ast *node) {
    return with_direction(p, with_key(p, node), GES_OP_ORDER_BUILDER_FINISH_ASCENDING,
                          GES_OP_ORDER_BUILDER_FINISH_DESCENDING);
}

static ges_ast *parse_distinct(ges_parser *p, ges_ast *node) {
    return ges_at(p, GES_TOKEN_BY) ? with_key(p, node) : direct(p, node);
}

static ges_ast *parse_map(ges_parser *p, ges_ast *node) {
    ges_ast *lambda = ges_ast_append_after(p, new_lambda(p), GES_TOKEN_BY, ges_parse_expression);
    if (ges_at(p, GES_TOKEN_ARROW)) {
        lambda = ges_ast_append_after(p, lambda, GES_TOKEN_ARROW, ges_parse_expression);
    }
    return ges_ast_append(p, node, lambda);
}

static ges_ast *parse_accumulation(ges_parser *p, ges_ast *node) {
    ges_ast *lambda = ges_ast_new(p, GES_AST_LAMBDA, p->token->start);
    lambda = ges_ast_append(p, lambda, ges_parse_binder(p));
    if (lambda != NULL && node->selector == GES_SELECTOR_FOLD) {
        node = ges_ast_append_after(p, node, GES_TOKEN_BE, ges_parse_expression);
    }
    lambda = node == NULL ? NULL : ges_ast_append_after(p, lambda, GES_TOKEN_COMMA, ges_parse_binders);
    return ges_ast_append(p, node, ges_ast_append_after(p, lambda, GES_TOKEN_ARROW, ges_parse_expression));
}

static ges_ast *parse_contains(ges_parser *p, ges_ast *node) {
    if ((ges_at(p, GES_TOKEN_ANY) || ges_at(p, GES_TOKEN_ALL)) && ges_starts_operand(p, p->token + 1)) {
        node->op = p->token++->kind == GES_TOKEN_ANY ? GES_OP_CONTAINS_ANY : GES_OP_CONTAINS_ALL;
    }
    node->flags |= GES_AST_REVERSED;
    return with_operand(p, node);
}

static ges_ast *parse_split(ges_parser *p, ges_ast *node) {
    if (!ges_expect_token(p, GES_TOKEN_ON)) {
        return NULL;
    }
    if (ges_at_pair(p, GES_TOKEN_WHITESPACE, GES_TOKEN_CLOSE_BRACKET) ||
        ges_at_pair(p, GES_TOKEN_WHITESPACE, GES_TOKEN_COLON)) {
        p->token++;
        return direct(p, node);
    }
    return with_operand(p, node);
}

/// Reads a count into `immediate`. Lowering checks that it fits its instruction.
static ges_ast *with_count(ges_parser *p, ges_ast *node) {
    ges_ast *count = ges_parse_count(p, INT64_MAX);
    if (count == NULL) {
        return NULL;
    }
    node->immediate = count->literal.integer;
    return node;
}

/// Makes `node` yield one item through `one`, or a list through `several`.
static ges_ast *as_draw(ges_ast *node, ges_opcode_id one, ges_opcode_id several) {
    if (node == NULL || node->immediate > 1) {
        return as_operation(node, several);
    }
    node->immediate = 0;
    if (one != GES_OP_FIRST) {
        return as_operation(node, one);
    }
    node->op = GES_OP_FIRST;
    node->selector = GES_SELECTOR_FIRST;
    return node;
}

static ges_ast *parse_draw(ges_parser *p, ges_ast *node) {
    return as_draw(with_count(p, node), GES_OP_FIRST, GES_OP_TAKE_FIRST);
}

static ges_ast *parse_choose(ges_parser *p, ges_ast *node) {
    if (with_count(p, node) == NULL) {
        return NULL;
    }
    bool random = ges_accept_pair(p, GES_TOKEN_AT, GES_TOKEN_RANDOM);
    ges_ast *choice = node;
    if (ges_is_name(p->token) && !ges_at_pair(p, GES_TOKEN_WEIGHTED, GES_TOKEN_BY)) {
        // The condition is a filter of its own before the choice, though the two count as one level.
        choice = ges_ast_new(p, GES_AST_SELECTOR, node->span.start);
        node->selector = GES_SELECTOR_FILTER;
        if (choice == NULL || with_condition(p, node) == NULL) {
            return NULL;
        }
        node->depth--;
        choice->immediate = node->immediate;
        ges_ast_append(p, choice, node);
    }
    if (ges_accept(p, GES_TOKEN_WEIGHTED)) {
        choice->selector = GES_SELECTOR_WEIGHTED;
        return with_key(p, choice);
    }
    if (random) {
        return as_draw(choice, GES_OP_ONE_RANDOM, GES_OP_TAKE_RANDOM);
    }
    return as_draw(choice, GES_OP_FIRST, GES_OP_TAKE_FIRST);
}

/// How many equal items a pattern word asks for, or zero.
static int pattern_count(ges_token_kind word) {
    static const ges_token_kind words[] = {GES_TOKEN_PAIR, GES_TOKEN_THREE, GES_TOKEN_FOUR,
                                           GES_TOKEN_FIVE, GES_TOKEN_SIX,   GES_TOKEN_SEVEN};
    for (size_t i = 0; i < GES_COUNT_OF(words); i++) {
        if (word == words[i]) {
            return (int)i + 2;
        }
    }
    return 0;
}

static ges_ast *parse_pattern(ges_parser *p, ges_ast *node, const char *wanted) {
    node->kind = GES_AST_PATTERN;
    if (ges_accept(p, GES_TOKEN_STRAIGHT)) {
        node->pattern = GES_PATTERN_STRAIGHT;
        return node;
    }
    if (ges_accept_pair(p, GES_TOKEN_FULL, GES_TOKEN_HOUSE)) {
        node->pattern = GES_PATTERN_FULL_HOUSE;
        return node;
    }
    node->immediate = pattern_count(p->token->kind);
    if (node->immediate == 0) {
        return ges_expected(p, wanted);
    }
    bool pair = p->token++->kind == GES_TOKEN_PAIR;
    node->pattern = GES_PATTERN_COUNT_ANY;
    if (pair && !ges_at(p, GES_TOKEN_OF)) {
        return node;
    }
    if (!ges_expect_token(p, GES_TOKEN_OF)) {
        return NULL;
    }
    if (!pair && ges_accept_pair(p, GES_TOKEN_A, GES_TOKEN_KIND)) {
        return node;
    }
    node->pattern = GES_PATTERN_COUNT_FACE;
    return ges_ast_append(p, node, ges_parse_unary(p));
}

static ges_ast *parse_slice(ges_parser *p, ges_ast *node) {
    static const struct {
        ges_token_kind word;
        ges_opcode_id take;
        ges_opcode_id drop;
    } ends[] = {
        {GES_TOKEN_FIRST, GES_OP_TAKE_FIRST, GES_OP_DROP_FIRST},
        {GES_TOKEN_LAST, GES_OP_TAKE_LAST, GES_OP_DROP_LAST},
        {GES_TOKEN_HIGHEST, GES_OP_TAKE_HIGHEST, GES_OP_DROP_HIGHEST},
        {GES_TOKEN_LOWEST, GES_OP_TAKE_LOWEST, GES_OP_DROP_LOWEST},
    };
    bool take = node->op == GES_OP_TAKE_PATTERN;
    for (size_t i = 0; i < GES_COUNT_OF(ends); i++) {
        if (ges_accept(p, ends[i].word)) {
            return with_count(p, as_operation(node, take ? ends[i].take : ends[i].drop));
        }
    }
    return take ? parse_pattern(p, node, "'first', 'last', 'highest', 'lowest' or a pattern such as 'pair'")
                : ges_expected(p, "'first', 'last', 'highest' or 'lowest'");
}

static ges_ast *parse_object_pattern(ges_parser *p);

static ges_ast *parse_pattern_value(ges_parser *p) {
    bool nested =
        ges_at(p, GES_TOKEN_OPEN_BRACKET) && ges_is_label_word(p->token + 1) && p->token[2].kind == GES_TOKEN_COLON;
    return nested ? ges_parse_nested(p, parse_object_pattern) : ges_parse_expression(p);
}

static ges_ast *parse_pattern_entry(ges_parser *p) {
    return ges_parse_labelled(p, parse_pattern_value);
}

static ges_ast *parse_object_pattern(ges_parser *p) {
    ges_ast *pattern = ges_ast_append_bracketed(p, ges_ast_new(p, GES_AST_GROUP, p->token->start), parse_pattern_entry);
    if (pattern != NULL) {
        pattern->depth++;
    }
    return pattern;
}

static ges_ast *parse_has(ges_parser *p, ges_ast *node) {
    if (ges_at(p, GES_TOKEN_OPEN_BRACKET)) {
        return ges_ast_append(p, node, parse_object_pattern(p));
    }
    return parse_pattern(p, node, "a pattern such as 'pair', 'full house' or '[key: value]'");
}

static ges_ast *parse_combination(ges_parser *p, ges_ast *node) {
    uint8_t mode = (uint8_t)node->selector;
    node->kind = GES_AST_COMBINED;
    node->mode = mode;
    node = ges_ast_append_all(p, node, GES_TOKEN_COMMA, ges_parse_expression);
    return node != NULL && node->count < 2 ? ges_expected(p, "',' and a second source") : node;
}

static const selector_syntax selectors[] = {
    {GES_TOKEN_FILTER, with_condition, GES_SELECTOR_FILTER, GES_OP_NOP},
    {GES_TOKEN_SELECT, with_projection, GES_SELECTOR_SELECT, GES_OP_NOP},
    {GES_TOKEN_ANY, with_condition, GES_SELECTOR_ANY, GES_OP_NOP},
    {GES_TOKEN_ALL, with_condition, GES_SELECTOR_ALL, GES_OP_NOP},
    {GES_TOKEN_COUNT, with_optional_condition, GES_SELECTOR_COUNT, GES_OP_COUNT},
    {GES_TOKEN_FIRST, with_optional_condition, GES_SELECTOR_FIRST, GES_OP_FIRST},
    {GES_TOKEN_LAST, with_optional_condition, GES_SELECTOR_LAST, GES_OP_LAST},
    {GES_TOKEN_SINGLE, with_optional_condition, GES_SELECTOR_SINGLE, GES_OP_SINGLE},
    {GES_TOKEN_SUM, with_optional_projection, GES_SELECTOR_SUM, GES_OP_NOP},
    {GES_TOKEN_AVERAGE, with_optional_projection, GES_SELECTOR_AVERAGE, GES_OP_NOP},
    {GES_TOKEN_MIN, with_projection, GES_SELECTOR_EXTREME, GES_OP_LESS},
    {GES_TOKEN_LOWEST, with_projection, GES_SELECTOR_EXTREME, GES_OP_LESS},
    {GES_TOKEN_MAX, with_projection, GES_SELECTOR_EXTREME, GES_OP_GREATER},
    {GES_TOKEN_HIGHEST, with_projection, GES_SELECTOR_EXTREME, GES_OP_GREATER},
    {GES_TOKEN_MAP, parse_map, GES_SELECTOR_MAP, GES_OP_NOP},
    {GES_TOKEN_DISTINCT, parse_distinct, GES_SELECTOR_DISTINCT, GES_OP_DISTINCT},
    {GES_TOKEN_GROUP, with_key, GES_SELECTOR_GROUP, GES_OP_NOP},
    {GES_TOKEN_ORDER, parse_order, GES_SELECTOR_ORDER, GES_OP_NOP},
    {GES_TOKEN_FOLD, parse_accumulation, GES_SELECTOR_FOLD, GES_OP_NOP},
    {GES_TOKEN_REDUCE, parse_accumulation, GES_SELECTOR_REDUCE, GES_OP_NOP},
    {GES_TOKEN_FOREACH, with_projection, GES_SELECTOR_FOREACH, GES_OP_NOP},
    {GES_TOKEN_HAS, parse_has, GES_SELECTOR_MATCH, GES_OP_HAS_PATTERN},
    {GES_TOKEN_TAKE, parse_slice, 0, GES_OP_TAKE_PATTERN},
    {GES_TOKEN_DROP, parse_slice, 0, GES_OP_NOP},
    {GES_TOKEN_DRAW, parse_draw, 0, GES_OP_NOP},
    {GES_TOKEN_CHOOSE, parse_choose, 0, GES_OP_NOP},
    {GES_TOKEN_SORT, parse_sort, 0, GES_OP_NOP},
    {GES_TOKEN_TERM, with_operand, 0, GES_OP_TERM},
    {GES_TOKEN_CONTAINS, parse_contains, 0, GES_OP_CONTAINS},
    {GES_TOKEN_SPLIT, parse_split, 0, GES_OP_SPLIT_TEXT},
    {GES_TOKEN_SHUFFLE, direct, 0, GES_OP_SHUFFLE},
    {GES_TOKEN_REVERSE, direct, 0, GES_OP_REVERSE},
    {GES_TOKEN_KEYS, direct, 0, GES_OP_KEYS_OF_MAP},
    {GES_TOKEN_VALUES, direct, 0, GES_OP_VALUES_OF_MAP},
    {GES_TOKEN_ENTRIES, direct, 0, GES_OP_ENTRIES_OF_MAP},
    {GES_TOKEN_CARTESIAN, parse_combination, GES_ITERATOR_CARTESIAN, GES_OP_NOP},
    {GES_TOKEN_LOCKSTEP, parse_combination, GES_ITERATOR_LOCKSTEP, GES_OP_NOP},
    {GES_TOKEN_ZIP, parse_combination, GES_ITERATOR_LOCKSTEP, GES_OP_NOP},
    {GES_TOKEN_UNION, parse_combination, GES_ITERATOR_UNION, GES_OP_UNION},
    {GES_TOKEN_INTERSECT, parse_combination, GES_ITERATOR_INTERSECT, GES_OP_INTERSECT},
    {GES_TOKEN_DIFFERENCE, parse_combination, GES_ITERATOR_DIFFERENCE, GES_OP_SUBTRACT},
};

static const selector_syntax *find_selector(const ges_token *word) {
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
    const selector_syntax *syntax = at_selector(bracket + 1) ? find_selector(bracket + 2) : NULL;
    return syntax != NULL && syntax->parse == parse_combination;
}

static ges_ast *unknown_selector(ges_parser *p) {
    ges_token_kind words[GES_COUNT_OF(selectors) + 1] = {GES_TOKEN_END};
    for (size_t i = 0; i < GES_COUNT_OF(selectors); i++) {
        words[i] = selectors[i].word;
    }
    return ges_expected_word(p, "a selector such as 'filter' (a key is written '.name' or '[#name]')", words);
}

/// Reads a bracket of selectors. `source` is null only for a combined source that stands alone.
static ges_ast *parse_selectors(ges_parser *p, uint32_t start, ges_ast *source) {
    ges_phrase outer = ges_open(p);
    while (at_selector(p->token)) {
        const selector_syntax *syntax = find_selector(++p->token);
        if (syntax == NULL) {
            return unknown_selector(p);
        }
        p->token++;
        ges_ast *node = ges_ast_new(p, GES_AST_SELECTOR, start);
        if (node == NULL || (source != NULL && ges_ast_append(p, node, source) == NULL)) {
            return NULL;
        }
        node->selector = (ges_selector)syntax->detail;
        node->op = syntax->op;
        source = syntax->parse(p, node);
        if (source == NULL) {
            return NULL;
        }
        source->span.end = p->token[-1].end;
    }
    return ges_close(p, outer, GES_TOKEN_CLOSE_BRACKET, source);
}

ges_ast *ges_parse_combined_source(ges_parser *p) {
    return parse_selectors(p, p->token->start, NULL);
}

static ges_ast *parse_lookup(ges_parser *p, uint32_t start, ges_ast *object) {
    ges_phrase outer = ges_open(p);
    ges_ast *node = ges_ast_append(p, ges_ast_new(p, GES_AST_INDEX, start), object);
    node = node == NULL ? NULL : ges_ast_append(p, node, ges_parse_expression(p));
    if (node != NULL && at_selector(p->token)) {
        // Selectors may follow the key in the same bracket. Stepping back lets the key's last token stand for its `[`.
        p->token--;
        p->phrase = outer;
        return parse_selectors(p, start, node);
    }
    return ges_close(p, outer, GES_TOKEN_CLOSE_BRACKET, node);
}

/// Whether the `[` that is next belongs to the expression before it, rather than starts another.
static bool bracket_continues(const ges_parser *p) {
    if (ges_starts_line(p, p->token) || (p->phrase.juxtaposed && p->token->after_space)) {
        return at_selector(p->token + 1) && !ges_at_combined_source(p->token);
    }
    return true;
}

ges_ast *ges_parse_suffixes_from(ges_parser *p, uint32_t start, ges_ast *node) {
    while (node != NULL) {
        if (ges_accept(p, GES_TOKEN_PERIOD)) {
            node = ges_is_label_word(p->token) ? ges_ast_append(p, ges_ast_named(p, GES_AST_MEMBER, start), node)
                                               : ges_expected(p, "the lowercase name of a member");
        } else if (ges_at(p, GES_TOKEN_OPEN_BRACKET) && bracket_continues(p)) {
            node = at_selector(p->token + 1) ? parse_selectors(p, start, node) : parse_lookup(p, start, node);
        } else {
            break;
        }
    }
    return node;
}

ges_ast *ges_parse_suffixes(ges_parser *p, ges_ast *node) {
    return node == NULL ? NULL : ges_parse_suffixes_from(p, node->span.start, node);
}

ges_ast *ges_parse_loop_source(ges_parser *p) {
    if (ges_at(p, GES_TOKEN_FROM)) {
        return ges_parse_range(p);
    }
    if (!ges_accept(p, GES_TOKEN_IN)) {
        return ges_expected(p, "'in' or 'from'");
    }
    ges_ast *source = ges_parse_expression(p);
    if (source != NULL && source->kind == GES_AST_RANGE && (source->flags & GES_AST_PARENTHESIZED) == 0) {
        return ges_syntax_error(p, source->span,
                                "Expected a collection after 'in' but found a range; leave out the 'in'.");
    }
    return source;
}

ges_ast *ges_parse_generator(ges_parser *p, uint32_t start) {
    ges_phrase outer = ges_open(p);
    if (!ges_accept_pair(p, GES_TOKEN_COLON, GES_TOKEN_SELECT)) {
        return ges_expected(p, "':select'");
    }
    ges_ast *binders = ges_parse_binders(p);
    ges_ast *source = binders == NULL ? NULL : ges_parse_loop_source(p);
    ges_ast *node = ges_ast_append(p, ges_ast_append(p, ges_ast_new(p, GES_AST_GENERATOR, start), source), binders);
    if (ges_at(p, GES_TOKEN_WHERE)) {
        node = ges_ast_append_after(p, node, GES_TOKEN_WHERE, ges_parse_expression);
    }
    node = ges_ast_append_after(p, node, GES_TOKEN_ARROW, ges_parse_expression);
    return ges_close(p, outer, GES_TOKEN_CLOSE_BRACKET, node);
}
