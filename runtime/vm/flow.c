// Liveness, and the origins of values.
#include "vm/flow.h"

/// Compiled code settles in about as many rounds as its loops are deep, which the language keeps to 32.
enum {
    MOST_ROUNDS = 48
};

/// The bits that these registers have in one word of a set.
static uint64_t bits_of(const uint16_t *registers, unsigned count, uint32_t word) {
    uint64_t bits = 0;
    for (unsigned index = 0; index < count; index++) {
        bits |= (uint64_t)(registers[index] / 64 == word) << (registers[index] % 64);
    }
    return bits;
}

/// Returns whether the head of a loop changed, which calls for another round.
static bool sweep(ges_flow *flow) {
    bool changed = false;
    ptrdiff_t words = (ptrdiff_t)flow->words;
    for (uint32_t index = flow->count; index-- > 0;) {
        const ges_op *op = &flow->ops[index];
        uint64_t *before = flow->live + (size_t)index * flow->words;
        for (uint32_t word = 0; word < flow->words; word++, before++) {
            uint64_t live =
                (ges_op_falls_through(op) ? before[words] : 0) | (ges_op_may_jump(op) ? before[op->jump * words] : 0);
            live &= ~bits_of(&op->out, op->writes, word);
            if ((op->output_count | op->list_count | op->tag_count) != 0) {
                live &= ~bits_of(op->outputs, op->output_count, word);
                live |= bits_of(op->list, op->list_count, word) | bits_of(op->tags, op->tag_count, word);
            }
            live |= bits_of(op->reads, op->read_count, word);
            changed |= *before != live && !ges_is_reached_from(flow, index, 0, index - (index != 0));
            *before = live;
        }
    }
    return changed;
}

bool ges_trace_flow(ges_flow *flow) {
    memset(flow->live, 0, ((size_t)flow->count + 1) * flow->words * sizeof *flow->live);
    for (uint32_t index = 0; index < flow->count; index++) {
        flow->arrivals[index] = (ges_arrivals){UINT32_MAX, 0};
    }
    for (uint32_t index = 0; index < flow->count; index++) {
        if (ges_op_may_jump(&flow->ops[index])) {
            ges_arrivals *arrivals = &flow->arrivals[index + (uint32_t)flow->ops[index].jump];
            *arrivals = (ges_arrivals){arrivals->first < index ? arrivals->first : index, index};
        }
    }
    int round = 0;
    while (round < MOST_ROUNDS && sweep(flow)) {
        round++;
    }
    return round < MOST_ROUNDS;
}

static unsigned times_in(const uint16_t *registers, unsigned count, unsigned reg) {
    unsigned times = 0;
    for (unsigned index = 0; index < count; index++) {
        times += registers[index] == reg;
    }
    return times;
}

unsigned ges_times_read(const ges_op *op, unsigned reg) {
    return times_in(op->reads, op->read_count, reg) + times_in(op->list, op->list_count, reg) +
           times_in(op->tags, op->tag_count, reg);
}

bool ges_op_writes(const ges_op *op, unsigned reg) {
    return (op->writes && op->out == reg) || times_in(op->outputs, op->output_count, reg) != 0;
}

bool ges_flow_outlives(const ges_flow *flow, uint32_t index, unsigned reg) {
    const ges_op *op = &flow->ops[index];
    return !(op->writes && op->out == reg) &&
           ((ges_op_falls_through(op) && ges_flow_needs(flow, index + 1, reg)) ||
            (ges_op_may_jump(op) && ges_flow_needs(flow, index + (uint32_t)op->jump, reg)));
}

ges_origin ges_origin_of(const ges_flow *flow, uint32_t index, uint16_t reg, uint32_t floor) {
    uint32_t first_jump = UINT32_MAX;
    for (uint32_t reader = index; index > floor && ges_is_reached_from(flow, index, 0, reader - 1); index--) {
        first_jump = flow->arrivals[index].first < first_jump ? flow->arrivals[index].first : first_jump;
        const ges_op *op = &flow->ops[index - 1];
        if (ges_op_writes(op, reg)) {
            if ((op->action != GES_ACTION_MOVE && op->action != GES_ACTION_ONLY_ITEM) || first_jump < index) {
                return (ges_origin){index, reg, first_jump >= index};
            }
            reg = op->reads[0];
            reader = index - 1;
            first_jump = UINT32_MAX;
        }
    }
    return (ges_origin){index, reg, false};
}
