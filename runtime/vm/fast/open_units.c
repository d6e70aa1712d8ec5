// Learns open units from values, and from those the others that follow by a routine's rules.
#include "vm/fast/open_units.h"

typedef struct learner {
    const ges_unit_rule *rules;
    const ges_plan_routine *routine;
    uint8_t notes[GES_MOST_OPEN_UNITS];
} learner;

/// Negative if it is not known.
static ges_unit unit_in(const uint8_t *notes, unsigned unit) {
    return unit < GES_FIRST_OPEN_UNIT ? (ges_unit)unit : notes[unit - GES_FIRST_OPEN_UNIT] / 2 - 1;
}

static bool learn(learner *self, unsigned unit, ges_unit found) {
    if (unit_in(self->notes, unit) >= 0) {
        return unit_in(self->notes, unit) == found;
    }
    self->notes[unit - GES_FIRST_OPEN_UNIT] = GES_NOTE_OF(found);
    bool fits = found != GES_UNIT_CLASH;
    for (uint32_t index = self->routine->first_rule; fits && index < self->routine->end_rule; index++) {
        const ges_unit_rule *rule = &self->rules[index];
        if (rule->left == unit || rule->right == unit) {
            ges_unit left = unit_in(self->notes, rule->left);
            ges_unit right = unit_in(self->notes, rule->right);
            fits = left < 0 || right < 0 || learn(self, rule->result, ges_apply_unit_law(rule->law, left, right));
        }
    }
    return fits;
}

/// Starts again from the units that are bound.
static bool learn_afresh(learner *self, const uint8_t *notes, unsigned unit, ges_unit found) {
    memset(self->notes, 0, sizeof self->notes);
    bool fits = learn(self, unit, found);
    for (unsigned index = 0; fits && index < GES_MOST_OPEN_UNITS; index++) {
        if ((notes[index] & GES_BOUND) != 0) {
            fits = learn(self, GES_FIRST_OPEN_UNIT + index, unit_in(notes, GES_FIRST_OPEN_UNIT + index));
            self->notes[index] |= GES_BOUND;
        }
    }
    return fits;
}

bool ges_bind_unit(const ges_module *module, const ges_plan_routine *routine, uint16_t header, uint64_t found) {
    // An integer will do for a float.
    if ((uint8_t)(found | ((uint8_t)header == GES_FORM_FLOAT)) != (uint8_t)header) {
        return false;
    }
    uint8_t *notes = ges_notes_in(&module->steps[routine->first_action]);
    unsigned unit = header >> 8;
    learner self = {.rules = module->plan->rules, .routine = routine};
    memcpy(self.notes, notes, sizeof self.notes);
    if (!learn(&self, unit, (ges_unit)(found >> 8)) && !learn_afresh(&self, notes, unit, (ges_unit)(found >> 8))) {
        return false;
    }
    self.notes[unit - GES_FIRST_OPEN_UNIT] |= GES_BOUND;
    memcpy(notes, self.notes, sizeof self.notes);
    return true;
}

bool ges_bind_unit_at(const ges_vm *vm, const ges_step *step, uint64_t found) {
    const ges_module *module = vm->handler->module;
    const ges_crossing *exit = &module->plan->crossings[ges_action_of(module, step)->exit];
    return ges_has_open_unit(step->header) &&
           ges_bind_unit(module, &module->plan->routines[exit->routine], step->header, found);
}
