// Where objects come from, what they cost, and why an operation stopped.
//
// A local heap (a host's, or a temporary one) serves one thread from size-class pools and counts without atomics. Its
// objects refer only to its own, so whatever comes from outside is copied in first (value/copy.c). A shared heap hands
// each object straight to the allocator. Code that may meet shared objects counts with the `_any` functions.
//
// Failures are latched: a function that fails records why on the heap and returns NULL, false or Nothing. Its caller
// cleans up and returns likewise, and only the top of the call asks what happened. The first failure wins.
#ifndef GES_HEAP_HEAP_H
#define GES_HEAP_HEAP_H

#include "base/float_mode.h"
#include "base/memory.h"
#include "base/poison.h"
#include "heap/object.h"

enum {
    GES_SMALL_OBJECT_BYTES = 128, ///< Up to here, classes are 16 bytes apart; then there are four to each doubling.
    GES_SIZE_CLASS_COUNT = 100,
    GES_LARGEST_OBJECT_BYTES = 1 << 30
};

typedef enum ges_failure_kind {
    GES_FAILURE_NONE,
    GES_FAILURE_MEMORY, ///< The allocator failed.
    GES_FAILURE_LIMIT,
    GES_FAILURE_FAULT
} ges_failure_kind;

typedef struct ges_failure {
    ges_failure_kind kind;
    const char *limit_name; ///< In static storage.
    int64_t limit;
    ges_diagnostic *fault; ///< Owned.
} ges_failure;

/// The count of a pooled object that is not in use. It is odd, unlike the link that a dying container has there.
#define GES_FREE_MARK UINT32_MAX

/// A pooled object that is not in use. It keeps its size class and block offset.
typedef struct ges_free_object {
    ges_object object;
    struct ges_free_object *next;
} ges_free_object;

/// Whose floating-point mode the thread is in. See computing.h.
typedef struct ges_computing {
    enum {
        GES_NOT_COMPUTING,     ///< The engine's code is running, or ours that needs no particular mode.
        GES_COMPUTING_PLAINLY, ///< The engine's mode is the standard one.
        GES_COMPUTING_SWITCHED
    } state;
    ges_float_mode mode;
} ges_computing;

struct ges_heap {
    int64_t room;      ///< `ceiling` less the bytes in use.
    int64_t work_left; ///< Of the current portion. A unit is roughly one value visited, or 16 bytes touched.
    ges_failure failure;
    uint32_t overdrawn; ///< Not zero once the running instruction has used up the portion. See work.h.
    uint32_t holds;     ///< On an opened heap's own memory: the owner's, and one for each block of `allocator`.
    ges_free_object *free_objects[GES_SIZE_CLASS_COUNT];

    bool shared;
    bool metered;         ///< A handler is running, so the limits apply and failures stay latched for it.
    bool orphaned;        ///< Its owner is gone, and the last object's release frees it.
    uint32_t depth_limit; ///< 0 for none. See value/depth.h.
    int64_t ceiling;
    int64_t byte_limit;       ///< 0 for none. What a stop reports, and what the pools are trimmed by.
    int64_t work_limit;       ///< 0 for none.
    int64_t instruction_work; ///< What an instruction may overdraw.
    int64_t work_reserve;     ///< The handler's work beyond `work_left`.
    int64_t work_mark;        ///< All that the handler had left when the frame last paid for it.
    uint64_t work_epoch;      ///< Changes after each handler that has done work.
    int64_t frame_work;       ///< What is left of the frame's share. The frame pauses once it is negative.
    ges_computing computing;
    uint64_t shape_serial;
    /// For all that the heap's owner allocates. That of an opened heap has the pools give back what they do not use
    /// when `source` refuses. Its blocks may outlive the heap, and be freed on any thread.
    ges_allocator allocator;
    ges_allocator source;

    struct ges_block *blocks;
    struct ges_block *carving; ///< The block that new small objects are cut from.
    uint64_t reserved_bytes;
    ges_free_object *gaps; ///< What the last trim found free in the blocks that it kept, to be cut for any class.
    uint64_t cut_bytes;    ///< Given to a size class since the last trim.

