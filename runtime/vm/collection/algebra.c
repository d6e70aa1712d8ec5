// The operators on lists and dice, which are multisets: `+`, `-`, `*`, `|` and `&`, and `:distinct`. Also `+` of Bytes.
#include "vm/collection/collection.h"
#include "vm/collection/key_set.h"

static ges_value joined(ges_heap *heap, const ges_value *front, size_t front_count, const ges_value *back,
                        size_t back_count) {
    ges_list *list = ges_list_new(heap, (uint64_t)front_count + back_count);
    if (list != NULL) {
        ges_list_put_all(list, front, front_count);
        ges_list_put_all(list, back, back_count);
    }
    return ges_of_list(list);
}

/// The left items that the right ones can be paired with, or else those that remain. Earlier ones pair first.
static ges_value paired(ges_heap *heap, const ges_list *left, const ges_list *right, bool keep_paired) {
    ges_value draft = GES_NOTHING;
    ges_tally tally;
    if (ges_tally_items(heap, right, &tally)) {
        for (uint32_t index = 0; index < left->count && !ges_failed(heap); index++) {
            if (ges_tally_take(heap, &tally, left->items[index]) == keep_paired) {
                (void)ges_draft_add(heap, &draft, ges_retain(left->items[index]));
            }
        }
    }
    ges_tally_free(heap, &tally);
    return ges_draft_finish(heap, draft);
}

/// `|`, `&` or `-`, named by its iterator mode, of two operands that are each a list or dice.
static ges_value combine_items(ges_env *env, unsigned mode, ges_value left, ges_value right) {
    ges_heap *heap = env->heap;
    ges_value left_items = ges_items_of(env, left);
    ges_value right_items = ges_items_of(env, right);
    ges_value result = GES_NOTHING;
    if (!ges_failed(heap)) {
        const ges_list *front = ges_list_of(left_items);
        const ges_list *back = ges_list_of(right_items);
        result = mode == GES_ITERATOR_UNION ? joined(heap, front->items, front->count, back->items, back->count)
                                            : paired(heap, front, back, mode == GES_ITERATOR_INTERSECT);
    }
    ges_release(heap, left_items);
    ges_release(heap, right_items);
    return right.header == GES_FORM_DICE ? ges_in_kind_of(heap, left, result) : result;
}

static ges_value combine(ges_env *env, unsigned mode, ges_value left, ges_value right) {
    if (ges_form_of(left) == GES_FORM_MAP) {
        return ges_combine_map(env->heap, mode, ges_retain(left), right);
    }
    return ges_is_list_or_dice(left) && ges_is_list_or_dice(right) ? combine_items(env, mode, left, right)
                                                                   : GES_NOTHING;
}

ges_value ges_union(ges_env *env, ges_value left, ges_value right) {
    return combine(env, GES_ITERATOR_UNION, left, right);
}

ges_value ges_intersect(ges_env *env, ges_value left, ges_value right) {
    return combine(env, GES_ITERATOR_INTERSECT, left, right);
}

/// A list or dice with one more item.
static ges_value with_item(ges_env *env, ges_value source, ges_value item, bool in_front) {
    if (ges_is_nothing(item) || GES_IS_PRIVATE_FORM(ges_form_of(item)) ||
        (source.header == GES_FORM_DICE && !ges_is_roll(item))) {
        return GES_NOTHING;
    }
    ges_value items = ges_items_of(env, source);
    if (ges_is_nothing(items)) {
        return GES_NOTHING;
    }
    const ges_list *list = ges_list_of(items);
    ges_value result = in_front ? joined(env->heap, &item, 1, list->items, list->count)
                                : joined(env->heap, list->items, list->count, &item, 1);
    ges_release(env->heap, items);
    return ges_in_kind_of(env->heap, source, result);
}

