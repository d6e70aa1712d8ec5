// What a host has found a routine's open units to be. plan/plan.h has the rules.
//
// The payload of a UNITS step has a *note* for each: a byte that is twice one more than the unit, or 0 if that is not
// known. Its lowest bit says that the unit is *bound*: a value has had it since the last entry. The others are left
// from earlier runs, since the next nearly always has the same. They obey the rules, and give way to any value, so no
// earlier run shows in what this one does.
#ifndef GES_VM_FAST_OPEN_UNITS_H
#define GES_VM_FAST_OPEN_UNITS_H

#include "vm/fast/step.h"

#define GES_BOUND 1
#define GES_NOTE_OF(unit) ((uint8_t)(2 * ((unit) + 1)))

_Static_assert(offsetof(ges_step, constant) + GES_MOST_OPEN_UNITS <= offsetof(ges_step, op), "a step must hold them");

GES_INLINE uint8_t *ges_notes_in(ges_step *step) {
    return (uint8_t *)step + offsetof(ges_step, constant);
}

/// The note of the unit in a step's header. A step has its own for a unit that is not open.
GES_INLINE uint8_t *ges_note_for(ges_step *step) {
    return (uint8_t *)step + step->with.unit.distance;
}

/// No value has the header for a unit that is not known.
GES_INLINE uint64_t ges_noted_header(uint8_t form, uint8_t note) {
    return ((uint64_t)note & ~(uint64_t)GES_BOUND) * 0x80 + form - 0x100;
}

GES_INLINE void ges_unbind_units(ges_step *step) {
    for (size_t at = 0; at < GES_MOST_OPEN_UNITS; at += sizeof(uint64_t)) {
        uint64_t notes;
        memcpy(&notes, ges_notes_in(step) + at, sizeof notes);
        notes &= ~(UINT64_C(0x0101010101010101) * GES_BOUND);
        memcpy(ges_notes_in(step) + at, &notes, sizeof notes);
    }
}

/// Binds a header's open unit to that of a value with the header `found`. False if that is of another kind, or if the
/// unit does not go with those that are bound.
bool ges_bind_unit(const ges_module *module, const ges_plan_routine *routine, uint16_t header, uint64_t found);
/// The same for a step with a guard. False too if its unit is not open.
bool ges_bind_unit_at(const ges_vm *vm, const ges_step *step, uint64_t found);

#endif
