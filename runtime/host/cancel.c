// Taking back what is pending: an instance's deliveries, and what a failed initialization sent.
#include "host/host.h"

static bool is_staged(void *user, const ges_delivery *delivery) {
    const ges_host *host = user;
    return delivery->stage == host->stage;
}

void ges_host_discard_stage(ges_host *host) {
    if (host->stage != 0) {
        ges_activity outer = ges_host_enter(host, GES_ACTIVITY_SEALED);
        ges_queue_filter(&host->queue, host->heap, is_staged, host);
        ges_queue_drop_publications(&host->queue, host->heap);
        host->stage = 0;
        host->activity = outer;
    }
}

/// Takes a registrant out of a route once, however many messages share it. True if it was there.
static bool cancel_in_route(ges_registrant *registrant, ges_route *route) {
    uint64_t visit = registrant->host->router.visits;
    if (route->visit != visit) {
        bool changed = ges_route_cancel(route, registrant);
        route->visit = visit;
        route->note = changed;
    }
    return route->note != 0;
}

static bool cancel_in_delivery(ges_registrant *registrant, const ges_delivery *delivery) {
    bool changed = cancel_in_route(registrant, delivery->routes[0]);
    return cancel_in_route(registrant, delivery->routes[1]) || changed;
}

static bool is_left_without_purpose(void *registrant, const ges_delivery *delivery) {
    return cancel_in_delivery(registrant, delivery) && (delivery->flags & GES_DELIVERY_PUBLISH) == 0 &&
           !ges_delivery_is_wanted(delivery);
}

static void cancel_in_dispatch(ges_host *host, ges_registrant *registrant) {
    ges_dispatch *dispatch = &host->dispatch;
    const ges_recipient *running = dispatch->running;
    if (running != NULL && running->registrant == registrant) {
        ges_host_abandon_handler(host);
        if (host->observer.dispatch_completed != NULL) {
            host->observer.dispatch_completed(host->observer.user, dispatch->delivery.message, running->dispatch_id);
        }
    }
    for (size_t side = 0; side < 2; side++) {
        const ges_route *route = dispatch->delivery.routes[side];
        for (uint32_t index = dispatch->next[side]; index-- != 0;) {
            dispatch->next[side] -= route->recipients[index]->registrant == registrant;
        }
    }
    (void)cancel_in_delivery(registrant, &dispatch->delivery);
    if (dispatch->running == NULL && ges_host_next_recipient(host) == NULL) {
        ges_host_end_dispatch(host);
    }
}

void ges_host_cancel(ges_host *host, ges_instance *instance) {
    ges_registrant *registrant = &instance->registrant;
    ges_activity outer = ges_host_enter(host, GES_ACTIVITY_SEALED);
    (void)ges_registrant_detach(registrant);
    ges_outcome_cancel(&instance->start);
    if (host->dispatch.initializing == instance) {
        ges_host_discard_stage(host);
    }
    host->router.visits++;
    if (host->dispatch.delivery.message != NULL) {
        cancel_in_dispatch(host, registrant);
    }
    ges_queue_filter(&host->queue, host->heap, is_left_without_purpose, registrant);
    host->activity = outer;
}
