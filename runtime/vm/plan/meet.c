// Where paths meet: finds one state that covers them all, and moves each path's values into its cells.
#include "vm/plan/planner.h"

enum {
    FURTHEST_REDIRECTED = 8 ///< How far back an action may be told to write where its result is wanted.
};

typedef struct move {
    ges_known *to;
    ges_known *from;
    uint16_t cell; ///< Where `from` is by now.
} move;

typedef struct moves {
    uint32_t meeting;
    ges_cell_set claimed; ///< The registers that cannot be moved from: they stay in use, or are moved already.
    move *items;
    size_t count;
    size_t capacity;
} moves;

static ges_known *stand_in(ges_planner *planner, uint32_t meeting, ges_plan_type type, ges_guess header) {
    ges_known *value = ges_new_known(planner, type, header);
    value->meeting = meeting;
    return value;
}

static ges_known *stand_in_for_map(ges_planner *planner, uint32_t meeting, const ges_known *model) {
    ges_known *map = ges_new_whole(planner, GES_AS_MAP, model->count);
    map->meeting = meeting;
    map->op = model->op;
    map->record = model->record;
    return map;
}

static bool are_one_constant(const ges_known *first, const ges_known *second) {
    if (first->type != GES_AS_CONSTANT || second->type != GES_AS_CONSTANT ||
        first->constant.header != second->constant.header) {
        return false;
    }
    return ges_is_counted(first->constant) ? first->op == second->op
                                           : first->constant.as.integer == second->constant.as.integer;
}

static bool are_like_maps(const ges_planner *planner, const ges_known *first, const ges_known *second) {
    const ges_op *ops = planner->module->ops;
    unsigned count = ges_field_count(planner, first);
    if (count == 0 || count != ges_field_count(planner, second) ||
        (first->type != GES_AS_MAP && second->type != GES_AS_MAP) ||
        ops[first->op].instruction.x != ops[second->op].instruction.x) {
        return false;
    }
    return first->record == GES_PLAN_NONE || second->record == GES_PLAN_NONE
               ? first->record == second->record
               : ops[first->record].instruction.y == ops[second->record].instruction.y;
}

static ges_known *join_maps(ges_planner *planner, uint32_t meeting, ges_known *first, ges_known *second) {
    ges_known *map = stand_in_for_map(planner, meeting, first->type == GES_AS_MAP ? first : second);
    bool changed = first->type != GES_AS_MAP;
    for (unsigned index = 0; index < map->count; index++) {
        ges_known *field = ges_field_of(planner, first, index);
        map->parts[index] = ges_join(planner, meeting, field, ges_field_of(planner, second, index));
        changed |= map->parts[index] != field;
    }
    return changed ? map : first;
}

static ges_guess plain_guess(const ges_planner *planner, const ges_known *value) {
    return value->guess != GES_GUESS_NONE ? ges_settled_header(planner, value->guess)
           : value->type == GES_AS_VALUE  ? GES_GUESS_OPEN
                                          : GES_GUESS_OTHER;
}

/// An empty sum is a plain zero whatever its items' unit, so that says nothing of the other values that it meets.
static bool is_zero(const ges_known *value) {
    return value->type == GES_AS_CONSTANT && value->constant.header == GES_FORM_INTEGER &&
           value->constant.as.integer == 0;
}

/// The guess for two values that meet boxed. They need not have one unit, so an open one is left out.
static ges_guess common_guess(const ges_planner *planner, const ges_known *first, const ges_known *second) {
    const ges_known *values[] = {is_zero(first) && ges_is_unboxed(second) ? second : first,
                                 is_zero(second) && ges_is_unboxed(first) ? first : second};
    ges_guess common = GES_GUESS_NONE;
    for (int index = 0; index < 2; index++) {
        ges_guess guess = ges_settled_header(planner, values[index]->guess);
        common = ges_join_guesses(common, ges_has_open_unit((uint16_t)guess) ? guess | GES_SOME_UNIT << 8 : guess);
    }
    return common;
}

