// `in`, `:contains`, `starts with` and `ends with`.
#include "value/external.h"
#include "value/keys.h"
#include "value/table.h"
#include "vm/collection/collection.h"
#include "vm/collection/key_set.h"

static GES_NOINLINE int64_t find_equal(ges_heap *heap, const ges_value *values, size_t count, ges_value item) {
    size_t index = 0;
    uint32_t reach = ges_reach_work(count);
    while (index < count && !ges_failed(heap) && ges_charge(heap, reach) && !ges_equal(heap, item, values[index])) {
        index++;
    }
    return index < count && !ges_failed(heap) ? (int64_t)index : -1;
}

int64_t ges_find_item(ges_heap *heap, const ges_value *values, size_t count, ges_value item) {
    size_t index = 0;
    if (ges_is_number(item)) {
        while (index < count && (values[index].as.integer != item.as.integer || values[index].header != item.header)) {
            index++;
        }
    } else if (ges_is_string(item) && ges_string_of(item)->length <= 2 * GES_PREFIX_BYTES) {
        // Each text is read, so a long list is paid for first.
        if (GES_UNLIKELY(ges_reach_work(count) > 1)) {
            return find_equal(heap, values, count, item);
        }
        const ges_string *name = ges_string_of(item);
        for (; index < count; index++) {
            const ges_string *other = values[index].as.object;
            if (values[index].header == item.header && GES_UNLIKELY(other->bytes[0] == name->bytes[0]) &&
                ges_are_same_name(other, name)) {
                break;
            }
        }
    } else {
        return find_equal(heap, values, count, item);
    }
    return ges_charge(heap, index) && index < count && !ges_failed(heap) ? (int64_t)index : -1;
}

static GES_COLD bool has_item(ges_env *env, ges_value source, ges_value needle) {
    bool found = false;
    ges_value item;
    for (ges_cursor cursor = {source, 0}; !found && ges_cursor_next(env, &cursor, &item);) {
        found = ges_same_item(env->heap, needle, item);
        ges_release(env->heap, item);
    }
    return found;
}

static bool has_field(ges_heap *heap, const ges_type *type, ges_value name) {
    return ges_charge(heap, type->definition.field_count) && ges_type_find_field(type, ges_text_of(name)) >= 0;
}

static GES_NOINLINE bool other_holds(ges_env *env, ges_value container, ges_value needle) {
    ges_heap *heap = env->heap;
    if (ges_is_string(container)) {
        return false;
    }
    if (ges_is_map(container)) {
        return ges_is_string(needle) && ges_charge_name(heap, ges_text_of(needle)) &&
               ges_map_search(container, ges_string_of(needle)) != NULL;
    }
    if (ges_is_external(container)) {
        return ges_is_string(needle) && has_field(heap, ges_type_of(container), needle);
    }
    if (ges_is_range(container)) {
        // The terms of a float range are found by bisection.
        return (needle.header == GES_FORM_INTEGER || needle.header == GES_FORM_FLOAT) &&
               ges_charge(heap, container.header == GES_FORM_FLOAT_RANGE ? 16 : 0) &&
               ges_range_contains(container, needle);
    }
    if (container.header == GES_FORM_BYTES) {
        const ges_bytes *bytes = ges_bytes_of(container);
        return ges_is_byte(needle) && ges_charge_bytes(heap, bytes->count) &&
               memchr(bytes->data, (int)needle.as.integer, bytes->count) != NULL;
    }
    return has_item(env, container, needle);
}

// Nothing is needed after any of its calls, so it saves no machine registers.
GES_LOCAL_INLINE bool holds(ges_env *env, ges_value container, ges_value needle) {
    if (container.header == GES_FORM_LIST) {
        return ges_find_item(env->heap, ges_list_of(container)->items, ges_list_of(container)->count, needle) >= 0;
    }
    if (ges_is_string(needle)) {
        if (ges_is_map(container) && ges_string_of(needle)->length < GES_FREE_NAME_BYTES) {
            return ges_map_search(container, ges_string_of(needle)) != NULL;
        }
        if (ges_is_string(container)) {
            return ges_search_text(env->heap, ges_text_of(container), ges_text_of(needle)) != NULL;
        }
    }
    return other_holds(env, container, needle);
}

GES_NOINLINE ges_value ges_contains(ges_env *env, ges_value needle, ges_value container) {
    return ges_is_nothing(container) ? GES_NOTHING : ges_of_boolean(holds(env, container, needle));
}

static GES_COLD void add_all(ges_env *env, ges_key_set *set, ges_value source) {
    ges_value item;
    for (ges_cursor cursor = {source, 0}; ges_cursor_search(env, &cursor, &item);) {
        (void)ges_key_set_add(env->heap, set, item);
        ges_release(env->heap, item);
    }
}

