// Taking a snapshot, and letting go of one.
#include "host/named.h"
#include "host/snapshot/snapshot.h"

static GES_NOINLINE bool add_route(ges_snapshot *self, ges_route *route, const ges_message *message) {
    if (!GES_SNAPSHOT_RESERVE(self, routes, 1)) {
        return false;
    }
    const ges_topic *topic = route->topic;
    route->generation = self->routes.count;
    self->routes.items[self->routes.count++] =
        (ges_past_route){.today = route,
                         .named = topic != NULL && topic != topic->host->router.fallback ? message : NULL,
                         .epoch = ges_route_epoch(route),
                         .initialized = route->initialized != NULL ? route->initialized->registrant.order : 0};
    return true;
}

/// Until the snapshot is whole, a cascade's length is its number, negated. 0 after a latched failure.
static GES_NOINLINE uint32_t number_cascade(ges_snapshot *self, ges_cascade *cascade) {
    if (cascade->length >= 0) {
        if (!GES_SNAPSHOT_RESERVE(self, cascades, 1)) {
            return 0;
        }
        self->cascades.items[self->cascades.count++] = (ges_past_cascade){cascade, cascade->length};
        cascade->length = -(int64_t)self->cascades.count;
    }
    return (uint32_t)-cascade->length;
}

GES_LOCAL_INLINE bool record(ges_snapshot *self, ges_past_delivery *past, const ges_delivery *delivery) {
    ges_route *route = delivery->route;
    bool is_known = route->generation < self->routes.count && self->routes.items[route->generation].today == route;
    if ((GES_UNLIKELY(!is_known) && !add_route(self, route, delivery->message)) ||
        !ges_pin_object(self->moment.heap, &delivery->message->object)) {
        return false;
    }
    past->message = delivery->message;
    past->owner = delivery->owner;
    past->id = delivery->id;
    past->route = (uint32_t)route->generation;
    past->cascade = 0;
    past->flags = delivery->flags;
    past->stage = delivery->stage;
    return delivery->cascade == NULL || (past->cascade = number_cascade(self, delivery->cascade)) != 0;
}

static bool is_heard(const ges_host *host, const ges_named_timer *named) {
    const ges_message *message = named->timer.delivery.message;
    return named->period != 0 && named->timer.deadline != GES_QUEUED &&
           ((ges_is_nothing(message->tags) && ges_host_hears(host, ges_signature_of(message))) ||
            ges_host_is_heard_repeating(host, &named->timer.delivery));
}

static bool record_named(ges_snapshot *self, ges_past_delivery *past, const ges_named_timer *named) {
    if (!GES_SNAPSHOT_RESERVE(self, names, 1) || !ges_pin_object(self->moment.heap, &named->name->object)) {
        return false;
    }
    self->names.items[self->names.count++] = (ges_past_name){.address = named->timer.deadline >= 0 ? named : NULL,
                                                             .holder = named->holder != NULL ? named->holder->order : 0,
                                                             .name = named->name,
                                                             .period = named->period,
                                                             .is_heard = is_heard(self->host, named)};
    past->deadline = named->deadline;
    past->order = named->order;
    return record(self, past, &named->timer.delivery);
}

static bool record_entry(ges_snapshot *self, const ges_delivery *entry) {
    ges_past_delivery *past = &self->deliveries.items[self->deliveries.count++];
    const ges_named_timer *named = ges_named_timer_behind(entry);
    return named != NULL ? record_named(self, past, named) : record(self, past, entry);
}

static bool record_timers(ges_snapshot *self, const ges_schedule *timers) {
    ges_past_delivery *past = self->deliveries.items + self->deliveries.count;
    size_t names_before = self->names.count;
    self->deliveries.count += timers->count;
    for (size_t place = 0; place < self->timer_count; place++, past++) {
        if (place + GES_LOOK_AHEAD < self->timer_count) {
            ges_prefetch_timer(ges_schedule_at(timers, place + GES_LOOK_AHEAD));
            GES_PREFETCH(ges_schedule_at(timers, place + GES_LOOK_AHEAD / 2)->delivery.message);
        }
        const ges_timer *timer = ges_schedule_at(timers, place);
        const ges_named_timer *named = ges_named_timer_of(&timer->delivery);
        past->deadline = timer->deadline;
        past->order = timer->order;
        if (!(GES_UNLIKELY(named != NULL) ? record_named(self, past, named) : record(self, past, &timer->delivery))) {
            return false;
        }
    }
    self->unnamed_timer_count = timers->count - (self->names.count - names_before);
    return true;
}

static void record_progress(ges_snapshot *self, const ges_recipient *next, const ges_signature *signature) {
    self->resumption = next != NULL ? ges_rank_of(next) : GES_LAST_RANK;
    self->served[0] = self->served[1] = next != NULL ? 0 : SIZE_MAX;
    for (const ges_recipient *each = next != NULL ? next->registrant->recipients : NULL; each != next; each++) {
        bool is_by_name = each->signature == NULL;
        self->served[is_by_name] +=
            each->topic == next->topic && (is_by_name || ges_signature_equal(each->signature, signature));
    }
}

