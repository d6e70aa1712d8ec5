// Takes, drops, sorts and reversals: the operations after which a range is still a range.
#include "vm/collection/collection.h"
#include "vm/collection/sort.h"

#include <math.h>

static bool descends(ges_value sequence) {
    switch (ges_form_of(sequence)) {
    case GES_FORM_INTEGER_RANGE: return ((const ges_integer_range *)sequence.as.object)->step < 0;
    case GES_FORM_FLOAT_RANGE: return ((const ges_float_range *)sequence.as.object)->step < 0;
    default: return sequence.header == GES_FORM_DICE;
    }
}

/// The range between two terms of another, with its step times `stride`. Nothing if that step does not exist.
static ges_value range_between(ges_heap *heap, ges_value range, ges_value from, ges_value to, int stride) {
    if (range.header == GES_FORM_FLOAT_RANGE) {
        double step = ((const ges_float_range *)range.as.object)->step;
        return ges_of_float_range(heap, ges_real_of(from), ges_real_of(to), step * stride);
    }
    int64_t step;
    return ges_multiply_exact(((const ges_integer_range *)range.as.object)->step, stride, &step)
               ? ges_of_integer_range(heap, from.as.integer, to.as.integer, step)
               : GES_NOTHING;
}

/// The value of the lowest bit that is set in a finite number, or infinity for zero.
static double lowest_bit(double real) {
    uint64_t bits = ges_binary64_bits(fabs(real));
    if (bits == 0) {
        return INFINITY;
    }
    return bits << 12 == 0 ? fabs(real) : fabs(real) - ges_binary64_from_bits(bits & (bits - 1));
}

/// Whether no term of a range is rounded or clamped, so that a range from any of them gives the same ones.
static bool has_exact_terms(const ges_float_range *range) {
    double from_bit = lowest_bit(range->from);
    double step_bit = lowest_bit(range->step);
    double bound = (from_bit < step_bit ? from_bit : step_bit) * 0x1p53;
    double span = (double)(range->length - 1) * range->step;
    double last = range->from + span;
    return fabs(range->from) < bound && fabs(last) < bound && fabs(span) < bound &&
           (range->step > 0 ? last <= range->to : last >= range->to);
}

static ges_value range_part(ges_env *env, ges_value range, int64_t start, int64_t count, bool reversed) {
    ges_heap *heap = env->heap;
    if (count == 0) {
        return ges_of_integer_range(heap, 0, 0, 0);
    }
    int stride = reversed ? -1 : 1;
    int64_t first = reversed ? start + count - 1 : start;
    ges_value part = range_between(heap, range, ges_range_term(range, first),
                                   ges_range_term(range, first + (count - 1) * stride), stride);
    // A prefix of a float range is computed as before, rounding and all, unless it has become an integer range.
    bool same_terms = range.header == GES_FORM_INTEGER_RANGE || has_exact_terms(range.as.object) ||
                      (start == 0 && !reversed && (part.header == GES_FORM_FLOAT_RANGE || count == 1));
    if (same_terms && ges_is_range(part) && ges_range_length(part) == count) {
        return part;
    }
    // Rounding would gain, lose or move a term, so only a list can hold the right ones.
    ges_release(heap, part);
    return ges_copy_items(heap, range, first, ges_may_expand_range(env, count) ? count : 0, stride);
}

/// `count` items of a sequence from `start`, in its own kind. Only a range can be reversed.
static ges_value part_of(ges_env *env, ges_value source, int64_t start, int64_t count, bool reversed) {
    if (ges_is_range(source)) {
        return range_part(env, source, start, count, reversed);
    }
    if (count == ges_end_of(source)) {
        return ges_retain(source);
    }
    if (source.header == GES_FORM_BYTES) {
        return ges_of_bytes(env->heap, ges_bytes_of(source)->data + start, (size_t)count);
    }
    return ges_in_kind_of(env->heap, source, ges_copy_items(env->heap, source, start, count, 1));
}

/// The first `count` items of a list once it is sorted, or Nothing if it has no order.
static ges_value sorted_front(ges_heap *heap, const ges_list *items, uint32_t count, unsigned how) {
    ges_sort_entry *order = ges_sort_keys(heap, items, how);
    ges_list *list = order != NULL ? ges_list_new(heap, count) : NULL;
    for (uint32_t index = 0; list != NULL && index < count; index++) {
        ges_list_put(list, ges_retain(items->items[ges_sorted_index(order[index])]));
    }
    ges_scratch_free(heap, order);
    return ges_of_list(list);
}

/// All the other items, in their old order.
static ges_value without_sorted_front(ges_heap *heap, const ges_list *items, uint32_t count, unsigned how) {
    ges_sort_entry *order = ges_sort_keys(heap, items, how);
    uint8_t *dropped = order != NULL ? ges_scratch_new(heap, items->count, 1) : NULL;
    ges_list *list = dropped != NULL ? ges_list_new(heap, items->count - count) : NULL;
    if (list != NULL) {
        for (uint32_t index = 0; index < items->count; index++) {
            dropped[ges_sorted_index(order[index])] = index < count;
        }
        for (uint32_t index = 0; index < items->count; index++) {
            if (!dropped[index]) {
                ges_list_put(list, ges_retain(items->items[index]));
            }
        }
    }
    ges_scratch_free(heap, dropped);
    ges_scratch_free(heap, order);
    return ges_of_list(list);
}

