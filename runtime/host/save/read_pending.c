// Reading the pending messages. A recipient checks a message's signature for itself, so no route can give a handler the
// wrong arguments.
#include "host/named.h"
#include "host/save/restoration.h"

ges_saved_registrant *ges_living_at(ges_restoration *self, uint64_t position) {
    bool is_living = position < self->saved_count && self->registrants[position].standing != GES_STANDING_RETIRED;
    return ges_expect(&self->reader, is_living, "a recipient") ? &self->registrants[position] : NULL;
}

/// Borrowed, or NULL.
static ges_cascade *load_cascade(ges_restoration *self) {
    ges_save_reader *reader = &self->reader;
    uint64_t number = ges_load_count(reader, GES_SAVED_NEW + (uint64_t)self->cascade_count);
    if (number != GES_SAVED_NEW) {
        return number != GES_SAVED_NONE ? self->cascades[number - GES_SAVED_FIRST] : NULL;
    }
    if (!GES_LOAD_RESERVE(reader, self->cascades, self->cascade_capacity, self->cascade_count)) {
        return NULL;
    }
    ges_cascade *cascade = ges_cascade_new(reader->heap);
    if (cascade != NULL) {
        cascade->length = (int64_t)ges_load_count(reader, GES_UNLIMITED);
        self->cascades[self->cascade_count++] = cascade;
    }
    return cascade;
}

/// Leaves the message NULL if a patch has taken the program or its initialization away.
static bool load_initialization(ges_restoration *self, ges_delivery *delivery) {
    ges_saved_registrant *saved = ges_living_at(self, ges_load_count(&self->reader, UINT64_MAX));
    if (saved == NULL || !ges_expect(&self->reader, saved->start.state == GES_RUN_PENDING && !saved->has_initialization,
                                     "an initialization")) {
        return false;
    }
    saved->has_initialization = true;
    *delivery = (ges_delivery){0};
    if (saved->ours != NULL && !ges_instance_initialization((ges_instance *)saved->ours, delivery)) {
        return false;
    }
    saved->start.state = delivery->message != NULL ? GES_RUN_PENDING : GES_RUN_COMPLETED;
    return delivery->message != NULL || ges_expect(&self->reader, !saved->is_unchanged, "an initialization");
}

/// Owned. NULL if nothing handles the message's name any more, or after a failure.
static ges_route *find_route(ges_restoration *self, uint64_t number, const ges_message *message) {
    ges_host *host = self->reader.host;
    if (number == 0) {
        return ges_route_retain(host->router.nobody);
    }
    ges_text name = ges_text_of(ges_signature_of(message)->name);
    (void)ges_charge_bytes(host->heap, name.length);
    ges_topic *topic = number % 2 != 0 ? host->router.fallback : ges_topic_find(host, name);
    if (!ges_expect(&self->reader, (topic != NULL || !self->is_exact) && number / 2 != 0, "a message's route") ||
        topic == NULL) {
        return NULL;
    }
    uint64_t epoch = ges_epoch_of(self, number / 2);
    ges_route *known = ges_route_at(ges_tree_from(topic->routes, epoch));
    return known != NULL && ges_route_epoch(known) == epoch ? ges_route_retain(known)
                                                            : ges_route_new(host->heap, topic, epoch);
}

static ges_registrant *owner_of_last(const ges_restoration *self) {
    return self->owner != NULL ? self->owner->ours : NULL;
}

static bool load_addressed(ges_restoration *self, ges_delivery *delivery) {
    ges_save_reader *reader = &self->reader;
    uint64_t owner_number = ges_load_count(reader, GES_SAVED_UNKNOWN_OWNER + (uint64_t)self->saved_count);
    uint64_t route_number = ges_load_count(reader, (uint64_t)reader->end * 2);
    ges_message *message = ges_load_object(reader, GES_FORM_MESSAGE, "a message");
    if (message == NULL) {
        return false;
    }
    ges_route *route = find_route(self, route_number, message);
    self->owner =
        owner_number >= GES_SAVED_FIRST_OWNER ? &self->registrants[owner_number - GES_SAVED_FIRST_OWNER] : NULL;
    const ges_registrant *owner = owner_of_last(self);
    message->object.references++;
    *delivery = (ges_delivery){.message = message,
                               .route = route != NULL ? route : ges_route_retain(reader->host->router.nobody),
                               .owner = owner_number == GES_SAVED_UNKNOWN_OWNER ? GES_UNKNOWN_OWNER
                                        : owner != NULL                         ? owner->order
                                                                                : 0,
                               .flags = route != NULL ? 0 : GES_DELIVERY_ORPHAN};
    return true;
}

