// Plans a loop over a map's entries as a CURSOR over its values. An entry is made only if more is asked of it than its
// key and its value.
#include "base/names.h"
#include "vm/plan/planner.h"

static bool reads_entries(const ges_op *next) {
    return next->action == GES_ACTION_NEXT || (next->action == GES_ACTION_NEXT_COMPONENTS && next->output_count <= 2);
}

ges_known *ges_open_entries(ges_planner *planner, const ges_op *next) {
    const ges_op *op = planner->node->op;
    // MaxValueDepth strikes where an entry is made.
    if (op->read_count + op->list_count != 1 || !reads_entries(next) || planner->module->heap->depth_limit != 0) {
        return NULL;
    }
    ges_known *map = ges_held_in(planner, op->read_count != 0 ? op->reads[0] : op->list[0]);
    ges_guess guess = ges_header_expected(planner, map);
    if (map->type != GES_AS_MAP && ges_collection_in(guess) != GES_IN_MAP && guess != GES_GUESS_OPEN) {
        return NULL;
    }
    ges_known *cursor = ges_new_whole(planner, GES_AS_CURSOR, 1);
    cursor->op = ges_op_address(planner);
    cursor->parts[0] = ges_in_cell(planner, ges_boxed(planner, map), GES_AS_VALUE);
    return ges_give(planner, ges_draft_guard(planner, GES_DO_OPEN_MAP, GES_AS_CURSOR, cursor->parts[0]), cursor);
}

bool ges_plan_next_entry(ges_planner *planner) {
    const ges_plan_node *node = planner->node;
    const ges_op *op = node->op;
    ges_known *cursor = ges_held_in(planner, op->reads[0]);
    if (cursor->type != GES_AS_CURSOR || cursor->op == GES_PLAN_NONE || !reads_entries(op)) {
        return false;
    }
    ges_known **registers = planner->state->registers + node->base;
    ges_known *nothing = &planner->truths[GES_NOTHING_EDGE];
    ges_draft *draft = ges_draft_action(planner, GES_DO_NEXT, GES_AS_CURSOR);
    draft->action.left = cursor->cell;
    // The cells are counted while the registers still have what they had.
    (void)ges_busy_cells(planner);
    for (unsigned index = 0; index < op->output_count; index++) {
        registers[op->outputs[index]] = nothing;
    }
    ges_go_to(planner, ges_branch_off(planner, draft, 0), nothing, node->target);
    planner->state->exit = GES_PLAN_NONE;

    ges_known *entry = ges_new_whole(planner, GES_AS_ENTRY, 2);
    entry->guess = planner->guesses.results[ges_op_address(planner)];
    entry->parts[1] = ges_give_part(planner, draft, cursor->parts[0], ges_guess_of_item(entry->guess));
    draft = ges_draft_action(planner, GES_DO_LAST_KEY, GES_AS_CURSOR);
    draft->action.left = cursor->cell;
    draft->action.right = cursor->parts[0]->cell;
    entry->parts[0] = ges_give_part(planner, draft, cursor->parts[0], GES_GUESS_OTHER);
    for (unsigned index = 0; index < op->output_count; index++) {
        registers[op->outputs[index]] = entry->parts[index];
    }
    ges_go_to(planner, planner->state, entry, node->next);
    return true;
}

ges_known *ges_part_of_entry(ges_planner *planner, const ges_known *entry, ges_text name) {
    return ges_text_is(name, "key")     ? entry->parts[0]
           : ges_text_is(name, "value") ? entry->parts[1]
                                        : &planner->truths[GES_NOTHING_EDGE];
}
