// The part of <ges/native/code.h> that works on boxed values. A function that gives a bool does one step's common
// cases, or else returns false with nothing done.
#ifndef GES_NATIVE_BOXED_H
#define GES_NATIVE_BOXED_H

// Reading.

GES_PART void *ges_object_in(uint64_t bits) {
    void *object;
    memcpy(&object, &bits, sizeof object);
    return object;
}

GES_PART uint64_t ges_bits_of(const void *object) {
    uint64_t bits = 0;
    memcpy(&bits, &object, sizeof object);
    return bits;
}

#define GES_OBJECT(cell) ((ges_native_object *)ges_object_in((cell).bits))
#define GES_CONTAINER(cell) ((ges_native_container *)ges_object_in((cell).bits))
#define GES_STRING(cell) ((ges_native_string *)ges_object_in((cell).bits))
#define GES_XYZ(cell) (((ges_native_spatial *)ges_object_in((cell).bits))->xyz)
#define GES_IS(form, cell) ((cell).header == GES_NATIVE_##form)
#define GES_IS_COUNTED(cell) (((cell).header & GES_NATIVE_COUNTED) != 0)
#define GES_IS_PRIVATE(cell) ((uint8_t)((cell).header - GES_NATIVE_SHAPE) < GES_NATIVE_PRIVATE_FORMS)
#define GES_IS_UNIQUE(cell) (GES_OBJECT(cell)->references == 1 && (GES_OBJECT(cell)->flags & GES_NATIVE_PINNED) == 0)
#define GES_INTEGER_IN(cell) ((int64_t)(cell).bits)
#define GES_ARE_INTEGERS(left, right) (GES_IS(INTEGER, left) && GES_IS(INTEGER, right))
#define GES_VECTOR_IN(cell) GES_VECTOR(GES_XYZ(cell)[0], GES_XYZ(cell)[1], GES_XYZ(cell)[2])
#define GES_TRUTH(cell) \
    (GES_SURELY(GES_IS(BOOLEAN, cell)) ? (cell).bits != 0 : table->truth((cell).header, (cell).bits))

// Word by word, which is how it was probably just written.
#define GES_COPY(to, from) ((to).header = (from).header, (to).bits = (from).bits)
#define GES_READ(from) GES_VALUE((from).header, (from).bits)

#define GES_IS_CACHED(action, cell) ((cell).header == steps[action].with.member.header)
// Added as integers, or GCC would warn of a null pointer where the cell is a constant Nothing, which no cache holds.
#define GES_CACHED(action, cell)                                                                  \
    ((ges_native_item *)((uintptr_t)GES_CONTAINER(cell) + offsetof(ges_native_container, items) + \
                         sizeof(ges_native_cell) + (uintptr_t)steps[action].with.member.offset))

// These follow runtime/vm/fast/open_units.h. `open` is a header with an open unit, and `first` its routine's first
// action.
#define GES_NOTES(first) ((uint8_t *)&steps[first] + offsetof(ges_native_step, with))
#define GES_NOTE(first, open) (GES_NOTES(first)[(open) / 0x100 - GES_NATIVE_FIRST_OPEN_UNIT])
#define GES_NOTED_HEADER(first, open) (((uint64_t)GES_NOTE(first, open) & 0xFE) * 0x80 + (open) % 0x100 - 0x100)
#define GES_BINDS_UNIT(action, first, open, cell)                     \
    (GES_SURELY((cell).header == GES_NOTED_HEADER(first, open) ||     \
                ((cell).header ^ 1) == GES_NOTED_HEADER(first, open)) \
         ? (GES_NOTE(first, open) |= 1) != 0                          \
         : table->bind_unit(machine, &steps[action], (cell).header) != 0)

GES_PART void ges_unbind_notes(uint8_t *notes) {
    for (int at = 0; at < GES_NATIVE_MOST_OPEN_UNITS; at++) {
        notes[at] &= 0xFE;
    }
}

