// Going on with a message that only some of its recipients had had at the save. After a patch they may be in another
// order, so the message gets a route of its own, which holds just those that still await it.
#include "host/save/restoration.h"

/// Counts the handlers before the next one that are for the current message.
static void count_served(ges_restoration *self, ges_saved_registrant *saved, size_t next) {
    const ges_delivery *current = &self->dispatch.delivery;
    const ges_topic *topic = current->route->topic;
    const char *id = ges_text_of(ges_signature_of(current->message)->id).data;
    for (size_t index = 0; index < next; index++) {
        saved->served[0] += strcmp(saved->handlers[index].id, id) == 0;
        saved->served[1] += topic != NULL && strcmp(saved->handlers[index].id, topic->id) == 0;
    }
}

void ges_load_progress(ges_restoration *self) {
    uint64_t number = ges_load_count(&self->reader, UINT64_MAX);
    ges_saved_registrant *next = number != 0 ? ges_living_at(self, number - 1) : NULL;
    uint64_t index = ges_load_count(&self->reader, UINT64_MAX);
    if (!ges_expect(&self->reader, next == NULL || index < next->handler_count, "a recipient")) {
        return;
    }
    if (self->is_exact || self->dispatch.delivery.message == NULL) {
        self->resumption = next != NULL && self->is_exact ? ges_rank_of(&next->ours->recipients[index]) : GES_LAST_RANK;
        return;
    }
    for (ges_saved_registrant *each = self->registrants; each != self->registrants + self->saved_count; each++) {
        if (next != NULL && each == next) {
            count_served(self, each, (size_t)index);
        } else if (next == NULL || each->priority > next->priority ||
                   (each->priority == next->priority && each < next)) {
            each->served[0] = each->served[1] = SIZE_MAX;
        }
    }
}

static bool is_in_route(const ges_saved_registrant *saved, size_t index, const ges_delivery *delivery) {
    const ges_recipient *recipient = &saved->ours->recipients[index];
    uint64_t epoch = ges_route_epoch(delivery->route);
    if (recipient->topic != delivery->route->topic || (saved->restarts != NULL && epoch < saved->restarts[index] &&
                                                       ges_registrant_owns(saved->ours, delivery->owner))) {
        return false;
    }
    ges_link *link = recipient->unused_spans;
    while (link != NULL && ges_span_from(ges_span_at(link)) > epoch) {
        link = link->next;
    }
    return link != NULL && ges_span_until(ges_span_at(link)) > epoch;
}

static void add_earliest_span(ges_heap *heap, ges_recipient *recipient, uint64_t epoch) {
    ges_link *earliest_first = NULL;
    ges_link_move_all(&recipient->unused_spans, &earliest_first);
    (void)ges_span_new(heap, &earliest_first, recipient, epoch, epoch + 1);
    ges_link_move_all(&earliest_first, &recipient->unused_spans);
}

/// Whether one more handler of a kind has had the message. In an edited program, those are its first ones.
static bool was_served(size_t *served) {
    if (*served == 0) {
        return false;
    }
    --*served;
    return true;
}

static void resume_initialization(ges_restoration *self, ges_saved_registrant *saved) {
    self->resumption = GES_LAST_RANK;
    for (size_t index = 0; index < saved->ours->recipient_count; index++) {
        if (saved->ours->recipients[index].topic == NULL && !was_served(&saved->served[0])) {
            self->resumption = ges_rank_of(&saved->ours->recipients[index]);
            return;
        }
    }
}

static void await_message(ges_restoration *self, ges_saved_registrant *saved) {
    const ges_delivery *current = &self->dispatch.delivery;
    for (size_t index = 0; index < saved->ours->recipient_count; index++) {
        ges_recipient *recipient = &saved->ours->recipients[index];
        bool is_by_name = recipient->signature == NULL;
        if (is_in_route(saved, index, current) &&
            (is_by_name || ges_signature_equal(recipient->signature, ges_signature_of(current->message))) &&
            !was_served(&saved->served[is_by_name])) {
            add_earliest_span(self->reader.heap, recipient, ges_resumed_epoch(self));
        }
    }
}

void ges_resume_patched(ges_restoration *self) {
    ges_heap *heap = self->reader.heap;
    ges_delivery *current = &self->dispatch.delivery;
    ges_topic *topic = current->route->topic;
    self->resumption = (ges_rank){INT32_MAX, 0, 0};
    for (ges_saved_registrant *each = self->registrants; each != self->registrants + self->saved_count; each++) {
        if (ges_lives_on(each) && each->ours == (ges_registrant *)self->dispatch.initializing) {
            resume_initialization(self, each);
        } else if (ges_lives_on(each) && topic != NULL) {
            await_message(self, each);
        }
    }
    ges_route *own = topic != NULL ? ges_route_new(heap, topic, ges_resumed_epoch(self)) : NULL;
    if (own != NULL) {
        ges_delivery_reroute(heap, current, own);
        ges_route_release(heap, own);
        // The spans have settled whom a restart keeps it from.
        current->owner = 0;
    }
}
