// Size classes, and the blocks that they are cut from.
#include "heap/pool.h"

#include <string.h>

#include "base/binary64.h"

enum {
    FIRST_BLOCK_BYTES = 512,
    SMALL_BLOCK_BYTES = 2048,
    LARGEST_BLOCK_BYTES = 64 * 1024,
    LARGEST_CARVED_BYTES = 1024,
    SEARCHED_BYTES_PER_WORK = 64,
    POOL_SLACK_BYTES = 1024 * 1024
};

/// Above the small sizes, the highest bit picks the doubling and the two below it the quarter. No more than a fifth of
/// such an object is wasted.
GES_LOCAL_INLINE unsigned large_class_for(uint64_t size) {
    unsigned power = 63 - (unsigned)ges_leading_zeros(size - 1);
    return (power - 6) * 4 + (unsigned)((size - 1) >> (power - 2));
}

GES_LOCAL_INLINE unsigned class_for(uint64_t size) {
    GES_ASSERT(size != 0 && size <= GES_LARGEST_OBJECT_BYTES);
    return size <= GES_SMALL_OBJECT_BYTES ? (unsigned)(size - 1) / 16 : large_class_for(size);
}

static void free_block(ges_heap *heap, ges_block *block) {
    heap->reserved_bytes -= block->size;
    GES_UNPOISON(block->objects, block->size);
    ges_deallocate(&heap->source, block, sizeof *block + block->size);
}

static ges_object *object_at(ges_block *block, uint32_t offset) {
    return (ges_object *)(block->objects + offset / sizeof(uint64_t));
}

static ges_object *cut_object(ges_block *block, uint32_t offset, unsigned size_class) {
    GES_ASSERT(offset + ges_class_bytes(size_class) <= block->size && offset / sizeof(uint64_t) < UINT16_MAX);
    ges_object *object = object_at(block, offset);
    GES_UNPOISON(object, ges_class_bytes(size_class));
    object->size_class = (uint8_t)size_class;
    object->block_offset = (uint16_t)((uint64_t *)(void *)object - (uint64_t *)block);
    return object;
}

/// Cuts a stretch of a block into free objects, of `size_class` for as long as those fit and then of smaller ones.
/// They join `list`, or without one the lists of their classes.
static void cut_free_objects(ges_heap *heap, ges_block *block, uint32_t start, uint32_t end, unsigned size_class,
                             ges_free_object **list) {
    for (; start < end; start += ges_class_bytes(size_class)) {
        while (ges_class_bytes(size_class) > end - start) {
            size_class--;
        }
        ges_free_object **joined = list != NULL ? list : &heap->free_objects[size_class];
        ges_free_object *entry = (ges_free_object *)cut_object(block, start, size_class);
        entry->object.references = GES_FREE_MARK;
        entry->next = *joined;
        *joined = entry;
        GES_POISON(entry, ges_class_bytes(size_class));
    }
}

/// Joins a block's free neighbours into gaps. False, with none listed, if no object in it is in use.
static bool list_gaps(ges_heap *heap, ges_block *block) {
    unsigned largest = class_for(LARGEST_CARVED_BYTES);
    uint32_t free_from = 0;
    for (uint32_t offset = 0; offset < block->carved;) {
        const ges_object *object = object_at(block, offset);
        GES_UNPOISON(object, sizeof *object);
        uint32_t next = offset + ges_capacity_of(object);
        if (object->references != GES_FREE_MARK) {
            cut_free_objects(heap, block, free_from, offset, largest, &heap->gaps);
            free_from = next;
        }
        offset = next;
    }
    if (free_from != 0) {
        cut_free_objects(heap, block, free_from, block->carved, largest, &heap->gaps);
    }
    return free_from != 0;
}

/// Gives back the blocks with no object in use, and frees the gaps in the others for any size class. Without this, a
/// script could fill one class after another.
static void trim(ges_heap *heap) {
    heap->gaps = NULL;
    memset(heap->free_objects, 0, sizeof heap->free_objects);
    for (ges_block **link = &heap->blocks; *link != NULL;) {
        ges_block *block = *link;
        if (list_gaps(heap, block)) {
            link = &block->next;
        } else {
            *link = block->next;
            heap->carving = heap->carving == block ? NULL : heap->carving;
            free_block(heap, block);
        }
    }
    heap->cut_bytes = 0;
}