/// Reads an owned delivery with no flags but those allowed. False, with nothing owned, after a failure and for an
/// initialization that is no more.
static bool load_delivery(ges_restoration *self, uint32_t allowed, ges_delivery *delivery) {
    uint32_t flags = (uint32_t)ges_load_fixed(&self->reader, 1);
    ges_cascade *cascade = self->version != 1 ? load_cascade(self) : NULL;
    self->owner = NULL;
    allowed |= self->has_stage ? GES_SAVED_STAGED : 0;
    allowed &= self->version == 1 ? ~(uint32_t)(GES_DELIVERY_ORPHAN | GES_DELIVERY_NAMED | GES_DELIVERY_HEARD)
               : (flags & GES_DELIVERY_NAMED) != 0 ? ~(uint32_t)(GES_DELIVERY_INITIALIZATION | GES_DELIVERY_FROM_ENGINE)
                                                   : ~(uint32_t)GES_DELIVERY_HEARD;
    if (!ges_expect(&self->reader, (flags & ~allowed) == 0, "a delivery's flags")) {
        return false;
    }
    if ((flags & GES_DELIVERY_INITIALIZATION) != 0) {
        if (!load_initialization(self, delivery)) {
            return false;
        }
    } else if (self->version == 1 ? ges_load_listed_delivery(self, delivery) : load_addressed(self, delivery)) {
        delivery->flags |= flags & ~(uint32_t)(GES_SAVED_STAGED | (self->is_exact ? GES_DELIVERY_HEARD : 0));
        delivery->stage =
            (flags & GES_SAVED_STAGED) != 0 && self->dispatch.initializing != NULL ? GES_RESTORED_STAGE : 0;
    } else {
        return false;
    }
    // A host that was not watched gave out no IDs.
    uint64_t id = self->version != 1 ? ges_load_count(&self->reader, self->sends) : 0;
    if (delivery->message == NULL) {
        return false;
    }
    delivery->id = !self->reader.host->is_watched ? 0 : id != 0 ? id : ++self->sends;
    delivery->cascade = cascade;
    if (cascade != NULL) {
        cascade->object.references++;
    }
    return true;
}

static int64_t load_deadline(ges_restoration *self) {
    int64_t delay = (int64_t)ges_load_count(&self->reader, INT64_MAX);
    if (delay != 0 || self->version == 1) {
        return delay < INT64_MAX - self->now ? self->now + delay : INT64_MAX;
    }
    int64_t lateness = (int64_t)ges_load_count(&self->reader, INT64_MAX);
    return lateness < self->now ? self->now - lateness : 0;
}

/// Reads what follows a named timer's delivery, which this takes over. NULL after a failure. Nothing could end the
/// repeating timer of a program that is gone, so that fires just once more.
static ges_named_timer *load_named(ges_restoration *self, const ges_delivery *delivery, bool must_repeat) {
    ges_save_reader *reader = &self->reader;
    ges_registrant *sender = owner_of_last(self);
    ges_string *name = ges_load_object(reader, GES_FORM_TEXT, "a timer's name");
    bool is_held = ges_load_count(reader, 1) != 0;
    int64_t period = (int64_t)ges_load_count(reader, is_held ? INT64_MAX : 0);
    bool may_hold = name != NULL && self->owner != NULL && self->owner->is_instance &&
                    self->owner->standing == GES_STANDING_ATTACHED &&
                    (sender == NULL || ges_named_find(&self->queue, reader->heap, sender, name) == NULL);
    if (!ges_expect(reader, (may_hold || !is_held) && (period == 0 ? !must_repeat : delivery->cascade == NULL),
                    "a timer's name")) {
        ges_delivery_release(reader->heap, delivery);
        return NULL;
    }
    ges_named_timer *named = ges_named_new(&self->queue, reader->heap, delivery, name, sender != NULL ? period : 0);
    if (named != NULL && is_held) {
        ges_named_assign(&self->queue, named, sender);
    }
    return named;
}

static void load_firing(ges_restoration *self) {
    uint32_t allowed = GES_DELIVERY_NAMED | GES_DELIVERY_PUBLISH | GES_DELIVERY_ORPHAN | GES_DELIVERY_HEARD;
    ges_delivery delivery;
    if (ges_load_count(&self->reader, 1) == 0 || !ges_expect(&self->reader, !self->has_stage, "a repeating timer") ||
        !load_delivery(self, allowed, &delivery)) {
        return;
    }
    ges_named_timer *named = self->queue.firing = load_named(self, &delivery, true);
    if (named != NULL) {
        named->timer.deadline = GES_FIRING;
        named->deadline = load_deadline(self);
        if (named->period == 0) {
            ges_named_free(&self->queue, self->reader.heap, named);
        }
    }
}

static void load_dispatch(ges_restoration *self) {
    ges_save_reader *reader = &self->reader;
    if (ges_load_count(reader, 1) == 0) {
        return;
    }
    size_t flags_offset = reader->offset;
    ges_delivery delivery;
    if (load_delivery(self, GES_DELIVERY_FROM_ENGINE | GES_DELIVERY_INITIALIZATION | GES_DELIVERY_ORPHAN, &delivery)) {
        self->dispatch.delivery = delivery;
        self->dispatch.initializing = delivery.route->initialized;
    }
    if (ges_failed(self->reader.heap)) {
        return;
    }
    self->has_stage = (reader->bytes[flags_offset] & GES_DELIVERY_INITIALIZATION) != 0;
    if (self->version == 1) {
        ges_load_listed_progress(self);
    } else {
        ges_load_progress(self);
        load_firing(self);
    }
}

