// What a host sees of the virtual machine: link a program, then run its handlers one at a time. This folder is the only
// code that knows both the stepper and the fast path.
#ifndef GES_VM_DRIVER_DRIVER_H
#define GES_VM_DRIVER_DRIVER_H

#include "vm/fast/step.h"

/// Checks a program's requirements against the limits, resolves its imports and translates its code. `catalog` and
/// `registry` are optional. Fails with GES_ERROR_LINK or GES_ERROR_MEMORY. The heap must not be metered.
ges_status ges_module_link(ges_vm *vm, const ges_program *program, const ges_catalog *catalog,
                           const ges_registry *registry, ges_module **module, ges_diagnostic **error);
/// Frees a module that is not running.
void ges_module_free(ges_module *module);
/// The handlers in the program's order, `initialization` and `undeliverable` included.
const ges_script_handler *ges_module_handlers(const ges_module *module, size_t *count);
/// The program and address of the send that has an origin. NULL if its module is gone, or for the origin 0.
const ges_program *ges_vm_find_origin(const ges_vm *vm, uint32_t origin, uint32_t *address);
/// Sets what the profiler's callbacks get while this module runs.
void ges_module_set_collector(ges_module *module, void *collector);

/// Runs the running handler, paying from `*budget`, and adds the instructions completed to `*executed`.
/// Returns false if it is paused. Otherwise it has ended, with any failure latched on the heap, and waits for
/// ges_vm_end.
bool ges_vm_go_on(ges_vm *vm, int64_t *budget, uint64_t *executed);

/// Where the running handler is, or where it failed: the instruction's address, then those of the calls that led there.
/// Writes at most `capacity` and returns how many.
size_t ges_vm_backtrace(const ges_vm *vm, uint32_t *addresses, size_t capacity);

/// Shuts a watched machine's handlers out of the fast path by their allowance, so that no other has to check.
GES_INLINE void ges_vm_allow_fast_path(ges_vm *vm) {
    vm->fast_allowance = vm->inspect == NULL && vm->profiler == NULL ? vm->step_allowance : -1;
}

// Beginning and ending a handler are inline, since most handlers take less time than a few calls would.

/// Makes a handler the running one, and runs it as far as the fast path gets within `budget`. `*used` receives the
/// instructions completed. False if ges_vm_go_on is needed. The host passes the arguments and starts the meter first.
GES_INLINE bool ges_vm_begin(ges_vm *vm, const ges_script_handler *handler, int64_t budget, int64_t *used) {
    GES_ASSERT(vm->handler == NULL && vm->step == NULL && vm->depth == 0);
    int64_t slice = budget < vm->fast_allowance ? budget : vm->fast_allowance;
    int64_t fuel = slice - handler->fast.cost;
    vm->handler = handler;
    vm->registers_used = handler->fast.registers;
    vm->env.loops_left = vm->loop_allowance;
    ges_fast_result result = {slice, false};
    if (GES_LIKELY(fuel >= 0)) {
        result = handler->fast.run(vm, handler->fast.step, fuel, ges_cells_at(vm, 0));
    } else {
        vm->address = handler->entry;
        vm->exit = NULL;
    }
    *used = slice - result.budget_left;
    if (GES_UNLIKELY(!result.ended)) {
        vm->registers_used = handler->registers;
        vm->steps_left = vm->step_allowance - *used;
        vm->is_falling_back = false;
        vm->patience = 0;
    }
    return result.ended;
}

/// Releases the registers in use.
void ges_vm_release_registers(ges_vm *vm);

/// Whether any of four registers holds an object.
GES_INLINE bool ges_hold_objects(const ges_value *four) {
    return ((four[0].header | four[1].header | four[2].header | four[3].header) & GES_FORM_COUNTED) != 0;
}

/// Drops a running handler that is in no call.
GES_INLINE void ges_vm_end_outermost(ges_vm *vm) {
    GES_ASSERT(vm->depth == 0 && vm->base == 0);
    vm->handler = NULL;
    vm->step = NULL;
    if (GES_UNLIKELY(ges_hold_objects(vm->registers)) ||
        (GES_UNLIKELY(vm->registers_used > 4) &&
         (vm->registers_used > GES_SPARE_REGISTERS || ges_hold_objects(vm->registers + 4)))) {
        ges_vm_release_registers(vm);
    }
}

/// Drops the running handler, whether it ended or is paused.
GES_INLINE void ges_vm_end(ges_vm *vm) {
    vm->depth = 0;
    vm->base = 0;
    ges_vm_end_outermost(vm);
}

#endif
