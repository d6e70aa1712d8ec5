// Turns the blocks of drafts into one array of actions, without the jumps that an edge can do or that lead next door.
#include "vm/plan/planner.h"

static bool is_only_jump(const ges_plan_block *block) {
    return block->first != NULL && block->first->action.kind == GES_DO_JUMP && block->entry == GES_PLAN_NONE;
}

/// Every loop has an entry at its head, so this ends. Each jump that is passed is shortened too, which keeps it linear.
static void follow_jumps(ges_draft *draft, unsigned edge) {
    ges_plan_block *end = draft->targets[edge];
    int32_t refund = draft->action.edges[edge].refund;
    for (; is_only_jump(end); end = end->first->targets[0]) {
        refund += end->first->action.edges[0].refund;
    }
    while (draft->targets[edge] != end) {
        ges_draft *next = draft->targets[edge]->first;
        int32_t own = draft->action.edges[edge].refund;
        draft->targets[edge] = end;
        draft->action.edges[edge].refund = refund;
        refund -= own;
        draft = next;
        edge = 0;
    }
}

static bool is_needless(const ges_plan_block *block, const ges_draft *draft) {
    return draft->action.kind == GES_DO_JUMP && draft != block->first && draft->targets[0] == block->next &&
           draft->action.edges[0].refund == 0;
}

static void drop_passed_blocks(ges_planner *planner) {
    for (ges_plan_block **link = &planner->first_block; *link != NULL;) {
        if (is_only_jump(*link)) {
            *link = (*link)->next;
        } else {
            link = &(*link)->next;
        }
    }
}

static bool jumps_to(const ges_plan_block *block, const ges_plan_block *target) {
    return block->last->action.kind == GES_DO_JUMP && block->last->targets[0] == target;
}

/// Of two paths that meet, the longer has no refund, so it needs no jump if it comes last. If neither has one, a path
/// that only gives a constant is taken for the rarer.
static void order_paths(ges_planner *planner) {
    for (ges_plan_block *before = planner->first_block;
         before != NULL && before->next != NULL && before->next->next != NULL; before = before->next) {
        ges_plan_block *first = before->next;
        ges_plan_block *second = first->next;
        if (jumps_to(first, second->next) && jumps_to(second, second->next) && !jumps_to(before, first) &&
            first->last->action.edges[0].refund == 0 &&
            (second->last->action.edges[0].refund != 0 || second->first->action.left == GES_CONSTANT_CELL)) {
            first->next = second->next;
            second->next = first;
            before->next = second;
        }
    }
}

static void append(ges_planner *planner, const ges_plan_block *block, const ges_draft *draft) {
    ges_plan_action *action = GES_GROW(planner, planner->actions);
    if (action == NULL) {
        return;
    }
    *action = draft->action;
    for (unsigned edge = 0; edge < action->edge_count; edge++) {
        action->edges[edge].target = draft->targets[edge]->place;
    }
    if (draft == block->first) {
        action->entry = block->entry;
        action->is_target = block->is_reached || block->entry != GES_PLAN_NONE;
    }
}

void ges_lay_out(ges_planner *planner) {
    for (ges_plan_block *block = planner->first_block; block != NULL; block = block->next) {
        for (ges_draft *draft = block->first; draft != NULL; draft = draft->next) {
            for (unsigned edge = 0; edge < draft->action.edge_count; edge++) {
                follow_jumps(draft, edge);
            }
        }
    }
    drop_passed_blocks(planner);
    order_paths(planner);
    uint32_t place = (uint32_t)planner->actions.count;
    for (ges_plan_block *block = planner->first_block; block != NULL; block = block->next) {
        block->place = place;
        if (block->entry != GES_PLAN_NONE) {
            planner->crossings.items[block->entry].action = place;
        }
        for (const ges_draft *draft = block->first; draft != NULL && !is_needless(block, draft); draft = draft->next) {
            place++;
            for (unsigned edge = 0; edge < draft->action.edge_count; edge++) {
                draft->targets[edge]->is_reached = true;
            }
        }
    }
    for (const ges_plan_block *block = planner->first_block; block != NULL; block = block->next) {
        for (const ges_draft *draft = block->first; draft != NULL && !is_needless(block, draft); draft = draft->next) {
            append(planner, block, draft);
        }
    }
}
