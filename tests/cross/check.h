// The program that shows whether two builds behave alike. Each check writes a transcript, and prints its hash.
#ifndef GES_TESTS_CROSS_CHECK_H
#define GES_TESTS_CROSS_CHECK_H

#include "base/attributes.h"
#include "ges/compiler.h"
#include "ges/ges.h"

enum {
    SECOND = 1000000
};

// transcript.c

/// Ends the program unless a step of the check itself worked.
#define REQUIRE(condition) ((condition) ? (void)0 : give_up(__FILE__, __LINE__, #condition))
_Noreturn void give_up(const char *file, int line, const char *condition);

void note(ges_buffer *transcript, const char *format, ...) GES_PRINTF(2, 3);
void note_diagnostic(ges_buffer *transcript, const ges_diagnostic *diagnostic);
void note_result(ges_buffer *transcript, const ges_run_result *result);

/// What is being checked, and how to report it.
typedef struct subject {
    const char *name;
    const ges_program *program;
    const ges_catalog *catalog;
    bool verbose; ///< Print transcripts whole.
} subject;

/// Prints `name aspect hash`, and releases the transcript.
void report(const subject *topic, const char *aspect, ges_buffer *transcript);
/// Prints `name FAILED ...` if two runs that must agree do not.
void compare(const subject *topic, const char *what, const ges_buffer *expected, const ges_buffer *actual);

// engine.c

enum {
    MOST_INPUTS = 24,
    MOST_ARGUMENTS = 8
};

/// A lockstep host with one program, a native handler for `Out`, and a transcript of what it does.
typedef struct engine {
    ges_host *host;
    ges_buffer transcript;
    ges_signature *inputs[MOST_INPUTS]; ///< What the program handles.
    size_t input_count;
} engine;

/// The types `:Unit(id)` and `:Blob(id)`, of which the second owns its payload, and the `:test` extensions.
ges_catalog *make_catalog(void);
/// Loads without starting. `watched` adds every message that is sent to the transcript, at the price of the host's
/// quickest paths. False if the program does not link; close the engine in either case.
bool engine_open(engine *self, const subject *topic, const ges_limits *limits, bool watched);
void engine_close(engine *self);
/// Stores external values in saves.
ges_external_codec engine_codec(const subject *topic);

// play.c

/// Runs the program frame by frame, and prints a save from half-way.
void check_play(const subject *topic);
/// Runs the second half from a save.
void check_resume(const subject *topic, ges_text save, bool has_codec);

// limits.c

/// Finds where the byte and work limits stop the program.
void check_limits(const subject *topic);

// native.c

void write_native(const subject *topic, const char *path);
/// Ends the program unless this build has the native code of the subject's program.
void attach_native(const subject *topic);
/// Prints `name entries count`: how often native code was entered since the last report.
void report_entries(const subject *topic);

// maths.c

void check_maths(const subject *topic);

#endif