#define GES_LAST_KEY(cursor, map)                                                 \
    (((const ges_native_shape *)ges_object_in(GES_CONTAINER(map)->items[0].bits)) \
         ->keys[(cursor).next - 2 - GES_CONTAINER(map)->items])

#define GES_HAS_ITEM(list, number) ((uint64_t)(number)-1 < GES_CONTAINER(list)->count)
#define GES_ITEM(list, number) (GES_CONTAINER(list)->items[(uint64_t)(number)-1])
#define GES_IS_MAP(cell) (((uint8_t)(cell).header | 1) == GES_NATIVE_RECORD)
#define GES_HAS_COUNT(cell) (GES_IS(LIST, cell) || GES_IS(TEXT, cell))
#define GES_COUNT(cell) (GES_IS(LIST, cell) ? GES_CONTAINER(cell)->count : GES_STRING(cell)->scalars)
#define GES_PASSES(action, cell) (((cell).header | steps[action].with.pass.ignored) == steps[action].with.pass.header)

/// Where a map or record has the value for this very key, if its bucket leads straight there. Otherwise NULL.
GES_PART ges_native_item *ges_probe(ges_native_cell map, ges_native_cell key) {
    if (GES_UNLIKELY(!GES_IS_MAP(map)) || GES_UNLIKELY((key.header | 1) != GES_NATIVE_TAG) ||
        GES_UNLIKELY(GES_STRING(key)->length - 1 >= GES_NATIVE_SHORT_NAME - 1)) {
        return NULL;
    }
    const ges_native_shape *shape = ges_object_in(GES_CONTAINER(map)->items[0].bits);
    size_t hash = GES_STRING(key)->hash;
    uint32_t link;
    if (GES_IS(TABLE, map)) {
        const char *buckets = (const char *)&shape->keys[shape->capacity] + GES_NATIVE_TABLE_BUCKETS_AT;
        memcpy(&link, buckets + (hash & shape->mask) * sizeof link, sizeof link);
    } else {
        const uint8_t *prefixes = (const uint8_t *)&shape->keys[shape->count];
        link = prefixes[shape->count * sizeof(uint64_t) + hash % GES_NATIVE_SHAPE_BUCKETS];
    }
    return GES_LIKELY((link & 1) != 0) && GES_LIKELY(GES_STRING(shape->keys[link / 2]) == GES_STRING(key))
               ? &GES_CONTAINER(map)->items[1 + (size_t)link / 2]
               : NULL;
}

/// The same for a list's item too.
GES_PART ges_native_item *ges_probe_item(ges_native_cell container, ges_native_cell key) {
    if (!GES_IS(LIST, container)) {
        return ges_probe(container, key);
    }
    return GES_IS(INTEGER, key) && GES_HAS_ITEM(container, key.bits) ? &GES_ITEM(container, key.bits) : NULL;
}

#define GES_FINDS_KEY(map, key)                          \
    (GES_LIKELY((part = ges_probe(map, key)) != NULL) || \
     (part = table->find_key((map).header, (map).bits, (key).header, (key).bits)) != NULL)

GES_PART bool ges_unbox_real(uint64_t has, uint64_t bits, uint64_t header, double *real) {
    if (GES_LIKELY(has == header)) {
        *real = ges_binary64_from_bits(bits);
        return true;
    }
    *real = (double)(int64_t)bits;
    return (has | 1) == header && ges_bounded_integer((int64_t)bits);
}

/// 1 or 0 if two values are texts or tags whose address, length or first byte tells whether they are equal, else -1.
GES_PART int ges_same_words(ges_native_cell left, ges_native_cell right) {
    if (GES_UNLIKELY(left.header != right.header || (right.header | 1) != GES_NATIVE_TAG ||
                     GES_STRING(right)->length >= GES_NATIVE_SHORT_TEXT)) {
        return -1;
    }
    if (GES_STRING(left) == GES_STRING(right)) {
        return 1;
    }
    return GES_LIKELY(GES_STRING(left)->bytes[0] != GES_STRING(right)->bytes[0] ||
                      GES_STRING(left)->length != GES_STRING(right)->length)
               ? 0
               : -1;
}

