/// How a host is set up: its limits, its clock and the callbacks that watch it.
#ifndef GES_HOST_CONFIG_H
#define GES_HOST_CONFIG_H

#include "ges/catalog.h"
#include "ges/context.h"
#include "ges/program.h"

GES_BEGIN_DECLARATIONS

/// Bounds on what scripts may do, with their defaults. Zero or less switches one off, except where noted.
typedef struct ges_limits {
    uint32_t struct_size;
    int32_t max_processed_events_per_run;   ///< Messages in one pump: off.
    int32_t max_queued_messages_per_run;    ///< Messages waiting, delayed ones included: off.
    int32_t max_execution_steps;            ///< Instructions in one handler: 500,000.
    int32_t max_register_values;            ///< 2,048. Zero selects the default.
    int32_t max_loop_iterations;            ///< In one handler: 500,000.
    int32_t max_call_depth;                 ///< 64. Zero allows no calls.
    int32_t max_random_scope_depth;         ///< 16, from 0 to 65,535. Zero allows no scopes.
    int32_t max_range_items;                ///< Off, as are the next three: bytes and work bound them.
    int32_t max_generated_collection_items; ///< Items in a collection that a script builds.
    int32_t max_dice_count;                 ///< Dice in one roll.
    int32_t max_dice_sides;                 ///< Sides of one die.
    int64_t max_memory_bytes;               ///< Values and queued messages in the host: 128 MiB. See docs/limits.md.
    int64_t max_handler_work;               ///< Work inside the instructions of one handler: 100,000,000 units.
    /// Messages that one event leads to without a delay, which ends an endless exchange: 4,000,000. A handler counts as
    /// one more for every 256 instructions and units of work.
    int64_t max_cascade_messages;
    /// Off. If set, as upstream: a handler that reaches a limit ends the pump too, `state` ignores a limit that ends no
    /// handler, only the observer hears of a failing sink, and nobody of a send with a bad delay or tag.
    int64_t portable_reports;
    int64_t max_instruction_work; ///< Work inside one instruction: 5,000,000 units.
    /// A frame pauses once it has done this much work for each instruction of its budget: 16 units.
    int64_t max_frame_work_per_opcode;
    int64_t max_value_depth;  ///< Levels of the lists, maps, records and messages that a script makes: off.
    int64_t max_named_timers; ///< Of all instances together: off, since bytes bound them.
} ges_limits;

/// Fills `struct_size` bytes with the defaults. C and C++ call ges_default_limits instead.
GES_API void ges_limits_init(ges_limits *limits, size_t struct_size);
/// The same for ges_portable_limits.
GES_API void ges_limits_init_portable(ges_limits *limits, size_t struct_size);

/// The default limits, under which a game loses nothing and keeps its frame rate.
static inline ges_limits ges_default_limits(void) {
    ges_limits limits;
    ges_limits_init(&limits, sizeof limits);
    return limits;
}

/// Exactly upstream's defaults, for a host that runs beside a C# or Swift one. They bound neither bytes nor work. See
/// docs/conformance.md.
static inline ges_limits ges_portable_limits(void) {
    ges_limits limits;
    ges_limits_init_portable(&limits, sizeof limits);
    return limits;
}

/// A limit that was reached.
typedef struct ges_limit_event {
    uint32_t struct_size;
    const char *name; ///< `MaxLoopIterations`, `MaxMemoryBytes`, ...
    int64_t limit;
    /// The same as a `runtime.limitReached` error, with the place in the script and its callers if one was running.
    const ges_diagnostic *diagnostic;
} ges_limit_event;

/// A handle to one load of a program. It stays safe to use after its host is gone.
typedef struct ges_instance ges_instance;

/// A delayed send or a named timer. Its times are microseconds, and all that it points to is borrowed.
typedef struct ges_timer_info {
    uint32_t struct_size;
    bool publishes;
    ges_value name;   ///< A text, or Nothing for a send without a name.
    int64_t deadline; ///< Of its current firing, on the host's clock.
    int64_t delay;    ///< From now until then, or 0 if that is past.
    int64_t period;   ///< 0 unless it repeats.
    const ges_message *message;
    const ges_instance *sender;
} ges_timer_info;

/// Is shown one timer, and may not change the host.
typedef void (*ges_timer_fn)(void *user, const ges_timer_info *timer);

