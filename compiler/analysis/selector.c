// Loops: the selectors that bind items, generated lists and combined sources.
#include "analysis/analyzer.h"

enum {
    MOST_ROUNDS = 3,  ///< Of a fold's body, before its total is taken to be anything.
    DEEPEST_FOLD = 2, ///< Each level multiplies the rounds.
};

const ges_inferred *ges_iterate_type(ges_analyzer *a, const ges_ast *node, const ges_ast *source,
                                     const ges_inferred *type) {
    if (type != &ges_no_value && ges_fails_unless(a, node, (type->kinds & (GES_IS_ITERABLE | GES_IS_SERIES)) != 0)) {
        ges_problem *problem =
            ges_fail(a, node, GES_CODE_ANALYSIS_ALWAYS_NOTHING,
                     "Expected a collection but found %.110s, which has no items.", ges_describe(a, type));
        problem->span = source->span;
        ges_blame_caller(a, node, problem, source, GES_BLAME_IF_ODD);
    }
    return ges_item_types(a, type);
}

void ges_bind_items(ges_analyzer *a, const ges_ast *binders, const ges_ast *source, const ges_inferred *item) {
    if (binders->count == 1) {
        ges_bind_value(a, binders->first, item);
        return;
    }
    while (source->kind == GES_AST_SELECTOR && source->selector == GES_SELECTOR_FILTER) {
        source = source->first;
    }
    // Several names take an item apart. Only for rows and entries is it known which gets what.
    const ges_ast *column = ges_yields_rows(source) ? source->first : NULL;
    bool is_entry = source->kind == GES_AST_OPERATION && source->op == GES_OP_ENTRIES_OF_MAP && item->count == 2;
    const ges_inferred *any_part =
        item == &ges_anything
            ? item
            : ges_either(a, ges_item_types(a, item), ges_only(a, item, ~(uint32_t)(GES_IS_LIST | GES_IS_KEYED)));
    size_t position = 0;
    for (const ges_ast *binder = binders->first; binder != NULL; binder = binder->next, position++) {
        const ges_inferred *part = column != NULL             ? ges_note_of(a, column)->given
                                   : is_entry && position < 2 ? item->members[position].type
                                                              : NULL;
        ges_bind_value(a, binder, part != NULL ? part : any_part);
        column = column != NULL ? column->next : NULL;
    }
}

const ges_inferred *ges_infer_combined(ges_analyzer *a, const ges_ast *node) {
    const ges_inferred *items = &ges_no_value;
    bool are_lists = true;
    for (const ges_ast *source = node->first; source != NULL; source = source->next) {
        const ges_inferred *type = ges_infer(a, source);
        are_lists &= type->kinds == GES_IS_LIST;
        const ges_inferred *item = ges_iterate_type(a, ges_verdict_on(a, node, source), source, type);
        ges_note_of(a, source)->given = item;
        items = ges_either(a, items, item);
    }
    if (ges_yields_rows(node)) {
        return ges_list_type(a, ges_list_type(a, items));
    }
    return are_lists ? ges_list_type(a, items) : &ges_anything;
}

const ges_inferred *ges_infer_generator(ges_analyzer *a, const ges_ast *node) {
    ges_bind_items(a, ges_second(node), node->first, ges_iterate_type(a, node, node->first, ges_infer(a, node->first)));
    const ges_ast *condition = ges_third(node) != node->last ? ges_third(node) : NULL;
    a->guards++;
    if (condition != NULL) {
        ges_assume(a, condition);
    }
    const ges_inferred *item = ges_infer(a, node->last);
    if (condition != NULL) {
        ges_stop_assuming(a, condition);
    }
    a->guards--;
    return ges_list_type(a, item);
}

static const ges_inferred *accumulate(ges_analyzer *a, const ges_ast *node, const ges_inferred *item) {
    const ges_ast *lambda = node->last;
    const ges_inferred *total = node->selector == GES_SELECTOR_FOLD ? ges_infer(a, ges_second(node)) : item;
    a->folds++;
    for (int round = a->folds > DEEPEST_FOLD ? MOST_ROUNDS : 0;; round++) {
        total = round < MOST_ROUNDS ? total : &ges_anything;
        ges_bind_value(a, lambda->first, total);
        ges_bind_items(a, ges_second(lambda), node->first, item);
        const ges_inferred *wider = ges_either(a, total, ges_infer(a, lambda->last));
        if (wider == total) {
            break;
        }
        total = wider;
    }
    a->folds--;
    return total;
}

static void match(ges_analyzer *a, const ges_ast *pattern, const ges_ast *source, const ges_inferred *object) {
    for (const ges_ast *entry = pattern->first; entry != NULL; entry = entry->next) {
        const ges_ast *verdict = ges_verdict_on(a, pattern, entry);
        const ges_inferred *field = ges_read_field(a, verdict, source, object, entry->label);
        if (entry->kind == GES_AST_GROUP) {
            match(a, entry, source, field);
        } else {
            ges_check_equality(a, ges_verdict_on(a, verdict, entry), source, field, entry, ges_infer(a, entry));
        }
    }
}

