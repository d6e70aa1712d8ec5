// Lays a routine out as nodes, with calls replaced by their callees' code. An inlined callee keeps the registers that
// its frame would have had, so the stepper can take over inside it.
#include "vm/plan/planner.h"

enum {
    LARGEST_INLINED = 512,
    MOST_COPIES = 32,   ///< Of a routine with entries inside, since the stepper searches among them.
    PRODUCT_LENGTH = 7, ///< Two checks with their jumps, Cartesian, a jump, and Multiply.
    PRODUCT_COST = 3    ///< The first check, its jump, and Multiply.
};

/// How a routine's registers and its return appear in the expansion.
typedef struct placement {
    uint32_t site;
    unsigned depth;
    uint16_t base;
    uint16_t result;
    bool is_predicate;
} placement;

static size_t index_of(const ges_planner *planner, const ges_routine *routine) {
    return (size_t)(routine - planner->module->program->routines);
}

void ges_need_routine(ges_planner *planner, const ges_routine *routine) {
    size_t index = index_of(planner, routine);
    if (planner->is_plannable[index] && !planner->is_queued[index]) {
        planner->is_queued[index] = true;
        planner->queue[planner->queued++] = (uint32_t)index;
    }
}

static bool should_inline(ges_planner *planner, const ges_routine *callee, const placement *where) {
    size_t index = index_of(planner, callee);
    size_t size = callee->end - callee->start;
    if (!planner->is_plannable[index] || where->depth == GES_DEEPEST_INLINED || size > LARGEST_INLINED ||
        size > planner->inlining_allowed || planner->copies[index] == MOST_COPIES) {
        return false;
    }
    planner->inlining_allowed -= size;
    bool has_loop = false;
    for (const ges_op *op = planner->module->ops + callee->start; size != 0; size--, op++) {
        has_loop |= ges_op_may_jump(op) && op->jump <= 0;
    }
    planner->copies[index] += has_loop;
    return true;
}

static bool is_operation(const ges_op *op, uint8_t opcode) {
    return op->action == GES_ACTION_OPERATE && op->instruction.opcode == opcode;
}

static bool is_list_check(const ges_op *ops, uint16_t reg, int32_t jump) {
    return is_operation(&ops[0], GES_OP_CHECK_TYPE) && ops[0].instruction.y == GES_TYPE_LIST &&
           ops[0].reads[0] == reg && ops[0].out != reg && ops[1].instruction.opcode == GES_OP_JUMP_IF_FALSE &&
           ops[1].reads[0] == ops[0].out && ops[1].jump == jump;
}

/// Whether these ops choose between Cartesian and Multiply, nothing else jumps among them, and nothing reads the
/// checks.
static bool is_chosen_product(const ges_op *ops, const uint32_t *jumps_in) {
    const ges_op *product = &ops[PRODUCT_LENGTH - 1];
    if (!is_operation(product, GES_OP_MULTIPLY) || !is_list_check(ops, product->reads[0], 5)) {
        return false;
    }
    for (size_t index = 1; index < PRODUCT_LENGTH; index++) {
        if (jumps_in[index] != (index == PRODUCT_LENGTH - 1 ? 2 : 0)) {
            return false;
        }
    }
    return ops[0].out != product->reads[1] && (ops[0].out == product->out || ops[1].takes_first) &&
           is_list_check(ops + 2, product->reads[1], 3) && is_operation(&ops[4], GES_OP_CARTESIAN) &&
           ops[5].action == GES_ACTION_JUMP && ops[5].jump == 2;
}

static void expand_routine(ges_planner *planner, const ges_routine *routine, const placement *where);

