// Keeps a program's decoded and analysed ops with it, so that later hosts need only copy and bind them.
#include "vm/linker.h"

#include "base/atomic.h"

struct ges_shared_code {
    ges_arena arena;   ///< Holds it. The program frees it.
    const ges_op *ops; ///< Without links. Their lists are the program's or in the arena.
    size_t most_operands;
};

/// Moves a list that is a run of the linker's `ascending` to a copy of that.
static void move_run(const ges_linker *linker, const uint16_t *copy, const uint16_t **list) {
    uintptr_t start = ((uintptr_t)*list - (uintptr_t)linker->ascending) / sizeof **list;
    *list = start < linker->ascending_count ? copy + start : *list;
}

bool ges_share_code(const ges_linker *linker) {
    ges_program *program = linker->module->program;
    size_t count = program->image.instruction_count;
    ges_arena arena = {.allocator = program->arena.allocator};
    ges_shared_code *code = GES_ARENA_NEW(&arena, ges_shared_code, 1);
    ges_op *ops = ges_arena_copy(&arena, linker->module->ops, count, sizeof *ops);
    const uint16_t *ascending = ges_arena_copy(&arena, linker->ascending, linker->ascending_count, sizeof *ascending);
    for (size_t address = 0; address < count && !arena.failed; address++) {
        ges_op *op = &ops[address];
        memset(&op->link, 0, sizeof op->link);
        move_run(linker, ascending, &op->outputs);
        move_run(linker, ascending, &op->list);
        if (op->takes_part && op->list_count != 0) {
            op->list = ges_arena_copy(&arena, op->list, op->list_count, sizeof *op->list);
        }
    }
    bool succeeded = !arena.failed;
    if (succeeded) {
        *code = (ges_shared_code){arena, ops, linker->most_operands};
    }
    // Two threads may both make it. They make the same, and one is thrown away.
    if (!succeeded || !ges_atomic_publish(&program->code, code)) {
        ges_arena_release(&arena);
    }
    return succeeded;
}

void ges_copy_shared_code(ges_linker *linker) {
    ges_module *module = linker->module;
    module->ops = ges_arena_copy(&module->arena, linker->shared->ops, linker->image->instruction_count, sizeof(ges_op));
    linker->most_operands = linker->shared->most_operands;
}
