// Iterators, `for` statements and generated lists.
#include "lower/lowering.h"

bool ges_is_streamed(const ges_ast *source) {
    return source->kind == GES_AST_COMBINED ||
           (source->kind == GES_AST_OPERATION && source->op == GES_OP_ENTRIES_OF_MAP);
}

void ges_lower_source(ges_lowering *l, ges_ast *source, bool streamed) {
    if (streamed) {
        ges_lower_children(l, source);
    } else {
        source->storage = ges_lower_value(l, source);
    }
}

ges_register *ges_open_iterator(ges_lowering *l, const ges_ast *source, bool streamed, ges_ir_step *invalid) {
    ges_register *iterator = ges_temporary(l);
    ges_ir_step *step = ges_emit_with(l, invalid != NULL ? GES_OP_ITERATOR_CREATE_OR_JUMP : GES_OP_ITERATOR_CREATE,
                                      iterator, NULL, NULL);
    if (!streamed) {
        ges_put_read(l, source->storage);
    } else if (source->kind == GES_AST_COMBINED) {
        step->flags = (uint8_t)(source->mode << GES_ITERATOR_MODE_SHIFT);
        ges_put_values(l, source);
    } else {
        step->flags = GES_ITERATOR_ENTRIES << GES_ITERATOR_MODE_SHIFT;
        ges_put_read(l, source->first->storage);
    }
    if (invalid != NULL) {
        ges_put_label(l, invalid);
    }
    return iterator;
}

static ges_register *open_range(ges_lowering *l, ges_ast *range) {
    bool is_short = true;
    for (const ges_ast *bound = range->first; bound != NULL; bound = bound->next) {
        is_short &= ges_is_integer_between(bound, INT16_MIN, INT16_MAX);
    }
    ges_opcode_id op = GES_OP_CREATE_RANGE_ITERATOR_SHORT;
    if (!is_short) {
        ges_lower_children(l, range);
        op = range->count == 2 ? GES_OP_CREATE_RANGE_ITERATOR : GES_OP_CREATE_RANGE_ITERATOR_WITH_STEP;
    }
    ges_register *iterator = ges_compute(l, op, NULL, NULL);
    for (const ges_ast *bound = range->first; bound != NULL; bound = bound->next) {
        if (is_short) {
            ges_put_count(l, bound->literal.integer);
        } else {
            ges_put_read(l, bound->storage);
        }
    }
    if (is_short && range->count == 2) {
        ges_put_count(l, 1);
    }
    return iterator;
}

typedef struct loop {
    ges_register *iterator;
    ges_ir_step *next;
    ges_ir_step *done;
} loop;

/// Opens the loop of a FOR or a GENERATOR, up to where its bindings have their values.
static loop begin_loop(ges_lowering *l, ges_ast *node) {
    ges_ast *source = node->first;
    loop opened = {NULL, ges_new_label(l), ges_new_label(l)};
    if (source->kind == GES_AST_RANGE && (source->flags & GES_AST_PARENTHESIZED) == 0) {
        opened.iterator = open_range(l, source);
    } else {
        ges_lower_source(l, source, ges_is_streamed(source));
        opened.iterator = ges_open_iterator(l, source, ges_is_streamed(source), NULL);
    }
    ges_place(l, opened.next);
    ges_ast *binders = ges_second(node);
    ges_emit(l, GES_OP_ITERATOR_NEXT)->flags = binders->count > 1 ? GES_FLAG_COMPONENTS : 0;
    ges_begin_list(l);
    for (ges_ast *binder = binders->first; binder != NULL; binder = binder->next) {
        ges_put_write(l, ges_named_register(l, binder, binder->name));
    }
    ges_end_list(l);
    ges_put_read(l, opened.iterator);
    ges_put_label(l, opened.done);
    return opened;
}

void ges_close_loop(ges_lowering *l, ges_register *iterator, ges_ir_step *onward, ges_ir_step *exit) {
    ges_jump(l, onward);
    ges_place(l, exit);
    ges_emit_with(l, GES_OP_ITERATOR_CLOSE, NULL, iterator, NULL);
}

void ges_lower_for(ges_lowering *l, ges_ast *node) {
    loop opened = begin_loop(l, node);
    ges_lower_statement(l, node->last);
    ges_close_loop(l, opened.iterator, opened.next, opened.done);
}

void ges_lower_generator(ges_lowering *l, ges_ast *node, ges_register *result) {
    ges_register *builder = ges_compute(l, GES_OP_LIST_BUILDER_CREATE, NULL, NULL);
    loop opened = begin_loop(l, node);
    if (ges_third(node) != node->last) {
        ges_lower_condition(l, ges_third(node), opened.next);
    }
    ges_emit_with(l, GES_OP_LIST_BUILDER_ADD, NULL, builder, ges_lower_value(l, node->last));
    ges_close_loop(l, opened.iterator, opened.next, opened.done);
    ges_emit_with(l, GES_OP_LIST_BUILDER_FINISH, result, builder, NULL);
}
