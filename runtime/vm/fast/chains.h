// The kinds of step that make up chains, and how a chain adapts to the values that it meets. See step.h.
#ifndef GES_VM_FAST_CHAINS_H
#define GES_VM_FAST_CHAINS_H

#include "vm/fast/step.h"

/// Whether some kind does the work of `plain` at a place in a chain.
bool ges_has_link(ges_step_kind plain, ges_chain_type type, ges_chain_place place, bool takes_held);
/// Turns the plain steps from a head on into the quickest of `types`, which has a bit for each ges_chain_type.
void ges_start_chain(ges_step *head, unsigned types);
/// Adapts the chain around a step that has met a value it cannot handle, and returns its head, to start over from.
GES_COLD ges_step *ges_adapt_chain(ges_step *step, const ges_value *registers);

#endif
