// What the first host to load a program leaves with it: the ops and the steps, without any host's values. Hosts use the
// ops where they are and copy the steps, and make again only those of either that need values of their own.
#ifndef GES_VM_DRIVER_SHARED_CODE_H
#define GES_VM_DRIVER_SHARED_CODE_H

#include "vm/linker.h"

/// Makes it from a module with bound ops and a shared plan, and has the module use it. False if memory runs out.
bool ges_share_code(ges_linker *linker);
/// About what the arena of a later host's module takes.
size_t ges_shared_module_bytes(const ges_shared_code *code);
/// Has the module and its heap make room at once for all the values that the first host made.
void ges_expect_shared_values(ges_linker *linker);
/// Takes the place of decoding, binding and the ownership analysis. False if memory runs out.
bool ges_use_shared_ops(ges_linker *linker);
/// Takes the place of ges_lower_plan. False if memory runs out.
bool ges_copy_shared_steps(const ges_linker *linker);

#endif
