// Reading the pending messages, and which handlers each reaches. Generation n of a topic becomes the nth epoch after
// the host's. A recipient checks a message's signature for itself, so no route can give a handler the wrong arguments.
#include "host/named.h"
#include "host/save/restoration.h"

static bool failed(const ges_restoration *self) {
    return ges_failed(self->reader.heap);
}

static ges_saved_registrant *living_at(ges_restoration *self, uint64_t position) {
    bool is_living = position < self->registrant_count && self->registrants[position].standing != GES_STANDING_RETIRED;
    return ges_expect(&self->reader, is_living, "a recipient") ? &self->registrants[position] : NULL;
}

ges_saved_registrant *ges_load_living(ges_restoration *self) {
    return living_at(self, ges_load_count(&self->reader, UINT64_MAX));
}

static uint64_t epoch_of(ges_restoration *self, uint64_t generation) {
    uint64_t epoch = self->reader.host->router.epoch + generation;
    self->last_epoch = epoch >= self->last_epoch ? epoch + 1 : self->last_epoch;
    return epoch;
}

/// Each generation but the last has a message, so there are fewer than the save has bytes.
static uint64_t load_generation(ges_restoration *self) {
    return ges_load_count(&self->reader, self->reader.end);
}

/// The registrant's digest has vouched for them.
static void skip_names(ges_save_reader *reader) {
    (void)ges_expect(reader, ges_load_string(reader) != NULL, "a handler");
    for (size_t filter = 0; filter < 2; filter++) {
        for (size_t left = ges_load_length(reader); left != 0; left--) {
            (void)ges_expect(reader, ges_load_string(reader) != NULL, "a handler");
        }
    }
}

static void load_spans(ges_restoration *self, ges_recipient *recipient, bool is_attached) {
    ges_save_reader *reader = &self->reader;
    ges_link *earliest_first = NULL;
    size_t count = ges_load_length(reader);
    (void)ges_expect(reader, recipient->topic != NULL ? count != 0 || !is_attached : count == 0, "a handler's span");
    uint64_t later = UINT64_MAX;
    for (size_t index = 0; index < count && !failed(self); index++) {
        uint64_t from = load_generation(self);
        uint64_t until = load_generation(self);
        bool is_open = is_attached && index == 0;
        if (ges_expect(reader, from != 0 && (is_open ? until == 0 : from < until && until <= later),
                       "a handler's span")) {
            (void)ges_span_new(reader->heap, &earliest_first, recipient, epoch_of(self, from),
                               is_open ? GES_STILL_ATTACHED : epoch_of(self, until));
        }
        later = from;
    }
    ges_link_move_all(&earliest_first, &recipient->unused_spans);
}

static void load_handlers(ges_restoration *self, ges_saved_registrant *saved) {
    ges_save_reader *reader = &self->reader;
    size_t count = saved->ours->recipient_count;
    (void)ges_expect(reader, ges_load_count(reader, UINT64_MAX) == count, "a program's number of handlers");
    for (size_t index = 0; index < count && !failed(self); index++) {
        skip_names(reader);
        load_spans(self, &saved->ours->recipients[index], saved->standing == GES_STANDING_ATTACHED);
        uint64_t restart = load_generation(self);
        if (restart > 1 && saved->restarts == NULL &&
            (saved->restarts = ges_allocate_array(&reader->host->allocator, count, sizeof(uint64_t))) == NULL) {
            ges_fail_memory(reader->heap);
        } else if (restart > 1) {
            saved->restarts[index] = epoch_of(self, restart);
        }
    }
}

/// Borrowed, or NULL.
static ges_cascade *load_cascade(ges_restoration *self) {
    ges_save_reader *reader = &self->reader;
    uint64_t number = ges_load_count(reader, GES_SAVED_NEW + (uint64_t)self->cascade_count);
    if (number != GES_SAVED_NEW) {
        return number != GES_SAVED_NONE ? self->cascades[number - GES_SAVED_FIRST] : NULL;
    }
    if (!GES_RESERVE(&reader->host->allocator, self->cascades, self->cascade_capacity, self->cascade_count + 1)) {
        ges_fail_memory(reader->heap);
        return NULL;
    }
    ges_cascade *cascade = ges_cascade_new(reader->heap);
    if (cascade != NULL) {
        cascade->length = (int64_t)ges_load_count(reader, GES_UNLIMITED);
        self->cascades[self->cascade_count++] = cascade;
    }
    return cascade;
}

