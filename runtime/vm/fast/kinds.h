// Which step does an op's work fastest.
#ifndef GES_VM_FAST_KINDS_H
#define GES_VM_FAST_KINDS_H

#include "vm/fast/translator.h"

/// A bit for each type of chain that an op's step, or a comparison's test, can be in.
unsigned ges_chain_types(const ges_draft *draft);
/// A step with the draft's registers and folded constant, and no kind yet.
ges_step ges_step_with_operands(const ges_draft *draft);
/// The step for an op that does not jump.
ges_step ges_plain_step(const ges_draft *draft);
/// The test for a comparison or logic op, without its edges. False if there is none.
bool ges_test_step(const ges_draft *draft, ges_step *step);

#endif
