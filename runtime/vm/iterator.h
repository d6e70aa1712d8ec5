// Iterators and the list builder. The fast path steps the two simple iterators and fills the builder itself.
#ifndef GES_VM_ITERATOR_H
#define GES_VM_ITERATOR_H

#include "heap/stack.h"
#include "vm/operation.h"

/// GES_FORM_RANGE_ITERATOR: the terms of an integer range, which have no unit.
typedef struct ges_range_iterator {
    ges_object object;
    int64_t left;
    uint64_t next; ///< Unsigned, since the step after the last term may wrap.
    uint64_t step;
} ges_range_iterator;

/// GES_FORM_ARRAY_ITERATOR: the items of a list, or the values of a map or record.
typedef struct ges_array_iterator {
    ges_object object;
    uint32_t count; ///< Always 0: a container with one named slot.
    uint32_t extra;
    ges_value source;
    ges_wide_pointer next; ///< Into the source, which cannot change while it is held here.
    ges_wide_pointer end;
} ges_array_iterator;

/// GES_FORM_OTHER_ITERATOR. After the sources lies an int64 position for each. An intersection or difference keeps only
/// its first source's, and after the positions a flag for each item of the others, which is set once that is paired.
/// Rows have each source's end there instead.
typedef struct ges_compound {
    ges_object object;
    uint32_t count;
    uint32_t mode;
    ges_value current; ///< An integer: the source that a union is reading, or whether rows of several have ended.
    ges_value entry;   ///< The last one given. It is used again if nothing else holds it by then.
    ges_value sources[];
} ges_compound;

/// GES_FORM_LIST_BUILDER.
typedef struct ges_list_builder {
    ges_object object;
    uint32_t count; ///< Always 0: a container with one named slot.
    uint32_t room;  ///< So many more items may be put in directly. Covers capacity and limit.
    ges_value list; ///< A list that nothing else holds; or Nothing, with no room.
} ges_list_builder;

/// The place for the next item of a list builder that takes it directly, or NULL for any other value.
GES_INLINE ges_value *ges_builder_place(const ges_value *value) {
    ges_list_builder *builder = value->as.object;
    if (GES_UNLIKELY(value->header != GES_FORM_LIST_BUILDER) || GES_UNLIKELY(builder->room == 0)) {
        return NULL;
    }
    ges_list *list = ges_list_of(builder->list);
    builder->room--;
    return &list->items[list->count++];
}

GES_INLINE ges_value ges_iterate_integers(ges_heap *heap, int64_t from, int64_t step, int64_t length) {
    ges_range_iterator *iterator = ges_object_new(heap, sizeof *iterator, 0);
    if (iterator != NULL) {
        iterator->left = length;
        iterator->next = (uint64_t)from;
        iterator->step = (uint64_t)step;
    }
    return ges_of_object(GES_FORM_RANGE_ITERATOR, iterator);
}

/// `first` is the number of the source's named slots.
GES_INLINE ges_value ges_iterate_slots(ges_heap *heap, ges_value source, uint32_t first) {
    ges_array_iterator *iterator = ges_container_new(heap, 1, 0, 2 * sizeof(ges_wide_pointer));
    if (iterator != NULL) {
        iterator->source = ges_retain(source);
        const ges_container *container = source.as.object;
        iterator->next.at = container->slots + first;
        iterator->end.at = container->slots + first + container->count;
    }
    return ges_of_object(GES_FORM_ARRAY_ITERATOR, iterator);
}

/// IteratorNext: gives an owned item and pays for the advance. False at the end, on failure, or for a non-iterator.
bool ges_iterator_next(ges_env *env, ges_value iterator, ges_value *item);
/// IteratorNext with GES_FLAG_COMPONENTS. Always fills `components` with owned values, which are Nothing if absent.
bool ges_iterator_next_components(ges_env *env, ges_value iterator, ges_value *components, size_t count);

#endif
