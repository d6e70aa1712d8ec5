// Searching and changing a table's index.
#include "value/table_index.h"

#include "base/binary64.h"

/// UTF-8 has no byte 0xFF, which leaves 0 free for what lies past the end.
GES_LOCAL_INLINE unsigned symbol_at(ges_text key, uint32_t byte) {
    return byte < key.length ? (uint8_t)(key.data[byte] + 1) : 0;
}

GES_LOCAL_INLINE bool is_fork(uint32_t link) {
    return (link & 1) == 0;
}

GES_LOCAL_INLINE ges_fork *fork_at(const ges_shape *keys, uint32_t link) {
    return &ges_forks_of(keys)[link / 2 - 1];
}

GES_LOCAL_INLINE unsigned side_of(const ges_fork *fork, ges_text key) {
    return (symbol_at(key, fork->byte) >> (7 - fork->bit)) & 1;
}

GES_LOCAL_INLINE uint32_t *bucket_of(const ges_shape *keys, uint32_t slot) {
    const ges_string *key = ges_string_of(keys->keys[slot]);
    return &ges_index_of(keys)->buckets[(key->hash != 0 ? key->hash : ges_string_hash(key)) & keys->table.mask];
}

GES_LOCAL_INLINE uint32_t sample_of(const ges_shape *keys, uint32_t link) {
    return is_fork(link) ? fork_at(keys, link)->sample : link / 2;
}

/// The slot of a key below a link that begins with as much of this one as any does.
GES_LOCAL_INLINE uint32_t nearest(const ges_shape *keys, uint32_t link, ges_text key) {
    while (is_fork(link) && fork_at(keys, link)->byte <= key.length) {
        link = fork_at(keys, link)->children[side_of(fork_at(keys, link), key)];
    }
    return sample_of(keys, link);
}

int32_t ges_table_search(const ges_shape *keys, ges_text key, uint32_t hash) {
    uint32_t link = ges_index_of(keys)->buckets[hash & keys->table.mask];
    if (link == 0) {
        return -1;
    }
    uint32_t slot = nearest(keys, link, key);
    const ges_string *there = ges_string_of(keys->keys[slot]);
    return there->hash == hash && (there->bytes == key.data || ges_text_equal(ges_text_of(keys->keys[slot]), key))
               ? (int32_t)slot
               : -1;
}

static GES_NOINLINE ges_value *search_slowly(ges_map *entries, const ges_string *key) {
    int32_t slot = ges_map_find(entries, key);
    return slot >= 0 ? &entries->values[slot] : NULL;
}

static GES_NOINLINE ges_value *search_unhashed(ges_value map, const ges_string *key) {
    (void)ges_string_hash(key);
    return key->hash != 0 ? ges_map_search(map, key) : search_slowly(ges_map_of(map), key);
}

/// Goes on from the link in a key's bucket.
static GES_NOINLINE ges_value *search_bucket(ges_value map, const ges_string *key, uint32_t link) {
    ges_map *entries = ges_map_of(map);
    const ges_shape *keys = ges_shape_of(entries);
    if (ges_is_table(map)) {
        link = nearest(keys, link, (ges_text){key->bytes, key->length}) * 2 + 1;
    } else if (keys->count <= GES_MOST_BUCKETED_KEYS) {
        for (uint32_t bucket = key->hash; link != 0 && ges_string_of(keys->keys[link / 2])->hash != key->hash;) {
            link = ges_shape_buckets(keys)[++bucket % GES_SHAPE_BUCKETS];
        }
    } else {
        return search_slowly(entries, key);
    }
    if (link == 0) {
        return NULL;
    }
    const ges_string *there = ges_string_of(keys->keys[link / 2]);
    if (there == key || (key->length <= 2 * GES_PREFIX_BYTES && ges_are_same_name(there, key))) {
        return &entries->values[link / 2];
    }
    return there->hash == key->hash ? search_slowly(entries, key) : NULL;
}

