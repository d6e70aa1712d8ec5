// Plans a node as its own op on boxed values, or as a visit to the stepper. Also finds which operands an op may change
// in place.
#include "vm/plan/planner.h"

static void add_operand(ges_planner *planner, uint16_t cell) {
    uint16_t *added = GES_GROW(planner, planner->cells);
    if (added != NULL) {
        *added = cell;
    }
}

ges_draft *ges_draft_op(ges_planner *planner, ges_plan_kind kind, uint32_t address, ges_known **operands,
                        size_t count) {
    const ges_op *op = &planner->module->ops[address];
    ges_family family = ges_family_of(op->instruction.opcode);
    bool takes_constant = count == 2 && (family == GES_FAMILY_ARITHMETIC || family == GES_FAMILY_COMPARISON);
    for (size_t index = 0; index < count; index++) {
        operands[index] = ges_boxed(planner, operands[index]);
        if (index != 1 || !takes_constant) {
            operands[index] = ges_in_cell(planner, operands[index], GES_AS_VALUE);
        }
    }
    ges_draft *draft = ges_draft_action(planner, kind, GES_AS_VALUE);
    draft->action.op = address;
    draft->action.op_action = op->action;
    draft->action.operands = (uint32_t)planner->cells.count;
    planner->work_left -= (int64_t)count / 8;
    for (size_t index = 0; index < count; index++) {
        uint16_t cell = ges_read_operand(draft, operands[index], GES_AS_VALUE);
        draft->action.left = index == 0 ? cell : draft->action.left;
        draft->action.right = index == 1 ? cell : draft->action.right;
        add_operand(planner, cell == GES_CONSTANT_CELL ? GES_SPARE_SLOT : cell);
    }
    return draft;
}

static void forget_object(ges_planner *planner, unsigned cell) {
    if (cell < GES_FIRST_REGISTER + 64) {
        planner->state->filled &= ~(UINT64_C(1) << (cell - GES_FIRST_REGISTER));
    }
}

static void release(ges_planner *planner, unsigned cell) {
    ges_draft *draft = ges_draft_action(planner, GES_DO_COPY, GES_AS_VALUE);
    draft->action.out = (uint16_t)cell;
    draft->action.left = GES_CONSTANT_CELL;
    forget_object(planner, cell);
}

void ges_release_dead(ges_planner *planner) {
    planner->state->exit = GES_PLAN_NONE;
    planner->knows_busy = false;
    uint64_t dead = planner->state->filled & ~ges_busy_cells(planner)->registers[0];
    for (unsigned reg = 0; dead != 0; reg++, dead >>= 1) {
        if ((dead & 1) != 0) {
            release(planner, GES_FIRST_REGISTER + reg);
        }
    }
}

/// The cells that are needed after the node, other than for facts.
static ges_cell_set needed_after(ges_planner *planner, bool with_owners) {
    const ges_plan_node *node = planner->node;
    ges_cell_set set = {0};
    GES_EACH_LIVE(reg, planner, ges_live_at(planner, &planner->nodes.items[node->next])) {
        ges_known *value = planner->state->registers[reg];
        if (reg != node->out && (with_owners || value->type != GES_AS_VALUE || value->is_owned)) {
            ges_add_cells(planner, &set, value);
        }
    }
    return set;
}

static bool may_change_in_place(ges_planner *planner) {
    const ges_plan_node *node = planner->node;
    if (ges_op_has_flag(node->op, GES_FLAG_NUMERIC) || !ges_can_change_first(ges_opcode_at(node))) {
        return false;
    }
    const ges_known *first = ges_held_in(planner, node->op->reads[0]);
    ges_cell_set needed = needed_after(planner, false);
    return first->is_owned && !ges_has_cell(&needed, first->cell);
}

void ges_detach_from(ges_planner *planner, const ges_known *owner) {
    ges_plan_state *state = planner->state;
    GES_EACH_LIVE(reg, planner, ges_live_at(planner, planner->node)) {
        for (unsigned part = 0; part <= (state->registers[reg]->type == GES_AS_MAP ? state->registers[reg]->count : 0U);
             part++) {
            ges_known *value = part == 0 ? state->registers[reg] : state->registers[reg]->parts[part - 1];
            if (value->owner == owner) {
                ges_replace(planner, value, ges_owned_copy(planner, value));
            }
        }
    }
    uint32_t kept = 0;
    for (uint32_t index = 0; index < state->fact_count; index++) {
        if (state->facts[index].result->owner != owner) {
            state->facts[kept++] = state->facts[index];
        }
    }
    state->fact_count = kept;
}