/// The header that both can be unboxed with, or GES_GUESS_OTHER if that would not pay.
static ges_guess common_header(ges_planner *planner, const ges_known *first, const ges_known *second) {
    bool has_boxed = first->type == GES_AS_VALUE || second->type == GES_AS_VALUE;
    bool has_unboxed = ges_is_unboxed(first) || ges_is_unboxed(second);
    bool is_open = plain_guess(planner, first) == GES_GUESS_OPEN || plain_guess(planner, second) == GES_GUESS_OPEN;
    bool pays = planner->loop != NULL ? has_unboxed || !has_boxed || !is_open : has_unboxed && !has_boxed;
    if (!planner->is_typed || !pays || first->is_settled || second->is_settled ||
        (first->type == GES_AS_VALUE && second->type == GES_AS_VALUE)) {
        return GES_GUESS_OTHER;
    }
    return is_zero(first) || is_zero(second)
               ? ges_join_guesses(plain_guess(planner, first), plain_guess(planner, second))
               : ges_unite_headers(planner, plain_guess(planner, first), plain_guess(planner, second));
}

static bool can_be_borrowed(const ges_known *value) {
    return value->type == GES_AS_CONSTANT || (value->type == GES_AS_VALUE && !value->is_owned);
}

static bool may_lack(const ges_known *value) {
    return value->may_lack || ges_is_known_nothing(value);
}

ges_known *ges_join(ges_planner *planner, uint32_t meeting, ges_known *first, ges_known *second) {
    if (first == second || are_one_constant(first, second)) {
        return first;
    }
    if (are_like_maps(planner, first, second)) {
        return join_maps(planner, meeting, first, second);
    }
    ges_guess header = common_header(planner, first, second);
    if ((ges_guesses_number(header) || ges_guesses_spatial(header)) && ges_unit_guessed(header) != GES_SOME_UNIT) {
        bool fits =
            first->meeting == meeting && ges_is_unboxed(first) && ges_settled_header(planner, first->header) == header;
        return fits ? first : stand_in(planner, meeting, ges_type_for(header), header);
    }
    bool borrows =
        planner->is_typed && can_be_borrowed(first) && can_be_borrowed(second) && first->owner == second->owner;
    if (first->meeting == meeting && first->type == GES_AS_VALUE && (first->is_owned || borrows)) {
        return first;
    }
    ges_known *value = stand_in(planner, meeting, GES_AS_VALUE, 0);
    value->is_owned = !borrows;
    value->owner = borrows ? first->owner : NULL;
    value->guess = common_guess(planner, first, second);
    value->may_lack = may_lack(first) || may_lack(second);
    value->is_doubt = planner->meets_doubts && (first->is_doubt || second->is_doubt);
    value->is_settled =
        first->is_settled || second->is_settled || first->type != GES_AS_VALUE || second->type != GES_AS_VALUE;
    return value;
}

ges_known *ges_vary(ges_planner *planner, uint32_t meeting, ges_known *value) {
    if (value->type == GES_AS_MAP) {
        ges_known *map = stand_in_for_map(planner, meeting, value);
        for (unsigned index = 0; index < map->count; index++) {
            map->parts[index] = ges_vary(planner, meeting, value->parts[index]);
        }
        return map;
    }
    if (planner->is_typed && (value->type == GES_AS_COUNTER || value->type == GES_AS_CURSOR ||
                              (value->type == GES_AS_CONSTANT && ges_field_count(planner, value) != 0))) {
        return value;
    }
    if (ges_is_unboxed(value) ||
        (planner->is_typed && value->type == GES_AS_CONSTANT && ges_is_number(value->constant))) {
        return stand_in(planner, meeting, ges_type_for(value->guess), value->guess);
    }
    ges_known *varied = stand_in(planner, meeting, GES_AS_VALUE, 0);
    varied->is_owned = value->type != GES_AS_VALUE || value->is_owned || value->owner == NULL;
    varied->owner = value->owner;
    varied->guess = value->guess;
    varied->is_settled = value->is_settled || (value->type == GES_AS_CONSTANT && !ges_is_spatial(value->constant));
    return varied;
}

/// Without a model, gives each value the first free cell. With one, gives it only the cell that it has there.
static void place(ges_planner *planner, uint32_t meeting, ges_known *value, const ges_known *model,
                  ges_cell_set *taken) {
    if (value->meeting != meeting || value->cell != GES_NO_CELL) {
        return;
    }
    for (unsigned index = 0; index < value->count; index++) {
        if (model == NULL || model->type == GES_AS_MAP) {
            place(planner, meeting, value->parts[index], model != NULL ? model->parts[index] : NULL, taken);
        }
    }
    if (value->type == GES_AS_MAP) {
        return;
    }
    if (model == NULL) {
        ges_place_known(planner, value, taken);
    } else if (model->type == value->type && model->is_owned == value->is_owned && !ges_has_cell(taken, model->cell)) {
        value->cell = model->cell;
        ges_add_cell(taken, value->cell);
    }
    if (value->is_owned && value->cell < GES_FIRST_REGISTER + 64) {
        ges_add_bit(&planner->state->filled, value->cell - GES_FIRST_REGISTER);
    }
}

