// The routes of version 1, which lists each message's handlers by their positions. Each pair of lists becomes the next
// epoch of its topic, and the spans of the listed registrants are stretched or added to hold it.
#include "base/names.h"
#include "host/save/restoration.h"

static const ges_listed_route NO_LIST = {0};

static const ges_listed_route *list_at(const ges_restoration *self, size_t number) {
    return number != GES_SAVED_NONE ? &self->lists[number - GES_SAVED_FIRST] : &NO_LIST;
}

/// Of the message that was taken last.
static const ges_listed_route *list_of(const ges_restoration *self, size_t side) {
    return list_at(self, self->messages[self->messages_taken - 1].lists[side]);
}

/// Gives its number, and that of the empty one after a failure.
static size_t survey_list(ges_restoration *self) {
    ges_save_reader *reader = &self->reader;
    size_t number = (size_t)ges_load_count(reader, GES_SAVED_NEW + (uint64_t)self->list_count);
    if (number != GES_SAVED_NEW) {
        return number;
    }
    (void)GES_LOAD_RESERVE(reader, self->lists, self->list_capacity, self->list_count);
    ges_listed_route list = {.count = ges_load_length(reader)};
    list.handlers = ges_load_array(reader, list.count, sizeof *list.handlers);
    if (list.handlers == NULL) {
        return GES_SAVED_NONE;
    }
    for (size_t place = 0; place < list.count; place++) {
        list.handlers[place].registrant = ges_living_at(self, ges_load_count(reader, UINT64_MAX));
        list.handlers[place].index = ges_load_count(reader, UINT64_MAX);
    }
    self->lists[self->list_count] = list;
    return GES_SAVED_FIRST + self->list_count++;
}

static void survey_delivery(ges_restoration *self) {
    ges_save_reader *reader = &self->reader;
    if ((ges_load_fixed(reader, 1) & GES_DELIVERY_INITIALIZATION) != 0) {
        (void)ges_load_count(reader, UINT64_MAX);
        return;
    }
    if (!GES_LOAD_RESERVE(reader, self->messages, self->message_capacity, self->message_count)) {
        return;
    }
    ges_listed_message *listed = &self->messages[self->message_count++];
    size_t first_new = self->list_count;
    listed->lists[0] = survey_list(self);
    listed->lists[1] = survey_list(self);
    listed->message = ges_load_object(reader, GES_FORM_MESSAGE, "a message");
    listed->end = reader->offset;
    const char *id = listed->message != NULL ? ges_text_of(ges_signature_of(listed->message)->id).data : "";
    for (size_t number = first_new; number < self->list_count; number++) {
        const ges_listed_route *list = &self->lists[number];
        for (size_t place = 0;
             place < list->count && ges_charge_bytes(reader->heap, strlen(id)) && !ges_failed(reader->heap); place++) {
            (void)ges_add_saved_handler(reader, list->handlers[place].registrant, id);
        }
    }
}

void ges_survey_listed_messages(ges_restoration *self) {
    enum {
        QUEUE,
        TIMERS,
        PUBLICATIONS
    };
    ges_save_reader *reader = &self->reader;
    size_t start = reader->offset;
    if (ges_load_count(reader, 1) != 0) {
        survey_delivery(self);
        (void)ges_load_count(reader, UINT64_MAX);
        (void)ges_load_count(reader, UINT64_MAX);
    }
    for (int part = QUEUE; part <= PUBLICATIONS; part++) {
        for (size_t left = ges_load_length(reader); left != 0 && !ges_failed(reader->heap); left--) {
            if (part == TIMERS) {
                (void)ges_load_count(reader, UINT64_MAX);
            }
            survey_delivery(self);
        }
    }
    reader->offset = start;
}

/// NULL unless the host has the handler's registrant unchanged.
static const ges_recipient *recipient_of(const ges_listed_handler *handler) {
    const ges_saved_registrant *saved = handler->registrant;
    return saved->is_unchanged && handler->index < saved->ours->recipient_count
               ? &saved->ours->recipients[handler->index]
               : NULL;
}

