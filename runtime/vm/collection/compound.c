// Iterators that walk their sources by position: the compound modes, and the normal mode over text, dice, vectors and
// float ranges, which is a union of one source.
//
// The language counts every slot that an intersection or difference searches as a loop iteration, so these search one
// slot at a time where the operators hash.
#include "value/table.h"
#include "vm/collection/collection.h"
#include "vm/iterator.h"

enum {
    COMPOUND_FIELDS = 2
};

GES_LOCAL_INLINE int64_t *positions_of(ges_compound *iterator) {
    return (int64_t *)(void *)(iterator->sources + iterator->count);
}

static uint8_t *flags_of(ges_compound *iterator) {
    return (uint8_t *)(positions_of(iterator) + iterator->count);
}

/// An iterator at its start, whose sources are still Nothing.
GES_LOCAL_INLINE ges_compound *compound_new(ges_heap *heap, unsigned mode, size_t count, uint64_t flags) {
    uint64_t data_bytes = (uint64_t)count * sizeof(int64_t) + flags;
    ges_compound *iterator = ges_container_new(heap, COMPOUND_FIELDS, count, data_bytes);
    if (iterator != NULL) {
        iterator->count = (uint32_t)count;
        iterator->mode = mode;
        iterator->current = ges_of_integer(0, GES_UNIT_NONE);
        iterator->entry = GES_NOTHING;
        memset(iterator->sources, 0, count * sizeof(ges_value) + (size_t)data_bytes);
    }
    return iterator;
}

static ges_value of_compound(const ges_compound *iterator) {
    return ges_of_object(GES_FORM_OTHER_ITERATOR, iterator);
}

/// An iterator over the items of each source, or Nothing if one is not iterable.
static GES_NOINLINE ges_value iterate_sources(ges_heap *heap, unsigned mode, const ges_value *sources, size_t count) {
    ges_compound *iterator = compound_new(heap, mode, count, (uint64_t)count * sizeof(int64_t));
    for (size_t index = 0; iterator != NULL && index < count; index++) {
        iterator->sources[index] = ges_iterable_of(heap, sources[index]);
        if (ges_is_nothing(iterator->sources[index])) {
            ges_release(heap, of_compound(iterator));
            return GES_NOTHING;
        }
        int64_t end = positions_of(iterator)[count + index] = ges_end_of(iterator->sources[index]);
        iterator->current.as.integer |= mode != GES_ITERATOR_UNION && end == 0;
    }
    return of_compound(iterator);
}

ges_value ges_iterate_by_position(ges_heap *heap, unsigned mode, ges_value items) {
    ges_compound *iterator = compound_new(heap, mode, 1, 0);
    if (GES_LIKELY(iterator != NULL)) {
        iterator->sources[0] = ges_retain(items);
    }
    return of_compound(iterator);
}

static ges_value iterate_union(ges_env *env, const ges_value *sources, size_t count) {
    for (size_t index = 0; index < count; index++) {
        if (!ges_is_list_or_dice(sources[index])) {
            return GES_NOTHING;
        }
    }
    ges_value result = iterate_sources(env->heap, GES_ITERATOR_UNION, sources, count);
    ges_compound *iterator = result.as.object;
    // Dice that meet before any list merge in order. Their union takes the place of the last, and reading starts there.
    for (size_t index = 1; index < count && iterator != NULL && !ges_failed(env->heap); index++) {
        if (sources[index - 1].header != GES_FORM_DICE || sources[index].header != GES_FORM_DICE) {
            break;
        }
        ges_release(env->heap, iterator->sources[index]);
        iterator->sources[index] = ges_union(env, iterator->sources[index - 1], sources[index]);
        iterator->current.as.integer = (int64_t)index;
    }
    return result;
}

/// An intersection or difference of lists and dice. A difference may also take single values away.
static ges_value iterate_pairing(ges_env *env, unsigned mode, const ges_value *sources, size_t count) {
    bool dice = sources[0].header == GES_FORM_DICE;
    uint64_t flags = 0;
    for (size_t index = 1; index < count; index++) {
        ges_value source = sources[index];
        bool single = !ges_is_list_or_dice(source);
        if (single &&
            (mode != GES_ITERATOR_DIFFERENCE || (dice ? !ges_is_roll(source) : ges_form_of(source) == GES_FORM_MAP))) {
            return GES_NOTHING;
        }
        dice = dice && source.header != GES_FORM_LIST;
        uint64_t slots = single ? 1 : (uint64_t)ges_end_of(source);
        if (!ges_may_generate(env, slots)) {
            return GES_NOTHING;
        }
        flags += slots;
    }
    ges_compound *iterator = compound_new(env->heap, mode, count, flags);
    for (size_t index = 0; iterator != NULL && index < count; index++) {
        iterator->sources[index] = ges_is_list_or_dice(sources[index]) ? ges_retain(sources[index])
                                                                       : ges_create_list(env->heap, &sources[index], 1);
    }
    return of_compound(iterator);
}

