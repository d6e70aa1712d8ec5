// Drawing numbers, and opening and closing scopes.
//
// A push that is refused cannot stop a native handler, which would go on to draw from the wrong stream. So the gate
// closes: later pushes and pops are only counted, sends are rejected, and the boundary puts the stream back.
#include "random/random.h"

#include <string.h>

#include "base/float_mode.h"
#include "value/scalar.h"

enum {
    /// Deeper limits than this get their memory as they use it.
    SCOPES_RESERVED_AT_ONCE = 256
};

bool ges_random_open(ges_random *random, const ges_allocator *allocator, int64_t seed, const double *sequence,
                     size_t sequence_count) {
    *random = (ges_random){.allocator = *allocator};
    ges_generator_seed(&random->state.generator, seed);
    if (sequence_count == 0) {
        return true;
    }
    random->sequence = ges_allocate_array(allocator, sequence_count, sizeof *sequence);
    if (random->sequence == NULL) {
        return false;
    }
    memcpy(random->sequence, sequence, sequence_count * sizeof *sequence);
    random->sequence_count = sequence_count;
    return true;
}

void ges_random_close(ges_random *random) {
    ges_deallocate(&random->allocator, random->sequence, random->sequence_count * sizeof *random->sequence);
    ges_deallocate(&random->allocator, random->scopes, random->scope_capacity * sizeof *random->scopes);
}

ges_status ges_seed_from_entropy(const void *entropy, size_t size, int64_t *seed) {
    if (seed == NULL) {
        return GES_ERROR_ARGUMENT;
    }
    bool present = entropy != NULL && size != 0;
    *seed = present ? ges_generator_mix_entropy(entropy, size) : 0;
    return present ? GES_OK : GES_ERROR_ARGUMENT;
}

GES_LOCAL_INLINE bool is_in_sequence(const ges_random *random) {
    return random->state.sequence_position < random->sequence_count;
}

int64_t ges_random_integer(ges_random *random, int64_t first, int64_t second) {
    if (random == NULL) {
        return 0;
    }
    if (GES_LIKELY(!is_in_sequence(random)) || first == second) {
        return ges_generator_integer(&random->state.generator, first, second);
    }
    int64_t low = first < second ? first : second;
    int64_t high = first < second ? second : first;
    volatile int64_t given;
    GES_IN_STANDARD_MODE(given = ges_saturate(random->sequence[random->state.sequence_position++]));
    return given < low ? low : given > high ? high : given;
}

double ges_random_real(ges_random *random, double first, double second) {
    if (GES_LIKELY(!is_in_sequence(random)) || !(first < second || second < first)) {
        return ges_generator_float(&random->state.generator, first, second);
    }
    double low = first < second ? first : second;
    double high = first < second ? second : first;
    double given = random->sequence[random->state.sequence_position++];
    return given < low ? low : given > high ? high : given;
}

double ges_random_number(ges_random *random, double first, double second) {
    if (random == NULL) {
        return 0;
    }
    volatile double bounds[] = {first, second};
    volatile double drawn;
    GES_IN_STANDARD_MODE(drawn = ges_random_real(random, bounds[0], bounds[1]));
    return drawn;
}

/// The gate closes for one of two reasons, which the depth tells apart.
static void latch_refusal(const ges_random *random) {
    if (random->depth == random->max_depth) {
        ges_fail_limit(random->heap, "MaxRandomScopeDepth", random->max_depth);
    } else {
        ges_fail_memory(random->heap);
    }
}

static GES_COLD void refuse_push(ges_random *random) {
    if (random->heap == NULL) {
        return;
    }
    if (!ges_random_is_gated(random)) {
        random->misuses |= GES_RANDOM_GATED;
        random->gate = random->state;
    }
    random->suppressed++;
    // A native handler runs whole, and its failure is latched when its boundary is left.
    if (random->heap->metered) {
        latch_refusal(random);
    }
}

static bool reserve_scope(ges_random *random) {
    size_t at_once = random->max_depth < SCOPES_RESERVED_AT_ONCE ? random->max_depth : SCOPES_RESERVED_AT_ONCE;
    size_t needed = random->depth < at_once ? at_once : (size_t)random->depth + 1;
    return GES_RESERVE(&random->allocator, random->scopes, random->scope_capacity, needed);
}

bool ges_random_push(ges_random *random) {
    if (random == NULL) {
        return false;
    }
    if (ges_random_is_gated(random) || random->depth == random->max_depth || !reserve_scope(random)) {
        refuse_push(random);
        return false;
    }
    GES_ASSERT(random->depth < random->max_depth && random->depth < random->scope_capacity);
    random->scopes[random->depth++] = random->state;
    return true;
}

bool ges_random_push_seed(ges_random *random, int64_t seed) {
    if (!ges_random_push(random)) {
        return false;
    }
    ges_generator_seed(&random->state.generator, seed);
    random->state.sequence_position = random->sequence_count;
    return true;
}

bool ges_random_pop(ges_random *random) {
    if (random == NULL) {
        return false;
    }
    if (ges_random_is_gated(random)) {
        bool matched = random->suppressed != 0;
        random->suppressed -= matched;
        return matched;
    }
    if (random->depth == random->floor) {
        random->misuses |= GES_RANDOM_UNDERFLOWED;
        return false;
    }
    GES_ASSERT(random->depth > random->floor);
    random->state = random->scopes[--random->depth];
    return true;
}

void ges_random_unwind(ges_random *random) {
    GES_ASSERT(random->heap != NULL && random->depth >= random->floor);
    if (ges_random_is_gated(random)) {
        latch_refusal(random);
        random->state = random->gate;
    } else if ((random->misuses & GES_RANDOM_UNDERFLOWED) != 0) {
        ges_fail_fault(random->heap, GES_CODE_RUNTIME_RANDOM_STACK_UNDERFLOW,
                       "A random scope was closed that this code had not opened.");
    } else {
        ges_fail_fault(random->heap, GES_CODE_RUNTIME_RANDOM_SCOPE_IMBALANCE, "A random scope was left open.");
    }
    if (random->depth != random->floor) {
        random->depth = random->floor;
        random->state = random->scopes[random->depth];
    }
    random->misuses = 0;
    random->suppressed = 0;
}