static void check_list(ges_restoration *self, ges_listed_route *list) {
    for (const ges_listed_handler *each = list->handlers; each != list->handlers + list->count; each++) {
        if (!each->registrant->is_unchanged) {
            continue;
        }
        const ges_recipient *recipient = recipient_of(each);
        const ges_recipient *before = list->known;
        bool follows =
            recipient != NULL && recipient->topic != NULL &&
            (before == NULL || (before->topic == recipient->topic &&
                                (!self->is_exact || ges_rank_precedes(ges_rank_of(before), ges_rank_of(recipient)))));
        if (!ges_expect(&self->reader, follows, "a recipient")) {
            return;
        }
        list->known = recipient;
    }
}

void ges_check_lists(ges_restoration *self) {
    for (size_t number = 0; number < self->list_count && !ges_failed(self->reader.heap); number++) {
        check_list(self, &self->lists[number]);
    }
}

/// A program's handlers of one name come and go together, whichever of them the list has.
static void cover_list(ges_restoration *self, const ges_listed_route *list, const ges_topic *topic, uint64_t epoch) {
    const ges_registrant *covered = NULL;
    for (size_t place = 0; place < list->count; place++) {
        const ges_registrant *ours = list->handlers[place].registrant->ours;
        size_t count = ours != NULL && ours != covered ? ours->recipient_count : 0;
        if (!ges_charge(self->reader.heap, 1 + count)) {
            return;
        }
        for (size_t index = 0; index < count; index++) {
            if (ours->recipients[index].topic == topic) {
                ges_cover(self, &ours->recipients[index], epoch, epoch + 1);
            }
        }
        covered = ours;
    }
}

static bool fits(const ges_restoration *self, size_t side, const ges_signature *signature) {
    const ges_recipient *known = list_of(self, side)->known;
    if (known == NULL) {
        return true;
    }
    if (!ges_charge_bytes(self->reader.heap, ges_text_of(signature->id).length) || (known->signature == NULL) != side) {
        return false;
    }
    return side == 0 ? ges_signature_equal(known->signature, signature)
                     : ges_text_equal(ges_topic_name(known->topic), ges_text_of(signature->name)) ||
                           (known->topic == self->reader.host->router.fallback && list_of(self, 0)->count == 0);
}

/// The owned route of a message that has a list. NULL if nothing handles its name any more, or after a failure.
static ges_route *make_route(ges_restoration *self, const ges_listed_message *listed) {
    size_t side = list_of(self, 0)->count == 0;
    ges_listed_route *list = &self->lists[listed->lists[side] - GES_SAVED_FIRST];
    ges_text name = ges_text_of(ges_signature_of(listed->message)->name);
    // If an edited program had it as `undeliverable`, it gets there again as an orphan.
    ges_topic *topic = list->known != NULL                                ? list->known->topic
                       : ges_charge_bytes(self->reader.heap, name.length) ? ges_topic_find(self->reader.host, name)
                                                                          : NULL;
    if (topic == NULL) {
        return NULL;
    }
    if (list->made != NULL && list->made->topic == topic && list->partner == listed->lists[!side]) {
        return ges_route_retain(list->made);
    }
    uint64_t epoch = ges_epoch_of(self, ges_next_epoch(self, topic) - ges_resumed_epoch(self));
    cover_list(self, list_of(self, 0), topic, epoch);
    cover_list(self, list_of(self, 1), topic, epoch);
    list->partner = listed->lists[!side];
    list->made = !ges_failed(self->reader.heap) ? ges_route_new(self->reader.heap, topic, epoch) : NULL;
    return list->made;
}

bool ges_load_listed_delivery(ges_restoration *self, ges_delivery *delivery) {
    GES_ASSERT(self->messages_taken < self->message_count);
    const ges_listed_message *listed = &self->messages[self->messages_taken++];
    const ges_signature *signature = ges_signature_of(listed->message);
    self->reader.offset = listed->end;
    if (!ges_expect(&self->reader, fits(self, 0, signature) && fits(self, 1, signature), "a message's route")) {
        return false;
    }
    bool is_addressed = list_of(self, 0)->count != 0 || list_of(self, 1)->count != 0;
    ges_route *route = is_addressed ? make_route(self, listed) : NULL;
    *delivery = (ges_delivery){.message = listed->message,
                               .route = route != NULL ? route : ges_route_retain(self->reader.host->router.nobody),
                               .flags = is_addressed && route == NULL ? GES_DELIVERY_ORPHAN : 0};
    listed->message->object.references++;
    return true;
}

