// What a host has registered: loaded programs and native handlers, each with the recipients that it adds.
#ifndef GES_HOST_REGISTRANT_H
#define GES_HOST_REGISTRANT_H

#include "base/link.h"
#include "host/outcome.h"
#include "vm/driver/driver.h"

/// One handler as messages find it.
typedef struct ges_recipient {
    struct ges_registrant *registrant;
    const ges_script_handler *script; ///< NULL for a native handler.
    const char *dispatch_id;          ///< `Hit(target)`, or `Hit(*)` by name.
    const ges_signature *signature;   ///< NULL by name. Borrowed from the registrant, as are the tags.
    uint32_t filter_size;             ///< The number of required and excluded tags.
    const ges_list *required_tags;    ///< NULL for none, as is the next. A text `a|b` among them asks for either tag.
    const ges_list *excluded_tags;
    const ges_string *index_tag; ///< The required one that its topic files it under.
    struct ges_topic *topic;     ///< NULL for `initialization`.
    uint64_t restart;       ///< Before this epoch, what its instance owns was the work of a program that it replaced.
    ges_link *spans;        ///< Of ges_span.
    ges_link *unused_spans; ///< Made in advance, so that attaching and restoring cannot fail.
    ges_link *kept;         ///< Of ges_timer. See cancel.c.
} ges_recipient;

/// An instance or a subscription. It is alive while attached or captured by a pending message. It then retires, which
/// frees all but this record, and that goes with the engine's handle.
typedef struct ges_registrant {
    ges_host *host; ///< NULL once the host is gone.
    struct ges_registrant *previous;
    struct ges_registrant *next;
    struct ges_registrant *next_retiring;
    ges_allocator allocator;
    uint64_t order; ///< Of registration, from 1. An instance's also names it as a message's owner.
    int32_t priority;
    bool is_instance;
    bool attached;
    size_t captures;  ///< One for being attached, and one for each span and initialization.
    size_t holds;     ///< On the record: one until it has retired, and one for the handle.
    size_t position;  ///< In the save that is being written, or in the pairing with one.
    int64_t bytes;    ///< What it counts against the byte limit until it retires.
    ges_link *timers; ///< Of ges_timer: those that it sent.
    ges_recipient *recipients;
    size_t recipient_count;
} ges_registrant;

struct ges_instance {
    ges_registrant registrant;
    ges_program *program;
    ges_module *module;
    ges_outcome start;
    ges_value part; ///< A text: the part of the state that it is confined to. Otherwise Nothing.
};

struct ges_subscription {
    ges_registrant registrant;
    ges_handler_fn handle;
    void *user;
    ges_destroy_fn destroy;
    ges_value signature; ///< Keeps it interned for senders to find. Nothing for a handler by name.
    ges_value required_tags;
    ges_value excluded_tags;
    uint64_t digest; ///< Of its signature or name and its filters: what a save knows it by.
};

/// The owner of a timer from a save that did not record it. Any instance may have sent it.
#define GES_UNKNOWN_OWNER UINT64_MAX

/// A place in the order of dispatch: by descending priority, then by registration, then as the program declares them.
typedef struct ges_rank {
    int32_t priority;
    uint64_t order;
    size_t index;
} ges_rank;

#define GES_LAST_RANK ((ges_rank){INT32_MIN, UINT64_MAX, SIZE_MAX})

/// Lists a zeroed instance or subscription with room for its recipients, detached but with a capture for its maker to
/// drop. NULL without memory.
void *ges_registrant_new(ges_host *host, bool is_instance, int32_t priority, size_t recipient_count);
/// Counts more memory as a registrant's. It is never refused for the byte limit.
void ges_registrant_charge(ges_registrant *registrant, int64_t bytes);
/// Gives a registrant what it needs to be attached once. False without memory, and then it has nothing.
bool ges_registrant_prepare(ges_registrant *registrant);
/// Lets new messages reach a detached registrant that is prepared.
void ges_registrant_attach(ges_registrant *registrant);
/// True if it was attached.
bool ges_registrant_detach(ges_registrant *registrant);
/// ges_registrant_detach for the engine, with the checks and the clean-up around it.
bool ges_registrant_withdraw(ges_registrant *registrant);
/// Drops a capture. The last one leaves the registrant to ges_host_retire, since retiring runs the engine's hooks.
void ges_registrant_uncapture(ges_registrant *registrant);
/// Drops a hold. Accepts NULL.
void ges_registrant_release(ges_registrant *registrant);
/// Retires the registrants that have lost their last capture.
void ges_host_retire(ges_host *host);

/// Sets a recipient's tag filters from lists or Nothing.
void ges_recipient_filter(ges_recipient *recipient, ges_value required_tags, ges_value excluded_tags);
bool ges_recipient_accepts_list(const ges_recipient *recipient, const ges_list *tags);

/// Whether a message's tags pass a recipient's filters.
GES_INLINE bool ges_recipient_accepts(const ges_recipient *recipient, ges_value tags) {
    return ges_is_nothing(tags) ? recipient->required_tags == NULL
                                : ges_recipient_accepts_list(recipient, ges_list_of(tags));
}

GES_INLINE ges_rank ges_rank_of(const ges_recipient *recipient) {
    const ges_registrant *registrant = recipient->registrant;
    return (ges_rank){registrant->priority, registrant->order, (size_t)(recipient - registrant->recipients)};
}

GES_INLINE bool ges_rank_precedes(ges_rank first, ges_rank second) {
    if (first.priority != second.priority) {
        return first.priority > second.priority;
    }
    return first.order != second.order ? first.order < second.order : first.index < second.index;
}

GES_INLINE bool ges_registrant_owns(const ges_registrant *registrant, uint64_t owner) {
    return owner == registrant->order || owner == GES_UNKNOWN_OWNER;
}

#endif
