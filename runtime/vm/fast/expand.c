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
    uint32_t base;
    const uint16_t *arguments; ///< Where each argument is read from.
    uint32_t argument_count;
    uint16_t result;
    bool is_predicate;
} placement;

static ges_callee *callee_of(const ges_translator *translator, const ges_routine *routine) {
    return &translator->callees[routine - translator->module->program->routines];
}

static const ges_callee *examine(ges_translator *translator, const ges_routine *routine) {
    ges_callee *callee = callee_of(translator, routine);
    if (callee->examined || routine->call_depth >= DEEPEST_INLINED) {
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
        callee->may_exit |= op->action == GES_ACTION_CAST_CUSTOM || (inner != NULL && inner->may_exit);
    }
    callee->inlined_size = size;
    return callee;
}

static ges_draft *add_draft(ges_translator *translator, const ges_op *op, uint32_t address, const ges_site *site) {
    if (!GES_ARENA_RESERVE(&translator->scratch, translator->drafts, translator->capacity, translator->count + 1)) {
        return NULL;
    }
    ges_draft *draft = &translator->drafts[translator->count++];
    *draft = (ges_draft){.node = {*op, address, 0, site}, .counts = true, .folded = -1};
    return draft;
}

static uint16_t place(const placement *where, uint16_t reg) {
    return reg < where->argument_count ? where->arguments[reg] : (uint16_t)(where->base + reg);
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
    uint16_t *arguments = GES_ARENA_NEW(&translator->scratch, uint16_t, count);
    if (arguments == NULL) {
        return NULL;
    }
    may_borrow = may_borrow && !callee_of(translator, routine)->may_exit;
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
                              const bool *is_target) {
    for (uint32_t back = 0; back < count; back++) {
        const ges_instruction *before = &translator->module->ops[address - back - 1].instruction;
        if (*(is_target - back) || (ges_opcode_info_of(before->opcode)->traits & GES_TRAIT_STAGES) == 0) {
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
    *site =
        (ges_site){node->address, where->base + translator->module->program->frames[node->address].length, where->site};
    placement inner = {site,
                       site->base,
                       find_arguments(translator, call, routine, site->base, staged_in_line),
                       routine->argument_count,
                       node->op.out,
                       node->op.instruction.opcode == GES_OP_CALL && ges_op_has_flag(&node->op, GES_FLAG_PREDICATE)};
    node->op = (ges_op){.action = GES_ACTION_NOP};
    return inner.arguments != NULL && expand_routine(translator, routine, &inner, true);
}

static bool should_inline(ges_translator *translator, const ges_op *call, const placement *where) {
    uint32_t size = examine(translator, call->link.callee.routine)->inlined_size;
    if (where->site != NULL) {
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
        draft->counts = false;
    }
    return draft != NULL;
}

static bool expand_instruction(ges_translator *translator, const ges_routine *routine, const placement *where,
                               uint32_t address, const bool *is_target) {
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
    if (is_target == NULL || (op->action != GES_ACTION_CALL && op->action != GES_ACTION_CAST_CUSTOM)) {
        return true;
    }
    if (op->action == GES_ACTION_CALL && should_inline(translator, op, where)) {
        return inline_call(translator, where,
                           op->list_count <= address - routine->start &&
                               is_staged_in_line(translator, address, op->list_count, is_target));
    }
    if (op->link.callee.routine != NULL) {
        callee_of(translator, op->link.callee.routine)->needed = true;
    }
    return true;
}

static bool expand_routine(ges_translator *translator, const ges_routine *routine, const placement *where,
                           bool inline_calls) {
    const ges_op *ops = translator->module->ops + routine->start;
    size_t length = routine->end - routine->start;
    size_t *nodes = GES_ARENA_NEW(&translator->scratch, size_t, length + 1);
    bool *is_target = GES_ARENA_NEW(&translator->scratch, bool, length);
    if (translator->scratch.failed) {
        return false;
    }
    for (size_t index = 0; index < length; index++) {
        if (ges_op_may_jump(&ops[index])) {
            is_target[index + (size_t)ops[index].jump] = true;
        }
    }
    for (size_t index = 0; index < length; index++) {
        nodes[index] = translator->count;
        if (!expand_instruction(translator, routine, where, routine->start + (uint32_t)index,
                                inline_calls ? is_target + index : NULL)) {
            return false;
        }
    }
    nodes[length] = translator->count;
    for (size_t index = 0; index < length; index++) {
        size_t node = nodes[index];
        if (ges_op_may_jump(&ops[index])) {
            translator->drafts[node].node.op.jump = (int32_t)nodes[index + (size_t)ops[index].jump] - (int32_t)node;
        } else if (ops[index].action == GES_ACTION_RETURN && nodes[index + 1] == node + 2) {
            translator->drafts[node + 1].node.op.jump = (int32_t)(nodes[length] - node - 1);
        }
    }
    return true;
}

static void mark_blocks(ges_translator *translator) {
    ges_draft *drafts = translator->drafts;
    uint32_t cost = 0;
    drafts[0].starts_block = drafts[0].is_entry = true;
    for (size_t index = translator->count; index-- > 0;) {
        const ges_op *op = &drafts[index].node.op;
        drafts[index].node.cost_after = cost;
        cost += drafts[index].counts;
        if (ges_op_may_jump(op)) {
            drafts[index + (size_t)op->jump].starts_block = true;
            drafts[index + (size_t)op->jump].is_entry |= op->jump <= 0;
        }
        bool may_exit = op->action >= GES_ACTION_CALL;
        drafts[index].starts_block |= may_exit && op->action != GES_ACTION_RETURN;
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
