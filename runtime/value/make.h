// Making the values that need an object. These work in both sorts of heap, and latch their failures.
#ifndef GES_VALUE_MAKE_H
#define GES_VALUE_MAKE_H

#include <string.h>

#include "heap/heap.h"
#include "value/scalar.h"

/// A list, map, record, message or stored external value: the values that nest.
GES_INLINE bool ges_has_parts(ges_value value) {
    return value.header == GES_FORM_LIST || ges_is_map(value) || value.header == GES_FORM_MESSAGE ||
           ges_form_of(value) == GES_FORM_STORED_EXTERNAL;
}

/// A long text that is not ASCII ends in room for marks: where each GES_MARKED_SCALARS'th scalar lies. They are made
/// when first needed, and run backwards from the word that counts them, which is the last of the object.
#define GES_MARKED_SCALARS 64U

GES_INLINE bool ges_needs_marks(uint64_t length, uint64_t scalars) {
    return scalars > GES_MARKED_SCALARS && scalars != length;
}

GES_INLINE uint32_t *ges_mark_count_of(const ges_string *string) {
    return (uint32_t *)(void *)((char *)string + ges_capacity_of(&string->object)) - 1;
}

GES_INLINE uint64_t ges_string_size(uint64_t length, uint64_t scalars) {
    return sizeof(ges_string) + length + 1 +
           (GES_UNLIKELY(ges_needs_marks(length, scalars)) ? (scalars / GES_MARKED_SCALARS + 1) * sizeof(uint32_t) : 0);
}

/// A string whose bytes the caller fills in.
GES_FAST_INLINE ges_string *ges_string_new(ges_heap *heap, uint64_t length, uint64_t scalars) {
    GES_ASSERT(scalars <= length);
    ges_string *string = ges_object_new(heap, ges_string_size(length, scalars), 0);
    if (GES_LIKELY(string != NULL)) {
        string->length = (uint32_t)length;
        string->hash = 0;
        string->scalars = (uint32_t)scalars;
        string->bytes[length] = '\0';
        if (GES_UNLIKELY(ges_needs_marks(length, scalars))) {
            *ges_mark_count_of(string) = 0;
        }
    }
    return string;
}

/// memcpy, without the call for the few bytes that most texts have.
GES_INLINE void ges_copy_bytes(char *to, const char *from, size_t length) {
    if (GES_UNLIKELY(length > 16)) {
        memcpy(to, from, length);
    } else if (length >= 8) {
        memcpy(to, from, 8);
        memcpy(to + length - 8, from + length - 8, 8);
    } else if (length >= 4) {
        memcpy(to, from, 4);
        memcpy(to + length - 4, from + length - 4, 4);
    } else if (length != 0) {
        to[0] = from[0];
        to[length / 2] = from[length / 2];
        to[length - 1] = from[length - 1];
    }
}

/// The text of the one scalar that starts at an offset in a string.
ges_value ges_of_scalar(ges_heap *heap, const ges_string *string, size_t offset);
/// A text or tag from valid UTF-8.
ges_value ges_of_string(ges_heap *heap, ges_form form, ges_text text);
/// Never zero.
uint32_t ges_text_hash(ges_text text);
/// The same for a string, which remembers it if it is local.
uint32_t ges_string_hash(const ges_string *string);
/// The one-scalar text at an index from 0, or Nothing, in constant time. The string is local.
ges_value ges_string_scalar_at(ges_heap *heap, const ges_string *string, int64_t index);

GES_INLINE bool ges_differ_at_once(const ges_string *left, const ges_string *right) {
    return left->length != right->length || left->bytes[0] != right->bytes[0];
}

GES_FAST_INLINE bool ges_string_equal(const ges_string *left, const ges_string *right) {
    return left == right || (!ges_differ_at_once(left, right) && memcmp(left->bytes, right->bytes, left->length) == 0);
}

/// A vector or point with this header, or Nothing if a component is NaN.
GES_FAST_INLINE ges_value ges_of_spatial(ges_heap *heap, uint64_t header, double x, double y, double z) {
    ges_spatial *spatial = x == x && y == y && z == z ? ges_object_new(heap, sizeof *spatial, 0) : NULL;
    if (GES_LIKELY(spatial != NULL)) {
        spatial->xyz[0] = ges_without_negative_zero(x);
        spatial->xyz[1] = ges_without_negative_zero(y);
        spatial->xyz[2] = ges_without_negative_zero(z);
    }
    return ges_of_object(header, spatial);
}

ges_value ges_of_integer_range(ges_heap *heap, int64_t from, int64_t to, int64_t step);
/// Whole components give an integer range, and components that are not finite what the specification says.
ges_value ges_of_float_range(ges_heap *heap, double from, double to, double step);
/// The length of a range of either form.
GES_INLINE int64_t ges_range_length(ges_value range) {
    return ((const ges_integer_range *)range.as.object)->length;
}
/// The term at an index from 0 below the length.
ges_value ges_range_term(ges_value range, int64_t index);
/// Whether a numeric value is one of a range's terms. Takes at most logarithmic time.
bool ges_range_contains(ges_value range, ges_value value);
/// A series' term at an index from 0 after its offset, or Nothing. Takes up to 1,500 additions, which the caller pays
/// for.
ges_value ges_series_term(ges_value series, int64_t index);
/// What the caller of ges_series_term pays.
#define GES_SERIES_TERM_WORK 64

