// The plain stepper: one original instruction at a time. It serves the profiler, the tail of a budget and every change
// of frame, and it is the oracle for the fast path.
#ifndef GES_VM_STEPPER_H
#define GES_VM_STEPPER_H

#include "vm/perform.h"

GES_INLINE const ges_program *ges_running_program(const ges_vm *vm) {
    return vm->handler->module->program;
}

/// The first register above the running frame, as an index into the whole stack.
GES_INLINE uint32_t ges_frame_top(const ges_vm *vm) {
    return vm->base + ges_running_program(vm)->frames[vm->address].length;
}

/// Calls a routine from `vm->address`. Its arguments are above the frame.
GES_FAST_INLINE void ges_enter_routine(ges_vm *vm, const ges_routine *routine) {
    vm->frames[vm->depth++] = (ges_frame){vm->address, vm->base};
    vm->base = ges_frame_top(vm);
    vm->address = routine->start;
}

/// Runs the return at `vm->address`, which goes back to the call, and gives the call's owned result.
GES_FAST_INLINE ges_value ges_leave_routine(ges_vm *vm, const ges_op *ending) {
    ges_heap *heap = vm->env.heap;
    ges_value *frame = vm->registers + vm->base;
    ges_value result = ending->read_count != 0 ? ges_take(&frame[ending->reads[0]]) : GES_NOTHING;
    for (const ges_value *top = vm->registers + ges_frame_top(vm); frame != top; frame++) {
        if (GES_UNLIKELY(ges_is_counted(*frame))) {
            ges_release(heap, ges_take(frame));
        }
    }
    vm->depth--;
    vm->address = vm->frames[vm->depth].call_address;
    vm->base = vm->frames[vm->depth].base;
    const ges_op *call = ges_op_at(vm->handler->module, vm->address);
    if (call->instruction.opcode == GES_OP_CALL && ges_op_has_flag(call, GES_FLAG_PREDICATE)) {
        ges_store(heap, &result, ges_as_predicate(result));
    }
    return result;
}

/// Runs the instruction at `vm->address`. False if the handler has returned or failed; the address then stays.
bool ges_step_once(ges_vm *vm);

#endif