static void load_initialization_progress(ges_restoration *self) {
    size_t passed = (size_t)ges_load_count(&self->reader, UINT16_MAX);
    (void)ges_load_count(&self->reader, 0);
    for (ges_saved_registrant *each = self->registrants; each != self->registrants + self->saved_count; each++) {
        each->served[0] = passed;
    }
}

void ges_load_listed_progress(ges_restoration *self) {
    if (self->has_stage) {
        load_initialization_progress(self);
        return;
    }
    for (ges_saved_registrant *each = self->registrants; each != self->registrants + self->saved_count; each++) {
        each->served[0] = each->served[1] = SIZE_MAX;
    }
    size_t passed[2];
    for (size_t side = 0; side < 2; side++) {
        const ges_listed_route *list = list_of(self, side);
        passed[side] = (size_t)ges_load_count(&self->reader, list->count);
        for (size_t place = passed[side]; place < list->count; place++) {
            ges_saved_registrant *saved = list->handlers[place].registrant;
            const ges_recipient *recipient = self->is_exact ? recipient_of(&list->handlers[place]) : NULL;
            saved->served[0] = saved->served[1] = 0;
            if (recipient != NULL && ges_rank_precedes(ges_rank_of(recipient), self->resumption)) {
                self->resumption = ges_rank_of(recipient);
            }
        }
    }
    for (size_t side = 0; side < 2; side++) {
        const ges_listed_route *list = list_of(self, side);
        for (size_t place = 0; place < passed[side] && place < list->count; place++) {
            size_t *served = &list->handlers[place].registrant->served[side];
            *served += *served != SIZE_MAX;
        }
    }
}

/// An edited program's filters are unknown, and count as passed.
static bool was_wanted(const ges_restoration *self, ges_value tags) {
    uint64_t tag_count = !ges_is_nothing(tags) ? ges_list_of(tags)->count : 0;
    for (size_t side = 0; side < 2; side++) {
        const ges_listed_route *list = list_of(self, side);
        for (size_t place = 0; place < list->count; place++) {
            const ges_recipient *recipient = recipient_of(&list->handlers[place]);
            if (recipient == NULL || !ges_charge(self->reader.heap, 1 + tag_count * recipient->filter_size) ||
                ges_recipient_accepts(recipient, tags)) {
                return true;
            }
        }
    }
    return false;
}

void ges_split_publication(ges_restoration *self) {
    ges_queue *queue = &self->queue;
    ges_heap *heap = self->reader.heap;
    ges_delivery *timer =
        ges_queue_reserve_timer(queue, heap) ? ges_queue_schedule(queue, heap, self->now, NULL) : NULL;
    if (timer != NULL) {
        ges_delivery *queued = ges_queue_at(queue, queue->count - 1);
        uint32_t taken = was_wanted(self, queued->message->tags) ? GES_DELIVERY_TAKEN : 0;
        queued->flags &= ~(uint32_t)GES_DELIVERY_PUBLISH;
        *timer = ges_delivery_capture(queued->message, self->reader.host->router.nobody, GES_DELIVERY_PUBLISH | taken,
                                      queued->stage);
        timer->id = queued->id;
    }
}

void ges_lists_close(ges_restoration *self) {
    const ges_allocator *allocator = &self->reader.host->allocator;
    for (size_t index = 0; index < self->list_count; index++) {
        ges_deallocate(allocator, self->lists[index].handlers, self->lists[index].count * sizeof(ges_listed_handler));
    }
    ges_deallocate(allocator, self->lists, self->list_capacity * sizeof *self->lists);
    ges_deallocate(allocator, self->messages, self->message_capacity * sizeof *self->messages);
}
