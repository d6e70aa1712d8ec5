// Taking back what is pending: what is for an instance or from it, and what a failed initialization sent.
//
// An instance goes without a pass over all that is pending. Each message is *kept* by one recipient that takes it, and
// needs another look only when that one goes. The keeper is picked at random, so a message with n recipients expects
// log n such looks. Sending does none of this: messages get their first keeper here.
#include "host/host.h"
#include "host/named.h"

/// Tells the observer if a message is to be dropped.
static bool announce(ges_host *host, const ges_delivery *delivery, bool is_dropped) {
    if (is_dropped) {
        ges_host_observe_discard(host, delivery);
    }
    return is_dropped;
}

/// Drops the staged publications, after the messages that `is_dropped` picks.
static void end_stage(ges_host *host, ges_delivery_test is_dropped, void *user) {
    ges_queue *queue = &host->queue;
    ges_activity outer = ges_host_enter(host, GES_ACTIVITY_SEALED);
    ges_queue_filter(queue, host->heap, is_dropped, user);
    for (size_t index = 0; index < queue->publication_count; index++) {
        // One that the queue took was announced with its entry there.
        (void)announce(host, &queue->publications[index], (queue->publications[index].flags & GES_DELIVERY_TAKEN) == 0);
    }
    ges_queue_drop_publications(queue, host->heap);
    host->stage = 0;
    host->activity = outer;
}

static bool is_staged(void *host, ges_delivery *delivery) {
    return announce(host, delivery, delivery->stage == ((const ges_host *)host)->stage);
}

void ges_host_discard_stage(ges_host *host) {
    if (host->stage != 0) {
        end_stage(host, is_staged, host);
    }
}

static bool is_pending(void *host, ges_delivery *delivery) {
    return announce(host, delivery, true);
}

void ges_host_discard_all(ges_host *host) {
    end_stage(host, is_pending, host);
    ges_queue_close(&host->queue, host->heap);
}

typedef struct cancellation {
    ges_host *host;
    ges_instance *instance;
    ges_parting why;
} cancellation;

/// A recipient of a message, other than those of the instance that goes, or NULL.
static ges_recipient *find_keeper(const cancellation *self, const ges_delivery *delivery) {
    ges_instance *initialized = delivery->route->initialized;
    if (initialized != NULL) {
        return initialized != self->instance ? initialized->registrant.recipients : NULL;
    }
    return ges_delivery_find_recipient(delivery);
}

/// Decides about a message that has no recipient. True if it is to be dropped.
static bool is_abandoned(const cancellation *self, ges_delivery *delivery, bool is_timer) {
    ges_host *host = self->host;
    if (delivery->route->topic == NULL) {
        return delivery->route->initialized != NULL;
    }
    const ges_named_timer *named = ges_named_timer_of(delivery);
    if (self->why == GES_PARTING_RELOADED) {
        ges_host_orphan(host, delivery);
        return false;
    }
    if (named != NULL && named->period != 0) {
        // Its turn must still come, since that is what arms it again.
        ges_delivery_reroute(host->heap, delivery, host->router.nobody);
        return false;
    }
    bool is_orphan = !ges_registrant_owns(&self->instance->registrant, ges_delivery_owner(delivery)) &&
                     (self->why == GES_PARTING_REPLACED || (self->why == GES_PARTING_UNLOADED && is_timer));
    ges_route *fallback = is_orphan ? ges_topic_route(host, host->router.fallback) : NULL;
    ges_heap_clear_failure(host->heap);
    const ges_message *message = delivery->message;
    if (fallback != NULL && ges_route_find(fallback, ges_signature_of(message), message->tags, 0) != NULL) {
        ges_delivery_reroute(host->heap, delivery, fallback);
        delivery->flags |= self->why == GES_PARTING_REPLACED ? GES_DELIVERY_ORPHAN : 0;
        return false;
    }
    ges_delivery_reroute(host->heap, delivery, host->router.nobody);
    if ((delivery->flags & GES_DELIVERY_PUBLISH) != 0 && (named == NULL || named->timer.deadline >= 0)) {
        return false;
    }
    delivery->flags |= GES_DELIVERY_ORPHAN;
    return !is_orphan || self->why != GES_PARTING_REPLACED;
}

static bool is_abandoned_in_ring(void *self, ges_delivery *delivery) {
    return announce(((cancellation *)self)->host, delivery,
                    find_keeper(self, delivery) == NULL && is_abandoned(self, delivery, false));
}

/// What a failed initialization sent and what was only for it go in one pass, so that the observer hears of them in
/// order.
static bool is_staged_or_abandoned(void *self, ges_delivery *delivery) {
    return is_staged(((cancellation *)self)->host, delivery) || is_abandoned_in_ring(self, delivery);
}

/// Finds a keeper for each message that lacks one, and removes those without any from their schedules.
static void find_keepers(const cancellation *self, ges_queue *queue) {
    while (queue->unkept != NULL) {
        ges_timer *timer = GES_OWNER_OF(ges_timer, kept, ges_link_pop(&queue->unkept));
        ges_recipient *keeper = find_keeper(self, &timer->delivery);
        if (keeper != NULL) {
            ges_link_push(&keeper->kept, &timer->kept);
        } else {
            ges_schedule_remove(timer->deadline == GES_PARKED ? &queue->parked : &queue->timers, timer);
        }
    }
}

