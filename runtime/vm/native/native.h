// What attaching native code and writing it share.
#ifndef GES_VM_NATIVE_NATIVE_H
#define GES_VM_NATIVE_NATIVE_H

#include "ges/native.h"
#include "ges/native/table.h"
#include "vm/driver/unhosted.h"

extern const ges_native_table ges_native_functions;

/// A number for all that native code assumes of a module's plan and steps. It is the same on every platform.
uint64_t ges_hash_of_plan(const ges_module *module);

#endif
