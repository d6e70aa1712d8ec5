// Finds where a program is done with a value, so that whatever then has only one owner can be changed in place.
//
// All that it finds are permissions, which an op uses only once the reference counts agree. Ignoring one costs a copy.
#ifndef GES_VM_OWNERSHIP_H
#define GES_VM_OWNERSHIP_H

#include "vm/module.h"

/// Sets `takes_first`, `takes_part` and `dead` in a module's ops. If `fuses`, it also leaves ges_fuse_updates' ops in
/// place, which a profiler would see and which do not strike MaxValueDepth where the bytecode does. False if memory
/// runs out.
bool ges_find_ownership(ges_module *module, bool fuses);

#endif
