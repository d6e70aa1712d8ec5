// Setting and removing a map's keys: in place if nothing else holds the map, and otherwise in a copy.
#include "value/table.h"
#include "vm/collection/collection.h"

ges_value ges_map_copy(ges_heap *heap, ges_value map) {
    const ges_map *source = ges_map_of(map);
    ges_map *made = ges_map_new(heap, ges_shape_of(source));
    if (GES_UNLIKELY(made == NULL)) {
        return GES_NOTHING;
    }
    made->count = source->count;
    for (size_t slot = source->count; slot-- != 0;) {
        made->values[slot] = ges_retain(source->values[slot]);
    }
    return (ges_value){map.header, {.object = made}};
}

static GES_NOINLINE bool copy(ges_heap *heap, ges_value *map, ges_value (*copy_of)(ges_heap *heap, ges_value map)) {
    ges_value original = *map;
    *map = copy_of(heap, original);
    ges_release(heap, original);
    return !ges_is_nothing(*map);
}

/// Makes an owned map one that may be changed, with its entries in the same slots.
static bool own(ges_heap *heap, ges_value *map, bool as_table) {
    if (GES_LIKELY(ges_is_unique(*map) && as_table == ges_is_table(*map))) {
        return true;
    }
    return ges_map_of(*map)->object.references == 1 && as_table == ges_is_table(*map)
               ? ges_unpin(heap, map)
               : copy(heap, map, as_table ? ges_table_from : ges_map_copy);
}

/// The place of a key's value, or NULL. Pays for a long key, and is then NULL after a failure too.
static ges_value *find(ges_heap *heap, ges_value map, ges_value key) {
    return ges_charge_name(heap, ges_text_of(key)) ? ges_map_search(map, ges_string_of(key)) : NULL;
}

static bool set(ges_heap *heap, ges_value *map, ges_value key, ges_value value) {
    ges_value *place = find(heap, *map, key);
    if (GES_UNLIKELY(place == NULL || !ges_is_unique(*map))) {
        ptrdiff_t slot = place != NULL ? place - ges_map_of(*map)->values : -1;
        if (place != NULL && ges_is_table(*map) && ges_map_of(*map)->object.references != 1) {
            place =
                !ges_failed(heap) && copy(heap, map, ges_table_copy) ? ges_map_search(*map, ges_string_of(key)) : NULL;
        } else if (!ges_failed(heap) && own(heap, map, slot < 0 || ges_is_table(*map))) {
            place = slot >= 0 ? &ges_map_of(*map)->values[slot] : ges_table_add(heap, map, key);
        } else {
            return false;
        }
        if (place == NULL) {
            return false;
        }
    }
    ges_value replaced = *place;
    *place = ges_storable(value);
    ges_release(heap, replaced);
    return true;
}

/// Reports the values of these keys to MaxValueDepth, once all are in, and gives the map or Nothing.
static ges_value finish(ges_heap *heap, ges_value map, const ges_value *keys, uint32_t count) {
    if (GES_UNLIKELY(heap->depth_limit != 0) && !ges_failed(heap)) {
        ges_parts_changed(heap, map, 0, 0);
        for (uint32_t index = 0; index < count && !ges_failed(heap); index++) {
            const ges_value *place = ges_map_search(map, ges_string_of(keys[index]));
            ges_parts_changed(heap, map, (uint32_t)(place - ges_map_of(map)->values), 1);
        }
    }
    return ges_unless_failed(heap, map);
}

ges_value ges_map_with(ges_heap *heap, ges_value map, ges_value key, ges_value value) {
    return set(heap, &map, key, value) && GES_LIKELY(heap->depth_limit == 0) ? map : finish(heap, map, &key, 1);
}

/// Finds the slots of a shape's keys in a map with few keys. False if it lacks one.
GES_LOCAL_INLINE bool find_all(ges_heap *heap, ges_value map, const ges_shape *keys, uint8_t *slots) {
    for (uint32_t index = 0; index < keys->count; index++) {
        const ges_value *place = find(heap, map, keys->keys[index]);
        if (place == NULL) {
            return false;
        }
        slots[index] = (uint8_t)(place - ges_map_of(map)->values);
    }
    return true;
}

static GES_NOINLINE ges_value reshaped(ges_heap *heap, ges_value map, const ges_shape *keys, const ges_value *values) {
    ges_value merged = ges_within_depth(heap, ges_merge_shapes(heap, ges_map_of(map), keys, values));
    ges_release(heap, map);
    return ges_unless_failed(heap, merged);
}

