// Last uses of registers, and of the parts of what they hold.
#include "vm/ownership.h"

#include "vm/flow.h"

enum {
    MOST_REGISTERS = 1024,
    MOST_OPERANDS_PER_OP = 32,
    VISITS_PER_OP = 64,
    VISITS_FOR_ANY_ROUTINE = 4096
};

typedef struct analysis {
    ges_flow flow;
    ges_arena *arena; ///< The module's.
    int64_t visits_left;
} analysis;

/// The way from a register to a part: one key, or two.
typedef struct path {
    uint32_t read; ///< The op that reads by this key.
    const struct path *then;
} path;

static bool reads_by_key(const ges_op *op) {
    return op->action == GES_ACTION_MEMBER ||
           (op->action == GES_ACTION_OPERATE && op->instruction.opcode == GES_OP_PROPERTY_ACCESS);
}

static uint32_t floor_of(uint32_t index) {
    return index > GES_FLOW_HORIZON ? index - GES_FLOW_HORIZON : 0;
}

/// Whether the op at `index` sets the key that an earlier one reads, in its first operand.
static bool replaces_part(analysis *self, uint32_t index, uint32_t read) {
    const ges_op *op = &self->flow.ops[index];
    const ges_op *reader = &self->flow.ops[read];
    if (reader->action == GES_ACTION_MEMBER) {
        return op->action == GES_ACTION_UPDATE &&
               ges_shape_find(op->link.layout.shape, ges_text_of(reader->link.constant)) >= 0;
    }
    if (op->action != GES_ACTION_SET_KEY) {
        return false;
    }
    self->visits_left -= GES_FLOW_HORIZON;
    ges_origin got = ges_origin_of(&self->flow, read, reader->reads[0], floor_of(read));
    ges_origin set = ges_origin_of(&self->flow, index, op->reads[1], floor_of(read));
    return got.since == set.since && got.reg == set.reg;
}

static bool is_part_dead(analysis *self, uint32_t after, uint16_t reg, const path *way);

/// Whether an op that reads a register neither sees a part of it nor passes that on.
static bool overlooks_part(analysis *self, uint32_t index, uint16_t reg, const path *way) {
    const ges_op *op = &self->flow.ops[index];
    const ges_op *reader = &self->flow.ops[way->read];
    if (op->action != GES_ACTION_MEMBER) {
        return op->reads[0] == reg && ges_times_read(op, reg) == 1 && replaces_part(self, index, way->read);
    }
    // Being listed by another read is no use of the register.
    return op->reads[0] != reg ||
           (reader->action == GES_ACTION_MEMBER &&
            (!ges_string_equal(ges_string_of(op->link.constant), ges_string_of(reader->link.constant)) ||
             (way->then != NULL && is_part_dead(self, index, op->out, way->then))));
}

/// Whether no op after one can see a part of the value that a register then has.
static bool is_part_dead(analysis *self, uint32_t after, uint16_t reg, const path *way) {
    const ges_flow *flow = &self->flow;
    bool is_reached[GES_FLOW_HORIZON + 1] = {true};
    uint32_t start = after + 1;
    for (uint32_t index = start, furthest = start; index <= furthest; index++) {
        if (index - start == GES_FLOW_HORIZON || --self->visits_left < 0) {
            return false;
        }
        if (!is_reached[index - start] || !ges_flow_needs(flow, index, reg)) {
            continue;
        }
        const ges_op *op = &flow->ops[index];
        if (ges_times_read(op, reg) != 0 && !overlooks_part(self, index, reg, way)) {
            return false;
        }
        if (ges_op_writes(op, reg)) {
            continue;
        }
        uint32_t target = index + (uint32_t)op->jump;
        if (ges_op_may_jump(op) && ges_flow_needs(flow, target, reg)) {
            if (target < start || target - start >= GES_FLOW_HORIZON ||
                (target <= index && !is_reached[target - start])) {
                return false;
            }
            is_reached[target - start] = true;
            furthest = target > furthest ? target : furthest;
        }
        if (ges_op_falls_through(op)) {
            is_reached[index + 1 - start] = true;
            furthest += furthest == index;
        }
    }
    return true;
}

static bool passes_first_on(const ges_op *op) {
    uint8_t opcode = op->instruction.opcode;
    return op->action == GES_ACTION_MOVE || opcode == GES_OP_DEFAULT || opcode == GES_OP_CAST ||
           opcode == GES_OP_ITERATOR_CREATE_OR_JUMP;
}

/// Whether an op's result seems to be on its way to a change. Only then is it worth taking.
static bool may_be_changed(analysis *self, uint32_t index) {
    const ges_flow *flow = &self->flow;
    uint16_t reg = flow->ops[index].out;
    uint32_t end = flow->count - index > GES_FLOW_HORIZON ? index + GES_FLOW_HORIZON : flow->count;
    uint32_t rejoins = 0;
    while (++index < end && --self->visits_left >= 0) {
        const ges_op *op = &flow->ops[index];
        if (!ges_flow_needs(flow, index, reg)) {
            // Another arm of a choice may lie between the result and its use.
            if (index >= rejoins) {
                return false;
            }
            continue;
        }
        rejoins = ges_op_may_jump(op) && op->jump > 0 && index + (uint32_t)op->jump > rejoins
                      ? index + (uint32_t)op->jump
                      : rejoins;
        bool is_first = op->read_count != 0 && op->reads[ges_subject_of(op)] == reg;
        if (op->action == GES_ACTION_CALL ? ges_times_read(op, reg) != 0 : is_first && ges_op_may_reuse(op)) {
            return true;
        }
        reg = is_first && op->takes_first && passes_first_on(op) ? op->out : reg;
    }
    return false;
}

