// What the GES and Lua halves of the embedding benchmarks share.
#ifndef GES_BENCH_MEASURE_H
#define GES_BENCH_MEASURE_H

#include <stddef.h>
#include <stdint.h>

enum {
    CALLS_PER_BATCH = 1000,
    ENTITY_COUNT = 10000
};

typedef struct entity {
    int64_t hp;
    double x;
    double y;
    double speed;
} entity;

/// The engine that the scripts talk to.
typedef struct world {
    entity entities[ENTITY_COUNT];
    int64_t check; ///< A sum of results, which both halves must agree on.
    size_t live_bytes;
    size_t peak_bytes;
} world;

void world_start(world *game);
/// Counts a change in the memory that a runtime holds.
void world_count_bytes(world *game, size_t freed, size_t taken);
/// The extension that entities call.
double world_friction(double x, double y);
/// Takes the vector that an entity's handler sends back.
void world_move(world *game, int64_t index, double x, double y, double z);

void require(int condition, const char *what);

typedef struct benchmark {
    const char *name;
    void (*run)(void *state);
    void *state;
} benchmark;

/// Prints `idle_bytes`. Then, for each line `name runs` of standard input, prints a line with the check, the peak bytes
/// and each run's nanoseconds. This lets run.py give the runtimes short turns, so that a busy machine slows all alike.
void serve(const benchmark *benchmarks, size_t count, world *game, size_t idle_bytes);
#define SERVE(benchmarks, game, idle_bytes) \
    serve(benchmarks, sizeof(benchmarks) / sizeof *(benchmarks), game, idle_bytes)

/// `units` copies of a piece of source in which each `@` becomes the copy's number. The caller frees it.
char *repeat_source(const char *piece, size_t units);

#endif
