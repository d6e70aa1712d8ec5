// Shapes, and the maps and records that share them.
#include "base/hash.h"
#include "value/intern.h"
#include "value/keys.h"
#include "value/make.h"
#include "value/table.h"

extern inline ges_map *ges_map_new(ges_heap *heap, ges_shape *shape);

enum {
    FEW_KEYS = 32
};

void ges_shape_stamp(ges_heap *heap, ges_shape *shape) {
    // Only the interpreter relies on serials, and it never sees a shared map.
    uint64_t serial = heap->shared ? 0 : ++heap->shape_serial;
    uint64_t form = ges_is_nothing(shape->type_name) ? GES_FORM_MAP : GES_FORM_RECORD;
    shape->map_header = ges_of_integer((int64_t)(serial << 16 | form), GES_UNIT_NONE);
}

static ges_shape *begin_shape(ges_heap *heap, ges_value type_name, uint64_t count) {
    GES_ASSERT(ges_is_nothing(type_name) || ges_is_string(type_name));
    uint64_t bounded = count < GES_LARGEST_OBJECT_BYTES ? count : GES_LARGEST_OBJECT_BYTES;
    ges_shape *shape = ges_container_new(heap, GES_SHAPE_FIELDS, bounded, ges_shape_index_bytes(bounded));
    if (shape != NULL) {
        shape->type_name = ges_hold(heap, type_name);
        ges_shape_stamp(heap, shape);
    }
    return shape;
}

GES_LOCAL_INLINE void add_key(ges_heap *heap, ges_shape *shape, ges_value key) {
    GES_ASSERT(ges_is_string(key));
    GES_ASSERT(shape->count == 0 || ges_text_compare(ges_text_of(shape->keys[shape->count - 1]), ges_text_of(key)) < 0);
    key.header = GES_FORM_TEXT;
    shape->keys[shape->count++] = ges_hold(heap, key);
}

uint32_t ges_shape_hash(const ges_shape *shape) {
    uint64_t hash = ges_is_nothing(shape->type_name) ? 0 : ges_string_hash(ges_string_of(shape->type_name));
    for (uint32_t index = 0; index < shape->count; index++) {
        const ges_string *key = ges_string_of(shape->keys[index]);
        hash +=
            ges_hash_word(key->length <= GES_PREFIX_BYTES ? key->length : ges_string_hash(key), ges_string_prefix(key));
    }
    return (uint32_t)hash;
}

void ges_shape_index(ges_shape *shape) {
    uint8_t *buckets = memset(ges_shape_buckets(shape), 0, GES_SHAPE_BUCKETS);
    for (uint32_t index = 0; index < shape->count; index++) {
        const ges_string *key = ges_string_of(shape->keys[index]);
        ges_shape_prefixes(shape)[index] = ges_string_prefix(key);
        if (shape->count <= GES_MOST_BUCKETED_KEYS) {
            uint32_t bucket = ges_string_hash(key);
            while (buckets[bucket % GES_SHAPE_BUCKETS] != 0) {
                bucket++;
            }
            buckets[bucket % GES_SHAPE_BUCKETS] = (uint8_t)(index * 2 + 1);
        }
    }
}

static ges_value finish_shape(ges_shape *shape) {
    ges_shape_index(shape);
    shape->hash = ges_shape_hash(shape);
    return ges_of_object(GES_FORM_SHAPE, shape);
}

ges_value ges_shape_from_sorted(ges_heap *heap, ges_value type_name, const ges_value *keys, size_t count) {
    ges_shape *shape = begin_shape(heap, type_name, count);
    if (shape == NULL) {
        return GES_NOTHING;
    }
    for (size_t index = 0; index < count; index++) {
        add_key(heap, shape, keys[index]);
    }
    return finish_shape(shape);
}

ges_value ges_shape_from(ges_heap *heap, ges_value type_name, const ges_value *keys, size_t count, uint32_t *slots) {
    ges_key_room room;
    const ges_key *sorted = ges_keys_of_strings(heap, &room, keys, count);
    ges_shape *shape = NULL;
    if (sorted != NULL) {
        uint32_t unique = 0;
        for (size_t index = 0; index < count; index++) {
            unique += !ges_key_repeats(sorted, index);
            slots[sorted[index].index] = unique - 1;
        }
        shape = begin_shape(heap, type_name, unique);
    }
    for (size_t index = 0; shape != NULL && index < count; index++) {
        if (slots[sorted[index].index] == shape->count) {
            add_key(heap, shape, keys[sorted[index].index]);
        }
    }
    ges_scratch_free(heap, room.scratch);
    return shape != NULL ? finish_shape(shape) : GES_NOTHING;
}

