// Beginning and ending a handler. These are inline, since most handlers take less time than a few calls would.
#ifndef GES_VM_HANDLER_H
#define GES_VM_HANDLER_H

#include "vm/vm.h"

typedef struct ges_fast_result {
    int64_t budget_left;
    bool ended; ///< The handler has returned or failed. Otherwise it goes on at `vm->step`, or else `vm->address`.
} ges_fast_result;

/// Runs from a step, with `fuel` the budget that is left after paying in advance.
ges_fast_result ges_run_fast(ges_vm *vm, struct ges_step *step, int64_t fuel);

/// Puts a handler's arguments, which are local and borrowed, where it will find them. One by name has only the message.
GES_INLINE void ges_vm_pass(ges_vm *vm, const ges_value *arguments, size_t count) {
    if (GES_UNLIKELY(!ges_copy_plain(vm->registers, arguments, count))) {
        for (size_t index = 0; index < count; index++) {
            (void)ges_retain(arguments[index]);
        }
    }
}

/// Makes a handler the running one and runs it as ges_vm_go_on does. The host passes the arguments and starts the
/// heap's meter first.
GES_INLINE bool ges_vm_begin(ges_vm *vm, const ges_script_handler *handler, int64_t *budget, uint64_t *executed) {
    vm->handler = handler;
    vm->registers_used = handler->registers;
    vm->env.loops_left = vm->loop_allowance;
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
    return ges_vm_go_on(vm, budget, executed);
}

/// Releases the registers in use from `first` up.
void ges_vm_release_registers(ges_vm *vm, ges_value *first);

/// Drops the running handler, whether it ended or is paused.
GES_INLINE void ges_vm_end(ges_vm *vm) {
    // The stack has spare registers, so that they can be checked four at a time.
    ges_value *four = vm->registers;
    const ges_value *end = four + vm->registers_used;
    do {
        if (GES_UNLIKELY(((four[0].header | four[1].header | four[2].header | four[3].header) & GES_FORM_COUNTED) !=
                         0)) {
            ges_vm_release_registers(vm, four);
            break;
        }
        four += 4;
    } while (four < end);
    vm->handler = NULL;
    vm->step = NULL;
    vm->depth = 0;
    vm->base = 0;
}

#endif