/// A list or dice without the first item that equals `item`.
static ges_value without_item(ges_env *env, ges_value source, ges_value item) {
    bool valid = source.header == GES_FORM_DICE ? ges_is_roll(item) : ges_form_of(item) != GES_FORM_MAP;
    ges_value items = valid ? ges_items_of(env, source) : GES_NOTHING;
    if (ges_is_nothing(items)) {
        return GES_NOTHING;
    }
    ges_heap *heap = env->heap;
    const ges_list *list = ges_list_of(items);
    int64_t index = ges_find_item(heap, list->items, list->count, item);
    ges_value result = ges_retain(source);
    if (index >= 0) {
        size_t after = (size_t)index + 1;
        ges_release(heap, result);
        result = ges_in_kind_of(heap, source,
                                joined(heap, list->items, after - 1, list->items + after, list->count - after));
    }
    ges_release(heap, items);
    return result;
}

static ges_value joined_bytes(ges_heap *heap, const ges_bytes *front, const ges_bytes *back) {
    ges_bytes *bytes = ges_bytes_new(heap, (uint64_t)front->count + back->count);
    if (bytes != NULL) {
        memcpy(bytes->data, front->data, front->count);
        memcpy(bytes->data + front->count, back->data, back->count);
    }
    return ges_of_object(GES_FORM_BYTES, bytes);
}

bool ges_collection_add(ges_env *env, ges_value left, ges_value right, ges_value *result) {
    if (left.header == GES_FORM_BYTES && right.header == GES_FORM_BYTES) {
        *result = joined_bytes(env->heap, ges_bytes_of(left), ges_bytes_of(right));
        return true;
    }
    if (!ges_is_list_or_dice(left) && !ges_is_list_or_dice(right)) {
        return false;
    }
    bool appending = left.header == GES_FORM_LIST || (left.header == GES_FORM_DICE && right.header != GES_FORM_LIST);
    *result = ges_unless_failed(env->heap,
                                appending ? with_item(env, left, right, false) : with_item(env, right, left, true));
    return true;
}

bool ges_collection_subtract(ges_env *env, ges_value left, ges_value right, ges_value *result) {
    if (!ges_is_list_or_dice(left) && ges_form_of(left) != GES_FORM_MAP) {
        return false;
    }
    bool single = ges_is_list_or_dice(left) && !ges_is_list_or_dice(right);
    *result = ges_unless_failed(env->heap, single ? without_item(env, left, right)
                                                  : combine(env, GES_ITERATOR_DIFFERENCE, left, right));
    return true;
}

bool ges_collection_multiply(ges_env *env, ges_value left, ges_value right, ges_value *result) {
    if (left.header != GES_FORM_LIST || right.header != GES_FORM_LIST) {
        return false;
    }
    *result = ges_unless_failed(env->heap, ges_cartesian(env, left, right));
    return true;
}

ges_value ges_cartesian(ges_env *env, ges_value left, ges_value right) {
    if (left.header != GES_FORM_LIST || right.header != GES_FORM_LIST) {
        return GES_NOTHING;
    }
    const ges_list *outer = ges_list_of(left);
    const ges_list *inner = ges_list_of(right);
    uint64_t count = (uint64_t)outer->count * inner->count;
    // Each pair is a generated collection too.
    bool allowed = ges_may_generate(env, count == 1 ? 2 : count) && ges_charge(env->heap, count * GES_OBJECT_WORK);
    ges_list *pairs = allowed ? ges_list_new(env->heap, count) : NULL;
    for (uint32_t index = 0; pairs != NULL && index < count && !ges_failed(env->heap); index++) {
        ges_list_put(pairs,
                     joined(env->heap, &outer->items[index / inner->count], 1, &inner->items[index % inner->count], 1));
    }
    return ges_of_list(pairs);
}

ges_value ges_distinct(ges_env *env, ges_value source) {
    bool generated = ges_is_iterator(source);
    if (!generated && !ges_is_list_or_dice(source)) {
        return GES_NOTHING;
    }
    ges_heap *heap = env->heap;
    ges_key_set set = {GES_NOTHING, GES_NOTHING};
    ges_value item;
    for (ges_cursor cursor = {source, 0}; ges_cursor_next(env, &cursor, &item);) {
        int32_t number = ges_key_set_add(heap, &set, item);
        ges_release(heap, item);
        if (generated && number >= 0) {
            (void)ges_may_generate(env, (uint64_t)number + 1);
        }
    }
    ges_release(heap, set.table);
    return ges_in_kind_of(heap, source, ges_draft_finish(heap, set.keys));
}
