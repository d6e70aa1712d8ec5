// A debugger's state, and what its files call of each other. Its arrays are ges_buffers.
#ifndef GES_DEBUG_DEBUGGER_H
#define GES_DEBUG_DEBUGGER_H

#include <jansson.h>

#include "ges/debug.h"
#include "ges/inspect.h"
#include "ges/syntax.h"

#define GES_ITEMS(type, buffer) ((type *)(void *)(buffer).data)
#define GES_COUNT(type, buffer) ((buffer).length / sizeof(type))
#define GES_EMPTY ((ges_buffer)GES_INIT(ges_buffer))

/// The protocol wants a thread, and all hosts share this one.
#define GES_THREAD_ID 1
/// The most bytes for the copy of a value that the client asks for, or is likely to.
#define GES_LARGE_COPY ((size_t)64 * 1024 * 1024)

/// What is known of an instruction.
typedef struct ges_place {
    uint32_t source;
    uint32_t offset;
    uint32_t line;         ///< 0 if the source map skips it.
    uint32_t first_symbol; ///< Its variables are among the symbols from here up to the next.
    uint32_t end_symbol;
    uint32_t breakpoint; ///< Its index plus one, or 0.
    bool is_stop;        ///< It is the first of a statement, or of a further line in one.
} ges_place;

typedef struct ges_chart_source {
    ges_text name;
    ges_text text;         ///< Empty without the source archive,
    ges_syntax_tree *tree; ///< and then this is NULL.
} ges_chart_source;

/// Where a program's instructions come from.
typedef struct ges_chart {
    struct ges_chart *older;
    ges_program *program;
    ges_place *places;
    size_t place_count;
    ges_chart_source *sources;
    size_t source_count;
    size_t first_reference; ///< What the client calls its first source.
    bool has_breakpoints;
} ges_chart;

/// A named value of the debugger's own heap, which owns all its parts.
typedef struct ges_entry {
    json_t *name;
    ges_value value;
    json_t *remark; ///< Optional. It is shown in the place of Nothing, and after any other value.
    int64_t order;
} ges_entry;

/// The last compilation of an expression.
typedef struct ges_formula {
    const ges_chart *chart;
    ges_buffer source;
    ges_program *program;
} ges_formula;

typedef struct ges_breakpoint {
    json_t *path;
    json_t *condition; ///< Optional.
    json_int_t id;
    json_int_t wanted_line;
    uint32_t line; ///< Where it is, or 0 while no program has code for it.
    ges_formula formula;
} ges_breakpoint;

/// A variable's value as it was written. The machine may empty or change the register after its last use.
typedef struct ges_shadow {
    ges_value value;
    uint64_t serial; ///< Higher for a later write, and 0 before the first.
    bool is_kept;
} ges_shadow;

typedef struct ges_sender {
    uint64_t id;
    const ges_chart *chart;
    uint32_t address;
} ges_sender;

/// An attached host.
typedef struct ges_target {
    struct ges_target *next;
    ges_debugger *debugger;
    ges_host *host;
    bool is_inspected;
    bool is_replaying;  ///< Its last instruction was stopped, and will be shown again.
    ges_buffer levels;  ///< The last instruction of each running routine, from the handler's on.
    ges_buffer shadows; ///< By the register's place in the stack.
    ges_buffer senders; ///< By rising ID.
    size_t most_senders;
    ges_sender sending;     ///< Of the last instruction, if that was a send.
    uint64_t first_send_id; ///< The first that the debugger could have seen, or 0.
} ges_target;

typedef enum ges_stepping {
    GES_STEPPING_NONE,
    GES_STEPPING_ENTRY,
    GES_STEPPING_PAUSE,
    GES_STEPPING_IN,
    GES_STEPPING_OVER,
    GES_STEPPING_OUT
} ges_stepping;

struct ges_debugger {
    ges_debug_config config;
    json_t *own_root;
    ges_protocol_reader reader;
    json_int_t sequence;
    ges_target *targets; ///< In the order of attaching.
    ges_heap *heap;
    size_t allowance; ///< The bytes that the heap may still take for the copy that it is making.

    // The client.
    bool has_client; ///< It has launched or attached.
    bool has_left;
    bool awaits_programs; ///< It has launched, and has yet to be asked for its breakpoints.
    bool is_configured;
    bool only_runs;
    bool stops_on_errors;
    bool stops_on_limits;
    int line_shift; ///< What the client's first line has more than 1. So for columns.
    int column_shift;
    json_t *root;
    ges_chart *charts; ///< The newest first.
    ges_buffer breakpoints;
    json_int_t last_breakpoint;

    // Running.
    ges_target *running; ///< That of the last instruction.
    uint64_t instructions;
    ges_stepping stepping;
    ges_target *origin; ///< Where it has stopped, or last had.
    uint32_t origin_callers;

    // Stopped.
    bool is_stopped;
    bool has_new_stop; ///< No poll has told the engine of it.
    ges_buffer frames;
    ges_buffer handles;
    json_t *part;
    json_t *exception;
};

