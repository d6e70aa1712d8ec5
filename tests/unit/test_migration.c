// The `.gesb` files and saves of release 0.1.0, against what that release did with them.
#include <stdio.h>
#include <string.h>

#include "base/output.h"
#include "program/opcode_table.h"
#include "support/files.h"
#include "support/world.h"

static const char *const fixtures[] = {"operands", "anonymous", "meanings", "crowded"};

static ges_buffer read_fixture(const char *name, const char *extension) {
    char path[1024];
    snprintf(path, sizeof path, GES_SOURCE_DIR "/tests/fixtures/release-0.1.0/%s.%s", name, extension);
    ges_buffer content = GES_INIT(ges_buffer);
    assert_true(read_whole_file(path, &content));
    return content;
}

static ges_buffer file_of(const ges_program *program) {
    ges_buffer file = GES_INIT(ges_buffer);
    assert_ok(ges_program_write(program, ges_buffer_write, &file));
    return file;
}

/// Releases the file.
static ges_program *program_in(ges_buffer file) {
    ges_program *program;
    assert_ok(ges_program_read(file.data, file.length, NULL, &program, NULL));
    ges_buffer_release(&file);
    return program;
}

/// Compiles a fixture's source, after an optional edit that keeps its length.
static ges_program *compiled_again(const char *name, const char *before, const char *after) {
    ges_buffer source = read_fixture(name, "ges");
    if (before != NULL) {
        char *place = strstr(source.data, before);
        assert_non_null(place);
        memcpy(place, after, strlen(before));
    }
    ges_program *program = world_compile(source.data);
    ges_buffer_release(&source);
    return program;
}

/// Releases the program.
static void open_with(world *w, ges_program *program) {
    world_prepare(w);
    world_create(w);
    assert_ok(ges_host_load(w->host, program, 0, NULL, NULL));
    ges_program_release(program);
}

static ges_status restore(world *w, const char *name, ges_diagnostic **error) {
    ges_buffer save = read_fixture(name, "save");
    ges_status status = ges_host_restore(w->host, save.data, save.length, NULL, error);
    ges_buffer_release(&save);
    return status;
}

/// The log ends with the number of instructions. Closes the world.
static void assert_goes_on_alike(world *w, const char *name) {
    char count[32];
    ges_buffer expected = read_fixture(name, "expected");
    assert_int_equal(world_wait(w, 1000000), GES_RUN_COMPLETED);
    snprintf(count, sizeof count, "%llu\n", (unsigned long long)w->result.executed_opcodes);
    world_note(w, count);
    assert_log(w, expected.data);
    ges_buffer_release(&expected);
    world_close(w);
}

/// Gives whether the match was exact.
static bool assert_restores(const char *name, ges_program *program) {
    world w;
    open_with(&w, program);
    assert_ok(restore(&w, name, NULL));
    bool was_exact = ges_host_restore_was_exact(w.host);
    assert_goes_on_alike(&w, name);
    return was_exact;
}

static void runs_old_files_as_before(void **state) {
    (void)state;
    for (size_t index = 0; index < GES_COUNT_OF(fixtures); index++) {
        world w;
        open_with(&w, program_in(read_fixture(fixtures[index], "gesb")));
        assert_ok(ges_host_start(w.host, NULL));
        assert_goes_on_alike(&w, fixtures[index]);
    }
}

static void restores_old_saves_with_old_files_and_their_rewritten_copies(void **state) {
    (void)state;
    for (size_t index = 0; index < GES_COUNT_OF(fixtures); index++) {
        ges_program *program = program_in(read_fixture(fixtures[index], "gesb"));
        assert_restores(fixtures[index], program_in(file_of(program)));
        assert_true(assert_restores(fixtures[index], program));
    }
}

static void restores_old_saves_with_scripts_compiled_again(void **state) {
    (void)state;
    assert_restores("operands", compiled_again("operands", NULL, NULL));
    assert_restores("anonymous", compiled_again("anonymous", NULL, NULL));
    ges_program *crowded = compiled_again("crowded", NULL, NULL);
    assert_restores("crowded", program_in(file_of(crowded)));
    assert_false(assert_restores("crowded", crowded));
}

static void restores_old_saves_with_edited_scripts(void **state) {
    (void)state;
    static const char *const edits[][3] = {{"operands", "'all'", "'any'"},
                                           {"operands", "is :Dice", "is :List"},
                                           {"operands", "has pair of 2", "has pair of 3"},
                                           {"crowded", "[0, 1", "[1, 1"},
                                           {"anonymous", "matching #first", "matching #other"}};
    for (size_t index = 0; index < GES_COUNT_OF(edits); index++) {
        world w;
        open_with(&w, compiled_again(edits[index][0], edits[index][1], edits[index][2]));
        assert_ok(restore(&w, edits[index][0], NULL));
        assert_false(ges_host_restore_was_exact(w.host));
        uint64_t pending = ges_host_pending_messages(w.host);
        assert_int_equal(world_run(&w), GES_RUN_WAITING);
        assert_int_equal(ges_host_pending_messages(w.host), pending);
        world_wait(&w, 1000000);
        assert_int_not_equal(w.log.length, 0);
        world_close(&w);
    }
}

