// The checker takes a census of the objects in the pools, and then finds every reference to each.
#include "support/heap_checker.h"

#include <stdlib.h>

#include "base/utf8.h"
#include "heap/pin.h"
#include "host/host.h"
#include "host/named.h"
#include "value/intern.h"
#include "value/keys.h"
#include "value/make.h"
#include "value/table.h"
#include "vm/module.h"

typedef struct entry {
    const ges_object *object;
    ges_object header;
    uint32_t found;      ///< References to it, or for a free object its places in the lists.
    uint64_t checked_as; ///< The header under which its content was last checked.
} entry;

typedef struct census {
    const ges_heap *heap;
    entry *entries; ///< By address.
    size_t count;
    int64_t bytes; ///< What should count against the limit.
    const char *fault;
} census;

static bool expect(census *self, bool holds, const char *fault) {
    if (!holds && *self->fault == '\0') {
        self->fault = fault;
    }
    return holds;
}

/// Reads the start of an object that may be free, and so poisoned.
__attribute__((no_sanitize_address, noinline)) static ges_free_object peek(const void *object) {
    const volatile ges_free_object *start = object;
    return (ges_free_object){
        {start->object.references, start->object.flags, start->object.size_class, start->object.block_offset},
        start->next};
}

static int by_address(const void *left, const void *right) {
    uintptr_t first = (uintptr_t)((const entry *)left)->object;
    uintptr_t second = (uintptr_t)((const entry *)right)->object;
    return (first > second) - (first < second);
}

static entry *entry_of(const census *self, const void *object) {
    const entry key = {.object = object};
    return self->entries != NULL ? bsearch(&key, self->entries, self->count, sizeof key, by_address) : NULL;
}

static bool is_free(const entry *each) {
    return each->header.references == GES_FREE_MARK;
}

static bool is_ghost(const entry *each) {
    return each->header.references == 0 && (each->header.flags & GES_OBJECT_PINNED) != 0;
}

static void list_objects(census *self) {
    uint64_t reserved = 0;
    size_t capacity = 0;
    for (const ges_block *block = self->heap->blocks; block != NULL; block = block->next) {
        reserved += block->size;
        uint32_t offset = 0;
        while (offset < block->carved) {
            const ges_object *object = (const ges_object *)(block->objects + offset / sizeof(uint64_t));
            ges_object header = peek(object).object;
            if (!expect(self,
                        header.size_class < GES_SIZE_CLASS_COUNT &&
                            (const uint64_t *)(const void *)object - header.block_offset == (const uint64_t *)block,
                        "an object's header is damaged")) {
                return;
            }
            if (self->count == capacity) {
                capacity = capacity * 2 + 64;
                entry *larger = realloc(self->entries, capacity * sizeof *larger);
                assert_non_null(larger);
                self->entries = larger;
            }
            self->entries[self->count++] = (entry){object, header, 0, 0};
            offset += ges_capacity_of(&header);
        }
        expect(self, block->heap == self->heap && offset == block->carved && offset <= block->size,
               "a block's objects do not fill it");
    }
    expect(self, reserved == self->heap->reserved_bytes, "the reserved bytes are not those of the blocks");
    if (self->entries != NULL) {
        qsort(self->entries, self->count, sizeof(entry), by_address);
    }
}

/// A `size_class` of -1 is for the gaps, which may have any.
static void check_free_list(census *self, const ges_free_object *first, int size_class) {
    for (const ges_free_object *object = first; object != NULL; object = peek(object).next) {
        entry *listed = entry_of(self, object);
        bool belongs = listed != NULL && is_free(listed) && listed->found++ == 0 &&
                       (size_class < 0 || listed->header.size_class == size_class);
        if (!expect(self, belongs, "a free list has an object that does not belong in it")) {
            return;
        }
    }
}

static bool is_canonical(double real) {
    return real == real && ges_binary64_bits(real) != GES_BINARY64_SIGN;
}

static bool is_sound_word(ges_value value) {
    ges_form form = ges_form_of(value);
    int64_t whole;
    return form == GES_FORM_BOOLEAN ? (uint64_t)value.as.integer <= 1
           : form == GES_FORM_FLOAT ? is_canonical(value.as.real) && !ges_is_whole(value.as.real, &whole)
                                    : form != GES_FORM_PERCENTAGE || is_canonical(value.as.real);
}

