// Memory that is handed out piece by piece and freed all at once.
#ifndef GES_BASE_ARENA_H
#define GES_BASE_ARENA_H

#include "base/memory.h"

/// Start one as `{allocator}` from a resolved allocator.
typedef struct ges_arena {
    ges_allocator allocator;
    struct ges_arena_chunk *chunks;
    char *next;
    size_t left;
    size_t size; ///< Of all its chunks.
    bool failed; ///< Some request has failed.
} ges_arena;

/// Zeroed and aligned to 8, or NULL. A count of zero still gives a pointer.
void *ges_arena_array(ges_arena *arena, size_t count, size_t item_size);
#define GES_ARENA_NEW(arena, type, count) ((type *)ges_arena_array((arena), (count), sizeof(type)))

/// A copy with a NUL after it, or NULL.
char *ges_arena_text(ges_arena *arena, const char *bytes, size_t length);

/// Like GES_RESERVE. The outgrown array stays in the arena.
bool ges_arena_reserve(ges_arena *arena, void *items, size_t *capacity, size_t needed, size_t item_size);
#define GES_ARENA_RESERVE(arena, items, capacity, needed) \
    ((needed) <= (capacity) || ges_arena_reserve((arena), &(items), &(capacity), (needed), sizeof *(items)))

/// Frees everything and leaves the arena reusable. The arena itself may lie in one of its own pieces.
void ges_arena_release(ges_arena *arena);

#endif
