// An open-addressed table, at most three quarters full. Nothing leaves it, so a free entry ends a search.
#include "heap/memo.h"

#include <string.h>

#include "base/hash.h"

static ges_memo_entry *entry_for(ges_memo_entry *entries, uint32_t capacity, uint64_t key) {
    GES_ASSERT(key != 0 && (capacity & (capacity - 1)) == 0);
    uint32_t index = (uint32_t)ges_hash_word(0, key) & (capacity - 1);
    while (entries[index].key != key && entries[index].key != 0) {
        index = (index + 1) & (capacity - 1);
    }
    return &entries[index];
}

void *ges_memo_get(const ges_memo *memo, const void *key) {
    if (memo->entries == NULL) {
        return NULL;
    }
    return (void *)(uintptr_t)entry_for(memo->entries, memo->capacity, (uintptr_t)key)->value;
}

static bool grow(ges_heap *heap, ges_memo *memo) {
    uint32_t capacity = memo->capacity * 2;
    ges_memo_entry *entries = ges_scratch_new(heap, capacity, sizeof *entries);
    if (entries == NULL) {
        return false;
    }
    memset(entries, 0, capacity * sizeof *entries);
    for (uint32_t index = 0; index < memo->capacity; index++) {
        if (memo->entries[index].key != 0) {
            *entry_for(entries, capacity, memo->entries[index].key) = memo->entries[index];
        }
    }
    ges_memo_end(heap, memo);
    memo->entries = entries;
    memo->capacity = capacity;
    return true;
}

bool ges_memo_put(ges_heap *heap, ges_memo *memo, const void *key, const void *value) {
    if (memo->entries == NULL) {
        memo->entries = memset(memo->first_entries, 0, sizeof memo->first_entries);
        memo->count = 0;
        memo->capacity = GES_COUNT_OF(memo->first_entries);
    }
    ges_memo_entry *entry = entry_for(memo->entries, memo->capacity, (uintptr_t)key);
    if (entry->key == 0) {
        if (memo->count >= memo->capacity / 4 * 3) {
            if (!grow(heap, memo)) {
                return false;
            }
            entry = entry_for(memo->entries, memo->capacity, (uintptr_t)key);
        }
        memo->count++;
    }
    *entry = (ges_memo_entry){(uintptr_t)key, (uintptr_t)value};
    return true;
}
