// A small engine on the public API: the GES half of the embedding benchmarks, which the allocation tests run too.
#ifndef GES_BENCH_ENGINE_H
#define GES_BENCH_ENGINE_H

#include "ges/ges.h"
#include "ges/native.h"
#include "measure.h"

typedef struct engine {
    world *game;
    ges_host *host;
    ges_type *entity_type;
    ges_signature *hit;
    ges_signature *messages;
    ges_signature *extensions;
    ges_signature *fields;
    ges_signature *tick;
} engine;

extern const char ENGINE_SCRIPT[];

/// Optional, for the next.
extern const ges_native_code *engine_native_code;
/// The benchmarks' script.
ges_program *engine_program(void);
/// Starts a host on the benchmarks' script. `config` lacks only the catalog and limits.
void engine_start(engine *self, world *game, ges_host_config config);
void engine_stop(engine *self);
/// Runs until no message is due, and insists that nothing failed.
void pump(ges_host *host);
ges_program *compile_or_exit(const char *source);

// Each of these takes an engine.

void run_calls(void *state);
/// The same calls, each queued and then pumped.
void run_sends(void *state);
void run_messages(void *state);
void run_extensions(void *state);
void run_fields(void *state);
void run_frame(void *state);

#endif
