#define _POSIX_C_SOURCE 200809L
#include "measure.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    MOST_RUNS = 1000
};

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

static double nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static void answer(const benchmark *chosen, unsigned long runs, world *game) {
    double times[MOST_RUNS];
    require(runs <= MOST_RUNS, "the number of runs");
    game->check = 0;
    for (size_t run = 0; run < runs; run++) {
        double start = nanoseconds();
        chosen->run(chosen->state);
        times[run] = nanoseconds() - start;
    }
    printf("%" PRId64 " %zu", game->check, game->peak_bytes);
    for (size_t run = 0; run < runs; run++) {
        printf(" %.0f", times[run]);
    }
    printf("\n");
}

void serve(const benchmark *benchmarks, size_t count, world *game, size_t idle_bytes) {
    char request[100];
    printf("%zu\n", idle_bytes);
    while (fflush(stdout) == 0 && fgets(request, sizeof request, stdin) != NULL) {
        char *runs = strchr(request, ' ');
        require(runs != NULL, "a request");
        *runs++ = '\0';
        size_t index = 0;
        while (index < count && strcmp(benchmarks[index].name, request) != 0) {
            index++;
        }
        require(index < count, request);
        answer(&benchmarks[index], strtoul(runs, NULL, 10), game);
    }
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
