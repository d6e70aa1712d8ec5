// Divides a routine into functions, and finds which slots each action needs, and which of them in their cells.
#include "vm/native/generator.h"

/// A C compiler's time grows faster than a function's length. A loop is divided only if it is far longer.
enum {
    PIECE_ACTIONS = 400,
    PIECE_ACTIONS_IN_LOOP = 1000
};

ges_operand_types ges_operand_types_of(const ges_plan_action *action) {
    uint8_t type = action->type;
    switch (action->kind) {
    case GES_DO_COPY:
    case GES_DO_MOVE:
    case GES_DO_PERFORM:
    case GES_DO_COMPARE:
    case GES_DO_TRUTH:
    case GES_DO_IS_NOTHING: return (ges_operand_types){GES_AS_VALUE, GES_AS_VALUE, GES_AS_VALUE};
    case GES_DO_BUILDER:
    case GES_DO_BOX: return (ges_operand_types){GES_AS_VALUE, type, type};
    case GES_DO_UNBOX:
    case GES_DO_MEMBER:
    case GES_DO_ITEM: return (ges_operand_types){type, GES_AS_VALUE, GES_AS_INTEGER};
    case GES_DO_CONVERT: return (ges_operand_types){type, type == GES_AS_REAL ? GES_AS_INTEGER : GES_AS_REAL, type};
    case GES_DO_KEY: return (ges_operand_types){type, GES_AS_VALUE, GES_AS_VALUE};
    case GES_DO_COUNT: return (ges_operand_types){GES_AS_INTEGER, GES_AS_VALUE, GES_AS_VALUE};
    case GES_DO_COUNT_UP: return (ges_operand_types){GES_AS_COUNTER, GES_AS_INTEGER, GES_AS_INTEGER};
    case GES_DO_LAST_KEY: return (ges_operand_types){GES_AS_VALUE, GES_AS_CURSOR, GES_AS_VALUE};
    case GES_DO_OPEN_MAP:
    case GES_DO_OPEN: return (ges_operand_types){GES_AS_CURSOR, GES_AS_VALUE, GES_AS_VALUE};
    case GES_DO_NEXT:
        return (ges_operand_types){type == GES_AS_COUNTER ? GES_AS_INTEGER : GES_AS_VALUE, type, GES_AS_VALUE};
    case GES_DO_MULTIPLY:
    case GES_DO_DIVIDE: return (ges_operand_types){type, type, type == GES_AS_VECTOR ? GES_AS_REAL : type};
    case GES_DO_ROOT:
    case GES_DO_FUNCTION: return (ges_operand_types){GES_AS_REAL, GES_AS_REAL, GES_AS_REAL};
    case GES_DO_ROUND: return (ges_operand_types){GES_AS_INTEGER, GES_AS_REAL, GES_AS_REAL};
    case GES_DO_VECTOR: return (ges_operand_types){GES_AS_VECTOR, GES_AS_REAL, GES_AS_REAL};
    case GES_DO_AXIS: return (ges_operand_types){GES_AS_REAL, GES_AS_VECTOR, GES_AS_INTEGER};
    case GES_DO_DOT: return (ges_operand_types){GES_AS_REAL, GES_AS_VECTOR, GES_AS_VECTOR};
    default: return (ges_operand_types){type, type, type};
    }
}

bool ges_action_goes_on(const ges_plan_action *action) {
    static const bool ENDS[] = {
#define GES_PLAN_KIND(name, ends) ends,
#include "vm/plan/kinds.def"
    };
    return !ENDS[action->kind];
}

ges_slot_set ges_slots_of_crossing(const ges_plan *plan, uint32_t index) {
    ges_slot_set slots = {{0}};
    for (uint32_t at = 0; index != GES_PLAN_NONE && at < plan->crossings[index].value_count; at++) {
        const ges_plan_value *value = &plan->values[plan->crossings[index].first_value + at];
        if (value->type == GES_AS_FACT) {
            break;
        }
        if (value->type < GES_AS_CONSTANT) {
            slots.of[value->type] |= ges_slot_bit(value->cell);
        }
    }
    return slots;
}

static void unite(ges_slot_set *slots, ges_slot_set more) {
    for (unsigned type = 0; type < GES_SLOT_TYPES; type++) {
        slots->of[type] |= more.of[type];
    }
}

static uint64_t of_any_type(const ges_slot_set *slots) {
    uint64_t any = 0;
    for (unsigned type = 0; type < GES_SLOT_TYPES; type++) {
        any |= slots->of[type];
    }
    return any;
}

static void follow(ges_generator_state *self, uint32_t from, uint32_t to, ges_action_facts *facts) {
    const ges_action_facts *next = &self->facts[to];
    unite(&facts->live, next->live);
    facts->stored |= next->piece == self->facts[from].piece ? next->stored : of_any_type(&next->live);
}

