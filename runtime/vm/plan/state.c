// The planner's bookkeeping: values, states, the cells that they occupy, and the drafts that are written.
#include "vm/plan/planner.h"

extern inline uint32_t ges_op_address(const ges_planner *planner);

enum {
    SPARE_SLOTS = 16 ///< More than any one node needs.
};

static void *allocate(ges_planner *planner, size_t size, void *spare) {
    void *made = ges_arena_array(&planner->scratch, 1, size);
    planner->gave_up |= made == NULL || --planner->work_left < 0;
    return made != NULL ? made : spare;
}

ges_known *ges_new_known(ges_planner *planner, ges_plan_type type, unsigned header) {
    ges_known *value = allocate(planner, sizeof *value, &planner->spare_known);
    value->type = (uint8_t)type;
    value->header = (uint16_t)header;
    value->guess = header;
    value->number = ++planner->known_count;
    value->cell = GES_NO_CELL;
    value->op = value->record = GES_PLAN_NONE;
    return value;
}

ges_known *ges_new_whole(ges_planner *planner, ges_plan_type type, unsigned count) {
    ges_known *value = ges_new_known(planner, type, 0);
    value->guess = GES_GUESS_OTHER;
    value->parts = allocate(planner, count * sizeof(ges_known *), planner->spare_parts);
    // The spare value may be its own part, so it must seem to have none.
    value->count = value != &planner->spare_known && value->parts != planner->spare_parts ? (uint8_t)count : 0;
    return value;
}

ges_known *ges_new_constant(ges_planner *planner, ges_value constant, uint32_t op) {
    ges_known *value = ges_new_known(planner, GES_AS_CONSTANT, 0);
    value->constant = constant;
    value->op = op != GES_PLAN_NONE && ges_is_counted(constant) ? op + (uint32_t)planner->module->ops[op].jump : op;
    value->guess = ges_is_counted(constant) && !ges_is_spatial(constant) ? planner->guesses.results[op]
                                                                         : ges_guess_of_constant(constant);
    return value;
}

ges_plan_block *ges_new_block(ges_planner *planner) {
    ges_plan_block *block = allocate(planner, sizeof *block, &planner->spare_block);
    block->entry = GES_PLAN_NONE;
    return block;
}

ges_plan_state *ges_copy_state(ges_planner *planner, ges_plan_state *state) {
    size_t size = sizeof *state + planner->register_count * sizeof(ges_known *);
    ges_plan_state *copy = planner->spare_states;
    if (copy != NULL) {
        planner->spare_states = copy->next;
    } else {
        planner->work_left -= (int64_t)planner->register_count / 16;
        copy = allocate(planner, size, NULL);
    }
    if (copy == NULL) {
        return NULL;
    }
    planner->epoch++;
    if (state != NULL) {
        state->epoch = planner->epoch;
        memcpy(copy, state, size);
    } else {
        *copy = (ges_plan_state){.exit = GES_PLAN_NONE};
        for (uint32_t reg = 0; reg < planner->register_count; reg++) {
            copy->registers[reg] = &planner->truths[GES_NOTHING_EDGE];
        }
    }
    copy->next = NULL;
    copy->block = ges_new_block(planner);
    copy->epoch = planner->epoch;
    return copy;
}

void ges_drop_state(ges_planner *planner, ges_plan_state *state) {
    state->next = planner->spare_states;
    planner->spare_states = state;
}

void ges_stand_at(ges_planner *planner, ges_plan_state *state, ges_plan_node *node, int32_t cost) {
    planner->state = state;
    planner->node = node;
    planner->cost = cost;
    planner->knows_busy = false;
}

ges_known *ges_held_in(ges_planner *planner, uint16_t reg) {
    return planner->state->registers[planner->node->base + reg];
}

void ges_replace(ges_planner *planner, const ges_known *old, ges_known *value) {
    GES_EACH_LIVE(reg, planner, ges_live_at(planner, planner->node)) {
        ges_known *held = planner->state->registers[reg];
        bool has_part = false;
        for (unsigned index = 0; held->type == GES_AS_MAP && index < held->count; index++) {
            has_part |= held->parts[index] == old;
        }
        if (held == old) {
            planner->state->registers[reg] = value;
        } else if (has_part) {
            ges_known *map = ges_new_whole(planner, GES_AS_MAP, held->count);
            map->op = held->op;
            map->record = held->record;
            for (unsigned index = 0; index < map->count; index++) {
                map->parts[index] = held->parts[index] == old ? value : held->parts[index];
            }
            ges_replace(planner, held, map);
        }
    }
}

