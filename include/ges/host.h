/// The host: load programs and subscribe, start, then send messages and pump.
///
/// A host has no thread of its own and belongs to none: use it on one thread at a time. A native handler may send,
/// load, subscribe, detach and unsubscribe. No callback may start, pump, reset, save, restore or destroy the host that
/// is calling it; those fail with GES_ERROR_STATE.
#ifndef GES_HOST_H
#define GES_HOST_H

#include "ges/host_config.h"

GES_BEGIN_DECLARATIONS

/// A handle to one native handler. It stays safe to use after its host is gone.
typedef struct ges_subscription ges_subscription;

/// How a start or a pump ended.
typedef int32_t ges_run_state;
enum {
    GES_RUN_COMPLETED = 0,     ///< No work is left; of a start, that it succeeded.
    GES_RUN_PAUSED = 1,        ///< The budget ran out, or the engine asked for a stop. Pump again to go on.
    GES_RUN_WAITING = 2,       ///< Only delayed messages are left.
    GES_RUN_LIMIT_REACHED = 3, ///< A limit ended a handler or cut something short. The others still ran.
    GES_RUN_ERROR = 4,         ///< A handler or a send failed. The others still ran. This outranks the states above.
    GES_RUN_PENDING = 5        ///< Of an instance's start: its initialization has yet to finish.
};

/// What a start or a pump did. Its pointers are borrowed: a pump's until the next pump, a start's for as long as the
/// host or instance handle that gave them.
typedef struct ges_run_result {
    uint32_t struct_size;
    ges_run_state state;
    uint64_t executed_opcodes;
    uint64_t processed_messages;
    uint64_t emitted_messages;
    uint64_t published_messages;
    const ges_diagnostic *diagnostic; ///< The first error, or why a start failed. Otherwise NULL.
    const ges_limit_event *limit;     ///< The first limit that was reached, whatever the state. Otherwise NULL.
} ges_run_result;

/// Builds a host that is ready to load. `config` is optional, except in a library built with GES_NO_PLATFORM: that
/// makes no system call, so it needs a seed and a manual or engine clock.
GES_API ges_status ges_host_create(const ges_host_config *config, ges_host **host);
/// Frees a host with its pending messages.
GES_API ges_status ges_host_destroy(ges_host *host);

/// Links a program and registers its handlers; higher priorities run first. Its initialization runs in ges_host_start,
/// or after a start in its turn in the queue. `instance` is optional. A missing import gives GES_ERROR_LINK.
GES_API ges_status ges_host_load(ges_host *host, const ges_program *program, int32_t priority, ges_instance **instance,
                                 ges_diagnostic **error);

/// A native handler and the messages that it wants.
typedef struct ges_handler {
    uint32_t struct_size;
    int32_t priority;      ///< Higher runs first; equal ones run in the order registered.
    const char *signature; ///< `Hit(target, amount)` for those labels, or a bare `Hit` for any, or `undeliverable`.
    ges_handler_fn handle;
    void *user;
    ges_destroy_fn destroy;           ///< Runs after unsubscribing, once the last captured message is delivered.
    const char *const *required_tags; ///< Each is a tag, or alternatives such as `#fire | #ice` of which one will do.
    size_t required_tag_count;
    const char *const *excluded_tags;
    size_t excluded_tag_count;
} ges_handler;

/// Registers a native handler for messages queued from now on. `subscription` is optional.
GES_API ges_status ges_host_subscribe(ges_host *host, const ges_handler *handler, ges_subscription **subscription);
/// Subscribes for the life of the host, at priority 0 and for any tags.
GES_API ges_status ges_host_on(ges_host *host, const char *signature, ges_handler_fn handle, void *user);

/// Runs the initialization of every program loaded so far. If one fails, this gives GES_ERROR_START and the host is
/// not ready until a reset. Calling it again repeats the answer. `result` is optional.
GES_API ges_status ges_host_start(ges_host *host, ges_run_result *result);
/// Drops all that is queued, delayed or paused, empties the state map, and has the attached programs wait for another
/// ges_host_start. Native handlers, mounted data, the clock and the random stream stay as they are. A failed start has
/// detached its programs, so load those again. The results of earlier starts lose their pointers.
GES_API ges_status ges_host_reset(ges_host *host);

/// Queues a message for the handlers registered now. It is not accepted before a start, when nothing handles it, or
/// when the queue or the memory is full, which the next pump's result reports too. A message in another host's heap,
/// as one that a sink is handed, may fill only a quarter of `max_memory_bytes`. `accepted` is optional.
GES_API ges_status ges_host_receive(ges_host *host, const ges_message *message, bool *accepted);
/// The same from a signature and its values.
GES_API ges_status ges_host_send(ges_host *host, const ges_signature *signature, const ges_value *arguments,
                                 size_t count, bool *accepted);

/// Runs queued work until the host is idle or `opcode_budget` script instructions have run.
/// A handler cut short resumes in the next call. Native handlers run whole and cost no budget.
/// A script's failure is in `result`, which is optional; the status says whether the host could run at all.
/// Fails with GES_ERROR_STATE before a successful start. If the allocator fails, the handler that needed it ends with
/// `runtime.outOfMemory`, and the call fills `result` and gives GES_ERROR_MEMORY.
GES_API ges_status ges_host_execute_frame(ges_host *host, int64_t opcode_budget, ges_run_result *result);
/// The same without a budget: runs until no message is due.
GES_API ges_status ges_host_run_to_completion(ges_host *host, ges_run_result *result);
/// ges_host_send and ges_host_run_to_completion in one call. On a host without other work it is the quickest way into a
/// script, given a signature from the host's own heap.
GES_API ges_status ges_host_call(ges_host *host, const ges_signature *signature, const ges_value *arguments,
                                 size_t count, ges_run_result *result);
