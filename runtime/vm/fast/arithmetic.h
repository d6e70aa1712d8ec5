// The cases of arithmetic that the fast path does itself. Each gives what the general operation would.
#ifndef GES_VM_FAST_ARITHMETIC_H
#define GES_VM_FAST_ARITHMETIC_H

#include "vm/fast/step.h"
#include "vm/perform.h"

/// Booleans or integers without a unit.
GES_INLINE bool ges_are_counts(const ges_value *left, const ges_value *right) {
    return ((left->header - GES_FORM_BOOLEAN) | (right->header - GES_FORM_BOOLEAN)) <= 1;
}

/// Integers or floats with one unit.
GES_INLINE bool ges_are_like_numbers(const ges_value *left, const ges_value *right) {
    return (left->header ^ right->header) <= 1 && ((uint8_t)left->header | 1) == GES_FORM_FLOAT;
}

GES_INLINE bool ges_are_like_floats(const ges_value *left, const ges_value *right) {
    return left->header == right->header && ges_form_of(*left) == GES_FORM_FLOAT;
}

/// Of two numbers, whether neither is a float.
GES_INLINE bool ges_are_both_exact(const ges_value *left, const ges_value *right) {
    return ((left->header | right->header) & 1) == 0;
}

GES_INLINE bool ges_integer_is_bounded(int64_t integer) {
    return (uint64_t)integer + (uint64_t)GES_REAL_BOUND < 2 * (uint64_t)GES_REAL_BOUND;
}

/// Not true of NaN or an infinity, which have rules of their own.
GES_INLINE bool ges_is_bounded(double real) {
    return ges_is_within(real, GES_REAL_BOUND);
}

/// The script's `=` on two unboxed numbers.
GES_LOCAL_INLINE bool ges_reals_equal(double left, double right) {
    return left == right ||
           (ges_nearly_equal(left, right) && !(ges_binary64_is_int64(left) && ges_binary64_is_int64(right)));
}

/// Reads a number exactly. `header` is that of a float with the unit that it must have. False for anything else, and
/// for an integer too large.
GES_INLINE bool ges_read_real(const ges_value *value, uint64_t header, double *real) {
    if (GES_LIKELY(value->header == header)) {
        *real = value->as.real;
        return true;
    }
    *real = (double)value->as.integer;
    return (value->header | 1) == header && ges_integer_is_bounded(value->as.integer);
}

/// A list's item at an index from 0, or NULL.
GES_INLINE const ges_value *ges_list_item(const ges_value *list, uint64_t index) {
    return list->header == GES_FORM_LIST && index < ges_list_of(*list)->count ? &ges_list_of(*list)->items[index]
                                                                              : NULL;
}

/// A list's item by the script's number for it, or NULL.
GES_INLINE const ges_value *ges_item_numbered(const ges_value *list, const ges_value *number) {
    return number->header == GES_FORM_INTEGER ? ges_list_item(list, (uint64_t)number->as.integer - 1) : NULL;
}

/// Whether these are a map or record, and a key that costs no work to look up.
GES_INLINE bool ges_is_map_and_name(const ges_value *map, const ges_value *key) {
    return GES_LIKELY(ges_is_map(*map)) && GES_LIKELY(ges_is_string(*key)) &&
           GES_LIKELY(ges_string_of(*key)->length < GES_FREE_NAME_BYTES);
}

/// Whether a value is a list or map with items.
GES_INLINE bool ges_is_filled(const ges_value *value) {
    return (value->header == GES_FORM_LIST || ges_is_map(*value)) &&
           ((const ges_container *)value->as.object)->count != 0;
}

/// Whether a value is a list that can take an item where it lies.
GES_INLINE bool ges_has_room_in_place(const ges_value *list, const ges_value *item) {
    return list->header == GES_FORM_LIST && ges_is_unique(*list) &&
           ges_list_of(*list)->count < ges_list_capacity(ges_list_of(*list)) && item->as.object != list->as.object &&
           !GES_IS_PRIVATE_FORM(ges_form_of(*item));
}

/// The unit of a number, vector or point.
GES_INLINE ges_unit ges_unit_in(const ges_value *value) {
    return (ges_unit)(value->header >> 8);
}

/// Whether a number takes the percentage after it.
GES_INLINE bool ges_is_number_and_percentage(const ges_value *number, const ges_value *percentage) {
    return ges_is_number(*number) && percentage->header == GES_FORM_PERCENTAGE &&
           ges_takes_percentages(ges_unit_in(number));
}

