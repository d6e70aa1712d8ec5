// Calls that were not inlined, and the frames of those that were.
#include "vm/fast/step.h"
#include "vm/stepper.h"

static const ges_fast_entry *affordable(const ges_vm *vm, uint32_t address, int64_t budget) {
    const ges_fast_entry *entry = &vm->handler->module->entries[address];
    return entry->step != NULL && entry->cost <= budget ? entry : NULL;
}

const ges_fast_entry *ges_call_fast(ges_vm *vm, const ges_node *call, int64_t budget) {
    const ges_fast_entry *entry = affordable(vm, call->op.link.callee.routine->start, budget);
    if (entry != NULL) {
        vm->address = call->address;
        ges_enter_routine(vm, call->op.link.callee.routine);
    }
    return entry;
}

const ges_fast_entry *ges_return_fast(ges_vm *vm, const ges_node *ending, int64_t budget) {
    GES_ASSERT(vm->depth > 0 && ending->site == NULL);
    uint32_t call_address = vm->frames[vm->depth - 1].call_address;
    const ges_op *call = &vm->handler->module->ops[call_address];
    const ges_fast_entry *entry = call->action == GES_ACTION_CALL ? affordable(vm, call_address + 1, budget) : NULL;
    if (entry != NULL) {
        vm->address = ending->address;
        ges_value result = ges_leave_routine(vm, &ending->op);
        ges_store(vm->env.heap, &vm->registers[vm->base + call->out], result);
    }
    return entry;
}

/// Gives the stepper the frames of the calls that were inlined around a node, and returns the node's own base.
static uint32_t rebuild_frames(ges_vm *vm, const ges_site *site) {
    if (site == NULL) {
        return vm->base;
    }
    ges_value *registers = vm->registers + vm->base;
    // An argument that the callee read in its caller's register was never staged, and the stepper expects it to be.
    for (uint32_t index = 0; index < site->argument_count; index++) {
        ges_store(vm->env.heap, &registers[site->base + index], ges_retain(registers[site->arguments[index]]));
    }
    uint32_t caller_base = rebuild_frames(vm, site->caller);
    GES_ASSERT(vm->depth < vm->frame_capacity);
    vm->frames[vm->depth++] = (ges_frame){site->call_address, caller_base};
    return vm->base + site->base;
}

void ges_leave_at(ges_vm *vm, const ges_node *node) {
    vm->step = NULL;
    vm->base = rebuild_frames(vm, node->site);
    vm->address = node->address;
}
