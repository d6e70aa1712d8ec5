// What the GES and Lua halves of the embedding benchmarks share. Each prints lines of `name value check`, where the
// check is a sum that both halves must agree on.
#ifndef GES_BENCH_MEASURE_H
#define GES_BENCH_MEASURE_H

#include <stddef.h>
#include <stdint.h>

enum {
    CALLS_PER_BATCH = 1000,
    ENTITY_COUNT = 10000,
    FRAME_COUNT = 2000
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
    int64_t check;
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
void print_figure(const char *name, double value, int64_t check);

typedef void (*task)(void *state);
/// The median time in nanoseconds of `runs` runs, after a few to warm up.
double median_time(task run, void *state, size_t runs);
/// Prints the median time of one of a batch's calls.
void measure_calls(const char *name, task batch, void *state, world *game);
/// Prints the median, 99th percentile and worst frame.
void measure_frames(task frame, void *state, world *game);

/// `units` copies of a piece of source in which each `@` becomes the copy's number. The caller frees it.
char *repeat_source(const char *piece, size_t units);

#endif