static GES_NOINLINE ges_value set_each(ges_heap *heap, ges_value map, const ges_shape *keys, const ges_value *values) {
    bool is_going = keys->count != 0 ? ges_charge(heap, keys->count - 1) : own(heap, &map, ges_is_table(map));
    for (uint32_t index = 0; is_going && index < keys->count; index++) {
        is_going = set(heap, &map, keys->keys[index], values[index]);
    }
    return finish(heap, map, keys->keys, keys->count);
}

ges_value ges_map_updated(ges_heap *heap, ges_value map, const ges_shape *keys, const ges_value *values) {
    if (ges_is_table(map) || ges_is_hashed(keys) || ges_map_of(map)->count + keys->count > GES_MOST_RESHAPED_KEYS) {
        return set_each(heap, map, keys, values);
    }
    uint8_t slots[GES_MOST_RESHAPED_KEYS];
    if (GES_UNLIKELY(!find_all(heap, map, keys, slots))) {
        return reshaped(heap, map, keys, values);
    }
    if (GES_UNLIKELY(!own(heap, &map, false))) {
        return ges_unless_failed(heap, map);
    }
    for (uint32_t index = 0; index < keys->count; index++) {
        ges_value *place = &ges_map_of(map)->values[slots[index]];
        ges_value replaced = *place;
        *place = ges_storable(values[index]);
        ges_release(heap, replaced);
    }
    return GES_LIKELY(heap->depth_limit == 0) ? map : finish(heap, map, keys->keys, keys->count);
}

ges_value ges_map_with_flags(ges_heap *heap, ges_value map, ges_key_span span) {
    bool is_going = own(heap, &map, ges_is_table(map));
    for (uint32_t index = 0; is_going && index < span.count; index++) {
        is_going = find(heap, map, span.keys[index]) != NULL || set(heap, &map, span.keys[index], ges_of_boolean(true));
    }
    return finish(heap, map, NULL, 0);
}

static ges_value without(ges_heap *heap, ges_value map, ges_key_span span) {
    bool is_going = own(heap, &map, true);
    for (uint32_t index = 0; is_going && index < span.count; index++) {
        const ges_value *place = find(heap, map, span.keys[index]);
        if (place != NULL) {
            ges_table_remove(heap, &map, (uint32_t)(place - ges_map_of(map)->values));
        }
        is_going = !ges_failed(heap);
    }
    return finish(heap, map, NULL, 0);
}

/// The entries of a table that these keys name.
static GES_COLD ges_value only(ges_heap *heap, ges_value table, ges_key_span span) {
    ges_value kept = ges_table_new(heap, 0);
    for (uint32_t index = 0; index < span.count && ges_charge_visit(heap); index++) {
        const ges_value *place = find(heap, table, span.keys[index]);
        if (place != NULL) {
            (void)set(heap, &kept, span.keys[index], *place);
        }
    }
    return kept;
}

/// Sorts the right operand, unless it is a union's whose order cannot show: in a copy that the first change makes, or
/// in where the byte limit strikes. Copying the left operand may sort it, so it must be another map.
static bool order_operand(ges_heap *heap, unsigned mode, ges_value left, ges_value right) {
    const ges_map *map = ges_map_of(left);
    return !ges_is_table(right) ||
           (mode == GES_ITERATOR_UNION && map != right.as.object &&
            (ges_is_table(left) || map->object.references == 1) &&
            !ges_heap_lacks(heap, 2 * ges_table_bytes(map->count + ges_map_of(right)->count))) ||
           ges_order_entries(heap, right);
}

ges_value ges_combine_map(ges_heap *heap, unsigned mode, ges_value left, ges_value right) {
    ges_key_span span;
    ges_value result;
    if (!ges_operand_keys(heap, mode, &right, &span) || !order_operand(heap, mode, left, right)) {
        result = GES_NOTHING;
    } else if (mode == GES_ITERATOR_UNION) {
        return right.header == GES_FORM_LIST
                   ? ges_map_with_flags(heap, left, span)
                   : ges_map_updated(heap, left, ges_shape_of(ges_map_of(right)), ges_map_of(right)->values);
    } else if (mode == GES_ITERATOR_INTERSECT) {
        result = ges_is_table(left) ? only(heap, left, span) : ges_select_entries(heap, ges_map_of(left), span, true);
    } else if (ges_is_table(left) || ges_map_of(left)->count > GES_MOST_RESHAPED_KEYS) {
        return without(heap, left, span);
    } else {
        result = ges_select_entries(heap, ges_map_of(left), span, false);
    }
    ges_release(heap, left);
    return ges_within_depth(heap, ges_unless_failed(heap, result));
}
