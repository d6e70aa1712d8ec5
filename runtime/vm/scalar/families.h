// The families of scalar operations, and what they share. Each family is a ges_operation for the opcodes of its file.
#ifndef GES_VM_SCALAR_FAMILIES_H
#define GES_VM_SCALAR_FAMILIES_H

#include "base/number_text.h"
#include "vm/operation.h"

/// Begins a ges_operation. Its row in ges/opcodes.def declares it.
#define GES_FAMILY(name) \
    ges_value name(ges_env *env, const ges_instruction *instruction, const ges_value *operands, size_t count)

/// Whether an instruction's Numeric flag is set.
GES_INLINE bool ges_is_strict(const ges_instruction *instruction) {
    return (instruction->unit_and_flags & GES_FLAG_NUMERIC) != 0;
}

/// Whether values are all numeric and have one unit, which may be none.
GES_FAST_INLINE bool ges_are_commensurable(const ges_value *values, size_t count) {
    for (size_t index = 0; index < count; index++) {
        if (!ges_is_numeric(values[index]) || ges_unit_of(values[index]) != ges_unit_of(values[0])) {
            return false;
        }
    }
    return true;
}

/// ges_real_of for an integer or float.
GES_INLINE double ges_number_as_real(const ges_value *number) {
    return (number->header & 1) != 0 ? number->as.real : (double)number->as.integer;
}

/// An integer or float without a unit.
GES_INLINE bool ges_is_plain_number(const ges_value *value) {
    return (value->header | 1) == GES_FORM_FLOAT;
}

GES_INLINE bool ges_is_percentage(ges_value value) {
    return value.header == GES_FORM_PERCENTAGE;
}

/// The numeric view of a numeric value as a number, with its unit.
GES_FAST_INLINE ges_value ges_number_of(ges_value value) {
    return ges_is_exact(value) ? ges_of_integer(ges_exact_of(value), ges_unit_of(value))
                               : ges_of_number(value.as.real, ges_unit_of(value));
}

/// What the Numeric flag makes of an operand: a number or percentage, or else Nothing.
GES_FAST_INLINE ges_value ges_numeric_view(ges_value value) {
    return ges_is_exact(value) ? ges_number_of(value) : ges_is_numeric(value) ? value : GES_NOTHING;
}

/// The order of two numeric values as -1, 0 or 1, whatever their units. Exact for two integers.
GES_FAST_INLINE int ges_numeric_order(ges_value left, ges_value right) {
    if (ges_is_exact(left) && ges_is_exact(right)) {
        return GES_ORDER(ges_exact_of(left), ges_exact_of(right));
    }
    return GES_ORDER(ges_real_of(left), ges_real_of(right));
}

/// Pays for reading a text a character at a time, which is some four times slower than copying it.
GES_INLINE bool ges_charge_reading(ges_heap *heap, ges_value text) {
    return ges_charge(heap, ges_string_of(text)->length / 4);
}

/// Pays for a number that has been read. Rounding one with more digits than a word holds can take microseconds.
GES_INLINE bool ges_charge_rounding(ges_heap *heap, ges_scanned_number scanned) {
    return scanned.length < 20 || ges_charge(heap, 64);
}

/// A component of a vector or point, as a number with its unit.
GES_FAST_INLINE ges_value ges_component_of(ges_value spatial, size_t axis) {
    return ges_of_number(ges_xyz_of(spatial)[axis], ges_unit_of(spatial));
}

/// The names of the components, in order.
#define GES_AXES "xyz"

/// The axis that a name stands for, or -1.
GES_INLINE int ges_axis_named(ges_text name) {
    return name.length == 1 && name.data[0] >= 'x' && name.data[0] <= 'z' ? name.data[0] - 'x' : -1;
}

GES_INLINE double ges_dot_product(const double *left, const double *right) {
    return left[0] * right[0] + left[1] * right[1] + left[2] * right[2];
}

typedef double (*ges_real_fn)(double);
/// What a logarithm, exponential, trigonometric or angle-converting opcode computes for a number of `*unit`, which then
/// becomes the result's. NULL for any other opcode, and for a unit that it does not take.
ges_real_fn ges_real_function(uint8_t opcode, ges_unit *unit);

/// CheckType, with a GES_TYPE_* number.
bool ges_has_type(ges_value value, unsigned type);
/// CheckType for Float or Custom in a file of release 0.1.0.
bool ges_had_type(ges_value value, unsigned type);
/// Cast, with a GES_TYPE_* number.
ges_value ges_cast(ges_env *env, ges_value value, unsigned type);
/// CastNumeric.
ges_value ges_cast_to_number(ges_heap *heap, ges_value value);
/// The value of a numeric token as `parse` reads it, so that one with `%` is a percentage.
ges_value ges_scanned_value(ges_scanned_number scanned);
/// CastUnit.
ges_value ges_cast_to_unit(ges_value value, ges_unit unit);

// The casts that rearrange a value's parts.

ges_value ges_cast_to_list(ges_env *env, ges_value value);
ges_value ges_cast_to_map(ges_heap *heap, ges_value value);
ges_value ges_cast_to_dice(ges_heap *heap, ges_value value);
/// `form` is that of a vector or point.
ges_value ges_cast_to_spatial(ges_heap *heap, ges_value value, ges_form form);

/// A vector or point from the components that the bits of `given` select, which must be numeric with one unit. The
/// others are zero.
ges_value ges_spatial_from(ges_heap *heap, ges_form form, const ges_value components[3], unsigned given);
/// A range from the numeric views of its bounds and step, or Nothing.
ges_value ges_range_from(ges_heap *heap, ges_value from, ges_value to, ges_value step);
/// The item, roll, term, component or Unicode scalar at an index from 0, or Nothing.
ges_value ges_element_at(ges_heap *heap, ges_value sequence, int64_t index);
/// Reads a field of a map, record or external value, owned. False, with Nothing, if there is no such field.
bool ges_find_field(ges_heap *heap, ges_value object, ges_text name, ges_value *field);

#endif
