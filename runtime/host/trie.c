// Searching and changing a trie.
#include "host/trie.h"

#include "base/names.h"
#include "heap/pin.h"

/// The keys below it agree before `position`, and have two or more digits there.
typedef struct branch {
    ges_object object;
    uint32_t count;
    uint32_t digits; ///< A bit for each that has a child.
    // These two lie in a named slot, as an integer.
    uint64_t header; ///< Its upper half is the position.
    uint64_t ranks;  ///< Four bits for each half-byte: the place of its child among those of half-bytes, or 0.
    ges_value children[];
} branch;

GES_LOCAL_INLINE bool is_branch(ges_value node) {
    return ges_is_counted(node) && ((const ges_object *)node.as.object)->flags >> GES_OBJECT_FIELDS_SHIFT != 0;
}

static branch *branch_of(ges_value node) {
    return node.as.object;
}

GES_LOCAL_INLINE size_t position_of(ges_value node) {
    return (size_t)(branch_of(node)->header >> 32);
}

GES_LOCAL_INLINE unsigned half_byte_at(ges_text key, size_t position) {
    return (unsigned char)key.data[position / 2] >> (~position % 2 * 4) & 15;
}

/// A key's digit as a bit: the lowest past its end, and one of 16 more for a half-byte.
GES_LOCAL_INLINE uint32_t digit_at(ges_text key, size_t position) {
    return position / 2 < key.length ? 2U << half_byte_at(key, position) : 1;
}

GES_LOCAL_INLINE uint32_t count_bits(uint32_t bits) {
    bits -= (bits >> 1) & 0x55555555U;
    bits = (bits & 0x33333333U) + ((bits >> 2) & 0x33333333U);
    return (((bits + (bits >> 4)) & 0x0F0F0F0FU) * 0x01010101U) >> 24;
}

GES_LOCAL_INLINE uint32_t index_of(const branch *fork, uint32_t digit) {
    return count_bits(fork->digits & (digit - 1));
}

/// The child that a key leads to, or NULL.
GES_LOCAL_INLINE ges_value *child_for(ges_value node, ges_text key) {
    branch *fork = branch_of(node);
    uint32_t digit = digit_at(key, position_of(node));
    return (fork->digits & digit) != 0 ? &fork->children[index_of(fork, digit)] : NULL;
}

/// Follows a key as far as it leads, through the branches before position `end`.
static ges_value descend(ges_value node, ges_text key, size_t end) {
    const ges_value *child;
    while (is_branch(node) && position_of(node) < end && (child = child_for(node, key)) != NULL) {
        node = *child;
    }
    return node;
}

static const ges_trie_entry *first_below(ges_value node) {
    while (is_branch(node)) {
        node = branch_of(node)->children[0];
    }
    return ges_is_counted(node) ? node.as.object : NULL;
}

/// Most keys are compared without a call.
GES_LOCAL_INLINE bool has_key(const ges_trie_entry *entry, ges_text key) {
    if (entry->key_length != key.length) {
        return false;
    }
    size_t length = key.length;
    if (length < 4 || length > 16) {
        return ges_text_equal(ges_key_of(entry), key);
    }
    return length >= 8
               ? memcmp(entry->key, key.data, 8) == 0 && memcmp(entry->key + length - 8, key.data + length - 8, 8) == 0
               : memcmp(entry->key, key.data, 4) == 0 && memcmp(entry->key + length - 4, key.data + length - 4, 4) == 0;
}

/// A key's entry, or NULL. With an entry, `*is_own` says whether all nodes up to it may be changed as they are.
GES_LOCAL_INLINE ges_trie_entry *find(ges_value trie, ges_text key, bool *is_own) {
    if (!ges_is_counted(trie)) {
        return NULL;
    }
    uint32_t others = 0;
    for (ges_object *node = trie.as.object;;) {
        others |= (node->references - 1) | (node->flags & GES_OBJECT_PINNED);
        if (node->flags >> GES_OBJECT_FIELDS_SHIFT == 0) {
            *is_own = others == 0;
            return has_key((ges_trie_entry *)node, key) ? (ges_trie_entry *)node : NULL;
        }
        const branch *fork = (const branch *)node;
        size_t position = position_of(ges_of_object(GES_FORM_PRIVATE, fork));
        // A key that has no child goes on to some other, and fails at its end. One that is too short has failed.
        if (position / 2 < key.length) {
            node = fork->children[(fork->ranks >> half_byte_at(key, position) * 4 & 15) + (fork->digits & 1)].as.object;
        } else if (position == key.length * 2 && (fork->digits & 1) != 0) {
            node = fork->children[0].as.object;
        } else {
            return NULL;
        }
    }
}

ges_value ges_trie_get(ges_value trie, ges_text key) {
    bool is_own;
    const ges_trie_entry *entry = find(trie, key, &is_own);
    return entry != NULL ? entry->value : GES_NOTHING;
}

const ges_trie_entry *ges_trie_first(ges_value trie, ges_text prefix) {
    return first_below(descend(trie, prefix, prefix.length * 2));
}

const ges_trie_entry *ges_trie_next(ges_value trie, const ges_trie_entry *entry) {
    ges_value later = GES_NOTHING;
    while (is_branch(trie)) {
        const branch *fork = branch_of(trie);
        uint32_t index = index_of(fork, digit_at(ges_key_of(entry), position_of(trie)));
        later = index + 1 < fork->count ? fork->children[index + 1] : later;
        trie = fork->children[index];
    }
    return first_below(later);
}

static void replace(ges_heap *heap, ges_value *slot, ges_value node) {
    ges_release(heap, *slot);
    *slot = node;
}

