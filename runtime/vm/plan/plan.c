// Makes a program's plan: chooses the routines, has their versions drafted, and publishes the result.
#include "base/atomic.h"
#include "vm/plan/planner.h"

/// Inlining may grow a program to a few times its size, so that loading stays linear.
enum {
    INLINING_PER_INSTRUCTION = 3,
    INLINING_FOR_ANY_PROGRAM = 4096,
    MOST_ENTRIES_AT_ADDRESS = 128
};

/// Many instructions can share one long list, which the passes would read again for each.
static bool is_plannable(const ges_module *module, const ges_routine *routine) {
    uint64_t operands = 0;
    for (uint32_t address = routine->start; address < routine->end; address++) {
        const ges_op *op = &module->ops[address];
        operands += (uint64_t)op->list_count + op->tag_count + op->output_count;
    }
    return routine->registers <= GES_MOST_PLANNED_REGISTERS &&
           operands <= (uint64_t)(routine->end - routine->start) * 32;
}

static bool plan_version(ges_planner *planner, bool is_typed) {
    size_t crossings = planner->crossings.count;
    size_t values = planner->values.count;
    size_t cells = planner->cells.count;
    planner->is_typed = is_typed;
    if (ges_walk_routine(planner) && (!is_typed || ges_settle_units(planner, values)) && !planner->scratch.failed &&
        !planner->out_of_memory) {
        ges_lay_out(planner);
        return !planner->out_of_memory;
    }
    planner->crossings.count = crossings;
    planner->values.count = values;
    planner->cells.count = cells;
    return false;
}

static void plan_routine(ges_planner *planner, uint32_t index) {
    const ges_routine *source = &planner->module->program->routines[index];
    ges_plan_routine *routine = &planner->routines[index];
    planner->routine = index;
    planner->register_count = source->registers;
    planner->gave_up = planner->has_guessed = false;
    planner->spare_states = NULL;
    planner->known_count = planner->open_units = 0;
    if (!ges_expand(planner) || !ges_analyse_nodes(planner)) {
        return;
    }
    uint32_t first = (uint32_t)planner->crossings.count;
    routine->own_registers = (uint16_t)source->argument_count;
    routine->slot_cells = GES_SPARE_SLOT + 2;
    routine->first_action = (uint32_t)planner->actions.count;
    routine->first_rule = (uint32_t)planner->rules.count;
    bool is_typed = plan_version(planner, true);
    routine->end_rule = (uint32_t)planner->rules.count;
    size_t typed_end = planner->crossings.count;
    routine->first_fallback = (uint32_t)planner->actions.count;
    bool is_general = (!is_typed || planner->has_guessed) && !planner->scratch.failed && plan_version(planner, false);
    routine->end_action = (uint32_t)planner->actions.count;
    routine->registers = (uint16_t)GES_LARGER(routine->own_registers, source->registers);
    routine->first_fallback = is_typed ? routine->first_fallback : routine->end_action;
    routine->entry = is_typed || is_general ? first : GES_PLAN_NONE;
    for (size_t at = first; at < planner->crossings.count; at++) {
        ges_crossing *crossing = &planner->crossings.items[at];
        crossing->is_fallback = is_typed && at >= typed_end;
        if (crossing->next != GES_PLAN_NONE) {
            crossing->next = is_general ? planner->nodes.items[crossing->next].entry : GES_PLAN_NONE;
        }
    }
}

/// Lists each address's entries: the typed ones first, and of those a loop proper before its first round.
static void list_entries(ges_planner *planner, uint32_t *entries) {
    size_t addresses = planner->module->program->image.instruction_count;
    uint8_t *counts = GES_ARENA_NEW(&planner->lasting, uint8_t, addresses);
    memset(entries, 0xFF, addresses * sizeof *entries);
    for (int is_fallback = 1; is_fallback >= 0 && counts != NULL; is_fallback--) {
        for (uint32_t index = 0; index < planner->crossings.count; index++) {
            ges_crossing *crossing = &planner->crossings.items[index];
            if (crossing->action != GES_PLAN_NONE && crossing->is_fallback == is_fallback &&
                counts[crossing->address] < MOST_ENTRIES_AT_ADDRESS) {
                counts[crossing->address]++;
                crossing->next = entries[crossing->address];
                entries[crossing->address] = index;
            }
        }
    }
}

#define KEEP(arena, array) ges_arena_copy((arena), (array).items, (array).count, sizeof *(array).items)
#define FREE(planner, array) \
    ges_deallocate(&(planner)->lasting.allocator, (array).items, (array).capacity * sizeof *(array).items)

