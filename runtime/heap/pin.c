// The table of pins, and the walks that pin, bury and revive. Those queue the pins themselves, so they need no stack.
//
// The parts of a pinned object were pinned no later and die no earlier, so each ghost can be freed by itself.
#include "heap/pin.h"

#include <string.h>

#include "heap/pool.h"

enum {
    FIRST_BUCKET_COUNT = 64
};

static size_t slot_count(const ges_object *object) {
    return (object->flags & GES_OBJECT_CONTAINER) != 0
               ? (size_t)(object->flags >> GES_OBJECT_FIELDS_SHIFT) + ((const ges_container *)object)->count
               : 0;
}

/// The object in a container's slot, or NULL.
static ges_object *part_at(const ges_object *object, size_t index) {
    ges_value slot = ((const ges_container *)object)->slots[index];
    return ges_is_counted(slot) ? slot.as.object : NULL;
}

static ges_pin *pop(ges_link **list) {
    return GES_OWNER_OF(ges_pin, link, ges_link_pop(list));
}

/// Neighbours tend to die together, so they get neighbouring buckets.
static ges_pin **bucket_of(const ges_pins *pins, const ges_object *object) {
    uintptr_t granule = (uintptr_t)object / 16;
    return &pins->buckets[(size_t)(ges_hash_word(0, granule / 64) + granule) & (pins->bucket_count - 1)];
}

/// What points to a pinned object's pin.
static ges_pin **find(const ges_pins *pins, const ges_object *object) {
    ges_pin **place = bucket_of(pins, object);
    while ((*place)->object != object) {
        place = &(*place)->next;
    }
    return place;
}

static void insert(const ges_pins *pins, ges_pin *pin) {
    ges_pin **bucket = bucket_of(pins, pin->object);
    pin->next = *bucket;
    *bucket = pin;
}

static bool grow(ges_heap *heap, ges_pins *pins) {
    ges_pin **old = pins->buckets;
    size_t old_count = pins->bucket_count;
    size_t count = old_count != 0 ? old_count * 2 : FIRST_BUCKET_COUNT;
    ges_pin **buckets = ges_allocate_array(&heap->allocator, count, sizeof(ges_pin *));
    if (buckets == NULL) {
        ges_fail_memory(heap);
        return false;
    }
    pins->buckets = buckets;
    pins->bucket_count = count;
    for (size_t index = 0; index < old_count; index++) {
        while (old[index] != NULL) {
            ges_pin *pin = old[index];
            old[index] = pin->next;
            insert(pins, pin);
        }
    }
    ges_deallocate(&heap->allocator, old, old_count * sizeof(ges_pin *));
    return true;
}

/// Pins one object without its parts, and lists its pin.
static bool add(ges_heap *heap, ges_object *object, ges_link **list) {
    ges_pins *pins = heap->pins;
    ges_pin *pin = pins->count < pins->bucket_count / 2 || grow(heap, pins)
                       ? ges_object_new_uncharged(heap, sizeof *pin, 0)
                       : NULL;
    if (pin == NULL) {
        return false;
    }
    *pin = (ges_pin){.header = pin->header, .object = object, .birth = pins->serial & INT64_MAX};
    insert(pins, pin);
    pins->count++;
    ges_link_push(list, &pin->link);
    object->flags |= GES_OBJECT_PINNED;
    return true;
}

static void take_out(ges_pins *pins, ges_pin *pin) {
    *find(pins, pin->object) = pin->next;
    pins->count--;
    pin->object->flags &= (uint8_t)~GES_OBJECT_PINNED;
}

static void unpin(ges_heap *heap, ges_pin *pin) {
    take_out(heap->pins, pin);
    ges_link_leave(&pin->link);
    ges_object_destroy(heap, &pin->header);
}

bool ges_pin_anew(ges_heap *heap, ges_object *object) {
    ges_link *waiting = NULL;
    ges_link *visited = NULL;
    bool is_whole = add(heap, object, &waiting);
    while (waiting != NULL) {
        ges_pin *pin = pop(&waiting);
        ges_link_push(&visited, &pin->link);
        for (size_t index = slot_count(pin->object); is_whole && index-- != 0;) {
            ges_object *part = part_at(pin->object, index);
            is_whole = part == NULL || (part->flags & GES_OBJECT_PINNED) != 0 || add(heap, part, &waiting);
        }
    }
    while (visited != NULL) {
        ges_pin *pin = pop(&visited);
        if (!is_whole) {
            unpin(heap, pin);
        }
    }
    return is_whole;
}

static bool bury(ges_heap *heap, ges_object *object) {
    ges_pins *pins = heap->pins;
    ges_pin *pin = *find(pins, object);
    if (pins->newest == NULL || pins->newest->serial < pin->birth) {
        unpin(heap, pin);
        return false;
    }
    ges_link *dying = NULL;
    ges_link_leave(&pin->link);
    ges_link_push(&dying, &pin->link);
    while (dying != NULL) {
        pin = pop(&dying);
        ges_link_push(&pins->newest->ghosts, &pin->link);
        object = pin->object;
        heap->room += ges_charged_bytes(object);
        pin->was_interned = (object->flags & GES_OBJECT_INTERNED) != 0;
        if (pin->was_interned) {
            ges_forget_interned(heap, (ges_container *)object);
        }
        for (size_t index = slot_count(object); index-- != 0;) {
            ges_object *part = part_at(object, index);
            if (part != NULL && --part->references == 0) {
                ges_link *link = &(*find(pins, part))->link;
                ges_link_leave(link);
                ges_link_push(&dying, link);
            }
        }
    }
    return true;
}