static bool record_deliveries(ges_snapshot *self, ges_host *host) {
    ges_queue *queue = &host->queue;
    ges_queue_unpark(queue, host->heap);
    ges_queue_sweep(queue, host->heap);
    self->has_current = host->dispatch.delivery.message != NULL;
    self->has_firing = queue->firing != NULL;
    self->queued_count = queue->count;
    self->publication_count = queue->publication_count;
    self->timer_count = queue->timers.count;
    bool is_whole = GES_SNAPSHOT_RESERVE(self, deliveries, 2 + ges_queue_pending(queue) + queue->publication_count);
    if (is_whole && host->dispatch.delivery.message != NULL) {
        ges_dispatch dispatch = host->dispatch;
        record_progress(self, ges_dispatch_peek(&dispatch), ges_signature_of(dispatch.delivery.message));
        is_whole = record_entry(self, &dispatch.delivery);
    }
    if (is_whole && queue->firing != NULL) {
        is_whole = record_named(self, &self->deliveries.items[self->deliveries.count++], queue->firing);
    }
    for (size_t index = 0; is_whole && index < queue->count; index++) {
        is_whole = record_entry(self, ges_queue_at(queue, index));
    }
    for (size_t index = 0; is_whole && index < queue->publication_count; index++) {
        is_whole = record_entry(self, &queue->publications[index]);
    }
    is_whole = is_whole && record_timers(self, &queue->timers);
    for (size_t index = 0; index < self->cascades.count; index++) {
        self->cascades.items[index].today->length = self->cascades.items[index].length;
    }
    return is_whole;
}

static bool record_host(ges_snapshot *self, ges_host *host) {
    self->deliveries.count = self->names.count = self->routes.count = self->cascades.count = 0;
    self->registrants.count = self->spans.count = 0;
    self->now = ges_host_now(host);
    self->idle_span = ges_host_idle_span(host, self->now);
    self->sends = host->sends;
    self->timers_made = host->queue.timers_made;
    self->stage = host->stage;
    self->stages = host->stages;
    self->random = host->random.state;
    self->start_counters = host->start.counters;
    self->state = host->state;
    return (ges_is_nothing(self->state) || ges_pin_object(host->heap, self->state.as.object)) &&
           ges_roster_take(self, host) && record_deliveries(self, host);
}

ges_status ges_host_snapshot(ges_host *host, ges_snapshot **snapshot) {
    if (host == NULL || snapshot == NULL || (*snapshot != NULL && (*snapshot)->moment.heap != host->heap)) {
        return GES_ERROR_ARGUMENT;
    }
    if (host->activity != GES_ACTIVITY_NONE || host->dispatch.running != NULL || !host->ready) {
        return GES_ERROR_STATE;
    }
    ges_snapshot *self = *snapshot != NULL ? *snapshot : ges_allocate_array(&host->allocator, 1, sizeof *self);
    if (self == NULL) {
        return GES_ERROR_MEMORY;
    }
    host->activity = GES_ACTIVITY_SEALED;
    self->host = host;
    self->allocator = host->allocator;
    if (self->moment.heap != NULL) {
        ges_moment_end(host->heap, &self->moment);
    }
    bool is_whole = ges_moment_begin(host->heap, &self->moment) && record_host(self, host);
    ges_status status = ges_heap_status(host->heap, NULL);
    *snapshot = is_whole ? self : NULL;
    if (!is_whole) {
        ges_snapshot_release(self);
    }
    host->activity = GES_ACTIVITY_NONE;
    return status;
}

#define FREE_ARRAY(array) ges_deallocate(&allocator, (array).items, (array).capacity * sizeof *(array).items)

void ges_snapshot_release(ges_snapshot *snapshot) {
    if (snapshot == NULL) {
        return;
    }
    ges_heap *heap = snapshot->moment.heap;
    if (heap != NULL) {
        ges_activity outer = ges_host_enter(snapshot->host, GES_ACTIVITY_SEALED);
        ges_moment_end(heap, &snapshot->moment);
        if (heap->pins != NULL && heap->pins->newest == NULL) {
            ges_pins_close(heap);
        }
        snapshot->host->activity = outer;
    }
    ges_allocator allocator = snapshot->allocator;
    FREE_ARRAY(snapshot->deliveries);
    FREE_ARRAY(snapshot->names);
    FREE_ARRAY(snapshot->routes);
    FREE_ARRAY(snapshot->cascades);
    FREE_ARRAY(snapshot->registrants);
    FREE_ARRAY(snapshot->spans);
    ges_deallocate(&allocator, snapshot, sizeof *snapshot);
}