static ges_plan *finish(ges_planner *planner, ges_allocator allocator) {
    const ges_program *program = planner->module->program;
    ges_arena arena = {.allocator = allocator};
    ges_plan *plan = GES_ARENA_NEW(&arena, ges_plan, 1);
    uint32_t *entries = GES_ARENA_NEW(&arena, uint32_t, program->image.instruction_count);
    if (!arena.failed) {
        list_entries(planner, entries);
        plan->entries = entries;
        plan->routines = ges_arena_copy(&arena, planner->routines, program->routine_count, sizeof *planner->routines);
        plan->actions = KEEP(&arena, planner->actions);
        plan->crossings = KEEP(&arena, planner->crossings);
        plan->values = KEEP(&arena, planner->values);
        plan->sites = KEEP(&arena, planner->sites);
        plan->cells = KEEP(&arena, planner->cells);
        plan->rules = KEEP(&arena, planner->rules);
    }
    if (arena.failed || planner->lasting.failed) {
        ges_arena_release(&arena);
        return NULL;
    }
    plan->arena = arena;
    plan->action_count = planner->actions.count;
    for (size_t index = 0; index < plan->action_count; index++) {
        plan->op_count += plan->actions[index].operands != GES_PLAN_NONE;
    }
    for (size_t index = 0; index < program->routine_count; index++) {
        uint32_t registers = plan->routines[index].registers;
        plan->most_registers = registers > plan->most_registers ? registers : plan->most_registers;
    }
    ges_verify_plan(plan, program);
    return plan;
}

static void plan_routines(ges_planner *planner) {
    const ges_module *module = planner->module;
    const ges_program *program = module->program;
    for (size_t index = 0; index < program->routine_count; index++) {
        planner->is_plannable[index] = is_plannable(module, &program->routines[index]);
        planner->routines[index].entry = GES_PLAN_NONE;
    }
    for (int edge = 0; edge <= GES_DOUBT; edge++) {
        ges_value truth = edge >= GES_NOTHING_EDGE ? GES_NOTHING : ges_of_boolean(edge == GES_TRUE_EDGE);
        planner->truths[edge] = (ges_known){.type = GES_AS_CONSTANT,
                                            .is_doubt = edge == GES_DOUBT,
                                            .cell = GES_NO_CELL,
                                            .guess = ges_guess_of_constant(truth),
                                            .constant = truth};
    }
    planner->guesses = ges_guess_types(module, planner->is_plannable, &planner->lasting);
    // Planning a routine queues the callees that it did not inline. The others need no actions of their own.
    for (size_t index = 0; index < module->handler_count; index++) {
        ges_need_routine(planner, &program->routines[ges_program_routine_at(program, module->handlers[index].entry)]);
    }
    for (size_t index = 0; index < planner->queued && !planner->lasting.failed && !planner->out_of_memory; index++) {
        plan_routine(planner, planner->queue[index]);
        planner->out_of_memory |= planner->scratch.failed;
        ges_arena_release(&planner->scratch);
    }
}

static ges_plan *make_plan(const ges_module *module, ges_allocator allocator) {
    const ges_program *program = module->program;
    ges_arena lasting = {.allocator = module->heap->allocator};
    ges_planner *planner = GES_ARENA_NEW(&lasting, ges_planner, 1);
    if (planner == NULL) {
        return NULL;
    }
    planner->module = module;
    planner->lasting = lasting;
    planner->scratch = (ges_arena){.allocator = lasting.allocator, .expected = 16384};
    planner->inlining_allowed = program->image.instruction_count * INLINING_PER_INSTRUCTION + INLINING_FOR_ANY_PROGRAM;
    planner->routines = GES_ARENA_NEW(&planner->lasting, ges_plan_routine, program->routine_count);
    planner->copies = GES_ARENA_NEW(&planner->lasting, uint8_t, program->routine_count);
    planner->is_plannable = GES_ARENA_NEW(&planner->lasting, bool, program->routine_count);
    planner->is_queued = GES_ARENA_NEW(&planner->lasting, bool, program->routine_count);
    planner->queue = GES_ARENA_NEW(&planner->lasting, uint32_t, program->routine_count);
    if (!planner->lasting.failed) {
        plan_routines(planner);
    }
    ges_plan *plan = planner->lasting.failed || planner->out_of_memory ? NULL : finish(planner, allocator);
    FREE(planner, planner->actions);
    FREE(planner, planner->crossings);
    FREE(planner, planner->values);
    FREE(planner, planner->sites);
    FREE(planner, planner->cells);
    FREE(planner, planner->rules);
    FREE(planner, planner->nodes);
    ges_arena_release(&planner->lasting);
    return plan;
}

const ges_plan *ges_plan_for(const ges_module *module) {
    if (!ges_shares_plans(module->heap)) {
        return make_plan(module, module->heap->allocator);
    }
    void **shared = &module->program->plan;
    ges_plan *plan = ges_atomic_fetch(shared);
    if (plan != NULL) {
        return plan;
    }
    // Two threads may both make it. They make the same, and one is thrown away.
    plan = make_plan(module, module->program->arena.allocator);
    if (plan != NULL && !ges_atomic_publish(shared, plan)) {
        ges_arena_release(&plan->arena);
    }
    return ges_atomic_fetch(shared);
}

void ges_plan_release(const ges_module *module) {
    if (module->plan != NULL && module->plan != ges_atomic_fetch(&module->program->plan)) {
        ges_arena_release((ges_arena *)&module->plan->arena);
    }
}
