// Calling an extension, which takes so little that the interpreter and native code each have their own copy.
#ifndef GES_VM_EXTENSION_H
#define GES_VM_EXTENSION_H

#include "random/random.h"
#include "vm/perform.h"
#include "vm/scalar/families.h"

/// Gives the op's owned result. Passing a few arguments is constant work, and more have been paid for.
GES_INLINE ges_value ges_call_extension(ges_vm *vm, const ges_op *op, const ges_value *arguments) {
    const ges_linked_extension *extension = op->link.extension;
    ges_heap *heap = vm->env.heap;
    size_t count = op->list_count;
    if (GES_UNLIKELY(count != extension->argument_count)) {
        ges_fail_fault(heap, GES_CODE_RUNTIME_INVALID_EXTENSION_BINDING,
                       "An extension call has another number of arguments than its import.");
        return GES_NOTHING;
    }
    ges_call call = {.heap = heap, .context = vm->context};
    ges_random_boundary boundary = ges_random_enter(vm->env.random);
    ges_status status;
    GES_CALL_ENGINE(heap, status = extension->call(extension->user, &call, arguments, count));
    ges_value result = ges_call_finish(&call, status, GES_CODE_RUNTIME_EXTENSION_CALL_FAILED, extension->name);
    ges_random_leave(vm->env.random, boundary);
    if (ges_op_has_flag(op, GES_FLAG_PREDICATE)) {
        ges_store(heap, &result, ges_as_predicate(result));
    }
    return result;
}

#endif
