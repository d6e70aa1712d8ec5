// The fuzz targets without libFuzzer: their seeds, what they once found, and seeded bytecode that no compiler writes.
// GES_PROGRAMS sets how many programs to grow, and GES_FIRST_PROGRAM the first seed.
#include <dirent.h>
#include <stdio.h>
#include <string.h>

#include "fuzz.h"
#include "support/files.h"
#include "support/script_generator.h"
#include "support/seeded.h"

static void run_target(void *user, const char *name, const void *data, size_t size) {
    static const struct {
        const char *name;
        fuzz_target run;
    } TARGETS[] = {{"compiler", fuzz_compiler}, {"format", fuzz_format},    {"reader", fuzz_reader},
                   {"parse", fuzz_parse},       {"json", fuzz_json},        {"document", fuzz_document},
                   {"save", fuzz_save},         {"protocol", fuzz_protocol}};
    size_t *runs = user;
    for (size_t index = 0; index < GES_COUNT_OF(TARGETS); index++) {
        if (strncmp(name, TARGETS[index].name, strlen(TARGETS[index].name)) == 0) {
            TARGETS[index].run(size != 0 ? data : "", size);
            ++*runs;
        }
    }
}

static void every_seed_passes_its_target(void **state) {
    (void)state;
    size_t runs = 0;
    make_seeds(run_target, &runs);
    assert_true(runs > 200);
}

/// A finding's name starts with its target's.
static void every_finding_stays_fixed(void **state) {
    (void)state;
    size_t runs = 0;
    size_t files = 0;
    DIR *folder = opendir(GES_SOURCE_DIR "/tests/fuzz/findings");
    assert_non_null(folder);
    for (const struct dirent *entry = readdir(folder); entry != NULL; entry = readdir(folder)) {
        if (entry->d_name[0] != '.') {
            char path[4096];
            ges_buffer input = GES_INIT(ges_buffer);
            (void)snprintf(path, sizeof path, GES_SOURCE_DIR "/tests/fuzz/findings/%s", entry->d_name);
            print_message("%s\n", entry->d_name);
            assert_true(read_whole_file(path, &input));
            run_target(&runs, entry->d_name, input.data, input.length);
            ges_buffer_release(&input);
            files++;
        }
    }
    assert_int_equal(closedir(folder), 0);
    assert_int_equal(runs, files);
}

/// Most programs grow from a blank one, and a few from a generated script, which has more for the edits to disturb.
static void write_first_program(uint64_t seed, ges_buffer *file) {
    if (seed % 16 != 15) {
        write_blank_program(file);
        return;
    }
    ges_buffer script = GES_INIT(ges_buffer);
    generate_script(seed, &script);
    ges_program *program = engine_program(script.data);
    assert_ok(ges_program_write(program, ges_buffer_write, file));
    ges_program_release(program);
    ges_buffer_release(&script);
}

static void random_bytecode_behaves_alike_on_both_paths(void **state) {
    (void)state;
    static const char ROOM[8192];
    uint64_t first = setting("GES_FIRST_PROGRAM", 0);
    for (uint64_t seed = first; seed < first + setting("GES_PROGRAMS", 40); seed++) {
        ges_buffer file = GES_INIT(ges_buffer);
        write_first_program(seed, &file);
        size_t size = file.length;
        size_t edits_that_grew = 0;
        assert_true(ges_buffer_write(&file, ROOM, sizeof ROOM));
        for (uint64_t edits = 0; edits < 40; edits++) {
            size_t size_before = size;
            size = mutate_program((uint8_t *)file.data, size, file.length, seed << 32 | edits, NULL);
            edits_that_grew += size > size_before;
            fuzz_reader((const uint8_t *)file.data, size);
        }
        // Edits also erase, so a program may end no larger than it began.
        assert_true(edits_that_grew > 0);
        ges_buffer_release(&file);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_seed_passes_its_target),
                                       cmocka_unit_test(every_finding_stays_fixed),
                                       cmocka_unit_test(random_bytecode_behaves_alike_on_both_paths)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
