// Hashing, with the same result on every platform. No observable order may depend on it.
#ifndef GES_BASE_HASH_H
#define GES_BASE_HASH_H

#include <stddef.h>
#include <stdint.h>

#include "base/attributes.h"

uint64_t ges_hash_bytes(const void *bytes, size_t length);

/// Folds a word into a running hash.
GES_FAST_INLINE uint64_t ges_hash_word(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * UINT64_C(0x9E3779B97F4A7C15);
    hash = (hash ^ (hash >> 32)) * UINT64_C(0xBF58476D1CE4E5B9);
    return hash ^ (hash >> 29);
}

#endif