/// Answers a request with its body, or sets `error` to a text. The caller releases both.
typedef json_t *ges_request_fn(ges_debugger *self, json_t *arguments, json_t **error);

// wire.c

/// Any bytes as a JSON string.
json_t *ges_debug_string(ges_text text);
ges_text ges_debug_text(const json_t *string);
bool ges_debug_put(ges_buffer *buffer, const char *string);
/// Gives NULL, for a request to return.
json_t *ges_debug_refuse(json_t **error, const char *reason);
// These take their JSON over.
void ges_debug_event(ges_debugger *self, const char *name, json_t *body);
void ges_debug_respond(ges_debugger *self, const json_t *request, json_t *body, json_t *error);

// requests.c

/// Reads from the client once, and answers.
void ges_debug_serve(ges_debugger *self, bool waits);

// debugger.c

/// Copies a value into the debugger's heap, unless that takes more than so many bytes.
bool ges_debug_copy(ges_debugger *self, ges_value value, size_t allowance, ges_value *copy);
/// The host whose queue, timers and state the client sees.
const ges_target *ges_debug_game(const ges_debugger *self);
/// Forgets the client, and all that was noted for it.
void ges_debug_dismiss(ges_debugger *self);

// chart.c

/// NULL without memory.
ges_chart *ges_chart_create(const ges_program *program);
void ges_chart_release(ges_chart *chart);
/// Whether the source lets an instruction see a local of this name. True if there is no source to tell.
bool ges_chart_sees(const ges_chart *chart, uint32_t address, ges_text name);

// breakpoints.c

/// Finds or makes a program's chart, with its breakpoints. NULL without memory.
ges_chart *ges_debug_chart(ges_debugger *self, const ges_program *program);
/// Whether the breakpoint at the next instruction of the running host stops it.
bool ges_debug_breaks(ges_debugger *self, const ges_chart *chart, const ges_stack_frame *frame);
void ges_debug_clear_breakpoints(ges_debugger *self);
/// The protocol's Source.
json_t *ges_debug_describe_source(const ges_debugger *self, const ges_chart *chart, uint32_t source);
ges_request_fn ges_debug_set_breakpoints, ges_debug_source;

// follow.c

/// An inspector whose user is the ges_target.
ges_verdict ges_debug_inspect(void *user, const ges_host *host, const ges_stack_frame *frame);

// trail.c

/// Notes what the last instruction has written and sent, before this one runs.
void ges_trail_advance(ges_target *target, const ges_chart *chart, const ges_stack_frame *frame);
void ges_trail_clear(ges_target *target);
/// Copies a register of a frame, as the script last wrote it. `serial` is optional. False if it is lost.
bool ges_trail_read(ges_target *target, size_t level, uint32_t index, ges_value *copy, uint64_t *serial);
/// The variables that are in scope in a frame, as entries.
ges_buffer ges_trail_variables(ges_target *target, size_t level, const ges_chart *chart);
/// Says who made a send.
json_t *ges_trail_sender(const ges_target *target, uint64_t id);

// stop.c

typedef struct ges_stopped_frame {
    const ges_chart *chart;
    uint32_t address;
    size_t variables; ///< A handle, as is the next.
    size_t message;
} ges_stopped_frame;

/// Copies the running host's frames, so that they outlast a failed handler, and tells the client. Takes `body` over.
void ges_debug_stop(ges_debugger *self, const char *reason, json_t *body);
void ges_debug_resume(ges_debugger *self, ges_stepping stepping);
/// The frame that a request names, or else the top one. NULL if there is none.
const ges_stopped_frame *ges_debug_frame(const ges_debugger *self, const json_t *arguments);
ges_request_fn ges_debug_stack_trace, ges_debug_scopes;

// variables.c

typedef enum ges_content {
    GES_CONTENT_ENTRIES,
    GES_CONTENT_VALUE,
    GES_CONTENT_QUEUE, ///< This and the next two become entries when the client first asks for them.
    GES_CONTENT_TIMERS,
    GES_CONTENT_STATE
} ges_content;

/// What the client can unfold, until the script goes on. It owns its parts.
typedef struct ges_handle {
    ges_content content;
    ges_buffer entries;
    ges_value value;
} ges_handle;

/// Takes the entry over, also without memory.
void ges_entries_add(ges_buffer *entries, ges_entry entry);
void ges_entries_release(ges_buffer *entries);
/// Takes a handle over and gives its number, from 1. Without memory it gives 0.
size_t ges_debug_add_handle(ges_debugger *self, ges_handle handle);
void ges_debug_drop_handles(ges_debugger *self);
/// The protocol's Variable, with its text under `field`.
json_t *ges_debug_show(ges_debugger *self, const ges_entry *entry, const char *field);
ges_request_fn ges_debug_variables;

// evaluate.c

/// Computes an expression in a host of its own. Gives NULL and a value of the debugger's heap, or else the error.
json_t *ges_debug_compute(ges_debugger *self, ges_formula *formula, const ges_chart *chart, ges_text expression,
                          const ges_buffer *variables, const char *part, ges_value *result);
void ges_formula_release(ges_formula *formula);
ges_request_fn ges_debug_evaluate;

#endif
