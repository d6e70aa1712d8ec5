// Finds and adds the keys of a key set, and grows its index.
#include "vm/collection/key_set.h"

#include "base/hash.h"
#include "vm/collection/collection.h"

enum {
    FIRST_TABLE_SLOTS = 64,
    LARGE_TABLE_SLOTS = 4096,
    LARGEST_CACHED_SLOTS = 1 << 18
};

typedef struct table_slot {
    uint32_t hash;
    uint32_t ordinal; ///< The key's number plus one, or 0 in a free slot.
} table_slot;

/// Open addressing with linear probing, at most half full.
typedef struct key_table {
    ges_object object;
    uint32_t mask;
    table_slot slots[];
} key_table;

GES_LOCAL_INLINE uint32_t hash_of(ges_heap *heap, ges_value key) {
    if (ges_is_string(key)) {
        const ges_string *string = ges_string_of(key);
        (void)ges_charge_bytes(heap, string->length);
        return string->hash != 0 ? string->hash : ges_string_hash(string);
    }
    return (uint32_t)(ges_is_number(key) ? ges_hash_word(key.header, (uint64_t)key.as.integer) : ges_hash(heap, key));
}

GES_LOCAL_INLINE bool same_key(ges_heap *heap, ges_value left, ges_value right) {
    if (ges_is_string(left)) {
        return left.header == right.header && ges_string_of(left)->length == ges_string_of(right)->length &&
               ges_charge_bytes(heap, ges_string_of(left)->length) &&
               ges_string_equal(ges_string_of(left), ges_string_of(right));
    }
    return ges_same_item(heap, left, right);
}

GES_LOCAL_INLINE int32_t scan(ges_heap *heap, const ges_key_set *set, ges_value key) {
    const ges_list *keys = ges_list_of(set->keys);
    // A long text costs as much here as in a set that hashes it.
    bool is_paid = !ges_is_string(key) || ges_charge_bytes(heap, ges_string_of(key)->length);
    return ges_is_nothing(set->keys) || !is_paid ? -1 : (int32_t)ges_find_item(heap, keys->items, keys->count, key);
}

/// The key's slot, or the free one where it belongs. NULL after a failure.
GES_LOCAL_INLINE table_slot *probe(ges_heap *heap, const ges_key_set *set, ges_value key, uint32_t hash) {
    key_table *table = set->table.as.object;
    if (GES_UNLIKELY(table->mask > LARGEST_CACHED_SLOTS)) {
        (void)ges_charge(heap, ges_reach_work(table->mask));
    }
    for (uint32_t place = hash; ges_charge_visit(heap); place++) {
        table_slot *slot = &table->slots[place & table->mask];
        if (slot->ordinal == 0 ||
            (slot->hash == hash && same_key(heap, key, ges_list_of(set->keys)->items[slot->ordinal - 1]))) {
            return slot;
        }
    }
    return NULL;
}

/// Enters a key that is known to be absent.
static bool place(ges_heap *heap, key_table *table, table_slot slot) {
    uint32_t skipped = 0;
    while (table->slots[(slot.hash + skipped) & table->mask].ordinal != 0) {
        skipped++;
    }
    table->slots[(slot.hash + skipped) & table->mask] = slot;
    return ges_charge(heap, skipped);
}

/// Gives the set its first table, or a larger one.
static GES_NOINLINE bool grow_table(ges_heap *heap, ges_key_set *set) {
    bool is_first = ges_is_nothing(set->table);
    const key_table *old = set->table.as.object;
    uint64_t old_size = is_first ? 0 : (uint64_t)old->mask + 1;
    uint64_t size = is_first ? FIRST_TABLE_SLOTS : old_size * (old_size < LARGE_TABLE_SLOTS ? 4 : 2);
    key_table *table = ges_object_new(heap, sizeof *table + size * sizeof(table_slot), 0);
    if (table == NULL) {
        return false;
    }
    table->mask = (uint32_t)size - 1;
    memset(table->slots, 0, (size_t)size * sizeof(table_slot));
    bool paid = true;
    const ges_list *keys = ges_list_of(set->keys);
    for (uint32_t number = 0; is_first && number < keys->count; number++) {
        paid = place(heap, table, (table_slot){hash_of(heap, keys->items[number]), number + 1});
    }
    for (uint32_t index = 0; index < old_size && paid; index++) {
        paid = old->slots[index].ordinal == 0 || place(heap, table, old->slots[index]);
    }
    ges_release(heap, set->table);
    set->table = ges_of_object(GES_FORM_PRIVATE, table);
    return !ges_failed(heap);
}

int32_t ges_key_set_find(ges_heap *heap, const ges_key_set *set, ges_value key) {
    if (ges_is_nothing(set->table)) {
        return scan(heap, set, key);
    }
    const table_slot *slot = probe(heap, set, key, hash_of(heap, key));
    return slot != NULL ? (int32_t)slot->ordinal - 1 : -1;
}

int32_t ges_key_set_add(ges_heap *heap, ges_key_set *set, ges_value key) {
    uint32_t count = ges_draft_count(set->keys);
    bool crowded;
    if (ges_is_nothing(set->table)) {
        int32_t number = scan(heap, set, key);
        if (number >= 0 || ges_failed(heap) || !ges_draft_add(heap, &set->keys, ges_storable(key))) {
            return number;
        }
        crowded = count >= GES_SCANNED_KEYS;
    } else {
        uint32_t hash = hash_of(heap, key);
        table_slot *slot = probe(heap, set, key, hash);
        if (slot != NULL && slot->ordinal != 0) {
            return (int32_t)slot->ordinal - 1;
        }
        if (slot == NULL || !ges_draft_add(heap, &set->keys, ges_storable(key))) {
            return -1;
        }
        *slot = (table_slot){hash, count + 1};
        crowded = count > ((const key_table *)set->table.as.object)->mask / 2;
    }
    return !crowded || grow_table(heap, set) ? (int32_t)count : -1;
}

void ges_key_set_clear(ges_heap *heap, ges_key_set *set) {
    ges_release(heap, set->keys);
    ges_release(heap, set->table);
    *set = (ges_key_set){GES_NOTHING, GES_NOTHING};
}

bool ges_tally_items(ges_heap *heap, const ges_list *items, ges_tally *tally) {
    *tally = (ges_tally){{GES_NOTHING, GES_NOTHING}, ges_scratch_new(heap, items->count, sizeof(uint32_t))};
    if (tally->counts == NULL) {
        return false;
    }
    memset(tally->counts, 0, items->count * sizeof(uint32_t));
    for (uint32_t index = 0; index < items->count; index++) {
        int32_t number = ges_key_set_add(heap, &tally->set, items->items[index]);
        if (number < 0) {
            return false;
        }
        tally->counts[number]++;
    }
    return true;
}

bool ges_tally_take(ges_heap *heap, ges_tally *tally, ges_value value) {
    int32_t number = ges_key_set_find(heap, &tally->set, value);
    if (number < 0 || tally->counts[number] == 0) {
        return false;
    }
    tally->counts[number]--;
    return true;
}

void ges_tally_free(ges_heap *heap, ges_tally *tally) {
    ges_key_set_clear(heap, &tally->set);
    ges_scratch_free(heap, tally->counts);
}
