// What must hold of a finished plan. Only checked builds call this.
#include "vm/plan/planner.h"

#ifdef GES_CHECKED

static bool is_within(const ges_plan_routine *routine, unsigned cell) {
    return cell >= GES_CONSTANT_CELL || (cell < GES_FIRST_REGISTER ? cell % 2 == 0 && cell < routine->slot_cells
                                                                   : cell - GES_FIRST_REGISTER < routine->registers);
}

static void verify_crossing(const ges_plan *plan, const ges_plan_routine *routine, uint32_t index) {
    const ges_crossing *crossing = index != GES_PLAN_NONE ? &plan->crossings[index] : NULL;
    for (uint32_t at = 0; crossing != NULL && at < crossing->value_count; at++) {
        const ges_plan_value *value = &plan->values[crossing->first_value + at];
        GES_ASSERT(&plan->routines[crossing->routine] == routine && crossing->credit >= 0);
        GES_ASSERT(is_within(routine, value->cell) && value->reg < routine->registers);
        GES_ASSERT(value->type >= GES_AS_CONSTANT || value->cell != GES_NO_CELL);
        GES_ASSERT(at + value->count < crossing->value_count);
    }
}

static void verify_action(const ges_plan *plan, const ges_plan_routine *routine, uint32_t index) {
    static const bool ENDS[] = {
#define GES_PLAN_KIND(name, ends) ends,
#include "vm/plan/kinds.def"
    };
    const ges_plan_action *action = &plan->actions[index];
    bool is_fallback = index >= routine->first_fallback;
    uint32_t first = is_fallback ? routine->first_fallback : routine->first_action;
    uint32_t end = is_fallback ? routine->end_action : routine->first_fallback;
    GES_ASSERT((ENDS[action->kind] || index + 1 < end) && action->credit >= 0);
    GES_ASSERT(is_within(routine, action->out) && is_within(routine, action->left) &&
               is_within(routine, action->right) && is_within(routine, action->third));
    bool owns = action->takes_part || action->kind == GES_DO_COPY || action->kind == GES_DO_MOVE ||
                action->kind == GES_DO_BOX || action->kind == GES_DO_ENTRY || action->kind == GES_DO_BUILDER ||
                action->kind == GES_DO_PERFORM;
    GES_ASSERT(action->out == GES_NO_CELL || owns == (action->out >= GES_FIRST_REGISTER));
    GES_ASSERT(!action->takes_first || action->left >= GES_FIRST_REGISTER);
    // The general version makes no guesses.
    GES_ASSERT(!is_fallback || action->exit == GES_PLAN_NONE || plan->crossings[action->exit].next == GES_PLAN_NONE);
    for (unsigned edge = 0; edge < action->edge_count; edge++) {
        uint32_t target = action->edges[edge].target;
        GES_ASSERT(target >= first && target < end && plan->actions[target].is_target);
        // Where the budget can run out, the stepper must be able to go on.
        GES_ASSERT(action->edges[edge].refund >= 0 || plan->actions[target].entry != GES_PLAN_NONE);
    }
    verify_crossing(plan, routine, action->exit);
    verify_crossing(plan, routine, action->entry);
}

void ges_verify_plan(const ges_plan *plan, const ges_program *program) {
    for (const ges_plan_routine *routine = plan->routines; routine < plan->routines + program->routine_count;
         routine++) {
        for (uint32_t index = routine->first_action; index < routine->end_action; index++) {
            verify_action(plan, routine, index);
        }
    }
}

#endif
