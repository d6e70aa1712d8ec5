// Sorting pointers in place, and searching what is in order. qsort would not do, as it may call malloc.
#ifndef GES_BASE_SORT_H
#define GES_BASE_SORT_H

#include <stdbool.h>
#include <stddef.h>

#include "base/attributes.h"

/// Linear for items that are in order already, and otherwise n log n. Not stable.
void ges_sort_pointers(void **items, size_t count, bool (*precedes)(const void *first, const void *second));

/// How many of `count` ordered items lie before the one sought. Inlining saves a call for each comparison.
GES_INLINE size_t ges_count_before(const void *items, size_t count,
                                   bool (*lies_before)(const void *items, size_t index, const void *sought),
                                   const void *sought) {
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (lies_before(items, middle, sought)) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

#endif