// Writing a register. These are the first parameters of what does that, and the arguments for a register that may hold
// an object and for one that holds none.

#define GES_TARGET ges_native_machine *machine, const ges_native_table *table, ges_native_cell *out, bool may_hold
#define GES_OVER(cell) machine, table, &(cell), true
#define GES_INTO(cell) machine, table, &(cell), false
#define GES_SAME_TARGET machine, table, out, may_hold

GES_PART void ges_retain_cell(ges_native_cell value) {
    if (GES_IS_COUNTED(value)) {
        GES_OBJECT(value)->references++;
    }
}

GES_PART void ges_release_cell(ges_native_machine *machine, const ges_native_table *table, ges_native_cell value) {
    if (GES_IS_COUNTED(value) && GES_UNLIKELY(--GES_OBJECT(value)->references == 0)) {
        table->destroy(machine->heap, GES_OBJECT(value));
    }
}

/// Takes over a reference.
GES_PART bool ges_give(GES_TARGET, ges_native_cell value) {
    // Stored after the call, the value is at hand for whatever reads the register next.
    if (may_hold) {
        ges_release_cell(machine, table, GES_READ(*out));
    }
    GES_COPY(*out, value);
    return true;
}

GES_PART bool ges_give_copy(GES_TARGET, ges_native_cell value) {
    ges_retain_cell(value);
    return ges_give(GES_SAME_TARGET, value);
}

#define GES_TAKEN(source) (GES_COPY(value, source), (source).header = 0, (source).bits = 0, value)
#define GES_INTEGER(integer) GES_VALUE(GES_NATIVE_INTEGER, integer)
#define GES_BOOLEAN(condition) GES_VALUE(GES_NATIVE_BOOLEAN, condition)

/// `header` is that of a float.
GES_PART bool ges_give_real(GES_TARGET, uint64_t header, double real) {
    if (GES_HARDLY(!ges_bounded(real))) {
        return false;
    }
    if (may_hold) {
        ges_release_cell(machine, table, GES_READ(*out));
    }
    // Two stores keep compilers from selecting the form without a branch, which would make each result wait for it.
    if (GES_LIKELY(ges_has_fraction(real))) {
        return ges_give(machine, table, out, false, GES_VALUE(header, ges_binary64_bits(real)));
    }
    return ges_give(machine, table, out, false, GES_VALUE(header ^ 1, (int64_t)real));
}

// Arithmetic.

GES_PART bool ges_read_plain_number(ges_native_cell number, double *real) {
    if (GES_LIKELY(GES_IS(FLOAT, number))) {
        *real = ges_binary64_from_bits(number.bits);
        return true;
    }
    *real = (double)GES_INTEGER_IN(number);
    return GES_IS(INTEGER, number);
}

#define GES_ARE_PLAIN_NUMBERS(left, right) (ges_read_plain_number(left, &real) && ges_read_plain_number(right, &other))
#define GES_EXACTLY(kernel, left, right) kernel(GES_INTEGER_IN(left), GES_INTEGER_IN(right), &integer)

GES_PART bool ges_clamp_boxed(GES_TARGET, ges_native_cell number, ges_native_cell low, ges_native_cell high) {
    int64_t clamped = GES_CLAMPED(GES_INTEGER_IN(number), GES_INTEGER_IN(low), GES_INTEGER_IN(high));
    return GES_IS(INTEGER, number) && GES_ARE_INTEGERS(low, high) && GES_INTEGER_IN(low) <= GES_INTEGER_IN(high) &&
           ges_give(GES_SAME_TARGET, GES_INTEGER(clamped));
}

// Making objects.