static void exhume(const ges_pins *pins, const ges_object *ghost, ges_link **list) {
    ges_link *link = &(*find(pins, ghost))->link;
    ges_link_leave(link);
    ges_link_push(list, link);
}

void ges_revive(ges_heap *heap, ges_object *ghost) {
    ges_pins *pins = heap->pins;
    ges_link *rising = NULL;
    exhume(pins, ghost, &rising);
    while (rising != NULL) {
        ges_pin *pin = pop(&rising);
        heap->room -= ges_charged_bytes(pin->object);
        if (pin->was_interned) {
            ges_link_push(&pins->revived, &pin->link);
        }
        for (size_t index = slot_count(pin->object); index-- != 0;) {
            ges_object *part = part_at(pin->object, index);
            if (part != NULL && part->references++ == 0) {
                exhume(pins, part, &rising);
            }
        }
    }
}

static bool replace_pinned(ges_heap *heap, ges_value *value) {
    const ges_object *pinned = value->as.object;
    GES_ASSERT(pinned->references == 1 && (pinned->flags & GES_OBJECT_INTERNED) == 0 && !ges_is_finalized(pinned));
    ges_object *copy = ges_object_new_uncharged(heap, ges_capacity_of(pinned), 0);
    if (copy == NULL) {
        return false;
    }
    memcpy(copy + 1, pinned + 1, ges_capacity_of(pinned) - sizeof *copy);
    copy->flags = pinned->flags & (uint8_t)~GES_OBJECT_PINNED;
    heap->room -= ges_charged_bytes(copy);
    for (size_t index = slot_count(copy); index-- != 0;) {
        (void)ges_retain(((ges_container *)copy)->slots[index]);
    }
    ges_release(heap, *value);
    value->as.object = copy;
    return true;
}

static void close_pins(ges_heap *heap);

bool ges_moment_begin(ges_heap *heap, ges_moment *moment) {
    if (heap->pins == NULL) {
        heap->pins = ges_allocate(&heap->allocator, sizeof *heap->pins);
        if (heap->pins == NULL) {
            ges_fail_memory(heap);
            return false;
        }
        *heap->pins = (ges_pins){.bury = bury, .replace = replace_pinned, .close = close_pins};
    }
    ges_pins *pins = heap->pins;
    *moment = (ges_moment){.heap = heap, .older = pins->newest, .serial = ++pins->serial};
    if (pins->newest != NULL) {
        pins->newest->newer = moment;
    }
    pins->newest = moment;
    return true;
}

// The books are in order before any hook runs, since one may release values or snapshots.
void ges_moment_end(ges_heap *heap, ges_moment *moment) {
    ges_moment *older = moment->older;
    *(moment->newer != NULL ? &moment->newer->older : &heap->pins->newest) = older;
    if (older != NULL) {
        older->newer = moment->newer;
    }
    moment->heap = NULL;
    ges_link *unneeded = NULL;
    while (moment->ghosts != NULL) {
        ges_pin *pin = pop(&moment->ghosts);
        bool is_needed = older != NULL && older->serial >= pin->birth;
        ges_link_push(is_needed ? &older->ghosts : &unneeded, &pin->link);
        if (!is_needed) {
            take_out(heap->pins, pin);
        }
    }
    while (unneeded != NULL) {
        ges_pin *pin = pop(&unneeded);
        ges_object *ghost = pin->object;
        ges_object_destroy(heap, &pin->header);
        if (ges_is_finalized(ghost)) {
            ((ges_finalized *)ghost)->finalize((ges_finalized *)ghost);
        }
        heap->room -= ges_capacity_of(ghost);
        ges_object_recycle(heap, ghost);
    }
}

static void close_pins(ges_heap *heap) {
    while (heap->pins != NULL && heap->pins->newest != NULL) {
        ges_moment_end(heap, heap->pins->newest);
    }
    ges_pins *pins = heap->pins;
    if (pins == NULL) {
        return;
    }
    for (size_t index = 0; index < pins->bucket_count; index++) {
        while (pins->buckets[index] != NULL) {
            unpin(heap, pins->buckets[index]);
        }
    }
    ges_deallocate(&heap->allocator, pins->buckets, pins->bucket_count * sizeof(ges_pin *));
    ges_deallocate(&heap->allocator, pins, sizeof *pins);
    heap->pins = NULL;
}

bool ges_bury(ges_heap *heap, ges_object *object) {
    return heap->pins->bury(heap, object);
}

bool ges_replace_pinned(ges_heap *heap, ges_value *value) {
    return heap->pins->replace(heap, value);
}

void ges_pins_close(ges_heap *heap) {
    if (heap->pins != NULL) {
        heap->pins->close(heap);
    }
}
