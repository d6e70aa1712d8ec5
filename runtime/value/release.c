// Counting references, and freeing graphs of any depth without recursion or extra memory.
#include "base/atomic.h"
#include "heap/pool.h"
#include "value/intern.h"
#include "value/make.h"

extern inline ges_value ges_hold(const ges_heap *heap, ges_value value);
extern inline void ges_drop(ges_heap *heap, ges_value value);
extern inline void ges_hold_all(const ges_heap *heap, const ges_value *values, size_t count, ges_value *held);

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

static GES_NOINLINE void run_last_rites(ges_heap *heap, ges_object *object) {
    if ((object->flags & GES_OBJECT_INTERNED) != 0) {
        ges_intern_forget(heap, (ges_container *)object);
    }
    if ((object->flags & GES_OBJECT_FINALIZED) != 0) {
        ((ges_finalized *)object)->finalize((ges_finalized *)object);
    }
    if (heap != NULL && (object->flags & GES_OBJECT_UNCHARGED) != 0) {
        heap->room -= ges_capacity_of(object);
    }
}

/// Frees a dead leaf and returns false, or returns true for a container whose slots are still to release.
GES_LOCAL_INLINE bool retire(ges_heap *heap, ges_object *object) {
    if (GES_UNLIKELY((object->flags & (GES_OBJECT_INTERNED | GES_OBJECT_FINALIZED | GES_OBJECT_UNCHARGED)) != 0)) {
        run_last_rites(heap, object);
    }
    if ((object->flags & GES_OBJECT_CONTAINER) != 0) {
        return true;
    }
    free_memory(heap, object);
    return false;
}

GES_LOCAL_INLINE void destroy(ges_heap *heap, ges_object *object) {
    if (!retire(heap, object)) {
        return;
    }
    ges_container *waiting = NULL;
    for (ges_container *container = (ges_container *)object; container != NULL; container = pop_dead(&waiting)) {
        const ges_value *slot =
            container->slots + (container->object.flags >> GES_OBJECT_FIELDS_SHIFT) + container->count;
        while (slot != container->slots) {
            slot--;
            if (!ges_is_counted(*slot)) {
                continue;
            }
            ges_object *child = slot->as.object;
            bool was_last = heap != NULL ? --child->references == 0 : ges_atomic_release(&child->references);
            if (was_last && retire(heap, child)) {
                push_dead(&waiting, (ges_container *)child);
            }
        }
        free_memory(heap, &container->object);
    }
}

static GES_NOINLINE void destroy_local(ges_heap *heap, ges_object *object) {
#ifdef __GNUC__
    if (heap == NULL) {
        __builtin_unreachable();
    }
#endif
    destroy(heap, object);
}

// A plain leaf takes less work than saving the machine registers that a container needs.
void ges_object_destroy(ges_heap *heap, ges_object *object) {
    if (object->flags == 0) {
        ges_object_recycle(heap, object);
    } else {
        destroy_local(heap, object);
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
