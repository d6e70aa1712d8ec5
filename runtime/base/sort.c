// Sorting pointers without extra memory.
#include "base/sort.h"

/// Puts an item at or below a vacant place of a heap whose top comes last.
static void sink(void **items, size_t count, size_t place, void *item, bool (*precedes)(const void *, const void *)) {
    for (size_t child = place * 2 + 1; child < count; child = place * 2 + 1) {
        child += child + 1 < count && precedes(items[child], items[child + 1]);
        if (!precedes(item, items[child])) {
            break;
        }
        items[place] = items[child];
        place = child;
    }
    items[place] = item;
}

void ges_sort_pointers(void **items, size_t count, bool (*precedes)(const void *first, const void *second)) {
    size_t sorted = 1;
    while (sorted < count && precedes(items[sorted - 1], items[sorted])) {
        sorted++;
    }
    if (sorted >= count) {
        return;
    }
    for (size_t place = count / 2; place-- != 0;) {
        sink(items, count, place, items[place], precedes);
    }
    while (--count != 0) {
        void *item = items[count];
        items[count] = items[0];
        sink(items, count, 0, item, precedes);
    }
}
