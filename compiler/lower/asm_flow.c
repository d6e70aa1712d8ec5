// Follows every path through an `asm` block, tracking what each of its registers may hold.
#include <string.h>

#include "check/types.h"
#include "lower/lowering.h"

/// Bounds the memory and the time that a block's analysis takes, in register states stored or visited.
#define MAX_ANALYSIS_WORK (UINT64_C(1) << 25)

/// A register's state is a set of these: one for each way in which a path can have left it.
enum {
    UNSET = 1 << 0, ///< Never written, or holding a closed iterator or a finished builder.
    TRUTH = 1 << 1,
    VALUE = 1 << 2,
    DRAINED = 1 << 3,  ///< An iterator that an instruction has consumed, which may still be closed.
    ITERATOR = 1 << 4, ///< The builders follow, as in ges_internal_of.
    READABLE = TRUTH | VALUE,
    LIVE = ~(ITERATOR - 1),
    BUILDERS = LIVE & ~ITERATOR
};

typedef struct entry_state {
    ges_ir_step *label;
    bool reached;
    bool queued;
    uint32_t random_depth;
    struct entry_state *next_queued;
} entry_state;

typedef struct flow {
    ges_lowering *l;
    const ges_asm_shape *shape;
    entry_state *entries; ///< One for each label.
    uint16_t *saved;      ///< The registers at each label.
    entry_state *queue;
    uint64_t work;

    uint16_t *registers; ///< On the path being followed.
    uint32_t random_depth;
    ges_source_span span;
} flow;

static void complain(flow *f, const char *expected, const char *found, const ges_register *reg) {
    const char *name = reg != NULL && reg->name != NULL ? reg->name->text : NULL;
    ges_problem *problem =
        ges_complain(f->l->c, GES_CODE_COMPILE_INVALID_ASSEMBLY, f->span, "Expected %s%s" GES_NAME "%s but found %s.",
                     expected, name != NULL ? " in '" : "", name != NULL ? name : "", name != NULL ? "'" : "", found);
    ges_about(problem, name != NULL ? GES_SYMBOL_VARIABLE : GES_SYMBOL_UNKNOWN, name);
}

static const char *describe(unsigned state) {
    if ((state & (LIVE | DRAINED)) != 0) {
        return (state & BUILDERS) != 0 ? "an unfinished builder" : "an open iterator";
    }
    return (state & UNSET) != 0 ? "a path on which it is not set" : "an ordinary value";
}

static bool spend(flow *f, uint64_t work) {
    f->work += work;
    if (f->work > MAX_ANALYSIS_WORK) {
        ges_complain(
            f->l->c, GES_CODE_COMPILE_NUMERIC_LIMIT_EXCEEDED, f->shape->block->span,
            "Expected an 'asm' block small enough to check but found too many registers and labels; split it.");
    }
    return !ges_compilation_failed(f->l->c);
}

/// Adds the current path to those that reach a label.
static void reach(flow *f, ges_ir_step *label) {
    uint32_t count = f->shape->register_count;
    entry_state *entry = &f->entries[label->asm_number];
    uint16_t *saved = f->saved + (size_t)label->asm_number * count;
    bool changed = !entry->reached;
    if (entry->reached && entry->random_depth != f->random_depth) {
        complain(f, "the same random scopes on every path", "paths that differ", NULL);
    }
    for (uint32_t i = 0; i < count && !ges_compilation_failed(f->l->c); i++) {
        uint16_t state = saved[i] | f->registers[i];
        if ((state & LIVE) != 0 && (state & (state - 1)) != 0) {
            complain(f, "the same iterator or builder on every path", "paths that differ", f->shape->registers[i]);
        }
        changed |= state != saved[i];
        saved[i] = state;
    }
    entry->label = label;
    entry->reached = true;
    entry->random_depth = f->random_depth;
    if (spend(f, count) && changed && !entry->queued) {
        entry->queued = true;
        entry->next_queued = f->queue;
        f->queue = entry;
    }
}

/// The state of the iterator or builder that an opcode makes or takes.
static unsigned internal_state(ges_opcode_id op) {
    return ITERATOR * ges_internal_of(op);
}

/// What lies outside the block, or is a loaded literal, is an ordinary value.
static unsigned state_of(const flow *f, const ges_register *reg) {
    return reg->asm_number == 0 ? VALUE : f->registers[reg->asm_number - 1];
}

static void check_read(flow *f, const ges_ir_step *step, const ges_operand *operand) {
    ges_register *reg = operand->reg;
    unsigned state = state_of(f, reg);
    unsigned after = state;
    int role = ges_opcode_info_of(step->op)->roles.of[operand->word];
    if (role == GES_ROLE_BUILDER) {
        if (state != internal_state(step->op)) {
            complain(f, "a builder of this instruction's family", describe(state), reg);
        }
        after = step->operands->kind == GES_OPERAND_WRITE ? UNSET : state;
    } else if (role == GES_ROLE_ITERATOR) {
        if (state != ITERATOR && state != DRAINED) {
            complain(f, "an open iterator", describe(state), reg);
        }
        after = step->op == GES_OP_ITERATOR_CLOSE ? UNSET : state;
    } else if (role == GES_ROLE_SEQUENCE && state == ITERATOR) {
        after = DRAINED;
    } else if ((state & ~(unsigned)READABLE) != 0) {
        complain(f, "a value", describe(state), reg);
    }
    if (reg->asm_number != 0) {
        f->registers[reg->asm_number - 1] = (uint16_t)after;
    }
}

