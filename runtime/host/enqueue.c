// The rarer halves of enqueue.h: tags, unknown signatures, a queue that must grow, and refusals.
#include "host/enqueue.h"

static bool is_resolved(const ges_host *host, const ges_signature *signature) {
    return (signature->route.header & ~(uint64_t)GES_STAMP_PICKY) == host->router.stamp;
}

uint64_t ges_tag_work(const ges_message *message) {
    uint64_t work = 0;
    for (int64_t index = 0; index < ges_length_of(message->tags); index++) {
        work += 1 + ges_string_of(ges_list_of(message->tags)->items[index])->length / 16;
    }
    return work;
}

/// Pays for matching a message's tags, now and again when it is delivered.
static bool charge_filtering(ges_heap *heap, const ges_message *message, uint64_t filter_size) {
    if (filter_size == 0 || ges_is_nothing(message->tags) || !heap->metered) {
        return true;
    }
    uint64_t work = ges_tag_work(message);
    return ges_charge(heap, (work | filter_size) <= UINT32_MAX ? work * filter_size : GES_UNLIMITED);
}

ges_admission ges_host_address(ges_host *host, const ges_message *message, ges_route *routes[2]) {
    ges_signature *signature = ges_signature_of(message);
    const ges_audience *audience =
        is_resolved(host, signature) ? signature->route.as.object : ges_router_resolve(host, signature);
    if (audience == NULL || !charge_filtering(host->heap, message,
                                              audience->exact->filter_size + audience->named->filter_size +
                                                  audience->fallback->filter_size)) {
        return GES_FAILED;
    }
    if (ges_route_accepts(audience->exact, message) || ges_route_accepts(audience->named, message)) {
        routes[0] = audience->exact;
        routes[1] = audience->named;
        return GES_ADMITTED;
    }
    bool falls_back = ges_route_accepts(audience->fallback, message);
    routes[0] = host->router.nobody;
    routes[1] = falls_back ? audience->fallback : host->router.nobody;
    return falls_back ? GES_ADMITTED : GES_UNWANTED;
}

ges_admission ges_host_make_place(ges_host *host, bool is_timer) {
    ges_heap *heap = host->heap;
    ges_queue *queue = &host->queue;
    if (ges_queue_pending(queue) >= host->most_pending) {
        return GES_FULL;
    }
    if (is_timer ? host->timer_ceiling - ges_heap_used(heap) < GES_TIMER_BYTES + GES_DELIVERY_BYTES
                 : heap->room < GES_PLACE_BYTES) {
        ges_fail_bytes(heap);
        return GES_FAILED;
    }
    if (!(is_timer ? ges_queue_reserve_timer(queue, heap) : ges_queue_reserve(queue, heap))) {
        return GES_FAILED;
    }
    size_t places = queue->capacity < host->most_pending ? queue->capacity : host->most_pending;
    queue->sure_places = places - queue->timer_count;
    return GES_ADMITTED;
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
