// Walks a routine's nodes in order, with a state for each path that has got there.
//
// Paths are kept apart for as long as they need no action, so a condition's outcome leads straight to where it matters.
// A small loop is walked twice. Its first round finds the types, reads what does not change and settles the flag of a
// sum, and the loop proper starts from there. If a later round does not fit its head, it is walked again more
// generally.
#include "vm/plan/planner.h"

enum {
    MOST_PATHS = 96,
    MOST_ENDINGS = 6,
    LONGEST_ENDING = 6,
    DEEPEST_LOOP = 40,
    MOST_ATTEMPTS = 8,
    LARGEST_PEELED = 400,
    LARGEST_PEELED_AROUND_LOOPS = 80,
    WORK_PER_NODE = 64,
    WORK_FOR_ANY_ROUTINE = 1024
};

/// What an attempt at a loop may have to take back.
typedef struct progress {
    ges_plan_block **next_block;
    size_t crossings;
    size_t values;
    size_t cells;
    uint32_t serial;
} progress;

static void wait_in(ges_planner *planner, ges_plan_state **list, ges_plan_state *state) {
    state->serial = ++planner->serial;
    state->next = *list;
    *list = state;
}

void ges_go_to(ges_planner *planner, ges_plan_state *state, ges_known *result, uint32_t node) {
    if (state == NULL) {
        return;
    }
    ges_plan_node *to = &planner->nodes.items[node];
    state->credit -= planner->node->cost;
    if (result != NULL && planner->node->out != GES_NO_CELL) {
        state->registers[planner->node->out] = result;
    }
    if (to > planner->node) {
        wait_in(planner, &to->waiting, state);
        return;
    }
    ges_plan_loop *loop = planner->loop;
    while (loop != NULL && loop->head != to) {
        loop = loop->outer;
    }
    planner->gave_up |= loop == NULL;
    if (loop != NULL) {
        wait_in(planner, &loop->returning, state);
    }
}

ges_plan_state *ges_branch_off(ges_planner *planner, ges_draft *draft, unsigned edge) {
    ges_plan_state *state = ges_copy_state(planner, planner->state);
    draft->targets[edge] = state != NULL ? state->block : NULL;
    draft->action.edge_count = edge < draft->action.edge_count ? draft->action.edge_count : (uint8_t)(edge + 1);
    return state;
}

static void begin_block(ges_planner *planner) {
    ges_plan_block *block = ges_new_block(planner);
    ges_jump_to(planner, block, planner->state->credit);
    planner->state->block = block;
}

static void plan_node(ges_planner *planner, ges_plan_state *state, ges_plan_node *node) {
    ges_stand_at(planner, state, node, node->cost);
    if (ges_pass_freely(planner) || ges_plan_decision(planner) || ges_plan_taking(planner) || ges_plan_data(planner)) {
        return;
    }
    ges_known *result = planner->is_typed && node->action == GES_ACTION_OPERATE ? ges_plan_formula(planner) : NULL;
    if (result != NULL) {
        ges_go_to(planner, state, result, node->next);
    } else {
        ges_plan_generally(planner);
    }
}

/// Whether an operation is the last of a round. Paths that meet only for that do better to have a copy each,
/// unless one may have an empty sum, which would show an open unit to be none.
static bool ends_round(const ges_planner *planner, const ges_plan_node *node) {
    if (!planner->is_typed || planner->loop == NULL || planner->loop->is_in_first_round || planner->open_units != 0 ||
        node->action != GES_ACTION_OPERATE) {
        return false;
    }
    for (int count = 0; count < LONGEST_ENDING && node != planner->loop->head; count++) {
        if (count != 0 && node->action != GES_ACTION_JUMP && node->action != GES_ACTION_NOP &&
            node->action != GES_ACTION_MOVE && node->action != GES_ACTION_CLEAR) {
            return false;
        }
        node = &planner->nodes.items[node->action == GES_ACTION_JUMP ? node->target : node->next];
    }
    return node == planner->loop->head;
}

/// Whether arithmetic takes the outcome of a condition, which is a constant only while the paths are apart.
static bool computes_with_truth(const ges_planner *planner, const ges_plan_node *node, const ges_plan_state *state) {
    return planner->is_typed && node->action == GES_ACTION_OPERATE &&
           ges_family_of(ges_opcode_at(node)) == GES_FAMILY_ARITHMETIC &&
           (state->registers[node->base + node->op->reads[0]]->constant.header == GES_FORM_BOOLEAN ||
            state->registers[node->base + node->op->reads[node->op->read_count - 1]]->constant.header ==
                GES_FORM_BOOLEAN);
}