static void expand_call(ges_planner *planner, ges_plan_node *call, const placement *where) {
    const ges_op *op = call->op;
    bool is_cast = op->action == GES_ACTION_CAST_CUSTOM;
    ges_plan_site *site = (!is_cast || op->output_count != 0) && should_inline(planner, op->link.callee.routine, where)
                              ? GES_GROW(planner, planner->sites)
                              : NULL;
    if (site == NULL) {
        ges_need_routine(planner, op->link.callee.routine);
        return;
    }
    uint16_t base = (uint16_t)(where->base + planner->module->program->frames[call->address].length);
    *site = (ges_plan_site){where->site, call->address, base};
    placement inner = {(uint32_t)planner->sites.count - 1, where->depth + 1, base, call->out,
                       op->instruction.opcode == GES_OP_CALL && ges_op_has_flag(op, GES_FLAG_PREDICATE)};
    call->action = is_cast ? GES_ACTION_CAST_CUSTOM : GES_ACTION_NOP;
    call->out = GES_NO_CELL;
    expand_routine(planner, op->link.callee.routine, &inner);
}

static void expand_op(ges_planner *planner, const placement *where, uint32_t address, bool is_product) {
    const ges_op *op = &planner->module->ops[address + (is_product ? PRODUCT_LENGTH - 1 : 0)];
    ges_plan_node *node = GES_GROW(planner, planner->nodes);
    if (node == NULL) {
        return;
    }
    *node = (ges_plan_node){.op = op,
                            .address = (uint16_t)address,
                            .base = where->base,
                            .out = op->writes ? (uint16_t)(where->base + op->out) : GES_NO_CELL,
                            .action = op->action,
                            .cost = is_product ? PRODUCT_COST : 1,
                            .is_product = is_product,
                            .site = where->site,
                            .next = ges_op_falls_through(op) ? (uint32_t)planner->nodes.count : GES_PLAN_NONE,
                            .target = GES_PLAN_NONE,
                            .entry = GES_PLAN_NONE};
    if (op->action == GES_ACTION_RETURN && where->depth != 0) {
        node->action = op->read_count == 0   ? GES_ACTION_CONSTANT
                       : where->is_predicate ? GES_ACTION_PREDICATE
                                             : GES_ACTION_MOVE;
        node->out = where->result;
    } else if ((op->action == GES_ACTION_CALL || op->action == GES_ACTION_CAST_CUSTOM) &&
               op->link.callee.routine != NULL) {
        expand_call(planner, node, where);
    }
}

static void expand_routine(ges_planner *planner, const ges_routine *routine, const placement *where) {
    const ges_op *ops = planner->module->ops + routine->start;
    size_t length = routine->end - routine->start;
    uint32_t *nodes = GES_ARENA_NEW(&planner->scratch, uint32_t, 2 * length);
    if (nodes == NULL) {
        planner->gave_up = true;
        return;
    }
    uint32_t *jumps_in = nodes + length;
    for (size_t index = 0; index < length; index++) {
        nodes[index] = GES_PLAN_NONE;
        if (ges_op_may_jump(&ops[index])) {
            jumps_in[index + (size_t)ops[index].jump]++;
        }
    }
    for (size_t index = 0; index < length && !planner->gave_up;) {
        bool is_product = length - index > PRODUCT_LENGTH && is_chosen_product(ops + index, jumps_in + index);
        nodes[index] = (uint32_t)planner->nodes.count;
        expand_op(planner, where, routine->start + (uint32_t)index, is_product);
        index += is_product ? PRODUCT_LENGTH : 1;
    }
    for (size_t index = 0; index < length && !planner->gave_up; index++) {
        if (nodes[index] != GES_PLAN_NONE && ges_op_may_jump(&ops[index])) {
            planner->nodes.items[nodes[index]].target = nodes[index + (size_t)ops[index].jump];
        } else if (ops[index].action == GES_ACTION_RETURN && where->depth != 0) {
            planner->nodes.items[nodes[index]].next = (uint32_t)planner->nodes.count;
        }
    }
}

bool ges_expand(ges_planner *planner) {
    planner->nodes.count = 0;
    expand_routine(planner, &planner->module->program->routines[planner->routine], &(placement){.site = GES_PLAN_NONE});
    return !planner->gave_up;
}