GES_PART void *ges_take_free(ges_native_heap *heap, int granules, uint8_t flags) {
    ges_native_free_object *reused = heap->free_objects[granules - 1];
    heap->room -= granules * 16;
    // Read as bytes, since what is made here has another type in that place.
    void *next;
    memcpy(&next, &reused->next, sizeof next);
    heap->free_objects[granules - 1] = next;
    reused->object.references = 1;
    reused->object.flags = flags;
    return reused;
}

/// An object of `granules` times 16 bytes, if a free one is at hand.
GES_PART void *ges_reuse(ges_native_heap *heap, int granules, uint8_t flags) {
    return GES_HARDLY(heap->free_objects[granules - 1] == NULL || heap->room < granules * 16)
               ? NULL
               : ges_take_free(heap, granules, flags);
}

/// The runtime sees to a register that has an object to itself, which it may use again. No component may be NaN.
GES_PART bool ges_give_vector(GES_TARGET, uint64_t header, ges_vector_slot vector) {
    bool is_counted = may_hold && GES_IS_COUNTED(*out);
    bool may_make = GES_SURELY(table->lends_pools) && !(is_counted && GES_OBJECT(*out)->references == 1);
    ges_native_spatial *made = may_make ? ges_reuse(machine->heap, 2, 0) : NULL;
    if (GES_UNLIKELY(made == NULL)) {
        return false;
    }
    made->xyz[0] = ges_without_negative_zero(vector.x);
    made->xyz[1] = ges_without_negative_zero(vector.y);
    made->xyz[2] = ges_without_negative_zero(vector.z);
    if (is_counted) {
        GES_OBJECT(*out)->references--;
    }
    return ges_give(machine, table, out, false, GES_VALUE(header, ges_bits_of(made)));
}

#define GES_BOX_VECTOR(action, out, header, vector)                                                        \
    if (GES_HARDLY(!table->box_vector(machine->heap, &(out), header, (vector).x, (vector).y, (vector).z))) \
    GES_STOP(action, TROUBLED)

GES_PART bool ges_make_spatial(GES_TARGET, uint64_t form, ges_native_cell x, ges_native_cell y, ges_native_cell z) {
    ges_vector_slot vector;
    return ges_read_plain_number(x, &vector.x) && ges_read_plain_number(y, &vector.y) &&
           ges_read_plain_number(z, &vector.z) && ges_give_vector(GES_SAME_TARGET, form, vector);
}

/// A map whose values are still to be put in, or NULL.
GES_PART ges_native_container *ges_new_map(ges_native_machine *machine, const ges_native_step *step, int count) {
    ges_native_container *map =
        GES_SURELY(step->with.constant.header != 0) ? ges_reuse(machine->heap, 2 + count, GES_NATIVE_MAP_FLAGS) : NULL;
    if (map != NULL) {
        map->count = (uint32_t)count;
        map->room = 0;
        map->items[0].header = GES_NATIVE_SHAPE;
        map->items[0].bits = step->with.constant.bits;
        GES_OBJECT(step->with.constant)->references++;
    }
    return map;
}

/// A list whose items are still to be put in, or NULL.
GES_PART ges_native_container *ges_new_list(ges_native_machine *machine, const ges_native_step *step, int count) {
    ges_native_heap *heap = machine->heap;
    bool may_make = step->with.constant.header != 0 && heap->work_left >= count;
    ges_native_container *list = GES_SURELY(may_make) ? ges_reuse(heap, 1 + (count | 3), GES_NATIVE_LIST_FLAGS) : NULL;
    if (list != NULL) {
        heap->work_left -= count;
        list->count = (uint32_t)count;
        list->room = 0;
    }
    return list;
}

