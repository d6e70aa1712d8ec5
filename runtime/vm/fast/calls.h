// Calls that were not inlined, and the frames of those that were.
#ifndef GES_VM_FAST_CALLS_H
#define GES_VM_FAST_CALLS_H

#include "vm/fast/step.h"

// These two do the stepper's work for a call or return, if the fast path can go on after it with `budget` left. They
// return where, or else do nothing and return NULL.

const ges_fast_entry *ges_call_fast(ges_vm *vm, const ges_node *call, int64_t budget);
const ges_fast_entry *ges_return_fast(ges_vm *vm, const ges_node *ending, int64_t budget);

/// Lets the stepper take over just before a node, with the frames of the calls that were inlined around it.
void ges_leave_at(ges_vm *vm, const ges_node *node);

#endif