    ges_container **interned; ///< See value/intern.h.
    size_t interned_capacity;
    size_t interned_count;
    ges_shape *entry_shape; ///< That of `[key: k, value: v]` while it is interned, once it has been asked for.
    struct ges_pins *pins;  ///< NULL while there is no snapshot. See pin.h.
};

/// A local heap on a resolved allocator, or NULL.
ges_heap *ges_heap_open(const ges_allocator *allocator);
/// Frees a local heap, or leaves that to the release of the last object that the engine still holds.
void ges_heap_close(ges_heap *heap);
/// A local heap in the caller's storage, which calls no allocator until it makes an object. Engine callbacks must not
/// see it, since they may keep what they make there.
void ges_heap_begin(ges_heap *storage, const ges_allocator *allocator);
/// Frees what such a heap holds, whatever is still in it.
void ges_heap_end(ges_heap *heap);
/// The heap to work in for a public function's `heap` argument: itself if local, else a private shared one in
/// `storage`, so that threads never write to one heap.
ges_heap *ges_heap_resolve(ges_heap *heap, ges_heap *storage);
/// The local heap that an object lives in, or NULL if it is shared.
ges_heap *ges_heap_of(const ges_object *object);
/// The allocator behind a value, or malloc and free if it has no object.
ges_allocator ges_allocator_of(ges_value value);
/// For copying a failure's diagnostic: an opened heap's allocator that may also use the reserve of a fixed block. Any
/// other stays as it is.
ges_allocator ges_allocator_for_reports(const ges_allocator *allocator);

/// Unmetered budgets are this large, so that they cannot run out or overflow.
#define GES_UNLIMITED (INT64_MAX / 2)

GES_INLINE int64_t ges_heap_used(const ges_heap *heap) {
    return heap->ceiling - heap->room;
}

/// Whether the byte limit forbids so many more. The ceiling stays where the last handler had it, so `room` may be
/// negative while none runs.
GES_INLINE bool ges_heap_lacks(const ges_heap *heap, int64_t bytes) {
    return heap->room < bytes && heap->metered;
}

/// Starts or stops applying the limits. `ceiling` is at most `byte_limit`, or GES_UNLIMITED.
GES_FAST_INLINE void ges_heap_meter(ges_heap *heap, bool metered, int64_t ceiling, int64_t work) {
    if (GES_UNLIKELY(ceiling != heap->ceiling)) {
        heap->room += ceiling - heap->ceiling;
        heap->ceiling = ceiling;
    }
    heap->metered = metered;
    heap->work_left = work;
}

GES_INLINE void ges_heap_stop_meter(ges_heap *heap) {
    ges_heap_meter(heap, false, heap->ceiling, GES_UNLIMITED);
}

GES_INLINE bool ges_failed(const ges_heap *heap) {
    return heap->failure.kind != GES_FAILURE_NONE;
}

GES_COLD void ges_fail_memory(ges_heap *heap);
GES_COLD void ges_fail_limit(ges_heap *heap, const char *name, int64_t limit);
/// Latches a copy of a draft.
GES_COLD void ges_fail_with(ges_heap *heap, const ges_diagnostic *draft);
/// Latches a run-time error with one of our codes.
GES_COLD void ges_fail_fault(ges_heap *heap, const char *code, const char *message);
GES_COLD void ges_fail_bytes(ges_heap *heap);
void ges_heap_clear_failure(ges_heap *heap);
/// Ends a public function: the latched failure as a status, with a fault's diagnostic if `error` is not NULL. The latch
/// is cleared, except that a limit or lack of memory stays to stop a running handler.
ges_status ges_heap_status(ges_heap *heap, ges_diagnostic **error);

bool ges_charge_beyond_portion(ges_heap *heap, uint64_t units);

