// The kinds of step that make up chains, and how a chain adapts to the values that it meets. See step.h.
#ifndef GES_VM_FAST_CHAINS_H
#define GES_VM_FAST_CHAINS_H

#include "vm/fast/step.h"

/// The kind that does the work of `plain` at a place in a chain, or NOP if there is none.
ges_step_kind ges_chained_kind(ges_step_kind plain, ges_chain_type type, ges_chain_place place);
/// Makes the chain of integers around a step one of reals. False, with no change, if one of its steps has no such kind.
GES_COLD bool ges_make_chain_real(ges_step *step);
/// Turns the chain around a step into plain steps.
GES_COLD void ges_unchain(ges_step *step);

#endif
