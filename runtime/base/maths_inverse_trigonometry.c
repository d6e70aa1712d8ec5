// asin, acos, atan and atan2. Symmetry turns each into a small angle that is added to, or taken from, 0, pi / 2 or pi.
#include "base/maths.h"

#include <math.h>

#include "base/double_pair.h"
#include "base/tables/inverse_trigonometry.h"

/// Below this a slope and its angle agree in every bit.
#define TINY_SLOPE 0x1p-60

/// The result is `right_angles[quarters] + factor * angle`.
typedef struct reflection {
    int quarters;
    double factor;
} reflection;

/// Reflects the angle `whole + head + tail` and rounds once. `whole` is a multiple of 2^-50, like the right angles.
static inline double reflect(reflection how, double whole, double head, double tail) {
    ges_double_pair base = right_angles[how.quarters];
    ges_double_pair sum = ges_exact_sum(base.head + how.factor * whole, how.factor * head);
    return sum.head + ((sum.tail + base.tail) + how.factor * tail);
}

/// asin(x) / x - 1, given x^2 up to 1 / 4.
static inline double arcsine_excess(double square) {
    const double *c = arcsine_series;
    double second = square * square;
    double fourth = second * second;
    double rest = (ges_cubic(c + 1, square) + fourth * ges_cubic(c + 5, square)) +
                  (fourth * fourth) * (ges_cubic(c + 9, square) + fourth * c[13]);
    return square * c[0] + second * rest;
}

/// Reflects asin(sqrt((1 - x) / 2)), which is half of acos x, for x from 1 / 2 to 1.
static double reflect_half_arccosine(reflection how, double x) {
    double square = 0.5 - 0.5 * x;
    if (!(square > 0)) {
        return square == 0 ? reflect(how, 0, 0, 0) : ges_invalid_result();
    }
    double root = sqrt(square);
    double head = ges_halves(root).head;
    double tail = (square - head * head) / (root + head);
    return reflect(how, 0, head, tail + root * arcsine_excess(square));
}

double ges_asin(double x) {
    double magnitude = fabs(x);
    if (magnitude <= 0.5) {
        return x + x * arcsine_excess(x * x);
    }
    const reflection from_upright = {1, -2};
    return magnitude <= 1 ? copysign(reflect_half_arccosine(from_upright, magnitude), x) : ges_invalid_result();
}

double ges_acos(double x) {
    if (fabs(x) <= 0.5) {
        const reflection complement = {1, -1};
        return reflect(complement, 0, x, x * arcsine_excess(x * x));
    }
    static const reflection by_sign[2] = {{0, 2}, {2, -2}};
    return reflect_half_arccosine(by_sign[x < 0], fabs(x));
}

/// Reflects the arctangent of a slope t from 0 to 1, given both rounded and as a pair. With c the nearest step,
/// atan t = atan c + atan u, where u = (t - c) / (1 + t c). Writing u as t - c less a small part keeps its bulk exact.
static inline double reflect_arctangent(reflection how, double rounded, ges_double_pair slope) {
    ges_nearest steps = ges_nearest_integer(rounded * SLOPE_STEPS);
    double nearest = steps.value * (1.0 / SLOPE_STEPS);
    double bulk = slope.head - nearest;
    double distance = bulk + slope.tail;
    double product = rounded * nearest;
    double shrinkage = distance * (product / (1 + product));
    double u = distance - shrinkage;
    double square = u * u;
    ges_double_pair point = slope_angles[steps.bits];
    double tail = ((point.tail + slope.tail) - shrinkage) + (u * square) * ges_quadratic(arctangent_series, square);
    return reflect(how, point.head, bulk, tail);
}

/// Reflects atan(rise / run), for 0 <= rise <= run, where the run is neither zero nor tiny and the rise is finite.
static double reflect_ratio(reflection how, double rise, double run) {
    double rounded = rise / run;
    if (rounded < TINY_SLOPE) {
        return reflect(how, 0, rounded, 0);
    }
    ges_double_pair numerator = {rise, 0};
    ges_double_pair denominator = {run, 0};
    return reflect_arctangent(how, rounded, ges_refine_quotient(rounded, numerator, denominator));
}

/// By whether x is negative, then by whether the direction is nearer to the y axis.
static const reflection octants[2][2] = {{{0, 1}, {1, -1}}, {{2, -1}, {1, 1}}};

double ges_atan(double x) {
    double magnitude = fabs(x);
    if (magnitude < 0x1p-27) {
        return x;
    }
    if (magnitude <= 1) {
        ges_double_pair slope = {magnitude, 0};
        return copysign(reflect_arctangent(octants[0][0], magnitude, slope), x);
    }
    return isnan(x) ? ges_invalid_result() : copysign(reflect_ratio(octants[0][1], 1, magnitude), x);
}

double ges_atan2(double y, double x) {
    if (isnan(x) || isnan(y)) {
        return ges_invalid_result();
    }
    double across = fabs(x);
    double up = fabs(y);
    double rise = up < across ? up : across;
    double run = across < up ? up : across;
    if (rise > DBL_MAX) {
        rise = run = 1;
    } else if (run < 0x1p-800) {
        // Keep the remainder of the division out of the subnormals.
        rise *= 0x1p600;
        run = run == 0 ? 1 : run * 0x1p600;
    }
    return copysign(reflect_ratio(octants[ges_binary64_bits(x) >> 63][up > across], rise, run), y);
}
