/// One host of a scenario, with its programs, native handlers and virtual clock.
#ifndef GES_ADAPTER_WORLD_H
#define GES_ADAPTER_WORLD_H

#include "recorder.h"

/// The programs of a scenario, in order of first appearance. All its hosts share them.
typedef struct ges_world_programs {
    struct ges_world_program {
        const char *id;
        ges_program *program;
    } * items;
    size_t count;
} ges_world_programs;

typedef struct ges_world {
    ges_case *test;
    const json_t *scenario;
    const ges_world_programs *programs;
    ges_recorder recorder;
    bool observed;
    bool rebuilding; ///< The host is about to restore a save, and its native handlers do nothing.
    ges_host *host;
    ges_instance **instances; ///< The latest of each program.
    struct ges_world_native *natives;
    struct ges_world_registration *registrations; ///< Every load and subscription, latest first. They own the handles.
    int64_t clock;
    uint64_t executed_opcodes;
} ges_world;

/// What a step's pumping came to.
typedef struct ges_world_outcome {
    bool paused;
    bool waiting;
} ges_world_outcome;

/// Compiles each program of the case once. They need releasing even after a failure.
bool ges_world_compile(ges_case *test, ges_world_programs *programs);
void ges_world_release_programs(ges_world_programs *programs);
/// Reads a request's overrides of the default limits.
ges_limits ges_world_limits(ges_case *test, const json_t *overrides);

/// Builds the host in place, without programs or handlers. It needs closing even after a failure.
bool ges_world_open(ges_world *world, ges_case *test, const json_t *scenario, const ges_world_programs *programs,
                    bool observed);
/// Loads and subscribes what is there from the beginning.
bool ges_world_populate(ges_world *world);
/// Starts the host and pumps its initialization.
void ges_world_start(ges_world *world);
/// Applies a step's actions, and gives whether the host then accepted its message.
bool ges_world_receive(ges_world *world, const json_t *step, const ges_message *message);
/// Pumps as a step says.
ges_world_outcome ges_world_pump(ges_world *world, const json_t *step);
/// Goes on in a fresh host that has restored a save of this one, unless a handler is paused.
void ges_world_move(ges_world *world);
void ges_world_close(ges_world *world);

/// Runs a scenario on each of its hosts and gives the `runtime` part of the observation.
json_t *ges_world_observe(ges_case *test, const json_t *scenario, const ges_world_programs *programs);

#endif
