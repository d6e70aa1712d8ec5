// A module's life: linking a program step by step, and freeing the result.
#include "base/atomic.h"
#include "heap/computing.h"
#include "vm/driver/driver.h"
#include "vm/driver/shared_code.h"
#include "vm/ownership.h"

static void link_handlers(ges_linker *linker) {
    ges_module *module = linker->module;
    const ges_image *image = linker->image;
    size_t count = 0;
    for (size_t index = 0; index < image->binding_count; index++) {
        count += ges_is_handler_binding(&image->bindings[index]);
    }
    module->handlers = GES_ARENA_NEW(&module->arena, ges_script_handler, count);
    for (size_t index = 0; index < image->binding_count && !ges_linker_failed(linker); index++) {
        const ges_binding *binding = &image->bindings[index];
        if (ges_is_handler_binding(binding) || binding->kind == GES_BINDING_OUTBOUND_MESSAGE) {
            module->bindings[index].signature =
                ges_link_signature(linker, binding->name, ges_image_list(image, binding->arguments),
                                   binding->kind == GES_BINDING_MESSAGE_NAME_HANDLER);
        }
        if (ges_is_handler_binding(binding)) {
            module->handlers[module->handler_count++] = (ges_script_handler){
                .module = module,
                .signature = module->bindings[index].signature,
                .by_name = binding->kind == GES_BINDING_MESSAGE_NAME_HANDLER,
                .required_tags = ges_link_required_tags(linker, binding),
                .excluded_tags = ges_link_tags(linker, binding->excluded_tags),
                .entry = binding->entry,
                .registers =
                    module->program->routines[ges_program_routine_at(module->program, binding->entry)].registers};
        }
    }
}

static void allocate_tables(ges_linker *linker) {
    ges_module *module = linker->module;
    const ges_program *program = module->program;
    module->bindings = GES_ARENA_NEW(&module->arena, ges_linked_binding, program->image.binding_count);
    linker->strings = GES_ARENA_NEW(&linker->scratch, ges_value, program->image.string_count);
    linker->lists = GES_ARENA_NEW(&linker->scratch, ges_linked_list, program->image.list_count + 1);
    if (linker->shared != NULL) {
        ges_expect_shared_values(linker);
        return;
    }
    uint32_t most_registers = 0;
    for (size_t index = 0; index < program->routine_count; index++) {
        uint32_t registers = program->routines[index].registers;
        most_registers = registers > most_registers ? registers : most_registers;
    }
    uint16_t *ascending = GES_ARENA_NEW(&module->arena, uint16_t, most_registers + 1);
    for (uint32_t index = 0; ascending != NULL && index < most_registers; index++) {
        ascending[index] = (uint16_t)index;
    }
    linker->ascending = ascending;
    linker->ascending_count = most_registers + 1;
}

static int64_t allowance(int32_t limit) {
    return limit > 0 ? limit : GES_UNLIMITED;
}

/// Gives the handlers and the machine what ges_vm_begin would otherwise work out for each message.
static void prepare_handlers(ges_module *module, ges_vm *vm) {
    for (size_t index = 0; index < module->handler_count; index++) {
        ges_script_handler *handler = &module->handlers[index];
        handler->argument_count = handler->by_name ? 1 : handler->signature->count;
        const ges_plan *plan = module->plan;
        const ges_plan_routine *routine =
            plan != NULL ? &plan->routines[ges_program_routine_at(module->program, handler->entry)] : NULL;
        handler->fast.cost = GES_NO_FAST_ENTRY;
        if (routine != NULL && routine->entry != GES_PLAN_NONE) {
            const ges_crossing *entry = &plan->crossings[routine->entry];
            handler->fast =
                (ges_fast_entry){ges_run_fast, &module->steps[entry->action], entry->credit, routine->own_registers};
            handler->registers = routine->registers;
        }
    }
    vm->step_allowance = allowance(vm->env.limits->max_execution_steps);
    vm->loop_allowance = allowance(vm->env.limits->max_loop_iterations);
    ges_vm_allow_fast_path(vm);
}

static bool has_fast_path(const ges_vm *vm) {
    return !vm->plain_stepper;
}

static bool shares_code(const ges_vm *vm) {
    return has_fast_path(vm) && ges_shares_plans(vm->env.heap);
}

/// A large module starts with one block, a little smaller than most need. See `expected` in arena.h.
static size_t expected_bytes(const ges_vm *vm, const ges_program *program) {
    enum {
        LARGE_MODULE_INSTRUCTIONS = 4096,
        BYTES_PER_INSTRUCTION = 16 * sizeof(void *)
    };
    size_t count = program->image.instruction_count;
    return count >= LARGE_MODULE_INSTRUCTIONS && has_fast_path(vm) ? count * BYTES_PER_INSTRUCTION : 0;
}

static size_t scratch_bytes(const ges_image *image) {
    return image->string_count * sizeof(ges_value) + (image->list_count + 8) * sizeof(ges_linked_list);
}

/// Makes the module's ops, from those that an earlier host left if there are any.
static bool link_code(ges_linker *linker, const ges_vm *vm) {
    if (linker->shared != NULL) {
        return ges_use_shared_ops(linker);
    }
    ges_decode_code(linker);
    ges_bind_code(linker);
    return !ges_linker_failed(linker) &&
           ges_find_ownership(linker->module, has_fast_path(vm) && vm->env.heap->depth_limit == 0);
}

