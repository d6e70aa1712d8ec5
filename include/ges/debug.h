/// A debugger for live hosts, which speaks the Debug Adapter Protocol over a byte stream of the engine's.
///
/// This is the library `ges-debug`, which needs the compiler and Jansson, and takes its memory from malloc. It opens no
/// socket and no file. Use it on the thread of its hosts. See docs/editors.md.
#ifndef GES_DEBUG_H
#define GES_DEBUG_H

#include "ges/host.h"

GES_BEGIN_DECLARATIONS

/// Serves one client at a time, for any number of hosts.
typedef struct ges_debugger ges_debugger;

/// The stream to the client, and how to stop. It is copied, and its callbacks may not call the debugger.
typedef struct ges_debug_config {
    uint32_t struct_size;
    /// A stopped script waits in `read` instead of pausing its frame. An initialization always does, as it runs whole.
    bool blocks;
    void *user;
    /// Reads what has arrived into `bytes` and sets `*count`. With `waits` it returns only once there is something.
    /// False if the stream has ended.
    bool (*read)(void *user, void *bytes, size_t capacity, bool waits, size_t *count);
    ges_write_fn write;
    /// Optional. Takes the arguments of a `launch` request as JSON, and gives NULL or a reason to refuse. The client
    /// then sets its breakpoints before the first instruction. The queue, timers and state that it sees are always
    /// those of the first host. Without this, the client attaches.
    const char *(*launch)(void *user, ges_text arguments);
    void (*client_left)(void *user); ///< Optional.
    const char *source_root;         ///< Optional. The folder that relative source names start from.
} ges_debug_config;

/// What a debugger is doing.
typedef int32_t ges_debugger_state;
enum {
    GES_DEBUGGER_WAITING = 0, ///< No client has finished setting its breakpoints.
    GES_DEBUGGER_RUNNING = 1,
    GES_DEBUGGER_STOPPED = 2, ///< Each pump ends at once as GES_RUN_PAUSED. Keep drawing, and hold the game's time.
    GES_DEBUGGER_LEFT = 3     ///< The client has gone, and scripts run freely. Another may come.
};

/// Makes a debugger. `read` and `write` are required.
GES_API ges_status ges_debugger_create(const ges_debug_config *config, ges_debugger **debugger);
/// Tells the client that the game has ended. It will disconnect in a later poll.
GES_API void ges_debugger_end(ges_debugger *debugger, int32_t exit_code);
/// Detaches the hosts and frees the debugger. Accepts NULL. Not from a host's callback.
GES_API void ges_debugger_destroy(ges_debugger *debugger);

/// Adds a host, whose inspector the debugger is while it has a client. Until then the host pays nothing. To show who
/// sent a message, the host's observer must ask about messages. Not from one of the host's callbacks.
GES_API ges_status ges_debugger_attach(ges_debugger *debugger, ges_host *host);
/// Removes a host, as is needed before it is destroyed. Not from one of its callbacks.
GES_API void ges_debugger_detach(ges_debugger *debugger, ges_host *host);

/// Answers what the client has asked, and with `waits` first waits for something. Call it once a frame, between pumps.
/// NULL gives GES_DEBUGGER_LEFT.
GES_API ges_debugger_state ges_debugger_poll(ges_debugger *debugger, bool waits);
/// Call this from the observer with an error, or with the `diagnostic` of a limit, to let the client stop there.
GES_API void ges_debugger_report(ges_debugger *debugger, const ges_diagnostic *problem);
/// Shows text in the client's console.
GES_API void ges_debugger_output(ges_debugger *debugger, ges_text text, bool is_error);

// The framing, which the Language Server Protocol shares: a `Content-Length` header, then a body.

/// The longest body: room for the largest source, with its escapes.
#define GES_MAX_PROTOCOL_BYTES (32 * 1024 * 1024)

/// Cuts a stream into messages, however its bytes are grouped. Start it from zeros, and release `body` at the end.
typedef struct ges_protocol_reader {
    uint32_t struct_size;
    ges_buffer body;
    const char *error; ///< In static storage. The fields after it are private.
    uint64_t missing;
    size_t header_length;
    bool is_lost;
    bool skips_body;
    char header[1024];
} ges_protocol_reader;

/// Takes bytes from the front of `input`, and gives false if they run out before a message ends. Otherwise there is an
/// `error`, or else the message is in `body` until the next call. The stream goes on after an error.
GES_API bool ges_protocol_read(ges_protocol_reader *reader, ges_text *input);
/// Writes a body with its header.
GES_API bool ges_protocol_write(ges_text body, ges_write_fn write, void *user);

GES_END_DECLARATIONS

#endif
