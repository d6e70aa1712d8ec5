#include <inttypes.h>

#include "cross/check.h"
#include "ges/geometry.h"
#include "ges/state.h"

static ges_status get_id(void *user, ges_call *call, uint64_t payload, size_t field) {
    (void)user;
    (void)field;
    return ges_call_return(call, ges_integer((int64_t)payload));
}

static ges_status construct(void *user, ges_call *call, const ges_value *arguments, size_t count) {
    (void)user;
    (void)count;
    return ges_call_return_external(call, ges_call_type(call), (uint64_t)ges_value_integer(arguments[0]));
}

static void release_blob(void *user, uint64_t payload) {
    (void)user;
    (void)payload;
}

static ges_status echo(void *user, ges_call *call, const ges_value *arguments, size_t count) {
    (void)user;
    return count != 0 ? ges_call_return(call, arguments[0]) : GES_OK;
}

static ges_status fail(void *user, ges_call *call, const ges_value *arguments, size_t count) {
    (void)user;
    (void)arguments;
    (void)count;
    return ges_call_fail(call, "test.failed", "It failed as asked.");
}

static ges_status to_json(void *user, ges_call *call, const ges_value *arguments, size_t count) {
    (void)user;
    (void)count;
    ges_buffer json = GES_INIT(ges_buffer);
    ges_status status = ges_value_write_json(arguments[0], ges_buffer_write, &json, NULL);
    status = status == GES_OK ? ges_call_return_text(call, json.data, json.length) : status;
    ges_buffer_release(&json);
    return status;
}

static ges_status from_json(void *user, ges_call *call, const ges_value *arguments, size_t count) {
    (void)user;
    (void)count;
    ges_text json = ges_value_text(arguments[0]);
    ges_value value;
    ges_status status = ges_value_read_json(ges_call_heap(call), json.data, json.length, &value, NULL);
    status = status == GES_OK ? ges_call_return(call, value) : status;
    ges_value_release(value);
    return status;
}

ges_catalog *make_catalog(void) {
    const ges_field id = {sizeof id, "id", "Number", GES_UNIT_NONE};
    const ges_constructor constructor = {sizeof constructor, &id, 1, construct};
    ges_type_definition type = {sizeof type, "Unit", &id, 1, &constructor, 1, NULL, get_id, NULL, NULL};
    ges_type *types[2];
    REQUIRE(ges_type_create(&type, NULL, &types[0]) == GES_OK);
    type.name = "Blob";
    type.release_payload = release_blob;
    REQUIRE(ges_type_create(&type, NULL, &types[1]) == GES_OK);
    const ges_extension extensions[] = {{sizeof *extensions, "test.fail", fail, NULL, NULL},
                                        {sizeof *extensions, "test.toJson(_)", to_json, NULL, NULL},
                                        {sizeof *extensions, "test.fromJson(_)", from_json, NULL, NULL}};
    const ges_catalog_definition definition = {
        sizeof definition, (const ges_type *const *)types, 2, extensions, GES_COUNT_OF(extensions), true, NULL, 0};
    ges_catalog *own;
    ges_catalog *catalog;
    REQUIRE(ges_geometry_catalog(&definition, NULL, &own) == GES_OK);
    REQUIRE(ges_state_catalog(own, NULL, &catalog) == GES_OK);
    ges_catalog_release(own);
    ges_type_release(types[0]);
    ges_type_release(types[1]);
    return catalog;
}

/// Every extension that the catalog lacks gives its first argument.
static bool find_extension(void *user, const ges_import *import, ges_extension *extension) {
    (void)user;
    (void)import;
    extension->call = echo;
    return true;
}

static ges_status encode(void *catalog, ges_value value, ges_write_fn write, void *write_user) {
    (void)catalog;
    uint8_t id[2] = {(uint8_t)ges_value_payload(value), (uint8_t)(ges_value_payload(value) >> 8)};
    return write(write_user, id, sizeof id) ? GES_OK : GES_ERROR_WRITE;
}

static ges_status decode(void *catalog, ges_call *call, const char *type_name, const void *bytes, size_t size) {
    const uint8_t *id = bytes;
    REQUIRE(size == 2);
    return ges_call_return_external(call, ges_catalog_find_type(catalog, type_name), id[0] | (uint64_t)id[1] << 8);
}

