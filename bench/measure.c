#define _POSIX_C_SOURCE 200809L
#include "measure.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

void world_start(world *game) {
    memset(game, 0, sizeof *game);
    for (int index = 0; index < ENTITY_COUNT; index++) {
        game->entities[index] = (entity){index % 100 + 1, index * 0.37, index * 0.11, 1.5 + index % 7};
    }
}

void world_count_bytes(world *game, size_t freed, size_t taken) {
    game->live_bytes += taken - freed;
    game->peak_bytes = game->live_bytes > game->peak_bytes ? game->live_bytes : game->peak_bytes;
}

double world_friction(double x, double y) {
    return x > y * 3 ? 0.75 : 0.5;
}

void world_move(world *game, int64_t index, double x, double y, double z) {
    game->check += index + (int64_t)(x + y + z);
}

void require(int condition, const char *what) {
    if (!condition) {
        fprintf(stderr, "failed: %s\n", what);
        exit(EXIT_FAILURE);
    }
}

void print_figure(const char *name, double value, int64_t check) {
    printf("%s %.3f %" PRId64 "\n", name, value, check);
}

static double nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static int compare_times(const void *left, const void *right) {
    return (*(const double *)left > *(const double *)right) - (*(const double *)left < *(const double *)right);
}

/// The caller frees the times, which are sorted.
static double *time_runs(task run, void *state, size_t runs) {
    double *times = malloc(runs * sizeof *times);
    require(times != NULL, "memory");
    for (size_t warm_up = 0; warm_up < 1 + runs / 50; warm_up++) {
        run(state);
    }
    for (size_t index = 0; index < runs; index++) {
        double start = nanoseconds();
        run(state);
        times[index] = nanoseconds() - start;
    }
    qsort(times, runs, sizeof *times, compare_times);
    return times;
}

double median_time(task run, void *state, size_t runs) {
    double *times = time_runs(run, state, runs);
    double median = times[runs / 2];
    free(times);
    return median;
}

void measure_calls(const char *name, task batch, void *state, world *game) {
    game->check = 0;
    double time = median_time(batch, state, 1500);
    print_figure(name, time / CALLS_PER_BATCH, game->check);
}

void measure_frames(task frame, void *state, world *game) {
    game->check = 0;
    double *times = time_runs(frame, state, FRAME_COUNT);
    print_figure("frame-median", times[FRAME_COUNT / 2], game->check);
    print_figure("frame-99", times[FRAME_COUNT * 99 / 100], game->check);
    print_figure("frame-worst", times[FRAME_COUNT - 1], game->check);
    print_figure("peak-memory", (double)game->peak_bytes, 0);
    free(times);
}

char *repeat_source(const char *piece, size_t units) {
    char *source = malloc(units * strlen(piece) * 6 + 1);
    require(source != NULL, "memory");
    char *end = source;
    for (size_t unit = 0; unit < units; unit++) {
        for (const char *next = piece; *next != '\0'; next++) {
            if (*next == '@') {
                end += sprintf(end, "%zu", unit);
            } else {
                *end++ = *next;
            }
        }
    }
    *end = '\0';
    return source;
}
