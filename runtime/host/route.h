// Which handlers a message reaches: those that were attached when it was sent.
//
// A topic holds the handlers of one message name. Every change of a registration begins a new epoch, and a handler's
// span is the epochs for which it was attached. A message captures a route, which is just a topic and an epoch, so
// nothing is copied. Its recipients are those whose span holds that epoch and whose signature and filters take it. A
// span that has ended is kept, and with it its registrant, for exactly as long as some route lies in it.
#ifndef GES_HOST_ROUTE_H
#define GES_HOST_ROUTE_H

#include "base/tree.h"
#include "host/registrant.h"

/// The name of the handlers for messages that nothing else takes.
#define GES_UNDELIVERABLE "undeliverable"

/// The end of a span that has not ended.
#define GES_STILL_ATTACHED UINT64_MAX

/// An uncharged object of the host's heap, shared by the messages sent while its topic stayed as it was.
typedef struct ges_route {
    ges_object object;
    const ges_recipient *sole; ///< The topic's only handler, if it is unfiltered, unwatched and still attached.
    const ges_recipient *sole_without_tags; ///< The same, not counting a few handlers that require tags.
    const ges_recipient *script;            ///< That one, if it is a script's.
    struct ges_topic *topic;                ///< NULL for the empty route and for an initialization's.
    ges_instance *initialized; ///< Captured: the instance whose initialization handlers it leads to, or NULL.
    uint64_t generation;       ///< Its number in the save or snapshot being written.
    ges_tree_node node;        ///< Its major key is its epoch.
} ges_route;

/// An uncharged object of the host's heap. It captures its registrant while it is in its topic.
typedef struct ges_span {
    ges_object object;
    ges_recipient *recipient;
    ges_link link;           ///< Among its recipient's, latest first. Most have just one.
    ges_tree_node member;    ///< Its key is the recipient's index key and its first epoch, and its reach its end.
    ges_tree_node departure; ///< Once it has ended: by its end, with its first epoch as the reach.
} ges_span;

typedef struct ges_topic {
    struct ges_topic *next; ///< In its bucket.
    ges_host *host;
    uint64_t hash;       ///< Of its name.
    uint32_t references; ///< From recipients and routes.
    uint32_t recipient_count;
    uint32_t attached_count;
    uint64_t filter_sizes[2]; ///< Of the attached native handlers, and of the scripts'.
    ges_tree_node *members;
    ges_tree_node *departures;
    ges_tree_node *routes;
    uint64_t generations;             ///< Of its routes, in the save that is being written.
    ges_route *route;                 ///< Owned: the current one, or NULL until a message needs it.
    const ges_recipient *predecessor; ///< While a program is replaced: one of the old one's handlers.

    void **lineup;    ///< Of ges_recipient, with room for all: those that may take the last message, in dispatch order.
    void *only_place; ///< The whole lineup at first, since most topics never need another.
    uint32_t lineup_count;
    uint32_t lineup_capacity;
    uint64_t lineup_epoch; ///< Of the route whose messages the lineup can serve again, or 0.
    uint32_t lineup_hash;  ///< Of their signature, or 0 for all.

    uint32_t name_length; ///< Of `id`, without the `(*)` at its end.
    bool has_tag_index;   ///< Some recipient has required a tag.
    char id[];
} ges_topic;

enum {
    GES_STAMP_PICKY = 1,
    GES_STAMP_STEP = 1 << 8 ///< Leaves the form in a stamp's lowest byte alone.
};

typedef struct ges_router {
    /// The header of the `route` slot of each signature whose slot points to a current route. Changing it invalidates
    /// them all. GES_STAMP_PICKY is added where a message without tags would go unheard.
    uint64_t stamp;
    uint64_t epoch;
    ges_route *nobody;   ///< The empty route.
    ges_topic *fallback; ///< That of GES_UNDELIVERABLE, or NULL.
    ges_topic **buckets;
    size_t bucket_count;
    size_t topic_count;
} ges_router;

// topic.c

bool ges_router_open(ges_host *host);
/// Every registrant must have retired.
void ges_router_close(ges_host *host);
/// The topic of a name, or NULL.
ges_topic *ges_topic_find(const ges_host *host, ges_text name);
/// Gives a recipient its topic and its dispatch id. `signature` is NULL for a handler by
/// name, and is otherwise kept alive by the registrant. False without memory.
bool ges_topic_join(ges_host *host, ges_recipient *recipient, ges_text name, const ges_signature *signature);
/// Undoes that, however far it got.
void ges_topic_leave(ges_host *host, ges_recipient *recipient);
void ges_topic_release(ges_host *host, ges_topic *topic);