/// Runs a paused handler to its end and starts no other, so that the host can be saved.
GES_API ges_status ges_host_finish_handler(ges_host *host, ges_run_result *result);
/// From any callback: ends the running pump as GES_RUN_PAUSED once the current handler is done.
GES_API void ges_host_request_pause(ges_host *host);

/// Moves a manual clock forwards. Fails with GES_ERROR_STATE on another clock, and GES_ERROR_LIMIT on overflow.
GES_API ges_status ges_host_advance_clock(ges_host *host, int64_t microseconds);

/// Whether the start succeeded.
GES_API bool ges_host_is_ready(const ges_host *host);
/// Whether no message is being handled, queued or delayed.
GES_API bool ges_host_is_idle(const ges_host *host);
/// Whether a script handler is running, or paused part-way.
GES_API bool ges_host_is_in_handler(const ges_host *host);
/// The number of queued and delayed messages.
GES_API uint64_t ges_host_pending_messages(const ges_host *host);
/// Shows each named timer, by deadline and then in the order armed. Fails with GES_ERROR_STATE from an observer.
GES_API ges_status ges_host_pending_timers(ges_host *host, ges_timer_fn visit, void *user);
/// In an observer's callback about a message: the number of its send, from 1, which all its events share. 0 for an emit
/// that queued nothing, and at any other time.
GES_API uint64_t ges_host_send_id(const ges_host *host);
/// Reads the time until the next delayed message is due. False if there is none.
GES_API bool ges_host_next_message_delay(const ges_host *host, int64_t *microseconds);
/// Reads how long a ready host has had no work. False if it has work. On Linux's system clock, the first reading
/// after 1,000 pumps without one may be a few milliseconds too long, which keeps pumps cheap.
GES_API bool ges_host_idle_duration(const ges_host *host, int64_t *microseconds);
/// The bytes that count against `max_memory_bytes` now: values, pending messages, instances and subscriptions.
GES_API uint64_t ges_host_memory_used(const ges_host *host);
/// The high-water mark of a host in a fixed block: a block of this size would have served it so far. 0 for other hosts.
GES_API size_t ges_host_block_peak(const ges_host *host);
/// The host's limits.
GES_API const ges_limits *ges_host_limits(const ges_host *host);
/// The host's catalog, or NULL.
GES_API const ges_catalog *ges_host_catalog(const ges_host *host);
/// The host's registry, or NULL.
GES_API const ges_registry *ges_host_registry(const ges_host *host);
/// The host's pools, to make arguments and results in. See ges_heap.
GES_API ges_heap *ges_host_heap(ges_host *host);

/// Stops new messages from reaching an instance, and ends its repeating timers. Those queued for it are still
/// delivered. True the first time.
GES_API bool ges_instance_detach(ges_instance *instance);
/// Detaches an instance, cancels what is queued or delayed for it and ends its paused handler, which frees it. The
/// timers that it sent are taken back. Another sender's timer that is left without a recipient goes to `undeliverable`.
/// Fails with GES_ERROR_STATE from a callback.
GES_API ges_status ges_instance_unload(ges_instance *instance);
/// Swaps an attached instance's program while the game runs on, at once or not at all, and without its initialization.
/// Pending messages and timers keep their places and deadlines. They go to the new handlers, or become orphans (see
/// ges_host_orphans). After GES_ERROR_LINK the old program runs on. Needs a ready host and no paused handler.
GES_API ges_status ges_instance_reload(ges_instance *instance, const ges_program *program, ges_diagnostic **error);
/// Restarts an attached instance with another program, at once or not at all. The new program is linked and initialized
/// here. It takes the old one's place in the dispatch order and gets its pending messages, except those of the old
/// one's own initialization and unnamed timers. Named timers run on, unless the initialization reuses their names. One
/// that nothing takes goes to `undeliverable`, or is the error of the pump that meets it. After GES_ERROR_LINK or
/// GES_ERROR_START the old one runs on. Needs a ready host and no paused handler.
GES_API ges_status ges_instance_replace(ges_instance *instance, const ges_program *program, ges_diagnostic **error);
/// Whether new messages reach the instance.
GES_API bool ges_instance_is_attached(const ges_instance *instance);
/// The instance's program.
GES_API const ges_program *ges_instance_program(const ges_instance *instance);
/// Reads how the instance's initialization went.
GES_API ges_status ges_instance_start_result(const ges_instance *instance, ges_run_result *result);
/// Frees the handle. The program stays loaded.
GES_API void ges_instance_release(ges_instance *instance);

/// Stops new messages from reaching a native handler. Those queued for it are still delivered. True the first time.
GES_API bool ges_subscription_unsubscribe(ges_subscription *subscription);
/// Whether new messages reach the handler.
GES_API bool ges_subscription_is_subscribed(const ges_subscription *subscription);
/// Frees the handle. The handler stays subscribed.
GES_API void ges_subscription_release(ges_subscription *subscription);

GES_END_DECLARATIONS

#endif
