// The kind programBinary.
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "world.h"

static const char base64_digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

static ges_status read_base64(ges_text text, ges_buffer *bytes) {
    size_t length = strspn(text.data, base64_digits);
    if (text.length % 4 != 0 || length + strspn(text.data + length, "=") != text.length) {
        return GES_ERROR_FORMAT;
    }
    uint32_t bits = 0;
    for (size_t i = 0; i < length; i++) {
        bits = bits << 6 | (uint32_t)(strchr(base64_digits, text.data[i]) - base64_digits);
        if (i % 4 != 0) {
            unsigned char byte = (unsigned char)(bits >> (6 - 2 * (i % 4)));
            ges_buffer_write(bytes, &byte, 1);
        }
    }
    return bytes->failed ? GES_ERROR_MEMORY : GES_OK;
}

static json_t *write_base64(const ges_buffer *bytes) {
    ges_buffer text = GES_INIT(ges_buffer);
    for (size_t start = 0; start < bytes->length; start += 3) {
        size_t count = bytes->length - start < 3 ? bytes->length - start : 3;
        unsigned char group[3] = {0};
        memcpy(group, bytes->data + start, count);
        uint32_t bits = (uint32_t)group[0] << 16 | (uint32_t)group[1] << 8 | group[2];
        for (size_t i = 0; i < 4; i++) {
            ges_buffer_write(&text, i <= count ? &base64_digits[bits >> (18 - 6 * i) & 63] : "=", 1);
        }
    }
    json_t *string = text.failed ? NULL : json_stringn(text.length > 0 ? text.data : "", text.length);
    ges_buffer_release(&text);
    return string;
}

/// The program's file, or only its required sections with their headers.
static json_t *encode(ges_case *test, const ges_program *program, bool required_only) {
    ges_buffer file = GES_INIT(ges_buffer);
    ges_buffer required = GES_INIT(ges_buffer);
    bool written = ges_case_check(test, ges_program_write(program, ges_buffer_write, &file), "writing the program");
    for (size_t at = GES_FILE_HEADER_SIZE; written && at + GES_SECTION_HEADER_SIZE <= file.length;) {
        // A section starts with its type, flags, version and a reserved word, and then its payload's length.
        const unsigned char *header = (const unsigned char *)file.data + at;
        size_t size = GES_SECTION_HEADER_SIZE +
                      (header[8] | (size_t)header[9] << 8 | (size_t)header[10] << 16 | (size_t)header[11] << 24);
        if ((header[2] & GES_SECTION_REQUIRED) != 0) {
            ges_buffer_write(&required, header, size);
        }
        at += size;
    }
    json_t *string = write_base64(required_only ? &required : &file);
    ges_buffer_release(&file);
    ges_buffer_release(&required);
    return string;
}

static json_t *optional_index(int64_t index) {
    return index >= 0 ? json_integer(index) : json_null();
}

static json_t *describe_rejection(const ges_diagnostic *error) {
    // The protocol's names are the diagnostic codes without their phase, and with a capital.
    const char *name = strchr(ges_format_error_code(error->format_error), '.') + 1;
    return json_pack("{ss so so so so}", "outcome",
                     error->format_error <= GES_FORMAT_TOO_MANY_ENTRIES ? "readError" : "validationError", "errorCode",
                     json_sprintf("%c%s", name[0] - 'a' + 'A', name + 1), "byteOffset",
                     optional_index(error->byte_offset), "sectionType", optional_index(error->section_type),
                     "entryIndex", optional_index(error->entry_index));
}

static json_t *describe_file(ges_case *test, const json_t *input, const ges_program *program) {
    ges_program_info info = GES_INIT(ges_program_info);
    ges_case_check(test, ges_program_describe(program, &info), "describe");
    json_t *build = info.compiler_id.data == NULL
                        ? json_null()
                        : json_pack("{ss% ss%}", "compilerId", info.compiler_id.data, info.compiler_id.length,
                                    "compilerVersion", info.compiler_version.data, info.compiler_version.length);
    // `programVersion` is a string on this side of main.c, as it may not fit a signed integer.
    json_t *result =
        json_pack("{ss ss si si sI so so so sn sn}", "outcome", "valid", "moduleName", info.module_name,
                  "requiredRegisterCount", (int)info.required_registers, "requiredCallStackDepth",
                  (int)info.required_call_depth, "opaqueSectionCount", (json_int_t)info.opaque_section_count,
                  "programVersion", json_sprintf("%" PRIu64, info.program_version), "buildMetadata", build, "rewritten",
                  encode(test, program, false), "runtimeSections", "compiledRuntimeSections");
    if (ges_case_flag(input, "compareCompiledRuntime")) {
        uint64_t version = strtoull(ges_case_field(input, "programVersion"), NULL, 10);
        ges_program *compiled = ges_case_require_program(test, NULL, NULL, version);
        json_object_set_new(result, "runtimeSections", encode(test, program, true));
        json_object_set_new(result, "compiledRuntimeSections", encode(test, compiled, true));
        ges_program_release(compiled);
    }
    return result;
}

static json_t *observe_valid_file(ges_case *test, const json_t *input, ges_program *program) {
    json_t *observation = json_pack("{ss so}", "status", "ok", "binary", describe_file(test, input, program));
    const json_t *scenario = json_object_get(input, "runtime");
    if (ges_case_flag(input, "includeDump")) {
        json_object_set_new(observation, "dump", ges_case_dump(test, program));
    }
    if (json_is_object(scenario)) {
        struct ges_world_program only = {"main", program};
        ges_world_programs programs = {&only, 1};
        json_object_set_new(observation, "runtime", ges_world_observe(test, scenario, &programs));
    }
    return observation;
}

json_t *ges_observe_binary(ges_case *test) {
    const json_t *input = json_object_get(test->request, "binary");
    ges_buffer file = GES_INIT(ges_buffer);
    ges_program *program = NULL;
    ges_diagnostic *error = NULL;
    json_t *observation = NULL;
    if (ges_case_check(test, read_base64(ges_case_text(json_object_get(input, "data")), &file), "Base64")) {
        ges_status status = ges_program_read(file.length > 0 ? file.data : "", file.length, NULL, &program, &error);
        if (status == GES_ERROR_FORMAT && error != NULL && error->format_error != GES_FORMAT_OK) {
            observation = json_pack("{ss so}", "status", "ok", "binary", describe_rejection(error));
        } else if (ges_case_check(test, status, "reading the program")) {
            observation = observe_valid_file(test, input, program);
        }
    }
    ges_diagnostic_release(error);
    ges_program_release(program);
    ges_buffer_release(&file);
    return observation;
}
