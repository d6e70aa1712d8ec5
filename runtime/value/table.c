// Making a table, and adding and removing its keys.
#include "base/binary64.h"
#include "value/table_index.h"

enum {
    SPARE_ENTRIES = 4,
    CACHED_ENTRIES = 256,
    COPIES_BEFORE_SORTING = 3, ///< A sort takes about as long as these.
    CHANGE_WORK = 4            ///< Also covers an entry's share of the moves to larger and smaller objects.
};

GES_LOCAL_INLINE bool take_bytes(ges_heap *heap, int64_t bytes) {
    if (ges_heap_lacks(heap, bytes)) {
        ges_fail_bytes(heap);
        return false;
    }
    heap->room -= bytes;
    return true;
}

GES_LOCAL_INLINE void *container_of(ges_heap *heap, unsigned fields, uint64_t size) {
    ges_container *container = ges_object_new_uncharged(heap, size, GES_CONTAINER_FLAGS(fields));
    if (container != NULL) {
        container->count = 0;
        container->extra = 0;
    }
    return container;
}

/// The values of an empty table, which take over a reference to its keys.
static ges_map *allocate_values(ges_heap *heap, ges_shape *keys) {
    ges_map *table = container_of(
        heap, GES_MAP_FIELDS, sizeof *table + (uint64_t)keys->table.capacity * sizeof(ges_value) + sizeof(uint64_t));
    if (table == NULL) {
        ges_release(heap, ges_of_object(GES_FORM_SHAPE, keys));
        return NULL;
    }
    table->shape = (ges_value){GES_FORM_SHAPE, {.object = keys}};
    *ges_paid_epoch_of(table) = 0;
    return table;
}

/// The objects of an empty table, whose index is still to be built and whose bytes are still to be counted.
static ges_map *allocate(ges_heap *heap, uint64_t capacity) {
    // Most keys get a bucket to themselves, and nearly all in a table that is small enough to stay in the cache.
    uint64_t least_buckets = capacity * (capacity <= CACHED_ENTRIES ? 4 : 2);
    uint64_t buckets = least_buckets != 0 ? UINT64_C(1) << (64 - ges_leading_zeros(least_buckets - 1)) : 2;
    uint64_t entry_bytes = sizeof(ges_value) + sizeof(ges_fork) + 1;
    ges_shape *keys = container_of(heap, GES_SHAPE_FIELDS,
                                   sizeof *keys + offsetof(ges_table_index, buckets) + buckets * sizeof(uint32_t) +
                                       capacity * entry_bytes);
    if (keys == NULL) {
        return NULL;
    }
    keys->table.no_name = GES_FORM_NOTHING;
    keys->table.capacity = (uint32_t)capacity;
    keys->table.mask = (uint32_t)buckets - 1;
    keys->map_header = ges_of_integer(GES_TABLE_HEADER, GES_UNIT_NONE);
    memset(ges_index_of(keys), 0, offsetof(ges_table_index, buckets));
    return allocate_values(heap, keys);
}

/// The same, with the bytes of `count` entries counted.
static ges_map *allocate_counted(ges_heap *heap, uint64_t capacity, uint32_t count) {
    if (!take_bytes(heap, ges_table_bytes(count))) {
        return NULL;
    }
    ges_map *table = allocate(heap, capacity);
    heap->room += table == NULL ? ges_table_bytes(count) : 0;
    return table;
}

ges_value ges_table_new(ges_heap *heap, uint64_t capacity) {
    ges_map *table = allocate_counted(heap, capacity, 0);
    if (table != NULL) {
        ges_index_rebuild(ges_shape_of(table));
    }
    return ges_of_map(table);
}

/// Fills an empty table with a map's entries, without adding references.
static void fill(ges_map *table, const ges_map *source) {
    ges_shape *keys = ges_shape_of(table);
    const ges_shape *old = ges_shape_of(source);
    table->count = keys->count = source->count;
    table->extra = source->extra;
    keys->hash = old->hash;
    memcpy(table->values, source->values, source->count * sizeof(ges_value));
    memcpy(keys->keys, old->keys, source->count * sizeof(ges_value));
    ges_table_index *index = ges_index_of(keys);
    if (!ges_is_hashed(old)) {
        memset(ges_strays_of(keys), 0, source->count);
        index->is_sorted = true;
        for (uint32_t slot = 0; slot < source->count; slot++) {
            index->key_bytes += ges_string_of(keys->keys[slot])->length;
        }
        ges_index_rebuild(keys);
        return;
    }
    *ges_paid_epoch_of(table) = *ges_paid_epoch_of(source);
    memcpy(ges_strays_of(keys), ges_strays_of(old), source->count);
    bool has_same_buckets =
        keys->table.mask == old->table.mask && ges_index_of(old)->forks_made <= keys->table.capacity;
    memcpy(index, ges_index_of(old), offsetof(ges_table_index, buckets));
    if (has_same_buckets) {
        memcpy(index->buckets, ges_index_of(old)->buckets,
               ((size_t)keys->table.mask + 1) * sizeof(uint32_t) + index->forks_made * sizeof(ges_fork));
    } else {
        ges_index_rebuild(keys);
    }
}

/// Makes the keys that a table borrows its own.
static void hold_keys(const ges_shape *keys) {
    for (size_t slot = keys->count; slot-- != 0;) {
        ges_string_of(keys->keys[slot])->object.references++;
    }
}

GES_LOCAL_INLINE bool pay_for_copy(ges_heap *heap, uint32_t count, uint64_t key_bytes) {
    return ges_charge(heap, (uint64_t)count * 2 + key_bytes / 16);
}

