// Makes a program's shared code, and each host's copy of it.
#include "vm/driver/shared_code.h"

#include "base/atomic.h"
#include "value/intern.h"
#include "vm/fast/step.h"

struct ges_shared_code {
    ges_arena arena;   ///< Holds it. The program frees it.
    const ges_op *ops; ///< Their lists are the program's or in the arena.
    uint16_t *unbound; ///< The addresses of those whose links are missing.
    size_t unbound_count;
    const ges_step *steps;
    ges_action_list unlowered; ///< The actions whose steps are missing.
    size_t most_operands;
    size_t held_count;
    size_t send_count;
    size_t module_bytes; ///< Of a module's arena.
};

/// Moves a list that is a run of the linker's `ascending` to a copy of that.
static void move_run(const ges_linker *linker, const uint16_t *copy, const uint16_t **list) {
    uintptr_t start = ((uintptr_t)*list - (uintptr_t)linker->ascending) / sizeof **list;
    *list = start < linker->ascending_count ? copy + start : *list;
}

static ges_op *share_ops(const ges_linker *linker, ges_shared_code *code, ges_arena *arena) {
    size_t count = linker->image->instruction_count;
    ges_op *ops = ges_arena_copy(arena, linker->module->ops, count, sizeof *ops);
    const uint16_t *ascending = ges_arena_copy(arena, linker->ascending, linker->ascending_count, sizeof *ascending);
    code->unbound = GES_ARENA_NEW(arena, uint16_t, count);
    for (size_t address = 0; address < count && !arena->failed; address++) {
        ges_op *op = &ops[address];
        if (ges_op_binds_to_host(op)) {
            memset(&op->link, 0, sizeof op->link);
            op->is_unbound = true;
            op->link.own_place = code->unbound_count;
            code->unbound[code->unbound_count++] = (uint16_t)address;
        }
        move_run(linker, ascending, &op->outputs);
        move_run(linker, ascending, &op->list);
        if (op->takes_part && op->list_count != 0) {
            op->list = ges_arena_copy(arena, op->list, op->list_count, sizeof *op->list);
        }
    }
    return ops;
}

/// `unbound` is the module with the shared ops in place of its own.
static void share_steps(const ges_module *module, ges_module *unbound, ges_shared_code *code) {
    const ges_plan *plan = module->plan;
    code->steps = unbound->steps = GES_ARENA_NEW(&unbound->arena, ges_step, plan->action_count);
    uint32_t *indexes = GES_ARENA_NEW(&unbound->arena, uint32_t, plan->action_count);
    if (unbound->arena.failed) {
        return;
    }
    // The two lists fill one array from its ends.
    ges_action_list *own = &code->unlowered;
    ges_action_list common = {indexes + plan->action_count, 0, plan->op_count};
    own->indexes = indexes;
    for (uint32_t index = 0; index < plan->action_count; index++) {
        if (ges_action_binds_to_host(module, &plan->actions[index])) {
            own->indexes[own->count++] = index;
            own->op_count += plan->actions[index].operands != GES_PLAN_NONE;
        } else {
            *--common.indexes = index;
            common.count++;
        }
    }
    common.op_count -= own->op_count;
    (void)ges_lower_actions(unbound, &common);
}

bool ges_share_code(ges_linker *linker) {
    const ges_module *module = linker->module;
    ges_program *program = module->program;
    ges_module unbound = *module;
    ges_arena *arena = &unbound.arena;
    *arena = (ges_arena){.allocator = program->arena.allocator};
    ges_shared_code *code = GES_ARENA_NEW(arena, ges_shared_code, 1);
    if (code == NULL) {
        return false;
    }
    code->ops = unbound.ops = share_ops(linker, code, arena);
    share_steps(module, &unbound, code);
    code->arena = *arena;
    code->most_operands = linker->most_operands;
    code->held_count = module->held_count;
    code->send_count = module->send_count;
    code->module_bytes = module->arena.size - module->arena.left + module->plan->action_count * sizeof(ges_step) +
                         (code->unbound_count + code->unlowered.op_count + 1) * sizeof(ges_op);
    // Two threads may both make it. They make the same, and one is thrown away.
    if (arena->failed || !ges_atomic_publish(&program->code, code)) {
        ges_arena_release(arena);
    }
    linker->shared = ges_atomic_fetch(&program->code);
    return linker->shared != NULL && ges_use_shared_ops(linker);
}

size_t ges_shared_module_bytes(const ges_shared_code *code) {
    return code->module_bytes;
}

void ges_expect_shared_values(ges_linker *linker) {
    const ges_shared_code *code = linker->shared;
    ges_module *module = linker->module;
    ges_heap *heap = module->heap;
    if (!GES_RESERVE(&heap->allocator, module->held, module->held_capacity, code->held_count) ||
        !GES_RESERVE(&heap->allocator, module->sends, module->send_capacity, code->send_count)) {
        ges_fail_memory(heap);
    }
    // A binding's signature brings its id along.
    (void)ges_intern_reserve(heap, code->held_count + linker->image->binding_count);
}

bool ges_use_shared_ops(ges_linker *linker) {
    const ges_shared_code *code = linker->shared;
    ges_module *module = linker->module;
    const ges_op *bound = module->ops;
    module->ops = (ges_op *)code->ops;
    module->own_ops = GES_ARENA_NEW(&module->arena, ges_op, code->unbound_count);
    linker->most_operands = code->most_operands;
    for (size_t index = 0; index < code->unbound_count && !ges_linker_failed(linker); index++) {
        size_t address = code->unbound[index];
        ges_op *op = &module->own_ops[index];
        memcpy(op, &code->ops[address], offsetof(ges_op, link));
        op->is_unbound = false;
        if (bound != NULL) {
            op->link = bound[address].link;
        } else {
            (void)ges_bind_op(linker, address);
        }
    }
    return !ges_linker_failed(linker);
}

bool ges_copy_shared_steps(const ges_linker *linker) {
    ges_module *module = linker->module;
    module->steps = ges_arena_copy(&module->arena, linker->shared->steps, module->plan->action_count, sizeof(ges_step));
    return ges_lower_actions(module, &linker->shared->unlowered);
}
