// Operations that reshape, take apart or make maps.
#include "base/names.h"
#include "value/intern.h"
#include "value/table.h"
#include "vm/collection/collection.h"

static const ges_value *keys_of(const ges_map *map) {
    return ges_shape_of(map)->keys;
}

int32_t ges_find_key(ges_heap *heap, const ges_map *map, ges_value key) {
    uint64_t comparisons = 64 - (uint64_t)ges_leading_zeros((uint64_t)map->count + 1);
    return ges_charge(heap, 1 + comparisons * (ges_string_of(key)->length / 16)) ? ges_map_find(map, ges_string_of(key))
                                                                                 : -1;
}

bool ges_operand_keys(ges_heap *heap, unsigned mode, const ges_value *operand, ges_key_span *span) {
    if (ges_form_of(*operand) == GES_FORM_MAP) {
        *span = (ges_key_span){keys_of(ges_map_of(*operand)), ges_map_of(*operand)->count};
        return true;
    }
    if (operand->header != GES_FORM_LIST) {
        *span = (ges_key_span){operand, 1};
        return mode == GES_ITERATOR_DIFFERENCE && ges_is_string(*operand);
    }
    *span = (ges_key_span){ges_list_of(*operand)->items, ges_list_of(*operand)->count};
    uint32_t valid = 0;
    while (valid < span->count && ges_is_string(span->keys[valid])) {
        valid++;
    }
    return ges_charge(heap, valid) && valid == span->count;
}

/// Small shapes are interned, so that maps with the same keys share one and member accesses stay cached.
static ges_value shape_of_keys(ges_heap *heap, const ges_value *keys, size_t count) {
    ges_value shape = ges_shape_from_sorted(heap, GES_NOTHING, keys, count);
    return !ges_is_nothing(shape) && ges_shape_is_small(shape.as.object) ? ges_intern(heap, shape) : shape;
}

/// Borrowed entries in key order, on their way into a map.
typedef struct entries {
    ges_value *keys;
    ges_value *values;
    uint32_t count;
} entries;

static bool open_entries(ges_heap *heap, entries *sorted, uint64_t capacity) {
    sorted->keys = ges_scratch_new(heap, capacity, 2 * sizeof(ges_value));
    sorted->values = sorted->keys != NULL ? sorted->keys + capacity : NULL;
    sorted->count = 0;
    return sorted->keys != NULL;
}

GES_LOCAL_INLINE void put_entry(entries *sorted, ges_value key, ges_value value) {
    sorted->keys[sorted->count] = key;
    sorted->values[sorted->count++] = value;
}

/// Makes the map and frees the entries. `known` is the shape of their keys, or Nothing if there is none yet.
static ges_value close_entries(ges_heap *heap, entries *sorted, ges_value known) {
    ges_value shape = ges_is_nothing(known) ? shape_of_keys(heap, sorted->keys, sorted->count) : ges_retain(known);
    ges_map *map = ges_is_nothing(shape) ? NULL : ges_map_new(heap, shape.as.object);
    if (map != NULL) {
        for (uint32_t index = 0; index < sorted->count; index++) {
            map->values[index] = ges_retain(sorted->values[index]);
        }
        map->count = sorted->count;
    }
    ges_release(heap, shape);
    ges_scratch_free(heap, sorted->keys);
    return ges_of_map(map);
}

ges_value ges_merge_shapes(ges_heap *heap, const ges_map *map, const ges_shape *keys, const ges_value *values) {
    entries sorted;
    if (!open_entries(heap, &sorted, (uint64_t)map->count + keys->count)) {
        return GES_NOTHING;
    }
    for (uint32_t lost = 0, won = 0; (lost < map->count || won < keys->count) && !ges_failed(heap);) {
        int order = lost < map->count ? -1 : 1;
        if (lost < map->count && won < keys->count) {
            ges_text left = ges_text_of(keys_of(map)[lost]);
            ges_text right = ges_text_of(keys->keys[won]);
            (void)ges_charge_bytes(heap, left.length < right.length ? left.length : right.length);
            uint64_t lost_prefix = ges_shape_prefixes(ges_shape_of(map))[lost];
            uint64_t won_prefix = ges_shape_prefixes(keys)[won];
            order = lost_prefix == won_prefix ? ges_order_after_prefix(left, right) : lost_prefix < won_prefix ? -1 : 1;
        }
        if (order < 0) {
            put_entry(&sorted, keys_of(map)[lost], map->values[lost]);
        } else {
            put_entry(&sorted, keys->keys[won], values[won]);
        }
        lost += order <= 0;
        won += order >= 0;
    }
    return close_entries(heap, &sorted,
                         sorted.count == keys->count ? ges_of_object(GES_FORM_SHAPE, keys) : GES_NOTHING);
}

