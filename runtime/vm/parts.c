// Follows a container's parts through a routine and into those that it calls.
#include "vm/parts.h"

enum {
    DEEPEST_SEARCH = 8, ///< In moves, members and calls.
    NO_KEY = UINT16_MAX
};

typedef struct analysis {
    ges_module *module;
    const ges_flow *flows;
    int64_t visits_left;
    unsigned depth;
} analysis;

/// The way from a register to a part: one key, or two.
typedef struct path {
    const ges_op *reader; ///< The op that reads by this key.
    const struct path *then;
} path;

/// A value in a register, from an op on.
typedef struct holder {
    const ges_flow *flow;
    uint32_t start;
    uint16_t reg;
} holder;

/// Whether an op reads a part by a name or position that it has itself.
static bool reads_fixed_part(const ges_op *op) {
    return op->action == GES_ACTION_MEMBER || op->instruction.opcode == GES_OP_INDEX_ACCESS;
}

static bool reads_by_key(const ges_op *op) {
    return reads_fixed_part(op) || op->instruction.opcode == GES_OP_PROPERTY_ACCESS;
}

static bool have_same_name(const ges_op *first, const ges_op *second) {
    return ges_string_equal(ges_string_of(first->link.constant), ges_string_of(second->link.constant));
}

static bool read_same_fixed_part(const ges_op *first, const ges_op *second) {
    return first->action == second->action &&
           (first->action == GES_ACTION_MEMBER ? have_same_name(first, second)
                                               : first->instruction.x == second->instruction.x);
}

static uint32_t floor_of(uint32_t index) {
    return index > GES_FLOW_HORIZON ? index - GES_FLOW_HORIZON : 0;
}

/// Where a callee finds an argument of a call.
static holder parameter_of(const analysis *self, const ges_op *call, unsigned argument) {
    return (holder){&self->flows[call->link.callee.routine - self->module->program->routines], 0, (uint16_t)argument};
}

/// Whether an op may find a way's last key in `reg`. Unless that is a constant, notes which register has it at the
/// holder's start. False if none has, or if another is noted already.
static bool trace_key(analysis *self, holder from, uint32_t index, uint16_t reg, const path *way, uint16_t *key) {
    self->visits_left -= index - from.start;
    ges_origin origin = ges_origin_of(from.flow, index, reg, from.start);
    if (origin.is_written) {
        const ges_op *writer = &from.flow->ops[origin.since - 1];
        const ges_op *reader = (way->then != NULL ? way->then : way)->reader;
        return writer->action == GES_ACTION_CONSTANT && ges_is_string(writer->link.constant) &&
               reader->action == GES_ACTION_MEMBER && have_same_name(writer, reader);
    }
    *key = *key == NO_KEY ? origin.reg : *key;
    // A loop that begins at the start could come round with another key.
    return origin.since == from.start && origin.reg == *key &&
           ges_is_reached_from(from.flow, from.start, 0, from.start - (from.start != 0));
}

static bool is_part_dead(analysis *self, holder from, const path *way, uint16_t *key);

/// Whether an op that reads a holder's register neither sees a part of it nor passes that on to one that does.
static bool overlooks_part(analysis *self, holder from, uint32_t index, const path *way, uint16_t *key) {
    const ges_op *op = &from.flow->ops[index];
    bool is_fixed = reads_fixed_part(way->reader);
    bool is_only_first = op->reads[0] == from.reg && ges_times_read(op, from.reg) == 1;
    holder result = {from.flow, index + 1, op->out};
    uint16_t inner = NO_KEY;
    // Being listed by another read is no use of the register.
    if (reads_by_key(op) && op->reads[0] != from.reg && op->reads[ges_subject_of(op)] != from.reg) {
        return true;
    }
    switch (reads_fixed_part(op) ? GES_ACTION_MEMBER : op->action) {
    case GES_ACTION_UPDATE:
        return way->reader->action == GES_ACTION_MEMBER && is_only_first &&
               ges_shape_find(op->link.layout.shape, ges_text_of(way->reader->link.constant)) >= 0;
    case GES_ACTION_SET_KEY:
        return way->then == NULL && way->reader->instruction.opcode != GES_OP_INDEX_ACCESS && is_only_first &&
               trace_key(self, from, index, op->reads[1], way, key);
    case GES_ACTION_MEMBER:
        if (!is_fixed || !read_same_fixed_part(op, way->reader)) {
            return is_fixed;
        }
        way = way->then;
        break;
    case GES_ACTION_MOVE: break;
    case GES_ACTION_CALL:
        for (unsigned argument = 0; argument < op->list_count; argument++) {
            inner = NO_KEY;
            if (op->list[argument] == from.reg &&
                (!is_part_dead(self, parameter_of(self, op, argument), way, &inner) ||
                 (inner != NO_KEY &&
                  (inner >= op->list_count || !trace_key(self, from, index, op->list[inner], way, key))))) {
                return false;
            }
        }
        return true;
    default: return false;
    }
    return way != NULL && is_part_dead(self, result, way, &inner) &&
           (inner == NO_KEY || (inner != op->out && trace_key(self, from, index, inner, way, key)));
}

