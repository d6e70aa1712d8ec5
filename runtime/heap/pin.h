// Keeping objects for snapshots in a way that no script can notice.
//
// A reference would show: in the byte account, in which objects may change in place, and in the table of interned ones.
// So a snapshot *pins* its objects instead, with all that they hold. A pinned object still dies with its last
// reference. It gives back its bytes and lets go of its parts, but its memory stays, as a *ghost* that a rewind can
// revive. A ghost is freed, and finalized, once no snapshot is left that was taken during its life.
#ifndef GES_HEAP_PIN_H
#define GES_HEAP_PIN_H

#include "base/link.h"
#include "heap/heap.h"

/// A snapshot, as the heap knows it.
typedef struct ges_moment {
    ges_heap *heap; ///< NULL once it has ended, which it does with the heap at the latest.
    struct ges_moment *older;
    struct ges_moment *newer;
    uint64_t serial;
    ges_link *ghosts; ///< Of ges_pin: those that died after it, and before the next.
} ges_moment;

/// An uncharged object beside each pinned one.
typedef struct ges_pin {
    ges_object header;
    ges_object *object;
    struct ges_pin *next; ///< In its bucket.
    ges_link link;
    uint64_t birth : 63; ///< The serial of the first moment that had the object.
    uint64_t was_interned : 1;
} ges_pin;

typedef struct ges_pins {
    ges_pin **buckets; ///< By the object's address.
    size_t bucket_count;
    size_t count;
    ges_moment *newest;
    uint64_t serial;   ///< The last one given out.
    ges_link *revived; ///< Of ges_pin: those that are to be interned again.
    // Reached only from here, so that a game without snapshots does not link them.
    bool (*bury)(ges_heap *heap, ges_object *object);
    bool (*replace)(ges_heap *heap, ges_value *value);
    void (*close)(ges_heap *heap);
} ges_pins;

/// Makes a moment the newest, to which all that is pinned from now on belongs. False after a latched failure, which
/// only a heap without moments can have.
bool ges_moment_begin(ges_heap *heap, ges_moment *moment);
/// Frees the ghosts that only this moment needed, which may run the engine's hooks.
void ges_moment_end(ges_heap *heap, ges_moment *moment);
/// Ends all moments and unpins everything.
void ges_pins_close(ges_heap *heap);

bool ges_pin_anew(ges_heap *heap, ges_object *object);
void ges_revive(ges_heap *heap, ges_object *ghost);
bool ges_replace_pinned(ges_heap *heap, ges_value *value);
/// For a pinned object that has lost its last reference. True if it is now a ghost; otherwise it is no longer pinned.
bool ges_bury(ges_heap *heap, ges_object *object);

/// Pins a living object for the newest moment. False after a latched failure.
GES_INLINE bool ges_pin_object(ges_heap *heap, ges_object *object) {
    return GES_LIKELY((object->flags & GES_OBJECT_PINNED) != 0) || ges_pin_anew(heap, object);
}

/// Adds a reference to an object that was pinned for a moment that has not ended. See also ges_intern_revived.
GES_INLINE void ges_retain_pinned(ges_heap *heap, ges_object *object) {
    GES_ASSERT((object->flags & GES_OBJECT_PINNED) != 0 && object->references != GES_FREE_MARK);
    if (GES_UNLIKELY(object->references++ == 0)) {
        ges_revive(heap, object);
    }
}

/// Must come before any change to an object through its only reference. A pinned one is exchanged for a copy that costs
/// no bytes and no work. False after a latched failure.
GES_INLINE bool ges_make_changeable(ges_heap *heap, ges_value *value) {
    return GES_LIKELY((((const ges_object *)value->as.object)->flags & GES_OBJECT_PINNED) == 0) ||
           ges_replace_pinned(heap, value);
}

#endif