static bool is_sound_string(const ges_string *string) {
    if (ges_string_size(string->length, string->scalars) > ges_capacity_of(&string->object) ||
        (ges_needs_marks(string->length, string->scalars) &&
         *ges_mark_count_of(string) > string->scalars / GES_MARKED_SCALARS)) {
        return false;
    }
    uint32_t hash = (uint32_t)ges_hash_bytes(string->bytes, string->length);
    return string->bytes[string->length] == '\0' && ges_utf8_is_valid(string->bytes, string->length) &&
           string->scalars == ges_utf8_count(string->bytes, string->length) &&
           (string->hash == 0 || string->hash == (hash != 0 ? hash : 1));
}

static bool is_sound_dice(const ges_dice *dice) {
    int64_t sum = 0;
    bool descends = true;
    for (uint32_t index = 0; index < dice->count; index++) {
        sum += dice->rolls[index];
        descends &= dice->rolls[index] > 0 && (index == 0 || dice->rolls[index] <= dice->rolls[index - 1]);
    }
    return descends && sum == dice->sum;
}

static bool is_sound_table(const ges_shape *keys) {
    const ges_table_index *index = ges_index_of(keys);
    bool sound = keys->count <= keys->table.capacity && (!index->is_sorted || keys->hash == ges_shape_hash(keys));
    uint64_t bytes = 0;
    for (uint32_t slot = 0; sound && slot < keys->count; slot++) {
        ges_text key = ges_text_of(keys->keys[slot]);
        bytes += key.length;
        sound = keys->keys[slot].header == GES_FORM_TEXT && ges_shape_find(keys, key) == (int32_t)slot &&
                (slot == 0 || !index->is_sorted || ges_text_compare(ges_text_of(keys->keys[slot - 1]), key) < 0);
    }
    return sound && bytes == index->key_bytes && (keys->object.references == 1 || index->is_sorted);
}

static bool is_sound_shape(const ges_shape *shape) {
    if (ges_is_hashed(shape)) {
        return is_sound_table(shape);
    }
    bool sound = true;
    for (uint32_t index = 0; sound && index < shape->count; index++) {
        ges_value key = shape->keys[index];
        sound = key.header == GES_FORM_TEXT && ges_shape_prefixes(shape)[index] == ges_text_prefix(ges_text_of(key)) &&
                (index == 0 || ges_text_compare(ges_text_of(shape->keys[index - 1]), ges_text_of(key)) < 0);
    }
    return sound;
}

static bool is_sound_map(ges_value value) {
    const ges_map *map = ges_map_of(value);
    return map->shape.header == GES_FORM_SHAPE && map->count == ges_shape_of(map)->count &&
           value.header == (uint64_t)ges_shape_of(map)->map_header.as.integer;
}

static bool is_sound_message(const ges_message *message) {
    bool is_plain = ges_is_nothing(message->tags);
    for (uint32_t index = 0; index < message->count; index++) {
        is_plain &= !ges_is_counted(message->arguments[index]);
    }
    return message->signature.header == GES_FORM_HANDLER && message->count == ges_signature_of(message)->count &&
           (is_plain || message->is_plain != 1) && (ges_is_nothing(message->tags) || ges_length_of(message->tags) != 0);
}

static bool is_sound(ges_value value) {
    ges_value_layout layout = ges_layout_of(value);
    if (layout != GES_LAYOUT_WORD && value.as.object == NULL) {
        return false;
    }
    switch (layout) {
    case GES_LAYOUT_WORD: return is_sound_word(value);
    case GES_LAYOUT_STRING: return is_sound_string(ges_string_of(value));
    case GES_LAYOUT_SPATIAL:
        return is_canonical(ges_xyz_of(value)[0]) && is_canonical(ges_xyz_of(value)[1]) &&
               is_canonical(ges_xyz_of(value)[2]);
    case GES_LAYOUT_RANGE: return ges_range_length(value) >= 0;
    case GES_LAYOUT_BYTES:
        return offsetof(ges_bytes, data) + ges_bytes_of(value)->count <= ges_capacity_of(value.as.object);
    case GES_LAYOUT_DICE: return is_sound_dice(ges_dice_of(value));
    case GES_LAYOUT_LIST: return ges_list_of(value)->count <= ges_list_capacity(ges_list_of(value));
    case GES_LAYOUT_MAP: return is_sound_map(value);
    case GES_LAYOUT_MESSAGE: return is_sound_message(value.as.object);
    case GES_LAYOUT_NAMES: return value.header != GES_FORM_SHAPE || is_sound_shape(value.as.object);
    case GES_LAYOUT_BOX: return ges_is_finalized(value.as.object);
    case GES_LAYOUT_FIELDS: return ges_list_of(value)->count >= ges_type_describe(ges_value_type(value))->field_count;
    case GES_LAYOUT_OPAQUE: break;
    }
    return true;
}