static bool load_initialization(ges_restoration *self, ges_delivery *delivery) {
    ges_saved_registrant *saved = ges_load_living(self);
    if (saved == NULL || !ges_expect(&self->reader, saved->start.state == GES_RUN_PENDING && !saved->has_initialization,
                                     "an initialization")) {
        return false;
    }
    saved->has_initialization = true;
    return ges_instance_initialization((ges_instance *)saved->ours, delivery) &&
           ges_expect(&self->reader, delivery->message != NULL, "an initialization");
}

/// Owned, or NULL after a failure.
static ges_route *find_route(ges_restoration *self, uint64_t number, const ges_message *message) {
    ges_host *host = self->reader.host;
    if (number == 0) {
        return ges_route_retain(host->router.nobody);
    }
    ges_text name = ges_text_of(ges_signature_of(message)->name);
    (void)ges_charge_bytes(host->heap, name.length);
    ges_topic *topic = number % 2 != 0 ? host->router.fallback : ges_topic_find(host, name);
    if (!ges_expect(&self->reader, topic != NULL && number / 2 != 0, "a message's route") || topic == NULL) {
        return NULL;
    }
    uint64_t epoch = epoch_of(self, number / 2);
    ges_route *known = ges_route_at(ges_tree_from(topic->routes, epoch));
    return known != NULL && ges_route_epoch(known) == epoch ? ges_route_retain(known)
                                                            : ges_route_new(host->heap, topic, epoch);
}

static bool load_addressed(ges_restoration *self, ges_delivery *delivery, ges_registrant **owner) {
    ges_save_reader *reader = &self->reader;
    uint64_t owner_number = ges_load_count(reader, GES_SAVED_UNKNOWN_OWNER + (uint64_t)self->registrant_count);
    uint64_t route_number = ges_load_count(reader, (uint64_t)reader->end * 2);
    ges_message *message = ges_load_message(reader);
    ges_route *route = message != NULL ? find_route(self, route_number, message) : NULL;
    if (route == NULL) {
        return false;
    }
    message->object.references++;
    *owner =
        owner_number >= GES_SAVED_FIRST_OWNER ? self->registrants[owner_number - GES_SAVED_FIRST_OWNER].ours : NULL;
    self->owner_may_hold = *owner != NULL && (*owner)->is_instance &&
                           self->registrants[owner_number - GES_SAVED_FIRST_OWNER].standing == GES_STANDING_ATTACHED;
    *delivery = (ges_delivery){.message = message, .route = route, .owner = *owner != NULL ? (*owner)->order : 0};
    delivery->owner = owner_number == GES_SAVED_UNKNOWN_OWNER ? GES_UNKNOWN_OWNER : delivery->owner;
    return true;
}