ges_value ges_select_entries(ges_heap *heap, const ges_map *map, ges_key_span span, bool keep_named) {
    uint8_t *named = ges_scratch_new(heap, map->count, 1);
    entries sorted;
    ges_value result = GES_NOTHING;
    if (named != NULL && open_entries(heap, &sorted, map->count)) {
        memset(named, 0, map->count);
        for (uint32_t index = 0; index < span.count && !ges_failed(heap); index++) {
            int32_t found = ges_find_key(heap, map, span.keys[index]);
            if (found >= 0) {
                named[found] = true;
            }
        }
        for (uint32_t index = 0; index < map->count; index++) {
            if (named[index] == keep_named) {
                put_entry(&sorted, keys_of(map)[index], map->values[index]);
            }
        }
        result = close_entries(heap, &sorted, sorted.count == map->count ? map->shape : GES_NOTHING);
    }
    ges_scratch_free(heap, named);
    return result;
}

/// The shape of two keys in ascending order.
static GES_COLD ges_value pair_shape(ges_heap *heap, ges_text first, ges_text second) {
    ges_value keys[2];
    keys[0] = ges_of_string(heap, GES_FORM_TEXT, first);
    keys[1] = ges_of_string(heap, GES_FORM_TEXT, second);
    ges_value shape = ges_failed(heap) ? GES_NOTHING : shape_of_keys(heap, keys, 2);
    ges_release(heap, keys[0]);
    ges_release(heap, keys[1]);
    return shape;
}

ges_value ges_entry_shape(ges_heap *heap) {
    if (GES_LIKELY(heap->entry_shape != NULL)) {
        return ges_retain(ges_of_object(GES_FORM_SHAPE, heap->entry_shape));
    }
    ges_value shape = pair_shape(heap, GES_LITERAL("key"), GES_LITERAL("value"));
    if (!ges_is_nothing(shape) && (((const ges_object *)shape.as.object)->flags & GES_OBJECT_INTERNED) != 0) {
        heap->entry_shape = shape.as.object;
    }
    return shape;
}

ges_value ges_pair_map(ges_heap *heap, ges_value shape, ges_value first, ges_value second) {
    ges_map *map = ges_is_nothing(shape) ? NULL : ges_map_new(heap, shape.as.object);
    if (map != NULL) {
        map->values[0] = ges_retain(first);
        map->values[1] = ges_retain(second);
        map->count = 2;
    }
    return ges_of_map(map);
}

/// A list of maps of a pair's shape, which it takes over.
static ges_value pair_maps(ges_heap *heap, ges_value shape, const ges_value *firsts, const ges_value *seconds,
                           uint32_t count) {
    ges_list *list = ges_charge(heap, (uint64_t)count * GES_OBJECT_WORK) ? ges_list_new(heap, count) : NULL;
    for (uint32_t index = 0; list != NULL && index < count && !ges_failed(heap); index++) {
        ges_list_put(list, ges_pair_map(heap, shape, firsts[index], seconds[index]));
    }
    ges_release(heap, shape);
    return ges_of_list(list);
}

ges_value ges_project_map(ges_heap *heap, uint8_t opcode, ges_value source) {
    ges_value fields = ges_is_map(source) || ges_is_external(source) ? ges_iterable_of(heap, source) : GES_NOTHING;
    if (ges_is_nothing(fields)) {
        return GES_NOTHING;
    }
    const ges_map *map = ges_map_of(fields);
    ges_value result =
        opcode == GES_OP_ENTRIES_OF_MAP
            ? pair_maps(heap, ges_entry_shape(heap), keys_of(map), map->values, map->count)
            : ges_create_list(heap, opcode == GES_OP_KEYS_OF_MAP ? keys_of(map) : map->values, map->count);
    ges_release(heap, fields);
    return result;
}

ges_value ges_zip(ges_heap *heap, ges_value left, ges_value right) {
    if (left.header != GES_FORM_LIST || right.header != GES_FORM_LIST) {
        return GES_NOTHING;
    }
    const ges_list *firsts = ges_list_of(left);
    const ges_list *seconds = ges_list_of(right);
    return pair_maps(heap, pair_shape(heap, GES_LITERAL("left"), GES_LITERAL("right")), firsts->items, seconds->items,
                     firsts->count < seconds->count ? firsts->count : seconds->count);
}
