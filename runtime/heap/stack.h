// A growing array for a walk. It starts in the caller's local array and moves to scratch memory if it must.
//
// Scratch memory counts against the byte limit, so items must have the same size on every platform.
#ifndef GES_HEAP_STACK_H
#define GES_HEAP_STACK_H

#include "heap/heap.h"

typedef struct ges_stack {
    void *items;
    uint32_t count;
    uint32_t capacity;
    void *scratch; ///< `items` once they have moved.
} ges_stack;

#define GES_STACK_IN(array) ((ges_stack){(array), 0, GES_COUNT_OF(array), NULL})

bool ges_stack_grow(ges_heap *heap, ges_stack *stack, uint64_t extra, size_t item_size);

/// Adds `count` uninitialised items and returns the first, or NULL. Pointers to the earlier ones go stale.
GES_INLINE void *ges_stack_add(ges_heap *heap, ges_stack *stack, size_t count, size_t item_size) {
    if (GES_UNLIKELY(count > stack->capacity - stack->count) && !ges_stack_grow(heap, stack, count, item_size)) {
        return NULL;
    }
    void *first = (char *)stack->items + stack->count * item_size;
    stack->count += (uint32_t)count;
    return first;
}
#define GES_STACK_PUSH(heap, stack, type) ((type *)ges_stack_add((heap), (stack), 1, sizeof(type)))
#define GES_STACK_TOP(stack, type) ((type *)(stack)->items + ((stack)->count - 1))

GES_INLINE void ges_stack_end(ges_heap *heap, ges_stack *stack) {
    if (GES_UNLIKELY(stack->scratch != NULL)) {
        ges_scratch_free(heap, stack->scratch);
    }
}

/// A pointer to values that takes eight bytes everywhere.
typedef union ges_wide_pointer {
    const ges_value *at;
    uint64_t width;
} ges_wide_pointer;

#endif
