// A map from byte strings to values, as a trie that branches on the half-bytes where its keys differ.
//
// It hashes nothing, so no choice of keys slows it: a search visits at most two nodes for each byte of the key. Its
// form follows from its keys alone, so its bytes and work are the same however it came about. Its nodes are ordinary
// small containers, and a change copies those on its way that something else holds. An empty trie is Nothing.
#ifndef GES_HOST_TRIE_H
#define GES_HOST_TRIE_H

#include "heap/heap.h"

typedef struct ges_trie_entry {
    ges_object object;
    uint32_t count; ///< 1, for the value.
    uint32_t key_length;
    ges_value value;
    char key[];
} ges_trie_entry;

GES_INLINE ges_text ges_key_of(const ges_trie_entry *entry) {
    return (ges_text){entry->key, entry->key_length};
}

/// What a search for a key costs.
GES_INLINE uint64_t ges_trie_work(ges_text key) {
    return 4 + key.length / 2;
}

/// The value of a key, borrowed, or Nothing.
ges_value ges_trie_get(ges_value trie, ges_text key);
/// Exchanges an owned value with that of a key, where Nothing stands for no entry. After a latched failure, the content
/// and `*value` are as before. It frees no value, so it runs none of the engine's hooks.
void ges_trie_exchange(ges_heap *heap, ges_value *trie, ges_text key, ges_value *value);

// These go through the entries in the order of their keys' bytes, and give NULL at the end.

/// The first entry whose key starts with `prefix`. If there is none, it gives some other entry or NULL.
const ges_trie_entry *ges_trie_first(ges_value trie, ges_text prefix);
const ges_trie_entry *ges_trie_next(ges_value trie, const ges_trie_entry *entry);

#endif