/// Reads an owned delivery with no flags but those allowed, and finds its owner if the host has it. False, with
/// nothing owned, after a failure.
static bool load_delivery(ges_restoration *self, uint32_t allowed, ges_delivery *delivery, ges_registrant **owner) {
    uint32_t flags = (uint32_t)ges_load_fixed(&self->reader, 1);
    allowed |= self->dispatch.initializing != NULL ? GES_SAVED_STAGED : 0;
    ges_cascade *cascade = self->version != 1 ? load_cascade(self) : NULL;
    *owner = NULL;
    allowed &= (flags & GES_DELIVERY_NAMED) != 0 ? ~(uint32_t)(GES_DELIVERY_INITIALIZATION | GES_DELIVERY_FROM_ENGINE)
                                                 : UINT32_MAX;
    if (!ges_expect(&self->reader, (flags & ~allowed) == 0, "a delivery's flags")) {
        return false;
    }
    if ((flags & GES_DELIVERY_INITIALIZATION) != 0) {
        if (!load_initialization(self, delivery)) {
            return false;
        }
    } else if (self->version == 1 ? ges_load_listed_delivery(self, delivery) : load_addressed(self, delivery, owner)) {
        delivery->flags = flags & ~(uint32_t)GES_SAVED_STAGED;
        delivery->stage = (flags & GES_SAVED_STAGED) != 0 ? GES_RESTORED_STAGE : 0;
    } else {
        return false;
    }
    // A host that was not watched gave out no IDs.
    uint64_t id = self->version != 1 ? ges_load_count(&self->reader, self->sends) : 0;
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

/// Reads what follows a named timer's delivery, which this takes over. NULL after a failure.
static ges_named_timer *load_named(ges_restoration *self, const ges_delivery *delivery, ges_registrant *sender) {
    ges_save_reader *reader = &self->reader;
    ges_string *name = ges_load_object(reader, GES_FORM_TEXT, "a timer's name");
    bool is_held = ges_load_count(reader, 1) != 0;
    int64_t period = (int64_t)ges_load_count(reader, is_held ? INT64_MAX : 0);
    bool may_hold =
        name != NULL && self->owner_may_hold && ges_named_find(&self->queue, reader->heap, sender, name) == NULL;
    if (!ges_expect(reader, (may_hold || !is_held) && (period == 0 || delivery->cascade == NULL), "a timer's name")) {
        ges_delivery_release(reader->heap, delivery);
        return NULL;
    }
    ges_named_timer *named = ges_named_new(&self->queue, reader->heap, delivery, name, period);
    if (named != NULL && is_held) {
        ges_named_assign(&self->queue, named, sender);
    }
    return named;
}

static void load_firing(ges_restoration *self) {
    ges_delivery delivery;
    ges_registrant *sender;
    if (ges_load_count(&self->reader, 1) == 0 ||
        !load_delivery(self, GES_DELIVERY_NAMED | GES_DELIVERY_PUBLISH, &delivery, &sender)) {
        return;
    }
    ges_named_timer *named = self->queue.firing = load_named(self, &delivery, sender);
    if (named != NULL) {
        named->timer.deadline = GES_FIRING;
        named->deadline = load_deadline(self);
        (void)ges_expect(&self->reader, named->period != 0 && self->dispatch.initializing == NULL, "a repeating timer");
    }
}

static ges_rank load_progress(ges_restoration *self) {
    uint64_t number = ges_load_count(&self->reader, UINT64_MAX);
    const ges_saved_registrant *saved = number != 0 ? living_at(self, number - 1) : NULL;
    uint64_t index = ges_load_count(&self->reader, UINT64_MAX);
    return saved != NULL && ges_expect(&self->reader, index < saved->ours->recipient_count, "a recipient")
               ? ges_rank_of(&saved->ours->recipients[index])
               : GES_LAST_RANK;
}

static void load_dispatch(ges_restoration *self) {
    ges_delivery delivery;
    ges_registrant *owner;
    if (ges_load_count(&self->reader, 1) != 0 &&
        load_delivery(self, GES_DELIVERY_FROM_ENGINE | GES_DELIVERY_INITIALIZATION, &delivery, &owner)) {
        self->dispatch.delivery = delivery;
        self->dispatch.initializing = delivery.route->initialized;
        self->resumption = self->version == 1 ? ges_load_listed_progress(self) : load_progress(self);
        if (self->version != 1) {
            load_firing(self);
        }
    }
}

static void load_entry(ges_restoration *self) {
    ges_heap *heap = self->reader.heap;
    uint32_t allowed = GES_DELIVERY_FROM_ENGINE | GES_DELIVERY_INITIALIZATION | GES_DELIVERY_PUBLISH |
                       (self->version != 1 ? GES_DELIVERY_ORPHAN | GES_DELIVERY_NAMED : 0);
    ges_delivery delivery;
    ges_registrant *owner;
    if (!ges_queue_reserve(&self->queue, heap) || !load_delivery(self, allowed, &delivery, &owner)) {
        return;
    }
    if ((delivery.flags & GES_DELIVERY_NAMED) != 0) {
        ges_named_timer *named = load_named(self, &delivery, owner);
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

static void load_timer(ges_restoration *self) {
    ges_heap *heap = self->reader.heap;
    ges_delivery delivery;
    ges_registrant *sender;
    int64_t deadline = load_deadline(self);
    uint32_t allowed =
        GES_DELIVERY_PUBLISH | (self->version != 1 ? GES_DELIVERY_TAKEN | GES_DELIVERY_ORPHAN | GES_DELIVERY_NAMED : 0);
    if (!ges_queue_reserve_timer(&self->queue, heap) || !load_delivery(self, allowed, &delivery, &sender)) {
        return;
    }
    if ((delivery.flags & GES_DELIVERY_NAMED) != 0) {
        ges_named_timer *named = load_named(self, &delivery, sender);
        if (named != NULL) {
            ges_named_schedule(&self->queue, heap, named, deadline, sender);
        }
        return;
    }
    delivery.owner = self->version == 1 ? GES_UNKNOWN_OWNER : delivery.owner;
    ges_delivery *entry = ges_queue_schedule(&self->queue, heap, deadline, sender);
    if (entry != NULL) {
        *entry = delivery;
    } else {
        ges_delivery_release(heap, &delivery);
    }
}

static void load_publication(ges_restoration *self) {
    ges_save_reader *reader = &self->reader;
    ges_delivery delivery;
    ges_registrant *owner;
    if (ges_expect(reader, self->dispatch.initializing != NULL, "a staged publication") &&
        ges_queue_reserve_publication(&self->queue, reader->heap) &&
        load_delivery(self, GES_DELIVERY_TAKEN, &delivery, &owner)) {
        ges_queue_stage_publication(&self->queue, reader->heap, &delivery);
        (void)ges_expect(reader, delivery.route->topic == NULL, "a staged publication");
    }
}

void ges_load_pending(ges_restoration *self) {
    for (size_t index = 0; index < self->registrant_count && self->version != 1 && !failed(self); index++) {
        if (self->registrants[index].standing != GES_STANDING_RETIRED) {
            load_handlers(self, &self->registrants[index]);
        }
    }
    self->sends = self->version != 1 ? ges_load_count(&self->reader, GES_UNLIMITED) : 0;
    load_dispatch(self);
    for (size_t left = ges_load_length(&self->reader); left != 0 && !failed(self); left--) {
        load_entry(self);
    }
    for (size_t left = ges_load_length(&self->reader); left != 0 && !failed(self); left--) {
        load_timer(self);
    }
    for (size_t left = ges_load_length(&self->reader); left != 0 && !failed(self); left--) {
        load_publication(self);
    }
    if (self->version == 1 && !failed(self)) {
        ges_open_listed_spans(self);
    }
}

void ges_pending_reader_close(ges_restoration *self) {
    ges_heap *heap = self->reader.heap;
    const ges_allocator *allocator = &self->reader.host->allocator;
    for (size_t index = 0; index < self->cascade_count; index++) {
        ges_cascade_release(heap, self->cascades[index]);
    }
    ges_deallocate(allocator, self->cascades, self->cascade_capacity * sizeof(ges_cascade *));
    for (size_t index = 0; index < self->list_count; index++) {
        ges_deallocate(allocator, self->lists[index].recipients, self->lists[index].capacity * sizeof(ges_recipient *));
    }
    ges_deallocate(allocator, self->lists, self->list_capacity * sizeof *self->lists);
    for (size_t position = 0; position < self->registrant_count; position++) {
        const ges_saved_registrant *saved = &self->registrants[position];
        size_t count = saved->ours != NULL ? saved->ours->recipient_count : 0;
        for (size_t index = 0; index < count; index++) {
            ges_spans_free(heap, &saved->ours->recipients[index].unused_spans);
        }
        ges_deallocate(allocator, saved->restarts, count * sizeof *saved->restarts);
    }
}
