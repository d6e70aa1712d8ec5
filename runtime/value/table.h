// Tables: the maps whose keys a script computes or changes. Their keys are hashed.
//
// A table is laid out like any map, except that its entries lie in no particular order until it is sorted. Whoever
// reads a map by position sorts it first. Only local heaps have tables, so no shared value ever changes.
//
// A table's order and spare room depend on its past, which a save forgets. So its bytes are counted by its entries,
// and what it charges for work follows from its content alone.
//
// Copies that differ only in their values may share sorted keys, which then never change. That too depends on the past,
// so whatever tells objects apart must treat each table as if it had keys of its own.
#ifndef GES_VALUE_TABLE_H
#define GES_VALUE_TABLE_H

#include "heap/pin.h"
#include "value/keys.h"
#include "value/make.h"

/// Up to here, a map with a shape that gains or loses keys by literals gets another shape.
#define GES_MOST_RESHAPED_KEYS 32

/// Lies after the room for a table's keys. A link is 0 for none, twice a slot plus one, or twice a fork's number.
typedef struct ges_table_index {
    uint64_t key_bytes;
    uint64_t copies;    ///< Made for a change of value since the keys last changed.
    uint32_t is_sorted; ///< If not, the shape's hash is stale too.
    uint32_t forks_made;
    uint32_t free_fork; ///< A link. Free forks are chained by their first child.
    uint32_t buckets[]; ///< Links. The forks follow, and then a byte for each entry that may be out of order.
} ges_table_index;

GES_INLINE bool ges_is_table(ges_value value) {
    return value.header == GES_TABLE_HEADER;
}

GES_INLINE bool ges_is_hashed(const ges_shape *shape) {
    return shape->map_header.as.integer == GES_TABLE_HEADER;
}

GES_INLINE ges_table_index *ges_index_of(const ges_shape *keys) {
    return (ges_table_index *)(void *)(keys->keys + keys->table.capacity);
}

/// The heap's `work_epoch` when a handler last paid for a table's order, or 0. It lies after the room for the values.
GES_INLINE uint64_t *ges_paid_epoch_of(const ges_map *table) {
    return (uint64_t *)(void *)(table->values + ges_shape_of(table)->table.capacity);
}

GES_INLINE bool ges_are_table_keys(ges_value value) {
    return value.header == GES_FORM_SHAPE && ges_is_hashed(value.as.object);
}

/// Whether these are the keys of several tables, so that a walk may meet each again whatever its count of references.
GES_INLINE bool ges_are_shared_keys(ges_value value) {
    return ges_are_table_keys(value) && ((const ges_object *)value.as.object)->references > 1;
}

/// The slot of a key with this ges_text_hash, or -1. No choice of keys makes it take more steps than the key has bits.
int32_t ges_table_search(const ges_shape *keys, ges_text key, uint32_t hash);

/// The link in the bucket that a map or record has for a hash.
GES_INLINE uint32_t ges_link_for(ges_value map, uint32_t hash) {
    const ges_shape *keys = ges_shape_of(ges_map_of(map));
    return GES_LIKELY(ges_is_table(map)) ? ges_index_of(keys)->buckets[hash & keys->table.mask]
                                         : ges_shape_buckets(keys)[hash % GES_SHAPE_BUCKETS];
}

/// The value of a key in any local map or record, or NULL. It charges no work.
ges_value *ges_map_search(ges_value map, const ges_string *key);

/// Finds most keys that are there, and gives NULL for the rest.
GES_INLINE ges_value *ges_map_probe(ges_value map, const ges_string *key) {
    ges_map *entries = ges_map_of(map);
    size_t link = ges_link_for(map, key->hash);
    if (GES_UNLIKELY((link & 1) == 0)) {
        return NULL;
    }
    size_t offset = (link - 1) * (sizeof(ges_value) / 2);
    const ges_string *there =
        ((const ges_value *)(const void *)((const char *)ges_shape_of(entries)->keys + offset))->as.object;
    return there == key || GES_LIKELY(ges_are_same_word(there, key)) ? (void *)((char *)entries->values + offset)
                                                                     : NULL;
}

/// ges_map_search, without the call for those.
GES_INLINE ges_value *ges_map_lookup(ges_value map, const ges_string *key) {
    ges_value *place = ges_map_probe(map, key);
    return GES_LIKELY(place != NULL) ? place : ges_map_search(map, key);
}

/// ges_make_changeable for any container. Unsorted keys move with a table's values, so they must be its own too.
GES_INLINE bool ges_unpin(ges_heap *heap, ges_value *container) {
    return ges_make_changeable(heap, container) &&
           (!ges_is_table(*container) || ges_index_of(ges_shape_of(ges_map_of(*container)))->is_sorted ||
            ges_make_changeable(heap, &ges_map_of(*container)->shape));
}

/// An empty table that takes `capacity` entries without moving.
ges_value ges_table_new(ges_heap *heap, uint64_t capacity);
/// A table with the entries of a map of this heap.
ges_value ges_table_from(ges_heap *heap, ges_value map);
/// The same from a table whose keys are not about to change, and at the same cost. It may sort that table.
ges_value ges_table_copy(ges_heap *heap, ges_value table);
/// Gives a table that nothing else holds a text or tag that it lacks, with the value Nothing. Returns where that value
/// is, or NULL after a failure.
ges_value *ges_table_add(ges_heap *heap, ges_value *table, ges_value key);
/// Takes an entry out of a table that nothing else holds.
void ges_table_remove(ges_heap *heap, ges_value *table, uint32_t slot);

void ges_table_sort(ges_map *table);
bool ges_table_pay_and_sort(ges_heap *heap, ges_map *table);

/// Lets any value be read by position, for code that is not charged. It needs no memory, and so cannot fail.
GES_INLINE void ges_sort_entries(ges_value value) {
    if (GES_UNLIKELY(ges_is_table(value))) {
        ges_table_sort(ges_map_of(value));
    }
}

/// The same at a heap's expense. False, with nothing sorted, once the handler must stop.
GES_INLINE bool ges_order_entries(ges_heap *heap, ges_value value) {
    return GES_LIKELY(!ges_is_table(value)) || ges_table_pay_and_sort(heap, ges_map_of(value));
}

#endif
