// A host's state, and what its files call of each other.
#ifndef GES_HOST_HOST_H
#define GES_HOST_HOST_H

#include "heap/computing.h"
#include "heap/pool.h"
#include "host/dispatch.h"
#include "host/hooks.h"
#include "host/platform.h"
#include "host/queue.h"
#include "random/random.h"

/// Whose code is running, which decides what a call into the host may do.
typedef enum ges_activity {
    GES_ACTIVITY_NONE,   ///< The engine's, outside every callback. Only it may pump, save or destroy.
    GES_ACTIVITY_NATIVE, ///< A native handler. It may also load.
    GES_ACTIVITY_SCRIPT, ///< A script, or an extension that it called. This and the one before may use the context.
    GES_ACTIVITY_HOST,   ///< The host's, a sink or a destroy hook. Down to here, all may send, subscribe and detach.
    GES_ACTIVITY_SEALED  ///< An observer, a clock, a codec, or anything while the host's state is in flux.
} ges_activity;

#define GES_INITIALIZATION_ID "initialization()"

typedef enum ges_idleness {
    GES_BUSY,        ///< The host has work, or is not ready.
    GES_IDLE,        ///< From `idle_since` on.
    GES_IDLE_ROUGHLY ///< From `idle_stamp` on.
} ges_idleness;

struct ges_context {
    ges_host *host;
    ges_diagnostic *fault; ///< Owned: what the running native handler declared.
};

struct ges_host {
    union {
        ges_vm vm;      ///< First, so that the machine's callbacks can find the host.
        ges_heap *heap; ///< Which the machine starts with.
    };
    ges_activity activity;
    bool ready;
    bool stop;            ///< The pump is to end after the current handler.
    bool limit_announced; ///< The observer already knows of the latched limit.
    bool is_watched;      ///< The observer asks about messages, so each send has an ID.
    uint32_t stage;       ///< What marks the sends of the running initialization. Otherwise 0.
    uint32_t stages;      ///< The last mark given out.
    ges_dispatch dispatch;
    ges_queue queue;
    ges_router router;
    ges_registrant *retiring;
    int64_t budget;  ///< What is left of the running pump's.
    ges_outcome run; ///< Of the running or last pump.
    ges_idleness idleness;
    uint32_t exact_idle_starts; ///< How many more idle phases start at the system's exact time.
    int64_t idle_since;
    ges_stamp idle_stamp;
    bool manual_clock;
    bool was_exact;          ///< The last restore found the programs and handlers of its save.
    ges_limit_event refusal; ///< Has a name if a limit refused one of the engine's messages since the last pump.

    // The limits as the pump compares them, where "off" is a number that cannot be reached.
    size_t most_pending;
    uint64_t most_processed;
    int64_t longest_cascade;
    int64_t handler_work;
    int64_t first_portion;        ///< Of that. See heap/work.h.
    int64_t longest_paced_budget; ///< A frame with this budget or more has no share of work to keep to.
    int64_t ceilings[2];          ///< The bytes that a handler may fill, indexed by GES_DELIVERY_FROM_ENGINE.
    int64_t timer_ceiling;
    int64_t engine_ceiling; ///< The bytes that the engine's messages may fill, which no script can reach.
    int64_t guest_ceiling;  ///< The bytes that messages from another host may fill.

    uint64_t sends;       ///< The last ID given out.
    uint64_t observed_id; ///< Of the send that the observer is being told of, or 0.
    int64_t horizon;      ///< The running pump promotes no timer with a later deadline.
    uint64_t horizon_age; ///< How many messages that pump had processed at the last look. Fewer mean another pump.
    ges_observer observer;
    ges_sink sink;
    ges_clock clock;
    int64_t manual_time;
    ges_random random;
    ges_context context;

    ges_registrant *first_registrant; ///< In the order of registration, with the retired ones that still have a handle.
    ges_registrant *last_registrant;
    uint64_t registrations;
    ges_outcome start; ///< GES_RUN_PENDING before the start.
    ges_limits limits;
    const ges_catalog *catalog;
    ges_registry registry; ///< Its `struct_size` is 0 if there is none, as for the other callbacks.
    ges_profiler profiler;
    ges_profiler passing_profiler; ///< That of ges_host_profile.
    ges_value state;               ///< A trie, as is the next. See trie.h.
    ges_value mounts;              ///< Read-only data.
    uint64_t mounts_digest;        ///< What that adds to the state hash, or 0 until it is known.
    ges_hook hooks[GES_HOOK_COUNT];
    ges_allocator allocator;
};

