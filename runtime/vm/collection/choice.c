// Random and weighted choice, and shuffling. The draws and their bounds are part of the language: a seed must give the
// same result in every implementation.
#include "random/random.h"
#include "vm/collection/collection.h"

#include <float.h>

/// An owned sequence to choose from by position, or Nothing.
static ges_value candidates_of(ges_env *env, ges_value source) {
    if (ges_is_iterator(source)) {
        return ges_items_of(env, source);
    }
    return ges_is_sequence(source) ? ges_retain(source) : GES_NOTHING;
}

ges_value ges_one_random(ges_env *env, ges_value source) {
    ges_value candidates = candidates_of(env, source);
    int64_t length = ges_end_of(candidates);
    ges_value chosen =
        length > 0 ? ges_retain(ges_item_at(candidates, ges_random_integer(env->random, 0, length - 1))) : GES_NOTHING;
    ges_release(env->heap, candidates);
    return chosen;
}

/// Takes the position that is `rank` among those still free. `taken` stays ascending, and a range is never expanded.
static int64_t take_position(ges_heap *heap, int64_t *taken, uint32_t count, int64_t rank) {
    uint32_t below = 0;
    for (uint32_t above = count; below < above;) {
        uint32_t middle = (below + above) / 2;
        if (taken[middle] - middle <= rank) {
            below = middle + 1;
        } else {
            above = middle;
        }
    }
    // Moving a block is far cheaper than visiting as many values.
    (void)ges_charge(heap, 1 + (count - below) / 64);
    memmove(taken + below + 1, taken + below, (count - below) * sizeof *taken);
    taken[below] = rank + below;
    return taken[below];
}

ges_value ges_take_random(ges_env *env, ges_value source, uint32_t wanted) {
    ges_heap *heap = env->heap;
    ges_value candidates = candidates_of(env, source);
    if (ges_is_nothing(candidates)) {
        return GES_NOTHING;
    }
    int64_t length = ges_end_of(candidates);
    uint32_t count = wanted < length ? wanted : (uint32_t)length;
    int64_t *taken = ges_scratch_new(heap, count, sizeof *taken);
    ges_list *chosen = taken != NULL ? ges_list_new(heap, count) : NULL;
    for (uint32_t index = 0; index < count && chosen != NULL && !ges_failed(heap); index++) {
        int64_t rank = ges_random_integer(env->random, 0, length - 1 - index);
        ges_list_put(chosen, ges_retain(ges_item_at(candidates, take_position(heap, taken, index, rank))));
    }
    ges_scratch_free(heap, taken);
    ges_release(heap, candidates);
    return ges_in_kind_of(heap, source, ges_of_list(chosen));
}

/// Draws an index in proportion to its weight, and zeroes that weight. At least one is positive.
static uint32_t draw_weighted(ges_random *random, double *weights, uint32_t count) {
    double total = 0;
    for (uint32_t index = 0; index < count; index++) {
        total += weights[index];
    }
    double threshold = ges_random_real(random, 0, total);
    double reached = 0;
    uint32_t chosen = 0;
    for (uint32_t index = 0; index < count && !(threshold < reached); index++) {
        reached += weights[index];
        chosen = weights[index] > 0 ? index : chosen;
    }
    weights[chosen] = 0;
    return chosen;
}

ges_value ges_take_weighted(ges_env *env, ges_value items, ges_value weights, uint32_t wanted) {
    if (items.header != GES_FORM_LIST || weights.header != GES_FORM_LIST) {
        return GES_NOTHING;
    }
    ges_heap *heap = env->heap;
    const ges_list *given = ges_list_of(weights);
    uint32_t length = given->count < ges_list_of(items)->count ? given->count : ges_list_of(items)->count;
    double *usable = ges_scratch_new(heap, length, sizeof *usable);
    if (usable == NULL) {
        return GES_NOTHING;
    }
    uint32_t count = 0;
    for (uint32_t index = 0; index < length; index++) {
        double weight = ges_is_numeric(given->items[index]) ? ges_real_of(given->items[index]) : 0;
        usable[index] = weight > 0 && weight <= DBL_MAX ? weight : 0;
        count += usable[index] > 0 && count < wanted;
    }
    ges_list *chosen = ges_list_new(heap, count);
    while (chosen != NULL && chosen->count < count && ges_charge(heap, 1 + length / 8)) {
        ges_list_put(chosen, ges_retain(ges_list_of(items)->items[draw_weighted(env->random, usable, length)]));
    }
    ges_scratch_free(heap, usable);
    return ges_of_list(chosen);
}

ges_value ges_one_weighted(ges_env *env, ges_value items, ges_value weights) {
    ges_value chosen = ges_take_weighted(env, items, weights, 1);
    ges_value item = ges_first(env, chosen);
    ges_release(env->heap, chosen);
    return item;
}

ges_value ges_shuffle(ges_env *env, ges_value source) {
    ges_value candidates = candidates_of(env, source);
    if (ges_is_nothing(candidates)) {
        return GES_NOTHING;
    }
    int64_t length = ges_end_of(candidates);
    if (ges_is_range(candidates) && !ges_may_expand_range(env, length)) {
        length = 0;
    }
    ges_value shuffled = ges_copy_items(env->heap, candidates, 0, length, 1);
    ges_release(env->heap, candidates);
    if (!ges_is_nothing(shuffled) && ges_charge(env->heap, (uint64_t)length)) {
        ges_value *items = ges_list_of(shuffled)->items;
        for (int64_t last = length - 1; last > 0; last--) {
            int64_t other = ges_random_integer(env->random, 0, last);
            ges_value item = items[other];
            items[other] = items[last];
            items[last] = item;
        }
    }
    return shuffled;
}
