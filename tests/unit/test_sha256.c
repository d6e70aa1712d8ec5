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

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(short_inputs_have_their_known_digests),
        cmocka_unit_test(every_length_hashes_alike_whole_and_in_pieces),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
