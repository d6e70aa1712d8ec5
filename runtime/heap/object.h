// How values are laid out. A value is a header word and a payload; larger ones point to a counted object.
//
// Conventions inside the runtime: a ges_value argument is borrowed and a ges_value result is owned, unless a comment
// says otherwise. Object sizes count against the byte limit, so they must be the same on every platform: objects hold
// ges_value slots and fixed-width numbers, never bare pointers or size_t. They must also come back alike from a save,
// so a finished value always lies in the smallest size class that holds it.
#ifndef GES_HEAP_OBJECT_H
#define GES_HEAP_OBJECT_H

#include "base/assert.h"
#include "base/attributes.h"
#include "ges/external.h"
#include "ges/message.h"
#include "heap/kinds.h"

enum {
    GES_OBJECT_SHARED = 1 << 0,    ///< From a thread-safe heap: counted atomically, and never changed once handed out.
    GES_OBJECT_CONTAINER = 1 << 1, ///< Is a ges_container.
    GES_OBJECT_PINNED = 1 << 2,    ///< A snapshot may hold it. See pin.h.
    GES_OBJECT_INTERNED = 1 << 3,  ///< Is in its heap's table. See intern.h.
    GES_OBJECT_UNCHARGED = 1 << 4, ///< A cache that does not count against the byte limit.
    GES_OBJECT_FINALIZED = 1 << 5, ///< Unless it is a container: it is a ges_finalized.
    GES_OBJECT_FIELDS_SHIFT = 5    ///< The top three bits count a container's named slots.
};

typedef struct ges_object {
    uint32_t references;
    uint8_t flags;
    uint8_t size_class;
    uint16_t block_offset; ///< Back to the start of its block, in units of 8 bytes.
} ges_object;

/// An object that holds values: up to seven named slots, then `count` items, then any plain data. Releasing and copying
/// work on every container through this view.
typedef struct ges_container {
    ges_object object;
    uint32_t count;
    uint32_t extra; ///< For the owner's use: an interned object's hash, or a value's depth (value/depth.h).
    ges_value slots[];
} ges_container;

/// The flags of a container with this many named slots.
#define GES_CONTAINER_FLAGS(fields) (GES_OBJECT_CONTAINER | ((fields) << GES_OBJECT_FIELDS_SHIFT))

/// An object with a function to run before its memory is freed. It must not run script code.
typedef struct ges_finalized {
    ges_object object;
    void (*finalize)(struct ges_finalized *self);
} ges_finalized;

GES_INLINE bool ges_is_finalized(const ges_object *object) {
    return (object->flags & (GES_OBJECT_FINALIZED | GES_OBJECT_CONTAINER)) == GES_OBJECT_FINALIZED;
}

/// A text or tag. A NUL follows the bytes, so the first byte can always be read.
typedef struct ges_string {
    ges_object object;
    uint32_t length;
    uint32_t hash; ///< Zero until known. A shared string's is never filled in later.
    uint32_t scalars;
    char bytes[];
} ges_string;

/// A vector or point. No component is NaN or negative zero.
typedef struct ges_spatial {
    ges_object object;
    double xyz[3];
} ges_spatial;

typedef struct ges_integer_range {
    ges_object object;
    int64_t length; ///< Saturated.
    int64_t from;
    int64_t to;
    int64_t step;
} ges_integer_range;

typedef struct ges_float_range {
    ges_object object;
    int64_t length; ///< Saturated.
    double from;
    double to;
    double step;
} ges_float_range;

typedef struct ges_dice {
    ges_object object;
    int64_t sum;
    uint32_t count;
    int32_t rolls[]; ///< Descending.
} ges_dice;

typedef struct ges_bytes {
    ges_object object;
    uint32_t count;
    uint8_t data[];
} ges_bytes;

typedef struct ges_list {
    ges_object object;
    uint32_t count;
    uint32_t extra;
    ges_value items[];
} ges_list;

