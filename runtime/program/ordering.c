// Sorts indexes with a caller's comparison, and finds duplicates among them.
#include "program/ordering.h"

#include "base/names.h"

uint32_t *ges_sorted_indexes(ges_arena *arena, size_t count, ges_index_order order, const void *context) {
    uint32_t *from = GES_ARENA_NEW(arena, uint32_t, count);
    uint32_t *to = GES_ARENA_NEW(arena, uint32_t, count);
    if (from == NULL || to == NULL) {
        return NULL;
    }
    for (size_t index = 0; index < count; index++) {
        from[index] = (uint32_t)index;
    }
    // In a merge, a comparison costs no more than the length of the item that it places, however long the other is.
    for (size_t width = 1; width < count; width *= 2) {
        for (size_t start = 0; start < count; start += 2 * width) {
            size_t middle = GES_SMALLER(start + width, count);
            size_t end = GES_SMALLER(middle + width, count);
            for (size_t left = start, right = middle, next = start; next < end; next++) {
                bool take_left = right == end || (left < middle && order(context, from[left], from[right]) <= 0);
                to[next] = take_left ? from[left++] : from[right++];
            }
        }
        uint32_t *merged = to;
        to = from;
        from = merged;
    }
    return from;
}

uint32_t *ges_first_equals(ges_arena *arena, size_t count, ges_index_order order, const void *context) {
    const uint32_t *sorted = ges_sorted_indexes(arena, count, order, context);
    uint32_t *firsts = GES_ARENA_NEW(arena, uint32_t, count);
    if (sorted == NULL || firsts == NULL) {
        return NULL;
    }
    for (size_t rank = 0; rank < count; rank++) {
        bool repeats = rank != 0 && order(context, sorted[rank - 1], sorted[rank]) == 0;
        firsts[sorted[rank]] = repeats ? firsts[sorted[rank - 1]] : sorted[rank];
    }
    return firsts;
}

int ges_order_texts(const void *texts, uint32_t left, uint32_t right) {
    return ges_text_compare(((const ges_text *)texts)[left], ((const ges_text *)texts)[right]);
}

int ges_order_keys(const void *keys, uint32_t left, uint32_t right) {
    return ges_order_of(((const uint64_t *)keys)[left], ((const uint64_t *)keys)[right]);
}
