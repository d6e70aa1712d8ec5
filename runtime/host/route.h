// Finding a message's recipients.
//
// A topic lists the handlers of one signature, or of one name. A route is a snapshot of a topic, shared by all the
// messages queued while the topic stays as it is. A message captures two routes, its signature's and its name's, and
// they are merged as it is delivered. Tags and filters never change, so filtering a route at that time gives the
// recipients that it would have given when the message was queued.
#ifndef GES_HOST_ROUTE_H
#define GES_HOST_ROUTE_H

#include "host/registrant.h"

/// The name of the handlers for messages that nothing else takes.
#define GES_UNDELIVERABLE "undeliverable"

/// An uncharged object of the host's heap.
typedef struct ges_route {
    ges_object object;
    uint32_t count;
    bool takes_untagged;       ///< Some recipient requires no tag.
    bool takes_all;            ///< Some recipient has no filter.
    uint64_t filter_size;      ///< Of all its recipients.
    uint64_t visit;            ///< The last pass over the pending messages that met it.
    uint64_t note;             ///< What that pass made of it.
    const ges_recipient *sole; ///< The only recipient, if it has no filter.
    const ges_recipient *recipients[];
} ges_route;

/// The routes for a signature, borrowed from their topics until a registration changes.
typedef struct ges_audience {
    ges_route *exact;
    ges_route *named;
    ges_route *fallback;
    const ges_recipient *script; ///< The only recipient, if it is a script's that takes every message unwatched.
} ges_audience;

typedef struct ges_topic {
    struct ges_topic *next; ///< In its bucket.
    uint64_t hash;
    size_t references; ///< From recipients, attached or not.
    ges_recipient *first;
    ges_recipient *last;
    ges_recipient *newest; ///< Where the same program's next handler belongs.
    uint32_t count;
    ges_route *route; ///< NULL until a message needs it.
    ges_audience audience;
    size_t key_length; ///< Of `id`, without the `(*)` after a name.
    size_t size;
    char id[];
} ges_topic;

enum {
    GES_STAMP_PICKY = 1
};

typedef struct ges_router {
    /// The header of the `route` slot of each signature whose slot points to a current audience. Changing it
    /// invalidates them all. GES_STAMP_PICKY is added where a message without tags would go unheard.
    uint64_t stamp;
    ges_route *nobody; ///< The empty route.
    ges_audience unheard;
    uint64_t visits;
    ges_topic **buckets;
    size_t bucket_count;
    size_t topic_count;
} ges_router;

bool ges_router_open(ges_host *host);
/// Every registrant must have retired.
void ges_router_close(ges_host *host);
/// Finds the audience of a local signature and caches it there. NULL after a latched failure.
const ges_audience *ges_router_resolve(ges_host *host, ges_signature *signature);

/// Gives a recipient its topic and dispatch id from a signature's id, or from a name. False without memory.
bool ges_topic_claim(ges_host *host, ges_recipient *recipient, ges_text key, bool by_name);
// These three do nothing without a topic.
void ges_topic_release(ges_host *host, ges_topic *topic);
void ges_topic_add(ges_host *host, ges_recipient *recipient);
void ges_topic_remove(ges_host *host, ges_recipient *recipient);

GES_INLINE ges_text ges_topic_key(const ges_topic *topic) {
    return (ges_text){topic->id, topic->key_length};
}

/// An empty route with room for `capacity` recipients. NULL after a latched failure.
ges_route *ges_route_new(ges_heap *heap, size_t capacity);
/// Captures the next recipient.
void ges_route_put(ges_route *route, const ges_recipient *recipient);
/// Takes a registrant's recipients out, for every message that shares the route. True if it had any.
bool ges_route_cancel(ges_route *route, ges_registrant *registrant);
/// Whether some recipient takes a message.
bool ges_route_accepts(const ges_route *route, const ges_message *message);
void ges_route_destroy(ges_heap *heap, ges_route *route);

GES_INLINE ges_route *ges_route_retain(ges_route *route) {
    route->object.references++;
    return route;
}

GES_INLINE void ges_route_release(ges_heap *heap, ges_route *route) {
    if (GES_UNLIKELY(--route->object.references == 0)) {
        ges_route_destroy(heap, route);
    }
}

#endif
