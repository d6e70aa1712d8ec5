// SHA-256 (FIPS 180-4), which names programs and sources by their content.
#ifndef GES_BASE_SHA256_H
#define GES_BASE_SHA256_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define GES_SHA256_SIZE 32
#define GES_SHA256_BLOCK_SIZE 64

typedef struct ges_sha256_state {
    uint32_t words[8];
    uint64_t length;
    uint8_t pending[GES_SHA256_BLOCK_SIZE];
    bool has_asked; ///< Whether the processor has instructions for this.
    bool has_instructions;
} ges_sha256_state;

void ges_sha256_init(ges_sha256_state *state);

/// `data` may be null when `size` is zero.
void ges_sha256_update(ges_sha256_state *state, const void *data, size_t size);

/// Writes the digest. The state must be initialised again before further use.
void ges_sha256_finish(ges_sha256_state *state, uint8_t digest[GES_SHA256_SIZE]);

/// The digest of one run of bytes.
void ges_sha256(const void *data, size_t size, uint8_t digest[GES_SHA256_SIZE]);

#endif