// span.c. Those that take a recipient do nothing for one without a topic.

/// A span that is in no topic yet, first in a list. NULL after a latched failure.
ges_span *ges_span_new(ges_heap *heap, ges_link **list, ges_recipient *recipient, uint64_t from, uint64_t until);
/// Frees a list of such spans.
void ges_spans_free(ges_heap *heap, ges_link **list);
/// Gives a recipient a span that is in no list and later than its others, or frees one that no message could use.
void ges_span_enter(ges_host *host, ges_span *span);
/// Takes a span out of its topic and frees it.
void ges_span_erase(ges_host *host, ges_span *span);
/// Uses the first of its `unused_spans`.
void ges_recipient_attach(ges_host *host, ges_recipient *recipient);
void ges_recipient_detach(ges_host *host, ges_recipient *recipient);
/// Takes a recipient out of every route. True if it was in any.
bool ges_recipient_erase(ges_host *host, ges_recipient *recipient);
/// Puts an instance's attached handlers in the routes of a detached one's, topic by topic.
void ges_registrant_succeed(ges_registrant *heir, const ges_registrant *old);

// route.c

/// A route at an epoch of a topic, or one without a topic. NULL after a latched failure.
ges_route *ges_route_new(ges_heap *heap, ges_topic *topic, uint64_t epoch);
void ges_route_destroy(ges_heap *heap, ges_route *route);
/// The borrowed route for new messages of a topic, which may be NULL. NULL after a latched failure.
ges_route *ges_topic_route(ges_host *host, ges_topic *topic);
/// Sets `script`. A direct call makes no message and cannot pause, so an inspected host has none.
void ges_route_offer_direct_call(const ges_host *host, ges_route *route);
/// Begins a new epoch, so that later messages of a topic get another route.
void ges_topic_change(ges_host *host, ges_topic *topic);
/// Finds the route of a local signature and caches it there. NULL after a latched failure.
ges_route *ges_router_resolve(ges_host *host, ges_signature *signature);

// lineup.c

/// The key under which a recipient is to be found: its signature, and whichever of its required tags is the rarest.
uint64_t ges_recipient_index_key(ges_recipient *recipient);
/// Some recipient in a route that takes a message, or NULL. Addresses decide which.
ges_recipient *ges_route_find(const ges_route *route, const ges_signature *signature, ges_value tags, uint64_t owner);
/// Fills the lineup of a route's topic for a message.
void ges_route_line_up(const ges_route *route, const ges_message *message);

GES_INLINE ges_text ges_topic_name(const ges_topic *topic) {
    return (ges_text){topic->id, topic->name_length};
}

GES_INLINE uint64_t ges_route_epoch(const ges_route *route) {
    return route->node.key.major;
}

/// The route of a node in a topic's `routes`, or NULL for NULL.
GES_INLINE ges_route *ges_route_at(ges_tree_node *node) {
    return node != NULL ? GES_OWNER_OF(ges_route, node, node) : NULL;
}

/// Whether the lineup of a route's topic has all of the route's handlers, and so serves any message.
GES_INLINE bool ges_route_is_lined_up(const ges_route *route) {
    const ges_topic *topic = route->topic;
    return topic->lineup_epoch == ges_route_epoch(route) && topic->lineup_epoch != 0 && topic->lineup_hash == 0;
}

GES_INLINE ges_span *ges_span_at(ges_link *link) {
    return GES_OWNER_OF(ges_span, link, link);
}

GES_INLINE uint64_t ges_span_from(const ges_span *span) {
    return span->member.key.minor;
}

GES_INLINE uint64_t ges_span_until(const ges_span *span) {
    return span->member.reach;
}

/// Whether a recipient that is in a message's route takes it.
GES_INLINE bool ges_recipient_takes(const ges_recipient *recipient, const ges_route *route,
                                    const ges_signature *signature, ges_value tags, uint64_t owner) {
    return (recipient->signature == NULL || ges_signature_equal(recipient->signature, signature)) &&
           (GES_LIKELY(recipient->filter_size == 0) || ges_recipient_accepts(recipient, tags)) &&
           !(GES_UNLIKELY(recipient->restart != 0) && ges_route_epoch(route) < recipient->restart &&
             ges_registrant_owns(recipient->registrant, owner));
}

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
