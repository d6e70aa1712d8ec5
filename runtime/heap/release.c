// Counting references, and freeing graphs of any depth in bounded stack and no extra memory.
#include "base/atomic.h"
#include "heap/pin.h"
#include "heap/pool.h"

extern inline ges_value ges_hold(const ges_heap *heap, ges_value value);
extern inline void ges_drop(ges_heap *heap, ges_value value);
extern inline void ges_hold_all(const ges_heap *heap, const ges_value *values, size_t count, ges_value *held);

enum {
    BATCH_ITEMS = 1024,
    RECURSED_LEVELS = 4
};

/// Dead containers wait in a list that is linked through two fields they no longer need.
GES_LOCAL_INLINE void push_dead(ges_container **waiting, ges_container *container) {
    uint64_t next = (uintptr_t)*waiting;
    container->object.references = (uint32_t)next;
    container->extra = (uint32_t)(next >> 32);
    *waiting = container;
}

GES_LOCAL_INLINE ges_container *pop_dead(ges_container **waiting) {
    ges_container *container = *waiting;
    if (container != NULL) {
        *waiting = (ges_container *)(uintptr_t)((uint64_t)container->extra << 32 | container->object.references);
    }
    return container;
}

/// A NULL heap stands for shared objects, here and below.
GES_LOCAL_INLINE void free_memory(ges_heap *heap, ges_object *object) {
    if (heap != NULL) {
        ges_object_recycle(heap, object);
    } else {
        ges_shared_block *block = ges_block_of(object);
        ges_allocator allocator = block->allocator;
        ges_deallocate(&allocator, block, block->size);
    }
}

void ges_forget_interned(ges_heap *heap, ges_container *object) {
    size_t mask = heap->interned_capacity - 1;
    size_t gap = ges_intern_home(heap, object->extra);
    while (heap->interned[gap] != object) {
        GES_ASSERT(heap->interned[gap] != NULL);
        gap = (gap + 1) & mask;
    }
    // A search stops at a free entry, so those that were placed past this one move back over it.
    for (size_t distance = 1;; distance++) {
        size_t index = (gap + distance) & mask;
        ges_container *entry = heap->interned[index];
        if (entry == NULL) {
            break;
        }
        if (((index - ges_intern_home(heap, entry->extra)) & mask) >= distance) {
            heap->interned[gap] = entry;
            gap = index;
            distance = 0;
        }
    }
    heap->interned[gap] = NULL;
    heap->interned_count--;
    heap->entry_shape = heap->entry_shape != (void *)object ? heap->entry_shape : NULL;
    object->object.flags &= (uint8_t)~GES_OBJECT_INTERNED;
}

/// False if the object stays, as a ghost.
static GES_NOINLINE bool run_last_rites(ges_heap *heap, ges_object *object) {
    if ((object->flags & GES_OBJECT_PINNED) != 0 && ges_bury(heap, object)) {
        return false;
    }
    if ((object->flags & GES_OBJECT_INTERNED) != 0) {
        ges_forget_interned(heap, (ges_container *)object);
    }
    if (ges_is_finalized(object)) {
        ((ges_finalized *)object)->finalize((ges_finalized *)object);
    }
    // Recycling gives every object's bytes back to the limit, and this one took none, or others.
    if (heap != NULL && (object->flags & GES_OBJECT_UNCHARGED) != 0) {
        heap->room += ges_charged_bytes(object) - ges_capacity_of(object);
    }
    return true;
}

/// Frees a dead leaf and returns false, or returns true for a container whose slots are still to release.
GES_LOCAL_INLINE bool retire(ges_heap *heap, ges_object *object) {
    if ((object->flags & GES_OBJECT_CONTAINER) != 0) {
        return GES_LIKELY((object->flags & (GES_OBJECT_INTERNED | GES_OBJECT_PINNED | GES_OBJECT_UNCHARGED)) == 0) ||
               run_last_rites(heap, object);
    }
    if (GES_LIKELY(object->flags <= GES_OBJECT_SHARED) || run_last_rites(heap, object)) {
        free_memory(heap, object);
    }
    return false;
}

GES_LOCAL_INLINE const ges_value *end_of(const ges_container *container) {
    return container->slots + (container->object.flags >> GES_OBJECT_FIELDS_SHIFT) + container->count;
}

GES_LOCAL_INLINE void release_slots(ges_heap *heap, const ges_value *first, const ges_value *slot,
                                    ges_container **waiting) {
    while (slot != first) {
        slot--;
        if (!ges_is_counted(*slot)) {
            continue;
        }
        ges_object *child = slot->as.object;
        GES_ASSERT(heap != NULL ? ges_is_in_heap(child, heap) && ges_is_local_and_alive(child)
                                : (child->flags & GES_OBJECT_SHARED) != 0);
        bool was_last = heap != NULL ? --child->references == 0 : ges_atomic_release(&child->references);
        if (was_last && retire(heap, child)) {
            push_dead(waiting, (ges_container *)child);
        }
    }
}

