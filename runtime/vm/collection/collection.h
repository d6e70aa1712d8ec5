// The collection operations, which ges/opcodes.def binds to their opcodes. They follow vm/operation.h, except that
// after a failure they may return any owned value: the dispatcher turns it into Nothing.
#ifndef GES_VM_COLLECTION_COLLECTION_H
#define GES_VM_COLLECTION_COLLECTION_H

#include "vm/collection/sequence.h"

// slice.c

typedef enum ges_slice_end {
    GES_SLICE_FIRST,
    GES_SLICE_LAST,
    GES_SLICE_HIGHEST,
    GES_SLICE_LOWEST
} ges_slice_end;

ges_value ges_take_slice(ges_env *env, ges_value source, ges_slice_end end, uint32_t wanted);
ges_value ges_drop_slice(ges_env *env, ges_value source, ges_slice_end end, uint32_t unwanted);
ges_value ges_sort(ges_env *env, ges_value source, bool descending);
ges_value ges_reverse(ges_env *env, ges_value source);

// element.c

ges_value ges_count(ges_env *env, ges_value source);
ges_value ges_first(ges_env *env, ges_value source);
ges_value ges_last(ges_env *env, ges_value source);
ges_value ges_single(ges_env *env, ges_value source);
/// HasAll, or else HasAny.
ges_value ges_quantify(ges_env *env, ges_value source, bool all);

// choice.c

ges_value ges_one_random(ges_env *env, ges_value source);
ges_value ges_take_random(ges_env *env, ges_value source, uint32_t wanted);
ges_value ges_one_weighted(ges_env *env, ges_value items, ges_value weights);
ges_value ges_take_weighted(ges_env *env, ges_value items, ges_value weights, uint32_t wanted);
ges_value ges_shuffle(ges_env *env, ges_value source);

// membership.c

/// The index of the first value that equals `item`, or -1.
int64_t ges_find_item(ges_heap *heap, const ges_value *values, size_t count, ges_value item);
ges_value ges_contains(ges_env *env, ges_value needle, ges_value container);
/// ContainsAll, or else ContainsAny.
ges_value ges_contains_many(ges_env *env, ges_value needles, ges_value container, bool all);
ges_value ges_contains_value(ges_env *env, ges_value needle, ges_value container);
/// EndsWith, or else StartsWith.
ges_value ges_has_boundary(ges_env *env, ges_value whole, ges_value part, bool at_end);

// algebra.c

ges_value ges_union(ges_env *env, ges_value left, ges_value right);
ges_value ges_intersect(ges_env *env, ges_value left, ges_value right);
ges_value ges_distinct(ges_env *env, ges_value source);
ges_value ges_cartesian(ges_env *env, ges_value left, ges_value right);

// map.c

/// Borrowed texts or tags.
typedef struct ges_key_span {
    const ges_value *keys;
    uint32_t count;
} ges_key_span;

/// The keys that the right operand of a map's `|`, `&` or `-` names. False if it is not valid for `mode`, which is
/// GES_ITERATOR_UNION, GES_ITERATOR_INTERSECT or GES_ITERATOR_DIFFERENCE. A table is not sorted for it.
bool ges_operand_keys(ges_heap *heap, unsigned mode, const ges_value *operand, ges_key_span *span);
/// A map with a shape: the entries of one, with these set. Neither is a table.
ges_value ges_merge_shapes(ges_heap *heap, const ges_map *map, const ges_shape *keys, const ges_value *values);
/// Likewise the entries that these keys name, or else the others.
ges_value ges_select_entries(ges_heap *heap, const ges_map *map, ges_key_span span, bool keep_named);
/// The index of a text or tag among a map's keys, or -1. Pays for the search.
int32_t ges_find_key(ges_heap *heap, const ges_map *map, ges_value key);
/// The shape of a map's entries, and one entry. A module that needs the shape holds it, so that it is at hand.
ges_value ges_entry_shape(ges_heap *heap);
ges_value ges_pair_map(ges_heap *heap, ges_value shape, ges_value first, ges_value second);
/// KeysOfMap, ValuesOfMap or EntriesOfMap.
ges_value ges_project_map(ges_heap *heap, uint8_t opcode, ges_value source);
ges_value ges_zip(ges_heap *heap, ges_value left, ges_value right);