_Static_assert(offsetof(ges_vm, env.heap) == 0, "a host and its machine share the pointer to their heap");

#define GES_SWAP(type, first, second) \
    do {                              \
        type swapped = (first);       \
        (first) = (second);           \
        (second) = swapped;           \
    } while (0)

/// Sets the activity and returns the one to go back to.
GES_INLINE ges_activity ges_host_enter(ges_host *host, ges_activity activity) {
    ges_activity outer = host->activity;
    host->activity = activity;
    return outer;
}

GES_INLINE bool ges_host_has_work(const ges_host *host) {
    return host->dispatch.delivery.message != NULL || host->dispatch.running != NULL ||
           ges_queue_pending(&host->queue) != 0;
}

/// Whether a local signature has its route at hand, and that takes a message without tags.
GES_INLINE bool ges_host_hears(const ges_host *host, const ges_signature *signature) {
    return signature->route.header == host->router.stamp;
}

#define GES_SMALL_MESSAGE_ARGUMENTS ((GES_SMALL_OBJECT_BYTES - sizeof(ges_message)) / sizeof(ges_value))

GES_INLINE uint64_t ges_copy_argument(ges_value *copies, const ges_value *arguments, size_t index, size_t count) {
    if (index >= count) {
        return 0;
    }
    uint64_t header = copies[index].header = arguments[index].header;
    copies[index].as = arguments[index].as;
    return header;
}

/// ges_copy_plain for at most that many. It has no loop, since a short pump's time goes mostly on its jumps.
GES_INLINE bool ges_copy_few(ges_value *copies, const ges_value *arguments, size_t count) {
    _Static_assert(GES_SMALL_MESSAGE_ARGUMENTS == 5, "each has a line below");
    uint64_t headers = ges_copy_argument(copies, arguments, 0, count);
    headers |= ges_copy_argument(copies, arguments, 1, count);
    headers |= ges_copy_argument(copies, arguments, 2, count);
    headers |= ges_copy_argument(copies, arguments, 3, count);
    headers |= ges_copy_argument(copies, arguments, 4, count);
    return (headers & GES_FORM_COUNTED) == 0;
}

/// ges_host_hears for whatever the engine passes, which must also make a valid message in a small size class.
GES_INLINE bool ges_host_expects(const ges_host *host, const ges_signature *signature, const ges_value *arguments,
                                 size_t count) {
    // Only a local signature that has made a message has a stamp, but it may be another host's.
    return GES_LIKELY(signature != NULL) && GES_LIKELY(ges_host_hears(host, signature)) &&
           GES_LIKELY(((const ges_block *)ges_block_of(&signature->object))->heap == host->heap) &&
           GES_LIKELY(count == signature->count) && GES_LIKELY(count <= GES_SMALL_MESSAGE_ARGUMENTS) &&
           (GES_LIKELY(arguments != NULL) || count == 0);
}

GES_INLINE uint64_t ges_host_number_send(ges_host *host) {
    return host->is_watched ? ++host->sends : 0;
}

/// Whether the start failed, which only a reset undoes.
GES_INLINE bool ges_host_has_failed(const ges_host *host) {
    return !host->ready && host->start.state != GES_RUN_PENDING;
}

// lifecycle.c

/// Ends a call that may have left registrants to retire or the host without work. Inside a callback, the pump will do
/// it.
void ges_host_tidy(ges_host *host);

// clock.c

int64_t ges_host_now(ges_host *host);
/// When a delay from now ends. False, and reported, if the clock ends first.
bool ges_host_find_deadline(ges_host *host, int64_t delay, int64_t *deadline);
/// The pump's step between two messages. Moves what is parked and the timers that are due into the ring, and publishes
/// those that are for the sink. If the pump goes on, the first entry is then no stand-in.
void ges_host_promote(ges_host *host);
/// How long the idle phase has lasted, or 0 if there is none.
int64_t ges_host_idle_span(const ges_host *host, int64_t now);

