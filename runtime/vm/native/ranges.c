// Finds the guards on numbers that need no code: those that cannot fail, and those that fail only if a later one does,
// with the same exit and nothing observable in between. So the plan is still left wherever the interpreter leaves it.
#include "base/kernels.h"
#include "vm/native/generator.h"

enum {
    REAL_BITS = 53,
    INTEGER_BITS = 63,
    ANY_BITS = UINT8_MAX ///< Even an infinity.
};

/// A number, or each component of a vector, has a magnitude below 2^bits.
typedef struct range {
    int bits;
    bool is_signed; ///< It may be negative. If not, that holds even after a guard that was put off.
} range;

static range range_of(const ges_plan_action *action, const ges_contents *contents, unsigned cell, unsigned type) {
    uint64_t constant = (uint64_t)action->constant.as.integer;
    bool is_negative = action->constant.as.integer < 0;
    if (cell == GES_CONSTANT_CELL && type == GES_AS_REAL) {
        int bits = (int)(constant << 1 >> (GES_BINARY64_FRACTION_BITS + 1)) - GES_BINARY64_BIAS + 1;
        return (range){GES_LESSER(bits, ANY_BITS), is_negative};
    }
    if (cell == GES_CONSTANT_CELL && type == GES_AS_INTEGER) {
        return (range){64 - ges_leading_zeros((is_negative ? 0 - constant : constant) | 1), is_negative};
    }
    return ges_slot_bit(cell) != 0 && type != GES_AS_VALUE
               ? (range){contents->bits[cell / 2], (contents->signs & ges_slot_bit(cell)) != 0}
               : (range){cell == GES_NO_CELL ? 0 : ANY_BITS, true};
}

static bool squares(const ges_plan_action *action) {
    return action->left == action->right &&
           (action->kind == GES_DO_DOT || (action->kind == GES_DO_MULTIPLY && action->type == GES_AS_REAL));
}

/// Whether `right` is a constant that is neither zero nor near it.
static bool has_divisor(const ges_plan_action *action, range right) {
    return action->right == GES_CONSTANT_CELL && right.bits > -REAL_BITS;
}

/// The bits of what an action computes before its guard, if its operands are finite. Rounding cannot add one.
static int bits_of_result(const ges_plan_action *action, range left, range right) {
    int larger = GES_GREATER(left.bits, right.bits);
    bool is_integer = action->type == GES_AS_INTEGER;
    switch (action->kind) {
    case GES_DO_SET:
    case GES_DO_AXIS:
    case GES_DO_ABSOLUTE:
    case GES_DO_CONVERT: return left.bits;
    case GES_DO_MINIMUM:
    case GES_DO_MAXIMUM: return larger;
    case GES_DO_ADD: return larger + 1;
    case GES_DO_SUBTRACT: return larger + (left.is_signed || right.is_signed);
    case GES_DO_MULTIPLY: return left.bits + right.bits;
    case GES_DO_DOT: return left.bits + right.bits + 2;
    case GES_DO_DIVIDE: return has_divisor(action, right) ? left.bits - right.bits + 1 : ANY_BITS;
    case GES_DO_QUOTIENT: return is_integer ? left.bits : ANY_BITS;
    case GES_DO_MODULO:
        return is_integer || (has_divisor(action, right) && left.bits <= REAL_BITS) ? right.bits : ANY_BITS;
    case GES_DO_ROOT: return left.is_signed ? ANY_BITS : (left.bits + 1) / 2;
    // From 2^52 on, every real is whole.
    case GES_DO_ROUND: return left.bits + (left.bits < REAL_BITS);
    default: return ANY_BITS;
    }
}

static bool may_be_negative(const ges_plan_action *action, range left, range right) {
    switch (action->kind) {
    case GES_DO_ABSOLUTE:
    case GES_DO_ROOT:
    case GES_DO_COUNT: return false;
    case GES_DO_SET:
    case GES_DO_CONVERT:
    case GES_DO_ROUND: return left.is_signed;
    case GES_DO_ADD:
    case GES_DO_MINIMUM:
    case GES_DO_MULTIPLY:
    case GES_DO_DOT: return !squares(action) && (left.is_signed || right.is_signed);
    case GES_DO_MAXIMUM: return left.is_signed && right.is_signed;
    case GES_DO_MODULO: return action->type != GES_AS_INTEGER && right.is_signed;
    default: return true;
    }
}

/// Whether an action's guard asks no more than that its result be in bounds.
static bool guards_only_result(const ges_plan_action *action) {
    switch (action->kind) {
    case GES_DO_ADD:
    case GES_DO_SUBTRACT:
    case GES_DO_MULTIPLY:
    case GES_DO_DOT: return true;
    case GES_DO_DIVIDE:
    case GES_DO_CONVERT: return action->type == GES_AS_REAL;
    default: return false;
    }
}

