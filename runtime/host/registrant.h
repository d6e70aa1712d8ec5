// What a host has registered: loaded programs and native handlers, each with the recipients that it adds.
#ifndef GES_HOST_REGISTRANT_H
#define GES_HOST_REGISTRANT_H

#include "host/outcome.h"
#include "vm/vm.h"

/// One handler as messages find it.
typedef struct ges_recipient {
    struct ges_registrant *registrant;
    const ges_script_handler *script; ///< NULL for a native handler.
    const char *dispatch_id;          ///< `Hit(target)`, or `Hit(*)` by name.
    bool by_name;
    uint32_t filter_size;          ///< The number of required and excluded tags.
    const ges_list *required_tags; ///< NULL for none, as is the next. Both are borrowed from the registrant.
    const ges_list *excluded_tags;
    struct ges_topic *topic;        ///< NULL for `initialization`.
    struct ges_recipient *previous; ///< In its topic, while the registrant is attached.
    struct ges_recipient *next;
} ges_recipient;

/// An instance or a subscription. It is alive while attached or captured by a pending message. It then retires, which
/// frees all but this record, and that goes with the engine's handle.
typedef struct ges_registrant {
    ges_host *host; ///< NULL once the host is gone.
    struct ges_registrant *previous;
    struct ges_registrant *next;
    struct ges_registrant *next_retiring;
    ges_allocator allocator;
    uint64_t order; ///< Of registration.
    int32_t priority;
    bool is_instance;
    bool attached;
    size_t captures; ///< One for being attached, and one for each place in a route.
    size_t holds;    ///< On the record: one until it has retired, and one for the handle.
    size_t position; ///< In the save that is being written.
    ges_recipient *recipients;
    size_t recipient_count;
} ges_registrant;

struct ges_instance {
    ges_registrant registrant;
    ges_program *program;
    ges_module *module;
    ges_outcome start;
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

/// Lists a zeroed instance or subscription with room for its recipients, detached but with a capture for its maker to
/// drop. NULL without memory.
void *ges_registrant_new(ges_host *host, bool is_instance, int32_t priority, size_t recipient_count);
/// Lets new messages reach a detached registrant.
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
/// Whether a message's tags pass a recipient's filters.
bool ges_recipient_accepts(const ges_recipient *recipient, const ges_message *message);
/// The order of dispatch: by descending priority, then by registration, then as the program declares them.
bool ges_recipient_precedes(const ges_recipient *first, const ges_recipient *second);

#endif
