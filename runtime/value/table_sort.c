// Putting a table's entries in the order of their keys. Only the strays are sorted, and then merged with the rest.
// The forks lend their room for that, since the index must be rebuilt anyway.
#include "heap/pool.h"
#include "value/table_index.h"

GES_LOCAL_INLINE bool precedes(const ges_value *keys, uint32_t left, uint32_t right) {
    uint64_t left_prefix = ges_string_prefix(ges_string_of(keys[left]));
    uint64_t right_prefix = ges_string_prefix(ges_string_of(keys[right]));
    return left_prefix != right_prefix ? left_prefix < right_prefix
                                       : ges_order_after_prefix(ges_text_of(keys[left]), ges_text_of(keys[right])) < 0;
}

/// Merges the sorted slots before and after `middle`.
static void merge(const ges_value *keys, uint32_t *slots, uint32_t middle, uint32_t end, uint32_t *spare) {
    if (middle == 0 || middle == end || precedes(keys, slots[middle - 1], slots[middle])) {
        return;
    }
    memcpy(spare, slots, middle * sizeof *slots);
    for (uint32_t left = 0, right = middle, out = 0; left < middle; out++) {
        slots[out] = right < end && precedes(keys, slots[right], spare[left]) ? slots[right++] : spare[left++];
    }
}

static void sort(const ges_value *keys, uint32_t *slots, uint32_t count, uint32_t *spare) {
    for (uint32_t width = 1; width < count; width *= 2) {
        for (uint32_t start = 0; start + width < count; start += 2 * width) {
            merge(keys, slots + start, width, count - start < 2 * width ? count - start : 2 * width, spare);
        }
    }
}

/// Gives each place the entry from the slot that `order` names for it, and uses that up.
static void permute(ges_value *keys, ges_value *values, uint32_t *order, uint32_t count) {
    for (uint32_t start = 0; start < count; start++) {
        if (order[start] == start) {
            continue;
        }
        ges_value key = keys[start];
        ges_value value = values[start];
        uint32_t place = start;
        for (uint32_t from; (from = order[place]) != start; place = from) {
            keys[place] = keys[from];
            values[place] = values[from];
            order[place] = place;
        }
        keys[place] = key;
        values[place] = value;
        order[place] = place;
    }
}

void ges_table_sort(ges_map *table) {
    ges_shape *keys = ges_shape_of(table);
    if (ges_index_of(keys)->is_sorted) {
        return;
    }
    uint32_t count = table->count;
    uint8_t *strays = ges_strays_of(keys);
    uint32_t *order = (uint32_t *)(void *)ges_forks_of(keys);
    uint32_t settled = 0;
    for (uint32_t slot = 0; slot < count; slot++) {
        settled += !strays[slot];
    }
    for (uint32_t slot = 0, next_settled = 0, next_stray = settled; slot < count; slot++) {
        order[strays[slot] ? next_stray++ : next_settled++] = slot;
    }
    sort(keys->keys, order + settled, count - settled, order + count);
    merge(keys->keys, order, settled, count, order + count);
    permute(keys->keys, table->values, order, count);
    memset(strays, 0, count);
    ges_index_rebuild(keys);
    keys->hash = ges_shape_hash(keys);
    ges_index_of(keys)->is_sorted = true;
}

// Whether it is sorted already depends on who has looked at it, so each handler pays as if it were not.
bool ges_table_pay_and_sort(ges_heap *heap, ges_map *table) {
    ges_table_index *index = ges_index_of(ges_shape_of(table));
    if (heap != NULL && heap->metered) {
        uint64_t *paid_in = ges_paid_epoch_of(table);
        bool is_own = ges_is_in_heap(&table->object, heap);
        if (!is_own || *paid_in != heap->work_epoch) {
            if (!ges_charge(heap, 1 + table->count + index->key_bytes / 16)) {
                return false;
            }
            *paid_in = is_own ? heap->work_epoch : *paid_in;
        }
    }
    ges_table_sort(table);
    return true;
}
