// The routes of version 1, which lists each message's handlers. Each pair of lists becomes the next epoch of its
// topic, and the spans of the listed registrants are stretched or added to hold it.
#include "base/names.h"
#include "host/save/restoration.h"

/// A save may need this many spans beyond one for each of its bytes.
enum {
    SPARE_SPANS = 1 << 16
};

static const ges_listed_route NO_LIST = {0};

static const ges_listed_route *list_of(const ges_restoration *self, size_t side) {
    size_t number = self->list_numbers[side];
    return number != GES_SAVED_NONE ? &self->lists[number - GES_SAVED_FIRST] : &NO_LIST;
}

static void load_recipient(ges_restoration *self, ges_listed_route *list) {
    const ges_saved_registrant *saved = ges_load_living(self);
    uint64_t index = ges_load_count(&self->reader, UINT64_MAX);
    if (saved == NULL || !ges_expect(&self->reader, index < saved->ours->recipient_count, "a recipient")) {
        return;
    }
    ges_recipient *recipient = &saved->ours->recipients[index];
    const ges_recipient *before = list->count != 0 ? list->recipients[list->count - 1] : NULL;
    bool follows = before == NULL || (before->topic == recipient->topic &&
                                      ges_rank_precedes(ges_rank_of(before), ges_rank_of(recipient)));
    if (ges_expect(&self->reader, recipient->topic != NULL && follows, "a recipient")) {
        list->recipients[list->count++] = recipient;
    }
}

/// Gives its number, and that of the empty one after a failure.
static size_t load_list(ges_restoration *self) {
    ges_save_reader *reader = &self->reader;
    const ges_allocator *allocator = &reader->host->allocator;
    size_t number = (size_t)ges_load_count(reader, GES_SAVED_NEW + (uint64_t)self->list_count);
    if (number != GES_SAVED_NEW) {
        return number;
    }
    ges_listed_route list = {.capacity = ges_load_length(reader)};
    if (!GES_RESERVE(allocator, self->lists, self->list_capacity, self->list_count + 1) ||
        (list.recipients = ges_allocate_array(allocator, list.capacity, sizeof(ges_recipient *))) == NULL) {
        ges_fail_memory(reader->heap);
        return GES_SAVED_NONE;
    }
    while (list.count < list.capacity && !ges_failed(reader->heap)) {
        load_recipient(self, &list);
    }
    self->lists[self->list_count] = list;
    return GES_SAVED_FIRST + self->list_count++;
}

/// The epoch of a topic's next route.
static uint64_t next_epoch(const ges_topic *topic) {
    const ges_tree_node *last = ges_tree_before(topic->routes, UINT64_MAX);
    uint64_t epoch = topic->host->router.epoch;
    return (last != NULL && last->key.major > epoch ? last->key.major : epoch) + 1;
}

static void cover(ges_restoration *self, ges_recipient *recipient, uint64_t from, uint64_t until) {
    ges_span *last = recipient->unused_spans != NULL ? ges_span_at(recipient->unused_spans) : NULL;
    if (last != NULL && ges_span_until(last) >= from) {
        last->member.reach = until;
    } else if (until == GES_STILL_ATTACHED ||
               ges_expect(&self->reader, ++self->span_count <= SPARE_SPANS + self->reader.end,
                          "the number of routes")) {
        (void)ges_span_new(self->reader.heap, &recipient->unused_spans, recipient, from, until);
    }
}

/// A program's handlers of one name come and go together, whichever of them the list has.
static void cover_list(ges_restoration *self, const ges_listed_route *list, uint64_t epoch) {
    const ges_registrant *covered = NULL;
    for (size_t place = 0; place < list->count; place++) {
        const ges_recipient *listed = list->recipients[place];
        const ges_registrant *registrant = listed->registrant;
        size_t count = registrant != covered ? registrant->recipient_count : 0;
        if (!ges_charge(self->reader.heap, 1 + count)) {
            return;
        }
        for (size_t index = 0; index < count; index++) {
            if (registrant->recipients[index].topic == listed->topic) {
                cover(self, &registrant->recipients[index], epoch, epoch + 1);
            }
        }
        covered = registrant;
    }
}

static bool fits(const ges_restoration *self, size_t side, const ges_signature *signature) {
    const ges_listed_route *list = list_of(self, side);
    if (list->count == 0) {
        return true;
    }
    const ges_recipient *first = list->recipients[0];
    if (!ges_charge_bytes(self->reader.heap, ges_text_of(signature->id).length) || (first->signature == NULL) != side) {
        return false;
    }
    return side == 0 ? ges_signature_equal(first->signature, signature)
                     : ges_text_equal(ges_topic_name(first->topic), ges_text_of(signature->name)) ||
                           (first->topic == self->reader.host->router.fallback && list_of(self, 0)->count == 0);
}

