// The loop of a pipeline: its source, its stages and its bindings.
#include "lower/pipeline.h"

/// What `component_width` gives once something needs the item whole.
#define WHOLE_ITEM UINT32_MAX

static bool is_selector(const ges_ast *node, ges_selector selector) {
    return node->kind == GES_AST_SELECTOR && node->selector == selector;
}

static bool is_stage(const ges_ast *node) {
    return is_selector(node, GES_SELECTOR_FILTER) || is_selector(node, GES_SELECTOR_SELECT);
}

static ges_ast *binders_of(const ges_ast *lambda) {
    return lambda->first->kind == GES_AST_BINDERS ? lambda->first : ges_second(lambda);
}

/// Whether a terminal looks only at its lambda's bindings, never at the item.
static bool ignores_item(const ges_pipeline *p) {
    if (p->terminal->kind != GES_AST_SELECTOR) {
        return false;
    }
    switch (p->terminal->selector) {
    case GES_SELECTOR_ANY:
    case GES_SELECTOR_ALL:
    case GES_SELECTOR_COUNT:
    case GES_SELECTOR_FOLD:
    case GES_SELECTOR_FOREACH: return true;
    case GES_SELECTOR_SUM:
    case GES_SELECTOR_AVERAGE: return p->lambda != NULL;
    case GES_SELECTOR_MAP: return p->lambda->count == 3;
    default: return false;
    }
}

static uint32_t widen(uint32_t width, const ges_ast *lambda) {
    uint32_t count = binders_of(lambda)->count;
    if (count == 1) {
        return WHOLE_ITEM;
    }
    return count > width ? count : width;
}

/// How many components of the source's items are bound before a `:select` replaces them.
static uint32_t component_width(const ges_pipeline *p) {
    uint32_t width = WHOLE_ITEM;
    if (ignores_item(p)) {
        width = p->lambda == NULL ? 0 : widen(0, p->lambda);
    }
    for (const ges_ast *stage = p->input; stage != p->source; stage = stage->first) {
        width = widen(stage->selector == GES_SELECTOR_SELECT ? 0 : width, stage->last);
    }
    return width;
}

/// The components of an item as a list: a list's own items, a map's values, or else the item alone.
static ges_register *split_item(ges_lowering *l, ges_register *item) {
    static const unsigned maps[] = {GES_TYPE_MAP, GES_TYPE_CUSTOM, 0};
    ges_register *parts = ges_compute(l, GES_OP_MOVE, item, NULL);
    ges_ir_step *scalar = ges_new_label(l);
    ges_ir_step *end = ges_new_label(l);
    ges_jump_on_type(l, GES_OP_JUMP_IF_TRUE, item, GES_TYPE_LIST, end);
    ges_require_type(l, item, maps, scalar);
    ges_emit_with(l, GES_OP_VALUES_OF_MAP, parts, item, NULL);
    ges_jump(l, end);
    ges_place(l, scalar);
    ges_emit_with(l, GES_OP_STAGE_REGISTER, NULL, item, NULL);
    ges_emit_with(l, GES_OP_CREATE_LIST, parts, NULL, NULL);
    ges_place(l, end);
    return parts;
}

ges_ast *ges_pipeline_bind(ges_pipeline *p, ges_ast *lambda) {
    ges_ast *binders = binders_of(lambda);
    if (binders->count == 1) {
        GES_ASSERT(p->item != NULL); // One binder makes component_width ask for the whole item.
        binders->first->storage = p->item;
        return binders->next;
    }
    ges_register *parts = p->components == NULL ? split_item(p->l, p->item) : NULL;
    uint32_t position = 0;
    for (ges_ast *binder = binders->first; binder != NULL; binder = binder->next, position++) {
        if (p->components != NULL) {
            binder->storage = p->components[position];
        } else {
            binder->storage = ges_compute(p->l, GES_OP_INDEX_ACCESS, NULL, NULL);
            ges_put_count(p->l, position + 1);
            ges_put_read(p->l, parts);
        }
    }
    return binders->next;
}

void ges_pipeline_filter(ges_pipeline *p, ges_ast *lambda) {
    ges_lower_condition(p->l, ges_pipeline_bind(p, lambda), p->next);
}

ges_register *ges_pipeline_project(ges_pipeline *p) {
    return p->lambda == NULL ? p->item : ges_lower_value(p->l, ges_pipeline_bind(p, p->lambda));
}

/// The tree holds the last stage outermost, and the first must run first.
static void run_stages(ges_pipeline *p, const ges_ast *stage) {
    if (stage == p->source) {
        return;
    }
    run_stages(p, stage->first);
    GES_ASSERT(is_stage(stage));
    if (stage->selector == GES_SELECTOR_FILTER) {
        ges_pipeline_filter(p, stage->last);
    } else {
        p->item = ges_lower_value(p->l, ges_pipeline_bind(p, stage->last));
        p->components = NULL;
    }
}

