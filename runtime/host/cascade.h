// A cascade is all the messages that one event leads to without a delay. The event is a message from the engine, a
// timer or an initialization. Every handler ends, so a cascade without a bound is the only way to keep a host busy for
// ever. Each is measured apart, so that a runaway one ends and a mere backlog loses nothing.
#ifndef GES_HOST_CASCADE_H
#define GES_HOST_CASCADE_H

#include "heap/heap.h"

/// A handler counts as one more message for each time that it spends this many instructions and units of work.
#define GES_CASCADE_EFFORT 256

/// Shared by the cascade's pending messages, and made when its first handler first sends.
typedef struct ges_cascade {
    ges_object object;
    int64_t length; ///< In messages.
} ges_cascade;

/// Makes a cascade of a new object of one granule. Accepts NULL.
GES_INLINE ges_cascade *ges_cascade_of(ges_cascade *object) {
    if (GES_LIKELY(object != NULL)) {
        object->length = 0;
    }
    return object;
}

/// NULL after a latched failure.
GES_INLINE ges_cascade *ges_cascade_new(ges_heap *heap) {
    return ges_cascade_of(ges_granules_new(heap, 1, 0));
}

/// Accepts NULL.
GES_INLINE void ges_cascade_release(ges_heap *heap, ges_cascade *cascade) {
    if (GES_UNLIKELY(cascade != NULL) && GES_UNLIKELY(--cascade->object.references == 0)) {
        ges_object_recycle(heap, &cascade->object);
    }
}

#endif
