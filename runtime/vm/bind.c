// Gives each decoded op its link: the host's own constants, shapes, signatures and imports.
#include "vm/linker.h"

#include "base/assert.h"
#include "base/names.h"
#include "vm/collection/collection.h"
#include "vm/perform.h"

static const ges_routine *routine_at(const ges_linker *linker, size_t address) {
    const ges_program *program = linker->module->program;
    size_t index = ges_program_routine_at(program, address);
    GES_ASSERT(index < program->routine_count && program->routines[index].start == address);
    return &program->routines[index];
}

static const ges_binding *binding_of(const ges_linker *linker, ges_binding_kind kind, uint16_t id) {
    const ges_binding *binding = ges_program_find_binding(linker->module->program, kind, id);
    GES_ASSERT(binding != NULL);
    return binding;
}

static ges_linked_binding *linked_binding(const ges_linker *linker, ges_binding_kind kind, uint16_t id) {
    return &linker->module->bindings[binding_of(linker, kind, id) - linker->image->bindings];
}

/// A literal whose stages are all constants.
static ges_value make_literal(ges_linker *linker, size_t address) {
    ges_heap *heap = linker->module->heap;
    const ges_op *op = ges_op_at(linker->module, address);
    uint16_t count = linker->module->program->frames[address].staged;
    ges_op maker = {.list = op->list, .list_count = count};
    bool is_map = op->instruction.opcode == GES_OP_CREATE_MAP;
    if (is_map) {
        if (ges_image_list(linker->image, op->instruction.x).count != count) {
            return GES_NOTHING;
        }
        maker.link.layout = ges_link_layout(linker, op->instruction.x);
    }
    ges_value *values = ges_linker_failed(linker) ? NULL : ges_scratch_new(heap, count, sizeof *values);
    if (values == NULL) {
        return GES_NOTHING;
    }
    for (unsigned index = 0; index < count; index++) {
        values[index] = ges_op_at(linker->module, address - count + index)->link.constant;
    }
    ges_value literal = is_map ? ges_perform_map(heap, &maker, values)
                               : ges_operation_of(op->instruction.opcode)(linker->env, &op->instruction, values, count);
    ges_scratch_free(heap, values);
    return ges_link_hold(linker, literal);
}

static ges_value constant_at(ges_linker *linker, size_t address) {
    const ges_instruction *instruction = &linker->image->code[address];
    ges_unit unit = instruction->unit_and_flags & GES_FLAG_UNIT_MASK;
    double real = ges_binary64_from_bits(instruction->payload);
    switch (instruction->opcode) {
    case GES_OP_LOAD_TRUE:
    case GES_OP_STAGE_TRUE: return ges_of_boolean(true);
    case GES_OP_LOAD_FALSE:
    case GES_OP_STAGE_FALSE: return ges_of_boolean(false);
    case GES_OP_LOAD_INTEGER:
    case GES_OP_STAGE_INTEGER: return ges_of_integer((int64_t)instruction->payload, unit);
    case GES_OP_LOAD_FLOAT:
    case GES_OP_STAGE_FLOAT: return ges_of_number(real, unit);
    case GES_OP_LOAD_PERCENTAGE:
    case GES_OP_STAGE_PERCENTAGE: return ges_of_percentage(real);
    case GES_OP_LOAD_TEXT:
    case GES_OP_STAGE_TEXT: return ges_link_string(linker, instruction->x);
    case GES_OP_LOAD_TAG:
    case GES_OP_STAGE_TAG: return ges_of_object(GES_FORM_TAG, ges_link_string(linker, instruction->x).as.object);
    case GES_OP_LOAD_HANDLER: return ges_of_object(GES_FORM_HANDLER, ges_link_shape_list(linker, instruction->y));
    case GES_OP_CREATE_MAP:
    case GES_OP_CREATE_LIST:
    case GES_OP_CREATE_VECTOR:
    case GES_OP_CREATE_POINT: return make_literal(linker, address);
    default:
        GES_ASSERT(instruction->opcode == GES_OP_LOAD_NOTHING || instruction->opcode == GES_OP_STAGE_NOTHING);
        return GES_NOTHING;
    }
}

static void bind_record(ges_linker *linker, ges_op *op, size_t address) {
    ges_value type_name = ges_link_string(linker, op->instruction.y);
    const ges_op *before = address != 0 ? ges_op_at(linker->module, address - 1) : NULL;
    op->link.record.type_name = type_name.as.object;
    if (before != NULL && before->action == GES_ACTION_MAKE_MAP && before->out == op->reads[0]) {
        op->link.record.shape = ges_link_record_shape(linker, before->link.layout.shape, type_name);
    }
}

static void bind_custom_cast(ges_linker *linker, ges_op *op) {
    const ges_binding *record =
        ges_program_find_record(linker->module->program, linker->image->strings[op->instruction.y]);
    op->link.callee.routine = record != NULL ? routine_at(linker, record->entry) : NULL;
    op->link.callee.type_name = ges_link_string(linker, op->instruction.y).as.object;
}