static bool charge_search_step(ges_env *env) {
    return ges_charge_visit(env->heap) && ges_charge_loop(env);
}

static bool search_keys(ges_env *env, ges_key_span span, const ges_string *key) {
    for (uint32_t index = 0; index < span.count && charge_search_step(env); index++) {
        if (ges_charge_bytes(env->heap, key->length) && ges_string_equal(key, ges_string_of(span.keys[index]))) {
            return true;
        }
    }
    return false;
}

/// One operator between a map and the next source, with the loop iterations and generated items that it counts for.
static ges_value combine_map_counted(ges_env *env, unsigned mode, ges_value left, ges_value right) {
    ges_heap *heap = env->heap;
    for (int64_t index = 0; right.header == GES_FORM_LIST && index < ges_end_of(right); index++) {
        if (!charge_search_step(env) || !ges_is_string(ges_item_at(right, index))) {
            return GES_NOTHING;
        }
    }
    ges_key_span span;
    if (!ges_operand_keys(heap, mode, &right, &span) || !ges_order_entries(heap, right) ||
        !ges_order_entries(heap, left)) {
        return GES_NOTHING;
    }
    const ges_shape *shape = ges_shape_of(ges_map_of(left));
    for (uint32_t index = 0, kept = 0; index < shape->count && charge_search_step(env); index++) {
        kept += mode == GES_ITERATOR_UNION ||
                search_keys(env, span, ges_string_of(shape->keys[index])) == (mode == GES_ITERATOR_INTERSECT);
        (void)ges_may_generate(env, kept);
    }
    ges_value result = ges_failed(heap) ? GES_NOTHING : ges_combine_map(heap, mode, ges_retain(left), right);
    (void)ges_may_generate(env, (uint64_t)ges_end_of(result));
    return ges_unless_failed(heap, result);
}

static ges_value iterate_maps(ges_env *env, unsigned mode, const ges_value *sources, size_t count) {
    ges_value map = ges_retain(sources[0]);
    for (size_t index = 1; index < count && !ges_is_nothing(map); index++) {
        ges_value next = combine_map_counted(env, mode, map, sources[index]);
        ges_release(env->heap, map);
        map = next;
    }
    ges_value iterator = ges_iterate(env->heap, map);
    ges_release(env->heap, map);
    return iterator;
}

static GES_COLD ges_value iterate_any(ges_env *env, unsigned mode, const ges_value *sources, size_t count) {
    if (mode == GES_ITERATOR_ENTRIES) {
        return ges_is_external(sources[0]) ? iterate_sources(env->heap, mode, sources, 1) : GES_NOTHING;
    }
    if (ges_form_of(sources[0]) == GES_FORM_MAP) {
        return iterate_maps(env, mode, sources, count);
    }
    if (!ges_is_list_or_dice(sources[0])) {
        return GES_NOTHING;
    }
    return mode == GES_ITERATOR_UNION ? iterate_union(env, sources, count) : iterate_pairing(env, mode, sources, count);
}

ges_value ges_iterate_compound(ges_env *env, unsigned mode, const ges_value *sources, size_t count) {
    if (mode == GES_ITERATOR_ENTRIES && count != 0 && ges_is_map(sources[0])) {
        return ges_order_entries(env->heap, sources[0]) ? ges_iterate_by_position(env->heap, mode, sources[0])
                                                        : GES_NOTHING;
    }
    if (count == 0 || mode > GES_ITERATOR_ENTRIES || !ges_charge(env->heap, count)) {
        return GES_NOTHING;
    }
    return mode == GES_ITERATOR_LOCKSTEP || mode == GES_ITERATOR_CARTESIAN
               ? iterate_sources(env->heap, mode, sources, count)
               : iterate_any(env, mode, sources, count);
}

bool ges_may_open_map(const ges_env *env, ges_value map) {
    if (!ges_is_map(map) || env->limits->max_generated_collection_items == 1) {
        return false;
    }
    const ges_map *entries = ges_map_of(map);
    const ges_table_index *index = ges_is_table(map) ? ges_index_of(ges_shape_of(entries)) : NULL;
    return index == NULL || ((*ges_paid_epoch_of(entries) == env->heap->work_epoch ||
                              entries->count + index->key_bytes < (uint64_t)env->heap->work_left) &&
                             ges_order_entries(env->heap, map));
}