/// The keys that maps and records share. After them lies a uint64 for each: its first eight bytes, big-endian. Then
/// come GES_SHAPE_BUCKETS bytes, which find most keys by their hash.
typedef struct ges_shape {
    ges_object object;
    uint32_t count;
    uint32_t hash;
    union {
        ges_value type_name; ///< A text, or Nothing for a map.
        struct {
            uint64_t no_name;
            uint32_t capacity;
            uint32_t mask; ///< One less than the number of buckets.
        } table;           ///< For the keys of a table (value/table.h).
    };
    ges_value map_header; ///< An integer: the header of this shape's values. Only tables have the same.
    ges_value keys[];     ///< Texts, ascending and unique.
} ges_shape;

/// A map or record.
typedef struct ges_map {
    ges_object object;
    uint32_t count;
    uint32_t extra;
    ges_value shape;
    ges_value values[];
} ges_map;

struct ges_signature {
    ges_object object;
    uint32_t count;
    uint32_t hash;  ///< Of `id`. Always known.
    ges_value name; ///< A text, as are `id` and the labels.
    ges_value id;
    ges_value repeats; ///< A boolean: a label other than `_` repeats, so it makes no messages.
    ges_value route;   ///< The host's cache of recipients, or Nothing. Never copied or saved.
    ges_value labels[];
};

struct ges_message {
    ges_object object;
    uint32_t count;
    uint32_t is_plain; ///< If 1, it has no tags and no argument has an object. Other numbers promise nothing.
    ges_value signature;
    ges_value tags; ///< A non-empty list of distinct tags, or Nothing.
    ges_value arguments[];
};

/// The numbers of named slots.
enum {
    GES_SHAPE_FIELDS = 2,
    GES_MAP_FIELDS = 1,
    GES_SIGNATURE_FIELDS = 4,
    GES_MESSAGE_FIELDS = 2
};

/// The header of every table. No shape has it, so no cache of members may.
#define GES_TABLE_HEADER (GES_FORM_MAP | 1 << 8)
#define GES_TABLE_ENTRY_BYTES 64

/// What a table counts against the byte limit. Its objects are uncharged, since their size depends on its past.
GES_INLINE int64_t ges_table_bytes(uint32_t count) {
    return ((int64_t)count + 3) * GES_TABLE_ENTRY_BYTES;
}

#define GES_NOTHING ((ges_value){0, {0}})
#define GES_HEADER(form, unit) ((uint64_t)(form) | (uint64_t)(unit) << 8)

GES_INLINE ges_form ges_form_of(ges_value value) {
    return (ges_form)(uint8_t)value.header;
}

GES_INLINE const ges_form_facts *ges_facts_of(ges_value value) {
    return &ges_facts_by_form[ges_form_of(value)];
}

GES_INLINE ges_value_layout ges_layout_of(ges_value value) {
    return (ges_value_layout)ges_facts_of(value)->layout;
}

GES_INLINE bool ges_is_counted(ges_value value) {
    return (value.header & GES_FORM_COUNTED) != 0;
}

/// Copies values without adding references. False if any of them has an object.
GES_INLINE bool ges_copy_plain(ges_value *copies, const ges_value *values, size_t count) {
    uint64_t headers = 0;
    for (size_t index = count; index-- != 0;) {
        uint64_t header = values[index].header;
        headers |= header;
        copies[index].header = header;
        copies[index].as = values[index].as;
    }
    return (headers & GES_FORM_COUNTED) == 0;
}

/// Whether a counted value may be changed in place as it is.
GES_INLINE bool ges_is_unique(ges_value value) {
    const ges_object *object = value.as.object;
    return GES_LIKELY(object->references == 1) && GES_LIKELY((object->flags & GES_OBJECT_PINNED) == 0);
}

GES_INLINE bool ges_is_nothing(ges_value value) {
    return value.header == GES_FORM_NOTHING;
}

