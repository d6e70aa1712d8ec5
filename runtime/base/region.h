// An allocator inside one block of the engine's memory, with a part set aside for reporting that the rest is full.
//
// One thread at a time may allocate, and any may free.
#ifndef GES_BASE_REGION_H
#define GES_BASE_REGION_H

#include "base/memory.h"

/// Makes an allocator of memory with any alignment. It needs no closing. False if that is too small for its own books.
bool ges_region_open(void *memory, size_t size, ges_allocator *allocator);

// These two accept any allocator, and give NULL or 0 unless it is a region's.

/// Allocates from the reserve. It is freed like the rest.
void *ges_region_take_reserve(const ges_allocator *allocator, size_t size);
/// The size of the smallest block that would have served every request so far in the same way.
size_t ges_region_peak(const ges_allocator *allocator);

#endif
