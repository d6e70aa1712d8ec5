// The functions of one number: rounding, angles, and the logarithm, exponential and trigonometry.
#include <math.h>

#include "base/maths.h"
#include "vm/scalar/families.h"

enum {
    HALF_TURN = 180,
    FULL_TURN = 360
};

/// The whole number that a rounding opcode picks. An infinity stays as it is.
static double rounded(uint8_t opcode, double real) {
    double whole = trunc(real);
    double fraction = fabs(real - whole);
    bool outwards;
    switch (opcode) {
    case GES_OP_FLOOR: return floor(real);
    case GES_OP_CEIL: return ceil(real);
    case GES_OP_TRUNCATE: return whole;
    case GES_OP_ROUND_HALF_UP: outwards = fraction >= 0.5; break;
    case GES_OP_ROUND_HALF_DOWN: outwards = fraction > 0.5; break;
    default: outwards = fraction > 0.5 || (fraction == 0.5 && (int64_t)whole % 2 != 0); break;
    }
    return !outwards ? whole : real < 0 ? whole - 1 : whole + 1;
}

static ges_value wrapped(ges_value angle) {
    if (isinf(ges_real_of(angle))) {
        return GES_NOTHING;
    }
    double rest = ges_is_exact(angle) ? (double)(ges_exact_of(angle) % FULL_TURN) : fmod(angle.as.real, FULL_TURN);
    double degrees = rest < 0 ? rest + FULL_TURN : rest;
    // A tiny negative angle rounds up to the full turn.
    return ges_of_number(degrees < FULL_TURN ? degrees : 0, GES_UNIT_DEGREE);
}

static double to_radians(double degrees) {
    return degrees * GES_PI / HALF_TURN;
}

static ges_value plain(double real) {
    return ges_of_number(real, GES_UNIT_NONE);
}

/// The functions that take degrees as well as plain numbers.
static ges_value of_angle(uint8_t opcode, ges_value angle) {
    double radians = ges_unit_of(angle) == GES_UNIT_DEGREE ? to_radians(ges_real_of(angle)) : ges_real_of(angle);
    switch (opcode) {
    case GES_OP_DEGREE_TO_RADIANS: return plain(to_radians(ges_real_of(angle)));
    case GES_OP_WRAP_DEGREE: return wrapped(angle);
    case GES_OP_SIN: return plain(ges_sin(radians));
    case GES_OP_COS: return plain(ges_cos(radians));
    case GES_OP_TAN: return plain(ges_tan(radians));
    default: return GES_NOTHING;
    }
}

static ges_value of_plain_number(uint8_t opcode, ges_value value) {
    double real = ges_real_of(value);
    switch (opcode) {
    case GES_OP_LOG_N: return plain(ges_ln(real));
    case GES_OP_EXP: return plain(ges_exp(real));
    case GES_OP_ASIN: return plain(ges_asin(real));
    case GES_OP_ACOS: return plain(ges_acos(real));
    case GES_OP_ATAN: return plain(ges_atan(real));
    case GES_OP_DEGREE_FROM_RADIANS: return ges_of_number(real * HALF_TURN / GES_PI, GES_UNIT_DEGREE);
    default: return of_angle(opcode, value);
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
    if (opcode >= GES_OP_FLOOR && opcode <= GES_OP_ROUND_HALF_DOWN) {
        // Rounding drops any unit.
        return ges_of_integer(ges_is_exact(value) ? ges_exact_of(value) : ges_saturate(rounded(opcode, value.as.real)),
                              GES_UNIT_NONE);
    }
    switch (ges_unit_of(value)) {
    case GES_UNIT_NONE: return of_plain_number(opcode, value);
    case GES_UNIT_DEGREE: return of_angle(opcode, value);
    default: return GES_NOTHING;
    }
}
