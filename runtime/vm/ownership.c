// Finds the last uses of registers, and takes each routine through fuse.c and parts.c.
#include "vm/ownership.h"

#include "vm/parts.h"

enum {
    MOST_REGISTERS = 1024,
    MOST_OPERANDS_PER_OP = 32,
    VISITS_PER_OP = 64,
    VISITS_FOR_ANY_ROUTINE = 4096
};

static void mark_last_uses(const ges_flow *flow, uint32_t registers) {
    uint64_t existing = registers < 64 ? (UINT64_C(1) << registers) - 1 : UINT64_MAX;
    for (uint32_t index = 0; index < flow->count; index++) {
        ges_op *op = &flow->ops[index];
        op->takes_first = op->read_count != 0 && !ges_flow_outlives(flow, index, op->reads[0]);
        if (op->tag_count == 0) {
            op->dead = existing & ~flow->live[(size_t)index * flow->words];
        }
    }
}

/// Many instructions can share one long list, which would be read again for each.
static bool is_worth_analysing(const ges_flow *flow, const ges_routine *routine) {
    uint64_t operands = 0;
    for (const ges_op *op = flow->ops; op != flow->ops + flow->count; op++) {
        operands += (uint64_t)op->list_count + op->tag_count + op->output_count;
    }
    return routine->registers <= MOST_REGISTERS && operands <= (uint64_t)flow->count * MOST_OPERANDS_PER_OP;
}

/// Parts are found in the fused ops even if those are not to run, since only they show which keys get replaced.
static void analyse(ges_module *module, ges_flow *flows, size_t number, bool fuses, ges_arena *scratch) {
    const ges_routine *routine = &module->program->routines[number];
    uint32_t count = routine->end - routine->start;
    ges_op *ops = module->ops + routine->start;
    ges_flow *flow = &flows[number];
    *flow = (ges_flow){ops, count, routine->registers / 64U + 1, NULL, NULL};
    if (!is_worth_analysing(flow, routine)) {
        return;
    }
    flow->live = GES_ARENA_NEW(scratch, uint64_t, ((size_t)count + 1) * flow->words);
    flow->arrivals = GES_ARENA_NEW(scratch, ges_arrivals, count);
    ges_op *copy = fuses ? NULL : GES_ARENA_NEW(scratch, ges_op, count);
    if (scratch->failed || !ges_trace_flow(flow)) {
        flow->live = NULL;
        return;
    }
    mark_last_uses(flow, routine->registers);
    flow->ops = copy != NULL ? memcpy(copy, ops, count * sizeof *ops) : ops;
    if (ges_fuse_updates(flow)) {
        // Fusing only takes loops away, so this settles too.
        (void)ges_trace_flow(flow);
        mark_last_uses(flow, routine->registers);
    }
    ges_mark_parts(module, flows, number, (int64_t)count * VISITS_PER_OP + VISITS_FOR_ANY_ROUTINE);
    for (uint32_t index = 0; copy != NULL && index < count; index++) {
        if (copy[index].takes_part) {
            copy[index].dead = ops[index].dead;
            copy[index].takes_first = ops[index].takes_first;
            ops[index] = copy[index];
        }
    }
}

bool ges_find_ownership(ges_module *module, bool fuses) {
    size_t count = module->program->routine_count;
    ges_arena scratch = {.allocator = module->heap->allocator};
    ges_flow *flows = GES_ARENA_NEW(&scratch, ges_flow, count);
    // Callees go first. The routines of each call depth are chained by their numbers plus one.
    uint32_t *firsts = GES_ARENA_NEW(&scratch, uint32_t, 2 * count);
    for (size_t index = 0; index < count && !scratch.failed; index++) {
        uint32_t depth = module->program->routines[index].call_depth;
        GES_ASSERT(depth < count);
        firsts[count + index] = firsts[depth];
        firsts[depth] = (uint32_t)index + 1;
    }
    for (size_t depth = 0; depth < count && !scratch.failed; depth++) {
        for (uint32_t next = firsts[depth]; next != 0 && !scratch.failed; next = firsts[count + next - 1]) {
            analyse(module, flows, next - 1, fuses, &scratch);
        }
    }
    bool failed = scratch.failed || module->arena.failed;
    ges_arena_release(&scratch);
    return !failed;
}
