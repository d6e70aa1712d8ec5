/// The language's random generator, which gives the same numbers for a seed in every implementation.
#ifndef GES_RANDOM_H
#define GES_RANDOM_H

#include "ges/base.h"

GES_BEGIN_DECLARATIONS

/// A random stream with nested scopes. Use it on one thread at a time.
typedef struct ges_random ges_random;

/// How a stream starts. Zeros ask for a seed from the platform, which no run can repeat.
typedef struct ges_random_config {
    uint32_t struct_size;
    bool has_seed;
    int64_t seed;
    const double *sequence; ///< Numbers to give first, each clamped to the bounds asked for. For tests.
    size_t sequence_count;
} ges_random_config;

/// Folds one or more bytes into a seed, the same on every platform.
GES_API ges_status ges_seed_from_entropy(const void *entropy, size_t size, int64_t *seed);

/// Makes a generator of its own; a host's is reached through ges_context_random. `config` is optional.
GES_API ges_status ges_random_create(const ges_random_config *config, const ges_allocator *allocator,
                                     ges_random **random);
/// Frees a generator from ges_random_create.
GES_API void ges_random_release(ges_random *random);
/// A uniform integer between two inclusive bounds in either order.
GES_API int64_t ges_random_integer(ges_random *random, int64_t first, int64_t second);
/// A number between two bounds in either order. Rounding can give the upper one.
GES_API double ges_random_number(ges_random *random, double first, double second);
/// Opens a scope that draws from `seed`. False if the scope is refused: it is too deep, or memory ran out.
GES_API bool ges_random_push_seed(ges_random *random, int64_t seed);
/// Opens a scope that draws from a copy of the current stream. False if the scope is refused.
GES_API bool ges_random_push(ges_random *random);
/// Closes a scope and resumes the stream before it. False if the caller has no scope open.
GES_API bool ges_random_pop(ges_random *random);

GES_END_DECLARATIONS

#endif