/// Owned, or NULL after a failure.
static ges_route *make_route(ges_restoration *self) {
    size_t side = list_of(self, 0)->count == 0;
    if (list_of(self, side)->count == 0) {
        return ges_route_retain(self->reader.host->router.nobody);
    }
    ges_listed_route *list = &self->lists[self->list_numbers[side] - GES_SAVED_FIRST];
    if (list->made != NULL && list->partner == self->list_numbers[!side]) {
        return ges_route_retain(list->made);
    }
    ges_topic *topic = list->recipients[0]->topic;
    uint64_t epoch = next_epoch(topic);
    self->last_epoch = epoch >= self->last_epoch ? epoch + 1 : self->last_epoch;
    cover_list(self, list_of(self, 0), epoch);
    cover_list(self, list_of(self, 1), epoch);
    list->partner = self->list_numbers[!side];
    list->made = !ges_failed(self->reader.heap) ? ges_route_new(self->reader.heap, topic, epoch) : NULL;
    return list->made;
}

bool ges_load_listed_delivery(ges_restoration *self, ges_delivery *delivery) {
    self->list_numbers[0] = load_list(self);
    self->list_numbers[1] = load_list(self);
    ges_message *message = ges_load_message(&self->reader);
    if (message == NULL ||
        !ges_expect(&self->reader, fits(self, 0, ges_signature_of(message)) && fits(self, 1, ges_signature_of(message)),
                    "a message's route")) {
        return false;
    }
    *delivery = (ges_delivery){.message = message, .route = make_route(self)};
    message->object.references += delivery->route != NULL;
    return delivery->route != NULL;
}

static ges_rank load_initialization_progress(ges_restoration *self) {
    ges_dispatch probe = self->dispatch;
    uint64_t passed = ges_load_count(&self->reader, UINT64_MAX);
    for (; passed != 0 && ges_dispatch_peek(&probe) != NULL; passed--) {
        probe.next++;
    }
    (void)ges_expect(&self->reader, ges_load_count(&self->reader, 0) == passed, "a count");
    const ges_recipient *next = ges_dispatch_peek(&probe);
    return next != NULL ? ges_rank_of(next) : GES_LAST_RANK;
}

ges_rank ges_load_listed_progress(ges_restoration *self) {
    if (self->dispatch.initializing != NULL) {
        return load_initialization_progress(self);
    }
    ges_rank rank = GES_LAST_RANK;
    for (size_t side = 0; side < 2; side++) {
        const ges_listed_route *list = list_of(self, side);
        for (size_t next = (size_t)ges_load_count(&self->reader, list->count); next < list->count; next++) {
            const ges_recipient *recipient = list->recipients[next];
            rank = ges_rank_precedes(ges_rank_of(recipient), rank) ? ges_rank_of(recipient) : rank;
        }
    }
    return rank;
}

static bool is_wanted(const ges_restoration *self, ges_value tags) {
    uint64_t tag_count = !ges_is_nothing(tags) ? ges_list_of(tags)->count : 0;
    for (size_t side = 0; side < 2; side++) {
        const ges_listed_route *list = list_of(self, side);
        for (size_t place = 0; place < list->count; place++) {
            const ges_recipient *recipient = list->recipients[place];
            if (!ges_charge(self->reader.heap, 1 + tag_count * recipient->filter_size) ||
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
        uint32_t taken = is_wanted(self, queued->message->tags) ? GES_DELIVERY_TAKEN : 0;
        queued->flags &= ~(uint32_t)GES_DELIVERY_PUBLISH;
        *timer = ges_delivery_capture(queued->message, self->reader.host->router.nobody, GES_DELIVERY_PUBLISH | taken,
                                      queued->stage);
        timer->id = queued->id;
    }
}

void ges_open_listed_spans(ges_restoration *self) {
    for (size_t position = 0; position < self->registrant_count; position++) {
        const ges_saved_registrant *saved = &self->registrants[position];
        for (size_t index = 0; saved->standing == GES_STANDING_ATTACHED && index < saved->ours->recipient_count;
             index++) {
            ges_recipient *recipient = &saved->ours->recipients[index];
            if (recipient->topic != NULL) {
                cover(self, recipient, next_epoch(recipient->topic), GES_STILL_ATTACHED);
            }
        }
    }
}