/// Searches from `low`, the first key with this prefix.
static GES_NOINLINE int32_t find_after_prefix(const ges_shape *shape, uint32_t low, ges_text key) {
    const uint64_t *prefixes = ges_shape_prefixes(shape);
    uint64_t prefix = prefixes[low];
    uint32_t high = shape->count;
    // Few keys share their prefix, so the first guess is `low` itself.
    for (uint32_t middle = low; low < high; middle = (low + high) / 2) {
        int order = prefixes[middle] == prefix ? ges_order_after_prefix(ges_text_of(shape->keys[middle]), key) : 1;
        if (order == 0) {
            return (int32_t)middle;
        }
        low = order < 0 ? middle + 1 : low;
        high = order < 0 ? high : middle;
    }
    return -1;
}

GES_LOCAL_INLINE int32_t find(const ges_shape *shape, uint64_t prefix, ges_text key) {
    const uint64_t *prefixes = ges_shape_prefixes(shape);
    size_t low = 0;
    // No branch depends on a comparison, which the processor could not predict.
    for (size_t count = shape->count; count > 1; count -= count / 2) {
        size_t middle = low + count / 2;
        low = prefixes[middle - 1] < prefix ? middle : low;
    }
    if (shape->count == 0 || prefixes[low] != prefix) {
        return -1;
    }
    ges_text found = ges_text_of(shape->keys[low]);
    bool is_sure = found.length == key.length && (key.length <= GES_PREFIX_BYTES || found.data == key.data);
    return is_sure ? (int32_t)low : find_after_prefix(shape, (uint32_t)low, key);
}

int32_t ges_shape_find(const ges_shape *shape, ges_text key) {
    return ges_is_hashed(shape) ? ges_table_search(shape, key, ges_text_hash(key))
                                : find(shape, ges_text_prefix(key), key);
}

int32_t ges_map_find(const ges_map *map, const ges_string *key) {
    const ges_shape *shape = ges_shape_of(map);
    ges_text text = {key->bytes, key->length};
    return ges_is_hashed(shape) ? ges_table_search(shape, text, key->hash != 0 ? key->hash : ges_string_hash(key))
                                : find(shape, ges_string_prefix(key), text);
}

/// A map that takes over an owned shape, with its values still to be put in. Nothing gives NULL.
static ges_map *begin_map(ges_heap *heap, ges_value shape) {
    if (ges_is_nothing(shape)) {
        return NULL;
    }
    if (ges_shape_is_small(shape.as.object)) {
        shape = ges_intern(heap, shape);
    }
    ges_map *map = ges_container_new(heap, GES_MAP_FIELDS, ((const ges_shape *)shape.as.object)->count, 0);
    if (map == NULL) {
        ges_drop(heap, shape);
        return NULL;
    }
    map->shape = shape;
    return map;
}

ges_value ges_map_from(ges_heap *heap, ges_value type_name, const ges_value *keys, const ges_value *values,
                       size_t count) {
    uint32_t few_slots[FEW_KEYS];
    uint32_t *slots = count <= FEW_KEYS ? few_slots : ges_scratch_new(heap, count, sizeof *slots);
    ges_map *map = slots != NULL ? begin_map(heap, ges_shape_from(heap, type_name, keys, count, slots)) : NULL;
    if (map != NULL) {
        for (size_t index = 0; index < count; index++) {
            map->values[slots[index]] = values[index];
        }
        map->count = ges_shape_of(map)->count;
        ges_hold_all(heap, map->values, map->count, map->values);
    }
    if (slots != few_slots) {
        ges_scratch_free(heap, slots);
    }
    return ges_of_map(map);
}

ges_value ges_map_of_lists(ges_heap *heap, ges_text type_name, ges_list *keys, ges_list *values) {
    ges_value name = type_name.length != 0 ? ges_of_string(heap, GES_FORM_TEXT, type_name) : GES_NOTHING;
    ges_value map = ges_failed(heap) ? GES_NOTHING : ges_map_from(heap, name, keys->items, values->items, keys->count);
    ges_drop(heap, name);
    ges_drop(heap, ges_of_list(keys));
    ges_drop(heap, ges_of_list(values));
    return map;
}

ges_value ges_map_retyped(ges_heap *heap, ges_value type_name, ges_map *map) {
    if (!ges_order_entries(heap, ges_of_map(map))) {
        return GES_NOTHING;
    }
    // A record is changed by way of a map, whose shape its constructor has made already.
    const ges_shape *shape = ges_shape_of(map);
    ges_shape *plain =
        ges_is_nothing(type_name) && ges_heap_of(&map->object) == heap ? ges_intern_find_plain(heap, shape) : NULL;
    ges_map *retyped = plain != NULL ? ges_map_new(heap, plain)
                                     : begin_map(heap, ges_shape_from_sorted(heap, type_name, shape->keys, map->count));
    if (retyped != NULL) {
        ges_hold_all(heap, map->values, map->count, retyped->values);
        retyped->count = map->count;
    }
    return ges_of_map(retyped);
}