static bool prepare_to_take(ges_planner *planner) {
    if (!may_change_in_place(planner)) {
        return false;
    }
    const ges_op *op = planner->node->op;
    const ges_known *first = ges_held_in(planner, op->reads[0]);
    ges_detach_from(planner, first);
    ges_guess guess = ges_join_guesses(first->guess, planner->guesses.results[ges_op_address(planner)]);
    bool is_arithmetic =
        ges_guesses_number(guess) || ges_guesses_spatial(guess) ||
        (guess == GES_GUESS_OPEN && ges_family_of(ges_opcode_at(planner->node)) == GES_FAMILY_ARITHMETIC);
    if (!is_arithmetic) {
        ges_release_dead(planner);
        if (planner->loop != NULL) {
            planner->loop->changes_in_place = true;
        }
    }
    return true;
}

/// Whether a ListBuilderAdd can have an item's reference, which would otherwise be left to release.
static bool may_move_item(ges_planner *planner, const ges_known *builder, const ges_known *item) {
    unsigned reg = item->cell - (unsigned)GES_FIRST_REGISTER;
    ges_cell_set needed = needed_after(planner, true);
    bool moves = item->is_owned && item != builder && reg < 64 && ges_has_bit(&planner->state->filled, reg) &&
                 !ges_has_cell(&needed, item->cell);
    if (moves) {
        forget_object(planner, item->cell);
    }
    return moves;
}

/// The arguments whose references a message can have, so that the handler has nothing left to release.
static uint8_t hand_over(ges_planner *planner, ges_known *const *arguments, size_t count) {
    ges_cell_set needed = needed_after(planner, true);
    unsigned handed = 0;
    for (unsigned index = 0; index < count; index++) {
        if (arguments[index]->is_owned && !ges_has_cell(&needed, arguments[index]->cell)) {
            handed |= 1U << index;
            ges_add_cell(&needed, arguments[index]->cell);
            forget_object(planner, arguments[index]->cell);
        }
    }
    return (uint8_t)handed;
}

ges_known *ges_new_owned(ges_planner *planner, ges_guess guess) {
    ges_known *result = ges_new_known(planner, GES_AS_VALUE, 0);
    result->is_owned = true;
    result->guess = guess;
    return result;
}

/// The stepper runs the node, and the plan is entered again after it.
static void plan_leaving(ges_planner *planner) {
    ges_plan_node *node = planner->node;
    ges_plan_state *state = planner->state;
    uint32_t exit = ges_exit_to_stepper(planner);
    ges_draft_action(planner, node->action == GES_ACTION_RETURN ? GES_DO_RETURN : GES_DO_EXIT, GES_AS_VALUE)
        ->action.exit = exit;
    if (node->action == GES_ACTION_RETURN) {
        ges_drop_state(planner, state);
        return;
    }
    ges_known *result = ges_new_owned(planner, planner->guesses.results[node->address]);
    ges_place_known(planner, result, ges_busy_cells(planner));
    state->block = ges_new_block(planner);
    ges_go_to(planner, state, result, node->next);
    ges_stand_at(planner, state, &planner->nodes.items[node->next], 0);
    ges_make_entry(planner);
}

void ges_plan_close(ges_planner *planner) {
    const ges_plan_node *node = planner->node;
    ges_cell_set needed = needed_after(planner, true);
    uint16_t cell = planner->state->registers[node->out]->cell;
    if (!ges_has_cell(&needed, cell)) {
        release(planner, cell);
        planner->state->exit = GES_PLAN_NONE;
    }
    ges_go_to(planner, planner->state, &planner->truths[GES_NOTHING_EDGE], node->next);
}

