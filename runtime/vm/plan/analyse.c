// What can be read off a routine's nodes: its loops, the budget to pay in advance, the registers that may still be
// read, and what each result is used for.
#include "vm/plan/planner.h"

enum {
    MOST_ROUNDS = 48, ///< Compiled code settles in about as many rounds as its loops are deep.
    LEAST_HASH_MODULUS = 4096
};

extern inline const uint64_t *ges_live_at(const ges_planner *planner, const ges_plan_node *node);

/// Returns whether the register was in the set.
static bool take_out(uint64_t *set, unsigned reg) {
    bool was_there = ges_has_bit(set, reg);
    set[reg / 64] &= ~(UINT64_C(1) << (reg % 64));
    return was_there;
}

static void add_all(uint64_t *set, unsigned base, const uint16_t *registers, unsigned count) {
    for (unsigned index = 0; index < count; index++) {
        ges_add_bit(set, base + registers[index]);
    }
}

/// Turns the registers live after a node into those live before it.
static void step_back(const ges_plan_node *node, uint64_t *set) {
    const ges_op *op = node->op;
    bool result_is_read = node->out != GES_NO_CELL && take_out(set, node->out);
    if (node->action == GES_ACTION_NOP || (node->action == GES_ACTION_MOVE && !result_is_read)) {
        return;
    }
    for (unsigned index = 0; index < op->output_count; index++) {
        (void)take_out(set, node->base + op->outputs[index]);
    }
    add_all(set, node->base, op->reads, op->read_count);
    add_all(set, node->base, op->list, op->list_count);
    add_all(set, node->base, op->tags, op->tag_count);
    if (node->action == GES_ACTION_CLOSE) {
        ges_add_bit(set, node->out);
    }
}

/// Returns whether the head of a loop changed, which calls for another round.
static bool sweep(ges_planner *planner) {
    size_t words = planner->words;
    bool changed = false;
    uint64_t set[GES_REGISTER_WORDS] = {0};
    for (size_t index = planner->nodes.count; index-- > 0;) {
        const ges_plan_node *node = &planner->nodes.items[index];
        for (size_t word = 0; word < words; word++) {
            set[word] = (node->next != GES_PLAN_NONE ? planner->live[node->next * words + word] : 0) |
                        (node->target != GES_PLAN_NONE ? planner->live[node->target * words + word] : 0);
        }
        step_back(node, set);
        for (size_t word = 0; word < words; word++) {
            changed |= node->loop_end != 0 && planner->live[index * words + word] != set[word];
            planner->live[index * words + word] = set[word];
        }
    }
    return changed;
}

static void find_loops_and_credits(ges_planner *planner) {
    ges_plan_node *nodes = planner->nodes.items;
    for (uint32_t index = (uint32_t)planner->nodes.count; index-- > 0;) {
        ges_plan_node *node = &nodes[index];
        int32_t onward = node->next != GES_PLAN_NONE ? nodes[node->next].credit : 0;
        if (node->target <= index) {
            nodes[node->target].loop_end = nodes[node->target].loop_end != 0 ? nodes[node->target].loop_end : index + 1;
        } else if (node->target != GES_PLAN_NONE && nodes[node->target].credit > onward) {
            onward = nodes[node->target].credit;
        }
        node->credit = node->cost + onward;
    }
}

/// A large modulus makes a hash or a random number, whose products need all 64 bits.
static bool follows_large_modulus(const ges_planner *planner, const ges_plan_node *node) {
    const ges_op *before = node != planner->nodes.items ? node[-1].op : node->op;
    return before->action == GES_ACTION_CONSTANT && before->out == node->op->reads[1] &&
           before->link.constant.header == GES_FORM_INTEGER && before->link.constant.as.integer >= LEAST_HASH_MODULUS;
}

static bool is_part_of_formula(const ges_plan_node *node) {
    uint8_t opcode = ges_opcode_at(node);
    return node->action == GES_ACTION_OPERATE && (ges_family_of(opcode) == GES_FAMILY_ARITHMETIC ||
                                                  opcode == GES_OP_CREATE_VECTOR || opcode == GES_OP_CREATE_POINT);
}

/// A field's default is there for the callers that leave it out, and says nothing of the others.
static bool is_in_constructor(const ges_planner *planner, const ges_plan_node *node) {
    return node->site != GES_PLAN_NONE &&
           planner->module->ops[planner->sites.items[node->site].call_address].instruction.opcode != GES_OP_CALL;
}