void ges_place_meeting(ges_planner *planner, uint32_t meeting, ges_plan_state *joined, const ges_plan_state *models) {
    const uint64_t *live = ges_live_at(planner, planner->node);
    ges_cell_set taken = ges_cells_in_use(planner, joined, live);
    planner->state = joined;
    for (const ges_plan_state *model = models; model != NULL; model = model->next) {
        GES_EACH_LIVE(reg, planner, live) {
            place(planner, meeting, joined->registers[reg], model->registers[reg], &taken);
        }
    }
    GES_EACH_LIVE(reg, planner, live) {
        place(planner, meeting, joined->registers[reg], NULL, &taken);
    }
}

bool ges_keep_common_facts(ges_plan_state *joined, const ges_plan_state *other) {
    uint32_t count = joined->fact_count;
    joined->fact_count = 0;
    for (uint32_t index = 0; index < count; index++) {
        ges_fact fact = joined->facts[index];
        if (ges_recall(other, fact.subject, fact.key) == fact.result) {
            joined->facts[joined->fact_count++] = fact;
        }
    }
    return joined->fact_count != count;
}

/// Claims the cells of what is the same on all paths.
static void claim_shared(ges_planner *planner, moves *all, ges_known *value) {
    if (value->meeting != all->meeting) {
        ges_add_cells(planner, &all->claimed, value);
        return;
    }
    ges_add_cell(ges_busy_cells(planner), value->cell);
    if (value->owner != NULL) {
        ges_add_cell(&all->claimed, value->owner->cell);
    }
    for (unsigned index = 0; index < value->count; index++) {
        claim_shared(planner, all, value->parts[index]);
    }
}

/// Converts a value to its stand-in's type, and notes the move that is left to do.
static void prepare(ges_planner *planner, moves *all, ges_known *to, ges_known *from) {
    if (to->meeting != all->meeting) {
        return;
    }
    if (to->type == GES_AS_MAP) {
        for (unsigned index = 0; index < to->count && !planner->gave_up; index++) {
            prepare(planner, all, to->parts[index], ges_field_of(planner, from, index));
        }
        return;
    }
    from = ges_is_unboxed(to) ? ges_unboxed(planner, from, to->header) : ges_boxed(planner, from);
    if (to->is_owned && from->type != GES_AS_CONSTANT) {
        from = from->is_owned && !ges_has_cell(&all->claimed, from->cell) ? from : ges_owned_copy(planner, from);
        ges_add_cell(&all->claimed, from->cell);
    }
    if (GES_ARENA_RESERVE(&planner->scratch, all->items, all->capacity, all->count + 1)) {
        all->items[all->count++] = (move){to, from, from->type != GES_AS_CONSTANT ? ges_read_cell(from) : GES_NO_CELL};
    } else {
        planner->gave_up = true;
    }
}

static size_t readers_of(const moves *all, uint16_t cell) {
    size_t count = 0;
    for (size_t index = 0; index < all->count; index++) {
        count += all->items[index].cell == cell;
    }
    return count;
}

static bool touches(const ges_plan_action *action, uint16_t cell) {
    return action->out == cell || action->left == cell || action->right == cell || action->third == cell;
}

/// Has the action that computed a value write it where it is wanted, if nothing in between would notice.
static bool redirect(ges_planner *planner, const moves *all, const move *next) {
    const ges_known *from = next->from;
    if (from->block != planner->state->block || from->writer->action.out != next->cell ||
        from->writer->action.edge_count != 0 || readers_of(all, next->cell) != 1 ||
        (!from->is_owned && ges_has_cell(&all->claimed, next->cell))) {
        return false;
    }
    unsigned distance = 0;
    for (const ges_draft *later = from->writer->next; later != NULL; later = later->next) {
        // Writing a register frees its old value, which later actions may have borrowed from.
        if (from->is_owned || ++distance > FURTHEST_REDIRECTED || later->action.exit != GES_PLAN_NONE ||
            later->action.edge_count != 0 || later->action.operands != GES_PLAN_NONE ||
            touches(&later->action, next->cell) || touches(&later->action, next->to->cell)) {
            return false;
        }
    }
    from->writer->action.out = next->to->cell;
    return true;
}

