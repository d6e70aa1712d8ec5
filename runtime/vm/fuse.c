// The language sets a key or adds an item by a union with a small map or list. This has such unions do without those.
#include "vm/flow.h"

static bool is_operation(const ges_op *op, uint8_t opcode) {
    return op->action == GES_ACTION_OPERATE && op->instruction.opcode == opcode;
}

static bool no_jump_reaches(const ges_flow *flow, uint32_t index) {
    return ges_is_reached_from(flow, index, 1, 0);
}

/// `m | [a: x, b: y]`, with the union at `index`.
static bool fuse_literal(ges_flow *flow, uint32_t index) {
    ges_op *merge = &flow->ops[index];
    ges_op *literal = merge - 1;
    if (literal->action != GES_ACTION_MAKE_MAP || literal->out != merge->reads[1] || !no_jump_reaches(flow, index) ||
        literal->list_count != literal->link.layout.shape->count) {
        return false;
    }
    merge->action = GES_ACTION_UPDATE;
    merge->read_count = 1;
    merge->list = literal->list;
    merge->list_count = literal->list_count;
    merge->link.layout = literal->link.layout;
    *literal = (ges_op){.action = GES_ACTION_NOP};
    return true;
}

/// `list | [item]` or `m | [key]`, with the union at `index`.
static bool fuse_item(ges_flow *flow, uint32_t index) {
    ges_op *merge = &flow->ops[index];
    ges_op *literal = merge - 1;
    if (!is_operation(literal, GES_OP_CREATE_LIST) || literal->out != merge->reads[1] || literal->list_count != 1 ||
        !no_jump_reaches(flow, index)) {
        return false;
    }
    merge->action = GES_ACTION_APPEND;
    merge->reads[1] = literal->list[0];
    *literal = (ges_op){.action = GES_ACTION_NOP};
    return true;
}

/// The ops of `[key][:map k by k => v]` before its body, and after it up to the union.
enum {
    LIST,
    ITERATE,
    BEGIN,
    NEXT,
    HEAD_OPS
};
enum {
    ADD,
    REPEAT,
    CLOSE,
    FINISH,
    SKIP,
    OTHERWISE,
    UNION
};

static bool is_head(const ges_op *head, const ges_op *tail) {
    return is_operation(&head[LIST], GES_OP_CREATE_LIST) && head[LIST].list_count == 1 &&
           head[ITERATE].action == GES_ACTION_OPERATE_OR_JUMP &&
           head[ITERATE].instruction.opcode == GES_OP_ITERATOR_CREATE_OR_JUMP &&
           head[ITERATE].instruction.unit_and_flags == 0 && head[ITERATE].reads[0] == head[LIST].out &&
           &head[ITERATE] + head[ITERATE].jump == &tail[OTHERWISE] &&
           is_operation(&head[BEGIN], GES_OP_MAP_BUILDER_CREATE) && head[BEGIN].out != head[ITERATE].out &&
           head[NEXT].action == GES_ACTION_NEXT && head[NEXT].reads[0] == head[ITERATE].out &&
           &head[NEXT] + head[NEXT].jump == &tail[CLOSE] && tail[ADD].reads[0] == head[BEGIN].out &&
           tail[CLOSE].out == head[ITERATE].out;
}

static bool is_tail(const ges_op *tail) {
    return is_operation(&tail[ADD], GES_OP_MAP_BUILDER_ADD) && tail[REPEAT].action == GES_ACTION_JUMP &&
           tail[CLOSE].action == GES_ACTION_CLOSE && is_operation(&tail[FINISH], GES_OP_MAP_BUILDER_FINISH) &&
           tail[FINISH].reads[0] == tail[ADD].reads[0] && tail[FINISH].out == tail[UNION].reads[1] &&
           tail[SKIP].action == GES_ACTION_JUMP && tail[SKIP].jump == UNION - SKIP;
}