/// Works an action's facts out again from those of its successors. True if they have changed.
static bool update(ges_generator_state *self, uint32_t at) {
    const ges_plan_action *action = &self->plan->actions[at];
    ges_operand_types types = ges_operand_types_of(action);
    ges_action_facts facts = {0};
    if (ges_action_goes_on(action)) {
        follow(self, at, at + 1, &facts);
        facts.live.of[types.out] &= ~ges_slot_bit(action->out);
        facts.stored &= ~ges_slot_bit(action->out);
    }
    for (unsigned edge = 0; edge < action->edge_count; edge++) {
        uint32_t target = action->edges[edge].target;
        follow(self, at, target, &facts);
        if (action->edges[edge].refund < 0) {
            unite(&facts.live, ges_slots_of_crossing(self->plan, self->plan->actions[target].entry));
        }
    }
    unite(&facts.live, ges_slots_of_crossing(self->plan, action->exit));
    uint64_t outliving = of_any_type(&facts.live);
    facts.live.of[types.left] |= ges_slot_bit(action->left);
    facts.live.of[types.right] |= ges_slot_bit(action->right) | ges_slot_bit(action->third);
    if (action->operands != GES_PLAN_NONE) {
        const ges_op *op = self->module->steps[at].op;
        for (unsigned index = 0; index < (unsigned)op->read_count + op->list_count + op->tag_count; index++) {
            facts.live.of[GES_AS_VALUE] |= ges_slot_bit(self->plan->cells[action->operands + index]);
        }
        if (ges_always_calls(action, &self->module->steps[at])) {
            facts.stored |= ges_passes_operands(&self->module->steps[at]) ? outliving : of_any_type(&facts.live);
        }
    }
    ges_action_facts *known = &self->facts[at];
    bool has_changed = known->stored != facts.stored || memcmp(&known->live, &facts.live, sizeof facts.live) != 0;
    known->live = facts.live;
    known->stored = facts.stored;
    return has_changed;
}

static void divide(ges_generator_state *self, uint32_t first, uint32_t end) {
    for (uint32_t at = first; at < end; at++) {
        const ges_plan_action *action = &self->plan->actions[at];
        for (unsigned edge = 0; edge < action->edge_count; edge++) {
            if (action->edges[edge].target <= at) {
                self->facts[action->edges[edge].target].loops++;
                self->facts[at].loops--;
            }
        }
    }
    uint32_t piece = first;
    int64_t open_loops = 0;
    for (uint32_t at = first; at < end; at++) {
        piece = at - piece >= (open_loops == 0 ? PIECE_ACTIONS : PIECE_ACTIONS_IN_LOOP) ? at : piece;
        self->facts[at].piece = piece;
        open_loops += self->facts[at].loops;
    }
}

static bool closes_loop(ges_plan_edge edge, uint32_t at) {
    return edge.refund < 0 && edge.target <= at;
}

static void keep_inner_loops(ges_generator_state *self, uint32_t first, uint32_t end) {
    const ges_plan_action *actions = self->plan->actions;
    for (uint32_t at = first; at < end; at++) {
        self->facts[at].piece = GES_PLAN_NONE;
        for (unsigned edge = 0; edge < actions[at].edge_count; edge++) {
            self->facts[actions[at].edges[edge].target].loops |= closes_loop(actions[at].edges[edge], at);
        }
    }
    uint32_t head = GES_PLAN_NONE;
    uint32_t next = first;
    for (uint32_t at = first; at < end; at++) {
        head = self->facts[at].loops != 0 ? at : head;
        for (unsigned edge = 0; edge < actions[at].edge_count; edge++) {
            if (closes_loop(actions[at].edges[edge], at) && actions[at].edges[edge].target == head) {
                // The interpreter can take over only at a target: elsewhere it may expect a number in a machine
                // register.
                for (next = next > head ? next : head;
                     next <= at || (ges_action_goes_on(&actions[next - 1]) && !actions[next].is_target); next++) {
                    self->facts[next].piece = next - (next - head) % PIECE_ACTIONS_IN_LOOP;
                }
            }
        }
    }
}

void ges_study_actions(ges_generator_state *self, uint32_t first, uint32_t end) {
    (self->only_inner_loops ? keep_inner_loops : divide)(self, first, end);
    for (uint32_t at = first; at < end; at++) {
        const ges_plan_action *action = &self->plan->actions[at];
        self->facts[at].is_entry |= action->entry != GES_PLAN_NONE || self->facts[at].piece == at;
        for (unsigned edge = 0; edge < action->edge_count; edge++) {
            ges_action_facts *target = &self->facts[action->edges[edge].target];
            target->has_label = true;
            target->is_entry |= target->piece != self->facts[at].piece;
        }
    }
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (uint32_t at = end; at-- != first;) {
            has_changed |= update(self, at);
        }
    }
}
