// The machine's stacks of registers, operands and frames.
#include "vm/module.h"

bool ges_vm_reserve(ges_vm *vm, size_t registers, size_t depth) {
    const ges_allocator *allocator = &vm->env.heap->allocator;
    size_t old_capacity = vm->register_capacity;
    // An op without operands still points at register 0 of its frame, and ges_vm_end looks up to three past the last.
    if (!GES_RESERVE(allocator, vm->registers, vm->register_capacity, registers + 4)) {
        return false;
    }
    memset(vm->registers + old_capacity, 0, (vm->register_capacity - old_capacity) * sizeof *vm->registers);
    return GES_RESERVE(allocator, vm->frames, vm->frame_capacity, depth);
}

void ges_vm_close(ges_vm *vm) {
    const ges_allocator *allocator = &vm->env.heap->allocator;
    ges_deallocate(allocator, vm->registers, vm->register_capacity * sizeof *vm->registers);
    ges_deallocate(allocator, vm->operands, vm->operand_capacity * sizeof *vm->operands);
    ges_deallocate(allocator, vm->frames, vm->frame_capacity * sizeof *vm->frames);
}