/// Watches a host. Every callback is optional, and none may change the host. Those that are about a message can ask
/// ges_host_send_id which send it is, and cost every message a little time.
typedef struct ges_observer {
    uint32_t struct_size;
    void *user;
    void (*message_emitted)(void *user, const ges_message *message, bool accepted);
    void (*message_published)(void *user, const ges_message *message, const ges_publish_result *result);
    void (*dispatch_started)(void *user, const ges_message *message, const char *signature_id);
    void (*dispatch_completed)(void *user, const ges_message *message, const char *signature_id);
    void (*limit_reached)(void *user, const ges_limit_event *event);
    void (*runtime_error)(void *user, const ges_diagnostic *diagnostic);
    ges_destroy_fn destroy;
    ges_timer_fn message_scheduled; ///< A message begins to wait, as a repeating timer does after each firing.
    /// A pending message is removed: cancelled, replaced, left without a recipient, or sent by a failed initialization.
    void (*message_discarded)(void *user, const ges_message *message);
    void (*host_reset)(void *user); ///< What a reset drops is not reported one by one.
} ges_observer;

/// Takes published messages out of a host.
typedef struct ges_sink {
    uint32_t struct_size;
    void *user;
    /// Sets `*accepted`, which starts true. A status other than GES_OK is reported, and counts as a rejection.
    ges_status (*publish)(void *user, const ges_message *message, bool *accepted);
    ges_destroy_fn destroy;
} ges_sink;

/// The engine's own monotonic clock.
typedef struct ges_clock {
    uint32_t struct_size;
    void *user;
    int64_t (*elapsed_microseconds)(void *user); ///< Never negative, and never less than before.
    ges_destroy_fn destroy;
} ges_clock;

/// The parts of the interpreter's loop around an instruction.
typedef int32_t ges_profile_phase;
enum {
    GES_PROFILE_STATE_CHECK = 0,
    GES_PROFILE_BUDGET_CHECK = 1,
    GES_PROFILE_SLICE_CHECK = 2,
    GES_PROFILE_FETCH = 3,
    GES_PROFILE_ADVANCE = 4
};

/// Is told of every instruction. A host with a profiler runs on the plain stepper. Every callback is optional.
typedef struct ges_profiler {
    uint32_t struct_size;
    void *user;
    /// Runs once for each load, and returns the `collector` for the callbacks below. Without it, they get `user`.
    void *(*program_loaded)(void *user, const ges_program *program);
    void (*phase_starting)(void *collector, ges_profile_phase phase);
    void (*instruction_starting)(void *collector, uint32_t address);
    void (*slice_finished)(void *collector); ///< The handler has ended, paused or failed.
    ges_destroy_fn destroy;
} ges_profiler;

/// Everything that a host is built from. All of it is optional and copied, so one configuration can build many hosts.
///
/// A `destroy` hook belongs to one host. ges_host_create takes it out of its struct, which must therefore be writable,
/// and refuses that struct with GES_ERROR_DUPLICATE until `destroy` is set again. For hosts that share a `user`, leave
/// `destroy` NULL and free it after the last of them.
typedef struct ges_host_config {
    uint32_t struct_size;
    bool manual_clock;             ///< Time starts at 0 and moves only by ges_host_advance_clock. Excludes `clock`.
    bool lockstep;                 ///< Refuses to build a host without a seed, or on the system's clock.
    bool plain_stepper;            ///< Runs without the fast path: the same results, but more bytes and work.
    bool has_seed;                 ///< Without a seed, the platform supplies one that no run can repeat.
    int64_t seed;                  ///< See also ges_seed_from_entropy.
    const double *random_sequence; ///< Numbers to draw before the seed's own. For tests.
    size_t random_sequence_count;
    const ges_allocator *allocator;
    const ges_limits *limits;
    const ges_catalog *catalog;   ///< The extensions and external types that programs link to.
    const ges_registry *registry; ///< Asked for what the catalog lacks.
    const ges_observer *observer;
    const ges_sink *sink;
    const ges_clock *clock;
    const ges_profiler *profiler;
    /// Memory for this one host to live in, with any alignment. It then calls no allocator, not even `allocator`. Keep
    /// it until the host is destroyed and all that it handed out is released. See docs/hosts.md.
    void *block;
    size_t block_size;
} ges_host_config;

/// A configuration for hosts that must stay in step on several machines. See docs/determinism.md.
static inline ges_host_config ges_lockstep_config(int64_t seed) {
    ges_host_config config = GES_INIT(ges_host_config);
    config.lockstep = true;
    config.manual_clock = true;
    config.has_seed = true;
    config.seed = seed;
    return config;
}

GES_END_DECLARATIONS

#endif
