// Writing and reading the state map, and numbering the objects of mounted data.
#include "host/save/state.h"

#include "base/names.h"
#include "base/utf8.h"
#include "ges/host_state.h"
#include "host/trie.h"
#include "value/table.h"
#include "value/walk.h"

/// Adds an object to a list, and gives it its place from 1 in `places` if it may come again.
static void meet(ges_heap *heap, ges_value value, ges_stack *objects, ges_memo *places) {
    // No save may put a table's keys into another map.
    if (!ges_is_counted(value) || ges_are_table_keys(value)) {
        return;
    }
    bool may_recur = ges_may_recur(value.as.object);
    if (may_recur && ges_memo_get(places, value.as.object) != NULL) {
        return;
    }
    ges_value *last = GES_STACK_PUSH(heap, objects, ges_value);
    if (last != NULL) {
        *last = value;
    }
    if (last != NULL && may_recur) {
        (void)ges_memo_put(heap, places, value.as.object, (void *)(uintptr_t)objects->count);
    }
}

/// Lists each object of the mounted data once, breadth first, in an empty stack.
static void list_mounted(const ges_host *host, ges_stack *objects, ges_memo *places) {
    for (const ges_trie_entry *entry = ges_trie_first(host->mounts, GES_LITERAL("")); entry != NULL;
         entry = ges_trie_next(host->mounts, entry)) {
        meet(host->heap, entry->value, objects, places);
    }
    for (uint32_t next = 0; next < objects->count && !ges_failed(host->heap); next++) {
        ges_value value = ((const ges_value *)objects->items)[next];
        if (ges_has_parts(value) || value.header == GES_FORM_SHAPE) {
            ges_sort_entries(value);
            const ges_container *container = value.as.object;
            uint32_t count = (container->object.flags >> GES_OBJECT_FIELDS_SHIFT) + container->count;
            for (uint32_t index = 0; index < count; index++) {
                meet(host->heap, container->slots[index], objects, places);
            }
        }
    }
}

void ges_save_find_mounted(ges_save_writer *writer, const ges_host *host) {
    ges_memo_begin(&writer->mounted);
    if (!writer->hashing) {
        ges_value first_objects[16];
        ges_stack objects = GES_STACK_IN(first_objects);
        list_mounted(host, &objects, &writer->mounted);
        ges_stack_end(host->heap, &objects);
    }
}

ges_value ges_load_mounted(ges_save_reader *reader, ges_value value) {
    uint64_t place = ges_load_count(reader, UINT64_MAX);
    if (reader->mounted.items == NULL) {
        ges_memo places;
        ges_memo_begin(&places);
        reader->mounted = GES_STACK_IN(reader->first_mounted);
        list_mounted(reader->host, &reader->mounted, &places);
        ges_memo_end(reader->heap, &places);
    }
    ges_value ours = place < reader->mounted.count ? ((const ges_value *)reader->mounted.items)[place] : value;
    // Later steps make a tag or a point of the object, and give it a unit.
    ours.header = ges_is_string(ours) ? GES_FORM_TEXT : ges_is_spatial(ours) ? GES_FORM_VECTOR : ours.header;
    return ges_retain(ges_equal(reader->heap, value, ours) ? ours : value);
}

static void save_trie(ges_save_writer *writer, ges_value trie) {
    const ges_trie_entry *first = ges_trie_first(trie, GES_LITERAL(""));
    uint64_t count = 0;
    for (const ges_trie_entry *entry = first; entry != NULL; entry = ges_trie_next(trie, entry)) {
        count++;
    }
    ges_save_count(writer, count);
    for (const ges_trie_entry *entry = first; entry != NULL && !ges_failed(writer->heap);
         entry = ges_trie_next(trie, entry)) {
        ges_save_count(writer, entry->key_length);
        ges_save_bytes(writer, entry->key, entry->key_length);
        ges_save_value(writer, entry->value);
    }
}

/// Lockstep takes a hash in every frame, so the data is walked only after a mount.
static void hash_mounts(ges_save_writer *writer, ges_host *host) {
    uint64_t outer = writer->hash;
    if (host->mounts_digest == 0) {
        writer->hash = 1;
        save_trie(writer, host->mounts);
        host->mounts_digest = !ges_failed(writer->heap) ? writer->hash : 0;
    }
    writer->hash = ges_hash_word(outer, host->mounts_digest);
}

void ges_save_state_map(ges_save_writer *writer, ges_host *host) {
    if (!ges_is_nothing(host->state)) {
        save_trie(writer, host->state);
    }
    if (writer->hashing && !ges_is_nothing(host->mounts)) {
        hash_mounts(writer, host);
    }
}

ges_value ges_load_state_map(ges_save_reader *reader) {
    ges_value trie = GES_NOTHING;
    if (reader->offset == reader->end) {
        return trie;
    }
    size_t count = ges_load_length(reader);
    ges_text last = {NULL, 0};
    bool is_valid = ges_expect(reader, count != 0, "the size of the state");
    for (size_t index = 0; is_valid && index < count; index++) {
        size_t length = (size_t)ges_load_count(reader, GES_MAX_STATE_KEY_BYTES);
        ges_text key = {(const char *)ges_load_bytes(reader, length), length};
        bool is_next =
            key.data != NULL && ges_utf8_is_valid(key.data, length) && (index == 0 || ges_text_compare(last, key) < 0);
        ges_value value = ges_expect(reader, is_next, "a key of the state") ? ges_load_value(reader) : GES_NOTHING;
        is_valid = ges_expect(reader, !ges_is_nothing(value) && value.header != GES_FORM_SHAPE, "a value of the state");
        if (is_valid) {
            value = ges_retain(value);
            ges_trie_exchange(reader->heap, &trie, key, &value);
            ges_release(reader->heap, value);
        }
        last = key;
    }
    return trie;
}
