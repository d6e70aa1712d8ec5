// Orphans: pending messages whose recipients a patch has taken away. Each keeps its place and its deadline, so that the
// engine can send it on in another form. Otherwise it goes to `undeliverable` in its turn, or is reported then.
#include "ges/save.h"
#include "host/host.h"
#include "host/named.h"

/// The timer that a delivery lies in, or NULL for an entry of the ring.
static ges_timer *timer_of(const ges_queue *queue, ges_delivery *delivery) {
    bool is_in_ring = (uintptr_t)delivery - (uintptr_t)queue->ring < queue->capacity * sizeof *delivery;
    return !is_in_ring ? GES_OWNER_OF(ges_timer, delivery, delivery) : NULL;
}

/// Has it wait for a keeper, as any that it had is not in the new route. See cancel.c.
static void reroute(ges_host *host, ges_delivery *delivery, ges_route *route) {
    ges_timer *timer = timer_of(&host->queue, delivery);
    if (timer != NULL && timer->deadline >= GES_PARKED) {
        ges_link_leave(&timer->kept);
        ges_link_push(&host->queue.unkept, &timer->kept);
    }
    ges_delivery_reroute(host->heap, delivery, route);
}

/// Whether it is a repeating timer that will find its recipients only when it fires.
static bool is_unaddressed(const ges_delivery *delivery) {
    const ges_named_timer *named = ges_named_timer_of(delivery);
    return named != NULL && named->period != 0 && named->timer.deadline != GES_QUEUED &&
           named->timer.deadline != GES_PARKED;
}

static bool would_hear(const ges_host *host, const ges_message *message) {
    const ges_signature *signature = ges_signature_of(message);
    ges_route now = {.topic = ges_topic_find(host, ges_text_of(signature->name)), .node.key.major = host->router.epoch};
    return ges_route_find(&now, signature, message->tags, 0) != NULL;
}

void ges_host_orphan(ges_host *host, ges_delivery *delivery) {
    const ges_message *message = delivery->message;
    ges_route *fallback = !is_unaddressed(delivery) ? ges_topic_route(host, host->router.fallback) : NULL;
    ges_heap_clear_failure(host->heap);
    bool falls_back = fallback != NULL && ges_route_find(fallback, ges_signature_of(message), message->tags, 0) != NULL;
    reroute(host, delivery, falls_back ? fallback : host->router.nobody);
    delivery->flags |= GES_DELIVERY_ORPHAN;
}

/// Gives a message to the handlers of this moment, or makes it an orphan.
static void address_anew(ges_host *host, ges_delivery *delivery) {
    ges_route *route = NULL;
    if (would_hear(host, delivery->message)) {
        route = is_unaddressed(delivery) ? host->router.nobody
                                         : ges_router_resolve(host, ges_signature_of(delivery->message));
    }
    if (route != NULL) {
        reroute(host, delivery, route);
        delivery->flags &= ~(uint32_t)GES_DELIVERY_ORPHAN;
    } else {
        ges_host_orphan(host, delivery);
    }
}

static void review_repeating(ges_host *host, ges_delivery *delivery) {
    if ((delivery->flags & GES_DELIVERY_HEARD) != 0) {
        delivery->flags &= ~(uint32_t)GES_DELIVERY_HEARD;
        address_anew(host, delivery);
    }
}

bool ges_host_is_heard_repeating(const ges_host *host, const ges_delivery *delivery) {
    return is_unaddressed(delivery) && would_hear(host, delivery->message);
}

void ges_host_review_repeating(ges_host *host, bool is_after) {
    void **list;
    for (size_t left = ges_named_list(&host->queue, NULL, &list); left-- != 0;) {
        ges_delivery *delivery = &((ges_timer *)list[left])->delivery;
        if (is_after) {
            review_repeating(host, delivery);
        } else if (ges_host_is_heard_repeating(host, delivery)) {
            delivery->flags |= GES_DELIVERY_HEARD;
        }
    }
}

/// ges_queue_filter, and the same for the repeating timer that is firing.
static void filter_pending(ges_host *host, ges_delivery_test is_dropped, void *user) {
    ges_named_timer *firing = host->queue.firing;
    if (firing != NULL && is_dropped(user, &firing->timer.delivery)) {
        ges_named_free(&host->queue, host->heap, firing);
    }
    ges_queue_filter(&host->queue, host->heap, is_dropped, user);
}

static bool review(void *host, ges_delivery *delivery) {
    if (delivery->route->topic != NULL ? ges_delivery_find_recipient(delivery) == NULL
                                       : (delivery->flags & GES_DELIVERY_ORPHAN) != 0) {
        ges_host_orphan(host, delivery);
    }
    review_repeating(host, delivery);
    return false;
}

void ges_host_find_orphans(ges_host *host) {
    filter_pending(host, review, host);
}

typedef struct adoption {
    ges_host *host;
    ges_orphan_fn adopt;
    void *user;
    int64_t now;
    ges_status status;
} adoption;

static ges_timer_info describe(const adoption *self, ges_delivery *delivery) {
    const ges_named_timer *named = ges_named_timer_of(delivery);
    const ges_timer *timer = timer_of(&self->host->queue, delivery);
    int64_t deadline = named != NULL ? named->deadline : timer != NULL ? timer->deadline : self->now;
    return ges_timer_info_of(delivery, deadline, self->now, named != NULL ? named->holder : NULL);
}

static void succeed(adoption *self, ges_delivery *delivery, ges_message *successor) {
    ges_heap *heap = self->host->heap;
    ges_message *local = ges_host_localize(heap, successor);
    if (local == NULL) {
        self->status = ges_heap_status(heap, NULL);
        return;
    }
    GES_SWAP(ges_message *, local, delivery->message);
    ges_release(heap, ges_of_message(local));
    address_anew(self->host, delivery);
}

/// True if the engine drops it.
static bool offer(void *user, ges_delivery *delivery) {
    adoption *self = user;
    if ((delivery->flags & GES_DELIVERY_ORPHAN) == 0) {
        return false;
    }
    ges_timer_info orphan = describe(self, delivery);
    ges_message *successor = NULL;
    bool is_taken;
    GES_CALL_ENGINE(self->host->heap, is_taken = self->adopt(self->user, &orphan, &successor));
    if (is_taken && successor == NULL) {
        ges_host_observe_discard(self->host, delivery);
        return true;
    }
    if (is_taken) {
        succeed(self, delivery, successor);
    }
    ges_message_release(successor);
    return false;
}

ges_status ges_host_orphans(ges_host *host, ges_orphan_fn adopt, void *user) {
    if (host == NULL || adopt == NULL) {
        return GES_ERROR_ARGUMENT;
    }
    if (host->activity != GES_ACTIVITY_NONE) {
        return GES_ERROR_STATE;
    }
    host->activity = GES_ACTIVITY_SEALED;
    adoption self = {host, adopt, user, ges_host_now(host), GES_OK};
    filter_pending(host, offer, &self);
    host->activity = GES_ACTIVITY_NONE;
    ges_host_tidy(host);
    return self.status;
}
