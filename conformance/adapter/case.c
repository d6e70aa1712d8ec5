#include "case.h"

#include <stdlib.h>
#include <string.h>

bool ges_case_fail(ges_case *test, const char *what, const char *why) {
    if (test->failure == NULL) {
        test->failure = json_sprintf("%s: %s", what, why);
    }
    if (test->failure == NULL) {
        test->failure = json_string("the reason cannot be shown");
    }
    return false;
}

bool ges_case_check(ges_case *test, ges_status status, const char *what) {
    return status == GES_OK || ges_case_fail(test, what, ges_status_message(status));
}

bool ges_case_check_diagnosed(ges_case *test, ges_status status, const char *what, ges_diagnostic *error) {
    if (status != GES_OK && error != NULL) {
        ges_buffer text = GES_INIT(ges_buffer);
        if (ges_diagnostic_write(error, GES_DIAGNOSTIC_BRIEF, ges_buffer_write, &text) == GES_OK) {
            ges_case_fail(test, what, text.data);
        }
        ges_buffer_release(&text);
    }
    ges_diagnostic_release(error);
    return ges_case_check(test, status, what);
}

void *ges_case_allocate(ges_case *test, size_t count, size_t size) {
    void *block = calloc(count + 1, size);
    if (block == NULL) {
        ges_case_check(test, GES_ERROR_MEMORY, "adapter");
    }
    return block;
}

ges_text ges_case_text(const json_t *string) {
    ges_text text = {json_is_string(string) ? json_string_value(string) : "", json_string_length(string)};
    return text;
}

const char *ges_case_name(const json_t *string) {
    ges_text text = ges_case_text(string);
    return strlen(text.data) == text.length ? text.data : "\x01";
}

const char *ges_case_field(const json_t *object, const char *key) {
    return ges_case_name(json_object_get(object, key));
}

bool ges_case_field_is(const json_t *object, const char *key, const char *expected) {
    return strcmp(ges_case_field(object, key), expected) == 0;
}

bool ges_case_flag(const json_t *object, const char *key) {
    return json_is_true(json_object_get(object, key));
}

const char *ges_case_limit_name(const ges_case *test, const char *name) {
    static const char *const renamed[][2] = {{"MaxProcessedEventsPerRun", "MaxProcessedMessagesPerRun"},
                                             {"MaxQueuedMessagesPerRun", "MaxQueuedMessages"}};
    for (size_t i = 0; i < GES_COUNT_OF(renamed); i++) {
        if (strcmp(name, renamed[i][0]) == 0 || strcmp(name, renamed[i][1]) == 0) {
            return renamed[i][test->variant->later];
        }
    }
    return name;
}

static uint32_t debug_sections(const json_t *names) {
    if (!json_is_array(names)) {
        return GES_DEBUG_ALL;
    }
    uint32_t sections = GES_DEBUG_NONE;
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = ges_case_name(json_array_get(names, i));
        sections |= strcmp(name, "debugSymbols") == 0 ? GES_DEBUG_SYMBOLS : 0;
        sections |= strcmp(name, "sourceMap") == 0 ? GES_DEBUG_SOURCE_MAP : 0;
        sections |= strcmp(name, "sourceArchive") == 0 ? GES_DEBUG_SOURCE_ARCHIVE : 0;
    }
    return sections;
}

/// Replaces a program with the one that its file reads back as.
static ges_status round_trip(ges_case *test, ges_program **program) {
    ges_buffer file = GES_INIT(ges_buffer);
    ges_diagnostic *error = NULL;
    ges_status status = ges_program_write(*program, ges_buffer_write, &file);
    ges_program_release(*program);
    *program = NULL;
    if (status == GES_OK) {
        status = ges_program_read(file.data, file.length, NULL, program, &error);
    }
    ges_buffer_release(&file);
    ges_case_check_diagnosed(test, status, "binary round trip", error);
    return status;
}

ges_status ges_case_compile(ges_case *test, const char *program_id, const ges_catalog *catalog, uint64_t version,
                            ges_program **program, ges_diagnostic **errors) {
    const json_t *requested = json_object_get(test->request, "sources");
    const json_t *settings = json_object_get(test->request, "compile");
    ges_source *sources = ges_case_allocate(test, json_array_size(requested), sizeof *sources);
    if (sources == NULL) {
        return GES_ERROR_MEMORY;
    }
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(requested); i++) {
        const json_t *source = json_array_get(requested, i);
        if (program_id == NULL || ges_case_field_is(source, "program", program_id)) {
            sources[count++] = (ges_source){sizeof(ges_source), ges_case_field(source, "name"),
                                            ges_case_text(json_object_get(source, "text"))};
        }
    }
    ges_compile_options options = ges_default_compile_options();
    options.debug_info = debug_sections(json_object_get(settings, "debugInfo"));
    options.program_version = version;
    options.catalog = catalog;
    options.portable_diagnostics = true;
    options.allocator = test->allocator;
    ges_status status = ges_compile(sources, count, &options, program, errors);
    free(sources);
    if (status == GES_OK && (test->variant->round_trip || ges_case_flag(settings, "binaryRoundTrip"))) {
        status = round_trip(test, program);
    }
    if (status == GES_OK && test->variant->native_folder != NULL) {
        (void)ges_case_use_native(test, *program);
    }
    return status;
}

ges_program *ges_case_require_program(ges_case *test, const char *program_id, const ges_catalog *catalog,
                                      uint64_t version) {
    ges_program *program = NULL;
    ges_diagnostic *errors = NULL;
    ges_status status = ges_case_compile(test, program_id, catalog, version, &program, &errors);
    ges_case_check_diagnosed(test, status, "compile", errors);
    return program;
}

json_t *ges_case_dump(ges_case *test, const ges_program *program) {
    ges_buffer text = GES_INIT(ges_buffer);
    json_t *dump = NULL;
    if (ges_case_check(test, ges_program_dump(program, 0, ges_buffer_write, &text), "dump")) {
        dump = json_stringn(text.data, text.length);
    }
    ges_buffer_release(&text);
    return dump;
}