static bool search_for_sight(analysis *self, holder from, const path *way, uint16_t *key) {
    const ges_flow *flow = from.flow;
    bool is_reached[GES_FLOW_HORIZON + 1] = {true};
    uint32_t start = from.start;
    for (uint32_t index = start, furthest = start; index <= furthest; index++) {
        if (index - start == GES_FLOW_HORIZON || --self->visits_left < 0) {
            return true;
        }
        if (!is_reached[index - start] || !ges_flow_needs(flow, index, from.reg)) {
            continue;
        }
        const ges_op *op = &flow->ops[index];
        if (ges_times_read(op, from.reg) != 0 && !overlooks_part(self, from, index, way, key)) {
            return true;
        }
        if (ges_op_writes(op, from.reg)) {
            continue;
        }
        uint32_t target = index + (uint32_t)op->jump;
        if (ges_op_may_jump(op) && ges_flow_needs(flow, target, from.reg)) {
            if (target < start || target - start >= GES_FLOW_HORIZON ||
                (target <= index && !is_reached[target - start])) {
                return true;
            }
            is_reached[target - start] = true;
            furthest = target > furthest ? target : furthest;
        }
        if (ges_op_falls_through(op)) {
            is_reached[index + 1 - start] = true;
            furthest += furthest == index;
        }
    }
    return false;
}

/// Whether no op can see a part of a holder's value. If that rests on a computed key being set, `*key` becomes the
/// register that has this key at the holder's start.
static bool is_part_dead(analysis *self, holder from, const path *way, uint16_t *key) {
    self->depth++;
    bool is_dead = from.flow->live != NULL && self->depth <= DEEPEST_SEARCH && !search_for_sight(self, from, way, key);
    self->depth--;
    return is_dead;
}

static bool passes_first_on(const ges_op *op) {
    uint8_t opcode = op->instruction.opcode;
    return op->action == GES_ACTION_MOVE || opcode == GES_OP_DEFAULT || opcode == GES_OP_CAST ||
           opcode == GES_OP_ITERATOR_CREATE_OR_JUMP;
}

/// The op after the one that seems to change a holder's value, or 0 if none does. Only such a value is worth taking.
static uint32_t find_change(analysis *self, holder from, unsigned depth) {
    const ges_flow *flow = from.flow;
    uint32_t end = flow->count - from.start > GES_FLOW_HORIZON ? from.start + GES_FLOW_HORIZON : flow->count;
    uint32_t rejoins = 0;
    for (uint32_t index = from.start; flow->live != NULL && index < end && --self->visits_left >= 0; index++) {
        const ges_op *op = &flow->ops[index];
        if (!ges_flow_needs(flow, index, from.reg)) {
            // Another arm of a choice may lie between the value and its use.
            if (index >= rejoins) {
                return 0;
            }
            continue;
        }
        rejoins = ges_op_may_jump(op) && op->jump > 0 && index + (uint32_t)op->jump > rejoins
                      ? index + (uint32_t)op->jump
                      : rejoins;
        bool is_first = op->read_count != 0 && op->reads[ges_subject_of(op)] == from.reg;
        bool changes = is_first && ges_op_may_reuse(op);
        uint32_t later = is_first && passes_first_on(op) && depth < DEEPEST_SEARCH
                             ? find_change(self, (holder){flow, index + 1, op->out}, depth + 1)
                             : 0;
        if (later != 0) {
            return later;
        }
        for (unsigned argument = 0; op->action == GES_ACTION_CALL && argument < op->list_count; argument++) {
            changes |= op->list[argument] == from.reg && depth < DEEPEST_SEARCH &&
                       find_change(self, parameter_of(self, op, argument), depth + 1) != 0;
        }
        if (changes) {
            return index + 1;
        }
    }
    return 0;
}

/// What a read has found that must hold for it to take its part.
typedef struct terms {
    uint16_t listed[GES_MOST_SHARERS + 1];
    uint16_t count;
    uint16_t key;
} terms;

