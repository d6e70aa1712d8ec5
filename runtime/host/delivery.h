// A pending message, with what the host knows about it.
#ifndef GES_HOST_DELIVERY_H
#define GES_HOST_DELIVERY_H

#include "host/cascade.h"
#include "host/route.h"

enum {
    GES_DELIVERY_FROM_ENGINE = 1,    ///< Sent from outside any callback, so its handlers may use all of the memory.
    GES_DELIVERY_PUBLISH = 2,        ///< A delayed publication, which reaches the sink when it falls due.
    GES_DELIVERY_INITIALIZATION = 4, ///< Its route leads to one instance's initialization handlers.
    GES_DELIVERY_TAKEN = 8,          ///< A publication that the queue took as well.
    GES_DELIVERY_NAMED = 64,         ///< A named timer's, or its stand-in. See named.h.
    GES_DELIVERY_ORPHAN = 32,        ///< A patch has taken its recipients away. See orphan.c.
    GES_DELIVERY_HEARD = 128         ///< Only during a patch: a repeating timer that had a recipient before it.
};

/// It owns a reference to all that it points to.
typedef struct ges_delivery {
    ges_message *message;
    ges_route *route;
    ges_cascade *cascade; ///< NULL for the event that begins one.
    /// The instance that set it going and that sent each link since, or 0: its timer, its initialization, or what it
    /// sent in answer to those. That is the work which starts afresh when its program is replaced.
    uint64_t owner;
    uint32_t flags; ///< With its origin in GES_ORIGIN_BITS, which is neither saved nor hashed.
    uint32_t stage; ///< The initialization that sent it, whose failure discards it. Otherwise 0.
    uint64_t id;    ///< Of its send. Only a host that is watched fills it in.
} ges_delivery;

GES_INLINE ges_value ges_of_message(const ges_message *message) {
    return (ges_value){GES_FORM_MESSAGE, {.object = (void *)message}};
}

/// An entry with new references, and without a cascade or an owner.
GES_INLINE ges_delivery ges_delivery_capture(ges_message *message, ges_route *route, uint32_t flags, uint32_t stage) {
    message->object.references++;
    return (ges_delivery){message, ges_route_retain(route), NULL, 0, flags, stage, 0};
}

GES_INLINE void ges_delivery_reroute(ges_heap *heap, ges_delivery *delivery, ges_route *route) {
    ges_route *old = delivery->route;
    delivery->route = ges_route_retain(route);
    ges_route_release(heap, old);
}

/// The instance whose replacement drops a message, or 0. A named timer outlives that, since it cannot be armed twice.
GES_INLINE uint64_t ges_delivery_owner(const ges_delivery *delivery) {
    return (delivery->flags & GES_DELIVERY_NAMED) == 0 ? delivery->owner : 0;
}

/// ges_release, with the usual end of a message inline: its last reference, and no tags.
GES_INLINE void ges_message_drop(ges_heap *heap, ges_message *message) {
    if (GES_UNLIKELY(message->object.references != 1 ||
                     message->object.flags != GES_CONTAINER_FLAGS(GES_MESSAGE_FIELDS))) {
        ges_release(heap, ges_of_message(message));
        return;
    }
    if (GES_UNLIKELY(message->is_plain != 1)) {
        const ges_value *slot = message->arguments + message->count;
        do {
            ges_release(heap, *--slot);
        } while (slot != &message->tags);
    }
    ges_object *signature = &ges_signature_of(message)->object;
    ges_object_recycle(heap, &message->object);
    if (GES_UNLIKELY(--signature->references == 0)) {
        ges_object_destroy(heap, signature);
    }
}

GES_FAST_INLINE void ges_delivery_release(ges_heap *heap, const ges_delivery *delivery) {
    ges_route_release(heap, delivery->route);
    ges_cascade_release(heap, delivery->cascade);
    ges_message_drop(heap, delivery->message);
}

/// Some recipient that takes the message, or NULL.
GES_INLINE ges_recipient *ges_delivery_find_recipient(const ges_delivery *delivery) {
    return ges_route_find(delivery->route, ges_signature_of(delivery->message), delivery->message->tags,
                          ges_delivery_owner(delivery));
}

#endif
