// The SHA-256 compression function and its padding.
#include "base/sha256.h"

#include <string.h>

#if defined(__x86_64__) && defined(__GNUC__) && !defined(GES_NO_PLATFORM)
#define MAY_HAVE_SHA_INSTRUCTIONS
#include <cpuid.h>
#include <immintrin.h>
#endif

#define ROUND_COUNT 64
#define LENGTH_FIELD_SIZE 8

/// The fractional parts of the square roots of the first 8 primes.
static const uint32_t initial_words[8] = {
    0x6A09E667, 0xBB67AE85, 0x3C6EF372, 0xA54FF53A, 0x510E527F, 0x9B05688C, 0x1F83D9AB, 0x5BE0CD19,
};

/// The fractional parts of the cube roots of the first 64 primes.
static const uint32_t round_constants[ROUND_COUNT] = {
    0x428A2F98, 0x71374491, 0xB5C0FBCF, 0xE9B5DBA5, 0x3956C25B, 0x59F111F1, 0x923F82A4, 0xAB1C5ED5,
    0xD807AA98, 0x12835B01, 0x243185BE, 0x550C7DC3, 0x72BE5D74, 0x80DEB1FE, 0x9BDC06A7, 0xC19BF174,
    0xE49B69C1, 0xEFBE4786, 0x0FC19DC6, 0x240CA1CC, 0x2DE92C6F, 0x4A7484AA, 0x5CB0A9DC, 0x76F988DA,
    0x983E5152, 0xA831C66D, 0xB00327C8, 0xBF597FC7, 0xC6E00BF3, 0xD5A79147, 0x06CA6351, 0x14292967,
    0x27B70A85, 0x2E1B2138, 0x4D2C6DFC, 0x53380D13, 0x650A7354, 0x766A0ABB, 0x81C2C92E, 0x92722C85,
    0xA2BFE8A1, 0xA81A664B, 0xC24B8B70, 0xC76C51A3, 0xD192E819, 0xD6990624, 0xF40E3585, 0x106AA070,
    0x19A4C116, 0x1E376C08, 0x2748774C, 0x34B0BCB5, 0x391C0CB3, 0x4ED8AA4A, 0x5B9CCA4F, 0x682E6FF3,
    0x748F82EE, 0x78A5636F, 0x84C87814, 0x8CC70208, 0x90BEFFFA, 0xA4506CEB, 0xBEF9A3F7, 0xC67178F2,
};

static uint32_t rotate(uint32_t word, int count) {
    return (word >> count) | (word << (32 - count));
}

static void expand_block(const uint8_t *block, uint32_t schedule[ROUND_COUNT]) {
    for (size_t i = 0; i < 16; i++) {
        const uint8_t *bytes = block + 4 * i;
        schedule[i] = (uint32_t)bytes[0] << 24 | (uint32_t)bytes[1] << 16 | (uint32_t)bytes[2] << 8 | bytes[3];
    }
    for (size_t i = 16; i < ROUND_COUNT; i++) {
        uint32_t older = schedule[i - 15];
        uint32_t newer = schedule[i - 2];
        schedule[i] = schedule[i - 16] + (rotate(older, 7) ^ rotate(older, 18) ^ (older >> 3)) + schedule[i - 7] +
                      (rotate(newer, 17) ^ rotate(newer, 19) ^ (newer >> 10));
    }
}

static void compress(uint32_t words[8], const uint8_t *block) {
    uint32_t schedule[ROUND_COUNT];
    expand_block(block, schedule);
    // The standard's names for the working variables.
    uint32_t a = words[0], b = words[1], c = words[2], d = words[3];
    uint32_t e = words[4], f = words[5], g = words[6], h = words[7];
    for (size_t i = 0; i < ROUND_COUNT; i++) {
        uint32_t choice = (e & f) ^ (~e & g);
        uint32_t majority = (a & b) ^ (a & c) ^ (b & c);
        uint32_t mixed = h + (rotate(e, 6) ^ rotate(e, 11) ^ rotate(e, 25)) + choice + round_constants[i] + schedule[i];
        uint32_t head = mixed + (rotate(a, 2) ^ rotate(a, 13) ^ rotate(a, 22)) + majority;
        h = g;
        g = f;
        f = e;
        e = d + mixed;
        d = c;
        c = b;
        b = a;
        a = head;
    }
    const uint32_t result[8] = {a, b, c, d, e, f, g, h};
    for (size_t i = 0; i < 8; i++) {
        words[i] += result[i];
    }
}

#ifdef MAY_HAVE_SHA_INSTRUCTIONS