/// Pays for work that is not constant, before or while doing it. False once the handler must stop.
GES_FAST_INLINE bool ges_charge(ges_heap *heap, uint64_t units) {
    if (GES_UNLIKELY(units > (uint64_t)heap->work_left)) {
        return ges_charge_beyond_portion(heap, units);
    }
    heap->work_left -= (int64_t)units;
    return true;
}

/// What an operation pays for each small object, if it makes many.
#define GES_OBJECT_WORK 3

/// What following a pointer costs among this many objects. Beyond the processor's caches it takes far longer.
GES_INLINE uint32_t ges_reach_work(uint64_t count) {
    return count > (1U << 17) ? 5 : 1;
}

/// Pays for reading or writing bytes.
GES_INLINE bool ges_charge_bytes(ges_heap *heap, uint64_t bytes) {
    return ges_charge(heap, bytes / 16);
}

extern const uint32_t ges_bytes_by_class[GES_SIZE_CLASS_COUNT];

GES_INLINE uint32_t ges_class_bytes(unsigned size_class) {
    return ges_bytes_by_class[size_class];
}

/// The bytes that an object may use. Growing within them is free.
GES_INLINE uint32_t ges_capacity_of(const ges_object *object) {
    return ges_class_bytes(object->size_class);
}

/// What an object counts against the byte limit. The only uncharged container with a map's slots is a table.
GES_INLINE int64_t ges_charged_bytes(const ges_object *object) {
    if ((object->flags & GES_OBJECT_UNCHARGED) == 0) {
        return ges_capacity_of(object);
    }
    bool is_table =
        (object->flags & GES_OBJECT_CONTAINER) != 0 && object->flags >> GES_OBJECT_FIELDS_SHIFT == GES_MAP_FIELDS;
    return is_table ? ges_table_bytes(((const ges_container *)object)->count) : 0;
}

void *ges_object_new_slowly(ges_heap *heap, uint64_t size, unsigned flags);

/// ges_object_new for a size of `granules` times 16 bytes, if a small one is at hand. Otherwise NULL, with no failure.
GES_INLINE void *ges_granules_reuse(ges_heap *heap, size_t granules, unsigned flags) {
    if (GES_UNLIKELY(granules > GES_SMALL_OBJECT_BYTES / 16)) {
        return NULL;
    }
    ges_free_object *free_object = heap->free_objects[granules - 1];
    int64_t room = heap->room - (int64_t)granules * 16;
    if (GES_UNLIKELY(room < 0 || free_object == NULL)) {
        return NULL;
    }
    GES_UNPOISON(free_object, granules * 16);
    GES_ASSERT(free_object->object.references == GES_FREE_MARK && free_object->object.size_class == granules - 1);
    heap->room = room;
    heap->free_objects[granules - 1] = free_object->next;
    free_object->object.references = 1;
    free_object->object.flags = (uint8_t)flags;
    return free_object;
}

/// ges_object_new for a size of `granules` times 16 bytes.
GES_FAST_INLINE void *ges_granules_new(ges_heap *heap, size_t granules, unsigned flags) {
    void *object = ges_granules_reuse(heap, granules, flags);
    return GES_LIKELY(object != NULL) ? object : ges_object_new_slowly(heap, (uint64_t)granules * 16, flags);
}

/// An object of `size` bytes, header included, with one reference and the rest uninitialised. Pays for filling it.
GES_FAST_INLINE void *ges_object_new(ges_heap *heap, uint64_t size, unsigned flags) {
    void *object =
        GES_LIKELY(size <= GES_SMALL_OBJECT_BYTES) ? ges_granules_reuse(heap, (size_t)(size + 15) / 16, flags) : NULL;
    return GES_LIKELY(object != NULL) ? object : ges_object_new_slowly(heap, size, flags);
}

/// A local object that costs no bytes and no work, for caches whose presence must not show.
void *ges_object_new_uncharged(ges_heap *heap, uint64_t size, unsigned flags);

