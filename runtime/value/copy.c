// Copying values between heaps.
//
// A container is copied before its slots, which start as Nothing, so a failed copy is released like any value.
#include "heap/memo.h"
#include "heap/pool.h"
#include "heap/stack.h"
#include "value/external.h"
#include "value/intern.h"
#include "value/make.h"
#include "value/table.h"
#include "value/walk.h"

enum {
    SMALL_LEAF_BYTES = 128
};

/// Slots that are still to copy. `to` points into a copy that nothing else can see yet.
typedef struct unfilled {
    ges_wide_pointer from;
    ges_wide_pointer to;
    uint64_t count;
} unfilled;

typedef struct copying {
    ges_heap *heap;
    ges_stack stack; ///< Of `unfilled`.
    ges_memo copies;
} copying;

GES_LOCAL_INLINE bool belongs(const ges_heap *heap, const ges_object *object) {
    return (object->flags & GES_OBJECT_SHARED) != 0 ? heap->shared : ges_is_in_heap(object, heap);
}

/// The bytes in use in an object without slots, or 0 if it cannot be copied as bytes.
static size_t leaf_size(ges_value value) {
    switch (ges_layout_of(value)) {
    case GES_LAYOUT_STRING: return (size_t)ges_string_size(ges_string_of(value)->length, ges_string_of(value)->scalars);
    case GES_LAYOUT_SPATIAL: return sizeof(ges_spatial);
    case GES_LAYOUT_RANGE: return sizeof(ges_integer_range);
    case GES_LAYOUT_BYTES: return offsetof(ges_bytes, data) + ges_bytes_of(value)->count;
    case GES_LAYOUT_DICE: return offsetof(ges_dice, rolls) + ges_dice_of(value)->count * sizeof(int32_t);
    case GES_LAYOUT_LIST:
    case GES_LAYOUT_MAP:
    case GES_LAYOUTS_WITHOUT_ITEMS: break;
    }
    return 0;
}

static ges_value copy_leaf(ges_heap *heap, ges_value value, size_t size) {
    if (heap->shared && ges_is_string(value)) {
        // The copy cannot remember its hash later.
        (void)ges_string_hash(ges_string_of(value));
    }
    ges_object *copy = ges_object_new(heap, size, 0);
    if (GES_LIKELY(copy != NULL)) {
        memcpy(copy + 1, (const ges_object *)value.as.object + 1, size - sizeof *copy);
        if (ges_is_string(value) && ges_needs_marks(ges_string_of(value)->length, ges_string_of(value)->scalars)) {
            *ges_mark_count_of((ges_string *)copy) = 0;
        }
    }
    return ges_of_object(value.header, copy);
}

static ges_value begin_copy(copying *self, ges_value value, bool may_recur);

GES_LOCAL_INLINE ges_value begin_slot(copying *self, ges_value slot) {
    return ges_is_counted(slot) ? begin_copy(self, slot, ges_may_recur(slot.as.object) && !ges_are_table_keys(slot))
                                : slot;
}

/// Interning may free the copies of texts in favour of the table's, so those are what a later part must be given.
static ges_value intern_copy(copying *self, const ges_container *source, ges_value names) {
    names = ges_intern(self->heap, names);
    const ges_container *kept = names.as.object;
    for (uint32_t index = 0; index < (kept->object.flags >> GES_OBJECT_FIELDS_SHIFT) + kept->count; index++) {
        const void *original = source->slots[index].as.object;
        if (ges_is_string(source->slots[index]) && ges_memo_get(&self->copies, original) != NULL) {
            (void)ges_memo_put(self->heap, &self->copies, original, kept->slots[index].as.object);
        }
    }
    return names;
}

/// Copies a shape or signature whole. Their slots are only texts and scalars.
static ges_value copy_names(copying *self, ges_value value) {
    ges_heap *heap = self->heap;
    const ges_container *source = value.as.object;
    bool is_shape = value.header == GES_FORM_SHAPE;
    bool interned = !is_shape || ges_shape_is_small(value.as.object);
    void *known = interned ? ges_intern_find(heap, value) : NULL;
    if (known != NULL) {
        return ges_retain(ges_of_object(value.header, known));
    }
    unsigned fields = is_shape ? GES_SHAPE_FIELDS : GES_SIGNATURE_FIELDS;
    ges_container *copy =
        ges_container_new(heap, fields, source->count, is_shape ? ges_shape_index_bytes(source->count) : 0);
    if (copy == NULL) {
        return GES_NOTHING;
    }
    const ges_value *route = is_shape ? NULL : &((const ges_signature *)value.as.object)->route;
    for (uint32_t index = 0; index < fields + source->count; index++) {
        const ges_value *slot = &source->slots[index];
        copy->slots[index] = slot == route || ges_is_nothing(*slot) || ges_failed(heap) ? GES_NOTHING
                             : ges_is_counted(*slot)
                                 ? begin_copy(self, *slot, ges_may_recur(slot->as.object) || ges_are_shared_keys(value))
                                 : *slot;
    }
    copy->count = source->count;
    copy->extra = source->extra;
    ges_value names = ges_of_object(value.header, copy);
    if (ges_failed(heap)) {
        ges_drop(heap, names);
        return GES_NOTHING;
    }
    if (is_shape) {
        // The source may be a table's keys, whose copy is an ordinary shape.
        ges_shape_index(names.as.object);
        ges_shape_stamp(heap, names.as.object);
    }
    return interned ? intern_copy(self, source, names) : names;
}