/// A container that was itself just read may also be in its parent, and in registers that read it before. Lists those
/// through which nothing will see the part either.
static void list_sharers(analysis *self, uint32_t index, const path *way) {
    const ges_flow *flow = &self->flow;
    ges_op *op = &flow->ops[index];
    uint16_t container = op->reads[ges_subject_of(op)];
    uint16_t found[GES_MOST_SHARERS];
    uint16_t count = 0;
    uint32_t source = index;
    while (source > floor_of(index) && !ges_op_writes(&flow->ops[--source], container)) {
        self->visits_left--;
    }
    const ges_op *maker = &flow->ops[source];
    if (source == index || !reads_by_key(maker) || maker->out != container) {
        return;
    }
    if (source + 1 == index && ges_is_reached_from(flow, index, 1, 0) && maker->action == GES_ACTION_MEMBER &&
        maker->reads[0] != container && maker->reads[0] != op->out &&
        !is_part_dead(self, source, maker->reads[0], &(path){source, NULL}) &&
        is_part_dead(self, index, maker->reads[0], &(path){source, way}) && maker->reads[0] != op->reads[0]) {
        op->lists_parent = true;
        found[count++] = maker->reads[0];
    }
    for (uint32_t other = source; other-- > floor_of(index) && count < GES_MOST_SHARERS && --self->visits_left >= 0;) {
        uint16_t reg = flow->ops[other].out;
        bool is_new = reads_by_key(&flow->ops[other]) && reg != container && reg != op->out &&
                      ges_flow_needs(flow, index + 1, reg);
        for (uint16_t each = 0; each < count; each++) {
            is_new &= found[each] != reg;
        }
        if (is_new && is_part_dead(self, index, reg, way)) {
            found[count++] = reg;
        }
    }
    uint16_t *list = count != 0 ? GES_ARENA_NEW(self->arena, uint16_t, count) : NULL;
    if (list != NULL) {
        op->list = memcpy(list, found, count * sizeof *list);
        op->list_count = count;
    }
}

/// Goes backwards, since a part is worth taking if one of its own parts is taken later.
static void mark_parts(analysis *self) {
    for (uint32_t index = self->flow.count; index-- > 0;) {
        ges_op *op = &self->flow.ops[index];
        if (op->action == GES_ACTION_NEXT) {
            op->takes_part = may_be_changed(self, index);
        } else if (reads_by_key(op) && may_be_changed(self, index)) {
            uint16_t container = op->reads[ges_subject_of(op)];
            const path way = {index, NULL};
            op->takes_part = container == op->out || is_part_dead(self, index, container, &way);
            if (op->takes_part) {
                list_sharers(self, index, &way);
            }
        }
    }
}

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
static void analyse(ges_module *module, const ges_routine *routine, bool fuses, ges_arena *scratch) {
    uint32_t count = routine->end - routine->start;
    ges_op *ops = module->ops + routine->start;
    analysis self = {{ops, count, routine->registers / 64U + 1, NULL, NULL},
                     &module->arena,
                     (int64_t)count * VISITS_PER_OP + VISITS_FOR_ANY_ROUTINE};
    ges_flow *flow = &self.flow;
    if (!is_worth_analysing(flow, routine)) {
        return;
    }
    flow->live = GES_ARENA_NEW(scratch, uint64_t, ((size_t)count + 1) * flow->words);
    flow->arrivals = GES_ARENA_NEW(scratch, ges_arrivals, count);
    ges_op *copy = fuses ? NULL : GES_ARENA_NEW(scratch, ges_op, count);
    if (scratch->failed || !ges_trace_flow(flow)) {
        return;
    }
    mark_last_uses(flow, routine->registers);
    flow->ops = copy != NULL ? memcpy(copy, ops, count * sizeof *ops) : ops;
    if (ges_fuse_updates(flow)) {
        // Fusing only takes loops away, so this settles too.
        (void)ges_trace_flow(flow);
        mark_last_uses(flow, routine->registers);
    }
    mark_parts(&self);
    for (uint32_t index = 0; copy != NULL && index < count; index++) {
        if (copy[index].takes_part) {
            copy[index].dead = ops[index].dead;
            copy[index].takes_first = ops[index].takes_first;
            ops[index] = copy[index];
        }
    }
}

bool ges_find_ownership(ges_module *module, bool fuses) {
    bool failed = false;
    for (size_t index = 0; index < module->program->routine_count && !failed; index++) {
        ges_arena scratch = {.allocator = module->heap->allocator};
        analyse(module, &module->program->routines[index], fuses, &scratch);
        failed = scratch.failed || module->arena.failed;
        ges_arena_release(&scratch);
    }
    return !failed;
}
