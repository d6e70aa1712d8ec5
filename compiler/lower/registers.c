// Register allocation by linear scan. Parameters and locals keep a register each, except that shared locals count as
// temporaries. A temporary takes the register that was freed last, and temporaries that die together are freed youngest
// first, as in the reference compiler.
#include "lower/lowering.h"

static void number_steps(ges_ir_routine *routine) {
    for (ges_ir_step *step = routine->steps; step != NULL; step = step->next) {
        step->position = routine->length;
        routine->length += !step->is_label;
        const ges_operand *target = ges_ir_step_target(step);
        // Only a label behind has a position yet. No temporary lives across a loop within an `asm` block.
        if (target != NULL && target->label->position != 0 && !step->verbatim) {
            target->label->loop_end = step->position;
        }
    }
}

static void extend_life(ges_register *reg, uint32_t position, const ges_ir_step *loop) {
    reg->end = position > reg->end ? position : reg->end;
    // A value from before a loop is needed again in its next iteration.
    for (; loop != NULL && loop->position > reg->start; loop = loop->outer_loop) {
        reg->end = loop->loop_end > reg->end ? loop->loop_end : reg->end;
    }
}

/// Returns the temporaries in the order of their first use.
static ges_register *measure_lives(const ges_ir_routine *routine) {
    ges_register *first = NULL;
    ges_register **link = &first;
    ges_ir_step *loop = NULL;
    for (ges_ir_step *step = routine->steps; step != NULL; step = step->next) {
        while (loop != NULL && step->position > loop->loop_end) {
            loop = loop->outer_loop;
        }
        if (step->loop_end != 0) {
            step->outer_loop = loop;
            loop = step;
        }
        for (const ges_operand *operand = step->operands; operand != NULL; operand = operand->next) {
            if ((operand->kind != GES_OPERAND_READ && operand->kind != GES_OPERAND_WRITE) || operand->reg->reserved) {
                continue;
            }
            GES_ASSERT(step->position > 0); // A `start` of zero means not met yet.
            ges_register *reg = operand->reg;
            if (reg->start == 0) {
                reg->start = step->position;
                *link = reg;
                link = &reg->next;
            }
            extend_life(reg, step->position, loop);
        }
    }
    return first;
}

/// Per position: the temporaries to free before it, and the first position from it on at which one is born.
typedef struct moment {
    ges_register *dead;
    uint32_t next_birth;
} moment;

static void assign_temporaries(ges_ir_routine *routine, ges_register *temporaries, moment *moments) {
    for (const ges_register *reg = temporaries; reg != NULL; reg = reg->next) {
        moments[reg->start].next_birth = reg->start;
    }
    for (uint32_t position = routine->length; position-- > 0;) {
        if (moments[position].next_birth == 0) {
            moments[position].next_birth = moments[position + 1].next_birth;
        }
    }
    // Once a temporary has its register, its `next` links it into the list of the dead, and then into the free list.
    ges_register *free_list = NULL;
    while (temporaries != NULL) {
        ges_register *reg = temporaries;
        temporaries = reg->next;
        for (moment *now = &moments[reg->start]; now->dead != NULL;) {
            ges_register *dead = now->dead;
            now->dead = dead->next;
            dead->next = free_list;
            free_list = dead;
        }
        if (free_list != NULL) {
            reg->index = free_list->index;
            free_list = free_list->next;
        } else {
            reg->index = routine->frame_size++;
        }
        // It is freed at the next birth after its end. Without one that is position zero, which nothing looks at.
        GES_ASSERT(reg->start <= reg->end && reg->end < routine->length);
        moment *after = &moments[moments[reg->end + 1].next_birth];
        reg->next = after->dead;
        after->dead = reg;
    }
}

void ges_allocate_registers(ges_compilation *c, ges_ir_routine *routine, bool share_locals) {
    GES_ASSERT(routine->steps->op == GES_OP_REGISTER_LOCALS && routine->length == 0);
    number_steps(routine);
    for (ges_register *named = routine->named; named != NULL; named = named->next_named) {
        if (share_locals && routine->frame_size == routine->parameter_count) {
            break;
        }
        named->reserved = true;
        named->index = routine->frame_size++;
    }
    moment *moments = ges_compilation_allocate(c, (size_t)routine->length + 1, sizeof *moments);
    if (moments == NULL) {
        return;
    }
    assign_temporaries(routine, measure_lives(routine), moments);
    c->crowded |= routine->frame_size > GES_PORTABLE_REGISTERS;
    uint32_t locals = routine->frame_size - routine->parameter_count;
    GES_ASSERT(routine->frame_size >= routine->parameter_count);
    routine->steps->operands->number = locals;
    if (locals > INT16_MAX) {
        ges_complain(c, GES_CODE_COMPILE_NUMERIC_LIMIT_EXCEEDED, routine->steps->span,
                     "Expected at most %d locals and intermediate values in one routine but found %u.", INT16_MAX,
                     (unsigned)locals);
    }
}
