// Walks a local heap between pumps and checks all that the runtime takes for granted: the blocks and free lists, the
// reference counts, the canonical form of each value, the table of interned objects and the byte account.
#ifndef GES_TESTS_HEAP_CHECKER_H
#define GES_TESTS_HEAP_CHECKER_H

#include "ges/ges.h"
#include "support/check.h"

typedef enum engine_references {
    ENGINE_HOLDS_NOTHING, ///< Each count must be exactly that of the references that the host has.
    ENGINE_MAY_HOLD       ///< The test may have kept values in the host's heap, so a count may be higher.
} engine_references;

/// The first thing that is wrong with a host's heap, or "".
const char *heap_fault(const ges_host *host, engine_references engine);

#define assert_heap_sound(host, engine) assert_string_equal(heap_fault((host), (engine)), "")

#endif