ges_value ges_entry_of(ges_heap *heap, ges_value key, ges_value value) {
    ges_value shape = ges_entry_shape(heap);
    ges_value entry = ges_pair_map(heap, shape, key, value);
    ges_release(heap, shape);
    return entry;
}

ges_value ges_iterate_entries_from(ges_heap *heap, ges_value map, int64_t position) {
    ges_value iterator = ges_iterate_by_position(heap, GES_ITERATOR_ENTRIES, map);
    if (!ges_is_nothing(iterator)) {
        *positions_of(iterator.as.object) = position;
    }
    return iterator;
}

ges_value ges_place_in_entries(ges_value iterator, int64_t *position) {
    ges_compound *entries = iterator.as.object;
    if (iterator.header != GES_FORM_OTHER_ITERATOR || entries->mode != GES_ITERATOR_ENTRIES) {
        return GES_NOTHING;
    }
    *position = *positions_of(entries);
    return entries->sources[0];
}

static bool next_of_union(ges_heap *heap, ges_compound *iterator, ges_value *item) {
    for (int64_t *current = &iterator->current.as.integer; *current < iterator->count; ++*current) {
        ges_value source = iterator->sources[*current];
        int64_t *position = &positions_of(iterator)[*current];
        if (*position < ges_end_of(source)) {
            *item = ges_read_at(heap, source, *position);
            *position = ges_position_after(source, *position);
            return true;
        }
    }
    return false;
}

/// Pairs a candidate with the first equal item of a source that has no partner yet.
static bool pair_with(ges_env *env, ges_value candidate, ges_value source, uint8_t *paired) {
    int64_t end = ges_end_of(source);
    for (int64_t slot = 0; slot < end && charge_search_step(env); slot++) {
        if (!paired[slot] && ges_same_item(env->heap, candidate, ges_item_at(source, slot))) {
            paired[slot] = true;
            return true;
        }
    }
    return false;
}

/// The operators apply from left to right, so an item is a candidate once for each source that it gets to.
static bool survives(ges_env *env, ges_compound *iterator, ges_value candidate) {
    uint8_t *paired = flags_of(iterator);
    for (uint32_t index = 1; index < iterator->count; index++) {
        ges_value source = iterator->sources[index];
        if (!charge_search_step(env) ||
            pair_with(env, candidate, source, paired) != (iterator->mode == GES_ITERATOR_INTERSECT)) {
            return false;
        }
        paired += ges_end_of(source);
    }
    return true;
}

static GES_COLD bool next_survivor(ges_env *env, ges_compound *iterator, ges_value *item) {
    int64_t *position = positions_of(iterator);
    while (*position < ges_end_of(iterator->sources[0]) && !ges_failed(env->heap)) {
        ges_value candidate = ges_item_at(iterator->sources[0], (*position)++);
        if (survives(env, iterator, candidate)) {
            *item = ges_retain(candidate);
            return true;
        }
    }
    return false;
}

GES_LOCAL_INLINE ges_value read_at(ges_heap *heap, ges_value source, int64_t position) {
    if (source.header == GES_FORM_INTEGER_RANGE) {
        const ges_integer_range *range = source.as.object;
        return (ges_value){GES_FORM_INTEGER,
                           {(int64_t)((uint64_t)range->from + (uint64_t)position * (uint64_t)range->step)}};
    }
    return source.header == GES_FORM_LIST ? ges_retain(ges_list_of(source)->items[position])
                                          : ges_read_at(heap, source, position);
}

/// Gives the items of the first `count` sources. Then it moves every source on, or for a product the last one, which
/// carries into those before it.
static void take_row(ges_heap *heap, ges_compound *rows, ges_value *components, size_t count) {
    int64_t *positions = positions_of(rows);
    bool is_product = rows->mode == GES_ITERATOR_CARTESIAN;
    bool moves = true;
    for (size_t index = rows->count; index-- != 0;) {
        int64_t position = positions[index];
        if (index < count) {
            components[index] = read_at(heap, rows->sources[index], position);
        }
        if (moves) {
            position = GES_UNLIKELY(ges_is_string(rows->sources[index]))
                           ? ges_position_after(rows->sources[index], position)
                           : position + 1;
            moves = !is_product;
            if (GES_UNLIKELY(position == positions[rows->count + index])) {
                position = 0;
                moves = true;
                rows->current.as.integer |= !is_product || index == 0;
            }
            positions[index] = position;
        }
    }
}