GES_PART bool ges_begin_list(GES_TARGET) {
    ges_native_heap *heap = machine->heap;
    if (GES_HARDLY(!table->lends_pools ||
                   (uint32_t)machine->limits[GES_NATIVE_ITEM_LIMIT] - 1 < GES_NATIVE_FIRST_ROOM ||
                   heap->free_objects[1] == NULL || heap->free_objects[GES_NATIVE_FIRST_ROOM] == NULL ||
                   heap->room < (3 + GES_NATIVE_FIRST_ROOM) * 16)) {
        return false;
    }
    ges_native_container *builder = ges_take_free(heap, 2, GES_NATIVE_MAP_FLAGS);
    ges_native_container *list = ges_take_free(heap, 1 + GES_NATIVE_FIRST_ROOM, GES_NATIVE_LIST_FLAGS);
    builder->count = list->count = 0;
    builder->room = list->room = GES_NATIVE_FIRST_ROOM;
    GES_COPY(builder->items[0], GES_VALUE(GES_NATIVE_LIST, ges_bits_of(list)));
    return ges_give(GES_SAME_TARGET, GES_VALUE(GES_NATIVE_LIST_BUILDER, ges_bits_of(builder)));
}

/// A message whose arguments are still to be put in, or NULL.
GES_PART ges_native_container *ges_new_message(ges_native_machine *machine, const ges_native_table *table, int count) {
    ges_native_container *message =
        GES_SURELY(table->lends_pools) ? ges_reuse(machine->heap, 3 + count, GES_NATIVE_MESSAGE_FLAGS) : NULL;
    if (message != NULL) {
        message->count = (uint32_t)count;
        message->room = 1;
    }
    return message;
}

GES_PART void ges_put_argument(ges_native_container *message, int index, ges_native_cell value) {
    GES_COPY(message->items[2 + index], value);
    if (GES_IS_COUNTED(value)) {
        GES_OBJECT(value)->references++;
        message->room = 0;
    }
}

GES_PART void ges_move_argument(ges_native_container *message, int index, ges_native_cell *source) {
    GES_COPY(message->items[2 + index], *source);
    if (GES_IS_COUNTED(*source)) {
        source->header = source->bits = 0;
        message->room = 0;
    }
}

GES_PART void ges_put_item(ges_native_item *item, ges_native_cell value) {
    GES_COPY(*item, value);
    ges_retain_cell(value);
}

#define GES_MADE_MAP(action) GES_VALUE(steps[action].with.constant.header, ges_bits_of(made))

// Changing objects.

/// The place for a list builder's next item, or NULL if it has no room.
GES_PART ges_native_item *ges_add_place(ges_native_cell builder) {
    if (GES_HARDLY(!GES_IS(LIST_BUILDER, builder) || GES_CONTAINER(builder)->room == 0)) {
        return NULL;
    }
    ges_native_container *list = GES_CONTAINER(GES_CONTAINER(builder)->items[0]);
    GES_CONTAINER(builder)->room--;
    return &list->items[list->count++];
}

GES_PART bool ges_add_item(ges_native_cell builder, ges_native_cell value) {
    ges_native_item *place = ges_add_place(builder);
    if (place != NULL) {
        ges_put_item(place, value);
    }
    return place != NULL;
}

GES_PART bool ges_move_item(ges_native_cell builder, ges_native_cell *source) {
    ges_native_item *place = ges_add_place(builder);
    if (place != NULL) {
        GES_COPY(*place, *source);
        source->header = source->bits = 0;
    }
    return place != NULL;
}

/// Whether `+` has operands for the next, in a host that lets it be used.
#define GES_ADDS_ITEM(action, list, item) \
    (GES_IS(LIST, list) && (item).header != 0 && !GES_IS(TEXT, item) && steps[action].with.constant.header != 0)

/// Adds an item to a list that has room for it, and that nothing else holds.
GES_PART bool ges_append_in_place(const ges_native_table *table, ges_native_cell list, ges_native_cell value) {
    if (!GES_IS(LIST, list) || !GES_IS_UNIQUE(list) || GES_OBJECT(value) == GES_OBJECT(list) || GES_IS_PRIVATE(value) ||
        GES_CONTAINER(list)->count + 2 > table->bytes_by_class[GES_OBJECT(list)->size_class] / 16) {
        return false;
    }
    ges_put_item(&GES_CONTAINER(list)->items[GES_CONTAINER(list)->count++], value);
    return true;
}

