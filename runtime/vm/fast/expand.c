// Lays a routine out as nodes, with calls to small loop-free callees replaced by their code.
//
// An inlined callee keeps the registers that its frame would have had, so the stepper can take over inside it.
#include "vm/fast/translator.h"

enum {
    DEEPEST_INLINED = 6, ///< Also bounds the recursion here.
    LARGEST_INLINED = 256
};

/// How a routine's registers and its return appear in the expansion.
typedef struct placement {
    const ges_site *site; ///< NULL for the outermost routine.
    uint16_t result;
    bool is_predicate;
} placement;

static ges_callee *callee_of(const ges_translator *translator, const ges_routine *routine) {
    return &translator->callees[routine - translator->module->program->routines];
}

void ges_need_routine(ges_translator *translator, const ges_routine *routine) {
    ges_callee *callee = callee_of(translator, routine);
    if (callee->is_analysed && !callee->needed) {
        callee->needed = true;
        translator->queue[translator->queued++] = routine;
    }
}

/// Finds whether a routine can be inlined whole. A loop or a `parse` would need an entry inside it, which it cannot
/// have.
static const ges_callee *examine(ges_translator *translator, const ges_routine *routine) {
    ges_callee *callee = callee_of(translator, routine);
    if (callee->examined || !callee->is_analysed || routine->call_depth >= DEEPEST_INLINED) {
        return callee;
    }
    callee->examined = true;
    uint32_t size = 0;
    for (uint32_t address = routine->start; address < routine->end; address++) {
        const ges_op *op = &translator->module->ops[address];
        const ges_callee *inner = op->action == GES_ACTION_CALL ? examine(translator, op->link.callee.routine) : NULL;
        size += 1 + (inner != NULL ? inner->inlined_size : 0);
        if (size > LARGEST_INLINED || op->action == GES_ACTION_PARSE || (ges_op_may_jump(op) && op->jump <= 0) ||
            (inner != NULL && inner->inlined_size == 0)) {
            return callee;
        }
    }
    callee->inlined_size = size;
    return callee;
}

static ges_draft *add_draft(ges_translator *translator, const ges_op *op, uint32_t address, const ges_site *site) {
    if (!GES_ARENA_RESERVE(&translator->scratch, translator->drafts, translator->capacity, translator->count + 1)) {
        return NULL;
    }
    ges_draft *draft = &translator->drafts[translator->count++];
    *draft = (ges_draft){.node = {.op = *op, .address = (uint16_t)address, .cost = 1, .site = site}, .folded = -1};
    // Later passes let registers stand in for their copies, and a part must not be taken from under those.
    if (op->takes_part) {
        draft->node.op.takes_part = false;
        draft->node.op.list_count = 0;
    }
    return draft;
}

static uint16_t place(const placement *where, uint16_t reg) {
    const ges_site *site = where->site;
    return site == NULL ? reg : reg < site->argument_count ? site->arguments[reg] : (uint16_t)(site->base + reg);
}

/// Later passes rewrite lists, so each node gets its own.
static const uint16_t *place_list(ges_translator *translator, const placement *where, const uint16_t *list,
                                  unsigned count) {
    uint16_t *placed = count != 0 ? GES_ARENA_NEW(&translator->scratch, uint16_t, count) : NULL;
    for (unsigned index = 0; placed != NULL && index < count; index++) {
        placed[index] = place(where, list[index]);
    }
    return placed;
}

static void place_registers(ges_translator *translator, const placement *where, ges_op *op) {
    op->out = op->writes ? place(where, op->out) : 0;
    for (unsigned index = 0; index < op->read_count; index++) {
        op->reads[index] = place(where, op->reads[index]);
    }
    op->list = place_list(translator, where, op->list, op->list_count);
    op->tags = place_list(translator, where, op->tags, op->tag_count);
    op->outputs = place_list(translator, where, op->outputs, op->output_count);
}

/// Where a callee's arguments are: in the caller's own registers if it only reads them, else where they were staged.
static const uint16_t *find_arguments(ges_translator *translator, size_t call, const ges_routine *routine,
                                      uint32_t base, bool may_borrow) {
    uint32_t count = routine->argument_count;
    uint16_t *arguments = GES_ARENA_NEW(&translator->module->arena, uint16_t, count);
    if (arguments == NULL) {
        return NULL;
    }
    for (uint32_t index = 0; index < count; index++) {
        const ges_op *stage = may_borrow ? &translator->drafts[call - count + index].node.op : NULL;
        bool borrows = stage != NULL && stage->action == GES_ACTION_MOVE && stage->out == base + index;
        arguments[index] = borrows ? stage->reads[0] : (uint16_t)(base + index);
    }
    for (uint32_t address = routine->start; address < routine->end; address++) {
        const ges_op *op = &translator->module->ops[address];
        if (op->writes && op->out < count) {
            arguments[op->out] = (uint16_t)(base + op->out);
        }
        for (unsigned index = 0; index < op->output_count; index++) {
            if (op->outputs[index] < count) {
                arguments[op->outputs[index]] = (uint16_t)(base + op->outputs[index]);
            }
        }
    }
    return arguments;
}