/// Releases a long container's last items and has the rest wait behind them, so that they are freed while they are in
/// the cache. Returns the new list of those waiting.
static GES_NOINLINE ges_container *release_batch(ges_heap *heap, ges_container *container, ges_container *waiting) {
    const ges_value *end = end_of(container);
    container->count -= BATCH_ITEMS;
    push_dead(&waiting, container);
    release_slots(heap, end - BATCH_ITEMS, end, &waiting);
    return waiting;
}

static GES_NOINLINE void destroy(ges_heap *heap, ges_object *object) {
    if (!retire(heap, object)) {
        return;
    }
    ges_container *waiting = NULL;
    for (ges_container *container = (ges_container *)object; container != NULL; container = pop_dead(&waiting)) {
        if (GES_UNLIKELY(container->count > BATCH_ITEMS)) {
            waiting = release_batch(heap, container, waiting);
        } else {
            release_slots(heap, container->slots, end_of(container), &waiting);
            free_memory(heap, &container->object);
        }
    }
}

/// The flags without the number of named slots.
GES_LOCAL_INLINE unsigned traits_of(const ges_object *object) {
    return object->flags & ((1U << GES_OBJECT_FIELDS_SHIFT) - 1);
}

GES_LOCAL_INLINE bool is_plain_container(const ges_object *object) {
    return traits_of(object) == GES_OBJECT_CONTAINER;
}

static void destroy_unusual(ges_heap *heap, ges_object *object, unsigned levels);

/// Most values are shallow, and recursion frees those sooner than the list of the dead.
static GES_NOINLINE void destroy_plain(ges_heap *heap, ges_container *container, unsigned levels) {
    for (const ges_value *slot = end_of(container); slot-- != container->slots;) {
        if (!ges_is_counted(*slot)) {
            continue;
        }
        ges_object *child = slot->as.object;
        GES_ASSERT(ges_is_in_heap(child, heap) && ges_is_local_and_alive(child));
        if (GES_LIKELY(--child->references != 0)) {
            continue;
        }
        if (child->flags == 0) {
            ges_object_recycle(heap, child);
        } else if (is_plain_container(child) && levels != 0) {
            destroy_plain(heap, (ges_container *)child, levels - 1);
        } else {
            destroy_unusual(heap, child, levels);
        }
    }
    ges_object_recycle(heap, &container->object);
}

/// The two objects of a table are plain but for their account.
static GES_NOINLINE void destroy_unusual(ges_heap *heap, ges_object *object, unsigned levels) {
    if (traits_of(object) == (GES_OBJECT_CONTAINER | GES_OBJECT_UNCHARGED) && levels != 0) {
        heap->room += ges_charged_bytes(object) - ges_capacity_of(object);
        destroy_plain(heap, (ges_container *)object, levels - 1);
    } else {
        destroy(heap, object);
    }
}

void ges_object_destroy(ges_heap *heap, ges_object *object) {
    GES_ASSERT(ges_is_in_heap(object, heap));
    if (object->flags == 0) {
        ges_object_recycle(heap, object);
    } else if (is_plain_container(object)) {
        destroy_plain(heap, (ges_container *)object, RECURSED_LEVELS);
    } else {
        destroy_unusual(heap, object, RECURSED_LEVELS);
    }
}

void ges_scratch_free(ges_heap *heap, void *scratch) {
    if (scratch != NULL) {
        free_memory(heap->shared ? NULL : heap, (ges_object *)scratch - 1);
    }
}

void ges_drop_counted(ges_heap *heap, ges_value value) {
    if (heap->shared) {
        ges_value_release(value);
    } else {
        ges_release(heap, value);
    }
}

ges_value ges_retain_any(ges_value value) {
    ges_object *object = value.as.object;
    if (ges_is_counted(value) && (object->flags & GES_OBJECT_SHARED) != 0) {
        ges_atomic_retain(&object->references);
        return value;
    }
    return ges_retain(value);
}

void ges_value_release(ges_value value) {
    if (!ges_is_counted(value)) {
        return;
    }
    ges_object *object = value.as.object;
    ges_heap *heap = ges_heap_of(object);
    if (heap == NULL) {
        if (ges_atomic_release(&object->references)) {
            destroy(NULL, object);
        }
        return;
    }
    // A payload's release hook may release more of an orphaned heap's values, and only the outermost call may free it.
    bool orphaned = heap->orphaned;
    heap->orphaned = false;
    ges_release(heap, value);
    if (orphaned) {
        ges_heap_close(heap);
    }
}
