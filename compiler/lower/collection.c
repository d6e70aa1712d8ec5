// Staged values, and the lists and maps that are made of them.
//
// Every item takes a register while it is staged, so a frugal compilation makes a large literal in pieces and joins
// them with Union. That keeps the order of items and of their effects, lets a later key win as one CreateMap does, and,
// unlike a builder, is not bounded by a host's MaxGeneratedCollectionItems.
#include "lower/lowering.h"

enum {
    MOST_STAGED_IN_A_PIECE = 128,
    /// A computed item also holds a register in the frame, where those of nested literals and of callers add up.
    MOST_COMPUTED_IN_A_PIECE = 24
};

void ges_prepare_stage(ges_lowering *l, ges_ast *first, const ges_ast *end) {
    for (ges_ast *value = first; value != end; value = value->next) {
        value->storage = value->kind == GES_AST_LITERAL ? NULL : ges_lower_value(l, value);
    }
}

void ges_stage(ges_lowering *l, const ges_ast *first, const ges_ast *end) {
    const ges_ast *outer = l->origin;
    for (const ges_ast *value = first; value != end; value = value->next) {
        if (value->kind == GES_AST_LITERAL) {
            l->origin = value;
            ges_load(l, NULL, &value->literal);
            l->origin = outer;
        } else {
            GES_ASSERT(value->storage != NULL);
            ges_emit_with(l, GES_OP_STAGE_REGISTER, NULL, value->storage, NULL);
        }
    }
}

/// Makes a list or map of the items from `first` up to `end`.
static void lower_piece(ges_lowering *l, bool is_map, ges_ast *first, const ges_ast *end, ges_register *result) {
    ges_prepare_stage(l, first, end);
    ges_stage(l, first, end);
    ges_emit_with(l, is_map ? GES_OP_CREATE_MAP : GES_OP_CREATE_LIST, result, NULL, NULL);
    if (is_map) {
        ges_put_labels(l, NULL, first, end);
    }
}

/// The item after the longest piece that starts with `item`, or null.
static ges_ast *end_of_piece(ges_ast *item) {
    int computed = 0;
    for (int staged = 0; item != NULL && staged < MOST_STAGED_IN_A_PIECE && computed < MOST_COMPUTED_IN_A_PIECE;
         staged++) {
        computed += item->kind != GES_AST_LITERAL;
        item = item->next;
    }
    return item;
}

/// Joins `count` pieces and returns the item after them. Halving copies each item only a few times.
static ges_ast *lower_pieces(ges_lowering *l, bool is_map, ges_ast *first, uint32_t count, ges_register *result) {
    if (count <= 1) {
        ges_ast *end = end_of_piece(first);
        lower_piece(l, is_map, first, end, result);
        return end;
    }
    ges_register *front = ges_temporary(l);
    ges_register *back = ges_temporary(l);
    ges_ast *middle = lower_pieces(l, is_map, first, count - count / 2, front);
    ges_ast *end = lower_pieces(l, is_map, middle, count / 2, back);
    ges_emit_with(l, GES_OP_UNION, result, front, back);
    return end;
}

void ges_lower_collection(ges_lowering *l, ges_ast *node, ges_register *result) {
    bool is_map = node->kind == GES_AST_MAP;
    if (!l->c->frugal || l->in_asm) {
        lower_piece(l, is_map, node->first, NULL, result);
        return;
    }
    uint32_t count = 0;
    for (ges_ast *item = node->first; item != NULL; item = end_of_piece(item)) {
        count++;
    }
    lower_pieces(l, is_map, node->first, count, result);
}