/// Asking can take a microsecond or two in a virtual machine, which a short input would not win back.
static bool uses_instructions(ges_sha256_state *state, size_t size) {
    if (!state->has_asked && size >= 1024) {
        unsigned unused;
        unsigned features;
        state->has_asked = true;
        state->has_instructions =
            __get_cpuid_count(7, 0, &unused, &features, &unused, &unused) != 0 && (features & bit_SHA) != 0;
    }
    return state->has_instructions;
}

/// Several times as fast as `compress`, which would take half the time of reading a program.
__attribute__((target("sha,ssse3"))) static void compress_by_instructions(uint32_t words[8], const uint8_t *block) {
    const __m128i big_endian = _mm_set_epi8(12, 13, 14, 15, 8, 9, 10, 11, 4, 5, 6, 7, 0, 1, 2, 3);
    __m128i abef = _mm_set_epi32((int)words[0], (int)words[1], (int)words[4], (int)words[5]);
    __m128i cdgh = _mm_set_epi32((int)words[2], (int)words[3], (int)words[6], (int)words[7]);
    __m128i schedule[ROUND_COUNT / 4];
    for (size_t i = 0; i < ROUND_COUNT / 4; i++) {
        if (i < 4) {
            schedule[i] = _mm_shuffle_epi8(_mm_loadu_si128((const void *)(block + 16 * i)), big_endian);
        } else {
            __m128i partial = _mm_add_epi32(_mm_sha256msg1_epu32(schedule[i - 4], schedule[i - 3]),
                                            _mm_alignr_epi8(schedule[i - 1], schedule[i - 2], 4));
            schedule[i] = _mm_sha256msg2_epu32(partial, schedule[i - 1]);
        }
        __m128i inputs = _mm_add_epi32(schedule[i], _mm_loadu_si128((const void *)(round_constants + 4 * i)));
        cdgh = _mm_sha256rnds2_epu32(cdgh, abef, inputs);
        abef = _mm_sha256rnds2_epu32(abef, cdgh, _mm_shuffle_epi32(inputs, 0x0E));
    }
    static const uint8_t places[8] = {5, 4, 1, 0, 7, 6, 3, 2};
    uint32_t result[8];
    _mm_storeu_si128((void *)result, abef);
    _mm_storeu_si128((void *)(result + 4), cdgh);
    for (size_t i = 0; i < 8; i++) {
        words[places[i]] += result[i];
    }
}

#endif

void ges_sha256_init(ges_sha256_state *state) {
    *state = (ges_sha256_state){0};
    memcpy(state->words, initial_words, sizeof initial_words);
}

void ges_sha256_update(ges_sha256_state *state, const void *data, size_t size) {
    void (*absorb)(uint32_t *, const uint8_t *) = compress;
#ifdef MAY_HAVE_SHA_INSTRUCTIONS
    if (uses_instructions(state, size)) {
        absorb = compress_by_instructions;
    }
#endif
    const uint8_t *bytes = data;
    while (size > 0) {
        size_t used = (size_t)(state->length % GES_SHA256_BLOCK_SIZE);
        size_t room = GES_SHA256_BLOCK_SIZE - used;
        size_t taken = size < room ? size : room;
        if (taken == GES_SHA256_BLOCK_SIZE) {
            absorb(state->words, bytes);
        } else {
            memcpy(state->pending + used, bytes, taken);
            if (taken == room) {
                absorb(state->words, state->pending);
            }
        }
        state->length += taken;
        bytes += taken;
        size -= taken;
    }
}

void ges_sha256_finish(ges_sha256_state *state, uint8_t digest[GES_SHA256_SIZE]) {
    // A one bit, then zeros until the length field ends a block.
    uint8_t trailer[GES_SHA256_BLOCK_SIZE + LENGTH_FIELD_SIZE] = {0x80};
    size_t padding = GES_SHA256_BLOCK_SIZE - (size_t)((state->length + LENGTH_FIELD_SIZE) % GES_SHA256_BLOCK_SIZE);
    for (size_t i = 0; i < LENGTH_FIELD_SIZE; i++) {
        trailer[padding + i] = (uint8_t)((state->length * 8) >> (56 - 8 * i));
    }
    ges_sha256_update(state, trailer, padding + LENGTH_FIELD_SIZE);
    for (size_t i = 0; i < GES_SHA256_SIZE; i++) {
        digest[i] = (uint8_t)(state->words[i / 4] >> (24 - 8 * (i % 4)));
    }
}

void ges_sha256(const void *data, size_t size, uint8_t digest[GES_SHA256_SIZE]) {
    ges_sha256_state state;
    ges_sha256_init(&state);
    ges_sha256_update(&state, data, size);
    ges_sha256_finish(&state, digest);
}