static bool is_in_doubt(const ges_planner *planner, const ges_plan_state *state, const ges_plan_node *node) {
    GES_EACH_LIVE(reg, planner, ges_live_at(planner, node)) {
        const ges_known *truth = ges_known_truth(state, state->registers[reg]);
        if ((truth != NULL ? truth : state->registers[reg])->is_doubt) {
            return true;
        }
    }
    return false;
}

/// Paths meet at the head of a loop, and can do so only with one iterator. And a send is seldom part of a condition.
static bool ends_doubt(const ges_plan_node *node) {
    return node->action == GES_ACTION_SEND || ges_has_trait(&node->op->instruction, GES_TRAIT_MAKES_INTERNAL) ||
           ges_opcode_at(node) == GES_OP_CREATE_RANGE || ges_opcode_at(node) == GES_OP_CREATE_RANGE_WITH_STEP;
}

/// Such paths go on by themselves, or else all would need a boxed truth for what is left of the condition.
static void plan_doubtful_paths(ges_planner *planner, ges_plan_node *node, ges_plan_state **states) {
    ges_plan_state *doubtful = NULL;
    while (*states != NULL) {
        ges_plan_state *state = *states;
        if (is_in_doubt(planner, state, node)) {
            *states = state->next;
            state->next = doubtful;
            doubtful = state;
        } else {
            states = &state->next;
        }
    }
    planner->meets_doubts = true;
    doubtful = ges_meet(planner, doubtful, node);
    planner->meets_doubts = false;
    if (doubtful != NULL) {
        plan_node(planner, doubtful, node);
    }
}

static void visit(ges_planner *planner, ges_plan_node *node) {
    ges_plan_state *states = node->waiting;
    node->waiting = NULL;
    bool is_entry = !planner->is_typed && node->needs_entry;
    unsigned count = 0;
    for (const ges_plan_state *state = states; state != NULL; state = state->next) {
        count++;
    }
    planner->work_left -= count;
    planner->gave_up |= planner->work_left < 0;
    bool is_copied = count > 1 && count <= MOST_ENDINGS &&
                     (ends_round(planner, node) ||
                      (computes_with_truth(planner, node, states) || computes_with_truth(planner, node, states->next)));
    for (ges_plan_state **link = &states; count > 1 && count <= MOST_PATHS && !is_entry && *link != NULL;) {
        ges_plan_state *after = (*link)->next;
        ges_stand_at(planner, *link, node, node->cost);
        if (is_copied) {
            plan_node(planner, *link, node);
            *link = after;
        } else if (ges_pass_freely(planner)) {
            *link = after;
        } else {
            link = &(*link)->next;
        }
    }
    if (count > 1 && planner->is_typed && !ends_doubt(node)) {
        plan_doubtful_paths(planner, node, &states);
    }
    ges_plan_state *state = ges_meet(planner, states, node);
    if (state == NULL) {
        return;
    }
    if (is_entry &&
        (state->block->first != NULL || state->block->entry == GES_PLAN_NONE || state->block->entry != node->entry)) {
        ges_stand_at(planner, state, node, 0);
        begin_block(planner);
        ges_make_entry(planner);
    }
    plan_node(planner, state, node);
}

static void walk_loop(ges_planner *planner, ges_plan_node *head);

static void walk(ges_planner *planner, ges_plan_node *node, const ges_plan_node *end) {
    while (node < end && !planner->gave_up) {
        if (node->loop_end != 0 && node->waiting != NULL) {
            walk_loop(planner, node);
            planner->gave_up |= planner->nodes.items + node->loop_end > end;
            node = planner->nodes.items + node->loop_end;
        } else {
            visit(planner, node++);
        }
    }
}

/// Walks a loop's body once, from a copy of a state. Leaves the paths that jump back in the loop's `returning`.
static void walk_round(ges_planner *planner, ges_plan_state *from) {
    ges_plan_node *head = planner->loop->head;
    ges_plan_state *state = ges_copy_state(planner, from);
    planner->loop->returning = NULL;
    if (state != NULL) {
        state->block = from->block;
        plan_node(planner, state, head);
        walk(planner, head + 1, planner->nodes.items + head->loop_end);
    }
}