static bool yields_truth(const flow *f, const ges_ir_step *step) {
    const ges_operand *source = step->operands->next;
    if (source != NULL && source->next != NULL && step->op == GES_OP_CAST) {
        return source->next->number == GES_TYPE_BOOLEAN || source->next->number == GES_TYPE_NOTHING;
    }
    if (source != NULL && step->op == GES_OP_MOVE) {
        return step->flags == 0 && (source->reg->holds_truth || state_of(f, source->reg) == TRUTH);
    }
    return ges_ir_step_has_trait(step, GES_TRAIT_PREDICATE) ? (step->flags & GES_FLAG_PREDICATE) != 0
                                                            : ges_opcode_info_of(step->op)->result == GES_RESULT_TRUTH;
}

static void check_write(flow *f, const ges_ir_step *step, const ges_register *reg) {
    if (reg->asm_number == 0) {
        return;
    }
    unsigned state = yields_truth(f, step) ? TRUTH : VALUE;
    if (ges_ir_step_has_trait(step, GES_TRAIT_MAKES_INTERNAL)) {
        state = internal_state(step->op);
        if (reg->asm_number <= f->shape->output_count) {
            complain(f, "a value, since only a '.register' may hold anything else,", describe(state), reg);
        }
    }
    if ((state_of(f, reg) & LIVE) != 0) {
        complain(f, "nothing that has to be closed or finished first", describe(state_of(f, reg)), reg);
    }
    f->registers[reg->asm_number - 1] = (uint16_t)state;
}

static void follow_jump(flow *f, const ges_ir_step *step, ges_ir_step *label) {
    if (step->op != GES_OP_ITERATOR_CREATE_OR_JUMP) {
        reach(f, label);
        return;
    }
    // Where it jumps, it has made no iterator.
    uint16_t *iterator = &f->registers[step->operands->reg->asm_number - 1];
    *iterator = VALUE;
    reach(f, label);
    *iterator = ITERATOR;
}

static void run_step(flow *f, const ges_ir_step *step) {
    f->span = step->span;
    for (const ges_operand *operand = step->operands; operand != NULL; operand = operand->next) {
        f->work++;
        if (operand->kind == GES_OPERAND_READ) {
            check_read(f, step, operand);
        }
    }
    for (const ges_operand *operand = step->operands; operand != NULL; operand = operand->next) {
        if (operand->kind == GES_OPERAND_WRITE) {
            check_write(f, step, operand->reg);
        }
    }
    if (step->op == GES_OP_RANDOM_POP && f->random_depth == 0) {
        complain(f, "a RandomPush in this block before each RandomPop", "a path without one", NULL);
    }
    f->random_depth += step->op == GES_OP_RANDOM_PUSH || step->op == GES_OP_RANDOM_PUSH_CONSTANT;
    f->random_depth -= step->op == GES_OP_RANDOM_POP;
    const ges_operand *target = ges_ir_step_target(step);
    if (target != NULL) {
        follow_jump(f, step, target->label);
    }
}

static void check_exit(flow *f) {
    const ges_asm_shape *shape = f->shape;
    f->span = shape->block->span;
    if (f->random_depth != 0) {
        complain(f, "a RandomPop for each RandomPush", "a path without one", NULL);
    }
    for (uint32_t i = 0; i < shape->register_count && !ges_compilation_failed(f->l->c); i++) {
        unsigned state = f->registers[i];
        if (i < shape->output_count && (state & ~(unsigned)READABLE) != 0) {
            complain(f, "at the block's end a result", describe(state), shape->registers[i]);
        } else if (i < shape->output_count && shape->yields_truth && state != TRUTH) {
            complain(f, "a boolean or nothing", "a path on which it may be something else", shape->registers[i]);
        } else if ((state & LIVE) != 0) {
            complain(f, "at the block's end nothing left to close or finish", describe(state), shape->registers[i]);
        }
    }
}

/// Follows the path from a label to the next label, jump away or end.
static void run_from(flow *f, const entry_state *entry) {
    uint32_t count = f->shape->register_count;
    memcpy(f->registers, f->saved + (size_t)entry->label->asm_number * count, count * sizeof *f->registers);
    f->random_depth = entry->random_depth;
    for (ges_ir_step *step = entry->label->next; step != NULL; step = step->next) {
        if (step->is_label) {
            f->span = step->span;
            reach(f, step);
            return;
        }
        run_step(f, step);
        if (!spend(f, 1) || step->op == GES_OP_JUMP) {
            return;
        }
    }
    check_exit(f);
}

void ges_check_asm_flow(ges_lowering *l, const ges_asm_shape *shape) {
    flow f = {.l = l, .shape = shape};
    if (!spend(&f, (uint64_t)shape->label_count * shape->register_count)) {
        return;
    }
    f.entries = ges_compilation_allocate(l->c, shape->label_count, sizeof *f.entries);
    f.saved = ges_compilation_allocate(l->c, (size_t)shape->label_count * shape->register_count, sizeof *f.saved);
    f.registers = ges_compilation_allocate(l->c, shape->register_count, sizeof *f.registers);
    if (l->c->out_of_memory) {
        return;
    }
    for (uint32_t i = 0; i < shape->register_count; i++) {
        f.registers[i] = UNSET;
    }
    reach(&f, shape->start);
    while (f.queue != NULL && !ges_compilation_failed(l->c)) {
        entry_state *entry = f.queue;
        f.queue = entry->next_queued;
        entry->queued = false;
        run_from(&f, entry);
    }
}