/// Whether the instance sent a timer. A program that failed to replace another has its number, but not its list.
static bool takes_back(const cancellation *self, const ges_timer *timer) {
    return self->why < GES_PARTING_REPLACED && timer->deadline != GES_PARKED && timer->sent.place == NULL &&
           timer->delivery.owner == self->instance->registrant.order;
}

/// Drops or puts back what was removed from a schedule of `count`. That may run the engine's hooks, so it goes in
/// order.
static void settle_removed(const cancellation *self, ges_schedule *schedule, size_t count) {
    ges_queue *queue = &self->host->queue;
    ges_schedule_sort_removed(schedule, count);
    for (size_t place = schedule->count; place < count; place++) {
        ges_timer *timer = ges_schedule_at(schedule, place);
        if (takes_back(self, timer) || is_abandoned(self, &timer->delivery, timer->deadline != GES_PARKED)) {
            ges_host_observe_discard(self->host, &timer->delivery);
            ges_queue_drop_removed(queue, self->host->heap, timer);
            continue;
        }
        ges_schedule_add(schedule, timer);
        if (timer->delivery.route->topic != NULL && timer->kept.place == NULL) {
            ges_link_push(&queue->unkept, &timer->kept);
        }
    }
}

static void cancel_in_queue(cancellation *self, bool was_addressed) {
    ges_registrant *registrant = &self->instance->registrant;
    ges_queue *queue = &self->host->queue;
    bool is_parked = !was_addressed || ges_queue_park(queue, self->host->heap);
    size_t parked_count = queue->parked.count;
    size_t timer_count = queue->timers.count;
    while (self->why < GES_PARTING_REPLACED && registrant->timers != NULL) {
        ges_timer *timer = GES_OWNER_OF(ges_timer, sent, ges_link_pop(&registrant->timers));
        ges_link_leave(&timer->kept);
        ges_schedule_remove(&queue->timers, timer);
    }
    if (was_addressed) {
        for (size_t index = 0; index < registrant->recipient_count; index++) {
            ges_link_move_all(&registrant->recipients[index].kept, &queue->unkept);
        }
        find_keepers(self, queue);
    }
    settle_removed(self, &queue->parked, parked_count);
    settle_removed(self, &queue->timers, timer_count);
    if (!is_parked) {
        ges_queue_filter_ring(queue, self->host->heap, is_abandoned_in_ring, self);
    }
}

/// Where the current message is to go on: at a rank, and past as many of an heir's handlers as have had it already.
typedef struct resumption {
    ges_rank rank;
    size_t served;
} resumption;

static resumption find_resumption(const cancellation *self) {
    ges_dispatch *dispatch = &self->host->dispatch;
    const ges_recipient *next = dispatch->delivery.message != NULL ? ges_dispatch_peek(dispatch) : NULL;
    resumption found = {next != NULL ? ges_rank_of(next) : GES_LAST_RANK, 0};
    if (next != NULL && next->registrant == &self->instance->registrant && dispatch->delivery.route->topic != NULL) {
        ges_dispatch probe = *dispatch;
        found.rank.index = 0;
        for (ges_dispatch_seek(&probe, found.rank); ges_dispatch_peek(&probe) != next; probe.next++) {
            found.served++;
        }
    }
    return found;
}

static void resume(ges_dispatch *dispatch, resumption from) {
    ges_dispatch_seek(dispatch, from.rank);
    for (const ges_recipient *next; from.served-- != 0 && (next = ges_dispatch_peek(dispatch)) != NULL &&
                                    next->registrant->order == from.rank.order;) {
        dispatch->next++;
    }
}

static void end_paused_handler(ges_host *host, const ges_registrant *registrant) {
    const ges_recipient *running = host->dispatch.running;
    if (running != NULL && running->registrant == registrant) {
        ges_host_abandon_handler(host);
        ges_host_observe_dispatch(host, running, true);
    }
}

void ges_host_cancel(ges_host *host, ges_instance *instance, ges_parting why, ges_instance *heir) {
    cancellation self = {host, instance, why};
    ges_registrant *registrant = &instance->registrant;
    ges_dispatch *dispatch = &host->dispatch;
    ges_activity outer = ges_host_enter(host, GES_ACTIVITY_SEALED);
    bool was_addressed = instance->start.state == GES_RUN_PENDING;
    resumption from = find_resumption(&self);
    (void)ges_registrant_detach(registrant);
    ges_outcome_cancel(&instance->start);
    bool is_initializing = dispatch->initializing == instance;
    if (is_initializing) {
        if (why != GES_PARTING_FAILED) {
            ges_host_discard_stage(host);
        }
        from.rank = GES_LAST_RANK;
    }
    end_paused_handler(host, registrant);
    if (heir != NULL) {
        ges_registrant_succeed(&heir->registrant, registrant);
    }
    for (size_t index = 0; index < registrant->recipient_count; index++) {
        was_addressed |= ges_recipient_erase(host, &registrant->recipients[index]);
    }
    if (is_initializing && host->stage != 0) {
        end_stage(host, is_staged_or_abandoned, &self);
    }
    if (heir == NULL) {
        ges_host_release_names(host, registrant);
    }
    if (dispatch->delivery.message != NULL) {
        resume(dispatch, from);
        if (dispatch->running == NULL && ges_dispatch_peek(dispatch) == NULL) {
            ges_host_end_dispatch(host);
        }
    }
    cancel_in_queue(&self, was_addressed);
    ges_host_end_firing(host);
    host->activity = outer;
}
