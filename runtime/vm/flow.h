// How values move through one routine's ops: which registers are still to be read, and where their values came from.
#ifndef GES_VM_FLOW_H
#define GES_VM_FLOW_H

#include "vm/module.h"

/// No search looks at more ops than this, which keeps loading linear.
#define GES_FLOW_HORIZON 128U

/// The first and last of the ops that jump to one. If none does, `first` is greater than `last`.
typedef struct ges_arrivals {
    uint32_t first;
    uint32_t last;
} ges_arrivals;

typedef struct ges_flow {
    ges_op *ops;
    uint32_t count;
    uint32_t words;         ///< In each set of registers.
    uint64_t *live;         ///< For each op and the end, the registers whose values it or a later one may read.
    ges_arrivals *arrivals; ///< For each op.
} ges_flow;

/// Fills `live` and `arrivals`. False if the loops are too tangled to be worth it.
bool ges_trace_flow(ges_flow *flow);

GES_INLINE bool ges_flow_needs(const ges_flow *flow, uint32_t index, unsigned reg) {
    return (flow->live[(size_t)index * flow->words + reg / 64] >> (reg % 64) & 1) != 0;
}

/// Whether the value that a register has before an op may be read after it.
bool ges_flow_outlives(const ges_flow *flow, uint32_t index, unsigned reg);

/// Whether all jumps to an op come from `first` to `last`. None does, if that range is empty.
GES_INLINE bool ges_is_reached_from(const ges_flow *flow, uint32_t index, uint32_t first, uint32_t last) {
    ges_arrivals arrivals = flow->arrivals[index];
    return arrivals.first > arrivals.last || (arrivals.first >= first && arrivals.last <= last);
}

/// How many of an op's operands a register is.
unsigned ges_times_read(const ges_op *op, unsigned reg);
bool ges_op_writes(const ges_op *op, unsigned reg);

/// A register, and the first op from which on it has had its value.
typedef struct ges_origin {
    uint32_t since;
    uint16_t reg;
    bool is_written; ///< By the op before that one, whichever way has led here.
} ges_origin;

/// Follows a register back from before an op, through the moves that must have run, but not past `floor` or the head of
/// a loop around it. Two reads with one origin, the second reached from the first by no backward jump, see the same
/// value.
ges_origin ges_origin_of(const ges_flow *flow, uint32_t index, uint16_t reg, uint32_t floor);

/// Rewrites each union with a map that is made only for it into an op that needs no such map. Returns whether there was
/// one, and the flow must then be traced again. The count of instructions that run stays the same.
bool ges_fuse_updates(ges_flow *flow);

#endif
