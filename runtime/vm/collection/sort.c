// Keys of one kind are each given a 32-bit rank that never contradicts their order, and the ranks are sorted by radix.
// Only keys that the ranks cannot tell apart are compared, by a merge sort; for mixed kinds that is all of them.
#include "vm/collection/sort.h"

#include "value/keys.h"

enum {
    INSERTION_SORT_ENTRIES = 16,
    DIGIT_BITS = 8,
    RANK_BITS = 32,
    WORK_PER_KEY = 2
};

typedef enum key_kind {
    KEYS_MIXED,
    KEYS_INTEGER,
    KEYS_REAL,
    KEYS_STRING
} key_kind;

typedef struct sorter {
    ges_heap *heap;
    const ges_value *keys;
    size_t count;
    unsigned how;
    ges_sort_entry *entries;
    uint64_t *spare; ///< As many again.
    bool stopped;    ///< Two keys have no order, or the work ran out.
} sorter;

static key_kind kind_of(const ges_value *keys, size_t count) {
    uint64_t differences = 0;
    for (size_t index = 1; index < count; index++) {
        differences |= keys[index].header ^ keys[0].header;
    }
    if (differences == 0 && (ges_form_of(keys[0]) == GES_FORM_INTEGER || keys[0].header == GES_FORM_BOOLEAN)) {
        return KEYS_INTEGER;
    }
    if (differences == 0 && ges_is_string(keys[0])) {
        return KEYS_STRING;
    }
    for (size_t index = 0; index < count; index++) {
        if (!ges_is_numeric(keys[index]) || ges_unit_of(keys[index]) != ges_unit_of(keys[0])) {
            return KEYS_MIXED;
        }
    }
    return KEYS_REAL;
}

/// The number of bytes that all the strings start with.
static size_t common_prefix(sorter *sort) {
    const ges_string *first = ges_string_of(sort->keys[0]);
    size_t common = first->length;
    for (size_t index = 1; index < sort->count && common > 0; index++) {
        const ges_string *string = ges_string_of(sort->keys[index]);
        size_t bound = string->length < common ? string->length : common;
        for (common = 0; common < bound && string->bytes[common] == first->bytes[common];) {
            common++;
        }
        if (!ges_charge(sort->heap, common / 8)) {
            return 0;
        }
    }
    return common;
}

/// Eight bytes from `start`, big-endian and padded with zeros.
GES_LOCAL_INLINE uint64_t string_measure(const ges_string *string, size_t start) {
    return string->length <= GES_PREFIX_BYTES && start < GES_PREFIX_BYTES
               ? ges_string_prefix(string) << 8 * start
               : ges_text_prefix((ges_text){string->bytes + start, string->length - start});
}

GES_LOCAL_INLINE uint64_t real_measure(double real) {
    uint64_t bits = ges_binary64_bits(real);
    return (bits & GES_BINARY64_SIGN) != 0 ? ~bits : bits | GES_BINARY64_SIGN;
}

/// Fills `spare` with a 64-bit measure of each key, which rises in the order asked for.
static void measure_keys(sorter *sort, key_kind kind) {
    const ges_value *keys = sort->keys;
    uint64_t *measures = sort->spare;
    size_t count = sort->count;
    uint64_t flip = (sort->how & GES_SORT_DESCENDING) != 0 ? UINT64_MAX : 0;
    if (kind == KEYS_INTEGER) {
        for (size_t index = 0; index < count; index++) {
            measures[index] = (uint64_t)keys[index].as.integer ^ GES_BINARY64_SIGN ^ flip;
        }
    } else if (kind == KEYS_STRING) {
        size_t start = common_prefix(sort);
        for (size_t index = 0; index < count; index++) {
            measures[index] = string_measure(ges_string_of(keys[index]), start) ^ flip;
        }
    } else {
        for (size_t index = 0; index < count; index++) {
            measures[index] = kind == KEYS_REAL ? real_measure(ges_real_of(keys[index])) ^ flip : 0;
        }
    }
}

static int bit_length(uint64_t value) {
    return value != 0 ? 64 - ges_leading_zeros(value) : 0;
}

/// Makes the entries from the measures, and returns the bits that their ranks use. `*whole` says that none was lost.
static int rank_keys(sorter *sort, bool *whole) {
    const uint64_t *measures = sort->spare;
    ges_sort_entry *entries = sort->entries;
    size_t count = sort->count;
    uint64_t least = measures[0];
    uint64_t most = least;
    uint64_t varying = 0;
    for (size_t index = 1; index < count; index++) {
        least = measures[index] < least ? measures[index] : least;
        most = measures[index] > most ? measures[index] : most;
        varying |= measures[index] ^ measures[0];
    }
    int top = bit_length(most - least);
    int bottom = bit_length((varying & (0 - varying)) >> 1);
    *whole = top - bottom <= RANK_BITS;
    unsigned shift = (unsigned)(*whole ? bottom : top - RANK_BITS) % 64;
    for (size_t index = 0; index < count; index++) {
        entries[index] = (measures[index] - least) >> shift << RANK_BITS | index;
    }
    return top - (int)shift;
}

