// Turns validated instructions into ops.
#include "vm/linker.h"

#include "base/assert.h"
#include "base/names.h"
#include "program/data_form.h"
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

static void take_list(ges_linker *linker, uint16_t index, const uint16_t **items, uint16_t *count) {
    ges_index_list list = ges_image_list(linker->image, index);
    *items = list.items;
    *count = (uint16_t)list.count;
}

static void decode_operands(ges_linker *linker, size_t address, ges_op *op) {
    ges_frame_state frame = linker->module->program->frames[address];
    ges_roles roles = ges_roles_of(&op->instruction);
    for (int word = 0; word < GES_WORD_COUNT; word++) {
        uint16_t operand = ges_word_of(&op->instruction, word);
        switch (roles.of[word]) {
        case GES_ROLE_WRITE:
            op->writes = true;
            op->out = operand;
            break;
        case GES_ROLE_WRITE_LIST: take_list(linker, operand, &op->outputs, &op->output_count); break;
        case GES_ROLE_READ_LIST: take_list(linker, operand, &op->list, &op->list_count); break;
        case GES_ROLE_TAG_LIST: take_list(linker, operand, &op->tags, &op->tag_count); break;
        case GES_ROLE_TARGET: op->jump = (int32_t)operand - (int32_t)address; break;
        case GES_ROLE_OUTBOUND:
            op->link.signature = linked_binding(linker, GES_BINDING_OUTBOUND_MESSAGE, operand)->signature;
            break;
        default:
            if (ges_role_reads_register(roles.of[word])) {
                GES_ASSERT(op->read_count < GES_MOST_READS);
                op->reads[op->read_count++] = operand;
            }
        }
    }
    unsigned traits = ges_opcode_info_of(op->instruction.opcode)->traits;
    if ((traits & GES_TRAIT_STAGES) != 0) {
        op->writes = true;
        op->out = (uint16_t)(frame.length + frame.staged);
    } else if ((traits & GES_TRAIT_TAKES_STAGE) != 0) {
        op->list = linker->ascending + frame.length;
        op->list_count = frame.staged;
    }
}

/// The value of a load or stage instruction.
static ges_value decode_constant(ges_linker *linker, const ges_instruction *instruction) {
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
    default:
        GES_ASSERT(instruction->opcode == GES_OP_LOAD_NOTHING || instruction->opcode == GES_OP_STAGE_NOTHING);
        return GES_NOTHING;
    }
}

static ges_action decode_locals(const ges_linker *linker, size_t address, ges_op *op) {
    int count = (int16_t)op->instruction.x;
    op->outputs = linker->ascending + linker->module->program->frames[address].length + (count < 0 ? count : 0);
    op->output_count = (uint16_t)(count < 0 ? -count : count);
    return GES_ACTION_CLEAR;
}

static ges_action decode_map(ges_linker *linker, ges_op *op) {
    if (ges_image_list(linker->image, op->instruction.x).count != op->list_count) {
        op->list_count = 0;
        op->link.constant = GES_NOTHING;
        return GES_ACTION_CONSTANT;
    }
    op->link.layout = ges_link_layout(linker, op->instruction.x);
    return GES_ACTION_MAKE_MAP;
}

static ges_action decode_record(ges_linker *linker, ges_op *op) {
    ges_value type_name = ges_link_string(linker, op->instruction.y);
    const ges_op *before = op != linker->module->ops ? op - 1 : NULL;
    op->link.record.type_name = type_name.as.object;
    if (before != NULL && before->action == GES_ACTION_MAKE_MAP && before->out == op->reads[0]) {
        op->link.record.shape = ges_link_record_shape(linker, before->link.layout.shape, type_name);
    }
    return GES_ACTION_MAKE_RECORD;
}

static ges_action decode_custom_cast(ges_linker *linker, ges_op *op) {
    const ges_binding *record =
        ges_program_find_record(linker->module->program, linker->image->strings[op->instruction.y]);
    op->link.callee.routine = record != NULL ? routine_at(linker, record->entry) : NULL;
    op->link.callee.type_name = ges_link_string(linker, op->instruction.y).as.object;
    return GES_ACTION_CAST_CUSTOM;
}

