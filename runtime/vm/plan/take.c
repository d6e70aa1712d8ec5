// Plans the reads that may move their part out of its container, so that it can then be changed in place.
//
// The bytecode's permission is about registers, each of which has a reference. In a plan several registers can be one
// value, and a borrowed value has none, so the counts alone do not show who else would see the change.
#include "vm/plan/planner.h"

enum {
    FURTHEST_READER = 32
};

/// A number that is read for a sum does better unboxed, and one from outside the program is likely to be that.
static bool is_worth_taking(const ges_planner *planner, ges_guess guess) {
    if (guess != GES_GUESS_OPEN && guess != GES_GUESS_NONE) {
        return !ges_guesses_number(guess) && !ges_guesses_spatial(guess) && guess != GES_FORM_PERCENTAGE;
    }
    const ges_plan_node *end = planner->nodes.items + planner->nodes.count;
    for (const ges_plan_node *node = planner->node + 1; node < end && node < planner->node + FURTHEST_READER; node++) {
        if (node->op->read_count != 0 && node->base + node->op->reads[0] == planner->node->out) {
            return ges_opcode_at(node) != GES_OP_ADD && ges_opcode_at(node) != GES_OP_SUBTRACT;
        }
    }
    return true;
}

/// Whether a register is the op's container, or is listed as one that may have it too.
static bool may_share(const ges_plan_node *node, unsigned reg) {
    const ges_op *op = node->op;
    bool is_listed = reg == (unsigned)node->base + op->reads[ges_subject_of(op)];
    for (unsigned index = op->lists_parent; index + op->lists_key < op->list_count; index++) {
        is_listed |= reg == (unsigned)node->base + op->list[index];
    }
    return is_listed;
}

static unsigned times_in(const ges_known *map, const ges_known *value) {
    unsigned times = 0;
    for (unsigned index = 0; index < map->count; index++) {
        times += map->parts[index] == value;
    }
    return times;
}

/// Whether an owned value is seen after the node only through the registers that the op answers for.
static bool is_private(ges_planner *planner, const ges_known *value, bool is_parent) {
    const ges_plan_node *node = planner->node;
    unsigned parent = node->op->lists_parent ? (unsigned)node->base + node->op->list[0] : GES_NO_CELL;
    ges_cell_set needed = {0};
    GES_EACH_LIVE(reg, planner, ges_live_at(planner, &planner->nodes.items[node->next])) {
        ges_known *held = planner->state->registers[reg];
        bool is_answered = is_parent              ? reg == parent
                           : may_share(node, reg) ? held == value || node->action == GES_ACTION_NEXT
                           : held->type == GES_AS_MAP
                               ? reg == parent && times_in(held, value) == 1 &&
                                     value == ges_held_in(planner, node->op->reads[ges_subject_of(node->op)])
                               : false;
        if (reg != node->out && !is_answered) {
            ges_add_cells(planner, &needed, held);
        }
    }
    return value->type == GES_AS_VALUE && value->is_owned && !ges_has_cell(&needed, value->cell);
}

void ges_forget_field(ges_planner *planner, const ges_known *map, const ges_known *field) {
    const ges_plan_node *node = planner->node;
    // With a listed key, only running shows whether the field is replaced.
    if (!node->op->takes_part || node->op->lists_key || map->type != GES_AS_MAP || !field->is_owned ||
        times_in(map, field) != 1) {
        return;
    }
    ges_known *rest = ges_new_whole(planner, GES_AS_MAP, map->count);
    rest->op = map->op;
    rest->record = map->record;
    for (unsigned index = 0; index < rest->count; index++) {
        rest->parts[index] = map->parts[index] == field ? &planner->truths[GES_NOTHING_EDGE] : map->parts[index];
    }
    GES_EACH_LIVE(reg, planner, ges_live_at(planner, node)) {
        if (planner->state->registers[reg] == map && may_share(node, reg)) {
            planner->state->registers[reg] = rest;
        }
    }
}

static void before_taking(ges_planner *planner) {
    if (planner->loop != NULL) {
        planner->loop->changes_in_place = true;
    }
    ges_release_dead(planner);
}

bool ges_takes_item(ges_planner *planner, const ges_known *list, ges_guess item) {
    bool takes = planner->node->op->takes_part && is_worth_taking(planner, item) &&
                 (list == NULL || is_private(planner, list, false));
    // For a CURSOR that was done once, when it was opened.
    if (takes && list == NULL) {
        before_taking(planner);
    }
    return takes;
}

/// Gives a register's value a reference of its own, and so too all that is borrowed from it.
static void make_independent(ges_planner *planner, uint16_t reg) {
    ges_known *value = ges_held_in(planner, reg);
    if (value->type == GES_AS_VALUE && !value->is_owned) {
        ges_replace(planner, value, ges_owned_copy(planner, value));
    } else if (value->type == GES_AS_VALUE) {
        ges_detach_from(planner, value);
    }
}

bool ges_plan_taking(ges_planner *planner) {
    const ges_plan_node *node = planner->node;
    const ges_op *op = node->op;
    ges_guess guess = planner->guesses.results[ges_op_address(planner)];
    if (!op->takes_part || node->action == GES_ACTION_NEXT || !is_worth_taking(planner, guess)) {
        return false;
    }
    uint16_t subject = op->reads[ges_subject_of(op)];
    const ges_known *container = ges_held_in(planner, subject);
    if (container->type != GES_AS_VALUE || !(container->is_owned || op->lists_parent) ||
        (ges_collection_in(container->guess) == GES_IN_LIST && ges_opcode_at(node) != GES_OP_INDEX_ACCESS)) {
        return false;
    }
    unsigned sharers = op->list_count - (unsigned)op->lists_key;
    for (unsigned index = 0; index <= sharers; index++) {
        make_independent(planner, index < sharers ? op->list[index] : subject);
    }
    if (!is_private(planner, ges_held_in(planner, subject), false)) {
        return false;
    }
    before_taking(planner);
    ges_known *operands[3 + GES_MOST_SHARERS];
    size_t count = 0;
    for (; count < op->read_count; count++) {
        operands[count] = ges_held_in(planner, op->reads[count]);
    }
    for (unsigned index = 0; index < op->list_count; index++) {
        ges_known *other = ges_held_in(planner, op->list[index]);
        bool counts = index == sharers || is_private(planner, other, index == 0 && op->lists_parent);
        operands[count++] = counts ? other : &planner->truths[GES_NOTHING_EDGE];
    }
    ges_draft *draft = ges_draft_op(planner, GES_DO_PERFORM, ges_op_address(planner), operands, count);
    draft->action.takes_part = true;
    planner->state->exit = GES_PLAN_NONE;
    ges_go_to(planner, planner->state, ges_give(planner, draft, ges_new_owned(planner, guess)), node->next);
    return true;
}
