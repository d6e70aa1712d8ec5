// Lookups and selectors. Each takes all that stands before it as its source, and one that is a special case of another,
// as `:draw 1` is of `:first`, becomes that.
#include "derive/deriver.h"

/// Appends the lambda to its selector, after the seed of a `:fold`.
static ges_ast *append_lambda(ges_deriver *d, ges_ast *node, const ges_cst *written) {
    ges_ast *lambda = ges_ast_from(d, GES_AST_LAMBDA, written);
    const ges_cst *child = written->first;
    if (node->selector == GES_SELECTOR_FOLD || node->selector == GES_SELECTOR_REDUCE) {
        ges_ast_append(d, lambda, ges_ast_from(d, GES_AST_BINDER, child));
        child = child->next;
    }
    if (child->kind != GES_NODE_BINDER) {
        ges_ast_append(d, node, ges_derive_expression(d, child));
        child = child->next;
    }
    ges_ast_append(d, lambda, ges_derive_binders(d, &child));
    return ges_ast_append(d, node, ges_append_expressions(d, lambda, child));
}

static int64_t count_of(const ges_deriver *d, const ges_cst *written) {
    return ges_read_literal(&d->parser, written->first->start).integer;
}

static ges_ast *as_draw(ges_ast *node, int64_t count, bool random) {
    node->immediate = count > 1 ? count : 0;
    if (random) {
        node->op = count > 1 ? GES_OP_TAKE_RANDOM : GES_OP_ONE_RANDOM;
    } else if (count > 1) {
        node->op = GES_OP_TAKE_FIRST;
    } else {
        node->kind = GES_AST_SELECTOR;
        node->selector = GES_SELECTOR_FIRST;
        node->op = GES_OP_FIRST;
    }
    return node;
}

static ges_ast *derive_choose(ges_deriver *d, ges_ast *node, const ges_cst *written) {
    const ges_cst *lambda = written->first->next;
    if (lambda != NULL && lambda->start[-1].kind != GES_TOKEN_BY) {
        // The condition is a filter of its own before the choice.
        ges_ast *choice = ges_ast_from(d, GES_AST_OPERATION, written);
        choice->span = node->span;
        node->kind = GES_AST_SELECTOR;
        node->selector = GES_SELECTOR_FILTER;
        node->span.end = lambda->end[-1].end;
        node = ges_ast_append(d, choice, append_lambda(d, node, lambda));
        lambda = lambda->next;
    }
    if (lambda == NULL) {
        const ges_token *after_count = written->first->end;
        bool random = after_count->kind == GES_TOKEN_AT && after_count[1].kind == GES_TOKEN_RANDOM;
        return as_draw(node, count_of(d, written), random);
    }
    node->kind = GES_AST_SELECTOR;
    node->selector = GES_SELECTOR_WEIGHTED;
    node->immediate = count_of(d, written);
    return append_lambda(d, node, lambda);
}

static ges_ast *derive_pattern(ges_deriver *d, ges_ast *node, const ges_cst *written) {
    ges_token_kind word = written->start[2].kind;
    node->kind = GES_AST_PATTERN;
    node->immediate = ges_pattern_count(word);
    if (node->immediate == 0) {
        node->pattern = word == GES_TOKEN_STRAIGHT ? GES_PATTERN_STRAIGHT : GES_PATTERN_FULL_HOUSE;
    } else {
        node->pattern = written->first != NULL ? GES_PATTERN_COUNT_FACE : GES_PATTERN_COUNT_ANY;
    }
    return ges_append_expressions(d, node, written->first);
}

static ges_ast *derive_slice(ges_deriver *d, ges_ast *node, const ges_cst *written) {
    bool take = written->start[1].kind == GES_TOKEN_TAKE;
    switch (written->start[2].kind) {
    case GES_TOKEN_FIRST: node->op = take ? GES_OP_TAKE_FIRST : GES_OP_DROP_FIRST; break;
    case GES_TOKEN_LAST: node->op = take ? GES_OP_TAKE_LAST : GES_OP_DROP_LAST; break;
    case GES_TOKEN_HIGHEST: node->op = take ? GES_OP_TAKE_HIGHEST : GES_OP_DROP_HIGHEST; break;
    case GES_TOKEN_LOWEST: node->op = take ? GES_OP_TAKE_LOWEST : GES_OP_DROP_LOWEST; break;
    default: return derive_pattern(d, node, written);
    }
    node->immediate = count_of(d, written);
    return node;
}

/// Finishes `node`, which holds the source and what the selector's row says.
static ges_ast *derive_selector(ges_deriver *d, ges_ast *node, const ges_cst *written) {
    const ges_token *word = written->start + 1;
    const ges_cst *child = written->first;
    bool ascending = written->end[-1].kind == GES_TOKEN_ASCENDING;
    switch (word->kind) {
    case GES_TOKEN_DRAW: return as_draw(node, count_of(d, written), false);
    case GES_TOKEN_CHOOSE: return derive_choose(d, node, written);
    case GES_TOKEN_TAKE:
    case GES_TOKEN_DROP: return derive_slice(d, node, written);
    case GES_TOKEN_HAS:
        if (word[1].kind != GES_TOKEN_OPEN_BRACKET) {
            return derive_pattern(d, node, written);
        }
        break;
    case GES_TOKEN_SORT: node->op = ascending ? GES_OP_SORT_ASCENDING : GES_OP_SORT_DESCENDING; break;
    case GES_TOKEN_ORDER:
        node->op = ascending ? GES_OP_ORDER_BUILDER_FINISH_ASCENDING : GES_OP_ORDER_BUILDER_FINISH_DESCENDING;
        break;
    case GES_TOKEN_DISTINCT: node->kind = child != NULL ? GES_AST_SELECTOR : GES_AST_OPERATION; break;
    case GES_TOKEN_CONTAINS:
        node->flags |= GES_AST_REVERSED;
        if (child->start != word + 1) {
            node->op = word[1].kind == GES_TOKEN_ANY ? GES_OP_CONTAINS_ANY : GES_OP_CONTAINS_ALL;
        }
        break;
    default: break;
    }
    return child != NULL && child->kind == GES_NODE_LAMBDA ? append_lambda(d, node, child)
                                                           : ges_append_expressions(d, node, child);
}

ges_ast *ges_derive_subscript(ges_deriver *d, const ges_cst *written) {
    const ges_cst *stage = written->first;
    ges_ast *source = NULL;
    if (stage->kind != GES_NODE_SELECTOR) {
        source = ges_derive_expression(d, stage);
        stage = stage->next;
    }
    for (; stage != NULL; stage = stage->next) {
        ges_ast *node =
            ges_ast_between(d, GES_AST_INDEX, written->start, (stage->next != NULL ? stage : written)->end - 1);
        if (source != NULL) {
            ges_ast_append(d, node, source);
        }
        if (stage->kind == GES_NODE_KEY) {
            source = ges_append_expressions(d, node, stage->first);
            continue;
        }
        const ges_selector_syntax *syntax = ges_find_selector(stage->start + 1);
        node->kind = syntax->kind;
        node->op = syntax->op;
        if (syntax->kind == GES_AST_COMBINED) {
            node->mode = (uint8_t)syntax->detail;
        } else {
            node->selector = (ges_selector)syntax->detail;
        }
        source = derive_selector(d, node, stage);
    }
    return source;
}