static void insertion_sort(ges_sort_entry *entries, size_t count) {
    for (size_t next = 1; next < count; next++) {
        ges_sort_entry entry = entries[next];
        size_t place = next;
        for (; place > 0 && entries[place - 1] > entry; place--) {
            entries[place] = entries[place - 1];
        }
        entries[place] = entry;
    }
}

static void radix_sort(sorter *sort, int bits) {
    size_t count = sort->count;
    int passes = (bits + DIGIT_BITS - 1) / DIGIT_BITS;
    int width = (bits + passes - 1) / passes;
    uint32_t mask = (UINT32_C(1) << width) - 1;
    ges_sort_entry *from = sort->entries;
    ges_sort_entry *to = sort->spare;
    for (int shift = RANK_BITS; shift < RANK_BITS + bits; shift += width) {
        uint32_t places[1 << DIGIT_BITS];
        memset(places, 0, (mask + 1) * sizeof places[0]);
        for (size_t index = 0; index < count; index++) {
            places[from[index] >> shift & mask]++;
        }
        for (uint32_t digit = 0, start = 0; digit <= mask; digit++) {
            uint32_t size = places[digit];
            places[digit] = start;
            start += size;
        }
        for (size_t index = 0; index < count; index++) {
            to[places[from[index] >> shift & mask]++] = from[index];
        }
        ges_sort_entry *sorted = to;
        to = from;
        from = sorted;
    }
    if (from != sort->entries) {
        memcpy(sort->entries, from, count * sizeof *from);
    }
}

/// Whether the key of a later entry must move in front of an earlier one's.
static bool overtakes(sorter *sort, ges_sort_entry later, ges_sort_entry earlier) {
    ges_value left = sort->keys[ges_sorted_index(later)];
    ges_value right = sort->keys[ges_sorted_index(earlier)];
    size_t bytes = 0;
    if (left.header == GES_FORM_BYTES ? right.header == GES_FORM_BYTES : ges_is_string(left) && ges_is_string(right)) {
        size_t other = ges_raw_bytes_of(right).length;
        bytes = ges_raw_bytes_of(left).length < other ? ges_raw_bytes_of(left).length : other;
    }
    int order = 0;
    if (sort->stopped || !ges_charge(sort->heap, ges_reach_work(sort->count) + bytes / 16)) {
        sort->stopped = true;
    } else if ((sort->how & GES_SORT_SELECTION) != 0) {
        order = ges_selection_order(left, right);
    } else {
        sort->stopped = !ges_sort_order(left, right, &order);
    }
    return (sort->how & GES_SORT_DESCENDING) != 0 ? order > 0 : order < 0;
}

static void merge(sorter *sort, ges_sort_entry *entries, size_t middle, size_t end) {
    if (!overtakes(sort, entries[middle], entries[middle - 1])) {
        return;
    }
    const ges_sort_entry *front = memcpy(sort->spare, entries, middle * sizeof *entries);
    for (size_t left = 0, right = middle; left < middle;) {
        size_t place = left + right - middle;
        entries[place] = right < end && overtakes(sort, entries[right], front[left]) ? entries[right++] : front[left++];
    }
}

static void merge_sort(sorter *sort, ges_sort_entry *entries, size_t count) {
    for (size_t width = 1; width < count && !sort->stopped; width *= 2) {
        for (size_t start = 0; start + width < count; start += 2 * width) {
            merge(sort, entries + start, width, count - start < 2 * width ? count - start : 2 * width);
        }
    }
}

static void break_ties(sorter *sort) {
    ges_sort_entry *entries = sort->entries;
    for (size_t start = 0, end = 1; start < sort->count; start = end++) {
        while (end < sort->count && (entries[end] ^ entries[start]) >> RANK_BITS == 0) {
            end++;
        }
        merge_sort(sort, entries + start, end - start);
    }
}

ges_sort_entry *ges_sort_keys(ges_heap *heap, const ges_list *keys, unsigned how) {
    size_t count = keys->count;
    ges_sort_entry *entries =
        ges_charge(heap, (uint64_t)count * WORK_PER_KEY) ? ges_scratch_new(heap, count, 2 * sizeof *entries) : NULL;
    if (entries == NULL || count == 0) {
        return entries;
    }
    sorter sort = {heap, keys->items, count, how, entries, entries + count, false};
    key_kind kind = count > 1 ? kind_of(keys->items, count) : KEYS_MIXED;
    if (kind == KEYS_STRING) {
        sort.stopped = !ges_charge(heap, count * ges_reach_work(count));
        kind = sort.stopped ? KEYS_MIXED : kind;
    }
    measure_keys(&sort, kind);
    bool whole;
    int bits = rank_keys(&sort, &whole);
    if (count <= INSERTION_SORT_ENTRIES) {
        insertion_sort(entries, count);
    } else if (bits > 0) {
        radix_sort(&sort, bits);
    }
    if (kind != KEYS_INTEGER || !whole) {
        break_ties(&sort);
    }
    if (sort.stopped || ges_failed(heap)) {
        ges_scratch_free(heap, entries);
        return NULL;
    }
    return entries;
}
