#include "vm/fast/chains.h"

#include "vm/fast/arithmetic.h"
#include "vm/fast/caches.h"

#if GES_HAS_CHAINS

/// An operation's kinds in one type of chain. NOP marks those that it lacks.
typedef struct links {
    uint16_t by_place[3];
    uint16_t held_by_place[2];
} links;

// clang-format off
#define KIND(type, name, place) GES_STEP_##type##_##name##_##place
#define PLACES(type, name) {KIND(type, name, BEGIN), KIND(type, name, CONTINUE), KIND(type, name, END)}
#define NONE(type, name) {{0}, {0}}
#define ANYWHERE(type, name) {PLACES(type, name), {0}}
#define HOLDING(type, name) {PLACES(type, name), {KIND(type, name, HELD_CONTINUE), KIND(type, name, HELD_END)}}
#define FIRST(type, name) {{KIND(type, name, BEGIN)}, {0}}
#define FIRST_OR_LAST(type, name) {{KIND(type, name, BEGIN), 0, KIND(type, name, END)}, {0}}
#define LAST(type, name) {{0, 0, KIND(type, name, END)}, {0}}
#define LAST_HOLDING(type, name) {{0, 0, KIND(type, name, END)}, {0, KIND(type, name, HELD_END)}}
#define ROW(name, of_integers, of_reals)                                                                               \
    [GES_STEP_##name - GES_STEP_ADD] = {of_integers(INTEGER, name), of_reals(REAL, name)}
#define EITHER(name, places) ROW(name, places, places)

static const links LINKS[][2] = {
    EITHER(ADD, HOLDING), EITHER(ADD_K, ANYWHERE),
    EITHER(SUBTRACT, ANYWHERE), EITHER(SUBTRACT_K, ANYWHERE),
    EITHER(SUBTRACT_FROM, HOLDING), EITHER(SUBTRACT_FROM_K, ANYWHERE),
    EITHER(MULTIPLY, HOLDING), EITHER(MULTIPLY_K, ANYWHERE),
    ROW(DIVIDE, NONE, ANYWHERE), ROW(DIVIDE_K, NONE, ANYWHERE),
    ROW(DIVIDE_INTO, NONE, HOLDING), ROW(DIVIDE_INTO_K, NONE, ANYWHERE),
    ROW(MODULO, ANYWHERE, NONE), ROW(MODULO_K, ANYWHERE, NONE),
    ROW(QUOTIENT, ANYWHERE, NONE), ROW(QUOTIENT_K, ANYWHERE, NONE),
    EITHER(MINIMUM, ANYWHERE), EITHER(MINIMUM_K, ANYWHERE), EITHER(MAXIMUM, ANYWHERE), EITHER(MAXIMUM_K, ANYWHERE),
    EITHER(NEGATE, ANYWHERE), EITHER(ABSOLUTE, ANYWHERE), EITHER(SQUARE, ANYWHERE),
    ROW(ROUND, NONE, ANYWHERE), ROW(ROOT, NONE, ANYWHERE), ROW(FUNCTION, NONE, ANYWHERE),
    EITHER(MEMBER, FIRST), EITHER(INDEX, FIRST), ROW(PROPERTY, FIRST_OR_LAST, FIRST), EITHER(ACCUMULATE, LAST),
    EITHER(TEST_LESS, LAST_HOLDING), EITHER(TEST_LESS_K, LAST),
    EITHER(TEST_GREATER, LAST_HOLDING), EITHER(TEST_GREATER_K, LAST),
    ROW(TEST_EQUAL, LAST_HOLDING, NONE), ROW(TEST_EQUAL_K, LAST, NONE),
};
// clang-format on

static ges_step_kind link_kind(unsigned plain, ges_chain_type type, ges_chain_place place, bool takes_held) {
    const links *kinds = &LINKS[plain - GES_STEP_ADD][type];
    return takes_held ? kinds->held_by_place[place - GES_CHAIN_CONTINUE] : kinds->by_place[place - GES_CHAIN_BEGIN];
}

bool ges_has_link(ges_step_kind plain, ges_chain_type type, ges_chain_place place, bool takes_held) {
    return plain >= GES_STEP_ADD && link_kind(plain, type, place, takes_held) != GES_STEP_NOP;
}

static ges_step_kind link_of(const ges_step *step, ges_chain_type type) {
    return link_kind(step->plain, type, step->node->place, step->node->takes_held);
}

static size_t length_of(const ges_step *head) {
    size_t length = 2;
    while (head[length - 1].node->place != GES_CHAIN_END) {
        length++;
    }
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
    return step->plain != GES_STEP_MEMBER && !ges_is_nothing(step->constant);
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
        if (ges_is_spatial(*left) && step->detail < 3) {
            step->right_header = (uint16_t)left->header;
            return GES_HEADER(PLAIN, ges_unit_in(left));
        }
        return ges_cache_member(step, *left) ? header_for(ges_cached_member(step, left)) : UNFIT;
    case GES_STEP_INDEX: return header_for(ges_list_item(left, step->right));
    case GES_STEP_PROPERTY: return header_for(ges_item_numbered(at(registers, step->right), left));
    default: return header_for(left);
    }
}

