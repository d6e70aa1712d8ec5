// Two-level segregated fit. Free chunks wait in bins by size, and two bit scans find a bin whose chunks are all large
// enough. A chunk knows the size of the one before it, so it joins its free neighbours at once.
//
// The unused end is in no bin and is cut only when no bin will do. So where a chunk lies does not depend on the block's
// size, and the furthest that the end has receded is exactly the size that was needed.
#include "base/region.h"

#include "base/assert.h"
#include "base/atomic.h"
#include "base/binary64.h"

enum {
    GRANULE = 16,
    HEADER_BYTES = 8,
    ROW_BITS = 4,
    ROW_BINS = 1 << ROW_BITS, ///< For each doubling of size.
    ROWS = 28,
    MOST_GRANULES = 1 << 30,
    RESERVE_BYTES = 10 * 1024,
    NONE = 0 ///< The books lie there.
};

/// Sizes and places are in granules. A chunk in use has only the header, which ends before `next`.
typedef struct chunk {
    uint32_t size : 31;
    uint32_t is_free : 1;
    uint32_t size_before; ///< 0 for the first.
    uint32_t next;        ///< In its bin, or among the returned ones.
    uint32_t previous;
} chunk;

typedef struct region {
    struct region *reserve; ///< In the first chunk. It has none itself.
    uint32_t size;
    uint32_t end;       ///< Of the chunks.
    uint32_t last_size; ///< Of the chunk before that, which is never free.
    uint32_t peak;
    uint32_t returned; ///< Atomic: the chunks that were freed since the last allocation, and are in no bin yet.
    uint32_t filled_rows;
    uint32_t filled_bins[ROWS];
    uint32_t bins[ROWS * ROW_BINS];
} region;

#define BOOK_GRANULES ((uint32_t)((sizeof(region) + GRANULE - 1) / GRANULE))

static chunk *chunk_at(region *self, uint32_t place) {
    return (chunk *)(void *)((char *)self + (size_t)place * GRANULE);
}

static uint32_t highest_bit(uint32_t bits) {
    return 63 - (uint32_t)ges_leading_zeros(bits);
}

static uint32_t lowest_bit(uint32_t bits) {
    return highest_bit(bits & (0 - bits));
}

static uint32_t bin_of(uint32_t size) {
    uint32_t shift = highest_bit(size | ROW_BINS) - ROW_BITS;
    return shift * ROW_BINS + (size >> shift);
}

static void enter_bin(region *self, uint32_t place) {
    chunk *entry = chunk_at(self, place);
    uint32_t bin = bin_of(entry->size);
    entry->is_free = true;
    entry->next = self->bins[bin];
    entry->previous = NONE;
    if (entry->next != NONE) {
        chunk_at(self, entry->next)->previous = place;
    }
    self->bins[bin] = place;
    self->filled_bins[bin / ROW_BINS] |= 1U << bin % ROW_BINS;
    self->filled_rows |= 1U << bin / ROW_BINS;
}

static void leave_bin(region *self, chunk *entry) {
    uint32_t bin = bin_of(entry->size);
    entry->is_free = false;
    *(entry->previous != NONE ? &chunk_at(self, entry->previous)->next : &self->bins[bin]) = entry->next;
    if (entry->next != NONE) {
        chunk_at(self, entry->next)->previous = entry->previous;
    }
    if (self->bins[bin] == NONE && (self->filled_bins[bin / ROW_BINS] &= ~(1U << bin % ROW_BINS)) == 0) {
        self->filled_rows &= ~(1U << bin / ROW_BINS);
    }
}

/// A free chunk of at least this size, or NONE.
static uint32_t find(region *self, uint32_t size) {
    uint32_t bin = bin_of(size);
    // Most requests repeat a size that has just been freed.
    if (self->bins[bin] != NONE && chunk_at(self, self->bins[bin])->size >= size) {
        return self->bins[bin];
    }
    uint32_t row = bin / ROW_BINS;
    uint32_t larger = self->filled_bins[row] & (~1U << bin % ROW_BINS);
    if (larger == 0) {
        uint32_t rows = self->filled_rows & (~1U << row);
        if (rows == 0) {
            return NONE;
        }
        row = lowest_bit(rows);
        larger = self->filled_bins[row];
    }
    return self->bins[row * ROW_BINS + lowest_bit(larger)];
}

