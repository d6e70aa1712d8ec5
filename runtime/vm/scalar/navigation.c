// Lengths, distances, products and angles, from coordinates or from vectors and points.
#include <math.h>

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

/// From Distance on, opcodes come in threes: for whole values, for two dimensions and for three. This is the first.
static uint8_t measure_of(uint8_t opcode) {
    return (uint8_t)(opcode - (opcode - GES_OP_DISTANCE) % 3);
}

static bool read_positions(uint8_t opcode, const ges_value *operands, size_t count, positions *read) {
    if (opcode < GES_OP_DISTANCE) {
        return read_coordinates(operands, count, count, read);
    }
    uint8_t measure = measure_of(opcode);
    if (opcode != measure) {
        return read_coordinates(operands, count, (size_t)(opcode - measure) + 1, read);
    }
    // Distances and lengths are also defined on a line.
    return read_spatials(operands, count, read) ||
           (measure <= GES_OP_LENGTH_SQUARED && read_coordinates(operands, count, 1, read));
}

static GES_NOINLINE GES_FAMILY(navigate) {
    uint8_t opcode = instruction->opcode;
    positions at = {.unit = ges_unit_of(operands[0])};
    if (!read_positions(opcode, operands, count, &at)) {
        return GES_NOTHING;
    }
    if (opcode == GES_OP_ATAN2) {
        return ges_of_number(ges_atan2(at.first[0], at.first[1]), GES_UNIT_NONE);
    }
    if (opcode == GES_OP_DISTANCE && !ges_is_spatial(operands[0])) {
        return ges_of_number(fabs(at.first[0] - at.second[0]), at.unit);
    }
    if (opcode == GES_OP_CROSS_2D) {
        return ges_of_number(cross_term(&at, 0, 1), GES_UNIT_NONE);
    }
    switch (opcode < GES_OP_DISTANCE ? GES_OP_DISTANCE : measure_of(opcode)) {
    case GES_OP_DISTANCE: return ges_of_number(sqrt(squared_distance(&at)), at.unit);
    case GES_OP_NORMALIZE: return normalized(env->heap, at.first);
    case GES_OP_DOT: return ges_of_number(ges_dot_product(at.first, at.second), GES_UNIT_NONE);
    case GES_OP_CROSS:
        return ges_of_spatial(env->heap, GES_FORM_VECTOR, cross_term(&at, 1, 2), cross_term(&at, 2, 0),
                              cross_term(&at, 0, 1));
    case GES_OP_ANGLE_BETWEEN: return angle_between(&at);
    default: return ges_of_number(squared_distance(&at), GES_UNIT_NONE);
    }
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
        if (((from->header ^ header) | (to->header ^ header)) > 1) {
            return false;
        }
        gap[axis] = ges_number_as_real(from) - ges_number_as_real(to);
    }
    return ges_is_number(operands[0]);
}

// Scripts measure distances far more often than anything else here.
GES_FAMILY(ges_navigation_operation) {
    uint8_t opcode = instruction->opcode;
    double gap[3] = {0, 0, 0};
    if (opcode >= GES_OP_DISTANCE && opcode <= GES_OP_DISTANCE_SQUARED_3D && read_usual_gap(operands, count, gap)) {
        double squared = ges_dot_product(gap, gap);
        return opcode < GES_OP_DISTANCE_SQUARED ? ges_of_number(sqrt(squared), (ges_unit)(operands[0].header >> 8))
                                                : ges_of_number(squared, GES_UNIT_NONE);
    }
    if (opcode == GES_OP_NORMALIZE && ges_is_spatial(operands[0])) {
        return normalized(env->heap, ges_xyz_of(operands[0]));
    }
    return navigate(env, instruction, operands, count);
}
