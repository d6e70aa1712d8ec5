#include "base/hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

extern inline uint64_t ges_hash_word(uint64_t hash, uint64_t word);

uint64_t ges_hash_bytes(const void *bytes, size_t length) {
    return XXH3_64bits(bytes, length);
}
