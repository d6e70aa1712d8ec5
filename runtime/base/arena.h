// Memory that is handed out piece by piece and freed all at once.
#ifndef GES_BASE_ARENA_H
#define GES_BASE_ARENA_H

#include "base/attributes.h"
#include "base/memory.h"

/// Start one as `{allocator}` from a resolved allocator.
typedef struct ges_arena {
    ges_allocator allocator;
    struct ges_arena_chunk *chunks;
    char *next;
    size_t left;
    size_t size; ///< Of all its chunks.
    /// If set, the size of the first chunk. malloc keeps one large block for the next time, but returns many small ones
    /// to the system, and paging them in again can take a third of a compilation.
    size_t expected;
    bool failed; ///< Some request has failed.
} ges_arena;

/// Zeroed and aligned to 8, or NULL. A count of zero still gives a pointer.
void *ges_arena_array(ges_arena *arena, size_t count, size_t item_size);
#define GES_ARENA_NEW(arena, type, count) ((type *)ges_arena_array((arena), (count), sizeof(type)))

/// A copy of an array, or NULL.
void *ges_arena_copy(ges_arena *arena, const void *items, size_t count, size_t item_size);
/// A copy with a NUL after it, or NULL.
char *ges_arena_text(ges_arena *arena, const char *bytes, size_t length);

/// Like GES_RESERVE. The outgrown array stays in the arena.
bool ges_arena_reserve(ges_arena *arena, void *items, size_t *capacity, size_t needed, size_t item_size);
#define GES_ARENA_RESERVE(arena, items, capacity, needed) \
    ((needed) <= (capacity) || ges_arena_reserve((arena), &(items), &(capacity), (needed), sizeof *(items)))

/// For a walk over small pieces in about the order in which they were made: has the processor fetch those further on.
/// Following their pointers would otherwise wait for each, once the arena has outgrown the caches.
GES_INLINE void ges_arena_read_ahead(const void *piece) {
    for (uintptr_t distance = 2048; distance < 2048 + 3 * 64; distance += 64) {
        GES_PREFETCH((const void *)((uintptr_t)piece + distance));
    }
}

/// Frees everything and leaves the arena reusable. The arena itself may lie in one of its own pieces.
void ges_arena_release(ges_arena *arena);

#endif