/// How many idle phases start at the exact time, in a new host and after each look at the idle duration.
#define GES_EXACT_IDLE_STARTS 1000

/// Starts one of those. Only on the system's clock are they counted down, so that no other reaches 0.
void ges_host_fall_idle_exactly(ges_host *host);

/// Starts an idle phase. Most pumps end here, and the system's exact time costs as much as a short pump, so it is read
/// the cheap way for an engine that shows no interest.
GES_INLINE void ges_host_fall_idle(ges_host *host) {
    if (GES_LIKELY(host->exact_idle_starts == 0)) {
        host->idleness = GES_IDLE_ROUGHLY;
        ges_platform_stamp(&host->idle_stamp);
    } else if (GES_LIKELY(host->manual_clock)) {
        host->idleness = GES_IDLE;
        host->idle_since = host->manual_time;
    } else {
        ges_host_fall_idle_exactly(host);
    }
}

/// Goes on with the idle phase of a save or snapshot, if the host has no work.
GES_INLINE void ges_host_resume_idling(ges_host *host, int64_t since) {
    host->idleness = ges_host_has_work(host) ? GES_BUSY : GES_IDLE;
    host->idle_since = since;
}

// instance.c

/// Tells any profiler of a loaded program, and gives its module the collector.
void ges_instance_show_to_profiler(ges_host *host, ges_instance *instance);

// receive.c

// These give an owned local message from parts of any heaps, or NULL after a latched failure.
ges_message *ges_host_localize(ges_heap *heap, const ges_message *message);
ges_message *ges_host_compose(ges_heap *heap, const ges_signature *signature, const ges_value *arguments);
/// Whether the engine's arguments make a message.
ges_status ges_check_arguments(const ges_signature *signature, const ges_value *arguments, size_t count);

// send.c

/// Emits or publishes a borrowed local message for the running handler. False if a limit or a latched failure forbade
/// it.
bool ges_host_post(ges_host *host, ges_message *message, unsigned how, int64_t deadline, ges_publish_result *result);
/// The machine's `send`.
bool ges_host_script_send(ges_vm *vm, ges_message *message, unsigned how, int64_t delay);
/// The machine's `emit`, unless the observer asks for emits.
bool ges_host_script_emit(ges_vm *vm, ges_message *message, uint32_t origin);
bool ges_host_script_emit_in_full(ges_vm *vm, ges_message *message, uint32_t origin);
/// Offers a publication to the sink and tells the observer.
ges_publish_result ges_host_release_publication(ges_host *host, const ges_message *message, bool local_accepted,
                                                uint64_t id);

// timing.c

// The machine's `arm` and `cancel`.
bool ges_host_script_arm(ges_vm *vm, ges_message *message, unsigned how, int64_t delay, ges_string *name);
bool ges_host_script_cancel(ges_vm *vm, unsigned mode, const ges_string *name);
/// Promotes a named timer that is due.
void ges_host_fire(ges_host *host, struct ges_named_timer *named, int64_t now);
/// Turns the stand-in that is about to be delivered into its timer's message.
void ges_host_begin_firing(ges_host *host, ges_delivery *entry);
/// Arms the repeating timer again whose message has been delivered, if there is one.
void ges_host_end_firing(ges_host *host);
/// Ends the repeating timers of an instance that has been detached, and releases its other names.
void ges_host_release_names(ges_host *host, const ges_registrant *holder);
/// Moves one instance's named timers to another, where they replace those of the same names.
void ges_host_pass_names(ges_host *host, const ges_registrant *from, ges_registrant *to);

// observe.c

/// `delivery` is a timer's own.
ges_timer_info ges_timer_info_of(const ges_delivery *delivery, int64_t deadline, int64_t now,
                                 const ges_registrant *sender);
void ges_host_observe_emit(ges_host *host, const ges_message *message, bool accepted, uint64_t id);
void ges_host_observe_publish(ges_host *host, const ges_message *message, const ges_publish_result *result,
                              uint64_t id);
void ges_host_observe_schedule(ges_host *host, const ges_delivery *delivery, int64_t deadline,
                               const ges_registrant *sender);
