#include "support/compiling.h"

#include <stdio.h>
#include <string.h>

#include "ges/host.h"
#include "support/check.h"

static ges_status construct_aim(void *user, ges_call *call, const ges_value *arguments, size_t count) {
    (void)user;
    (void)count;
    int64_t payload = 10 * ges_value_integer(arguments[0]) + ges_value_integer(arguments[1]);
    return ges_call_return_external(call, ges_call_type(call), (uint64_t)payload);
}

static ges_status read_payload(void *user, ges_call *call, uint64_t payload, size_t field) {
    (void)user;
    (void)field;
    return ges_call_return(call, ges_integer((int64_t)payload));
}

static ges_status return_first(void *user, ges_call *call, const ges_value *arguments, size_t count) {
    (void)user;
    (void)count;
    return ges_call_return(call, arguments[0]);
}

static ges_status return_count(void *user, ges_call *call, const ges_value *arguments, size_t count) {
    (void)user;
    (void)arguments;
    return ges_call_return(call, ges_integer((int64_t)count));
}

ges_catalog *compiling_catalog(void) {
    const ges_field fields[] = {{sizeof(ges_field), "range", "Number", GES_UNIT_NONE},
                                {sizeof(ges_field), "bearing", "Number", GES_UNIT_NONE}};
    const ges_constructor constructor = {sizeof constructor, fields, 2, construct_aim};
    ges_type_definition type = {sizeof type, "Aim", fields, 2, &constructor, 1, .get_field = read_payload};
    ges_type *types[2];
    assert_ok(ges_type_create(&type, NULL, &types[0]));
    type.name = "Unit";
    type.constructor_count = 0;
    assert_ok(ges_type_create(&type, NULL, &types[1]));
    const ges_extension extensions[] = {{sizeof(ges_extension), "test.echo(_)", .call = return_first},
                                        {sizeof(ges_extension), "test.first(a, b)", .call = return_first},
                                        {sizeof(ges_extension), "test.count", .call = return_count}};
    const ges_catalog_definition definition = {
        sizeof definition, (const ges_type *const *)types, 2, extensions, 3, false, NULL, 0};
    ges_catalog *catalog = NULL;
    assert_ok(ges_catalog_create(&definition, NULL, &catalog));
    ges_type_release(types[0]);
    ges_type_release(types[1]);
    return catalog;
}

ges_status compiling_try(const char *text, ges_program **program, ges_diagnostic **errors) {
    const ges_source source = {sizeof source, "test.ges", ges_text_from(text)};
    ges_catalog *catalog = compiling_catalog();
    ges_compile_options options = ges_default_compile_options();
    options.catalog = catalog;
    ges_status status = ges_compile(&source, 1, &options, program, errors);
    ges_catalog_release(catalog);
    return status;
}

ges_program *compiling_program(const char *text) {
    ges_program *program = NULL;
    ges_diagnostic *errors = NULL;
    if (compiling_try(text, &program, &errors) != GES_OK) {
        fail_msg("%.300s\n%s: %s", text, errors->code, errors->message);
    }
    return program;
}

static void record_output(void *output, const ges_message *message, bool accepted) {
    (void)accepted;
    for (size_t i = 0; strcmp(ges_message_name(message), "Out") == 0 && i < ges_message_count(message); i++) {
        ges_buffer_write(output, " ", ((ges_buffer *)output)->length > 0);
        ges_value_write(ges_message_argument(message, i), ges_buffer_write, output);
    }
}

void compiling_assert_output(const char *text, const char *expected) {
    ges_program *program = compiling_program(text);
    ges_buffer output = GES_INIT(ges_buffer);
    const ges_observer observer = {sizeof observer, &output, .message_emitted = record_output};
    ges_catalog *catalog = compiling_catalog();
    ges_host_config config = ges_lockstep_config(1);
    config.catalog = catalog;
    config.observer = &observer;
    ges_host *host = NULL;
    assert_ok(ges_host_create(&config, &host));
    assert_ok(ges_host_load(host, program, 0, NULL, NULL));
    assert_ok(ges_host_start(host, NULL));
    assert_ok(ges_host_run_to_completion(host, NULL));
    const char *actual = output.data != NULL ? output.data : "";
    if (strcmp(actual, expected) != 0) {
        print_error("%s\n", text);
    }
    assert_string_equal(actual, expected);
    assert_ok(ges_host_destroy(host));
    ges_catalog_release(catalog);
    ges_program_release(program);
    ges_buffer_release(&output);
}

void compiling_repeat(ges_buffer *buffer, const char *piece, size_t count) {
    for (size_t i = 0; i < count; i++) {
        char number[24];
        size_t digits = (size_t)snprintf(number, sizeof number, "%zu", i);
        for (const char *at = piece; *at != '\0'; at++) {
            assert_true(ges_buffer_write(buffer, *at == '@' ? number : at, *at == '@' ? digits : 1));
        }
    }
}