/// An integer or float, with any unit.
GES_INLINE bool ges_is_number(ges_value value) {
    return ges_form_of(value) == GES_FORM_INTEGER || ges_form_of(value) == GES_FORM_FLOAT;
}

/// A text or tag.
GES_INLINE bool ges_is_string(ges_value value) {
    return value.header == GES_FORM_TEXT || value.header == GES_FORM_TAG;
}

/// A vector or point.
GES_INLINE bool ges_is_spatial(ges_value value) {
    return ges_form_of(value) == GES_FORM_VECTOR || ges_form_of(value) == GES_FORM_POINT;
}

GES_INLINE bool ges_is_range(ges_value value) {
    return value.header == GES_FORM_INTEGER_RANGE || value.header == GES_FORM_FLOAT_RANGE;
}

/// A map or record.
GES_INLINE bool ges_is_map(ges_value value) {
    return ges_form_of(value) == GES_FORM_MAP || ges_form_of(value) == GES_FORM_RECORD;
}

GES_INLINE bool ges_is_external(ges_value value) {
    return ges_form_of(value) == GES_FORM_EXTERNAL || ges_form_of(value) == GES_FORM_OWNING_EXTERNAL ||
           ges_form_of(value) == GES_FORM_STORED_EXTERNAL;
}

GES_INLINE bool ges_is_iterator(ges_value value) {
    return value.header == GES_FORM_RANGE_ITERATOR || value.header == GES_FORM_ARRAY_ITERATOR ||
           value.header == GES_FORM_OTHER_ITERATOR;
}

/// The unit of a number, vector or point, and none for anything else.
GES_FAST_INLINE ges_unit ges_unit_of(ges_value value) {
    return ges_is_number(value) || ges_is_spatial(value) ? (ges_unit)(uint8_t)(value.header >> 8) : GES_UNIT_NONE;
}

/// A value for an object, taking over the caller's reference. NULL, from a failed allocation, gives Nothing.
GES_INLINE ges_value ges_of_object(uint64_t header, const void *object) {
    ges_value value = {object != NULL ? header : GES_FORM_NOTHING, {0}};
    value.as.object = (void *)object;
    return value;
}

GES_INLINE ges_string *ges_string_of(ges_value value) {
    GES_ASSERT(ges_is_string(value) || ges_is_nothing(value));
    return value.as.object;
}

/// The bytes of a text or tag.
GES_INLINE ges_text ges_text_of(ges_value value) {
    return (ges_text){ges_string_of(value)->bytes, ges_string_of(value)->length};
}

GES_INLINE double *ges_xyz_of(ges_value value) {
    GES_ASSERT(ges_is_spatial(value) || ges_is_nothing(value));
    return ((ges_spatial *)value.as.object)->xyz;
}

GES_INLINE ges_dice *ges_dice_of(ges_value value) {
    GES_ASSERT(value.header == GES_FORM_DICE || ges_is_nothing(value));
    return value.as.object;
}

GES_INLINE ges_bytes *ges_bytes_of(ges_value value) {
    GES_ASSERT(value.header == GES_FORM_BYTES || ges_is_nothing(value));
    return value.as.object;
}

/// The content of a text, a tag or Bytes, which are all compared byte by byte.
GES_INLINE ges_text ges_raw_bytes_of(ges_value value) {
    return value.header == GES_FORM_BYTES
               ? (ges_text){(const char *)ges_bytes_of(value)->data, ges_bytes_of(value)->count}
               : ges_text_of(value);
}

GES_INLINE ges_list *ges_list_of(ges_value value) {
    return value.as.object;
}

GES_INLINE ges_map *ges_map_of(ges_value value) {
    GES_ASSERT(ges_is_map(value) || ges_is_nothing(value));
    return value.as.object;
}

GES_INLINE ges_shape *ges_shape_of(const ges_map *map) {
    return map->shape.as.object;
}

GES_INLINE ges_signature *ges_signature_of(const ges_message *message) {
    return message->signature.as.object;
}

#endif
