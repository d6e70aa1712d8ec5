// What must hold between the passes of a translation. Only checked builds call these.
#include "vm/fast/translator.h"

#ifdef GES_CHECKED

void ges_verify_drafts(const ges_translator *translator) {
    const uint32_t registers = translator->routine->registers;
    const ges_draft *last = &translator->drafts[translator->count - 1];
    GES_ASSERT(translator->drafts[0].is_entry && !ges_op_falls_through(&last->node.op));
    for (const ges_draft *draft = translator->drafts; draft <= last; draft++) {
        const ges_op *op = &draft->node.op;
        // No pass may change what a path costs, whatever it removes.
        GES_ASSERT(draft->node.cost_after == (draft == last ? 0 : draft[1].node.cost_after + draft[1].node.cost));
        // An entry is known by its address alone, so it cannot lie in an inlined callee.
        GES_ASSERT(!draft->is_entry || (draft->starts_block && draft->node.site == NULL));
        GES_ASSERT(!ges_op_may_jump(op) || (op->jump >= translator->drafts - draft && op->jump <= last - draft));
        GES_ASSERT(!ges_op_may_jump(op) || (draft[op->jump].starts_block && draft[1].starts_block));
        GES_ASSERT(!ges_op_may_jump(op) || op->jump > 0 || draft[op->jump].is_entry);
        GES_ASSERT(draft->folded < 0 || (op->action == GES_ACTION_OPERATE && draft->folded < op->read_count));
        GES_ASSERT(!draft->swapped || ges_may_swap(op));
        GES_ASSERT(!draft->node.is_product || ges_is_operation(op, GES_OP_MULTIPLY));
        GES_ASSERT(!op->writes || op->out < registers);
        for (unsigned index = 0; index < op->read_count + op->list_count; index++) {
            GES_ASSERT((index < op->read_count ? op->reads[index] : op->list[index - op->read_count]) < registers);
        }
    }
    // Only arguments have a value at the start. If another is live there, a pass has removed a write that is read.
    for (uint32_t reg = translator->routine->argument_count; translator->live != NULL && reg < registers; reg++) {
        GES_ASSERT(!ges_is_live_before(translator, 0, reg));
    }
}

void ges_verify_steps(const ges_translator *translator, const ges_step *steps, size_t count) {
    const size_t frame = translator->routine->registers * sizeof(ges_value);
    unsigned depth = 0; // The values of the current chain that are in machine registers.
    GES_ASSERT((ges_traits_of(&steps[count - 1]) & GES_IS_FINAL) != 0);
    for (const ges_step *step = steps; step < steps + count; step++) {
        unsigned traits = ges_traits_of(step);
        GES_ASSERT(step->node != NULL || (traits & GES_IS_SURE) != 0);
        GES_ASSERT((traits & GES_USES_OUT) == 0 || step->out < frame || step->out == GES_NO_OUTPUT);
        GES_ASSERT((traits & GES_USES_LEFT) == 0 || step->left < frame);
        GES_ASSERT((traits & GES_USES_RIGHT) == 0 || step->right < frame);
        for (unsigned edge = 0; edge < ges_edge_count(step); edge++) {
            const ges_step *target = ges_edge_target(step, edge);
            GES_ASSERT(target >= steps && target < steps + count);
            // Every round of a loop pays, and where that can exhaust the budget the stepper must be able to go on.
            GES_ASSERT(target > step || step->with.edges[edge].refund < 0);
            GES_ASSERT(step->with.edges[edge].refund >= 0 ||
                       translator->module->entries[target->resume].step == target);
        }
        // A chain's steps follow each other, from its head to an end that leaves nothing held.
        ges_chain_place place = step->node != NULL ? step->node->place : GES_CHAIN_OUTSIDE;
        GES_ASSERT(depth == 0 ? place != GES_CHAIN_CONTINUE : place != GES_CHAIN_OUTSIDE);
        GES_ASSERT(place != GES_CHAIN_BEGIN || step->node->is_head == (depth == 0));
        depth += (unsigned)(place == GES_CHAIN_BEGIN) - (depth != 0 && step->node->takes_held);
        GES_ASSERT(depth <= (place == GES_CHAIN_END ? 1 : GES_MOST_HELD + 1));
        depth = place == GES_CHAIN_END ? 0 : depth;
    }
}

#endif
