// Hashing words and bytes.
#include "base/hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#if XXH_VERSION_NUMBER < 800
#error "GES needs xxHash 0.8.0 or later. Earlier releases give other hashes, and so would refuse good saves."
#endif

extern inline uint64_t ges_hash_word(uint64_t hash, uint64_t word);

uint64_t ges_hash_bytes(const void *bytes, size_t length) {
    return XXH3_64bits(bytes, length);
}
