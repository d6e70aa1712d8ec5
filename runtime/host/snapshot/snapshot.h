// What a snapshot holds. Messages and names are pinned (heap/pin.h). All else is copied, with numbers for pointers, so
// that a snapshot keeps no route, handler or program alive.
#ifndef GES_HOST_SNAPSHOT_SNAPSHOT_H
#define GES_HOST_SNAPSHOT_SNAPSHOT_H

#include "ges/snapshot.h"
#include "heap/pin.h"
#include "host/pairing/pairing.h"

// Timers and messages lie all over memory, so the loops over them ask for each some steps ahead.
#define GES_LOOK_AHEAD 16

GES_INLINE void ges_prefetch_timer(const ges_timer *timer) {
    GES_PREFETCH(&timer->delivery);
    GES_PREFETCH(&timer->place);
}

/// A pending message.
typedef struct ges_past_delivery {
    ges_message *message;
    uint64_t owner;
    uint64_t id;
    int64_t deadline; ///< Only of a timer, as is the next.
    uint64_t order;
    uint32_t route;
    uint32_t cascade; ///< From 1, or 0 for none.
    uint32_t flags;
    uint32_t stage;
} ges_past_delivery;

/// What a named timer has besides.
typedef struct ges_past_name {
    const void *address;           ///< Of its timer if that was delayed, and otherwise NULL. It may have gone.
    struct ges_named_timer *today; ///< While the snapshot is rewound to: that timer if it has the name still, or NULL.
    uint64_t holder;               ///< The order of its owner while that can cancel it, and otherwise 0.
    ges_string *name;
    int64_t period;
    bool is_heard; ///< It waits to repeat, and has recipients.
} ges_past_name;

typedef struct ges_past_route {
    ges_route *today;         ///< While the snapshot is taken, or rewound to.
    const ges_message *named; ///< A message with its topic's name, or NULL for the fallback or no topic.
    uint64_t epoch;           ///< 0 without a topic.
    uint64_t initialized;     ///< The order of the instance that it initializes, or 0.
} ges_past_route;

typedef struct ges_past_cascade {
    ges_cascade *today; ///< While the snapshot is taken, or rewound to.
    int64_t length;
} ges_past_cascade;

/// A handler's spans lie together, latest first.
typedef struct ges_past_span {
    uint64_t from;
    uint64_t until;
    uint64_t restart;
    uint64_t topic;     ///< The hash of its name. All 64 bits, since a message goes where they agree.
    uint32_t signature; ///< Its hash, which only helps to pair programs, or 0.
    bool is_latest;
} ges_past_span;

typedef struct ges_past_registrant {
    ges_registrant *today; ///< While the snapshot is rewound to: what it is paired with, or NULL.
    uint64_t order;
    ges_identity identity;
    bool is_instance;
    int32_t priority;
    bool is_alive;
    bool attached;
    bool is_starting;
    ges_counters start_counters;
    size_t first_span;
    size_t end_span;
    void **handlers; ///< While it is paired anew: its latest spans, sorted by their handlers.
    size_t handler_count;
} ges_past_registrant;

#define GES_ARRAY_OF(type) \
    struct {               \
        type *items;       \
        size_t count;      \
        size_t capacity;   \
    }

/// Makes room for more items in such an array of a snapshot, or latches the lack of memory.
#define GES_SNAPSHOT_RESERVE(snapshot, array, more)                                           \
    (GES_RESERVE(&(snapshot)->allocator, (snapshot)->array.items, (snapshot)->array.capacity, \
                 (snapshot)->array.count + (more)) ||                                         \
     (ges_fail_memory((snapshot)->moment.heap), false))

struct ges_snapshot {
    ges_moment moment;
    ges_host *host; ///< Valid until the moment ends.
    ges_allocator allocator;
    /// The current message and the firing timer if there are any, the ring, the staged publications, and then the
    /// timers as they lie in their heap.
    GES_ARRAY_OF(ges_past_delivery) deliveries;
    GES_ARRAY_OF(ges_past_name) names; ///< In the order of their deliveries.
    GES_ARRAY_OF(ges_past_route) routes;
    GES_ARRAY_OF(ges_past_cascade) cascades;
    GES_ARRAY_OF(ges_past_registrant) registrants; ///< By order.
    GES_ARRAY_OF(ges_past_span) spans;
    bool has_current;
    bool has_firing;
    size_t queued_count;
    size_t publication_count;
    size_t timer_count;
    size_t unnamed_timer_count;
    ges_rank resumption; ///< Of the current message.
    size_t served[2];    ///< How many handlers of the registrant there have had it: by its signature, and otherwise.

    int64_t now;
    int64_t idle_span;
    uint64_t sends;
    uint64_t timers_made;
    uint32_t stage;
    uint32_t stages;
    ges_value state; ///< Pinned.
    ges_random_state random;
    ges_counters start_counters;
};

/// The epoch that a patched rewind keeps for its current message. New messages start at the next.
GES_INLINE uint64_t ges_resumption_epoch(const ges_host *host) {
    return host->router.epoch + 1;
}

// roster.c

/// Records a host's registrants and their spans. False after a latched failure.
bool ges_roster_take(ges_snapshot *snapshot, const ges_host *host);
/// The registrant of this order in a snapshot, or NULL.
const ges_past_registrant *ges_roster_find(const ges_snapshot *snapshot, uint64_t order);
/// Whether a host's registrants are just as they were. If so, they are paired with themselves.
bool ges_roster_is_current(const ges_snapshot *snapshot, const ges_host *host);
/// Pairs the registrants. `room` holds a pointer for each of the snapshot's spans until those are committed. False
/// after a latched failure.
bool ges_roster_pair(const ges_snapshot *snapshot, const ges_host *host, void **room);
/// Makes their spans in advance. `resumed` is optional: a current message whose recipients may be in another order now.
/// Those that still await it get a span for ges_resumption_epoch, and no others hold that.
void ges_roster_make_spans(const ges_snapshot *snapshot, const ges_host *host, const ges_past_delivery *resumed);
/// What a registrant is paired with, or NULL.
const ges_past_registrant *ges_roster_partner(const ges_snapshot *snapshot, const ges_registrant *registrant);
/// Whether the pairs are alike in all that decides what happens.
bool ges_roster_is_exact(const ges_snapshot *snapshot, const ges_host *host);
/// Gives the registrants the spans that were made for them. The snapshot's routes must be in their topics.
void ges_roster_commit(const ges_snapshot *snapshot, ges_host *host);
/// Frees those spans instead.
void ges_roster_abandon(ges_host *host);

#endif