/// The header that a number or vector has once `right` has multiplied or divided it. False if that is no number, or
/// the units clash. For another kind of `left` the header means nothing.
GES_INLINE bool ges_scaled_header(const ges_derivations table, const ges_value *left, const ges_value *right,
                                  uint64_t *header) {
    *header = left->header;
    if (GES_LIKELY(ges_is_plain_number(right))) {
        return true;
    }
    if (!ges_is_number(*right)) {
        return false;
    }
    ges_unit unit = ges_derive_unit(table, (ges_unit)(*header >> 8 & (GES_UNIT_ROOM - 1)), ges_unit_in(right));
    *header = GES_HEADER(ges_form_of(*left), unit);
    return unit != GES_UNIT_CLASH;
}

/// Rounds down, like the script's `div`.
GES_INLINE int64_t ges_quotient_by_constant(const ges_step *step, int64_t dividend) {
    uint64_t sign = dividend < 0 ? UINT64_MAX : 0;
    uint64_t high = ges_multiply_wide((uint64_t)dividend ^ sign, step->with.reciprocal.multiplier, 0).high;
    return (int64_t)((high >> step->with.reciprocal.shift) ^ sign);
}

GES_INLINE int64_t ges_modulo_by_constant(const ges_step *step, int64_t dividend) {
    uint64_t quotient = (uint64_t)ges_quotient_by_constant(step, dividend);
    return (int64_t)((uint64_t)dividend - quotient * (uint64_t)step->constant.as.integer);
}

GES_INLINE int64_t ges_remainder_by_constant(const ges_step *step, int64_t dividend) {
    int64_t modulus = ges_modulo_by_constant(step, dividend);
    return dividend < 0 && modulus != 0 ? modulus - step->constant.as.integer : modulus;
}

/// For two numbers of one unit. An integer beside a float counts as its nearest float.
GES_LOCAL_INLINE bool ges_is_less(const ges_value *left, const ges_value *right) {
    return ges_are_both_exact(left, right) ? left->as.integer < right->as.integer
                                           : ges_number_as_real(left) < ges_number_as_real(right);
}

/// Whether `min` and `max` can go by ges_is_less. They tell an integer from the float that it rounds to.
GES_LOCAL_INLINE bool ges_rank_as_ordered(const ges_value *left, const ges_value *right) {
    return ges_are_like_numbers(left, right) &&
           (left->header == right->header || ges_number_as_real(left) != ges_number_as_real(right));
}

GES_LOCAL_INLINE bool ges_numbers_equal(const ges_value *left, const ges_value *right) {
    return ges_are_both_exact(left, right) ? left->as.integer == right->as.integer
                                           : ges_nearly_equal(ges_number_as_real(left), ges_number_as_real(right));
}

/// Whether `right` is a vector that can move the vector or point `left`, in an op that allows it.
GES_INLINE bool ges_can_move(const ges_op *op, const ges_value *left, const ges_value *right) {
    return ges_is_spatial(*left) && right->header == GES_HEADER(GES_FORM_VECTOR, ges_unit_in(left)) &&
           !ges_op_has_flag(op, GES_FLAG_NUMERIC);
}

/// Whether `left` is a vector that a number can scale, in an op that allows it.
GES_INLINE bool ges_can_scale(const ges_op *op, const ges_value *left, double factor) {
    return ges_form_of(*left) == GES_FORM_VECTOR && isfinite(factor) && !ges_op_has_flag(op, GES_FLAG_NUMERIC);
}

/// Stores a vector or point, in the object that the register holds if nothing else does. False if memory ran out.
GES_LOCAL_INLINE bool ges_store_spatial(ges_heap *heap, ges_value *out, uint64_t header, double x, double y, double z) {
    if (ges_is_spatial(*out) && ((ges_object *)out->as.object)->references == 1 && x == x && y == y && z == z) {
        if (GES_LIKELY(((ges_object *)out->as.object)->flags == 0)) {
            double *xyz = ges_xyz_of(*out);
            xyz[0] = ges_without_negative_zero(x);
            xyz[1] = ges_without_negative_zero(y);
            xyz[2] = ges_without_negative_zero(z);
            out->header = header;
            return true;
        }
        // A pinned one gives its bytes back first, so that no more are needed than without a snapshot.
        ges_store(heap, out, GES_NOTHING);
    }
    ges_store(heap, out, ges_of_spatial(heap, header, x, y, z));
    return !ges_failed(heap);
}

#endif