/// Sizes a chunk that is not the last.
static void resize(region *self, uint32_t place, uint32_t size) {
    chunk_at(self, place)->size = size & INT32_MAX;
    chunk_at(self, place + size)->size_before = size;
}

static void join(region *self, uint32_t place) {
    const chunk *freed = chunk_at(self, place);
    GES_ASSERT(!freed->is_free && place + freed->size <= self->end);
    uint32_t after = place + freed->size;
    if (chunk_at(self, place - freed->size_before)->is_free) {
        place -= freed->size_before;
        leave_bin(self, chunk_at(self, place));
    }
    if (after == self->end) {
        self->end = place;
        self->last_size = chunk_at(self, place)->size_before;
        return;
    }
    if (chunk_at(self, after)->is_free) {
        leave_bin(self, chunk_at(self, after));
        after += chunk_at(self, after)->size;
    }
    resize(self, place, after - place);
    enter_bin(self, place);
}

static uint32_t take(region *self, uint32_t size) {
    uint32_t place = find(self, size);
    if (place != NONE) {
        uint32_t rest = chunk_at(self, place)->size - size;
        leave_bin(self, chunk_at(self, place));
        if (rest != 0) {
            resize(self, place, size);
            resize(self, place + size, rest);
            enter_bin(self, place + size);
        }
    } else if (size <= self->size - self->end) {
        place = self->end;
        *chunk_at(self, place) = (chunk){.size = size & INT32_MAX, .size_before = self->last_size};
        self->end += size;
        self->last_size = size;
        self->peak = self->end > self->peak ? self->end : self->peak;
    }
    return place;
}

static void *allocate(void *user, size_t bytes) {
    region *self = user;
    for (uint32_t place = ges_atomic_exchange(&self->returned, NONE); place != NONE;) {
        uint32_t next = chunk_at(self, place)->next;
        join(self, place);
        place = next;
    }
    uint64_t size = (uint64_t)(bytes / GRANULE) + (bytes % GRANULE + HEADER_BYTES + GRANULE - 1) / GRANULE;
    uint32_t place = size < self->size ? take(self, (uint32_t)size) : NONE;
    return place != NONE ? &chunk_at(self, place)->next : NULL;
}

// A diagnostic or an external value may be released on any thread, so the books are left to the one that allocates.
static void deallocate(void *user, void *block, size_t bytes) {
    (void)bytes;
    region *self = user;
    self = (char *)block < (char *)self->reserve + RESERVE_BYTES ? self->reserve : self;
    uint32_t place = (uint32_t)((size_t)((char *)block - (char *)self) / GRANULE);
    uint32_t *next = block;
    do {
        *next = ges_atomic_load(&self->returned);
    } while (!ges_atomic_replace(&self->returned, *next, place));
}

static region *begin(void *memory, size_t bytes) {
    region *self = memory;
    *self = (region){.size = bytes / GRANULE < MOST_GRANULES ? (uint32_t)(bytes / GRANULE) : MOST_GRANULES,
                     .end = BOOK_GRANULES};
    return self;
}

bool ges_region_open(void *memory, size_t size, ges_allocator *allocator) {
    size_t padding = (0 - (uintptr_t)memory) % GRANULE;
    if (size < padding + (size_t)(BOOK_GRANULES + 1) * GRANULE + RESERVE_BYTES) {
        return false;
    }
    region *self = begin((char *)memory + padding, size - padding);
    self->reserve = begin(&chunk_at(self, take(self, RESERVE_BYTES / GRANULE + 1))->next, RESERVE_BYTES);
    *allocator = (ges_allocator){sizeof *allocator, self, allocate, deallocate};
    return true;
}

void *ges_region_take_reserve(const ges_allocator *allocator, size_t size) {
    return allocator->allocate == allocate ? allocate(((region *)allocator->user)->reserve, size) : NULL;
}

// One granule more allows for any alignment.
size_t ges_region_peak(const ges_allocator *allocator) {
    return allocator->allocate == allocate ? ((size_t)((const region *)allocator->user)->peak + 1) * GRANULE : 0;
}