bool ges_has_cell(const ges_cell_set *set, unsigned cell) {
    return cell < GES_FIRST_REGISTER ? ges_has_bit(&set->slots, cell / 2)
                                     : ges_has_bit(set->registers, cell - GES_FIRST_REGISTER);
}

GES_INLINE void add_cell(ges_cell_set *set, unsigned cell) {
    if (cell < GES_FIRST_REGISTER) {
        set->slots |= UINT64_C(1) << cell / 2;
    } else if (cell != GES_NO_CELL) {
        ges_add_bit(set->registers, cell - GES_FIRST_REGISTER);
    }
}

void ges_add_cell(ges_cell_set *set, unsigned cell) {
    add_cell(set, cell);
}

void ges_add_cells(ges_planner *planner, ges_cell_set *set, ges_known *value) {
    value->seen = planner->serial;
    add_cell(set, value->cell);
    if (value->owner != NULL) {
        add_cell(set, value->owner->cell);
    }
    for (unsigned index = 0; index < value->count; index++) {
        ges_add_cells(planner, set, value->parts[index]);
    }
}

ges_cell_set ges_cells_in_use(ges_planner *planner, ges_plan_state *state, const uint64_t *live) {
    ges_cell_set set = {.slots = 1 << GES_SPARE_SLOT};
    planner->serial++;
    GES_EACH_LIVE(reg, planner, live) {
        // This runs for most nodes, so a plain value does without a call.
        ges_known *value = state->registers[reg];
        if (value->owner == NULL && value->count == 0) {
            value->seen = planner->serial;
            add_cell(&set, value->cell);
        } else if (value->seen != planner->serial) {
            ges_add_cells(planner, &set, value);
        }
    }
    uint32_t kept = 0;
    for (uint32_t index = 0; index < state->fact_count; index++) {
        ges_fact fact = state->facts[index];
        if (fact.subject->type == GES_AS_CONSTANT ? planner->loop != NULL : fact.subject->seen == planner->serial) {
            ges_add_cells(planner, &set, fact.result);
            state->facts[kept++] = fact;
        }
    }
    state->fact_count = kept;
    return set;
}

ges_cell_set *ges_busy_cells(ges_planner *planner) {
    ges_plan_state *state = planner->state;
    if (!planner->knows_busy) {
        planner->knows_busy = true;
        planner->busy = ges_cells_in_use(planner, state, ges_live_at(planner, planner->node));
        if (state->exit != GES_PLAN_NONE) {
            planner->busy.slots |= state->exit_cells.slots;
            for (size_t word = 0; word < GES_REGISTER_WORDS; word++) {
                planner->busy.registers[word] |= state->exit_cells.registers[word];
            }
        }
    }
    return &planner->busy;
}

static unsigned first_free(const uint64_t *set, unsigned words) {
    unsigned word = 0;
    while (word < words && set[word] == UINT64_MAX) {
        word++;
    }
    return word * 64 + (word < words ? ges_lowest_bit(~set[word]) : 0);
}

void ges_place_known(ges_planner *planner, ges_known *value, ges_cell_set *taken) {
    ges_plan_routine *routine = &planner->routines[planner->routine];
    unsigned limit = value->is_owned ? GES_MOST_PLANNED_REGISTERS : GES_MOST_SLOTS;
    unsigned index = first_free(value->is_owned ? taken->registers : &taken->slots, limit / 64);
    planner->gave_up |= index == limit;
    index %= limit;
    value->cell = (uint16_t)(value->is_owned ? GES_FIRST_REGISTER + index : 2 * index);
    uint16_t *most = value->is_owned ? &routine->own_registers : &routine->slot_cells;
    unsigned needed = value->is_owned ? index + 1 : 2 * index + 2;
    *most = needed > *most ? (uint16_t)needed : *most;
    ges_add_cell(taken, value->cell);
}

bool ges_has_spare_slots(ges_planner *planner) {
    return first_free(&(uint64_t){ges_busy_cells(planner)->slots}, 1) < GES_MOST_SLOTS - SPARE_SLOTS;
}