// update.c

/// A copy of a borrowed map with a shape.
ges_value ges_map_copy(ges_heap *heap, ges_value map);

// These take over a plain map, change it in place if they can, and see to MaxValueDepth.

/// `|`, `&` or `-`.
ges_value ges_combine_map(ges_heap *heap, unsigned mode, ges_value left, ges_value right);
/// Sets one text or tag, as a computed key.
ges_value ges_map_with(ges_heap *heap, ges_value map, ges_value key, ges_value value);
/// Gives `true` to each of these keys that the map lacks.
ges_value ges_map_with_flags(ges_heap *heap, ges_value map, ges_key_span span);
/// Sets each of a shape's keys.
ges_value ges_map_updated(ges_heap *heap, ges_value map, const ges_shape *keys, const ges_value *values);

// iterator.c and compound.c

ges_value ges_iterate(ges_heap *heap, ges_value source);
/// An iterator from two or three bounds, within MaxRangeItems.
ges_value ges_iterate_bounds(ges_env *env, const ges_value *bounds, size_t count);
/// An iterator in any GES_ITERATOR_* mode but the normal one.
ges_value ges_iterate_compound(ges_env *env, unsigned mode, const ges_value *sources, size_t count);
/// An iterator over what ges_iterable_of gives: GES_ITERATOR_UNION for its items, or GES_ITERATOR_ENTRIES for a map's.
ges_value ges_iterate_by_position(ges_heap *heap, unsigned mode, ges_value items);
/// Sorts a map's entries for a loop, if that and giving them can reach no limit. False if not, or if it is no map.
bool ges_may_open_map(const ges_env *env, ges_value map);
ges_value ges_entry_of(ges_heap *heap, ges_value key, ges_value value);
/// An iterator over the entries of a sorted map, which has given `position` of them.
ges_value ges_iterate_entries_from(ges_heap *heap, ges_value map, int64_t position);
/// The reverse: the map, borrowed, or Nothing for any other value.
ges_value ges_place_in_entries(ges_value iterator, int64_t *position);
/// ges_iterator_next for a GES_FORM_OTHER_ITERATOR.
bool ges_compound_next(ges_env *env, ges_value iterator, ges_value *item);
/// These fill in the components that the next item has, up to `count`. The first is for a GES_FORM_OTHER_ITERATOR, and
/// does without the item if it can.
bool ges_compound_next_components(ges_env *env, ges_value iterator, ges_value *components, size_t count);
bool ges_next_taken_apart(ges_env *env, ges_value iterator, ges_value *components, size_t count);

// builder.c

ges_value ges_list_builder_new(ges_env *env);
/// One that is about to get so many items. It costs no work.
ges_value ges_list_builder_for(ges_env *env, int64_t count);
ges_value ges_list_builder_add(ges_env *env, ges_value builder, ges_value item);
ges_value ges_list_builder_finish(ges_heap *heap, ges_value builder);
/// A builder of any other form.
ges_value ges_keyed_builder_new(ges_heap *heap, ges_form form);
/// `descending` matters to the order builder alone.
ges_value ges_keyed_builder_finish(ges_heap *heap, ges_value builder, ges_form form, bool descending);

// pattern.c

/// TakePattern. `operands` are the source and, for GES_PATTERN_COUNT_FACE, the face.
ges_value ges_take_pattern(ges_env *env, const ges_value *operands, unsigned pattern, uint32_t wanted);
ges_value ges_has_pattern(ges_env *env, const ges_value *operands, unsigned pattern, uint32_t wanted);

// text.c

/// The first place of `needle` in `text`, or NULL. Pays for the search.
const char *ges_search_text(ges_heap *heap, ges_text text, ges_text needle);
ges_value ges_split_on(ges_heap *heap, ges_value source, ges_value separator);
ges_value ges_split_on_whitespace(ges_heap *heap, ges_value source);

#endif
