// Terminals that give one value for a whole collection: its count, one of its items, or a quantifier's answer.
#include "vm/collection/collection.h"

#include "base/utf8.h"
#include "value/external.h"

ges_value ges_count(ges_env *env, ges_value source) {
    int64_t count = 0;
    if (ges_is_string(source)) {
        count = ges_string_of(source)->scalars;
    } else if (ges_is_sequence_or_bytes(source) || ges_is_map(source) || ges_is_spatial(source)) {
        count = ges_end_of(source);
    } else if (ges_is_external(source)) {
        count = (int64_t)ges_type_of(source)->definition.field_count;
    } else if (ges_is_iterator(source)) {
        ges_value item;
        for (ges_cursor cursor = {source, 0}; ges_cursor_next(env, &cursor, &item); count++) {
            ges_release(env->heap, item);
        }
    } else if (!ges_is_nothing(source)) {
        return GES_NOTHING;
    }
    return ges_of_integer(count, GES_UNIT_NONE);
}

typedef enum element {
    ELEMENT_FIRST,
    ELEMENT_LAST,
    ELEMENT_SINGLE
} element;

static ges_value element_of_iterator(ges_env *env, ges_value iterator, element which) {
    ges_cursor cursor = {iterator, 0};
    ges_value found;
    if (!ges_cursor_next(env, &cursor, &found)) {
        return GES_NOTHING;
    }
    ges_value item;
    while (which != ELEMENT_FIRST && ges_cursor_next(env, &cursor, &item)) {
        ges_release(env->heap, found);
        found = item;
        if (which == ELEMENT_SINGLE) {
            ges_release(env->heap, found);
            return GES_NOTHING;
        }
    }
    return found;
}

static ges_value element_of(ges_env *env, ges_value source, element which) {
    if (source.header == GES_FORM_LIST && which != ELEMENT_SINGLE && ges_list_of(source)->count != 0) {
        return ges_retain(ges_list_of(source)->items[which == ELEMENT_LAST ? ges_list_of(source)->count - 1 : 0]);
    }
    if (ges_is_iterator(source)) {
        return element_of_iterator(env, source, which);
    }
    ges_value items = ges_is_spatial(source) ? GES_NOTHING : ges_iterable_of(env->heap, source);
    int64_t end = ges_end_of(items);
    ges_value found = GES_NOTHING;
    if (end > 0 && (which != ELEMENT_SINGLE || ges_position_after(items, 0) == end)) {
        int64_t position = which == ELEMENT_LAST ? end - 1 : 0;
        while (ges_is_string(items) && ges_utf8_is_continuation(ges_string_of(items)->bytes[position])) {
            position--;
        }
        found = ges_read_at(env->heap, items, position);
    }
    ges_release(env->heap, items);
    return found;
}

ges_value ges_first(ges_env *env, ges_value source) {
    return element_of(env, source, ELEMENT_FIRST);
}

ges_value ges_last(ges_env *env, ges_value source) {
    return element_of(env, source, ELEMENT_LAST);
}

ges_value ges_single(ges_env *env, ges_value source) {
    return element_of(env, source, ELEMENT_SINGLE);
}

ges_value ges_quantify(ges_env *env, ges_value source, bool all) {
    if (source.header == GES_FORM_INTEGER_RANGE) {
        // Zero is the only term that can be false.
        bool has_zero = ges_range_contains(source, ges_of_integer(0, GES_UNIT_NONE));
        return ges_of_boolean(all ? !has_zero : ges_range_length(source) > has_zero);
    }
    ges_value items = ges_is_iterator(source) ? ges_retain(source) : ges_iterable_of(env->heap, source);
    if (ges_is_nothing(items)) {
        return ges_is_nothing(source) ? GES_NOTHING : ges_of_boolean(false);
    }
    bool answer = all;
    ges_value item;
    for (ges_cursor cursor = {items, 0}; answer == all && ges_cursor_search(env, &cursor, &item);) {
        answer = ges_truth_of(item) == GES_TRUTH_TRUE;
        ges_release(env->heap, item);
    }
    ges_release(env->heap, items);
    return ges_of_boolean(answer);
}
