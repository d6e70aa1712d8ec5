// Runs one instruction. Calls, returns, casts to records and `parse` change the frame here; perform.c does the rest.
#include "vm/stepper.h"

#include "base/assert.h"
#include "heap/work.h"
#include "vm/parse.h"
#include "vm/perform.h"

extern inline void ges_enter_routine(ges_vm *vm, const ges_routine *routine);
extern inline ges_value ges_leave_routine(ges_vm *vm, const ges_op *ending);

static const ges_op *current_op(const ges_vm *vm) {
    return ges_op_at(vm->handler->module, vm->address);
}

/// Ends the current instruction with an owned result.
static void complete(ges_vm *vm, ges_value result) {
    ges_store(vm->env.heap, &vm->registers[vm->base + current_op(vm)->out], result);
    vm->address += !ges_failed(vm->env.heap);
}

static void cast_custom(ges_vm *vm, const ges_op *op) {
    ges_heap *heap = vm->env.heap;
    ges_value source = vm->registers[vm->base + op->reads[0]];
    ges_value type_name = ges_of_object(GES_FORM_TEXT, op->link.callee.type_name);
    if (ges_is_custom_type(heap, source, type_name)) {
        complete(vm, ges_retain(source));
        return;
    }
    if (ges_form_of(source) != GES_FORM_MAP || op->link.callee.routine == NULL) {
        complete(vm, GES_NOTHING);
        return;
    }
    const ges_image *image = &ges_running_program(vm)->image;
    const ges_binding *record = ges_program_find_record(ges_running_program(vm), ges_text_of(type_name));
    ges_index_list labels = ges_image_list(image, record->arguments);
    const ges_map *map = ges_map_of(source);
    uint32_t base = ges_frame_top(vm);
    for (size_t index = 0; index < labels.count && ges_charge(heap, 1); index++) {
        ges_text label = image->strings[labels.items[index]];
        int32_t slot = ges_charge_name(heap, label) ? ges_shape_find(ges_shape_of(map), label) : -1;
        ges_store(heap, &vm->registers[base + index], slot >= 0 ? ges_retain(map->values[slot]) : GES_NOTHING);
    }
    if (!ges_failed(heap)) {
        ges_enter_routine(vm, op->link.callee.routine);
    }
}

/// No load-time check covers the calls that `parse` makes, and they can even recurse.
static bool make_room(ges_vm *vm, uint32_t registers, uint32_t depth) {
    if (depth > ges_call_depth_limit(vm)) {
        ges_fail_fault(vm->env.heap, GES_CODE_RUNTIME_CALL_STACK_OVERFLOW,
                       "The record constructors that 'parse' runs nest deeper than MaxCallDepth.");
    } else if (registers > ges_register_limit(vm)) {
        ges_fail_fault(vm->env.heap, GES_CODE_RUNTIME_REGISTER_OVERFLOW,
                       "The record constructors that 'parse' runs need more registers than MaxRegisterValues.");
    } else if (!ges_vm_reserve(vm, registers, depth)) {
        ges_fail_memory(vm->env.heap);
    } else {
        vm->registers_used = registers > vm->registers_used ? registers : vm->registers_used;
    }
    return !ges_failed(vm->env.heap);
}

/// Goes on with a `parse` whose state is in its destination register, which nothing reads until it completes.
static void resume_parse(ges_vm *vm, ges_value constructed) {
    ges_heap *heap = vm->env.heap;
    const ges_program *program = ges_running_program(vm);
    ges_value state = vm->registers[vm->base + current_op(vm)->out];
    ges_value result = GES_NOTHING;
    const ges_binding *record = ges_parse_resume(&vm->env, program, state, constructed, &result);
    ges_release(heap, constructed);
    if (record == NULL || ges_failed(heap)) {
        complete(vm, result);
        return;
    }
    const ges_routine *routine = &program->routines[ges_program_routine_at(program, record->entry)];
    uint32_t base = ges_frame_top(vm);
    if (make_room(vm, base + routine->registers, vm->depth + 1 + routine->call_depth)) {
        const ges_list *arguments = ges_list_of(result);
        for (uint32_t index = 0; index < arguments->count; index++) {
            ges_store(heap, &vm->registers[base + index], ges_retain(arguments->items[index]));
        }
        ges_enter_routine(vm, routine);
    }
    ges_release(heap, result);
}

static void begin_parse(ges_vm *vm, const ges_op *op) {
    ges_value text = vm->registers[vm->base + op->reads[0]];
    ges_value otherwise = ges_op_has_flag(op, GES_FLAG_STRICT) ? GES_NOTHING : text;
    ges_value result = ges_parse_begin(&vm->env, ges_running_program(vm), text, otherwise);
    if (result.header != GES_FORM_PARSE) {
        complete(vm, result);
        return;
    }
    ges_store(vm->env.heap, &vm->registers[vm->base + op->out], result);
    resume_parse(vm, GES_NOTHING);
}

static void return_to_caller(ges_vm *vm, const ges_op *op) {
    if (!ges_charge(vm->env.heap, ges_register_work(ges_frame_top(vm) - vm->base))) {
        return;
    }
    ges_value result = ges_leave_routine(vm, op);
    if (current_op(vm)->action == GES_ACTION_PARSE) {
        resume_parse(vm, result);
    } else {
        complete(vm, result);
    }
}

bool ges_step_once(ges_vm *vm) {
    GES_ASSERT(vm->step == NULL && ges_running_program(vm)->frames[vm->address].reachable);
    GES_ASSERT(ges_frame_top(vm) <= vm->registers_used);
    const ges_op *op = current_op(vm);
    // What a dead register still holds would otherwise look shared.
    if (op->action == GES_ACTION_CALL ||
        (ges_op_may_reuse(op) && ges_is_counted(vm->registers[vm->base + op->reads[ges_subject_of(op)]]))) {
        ges_empty_registers(vm->env.heap, vm->registers + vm->base, op->dead);
    }
    switch (op->action) {
    case GES_ACTION_CALL: ges_enter_routine(vm, op->link.callee.routine); break;
    case GES_ACTION_CAST_CUSTOM: cast_custom(vm, op); break;
    case GES_ACTION_PARSE: begin_parse(vm, op); break;
    case GES_ACTION_RETURN:
        if (vm->depth == 0) {
            return false;
        }
        return_to_caller(vm, op);
        break;
    default: {
        bool jumps = ges_perform(vm, op, vm->registers + vm->base);
        if (!ges_failed(vm->env.heap)) {
            vm->address += jumps ? (uint32_t)op->jump : 1;
        }
    }
    }
    return !ges_failed(vm->env.heap);
}
