// Chooses where a handler goes on: in a routine's typed version, in its general one, or on the stepper.
//
// After a guess has failed, the general version runs until it has lost about what another attempt would cost. The typed
// one is then tried at the next head of a loop. Each further failure that comes soon makes it wait longer. That starts
// afresh with each handler, so no history of a host shows in what it does.
#include "vm/driver/handover.h"

enum {
    LEAST_PATIENCE = 384,
    MOST_PATIENCE = 1 << 16,
    PATIENCE_GROWTH = 8,
    PAYING_RUN = 512 ///< Instructions that the typed version must run to make up for leaving and entering it.
};

static bool enter(ges_vm *vm, const ges_crossing *entry, uint32_t base, int64_t budget) {
    if (entry->credit > budget || !ges_enter_plan(vm, entry, base)) {
        return false;
    }
    vm->base = base;
    vm->step = &vm->handler->module->steps[entry->action];
    vm->step_cost = entry->credit;
    vm->is_falling_back = entry->is_fallback;
    return true;
}

bool ges_find_entry(ges_vm *vm, int64_t budget) {
    const ges_plan *plan = vm->handler->module->plan;
    uint32_t next = plan != NULL ? plan->entries[vm->address] : GES_PLAN_NONE;
    for (; next != GES_PLAN_NONE; next = plan->crossings[next].next) {
        // An entry in an inlined callee fits if the innermost calls are those that were inlined around it.
        uint32_t site = plan->crossings[next].site;
        uint32_t depth = vm->depth;
        while (site != GES_PLAN_NONE && depth != 0 &&
               vm->frames[depth - 1].call_address == plan->sites[site].call_address) {
            site = plan->sites[site].caller;
            depth--;
        }
        if (site == GES_PLAN_NONE &&
            enter(vm, &plan->crossings[next], depth == vm->depth ? vm->base : vm->frames[depth].base, budget)) {
            vm->depth = depth;
            return true;
        }
    }
    return false;
}

bool ges_resume_fast(ges_vm *vm, int64_t *budget) {
    // The stepper cannot take over in mid-routine. If the budget has shrunk since a pause, this overruns it.
    int64_t fuel = *budget > vm->step_cost ? *budget - vm->step_cost : 0;
    if (vm->is_falling_back) {
        vm->patience = vm->patience < MOST_PATIENCE ? vm->patience * PATIENCE_GROWTH + LEAST_PATIENCE : vm->patience;
        fuel = fuel > vm->patience ? vm->patience : fuel;
    }
    int64_t paid = fuel + vm->step_cost;
    if (vm->base != 0) {
        ges_shift_slots(vm, true);
    }
    ges_fast_result result = ges_run_fast(vm, vm->step, fuel, ges_cells_at(vm, vm->base));
    if (vm->base != 0) {
        ges_shift_slots(vm, false);
    }
    *budget -= paid - result.budget_left;
    if (!vm->is_falling_back && paid - result.budget_left >= PAYING_RUN) {
        vm->patience = 0;
    }
    return result.ended;
}

/// Gives the stepper the frames of the calls that were inlined around a place, and returns that place's own base.
static uint32_t rebuild_frames(ges_vm *vm, uint32_t site) {
    if (site == GES_PLAN_NONE) {
        return vm->base;
    }
    const ges_plan_site *call = &vm->handler->module->plan->sites[site];
    uint32_t caller_base = rebuild_frames(vm, call->caller);
    GES_ASSERT(vm->depth < vm->frame_capacity);
    vm->frames[vm->depth++] = (ges_frame){call->call_address, caller_base};
    return vm->base + call->base;
}

bool ges_take_exit(ges_vm *vm, int64_t budget) {
    const ges_crossing *exit = vm->exit;
    bool is_entry = exit->action != GES_PLAN_NONE;
    vm->exit = NULL;
    ges_leave_plan(vm, exit);
    if (!is_entry && exit->next != GES_PLAN_NONE && !ges_failed(vm->env.heap) &&
        enter(vm, &vm->handler->module->plan->crossings[exit->next], vm->base, budget)) {
        return false;
    }
    vm->base = rebuild_frames(vm, exit->site);
    vm->address = exit->address;
    return !is_entry;
}