/// Whether a call's arguments were staged by the instructions just before it, with no jump in between.
static bool is_staged_in_line(const ges_translator *translator, uint32_t address, uint32_t count,
                              const uint32_t *jumps_in) {
    for (uint32_t back = 0; back < count; back++) {
        const ges_instruction *before = &translator->module->ops[address - back - 1].instruction;
        if (*(jumps_in - back) != 0 || (ges_opcode_info_of(before->opcode)->traits & GES_TRAIT_STAGES) == 0) {
            return false;
        }
    }
    return true;
}

static bool expand_routine(ges_translator *translator, const ges_routine *routine, const placement *where,
                           bool inline_calls);

/// Inlines the call that is the last node.
static bool inline_call(ges_translator *translator, const placement *where, bool staged_in_line) {
    size_t call = translator->count - 1;
    ges_node *node = &translator->drafts[call].node;
    const ges_routine *routine = node->op.link.callee.routine;
    ges_site *site = GES_ARENA_NEW(&translator->module->arena, ges_site, 1);
    if (site == NULL) {
        return false;
    }
    uint32_t base =
        (where->site != NULL ? where->site->base : 0) + translator->module->program->frames[node->address].length;
    *site = (ges_site){node->address, base, find_arguments(translator, call, routine, base, staged_in_line),
                       routine->argument_count, where->site};
    placement inner = {site, node->op.out,
                       node->op.instruction.opcode == GES_OP_CALL && ges_op_has_flag(&node->op, GES_FLAG_PREDICATE)};
    node->op = (ges_op){.action = GES_ACTION_NOP};
    return site->arguments != NULL && expand_routine(translator, routine, &inner, true);
}

/// An inner call is always inlined, since the size that its caller was charged for includes it.
static bool should_inline(ges_translator *translator, const ges_op *call, const placement *where) {
    uint32_t size = examine(translator, call->link.callee.routine)->inlined_size;
    if (where->site != NULL) {
        GES_ASSERT(size != 0);
        return true;
    }
    if (size == 0 || size > translator->inlining_allowed) {
        return false;
    }
    translator->inlining_allowed -= size;
    return true;
}

/// Turns the last node, a return, into a move to the caller's register and a jump past the callee's end.
static bool inline_return(ges_translator *translator, const placement *where, bool is_last) {
    ges_node node = translator->drafts[translator->count - 1].node;
    ges_op *op = &translator->drafts[translator->count - 1].node.op;
    op->action = op->read_count == 0   ? GES_ACTION_CONSTANT
                 : where->is_predicate ? GES_ACTION_PREDICATE
                                       : GES_ACTION_MOVE;
    op->link.constant = GES_NOTHING;
    op->writes = true;
    op->out = where->result;
    if (is_last) {
        return true;
    }
    ges_op jump = {.action = GES_ACTION_JUMP};
    ges_draft *draft = add_draft(translator, &jump, node.address, node.site);
    if (draft != NULL) {
        draft->node.cost = 0;
    }
    return draft != NULL;
}

/// `jumps_in` counts the jumps to this instruction, and is NULL if no call is to be inlined.
static bool expand_instruction(ges_translator *translator, const ges_routine *routine, const placement *where,
                               uint32_t address, const uint32_t *jumps_in) {
    const ges_op *op = &translator->module->ops[address];
    ges_draft *draft = add_draft(translator, op, address, where->site);
    if (draft == NULL) {
        return false;
    }
    place_registers(translator, where, &draft->node.op);
    if (translator->scratch.failed) {
        return false;
    }
    if (op->action == GES_ACTION_RETURN && where->site != NULL) {
        return inline_return(translator, where, address + 1 == routine->end);
    }
    if (jumps_in == NULL || (op->action != GES_ACTION_CALL && op->action != GES_ACTION_CAST_CUSTOM)) {
        return true;
    }
    if (op->action == GES_ACTION_CALL && should_inline(translator, op, where)) {
        return inline_call(translator, where,
                           op->list_count <= address - routine->start &&
                               is_staged_in_line(translator, address, op->list_count, jumps_in));
    }
    if (op->link.callee.routine != NULL) {
        ges_need_routine(translator, op->link.callee.routine);
    }
    return true;
}

enum {
    PRODUCT_LENGTH = 7, ///< Two checks with their jumps, Cartesian, a jump, and Multiply.
    PRODUCT_COST = 3    ///< The first check, its jump, and Multiply.
};

static bool is_list_check(const ges_op *ops, uint16_t reg, int32_t jump) {
    return ges_is_operation(&ops[0], GES_OP_CHECK_TYPE) && ops[0].instruction.y == GES_TYPE_LIST &&
           ops[0].reads[0] == reg && ops[0].out != reg && ops[1].instruction.opcode == GES_OP_JUMP_IF_FALSE &&
           ops[1].reads[0] == ops[0].out && ops[1].takes_first && ops[1].jump == jump;
}