void ges_pipeline_next(ges_pipeline *p) {
    ges_lowering *l = p->l;
    // Where nothing needs the item whole, the iterator hands out its components, and no row is ever built.
    uint32_t width = component_width(p);
    if (width != WHOLE_ITEM && width > 0) {
        p->components = ges_compilation_allocate(l->c, width, sizeof(ges_register *));
    }
    ges_place(l, p->next);
    ges_ir_step *step = ges_emit(l, GES_OP_ITERATOR_NEXT);
    if (p->components == NULL) {
        p->item = ges_temporary(l);
        ges_put_write(l, p->item);
    } else {
        step->flags = GES_FLAG_COMPONENTS;
        ges_begin_list(l);
        for (uint32_t i = 0; i < width; i++) {
            p->components[i] = ges_temporary(l);
            ges_put_write(l, p->components[i]);
        }
        ges_end_list(l);
    }
    ges_put_read(l, p->iterator);
    ges_put_label(l, p->done);
    run_stages(p, p->input);
}

void ges_pipeline_close(ges_pipeline *p) {
    ges_close_loop(p->l, p->iterator, p->next, p->done);
}

/// The kinds that a selector takes straight from a source, or null if it takes whatever can be iterated.
static const unsigned *required_types(const ges_ast *terminal) {
    static const unsigned lists[] = {GES_TYPE_LIST, 0};
    static const unsigned lists_and_maps[] = {GES_TYPE_LIST, GES_TYPE_MAP, GES_TYPE_CUSTOM, 0};
    if (is_selector(terminal, GES_SELECTOR_ORDER) || is_selector(terminal, GES_SELECTOR_DISTINCT)) {
        return lists;
    }
    return is_selector(terminal, GES_SELECTOR_GROUP) ? lists_and_maps : NULL;
}

/// A union, intersection or difference on its own keeps the kind that the infix operator gives.
static void lower_set_operation(ges_lowering *l, ges_ast *node, ges_register *result) {
    static const unsigned collections[] = {GES_TYPE_LIST, GES_TYPE_DICE, GES_TYPE_MAP, 0};
    ges_ir_step *invalid = ges_new_label(l);
    ges_lower_children(l, node);
    ges_register *left = node->first->storage;
    ges_require_type(l, left, collections, invalid);
    for (const ges_ast *right = ges_second(node); right != NULL; right = right->next) {
        ges_emit_with(l, node->op, result, left, right->storage);
        left = result;
    }
    ges_end_with_fallback(l, invalid, ges_new_label(l), GES_OP_LOAD_NOTHING, result);
}

static void lower_loop(ges_pipeline *p) {
    ges_lowering *l = p->l;
    const unsigned *types = p->input == p->source && !ges_yields_rows(p->source) ? required_types(p->terminal) : NULL;
    bool streamed = types == NULL && ges_is_streamed(p->source);
    ges_ir_step *invalid = ges_new_label(l);
    p->next = ges_new_label(l);
    p->done = ges_new_label(l);
    p->end = ges_new_label(l);

    ges_lower_source(l, p->source, streamed);
    if (types != NULL) {
        ges_require_type(l, p->source->storage, types, invalid);
    }
    if (is_selector(p->terminal, GES_SELECTOR_FOLD)) {
        ges_lower_into(l, ges_second(p->terminal), p->result);
    }
    p->iterator = ges_open_iterator(l, p->source, streamed, invalid);
    ges_lower_terminal(p);
    ges_end_with_fallback(l, invalid, p->end,
                          is_selector(p->terminal, GES_SELECTOR_MATCH) ? GES_OP_LOAD_FALSE : GES_OP_LOAD_NOTHING,
                          p->result);
}

void ges_lower_pipeline(ges_lowering *l, ges_ast *node, ges_register *result) {
    if (node->kind == GES_AST_COMBINED && !ges_yields_rows(node)) {
        lower_set_operation(l, node, result);
        return;
    }
    // A pipeline that ends with a stage or with its source collects its items into a list.
    bool collects = node->kind == GES_AST_COMBINED || is_stage(node);
    ges_pipeline p = {.l = l, .terminal = node, .input = collects ? node : node->first, .result = result};
    p.lambda = !collects && node->last->kind == GES_AST_LAMBDA ? node->last : NULL;
    for (p.source = p.input; is_stage(p.source); p.source = p.source->first) {
    }
    // A bare `:count`, `:first`, `:last` or `:single` straight on a collection is one instruction.
    bool has_opcode = !collects && node->selector >= GES_SELECTOR_COUNT && node->selector <= GES_SELECTOR_SINGLE;
    if (has_opcode && p.lambda == NULL && p.input == p.source && p.source->kind != GES_AST_COMBINED) {
        ges_emit_with(l, node->op, result, ges_lower_value(l, p.source), NULL);
    } else {
        lower_loop(&p);
    }
}