/// Copies a list, map or message, and leaves the slots from the first with a nested container on to the stack.
static ges_value copy_container(copying *self, ges_value value) {
    ges_heap *heap = self->heap;
    const ges_container *source = value.as.object;
    unsigned fields = source->object.flags >> GES_OBJECT_FIELDS_SHIFT;
    uint64_t room = fields == 0 ? ges_list_room(source->count) : source->count;
    ges_container *copy = ges_order_entries(heap, value) ? ges_container_new(heap, fields, room, 0) : NULL;
    if (copy == NULL) {
        return GES_NOTHING;
    }
    copy->count = source->count;
    // `extra` stays zero: a message's `is_plain` may always be.
    uint32_t total = fields + source->count;
    uint32_t done = 0;
    for (; done < total; done++) {
        ges_value slot = source->slots[done];
        if (ges_is_counted(slot) && (ges_has_parts(slot) || ges_failed(heap))) {
            break;
        }
        copy->slots[done] = begin_slot(self, slot);
    }
    if (done < total) {
        memset(copy->slots + done, 0, (total - done) * sizeof(ges_value));
        unfilled *rest = GES_STACK_PUSH(heap, &self->stack, unfilled);
        if (rest != NULL) {
            *rest = (unfilled){{source->slots + done}, {copy->slots + done}, total - done};
        }
    }
    return ges_of_object(value.header, copy);
}

static ges_value copy_object(copying *self, ges_value value) {
    if (ges_has_parts(value)) {
        return copy_container(self, value);
    }
    if (ges_layout_of(value) == GES_LAYOUT_NAMES) {
        return copy_names(self, value);
    }
    if (value.header == GES_FORM_OWNING_EXTERNAL) {
        return ges_external_rebox(self->heap, value);
    }
    // The interpreter's own objects never leave it.
    size_t size = leaf_size(value);
    GES_ASSERT(size != 0 || ges_layout_of(value) == GES_LAYOUT_OPAQUE);
    return size != 0 ? copy_leaf(self->heap, value, size) : GES_NOTHING;
}

/// The copy of a counted value, whose slots may still be on the stack.
static ges_value begin_copy(copying *self, ges_value value, bool may_recur) {
    ges_heap *heap = self->heap;
    if (belongs(heap, value.as.object)) {
        return ges_hold(heap, value);
    }
    void *earlier = may_recur ? ges_memo_get(&self->copies, value.as.object) : NULL;
    ges_value copy = earlier != NULL ? ges_hold(heap, ges_of_object(value.header, earlier)) : copy_object(self, value);
    if (may_recur && earlier == NULL && !ges_failed(heap)) {
        (void)ges_memo_put(heap, &self->copies, value.as.object, copy.as.object);
    }
    // A map's header holds the serial of its shape, which is now another heap's.
    if (ges_is_map(copy) && !ges_is_nothing(ges_map_of(copy)->shape)) {
        return ges_of_map(ges_map_of(copy));
    }
    return copy;
}

static void fill_slots(copying *self) {
    while (self->stack.count != 0 && !ges_failed(self->heap)) {
        unfilled *top = GES_STACK_TOP(&self->stack, unfilled);
        ges_value slot = *top->from.at++;
        ges_value *target = (ges_value *)top->to.at++;
        if (--top->count == 0) {
            self->stack.count--;
        }
        *target = begin_slot(self, slot);
    }
}

/// Adopts values from the one at `done` on.
static GES_NOINLINE bool adopt_rest(ges_heap *heap, const ges_value *values, size_t done, size_t count,
                                    ges_value *adopted) {
    unfilled first_frames[16];
    copying self;
    self.heap = heap;
    self.stack = GES_STACK_IN(first_frames);
    ges_memo_begin(&self.copies);
    for (; done < count && !ges_failed(heap); done++) {
        ges_value value = values[done];
        if (ges_is_counted(value)) {
            // The array holds no references, so the count does not tell whether it repeats a value.
            size_t size = leaf_size(value);
            bool may_recur = count > 1 && (size == 0 || size > SMALL_LEAF_BYTES || ges_may_recur(value.as.object));
            value = begin_copy(&self, value, may_recur);
            fill_slots(&self);
        }
        adopted[done] = value;
    }
    ges_stack_end(heap, &self.stack);
    ges_memo_end(heap, &self.copies);
    if (GES_LIKELY(!ges_failed(heap))) {
        return true;
    }
    for (size_t index = 0; index < count; index++) {
        ges_drop(heap, index < done ? adopted[index] : GES_NOTHING);
        adopted[index] = GES_NOTHING;
    }
    return false;
}

// What engines usually send needs neither a stack nor a memory of the copies made.
bool ges_adopt_all(ges_heap *heap, const ges_value *values, size_t count, ges_value *adopted) {
    size_t done = 0;
    for (; done < count; done++) {
        ges_value value = values[done];
        if (ges_is_counted(value) && belongs(heap, value.as.object)) {
            value = ges_hold(heap, value);
        } else if (ges_is_counted(value)) {
            size_t size = leaf_size(value);
            if (size == 0 || size > SMALL_LEAF_BYTES || ges_may_recur(value.as.object)) {
                break;
            }
            value = copy_leaf(heap, value, size);
        }
        adopted[done] = value;
    }
    return (done == count && !ges_failed(heap)) || adopt_rest(heap, values, done, count, adopted);
}

ges_value ges_copy_into(ges_heap *heap, ges_value value) {
    if (!ges_is_counted(value) || belongs(heap, value.as.object)) {
        return ges_hold(heap, value);
    }
    size_t size = leaf_size(value);
    if (size != 0) {
        return copy_leaf(heap, value, size);
    }
    void *known = value.header == GES_FORM_HANDLER ? ges_intern_find(heap, value) : NULL;
    if (known != NULL) {
        return ges_retain(ges_of_object(value.header, known));
    }
    ges_value copy;
    (void)ges_adopt_all(heap, &value, 1, &copy);
    return copy;
}