static bool is_same_state(ges_planner *planner, const ges_plan_state *first, const ges_plan_state *second) {
    GES_EACH_LIVE(reg, planner, ges_live_at(planner, planner->loop->head)) {
        if (first->registers[reg] != second->registers[reg]) {
            return false;
        }
    }
    for (uint32_t index = 0; index < first->fact_count; index++) {
        if (ges_recall(second, first->facts[index].subject, first->facts[index].key) != first->facts[index].result) {
            return false;
        }
    }
    return true;
}

/// Walks the first round, and returns the state for the second. While the flag of a sum or a choice is still false, as
/// after an item that a filter drops, the first round is repeated.
static ges_plan_state *peel(ges_planner *planner, ges_plan_state *first, const uint64_t *written) {
    ges_plan_node *head = planner->loop->head;
    bool has_flag = false;
    GES_EACH_LIVE(reg, planner, written) {
        has_flag |= first->registers[reg] == &planner->truths[GES_FALSE_EDGE];
    }
    ges_stand_at(planner, first, head, 0);
    if (has_flag) {
        ges_plan_block *block = ges_new_block(planner);
        ges_jump_to(planner, block, head->credit);
        first->block = block;
        first->credit = head->credit;
        ges_make_entry(planner);
    }
    planner->loop->is_in_first_round = true;
    walk_round(planner, first);
    planner->loop->is_in_first_round = false;
    ges_plan_state *others = NULL;
    for (ges_plan_state *state = planner->loop->returning, *next; state != NULL && !planner->gave_up; state = next) {
        next = state->next;
        if (has_flag && is_same_state(planner, first, state)) {
            ges_stand_at(planner, state, head, 0);
            ges_jump_to(planner, first->block, head->credit);
            ges_drop_state(planner, state);
        } else {
            wait_in(planner, &others, state);
        }
    }
    ges_drop_state(planner, first);
    return planner->gave_up ? NULL : ges_meet(planner, others, head);
}

static void drop_later(ges_planner *planner, ges_plan_state **list, uint32_t serial) {
    while (*list != NULL && (*list)->serial > serial) {
        ges_plan_state *state = *list;
        *list = state->next;
        ges_drop_state(planner, state);
    }
}

static void take_back(ges_planner *planner, const progress *before) {
    ges_plan_node *nodes = planner->nodes.items;
    ges_plan_node *head = planner->loop->head;
    planner->next_block = before->next_block;
    *planner->next_block = NULL;
    planner->crossings.count = before->crossings;
    planner->values.count = before->values;
    planner->cells.count = before->cells;
    for (const ges_plan_node *node = head; node < nodes + head->loop_end; node++) {
        if (node->target != GES_PLAN_NONE) {
            drop_later(planner, &nodes[node->target].waiting, before->serial);
        }
        if (node->next != GES_PLAN_NONE) {
            drop_later(planner, &nodes[node->next].waiting, before->serial);
        }
    }
    for (ges_plan_loop *loop = planner->loop; loop != NULL; loop = loop->outer) {
        drop_later(planner, &loop->returning, before->serial);
    }
}

/// Makes the state at a loop's head cover the paths that jump back. Returns whether that changed it.
static bool widen(ges_planner *planner, uint32_t meeting, ges_plan_state *joined) {
    bool changed = false;
    for (const ges_plan_state *state = planner->loop->returning; state != NULL; state = state->next) {
        GES_EACH_LIVE(reg, planner, ges_live_at(planner, planner->loop->head)) {
            ges_known *value = ges_join(planner, meeting, joined->registers[reg], state->registers[reg]);
            changed |= value != joined->registers[reg];
            joined->registers[reg] = value;
        }
        changed |= ges_keep_common_facts(joined, state);
    }
    return changed;
}

static void close_loop(ges_planner *planner, uint32_t meeting, ges_plan_state *entering, ges_plan_state *joined) {
    ges_plan_loop *loop = planner->loop;
    for (ges_plan_state *state = loop->returning, *next; state != NULL && !planner->gave_up; state = next) {
        next = state->next;
        ges_stand_at(planner, state, loop->head, 0);
        if (loop->changes_in_place) {
            ges_release_dead(planner);
        }
        ges_lead_to(planner, meeting, state, joined);
    }
    ges_stand_at(planner, entering, loop->head, 0);
    ges_lead_to(planner, meeting, entering, joined);
    ges_drop_state(planner, joined);
}

