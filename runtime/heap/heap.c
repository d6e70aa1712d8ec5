// A heap's life, and its latched failure.
#include "base/atomic.h"
#include "base/diagnostic.h"
#include "base/region.h"
#include "heap/pin.h"
#include "heap/pool.h"

extern inline bool ges_charge(ges_heap *heap, uint64_t units);
extern inline void *ges_granules_new(ges_heap *heap, size_t granules, unsigned flags);
extern inline void *ges_object_new(ges_heap *heap, uint64_t size, unsigned flags);
extern inline void *ges_container_new(ges_heap *heap, unsigned fields, uint64_t capacity, uint64_t data_bytes);
extern inline void *ges_scratch_new(ges_heap *heap, uint64_t count, size_t item_size);
extern inline void ges_object_recycle(ges_heap *heap, ges_object *object);
extern inline void ges_release(ges_heap *heap, ges_value value);
extern inline void ges_heap_meter(ges_heap *heap, bool metered, int64_t ceiling, int64_t work);

#define DOUBLING(base) (base) * 5, (base)*6, (base)*7, (base)*8
#define FOUR_DOUBLINGS(base) DOUBLING(base), DOUBLING((base)*2), DOUBLING((base)*4), DOUBLING((base)*8)
// clang-format off
const uint32_t ges_bytes_by_class[GES_SIZE_CLASS_COUNT] = {
    16, 32, 48, 64, DOUBLING(16), DOUBLING(32), DOUBLING(64), DOUBLING(128),
    FOUR_DOUBLINGS(1U << 8), FOUR_DOUBLINGS(1U << 12), FOUR_DOUBLINGS(1U << 16), FOUR_DOUBLINGS(1U << 20),
    FOUR_DOUBLINGS(1U << 24)};
// clang-format on

static void start_heap(ges_heap *heap, const ges_allocator *allocator, bool shared) {
    *heap = (ges_heap){.room = GES_UNLIMITED,
                       .work_left = GES_UNLIMITED,
                       .shared = shared,
                       .frame_work = GES_UNLIMITED,
                       .ceiling = GES_UNLIMITED,
                       .allocator = *allocator,
                       .source = *allocator,
                       .holds = 1};
}

void ges_heap_begin(ges_heap *storage, const ges_allocator *allocator) {
    start_heap(storage, allocator, false);
}

static void *allocate_or_reclaim(void *user, size_t size) {
    ges_heap *heap = user;
    void *block = ges_allocate(&heap->source, size);
    if (block == NULL && ges_pools_reclaim(heap)) {
        block = ges_allocate(&heap->source, size);
    }
    if (block != NULL) {
        ges_atomic_retain(&heap->holds);
    }
    return block;
}

static void *allocate_for_report(void *user, size_t size) {
    ges_heap *heap = user;
    void *block = ges_region_take_reserve(&heap->source, size);
    if (block == NULL) {
        return allocate_or_reclaim(heap, size);
    }
    ges_atomic_retain(&heap->holds);
    return block;
}

ges_allocator ges_allocator_for_reports(const ges_allocator *allocator) {
    ges_allocator chosen = *allocator;
    chosen.allocate = chosen.allocate == allocate_or_reclaim ? allocate_for_report : chosen.allocate;
    return chosen;
}

/// A diagnostic may outlive its host and is freed through the heap's allocator, so the struct stays until the last.
static void let_go(ges_heap *heap) {
    if (ges_atomic_release(&heap->holds)) {
        ges_allocator source = heap->source;
        ges_deallocate(&source, heap, sizeof *heap);
    }
}

static void deallocate_and_let_go(void *user, void *block, size_t size) {
    ges_deallocate(&((ges_heap *)user)->source, block, size);
    let_go(user);
}

ges_heap *ges_heap_open(const ges_allocator *allocator) {
    ges_heap *heap = ges_allocate(allocator, sizeof *heap);
    if (heap != NULL) {
        start_heap(heap, allocator, false);
        heap->allocator = (ges_allocator){sizeof heap->allocator, heap, allocate_or_reclaim, deallocate_and_let_go};
    }
    return heap;
}

static void free_heap(ges_heap *heap) {
    ges_heap_end(heap);
    let_go(heap);
}

