// Handing a running handler from the stepper to the fast path and back.
#ifndef GES_VM_DRIVER_HANDOVER_H
#define GES_VM_DRIVER_HANDOVER_H

#include "vm/fast/step.h"

/// Sets `vm->step`, if the plan can take over at the stepper's place and `budget` can pay for it.
bool ges_find_entry(ges_vm *vm, int64_t budget);
/// Runs from `vm->step`, paying from `*budget`. True if the handler has ended.
bool ges_resume_fast(ges_vm *vm, int64_t *budget);
/// Leaves by `vm->exit`, for the routine's general version or else the stepper. Returns whether the stepper must run
/// the next instruction. May latch a failure.
bool ges_take_exit(ges_vm *vm, int64_t budget);

#endif
