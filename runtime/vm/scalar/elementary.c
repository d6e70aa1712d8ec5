// The functions of one number: rounding, angles, and the logarithm, exponential and trigonometry.
#include "vm/scalar/families.h"

enum {
    HALF_TURN = 180,
    FULL_TURN = 360
};

static int64_t rounded(uint8_t opcode, double real) {
    if (!ges_is_within(real, 0x1p63)) {
        return ges_saturate(real);
    }
    switch (opcode) {
    case GES_OP_FLOOR: return ges_round(GES_ROUNDING_FLOOR, real);
    case GES_OP_CEIL: return ges_round(GES_ROUNDING_CEIL, real);
    case GES_OP_TRUNCATE: return ges_round(GES_ROUNDING_TRUNCATE, real);
    case GES_OP_ROUND_HALF_UP: return ges_round(GES_ROUNDING_HALF_UP, real);
    case GES_OP_ROUND_HALF_DOWN: return ges_round(GES_ROUNDING_HALF_DOWN, real);
    default: return ges_round_half_even(real);
    }
}

/// An angle from 0 up to the full turn, or NaN for an infinite one.
static double wrapped(double degrees) {
    double rest = ges_mod_real(degrees, FULL_TURN);
    // A tiny negative angle rounds up to the full turn.
    return rest == FULL_TURN ? 0 : rest;
}

static double to_radians(double degrees) {
    return degrees * GES_PI / HALF_TURN;
}

static double to_degrees(double radians) {
    return radians * HALF_TURN / GES_PI;
}

static double sin_of_degrees(double degrees) {
    return ges_sin(to_radians(degrees));
}

static double cos_of_degrees(double degrees) {
    return ges_cos(to_radians(degrees));
}

static double tan_of_degrees(double degrees) {
    return ges_tan(to_radians(degrees));
}

ges_real_fn ges_real_function(uint8_t opcode, ges_unit *unit) {
    // A plain number is in radians. Only the functions of an angle also take degrees.
    bool is_plain = *unit == GES_UNIT_NONE;
    if (!is_plain && *unit != GES_UNIT_DEGREE) {
        return NULL;
    }
    *unit = ges_opcode_info_of(opcode)->result == GES_RESULT_DEGREES ? GES_UNIT_DEGREE : GES_UNIT_NONE;
    switch (opcode) {
    case GES_OP_WRAP_DEGREE: return wrapped;
    case GES_OP_DEGREE_TO_RADIANS: return to_radians;
    case GES_OP_SIN: return is_plain ? ges_sin : sin_of_degrees;
    case GES_OP_COS: return is_plain ? ges_cos : cos_of_degrees;
    case GES_OP_TAN: return is_plain ? ges_tan : tan_of_degrees;
    case GES_OP_LOG_N: return is_plain ? ges_ln : NULL;
    case GES_OP_EXP: return is_plain ? ges_exp : NULL;
    case GES_OP_ASIN: return is_plain ? ges_asin : NULL;
    case GES_OP_ACOS: return is_plain ? ges_acos : NULL;
    case GES_OP_ATAN: return is_plain ? ges_atan : NULL;
    case GES_OP_DEGREE_FROM_RADIANS: return is_plain ? to_degrees : NULL;
    default: return NULL;
    }
}

GES_FAMILY(ges_elementary_operation) {
    (void)env;
    (void)count;
    uint8_t opcode = instruction->opcode;
    ges_value value = operands[0];
    if (!ges_is_numeric(value)) {
        return GES_NOTHING;
    }
    ges_unit unit = ges_unit_of(value);
    if (ges_family_of(opcode) == GES_FAMILY_ROUNDING) {
        return ges_of_integer(ges_is_exact(value) ? ges_exact_of(value) : rounded(opcode, value.as.real), unit);
    }
    if (opcode == GES_OP_WRAP_DEGREE && ges_is_exact(value)) {
        // It is reduced before it becomes a real, which might round it.
        value = ges_of_integer(ges_exact_of(value) % FULL_TURN, unit);
    }
    ges_real_fn function = ges_real_function(opcode, &unit);
    return function != NULL ? ges_of_number(function(ges_real_of(value)), unit) : GES_NOTHING;
}