bool ges_compound_next_components(ges_env *env, ges_value iterator, ges_value *components, size_t count) {
    ges_compound *rows = iterator.as.object;
    if (rows->mode == GES_ITERATOR_ENTRIES) {
        const ges_map *map = ges_map_of(rows->sources[0]);
        int64_t *position = positions_of(rows);
        if (*position == map->count) {
            return false;
        }
        for (size_t index = count < 2 ? count : 2; index-- != 0;) {
            components[index] = ges_retain((index == 0 ? ges_shape_of(map)->keys : map->values)[*position]);
        }
        ++*position;
    } else if (rows->mode != GES_ITERATOR_LOCKSTEP && rows->mode != GES_ITERATOR_CARTESIAN) {
        return ges_next_taken_apart(env, iterator, components, count);
    } else if (rows->current.as.integer == 0 && ges_charge(env->heap, rows->count)) {
        take_row(env->heap, rows, components, count);
    } else {
        return false;
    }
    return ges_charge_loop(env) && !ges_failed(env->heap);
}

static GES_NOINLINE bool next_entry(ges_env *env, ges_compound *iterator, ges_value *item) {
    ges_heap *heap = env->heap;
    const ges_map *map = ges_map_of(iterator->sources[0]);
    int64_t position = positions_of(iterator)[0]++;
    ges_release(heap, iterator->entry);
    iterator->entry = *item = GES_NOTHING;
    if (!ges_may_generate(env, 2)) {
        return false;
    }
    iterator->entry =
        ges_within_depth(heap, ges_entry_of(heap, ges_shape_of(map)->keys[position], map->values[position]));
    bool advanced = !ges_failed(heap) && ges_charge_loop(env);
    *item = advanced ? ges_retain(iterator->entry) : GES_NOTHING;
    return advanced;
}

static bool next_row_as_list(ges_env *env, ges_compound *iterator, ges_value *item) {
    ges_list *row = iterator->current.as.integer == 0 && ges_may_generate(env, iterator->count)
                        ? ges_list_new(env->heap, iterator->count)
                        : NULL;
    *item = ges_of_list(row);
    if (row == NULL || !ges_charge(env->heap, iterator->count)) {
        return false;
    }
    take_row(env->heap, iterator, row->items, iterator->count);
    row->count = iterator->count;
    *item = ges_within_depth(env->heap, *item);
    return true;
}

static bool next_scalar(ges_heap *heap, ges_compound *iterator, ges_value *item) {
    const ges_string *text = ges_string_of(iterator->sources[0]);
    int64_t *position = positions_of(iterator);
    if (*position == text->length) {
        return false;
    }
    *item = ges_of_scalar(heap, text, (size_t)*position);
    *position += ges_is_nothing(*item) ? 0 : ges_string_of(*item)->length;
    return true;
}

static GES_NOINLINE bool next_of_any(ges_env *env, ges_compound *state, ges_value *item) {
    bool advanced;
    *item = GES_NOTHING;
    switch (state->mode) {
    case GES_ITERATOR_UNION:
        advanced = ges_is_string(state->sources[0]) ? next_scalar(env->heap, state, item)
                                                    : next_of_union(env->heap, state, item);
        break;
    case GES_ITERATOR_INTERSECT:
    case GES_ITERATOR_DIFFERENCE: advanced = next_survivor(env, state, item); break;
    default: advanced = next_row_as_list(env, state, item);
    }
    if (GES_LIKELY(advanced && ges_charge_loop(env) && !ges_failed(env->heap))) {
        return true;
    }
    *item = ges_unless_failed(env->heap, *item);
    return false;
}

bool ges_compound_next(ges_env *env, ges_value iterator, ges_value *item) {
    ges_compound *state = iterator.as.object;
    if (state->mode != GES_ITERATOR_ENTRIES) {
        return next_of_any(env, state, item);
    }
    const ges_map *map = ges_map_of(state->sources[0]);
    int64_t *position = (int64_t *)(void *)(state->sources + 1);
    if (*position == map->count) {
        *item = GES_NOTHING;
        return false;
    }
    if (ges_is_nothing(state->entry) || !ges_is_unique(state->entry) || env->loops_left == 0 ||
        env->heap->depth_limit != 0) {
        return next_entry(env, state, item);
    }
    env->loops_left--;
    // The source holds what the entry lets go of.
    ges_value *parts = ges_map_of(state->entry)->values;
    ges_string_of(parts[0])->object.references--;
    if (ges_is_counted(parts[1])) {
        ((ges_object *)parts[1].as.object)->references--;
    }
    parts[0] = ges_retain(ges_shape_of(map)->keys[*position]);
    parts[1] = ges_retain(map->values[(*position)++]);
    *item = ges_retain(state->entry);
    return true;
}
