/// What native handlers and extension functions can do while a host runs them.
#ifndef GES_CONTEXT_H
#define GES_CONTEXT_H

#include "ges/call.h"
#include "ges/message.h"
#include "ges/random.h"

GES_BEGIN_DECLARATIONS

/// One serial world of scripts, handlers and queued messages. See host.h.
typedef struct ges_host ges_host;

/// What became of a published message.
typedef struct ges_publish_result {
    uint32_t struct_size;
    bool local_accepted;     ///< The host's own queue took it.
    bool outbound_attempted; ///< The sink was called.
    bool outbound_accepted;  ///< The sink took it.
    bool outbound_deferred;  ///< The sink will be called once initialization succeeds.
    bool any_accepted;       ///< One of `local_accepted`, `outbound_accepted` and `outbound_deferred`.
} ges_publish_result;

/// Handles a message in C. It runs whole and costs no opcode budget. It fails as described in call.h, through
/// ges_context_fail.
typedef ges_status (*ges_handler_fn)(void *user, ges_context *context, const ges_message *message);

// A context works only while the callback that got it runs. At other times these fail with GES_ERROR_STATE.

/// Queues a message in this host, as a script's `emit` does. `accepted` is optional.
GES_API ges_status ges_context_emit(ges_context *context, const ges_message *message, bool *accepted);
/// The same from a signature and its values.
GES_API ges_status ges_context_send(ges_context *context, const ges_signature *signature, const ges_value *arguments,
                                    size_t count, bool *accepted);
/// Queues a message and offers it to the sink, as a script's `publish` does. `result` is optional.
GES_API ges_status ges_context_publish(ges_context *context, const ges_message *message, ges_publish_result *result);
/// Declares a fault and gives GES_ERROR_FAULT, for a native handler to return.
GES_API ges_status ges_context_fail(ges_context *context, const char *code, const char *message);
/// The same with every field.
GES_API ges_status ges_context_fail_with(ges_context *context, const ges_fault *fault);
/// The stream that the scripts draw from. A callback must close the scopes that it opens.
GES_API ges_random *ges_context_random(ges_context *context);
/// The host, for its limits, heap, catalog and pending work, and for loading and subscribing.
GES_API ges_host *ges_context_host(ges_context *context);

GES_END_DECLARATIONS

#endif
