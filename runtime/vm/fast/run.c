// The fast path's loop.
//
// It is one function, in four included parts, so that `step`, `cells`, `fuel` and the last number computed stay in
// machine registers. Every step ends in a macro of dispatch.h or jumps to a shared label. Those that several parts use:
//
//   operate, operate_on_many   run the op's operation on two operands, or on any number
//   perform, perform_or_jump   run any op
//   perform_binary             the same for `left` and `right`, of which one may be the step's constant
//   leave                      take the action's exit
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
#define GES_STEP(name) &&step_##name,
#include "vm/fast/steps.def"
        };
        for (int64_t index = 0; index < fuel; index++) {
            step[index].code = labels[step[index].kind];
        }
#endif
        return (ges_fast_result){0, true};
    }
    ges_value *cells = vm->registers + vm->base - GES_FIRST_REGISTER;
    // What steps hand to the next, and to the labels that they share.
    int64_t integer = 0;
    double real = 0;
    uint64_t real_header;
    ges_value given;
    ges_object *replaced;
    const ges_value *left;
    const ges_value *right;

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
#include "vm/fast/steps_typed.inc"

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
        given = ges_perform_operation(vm, OP, cells);
    give_if_written:
        if (GES_LIKELY(OP->writes)) {
            goto give_unless_failed;
        }
        GO_ON_UNLESS_FAILED();
    perform_binary:
        if (right != CONSTANT && left != CONSTANT) {
            goto operate_on_many;
        }
        goto operate_with_constant;
    operate_with_constant: STEP(OPERATE_K):
        *RIGHT = step->constant;
        goto operate_on_many;
    STEP(PERFORM):
    perform:
        vm->step = step;
        (void)ges_perform(vm, OP, cells);
        GO_ON_UNLESS_FAILED();
    STEP(PERFORM_OR_JUMP):
    perform_or_jump:
        vm->step = step;
        if (!ges_perform(vm, OP, cells)) {
            GO_ON_UNLESS_FAILED();
        }
        integer = 0;
    take_edge_unless_failed:
        if (ges_failed(HEAP)) {
            goto failed;
        }
        vm->step_cost = (int64_t)ACTION->credit - ACTION->edges[integer].refund;
        TAKE_PLANNED_EDGE(integer);
        if (GES_UNLIKELY(HEAP->overdrawn)) {
            goto suspend;
        }
        RESUME();

    STEP(RETURN):
        GUARD(vm->depth == 0)
        vm->step = step;
        return (ges_fast_result){fuel + step->credit, true};
    STEP(EXIT):
        goto leave;
    }
    // clang-format on

    // Each way out gives back what was paid for instructions that have not run.
leave:
    vm->exit = &vm->handler->module->plan->crossings[ACTION->exit];
    vm->step = NULL;
    return (ges_fast_result){fuel + vm->exit->credit, false};

out_of_fuel:
    vm->exit = &vm->handler->module->plan->crossings[ACTION->entry];
    vm->step = NULL;
    return (ges_fast_result){fuel + vm->exit->credit, false};

failed_or_overdrawn:
    if (ges_failed(HEAP)) {
    failed:
        // An instruction that reaches a limit counts as completed, and one that faults does not.
        GES_ASSERT(ges_failed(HEAP));
        vm->step = step;
        return (ges_fast_result){fuel + ACTION->credit + (HEAP->failure.kind != GES_FAILURE_LIMIT), true};
    }
    vm->step_cost = ACTION->credit;
    step++;
suspend:
    vm->exit = NULL;
    vm->step = step;
    return (ges_fast_result){fuel + vm->step_cost, false};
}

void ges_thread_steps(ges_step *steps, size_t count) {
    (void)ges_run_fast(NULL, steps, (int64_t)count);
}
