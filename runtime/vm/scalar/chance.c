// The operations that draw from the random stream: `random`, `chance` and `roll dice`.
//
// Whether an operation draws is part of its meaning: one draw more or less changes every later number of a replay.
#include <math.h>

#include "random/random.h"
#include "vm/scalar/families.h"

/// Draws a whole number if `prefer_integer` and both bounds are plain integers, and otherwise a real.
static GES_NOINLINE ges_value take(ges_random *random, const ges_value bounds[2], bool prefer_integer) {
    if (!prefer_integer && ges_is_plain_number(&bounds[0]) && ges_is_plain_number(&bounds[1])) {
        double low = ges_number_as_real(&bounds[0]);
        double high = ges_number_as_real(&bounds[1]);
        if (low < high && high - low < INFINITY) {
            return ges_of_number(ges_random_real(random, low, high), GES_UNIT_NONE);
        }
    }
    if (!ges_are_commensurable(bounds, 2) || isinf(ges_real_of(bounds[0])) || isinf(ges_real_of(bounds[1]))) {
        return GES_NOTHING;
    }
    ges_unit unit = ges_unit_of(bounds[0]);
    if (prefer_integer && unit == GES_UNIT_NONE && ges_is_exact(bounds[0]) && ges_is_exact(bounds[1])) {
        return ges_of_integer(ges_random_integer(random, ges_exact_of(bounds[0]), ges_exact_of(bounds[1])), unit);
    }
    if (ges_numeric_order(bounds[0], bounds[1]) == 0) {
        return ges_number_of(bounds[0]);
    }
    return ges_of_number(ges_random_real(random, ges_real_of(bounds[0]), ges_real_of(bounds[1])), unit);
}

/// A certain outcome draws nothing.
static GES_NOINLINE ges_value chance(ges_random *random, ges_value odds) {
    if (!ges_is_numeric(odds) || ges_unit_of(odds) != GES_UNIT_NONE || isinf(ges_real_of(odds))) {
        return GES_NOTHING;
    }
    double probability = ges_real_of(odds);
    // An integer, or any other number above one, counts in percent. So `chance 1` is 1%, and `chance 0.5` is 50%.
    if (odds.header == GES_FORM_INTEGER || (!ges_is_percentage(odds) && probability > 1)) {
        probability /= 100;
    }
    return ges_of_boolean(probability >= 1 || (probability > 0 && ges_random_real(random, 0, 1) < probability));
}

/// As with a range that is too long, the limit is reported and the handler goes on.
static bool within_limit(ges_env *env, const char *name, int32_t limit, int32_t amount) {
    if (limit > 0 && amount > limit) {
        env->report_limit(env, name, limit);
        return false;
    }
    return true;
}

static GES_NOINLINE ges_value roll(ges_env *env, int32_t count, int32_t sides) {
    bool allowed = count > 0 && sides > 0 && within_limit(env, "MaxDiceCount", env->limits->max_dice_count, count) &&
                   within_limit(env, "MaxDiceSides", env->limits->max_dice_sides, sides);
    uint32_t rolls = allowed ? (uint32_t)count : 0;
    ges_dice *dice = ges_charge(env->heap, rolls) ? ges_dice_new(env->heap, rolls) : NULL;
    while (dice != NULL && dice->count < rolls) {
        dice->rolls[dice->count++] = (int32_t)ges_random_integer(env->random, 1, sides);
    }
    return ges_dice_finish(env->heap, dice);
}

GES_FAMILY(ges_random_operation) {
    (void)count;
    // The usual case comes first, and the others are out of line so that it needs no stack frame.
    if (instruction->opcode == GES_OP_RANDOM_TAKE && operands[0].header == GES_FORM_INTEGER &&
        operands[1].header == GES_FORM_INTEGER) {
        return ges_of_integer(ges_random_integer(env->random, operands[0].as.integer, operands[1].as.integer),
                              GES_UNIT_NONE);
    }
    switch (instruction->opcode) {
    case GES_OP_CREATE_DICE: return roll(env, (int16_t)instruction->x, (int16_t)instruction->y);
    case GES_OP_CHANCE: return chance(env->random, operands[0]);
    default: return take(env->random, operands, instruction->opcode == GES_OP_RANDOM_TAKE);
    }
}
