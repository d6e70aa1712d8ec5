// Times snapshots and rewinds beside saves and restores, in a game that is running, and prints a Markdown table.
#define _POSIX_C_SOURCE 200809L
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "engine.h"

enum {
    RING = 8,
    WARM_FRAMES = 400,
    TIMED_FRAMES = 301,
    FRAME_MICROSECONDS = 16667
};

/// Each unit is a timer that carries a map, and fires every one to three seconds.
static const char GAME[] =
    "on Spawn(count) { for n from 1 to count { emit after (random from 0.1s to 3s) Walk(unit: [id: n, hp: 80]) } }\n"
    "on Walk(unit) { emit after (random from 1s to 3s) Aim(unit: [id: unit.id, hp: unit.hp + 1]) }\n"
    "on Aim(unit) { emit after (random from 1s to 3s) Fire(unit: unit, power: 3) }\n"
    "on Fire(unit, power) { emit after (random from 1s to 3s) Walk(unit: [id: unit.id, hp: unit.hp - power]) }\n";

static size_t allocator_calls;

static void *allocate(void *user, size_t size) {
    (void)user;
    allocator_calls++;
    return malloc(size);
}

static void deallocate(void *user, void *block, size_t size) {
    (void)user;
    (void)size;
    allocator_calls++;
    free(block);
}

static double microseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

#define TIME(result, call)                 \
    do {                                   \
        double start = microseconds();     \
        require((call) == GES_OK, #call);  \
        (result) = microseconds() - start; \
    } while (0)

static int ascending(const void *left, const void *right) {
    return (*(const double *)left > *(const double *)right) - (*(const double *)left < *(const double *)right);
}

static double median(double *times) {
    qsort(times, TIMED_FRAMES, sizeof *times, ascending);
    return times[TIMED_FRAMES / 2];
}

static ges_host *start(int64_t timers) {
    static const ges_allocator COUNTING = {sizeof COUNTING, NULL, allocate, deallocate};
    ges_host_config config = ges_lockstep_config(1);
    config.allocator = &COUNTING;
    ges_program *program = compile_or_exit(GAME);
    ges_host *host = NULL;
    ges_signature *spawn = NULL;
    require(ges_host_create(&config, &host) == GES_OK && ges_host_load(host, program, 0, NULL, NULL) == GES_OK &&
                ges_host_start(host, NULL) == GES_OK && ges_signature_parse(NULL, "Spawn(count)", &spawn) == GES_OK,
            "starting");
    for (int64_t made = 0; made < timers; made += 1000) {
        require(ges_host_call(host, spawn, (ges_value[]){ges_integer(1000)}, 1, NULL) == GES_OK, "spawning");
    }
    require(ges_host_pending_messages(host) == (uint64_t)timers, "the number of timers");
    ges_signature_release(spawn);
    ges_program_release(program);
    return host;
}

static void play_frame(ges_host *host) {
    require(ges_host_advance_clock(host, FRAME_MICROSECONDS) == GES_OK, "the clock");
    pump(host);
}

static void time_saves(int64_t timers, double *save, double *restore) {
    double times[2][TIMED_FRAMES];
    ges_host *host = start(timers);
    ges_buffer bytes = GES_INIT(ges_buffer);
    for (int frame = 0; frame < TIMED_FRAMES; frame++) {
        bytes.length = 0;
        TIME(times[0][frame], ges_host_save(host, NULL, ges_buffer_write, &bytes, NULL));
        play_frame(host);
        TIME(times[1][frame], ges_host_restore(host, bytes.data, bytes.length, NULL, NULL));
        play_frame(host);
    }
    *save = median(times[0]);
    *restore = median(times[1]);
    ges_buffer_release(&bytes);
    ges_host_destroy(host);
}

/// Every frame goes back to the oldest snapshot and plays the seven since then again. Returns the allocator calls.
static size_t time_snapshots(int64_t timers, double *snapshot, double *rewind) {
    double times[2][TIMED_FRAMES];
    ges_host *host = start(timers);
    ges_snapshot *ring[RING] = {NULL};
    for (int frame = 0; frame < WARM_FRAMES + TIMED_FRAMES; frame++) {
        int sample = frame < WARM_FRAMES ? 0 : frame - WARM_FRAMES;
        allocator_calls = frame != WARM_FRAMES ? allocator_calls : 0;
        int first = frame < RING ? frame : frame - RING + 1;
        if (frame >= RING) {
            TIME(times[1][sample], ges_host_rewind(host, ring[frame % RING], NULL));
        }
        for (int replayed = first; replayed <= frame; replayed++) {
            play_frame(host);
            TIME(times[0][sample], ges_host_snapshot(host, &ring[replayed % RING]));
        }
    }
    size_t calls = allocator_calls;
    *snapshot = median(times[0]);
    *rewind = median(times[1]);
    for (int slot = 0; slot < RING; slot++) {
        ges_snapshot_release(ring[slot]);
    }
    ges_host_destroy(host);
    return calls;
}

int main(void) {
    static const int64_t SIZES[] = {2000, 10000};
    puts("| timers | snapshot | save | factor | rewind | restore | factor | allocator calls of the warm ring |\n"
         "| --- | ---: | ---: | ---: | ---: | ---: | ---: | ---: |");
    for (size_t index = 0; index < sizeof SIZES / sizeof *SIZES; index++) {
        double save;
        double restore;
        double snapshot;
        double rewind;
        time_saves(SIZES[index], &save, &restore);
        size_t calls = time_snapshots(SIZES[index], &snapshot, &rewind);
        printf("| %d | %.1f µs | %.0f µs | %.0f× | %.1f µs | %.0f µs | %.0f× | %zu |\n", (int)SIZES[index], snapshot,
               save, save / snapshot, rewind, restore, restore / rewind, calls);
    }
    return 0;
}
