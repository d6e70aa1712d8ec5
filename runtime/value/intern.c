// An open-addressed table, at most half full.
#include "value/intern.h"

#include "heap/pin.h"
#include "heap/pool.h"
#include "value/make.h"

enum {
    FIRST_CAPACITY = 32,
    SMALL_SHAPE_KEYS = 32,
    SMALL_SHAPE_BYTES = 1024
};

/// Strings, shapes and signatures differ in their number of named slots.
static unsigned sort_of(const ges_container *object) {
    return object->object.flags >> GES_OBJECT_FIELDS_SHIFT;
}

static bool same_shape(const ges_shape *left, const ges_shape *right) {
    if (left->count != right->count || left->type_name.header != right->type_name.header) {
        return false;
    }
    for (uint32_t index = 0; index < left->count; index++) {
        if (!ges_string_equal(ges_string_of(left->keys[index]), ges_string_of(right->keys[index]))) {
            return false;
        }
    }
    return ges_is_nothing(left->type_name) ||
           ges_string_equal(ges_string_of(left->type_name), ges_string_of(right->type_name));
}

static bool same_content(const void *left, const void *right) {
    switch (sort_of(left)) {
    case GES_SHAPE_FIELDS: return same_shape(left, right);
    case GES_SIGNATURE_FIELDS: return ges_signature_equal(left, right);
    default: return ges_string_equal(left, right);
    }
}

static bool can_be_interned(ges_value value) {
    return ges_is_string(value) || value.header == GES_FORM_SHAPE || value.header == GES_FORM_HANDLER;
}

/// The entry of an object's sort and hash, else the free one that it could take.
static ges_container **entry_for(const ges_heap *heap, const ges_container *object, uint32_t hash) {
    for (size_t index = ges_intern_home(heap, hash);; index = (index + 1) & (heap->interned_capacity - 1)) {
        ges_container **entry = &heap->interned[index];
        if (*entry == NULL || ((*entry)->extra == hash && sort_of(*entry) == sort_of(object))) {
            return entry;
        }
    }
}

static uint32_t hash_of(ges_value value) {
    return ges_is_string(value) ? ges_string_hash(ges_string_of(value))
                                : ((const ges_container *)value.as.object)->extra;
}

void *ges_intern_find(const ges_heap *heap, ges_value value) {
    if (heap->interned_count == 0 || !can_be_interned(value)) {
        return NULL;
    }
    ges_container *const *entry = entry_for(heap, value.as.object, hash_of(value));
    return *entry != NULL && same_content(*entry, value.as.object) ? *entry : NULL;
}

ges_shape *ges_intern_find_plain(const ges_heap *heap, const ges_shape *named) {
    if ((named->object.flags & GES_OBJECT_INTERNED) == 0 || ges_is_nothing(named->type_name)) {
        return NULL;
    }
    // A shape's hash is a sum of those of its texts.
    uint32_t hash = named->hash - ges_string_hash(ges_string_of(named->type_name));
    ges_shape *plain = (void *)*entry_for(heap, (const void *)named, hash);
    bool fits = plain != NULL && ges_is_nothing(plain->type_name) && plain->count == named->count;
    for (uint32_t index = 0; fits && index < named->count; index++) {
        fits = plain->keys[index].as.object == named->keys[index].as.object;
    }
    return fits ? plain : NULL;
}

static void put(ges_heap *heap, ges_container **entry, ges_container *object) {
    GES_ASSERT(heap->interned_count < heap->interned_capacity);
    if (*entry == NULL) {
        *entry = object;
        object->object.flags |= GES_OBJECT_INTERNED;
        heap->interned_count++;
    }
}

/// The object's hash must be known. A string keeps it where a container has `extra`, so the table reads either alike.
static void insert(ges_heap *heap, ges_container *object) {
    if (ges_intern_reserve(heap, heap->interned_count + 1)) {
        put(heap, entry_for(heap, object, object->extra), object);
    }
}

/// Makes room for so many objects in all.
static bool grow(ges_heap *heap, size_t count) {
    ges_container **old = heap->interned;
    size_t old_capacity = old != NULL ? heap->interned_capacity : 0;
    size_t capacity = FIRST_CAPACITY;
    while (capacity / 2 < count) {
        capacity *= 2;
    }
    ges_container **entries = ges_allocate_array(&heap->allocator, capacity, sizeof(ges_container *));
    if (entries == NULL) {
        ges_fail_memory(heap);
        return false;
    }
    heap->interned = entries;
    heap->interned_capacity = capacity;
    heap->interned_count = 0;
    for (size_t index = 0; index < old_capacity; index++) {
        if (old[index] != NULL) {
            insert(heap, old[index]);
        }
    }
    ges_deallocate(&heap->allocator, old, old_capacity * sizeof(ges_container *));
    return true;
}

bool ges_intern_reserve(ges_heap *heap, size_t count) {
    return (heap->interned != NULL && count <= heap->interned_capacity / 2) || grow(heap, count);
}

GES_LOCAL_INLINE bool is_new(ges_value value) {
    return can_be_interned(value) && (((const ges_object *)value.as.object)->flags & GES_OBJECT_INTERNED) == 0;
}

ges_value ges_intern(ges_heap *heap, ges_value value) {
    if (heap->shared || !is_new(value)) {
        return value;
    }
    ges_container *object = value.as.object;
    uint32_t hash = hash_of(value);
    ges_container **entry = heap->interned != NULL ? entry_for(heap, object, hash) : NULL;
    if (entry != NULL && *entry != NULL && same_content(*entry, object)) {
        ges_value known = ges_retain(ges_of_object(value.header, *entry));
        ges_release(heap, value);
        return known;
    }
    if (!ges_is_string(value)) {
        if ((object->object.flags & GES_OBJECT_PINNED) != 0) {
            return value;
        }
        for (ges_value *name = object->slots; name != object->slots + sort_of(object) + object->count; name++) {
            if (is_new(*name)) {
                *name = ges_intern(heap, *name);
                entry = NULL;
            }
        }
    }
    if (entry != NULL && heap->interned_count < heap->interned_capacity / 2) {
        put(heap, entry, object);
    } else {
        insert(heap, object);
    }
    return value;
}

void ges_intern_nothing(ges_heap *heap) {
    for (size_t index = 0; index < heap->interned_capacity; index++) {
        if (heap->interned[index] != NULL) {
            heap->interned[index]->object.flags &= (uint8_t)~GES_OBJECT_INTERNED;
            heap->interned[index] = NULL;
        }
    }
    heap->interned_count = 0;
    heap->entry_shape = NULL;
}

void ges_intern_revived(ges_heap *heap) {
    while (heap->pins->revived != NULL) {
        ges_container *object =
            (ges_container *)GES_OWNER_OF(ges_pin, link, ges_link_pop(&heap->pins->revived))->object;
        insert(heap, object);
    }
    // Being left out only costs bytes.
    ges_heap_clear_failure(heap);
}

bool ges_shape_is_small(const ges_shape *shape) {
    if (shape->count > SMALL_SHAPE_KEYS) {
        return false;
    }
    uint64_t bytes = ges_is_nothing(shape->type_name) ? 0 : ges_string_of(shape->type_name)->length;
    for (uint32_t index = 0; index < shape->count; index++) {
        bytes += ges_string_of(shape->keys[index])->length;
    }
    return bytes <= SMALL_SHAPE_BYTES;
}
