// Making vectors, points, ranges, series, and messages from handlers.
#include "vm/scalar/families.h"

ges_value ges_spatial_from(ges_heap *heap, ges_form form, const ges_value components[3], unsigned given) {
    GES_ASSERT((form == GES_FORM_VECTOR || form == GES_FORM_POINT) && given < 8);
    double xyz[3] = {0, 0, 0};
    const ges_value *first = NULL;
    for (size_t axis = 0; axis < 3; axis++) {
        if ((given >> axis & 1) == 0) {
            continue;
        }
        first = first != NULL ? first : &components[axis];
        if (!ges_is_numeric(components[axis]) || ges_unit_of(components[axis]) != ges_unit_of(*first)) {
            return GES_NOTHING;
        }
        xyz[axis] = ges_real_of(components[axis]);
    }
    return ges_of_spatial(heap, GES_HEADER(form, first != NULL ? ges_unit_of(*first) : GES_UNIT_NONE), xyz[0], xyz[1],
                          xyz[2]);
}

/// `start` is the axis of the first of the `staged` components, or GES_SPATIAL_LABELLED_X.
static ges_value spatial(ges_heap *heap, ges_form form, size_t start, const ges_value *staged, size_t count) {
    size_t first_axis = start == GES_SPATIAL_LABELLED_X ? 0 : start;
    if (first_axis > 2 || count > 3 - first_axis) {
        return GES_NOTHING;
    }
    // One argument is a cast, and `:Vector(v, z)` gives a flat position its height.
    if (start == GES_SPATIAL_POSITIONAL && count == 1) {
        return ges_cast_to_spatial(heap, staged[0], form);
    }
    if (start == GES_SPATIAL_POSITIONAL && count == 2 && ges_is_spatial(staged[0])) {
        ges_value lifted[3] = {ges_component_of(staged[0], 0), ges_component_of(staged[0], 1), staged[1]};
        return ges_spatial_from(heap, form, lifted, 7);
    }
    ges_value components[3] = {GES_NOTHING};
    unsigned given = 0;
    for (size_t index = 0; index < count; index++) {
        components[first_axis + index] = staged[index];
        given |= 1U << (first_axis + index);
    }
    return ges_spatial_from(heap, form, components, given);
}

ges_value ges_range_from(ges_heap *heap, ges_value from, ges_value to, ges_value step) {
    if (ges_is_exact(from) && ges_is_exact(to) && ges_is_exact(step)) {
        return ges_of_integer_range(heap, ges_exact_of(from), ges_exact_of(to), ges_exact_of(step));
    }
    return ges_is_numeric(from) && ges_is_numeric(to) && ges_is_numeric(step)
               ? ges_of_float_range(heap, ges_real_of(from), ges_real_of(to), ges_real_of(step))
               : GES_NOTHING;
}

static ges_value series(unsigned kind) {
    switch (kind) {
    case GES_SERIES_OPERAND_FIBONACCI: return ges_of_series(GES_SERIES_FIBONACCI, 0);
    case GES_SERIES_OPERAND_FACTORIAL: return ges_of_series(GES_SERIES_FACTORIAL, 0);
    default: return GES_NOTHING;
    }
}

/// A handler with a repeated label makes no message, whose arguments could not be told apart.
static ges_value bound(ges_heap *heap, ges_value handler, const ges_value *arguments, size_t count) {
    if (handler.header != GES_FORM_HANDLER) {
        return GES_NOTHING;
    }
    const ges_signature *signature = handler.as.object;
    return signature->count == count && signature->repeats.as.integer == 0
               ? ges_message_from(heap, signature, arguments, GES_NOTHING)
               : GES_NOTHING;
}

GES_FAMILY(ges_creation_operation) {
    ges_heap *heap = env->heap;
    switch (instruction->opcode) {
    case GES_OP_CREATE_VECTOR: return spatial(heap, GES_FORM_VECTOR, instruction->x, operands, count);
    case GES_OP_CREATE_POINT: return spatial(heap, GES_FORM_POINT, instruction->x, operands, count);
    case GES_OP_CREATE_RANGE: return ges_range_from(heap, operands[0], operands[1], ges_of_integer(1, GES_UNIT_NONE));
    case GES_OP_CREATE_RANGE_WITH_STEP: return ges_range_from(heap, operands[0], operands[1], operands[2]);
    case GES_OP_CREATE_SERIES: return series(instruction->y);
    default: return ges_within_depth(heap, bound(heap, operands[0], operands + 1, count - 1));
    }
}