static void write_move(ges_planner *planner, const move *next, uint16_t out) {
    bool is_constant = next->cell == GES_NO_CELL;
    ges_plan_kind kind = !next->to->is_owned ? GES_DO_SET : is_constant ? GES_DO_COPY : GES_DO_MOVE;
    ges_draft *draft = ges_draft_action(planner, kind, (ges_plan_type)next->to->type);
    draft->action.out = out;
    draft->action.left = is_constant ? ges_read_operand(draft, next->from, (ges_plan_type)next->to->type) : next->cell;
}

/// Does the moves as if all at once. A cycle is broken by way of a free cell.
static void move_all(ges_planner *planner, moves *all) {
    while (all->count != 0 && !planner->gave_up) {
        size_t before = all->count;
        for (size_t index = all->count; index-- > 0;) {
            move *next = &all->items[index];
            bool is_done = next->cell == next->to->cell;
            if (is_done) {
                ges_add_cell(&all->claimed, next->cell);
            } else if (readers_of(all, next->to->cell) != 0) {
                continue;
            } else if (!redirect(planner, all, next)) {
                write_move(planner, next, next->to->cell);
            }
            *next = all->items[--all->count];
        }
        planner->work_left -= (int64_t)(before * before / 64);
        planner->gave_up |= planner->work_left < 0;
        for (size_t index = 0; all->count == before && index < before; index++) {
            move *next = &all->items[index];
            if (next->cell != GES_NO_CELL) {
                ges_known aside = {.is_owned = next->to->is_owned};
                ges_place_known(planner, &aside, ges_busy_cells(planner));
                write_move(planner, next, aside.cell);
                uint16_t old = next->cell;
                for (; index < before; index++) {
                    all->items[index].cell = all->items[index].cell == old ? aside.cell : all->items[index].cell;
                }
            }
        }
    }
}

void ges_lead_to(ges_planner *planner, uint32_t meeting, ges_plan_state *state, ges_plan_state *joined) {
    const uint64_t *live = ges_live_at(planner, planner->node);
    moves all = {.meeting = meeting};
    ges_stand_at(planner, state, planner->node, 0);
    state->epoch = ++planner->epoch;
    GES_EACH_LIVE(reg, planner, live) {
        claim_shared(planner, &all, joined->registers[reg]);
    }
    for (uint32_t index = 0; index < joined->fact_count; index++) {
        ges_add_cells(planner, &all.claimed, joined->facts[index].result);
    }
    GES_EACH_LIVE(reg, planner, live) {
        // Making a map for one register replaces it in the others, which may still want its fields.
        if (joined->registers[reg]->type == GES_AS_MAP) {
            prepare(planner, &all, joined->registers[reg], state->registers[reg]);
        }
    }
    GES_EACH_LIVE(reg, planner, live) {
        if (joined->registers[reg]->type != GES_AS_MAP) {
            prepare(planner, &all, joined->registers[reg], state->registers[reg]);
        }
    }
    move_all(planner, &all);
    ges_jump_to(planner, joined->block, joined->credit);
    ges_drop_state(planner, state);
}

ges_plan_state *ges_meet(ges_planner *planner, ges_plan_state *states, ges_plan_node *node) {
    if (states == NULL || states->next == NULL) {
        return states;
    }
    ges_plan_state *joined = ges_copy_state(planner, states);
    if (joined == NULL) {
        return NULL;
    }
    uint32_t meeting = ++planner->serial;
    ges_stand_at(planner, joined, node, 0);
    joined->exit = GES_PLAN_NONE;
    for (const ges_plan_state *other = states->next; other != NULL; other = other->next) {
        GES_EACH_LIVE(reg, planner, ges_live_at(planner, node)) {
            joined->registers[reg] = ges_join(planner, meeting, joined->registers[reg], other->registers[reg]);
        }
        (void)ges_keep_common_facts(joined, other);
        joined->credit = other->credit < joined->credit ? other->credit : joined->credit;
        joined->filled |= other->filled;
    }
    ges_place_meeting(planner, meeting, joined, states);
    while (states != NULL && !planner->gave_up) {
        ges_plan_state *state = states;
        states = state->next;
        ges_lead_to(planner, meeting, state, joined);
    }
    return planner->gave_up ? NULL : joined;
}
