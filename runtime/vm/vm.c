// The machine's stacks of registers, operands and frames.
#include "vm/module.h"

extern inline const ges_op *ges_op_at(const ges_module *module, size_t address);

bool ges_vm_reserve(ges_vm *vm, size_t registers, size_t depth) {
    const ges_allocator *allocator = &vm->env.heap->allocator;
    ges_value *cells = vm->registers != NULL ? vm->registers - GES_CELLS_BELOW : NULL;
    size_t old_capacity = cells != NULL ? GES_CELLS_BELOW + vm->register_capacity : 0;
    // An op without operands still points at register 0 of its frame, and ges_vm_end looks past the last.
    if (registers + GES_SPARE_REGISTERS > vm->register_capacity) {
        size_t capacity = GES_CELLS_BELOW + registers + GES_SPARE_REGISTERS + vm->register_capacity / 2;
        ges_value *larger = ges_allocate(allocator, capacity * sizeof *cells);
        if (larger == NULL) {
            return false;
        }
        memset(larger, 0, capacity * sizeof *cells);
        if (cells != NULL) {
            memcpy(larger, cells, old_capacity * sizeof *cells);
            ges_deallocate(allocator, cells, old_capacity * sizeof *cells);
        }
        vm->registers = larger + GES_CELLS_BELOW;
        vm->register_capacity = capacity - GES_CELLS_BELOW;
    }
    return GES_RESERVE(allocator, vm->frames, vm->frame_capacity, depth);
}

void ges_vm_close(ges_vm *vm) {
    const ges_allocator *allocator = &vm->env.heap->allocator;
    if (vm->registers != NULL) {
        ges_deallocate(allocator, vm->registers - GES_CELLS_BELOW,
                       (GES_CELLS_BELOW + vm->register_capacity) * sizeof *vm->registers);
    }
    ges_deallocate(allocator, vm->operands, vm->operand_capacity * sizeof *vm->operands);
    ges_deallocate(allocator, vm->frames, vm->frame_capacity * sizeof *vm->frames);
}
