// Upstream's `.gesb` fixtures against their cases, through the public API and with only the runtime linked.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "ges/ges.h"
#include "support/check.h"

#define CORPUS GES_SOURCE_DIR "/../shared/conformance/"

static bool read_whole(const char *folder, const char *name, ges_buffer *contents) {
    char path[1024];
    snprintf(path, sizeof path, "%s%s", folder, name);
    FILE *file = fopen(path, "rb");
    if (file == NULL) {
        return false;
    }
    char block[4096];
    for (size_t size = 0; (size = fread(block, 1, sizeof block, file)) != 0;) {
        assert_true(ges_buffer_write(contents, block, size));
    }
    return fclose(file) == 0;
}

/// Copies the value of a key in a case's YAML. It is empty if the key is absent.
static const char *value_of(const char *text, const char *key, char value[128]) {
    const char *found = strstr(text, key);
    const char *start = found != NULL ? found + strlen(key) : "";
    snprintf(value, 128, "%.*s", (int)strcspn(start, "\r\n"), start);
    return value;
}

static void check_number(const char *text, const char *key, int64_t actual) {
    char value[128];
    if (*value_of(text, key, value) != '\0') {
        assert_int_equal(actual, strtoll(value, NULL, 10));
    }
}

static void check_refusal(const char *text, const ges_diagnostic *error) {
    char name[128];
    value_of(text, "  errorCode: ", name);
    name[0] |= 'a' ^ 'A';
    assert_string_equal(error->code + strlen("decode."), name);
    check_number(text, "  byteOffset: ", error->byte_offset);
    check_number(text, "  sectionType: ", error->section_type);
    check_number(text, "  entryIndex: ", error->entry_index);
}

static void check_program(const char *text, const ges_program *program, const ges_buffer *file) {
    ges_program_info info = GES_INIT(ges_program_info);
    ges_buffer output = GES_INIT(ges_buffer);
    assert_non_null(strstr(text, "  outcome: valid\n"));
    assert_ok(ges_program_validate(program, NULL));
    assert_ok(ges_program_describe(program, &info));
    check_number(text, "  requiredRegisterCount: ", info.required_registers);
    check_number(text, "  requiredCallStackDepth: ", info.required_call_depth);
    check_number(text, "  opaqueSectionCount: ", (int64_t)info.opaque_section_count);
    assert_ok(ges_program_write(program, ges_buffer_write, &output));
    assert_int_equal(output.length, file->length);
    assert_int_equal(memcmp(output.data, file->data, file->length) != 0,
                     strstr(text, "rewriteByteExact: false") != NULL);
    output.length = 0;
    assert_ok(ges_program_dump(program, 0, ges_buffer_write, &output));
    assert_true(strstr(text, "```gesa") == NULL || strstr(text, output.data) != NULL);
    ges_buffer_release(&output);
}

/// False if the case has no fixture.
static bool check_case(const char *text) {
    char name[128];
    ges_buffer file = GES_INIT(ges_buffer);
    // 0xE1 has since become an opcode. The conformance runner checks that case, as amended.
    if (*value_of(text, "  relativePath: ", name) == '\0' || strstr(name, "reserved-opcode-e1") != NULL) {
        return false;
    }
    name[strcspn(name + 1, "\"") + 1] = '\0';
    assert_true(read_whole(CORPUS "fixtures/", name + (name[0] == '"'), &file));
    ges_program *program = NULL;
    ges_diagnostic *error = NULL;
    if (ges_program_read(file.data, file.length, NULL, &program, &error) == GES_OK) {
        check_program(text, program, &file);
    } else {
        check_refusal(text, error);
    }
    ges_diagnostic_release(error);
    ges_program_release(program);
    ges_buffer_release(&file);
    return true;
}

static void check_suite(void **state) {
    ges_buffer suite = GES_INIT(ges_buffer);
    if (!read_whole(CORPUS "suites/", *state, &suite)) {
        print_message("Upstream's corpus is not in ../shared.\n");
        skip();
    }
    size_t checked = 0;
    for (char *text = suite.data, *end = NULL; text != NULL; text = end != NULL ? end + 1 : NULL) {
        end = strstr(text, "\n## Test: ");
        if (end != NULL) {
            *end = '\0';
        }
        checked += check_case(text);
    }
    assert_true(checked >= 4);
    ges_buffer_release(&suite);
}

#define SUITE(path) \
    { .name = (path), .test_func = check_suite, .initial_state = (path) }

int main(void) {
    const struct CMUnitTest tests[] = {SUITE("program/binary-format.md"), SUITE("program/call-graph-depth.md"),
                                       SUITE("program/compound-iterators.md"), SUITE("program/internal-values.md"),
                                       SUITE("compile/program-dumps.md")};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
