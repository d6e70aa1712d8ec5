// The handlers that a save lists, and the spans that today's handlers get from them. Generation n of a topic becomes
// the nth epoch after the one that is kept for the current message.
#include "host/save/restoration.h"

uint64_t ges_epoch_of(ges_restoration *self, uint64_t generation) {
    uint64_t epoch = ges_resumed_epoch(self) + generation;
    self->last_epoch = epoch >= self->last_epoch ? epoch + 1 : self->last_epoch;
    return epoch;
}

/// Each generation but the last has a message, so there are fewer than the save has bytes.
static uint64_t load_generation(ges_restoration *self) {
    return ges_load_count(&self->reader, self->reader.end);
}

/// Checks a handler's spans, and gives them to a recipient unless that is NULL. Gives the generation of its restart.
static uint64_t load_spans(ges_restoration *self, const ges_saved_registrant *saved, ges_recipient *recipient) {
    ges_save_reader *reader = &self->reader;
    bool is_attached = saved->standing == GES_STANDING_ATTACHED;
    ges_link *earliest_first = NULL;
    size_t count = ges_load_length(reader);
    (void)ges_expect(reader, recipient == NULL || (recipient->topic != NULL ? count != 0 || !is_attached : count == 0),
                     "a handler's span");
    uint64_t later = UINT64_MAX;
    for (size_t index = 0; index < count && !ges_failed(reader->heap); index++) {
        uint64_t from = load_generation(self);
        uint64_t until = load_generation(self);
        bool is_open = is_attached && index == 0;
        if (ges_expect(reader, from != 0 && (is_open ? until == 0 : from < until && until <= later),
                       "a handler's span") &&
            recipient != NULL && ges_count_span(self)) {
            (void)ges_span_new(reader->heap, &earliest_first, recipient, ges_epoch_of(self, from),
                               is_open ? GES_STILL_ATTACHED : ges_epoch_of(self, until));
        }
        later = from;
    }
    if (recipient != NULL) {
        ges_link_move_all(&earliest_first, &recipient->unused_spans);
    }
    return load_generation(self);
}

bool ges_count_span(ges_restoration *self) {
    enum {
        SPARE_SPANS = 1 << 18
    };
    return ges_expect(&self->reader, ++self->span_count <= SPARE_SPANS + self->reader.end, "the number of routes");
}

bool ges_add_saved_handler(ges_save_reader *reader, ges_saved_registrant *saved, const char *id) {
    if (!GES_LOAD_RESERVE(reader, saved->handlers, saved->handler_capacity, saved->handler_count)) {
        return false;
    }
    saved->handlers[saved->handler_count++] = (ges_saved_handler){id, reader->offset};
    return true;
}

void ges_load_handlers(ges_restoration *self, ges_saved_registrant *saved) {
    ges_save_reader *reader = &self->reader;
    for (size_t left = ges_load_length(reader); left != 0; left--) {
        const char *id = ges_load_string(reader);
        if (!ges_expect(reader, id != NULL, "a handler") || !ges_add_saved_handler(reader, saved, id)) {
            return;
        }
        (void)load_spans(self, saved, NULL);
    }
}

/// A program's handlers of one name come and go together, so any of them will do for an edited one.
static const ges_saved_handler *predecessor_of(const ges_saved_registrant *saved, size_t index) {
    const ges_topic *topic = saved->ours->recipients[index].topic;
    if (saved->is_unchanged) {
        return &saved->handlers[index];
    }
    return topic != NULL ? ges_find_saved_handler(saved, (ges_text){topic->id, topic->name_length + 1}) : NULL;
}

void ges_inherit_saved_spans(ges_restoration *self, ges_saved_registrant *saved) {
    ges_save_reader *reader = &self->reader;
    size_t count = saved->ours->recipient_count;
    size_t offset = reader->offset;
    (void)ges_expect(reader, !saved->is_unchanged || saved->handler_count == count, "a program's number of handlers");
    for (size_t index = 0; index < count && !ges_failed(reader->heap); index++) {
        const ges_saved_handler *predecessor = predecessor_of(saved, index);
        if (predecessor == NULL) {
            continue;
        }
        reader->offset = predecessor->spans;
        uint64_t restart = load_spans(self, saved, &saved->ours->recipients[index]);
        if (restart > 1 && saved->restarts == NULL) {
            saved->restarts = ges_load_array(reader, count, sizeof *saved->restarts);
        }
        if (restart > 1 && saved->restarts != NULL) {
            saved->restarts[index] = ges_epoch_of(self, restart);
        }
    }
    reader->offset = offset;
}

uint64_t ges_next_epoch(const ges_restoration *self, const ges_topic *topic) {
    const ges_tree_node *last = ges_tree_before(topic->routes, UINT64_MAX);
    uint64_t epoch = ges_resumed_epoch(self);
    return (last != NULL && last->key.major > epoch ? last->key.major : epoch) + 1;
}

void ges_cover(ges_restoration *self, ges_recipient *recipient, uint64_t from, uint64_t until) {
    ges_span *last = recipient->unused_spans != NULL ? ges_span_at(recipient->unused_spans) : NULL;
    if (last != NULL && ges_span_until(last) >= from) {
        last->member.reach = until;
    } else if (until == GES_STILL_ATTACHED || ges_count_span(self)) {
        (void)ges_span_new(self->reader.heap, &recipient->unused_spans, recipient, from, until);
    }
}

void ges_open_spans(ges_restoration *self, const ges_saved_registrant *saved) {
    for (size_t index = 0; index < saved->ours->recipient_count; index++) {
        ges_recipient *recipient = &saved->ours->recipients[index];
        if (recipient->topic != NULL) {
            ges_cover(self, recipient, ges_next_epoch(self, recipient->topic), GES_STILL_ATTACHED);
        }
    }
}
