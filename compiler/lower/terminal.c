// What each selector at the end of a pipeline does before, in and after its loop.
#include "lower/pipeline.h"

static void load(ges_pipeline *p, ges_opcode_id op, ges_register *result) {
    ges_emit_with(p->l, op, result, NULL, NULL);
}

static void move(ges_pipeline *p, ges_register *result, ges_register *value) {
    ges_emit_with(p->l, GES_OP_MOVE, result, value, NULL);
}

static void emit_numeric(ges_pipeline *p, ges_opcode_id op, ges_register *result, ges_register *x, ges_register *y) {
    ges_emit_with(p->l, op, result, x, y)->flags = GES_FLAG_NUMERIC;
}

/// Goes on to the next item unless `object` has the entries of a pattern.
static void match_object(ges_pipeline *p, const ges_ast *pattern, ges_register *object) {
    ges_lowering *l = p->l;
    for (ges_ast *entry = pattern->first; entry != NULL; entry = entry->next) {
        ges_register *member = ges_compute(l, GES_OP_MEMBER_ACCESS, NULL, NULL);
        ges_put_text(l, entry->label);
        ges_put_read(l, object);
        if (entry->kind == GES_AST_GROUP) {
            match_object(p, entry, member);
        } else {
            ges_jump_if(l, GES_OP_JUMP_IF_NOT_TRUE, ges_compute(l, GES_OP_EQUAL, member, ges_lower_value(l, entry)),
                        p->next);
        }
    }
}

/// Starts an iteration for a selector with a pattern, or whose lambda, if it has one, is a condition.
static void next_match(ges_pipeline *p) {
    ges_pipeline_next(p);
    if (p->lambda != NULL) {
        ges_pipeline_filter(p, p->lambda);
    } else if (p->terminal->selector == GES_SELECTOR_MATCH) {
        match_object(p, p->terminal->last, p->item);
    }
}

static void lower_collect(ges_pipeline *p) {
    ges_register *builder = ges_compute(p->l, GES_OP_LIST_BUILDER_CREATE, NULL, NULL);
    ges_pipeline_next(p);
    ges_emit_with(p->l, GES_OP_LIST_BUILDER_ADD, NULL, builder, p->item);
    ges_pipeline_close(p);
    ges_emit_with(p->l, GES_OP_LIST_BUILDER_FINISH, p->result, builder, NULL);
}

/// `:map`, `:distinct by`, `:group by` and `:order by`.
static void lower_keyed(ges_pipeline *p, ges_opcode_id create, ges_opcode_id add, ges_opcode_id finish) {
    ges_register *builder = ges_compute(p->l, create, NULL, NULL);
    ges_pipeline_next(p);
    ges_register *key = ges_pipeline_project(p);
    ges_register *value = p->lambda->count == 3 ? ges_lower_value(p->l, p->lambda->last) : p->item;
    ges_emit_with(p->l, add, NULL, builder, key);
    ges_put_read(p->l, value);
    ges_pipeline_close(p);
    ges_emit_with(p->l, finish, p->result, builder, NULL);
}

static void lower_weighted(ges_pipeline *p) {
    ges_lowering *l = p->l;
    ges_register *item_builder = ges_compute(l, GES_OP_LIST_BUILDER_CREATE, NULL, NULL);
    ges_register *weight_builder = ges_compute(l, GES_OP_LIST_BUILDER_CREATE, NULL, NULL);
    ges_pipeline_next(p);
    ges_register *weight = ges_pipeline_project(p);
    ges_emit_with(l, GES_OP_LIST_BUILDER_ADD, NULL, item_builder, p->item);
    ges_emit_with(l, GES_OP_LIST_BUILDER_ADD, NULL, weight_builder, weight);
    ges_pipeline_close(p);
    ges_register *items = ges_compute(l, GES_OP_LIST_BUILDER_FINISH, item_builder, NULL);
    ges_register *weights = ges_compute(l, GES_OP_LIST_BUILDER_FINISH, weight_builder, NULL);
    bool one = p->terminal->immediate == 1;
    ges_emit_with(l, one ? GES_OP_ONE_WEIGHTED : GES_OP_TAKE_WEIGHTED, p->result, items, NULL);
    if (!one) {
        ges_put_count(l, p->terminal->immediate);
    }
    ges_put_read(l, weights);
}

/// Leaves the loop at once with this result.
static void decide(ges_pipeline *p, ges_opcode_id result) {
    load(p, result, p->result);
    ges_jump(p->l, p->done);
}