static void walk_rounds(ges_planner *planner, ges_plan_state *entering, const uint64_t *written, bool is_peeled) {
    ges_plan_node *head = planner->loop->head;
    if (planner->loop->changes_in_place) {
        // Each round ends with the same, and would otherwise empty again what only earlier code had filled.
        ges_stand_at(planner, entering, head, 0);
        ges_release_dead(planner);
    }
    uint32_t meeting = ++planner->serial;
    ges_plan_state *joined = ges_copy_state(planner, entering);
    if (joined == NULL) {
        return;
    }
    GES_EACH_LIVE(reg, planner, written) {
        bool is_settled_flag = is_peeled && joined->registers[reg] == &planner->truths[GES_TRUE_EDGE];
        joined->registers[reg] =
            is_settled_flag ? joined->registers[reg] : ges_vary(planner, meeting, joined->registers[reg]);
    }
    joined->credit = head->credit;
    entering->next = NULL;
    for (int attempt = 0; !planner->gave_up; attempt++) {
        progress before = {planner->next_block, planner->crossings.count, planner->values.count, planner->cells.count,
                           planner->serial};
        joined->block = ges_new_block(planner);
        ges_stand_at(planner, joined, head, 0);
        ges_place_meeting(planner, meeting, joined, entering);
        ges_make_entry(planner);
        walk_round(planner, joined);
        if (!planner->gave_up && !widen(planner, meeting, joined)) {
            close_loop(planner, meeting, entering, joined);
            return;
        }
        take_back(planner, &before);
        planner->gave_up |= attempt == MOST_ATTEMPTS;
    }
}

static void walk_loop(ges_planner *planner, ges_plan_node *head) {
    const ges_plan_node *end = planner->nodes.items + head->loop_end;
    uint64_t written[GES_REGISTER_WORDS] = {0};
    bool has_loops = false;
    for (const ges_plan_node *node = head; node < end; node++) {
        // A jump into the middle of a loop leaves the routine to the stepper.
        planner->gave_up |= node != head && node->waiting != NULL;
        has_loops |= node != head && node->loop_end != 0;
        if (node->out != GES_NO_CELL) {
            ges_add_bit(written, node->out);
        }
        for (unsigned index = 0; index < node->op->output_count; index++) {
            ges_add_bit(written, node->base + node->op->outputs[index]);
        }
    }
    for (size_t word = 0; word < planner->words; word++) {
        written[word] &= ges_live_at(planner, head)[word];
    }
    ges_plan_state *state = ges_meet(planner, head->waiting, head);
    head->waiting = NULL;
    ges_plan_loop loop = {
        .outer = planner->loop, .head = head, .depth = planner->loop != NULL ? planner->loop->depth + 1 : 1};
    planner->work_left -= (end - head) / 8;
    planner->gave_up |= loop.depth > DEEPEST_LOOP;
    if (state == NULL || planner->gave_up) {
        return;
    }
    planner->loop = &loop;
    bool is_peeled = planner->is_typed && end - head <= (has_loops ? LARGEST_PEELED_AROUND_LOOPS : LARGEST_PEELED);
    state = is_peeled ? peel(planner, state, written) : state;
    if (state != NULL) {
        walk_rounds(planner, state, written, is_peeled);
    }
    planner->loop = loop.outer;
    if (loop.outer != NULL) {
        loop.outer->changes_in_place |= loop.changes_in_place;
    }
}

bool ges_walk_routine(ges_planner *planner) {
    ges_plan_node *nodes = planner->nodes.items;
    planner->gave_up = false;
    planner->work_left = (int64_t)planner->nodes.count * WORK_PER_NODE + WORK_FOR_ANY_ROUTINE;
    planner->first_block = NULL;
    planner->next_block = &planner->first_block;
    for (size_t index = 0; index < planner->nodes.count; index++) {
        nodes[index].waiting = NULL;
        nodes[index].entry = GES_PLAN_NONE;
    }
    ges_plan_state *state = ges_copy_state(planner, NULL);
    if (state == NULL) {
        return false;
    }
    for (uint32_t reg = 0; reg < planner->module->program->routines[planner->routine].argument_count; reg++) {
        ges_known *argument = state->registers[reg] = ges_new_known(planner, GES_AS_VALUE, 0);
        argument->is_owned = true;
        argument->cell = (uint16_t)(GES_FIRST_REGISTER + reg);
        argument->guess = planner->guesses.arguments[planner->routine][reg];
        state->filled = state->filled * 2 + 1;
    }
    state->credit = nodes->credit;
    ges_stand_at(planner, state, nodes, 0);
    ges_make_entry(planner);
    nodes->waiting = state;
    walk(planner, nodes, nodes + planner->nodes.count);
    return !planner->gave_up;
}