/// The most bits that a result can have once it has passed its guard.
static int guarded_bits(const ges_plan_action *action) {
    switch (action->kind) {
    case GES_DO_COUNT: return 32;
    case GES_DO_ROOT:
    case GES_DO_ROUND: return REAL_BITS;
    // An integer's bounds include -2^53.
    case GES_DO_CONVERT: return REAL_BITS + 1;
    case GES_DO_ADD:
    case GES_DO_SUBTRACT:
    case GES_DO_MULTIPLY:
    case GES_DO_DIVIDE:
    case GES_DO_MODULO:
    case GES_DO_DOT:
    case GES_DO_FUNCTION: return ges_operand_types_of(action).out == GES_AS_REAL ? REAL_BITS : ANY_BITS;
    default: return ANY_BITS;
    }
}

bool ges_follow_numbers(const ges_plan_action *action, ges_contents *contents) {
    ges_operand_types types = ges_operand_types_of(action);
    range left = range_of(action, contents, action->left, types.left);
    range right = range_of(action, contents, action->right, types.right);
    bool is_whole_modulus = action->kind == GES_DO_MODULO && action->type == GES_AS_INTEGER;
    int bits = (left.bits < ANY_BITS || is_whole_modulus) && right.bits < ANY_BITS ? bits_of_result(action, left, right)
                                                                                   : ANY_BITS;
    int most = types.out == GES_AS_VECTOR                                 ? ANY_BITS - 1
               : types.out == GES_AS_REAL || action->kind == GES_DO_ROUND ? REAL_BITS
                                                                          : INTEGER_BITS;
    // Of an integer's other guards, the range says nothing.
    bool is_sure =
        bits <= most && (types.out != GES_AS_INTEGER || guards_only_result(action) || action->kind == GES_DO_ROUND);
    if (action->exit != GES_PLAN_NONE) {
        bits = GES_LESSER(bits, guarded_bits(action));
        if (squares(action) && ges_slot_bit(action->left) != 0) {
            contents->bits[action->left / 2] = (uint8_t)GES_LESSER(left.bits, (REAL_BITS + 1) / 2);
        }
    }
    uint64_t out = ges_slot_bit(action->out);
    if (out != 0) {
        contents->bits[action->out / 2] = (uint8_t)GES_CLAMPED(bits, 0, ANY_BITS);
        contents->signs = may_be_negative(action, left, right) ? contents->signs | out : contents->signs & ~out;
    }
    return is_sure;
}

/// Whether an action has no effect, and is safe on NaN and on numbers out of bounds.
static bool is_harmless(const ges_plan_action *action) {
    switch (action->kind) {
    case GES_DO_SET:
    case GES_DO_UNBOX:
    case GES_DO_MEMBER:
    case GES_DO_ITEM:
    case GES_DO_ABSOLUTE:
    case GES_DO_DIVIDE:
    case GES_DO_ROOT:
    case GES_DO_VECTOR:
    case GES_DO_AXIS: return true;
    default: return guards_only_result(action);
    }
}

/// The operands that cannot be out of bounds, or infinite if they are vectors, without the result being so too.
static uint64_t passed_on_by(const ges_plan_action *action, const ges_contents *contents) {
    ges_operand_types types = ges_operand_types_of(action);
    uint64_t left = ges_slot_bit(action->left);
    uint64_t both = left | (types.right == types.left ? ges_slot_bit(action->right) : 0);
    if (types.left == GES_AS_VECTOR) {
        return action->kind != GES_DO_AXIS ? both : 0;
    }
    if (types.out != GES_AS_REAL || types.left != GES_AS_REAL) {
        return 0;
    }
    range right = range_of(action, contents, action->right, types.right);
    bool grows = action->kind == GES_DO_ADD
                     ? !right.is_signed && (contents->signs & left) == 0
                     : action->kind == GES_DO_MULTIPLY &&
                           (squares(action) || (action->right == GES_CONSTANT_CELL && right.bits > 0));
    return grows ? both : 0;
}

void ges_drop_guards(ges_generator_state *self, uint32_t first, uint32_t end) {
    uint64_t watched = 0; // The slots that a later guard with this exit would find out.
    uint32_t exit = GES_PLAN_NONE;
    for (uint32_t at = end; at-- != first;) {
        const ges_plan_action *action = &self->plan->actions[at];
        ges_action_facts *facts = &self->facts[at];
        ges_contents after = facts->contents;
        facts->has_guard = !ges_follow_numbers(action, &after) && action->exit != GES_PLAN_NONE;
        if (!is_harmless(action) || facts[1].has_label || facts[1].is_entry || facts[1].piece != facts->piece ||
            (facts->has_guard && action->exit != exit)) {
            watched = 0;
        }
        exit = facts->has_guard ? action->exit : exit;
        bool is_watched = (watched & ges_slot_bit(action->out)) != 0;
        watched &= ~ges_slot_bit(action->out);
        watched |= is_harmless(action) && (facts->has_guard || is_watched) ? passed_on_by(action, &facts->contents) : 0;
        bool has_finite_divisor = action->kind == GES_DO_DIVIDE &&
                                  range_of(action, &facts->contents, action->right, GES_AS_REAL).bits < ANY_BITS;
        facts->has_guard &= !is_watched || !(guards_only_result(action) || has_finite_divisor);
    }
}
