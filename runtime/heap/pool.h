// The blocks behind a heap's objects. An object lies a multiple of 8 bytes into its block, which on 32-bit x86 a
// uint64_t alone would not ensure.
#ifndef GES_HEAP_POOL_H
#define GES_HEAP_POOL_H

#include "base/hash.h"
#include "heap/heap.h"

/// A local heap's piece of memory: many small objects, or one large one.
typedef struct ges_block {
    ges_heap *heap;
    struct ges_block *next;
    uint32_t size; ///< Of `objects`, as is the next.
    uint32_t carved;
    _Alignas(8) uint64_t objects[];
} ges_block;

/// A shared object, after all that is needed to free it.
typedef struct ges_shared_block {
    ges_allocator allocator;
    size_t size;
    _Alignas(8) uint64_t object[];
} ges_shared_block;

GES_INLINE void *ges_block_of(const ges_object *object) {
    return (uint64_t *)(void *)object - object->block_offset;
}

GES_INLINE bool ges_is_in_heap(const ges_object *object, const ges_heap *heap) {
    return (object->flags & GES_OBJECT_SHARED) == 0 && ((const ges_block *)ges_block_of(object))->heap == heap;
}

/// Where the search for a hash starts in the table of interned objects.
/// The table's address keeps a script from choosing texts that crowd one place.
GES_INLINE size_t ges_intern_home(const ges_heap *heap, uint32_t hash) {
    return (size_t)ges_hash_word((uintptr_t)heap->interned, hash) & (heap->interned_capacity - 1);
}

/// Takes a dying object out of that table.
void ges_forget_interned(ges_heap *heap, ges_container *object);

/// Gives back the blocks with no object in use, after the allocator has refused. False if there were none.
bool ges_pools_reclaim(ges_heap *heap);

#endif