/// Whether the loop has no jumps in or out but its own, so that it runs exactly once.
static bool is_closed(const ges_flow *flow, uint32_t head, uint32_t tail) {
    bool closed = no_jump_reaches(flow, head + ITERATE) && no_jump_reaches(flow, head + BEGIN) &&
                  ges_is_reached_from(flow, head + NEXT, tail + REPEAT, tail + REPEAT) &&
                  no_jump_reaches(flow, tail + REPEAT) &&
                  ges_is_reached_from(flow, tail + CLOSE, head + NEXT, head + NEXT) &&
                  no_jump_reaches(flow, tail + FINISH) && no_jump_reaches(flow, tail + SKIP) &&
                  ges_is_reached_from(flow, tail + OTHERWISE, head + ITERATE, head + ITERATE) &&
                  ges_is_reached_from(flow, tail + UNION, tail + SKIP, tail + SKIP);
    for (uint32_t index = head + HEAD_OPS; closed && index <= tail; index++) {
        const ges_op *op = &flow->ops[index];
        closed = ges_is_reached_from(flow, index, head + HEAD_OPS, tail - 1) &&
                 (!ges_op_may_jump(op) ||
                  (op->jump >= (int32_t)(head + HEAD_OPS - index) && op->jump <= (int32_t)(tail - index)));
    }
    return closed;
}

/// Whether only the loop's own ops see its list, iterator and builder, and nothing sees its item after it.
static bool is_private(const ges_flow *flow, uint32_t head, uint32_t tail) {
    const ges_op *ops = flow->ops;
    const uint16_t own[] = {ops[head + ITERATE].out, ops[head + BEGIN].out, ops[head + NEXT].out};
    uint16_t list = ops[head + LIST].out;
    bool hidden = (list == own[0] || !ges_flow_needs(flow, head + BEGIN, list)) && own[2] != own[0] &&
                  own[2] != own[1] && ges_times_read(&ops[tail + ADD], own[0]) == 0 &&
                  ges_times_read(&ops[tail + ADD], own[1]) == 1;
    for (size_t each = 0; each < GES_COUNT_OF(own); each++) {
        hidden &= ops[tail + UNION].reads[0] != own[each] && !ges_flow_outlives(flow, tail + UNION, own[each]);
        for (uint32_t index = head + HEAD_OPS; hidden && each < 2 && index < tail; index++) {
            hidden = ges_times_read(&ops[index], own[each]) == 0 && !ges_op_writes(&ops[index], own[each]);
        }
    }
    return hidden;
}

/// `m | [key][:map k by k => v]`, with the union at `index`.
static bool fuse_computed(ges_flow *flow, uint32_t index) {
    if (index < HEAD_OPS + UNION || !is_tail(&flow->ops[index - UNION])) {
        return false;
    }
    ges_op *tail = &flow->ops[index - UNION];
    int32_t distance = NEXT - REPEAT - tail[REPEAT].jump;
    if (distance < HEAD_OPS || distance > (int32_t)GES_FLOW_HORIZON * 8 || (uint32_t)distance > index - UNION) {
        return false;
    }
    ges_op *head = tail - distance;
    uint32_t start = index - UNION - (uint32_t)distance;
    if (!is_head(head, tail) || !is_closed(flow, start, index - UNION) || !is_private(flow, start, index - UNION)) {
        return false;
    }
    head[NEXT].action = GES_ACTION_ONLY_ITEM;
    head[NEXT].reads[0] = head[LIST].list[0];
    head[NEXT].jump = 0;
    tail[UNION].action = GES_ACTION_SET_KEY;
    tail[UNION].read_count = 3;
    tail[UNION].reads[1] = tail[ADD].reads[1];
    tail[UNION].reads[2] = tail[ADD].reads[2];
    head[LIST] = head[ITERATE] = head[BEGIN] = tail[ADD] = tail[REPEAT] = (ges_op){.action = GES_ACTION_NOP};
    // The advance that ends the loop takes the next place, and the rest move up into the one that never runs.
    tail[CLOSE] = (ges_op){.action = GES_ACTION_NOP, .displacement = (int16_t)(NEXT - CLOSE - distance)};
    tail[FINISH] = tail[SKIP] = tail[OTHERWISE] = (ges_op){.action = GES_ACTION_NOP, .displacement = -1};
    return true;
}

bool ges_fuse_updates(ges_flow *flow) {
    bool fused = false;
    for (uint32_t index = 1; index < flow->count; index++) {
        const ges_op *op = &flow->ops[index];
        if (is_operation(op, GES_OP_UNION) && op->reads[0] != op->reads[1] &&
            !ges_flow_outlives(flow, index, op->reads[1])) {
            fused |= fuse_literal(flow, index) || fuse_item(flow, index) || fuse_computed(flow, index);
        }
    }
    return fused;
}
