// Measuring depth, in bounded C stack. It costs no bytes and no work, since what is remembered must not show: whoever
// made a container has paid for one pass over it.
#include "value/depth.h"

enum {
    FIRST_LEVELS = 16
};

/// A container whose parts are being measured.
typedef struct level {
    ges_container *container;
    uint32_t next;
    uint32_t deepest; ///< Of the parts before `next`.
} level;

typedef struct descent {
    level *levels;
    uint32_t count;
    uint32_t capacity;
    ges_object *storage; ///< Holds the levels once they outgrow the C stack.
} descent;

/// An external value has no depth, whatever it stores.
static bool nests(ges_value value) {
    return ges_has_parts(value) && !ges_is_external(value);
}

/// Zero if unknown. It lies above the lowest bit of `extra`, which a message's `is_plain` uses.
static uint32_t remembered(const ges_container *container) {
    return container->extra >> 1;
}

static void remember(ges_container *container, uint32_t depth) {
    container->extra = depth << 1;
}

static void enter(ges_heap *heap, descent *path, ges_container *container) {
    if (path->count == path->capacity) {
        uint64_t size = sizeof(ges_object) + (uint64_t)path->capacity * 2 * sizeof(level);
        ges_object *storage = ges_object_new_uncharged(heap, size, 0);
        if (storage == NULL) {
            return;
        }
        path->levels = memcpy(storage + 1, path->levels, path->count * sizeof(level));
        ges_release(heap, ges_of_object(GES_FORM_PRIVATE, path->storage));
        path->storage = storage;
        path->capacity *= 2;
    }
    path->levels[path->count++] = (level){container, 0, 0};
}

/// The way to a part that is too deep stays unmeasured, and may be searched again, so that is paid for.
static GES_COLD void refuse(ges_heap *heap, const descent *path) {
    ges_fail_limit(heap, "MaxValueDepth", heap->depth_limit);
    uint64_t visited = 0;
    for (uint32_t index = 0; index < path->count; index++) {
        visited += path->levels[index].next;
    }
    (void)ges_charge(heap, visited);
}

/// Makes a container remember a depth within the limit, or latches a failure. It measures the parts from `start.next`
/// to `end`, and takes the others to be no deeper than `start.deepest`.
static void measure(ges_heap *heap, level start, uint32_t end) {
    level first_levels[FIRST_LEVELS];
    first_levels[0] = start;
    descent path = {first_levels, 1, FIRST_LEVELS, NULL};
    while (path.count != 0 && !ges_failed(heap)) {
        level *top = &path.levels[path.count - 1];
        const ges_value *parts = top->container->slots + (top->container->object.flags >> GES_OBJECT_FIELDS_SHIFT);
        uint32_t count = path.count == 1 ? end : top->container->count;
        uint32_t room = heap->depth_limit - path.count;
        for (; top->next < count; top->next++) {
            if (nests(parts[top->next])) {
                uint32_t depth = remembered(parts[top->next].as.object);
                if (depth == 0 || depth > room) {
                    break;
                }
                top->deepest = depth > top->deepest ? depth : top->deepest;
            }
        }
        if (top->next == count) {
            remember(top->container, top->deepest + 1);
            path.count--;
        } else if (room == 0) {
            refuse(heap, &path);
        } else {
            enter(heap, &path, parts[top->next].as.object);
        }
    }
    ges_release(heap, ges_of_object(GES_FORM_PRIVATE, path.storage));
}

ges_value ges_measure_made(ges_heap *heap, ges_value result) {
    ges_container *container = result.as.object;
    if (!nests(result) || container->object.references != 1) {
        return result;
    }
    measure(heap, (level){container, 0, 0}, container->count);
    if (ges_failed(heap)) {
        ges_release(heap, result);
        return GES_NOTHING;
    }
    return result;
}

void ges_measure_changed(ges_heap *heap, ges_container *container, uint32_t first, uint32_t count) {
    uint32_t depth = remembered(container);
    if (depth == 0) {
        measure(heap, (level){container, 0, 0}, container->count);
        return;
    }
    // After a failure, the old bound would be too low.
    remember(container, 0);
    measure(heap, (level){container, first, depth - 1}, first + count);
}