void ges_heap_close(ges_heap *heap) {
    if (heap == NULL) {
        return;
    }
    ges_pins_close(heap);
    GES_ASSERT(ges_heap_used(heap) >= 0);
    heap->orphaned = true;
    if (ges_heap_used(heap) == 0) {
        free_heap(heap);
    }
}

ges_status ges_heap_create(const ges_allocator *allocator, ges_heap **heap) {
    ges_allocator resolved;
    GES_CLEAR(heap);
    if (heap == NULL || !ges_allocator_resolve(allocator, &resolved)) {
        return GES_ERROR_ARGUMENT;
    }
    *heap = ges_heap_open(&resolved);
    if (*heap == NULL) {
        return GES_ERROR_MEMORY;
    }
    start_heap(*heap, &resolved, true);
    return GES_OK;
}

void ges_heap_release(ges_heap *heap) {
    if (heap != NULL && heap->shared) {
        free_heap(heap);
    }
}

ges_heap *ges_heap_resolve(ges_heap *heap, ges_heap *storage) {
    if (heap != NULL && !heap->shared) {
        return heap;
    }
    ges_allocator allocator;
    (void)ges_allocator_resolve(heap != NULL ? &heap->allocator : NULL, &allocator);
    start_heap(storage, &allocator, true);
    return storage;
}

ges_heap *ges_heap_of(const ges_object *object) {
    return (object->flags & GES_OBJECT_SHARED) != 0 ? NULL : ((const ges_block *)ges_block_of(object))->heap;
}

ges_allocator ges_allocator_of(ges_value value) {
    if (!ges_is_counted(value)) {
        ges_allocator allocator;
        (void)ges_allocator_resolve(NULL, &allocator);
        return allocator;
    }
    const ges_heap *heap = ges_heap_of(value.as.object);
    return heap != NULL ? heap->source : ((const ges_shared_block *)ges_block_of(value.as.object))->allocator;
}

void ges_fail_memory(ges_heap *heap) {
    if (!ges_failed(heap)) {
        heap->failure.kind = GES_FAILURE_MEMORY;
    }
}

void ges_fail_limit(ges_heap *heap, const char *name, int64_t limit) {
    if (!ges_failed(heap)) {
        heap->failure = (ges_failure){GES_FAILURE_LIMIT, name, limit, NULL};
    }
}

void ges_fail_bytes(ges_heap *heap) {
    ges_fail_limit(heap, "MaxMemoryBytes", heap->byte_limit != 0 ? heap->byte_limit : GES_LARGEST_OBJECT_BYTES);
}

void ges_fail_with(ges_heap *heap, const ges_diagnostic *draft) {
    if (!ges_failed(heap)) {
        ges_allocator allocator = ges_allocator_for_reports(&heap->allocator);
        heap->failure.fault = ges_diagnostic_copy(&allocator, draft);
        heap->failure.kind = heap->failure.fault != NULL ? GES_FAILURE_FAULT : GES_FAILURE_MEMORY;
    }
}

void ges_fail_fault(ges_heap *heap, const char *code, const char *message) {
    ges_diagnostic draft = ges_diagnostic_draft(GES_PHASE_RUNTIME, code, message);
    ges_fail_with(heap, &draft);
}

void ges_heap_clear_failure(ges_heap *heap) {
    ges_diagnostic_release(heap->failure.fault);
    heap->failure = (ges_failure){GES_FAILURE_NONE, NULL, 0, NULL};
}

ges_status ges_heap_status(ges_heap *heap, ges_diagnostic **error) {
    ges_failure_kind kind = heap->failure.kind;
    if (error != NULL) {
        *error = heap->failure.fault;
        heap->failure.fault = NULL;
    }
    if (kind == GES_FAILURE_NONE) {
        return GES_OK;
    }
    if (kind == GES_FAILURE_FAULT || !heap->metered) {
        ges_heap_clear_failure(heap);
    }
    return kind == GES_FAILURE_FAULT ? GES_ERROR_FAULT : kind == GES_FAILURE_LIMIT ? GES_ERROR_LIMIT : GES_ERROR_MEMORY;
}
