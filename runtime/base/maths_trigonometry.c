// sin, cos and tan. An angle is a whole number of table steps plus a remainder, joined by the angle-sum formula.
#include "base/maths.h"

#include <math.h>
#include <stdbool.h>

#include "base/double_pair.h"
#include "base/tables/trigonometry.h"

#define QUARTER_TURN (TURN_STEPS / 4)
#define STEP_INDEX_BITS 7

/// Below this, sin x and tan x round to x.
#define TINY_ANGLE 0x1p-27

/// Below this there are fewer than 2^25 steps, so subtracting them part by part loses nothing.
#define MODERATE_ANGLE 0x1p20

typedef struct reduced_angle {
    uint32_t steps;
    ges_double_pair rest; ///< In radians, at most about half a step.
} reduced_angle;

/// The 64 bits of 1 / (2 pi) that start `position` bits into the table.
static uint64_t turn_bits(unsigned position) {
    const uint64_t *words = turns_per_radian + position / 64;
    unsigned shift = position % 64;
    return words[0] << shift | words[1] >> 1 >> (63 - shift);
}

/// Payne and Hanek's reduction. The bits of 1 / (2 pi) that would give whole turns are skipped, and the next 192 leave
/// enough after the worst cancellation that a binary64 can cause, which is 62 bits.
static reduced_angle reduce_huge(double radians) {
    uint64_t bits = ges_binary64_bits(fabs(radians));
    uint64_t significand = (bits & GES_BINARY64_FRACTION_MASK) | GES_BINARY64_HIDDEN_BIT;
    int last_place = (int)(bits >> GES_BINARY64_FRACTION_BITS) - GES_BINARY64_BIAS - GES_BINARY64_FRACTION_BITS;
    unsigned position = (unsigned)(last_place + 64);
    ges_uint128 low = ges_multiply_wide(significand, turn_bits(position + 128), 0);
    ges_uint128 middle = ges_multiply_wide(significand, turn_bits(position + 64), low.high);
    uint64_t turn = significand * turn_bits(position) + middle.high;

    // The fraction of a step, in 128 bits. Past one half, measure back from the next step.
    uint64_t upper = turn << STEP_INDEX_BITS | middle.low >> (64 - STEP_INDEX_BITS);
    uint64_t lower = middle.low << STEP_INDEX_BITS | low.low >> (64 - STEP_INDEX_BITS);
    uint64_t past_half = upper >> 63;
    uint32_t steps = (uint32_t)((turn >> (64 - STEP_INDEX_BITS)) + past_half);
    upper ^= 0 - past_half;
    lower ^= 0 - past_half;

    int zeros = ges_leading_zeros(upper | 1);
    uint64_t rest = ges_multiply_wide(upper << zeros | lower >> 1 >> (63 - zeros), STEP_BITS, 0).high;
    bool negative = radians < 0;
    double unit =
        ges_binary64_from_bits(ges_binary64_bits(ges_power_of_two(-68 - zeros)) | (past_half ^ negative) << 63);
    reduced_angle angle = {negative ? 0 - steps : steps,
                           {(double)(int64_t)(rest >> 11) * (0x1p11 * unit), (double)(int)(rest & 0x7FF) * unit}};
    return angle;
}

static inline reduced_angle reduce(double radians) {
    if (fabs(radians) >= MODERATE_ANGLE) {
        return reduce_huge(radians);
    }
    ges_nearest steps = ges_nearest_integer(radians * STEPS_PER_RADIAN);
    double exact = (radians - steps.value * step_parts[0]) - steps.value * step_parts[1];
    reduced_angle angle = {steps.bits, ges_exact_sum(exact, steps.value * -step_parts[2])};
    angle.rest.tail -= steps.value * step_parts[3];
    return angle;
}

/// The sine of the angle turned on by `extra_steps`, as S + C r + S (cos r - 1) + C (sin r - r), where S and C are the
/// sine and cosine of the whole steps. The first two terms are summed exactly.
static inline ges_double_pair sine(reduced_angle angle, uint32_t extra_steps) {
    ges_double_pair s = step_sines[(angle.steps + extra_steps) % TURN_STEPS];
    ges_double_pair c = step_sines[(angle.steps + extra_steps + QUARTER_TURN) % TURN_STEPS];
    double r = angle.rest.head;
    double square = r * r;
    double cosine = c.head + c.tail;
    double curve = ((s.head + s.tail) * square) * ges_quadratic(cosine_series, square) +
                   (cosine * r * square) * ges_quadratic(sine_series, square);
    ges_double_pair halves = ges_halves(r);
    ges_double_pair sum = ges_exact_sum(s.head, c.head * halves.head);
    sum.tail += s.tail + (c.tail * halves.head + cosine * (halves.tail + angle.rest.tail));
    sum.tail += curve;
    return sum;
}

static double rounded_sine(double radians, uint32_t extra_steps) {
    if (!(fabs(radians) <= DBL_MAX)) {
        return ges_invalid_result();
    }
    ges_double_pair sum = sine(reduce(radians), extra_steps);
    return sum.head + sum.tail;
}

double ges_sin(double radians) {
    return fabs(radians) < TINY_ANGLE ? radians : rounded_sine(radians, 0);
}

double ges_cos(double radians) {
    return fabs(radians) < TINY_ANGLE ? 1 : rounded_sine(radians, QUARTER_TURN);
}

double ges_tan(double radians) {
    if (fabs(radians) < TINY_ANGLE) {
        return radians;
    }
    if (fabs(radians) < SMALL_ANGLE) {
        double square = radians * radians;
        return radians + (radians * square) * (tangent_series[0] + square * ges_cubic(tangent_series + 1, square));
    }
    if (!(fabs(radians) <= DBL_MAX)) {
        return ges_invalid_result();
    }
    reduced_angle angle = reduce(radians);
    ges_double_pair rise = sine(angle, 0);
    ges_double_pair run = sine(angle, QUARTER_TURN);
    run = ges_exact_sum(run.head, run.tail);
    ges_double_pair slope = ges_refine_quotient((rise.head + rise.tail) / run.head, rise, run);
    return slope.head + slope.tail;
}