/// is_part_dead for a register after a read, which leaves the terms as they are if it is not.
static bool is_dead_after(analysis *self, holder after, const path *way, terms *found) {
    uint16_t key = found->key;
    bool is_dead = is_part_dead(self, after, way, &key) && key != after.flow->ops[after.start - 1].out;
    found->key = is_dead ? key : found->key;
    return is_dead;
}

/// A container may also be in registers that it was moved to and, if it was itself just read, in its parent and in
/// registers that read it before. Lists those through which nothing will see the part either.
static void list_sharers(analysis *self, const ges_flow *flow, uint32_t index, const path *way, terms *found) {
    ges_op *op = &flow->ops[index];
    uint16_t container = op->reads[ges_subject_of(op)];
    uint32_t source = index;
    while (source > floor_of(index) && !ges_op_writes(&flow->ops[--source], container)) {
        self->visits_left--;
    }
    const ges_op *maker = &flow->ops[source];
    bool was_read = source != index && reads_by_key(maker) && maker->out == container;
    uint16_t parent = maker->reads[0];
    if (was_read && source + 1 == index && ges_is_reached_from(flow, index, 1, 0) &&
        maker->action == GES_ACTION_MEMBER && parent != container && parent != op->out && parent != op->reads[0] &&
        !is_part_dead(self, (holder){flow, index, parent}, &(path){maker, NULL}, &(uint16_t){NO_KEY}) &&
        is_dead_after(self, (holder){flow, index + 1, parent}, &(path){maker, way}, found)) {
        op->lists_parent = true;
        found->listed[found->count++] = parent;
    }
    for (uint32_t other = index;
         other-- > floor_of(index) && found->count < GES_MOST_SHARERS && --self->visits_left >= 0;) {
        const ges_op *earlier = &flow->ops[other];
        uint16_t reg = earlier->out;
        bool is_new = earlier->action == GES_ACTION_MOVE ? was_read || earlier->reads[0] == container
                                                         : was_read && reads_by_key(earlier);
        is_new = is_new && reg != container && reg != op->out && ges_flow_needs(flow, index + 1, reg);
        for (uint16_t each = 0; each < found->count; each++) {
            is_new &= found->listed[each] != reg;
        }
        if (is_new && is_dead_after(self, (holder){flow, index + 1, reg}, way, found)) {
            found->listed[found->count++] = reg;
        }
    }
}

static bool mark_read(analysis *self, const ges_flow *flow, uint32_t index) {
    ges_op *op = &flow->ops[index];
    uint16_t container = op->reads[ges_subject_of(op)];
    const path way = {op, NULL};
    terms found = {.key = NO_KEY};
    if (op->takes_part ||
        (container != op->out && !is_dead_after(self, (holder){flow, index + 1, container}, &way, &found))) {
        return op->takes_part;
    }
    list_sharers(self, flow, index, &way, &found);
    if (found.key != NO_KEY && (op->action == GES_ACTION_MEMBER || found.key != op->reads[0])) {
        op->lists_key = true;
        found.listed[found.count++] = found.key;
    }
    op->takes_part = true;
    if (found.count != 0) {
        op->list = ges_arena_copy(&self->module->arena, found.listed, found.count, sizeof *op->list);
        op->list_count = op->list != NULL ? found.count : 0;
    }
    return true;
}

// Goes backwards, since a part is worth taking if one of its own parts is taken later.
void ges_mark_parts(ges_module *module, const ges_flow *flows, size_t routine, int64_t visits) {
    analysis self = {module, flows, visits, 0};
    const ges_flow *flow = &flows[routine];
    for (uint32_t index = flow->count; index-- > 0;) {
        ges_op *op = &flow->ops[index];
        bool is_read = reads_by_key(op);
        uint32_t change =
            is_read || op->action == GES_ACTION_NEXT ? find_change(&self, (holder){flow, index + 1, op->out}, 0) : 0;
        if (change == 0 || !is_read) {
            op->takes_part = change != 0;
        } else if (!mark_read(&self, flow, index)) {
            // If the part is read again before it is changed, the last of those reads can take it.
            while (--change > index && --self.visits_left >= 0) {
                const ges_op *later = &flow->ops[change];
                if (later->instruction.opcode == op->instruction.opcode &&
                    (reads_fixed_part(op) ? read_same_fixed_part(op, later) : op->reads[1] == later->reads[1])) {
                    (void)mark_read(&self, flow, change);
                    break;
                }
            }
        }
    }
}
