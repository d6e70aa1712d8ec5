// Beginning and ending a handler. These are inline, since most handlers take less time than a few calls would.
#ifndef GES_VM_HANDLER_H
#define GES_VM_HANDLER_H

#include "vm/vm.h"

typedef struct ges_fast_result {
    int64_t budget_left;
    bool ended; ///< The handler has returned or failed. Otherwise the stepper goes on at `vm->address`.
} ges_fast_result;

/// Runs from a step, with `fuel` the budget that is left after paying in advance.
ges_fast_result ges_run_fast(ges_vm *vm, struct ges_step *step, int64_t fuel);

/// Makes a handler the running one and runs it as ges_vm_run does, but paying from `*budget`. `arguments` are local and
/// borrowed; a handler by name has one, the message. The host sets the heap's meter and the random boundary first.
GES_INLINE bool ges_vm_begin(ges_vm *vm, const ges_script_handler *handler, const ges_value *arguments, int64_t *budget,
                             uint64_t *executed) {
    vm->handler = handler;
    vm->registers_used = handler->registers;
    vm->env.loops_left = vm->loop_allowance;
    ges_value *registers = vm->registers;
    for (size_t index = 0, count = handler->argument_count; index < count; index++) {
        registers[index].header = arguments[index].header;
        registers[index].as = arguments[index].as;
        if (GES_UNLIKELY(ges_is_counted(arguments[index]))) {
            (void)ges_retain(arguments[index]);
        }
    }
    int64_t slice = *budget < vm->step_allowance ? *budget : vm->step_allowance;
    int64_t used = 0;
    if (GES_LIKELY(handler->fast.cost <= slice)) {
        ges_fast_result result = ges_run_fast(vm, handler->fast.step, slice - handler->fast.cost);
        used = slice - result.budget_left;
        *budget -= used;
        *executed += (uint64_t)used;
        if (GES_LIKELY(result.ended)) {
            return true;
        }
    } else {
        vm->address = handler->entry;
    }
    vm->steps_left = vm->step_allowance - used;
    uint64_t before = *executed;
    bool ended = ges_vm_run(vm, *budget, executed);
    *budget -= (int64_t)(*executed - before);
    return ended;
}

/// Releases the registers in use from `first` up.
void ges_vm_release_registers(ges_vm *vm, ges_value *first);

/// Drops the running handler, whether it ended or is paused.
GES_INLINE void ges_vm_end(ges_vm *vm) {
    // The stack has spare registers, so that they can be checked four at a time.
    const ges_value *end = vm->registers + vm->registers_used;
    for (ges_value *four = vm->registers; four < end; four += 4) {
        if (GES_UNLIKELY(((four[0].header | four[1].header | four[2].header | four[3].header) & GES_FORM_COUNTED) !=
                         0)) {
            ges_vm_release_registers(vm, four);
            break;
        }
    }
    vm->handler = NULL;
    vm->step = NULL;
    vm->depth = 0;
    vm->base = 0;
}

#endif
