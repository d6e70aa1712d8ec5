// An arena is a list of chunks, of which one is being handed out.
#include "base/arena.h"

#include <string.h>

#include "base/poison.h"

enum {
    FIRST_CHUNK_BYTES = 896,
    LARGEST_CHUNK_BYTES = 64 * 1024
};

typedef struct ges_arena_chunk {
    struct ges_arena_chunk *next;
    size_t size;
    uint64_t data[];
} ges_arena_chunk;

static void *take_from_new_chunk(ges_arena *arena, size_t size) {
    // Growing by a quarter keeps the unused end small, which matters in an arena that lasts.
    size_t usual = FIRST_CHUNK_BYTES + arena->size / 4 / 8 * 8;
    usual = usual < LARGEST_CHUNK_BYTES ? usual : LARGEST_CHUNK_BYTES;
    bool is_expected = arena->chunks == NULL && arena->expected > usual;
    usual = is_expected ? arena->expected : usual;
    // A large request gets a chunk of its own, so that the rest of the current one is not lost.
    bool own_chunk = size > (is_expected ? usual : usual / 4);
    size_t room = own_chunk ? size : usual;
    ges_arena_chunk *chunk = ges_allocate(&arena->allocator, sizeof *chunk + room);
    if (chunk == NULL) {
        return NULL;
    }
    chunk->size = room;
    GES_POISON(chunk->data, room);
    arena->size += room;
    chunk->next = arena->chunks;
    arena->chunks = chunk;
    if (!own_chunk) {
        arena->next = (char *)chunk->data + size;
        arena->left = room - size;
    }
    return chunk->data;
}

static inline void *take(ges_arena *arena, size_t count, size_t item_size) {
    void *piece = NULL;
    size_t size = (count == 0 ? 8 : (count * item_size + 7) & ~(size_t)7) + GES_POISON_GAP;
    if (count <= SIZE_MAX / 4 / item_size) {
        if (size <= arena->left) {
            piece = arena->next;
            arena->next += size;
            arena->left -= size;
        } else {
            piece = take_from_new_chunk(arena, size);
        }
    }
    if (piece == NULL) {
        arena->failed = true;
        return NULL;
    }
    GES_UNPOISON(piece, count * item_size);
    return piece;
}

void *ges_arena_array(ges_arena *arena, size_t count, size_t item_size) {
    void *piece = take(arena, count, item_size);
    return piece != NULL ? memset(piece, 0, count * item_size) : NULL;
}

void *ges_arena_copy(ges_arena *arena, const void *items, size_t count, size_t item_size) {
    void *piece = take(arena, count, item_size);
    return piece != NULL && count != 0 ? memcpy(piece, items, count * item_size) : piece;
}

char *ges_arena_text(ges_arena *arena, const char *bytes, size_t length) {
    char *copy = ges_arena_array(arena, length + 1, 1);
    if (copy != NULL && length != 0) {
        memcpy(copy, bytes, length);
    }
    return copy;
}

static void *allocate_in_arena(void *arena, size_t size) {
    return ges_arena_array(arena, size, 1);
}

static void leave_in_arena(void *arena, void *block, size_t size) {
    (void)arena;
    (void)block;
    (void)size;
}

bool ges_arena_reserve(ges_arena *arena, void *items, size_t *capacity, size_t needed, size_t item_size) {
    ges_allocator allocator = {sizeof allocator, arena, allocate_in_arena, leave_in_arena};
    bool reserved = ges_reserve(&allocator, items, capacity, needed, item_size);
    arena->failed |= !reserved;
    return reserved;
}

void ges_arena_release(ges_arena *arena) {
    ges_allocator allocator = arena->allocator;
    ges_arena_chunk *chunk = arena->chunks;
    *arena = (ges_arena){.allocator = allocator};
    while (chunk != NULL) {
        ges_arena_chunk *next = chunk->next;
        GES_UNPOISON(chunk->data, chunk->size);
        ges_deallocate(&allocator, chunk, sizeof *chunk + chunk->size);
        chunk = next;
    }
}