/// Counts a reference. NULL if it leads to no living object of this heap.
static entry *find_reference(census *self, const void *object) {
    entry *target = entry_of(self, object);
    if (!expect(self, target != NULL && !is_free(target) && !is_ghost(target),
                "a reference leads to no living object") ||
        target == NULL) {
        return NULL;
    }
    target->found++;
    return target;
}

static void find_value(census *self, ges_value value) {
    if (ges_is_counted(value)) {
        entry *target = find_reference(self, value.as.object);
        if (target == NULL || target->checked_as == value.header) {
            return;
        }
        target->checked_as = value.header;
    }
    expect(self, is_sound(value), "a value is not in its canonical form");
}

static void find_values(census *self, const ges_value *values, size_t count) {
    for (size_t index = 0; index < count; index++) {
        find_value(self, values[index]);
    }
}

static void find_slots(census *self, const ges_container *container) {
    size_t slots = (size_t)(container->object.flags >> GES_OBJECT_FIELDS_SHIFT) + container->count;
    if (expect(self, sizeof *container + slots * sizeof(ges_value) <= ges_capacity_of(&container->object),
               "a container overflows its size class")) {
        find_values(self, container->slots, slots);
    }
}

static void find_delivery(census *self, const ges_delivery *delivery) {
    find_value(self, ges_of_message(delivery->message));
    if (delivery->cascade != NULL) {
        (void)find_reference(self, delivery->cascade);
    }
}

static void find_named(census *self, const ges_named_timer *named) {
    (void)find_reference(self, named);
    if (named->timer.deadline == GES_CANCELLED) {
        self->bytes -= GES_NAMED_TIMER_BYTES;
        return;
    }
    find_delivery(self, &named->timer.delivery);
    find_value(self, ges_of_object(GES_FORM_TEXT, named->name));
    expect(self, named->holder != NULL ? named->holder->attached : named->period == 0, "a timer has lost its holder");
}

static void find_schedule(census *self, const ges_schedule *schedule) {
    for (size_t place = 0; place < schedule->count; place++) {
        const ges_timer *timer = ges_schedule_at(schedule, place);
        if (ges_named_timer_of(&timer->delivery) != NULL) {
            find_named(self, ges_named_timer_of(&timer->delivery));
        } else if (find_reference(self, timer) != NULL) {
            expect(self, timer->place == place, "a timer does not know its place");
            find_delivery(self, &timer->delivery);
            // A parked message costs only what it did in the ring.
            self->bytes -= timer->deadline == GES_PARKED ? GES_TIMER_BYTES : 0;
        }
    }
}

static void find_queue(census *self, const ges_queue *queue) {
    for (size_t index = 0; index < queue->count; index++) {
        const ges_delivery *queued = ges_queue_at(queue, index);
        if (ges_named_timer_behind(queued) != NULL) {
            find_named(self, ges_named_timer_behind(queued));
        } else {
            find_delivery(self, queued);
        }
    }
    if (queue->firing != NULL) {
        find_named(self, queue->firing);
    }
    for (size_t index = 0; index < queue->publication_count; index++) {
        find_delivery(self, &queue->publications[index]);
    }
    find_schedule(self, &queue->timers);
    find_schedule(self, &queue->parked);
    self->bytes += (int64_t)(ges_queue_pending(queue) + queue->publication_count) * GES_DELIVERY_BYTES;
}

static void find_registrant(census *self, const ges_registrant *registrant) {
    if (registrant->captures == 0) {
        return;
    }
    self->bytes += registrant->bytes;
    if (registrant->is_instance) {
        const ges_module *module = ((const ges_instance *)registrant)->module;
        find_values(self, module->held, module->held_count);
    } else {
        const ges_subscription *subscription = (const ges_subscription *)registrant;
        find_value(self, subscription->signature);
        find_value(self, subscription->required_tags);
        find_value(self, subscription->excluded_tags);
    }
}

static void find_roots(census *self, const ges_host *host) {
    find_queue(self, &host->queue);
    find_value(self, host->state);
    find_value(self, host->mounts);
    if (host->dispatch.delivery.message != NULL) {
        find_delivery(self, &host->dispatch.delivery);
    }
    for (size_t index = 0; index < host->vm.register_capacity; index++) {
        if (ges_is_counted(host->vm.registers[index])) {
            expect(self, host->vm.handler != NULL, "a register holds an object between handlers");
            find_value(self, host->vm.registers[index]);
        }
    }
    for (const ges_registrant *each = host->first_registrant; each != NULL; each = each->next) {
        find_registrant(self, each);
        find_value(self, each->is_instance ? ((const ges_instance *)each)->part : GES_NOTHING);
    }
}

