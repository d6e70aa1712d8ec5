// Moving a stack to larger scratch memory.
#include "heap/stack.h"

#include <string.h>

bool ges_stack_grow(ges_heap *heap, ges_stack *stack, uint64_t extra, size_t item_size) {
    GES_ASSERT(stack->count <= stack->capacity);
    uint64_t needed = stack->count + extra;
    uint64_t capacity = needed > (uint64_t)stack->capacity * 2 ? needed : (uint64_t)stack->capacity * 2;
    void *larger = ges_scratch_new(heap, capacity, item_size);
    if (larger == NULL) {
        return false;
    }
    memcpy(larger, stack->items, stack->count * item_size);
    ges_stack_end(heap, stack);
    *stack = (ges_stack){larger, stack->count, (uint32_t)capacity, larger};
    return true;
}