/// Dice with room for `capacity` rolls and a count of 0. Add positive rolls, then call ges_dice_finish.
ges_dice *ges_dice_new(ges_heap *heap, uint64_t capacity);
/// Sorts and sums the rolls, and takes over the reference. NULL gives Nothing.
ges_value ges_dice_finish(ges_heap *heap, ges_dice *dice);

/// Bytes whose content the caller fills in.
ges_bytes *ges_bytes_new(ges_heap *heap, uint64_t count);
ges_value ges_of_bytes(ges_heap *heap, const void *data, size_t count);
/// The script's `as :Bytes`, and its conversions to and from UTF-8. What they cannot convert gives Nothing.
ges_value ges_to_bytes(ges_heap *heap, ges_value value);
ges_value ges_encode_utf8(ges_heap *heap, ges_value string);
ges_value ges_decode_utf8(ges_heap *heap, ges_value bytes);

/// Whether Bytes may hold a value as one item.
GES_INLINE bool ges_is_byte(ges_value value) {
    return value.header == GES_FORM_INTEGER && (uint64_t)value.as.integer <= UINT8_MAX;
}

/// The items that a list of `count` has room for, at least. A short list would otherwise move for each that it gains.
GES_INLINE uint64_t ges_list_room(uint64_t count) {
    return count | 3;
}

/// A list with room for `capacity` items and a count of 0.
GES_FAST_INLINE ges_list *ges_list_new(ges_heap *heap, uint64_t capacity) {
    return ges_container_new(heap, 0, ges_list_room(capacity), 0);
}

GES_INLINE uint32_t ges_list_capacity(const ges_list *list) {
    return (uint32_t)((ges_capacity_of(&list->object) - sizeof *list) / sizeof(ges_value));
}

/// Whether a smaller size class would hold a list.
GES_INLINE bool ges_list_is_loose(const ges_list *list) {
    return sizeof *list + ges_list_room(list->count) * sizeof(ges_value) <=
           ges_class_bytes(list->object.size_class - 1U);
}

/// Adds an owned item to a list with room for it.
GES_FAST_INLINE void ges_list_put(ges_list *list, ges_value item) {
    GES_ASSERT(list->count < ges_list_capacity(list));
    list->items[list->count++] = item;
}

/// Moves a list that nothing else holds into an object of another size. On failure it stays as it is.
bool ges_list_resize(ges_heap *heap, ges_list **list, uint64_t capacity);

/// Adds an owned item to a list that nothing else holds, doubling it if it is full, so it may end up loose. On failure
/// the item is released.
GES_FAST_INLINE bool ges_list_push(ges_heap *heap, ges_list **list, ges_value item) {
    if (GES_UNLIKELY((*list)->count == ges_list_capacity(*list)) &&
        !ges_list_resize(heap, list, (uint64_t)(*list)->count * 2 + 7)) {
        ges_value_release(item);
        return false;
    }
    ges_list_put(*list, item);
    return true;
}

/// Takes over the reference. NULL gives Nothing.
GES_FAST_INLINE ges_value ges_of_list(ges_list *list) {
    return ges_of_object(GES_FORM_LIST, list);
}

/// Adds a text as ges_list_push does.
bool ges_list_push_text(ges_heap *heap, ges_list **list, ges_text text);
/// A list of values that belong to this heap already.
ges_value ges_list_from(ges_heap *heap, const ges_value *items, size_t count);

/// A shape from ascending, unique texts or tags of this heap. `type_name` is a text or Nothing. It is not interned.
ges_value ges_shape_from_sorted(ges_heap *heap, ges_value type_name, const ges_value *keys, size_t count);
/// A shape from texts or tags of this heap in any order, possibly repeated. `slots[i]` becomes the index of `keys[i]`.
/// Pays for the sort, which is n log n for any keys.
ges_value ges_shape_from(ges_heap *heap, ges_value type_name, const ges_value *keys, size_t count, uint32_t *slots);
/// Gives a new shape the header of its values.
void ges_shape_stamp(ges_heap *heap, ges_shape *shape);

/// What a shape with these keys, in this order, has as its `hash`.
uint32_t ges_shape_hash(const ges_shape *shape);

/// A table's keys have none.
GES_INLINE uint64_t *ges_shape_prefixes(const ges_shape *shape) {
    return (uint64_t *)(void *)(shape->keys + shape->count);
}

#define GES_SHAPE_BUCKETS 64
#define GES_MOST_BUCKETED_KEYS 48

/// Nor these. Each is 0, or twice a slot plus one. A key is in the first that was free from its hash on, unless the
/// shape has too many.
GES_INLINE uint8_t *ges_shape_buckets(const ges_shape *shape) {
    return (uint8_t *)(ges_shape_prefixes(shape) + shape->count);
}

