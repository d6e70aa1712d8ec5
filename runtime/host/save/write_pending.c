// Writing the pending messages, and which handlers each reaches.
//
// Epochs tell of a host's whole past, so they are not written. Each topic's routes are numbered from 1 instead, and
// share a *generation* unless some living handler's span begins or ends between them. Hosts in one state therefore
// write the same numbers.
#include "base/sort.h"
#include "host/named.h"
#include "host/save/writer.h"

/// The first route from an epoch on that some message has, or NULL.
static ges_route *route_from(const ges_topic *topic, uint64_t epoch) {
    ges_route *route = ges_route_at(ges_tree_from(topic->routes, epoch));
    return route != NULL && (route != topic->route || route->object.references > 1) ? route : NULL;
}

static uint64_t generation_from(const ges_topic *topic, uint64_t epoch) {
    const ges_route *route = route_from(topic, epoch);
    return route != NULL ? route->generation : topic->generations + 1;
}

static void begin_generation(const ges_topic *topic, uint64_t epoch) {
    ges_route *route = route_from(topic, epoch);
    if (route != NULL) {
        route->generation = 1;
    }
}

static bool clear_generation(void *user, ges_tree_node *node) {
    (void)user;
    ges_route_at(node)->generation = 0;
    return false;
}

static bool mark_generations(void *topic, ges_tree_node *node) {
    const ges_span *span = GES_OWNER_OF(ges_span, member, node);
    begin_generation(topic, ges_span_from(span));
    begin_generation(topic, ges_span_until(span));
    begin_generation(topic, span->recipient->restart);
    return false;
}

static bool count_generation(void *user, ges_tree_node *node) {
    ges_topic *topic = user;
    topic->generations += ges_route_at(node)->generation;
    ges_route_at(node)->generation = topic->generations;
    return false;
}

static void visit_all(ges_topic *topic, ges_tree_node *tree, bool (*visit)(void *, ges_tree_node *)) {
    (void)ges_tree_search(tree, &(ges_tree_query){.high = {UINT64_MAX, UINT64_MAX}, .visit = visit, .user = topic});
}

static void number_routes(ges_topic *topic) {
    topic->generations = 0;
    if (route_from(topic, 0) != NULL) {
        visit_all(topic, topic->routes, clear_generation);
        begin_generation(topic, 0);
        visit_all(topic, topic->members, mark_generations);
        visit_all(topic, topic->routes, count_generation);
    }
}

static void save_handler(ges_save_writer *writer, const ges_recipient *recipient) {
    // The registrant's digest already stands for it.
    if (!writer->hashing) {
        ges_save_string(writer, recipient->dispatch_id);
    }
    const ges_topic *topic = recipient->topic;
    size_t count = 0;
    for (const ges_link *link = recipient->spans; link != NULL; link = link->next) {
        count++;
    }
    ges_save_count(writer, count);
    for (ges_link *link = recipient->spans; link != NULL; link = link->next) {
        uint64_t until = ges_span_until(ges_span_at(link));
        ges_save_count(writer, generation_from(topic, ges_span_from(ges_span_at(link))));
        ges_save_count(writer, until != GES_STILL_ATTACHED ? generation_from(topic, until) : 0);
    }
    ges_save_count(writer, count != 0 ? generation_from(topic, recipient->restart) : 1);
}

void ges_save_handlers(ges_save_writer *writer, const ges_host *host) {
    for (size_t bucket = 0; bucket < host->router.bucket_count; bucket++) {
        for (ges_topic *topic = host->router.buckets[bucket]; topic != NULL; topic = topic->next) {
            number_routes(topic);
        }
    }
    for (const ges_registrant *each = host->first_registrant; each != NULL; each = each->next) {
        if (each->captures != 0) {
            ges_save_count(writer, each->recipient_count);
            for (size_t index = 0; index < each->recipient_count; index++) {
                save_handler(writer, &each->recipients[index]);
            }
        }
    }
}

typedef struct pending_writer {
    ges_save_writer *writer;
    const ges_host *host;
    int64_t now;
    ges_memo cascades; ///< From one that is shared to the number that repeats it.
    size_t cascade_count;
} pending_writer;

static bool is_older(const void *writer, size_t position, const void *order) {
    return ((const ges_save_writer *)writer)->registrants[position]->order < *(const uint64_t *)order;
}

static uint64_t owner_number(const ges_save_writer *writer, uint64_t owner) {
    if (owner == 0 || owner == GES_UNKNOWN_OWNER) {
        return owner == 0 ? GES_SAVED_NO_OWNER : GES_SAVED_UNKNOWN_OWNER;
    }
    size_t low = ges_count_before(writer, writer->registrant_count, is_older, &owner);
    bool is_listed = low < writer->registrant_count && writer->registrants[low]->order == owner;
    return is_listed ? GES_SAVED_FIRST_OWNER + low : GES_SAVED_NO_OWNER;
}