static void load_entry(ges_restoration *self) {
    ges_heap *heap = self->reader.heap;
    uint32_t allowed = GES_DELIVERY_FROM_ENGINE | GES_DELIVERY_INITIALIZATION | GES_DELIVERY_PUBLISH |
                       GES_DELIVERY_ORPHAN | GES_DELIVERY_NAMED;
    ges_delivery delivery;
    if (!ges_queue_reserve(&self->queue, heap) || !load_delivery(self, allowed, &delivery)) {
        return;
    }
    if ((delivery.flags & GES_DELIVERY_NAMED) != 0) {
        ges_named_timer *named = load_named(self, &delivery, false);
        if (named != NULL) {
            named->deadline = load_deadline(self);
            *ges_queue_append(&self->queue, heap) = ges_stand_in_for(named);
        }
        return;
    }
    *ges_queue_append(&self->queue, heap) = delivery;
    if ((delivery.flags & GES_DELIVERY_PUBLISH) != 0 &&
        ges_expect(&self->reader, self->version == 1, "a delivery's flags")) {
        ges_split_publication(self);
    }
}

/// Takes over a delivery for which there is room.
static void schedule(ges_restoration *self, const ges_delivery *delivery, int64_t deadline, ges_registrant *sender) {
    ges_delivery *entry = ges_queue_schedule(&self->queue, self->reader.heap, deadline, sender);
    if (entry != NULL) {
        *entry = *delivery;
    } else {
        ges_delivery_release(self->reader.heap, delivery);
    }
}

static void load_timer(ges_restoration *self) {
    ges_heap *heap = self->reader.heap;
    ges_delivery delivery;
    int64_t deadline = load_deadline(self);
    uint32_t allowed = GES_DELIVERY_PUBLISH | GES_DELIVERY_ORPHAN | GES_DELIVERY_NAMED | GES_DELIVERY_HEARD |
                       (self->version != 1 ? GES_DELIVERY_TAKEN : 0);
    if (!ges_queue_reserve_timer(&self->queue, heap) || !load_delivery(self, allowed, &delivery)) {
        return;
    }
    ges_registrant *sender = owner_of_last(self);
    if ((delivery.flags & GES_DELIVERY_NAMED) != 0) {
        ges_named_timer *named = load_named(self, &delivery, false);
        if (named != NULL) {
            ges_named_schedule(&self->queue, heap, named, deadline, sender);
        }
        return;
    }
    delivery.owner = self->version == 1 ? GES_UNKNOWN_OWNER : delivery.owner;
    schedule(self, &delivery, deadline, sender);
}

/// If a patch has taken the initialization away, nothing can fail any more, and its publications are due.
static void load_publication(ges_restoration *self) {
    ges_queue *queue = &self->queue;
    ges_heap *heap = self->reader.heap;
    bool is_staged = self->dispatch.initializing != NULL;
    ges_delivery delivery;
    if (!ges_expect(&self->reader, self->has_stage, "a staged publication") ||
        !(is_staged ? ges_queue_reserve_publication(queue, heap) : ges_queue_reserve_timer(queue, heap)) ||
        !load_delivery(self, GES_DELIVERY_TAKEN, &delivery)) {
        return;
    }
    (void)ges_expect(&self->reader, delivery.route->topic == NULL && (delivery.flags & GES_DELIVERY_ORPHAN) == 0,
                     "a staged publication");
    if (is_staged) {
        ges_queue_stage_publication(queue, heap, &delivery);
    } else {
        delivery.flags |= GES_DELIVERY_PUBLISH;
        schedule(self, &delivery, self->now, NULL);
    }
}

void ges_load_pending(ges_restoration *self) {
    load_dispatch(self);
    for (size_t left = ges_load_length(&self->reader); left != 0 && !ges_failed(self->reader.heap); left--) {
        load_entry(self);
    }
    for (size_t left = ges_load_length(&self->reader); left != 0 && !ges_failed(self->reader.heap); left--) {
        load_timer(self);
    }
    for (size_t left = ges_load_length(&self->reader); left != 0 && !ges_failed(self->reader.heap); left--) {
        load_publication(self);
    }
    bool has_all_spans = self->version != 1 && self->is_exact;
    for (size_t index = 0; index < self->registrant_count && !has_all_spans && !ges_failed(self->reader.heap);
         index++) {
        if (ges_lives_on(&self->registrants[index]) && self->registrants[index].standing == GES_STANDING_ATTACHED) {
            ges_open_spans(self, &self->registrants[index]);
        }
    }
    // Version 1 counts an initialization's handlers, where version 2 names the next.
    if (!ges_failed(self->reader.heap) && self->dispatch.delivery.message != NULL &&
        (!self->is_exact || (self->version == 1 && self->has_stage))) {
        ges_resume_patched(self);
    }
}