/// Each entry of the table must be flagged, and be what a search for it finds.
static void check_interned(census *self, size_t flagged) {
    const ges_heap *heap = self->heap;
    size_t count = 0;
    for (size_t index = 0; index < heap->interned_capacity; index++) {
        const ges_container *object = heap->interned[index];
        const entry *listed = object != NULL ? entry_of(self, object) : NULL;
        count += object != NULL;
        if (listed != NULL && !is_free(listed) && (listed->header.flags & GES_OBJECT_INTERNED) != 0) {
            unsigned fields = listed->header.flags >> GES_OBJECT_FIELDS_SHIFT;
            ges_form form = fields == 0                  ? GES_FORM_TEXT
                            : fields == GES_SHAPE_FIELDS ? GES_FORM_SHAPE
                                                         : GES_FORM_HANDLER;
            expect(self, ges_intern_find(heap, ges_of_object(form, object)) == object, "an interned object is lost");
        } else {
            expect(self, object == NULL, "the table has an object that is not interned");
        }
    }
    expect(self, count == flagged && count == heap->interned_count && count * 2 <= heap->interned_capacity,
           "the table's count is wrong");
}

static bool is_pinned(const census *self, const void *object) {
    const entry *listed = entry_of(self, object);
    return listed != NULL && !is_free(listed) && (listed->header.flags & GES_OBJECT_PINNED) != 0;
}

/// Each pinned object has a pin and only pinned parts, and each ghost waits in a moment that may need it.
static void check_pins(census *self) {
    const ges_pins *pins = self->heap->pins;
    size_t pinned = 0;
    for (const entry *each = self->entries; each != self->entries + self->count; each++) {
        if (is_free(each) || (each->header.flags & GES_OBJECT_PINNED) == 0) {
            continue;
        }
        pinned++;
        const ges_container *container = (const ges_container *)each->object;
        bool has_slots = (each->header.flags & GES_OBJECT_CONTAINER) != 0;
        for (size_t left = has_slots ? (each->header.flags >> GES_OBJECT_FIELDS_SHIFT) + container->count : 0;
             left-- != 0;) {
            expect(self, !ges_is_counted(container->slots[left]) || is_pinned(self, container->slots[left].as.object),
                   "a pinned object has a part that is not");
        }
    }
    expect(self, pinned == (pins != NULL ? pins->count : 0), "the pins are not those of the pinned objects");
    for (const ges_moment *moment = pins != NULL ? pins->newest : NULL; moment != NULL; moment = moment->older) {
        for (ges_link *link = moment->ghosts; link != NULL; link = link->next) {
            const ges_pin *pin = GES_OWNER_OF(ges_pin, link, link);
            entry *ghost = entry_of(self, pin->object);
            expect(self, ghost != NULL && is_ghost(ghost) && ghost->found++ == 0 && pin->birth <= moment->serial,
                   "a moment keeps what it should not");
        }
    }
}

static void check_count(census *self, const entry *each, engine_references engine) {
    if (is_free(each) || is_ghost(each)) {
        expect(self, each->found == 1, is_free(each) ? "a free object is in no list" : "a ghost is in no list");
        return;
    }
    expect(self, each->header.references >= each->found && each->header.references != 0, "a count is too low");
    // Routes and spans are the router's own business.
    if (ges_charged_bytes(each->object) != 0) {
        expect(self, engine == ENGINE_MAY_HOLD || each->header.references == each->found, "a count is too high");
        self->bytes += ges_charged_bytes(each->object);
    }
}

const char *heap_fault(const ges_host *host, engine_references engine) {
    const ges_heap *heap = host->heap;
    census self = {.heap = heap, .fault = ""};
    list_objects(&self);
    for (int size_class = 0; size_class < GES_SIZE_CLASS_COUNT; size_class++) {
        check_free_list(&self, heap->free_objects[size_class], size_class);
    }
    check_free_list(&self, heap->gaps, -1);
    find_roots(&self, host);
    check_pins(&self);
    size_t interned = 0;
    for (const entry *each = self.entries; each != self.entries + self.count; each++) {
        interned += !is_free(each) && (each->header.flags & GES_OBJECT_INTERNED) != 0;
        if (!is_free(each) && !is_ghost(each) && (each->header.flags & GES_OBJECT_CONTAINER) != 0) {
            find_slots(&self, (const ges_container *)each->object);
        }
    }
    for (size_t index = 0; index < self.count; index++) {
        check_count(&self, &self.entries[index], engine);
    }
    check_interned(&self, interned);
    expect(&self, self.bytes == ges_heap_used(heap), "the byte account is wrong");
    free(self.entries);
    return self.fault;
}
