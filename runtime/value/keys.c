// A stable merge sort of keys, which is n log n whatever a script chooses, and a binary search.
#include "value/keys.h"

extern inline bool ges_key_repeats(const ges_key *keys, size_t index);
extern inline uint64_t ges_sort_work(uint64_t count, uint64_t units);

enum {
    RUN_LENGTH = 4 ///< Runs this long are sorted by insertion, then merged.
};

GES_LOCAL_INLINE bool precedes(const ges_key *left, const ges_key *right) {
    if (GES_UNLIKELY(left->prefix == right->prefix)) {
        return ges_order_after_prefix(ges_key_text(left), ges_key_text(right)) < 0;
    }
    return left->prefix < right->prefix;
}

static void sort_by_insertion(ges_key *keys, size_t count) {
    for (size_t next = 1; next < count; next++) {
        ges_key key = keys[next];
        size_t place = next;
        for (; place != 0 && precedes(&key, &keys[place - 1]); place--) {
            keys[place] = keys[place - 1];
        }
        keys[place] = key;
    }
}

/// Merges the sorted runs before and after `middle`. Which run goes next cannot be predicted, so it is not a branch.
static void merge(const ges_key *left, const ges_key *middle, const ges_key *end, ges_key *out) {
    const ges_key *right = middle;
    if (right != end && precedes(right, right - 1)) {
        while (left != middle && right != end) {
            size_t take_right = precedes(right, left);
            *out++ = *(take_right ? right : left);
            right += take_right;
            left += 1 - take_right;
        }
    }
    while (left != middle) {
        *out++ = *left++;
    }
    while (right != end) {
        *out++ = *right++;
    }
}

void ges_keys_sort(ges_key *keys, size_t count) {
    for (size_t start = 0; start < count; start += RUN_LENGTH) {
        sort_by_insertion(keys + start, GES_SMALLER(RUN_LENGTH, count - start));
    }
    ges_key *from = keys;
    ges_key *to = keys + count;
    for (size_t width = RUN_LENGTH; width < count; width *= 2) {
        for (size_t start = 0; start < count; start += 2 * width) {
            merge(from + start, from + GES_SMALLER(start + width, count), from + GES_SMALLER(start + 2 * width, count),
                  to + start);
        }
        ges_key *merged = to;
        to = from;
        from = merged;
    }
    if (from != keys) {
        memcpy(keys, from, count * sizeof *keys);
    }
}

const ges_key *ges_keys_repeated(const ges_key *keys, size_t count) {
    for (size_t index = 1; index < count; index++) {
        if (ges_key_repeats(keys, index)) {
            return &keys[index];
        }
    }
    return NULL;
}

const ges_key *ges_keys_find(const ges_key *keys, size_t count, ges_text text) {
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        int order = ges_text_compare(ges_key_text(&keys[middle]), text);
        if (order == 0) {
            return &keys[middle];
        }
        if (order < 0) {
            low = middle + 1;
        } else {
            count = middle;
        }
    }
    return NULL;
}

ges_key *ges_keys_new(ges_heap *heap, ges_key_room *room, size_t count) {
    bool few = count <= GES_COUNT_OF(room->few) / 2;
    room->scratch = few ? NULL : ges_scratch_new(heap, count, 2 * sizeof(ges_key));
    return few ? room->few : room->scratch;
}

const ges_key *ges_keys_of_strings(ges_heap *heap, ges_key_room *room, const ges_value *strings, size_t count) {
    ges_key *keys = ges_keys_new(heap, room, count);
    if (keys == NULL) {
        return NULL;
    }
    uint64_t bytes = 0;
    for (size_t index = 0; index < count; index++) {
        const ges_string *string = ges_string_of(strings[index]);
        keys[index] = (ges_key){ges_string_prefix(string), {string->bytes}, string->length, (uint32_t)index};
        bytes += string->length;
    }
    if (!ges_charge(heap, ges_sort_work(count, count + bytes / 16))) {
        return NULL;
    }
    ges_keys_sort(keys, count);
    return keys;
}