static ges_value slice(ges_env *env, ges_value source, ges_slice_end end, uint32_t amount, bool taking) {
    if (ges_is_iterator(source)) {
        ges_value items = ges_items_of(env, source);
        ges_value result = slice(env, items, end, amount, taking);
        ges_release(env->heap, items);
        return result;
    }
    bool by_value = end == GES_SLICE_HIGHEST || end == GES_SLICE_LOWEST;
    if (!(by_value ? ges_is_sequence(source) : ges_is_sequence_or_bytes(source))) {
        return GES_NOTHING;
    }
    int64_t length = ges_end_of(source);
    uint32_t count = amount < length ? amount : (uint32_t)length;
    if (by_value && source.header == GES_FORM_LIST) {
        unsigned how = GES_SORT_SELECTION | (end == GES_SLICE_HIGHEST ? GES_SORT_DESCENDING : GES_SORT_ASCENDING);
        return (taking ? sorted_front : without_sorted_front)(env->heap, ges_list_of(source), count, how);
    }
    // Dice and ranges are sorted already, so their extremes lie at one end.
    bool at_front = by_value ? (end == GES_SLICE_HIGHEST) == descends(source) : end == GES_SLICE_FIRST;
    if (taking) {
        return part_of(env, source, at_front ? 0 : length - count, count, by_value && !at_front);
    }
    return part_of(env, source, at_front ? count : 0, length - count, false);
}

static ges_value take_terms(ges_env *env, ges_value series, uint32_t count) {
    bool allowed = ges_may_generate(env, count) && ges_charge(env->heap, (uint64_t)count * GES_SERIES_TERM_WORK);
    ges_list *list = allowed ? ges_list_new(env->heap, count) : NULL;
    for (uint32_t index = 0; list != NULL && index < count; index++) {
        ges_list_put(list, ges_series_term(series, index));
    }
    return ges_of_list(list);
}

/// Advances an iterator no further than it must.
static ges_value take_next(ges_env *env, ges_value iterator, uint32_t count) {
    ges_value draft = GES_NOTHING;
    ges_value item;
    for (ges_cursor cursor = {iterator, 0}; ges_draft_count(draft) < count && ges_cursor_next(env, &cursor, &item);) {
        (void)ges_draft_generate(env, &draft, item);
    }
    return ges_draft_finish(env->heap, draft);
}

ges_value ges_take_slice(ges_env *env, ges_value source, ges_slice_end end, uint32_t wanted) {
    if (end == GES_SLICE_FIRST && ges_form_of(source) == GES_FORM_SERIES) {
        return take_terms(env, source, wanted);
    }
    if (end == GES_SLICE_FIRST && ges_is_iterator(source)) {
        return take_next(env, source, wanted);
    }
    return slice(env, source, end, wanted, true);
}

ges_value ges_drop_slice(ges_env *env, ges_value source, ges_slice_end end, uint32_t unwanted) {
    int64_t offset;
    if (end == GES_SLICE_FIRST && ges_form_of(source) == GES_FORM_SERIES &&
        ges_add_exact(source.as.integer, unwanted, &offset)) {
        return ges_of_series(ges_series_of(source), offset);
    }
    return slice(env, source, end, unwanted, false);
}

ges_value ges_reverse(ges_env *env, ges_value source) {
    if (ges_is_range(source)) {
        return range_part(env, source, 0, ges_range_length(source), true);
    }
    if (!ges_is_list_or_dice(source) && !ges_is_iterator(source)) {
        return GES_NOTHING;
    }
    ges_value items = ges_is_iterator(source) ? ges_items_of(env, source) : ges_retain(source);
    int64_t count = ges_end_of(items);
    ges_value result = ges_copy_items(env->heap, items, count - 1, count, -1);
    ges_release(env->heap, items);
    return result;
}

ges_value ges_sort(ges_env *env, ges_value source, bool descending) {
    if (ges_is_range(source) || source.header == GES_FORM_DICE) {
        if (descending != descends(source)) {
            return ges_reverse(env, source);
        }
        return ges_is_range(source) ? ges_retain(source) : ges_items_of(env, source);
    }
    ges_value items =
        source.header == GES_FORM_LIST || ges_is_iterator(source) ? ges_items_of(env, source) : GES_NOTHING;
    if (ges_is_nothing(items)) {
        return GES_NOTHING;
    }
    ges_value result = sorted_front(env->heap, ges_list_of(items), ges_list_of(items)->count,
                                    descending ? GES_SORT_DESCENDING : GES_SORT_ASCENDING);
    ges_release(env->heap, items);
    return result;
}
