// Distinct values under structural equality, numbered in the order they came.
//
// A few keys are scanned and more are hashed. Every probe is paid for, so keys chosen to collide only spend the work
// limit sooner.
#ifndef GES_VM_COLLECTION_KEY_SET_H
#define GES_VM_COLLECTION_KEY_SET_H

#include "vm/collection/sequence.h"

/// Two slots, so that it can lie in a container. Zeros are an empty set.
typedef struct ges_key_set {
    ges_value keys; ///< A draft.
    ges_value table;
} ges_key_set;

enum {
    GES_SCANNED_KEYS = 16 ///< Up to here, scanning is faster than hashing.
};

/// A key's number, or -1 if it is absent or after a failure.
int32_t ges_key_set_find(ges_heap *heap, const ges_key_set *set, ges_value key);
/// A key's number, which is the next one if the key is new, or -1 after a failure.
int32_t ges_key_set_add(ges_heap *heap, ges_key_set *set, ges_value key);
void ges_key_set_clear(ges_heap *heap, ges_key_set *set);

/// How often each item of a list occurs.
typedef struct ges_tally {
    ges_key_set set;
    uint32_t *counts; ///< By the key's number.
} ges_tally;

/// False after a failure. Either way, call ges_tally_free.
bool ges_tally_items(ges_heap *heap, const ges_list *items, ges_tally *tally);
/// Counts one occurrence less of a value. False if none was left.
bool ges_tally_take(ges_heap *heap, ges_tally *tally, ges_value value);
void ges_tally_free(ges_heap *heap, ges_tally *tally);

#endif
