// Which step does an op's work fastest.
#ifndef GES_VM_FAST_KINDS_H
#define GES_VM_FAST_KINDS_H

#include "vm/fast/translator.h"

GES_INLINE uint16_t ges_offset_of(uint16_t reg) {
    return (uint16_t)(reg * sizeof(ges_value));
}

/// The kind of an op's step, or of a comparison's test, if that has forms for chains. Otherwise NOP.
ges_step_kind ges_formula_kind(const ges_draft *draft);
/// A step with the draft's registers and folded constant, and no kind yet.
ges_step ges_step_with_operands(const ges_draft *draft);
/// The step for an op that does not jump.
ges_step ges_plain_step(const ges_draft *draft);
/// The test for a comparison or logic op, without its edges. False if there is none.
bool ges_test_step(const ges_draft *draft, ges_step *step);

#endif