bool ges_pools_reclaim(ges_heap *heap) {
    uint64_t before = heap->reserved_bytes;
    // A script can be refused time after time, so the frame pays for the search.
    heap->frame_work -= (int64_t)(before / SEARCHED_BYTES_PER_WORK);
    trim(heap);
    return heap->reserved_bytes < before;
}

/// Whether the pools should be trimmed before they grow. Asking for a margin since the last time keeps that rare.
static bool is_bloated(const ges_heap *heap, uint32_t more) {
    uint64_t limit = (uint64_t)heap->byte_limit + POOL_SLACK_BYTES;
    uint64_t reserved = heap->reserved_bytes + more;
    return heap->byte_limit != 0 && reserved / 2 > limit && heap->cut_bytes + more > limit / 4;
}

static ges_block *add_block(ges_heap *heap, uint32_t size) {
    ges_block *block = ges_allocate(&heap->source, sizeof *block + size);
    if (block != NULL) {
        *block = (ges_block){heap, heap->blocks, size, 0};
        GES_POISON(block->objects, size);
        heap->blocks = block;
        heap->reserved_bytes += size;
    }
    return block;
}

/// A large object gets a block of its own, which can be given back whole. Blocks for the others start small and grow
/// with the pools, so that an idle host stays small.
static ges_block *block_with_room(ges_heap *heap, uint32_t bytes, uint32_t largest_block) {
    if (bytes > LARGEST_CARVED_BYTES) {
        return add_block(heap, bytes);
    }
    const ges_block *last = heap->carving;
    if (last == NULL || last->size - last->carved < bytes) {
        uint64_t size = heap->blocks == NULL && bytes <= FIRST_BLOCK_BYTES
                            ? FIRST_BLOCK_BYTES
                            : (1 + heap->reserved_bytes / SMALL_BLOCK_BYTES / 2) * SMALL_BLOCK_BYTES;
        ges_block *block = add_block(heap, size < largest_block ? (uint32_t)size : largest_block);
        if (block == NULL) {
            return NULL;
        }
        heap->carving = block;
    }
    return heap->carving;
}

GES_LOCAL_INLINE ges_object *reuse(ges_heap *heap, unsigned size_class) {
    ges_free_object *free_object = heap->free_objects[size_class];
    if (free_object != NULL) {
        GES_UNPOISON(free_object, ges_class_bytes(size_class));
        GES_ASSERT(free_object->object.references == GES_FREE_MARK && free_object->object.size_class == size_class);
        heap->free_objects[size_class] = free_object->next;
    }
    return (ges_object *)free_object;
}

/// An object from the memory that the pools have, or NULL.
static ges_object *cut_from_gaps(ges_heap *heap, unsigned size_class) {
    while (heap->free_objects[size_class] == NULL && heap->gaps != NULL &&
           ges_class_bytes(size_class) <= LARGEST_CARVED_BYTES) {
        ges_free_object *gap = heap->gaps;
        GES_UNPOISON(gap, sizeof *gap);
        heap->gaps = gap->next;
        heap->cut_bytes += ges_capacity_of(&gap->object);
        ges_block *block = ges_block_of(&gap->object);
        uint32_t start = (uint32_t)((char *)gap - (char *)block->objects);
        cut_free_objects(heap, block, start, start + ges_capacity_of(&gap->object), size_class, NULL);
    }
    return reuse(heap, size_class);
}

GES_LOCAL_INLINE ges_object *cut_next(ges_heap *heap, ges_block *block, unsigned size_class) {
    uint32_t offset = block->carved;
    block->carved += ges_class_bytes(size_class);
    heap->cut_bytes += ges_class_bytes(size_class);
    return cut_object(block, offset, size_class);
}

static ges_object *carve(ges_heap *heap, unsigned size_class, uint32_t largest_block) {
    ges_object *object = cut_from_gaps(heap, size_class);
    ges_block *block = object == NULL ? block_with_room(heap, ges_class_bytes(size_class), largest_block) : NULL;
    return block != NULL ? cut_next(heap, block, size_class) : object;
}

