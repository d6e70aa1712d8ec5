// Lengths, distances, products and angles, from coordinates or from vectors and points.
#include <math.h>

#include "base/assert.h"
#include "base/maths.h"
#include "vm/scalar/families.h"

/// One or two positions in space. Missing coordinates are zero.
typedef struct positions {
    double first[3];
    double second[3];
    ges_unit unit;
} positions;

/// Reads `dimensions` numeric operands for each position.
static bool read_coordinates(const ges_value *operands, size_t count, size_t dimensions, positions *read) {
    if (!ges_are_commensurable(operands, count)) {
        return false;
    }
    GES_ASSERT(dimensions <= 3 && (count == dimensions || count == 2 * dimensions));
    for (size_t axis = 0; axis < dimensions; axis++) {
        read->first[axis] = ges_real_of(operands[axis]);
        read->second[axis] = count > dimensions ? ges_real_of(operands[dimensions + axis]) : 0;
    }
    return true;
}

/// Reads one vector or point, or two of the same kind and unit.
static bool read_spatials(const ges_value *operands, size_t count, positions *read) {
    if (!ges_is_spatial(operands[0]) || operands[count - 1].header != operands[0].header) {
        return false;
    }
    memcpy(read->first, ges_xyz_of(operands[0]), sizeof read->first);
    if (count > 1) {
        memcpy(read->second, ges_xyz_of(operands[1]), sizeof read->second);
    }
    return true;
}

static ges_value plain(double real) {
    return ges_of_number(real, GES_UNIT_NONE);
}

static double length_of(const double *xyz) {
    return sqrt(ges_dot_product(xyz, xyz));
}

/// From the second position, or else from the origin.
static double squared_distance(const positions *at) {
    double gap[3] = {at->first[0] - at->second[0], at->first[1] - at->second[1], at->first[2] - at->second[2]};
    return ges_dot_product(gap, gap);
}

static ges_value normalized(ges_heap *heap, const double *xyz) {
    double length = length_of(xyz);
    return length == 0 ? GES_NOTHING
                       : ges_of_spatial(heap, GES_FORM_VECTOR, xyz[0] / length, xyz[1] / length, xyz[2] / length);
}

/// The component of the cross product that follows from two axes.
static double cross_term(const positions *at, size_t axis, size_t next_axis) {
    return at->first[axis] * at->second[next_axis] - at->first[next_axis] * at->second[axis];
}

static ges_value angle_between(const positions *at) {
    double lengths = length_of(at->first) * length_of(at->second);
    if (lengths == 0) {
        return GES_NOTHING;
    }
    // Rounding can carry the cosine of parallel directions just past one.
    double cosine = ges_dot_product(at->first, at->second) / lengths;
    return ges_of_number(ges_acos(cosine > 1 ? 1 : cosine < -1 ? -1 : cosine), GES_UNIT_NONE);
}

/// Reads `wanted` positions. The number of operands tells an opcode's three variants apart: each position is one vector
/// or point, or two or three numbers. Distances and lengths are also defined `on_a_line`, where it is one number.
static GES_NOINLINE bool read_positions(const ges_value *operands, size_t count, size_t wanted, bool on_a_line,
                                        positions *read) {
    GES_ASSERT(count != 0 && count % wanted == 0 && count / wanted <= 3);
    *read = (positions){.unit = ges_unit_of(operands[0])};
    return (count == wanted && read_spatials(operands, count, read)) ||
           ((count != wanted || on_a_line) && read_coordinates(operands, count, wanted == 1 ? count : count / 2, read));
}

/// The gap between two vectors, two points or two pairs or triples of numbers. False for other operands.
GES_LOCAL_INLINE bool read_usual_gap(const ges_value *operands, size_t count, double *gap) {
    uint64_t header = operands[0].header;
    if (count == 2) {
        if (operands[1].header != header || !ges_is_spatial(operands[0])) {
            return false;
        }
        for (size_t axis = 0; axis < 3; axis++) {
            gap[axis] = ges_xyz_of(operands[0])[axis] - ges_xyz_of(operands[1])[axis];
        }
        return true;
    }
    for (size_t axis = 0; axis < count / 2; axis++) {
        const ges_value *from = &operands[axis];
        const ges_value *to = &operands[axis + count / 2];
        // The headers of an integer and a float with one unit differ only in the lowest bit.
        if (((from->header ^ header) | (to->header ^ header)) > 1) {
            return false;
        }
        gap[axis] = ges_number_as_real(from) - ges_number_as_real(to);
    }
    return ges_is_number(operands[0]);
}

GES_FAMILY(ges_atan2_operation) {
    (void)env, (void)instruction;
    return ges_are_commensurable(operands, count)
               ? ges_of_number(ges_atan2(ges_real_of(operands[0]), ges_real_of(operands[1])), GES_UNIT_NONE)
               : GES_NOTHING;
}

GES_FAMILY(ges_hypot_operation) {
    (void)env, (void)instruction;
    positions at;
    return read_positions(operands, count, 1, false, &at) ? ges_of_number(length_of(at.first), at.unit) : GES_NOTHING;
}

// Scripts measure distances far more often than anything else here, so these two try the usual operands first.
GES_FAMILY(ges_distance_operation) {
    (void)env, (void)instruction;
    double gap[3] = {0, 0, 0};
    if (read_usual_gap(operands, count, gap)) {
        return ges_of_number(sqrt(ges_dot_product(gap, gap)), (ges_unit)(operands[0].header >> 8));
    }
    positions at;
    if (!read_positions(operands, count, 2, true, &at)) {
        return GES_NOTHING;
    }
    return ges_of_number(count == 2 ? fabs(at.first[0] - at.second[0]) : sqrt(squared_distance(&at)), at.unit);
}

GES_FAMILY(ges_squared_distance_operation) {
    (void)env, (void)instruction;
    double gap[3] = {0, 0, 0};
    if (read_usual_gap(operands, count, gap)) {
        return ges_of_number(ges_dot_product(gap, gap), GES_UNIT_NONE);
    }
    positions at;
    return read_positions(operands, count, 2, true, &at) ? plain(squared_distance(&at)) : GES_NOTHING;
}

GES_FAMILY(ges_squared_length_operation) {
    (void)env, (void)instruction;
    positions at;
    return read_positions(operands, count, 1, true, &at) ? plain(squared_distance(&at)) : GES_NOTHING;
}

GES_FAMILY(ges_normalize_operation) {
    (void)instruction;
    if (count == 1 && ges_is_spatial(operands[0])) {
        return normalized(env->heap, ges_xyz_of(operands[0]));
    }
    positions at;
    return read_positions(operands, count, 1, false, &at) ? normalized(env->heap, at.first) : GES_NOTHING;
}

GES_FAMILY(ges_dot_operation) {
    (void)env, (void)instruction;
    positions at;
    return read_positions(operands, count, 2, false, &at) ? plain(ges_dot_product(at.first, at.second)) : GES_NOTHING;
}

GES_FAMILY(ges_cross_operation) {
    positions at;
    if (!read_positions(operands, count, 2, false, &at)) {
        return GES_NOTHING;
    }
    return instruction->opcode == GES_OP_CROSS_2D ? plain(cross_term(&at, 0, 1))
                                                  : ges_of_spatial(env->heap, GES_FORM_VECTOR, cross_term(&at, 1, 2),
                                                                   cross_term(&at, 2, 0), cross_term(&at, 0, 1));
}

GES_FAMILY(ges_angle_operation) {
    (void)env, (void)instruction;
    positions at;
    return read_positions(operands, count, 2, false, &at) ? angle_between(&at) : GES_NOTHING;
}
