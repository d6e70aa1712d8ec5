// Allocation through a ges_allocator, and the size-prefixed structs of the public API.
#ifndef GES_BASE_MEMORY_H
#define GES_BASE_MEMORY_H

#include "base/attributes.h"
#include "ges/base.h"

/// Copies a caller's allocator, or gives malloc and free for NULL. False if it is short or lacks a function.
bool ges_allocator_resolve(const ges_allocator *given, ges_allocator *allocator);

// These take a resolved allocator.

/// Never asks for zero bytes, so NULL always means failure.
void *ges_allocate(const ges_allocator *allocator, size_t size);
/// Zeroed, and NULL if the size overflows.
void *ges_allocate_array(const ges_allocator *allocator, size_t count, size_t item_size);
/// Accepts NULL.
void ges_deallocate(const ges_allocator *allocator, void *block, size_t size);

/// Makes room for `needed` items by doubling. `items` is the address of the array's pointer. On failure nothing
/// changes.
bool ges_reserve(const ges_allocator *allocator, void *items, size_t *capacity, size_t needed, size_t item_size);
#define GES_RESERVE(allocator, items, capacity, needed) \
    ((needed) <= (capacity) || ges_reserve((allocator), &(items), &(capacity), (needed), sizeof *(items)))

/// Gives an optional result its empty value, which it keeps if the call fails.
#define GES_CLEAR(result) ((result) != NULL ? (void)(*(result) = 0) : (void)0)

/// Whether a caller's struct is present and whole. Once a struct grows, check it against its first size instead.
#define GES_IS_WHOLE(pointer) ((pointer) != NULL && (pointer)->struct_size >= sizeof *(pointer))
/// The same for an optional struct.
#define GES_IS_ABSENT_OR_WHOLE(pointer) ((pointer) == NULL || (pointer)->struct_size >= sizeof *(pointer))
/// An element of a caller's array of size-prefixed structs, whose first element gives the stride.
#define GES_ELEMENT(type, array, index) \
    ((const type *)(const void *)((const char *)(array) + (size_t)(array)->struct_size * (index)))

/// Fills a caller's size-prefixed struct of `size` bytes from ours, zeroing fields that this release does not know.
/// Its `struct_size` becomes the bytes that were filled.
void ges_fill_struct(void *theirs, size_t size, const void *ours, size_t our_size);
#define GES_FILL(theirs, ours) ges_fill_struct((theirs), (theirs)->struct_size, &(ours), sizeof(ours))

#endif