/// Leaves `order` NULL if the staged labels are not the constructor's.
static void bind_external(ges_linker *linker, ges_op *op) {
    const ges_linked_constructor *linked =
        &linked_binding(linker, GES_BINDING_EXTERNAL_TYPE, op->instruction.x)->constructor;
    if (linked->type == NULL) {
        return; // The module is only to be listed.
    }
    const ges_constructor *constructor = &linked->type->definition.constructors[linked->index];
    ges_index_list labels = ges_image_list(linker->image, op->instruction.y);
    bool fits = labels.count == constructor->parameter_count && labels.count == op->list_count;
    uint16_t *order = fits ? GES_ARENA_NEW(&linker->module->arena, uint16_t, labels.count) : NULL;
    for (size_t parameter = 0; order != NULL && fits && parameter < labels.count; parameter++) {
        size_t label = 0;
        while (label < labels.count &&
               !ges_text_is(linker->image->strings[labels.items[label]], constructor->parameters[parameter].name)) {
            label++;
        }
        order[parameter] = (uint16_t)label;
        fits = label < labels.count;
    }
    op->link.constructor.linked = linked;
    op->link.constructor.order = fits ? order : NULL;
}

/// Origins are never used twice, so after 16 million a machine has none to give.
static uint32_t new_origin(ges_module *module, uint32_t address) {
    if (!GES_RESERVE(&module->heap->allocator, module->sends, module->send_capacity, module->send_count + 1)) {
        ges_fail_memory(module->heap);
        return 0;
    }
    module->sends[module->send_count++] = address;
    uint64_t origin = (module->earlier_sends + module->send_count) << GES_ORIGIN_SHIFT;
    return origin <= GES_ORIGIN_BITS ? (uint32_t)origin : 0;
}

static void bind_send(const ges_linker *linker, ges_op *op, size_t address) {
    op->link.origin = new_origin(linker->module, (uint32_t)address + (uint32_t)op->displacement);
    ges_roles roles = ges_roles_of(&op->instruction);
    for (int word = 0; word < roles.count; word++) {
        if (roles.of[word] == GES_ROLE_OUTBOUND) {
            uint16_t id = ges_word_of(&op->instruction, word);
            op->link.signature = linked_binding(linker, GES_BINDING_OUTBOUND_MESSAGE, id)->signature;
        }
    }
}

static bool makes_entries(const ges_instruction *instruction) {
    bool iterates =
        instruction->opcode == GES_OP_ITERATOR_CREATE || instruction->opcode == GES_OP_ITERATOR_CREATE_OR_JUMP;
    return iterates ? instruction->unit_and_flags >> GES_ITERATOR_MODE_SHIFT == GES_ITERATOR_ENTRIES
                    : instruction->opcode == GES_OP_ENTRIES_OF_MAP;
}

bool ges_op_binds_to_host(const ges_op *op) {
    switch (op->action) {
    case GES_ACTION_CONSTANT: return ges_is_counted(op->link.constant);
    case GES_ACTION_OPERATE:
    case GES_ACTION_OPERATE_OR_JUMP: return makes_entries(&op->instruction);
    case GES_ACTION_NOP:
    case GES_ACTION_CLEAR:
    case GES_ACTION_MOVE:
    case GES_ACTION_CLOSE:
    case GES_ACTION_CALL:
    case GES_ACTION_RETURN: return false;
    default: return !ges_op_may_jump(op);
    }
}

bool ges_bind_op(ges_linker *linker, size_t address) {
    ges_op *op = (ges_op *)ges_op_at(linker->module, address);
    const ges_instruction *instruction = &op->instruction;
    switch (op->action) {
    case GES_ACTION_OPERATE:
    case GES_ACTION_OPERATE_OR_JUMP:
        op->link.operation = ges_operation_of(instruction->opcode);
        GES_ASSERT(op->link.operation != NULL);
        if (makes_entries(instruction)) {
            (void)ges_link_hold(linker, ges_entry_shape(linker->module->heap));
        }
        break;
    case GES_ACTION_CONSTANT:
        op->link.constant = op->jump != 0 ? ges_op_at(linker->module, address + (size_t)op->jump)->link.constant
                                          : constant_at(linker, address);
        break;
    case GES_ACTION_CHECK_CUSTOM: op->link.constant = ges_link_string(linker, instruction->y); break;
    case GES_ACTION_MEMBER: op->link.constant = ges_link_string(linker, instruction->x); break;
    case GES_ACTION_MAKE_MAP: op->link.layout = ges_link_layout(linker, instruction->x); break;
    // The literal that was fused into it came just before.
    case GES_ACTION_UPDATE: op->link.layout = ges_link_layout(linker, linker->image->code[address - 1].x); break;
    case GES_ACTION_MAKE_MESSAGE: op->link.signature = ges_link_shape_list(linker, instruction->x); break;
    case GES_ACTION_MAKE_RECORD: bind_record(linker, op, address); break;
    case GES_ACTION_CAST_CUSTOM: bind_custom_cast(linker, op); break;
    case GES_ACTION_CONSTRUCT_EXTERNAL: bind_external(linker, op); break;
    case GES_ACTION_SEND: bind_send(linker, op, address); break;
    case GES_ACTION_CONSTRUCT_DATA:
        op->link.data.type = &linker->image->strings[instruction->x];
        op->link.data.labels = ges_link_labels(linker, ges_word_of(instruction, GES_WORD_A));
        break;
    case GES_ACTION_CALL:
        op->link.callee.routine = routine_at(
            linker, instruction->opcode == GES_OP_CALL ? instruction->y
                                                       : binding_of(linker, GES_BINDING_RECORD, instruction->x)->entry);
        break;
    case GES_ACTION_EXTENSION:
        op->link.extension = &linked_binding(linker, GES_BINDING_EXTENSION_CALL, instruction->x)->extension;
        break;
    default: return false;
    }
    return true;
}

void ges_bind_code(ges_linker *linker) {
    bool failed = ges_linker_failed(linker);
    for (size_t address = 0; address < linker->image->instruction_count && !failed; address++) {
        failed = ges_bind_op(linker, address) && ges_linker_failed(linker);
    }
}