// It makes only tail calls, and so saves no machine registers.
ges_value *ges_map_search(ges_value map, const ges_string *key) {
    if (GES_UNLIKELY(key->hash == 0)) {
        return search_unhashed(map, key);
    }
    ges_map *entries = ges_map_of(map);
    uint32_t link = ges_link_for(map, key->hash);
    if (link == 0 && (ges_is_table(map) || entries->count <= GES_MOST_BUCKETED_KEYS)) {
        return NULL;
    }
    if (!is_fork(link)) {
        const ges_string *there = ges_string_of(ges_shape_of(entries)->keys[link / 2]);
        if (there == key || ges_are_same_word(there, key)) {
            return &entries->values[link / 2];
        }
    }
    return search_bucket(map, key, link);
}

static GES_NOINLINE void enter_beside_others(ges_shape *keys, uint32_t *link, uint32_t slot) {
    ges_text key = ges_text_of(keys->keys[slot]);
    ges_text other = ges_text_of(keys->keys[nearest(keys, *link, key)]);
    uint32_t byte = 0;
    while (byte < key.length && byte < other.length && key.data[byte] == other.data[byte]) {
        byte++;
    }
    GES_ASSERT(symbol_at(key, byte) != symbol_at(other, byte));
    unsigned bit = (unsigned)ges_leading_zeros(symbol_at(key, byte) ^ symbol_at(other, byte)) & 7;
    while (is_fork(*link)) {
        ges_fork *above = fork_at(keys, *link);
        if (above->byte > byte || (above->byte == byte && above->bit > bit)) {
            break;
        }
        link = &above->children[side_of(above, key)];
    }
    ges_table_index *index = ges_index_of(keys);
    uint32_t made = index->free_fork != 0 ? index->free_fork : ++index->forks_made * 2;
    ges_fork *fork = fork_at(keys, made);
    index->free_fork = index->free_fork != 0 ? fork->children[0] : 0;
    *fork = (ges_fork){{*link, *link}, byte, bit & 7, slot & GES_MOST_SLOTS};
    fork->children[side_of(fork, key)] = slot * 2 + 1;
    *link = made;
}

GES_LOCAL_INLINE void enter(ges_shape *keys, uint32_t slot) {
    uint32_t *bucket = bucket_of(keys, slot);
    if (GES_LIKELY(*bucket == 0)) {
        *bucket = slot * 2 + 1;
    } else {
        enter_beside_others(keys, bucket, slot);
    }
}

void ges_index_enter(ges_shape *keys, uint32_t slot) {
    enter(keys, slot);
}

void ges_index_rebuild(ges_shape *keys) {
    ges_table_index *index = ges_index_of(keys);
    index->forks_made = 0;
    index->free_fork = 0;
    memset(index->buckets, 0, ((size_t)keys->table.mask + 1) * sizeof *index->buckets);
    for (uint32_t slot = 0; slot < keys->count; slot++) {
        enter(keys, slot);
    }
}

/// Has the forks on the way to a slot's key name another slot instead. Returns the link at the way's end.
static uint32_t *resample(ges_shape *keys, uint32_t from, uint32_t to) {
    uint32_t *link = bucket_of(keys, from);
    while (is_fork(*link) && fork_at(keys, *link)->byte <= ges_string_of(keys->keys[from])->length) {
        ges_fork *fork = fork_at(keys, *link);
        fork->sample = (fork->sample == from ? to : fork->sample) & GES_MOST_SLOTS;
        link = &fork->children[side_of(fork, ges_text_of(keys->keys[from]))];
    }
    return link;
}

void ges_index_move(ges_shape *keys, uint32_t from, uint32_t to) {
    *resample(keys, from, to) = to * 2 + 1;
}

void ges_index_forget(ges_shape *keys, uint32_t slot) {
    uint32_t *link = bucket_of(keys, slot);
    if (!is_fork(*link)) {
        *link = 0;
        return;
    }
    ges_text key = ges_text_of(keys->keys[slot]);
    ges_fork *fork = fork_at(keys, *link);
    while (is_fork(fork->children[side_of(fork, key)])) {
        link = &fork->children[side_of(fork, key)];
        fork = fork_at(keys, *link);
    }
    uint32_t sibling = fork->children[1 - side_of(fork, key)];
    (void)resample(keys, slot, sample_of(keys, sibling));
    fork->children[0] = ges_index_of(keys)->free_fork;
    ges_index_of(keys)->free_fork = *link;
    *link = sibling;
}