static ges_use use_of_operand(const ges_planner *planner, const ges_plan_node *node, unsigned operand) {
    if (operand == 0 && ges_asks_for_value(&node->op->instruction) && !is_in_constructor(planner, node)) {
        return GES_USE_OPTIONAL;
    }
    const ges_op *op = node->op;
    bool is_number = ges_op_has_flag(op, GES_FLAG_NUMERIC) ||
                     ges_guesses_number(planner->guesses.results[op - planner->module->ops]);
    ges_use use = node->use == GES_USE_ANY && is_number ? GES_USE_NUMBER : (ges_use)node->use;
    switch (node->action == GES_ACTION_MOVE ? GES_OP_MOVE : ges_opcode_at(node)) {
    case GES_OP_MOVE:
    case GES_OP_NEGATE:
    case GES_OP_ADD:
    case GES_OP_SUBTRACT:
    case GES_OP_MULTIPLY: return use;
    case GES_OP_DIVIDE: return use == GES_USE_INTEGER || (use == GES_USE_ANY && operand == 1) ? GES_USE_NUMBER : use;
    case GES_OP_MODULO:
    case GES_OP_REMAINDER:
        return follows_large_modulus(planner, node) ? GES_USE_INTEGER : use != GES_USE_ANY ? use : GES_USE_NUMBER;
    case GES_OP_PROPERTY_ACCESS: return operand == 0 ? GES_USE_INTEGER : GES_USE_ANY;
    case GES_OP_DOT:
    case GES_OP_CROSS:
    case GES_OP_DISTANCE:
    case GES_OP_DISTANCE_SQUARED:
    case GES_OP_LENGTH_SQUARED:
    case GES_OP_NORMALIZE: return GES_USE_SPATIAL;
    case GES_OP_ABS:
    case GES_OP_EQUAL:
    case GES_OP_NOT_EQUAL: return GES_USE_ANY;
    default:
        switch (ges_family_of(ges_opcode_at(node))) {
        case GES_FAMILY_ARITHMETIC:
        case GES_FAMILY_COMPARISON:
        case GES_FAMILY_ROUNDING:
        case GES_FAMILY_MATHS: return GES_USE_NUMBER;
        default: return is_part_of_formula(node) ? GES_USE_NUMBER : GES_USE_ANY;
        }
    }
}

/// This ignores jumps, since it only informs guesses.
static void find_uses(ges_planner *planner, uint8_t *uses, uint8_t *depths) {
    for (size_t index = planner->nodes.count; index-- > 0;) {
        ges_plan_node *node = &planner->nodes.items[index];
        if (node->out == GES_NO_CELL) {
            continue;
        }
        node->use = uses[node->out];
        node->formula_depth = depths[node->out];
        uses[node->out] = depths[node->out] = 0;
        bool computes = is_part_of_formula(node);
        unsigned depth = computes || node->action == GES_ACTION_MOVE ? (node->formula_depth + computes) % 256U : 0;
        const ges_op *op = node->op;
        for (unsigned operand = 0; operand < op->read_count + (computes ? op->list_count : 0U); operand++) {
            unsigned reg =
                node->base + (operand < op->read_count ? op->reads[operand] : op->list[operand - op->read_count]);
            ges_use use = use_of_operand(planner, node, operand);
            uses[reg] = uses[reg] == GES_USE_ANY || (uses[reg] == GES_USE_NUMBER && use != GES_USE_ANY) ? (uint8_t)use
                                                                                                        : uses[reg];
            depths[reg] = depth > depths[reg] ? (uint8_t)depth : depths[reg];
        }
    }
}

bool ges_analyse_nodes(ges_planner *planner) {
    planner->words = (planner->register_count + 63) / 64;
    planner->live = GES_ARENA_NEW(&planner->scratch, uint64_t, planner->nodes.count * planner->words);
    uint8_t *uses = GES_ARENA_NEW(&planner->scratch, uint8_t, 2 * (size_t)planner->register_count);
    if (planner->scratch.failed) {
        return false;
    }
    find_loops_and_credits(planner);
    find_uses(planner, uses, uses + planner->register_count);
    for (int round = 0; sweep(planner); round++) {
        if (round == MOST_ROUNDS) {
            return false;
        }
    }
    return true;
}
