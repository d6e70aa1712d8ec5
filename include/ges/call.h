/// What an extension function, external constructor or field getter is handed, and how it answers.
///
/// Each returns GES_OK, with the result last set on its call or else Nothing. To report a failure that scripts' authors
/// should read, it returns ges_call_fail(...). Any other status is an unexpected failure. Both end the handler.
#ifndef GES_CALL_H
#define GES_CALL_H

#include "ges/value.h"

GES_BEGIN_DECLARATIONS

/// One running call into the engine. It is valid until the callback returns.
typedef struct ges_call ges_call;
/// The running host, as native handlers and extensions see it. See context.h.
typedef struct ges_context ges_context;

/// An extension function or external constructor. There is one argument for each label that it was linked with.
typedef ges_status (*ges_function_fn)(void *user, ges_call *call, const ges_value *arguments, size_t count);

/// A failure that a callback reports on purpose. It is copied.
typedef struct ges_fault {
    uint32_t struct_size;
    const char *code;         ///< The engine's own, such as `game.noSuchUnit`. ASCII, not blank, not under `runtime.`.
    const char *message;      ///< For people.
    const char *symbol;       ///< Optional.
    const char *details;      ///< Optional.
    const char *program_name; ///< Optional; the running program's by default.
    const char *handler_name; ///< Optional; the running handler's by default.
} ges_fault;

/// Sets the result. The caller still releases a value that it made.
GES_API ges_status ges_call_return(ges_call *call, ges_value value);
/// Sets the result to a text.
GES_API ges_status ges_call_return_text(ges_call *call, const char *bytes, size_t length);
/// Sets the result to a tag.
GES_API ges_status ges_call_return_tag(ges_call *call, const char *name);
/// Sets the result to a vector.
GES_API ges_status ges_call_return_vector(ges_call *call, double x, double y, double z, ges_unit unit);
/// Sets the result to a point.
GES_API ges_status ges_call_return_point(ges_call *call, double x, double y, double z, ges_unit unit);
/// The result that is set so far, borrowed. For a function that calls another and goes on with its answer.
GES_API ges_value ges_call_result(ges_call *call);
/// Pays for work that grows with a script's input, before doing it. A unit is roughly one value visited. Gives
/// GES_ERROR_LIMIT, for the callback to return, once the handler may do no more. Free while no handler runs.
GES_API ges_status ges_call_charge(ges_call *call, uint64_t units);
/// Declares a fault and gives GES_ERROR_FAULT, for the callback to return.
GES_API ges_status ges_call_fail(ges_call *call, const char *code, const char *message);
/// The same with every field.
GES_API ges_status ges_call_fail_with(ges_call *call, const ges_fault *fault);
/// The heap to make other results in.
GES_API ges_heap *ges_call_heap(ges_call *call);
/// The running host, for an extension function. NULL for constructors and getters.
GES_API ges_context *ges_call_context(ges_call *call);

GES_END_DECLARATIONS

#endif