/// Sees to it that nothing else holds a node, not even a snapshot. False after a latched failure.
static bool make_changeable(ges_heap *heap, ges_value *slot) {
    const ges_container *node = slot->as.object;
    if (node->object.references == 1) {
        return ges_make_changeable(heap, slot);
    }
    unsigned fields = is_branch(*slot);
    ges_container *copy = ges_object_new(heap, ges_capacity_of(&node->object), GES_CONTAINER_FLAGS(fields));
    if (copy == NULL) {
        return false;
    }
    memcpy(&copy->object + 1, &node->object + 1, ges_capacity_of(&node->object) - sizeof node->object);
    for (uint32_t index = 0; index < fields + copy->count; index++) {
        (void)ges_retain(copy->slots[index]);
    }
    replace(heap, slot, ges_of_object(GES_FORM_PRIVATE, copy));
    return true;
}

/// The slot that `descend` would end in, made changeable. The key must lead that far. NULL after a latched failure.
static ges_value *open_way(ges_heap *heap, ges_value *slot, ges_text key, size_t end) {
    while (slot != NULL && is_branch(*slot) && position_of(*slot) < end) {
        slot = make_changeable(heap, slot) ? child_for(*slot, key) : NULL;
    }
    return slot;
}

/// A branch with the children of `digits`, but without `digit` if it is among them, and otherwise with `child` for it.
static ges_value toggled(ges_heap *heap, size_t position, uint32_t digits, const ges_value *children, uint32_t digit,
                         ges_value child) {
    branch *fork = ges_container_new(heap, 1, count_bits(digits ^ digit), 0);
    if (fork == NULL) {
        return GES_NOTHING;
    }
    fork->digits = digits ^ digit;
    fork->header = (uint64_t)position << 32 | GES_FORM_INTEGER;
    fork->ranks = 0;
    for (uint32_t each = 1, number = 0; each <= fork->digits; each <<= 1, number++) {
        if ((fork->digits & each) != 0) {
            fork->ranks |= each != 1 ? (uint64_t)(fork->count - (fork->digits & 1)) << (number - 1) * 4 : 0;
            fork->children[fork->count++] = ges_retain(each == digit ? child : *children);
        }
        children += (digits & each) != 0;
    }
    return ges_of_object(GES_FORM_PRIVATE, fork);
}

/// Links in an entry whose key has most in common with that of `nearest`.
static bool link_entry(ges_heap *heap, ges_value *trie, ges_value entry, ges_text nearest) {
    ges_text key = ges_key_of(entry.as.object);
    size_t position = 0;
    while (digit_at(key, position) == digit_at(nearest, position)) {
        position++;
    }
    ges_value *slot = ges_charge(heap, ges_trie_work(nearest)) ? open_way(heap, trie, key, position) : NULL;
    if (slot == NULL) {
        return false;
    }
    bool joins = is_branch(*slot) && position_of(*slot) == position;
    ges_value fork = toggled(heap, position, joins ? branch_of(*slot)->digits : digit_at(nearest, position),
                             joins ? branch_of(*slot)->children : slot, digit_at(key, position), entry);
    if (!ges_is_nothing(fork)) {
        replace(heap, slot, fork);
    }
    return !ges_is_nothing(fork);
}

static void insert(ges_heap *heap, ges_value *trie, ges_text key, ges_value *value, const ges_trie_entry *nearest) {
    ges_trie_entry *entry = ges_container_new(heap, 0, 1, key.length);
    if (entry == NULL) {
        return;
    }
    entry->key_length = (uint32_t)key.length;
    if (key.length != 0) {
        memcpy(entry->key, key.data, key.length);
    }
    ges_value node = ges_of_object(GES_FORM_PRIVATE, entry);
    if (nearest == NULL) {
        *trie = ges_retain(node);
    }
    if (nearest == NULL || link_entry(heap, trie, node, ges_key_of(nearest))) {
        entry->count = 1;
        entry->value = *value;
        *value = GES_NOTHING;
    }
    ges_release(heap, node);
}

static bool unlink_entry(ges_heap *heap, ges_value *trie, ges_text key) {
    if (!is_branch(*trie)) {
        replace(heap, trie, GES_NOTHING);
        return true;
    }
    ges_value parent = *trie;
    for (ges_value child = parent; is_branch(child); child = *child_for(child, key)) {
        parent = child;
    }
    const branch *fork = branch_of(parent);
    size_t position = position_of(parent);
    uint32_t digit = digit_at(key, position);
    ges_value *slot = open_way(heap, trie, key, position);
    if (slot == NULL) {
        return false;
    }
    ges_value rest = fork->count == 2 ? ges_retain(fork->children[1 - index_of(fork, digit)])
                                      : toggled(heap, position, fork->digits, fork->children, digit, GES_NOTHING);
    if (!ges_is_nothing(rest)) {
        replace(heap, slot, rest);
    }
    return !ges_is_nothing(rest);
}

void ges_trie_exchange(ges_heap *heap, ges_value *trie, ges_text key, ges_value *value) {
    bool is_own = false;
    ges_trie_entry *entry = find(*trie, key, &is_own);
    if (entry == NULL) {
        if (!ges_is_nothing(*value)) {
            insert(heap, trie, key, value, first_below(descend(*trie, key, SIZE_MAX)));
        }
        return;
    }
    ges_value old = entry->value;
    if (ges_is_nothing(*value)) {
        *value = ges_retain(old);
        if (!unlink_entry(heap, trie, key)) {
            replace(heap, value, GES_NOTHING);
        }
        return;
    }
    if (GES_UNLIKELY(!is_own)) {
        ges_value *slot = open_way(heap, trie, key, SIZE_MAX);
        if (slot == NULL || !make_changeable(heap, slot)) {
            return;
        }
        entry = slot->as.object;
    }
    entry->value = *value;
    *value = old;
}
