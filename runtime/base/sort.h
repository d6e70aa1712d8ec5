// Sorting pointers in place. qsort would not do, as it may call malloc.
#ifndef GES_BASE_SORT_H
#define GES_BASE_SORT_H

#include <stdbool.h>
#include <stddef.h>

/// Linear for items that are in order already, and otherwise n log n. Not stable.
void ges_sort_pointers(void **items, size_t count, bool (*precedes)(const void *first, const void *second));

#endif