void ges_host_observe_discard(ges_host *host, const ges_delivery *delivery);
void ges_host_observe_dispatch(ges_host *host, const ges_recipient *recipient, bool has_ended);

// enqueue.c

/// The work of matching a tagged message against the filters of a topic, which may be NULL.
uint64_t ges_filter_work(const ges_message *message, const ges_topic *topic);

// report.c

#define GES_CASCADE_LIMIT "MaxCascadeMessages"

// These three record what went wrong without ending a handler, and tell the observer.
GES_COLD void ges_host_note_limit(ges_host *host, const char *name, int64_t limit);
GES_COLD void ges_host_note_error(ges_host *host, const char *code, const char *message);
/// Reports the current message, which is an orphan that nothing takes.
GES_COLD void ges_host_note_orphan(ges_host *host);
/// The machine's `report_drop`.
GES_COLD void ges_host_note_drop(ges_env *env, const char *code, const char *message);
/// Takes the running handler's failure off the heap, records it and tells the observer.
GES_COLD void ges_host_report_failure(ges_host *host);
GES_COLD void ges_host_report_processed_limit(ges_host *host);
/// Forgets the last pump's problems, and records for the next one the refusal since then.
GES_COLD void ges_host_renew_outcome(ges_host *host);

// pump.c

/// Runs the handlers of the current message for as long as the budget lasts and nothing stops the pump. True once none
/// is left; the caller then ends the dispatch.
bool ges_host_deliver(ges_host *host);
/// Drops the paused handler, without a word to the observer.
void ges_host_abandon_handler(ges_host *host);
/// Releases the current message.
void ges_host_end_dispatch(ges_host *host);

// state.c

/// Takes over a trie as the state, and then releases the old one, which may run the engine's hooks.
void ges_host_set_state(ges_host *host, ges_value state);

// startup.c

/// Makes the delivery for an instance's initialization handlers, with a NULL message if it has none. False after a
/// latched failure.
bool ges_instance_initialization(ges_instance *instance, ges_delivery *delivery);
/// Marks the sends from now on as those of the current message, which is an initialization.
void ges_host_begin_initialization(ges_host *host);
/// ges_host_deliver for the initialization of a program loaded after the start, with its consequences.
bool ges_host_initialize_late(ges_host *host);
/// Runs an initialization whole, outside any pump, and leaves its outputs staged. True if it succeeded.
bool ges_host_initialize_now(ges_host *host, const ges_delivery *delivery);
/// Lets the staged outputs go.
void ges_host_commit_stage(ges_host *host);

// span.c

/// Gives a prepared instance what it needs to succeed another too. False without memory.
bool ges_registrant_prepare_heir(ges_registrant *heir, const ges_registrant *old);
/// Has a freshly attached instance's handlers ignore what it owns of the earlier messages.
void ges_registrant_restart(ges_registrant *heir);

// orphan.c

/// Makes an orphan of a message in the host's queue that has no recipient.
void ges_host_orphan(ges_host *host, ges_delivery *delivery);
/// Does so for each such message.
void ges_host_find_orphans(ges_host *host);
/// Whether a delivery is a waiting repeating timer's, and a handler other than `undeliverable` would take it now.
bool ges_host_is_heard_repeating(const ges_host *host, const ges_delivery *delivery);
/// Called before a reload and after it, makes orphans of the repeating timers that lost their recipients meanwhile.
void ges_host_review_repeating(ges_host *host, bool is_after);

// cancel.c

/// Drops the staged outputs.
void ges_host_discard_stage(ges_host *host);
/// Drops all that is pending, as a failed start does.
void ges_host_discard_all(ges_host *host);

typedef enum ges_parting {
    GES_PARTING_FAILED,   ///< All that was only for it is dropped.
    GES_PARTING_UNLOADED, ///< So are the timers that it sent, but those of others go to `undeliverable`.
    GES_PARTING_REPLACED, ///< Only its own work is dropped. The rest goes to its heir, or is an orphan.
    GES_PARTING_RELOADED  ///< The same, but nothing is dropped.
} ges_parting;

/// Detaches an instance and takes it out of every pending message. `heir` is attached, or NULL if it has none.
void ges_host_cancel(ges_host *host, ges_instance *instance, ges_parting why, ges_instance *heir);

#endif
