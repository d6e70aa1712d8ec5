// Finds the reads that may move a member or item out of its container, because nothing will see it there again.
#ifndef GES_VM_PARTS_H
#define GES_VM_PARTS_H

#include "vm/flow.h"

/// Sets `takes_part`, and what goes with it, in the ops of one routine. `flows` has one for each routine of the module,
/// without `live` if it has not been analysed yet. Looks at `visits` ops at most.
void ges_mark_parts(ges_module *module, const ges_flow *flows, size_t routine, int64_t visits);

#endif
