// What a profile holds.
#ifndef GES_PROFILE_MEASURE_H
#define GES_PROFILE_MEASURE_H

#include "ges/profile.h"

enum {
    /// The host's phases, with the instruction itself between its fetch and the advance.
    EXECUTE = GES_PROFILE_FETCH + 1,
    ADVANCE,
    PHASE_COUNT,
    NO_PHASE = -1
};

typedef struct cost {
    uint64_t starts;
    int64_t nanoseconds[PHASE_COUNT];
} cost;

/// The measurements of one loaded program.
typedef struct collector {
    struct collector *next;
    ges_profile *profile;
    ges_program *program;
    size_t instruction_count;
    cost instructions[];
} collector;

struct ges_profile {
    ges_allocator allocator;
    ges_profiler hooks;
    ges_nanoseconds_fn now;
    void *user;
    collector *first;
    collector **end;
    collector *spare; ///< For the programs that there was no memory for.
    bool is_incomplete;
    int phase;
    int64_t phase_start;
    cost *running;
    cost pending;  ///< The checks before an instruction that is not known yet.
    cost terminal; ///< Those that ended a slice instead.
    uint64_t phase_starts[PHASE_COUNT];
};

static inline void add_cost(cost *sum, const cost *part) {
    sum->starts += part->starts;
    for (size_t phase = 0; phase < PHASE_COUNT; phase++) {
        sum->nanoseconds[phase] += part->nanoseconds[phase];
    }
}

#endif
