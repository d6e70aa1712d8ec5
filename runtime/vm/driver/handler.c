// A handler's run from its arguments to its end, shared out between the fast path and the stepper.
#include "heap/computing.h"
#include "heap/work.h"
#include "vm/driver/driver.h"
#include "vm/driver/handover.h"
#include "vm/perform.h"
#include "vm/stepper.h"

void ges_vm_release_registers(ges_vm *vm) {
    ges_heap *heap = vm->env.heap;
    for (ges_value *slot = vm->registers, *end = slot + vm->registers_used; slot < end; slot += 2) {
        if (ges_is_counted(slot[0])) {
            ges_release(heap, ges_take(&slot[0]));
        }
        if (ges_is_counted(slot[1])) {
            ges_release(heap, ges_take(&slot[1]));
        }
    }
}

/// ges_step_once, without moving, changing or dropping a value that a register holds.
static GES_COLD bool step_keeping(ges_vm *vm) {
    ges_op op = *ges_op_at(vm->handler->module, vm->address);
    if (op.action == GES_ACTION_CALL) {
        ges_enter_routine(vm, op.link.callee.routine);
        return true;
    }
    if (ges_op_may_change_frame(&op)) {
        return ges_step_once(vm);
    }
    op.list_count = op.takes_part ? 0 : op.list_count;
    op.takes_first = op.takes_part = false;
    bool jumps = ges_perform(vm, &op, vm->registers + vm->base);
    vm->address += ges_failed(vm->env.heap) ? 0 : jumps ? (uint32_t)op.jump : 1;
    return !ges_failed(vm->env.heap);
}

/// Steps once and pays for it. An instruction that reaches a limit counts as completed; one that faults does not.
GES_LOCAL_INLINE bool step_and_pay(ges_vm *vm, int64_t *left, bool keeps) {
    bool running = keeps ? step_keeping(vm) : ges_step_once(vm);
    *left -= !ges_failed(vm->env.heap) || vm->env.heap->failure.kind == GES_FAILURE_LIMIT;
    return running;
}

/// Whether the frame has had its share of work, as far as the last instruction tells.
GES_LOCAL_INLINE bool must_pause(ges_heap *heap) {
    return GES_UNLIKELY(heap->overdrawn) && !ges_work_renew(heap);
}

static void announce(const ges_vm *vm, ges_profile_phase phase) {
    if (vm->profiler != NULL && vm->profiler->phase_starting != NULL) {
        GES_CALL_ENGINE(vm->env.heap, vm->profiler->phase_starting(vm->handler->module->collector, phase));
    }
}

/// The stepper alone, asking any inspector, and announcing to any profiler the phases of upstream's loop in their
/// order.
static GES_NOINLINE bool run_watched(ges_vm *vm, int64_t *left) {
    const ges_profiler *profiler = vm->profiler;
    void *collector = vm->handler->module->collector;
    bool running = true;
    for (bool is_start = vm->steps_left == vm->step_allowance;; is_start = false) {
        // A limit leaves the handler running until the check after this one.
        announce(vm, GES_PROFILE_STATE_CHECK);
        if (!running && !ges_failed(vm->env.heap)) {
            break;
        }
        announce(vm, GES_PROFILE_BUDGET_CHECK);
        if (!running) {
            break;
        }
        announce(vm, GES_PROFILE_SLICE_CHECK);
        if (must_pause(vm->env.heap) || *left == 0) {
            break;
        }
        ges_verdict verdict = vm->inspect != NULL ? vm->inspect(vm, is_start) : GES_VERDICT_RUN;
        if (verdict == GES_VERDICT_STOP) {
            break;
        }
        announce(vm, GES_PROFILE_FETCH);
        if (profiler != NULL && profiler->instruction_starting != NULL) {
            GES_CALL_ENGINE(vm->env.heap, profiler->instruction_starting(collector, vm->address));
        }
        int64_t before = *left;
        running = step_and_pay(vm, left, verdict == GES_VERDICT_RUN_AND_KEEP);
        if (*left == before) {
            break;
        }
        announce(vm, GES_PROFILE_ADVANCE);
    }
    if (profiler != NULL && profiler->slice_finished != NULL) {
        GES_CALL_ENGINE(vm->env.heap, profiler->slice_finished(collector));
    }
    return running;
}

/// Takes the fast path wherever the budget can pay for it, and otherwise steps. True if the handler is still running.
GES_LOCAL_INLINE bool run(ges_vm *vm, int64_t *left) {
    // The fast path may leave at an entry, and would leave there again unless the stepper does that instruction first.
    bool must_step = false;
    for (;;) {
        if (vm->step == NULL && vm->exit != NULL) {
            must_step = ges_take_exit(vm, *left);
            if (ges_failed(vm->env.heap)) {
                return false;
            }
        }
        if (must_pause(vm->env.heap)) {
            return true;
        }
        if (vm->step != NULL || (!must_step && vm->inspect == NULL && ges_find_entry(vm, *left))) {
            if (ges_resume_fast(vm, left)) {
                return false;
            }
        } else if (*left <= 0) {
            return true;
        } else if (step_and_pay(vm, left, false)) {
            must_step = false;
        } else {
            return false;
        }
    }
}

bool ges_vm_go_on(ges_vm *vm, int64_t *budget, uint64_t *executed) {
    GES_ASSERT(vm->handler != NULL && *budget >= 0);
    if (*budget == 0) {
        return false;
    }
    bool is_limited = vm->steps_left < *budget;
    int64_t slice = is_limited ? vm->steps_left : *budget;
    int64_t left = slice;
    bool is_watched = (vm->profiler != NULL || vm->inspect != NULL) && vm->step == NULL && vm->exit == NULL;
    bool running = GES_LIKELY(!is_watched) ? run(vm, &left) : run_watched(vm, &left);
    *executed += (uint64_t)(slice - left);
    *budget = *budget > slice - left ? *budget - (slice - left) : 0;
    vm->steps_left -= slice - left;
    if (running && is_limited && left == 0) {
        ges_fail_limit(vm->env.heap, "MaxExecutionSteps", vm->env.limits->max_execution_steps);
        return true;
    }
    return !running;
}

size_t ges_vm_backtrace(const ges_vm *vm, uint32_t *addresses, size_t capacity) {
    size_t count = 0;
    if (vm->handler == NULL || capacity == 0) {
        return 0;
    }
    const ges_module *module = vm->handler->module;
    const ges_plan_action *action = vm->step != NULL ? ges_action_of(module, vm->step) : NULL;
    uint32_t address = action != NULL ? action->address : vm->address;
    addresses[count++] = address + (uint32_t)ges_op_at(module, address)->displacement;
    for (uint32_t site = action != NULL ? action->site : GES_PLAN_NONE; site != GES_PLAN_NONE && count < capacity;
         site = module->plan->sites[site].caller) {
        addresses[count++] = module->plan->sites[site].call_address;
    }
    for (uint32_t depth = vm->depth; depth > 0 && count < capacity; depth--) {
        addresses[count++] = vm->frames[depth - 1].call_address;
    }
    return count;
}
