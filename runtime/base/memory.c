// The default allocator, growing arrays, and filling in the size-prefixed structs.
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

#include "base/float_mode.h"

static void *system_allocate(void *user, size_t size) {
    (void)user;
    return malloc(size);
}

static void system_deallocate(void *user, void *block, size_t size) {
    (void)user;
    (void)size;
    free(block);
}

bool ges_allocator_resolve(const ges_allocator *given, ges_allocator *allocator) {
    if (given == NULL) {
        *allocator = (ges_allocator){sizeof *allocator, NULL, system_allocate, system_deallocate};
        return true;
    }
    if (!GES_IS_WHOLE(given) || given->allocate == NULL || given->deallocate == NULL) {
        return false;
    }
    *allocator = *given;
    allocator->struct_size = sizeof *allocator;
    return true;
}

// These do not know whose floating-point mode the thread is in. An engine's allocator only leaves it as it was.

void *ges_allocate(const ges_allocator *allocator, size_t size) {
    size = size != 0 ? size : 1;
    if (allocator->allocate == system_allocate) {
        return malloc(size);
    }
    ges_float_mode mode;
    ges_float_note(&mode);
    void *block = allocator->allocate(allocator->user, size);
    ges_float_reset(&mode);
    return block;
}

void *ges_allocate_array(const ges_allocator *allocator, size_t count, size_t item_size) {
    if (count > SIZE_MAX / item_size) {
        return NULL;
    }
    void *block = ges_allocate(allocator, count * item_size);
    return block != NULL ? memset(block, 0, count * item_size) : NULL;
}

void ges_deallocate(const ges_allocator *allocator, void *block, size_t size) {
    if (block == NULL || allocator->deallocate == system_deallocate) {
        free(block);
    } else {
        ges_float_mode mode;
        ges_float_note(&mode);
        allocator->deallocate(allocator->user, block, size != 0 ? size : 1);
        ges_float_reset(&mode);
    }
}

bool ges_reserve(const ges_allocator *allocator, void *items, size_t *capacity, size_t needed, size_t item_size) {
    if (needed <= *capacity) {
        return true;
    }
    if (needed > SIZE_MAX / 2 / item_size) {
        return false;
    }
    size_t grown_capacity = *capacity < 4 ? 8 : *capacity * 2;
    grown_capacity = grown_capacity < needed ? needed : grown_capacity;
    void *grown = ges_allocate(allocator, grown_capacity * item_size);
    if (grown == NULL) {
        return false;
    }
    void *old;
    memcpy(&old, items, sizeof old);
    if (old != NULL) {
        memcpy(grown, old, *capacity * item_size);
        ges_deallocate(allocator, old, *capacity * item_size);
    }
    memcpy(items, &grown, sizeof grown);
    *capacity = grown_capacity;
    return true;
}

void ges_fill_struct(void *theirs, size_t size, const void *ours, size_t our_size) {
    if (theirs == NULL || size < sizeof(uint32_t)) {
        return;
    }
    uint32_t struct_size = (uint32_t)(size < our_size ? size : our_size);
    memset(theirs, 0, size);
    memcpy(theirs, ours, struct_size);
    memcpy(theirs, &struct_size, sizeof struct_size);
}
