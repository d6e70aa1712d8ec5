// The plain stepper: one original instruction at a time. It serves the profiler, the tail of a budget and every change
// of frame, and it is the oracle for the fast path.
#ifndef GES_VM_STEPPER_H
#define GES_VM_STEPPER_H

#include "vm/module.h"

/// Runs the instruction at `vm->address`. False if the handler has returned or failed; the address then stays.
bool ges_step_once(ges_vm *vm);

#endif
