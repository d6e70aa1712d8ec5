// What attaching native code and writing it share.
#ifndef GES_VM_NATIVE_NATIVE_H
#define GES_VM_NATIVE_NATIVE_H

#include "ges/native.h"
#include "ges/native/table.h"
#include "vm/driver/unhosted.h"

extern const ges_native_table ges_native_functions;

/// ges_run_fast for the first step of a handler. One that ends in native code does without the interpreter's loop.
ges_fast_result ges_begin_natively(ges_vm *vm, ges_step *step, int64_t fuel, ges_value *cells);

/// A number for all that native code assumes of a module's plan and steps. It is the same on every platform.
uint64_t ges_hash_of_plan(const ges_module *module);

#endif