/// The bytes that follow a shape's keys.
GES_INLINE uint64_t ges_shape_index_bytes(uint64_t count) {
    return count * sizeof(uint64_t) + GES_SHAPE_BUCKETS;
}

/// Fills those, once the keys are in.
void ges_shape_index(ges_shape *shape);
/// The index of a key, or -1. No choice of keys slows it.
int32_t ges_shape_find(const ges_shape *shape, ges_text key);
/// The same, sooner.
int32_t ges_map_find(const ges_map *map, const ges_string *key);

/// A local map or record of a shape, with a count of 0. Put in one value for each key.
GES_FAST_INLINE ges_map *ges_map_new(ges_heap *heap, ges_shape *shape) {
    GES_ASSERT(!heap->shared);
    ges_map *map = ges_granules_new(heap, sizeof *map / 16 + shape->count, GES_CONTAINER_FLAGS(GES_MAP_FIELDS));
    if (GES_LIKELY(map != NULL)) {
        map->count = 0;
        map->extra = 0;
        shape->object.references++;
        map->shape = (ges_value){GES_FORM_SHAPE, {.object = shape}};
    }
    return map;
}

/// Takes over the reference. NULL gives Nothing.
GES_INLINE ges_value ges_of_map(ges_map *map) {
    return map != NULL ? ges_of_object((uint64_t)ges_shape_of(map)->map_header.as.integer, map) : GES_NOTHING;
}

/// A map or record from keys and values of this heap in any order. Of two with one key, the later wins.
ges_value ges_map_from(ges_heap *heap, ges_value type_name, const ges_value *keys, const ges_value *values,
                       size_t count);
/// The same from two lists, which it releases. They may be incomplete or NULL after a failure. An empty name is a map.
ges_value ges_map_of_lists(ges_heap *heap, ges_text type_name, ges_list *keys, ges_list *values);
/// A map or record with the entries of another and this type name, which is Nothing for a map.
ges_value ges_map_retyped(ges_heap *heap, ges_value type_name, ges_map *map);

/// An interned Handler value from a name and labels that are valid already. All are texts of this heap.
ges_value ges_signature_from(ges_heap *heap, ges_value name, const ges_value *labels, size_t count);
/// The same for a caller that knows whether a label repeats.
ges_value ges_signature_knowing(ges_heap *heap, ges_value name, const ges_value *labels, size_t count, bool repeats);

/// The same from a list of the name and then the labels, which it releases. It may be incomplete after a failure.
ges_value ges_signature_of_list(ges_heap *heap, ges_list *names);

GES_INLINE bool ges_signature_equal(const ges_signature *left, const ges_signature *right) {
    return left == right ||
           (left->hash == right->hash && ges_string_equal(ges_string_of(left->id), ges_string_of(right->id)));
}

/// Fills the named slots of a new local message without tags.
GES_INLINE void ges_message_sign(ges_message *message, ges_signature *signature) {
    signature->object.references++;
    message->signature = (ges_value){GES_FORM_HANDLER, {.object = signature}};
    memset(&message->tags, 0, sizeof message->tags);
}

/// A local message without tags, for a signature of `count` labels. Fill it and call ges_message_hold_arguments.
GES_INLINE ges_message *ges_message_with_room(ges_heap *heap, ges_signature *signature, size_t count) {
    ges_message *message =
        ges_granules_new(heap, sizeof *message / 16 + count, GES_CONTAINER_FLAGS(GES_MESSAGE_FIELDS));
    if (GES_LIKELY(message != NULL)) {
        ges_message_sign(message, signature);
    }
    return message;
}

/// A local message without tags and with a count of 0. Put in one argument for each label.
GES_FAST_INLINE ges_message *ges_message_new(ges_heap *heap, ges_signature *signature) {
    ges_message *message = ges_message_with_room(heap, signature, signature->count);
    if (GES_LIKELY(message != NULL)) {
        message->count = 0;
        message->is_plain = 0;
    }
    return message;
}

/// Ends the filling of a new message with borrowed arguments, whose headers have the bits of `headers` among them.
GES_INLINE void ges_message_hold_arguments(ges_message *message, uint32_t count, uint64_t headers) {
    GES_ASSERT(count == ges_signature_of(message)->count);
    message->count = count;
    message->is_plain = true;
    if (GES_UNLIKELY((headers & GES_FORM_COUNTED) != 0)) {
        message->is_plain = false;
        for (uint32_t index = 0; index < count; index++) {
            (void)ges_retain(message->arguments[index]);
        }
    }
}

/// A Message value from a signature, arguments and tags (as in ges_message) of this heap.
ges_value ges_message_from(ges_heap *heap, const ges_signature *signature, const ges_value *arguments, ges_value tags);
/// The tags of a `with` clause, as in ges_message: those of `first` (a message's tags), then the values with lists
/// flattened, as text, without empty or repeated ones. False, with nothing latched, if one is not a valid tag.
bool ges_tags_from(ges_heap *heap, ges_value first, const ges_value *values, size_t count, ges_value *tags);

#endif
