// The fast path's loop. A step does its common cases itself, and leaves the rest to ges_perform on its node.
//
// It is one function, in four included parts, so that `step`, `registers`, `fuel` and a chain's values stay in machine
// registers. Every step ends in a macro of dispatch.h or jumps to a shared label. Those that several parts use:
//
//   operate, operate_on_many   run the op's operation on two operands, or on any number
//   perform, perform_or_jump   run any op
//   perform_binary             the same for `left` and `right`, of which one may be the step's constant
//   leave                      let the stepper run this node
//   failed                     end the handler, with the failure latched
//
// A step that calls out sets `vm->step` first, so that a limit or an error can name its place.
#include "vm/collection/collection.h"
#include "vm/fast/arithmetic.h"
#include "vm/fast/caches.h"
#include "vm/fast/dispatch.h"
#include "vm/iterator.h"

#include <math.h>

// With a NULL `vm`, this only sets the `code` of `fuel` steps, since labels cannot be named outside their function.
// NOLINTNEXTLINE(readability-function-size): one function, so that its state stays in machine registers.
ges_fast_result ges_run_fast(ges_vm *vm, ges_step *step, int64_t fuel) {
    if (GES_UNLIKELY(vm == NULL)) {
#if COMPUTED_GOTO
        static const void *const labels[] = {
#define GES_KIND(name) [GES_STEP_##name] = &&step_##name,
#define GES_STEP GES_KINDS_OF_ROW
#include "vm/fast/steps.def"
            GES_LEARNT_KINDS};
        for (int64_t index = 0; index < fuel; index++) {
            step[index].code = labels[step[index].kind];
        }
#endif
        return (ges_fast_result){0, true};
    }
    ges_value *registers = vm->registers + vm->base;
#if GES_HAS_CHAINS
    struct {
        int64_t running, held, held_before;
    } integers = {0};
    struct {
        double running, held, held_before;
    } reals = {0};
#endif
    // What steps hand to the labels that they share.
    int64_t integer;
    double real;
    double second_real;
    uint64_t real_header;
    ges_value given;
    ges_object *replaced;
    const ges_value *left;
    const ges_value *right;
    const ges_fast_entry *entry;

    // clang-format off
    GES_ASSERT(fuel >= 0 && !ges_failed(HEAP));
    RESUME();
#if COMPUTED_GOTO
    {
#else
dispatch:
    switch ((ges_step_kind)step->kind) {
    case GES_STEP_KIND_COUNT:
#endif
#include "vm/fast/steps_flow.inc"
#include "vm/fast/steps_arithmetic.inc"
#include "vm/fast/steps_data.inc"
#if GES_HAS_CHAINS
#include "vm/fast/steps_chains.inc"
#endif

    STEP(OPERATE):
    operate: {
        const ges_op *op = OP;
        const ges_value operands[] = {ges_copy_of(LEFT), ges_copy_of(RIGHT)};
        vm->step = step;
        given = op->link.operation(&vm->env, &op->instruction, operands, op->read_count);
        goto give_if_written;
    }
    STEP(OPERATE_ON_MANY):
    operate_on_many:
        vm->step = step;
        given = ges_perform_operation(vm, OP, registers);
    give_if_written:
        if (GES_LIKELY(OP->writes)) {
            goto give_unless_failed;
        }
        GO_ON_UNLESS_FAILED();
    perform_binary:
        if (right != CONSTANT && left != CONSTANT) {
            goto operate_on_many;
        }
    perform_with_constant:
        // The op still names the register whose load was folded away.
        ges_store(HEAP, RIGHT, ges_retain(step->constant));
        goto operate_on_many;
    STEP(PERFORM):
    perform:
        vm->step = step;
        (void)ges_perform(vm, OP, registers);
        GO_ON_UNLESS_FAILED();
    STEP(PERFORM_OR_JUMP):
    perform_or_jump:
        vm->step = step;
        if (ges_perform(vm, OP, registers) && !ges_failed(HEAP)) {
            // The step that it leads to may have no node to ask.
            vm->step_cost = (int64_t)step->node->cost_after - step->with.edges[0].refund;
            TAKE_EDGE(0);
            if (GES_UNLIKELY(HEAP->overdrawn)) {
                goto suspend;
            }
            RESUME();
        }
        GO_ON_UNLESS_FAILED();

    STEP(RETURN):
        if (GES_LIKELY(vm->depth == 0)) {
            vm->step = step;
            return (ges_fast_result){fuel + step->node->cost_after, true};
        }
        entry = ges_return_fast(vm, step->node, fuel + step->node->cost_after);
        goto change_routine;
    STEP(CALL):
        entry = ges_call_fast(vm, step->node, fuel + step->node->cost_after);
    change_routine:
        if (GES_UNLIKELY(entry == NULL)) {
            goto leave;
        }
        fuel += step->node->cost_after - entry->cost;
        step = entry->step;
        registers = vm->registers + vm->base;
        RESUME();
    STEP(EXIT):
        goto leave;
    }
    // clang-format on

    // Each way out gives back what was paid for instructions that have not run.
leave:
    ges_leave_at(vm, step->node);
    return (ges_fast_result){fuel + step->node->cost_after + step->node->cost, false};

out_of_fuel:
    GES_ASSERT(vm->handler->module->entries[step->resume].step == step);
    vm->step = NULL;
    vm->address = step->resume;
    return (ges_fast_result){fuel + vm->handler->module->entries[step->resume].cost, false};

failed_or_overdrawn:
    if (ges_failed(HEAP)) {
    failed:
        // An instruction that reaches a limit counts as completed, and one that faults does not.
        GES_ASSERT(ges_failed(HEAP));
        vm->step = step;
        return (ges_fast_result){fuel + step->node->cost_after + (HEAP->failure.kind != GES_FAILURE_LIMIT), true};
    }
    vm->step_cost = step->node->cost_after;
    step++;
suspend:
    vm->step = step;
    return (ges_fast_result){fuel + vm->step_cost, false};
}

void ges_thread_steps(ges_step *steps, size_t count) {
    (void)ges_run_fast(NULL, steps, (int64_t)count);
}
