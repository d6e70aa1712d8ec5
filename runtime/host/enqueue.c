// The rarer halves of enqueue.h: tags, unknown signatures, a queue that must grow, and refusals.
#include "host/enqueue.h"

static bool is_resolved(const ges_host *host, const ges_signature *signature) {
    return (signature->route.header & ~(uint64_t)GES_STAMP_PICKY) == host->router.stamp;
}

// This must not depend on which tag a handler is filed under, since a restore may change that. So scripts pay for every
// filter of theirs. The engine may have one for each entity, and a message meets few of those.
uint64_t ges_filter_work(const ges_message *message, const ges_topic *topic) {
    enum {
        MOST_NATIVE_TAGS = 16
    };
    if (topic == NULL || (topic->filter_sizes[0] | topic->filter_sizes[1]) == 0) {
        return 0;
    }
    uint64_t size = topic->filter_sizes[1] +
                    (topic->filter_sizes[0] < MOST_NATIVE_TAGS ? topic->filter_sizes[0] : MOST_NATIVE_TAGS);
    uint64_t work = 0;
    const ges_list *tags = ges_list_of(message->tags);
    for (uint32_t index = 0; index < tags->count; index++) {
        work += 1 + ges_string_of(tags->items[index])->length / 16;
    }
    return (work | size) <= INT32_MAX ? work * size : GES_UNLIMITED;
}

/// Pays for matching a message's tags, now and again when it is delivered.
static bool charge_filtering(ges_host *host, const ges_message *message, const ges_topic *topic) {
    return ges_is_nothing(message->tags) || !host->heap->metered ||
           ges_charge(host->heap, ges_filter_work(message, topic) + ges_filter_work(message, host->router.fallback));
}

/// Whether a message's own route takes it. Its signature knows the answer for no tags, which a sole handler ignores.
static bool is_wanted(const ges_host *host, const ges_route *route, const ges_message *message) {
    const ges_signature *signature = ges_signature_of(message);
    return ges_is_nothing(message->tags) || route->sole != NULL
               ? ges_host_hears(host, signature)
               : ges_route_find(route, signature, message->tags, 0) != NULL;
}

ges_admission ges_host_address(ges_host *host, const ges_message *message, ges_route **route) {
    ges_signature *signature = ges_signature_of(message);
    *route = is_resolved(host, signature) ? signature->route.as.object : ges_router_resolve(host, signature);
    if (*route == NULL || !charge_filtering(host, message, (*route)->topic)) {
        return GES_FAILED;
    }
    if (is_wanted(host, *route, message)) {
        return GES_ADMITTED;
    }
    ges_route *fallback = ges_topic_route(host, host->router.fallback);
    if (fallback == NULL) {
        return GES_FAILED;
    }
    bool falls_back = ges_route_find(fallback, signature, message->tags, 0) != NULL;
    *route = falls_back ? fallback : host->router.nobody;
    return falls_back ? GES_ADMITTED : GES_UNWANTED;
}

static ges_admission schedule(ges_host *host, ges_message *message, ges_route *route, ges_posting how) {
    ges_registrant *sender = host->dispatch.running->registrant;
    ges_delivery *entry = ges_queue_schedule(&host->queue, host->heap, how.deadline, sender);
    if (entry == NULL) {
        return GES_FAILED;
    }
    *entry = (ges_delivery){message,   ges_route_retain(route),   NULL, sender->order, how.flags,
                            how.stage, ges_host_number_send(host)};
    if (host->is_watched) {
        ges_host_observe_schedule(host, entry, how.deadline, sender);
    }
    return GES_ADMITTED;
}

/// Makes room for one more message or timer, if the limits allow.
static ges_admission make_place(ges_host *host, bool is_timer) {
    ges_heap *heap = host->heap;
    ges_queue *queue = &host->queue;
    if (ges_queue_pending(queue) >= host->most_pending) {
        return GES_FULL;
    }
    if (is_timer ? host->timer_ceiling - ges_heap_used(heap) < GES_TIMER_BYTES + GES_DELIVERY_BYTES
                 : ges_heap_lacks(heap, GES_PLACE_BYTES)) {
        ges_fail_bytes(heap);
        return GES_FAILED;
    }
    if (!(is_timer ? ges_queue_reserve_timer(queue, heap) : ges_queue_reserve(queue, heap))) {
        return GES_FAILED;
    }
    size_t places = queue->capacity < host->most_pending ? queue->capacity : host->most_pending;
    size_t promised = ges_queue_claims(queue) - queue->count;
    queue->sure_places = !host->is_watched && places > promised ? places - promised : 0;
    return GES_ADMITTED;
}

ges_admission ges_host_enqueue_with_care(ges_host *host, ges_message *message, ges_route *route, ges_posting how) {
    bool is_timer = how.deadline != GES_AT_ONCE;
    ges_admission answer = make_place(host, is_timer);
    if (answer != GES_ADMITTED || is_timer) {
        return answer != GES_ADMITTED ? answer : schedule(host, message, route, how);
    }
    answer = ges_host_join(host, message, route, how);
    if (answer == GES_ADMITTED) {
        ges_queue_at(&host->queue, host->queue.count - 1)->id = ges_host_number_send(host);
    }
    return answer;
}

void ges_host_report_refusal(ges_host *host, ges_admission answer, bool stops) {
    if (answer == GES_UNWANTED || ges_failed(host->heap)) {
        return;
    }
    const ges_limits *limits = &host->limits;
    const char *name = answer == GES_FULL      ? "MaxQueuedMessagesPerRun"
                       : answer == GES_CROWDED ? "MaxMemoryBytes"
                                               : GES_CASCADE_LIMIT;
    int64_t limit = answer == GES_FULL      ? limits->max_queued_messages_per_run
                    : answer == GES_CROWDED ? limits->max_memory_bytes
                                            : limits->max_cascade_messages;
    ges_host_note_limit(host, name, limit);
    if (stops) {
        ges_fail_limit(host->heap, name, limit);
        host->limit_announced = true;
    }
}
