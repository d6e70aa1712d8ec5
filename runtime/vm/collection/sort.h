// The one stable sort behind `:sort`, `:order by` and `:take highest`.
#ifndef GES_VM_COLLECTION_SORT_H
#define GES_VM_COLLECTION_SORT_H

#include "vm/collection/sequence.h"

enum {
    GES_SORT_ASCENDING = 0,
    GES_SORT_DESCENDING = 1,
    GES_SORT_SELECTION = 2 ///< By ges_selection_order instead of ges_sort_order.
};

/// The low half is the index of a key. The high half belongs to the sort.
typedef uint64_t ges_sort_entry;

GES_INLINE uint32_t ges_sorted_index(ges_sort_entry entry) {
    return (uint32_t)entry;
}

/// Scratch memory with an entry for each key, in sorted order. NULL if the keys have no order, or after a failure.
ges_sort_entry *ges_sort_keys(ges_heap *heap, const ges_list *keys, unsigned how);

#endif