static void lower_any(ges_pipeline *p) {
    load(p, GES_OP_LOAD_FALSE, p->result);
    next_match(p);
    decide(p, GES_OP_LOAD_TRUE);
    ges_pipeline_close(p);
}

static void lower_all(ges_pipeline *p) {
    load(p, GES_OP_LOAD_TRUE, p->result);
    ges_pipeline_next(p);
    ges_jump_if(p->l, GES_OP_JUMP_IF_TRUE, ges_pipeline_project(p), p->next);
    decide(p, GES_OP_LOAD_FALSE);
    ges_pipeline_close(p);
}

static void lower_count(ges_pipeline *p) {
    ges_load_integer(p->l, p->result, 0);
    ges_register *one = ges_load_integer(p->l, ges_temporary(p->l), 1);
    next_match(p);
    ges_emit_with(p->l, GES_OP_ADD, p->result, p->result, one);
    ges_pipeline_close(p);
}

static void lower_first_or_last(ges_pipeline *p) {
    load(p, GES_OP_LOAD_NOTHING, p->result);
    next_match(p);
    move(p, p->result, p->item);
    if (p->terminal->selector == GES_SELECTOR_FIRST) {
        ges_jump(p->l, p->done);
    }
    ges_pipeline_close(p);
}

/// Clears `kept`, and returns a flag for `keep_first`.
static ges_register *expect_first(ges_pipeline *p, ges_register *kept) {
    ges_register *found = ges_compute(p->l, GES_OP_LOAD_FALSE, NULL, NULL);
    load(p, GES_OP_LOAD_NOTHING, kept);
    return found;
}

/// Keeps the first value and goes on to the next item. The code after this runs for every later one.
static void keep_first(ges_pipeline *p, ges_register *found, ges_register *kept, ges_register *value, uint8_t flags) {
    ges_ir_step *later = ges_new_label(p->l);
    ges_jump_if(p->l, GES_OP_JUMP_IF_TRUE, found, later);
    ges_emit_with(p->l, GES_OP_MOVE, kept, value, NULL)->flags = flags;
    load(p, GES_OP_LOAD_TRUE, found);
    ges_jump(p->l, p->next);
    ges_place(p->l, later);
}

static void lower_single(ges_pipeline *p) {
    ges_register *found = expect_first(p, p->result);
    next_match(p);
    keep_first(p, found, p->result, p->item, 0);
    decide(p, GES_OP_LOAD_NOTHING);
    ges_pipeline_close(p);
}

static bool sums_source_items(const ges_pipeline *p) {
    const ges_ast *lambda = p->lambda;
    return p->input == p->source &&
           (lambda == NULL || (lambda->first->count == 1 && lambda->last->kind == GES_AST_NAME &&
                               lambda->last->target == lambda->first->first));
}

/// With nothing between the iterator and the sum, the first item is taken before the loop and needs no flag.
static void lower_plain_sum(ges_pipeline *p) {
    ges_lowering *l = p->l;
    ges_ir_step *empty = ges_new_label(l);
    ges_register *item = ges_compute(l, GES_OP_ITERATOR_NEXT, p->iterator, NULL);
    ges_put_label(l, empty);
    emit_numeric(p, GES_OP_MOVE, p->result, item, NULL);
    ges_place(l, p->next);
    ges_emit_with(l, GES_OP_ITERATOR_NEXT, item, p->iterator, NULL);
    ges_put_label(l, p->done);
    emit_numeric(p, GES_OP_ADD, p->result, p->result, item);
    ges_close_loop(l, p->iterator, p->next, empty);
    ges_load_integer(l, p->result, 0);
    ges_close_loop(l, p->iterator, p->end, p->done);
}

/// The total starts as the first value rather than as zero, which would not add to a quantity.
static void lower_sum(ges_pipeline *p) {
    ges_register *found = expect_first(p, p->result);
    ges_pipeline_next(p);
    ges_register *value = ges_pipeline_project(p);
    keep_first(p, found, p->result, value, GES_FLAG_NUMERIC);
    emit_numeric(p, GES_OP_ADD, p->result, p->result, value);
    ges_pipeline_close(p);
    ges_jump_if(p->l, GES_OP_JUMP_IF_TRUE, found, p->end);
    ges_load_integer(p->l, p->result, 0);
}

