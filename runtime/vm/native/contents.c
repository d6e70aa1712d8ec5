// Follows the paths of a routine to find what its cells may hold before each action. Writing a register that holds no
// object has nothing to release.
#include "vm/native/generator.h"

static uint64_t bit_of(unsigned cell) {
    return cell - GES_FIRST_REGISTER < 64 ? UINT64_C(1) << (cell - GES_FIRST_REGISTER) : 0;
}

bool ges_may_hold_object(const ges_action_facts *facts, unsigned cell) {
    return bit_of(cell) == 0 || (facts->contents.objects & bit_of(cell)) != 0;
}

/// An entry empties the registers that it does not fill.
static uint64_t filled_by(const ges_plan *plan, uint32_t entry) {
    uint64_t filled = 0;
    for (uint32_t at = 0; at < plan->crossings[entry].value_count; at++) {
        filled |= bit_of(plan->values[plan->crossings[entry].first_value + at].cell);
    }
    return filled;
}

static bool may_read_object(const ges_plan_action *action, unsigned cell, const ges_action_facts *facts) {
    return cell == GES_CONSTANT_CELL ? ges_is_counted(action->constant)
                                     : cell != GES_NO_CELL && ges_may_hold_object(facts, cell);
}

static bool may_give_object(const ges_plan_action *action, const ges_op *op, const ges_action_facts *facts) {
    if (action->kind == GES_DO_COPY || action->kind == GES_DO_MOVE) {
        return may_read_object(action, action->left, facts);
    }
    if (action->kind != GES_DO_PERFORM || op->action != GES_ACTION_OPERATE) {
        return action->kind != GES_DO_BOX || action->type == GES_AS_VECTOR;
    }
    switch (ges_opcode_info_of(op->instruction.opcode)->result) {
    case GES_RESULT_TRUTH:
    case GES_RESULT_WHOLE:
    case GES_RESULT_ROUNDED:
    case GES_RESULT_PLAIN: return false;
    case GES_RESULT_OPERAND:
    case GES_RESULT_REAL:
    case GES_RESULT_EXACT:
    case GES_RESULT_ABSOLUTE:
    case GES_RESULT_SUM:
    case GES_RESULT_PRODUCT:
    case GES_RESULT_QUOTIENT:
        return op->read_count + op->list_count > 2 || may_read_object(action, action->left, facts) ||
               may_read_object(action, action->right, facts);
    default: return true;
    }
}

static uint64_t objects_after(const ges_generator_state *self, uint32_t at) {
    const ges_plan_action *action = &self->plan->actions[at];
    const ges_step *step = &self->module->steps[at];
    uint64_t objects = self->facts[at].contents.objects;
    if (action->kind == GES_DO_MOVE || (action->kind == GES_DO_UNBOX && action->type != GES_AS_VECTOR)) {
        objects &= ~bit_of(action->left);
    }
    for (unsigned index = 0; action->operands != GES_PLAN_NONE && index < step->op->output_count; index++) {
        objects |= bit_of(step->op->outputs[index]);
    }
    return may_give_object(action, step->op, &self->facts[at]) ? objects | bit_of(action->out)
                                                               : objects & ~bit_of(action->out);
}

/// True if that was news.
static bool unite(ges_contents *known, const ges_contents *more) {
    ges_contents before = *known;
    known->objects |= more->objects;
    known->signs |= more->signs;
    for (unsigned slot = 0; slot < GES_MOST_SLOTS; slot++) {
        known->bits[slot] = more->bits[slot] > known->bits[slot] ? more->bits[slot] : known->bits[slot];
    }
    return memcmp(&before, known, sizeof before) != 0;
}

/// True if an earlier action must be looked at again.
static bool pass_on(ges_generator_state *self, uint32_t at) {
    const ges_plan_action *action = &self->plan->actions[at];
    ges_contents after = self->facts[at].contents;
    after.objects = objects_after(self, at);
    bool has_changed = false;
    // An edge is taken before any number is written.
    for (unsigned edge = 0; edge < action->edge_count; edge++) {
        uint32_t target = action->edges[edge].target;
        after.objects &= ~(action->kind == GES_DO_IS_NOTHING && edge == 1 ? bit_of(action->left) : 0);
        has_changed |= unite(&self->facts[target].contents, &after) && target <= at;
    }
    if (ges_action_goes_on(action)) {
        (void)ges_follow_numbers(action, &after);
        (void)unite(&self->facts[at + 1].contents, &after);
    }
    return has_changed;
}

void ges_find_contents(ges_generator_state *self, size_t routine) {
    const ges_plan_routine *planned = &self->plan->routines[routine];
    for (uint32_t at = planned->first_action; at < planned->first_fallback; at++) {
        if (self->plan->actions[at].entry != GES_PLAN_NONE) {
            memset(&self->facts[at].contents, UINT8_MAX, sizeof(ges_contents));
            self->facts[at].contents.objects = filled_by(self->plan, self->plan->actions[at].entry);
        }
    }
    // A handler starts with all its arguments, needed or not.
    uint32_t arguments = self->module->program->routines[routine].argument_count;
    self->facts[self->plan->crossings[planned->entry].action].contents.objects |=
        arguments < 64 ? (UINT64_C(1) << arguments) - 1 : UINT64_MAX;
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (uint32_t at = planned->first_action; at < planned->first_fallback; at++) {
            has_changed |= pass_on(self, at);
        }
    }
}