static void refuses_old_saves_for_other_games(void **state) {
    (void)state;
    for (size_t index = 0; index < GES_COUNT_OF(fixtures); index++) {
        world w;
        ges_diagnostic *error;
        open_with(&w, world_compile("on initialization { emit Unrelated } on Unrelated { }"));
        assert_int_equal(restore(&w, fixtures[index], &error), GES_ERROR_FORMAT);
        assert_string_equal(error->code, GES_CODE_SAVE_MISMATCH);
        ges_diagnostic_release(error);
        world_close(&w);
    }
}

/// Counts the operands of a file by their numbers, from its bytes, since the reader would migrate them.
static void count_operands(ges_buffer file, size_t counts[GES_ROLE_PATTERN_KIND + 1][0x200]) {
    const uint8_t *section = (const uint8_t *)file.data + GES_FILE_HEADER_SIZE;
    while (ges_get_little(section, 2) != GES_SECTION_CODE) {
        section += GES_SECTION_HEADER_SIZE + ges_get_little(section + 8, 4);
    }
    const uint8_t *instruction = section + GES_SECTION_HEADER_SIZE + 4;
    for (uint64_t left = ges_get_little(instruction - 4, 4); left != 0; left--, instruction += 16) {
        for (size_t word = 0; word < GES_WORD_COUNT; word++) {
            int role = ges_opcode_info_of(instruction[0])->roles.of[word];
            if (ges_role_is_kind(role)) {
                counts[role][ges_get_little(instruction + 2 + 2 * word, 2)]++;
            }
        }
    }
    ges_buffer_release(&file);
}

static void writes_every_old_operand_with_a_shared_number(void **state) {
    (void)state;
    static size_t before[GES_ROLE_PATTERN_KIND + 1][0x200];
    static size_t after[GES_ROLE_PATTERN_KIND + 1][0x200];
    for (size_t index = 0; index < GES_COUNT_OF(fixtures); index++) {
        ges_program *program = program_in(read_fixture(fixtures[index], "gesb"));
        count_operands(read_fixture(fixtures[index], "gesb"), before);
        count_operands(file_of(program), after);
        ges_program_release(program);
    }
    size_t old_operands = 0;
    for (int role = GES_ROLE_TYPE_KIND; role <= GES_ROLE_PATTERN_KIND; role++) {
        for (uint16_t number = 0; number < 0x200; number++) {
            old_operands += number >= 0x100 && before[role][number] != 0;
            assert_true(after[role][number] == 0 || (number < 0x100 && ges_name_of_kind(role, number) != NULL));
        }
    }
    assert_int_equal(old_operands, 17 + 4 + 2);
}

static void migrates_to_what_the_compiler_writes(void **state) {
    (void)state;
    ges_program *old = program_in(read_fixture("operands", "gesb"));
    ges_program *programs[] = {program_in(file_of(old)), compiled_again("operands", NULL, NULL)};
    ges_program_release(old);
    ges_program_info infos[] = {GES_INIT(ges_program_info), GES_INIT(ges_program_info)};
    for (size_t index = 0; index < 2; index++) {
        assert_ok(ges_program_describe(programs[index], &infos[index]));
        ges_program_release(programs[index]);
    }
    assert_memory_equal(infos[0].content_hash, infos[1].content_hash, sizeof infos[0].content_hash);
}

/// The old file keeps its result, and the script compiled again has the new one.
static void knows_a_labelled_x_by_its_old_form(void **state) {
    (void)state;
    ges_program *programs[] = {program_in(read_fixture("components", "gesb")),
                               compiled_again("components", NULL, NULL)};
    for (size_t index = 0; index < 2; index++) {
        world w;
        open_with(&w, programs[index]);
        assert_ok(ges_host_start(w.host, NULL));
        world_run(&w);
        assert_log(&w, index == 0 ? "3,2" : "nothing,2");
        world_close(&w);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(runs_old_files_as_before),
        cmocka_unit_test(restores_old_saves_with_old_files_and_their_rewritten_copies),
        cmocka_unit_test(restores_old_saves_with_scripts_compiled_again),
        cmocka_unit_test(restores_old_saves_with_edited_scripts),
        cmocka_unit_test(refuses_old_saves_for_other_games),
        cmocka_unit_test(writes_every_old_operand_with_a_shared_number),
        cmocka_unit_test(migrates_to_what_the_compiler_writes),
        cmocka_unit_test(knows_a_labelled_x_by_its_old_form),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
