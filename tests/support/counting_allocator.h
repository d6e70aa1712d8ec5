// An allocator that counts its calls, checks the size given on free, and can fail on demand.
#ifndef GES_TESTS_COUNTING_ALLOCATOR_H
#define GES_TESTS_COUNTING_ALLOCATOR_H

#include "ges/base.h"

typedef struct counting_allocator {
    ges_allocator allocator;
    size_t allocations; ///< Attempts, failed ones included.
    size_t deallocations;
    size_t live_bytes;
    size_t peak_bytes;
    size_t fail_at; ///< The attempt that fails, from 1, or 0 for none.
    bool failed;    ///< That attempt was reached.
} counting_allocator;

void counting_allocator_start(counting_allocator *counter, size_t fail_at);

#endif
