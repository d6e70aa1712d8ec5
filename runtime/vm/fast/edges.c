// Follows an edge through the jumps, moves and logic whose outcome is certain along it, so that `a and not b or c`
// becomes plain branches and no boolean is stored.
#include "vm/fast/translator.h"
#include "vm/perform.h"

enum {
    LONGEST_WALK = 48,
    MOST_KNOWN = 8
};

/// What a register would hold had the skipped nodes run. Unless it is `stored`, the register does not really hold it.
typedef struct known_boolean {
    uint16_t reg;
    bool value;
    bool stored;
    bool is_assumed; ///< Still the result of the edge's own step.
} known_boolean;

typedef struct walk {
    known_boolean known[MOST_KNOWN];
    unsigned count;
} walk;

unsigned ges_logic_table(const ges_op *op) {
    switch (op->action == GES_ACTION_OPERATE ? op->instruction.opcode : GES_OP_NOP) {
    case GES_OP_AND: return 0x8;
    case GES_OP_OR: return 0xE;
    case GES_OP_XOR: return 0x6;
    case GES_OP_IMPLIES: return 0xB;
    default: return 0;
    }
}

static ges_truth truth_in(const walk *state, uint16_t reg) {
    for (unsigned index = 0; index < state->count; index++) {
        if (state->known[index].reg == reg) {
            return state->known[index].value ? GES_TRUTH_TRUE : GES_TRUTH_FALSE;
        }
    }
    return GES_TRUTH_UNKNOWN;
}

static bool learn(walk *state, uint16_t reg, bool value) {
    unsigned index = 0;
    while (index < state->count && state->known[index].reg != reg) {
        index++;
    }
    if (index == MOST_KNOWN) {
        return false;
    }
    state->count += index == state->count;
    state->known[index] = (known_boolean){reg, value, false, false};
    return true;
}

/// One false operand settles And, whatever the other is; likewise for Or and Implies.
static ges_truth combine(unsigned table, ges_truth left, ges_truth right) {
    unsigned rows = (left != GES_TRUTH_TRUE ? 0x3U : 0) | (left != GES_TRUTH_FALSE ? 0xCU : 0);
    rows &= (right != GES_TRUTH_TRUE ? 0x5U : 0) | (right != GES_TRUTH_FALSE ? 0xAU : 0);
    return (table & rows) == rows ? GES_TRUTH_TRUE : (table & rows) == 0 ? GES_TRUTH_FALSE : GES_TRUTH_UNKNOWN;
}

/// The boolean that an op is certain to give.
static ges_truth result_of(const walk *state, const ges_op *op) {
    ges_truth first = op->read_count != 0 ? truth_in(state, op->reads[0]) : GES_TRUTH_UNKNOWN;
    if (op->action == GES_ACTION_CONSTANT && op->link.constant.header == GES_FORM_BOOLEAN) {
        return ges_truth_of(op->link.constant);
    }
    if (op->action == GES_ACTION_MOVE || op->action == GES_ACTION_PREDICATE) {
        return first;
    }
    if (ges_is_operation(op, GES_OP_NOT) && first != GES_TRUTH_UNKNOWN) {
        return first == GES_TRUTH_TRUE ? GES_TRUTH_FALSE : GES_TRUTH_TRUE;
    }
    unsigned table = ges_logic_table(op);
    return table != 0 ? combine(table, first, truth_in(state, op->reads[1])) : GES_TRUTH_UNKNOWN;
}

/// Finds the distance to the op that is certain to run next. False if the walk ends here.
static bool pass(walk *state, const ges_op *op, int32_t *distance) {
    *distance = op->action == GES_ACTION_JUMP ? op->jump : 1;
    if (op->action == GES_ACTION_NOP || op->action == GES_ACTION_JUMP) {
        return true;
    }
    if (op->action == GES_ACTION_BRANCH) {
        ges_truth condition = truth_in(state, op->reads[0]);
        if (ges_branch_is_taken(op->instruction.opcode, ges_of_boolean(condition == GES_TRUTH_TRUE))) {
            *distance = op->jump;
        }
        return condition != GES_TRUTH_UNKNOWN;
    }
    ges_truth result = result_of(state, op);
    return result != GES_TRUTH_UNKNOWN && learn(state, op->out, result == GES_TRUTH_TRUE);
}

/// An edge may end at a node if no write that it skips is read from there on, bar the one that its step can make.
static bool may_land(const ges_translator *translator, const walk *state, size_t node, bool *needs_store) {
    *needs_store = false;
    for (unsigned index = 0; index < state->count; index++) {
        const known_boolean *known = &state->known[index];
        if (!known->stored && ges_is_live_before(translator, node, known->reg)) {
            if (!known->is_assumed) {
                return false;
            }
            *needs_store = true;
        }
    }
    return true;
}

ges_landing ges_follow_edge(const ges_translator *translator, size_t from, size_t to, const ges_assumption *assumptions,
                            unsigned count) {
    walk state = {.count = count};
    for (unsigned index = 0; index < count; index++) {
        state.known[index] =
            (known_boolean){assumptions[index].reg, assumptions[index].value, assumptions[index].stored, true};
    }
    // Landing where the edge itself leads is always possible, and each further node that allows it is better.
    GES_ASSERT(count <= MOST_KNOWN && to < translator->count);
    int32_t paid = (int32_t)translator->drafts[from].node.cost_after;
    ges_landing landing = {0};
    bool decided = false;
    for (int walked = 0; walked < LONGEST_WALK; walked++) {
        const ges_draft *draft = &translator->drafts[to];
        bool needs_store;
        if (may_land(translator, &state, to, &needs_store)) {
            landing =
                (ges_landing){to, paid - (int32_t)draft->node.cost_after - draft->node.cost, needs_store, decided};
        }
        // The budget is checked where a loop starts over, so the walk may go no further.
        int32_t distance;
        if (to <= from || !pass(&state, &draft->node.op, &distance)) {
            break;
        }
        decided |= draft->node.op.action == GES_ACTION_BRANCH;
        paid -= draft->node.cost;
        from = to;
        to += (size_t)distance;
    }
    return landing;
}