/// A container with room for `capacity` items and `data_bytes` after them, and a count of 0. Fill its named slots at
/// once, and raise the count with the items, so that it can be released at any point.
GES_FAST_INLINE void *ges_container_new(ges_heap *heap, unsigned fields, uint64_t capacity, uint64_t data_bytes) {
    GES_ASSERT(fields < 1U << (8 - GES_OBJECT_FIELDS_SHIFT));
    uint64_t slots = fields + (capacity < GES_LARGEST_OBJECT_BYTES ? capacity : GES_LARGEST_OBJECT_BYTES);
    ges_container *container = ges_object_new(heap, sizeof(ges_container) + slots * sizeof(ges_value) + data_bytes,
                                              GES_CONTAINER_FLAGS(fields));
    if (GES_LIKELY(container != NULL)) {
        container->count = 0;
        container->extra = 0;
    }
    return container;
}

/// Uninitialised working memory from a heap, aligned to 8, or NULL. Free it with ges_scratch_free.
GES_FAST_INLINE void *ges_scratch_new(ges_heap *heap, uint64_t count, size_t item_size) {
    uint64_t size = (count < GES_LARGEST_OBJECT_BYTES ? count : GES_LARGEST_OBJECT_BYTES) * item_size;
    ges_object *object = ges_object_new(heap, sizeof(ges_object) + size, 0);
    return object != NULL ? object + 1 : NULL;
}
void ges_scratch_free(ges_heap *heap, void *scratch);

/// Returns a dead local object's memory, once nothing else is to be done for it.
GES_FAST_INLINE void ges_object_recycle(ges_heap *heap, ges_object *object) {
    GES_ASSERT(object->references != GES_FREE_MARK && (object->flags & GES_OBJECT_SHARED) == 0);
    ges_free_object *free_object = (ges_free_object *)object;
    size_t size_class = object->size_class;
    heap->room += ges_capacity_of(object);
    object->references = GES_FREE_MARK;
    free_object->next = heap->free_objects[size_class];
    heap->free_objects[size_class] = free_object;
    GES_POISON(object, ges_capacity_of(object));
}

/// Frees a local object without references, and all that only it held, in constant stack.
void ges_object_destroy(ges_heap *heap, ges_object *object);

GES_INLINE bool ges_is_local_and_alive(const ges_object *object) {
    return (object->flags & GES_OBJECT_SHARED) == 0 && object->references != 0 && object->references != GES_FREE_MARK;
}

/// Adds a reference to a local value and returns it.
GES_INLINE ges_value ges_retain(ges_value value) {
    if (ges_is_counted(value)) {
        GES_ASSERT(ges_is_local_and_alive(value.as.object));
        ((ges_object *)value.as.object)->references++;
    }
    return value;
}

/// Drops a reference to a value of this local heap.
GES_FAST_INLINE void ges_release(ges_heap *heap, ges_value value) {
    GES_ASSERT(!ges_is_counted(value) || ges_is_local_and_alive(value.as.object));
    if (GES_UNLIKELY(ges_is_counted(value)) && --((ges_object *)value.as.object)->references == 0) {
        ges_object_destroy(heap, value.as.object);
    }
}

/// Adds a reference to a value of any heap. ges_value_release drops one.
ges_value ges_retain_any(ges_value value);

void ges_drop_counted(ges_heap *heap, ges_value value);

/// ges_retain and ges_release, for a heap of either sort.
GES_FAST_INLINE ges_value ges_hold(const ges_heap *heap, ges_value value) {
    return GES_UNLIKELY(heap->shared) ? ges_retain_any(value) : ges_retain(value);
}

GES_FAST_INLINE void ges_drop(ges_heap *heap, ges_value value) {
    if (ges_is_counted(value)) {
        ges_drop_counted(heap, value);
    }
}

GES_FAST_INLINE void ges_hold_all(const ges_heap *heap, const ges_value *values, size_t count, ges_value *held) {
    for (size_t index = 0; index < count; index++) {
        held[index] = ges_hold(heap, values[index]);
    }
}

#endif