ges_external_codec engine_codec(const subject *topic) {
    return (ges_external_codec){sizeof(ges_external_codec), (void *)topic->catalog, encode, decode};
}

static void note_briefly(void *transcript, const ges_message *message) {
    note(transcript, "%s %016" PRIx64 "\n", ges_message_name(message), ges_value_hash(ges_message_value(message)));
}

static ges_status handle_out(void *transcript, ges_context *context, const ges_message *message) {
    (void)context;
    note_briefly(transcript, message);
    return GES_OK;
}

static ges_status publish(void *transcript, const ges_message *message, bool *accepted) {
    *accepted = ges_message_count(message) != 0;
    note_briefly(transcript, message);
    return GES_OK;
}

static void note_emitted(void *transcript, const ges_message *message, bool accepted) {
    REQUIRE(ges_value_write(ges_message_value(message), ges_buffer_write, transcript) == GES_OK);
    note(transcript, accepted ? " accepted " : " dropped ");
    ges_status status = ges_message_write_json(message, ges_buffer_write, transcript, NULL);
    note(transcript, " %s\n", ges_status_message(status));
}

static void note_limit(void *transcript, const ges_limit_event *event) {
    note(transcript, "%s ", event->name);
    note_diagnostic(transcript, event->diagnostic);
}

static void note_error(void *transcript, const ges_diagnostic *diagnostic) {
    note_diagnostic(transcript, diagnostic);
}

static const char *string_at(const ges_program *program, size_t index) {
    ges_text string;
    REQUIRE(ges_program_string(program, index, &string) == GES_OK);
    return string.data;
}

static void add_input(engine *self, const ges_program *program, const ges_binding *handler) {
    const char *name = string_at(program, handler->name);
    const char *labels[MOST_ARGUMENTS];
    ges_index_list list = {NULL, 0};
    if (handler->kind == GES_BINDING_MESSAGE_HANDLER && handler->arguments != GES_NO_INDEX) {
        REQUIRE(ges_program_list(program, handler->arguments, &list) == GES_OK);
    }
    // The names of the host's own events, `initialization` and `undeliverable`, start in lower case.
    if (name[0] >= 'a' || list.count > MOST_ARGUMENTS || self->input_count == MOST_INPUTS) {
        return;
    }
    for (size_t index = 0; index < list.count; index++) {
        labels[index] = string_at(program, list.items[index]);
    }
    ges_signature **input = &self->inputs[self->input_count++];
    REQUIRE(ges_signature_create(ges_host_heap(self->host), name, labels, list.count, input) == GES_OK);
}

bool engine_open(engine *self, const subject *topic, const ges_limits *limits, bool watched) {
    *self = (engine){.transcript = GES_INIT(ges_buffer)};
    const ges_registry registry = {.struct_size = sizeof registry, .find_extension = find_extension};
    const ges_sink sink = {sizeof sink, &self->transcript, publish, NULL};
    const ges_observer observer = {.struct_size = sizeof observer,
                                   .user = &self->transcript,
                                   .message_emitted = watched ? note_emitted : NULL,
                                   .limit_reached = note_limit,
                                   .runtime_error = note_error};
    ges_host_config config = ges_lockstep_config(7);
    config.limits = limits;
    config.catalog = topic->catalog;
    config.registry = &registry;
    config.observer = &observer;
    config.sink = &sink;
    REQUIRE(ges_host_create(&config, &self->host) == GES_OK);
    REQUIRE(ges_host_on(self->host, "Out", handle_out, &self->transcript) == GES_OK);

    ges_status status = ges_host_load(self->host, topic->program, 0, NULL, NULL);
    note(&self->transcript, "load: %s\n", ges_status_message(status));
    ges_binding binding = GES_INIT(ges_binding);
    for (size_t index = 0; ges_program_binding(topic->program, index, &binding) == GES_OK; index++) {
        if (binding.kind == GES_BINDING_MESSAGE_HANDLER || binding.kind == GES_BINDING_MESSAGE_NAME_HANDLER) {
            add_input(self, topic->program, &binding);
        }
    }
    return status == GES_OK;
}

void engine_close(engine *self) {
    for (size_t index = 0; index < self->input_count; index++) {
        ges_signature_release(self->inputs[index]);
    }
    REQUIRE(ges_host_destroy(self->host) == GES_OK);
    ges_buffer_release(&self->transcript);
}