ges_value ges_table_from(ges_heap *heap, ges_value map) {
    const ges_map *source = ges_map_of(map);
    const ges_shape *keys = ges_shape_of(source);
    uint64_t key_bytes = ges_is_table(map) ? ges_index_of(keys)->key_bytes : 0;
    for (uint32_t slot = 0; !ges_is_table(map) && slot < keys->count; slot++) {
        key_bytes += ges_string_of(keys->keys[slot])->length;
    }
    uint32_t capacity = ges_is_table(map) ? keys->table.capacity : source->count + SPARE_ENTRIES;
    ges_map *table =
        pay_for_copy(heap, source->count, key_bytes) ? allocate_counted(heap, capacity, source->count) : NULL;
    if (table != NULL) {
        fill(table, source);
        hold_keys(ges_shape_of(table));
        for (size_t slot = table->count; slot-- != 0;) {
            (void)ges_retain(table->values[slot]);
        }
    }
    return ges_of_map(table);
}

ges_value ges_table_copy(ges_heap *heap, ges_value table) {
    ges_map *source = ges_map_of(table);
    ges_shape *keys = ges_shape_of(source);
    ges_table_index *index = ges_index_of(keys);
    if (!index->is_sorted && index->copies++ < COPIES_BEFORE_SORTING) {
        return ges_table_from(heap, table);
    }
    if (!pay_for_copy(heap, source->count, index->key_bytes) || !take_bytes(heap, ges_table_bytes(source->count))) {
        return GES_NOTHING;
    }
    if (!index->is_sorted) {
        ges_table_sort(source);
    }
    keys->object.references++;
    ges_map *copy = allocate_values(heap, keys);
    if (copy == NULL) {
        heap->room += ges_table_bytes(source->count);
        return GES_NOTHING;
    }
    copy->count = source->count;
    copy->extra = source->extra;
    *ges_paid_epoch_of(copy) = *ges_paid_epoch_of(source);
    for (size_t slot = source->count; slot-- != 0;) {
        copy->values[slot] = ges_retain(source->values[slot]);
    }
    return (ges_value){GES_TABLE_HEADER, {.object = copy}};
}

/// Moves a table into objects with room to grow by half, or to shrink by a quarter, before it moves again.
static GES_NOINLINE bool resize(ges_heap *heap, ges_value *table) {
    ges_map *old = ges_map_of(*table);
    ges_map *moved = allocate(heap, (uint64_t)old->count + old->count / 2 + SPARE_ENTRIES * 2);
    if (moved == NULL) {
        return false;
    }
    fill(moved, old);
    old->count = 0;
    if (ges_is_unique(old->shape)) {
        ges_shape_of(old)->count = 0;
    } else {
        hold_keys(ges_shape_of(moved));
    }
    // Its release gives these back.
    heap->room -= ges_table_bytes(0);
    ges_release(heap, *table);
    table->as.object = moved;
    return true;
}

/// Gives a table keys of its own, with room for `more`. A change pays in advance for sorting the one entry that it puts
/// out of order.
GES_LOCAL_INLINE bool begin_change(ges_heap *heap, ges_value *table, uint32_t key_length, uint32_t more) {
    const ges_map *old = ges_map_of(*table);
    bool may_stay = ges_is_unique(old->shape) && old->count + more <= ges_shape_of(old)->table.capacity;
    if (!ges_charge(heap, CHANGE_WORK + ges_sort_work(old->count, 1) + key_length / 4) ||
        (!may_stay && !resize(heap, table))) {
        return false;
    }
    ges_table_index *index = ges_index_of(ges_shape_of(ges_map_of(*table)));
    *ges_paid_epoch_of(ges_map_of(*table)) = 0;
    index->is_sorted = false;
    index->copies = 0;
    return true;
}

ges_value *ges_table_add(ges_heap *heap, ges_value *table, ges_value key) {
    GES_ASSERT(ges_is_table(*table) && ges_map_of(*table)->object.references == 1);
    if (!begin_change(heap, table, ges_string_of(key)->length, 1) || !take_bytes(heap, GES_TABLE_ENTRY_BYTES)) {
        return NULL;
    }
    ges_map *entries = ges_map_of(*table);
    ges_shape *keys = ges_shape_of(entries);
    uint32_t slot = keys->count++;
    entries->count++;
    entries->values[slot] = GES_NOTHING;
    keys->keys[slot] = ges_retain((ges_value){GES_FORM_TEXT, key.as});
    ges_strays_of(keys)[slot] = true;
    ges_index_of(keys)->key_bytes += ges_string_of(key)->length;
    ges_index_enter(keys, slot);
    return &entries->values[slot];
}

void ges_table_remove(ges_heap *heap, ges_value *table, uint32_t slot) {
    ges_map *entries = ges_map_of(*table);
    GES_ASSERT(ges_is_table(*table) && entries->object.references == 1 && slot < entries->count);
    ges_value key = ges_shape_of(entries)->keys[slot];
    ges_value value = entries->values[slot];
    if (!begin_change(heap, table, ges_string_of(key)->length, 0)) {
        return;
    }
    entries = ges_map_of(*table);
    ges_shape *keys = ges_shape_of(entries);
    ges_index_forget(keys, slot);
    ges_index_of(keys)->key_bytes -= ges_string_of(key)->length;
    uint32_t last = entries->count = --keys->count;
    if (slot != last) {
        ges_index_move(keys, last, slot);
        keys->keys[slot] = keys->keys[last];
        entries->values[slot] = entries->values[last];
        ges_strays_of(keys)[slot] = true;
    }
    heap->room += GES_TABLE_ENTRY_BYTES;
    ges_release(heap, key);
    ges_release(heap, value);
    if ((last + SPARE_ENTRIES * 2) * 2 < keys->table.capacity) {
        (void)resize(heap, table);
    }
}