/// Looks for each needle in turn, in a set of the container's items if scanning them every time would be slow.
static bool look_up_needles(ges_env *env, ges_value needles, ges_value container, bool all) {
    ges_key_set set = {GES_NOTHING, GES_NOTHING};
    bool hashed = (ges_is_list_or_dice(container) || container.header == GES_FORM_BYTES) &&
                  ges_end_of(container) > GES_SCANNED_KEYS &&
                  (ges_is_iterator(needles) || ges_end_of(needles) > GES_SCANNED_KEYS);
    if (hashed) {
        add_all(env, &set, container);
    }
    bool answer = all;
    ges_value needle;
    for (ges_cursor cursor = {needles, 0}; answer == all && ges_cursor_search(env, &cursor, &needle);) {
        answer = hashed ? ges_key_set_find(env->heap, &set, needle) >= 0
                        : ges_contains(env, needle, container).as.integer != 0;
        ges_release(env->heap, needle);
    }
    ges_key_set_clear(env->heap, &set);
    return answer;
}

/// An iterator can be read only once, so its items are looked for among the needles, until the answer is known.
static GES_COLD bool watch_for_needles(ges_env *env, ges_value needles, ges_value iterator, bool all) {
    ges_heap *heap = env->heap;
    ges_key_set set = {GES_NOTHING, GES_NOTHING};
    add_all(env, &set, needles);
    uint32_t count = ges_draft_count(set.keys);
    uint32_t missing = all ? count : 1;
    uint8_t *seen = count > 0 ? ges_scratch_new(heap, count, 1) : NULL;
    if (seen != NULL) {
        memset(seen, 0, count);
        ges_value item;
        for (ges_cursor cursor = {iterator, 0}; missing > 0 && ges_cursor_next(env, &cursor, &item);) {
            int32_t number = ges_key_set_find(heap, &set, item);
            if (number >= 0 && !seen[number]) {
                seen[number] = true;
                missing--;
            }
            ges_release(heap, item);
        }
    }
    ges_scratch_free(heap, seen);
    ges_key_set_clear(heap, &set);
    return missing == 0;
}

ges_value ges_contains_many(ges_env *env, ges_value needles, ges_value container, bool all) {
    if (ges_is_nothing(container)) {
        return GES_NOTHING;
    }
    if (!ges_is_sequence_or_bytes(needles) && !ges_is_string(needles) && !ges_is_iterator(needles)) {
        return ges_of_boolean(all);
    }
    return ges_of_boolean(
        (ges_is_iterator(container) ? watch_for_needles : look_up_needles)(env, needles, container, all));
}

GES_COLD ges_value ges_contains_value(ges_env *env, ges_value needle, ges_value container) {
    if (!ges_is_map(container) && !ges_is_external(container) && !ges_is_spatial(container)) {
        return ges_is_nothing(container) ? GES_NOTHING : ges_of_boolean(false);
    }
    ges_value values = ges_iterable_of(env->heap, container);
    bool found = has_item(env, values, needle);
    ges_release(env->heap, values);
    return ges_of_boolean(found);
}

/// Whether the terms of an integer range are those at one end of another, which is at least as long.
static bool shares_terms(ges_value whole, ges_value part, bool at_end) {
    const ges_integer_range *outer = whole.as.object;
    const ges_integer_range *inner = part.as.object;
    return inner->length == 0 ||
           (ges_range_term(whole, at_end ? outer->length - inner->length : 0).as.integer == inner->from &&
            (inner->length == 1 || inner->step == outer->step));
}

ges_value ges_has_boundary(ges_env *env, ges_value whole, ges_value part, bool at_end) {
    if (ges_is_nothing(whole)) {
        return GES_NOTHING;
    }
    bool textual = ges_is_string(whole) && ges_is_string(part);
    int64_t length = ges_end_of(part);
    int64_t excess = ges_end_of(whole) - length;
    if (excess < 0 || !(textual || (ges_is_sequence(whole) && ges_is_sequence(part)))) {
        return ges_of_boolean(false);
    }
    int64_t start = at_end ? excess : 0;
    if (textual) {
        return ges_of_boolean(ges_charge_bytes(env->heap, (uint64_t)length) &&
                              memcmp(ges_text_of(whole).data + start, ges_text_of(part).data, (size_t)length) == 0);
    }
    if (whole.header == GES_FORM_INTEGER_RANGE && part.header == GES_FORM_INTEGER_RANGE) {
        return ges_of_boolean(shares_terms(whole, part, at_end));
    }
    bool loops = ges_is_range(whole) && ges_is_range(part);
    int64_t matched = 0;
    while (matched < length && ges_charge_visit(env->heap) && (!loops || ges_charge_loop(env)) &&
           ges_same_item(env->heap, ges_item_at(whole, start + matched), ges_item_at(part, matched))) {
        matched++;
    }
    return ges_of_boolean(matched == length);
}
