// Dice and card patterns. Each finder gives a list of the items that make its pattern, or Nothing.
#include "vm/collection/collection.h"
#include "vm/collection/key_set.h"

/// Equal items cannot be told apart, so a group is its first item several times.
static void put_group(ges_list *list, ges_value item, uint32_t count) {
    for (uint32_t index = 0; list != NULL && index < count; index++) {
        ges_list_put(list, ges_retain(item));
    }
}

static ges_value group_of(ges_heap *heap, ges_value item, uint32_t count) {
    ges_list *list = ges_list_new(heap, count);
    put_group(list, item, count);
    return ges_of_list(list);
}

static ges_value find_face(ges_heap *heap, const ges_list *items, ges_value face, uint32_t wanted) {
    uint32_t after = 0;
    for (uint32_t found = 0; found < wanted; found++) {
        int64_t offset = ges_find_item(heap, items->items + after, items->count - after, face);
        if (offset < 0 || !ges_charge(heap, 1)) {
            return GES_NOTHING;
        }
        after += (uint32_t)offset + 1;
    }
    return group_of(heap, after > 0 ? items->items[after - 1] : GES_NOTHING, wanted);
}

static ges_value find_kind(ges_heap *heap, const ges_tally *tally, uint32_t wanted) {
    for (uint32_t number = 0; number < ges_draft_count(tally->set.keys); number++) {
        if (tally->counts[number] >= wanted) {
            return group_of(heap, ges_item_at(tally->set.keys, number), wanted);
        }
    }
    return GES_NOTHING;
}

static ges_value find_full_house(ges_heap *heap, const ges_tally *tally) {
    if (ges_draft_count(tally->set.keys) != 2) {
        return GES_NOTHING;
    }
    int triple = tally->counts[0] == 3 ? 0 : 1;
    ges_list *list = tally->counts[triple] == 3 && tally->counts[1 - triple] == 2 ? ges_list_new(heap, 5) : NULL;
    put_group(list, ges_item_at(tally->set.keys, triple), 3);
    put_group(list, ges_item_at(tally->set.keys, 1 - triple), 2);
    return ges_of_list(list);
}

static bool integer_of(ges_value value, int64_t *integer) {
    if (ges_is_exact(value)) {
        *integer = ges_exact_of(value);
        return true;
    }
    return ges_is_numeric(value) && ges_is_whole(value.as.real, integer);
}

/// The first item for each integer, in their own order, if the integers leave no gap.
static ges_value find_straight(ges_heap *heap, const ges_list *items) {
    if (items->count == 0 || !ges_charge(heap, items->count)) {
        return GES_NOTHING;
    }
    int64_t least = INT64_MAX;
    int64_t most = INT64_MIN;
    int64_t integer = 0;
    for (uint32_t index = 0; index < items->count; index++) {
        if (!integer_of(items->items[index], &integer)) {
            return GES_NOTHING;
        }
        least = integer < least ? integer : least;
        most = integer > most ? integer : most;
    }
    uint64_t span = (uint64_t)most - (uint64_t)least;
    uint8_t *seen = span < items->count ? ges_scratch_new(heap, span + 1, 1) : NULL;
    ges_list *list = seen != NULL ? ges_list_new(heap, span + 1) : NULL;
    if (list != NULL) {
        memset(seen, 0, (size_t)span + 1);
        for (uint32_t index = 0; index < items->count; index++) {
            if (integer_of(items->items[index], &integer) && !seen[integer - least]) {
                seen[integer - least] = true;
                ges_list_put(list, ges_retain(items->items[index]));
            }
        }
        if (list->count <= span) {
            ges_release(heap, ges_of_list(list));
            list = NULL;
        }
    }
    ges_scratch_free(heap, seen);
    return ges_of_list(list);
}

static ges_value find_pattern(ges_env *env, const ges_value *operands, unsigned pattern, uint32_t wanted) {
    ges_heap *heap = env->heap;
    ges_value items =
        ges_is_list_or_dice(operands[0]) || ges_is_iterator(operands[0]) ? ges_items_of(env, operands[0]) : GES_NOTHING;
    if (ges_is_nothing(items)) {
        return GES_NOTHING;
    }
    ges_value found = GES_NOTHING;
    if (pattern == GES_PATTERN_COUNT_FACE) {
        found = find_face(heap, ges_list_of(items), operands[1], wanted);
    } else if (pattern == GES_PATTERN_STRAIGHT) {
        found = find_straight(heap, ges_list_of(items));
    } else {
        ges_tally tally;
        if (ges_tally_items(heap, ges_list_of(items), &tally)) {
            found = pattern == GES_PATTERN_FULL_HOUSE ? find_full_house(heap, &tally) : find_kind(heap, &tally, wanted);
        }
        ges_tally_free(heap, &tally);
    }
    ges_release(heap, items);
    return found;
}

ges_value ges_take_pattern(ges_env *env, const ges_value *operands, unsigned pattern, uint32_t wanted) {
    return ges_in_kind_of(env->heap, operands[0], find_pattern(env, operands, pattern, wanted));
}

ges_value ges_has_pattern(ges_env *env, const ges_value *operands, unsigned pattern, uint32_t wanted) {
    ges_value found = find_pattern(env, operands, pattern, wanted);
    ges_release(env->heap, found);
    return ges_of_boolean(!ges_is_nothing(found));
}