static unsigned product_header(unsigned left, unsigned right) {
    if (left == PERCENTAGE || right == PERCENTAGE) {
        return left == right ? UNFIT : left == PERCENTAGE ? right : left;
    }
    return left == PLAIN ? right : right == PLAIN ? left : UNFIT;
}

static unsigned quotient_header(unsigned dividend, unsigned divisor) {
    return dividend == divisor ? PLAIN : divisor == PLAIN ? dividend : UNFIT;
}

static unsigned unary_header(ges_step *step, unsigned operand) {
    ges_unit unit = (ges_unit)(operand >> 8);
    switch (step->plain) {
    case GES_STEP_ROUND: return PLAIN;
    case GES_STEP_SQUARE:
    case GES_STEP_ROOT: return operand == PLAIN ? PLAIN : UNFIT;
    case GES_STEP_FUNCTION:
        step->with.function = ges_real_function(step->node->op.instruction.opcode, &unit);
        return step->with.function != NULL ? GES_HEADER(PLAIN, unit) : UNFIT;
    default: return operand;
    }
}

static unsigned binary_header(const ges_step *step, unsigned left, unsigned right) {
    uint8_t opcode = step->node->op.instruction.opcode;
    if (opcode == GES_OP_MULTIPLY) {
        return right != UNFIT ? product_header(left, right) : UNFIT;
    }
    if (left == PERCENTAGE) {
        return UNFIT;
    }
    if (opcode == GES_OP_DIVIDE) {
        return right == PERCENTAGE                   ? UNFIT
               : step->plain >= GES_STEP_DIVIDE_INTO ? quotient_header(right, left)
                                                     : quotient_header(left, right);
    }
    return left == right || (right == PERCENTAGE && has_constant(step)) ? left : UNFIT;
}

/// A constant that could make NaN of a running value is unfit, so that the steps with one need not check for it.
static unsigned constant_header(const ges_step *step) {
    double real = ges_real_of(step->constant);
    bool divides = step->node->op.instruction.opcode == GES_OP_DIVIDE;
    return ges_real_fits_chain(real) && !(divides && real == 0) ? header_for(&step->constant) : UNFIT;
}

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
        if (step->plain >= GES_STEP_NEGATE && step->plain <= GES_STEP_ACCUMULATE) {
            bool reads_part = step->plain >= GES_STEP_MEMBER && step->plain != GES_STEP_ACCUMULATE;
            running = reads_part ? running : running != PERCENTAGE ? unary_header(step, running) : UNFIT;
        } else {
            step->right_header = (uint16_t)(step->node->takes_held ? stack[--top]
                                            : has_constant(step)   ? constant_header(step)
                                                                   : header_for(at(registers, step->right)));
            running = binary_header(step, running, step->right_header);
        }
        stack[top] = running;
    }
    step[-1].own_header = (uint16_t)stack[0];
    return stack[0] != UNFIT;
}

static void make_real(ges_step *step) {
    unsigned place = step->node->place - GES_CHAIN_BEGIN;
    unsigned kind = link_of(step, GES_CHAIN_OF_REALS);
    bool is_fraction = ges_form_of(step->constant) == GES_FORM_FLOAT;
    if (step->plain == GES_STEP_MEMBER) {
        kind = step->right_header != UNFIT ? GES_STEP_REAL_AXIS_BEGIN : kind;
    } else if (ges_form_of(step->constant) == GES_FORM_INTEGER) {
        step->constant.as.real = (double)step->constant.as.integer;
    } else if (step->plain == GES_STEP_MULTIPLY_K) {
        kind = is_fraction ? GES_STEP_REAL_MULTIPLY_FRACTION_BEGIN + place : kind;
    } else if (step->plain == GES_STEP_ADD_K || step->plain == GES_STEP_SUBTRACT_K) {
        kind = (is_fraction ? GES_STEP_REAL_ADD_FRACTION_BEGIN : GES_STEP_REAL_CHANGE_BEGIN) + place;
        step->with.addend = step->plain == GES_STEP_ADD_K ? step->constant.as.real : -step->constant.as.real;
    }
    step->kind = (uint16_t)kind;
}

static void make_plain(ges_step *step) {
    if (step->kind >= GES_STEP_REAL_ADD_BEGIN && ges_form_of(step->constant) == GES_FORM_INTEGER) {
        step->constant.as.integer = (int64_t)step->constant.as.real;
    }
    step->kind = step->plain;
}

/// Whether a step only lacked the place of its member in a map of a new shape.
static bool refresh_member(ges_step *step, const ges_value *registers) {
    const ges_value *object = at(registers, step->left);
    return (step->kind == GES_STEP_INTEGER_MEMBER_BEGIN || step->kind == GES_STEP_REAL_MEMBER_BEGIN) &&
           object->header != step->constant.header && ges_cache_member(step, *object);
}

ges_step *ges_adapt_chain(ges_step *step, const ges_value *registers) {
    ges_step *head = step;
    while (!head->node->is_head) {
        head--;
    }
    if (!refresh_member(step, registers)) {
        size_t length = length_of(head);
        bool is_real = head->kind < GES_STEP_REAL_ADD_BEGIN && learn_headers(head, length, registers);
        for (size_t index = 0; index < length; index++) {
            (is_real ? make_real : make_plain)(&head[index]);
        }
        ges_thread_steps(head, length);
    }
    return head;
}

#endif