static ges_draft *draft_node(ges_planner *planner) {
    const ges_plan_node *node = planner->node;
    const ges_op *op = node->op;
    size_t count = (size_t)op->read_count + op->list_count + op->tag_count;
    ges_known *few[GES_MOST_READS];
    ges_known **operands = count <= GES_MOST_READS ? few : GES_ARENA_NEW(&planner->scratch, ges_known *, count);
    planner->gave_up |= operands == NULL;
    count = operands != NULL ? count : 0;
    bool takes_first = prepare_to_take(planner);
    bool takes_item = node->action == GES_ACTION_NEXT &&
                      ges_takes_item(planner, NULL, planner->guesses.results[ges_op_address(planner)]);
    for (size_t index = 0; index < count; index++) {
        size_t listed = index - op->read_count;
        uint16_t reg = index < op->read_count    ? op->reads[index]
                       : listed < op->list_count ? op->list[listed]
                                                 : op->tags[listed - op->list_count];
        operands[index] = ges_boxed(planner, ges_held_in(planner, reg));
    }
    // A product of something that is certainly no list needs no exit.
    const ges_known *first = count != 0 ? ges_held_in(planner, op->reads[0]) : NULL;
    bool may_leave =
        node->action == GES_ACTION_CAST_CUSTOM ||
        (node->is_product && count != 0 && (first->type == GES_AS_VALUE || first->constant.header == GES_FORM_LIST));
    uint32_t exit = may_leave ? ges_exit_to_stepper(planner) : GES_PLAN_NONE;
    ges_draft *draft = ges_draft_op(planner, GES_DO_PERFORM, ges_op_address(planner), operands, count);
    draft->action.op_action = node->action;
    draft->action.takes_first = takes_first;
    draft->action.takes_part = takes_item || (ges_opcode_at(node) == GES_OP_LIST_BUILDER_ADD && count == 2 &&
                                              may_move_item(planner, operands[0], operands[1]));
    if (ges_opcode_at(node) == GES_OP_EMIT_MESSAGE && count <= GES_MOST_EMIT_ARGUMENTS) {
        draft->action.handed = hand_over(planner, operands, count);
    }
    draft->action.exit = exit;
    return draft;
}

/// Such a result is in the way of no change, and a vector that stays in its register can be used again.
static bool gives_no_container(const ges_plan_node *node) {
    switch (node->action == GES_ACTION_OPERATE ? ges_opcode_info_of(ges_opcode_at(node))->result : GES_RESULT_ANY) {
    case GES_RESULT_TRUTH:
    case GES_RESULT_WHOLE:
    case GES_RESULT_ROUNDED:
    case GES_RESULT_PLAIN:
    case GES_RESULT_QUOTIENT: return true;
    default: return node->is_product;
    }
}

static ges_guess guess_of_output(const ges_planner *planner, unsigned index) {
    const ges_op *op = planner->node->op;
    return op->action == GES_ACTION_CAST_CUSTOM
               ? planner->guesses.arguments[op->link.callee.routine - planner->module->program->routines][index]
               : ges_guess_of_component(planner->guesses.results[ges_op_address(planner)], index);
}

void ges_plan_generally(ges_planner *planner) {
    const ges_plan_node *node = planner->node;
    ges_plan_state *state = planner->state;
    // A cast whose constructor is inlined has no result of its own.
    bool casts = node->action == GES_ACTION_CAST_CUSTOM && node->out != GES_NO_CELL;
    if (node->action == GES_ACTION_CALL || node->action == GES_ACTION_PARSE || node->action == GES_ACTION_RETURN ||
        (casts && node->op->output_count != 0)) {
        plan_leaving(planner);
        return;
    }
    ges_draft *draft = draft_node(planner);
    state->exit = GES_PLAN_NONE;
    ges_known *result = NULL;
    if (node->action == GES_ACTION_ONLY_ITEM) {
        // The action only pays for the round.
        result = ges_held_in(planner, node->op->reads[0]);
    } else if (node->out != GES_NO_CELL) {
        result = ges_new_owned(planner, planner->guesses.results[ges_op_address(planner)]);
        // What is changed in place stays in its register, so a fold needs no move.
        result->cell = draft->action.takes_first ? draft->action.left : GES_NO_CELL;
        (void)ges_give(planner, draft, result);
        if (gives_no_container(node)) {
            forget_object(planner, result->cell);
        }
    }
    for (unsigned index = 0; index < node->op->output_count; index++) {
        ges_known *output = ges_new_owned(planner, guess_of_output(planner, index));
        ges_place_known(planner, output, ges_busy_cells(planner));
        add_operand(planner, output->cell);
        state->registers[node->base + node->op->outputs[index]] = output;
    }
    if (casts) {
        // After a constructor has run, the stepper looks for a way back in.
        planner->has_guessed = planner->nodes.items[node->next].needs_entry = true;
    }
    if (node->target != GES_PLAN_NONE) {
        ges_go_to(planner, ges_branch_off(planner, draft, 0), &planner->truths[GES_NOTHING_EDGE], node->target);
    }
    ges_go_to(planner, state, result, node->next);
}
