/// Looking into a running script, an instruction at a time: what debuggers and tracers are built on.
///
/// An inspector can come and go while a host lives. Meanwhile the host runs on the plain stepper, with the same
/// results. A host without one pays nothing.
#ifndef GES_INSPECT_H
#define GES_INSPECT_H

#include "ges/host.h"

GES_BEGIN_DECLARATIONS

/// The running routine, or one that waits for a call. All that it points to is borrowed until the script goes on.
typedef struct ges_stack_frame {
    uint32_t struct_size;
    uint32_t address;        ///< The next instruction, the one that has failed, or a caller's call.
    uint32_t callers;        ///< How many frames lie below this one.
    uint32_t first_register; ///< Its place in the stack. A call's staged arguments are the callee's first registers.
    uint32_t register_count; ///< With the staged values.
    bool is_start;           ///< The handler has yet to run its first instruction.
    bool can_stop;           ///< False in an initialization, which runs whole.
    const ges_program *program;
    const ges_instance *instance;
    /// The one being handled. Its last recipient takes the arguments out into its first registers, unless the host's
    /// observer has `dispatch_completed`.
    const ges_message *message;
    uint64_t send_id;           ///< Its ges_host_send_id, if the host's observer asks about messages. Otherwise 0.
    ges_index_list operands;    ///< The single registers that the instruction reads.
    ges_index_list arguments;   ///< Those that it reads as a list: of a call, a message or a collection.
    ges_index_list results;     ///< Those that it writes.
    const ges_signature *sends; ///< Of the message that it makes from `arguments` and sends. Otherwise NULL.
    bool is_send;               ///< The instruction sends a message, of any origin and with any delay.
    uint64_t last_send_id;      ///< The highest `send_id` that the host has given out.
    const char *part;           ///< What ges_instance_confine has confined the instance to, or NULL.
} ges_stack_frame;

/// What becomes of the instruction that an inspector is shown.
typedef int32_t ges_verdict;
enum {
    /// It runs. A variable that it uses for the last time may read as Nothing afterwards.
    GES_VERDICT_RUN = 0,
    /// It runs and leaves all variables readable. It then copies what it could have changed in place, which counts
    /// against the limits on bytes and work, so give this only where someone may look.
    GES_VERDICT_RUN_AND_KEEP = 1,
    /// The pump ends as GES_RUN_PAUSED, and the next one shows this instruction again. Without `can_stop`, it runs and
    /// keeps.
    GES_VERDICT_STOP = 2
};

/// Is shown each instruction before it runs. Like an observer, it may not change the host.
typedef ges_verdict (*ges_inspector_fn)(void *user, const ges_host *host, const ges_stack_frame *frame);

/// Sets a host's one inspector, or with NULL removes it. A handler that is paused on the fast path may end unseen.
/// Fails with GES_ERROR_STATE from a callback.
GES_API ges_status ges_host_inspect(ges_host *host, ges_inspector_fn inspector, void *user);

/// Gives a live host a profiler, which is copied and hears of the programs that are loaded already, or with NULL takes
/// it away. It may have no `destroy`. Fails with GES_ERROR_STATE from a callback, or if the host was built with one.
GES_API ges_status ges_host_profile(ges_host *host, const ges_profiler *profiler);

// These serve an inspected host: in the inspector, an extension or an observer's report of an error, and while a
// handler is paused. Level 0 is the running routine, and each further level its caller.

/// Reads a frame. Fails with GES_ERROR_STATE if there is none to see, and GES_ERROR_ARGUMENT below the handler's.
GES_API ges_status ges_host_frame(const ges_host *host, size_t level, ges_stack_frame *frame);
/// Reads a register's borrowed value, whose name ges_program_symbol has. False, with Nothing, if there is no such
/// register or it holds something of the machine's own, such as an iterator.
GES_API bool ges_host_register(const ges_host *host, size_t level, size_t index, ges_value *value);

// These serve any host, also from an inspector or an observer. They take no memory and count against no limit.

/// The program of the attached instance at an index from 0, in the order of loading. NULL past the end.
GES_API const ges_program *ges_host_program(const ges_host *host, size_t index);
/// Shows each queued message in its turn, with a `deadline` of -1, and then the delayed ones in no order. In `visit`,
/// ges_host_send_id tells which send it is. Only a named timer has a `sender`.
GES_API ges_status ges_host_visit_messages(ges_host *host, ges_timer_fn visit, void *user);

/// Is shown one entry of the state, borrowed, and may not change the host.
typedef void (*ges_state_fn)(void *user, ges_text key, ges_value value, bool is_mounted);
/// Shows the state and then the mounted data, each in the order of its keys' bytes.
GES_API ges_status ges_host_visit_state(ges_host *host, ges_state_fn visit, void *user);

GES_END_DECLARATIONS

#endif
