// SHA-256 against digests from Python's hashlib.
#include "support/check.h"

#include <stdio.h>

#include "base/sha256.h"

#define LONGEST 200

static void assert_digest(const uint8_t digest[GES_SHA256_SIZE], const char *expected) {
    char text[2 * GES_SHA256_SIZE + 1];
    for (size_t i = 0; i < GES_SHA256_SIZE; i++) {
        (void)snprintf(text + 2 * i, 3, "%02x", digest[i]);
    }
    assert_string_equal(text, expected);
}

static void short_inputs_have_their_known_digests(void **state) {
    (void)state;
    uint8_t digest[GES_SHA256_SIZE];
    ges_sha256(NULL, 0, digest);
    assert_digest(digest, "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855");
    ges_sha256("abc", 3, digest);
    assert_digest(digest, "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

/// The digest of the digests of every prefix of 0, 1, 2, ... covers each length of padding and of a partial block.
static void every_length_hashes_alike_whole_and_in_pieces(void **state) {
    (void)state;
    uint8_t bytes[LONGEST + 1];
    uint8_t whole[GES_SHA256_SIZE];
    uint8_t pieces[GES_SHA256_SIZE];
    ges_sha256_state all;
    ges_sha256_init(&all);
    for (size_t length = 0; length <= LONGEST; length++) {
        bytes[length] = (uint8_t)length;
        ges_sha256(bytes, length, whole);
        ges_sha256_update(&all, whole, sizeof whole);

        ges_sha256_state split;
        ges_sha256_init(&split);
        ges_sha256_update(&split, bytes, length / 3);
        ges_sha256_update(&split, bytes + length / 3, length - length / 3);
        ges_sha256_finish(&split, pieces);
        assert_memory_equal(pieces, whole, sizeof whole);
    }
    ges_sha256_finish(&all, whole);
    assert_digest(whole, "64ef7c229fce2408b5336b6a542fea0e078c3a87d2da85cb3fc52e2008b65021");
}

/// A long piece goes to the processor's own instructions, if it has them, and short ones never do.
static void a_long_input_hashes_alike_in_pieces_of_any_length(void **state) {
    (void)state;
    uint8_t bytes[5000];
    for (size_t index = 0; index < sizeof bytes; index++) {
        bytes[index] = (uint8_t)(index * 7 % 251);
    }
    for (size_t piece = 1; piece < 2 * sizeof bytes; piece = piece * 3 + 2) {
        uint8_t digest[GES_SHA256_SIZE];
        ges_sha256_state split;
        ges_sha256_init(&split);
        for (size_t at = 0; at < sizeof bytes; at += piece) {
            ges_sha256_update(&split, bytes + at, piece < sizeof bytes - at ? piece : sizeof bytes - at);
        }
        ges_sha256_finish(&split, digest);
        assert_digest(digest, "08026c57be31084b60ded63e3101c86365be4d84b87b43bad97b3feb8152e20f");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(short_inputs_have_their_known_digests),
        cmocka_unit_test(every_length_hashes_alike_whole_and_in_pieces),
        cmocka_unit_test(a_long_input_hashes_alike_in_pieces_of_any_length),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