static bool link_steps(ges_linker *linker) {
    linker->module->plan = ges_plan_for(linker->module);
    if (linker->module->plan == NULL) {
        return false;
    }
    return linker->shares ? (linker->shared != NULL || ges_share_code(linker)) && ges_copy_shared_steps(linker)
                          : ges_lower_plan(linker->module);
}

/// Entering and leaving a plan takes three times its registers, above any frame.
static size_t registers_needed(const ges_module *module) {
    return module->program->image.required_registers +
           (module->plan != NULL ? 3 * (size_t)module->plan->most_registers : 0);
}

static void list_sends(ges_module *module, ges_vm *vm) {
    if (module->send_count != 0) {
        vm->linked_sends += module->send_count;
        module->sender.key.major = module->earlier_sends;
        module->senders = &vm->senders;
        ges_tree_insert(module->senders, &module->sender);
    }
}

static ges_status link_module(ges_linker *linker, ges_vm *vm, const ges_catalog *catalog,
                              const ges_registry *registry) {
    ges_status status = ges_check_requirements(linker, vm);
    if (status != GES_OK) {
        return status;
    }
    allocate_tables(linker);
    status = ges_linker_failed(linker) ? GES_ERROR_MEMORY
             : vm->skips_imports       ? GES_OK
                                       : ges_link_imports(linker, catalog, registry);
    if (status != GES_OK) {
        return status;
    }
    link_handlers(linker);
    bool linked = link_code(linker, vm) && (!has_fast_path(vm) || link_steps(linker)) &&
                  ges_vm_reserve(vm, registers_needed(linker->module), linker->image->required_call_depth) &&
                  GES_RESERVE(&vm->env.heap->allocator, vm->operands, vm->operand_capacity, linker->most_operands);
    if (linked) {
        list_sends(linker->module, vm);
        prepare_handlers(linker->module, vm);
        if (linker->module->program->native != NULL && has_fast_path(vm) && !vm->skips_imports) {
            linker->module->program->adopt_native(linker->module);
        }
    }
    return linked ? GES_OK : GES_ERROR_MEMORY;
}

ges_status ges_module_link(ges_vm *vm, const ges_program *program, const ges_catalog *catalog,
                           const ges_registry *registry, ges_module **module, ges_diagnostic **error) {
    ges_heap *heap = vm->env.heap;
    const ges_shared_code *shared = shares_code(vm) ? ges_atomic_fetch((void **)&program->code) : NULL;
    ges_arena arena = {.allocator = heap->allocator,
                       .expected = shared != NULL ? ges_shared_module_bytes(shared) : expected_bytes(vm, program)};
    *module = GES_ARENA_NEW(&arena, ges_module, 1);
    if (*module == NULL) {
        return GES_ERROR_MEMORY;
    }
    **module = (ges_module){
        .arena = arena, .heap = heap, .program = ges_program_keep(program), .earlier_sends = vm->linked_sends};
    ges_linker linker = {.module = *module,
                         .env = &vm->env,
                         .image = &program->image,
                         .scratch = {.allocator = heap->allocator, .expected = scratch_bytes(&program->image)},
                         .shares = shares_code(vm),
                         .shared = shared,
                         .most_operands = GES_MOST_READS,
                         .error = error};
    ges_status status;
    GES_COMPUTE(heap, status = link_module(&linker, vm, catalog, registry));
    ges_arena_release(&linker.scratch);
    if (status != GES_OK) {
        ges_heap_clear_failure(heap);
        ges_module_free(*module);
        *module = NULL;
    }
    return status;
}

void ges_module_free(ges_module *module) {
    if (module == NULL) {
        return;
    }
    if (module->senders != NULL) {
        ges_tree_remove(module->senders, &module->sender);
    }
    for (size_t index = 0; index < module->held_count; index++) {
        ges_release(module->heap, module->held[index]);
    }
    ges_deallocate(&module->arena.allocator, module->held, module->held_capacity * sizeof *module->held);
    ges_deallocate(&module->arena.allocator, module->sends, module->send_capacity * sizeof *module->sends);
    ges_unlink_imports(module);
    ges_plan_release(module);
    ges_program_release(module->program);
    ges_arena_release(&module->arena);
}

const ges_script_handler *ges_module_handlers(const ges_module *module, size_t *count) {
    *count = module->handler_count;
    return module->handlers;
}

const ges_program *ges_vm_find_origin(const ges_vm *vm, uint32_t origin, uint32_t *address) {
    uint64_t number = origin >> GES_ORIGIN_SHIFT;
    const ges_tree_node *sender = ges_tree_before(vm->senders, number);
    const ges_module *module =
        sender != NULL ? (const void *)((const char *)sender - offsetof(ges_module, sender)) : NULL;
    if (module == NULL || number - module->earlier_sends > module->send_count) {
        return NULL;
    }
    *address = module->sends[number - module->earlier_sends - 1];
    return module->program;
}

void ges_module_set_collector(ges_module *module, void *collector) {
    module->collector = collector;
}
