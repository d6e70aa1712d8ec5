// Size classes, and the blocks that they are cut from.
#include "value/pool.h"

#include "base/binary64.h"

enum {
    FIRST_BLOCK_BYTES = 2048,
    LARGEST_BLOCK_BYTES = 64 * 1024,
    LARGEST_CARVED_BYTES = 1024,
    POOL_SLACK_BYTES = 1024 * 1024
};

static unsigned class_for(uint64_t size) {
    if (size <= GES_SMALL_OBJECT_BYTES) {
        return (unsigned)(size - 1) / 16;
    }
    unsigned power = 63 - (unsigned)ges_leading_zeros(size - 1);
    return (power - 6) * 4 + (unsigned)((size - 1) >> (power - 2));
}

static void free_block(ges_heap *heap, ges_block *block) {
    heap->reserved_bytes -= block->size;
    GES_UNPOISON(block->objects, block->size);
    ges_deallocate(&heap->allocator, block, sizeof *block + block->size);
}

static bool is_unused(const ges_block *block) {
    return block->unused == block->carved;
}

/// Gives back the blocks with no object in use. Without this, a script could fill one size class after another.
static void trim(ges_heap *heap) {
    for (unsigned size_class = 0; size_class < GES_SIZE_CLASS_COUNT; size_class++) {
        for (ges_free_object *entry = heap->free_objects[size_class]; entry != NULL; entry = entry->next) {
            GES_UNPOISON(entry, sizeof *entry);
            ((ges_block *)ges_block_of(&entry->object))->unused += ges_class_bytes(size_class);
        }
    }
    for (unsigned size_class = 0; size_class < GES_SIZE_CLASS_COUNT; size_class++) {
        for (ges_free_object **link = &heap->free_objects[size_class]; *link != NULL;) {
            if (is_unused(ges_block_of(&(*link)->object))) {
                *link = (*link)->next;
            } else {
                link = &(*link)->next;
            }
        }
    }
    for (ges_block **link = &heap->blocks; *link != NULL;) {
        ges_block *block = *link;
        if (is_unused(block)) {
            *link = block->next;
            heap->carving = heap->carving == block ? NULL : heap->carving;
            free_block(heap, block);
        } else {
            block->unused = 0;
            link = &block->next;
        }
    }
}

/// Keeps what a running script makes the pools hold within three times the byte limit, however it fragments them.
static bool may_reserve(ges_heap *heap, uint32_t size) {
    uint64_t limit = (uint64_t)heap->byte_limit;
    if (!heap->metered || limit == 0 || (heap->reserved_bytes + size) / 3 <= limit + POOL_SLACK_BYTES) {
        return true;
    }
    trim(heap);
    // Asking for a margin keeps trimming rare.
    if ((heap->reserved_bytes + size) / 5 * 2 <= limit + POOL_SLACK_BYTES) {
        return true;
    }
    ges_fail_bytes(heap);
    return false;
}

static ges_block *add_block(ges_heap *heap, uint32_t size) {
    if (!may_reserve(heap, size)) {
        return NULL;
    }
    ges_block *block = ges_allocate(&heap->allocator, sizeof *block + size);
    if (block == NULL) {
        ges_fail_memory(heap);
        return NULL;
    }
    *block = (ges_block){heap, heap->blocks, size, 0, 0};
    GES_POISON(block->objects, size);
    heap->blocks = block;
    heap->reserved_bytes += size;
    return block;
}

static ges_block *block_with_room(ges_heap *heap, uint32_t bytes) {
    if (bytes > LARGEST_CARVED_BYTES) {
        return add_block(heap, bytes);
    }
    const ges_block *last = heap->carving;
    if (last == NULL || last->size - last->carved < bytes) {
        uint32_t size = last == NULL ? FIRST_BLOCK_BYTES : last->size * 2;
        ges_block *block = add_block(heap, size < LARGEST_BLOCK_BYTES ? size : LARGEST_BLOCK_BYTES);
        if (block == NULL) {
            return NULL;
        }
        heap->carving = block;
    }
    return heap->carving;
}

static ges_object *take_pooled(ges_heap *heap, unsigned size_class, unsigned flags) {
    ges_object *object;
    ges_free_object *free_object = heap->free_objects[size_class];
    if (free_object != NULL) {
        GES_UNPOISON(free_object, ges_class_bytes(size_class));
        heap->free_objects[size_class] = free_object->next;
        object = &free_object->object;
    } else {
        ges_block *block = block_with_room(heap, ges_class_bytes(size_class));
        if (block == NULL) {
            return NULL;
        }
        uint64_t *start = block->objects + block->carved / sizeof(uint64_t);
        GES_UNPOISON(start, ges_class_bytes(size_class));
        block->carved += ges_class_bytes(size_class);
        object = (ges_object *)start;
        object->size_class = (uint8_t)size_class;
        object->block_offset = (uint16_t)(start - (uint64_t *)block);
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

void *ges_object_new_slowly(ges_heap *heap, uint64_t size, unsigned flags) {
    if (size > GES_LARGEST_OBJECT_BYTES) {
        ges_fail_bytes(heap);
        return NULL;
    }
    unsigned size_class = class_for(size);
    if (heap->shared) {
        return take_shared(heap, size_class, flags);
    }
    if (heap->room < ges_class_bytes(size_class)) {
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

void *ges_object_new_uncharged(ges_heap *heap, uint64_t size, unsigned flags) {
    if (size > GES_LARGEST_OBJECT_BYTES) {
        ges_fail_bytes(heap);
        return NULL;
    }
    return take_pooled(heap, class_for(size), flags | GES_OBJECT_UNCHARGED);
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

void ges_heap_free(ges_heap *heap) {
    ges_allocator allocator = heap->allocator;
    ges_heap_end(heap);
    ges_deallocate(&allocator, heap, sizeof *heap);
}