/// What the pools hold depends on all that has run before, so it is never a reason to stop a script.
static GES_NOINLINE ges_object *take_new(ges_heap *heap, unsigned size_class) {
    uint32_t bytes = ges_class_bytes(size_class);
    if ((heap->gaps == NULL || bytes > LARGEST_CARVED_BYTES) && is_bloated(heap, bytes)) {
        trim(heap);
    }
    ges_object *object = carve(heap, size_class, LARGEST_BLOCK_BYTES);
    if (object == NULL && heap->blocks != NULL) {
        (void)ges_pools_reclaim(heap);
        object = carve(heap, size_class, SMALL_BLOCK_BYTES);
    }
    if (object == NULL) {
        ges_fail_memory(heap);
    }
    return object;
}

static ges_object *take_pooled(ges_heap *heap, unsigned size_class, unsigned flags) {
    ges_object *object = reuse(heap, size_class);
    if (object == NULL) {
        ges_block *block = heap->carving;
        uint32_t bytes = ges_class_bytes(size_class);
        bool fits = block != NULL && heap->gaps == NULL && bytes <= LARGEST_CARVED_BYTES &&
                    bytes <= block->size - block->carved;
        object = fits ? cut_next(heap, block, size_class) : take_new(heap, size_class);
    }
    if (object == NULL) {
        return NULL;
    }
    object->references = 1;
    object->flags = (uint8_t)flags;
    return object;
}

static ges_object *take_shared(ges_heap *heap, unsigned size_class, unsigned flags) {
    size_t size = sizeof(ges_shared_block) + ges_class_bytes(size_class);
    ges_shared_block *block = ges_allocate(&heap->allocator, size);
    if (block == NULL) {
        ges_fail_memory(heap);
        return NULL;
    }
    block->allocator = heap->allocator;
    block->size = size;
    ges_object *object = (ges_object *)block->object;
    *object = (ges_object){1, (uint8_t)(flags | GES_OBJECT_SHARED), (uint8_t)size_class,
                           (uint16_t)(block->object - (uint64_t *)block)};
    return object;
}

static GES_NOINLINE void *take_counted(ges_heap *heap, uint64_t size, unsigned flags) {
    if (size > GES_LARGEST_OBJECT_BYTES) {
        ges_fail_bytes(heap);
        return NULL;
    }
    unsigned size_class = class_for(size);
    if (heap->shared) {
        return take_shared(heap, size_class, flags);
    }
    if (ges_heap_lacks(heap, ges_class_bytes(size_class))) {
        ges_fail_bytes(heap);
        return NULL;
    }
    // Small objects are constant work, whether or not their pool was warm.
    if (size > GES_SMALL_OBJECT_BYTES && !ges_charge_bytes(heap, size)) {
        return NULL;
    }
    ges_object *object = take_pooled(heap, size_class, flags);
    if (object != NULL) {
        heap->room -= ges_class_bytes(size_class);
    }
    return object;
}

// An object that is at hand takes less work than saving the machine registers that the rest needs.
void *ges_object_new_slowly(ges_heap *heap, uint64_t size, unsigned flags) {
    if (size <= GES_SMALL_OBJECT_BYTES || size > LARGEST_CARVED_BYTES || heap->work_left < (int64_t)(size / 16)) {
        return take_counted(heap, size, flags);
    }
    unsigned size_class = large_class_for(size);
    ges_object *object = heap->room >= ges_class_bytes(size_class) ? reuse(heap, size_class) : NULL;
    if (object == NULL) {
        return take_counted(heap, size, flags);
    }
    heap->work_left -= (int64_t)(size / 16);
    heap->room -= ges_class_bytes(size_class);
    object->references = 1;
    object->flags = (uint8_t)flags;
    return object;
}

void *ges_object_new_uncharged(ges_heap *heap, uint64_t size, unsigned flags) {
    if (size > GES_LARGEST_OBJECT_BYTES) {
        ges_fail_bytes(heap);
        return NULL;
    }
    GES_ASSERT(!heap->shared);
    unsigned size_class = class_for(size);
    ges_object *object = reuse(heap, size_class);
    if (object == NULL) {
        return take_pooled(heap, size_class, flags | GES_OBJECT_UNCHARGED);
    }
    object->references = 1;
    object->flags = (uint8_t)(flags | GES_OBJECT_UNCHARGED);
    return object;
}

void ges_heap_end(ges_heap *heap) {
    ges_heap_clear_failure(heap);
    while (heap->blocks != NULL) {
        ges_block *block = heap->blocks;
        heap->blocks = block->next;
        free_block(heap, block);
    }
    ges_deallocate(&heap->allocator, heap->interned, heap->interned_capacity * sizeof(ges_container *));
}
