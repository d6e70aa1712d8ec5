// The one way into the queue. Whoever sends, now or later, the limits are checked and the accounts kept here.
#ifndef GES_HOST_ENQUEUE_H
#define GES_HOST_ENQUEUE_H

#include "base/assert.h"
#include "host/host.h"

typedef enum ges_admission {
    GES_ADMITTED,
    GES_UNWANTED, ///< Nothing handles it.
    GES_FULL,     ///< The queue is at its limit.
    GES_CROWDED,  ///< The engine sent it, and the host has no bytes left for it.
    GES_ENDLESS,  ///< Its cascade is at its limit.
    GES_FAILED    ///< The failure is latched.
} ges_admission;

/// The deadline of a message that is due at once.
#define GES_AT_ONCE (-1)

/// How a message is to be queued.
typedef struct ges_posting {
    uint32_t flags;
    uint32_t stage;
    bool cascades; ///< It follows from the message being delivered.
    int64_t deadline;
} ges_posting;

/// Finds the route that a message would capture, without retaining it. It is admitted, unwanted or has failed.
ges_admission ges_host_address(ges_host *host, const ges_message *message, ges_route **route);
/// The end of ges_host_enqueue for a timer, or a message without a sure place, as a watched host has none.
ges_admission ges_host_enqueue_with_care(ges_host *host, ges_message *message, ges_route *route, ges_posting how);

/// What a handler sends at once has the current message's owner, if the handler is that owner's.
GES_INLINE uint64_t ges_host_owner_of_sends(const ges_host *host) {
    uint64_t owner = host->dispatch.delivery.owner;
    const ges_recipient *running = host->dispatch.running;
    return running != NULL && running->registrant->order == owner ? owner : 0;
}

/// Whether a message can join the ring without a look at the limits.
GES_INLINE bool ges_host_has_sure_place(const ges_host *host) {
    return host->queue.count < host->queue.sure_places && host->heap->room >= GES_PLACE_BYTES;
}

/// The end of ges_host_enqueue, for a message that is due at once and has its route and a place. If it cascades, the
/// current message has its cascade by now.
GES_INLINE ges_admission ges_host_append(ges_host *host, ges_message *message, ges_route *route, ges_posting how) {
    ges_cascade *cascade = how.cascades ? host->dispatch.delivery.cascade : NULL;
    if (how.cascades) {
        GES_ASSERT(cascade != NULL);
        if (GES_UNLIKELY(cascade->length >= host->longest_cascade)) {
            return GES_ENDLESS;
        }
        cascade->length++;
        cascade->object.references++;
    }
    ges_delivery *entry = ges_queue_append(&host->queue, host->heap);
    // All but the ID, which a host that is not watched does not pay for.
    entry->message = message;
    entry->route = ges_route_retain(route);
    entry->cascade = cascade;
    entry->owner = 0;
    entry->flags = how.flags;
    entry->stage = how.stage;
    if (how.cascades && GES_UNLIKELY(host->dispatch.delivery.owner != 0)) {
        entry->owner = ges_host_owner_of_sends(host);
    }
    return GES_ADMITTED;
}

/// ges_host_append, for a current message that may not have its cascade yet.
GES_INLINE ges_admission ges_host_join(ges_host *host, ges_message *message, ges_route *route, ges_posting how) {
    ges_cascade **cascade = &host->dispatch.delivery.cascade;
    if (how.cascades && *cascade == NULL && (*cascade = ges_cascade_new(host->heap)) == NULL) {
        return GES_FAILED;
    }
    return ges_host_append(host, message, route, how);
}

/// Queues a local message. If it is admitted, the queue has taken over the caller's reference, and its ID
/// is the last one given out.
GES_INLINE ges_admission ges_host_enqueue(ges_host *host, ges_message *message, ges_posting how) {
    const ges_signature *signature = ges_signature_of(message);
    bool is_timer = how.deadline != GES_AT_ONCE;
    ges_route *route;
    if (GES_LIKELY(ges_is_nothing(message->tags) && ges_host_hears(host, signature))) {
        route = signature->route.as.object;
    } else {
        ges_route *found;
        ges_admission answer = ges_host_address(host, message, &found);
        // A delayed publication is kept for the sink even if nothing here wants it.
        if (answer == GES_FAILED || (answer == GES_UNWANTED && (how.flags & GES_DELIVERY_PUBLISH) == 0)) {
            return answer;
        }
        route = found;
    }
    return GES_UNLIKELY(is_timer || !ges_host_has_sure_place(host))
               ? ges_host_enqueue_with_care(host, message, route, how)
               : ges_host_join(host, message, route, how);
}

/// Reports why a message was not queued, if it was for a limit. `stops` makes that end the running handler too.
GES_COLD void ges_host_report_refusal(ges_host *host, ges_admission answer, bool stops);

#endif
