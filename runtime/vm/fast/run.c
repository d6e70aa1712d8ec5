// The fast path's loop.
//
// It is one function, in six included parts, so that `step`, `cells`, `fuel` and the last number computed stay in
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
#include "vm/fast/open_units.h"
#include "vm/iterator.h"

#include <math.h>

#include "vm/fast/pairs.inc"

// With a NULL `vm`, this only sets the `code` of `fuel` steps, since labels cannot be named outside their function.
// NOLINTNEXTLINE(readability-function-size): one function, so that its state stays in machine registers.
ges_fast_result ges_run_fast(ges_vm *vm, ges_step *step, int64_t fuel, ges_value *cells) {
    if (GES_UNLIKELY(vm == NULL)) {
#if COMPUTED_GOTO
        // Distances between labels need no relocation, which would take several times their room.
#define PLACE_OF(label) (int32_t)((const char *)&&label - (const char *)&&STEP(EXIT))
        static const int32_t places[] = {
#define GES_STEP(name) PLACE_OF(step_##name),
#include "vm/fast/steps.def"
        };
#define PLACE(follower, leader, work) \
    [GES_LEADER_##leader][GES_FOLLOWER_##follower] = PLACE_OF(leader##_then_##follower),
#define PLACES(follower, leader, type, work) PLACE(follower, leader, 0) PLACE(follower, leader##_ON, 0)
#define COLUMN(follower, leaders) leaders(follower, PLACE, PLACES)
        static const int32_t pairs[GES_LEADER_COUNT][GES_FOLLOWER_COUNT] = {GES_FOLLOWERS(COLUMN)};
        for (const ges_step *end = step + fuel; step != end; step++) {
            // No leader is a routine's last step.
            unsigned leader = GES_AS_LEADER[step->kind];
            int32_t place = leader != GES_NO_LEADER ? pairs[leader][GES_AS_FOLLOWER[step[1].kind]] : 0;
            step->code = (const char *)&&STEP(EXIT) + (place != 0 ? place : places[step->kind]);
        }
#endif
        return (ges_fast_result){0, true};
    }
    // What steps hand to the next, and to the labels that they share.
    int64_t integer = 0;
    double real = 0; // Or a vector's first component, with the next two.
    double real_y = 0;
    double real_z = 0;
    double factor;
    uint64_t real_header;
    ges_value given;
    ges_object *replaced;
    const ges_value *left;
    const ges_value *right;

    // clang-format off
    GES_ASSERT(fuel >= 0 && (!ges_failed(HEAP) || step->kind == GES_STEP_NATIVE_STOP));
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
#include "vm/fast/steps_general.inc"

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

    {
        ges_native_stop stop;
    STEP(NATIVE_STOP):
        stop = step->stop;
        goto stopped;
    STEP(NATIVE):
        stop = ges_run_native(vm, step, cells, fuel);
    stopped:
        fuel = stop.fuel;
        step = vm->handler->module->steps + stop.action;
        if (GES_LIKELY(stop.outcome == GES_NATIVE_RETURN)) {
            goto end_routine;
        }
        switch (stop.outcome) {
        case GES_NATIVE_GO_ON: RESUME();
        case GES_NATIVE_TROUBLED: goto failed_or_overdrawn;
        case GES_NATIVE_LEAVE: goto leave;
        case GES_NATIVE_OUT_OF_FUEL: goto out_of_fuel;
        case GES_NATIVE_OUT_OF_ROUNDS: goto out_of_rounds;
        default: integer = stop.outcome - GES_NATIVE_TROUBLED_EDGE; goto take_edge_unless_failed;
        }
    }
    end_routine: STEP(RETURN):
        GUARD(vm->depth == 0)
        vm->step = step;
        return (ges_fast_result){fuel + step->credit, true};
    STEP(EXIT):
        goto leave;
#if COMPUTED_GOTO
#include "vm/fast/steps_paired.inc"
#endif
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
    (void)ges_run_fast(NULL, steps, (int64_t)count, NULL);
}
