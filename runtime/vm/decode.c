// Turns validated instructions into ops, apart from their links. The result is the same for every host.
#include "vm/linker.h"

#include "base/assert.h"
#include "program/data_form.h"

enum {
    MOST_UNFOLDED_CHANGES = 8 ///< As many as a step remembers the places of.
};

static void take_list(ges_linker *linker, uint16_t index, const uint16_t **items, uint16_t *count) {
    ges_index_list list = ges_image_list(linker->image, index);
    *items = list.items;
    *count = (uint16_t)list.count;
}

static void decode_operands(ges_linker *linker, size_t address, ges_op *op) {
    ges_frame_state frame = linker->module->program->frames[address];
    ges_roles roles = ges_roles_of(&op->instruction);
    for (int word = 0; word < roles.count; word++) {
        if (roles.of[word] == GES_ROLE_NONE) {
            continue;
        }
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

static ges_action decode_locals(const ges_linker *linker, size_t address, ges_op *op) {
    int count = (int16_t)op->instruction.x;
    op->outputs = linker->ascending + linker->module->program->frames[address].length + (count < 0 ? count : 0);
    op->output_count = (uint16_t)(count < 0 ? -count : count);
    return GES_ACTION_CLEAR;
}

static ges_action decode_map(const ges_linker *linker, ges_op *op) {
    if (ges_image_list(linker->image, op->instruction.x).count == op->list_count) {
        return GES_ACTION_MAKE_MAP;
    }
    op->list_count = 0;
    return GES_ACTION_CONSTANT;
}

static ges_action decode_operation(const ges_op *op) {
    uint8_t opcode = op->instruction.opcode;
    if (opcode == GES_OP_MOVE && !ges_op_has_flag(op, GES_FLAG_NUMERIC)) {
        return GES_ACTION_MOVE;
    }
    return ges_opcode_info_of(opcode)->roles.of[GES_WORD_Y] == GES_ROLE_TARGET ? GES_ACTION_OPERATE_OR_JUMP
                                                                               : GES_ACTION_OPERATE;
}

/// A range with its bounds in order, the usual source of a pipeline, needs no labels matched as it runs.
static ges_action decode_data(ges_linker *linker, ges_op *op) {
    ges_text type = linker->image->strings[op->instruction.x];
    const ges_text *labels = ges_link_labels(linker, ges_word_of(&op->instruction, GES_WORD_A));
    ges_data_call call;
    if (labels == NULL || !ges_resolve_data_call(type, labels, op->list_count, &call) || call.is_cast ||
        call.type != GES_TYPE_RANGE || call.slots[0] != 0 || call.slots[1] != 1) {
        return GES_ACTION_CONSTRUCT_DATA;
    }
    op->instruction.opcode = op->list_count == 2 ? GES_OP_CREATE_RANGE : GES_OP_CREATE_RANGE_WITH_STEP;
    for (; op->read_count < op->list_count; op->read_count++) {
        op->reads[op->read_count] = op->list[op->read_count];
    }
    op->list_count = 0;
    return decode_operation(op);
}

/// A cast of what `|` or a literal has just made is sure to run its record's constructor, if it gets a map at all.
static void decode_cast(const ges_linker *linker, size_t address, ges_op *op) {
    const ges_program *program = linker->module->program;
    const ges_binding *record = ges_program_find_record(program, linker->image->strings[op->instruction.y]);
    uint8_t before = address != 0 && op[-1].out == op->reads[0] ? op[-1].instruction.opcode : GES_OP_NOP;
    size_t count = record != NULL ? ges_image_list(linker->image, record->arguments).count : 0;
    if (count <= GES_MOST_SPREAD_FIELDS && (before == GES_OP_UNION || before == GES_OP_CREATE_MAP)) {
        op->outputs = linker->ascending + program->frames[address].length;
        op->output_count = (uint16_t)count;
    }
}

#define ACTION_CALLS(operation) GES_ACTION_OPERATE
#define ACTION_GIVES(result) GES_ACTION_OPERATE
#define ACTION_ACTS(action) GES_ACTION_##action

static const uint8_t actions[UINT8_MAX + 1] = {
#define GES_OPCODE(number, constant, name, family, result, traits, roles, how, what) [number] = ACTION_##how(what),
#include "ges/opcodes.def"
#undef GES_OPCODE
};

/// The operands may call for a simpler action than the table's.
static ges_action decode_action(ges_linker *linker, size_t address, ges_op *op) {
    ges_action action = (ges_action)actions[op->instruction.opcode];
    switch (action) {
    case GES_ACTION_OPERATE: return decode_operation(op);
    case GES_ACTION_CLEAR: return decode_locals(linker, address, op);
    case GES_ACTION_MAKE_MAP: return decode_map(linker, op);
    case GES_ACTION_CONSTRUCT_DATA: return decode_data(linker, op);
    case GES_ACTION_CAST_CUSTOM: decode_cast(linker, address, op); return action;
    case GES_ACTION_NEXT: return op->writes ? GES_ACTION_NEXT : GES_ACTION_NEXT_COMPONENTS;
    case GES_ACTION_CLOSE:
        *op = (ges_op){.instruction = op->instruction, .writes = true, .out = op->instruction.x};
        return action;
    default: return action;
    }
}

/// Whether a map literal only sets a few members of another map, which fuse.c does without it.
static bool is_update(const ges_op *literal, const ges_instruction *next) {
    return next->opcode == GES_OP_UNION && next->y == literal->out && literal->list_count != 0 &&
           literal->list_count <= MOST_UNFOLDED_CHANGES;
}

/// Whether each round of the loop after a small map literal replaces it. The plan then need not make it at all.
static bool is_seed(const ges_op *literal) {
    return literal->list_count - 1U < MOST_UNFOLDED_CHANGES && literal[1].action == GES_ACTION_OPERATE_OR_JUMP &&
           literal[2].action == GES_ACTION_NEXT && literal[2].jump > 0 && literal[literal[2].jump].out == literal->out;
}

/// A list, map, vector or point of constants is itself one, since nothing can change it.
static void fold_literal(const ges_linker *linker, const ges_instruction *next, ges_op *op) {
    uint8_t opcode = op->instruction.opcode;
    bool is_literal =
        op->action == GES_ACTION_MAKE_MAP
            ? !is_update(op, next) && !is_seed(op)
            : opcode == GES_OP_CREATE_LIST || opcode == GES_OP_CREATE_VECTOR || opcode == GES_OP_CREATE_POINT;
    // The validator has checked that the staging instructions come just before.
    for (const ges_op *stage = op - (is_literal ? op->list_count : 0); stage != op; stage++) {
        GES_ASSERT(ges_has_trait(&stage->instruction, GES_TRAIT_STAGES));
        is_literal &= stage->action == GES_ACTION_CONSTANT;
    }
    if (is_literal) {
        op->action = GES_ACTION_CONSTANT;
        op->list = linker->ascending;
        op->list_count = 0;
    }
}

/// So is a literal of such literals. Their stages become constants too, as long as only constants lie in between.
static void fold_literals(ges_linker *linker) {
    ges_op *ops = linker->module->ops;
    size_t *loads = GES_ARENA_NEW(&linker->scratch, size_t, linker->ascending_count); // By register: the address after.
    size_t start = 0;
    for (size_t address = 0; address < linker->image->instruction_count && !ges_linker_failed(linker); address++) {
        ges_op *op = &ops[address];
        // MaxValueDepth strikes where a literal is made.
        start = op->is_target || linker->module->heap->depth_limit != 0 ? address : start;
        if (op->action == GES_ACTION_MOVE && ges_has_trait(&op->instruction, GES_TRAIT_STAGES) &&
            loads[op->reads[0]] > start) {
            op->action = GES_ACTION_CONSTANT;
            op->read_count = 0;
            op->jump = (int32_t)loads[op->reads[0]] - 1 - (int32_t)address;
            // Each is used once, so no constant is larger than the code that makes it.
            loads[op->reads[0]] = 0;
        }
        fold_literal(linker, &linker->image->code[address + 1], op);
        if (op->action != GES_ACTION_CONSTANT) {
            start = address + 1;
        } else {
            loads[op->out] = op->jump == 0 ? address + 1 : 0;
        }
    }
}

static size_t operands_needed(const ges_op *op) {
    size_t most = (size_t)op->read_count + op->list_count + op->tag_count;
    return op->action == GES_ACTION_NEXT_COMPONENTS ? op->output_count : most;
}

void ges_decode_code(ges_linker *linker) {
    ges_arena *arena = linker->shares ? &linker->scratch : &linker->module->arena;
    linker->module->ops = GES_ARENA_NEW(arena, ges_op, linker->image->instruction_count);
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
        op[op->jump].is_target |= op->jump != 0;
        size_t operands = operands_needed(op);
        linker->most_operands = operands > linker->most_operands ? operands : linker->most_operands;
    }
    fold_literals(linker);
}
