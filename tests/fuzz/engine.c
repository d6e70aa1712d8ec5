// A small engine for the targets. What it makes once lives as long as the process.
#include <string.h>

#include "fuzz.h"
#include "ges/geometry.h"
#include "ges/state.h"

static size_t live_crates;

static ges_status return_external(ges_call *call, const ges_type *type, uint64_t payload) {
    ges_status status = ges_call_return_external(call, type, payload);
    live_crates += status == GES_OK && ges_type_describe(type)->release_payload != NULL;
    return status;
}

static void release_crate(void *user, uint64_t payload) {
    (void)user;
    (void)payload;
    assert_int_not_equal(live_crates--, 0);
}

static ges_status construct(void *user, ges_call *call, const ges_value *arguments, size_t count) {
    (void)user;
    (void)count;
    return return_external(call, ges_call_type(call), (uint64_t)ges_value_integer(arguments[0]));
}

static ges_status read_field(void *user, ges_call *call, uint64_t payload, size_t field) {
    (void)user;
    return ges_call_return(call, ges_integer((int64_t)(payload ^ field)));
}

const ges_catalog *engine_catalog(void) {
    static ges_catalog *catalog;
    if (catalog == NULL) {
        const ges_field fields[] = {{sizeof(ges_field), "range", "Number", GES_UNIT_NONE},
                                    {sizeof(ges_field), "bearing", "Number", GES_UNIT_DEGREE}};
        ges_constructor constructor = {sizeof constructor, fields, 2, construct};
        ges_type_definition type = {sizeof type, "Aim", fields, 2, &constructor, 1, .get_field = read_field};
        ges_type *types[2];
        assert_ok(ges_type_create(&type, NULL, &types[0]));
        type.name = "Crate";
        type.release_payload = release_crate;
        type.field_count = constructor.parameter_count = 1;
        assert_ok(ges_type_create(&type, NULL, &types[1]));
        const ges_catalog_definition definition = {
            sizeof definition, (const ges_type *const *)types, 2, NULL, 0, true, NULL, 0};
        ges_catalog *own;
        assert_ok(ges_geometry_catalog(&definition, NULL, &own));
        assert_ok(ges_state_catalog(own, NULL, &catalog));
        ges_catalog_release(own);
        ges_type_release(types[0]);
        ges_type_release(types[1]);
    }
    return catalog;
}

size_t engine_crates(void) {
    return live_crates;
}

static ges_status give_first(void *user, ges_call *call, const ges_value *arguments, size_t count) {
    (void)user;
    ges_value first = count != 0 ? arguments[0] : ges_nothing();
    return ges_value_integer(first) == 3 ? ges_call_fail(call, "test.three", "Three.") : ges_call_return(call, first);
}

static bool find_extension(void *user, const ges_import *import, ges_extension *extension) {
    (void)user;
    (void)import;
    extension->call = give_first;
    return true;
}

ges_host_config engine_config(ges_limits *limits) {
    static const ges_registry registry = {sizeof registry, .find_extension = find_extension};
    *limits = ges_default_limits();
    limits->max_execution_steps = 2000;
    limits->max_range_items = limits->max_generated_collection_items = limits->max_dice_count = 200;
    limits->max_memory_bytes = INT64_C(512) * 1024;
    limits->max_handler_work = 20000;
    ges_host_config config = ges_lockstep_config(1);
    config.limits = limits;
    config.catalog = engine_catalog();
    config.registry = &registry;
    return config;
}

static ges_status encode(void *user, ges_value value, ges_write_fn write, void *write_user) {
    (void)user;
    uint64_t payload = ges_value_payload(value);
    return write(write_user, &payload, sizeof payload) ? GES_OK : GES_ERROR_WRITE;
}

static ges_status decode(void *user, ges_call *call, const char *type_name, const void *bytes, size_t size) {
    (void)user;
    const ges_type *type = ges_catalog_find_type(engine_catalog(), type_name);
    uint64_t payload;
    if (type == NULL || size != sizeof payload) {
        return ges_call_fail(call, "test.undecodable", "The engine did not write this.");
    }
    memcpy(&payload, bytes, size);
    return return_external(call, type, payload);
}

const ges_external_codec *engine_codec(void) {
    static const ges_external_codec codec = {sizeof codec, NULL, encode, decode};
    return &codec;
}

ges_program *engine_program(const char *script) {
    const ges_source source = {sizeof source, NULL, ges_text_from(script)};
    ges_compile_options options = ges_default_compile_options();
    options.catalog = engine_catalog();
    options.debug_info = GES_DEBUG_NONE;
    ges_program *program;
    ges_diagnostic *errors;
    if (ges_compile(&source, 1, &options, &program, &errors) != GES_OK) {
        fail_msg("%s at %u:%u", errors->message, errors->location->line, errors->location->column);
    }
    return program;
}

static void keep_arguments(void *kept, const ges_message *message, bool accepted) {
    (void)accepted;
    assert_ok(ges_message_keep(NULL, message, kept));
}

const ges_value *engine_values(size_t *count) {
    static const char script[] =
        "record :Unit as { hp: :Number, id: :Text }\n"
        "on initialization { emit Values(5, 2, 0, -8, 1000003, 9223372036854775807, -9223372036854775808, 1, 3, 0.5,\n"
        "  -2.25, 1.5, 9007199254740991, parse '1e300', infinity,\n"
        "  3m, 2.5m, 4s, 90\u00B0, 25%, true, false, nothing, '', 'a', 'true', '12',\n"
        "  'h\u00E9, \U0001F642', ':Unit(hp: 4)', #guard, :Vector(1, 2, 3), :Vector(1m, 2m, 0.5m), :Point(4, 5, 6), "
        "[],\n"
        "  [1, 2, 3], [[1, 'a'], [2, #b], nothing], [hp: 3, id: 4], [armor: 1.5, hp: 9, id: 'x'], :Dice[3, 3, 1],\n"
        "  :Range(1, 5), :Range(0.5, 2, 0.25), :Range(1, 9223372036854775807), :Unit(hp: 7, id: 'u'),\n"
        "  :Aim(range: 4, bearing: 2), parse ':Series(\"fibonacci\")', Done(value: 1), Done(value)) }";
    static ges_message *message;
    if (message == NULL) {
        const ges_observer observer = {sizeof observer, &message, .message_emitted = keep_arguments};
        ges_limits limits;
        ges_host_config config = engine_config(&limits);
        config.observer = &observer;
        ges_program *program = engine_program(script);
        ges_host *host;
        assert_ok(ges_host_create(&config, &host));
        assert_ok(ges_host_load(host, program, 0, NULL, NULL));
        assert_ok(ges_host_start(host, NULL));
        assert_ok(ges_host_destroy(host));
        ges_program_release(program);
        assert_non_null(message);
    }
    *count = ges_message_count(message);
    return ges_message_arguments(message);
}

bool write_and_forget(void *user, const void *bytes, size_t length) {
    (void)user;
    (void)bytes;
    (void)length;
    return true;
}

void finish_diagnostic(ges_diagnostic *diagnostic) {
    assert_non_null(diagnostic);
    assert_ok(ges_diagnostic_write(diagnostic, GES_DIAGNOSTIC_COLOR, write_and_forget, NULL));
    assert_ok(ges_diagnostic_write(diagnostic, GES_DIAGNOSTIC_JSON, write_and_forget, NULL));
    ges_diagnostic_release(diagnostic);
}
