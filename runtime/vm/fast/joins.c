// Where the arms of a choice meet at a move of their result, lets each arm write the move's destination instead.
#include "vm/fast/translator.h"

/// The last node of a block that does something, up to `last`, if it has a result and cannot jump.
static ges_draft *writer_at(ges_draft *last) {
    while (last->node.op.action == GES_ACTION_NOP && !last->starts_block) {
        last--;
    }
    return ges_op_just_writes(&last->node.op) ? last : NULL;
}

/// An arm that ends in a move which may itself go is left alone, so that no two changes depend on each other.
static void visit_arm(ges_draft *join, ges_draft *writer, bool redirects) {
    if (redirects && writer != NULL) {
        writer->node.op.out = join->node.op.out;
    } else if (writer == NULL || writer->node.op.out != join->node.op.reads[0] || writer->is_join) {
        join->is_join = false;
    }
}

/// Runs twice: first to strike out each join with an arm that cannot write for it, then to redirect the rest.
static void visit_arms(const ges_translator *translator, bool redirects) {
    for (size_t index = 0; index < translator->count; index++) {
        ges_draft *draft = &translator->drafts[index];
        const ges_op *op = &draft->node.op;
        if (ges_op_may_jump(op) && draft[op->jump].is_join) {
            bool is_simple = op->action == GES_ACTION_JUMP && !draft->starts_block;
            visit_arm(draft + op->jump, is_simple ? writer_at(draft - 1) : NULL, redirects);
        }
        if (ges_op_falls_through(op) && index + 1 < translator->count && draft[1].is_join) {
            visit_arm(draft + 1, writer_at(draft), redirects);
        }
    }
}

void ges_absorb_joining_moves(ges_translator *translator) {
    bool any = false;
    for (size_t index = 0; index < translator->count; index++) {
        ges_draft *draft = &translator->drafts[index];
        const ges_op *op = &draft->node.op;
        draft->is_join = draft->starts_block && !draft->is_entry && op->action == GES_ACTION_MOVE && op->takes_first;
        any |= draft->is_join;
    }
    if (!any) {
        return;
    }
    visit_arms(translator, false);
    visit_arms(translator, true);
    for (size_t index = 0; index < translator->count; index++) {
        if (translator->drafts[index].is_join) {
            translator->drafts[index].node.op = (ges_op){.action = GES_ACTION_NOP};
        }
    }
}