ges_known *ges_recall(const ges_plan_state *state, const ges_known *subject, uint32_t key) {
    for (uint32_t index = 0; index < state->fact_count; index++) {
        if (state->facts[index].subject == subject && state->facts[index].key == key) {
            return state->facts[index].result;
        }
    }
    return NULL;
}

ges_known *ges_reuse_fact(ges_planner *planner, const ges_known *subject, uint32_t key) {
    // Counting the busy cells forgets some facts, and frees their cells for this very node.
    (void)ges_busy_cells(planner);
    return ges_recall(planner->state, subject, key);
}

/// Members and conversions cost more to repeat than arithmetic, so it is the oldest result that makes room.
void ges_remember(ges_planner *planner, ges_fact fact) {
    ges_plan_state *state = planner->state;
    uint32_t results = 0;
    uint32_t oldest = 0;
    for (uint32_t index = state->fact_count; index-- != 0;) {
        if (state->facts[index].key >= GES_FIRST_KEY_OF_RESULT) {
            results++;
            oldest = index;
        }
    }
    if (results == GES_MOST_RESULT_FACTS || (results != 0 && state->fact_count == GES_MOST_FACTS)) {
        memmove(&state->facts[oldest], &state->facts[oldest + 1], (--state->fact_count - oldest) * sizeof fact);
    }
    if (state->fact_count < GES_MOST_FACTS) {
        state->facts[state->fact_count++] = fact;
    }
}

static ges_draft *new_draft(ges_planner *planner, ges_plan_kind kind, ges_plan_type type) {
    ges_draft *draft = allocate(planner, sizeof *draft, &planner->spare_draft);
    ges_plan_action *action = &draft->action;
    action->kind = (uint8_t)kind;
    action->type = (uint8_t)type;
    action->out = action->left = action->right = action->third = GES_NO_CELL;
    action->address = planner->node->address;
    action->site = planner->node->site;
    action->op = ges_op_address(planner);
    action->record = action->operands = action->exit = action->entry = GES_PLAN_NONE;
    return draft;
}

void ges_draft_first(ges_planner *planner, ges_plan_kind kind) {
    planner->node = planner->nodes.items;
    ges_draft *draft = new_draft(planner, kind, GES_AS_VALUE);
    draft->next = planner->first_block->first;
    planner->first_block->first = draft;
}

ges_draft *ges_draft_action(ges_planner *planner, ges_plan_kind kind, ges_plan_type type) {
    ges_draft *draft = new_draft(planner, kind, type);
    draft->action.credit = planner->state->credit - planner->cost;
    ges_plan_block *block = planner->state->block;
    if (block->first == NULL) {
        block->first = draft;
        *planner->next_block = block;
        planner->next_block = &block->next;
    } else {
        block->last->next = draft;
    }
    block->last = draft;
    return draft;
}

ges_known *ges_give(ges_planner *planner, ges_draft *draft, ges_known *value) {
    if (value->cell == GES_NO_CELL) {
        ges_place_known(planner, value, ges_busy_cells(planner));
    }
    draft->action.out = value->cell;
    value->writer = draft;
    value->block = planner->state->block;
    value->epoch = planner->state->epoch;
    bool may_be_object = !ges_guesses_number(value->guess) && !ges_guesses_spatial(value->guess);
    if (value->is_owned && value->cell < GES_FIRST_REGISTER + 64) {
        uint64_t bit = UINT64_C(1) << (value->cell - GES_FIRST_REGISTER);
        planner->state->filled = may_be_object ? planner->state->filled | bit : planner->state->filled & ~bit;
    }
    return value;
}

uint16_t ges_read_cell(ges_known *value) {
    value->epoch = 0;
    return value->cell;
}

uint16_t ges_read_operand(ges_draft *draft, ges_known *value, ges_plan_type type) {
    if (value->type != GES_AS_CONSTANT) {
        return ges_read_cell(value);
    }
    draft->action.constant = type == GES_AS_REAL ? (ges_value){GES_FORM_FLOAT, {.real = ges_real_of(value->constant)}}
                                                 : ges_portable_constant(value);
    return GES_CONSTANT_CELL;
}

void ges_jump_to(ges_planner *planner, ges_plan_block *block, int32_t credit) {
    ges_draft *jump = ges_draft_action(planner, GES_DO_JUMP, GES_AS_VALUE);
    jump->action.edge_count = 1;
    jump->action.edges[0].refund = planner->state->credit - credit;
    jump->targets[0] = block;
}
