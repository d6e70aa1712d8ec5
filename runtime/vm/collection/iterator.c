// The two simple iterators, and advancing any iterator.
#include "vm/collection/collection.h"
#include "vm/scalar/families.h"

ges_value ges_iterate(ges_heap *heap, ges_value source) {
    if (source.header == GES_FORM_LIST) {
        return ges_iterate_slots(heap, source, 0);
    }
    if (source.header == GES_FORM_INTEGER_RANGE) {
        const ges_integer_range *range = source.as.object;
        return ges_iterate_integers(heap, range->from, range->step, range->length);
    }
    ges_value items = ges_iterable_of(heap, source);
    if (ges_is_nothing(items)) {
        return GES_NOTHING;
    }
    ges_value iterator = ges_is_map(items) ? ges_iterate_slots(heap, items, GES_MAP_FIELDS)
                                           : ges_iterate_by_position(heap, GES_ITERATOR_UNION, items);
    ges_release(heap, items);
    return iterator;
}

/// Counting up by one is by far the commonest loop, and needs no range object to tell its length.
static bool counts_up(const ges_value *bounds, size_t count, int64_t *length) {
    int64_t distance;
    if (bounds[0].header != GES_FORM_INTEGER || bounds[1].header != GES_FORM_INTEGER ||
        (count == 3 && (bounds[2].header != GES_FORM_INTEGER || bounds[2].as.integer != 1)) ||
        !ges_subtract_exact(bounds[1].as.integer, bounds[0].as.integer, &distance) || distance == INT64_MAX) {
        return false;
    }
    *length = distance < 0 ? 0 : distance + 1;
    return true;
}

ges_value ges_iterate_bounds(ges_env *env, const ges_value *bounds, size_t count) {
    ges_heap *heap = env->heap;
    int64_t length;
    if (counts_up(bounds, count, &length)) {
        return ges_iterate_integers(heap, bounds[0].as.integer, 1, ges_may_expand_range(env, length) ? length : 0);
    }
    ges_value range =
        ges_range_from(heap, bounds[0], bounds[1], count == 3 ? bounds[2] : ges_of_integer(1, GES_UNIT_NONE));
    ges_value iterator =
        ges_may_expand_range(env, ges_end_of(range)) ? ges_iterate(heap, range) : ges_iterate_integers(heap, 0, 0, 0);
    ges_release(heap, range);
    return iterator;
}

bool ges_iterator_next(ges_env *env, ges_value iterator, ges_value *item) {
    *item = GES_NOTHING;
    if (iterator.header == GES_FORM_RANGE_ITERATOR) {
        ges_range_iterator *range = iterator.as.object;
        if (range->left == 0 || !ges_charge_loop(env)) {
            return false;
        }
        *item = ges_of_integer((int64_t)range->next, GES_UNIT_NONE);
        range->next += range->step;
        range->left--;
        return true;
    }
    if (iterator.header == GES_FORM_ARRAY_ITERATOR) {
        ges_array_iterator *array = iterator.as.object;
        if (array->next.at == array->end.at || !ges_charge_loop(env)) {
            return false;
        }
        *item = ges_retain(*array->next.at++);
        return true;
    }
    return iterator.header == GES_FORM_OTHER_ITERATOR && ges_compound_next(env, iterator, item);
}

/// Takes an item apart: a list by position and a map by key order. Anything else is its own first component.
bool ges_next_taken_apart(ges_env *env, ges_value iterator, ges_value *components, size_t count) {
    ges_value item;
    if (!ges_iterator_next(env, iterator, &item)) {
        return false;
    }
    if (item.header != GES_FORM_LIST && (ges_is_external(item) || ges_is_map(item))) {
        ges_value keyed = item;
        item = ges_iterable_of(env->heap, keyed);
        ges_release(env->heap, keyed);
    }
    const ges_value *parts = item.header == GES_FORM_LIST ? ges_list_of(item)->items
                             : ges_is_map(item)           ? ges_map_of(item)->values
                                                          : &item;
    size_t available = parts != &item ? ges_list_of(item)->count : 1;
    for (size_t index = count < available ? count : available; index-- != 0;) {
        components[index] = ges_retain(parts[index]);
    }
    ges_release(env->heap, item);
    return !ges_failed(env->heap);
}

bool ges_iterator_next_components(ges_env *env, ges_value iterator, ges_value *components, size_t count) {
    for (size_t index = count; index-- != 0;) {
        components[index].header = GES_FORM_NOTHING;
        components[index].as.integer = 0;
    }
    bool advanced = (iterator.header == GES_FORM_OTHER_ITERATOR ? ges_compound_next_components : ges_next_taken_apart)(
        env, iterator, components, count);
    while (!advanced && count-- != 0) {
        components[count] = ges_unless_failed(env->heap, components[count]);
    }
    return advanced;
}