/// Leaves `order` NULL if the staged labels are not the constructor's.
static ges_action decode_external(ges_linker *linker, ges_op *op) {
    const ges_linked_constructor *linked =
        &linked_binding(linker, GES_BINDING_EXTERNAL_TYPE, op->instruction.x)->constructor;
    if (linked->type == NULL) {
        return GES_ACTION_CONSTRUCT_EXTERNAL; // The module is only to be listed.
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
    return GES_ACTION_CONSTRUCT_EXTERNAL;
}

static ges_action decode_operation(ges_op *op) {
    uint8_t opcode = op->instruction.opcode;
    if (opcode == GES_OP_MOVE && !ges_op_has_flag(op, GES_FLAG_NUMERIC)) {
        return GES_ACTION_MOVE;
    }
    op->link.operation = ges_operation_of(opcode);
    GES_ASSERT(op->link.operation != NULL);
    return ges_opcode_info_of(opcode)->roles.of[GES_WORD_Y] == GES_ROLE_TARGET ? GES_ACTION_OPERATE_OR_JUMP
                                                                               : GES_ACTION_OPERATE;
}

/// A range with its bounds in order, the usual source of a pipeline, needs no labels matched as it runs.
static ges_action decode_data(ges_linker *linker, ges_op *op) {
    const ges_text *type = &linker->image->strings[op->instruction.x];
    const ges_text *labels = ges_link_labels(linker, ges_word_of(&op->instruction, GES_WORD_A));
    ges_data_call call;
    if (labels == NULL || !ges_resolve_data_call(*type, labels, op->list_count, &call) || call.is_cast ||
        call.type != GES_TYPE_RANGE || call.slots[0] != 0 || call.slots[1] != 1) {
        op->link.data.type = type;
        op->link.data.labels = labels;
        return GES_ACTION_CONSTRUCT_DATA;
    }
    op->instruction.opcode = op->list_count == 2 ? GES_OP_CREATE_RANGE : GES_OP_CREATE_RANGE_WITH_STEP;
    for (; op->read_count < op->list_count; op->read_count++) {
        op->reads[op->read_count] = op->list[op->read_count];
    }
    op->list_count = 0;
    return decode_operation(op);
}

#define ACTION_CALLS(operation) GES_ACTION_OPERATE
#define ACTION_GIVES(result) GES_ACTION_OPERATE
#define ACTION_ACTS(action) GES_ACTION_##action

static const uint8_t actions[UINT8_MAX + 1] = {
#define GES_OPCODE(number, constant, name, family, result, traits, roles, how, what) [number] = ACTION_##how(what),
#include "ges/opcodes.def"
#undef GES_OPCODE
};

/// Links what the table's action needs. The operands may then call for a simpler action.
static ges_action decode_action(ges_linker *linker, size_t address, ges_op *op) {
    const ges_instruction *instruction = &op->instruction;
    ges_action action = (ges_action)actions[instruction->opcode];
    switch (action) {
    case GES_ACTION_OPERATE: return decode_operation(op);
    case GES_ACTION_CLEAR: return decode_locals(linker, address, op);
    case GES_ACTION_CAST_CUSTOM: return decode_custom_cast(linker, op);
    case GES_ACTION_MAKE_MAP: return decode_map(linker, op);
    case GES_ACTION_MAKE_RECORD: return decode_record(linker, op);
    case GES_ACTION_CONSTRUCT_EXTERNAL: return decode_external(linker, op);
    case GES_ACTION_CONSTRUCT_DATA: return decode_data(linker, op);
    case GES_ACTION_NEXT: return op->writes ? GES_ACTION_NEXT : GES_ACTION_NEXT_COMPONENTS;
    case GES_ACTION_CONSTANT: op->link.constant = decode_constant(linker, instruction); break;
    case GES_ACTION_CHECK_CUSTOM: op->link.constant = ges_link_string(linker, instruction->y); break;
    case GES_ACTION_MEMBER: op->link.constant = ges_link_string(linker, instruction->x); break;
    case GES_ACTION_MAKE_MESSAGE: op->link.signature = ges_link_shape_list(linker, instruction->x); break;
    case GES_ACTION_CLOSE: *op = (ges_op){.instruction = *instruction, .writes = true, .out = instruction->x}; break;
    case GES_ACTION_CALL:
        op->link.callee.routine = routine_at(
            linker, instruction->opcode == GES_OP_CALL ? instruction->y
                                                       : binding_of(linker, GES_BINDING_RECORD, instruction->x)->entry);
        break;
    case GES_ACTION_EXTENSION:
        op->link.extension = &linked_binding(linker, GES_BINDING_EXTENSION_CALL, instruction->x)->extension;
        break;
    default: break;
    }
    return action;
}

/// A list, map, vector or point of constants is made once, here, since nothing can change it.
static void make_constant_literal(ges_linker *linker, ges_op *op) {
    uint8_t opcode = op->instruction.opcode;
    bool is_literal = op->action == GES_ACTION_MAKE_MAP || opcode == GES_OP_CREATE_LIST ||
                      opcode == GES_OP_CREATE_VECTOR || opcode == GES_OP_CREATE_POINT;
    // The validator has checked that the staging instructions come just before.
    const ges_op *stages = op - (is_literal ? op->list_count : 0);
    for (const ges_op *stage = stages; stage != op; stage++) {
        GES_ASSERT(ges_has_trait(&stage->instruction, GES_TRAIT_STAGES));
        is_literal &= stage->action == GES_ACTION_CONSTANT;
    }
    ges_heap *heap = linker->module->heap;
    ges_value *values =
        is_literal && !ges_linker_failed(linker) ? ges_scratch_new(heap, op->list_count, sizeof *values) : NULL;
    if (values == NULL) {
        return;
    }
    for (unsigned index = 0; index < op->list_count; index++) {
        values[index] = stages[index].link.constant;
    }
    op->list = linker->ascending;
    ges_value literal = op->action == GES_ACTION_MAKE_MAP
                            ? ges_perform_map(heap, op, values)
                            : op->link.operation(linker->env, &op->instruction, values, op->list_count);
    ges_scratch_free(heap, values);
    op->action = GES_ACTION_CONSTANT;
    op->list_count = 0;
    op->link.constant = ges_link_hold(linker, literal);
}

static size_t operands_needed(const ges_op *op) {
    size_t most = (size_t)op->read_count + op->list_count + op->tag_count;
    return op->action == GES_ACTION_NEXT_COMPONENTS ? op->output_count : most;
}

void ges_link_code(ges_linker *linker) {
    for (size_t address = 0; address < linker->image->instruction_count && !ges_linker_failed(linker); address++) {
        ges_op *op = &linker->module->ops[address];
        if (!linker->module->program->frames[address].reachable) {
            // Ends the flow, so that no analysis goes on into the next routine.
            op->action = GES_ACTION_RETURN;
            continue;
        }
        op->instruction = linker->image->code[address];
        decode_operands(linker, address, op);
        op->action = (uint8_t)decode_action(linker, address, op);
        make_constant_literal(linker, op);
        size_t operands = operands_needed(op);
        linker->most_operands = operands > linker->most_operands ? operands : linker->most_operands;
    }
}
