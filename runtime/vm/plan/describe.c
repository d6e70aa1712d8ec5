// Writes a state down as a crossing, by which the plan is left or entered.
#include "vm/plan/planner.h"

ges_value ges_portable_constant(const ges_known *value) {
    return ges_is_counted(value->constant) ? (ges_value){ges_form_of(value->constant), {value->op}} : value->constant;
}

static void describe(ges_planner *planner, const ges_known *value, unsigned reg) {
    ges_plan_value *described = GES_GROW(planner, planner->values);
    if (described == NULL) {
        return;
    }
    *described = (ges_plan_value){value->type,   value->count, (uint16_t)reg, value->cell,
                                  value->header, value->op,    value->record, ges_portable_constant(value)};
    for (unsigned index = 0; index < value->count; index++) {
        describe(planner, value->parts[index], reg);
    }
}

static void describe_fact(ges_planner *planner, const ges_fact *fact) {
    ges_plan_value *described = GES_GROW(planner, planner->values);
    if (described != NULL) {
        *described = (ges_plan_value){.type = GES_AS_FACT,
                                      .count = 1,
                                      .cell = fact->subject->cell,
                                      .header = fact->subject->type,
                                      .op = fact->op,
                                      .constant = ges_portable_constant(fact->subject)};
        describe(planner, fact->result, 0);
    }
}

static uint32_t describe_state(ges_planner *planner, uint32_t next, bool with_facts) {
    const ges_plan_state *state = planner->state;
    size_t first = planner->values.count;
    uint32_t search = ++planner->serial;
    GES_EACH_LIVE(reg, planner, ges_live_at(planner, planner->node)) {
        ges_known *value = state->registers[reg];
        bool is_alias = value->seen == search && value->type != GES_AS_CONSTANT;
        describe(planner,
                 is_alias ? &(ges_known){.type = GES_AS_ALIAS, .cell = GES_NO_CELL, .op = value->first_register}
                          : value,
                 reg);
        value->first_register = (uint16_t)reg;
        value->seen = search;
    }
    for (uint32_t index = 0; with_facts && index < state->fact_count; index++) {
        describe_fact(planner, &state->facts[index]);
    }
    planner->state->epoch = ++planner->epoch;
    planner->work_left -= (int64_t)(planner->values.count - first) / 4;
    ges_crossing *crossing = GES_GROW(planner, planner->crossings);
    if (crossing != NULL) {
        *crossing = (ges_crossing){.address = planner->node->address,
                                   .site = planner->node->site,
                                   .routine = planner->routine,
                                   .credit = state->credit,
                                   .first_value = (uint32_t)first,
                                   .value_count = (uint32_t)(planner->values.count - first),
                                   .action = GES_PLAN_NONE,
                                   .next = next};
    }
    return (uint32_t)planner->crossings.count - 1;
}

uint32_t ges_exit_to_stepper(ges_planner *planner) {
    return describe_state(planner, GES_PLAN_NONE, false);
}

/// Until the general version has its entries, the crossing's `next` is the node.
uint32_t ges_exit_for_guard(ges_planner *planner) {
    ges_plan_state *state = planner->state;
    GES_ASSERT(planner->is_typed);
    if (state->exit == GES_PLAN_NONE) {
        planner->has_guessed = planner->node->needs_entry = true;
        state->exit = describe_state(planner, (uint32_t)(planner->node - planner->nodes.items), false);
        state->exit_cells = (ges_cell_set){0};
        GES_EACH_LIVE(reg, planner, ges_live_at(planner, planner->node)) {
            ges_add_cells(planner, &state->exit_cells, state->registers[reg]);
        }
    }
    return state->exit;
}

void ges_make_entry(ges_planner *planner) {
    ges_plan_state *state = planner->state;
    state->exit = GES_PLAN_NONE;
    // An entry does not compute, so it cannot supply the results of arithmetic.
    uint32_t kept = 0;
    for (uint32_t index = 0; index < state->fact_count; index++) {
        if (state->facts[index].key < GES_FIRST_KEY_OF_RESULT) {
            state->facts[kept++] = state->facts[index];
        }
    }
    state->fact_count = kept;
    (void)ges_cells_in_use(planner, state, ges_live_at(planner, planner->node));
    planner->node->entry = state->block->entry = describe_state(planner, GES_PLAN_NONE, true);
}
