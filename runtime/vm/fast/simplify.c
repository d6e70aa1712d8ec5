// Removes the moves and loads that bytecode needs and steps do not. No node changes its place, so the count of original
// instructions stays right.
#include "vm/fast/translator.h"

typedef struct propagation {
    ges_draft *drafts;
    uint32_t *written_at; ///< For each register, the last node to write it, counted from 1.
    uint32_t block_start; ///< Nodes up to here are in earlier blocks.
} propagation;

/// The op in this block that gave a register its value, or NULL.
static const ges_op *source_of(const propagation *state, uint16_t reg) {
    uint32_t time = state->written_at[reg];
    return time > state->block_start ? &state->drafts[time - 1].node.op : NULL;
}

/// The register that this one is a copy of, as long as nothing has written that one since. Otherwise itself.
static uint16_t original_of(const propagation *state, uint16_t reg) {
    const ges_op *source = source_of(state, reg);
    bool is_copy = source != NULL && source->action == GES_ACTION_MOVE &&
                   state->written_at[source->reads[0]] < state->written_at[reg];
    return is_copy ? source->reads[0] : reg;
}

static void read_originals(const propagation *state, const uint16_t *registers, unsigned count) {
    for (unsigned index = 0; index < count; index++) {
        ((uint16_t *)registers)[index] = original_of(state, registers[index]);
    }
}

/// Whether some step takes this constant in place of an operand.
static bool suits_a_step(const ges_op *op, int operand, ges_value constant) {
    bool is_percentage = constant.header == GES_FORM_PERCENTAGE;
    switch (op->instruction.opcode) {
    case GES_OP_EQUAL:
    case GES_OP_NOT_EQUAL: return ges_is_number(constant) || ges_is_string(constant);
    case GES_OP_MODULO:
    case GES_OP_INTEGER_DIVIDE: return constant.header == GES_FORM_INTEGER && constant.as.integer >= 2;
    case GES_OP_POWER:
        return constant.header == GES_FORM_INTEGER ? constant.as.integer == 2
                                                   : constant.header == GES_FORM_FLOAT && constant.as.real == 0.5;
    case GES_OP_ADD:
    case GES_OP_SUBTRACT: return ges_is_number(constant) || (is_percentage && operand == 1);
    case GES_OP_MULTIPLY: return ges_is_number(constant) || is_percentage;
    default: return ges_may_swap(op) && ges_is_number(constant);
    }
}

/// Takes a constant that this block has loaded into the draft. If nothing else reads the load, pruning removes it.
static void fold_constant(const propagation *state, ges_draft *draft) {
    ges_op *op = &draft->node.op;
    for (int index = op->read_count - 1; index >= 0 && draft->folded < 0; index--) {
        const ges_op *source = source_of(state, op->reads[index]);
        if (source == NULL || source->action != GES_ACTION_CONSTANT) {
            continue;
        }
        if (op->action == GES_ACTION_MOVE) {
            op->action = GES_ACTION_CONSTANT;
            op->read_count = 0;
            op->link.constant = source->link.constant;
        } else if (op->action == GES_ACTION_OPERATE && (index == 1 || ges_may_swap(op)) &&
                   suits_a_step(op, index, source->link.constant)) {
            draft->folded = (int8_t)index;
            draft->swapped = index == 0;
            draft->constant = source->link.constant;
        }
    }
}

static bool gives_boolean_or_nothing(const ges_op *op) {
    return op->action == GES_ACTION_PREDICATE || ges_is_comparison(op) || ges_logic_table(op) != 0 ||
           ges_is_operation(op, GES_OP_NOT);
}

void ges_propagate(ges_translator *translator) {
    propagation state = {translator->drafts,
                         GES_ARENA_NEW(&translator->scratch, uint32_t, translator->routine->registers + 1), 0};
    for (uint32_t index = 0; state.written_at != NULL && index < translator->count; index++) {
        ges_draft *draft = &translator->drafts[index];
        ges_op *op = &draft->node.op;
        state.block_start = draft->starts_block || ges_may_leave_at(&draft->node) ? index : state.block_start;
        // The stepper does a return to a caller, and reads the original register.
        if (op->action != GES_ACTION_RETURN) {
            read_originals(&state, op->reads, op->read_count);
            read_originals(&state, op->list, op->list_count);
            read_originals(&state, op->tags, op->tag_count);
            const ges_op *source = op->action == GES_ACTION_PREDICATE ? source_of(&state, op->reads[0]) : NULL;
            if (source != NULL && gives_boolean_or_nothing(source)) {
                op->action = GES_ACTION_MOVE;
            }
            fold_constant(&state, draft);
        }
        if (op->writes) {
            state.written_at[op->out] = index + 1;
        }
        for (unsigned output = 0; output < op->output_count; output++) {
            state.written_at[op->outputs[output]] = index + 1;
        }
    }
}

static void remove_node(ges_draft *draft) {
    draft->node.op = (ges_op){.action = GES_ACTION_NOP};
}

/// Only ops that can neither fail nor cost work may go, since a limit must strike as it does on the stepper.
static bool is_needless(const ges_translator *translator, size_t index) {
    const ges_op *op = &translator->drafts[index].node.op;
    switch (op->action) {
    case GES_ACTION_CLEAR:
        for (unsigned output = 0; output < op->output_count; output++) {
            if (ges_is_live_after(translator, index, op->outputs[output])) {
                return false;
            }
        }
        return true;
    case GES_ACTION_MOVE: return op->out == op->reads[0] || !ges_is_live_after(translator, index, op->out);
    case GES_ACTION_CONSTANT:
    case GES_ACTION_PREDICATE: return !ges_is_live_after(translator, index, op->out);
    default: return false;
    }
}

/// Lets an op do the work of the move or record wrapping that alone reads its result. Returns the node absorbed, or 0.
static size_t absorb_next(ges_translator *translator, size_t index, size_t last_absorbed) {
    ges_op *op = &translator->drafts[index].node.op;
    size_t next = ges_next_in_block(translator, last_absorbed);
    const ges_op *reader = &translator->drafts[next].node.op;
    if (next == 0 || reader->read_count != 1 || reader->reads[0] != op->out || !reader->takes_first) {
        return 0;
    }
    if (reader->action == GES_ACTION_MAKE_RECORD && op->action == GES_ACTION_MAKE_MAP &&
        ges_record_fits(reader, op->link.layout.shape)) {
        op->link.layout.shape = reader->link.record.shape;
    } else if (reader->action != GES_ACTION_MOVE) {
        return 0;
    }
    op->out = reader->out;
    remove_node(&translator->drafts[next]);
    return next;
}

void ges_prune(ges_translator *translator) {
    for (size_t index = 0; index < translator->count; index++) {
        if (is_needless(translator, index)) {
            remove_node(&translator->drafts[index]);
        }
    }
    for (size_t index = 0; index < translator->count; index++) {
        const ges_op *op = &translator->drafts[index].node.op;
        if (ges_op_just_writes(op)) {
            size_t last = index;
            do {
                last = absorb_next(translator, index, last);
            } while (last != 0);
        }
    }
}