static void require_numeric(ges_analyzer *a, const ges_ast *node, const ges_inferred *type) {
    const ges_ast *verdict = ges_verdict_on(a, node, node->count > 1 ? node->last->last : node);
    if (type != &ges_no_value && ges_fails_unless(a, verdict, (type->kinds & GES_IS_NUMERIC) != 0)) {
        ges_fail(a, verdict, GES_CODE_ANALYSIS_ALWAYS_NOTHING, "Expected numbers for this selector but found %.110s.",
                 ges_describe(a, type));
    }
}

/// A sum of no items is 0 without a unit, and one of percentages is a percentage.
static const ges_inferred *total_of(ges_analyzer *a, const ges_ast *node, const ges_inferred *term) {
    require_numeric(a, node, term);
    uint32_t units = ges_numeric_units(term) | (node->selector == GES_SELECTOR_SUM ? GES_NO_UNIT : 0);
    const ges_inferred *total = ges_kinds_in(a, GES_IS_NUMBER | (term->kinds & GES_IS_NUMERIC), units);
    return (ges_numeric_units(term) & GES_NO_UNIT) == 0 || term->is_total ? ges_as_total(a, total) : total;
}

static const ges_inferred *open_map(ges_analyzer *a, const ges_inferred *values) {
    return ges_finish_type(a, &(ges_inferred){.kinds = GES_IS_MAP, .unlisted = values}, a->draft_count);
}

static const ges_inferred *select_by_value(ges_analyzer *a, const ges_ast *node, const ges_inferred *item) {
    const ges_ast *lambda = node->count > 1 ? node->last : NULL;
    const ges_inferred *value = lambda != NULL ? ges_infer(a, ges_second(lambda)) : item;
    switch (node->selector) {
    case GES_SELECTOR_SELECT: return ges_list_type(a, value);
    case GES_SELECTOR_SUM:
    case GES_SELECTOR_AVERAGE: return total_of(a, node, value);
    case GES_SELECTOR_MAP: return open_map(a, lambda != NULL && lambda->count == 3 ? ges_infer(a, lambda->last) : item);
    case GES_SELECTOR_GROUP: return open_map(a, ges_list_type(a, item));
    case GES_SELECTOR_FOREACH: return &ges_no_value;
    case GES_SELECTOR_EXTREME:
    case GES_SELECTOR_WEIGHTED:
        require_numeric(a, node, value);
        return node->selector == GES_SELECTOR_EXTREME || node->immediate == 1 ? item : ges_list_type(a, item);
    default: return ges_list_type(a, item);
    }
}

static const ges_inferred *select_by_condition(ges_analyzer *a, const ges_ast *node, const ges_inferred *item) {
    if (node->count > 1) {
        const ges_ast *binders = node->last->first;
        ges_assume(a, node->last->last);
        // A condition that tests the item's type has changed what is known of it.
        const ges_inferred *kept = binders->count == 1 ? ges_note_of(a, binders->first)->value : item;
        item = kept != NULL ? kept : &ges_anything;
        ges_stop_assuming(a, node->last->last);
    }
    switch (node->selector) {
    case GES_SELECTOR_FILTER: return ges_list_type(a, item);
    case GES_SELECTOR_ANY:
    case GES_SELECTOR_ALL: return ges_plain(a, GES_IS_BOOLEAN);
    case GES_SELECTOR_COUNT: return ges_plain(a, GES_IS_NUMBER);
    default: return item;
    }
}

static const ges_inferred *run_selector(ges_analyzer *a, const ges_ast *node, const ges_inferred *item) {
    if (node->selector == GES_SELECTOR_FOLD || node->selector == GES_SELECTOR_REDUCE) {
        return accumulate(a, node, item);
    }
    if (node->selector == GES_SELECTOR_MATCH) {
        match(a, node->last, node->first, item);
        return ges_plain(a, GES_IS_BOOLEAN);
    }
    if (node->count > 1) {
        ges_bind_items(a, node->last->first, node->first, item);
    }
    bool has_condition = node->selector <= GES_SELECTOR_SINGLE && node->selector != GES_SELECTOR_SELECT;
    return (has_condition ? select_by_condition : select_by_value)(a, node, item);
}

const ges_inferred *ges_infer_selector(ges_analyzer *a, const ges_ast *node) {
    const ges_inferred *source = ges_infer(a, node->first);
    const ges_inferred *item = ges_iterate_type(a, node, node->first, source);
    if (node->selector == GES_SELECTOR_ORDER && source != &ges_no_value) {
        const ges_ast *verdict = ges_verdict_on(a, node, node->first);
        if (ges_fails_unless(a, verdict, (source->kinds & GES_IS_LIST) != 0)) {
            ges_fail(a, verdict, GES_CODE_ANALYSIS_ALWAYS_NOTHING,
                     "Expected a list to order but found %.110s, which gives nothing.", ges_describe(a, source));
        }
    }
    a->guards++;
    const ges_inferred *type = run_selector(a, node, item);
    a->guards--;
    return type;
}
