// Sorting and finding duplicates by index. No input makes these slow, as one could a hash table.
#ifndef GES_PROGRAM_ORDERING_H
#define GES_PROGRAM_ORDERING_H

#include "base/arena.h"

/// Orders two items by their indexes: negative, zero or positive.
typedef int (*ges_index_order)(const void *context, uint32_t left, uint32_t right);

/// The indexes below `count` in order, equal items lowest first. NULL if memory runs out.
uint32_t *ges_sorted_indexes(ges_arena *arena, size_t count, ges_index_order order, const void *context);
/// For each item, the index of the first that is equal to it. NULL if memory runs out.
uint32_t *ges_first_equals(ges_arena *arena, size_t count, ges_index_order order, const void *context);

/// The order of an array of ges_text.
int ges_order_texts(const void *texts, uint32_t left, uint32_t right);
/// The order of an array of uint64_t.
int ges_order_keys(const void *keys, uint32_t left, uint32_t right);

GES_INLINE int ges_order_of(uint64_t left, uint64_t right) {
    return (left > right) - (left < right);
}

#endif
