// A table's index, from keys to slots. Keys with the same bucket form a crit-bit tree, so colliding gains them nothing.
#ifndef GES_VALUE_TABLE_INDEX_H
#define GES_VALUE_TABLE_INDEX_H

#include "value/table.h"

/// No object has room for more.
#define GES_MOST_SLOTS ((1U << 29) - 1)

/// Parts the keys below it by the first bit in which they differ.
typedef struct ges_fork {
    uint32_t children[2]; ///< Links.
    uint32_t byte;
    uint32_t bit : 3;     ///< From the highest.
    uint32_t sample : 29; ///< The slot of some key below it.
} ges_fork;

/// There is room for one for each entry. Their numbers start from 1.
GES_INLINE ges_fork *ges_forks_of(const ges_shape *keys) {
    return (ges_fork *)(void *)(ges_index_of(keys)->buckets + keys->table.mask + 1);
}

/// The entries without this mark are in order among themselves.
GES_INLINE uint8_t *ges_strays_of(const ges_shape *keys) {
    return (uint8_t *)(ges_forks_of(keys) + keys->table.capacity);
}

/// Enters the key in a slot, which differs from all that are entered.
void ges_index_enter(ges_shape *keys, uint32_t slot);
/// Enters all keys afresh.
void ges_index_rebuild(ges_shape *keys);
void ges_index_forget(ges_shape *keys, uint32_t slot);
/// Precedes the move of a key to a free slot.
void ges_index_move(ges_shape *keys, uint32_t from, uint32_t to);

#endif
