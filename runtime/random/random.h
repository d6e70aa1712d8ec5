// A random stream with its scopes, and the boundaries and fault gate that a host puts around callbacks.
#ifndef GES_RANDOM_RANDOM_H
#define GES_RANDOM_RANDOM_H

#include "base/generator.h"
#include "ges/random.h"
#include "heap/heap.h"

/// What ges_random_enter returns, for the matching ges_random_leave.
typedef struct ges_random_boundary {
    uint32_t outer_floor;
} ges_random_boundary;

/// A stream's whole position.
typedef struct ges_random_state {
    ges_generator generator;
    uint64_t sequence_position;
} ges_random_state;

enum {
    GES_RANDOM_GATED = 1,      ///< A push was refused. Sends are rejected until the boundary is left.
    GES_RANDOM_UNDERFLOWED = 2 ///< A pop tried to cross the boundary.
};

struct ges_random {
    ges_random_state state;
    uint32_t depth; ///< The open scopes.
    uint32_t floor; ///< The depth at the innermost boundary, which no pop may cross.
    uint32_t max_depth;
    uint32_t suppressed;      ///< The pushes refused since the gate closed, less their pops.
    uint32_t misuses;         ///< Those of the two above that have happened since the boundary.
    ges_random_state gate;    ///< The stream when the gate closed.
    ges_heap *heap;           ///< The host's, on which failures are latched. NULL for a generator of its own.
    ges_random_state *scopes; ///< The parents of the open scopes, made on first use.
    size_t scope_capacity;
    double *sequence;
    size_t sequence_count;
    ges_allocator allocator;
};

/// Starts a stream on a resolved allocator, with a copy of the sequence and no scopes allowed. False without memory.
bool ges_random_open(ges_random *random, const ges_allocator *allocator, int64_t seed, const double *sequence,
                     size_t sequence_count);
void ges_random_close(ges_random *random);

/// ges_random_number for a thread that is in the standard floating-point mode.
double ges_random_real(ges_random *random, double first, double second);

GES_INLINE bool ges_random_is_gated(const ges_random *random) {
    return (random->misuses & GES_RANDOM_GATED) != 0;
}

/// Starts a boundary around a handler or extension call.
GES_INLINE ges_random_boundary ges_random_enter(ges_random *random) {
    ges_random_boundary boundary = {random->floor};
    random->floor = random->depth;
    return boundary;
}

/// Restores the stream, and latches the limit, underflow or imbalance unless something failed already.
GES_COLD void ges_random_unwind(ges_random *random);

/// Ends a boundary.
GES_INLINE void ges_random_leave(ges_random *random, ges_random_boundary boundary) {
    GES_ASSERT(boundary.outer_floor <= random->floor);
    if (GES_UNLIKELY(random->depth != random->floor || random->misuses != 0)) {
        ges_random_unwind(random);
    }
    random->floor = boundary.outer_floor;
}

#endif