/// Whether these ops choose between Cartesian and Multiply, and nothing else jumps among them.
static bool is_chosen_product(const ges_op *ops, const uint32_t *jumps_in) {
    const ges_op *product = &ops[PRODUCT_LENGTH - 1];
    for (size_t index = 1; index < PRODUCT_LENGTH; index++) {
        if (jumps_in[index] != (index == PRODUCT_LENGTH - 1 ? 2 : 0)) {
            return false;
        }
    }
    return ges_is_operation(product, GES_OP_MULTIPLY) && is_list_check(ops, product->reads[0], 5) &&
           is_list_check(ops + 2, product->reads[1], 3) && ges_is_operation(&ops[4], GES_OP_CARTESIAN) &&
           ops[4].out == product->out && ops[4].reads[0] == product->reads[0] && ops[4].reads[1] == product->reads[1] &&
           ops[5].action == GES_ACTION_JUMP && ops[5].jump == 2;
}

static bool expand_product(ges_translator *translator, const placement *where, uint32_t address) {
    ges_draft *draft =
        add_draft(translator, &translator->module->ops[address + PRODUCT_LENGTH - 1], address, where->site);
    if (draft != NULL) {
        place_registers(translator, where, &draft->node.op);
        draft->node.cost = PRODUCT_COST;
        draft->node.is_product = true;
    }
    return draft != NULL;
}

static bool expand_routine(ges_translator *translator, const ges_routine *routine, const placement *where,
                           bool inline_calls) {
    const ges_op *ops = translator->module->ops + routine->start;
    size_t length = routine->end - routine->start;
    size_t *nodes = GES_ARENA_NEW(&translator->scratch, size_t, length + 1);
    uint32_t *jumps_in = GES_ARENA_NEW(&translator->scratch, uint32_t, length);
    if (translator->scratch.failed) {
        return false;
    }
    for (size_t index = 0; index < length; index++) {
        if (ges_op_may_jump(&ops[index])) {
            jumps_in[index + (size_t)ops[index].jump]++;
        }
    }
    for (size_t index = 0; index < length; index++) {
        uint32_t address = routine->start + (uint32_t)index;
        nodes[index] = translator->count;
        bool is_product =
            inline_calls && length - index > PRODUCT_LENGTH && is_chosen_product(ops + index, jumps_in + index);
        if (is_product
                ? !expand_product(translator, where, address)
                : !expand_instruction(translator, routine, where, address, inline_calls ? jumps_in + index : NULL)) {
            return false;
        }
        for (size_t rest = is_product ? PRODUCT_LENGTH - 1 : 0; rest > 0; rest--) {
            nodes[++index] = SIZE_MAX;
        }
    }
    // Jumps still count instructions, and must now count nodes.
    nodes[length] = translator->count;
    for (size_t index = 0; index < length; index++) {
        size_t node = nodes[index];
        if (node == SIZE_MAX) {
            continue;
        }
        if (ges_op_may_jump(&ops[index])) {
            translator->drafts[node].node.op.jump = (int32_t)nodes[index + (size_t)ops[index].jump] - (int32_t)node;
        } else if (ops[index].action == GES_ACTION_RETURN && nodes[index + 1] == node + 2) {
            translator->drafts[node + 1].node.op.jump = (int32_t)(nodes[length] - node - 1);
        }
    }
    return true;
}

/// Entries are where the stepper can hand back: the start, the heads of loops, and after whatever may leave.
static void mark_blocks(ges_translator *translator) {
    ges_draft *drafts = translator->drafts;
    uint32_t cost = 0;
    drafts[0].starts_block = drafts[0].is_entry = true;
    for (size_t index = translator->count; index-- > 0;) {
        const ges_op *op = &drafts[index].node.op;
        drafts[index].node.cost_after = cost;
        cost += drafts[index].node.cost;
        if (ges_op_may_jump(op)) {
            drafts[index + (size_t)op->jump].starts_block = true;
            drafts[index + (size_t)op->jump].is_entry |= op->jump <= 0;
        }
        bool may_exit = ges_op_may_change_frame(op);
        if ((may_exit || ges_op_may_jump(op)) && index + 1 < translator->count) {
            drafts[index + 1].starts_block = true;
            drafts[index + 1].is_entry |= may_exit && ges_op_falls_through(op) && drafts[index].node.site == NULL;
        }
    }
}

bool ges_expand(ges_translator *translator, bool inline_calls) {
    const ges_routine *routine = translator->routine;
    placement outermost = {0};
    if (!GES_ARENA_RESERVE(&translator->scratch, translator->drafts, translator->capacity,
                           routine->end - routine->start) ||
        !expand_routine(translator, routine, &outermost, inline_calls)) {
        return false;
    }
    mark_blocks(translator);
    return true;
}