GES_PART void ges_replace_item(ges_native_machine *machine, const ges_native_table *table, ges_native_item *item,
                               ges_native_cell value) {
    ges_retain_cell(value);
    ges_release_cell(machine, table, GES_READ(*item));
    GES_COPY(*item, value);
}

/// Sets the key that a step has cached for one of its changes.
#define GES_CHANGE(action, index, cell, source) \
    ges_replace_item(machine, table, &GES_CONTAINER(cell)->items[1 + steps[action].with.changes.slots[index]], source)

#define GES_IS_LIST_OR_RANGE(cell) (GES_IS(LIST, cell) || GES_IS(INTEGER_RANGE, cell))

GES_PART ges_native_cell ges_copy_item(ges_native_item source, int64_t position) {
    if (GES_IS(LIST, source)) {
        ges_native_cell item = GES_READ(GES_CONTAINER(source)->items[position]);
        ges_retain_cell(item);
        return item;
    }
    const ges_native_range *range = ges_object_in(source.bits);
    return GES_INTEGER((uint64_t)range->from + (uint64_t)position * (uint64_t)range->step);
}

/// Gives the next row of two lists or ranges, in lockstep or of their product. The round is the caller's to pay.
GES_PART bool ges_give_pair(GES_TARGET, ges_native_cell *second_out, ges_native_cell iterator) {
    ges_native_pairs *pairs = ges_object_in(iterator.bits);
    if (!GES_IS(OTHER_ITERATOR, iterator) || pairs->count != 2 || (pairs->mode | 1) != GES_NATIVE_CARTESIAN ||
        pairs->has_ended.bits != 0 || !GES_IS_LIST_OR_RANGE(pairs->sources[0]) ||
        !GES_IS_LIST_OR_RANGE(pairs->sources[1]) || machine->heap->work_left < 2) {
        return false;
    }
    machine->heap->work_left -= 2;
    ges_native_cell first = ges_copy_item(pairs->sources[0], pairs->positions[0]);
    ges_native_cell second = ges_copy_item(pairs->sources[1], pairs->positions[1]);
    bool is_lockstep = pairs->mode == GES_NATIVE_LOCKSTEP;
    bool carries = ++pairs->positions[1] == pairs->ends[1];
    if (GES_UNLIKELY(carries)) {
        pairs->positions[1] = 0;
        pairs->has_ended.bits = is_lockstep;
    }
    if ((is_lockstep || carries) && GES_UNLIKELY(++pairs->positions[0] == pairs->ends[0])) {
        pairs->positions[0] = 0;
        pairs->has_ended.bits = 1;
    }
    return ges_give(GES_OVER(*second_out), second) && ges_give(GES_SAME_TARGET, first);
}

/// Moves the next item to `value` out of a list that nothing else holds, or else copies it.
#define GES_TAKE_ITEM(action, cursor, list)                                             \
    do {                                                                                \
        if (GES_OBJECT(list)->references != 1) {                                        \
            GES_COPY(value, *(cursor).next);                                            \
            ges_retain_cell(value);                                                     \
        } else {                                                                        \
            if (GES_HARDLY((GES_OBJECT(list)->flags & GES_NATIVE_PINNED) != 0)) {       \
                integer = (cursor).next - GES_CONTAINER(list)->items;                   \
                if (!table->make_changeable(machine->heap, &(list))) {                  \
                    GES_STOP(action, TROUBLED);                                         \
                }                                                                       \
                (cursor).next = GES_CONTAINER(list)->items + integer;                   \
                (cursor).end = GES_CONTAINER(list)->items + GES_CONTAINER(list)->count; \
            }                                                                           \
            (void)GES_TAKEN(*(cursor).next);                                            \
        }                                                                               \
        (cursor).next++;                                                                \
    } while (0)

#endif
