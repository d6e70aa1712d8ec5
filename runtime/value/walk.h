// Walks over whole values. Each uses bounded C stack, pays for its work on `heap` and latches its failures there.
#ifndef GES_VALUE_WALK_H
#define GES_VALUE_WALK_H

#include "heap/heap.h"

/// Strict structural equality of values of any heaps. False after a failure. Shared parts are compared once.
/// A value without parts needs no memory, so for one the heap may be NULL, which makes it free.
bool ges_equal(ges_heap *heap, ges_value left, ges_value right);
/// A hash that agrees with ges_equal, and depends on no address. With a NULL heap it is free.
uint64_t ges_hash(ges_heap *heap, ges_value value);

/// The order of `:sort` and `:order by`, as -1, 0 or 1. False if the values have none. Never looks inside containers.
bool ges_sort_order(ges_value left, ges_value right, int *order);
/// The order of `:take highest` and its kin, as -1, 0 or 1.
int ges_selection_order(ges_value left, ges_value right);

/// The script's `as :Text`, for a value of this heap. An external value is written as the record of its fields.
ges_value ges_to_text(ges_heap *heap, ges_value value);

/// A value of any heap as one that belongs to `heap`: the same object if it does already, else a copy in which shared
/// parts stay shared and signatures and small shapes are interned.
ges_value ges_copy_into(ges_heap *heap, ges_value value);

/// ges_copy_into for several values, keeping what they share with each other. On failure all become Nothing.
bool ges_adopt_all(ges_heap *heap, const ges_value *values, size_t count, ges_value *adopted);

/// ges_copy_into, with the common case inline.
GES_INLINE ges_value ges_adopt(ges_heap *heap, ges_value value) {
    return ges_is_counted(value) ? ges_copy_into(heap, value) : value;
}

#endif
