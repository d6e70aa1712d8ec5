// ges-fuzz-seeds FOLDER [SCRIPT...] writes each target's seeds into the existing folder FOLDER/TARGET.
#include <inttypes.h>
#include <stdio.h>

#include "base/hash.h"
#include "fuzz.h"
#include "support/files.h"

static void write_seed(void *folder, const char *target, const void *data, size_t size) {
    char path[4096];
    (void)snprintf(path, sizeof path, "%s/%s/%016" PRIx64, (const char *)folder, target, ges_hash_bytes(data, size));
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_true(size == 0 || fwrite(data, size, 1, file) == 1);
    assert_int_equal(fclose(file), 0);
}

int main(int argc, char **argv) {
    if (argc < 2) {
        fputs("usage: ges-fuzz-seeds FOLDER [SCRIPT...]\n", stderr);
        return 2;
    }
    make_seeds(write_seed, argv[1]);
    for (int index = 2; index < argc; index++) {
        ges_buffer script = GES_INIT(ges_buffer);
        assert_true(read_whole_file(argv[index], &script));
        make_seeds_from((ges_text){script.data, script.length}, write_seed, argv[1]);
        ges_buffer_release(&script);
    }
    return 0;
}