static void save_cascade(pending_writer *self, const ges_cascade *cascade) {
    bool is_shared = cascade != NULL && cascade->object.references > 1;
    uintptr_t number = is_shared ? (uintptr_t)ges_memo_get(&self->cascades, cascade) : GES_SAVED_NONE;
    if (cascade == NULL || number != GES_SAVED_NONE) {
        ges_save_count(self->writer, number);
        return;
    }
    ges_save_count(self->writer, GES_SAVED_NEW);
    // Its length includes work, which is no part of the game and differs between the interpreters.
    ges_save_count(self->writer, self->writer->hashing ? 0 : (uint64_t)cascade->length);
    number = GES_SAVED_FIRST + self->cascade_count++;
    if (is_shared) {
        (void)ges_memo_put(self->writer->heap, &self->cascades, cascade, (const void *)number);
    }
}

/// The IDs and a past deadline are for the engine to read, and never decide what a script does.
static void save_unhashed(const pending_writer *self, uint64_t number) {
    if (!self->writer->hashing) {
        ges_save_count(self->writer, number);
    }
}

static void save_deadline(const pending_writer *self, int64_t deadline) {
    ges_save_count(self->writer, deadline > self->now ? (uint64_t)(deadline - self->now) : 0);
    if (deadline <= self->now) {
        save_unhashed(self, (uint64_t)(self->now - deadline));
    }
}

static void save_name(const pending_writer *self, const ges_named_timer *named) {
    ges_save_value(self->writer, ges_of_object(GES_FORM_TEXT, named->name));
    ges_save_fixed(self->writer, named->holder != NULL, 1);
    ges_save_count(self->writer, (uint64_t)named->period);
    if (named->timer.deadline < 0) {
        save_deadline(self, named->deadline);
    }
}

static void save_delivery(pending_writer *self, const ges_delivery *delivery) {
    ges_save_writer *writer = self->writer;
    const ges_host *host = self->host;
    const ges_route *route = delivery->route;
    bool is_staged = host->stage != 0 && delivery->stage == host->stage;
    bool is_heard =
        (delivery->flags & GES_DELIVERY_NAMED) != 0 && !writer->hashing && ges_host_is_heard_repeating(host, delivery);
    uint32_t flags = delivery->flags & ~GES_ORIGIN_BITS;
    ges_save_fixed(writer, flags | (is_staged ? GES_SAVED_STAGED : 0) | (is_heard ? GES_DELIVERY_HEARD : 0), 1);
    save_cascade(self, delivery->cascade);
    if (route->initialized != NULL) {
        ges_save_count(writer, route->initialized->registrant.position);
    } else if (!ges_failed(writer->heap)) {
        ges_save_count(writer, owner_number(writer, delivery->owner));
        ges_save_count(writer,
                       route->topic != NULL ? route->generation * 2 + (route->topic == host->router.fallback) : 0);
        ges_save_value(writer, ges_of_message(delivery->message));
    }
    save_unhashed(self, host->is_watched ? delivery->id : 0);
    if (ges_named_timer_of(delivery) != NULL && !ges_failed(writer->heap)) {
        save_name(self, ges_named_timer_of(delivery));
    }
}

static void save_dispatch(pending_writer *self) {
    ges_dispatch dispatch = self->host->dispatch;
    ges_save_fixed(self->writer, dispatch.delivery.message != NULL, 1);
    if (dispatch.delivery.message != NULL) {
        save_delivery(self, &dispatch.delivery);
        const ges_recipient *next = ges_dispatch_peek(&dispatch);
        ges_save_count(self->writer, next != NULL ? next->registrant->position + 1 : 0);
        ges_save_count(self->writer, next != NULL ? ges_rank_of(next).index : 0);
        const ges_named_timer *firing = self->host->queue.firing;
        ges_save_fixed(self->writer, firing != NULL, 1);
        if (firing != NULL) {
            save_delivery(self, &firing->timer.delivery);
        }
    }
}

void ges_save_pending(ges_save_writer *writer, ges_host *host, int64_t now) {
    ges_queue *queue = &host->queue;
    pending_writer self = {.writer = writer, .host = host, .now = now};
    ges_memo_begin(&self.cascades);
    save_unhashed(&self, host->sends);
    save_dispatch(&self);
    ges_queue_unpark(queue, host->heap);
    ges_queue_sweep(queue, host->heap);
    ges_save_count(writer, queue->count);
    for (size_t index = 0; index < queue->count; index++) {
        const ges_delivery *entry = ges_queue_at(queue, index);
        const ges_named_timer *named = ges_named_timer_behind(entry);
        save_delivery(&self, named != NULL ? &named->timer.delivery : entry);
    }
    ges_schedule_sort(&queue->timers);
    ges_save_count(writer, queue->timers.count);
    for (size_t index = 0; index < queue->timers.count; index++) {
        const ges_timer *timer = ges_schedule_at(&queue->timers, index);
        save_deadline(&self, timer->deadline);
        save_delivery(&self, &timer->delivery);
    }
    ges_save_count(writer, queue->publication_count);
    for (size_t index = 0; index < queue->publication_count; index++) {
        save_delivery(&self, &queue->publications[index]);
    }
    ges_memo_end(host->heap, &self.cascades);
}
