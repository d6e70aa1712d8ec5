// A peephole pass over a routine's steps. Its first step is the prologue and its last the return, which both stay.
#include "optimize/optimize.h"

static void remove_step(ges_ir_step *step) {
    GES_ASSERT(step->previous != NULL && step->next != NULL && !step->is_label);
    step->previous->next = step->next;
    step->next->previous = step->previous;
}

/// The temporary that a step writes, unless it may also jump.
static ges_register *written_temporary(const ges_ir_step *step) {
    const ges_operand *result = step->operands;
    bool writes = result != NULL && result->kind == GES_OPERAND_WRITE && ges_ir_step_target(step) == NULL;
    return writes && result->reg->name == NULL ? result->reg : NULL;
}

static bool remove_if_unused(ges_ir_step *step) {
    ges_register *result = written_temporary(step);
    if (result == NULL || result->reads > 0 || !ges_opcode_has(step->op, GES_TRAIT_PURE)) {
        return false;
    }
    for (const ges_operand *operand = step->operands; operand != NULL; operand = operand->next) {
        if (operand->kind == GES_OPERAND_READ) {
            GES_ASSERT(operand->reg->reads > 0);
            operand->reg->reads--;
        }
    }
    remove_step(step);
    return true;
}

/// Lets the step before a Move write the Move's destination itself.
static bool absorb_if_copy(ges_ir_step *step) {
    if (step->op != GES_OP_MOVE || step->flags != 0) {
        return false;
    }
    const ges_register *copied = written_temporary(step->previous);
    if (copied == NULL || copied != step->operands->next->reg || copied->reads != 1 || copied->writes != 1) {
        return false;
    }
    step->previous->operands->reg = step->operands->reg;
    remove_step(step);
    return true;
}

/// Sends a jump to a Jump straight on. A label further back starts a loop, and has no `landing` yet.
static void thread_jump(const ges_ir_step *step) {
    ges_operand *target = ges_ir_step_target(step);
    const ges_ir_step *landing = target != NULL ? target->label->landing : NULL;
    if (landing != NULL && landing->op == GES_OP_JUMP) {
        target->label = landing->operands->label;
    }
}

void ges_tidy_code(ges_ir_step *last) {
    // Going backwards, a value's readers are settled before the step that makes it, and a jump's target before the
    // jump.
    ges_ir_step *landing = last;
    for (ges_ir_step *step = last->previous; step != NULL; step = step->previous) {
        if (step->is_label) {
            step->landing = landing;
        } else if (step->op == GES_OP_JUMP && step->operands->label->landing == landing) {
            remove_step(step);
        } else if (!remove_if_unused(step) && !absorb_if_copy(step)) {
            thread_jump(step);
            landing = step;
        }
    }
}
