// Reading the items of any collection, and growing the lists that operations return.
#ifndef GES_VM_COLLECTION_SEQUENCE_H
#define GES_VM_COLLECTION_SEQUENCE_H

#include "vm/iterator.h"

GES_INLINE bool ges_is_list_or_dice(ges_value value) {
    return value.header == GES_FORM_LIST || value.header == GES_FORM_DICE;
}

/// What choices, orderings and boundary checks take: a list, dice or a range.
GES_INLINE bool ges_is_sequence(ges_value value) {
    return ges_is_list_or_dice(value) || ges_is_range(value);
}

/// What can be sliced, and offered as candidates.
GES_INLINE bool ges_is_sequence_or_bytes(ges_value value) {
    return ges_is_sequence(value) || value.header == GES_FORM_BYTES;
}

/// A reference for a collection to hold. An iterator or builder is mutable and could form a cycle, so it is Nothing.
GES_INLINE ges_value ges_storable(ges_value value) {
    if (!ges_is_counted(value)) {
        return value;
    }
    return GES_UNLIKELY(GES_IS_PRIVATE_FORM(ges_form_of(value))) ? GES_NOTHING : ges_retain(value);
}

/// ges_equal, with numbers inline.
GES_INLINE bool ges_same_item(ges_heap *heap, ges_value left, ges_value right) {
    if (ges_is_number(left)) {
        return left.header == right.header && left.as.integer == right.as.integer;
    }
    return ges_equal(heap, left, right);
}

/// Pays for visiting an item. False after any failure, since comparing the last one may have failed in other ways.
GES_INLINE bool ges_charge_visit(ges_heap *heap) {
    return !ges_failed(heap) && ges_charge(heap, 1);
}

/// Takes over an operation's result and gives it back, or Nothing if anything failed on the way.
ges_value ges_unless_failed(ges_heap *heap, ges_value result);

// A position counts from 0: bytes in a text or tag, and items in anything else.

/// The owned value that positions refer to: a record for an external value, and Nothing for what has no items.
ges_value ges_iterable_of(ges_heap *heap, ges_value value);
/// The position after the last item, which is 0 for what has none.
int64_t ges_end_of(ges_value source);
/// The borrowed item at a position before the end, of anything but a text or tag.
ges_value ges_item_at(ges_value source, int64_t position);
/// The owned item at a position before the end.
ges_value ges_read_at(ges_heap *heap, ges_value source, int64_t position);
int64_t ges_position_after(ges_value source, int64_t position);

/// A pass over a borrowed collection or iterator. Start one as `{source, 0}`.
typedef struct ges_cursor {
    ges_value source;
    int64_t position;
} ges_cursor;

/// Gives the next owned item and pays for it. False at the end or after a failure.
bool ges_cursor_next(ges_env *env, ges_cursor *cursor, ges_value *item);

/// The same for a search that counts each term of a range as a loop iteration.
bool ges_cursor_search(ges_env *env, ges_cursor *cursor, ges_value *item);

/// A list of a collection's items, or of what an iterator has left. Ignores MaxRangeItems.
ges_value ges_items_of(ges_env *env, ges_value source);
ges_value ges_create_list(ges_heap *heap, const ges_value *items, size_t count);
/// A new list of `count` items of a list, map, dice or range, from position `first` by a `stride` of 1 or -1.
ges_value ges_copy_items(ges_heap *heap, ges_value source, int64_t first, int64_t count, int stride);
/// Takes over a list of items from `source`, and makes dice of it if that is dice. Nothing stays Nothing.
ges_value ges_in_kind_of(ges_heap *heap, ges_value source, ges_value items);

/// Adds references to values to a list with room for them.
GES_INLINE void ges_list_put_all(ges_list *list, const ges_value *items, size_t count) {
    ges_value *next = list->items + list->count;
    list->count += (uint32_t)count;
    while (count-- != 0) {
        next[count] = ges_retain(items[count]);
    }
}

// A draft is a list that nothing else holds and whose length is not known yet. Nothing is an empty draft. Its `extra`
// is its room: the count up to which it takes items without growing or passing its limit.

#define GES_FIRST_DRAFT_ROOM 7

/// An empty draft with room for `room` items.
GES_INLINE ges_value ges_draft_new(ges_heap *heap, uint32_t room) {
    ges_list *list = ges_list_new(heap, room);
    if (GES_LIKELY(list != NULL)) {
        list->extra = room;
    }
    return ges_of_list(list);
}

GES_INLINE uint32_t ges_draft_count(ges_value draft) {
    return ges_is_nothing(draft) ? 0 : ges_list_of(draft)->count;
}

GES_INLINE bool ges_draft_has_room(ges_value draft) {
    return !ges_is_nothing(draft) && ges_list_of(draft)->count < ges_list_of(draft)->extra;
}

/// Gives a draft without room some more, for at most `limit` items if that is positive. On failure it stays as it is.
bool ges_draft_grow(ges_heap *heap, ges_value *draft, int32_t limit);
/// Adds an owned item, which is released on failure.
bool ges_draft_add(ges_heap *heap, ges_value *draft, ges_value item);
/// The same for a draft that MaxGeneratedCollectionItems applies to.
bool ges_draft_generate(ges_env *env, ges_value *draft, ges_value item);
/// Takes over a draft and gives its list, in the size class that fits it. Nothing after any failure.
ges_value ges_draft_finish(ges_heap *heap, ges_value draft);

#endif