static void lower_average(ges_pipeline *p) {
    ges_lowering *l = p->l;
    ges_register *count = ges_load_integer(l, p->result, 0);
    ges_register *one = ges_load_integer(l, ges_temporary(l), 1);
    ges_register *total = ges_temporary(l);
    ges_register *found = expect_first(p, total);
    ges_pipeline_next(p);
    ges_register *value = ges_pipeline_project(p);
    ges_emit_with(l, GES_OP_ADD, count, count, one);
    keep_first(p, found, total, value, GES_FLAG_NUMERIC);
    emit_numeric(p, GES_OP_ADD, total, total, value);
    ges_pipeline_close(p);

    ges_ir_step *empty = ges_new_label(l);
    ges_jump_if(l, GES_OP_JUMP_IF_NOT_TRUE, count, empty);
    emit_numeric(p, GES_OP_DIVIDE, p->result, total, count);
    ges_jump(l, p->end);
    ges_place(l, empty);
    load(p, GES_OP_LOAD_NOTHING, p->result);
}

static void lower_extreme(ges_pipeline *p) {
    ges_lowering *l = p->l;
    ges_register *found = expect_first(p, p->result);
    ges_register *best = ges_compute(l, GES_OP_LOAD_NOTHING, NULL, NULL);
    ges_ir_step *wins = ges_new_label(l);
    ges_pipeline_next(p);
    ges_register *key = ges_pipeline_project(p);
    ges_jump_if(l, GES_OP_JUMP_IF_NOT_TRUE, found, wins);
    ges_jump_if(l, GES_OP_JUMP_IF_NOT_TRUE, ges_compute(l, p->terminal->op, key, best), p->next);
    ges_place(l, wins);
    move(p, p->result, p->item);
    move(p, best, key);
    load(p, GES_OP_LOAD_TRUE, found);
    ges_pipeline_close(p);
}

/// `:fold`, whose seed is in the result already, and `:reduce`.
static void lower_accumulation(ges_pipeline *p) {
    ges_register *found = p->terminal->selector == GES_SELECTOR_REDUCE ? expect_first(p, p->result) : NULL;
    ges_pipeline_next(p);
    if (found != NULL) {
        keep_first(p, found, p->result, p->item, 0);
    }
    p->lambda->first->storage = p->result;
    move(p, p->result, ges_pipeline_project(p));
    ges_pipeline_close(p);
}

static void lower_foreach(ges_pipeline *p) {
    ges_pipeline_next(p);
    ges_pipeline_project(p);
    ges_pipeline_close(p);
    load(p, GES_OP_LOAD_NOTHING, p->result);
}

void ges_lower_terminal(ges_pipeline *p) {
    if (p->input == p->terminal) {
        lower_collect(p);
        return;
    }
    switch (p->terminal->selector) {
    case GES_SELECTOR_ANY:
    case GES_SELECTOR_MATCH: lower_any(p); break;
    case GES_SELECTOR_ALL: lower_all(p); break;
    case GES_SELECTOR_COUNT: lower_count(p); break;
    case GES_SELECTOR_FIRST:
    case GES_SELECTOR_LAST: lower_first_or_last(p); break;
    case GES_SELECTOR_SINGLE: lower_single(p); break;
    case GES_SELECTOR_SUM: (sums_source_items(p) ? lower_plain_sum : lower_sum)(p); break;
    case GES_SELECTOR_AVERAGE: lower_average(p); break;
    case GES_SELECTOR_EXTREME: lower_extreme(p); break;
    case GES_SELECTOR_MAP:
        lower_keyed(p, GES_OP_MAP_BUILDER_CREATE, GES_OP_MAP_BUILDER_ADD, GES_OP_MAP_BUILDER_FINISH);
        break;
    case GES_SELECTOR_DISTINCT:
        lower_keyed(p, GES_OP_DISTINCT_BUILDER_CREATE, GES_OP_DISTINCT_BUILDER_ADD, GES_OP_DISTINCT_BUILDER_FINISH);
        break;
    case GES_SELECTOR_GROUP:
        lower_keyed(p, GES_OP_GROUP_BUILDER_CREATE, GES_OP_GROUP_BUILDER_ADD, GES_OP_GROUP_BUILDER_FINISH);
        break;
    case GES_SELECTOR_ORDER:
        lower_keyed(p, GES_OP_ORDER_BUILDER_CREATE, GES_OP_ORDER_BUILDER_ADD, p->terminal->op);
        break;
    case GES_SELECTOR_WEIGHTED: lower_weighted(p); break;
    case GES_SELECTOR_FOREACH: lower_foreach(p); break;
    case GES_SELECTOR_FOLD:
    case GES_SELECTOR_REDUCE: lower_accumulation(p); break;
    case GES_SELECTOR_FILTER:
    case GES_SELECTOR_SELECT: GES_ASSERT(!"a stage at the end is collected above"); break;
    }
}
