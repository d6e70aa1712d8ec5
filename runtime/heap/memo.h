// What a walk remembers about the objects that it may meet again: a table from one object to another.
//
// Addresses decide only where an entry lies. The table's size and cost follow from the number of entries.
#ifndef GES_HEAP_MEMO_H
#define GES_HEAP_MEMO_H

#include "base/atomic.h"
#include "heap/heap.h"

typedef struct ges_memo_entry {
    uint64_t key; ///< Zero in a free entry.
    uint64_t value;
} ges_memo_entry;

typedef struct ges_memo {
    ges_memo_entry *entries; ///< NULL until the first one is put in.
    uint32_t count;
    uint32_t capacity;
    ges_memo_entry first_entries[16];
} ges_memo;

GES_INLINE void ges_memo_begin(ges_memo *memo) {
    memo->entries = NULL;
}

/// The object remembered for `key`, or NULL.
void *ges_memo_get(const ges_memo *memo, const void *key);
/// Adds or replaces an entry. Replacing never fails.
bool ges_memo_put(ges_heap *heap, ges_memo *memo, const void *key, const void *value);

GES_INLINE void ges_memo_end(ges_heap *heap, ges_memo *memo) {
    if (GES_UNLIKELY(memo->entries != NULL && memo->entries != memo->first_entries)) {
        ges_scratch_free(heap, memo->entries);
    }
}

/// False if a walk can reach an object by only one path, so that it need not be remembered.
GES_INLINE bool ges_may_recur(const ges_object *object) {
    return ges_atomic_load(&object->references) > 1;
}

#endif
