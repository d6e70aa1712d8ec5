// Chooses the kinds of a chain's steps, at first and again whenever it meets a value that it cannot handle. See step.h.
#include "vm/fast/arithmetic.h"
#include "vm/fast/caches.h"

#if GES_HAS_CHAINS

enum {
    AT_BEGIN,
    AT_CONTINUE,
    AT_END,
    AT_HELD_CONTINUE,
    AT_HELD_END
};

/// For each row of steps.def, its kinds by type of chain and place. 0 marks those that it lacks.
static const uint16_t LINKS[][2][AT_HELD_END + 1] = {
#undef GES_LINK
#define GES_LINK(type, name, place) \
    [GES_STEP_##name][GES_CHAIN_OF_##type##S][AT_##place] = GES_STEP_##type##_##name##_##place,
#define GES_STEP GES_LINKS_OF_ROW
#include "vm/fast/steps.def"
};

ges_step_kind ges_link_kind(unsigned plain, ges_chain_type type, ges_chain_place place, bool takes_held) {
    int column = place == GES_CHAIN_BEGIN ? AT_BEGIN
                 : place == GES_CHAIN_END ? (takes_held ? AT_HELD_END : AT_END)
                                          : (takes_held ? AT_HELD_CONTINUE : AT_CONTINUE);
    return plain < GES_COUNT_OF(LINKS) ? LINKS[plain][type][column] : GES_STEP_NOP;
}

static ges_step_kind link_of(const ges_step *step, ges_chain_type type) {
    return ges_link_kind(step->plain, type, step->node->place, step->node->takes_held);
}

static size_t length_of(const ges_step *head) {
    size_t length = 2;
    while (head[length - 1].node->place != GES_CHAIN_END) {
        length++;
    }
    GES_ASSERT(head->node->is_head && length <= GES_LONGEST_CHAIN);
    return length;
}

void ges_start_chain(ges_step *head, unsigned types) {
    if ((types >> GES_CHAIN_OF_INTEGERS & 1) == 0) {
        head->kind = GES_STEP_LEARN;
        return;
    }
    for (size_t index = length_of(head); index-- > 0;) {
        head[index].kind = (uint16_t)link_of(&head[index], GES_CHAIN_OF_INTEGERS);
    }
}

// A chain of reals checks each operand against the header that it had when the chain learnt it. The units of all the
// values in between follow from those. Below, a value is known by the header of a float with its unit, or by that of a
// percentage, which may only be a factor.

enum {
    UNFIT = GES_FORM_NOTHING,
    PLAIN = GES_FORM_FLOAT,
    PERCENTAGE = GES_FORM_PERCENTAGE
};

static const ges_value *at(const ges_value *registers, uint16_t offset) {
    return registers + offset / sizeof *registers;
}

static bool has_constant(const ges_step *step) {
    return (ges_traits_of(step) & GES_USES_CONSTANT) != 0;
}

static unsigned header_for(const ges_value *value) {
    return value == NULL               ? UNFIT
           : ges_is_number(*value)     ? value->header | 1
           : ges_is_percentage(*value) ? PERCENTAGE
                                       : UNFIT;
}

static unsigned first_header(ges_step *step, const ges_value *registers) {
    const ges_value *left = at(registers, step->left);
    switch (step->plain) {
    case GES_STEP_MEMBER:
        if (ges_is_spatial(*left) && step->axis < 3) {
            step->right_header = (uint16_t)left->header;
            return GES_HEADER(PLAIN, ges_unit_in(left));
        }
        return ges_cache_member(step, *left) ? header_for(ges_cached_member(step, left)) : UNFIT;
    case GES_STEP_INDEX: return header_for(ges_list_item(left, step->index));
    case GES_STEP_PROPERTY: return header_for(ges_item_numbered(at(registers, step->right), left));
    default: return header_for(left);
    }
}

static ges_unit unit_of(unsigned header) {
    return (ges_unit)(header >> 8);
}

static unsigned header_with(ges_unit unit) {
    return unit != GES_UNIT_CLASH ? GES_HEADER(PLAIN, unit) : UNFIT;
}

static unsigned binary_header(const ges_step *step, unsigned left, unsigned right) {
    uint8_t opcode = step->node->op.instruction.opcode;
    if (right == UNFIT || (left == PERCENTAGE && (right == PERCENTAGE || opcode != GES_OP_MULTIPLY))) {
        return UNFIT;
    }
    if ((left == PERCENTAGE || right == PERCENTAGE) && !ges_takes_percentages(unit_of(left) | unit_of(right))) {
        return UNFIT;
    }
    bool swapped = (ges_traits_of(step) & GES_IS_SWAPPED) != 0;
    ges_unit first = unit_of(swapped ? right : left);
    ges_unit second = unit_of(swapped ? left : right);
    switch (opcode) {
    case GES_OP_MULTIPLY: return header_with(ges_unit_of_product(first, second));
    case GES_OP_DIVIDE: return right != PERCENTAGE ? header_with(ges_unit_of_quotient(first, second)) : UNFIT;
    // Only a sum or a difference takes a percentage as its constant.
    default:
        return right != PERCENTAGE ? header_with(ges_unit_of_sum(first, second)) : has_constant(step) ? left : UNFIT;
    }
}

/// A constant that could make NaN of a running value is unfit, so that the steps with one need not check for it.
static unsigned constant_header(const ges_step *step) {
    double real = ges_real_of(step->constant);
    bool divides = step->node->op.instruction.opcode == GES_OP_DIVIDE;
    return ges_real_fits_chain(real) && !(divides && real == 0) ? header_for(&step->constant) : UNFIT;
}

/// The header of a step's result, given that of the running value. `held` is the value that was held last, if any.
static unsigned result_header(ges_step *step, unsigned running, unsigned held, const ges_value *registers) {
    ges_unit unit = unit_of(running);
    switch (step->plain) {
    case GES_STEP_MEMBER:
    case GES_STEP_INDEX:
    case GES_STEP_PROPERTY: return running;
    case GES_STEP_NEGATE:
    case GES_STEP_ABSOLUTE:
    case GES_STEP_ROUND:
    case GES_STEP_ACCUMULATE: return running != PERCENTAGE ? running : UNFIT;
    case GES_STEP_SQUARE:
    case GES_STEP_ROOT:
        return running != PERCENTAGE ? header_with(ges_unit_of_power(unit, ges_real_of(step->constant))) : UNFIT;
    case GES_STEP_FUNCTION:
        step->with.function = ges_real_function(step->node->op.instruction.opcode, &unit);
        return running != PERCENTAGE && step->with.function != NULL ? GES_HEADER(PLAIN, unit) : UNFIT;
    default:
        step->right_header = (uint16_t)(step->node->takes_held ? held
                                        : has_constant(step)   ? constant_header(step)
                                                               : header_for(at(registers, step->right)));
        return binary_header(step, running, step->right_header);
    }
}

/// Runs through the chain on headers instead of values. False if it cannot be one of reals for these operands.
static bool learn_headers(ges_step *step, size_t length, const ges_value *registers) {
    unsigned stack[GES_MOST_HELD + 1] = {UNFIT};
    size_t top = 0;
    for (; length > 0; length--, step++) {
        if (link_of(step, GES_CHAIN_OF_REALS) == GES_STEP_NOP) {
            return false;
        }
        if (step->node->place == GES_CHAIN_BEGIN) {
            top += !step->node->is_head;
            step->right_header = UNFIT;
            stack[top] = step->own_header = (uint16_t)first_header(step, registers);
        }
        unsigned running = stack[top];
        if (running == UNFIT) {
            return false;
        }
        GES_ASSERT(top <= GES_MOST_HELD && top >= step->node->takes_held);
        top -= step->node->takes_held;
        stack[top] = result_header(step, running, stack[top], registers);
    }
    step[-1].own_header = (uint16_t)stack[0];
    return stack[0] != UNFIT;
}

#define REAL_AT(place, name)                                   \
    ((place) == GES_CHAIN_BEGIN ? GES_STEP_REAL_##name##_BEGIN \
     : (place) == GES_CHAIN_END ? GES_STEP_REAL_##name##_END   \
                                : GES_STEP_REAL_##name##_CONTINUE)

/// A constant that is not whole cannot make a rounded integer of the result, so its kinds check less.
static void make_real(ges_step *step) {
    unsigned place = step->node->place;
    unsigned kind = link_of(step, GES_CHAIN_OF_REALS);
    ges_form form = has_constant(step) ? ges_form_of(step->constant) : GES_FORM_NOTHING;
    if (step->plain == GES_STEP_MEMBER && step->right_header != UNFIT) {
        kind = GES_STEP_REAL_AXIS_BEGIN;
    } else if (form == GES_FORM_INTEGER) {
        step->real.value = (double)step->constant.as.integer;
    } else if (step->plain == GES_STEP_MULTIPLY_K && form == GES_FORM_FLOAT) {
        kind = REAL_AT(place, MULTIPLY_FRACTION);
    } else if (step->plain == GES_STEP_ADD_K || step->plain == GES_STEP_SUBTRACT_K) {
        kind = form == GES_FORM_FLOAT ? REAL_AT(place, ADD_FRACTION) : REAL_AT(place, CHANGE);
        step->with.addend = step->plain == GES_STEP_ADD_K ? step->real.value : -step->real.value;
    }
    step->kind = (uint16_t)kind;
}

static void make_plain(ges_step *step, bool was_real) {
    if (was_real && has_constant(step) && ges_form_of(step->constant) == GES_FORM_INTEGER) {
        step->constant.as.integer = (int64_t)step->real.value;
    }
    step->kind = step->plain;
}

/// Whether a step only lacked the place of its member in a map of a new shape.
static bool refresh_member(ges_step *step, const ges_value *registers) {
    const ges_value *object = at(registers, step->left);
    return (step->kind == GES_STEP_INTEGER_MEMBER_BEGIN || step->kind == GES_STEP_REAL_MEMBER_BEGIN) &&
           object->header != step->member.header && ges_cache_member(step, *object);
}

ges_step *ges_adapt_chain(ges_step *step, const ges_value *registers) {
    ges_step *head = step;
    while (!head->node->is_head) {
        head--;
    }
    if (!refresh_member(step, registers)) {
        size_t length = length_of(head);
        bool was_real = head->kind != GES_STEP_LEARN && head->kind != link_of(head, GES_CHAIN_OF_INTEGERS);
        bool is_real = !was_real && learn_headers(head, length, registers);
        for (size_t index = 0; index < length; index++) {
            is_real ? make_real(&head[index]) : make_plain(&head[index], was_real);
        }
        ges_thread_steps(head, length);
    }
    return head;
}

#endif
