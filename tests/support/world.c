#include "support/world.h"

#include <string.h>

#include "ges/geometry.h"
#include "support/heap_checker.h"

static void append(world *self, const char *text) {
    assert_true(ges_buffer_write(&self->log, text, strlen(text)));
}

static void note_marked(world *self, const char *mark, const char *word) {
    append(self, self->log.length != 0 ? " " : "");
    append(self, mark);
    append(self, word);
}

void world_note(world *self, const char *word) {
    note_marked(self, "", word);
}

static ges_status log_out(void *self, ges_context *context, const ges_message *message) {
    (void)context;
    ges_status status = GES_OK;
    world_note(self, "");
    for (size_t index = 0; index < ges_message_count(message) && status == GES_OK; index++) {
        append(self, index != 0 ? "," : "");
        status = ges_value_write(ges_message_argument(message, index), ges_buffer_write, &((world *)self)->log);
    }
    return status;
}

static ges_status log_publication(void *self, const ges_message *message, bool *accepted) {
    *accepted = strcmp(ges_message_name(message), "Rejected") != 0;
    note_marked(self, ">", ges_message_name(message));
    return strcmp(ges_message_name(message), "Broken") != 0 ? GES_OK : GES_ERROR_WRITE;
}

static void log_error(void *self, const ges_diagnostic *diagnostic) {
    note_marked(self, "!", diagnostic->code);
}

static void log_limit(void *self, const ges_limit_event *event) {
    note_marked(self, "^", event->name);
}

static ges_status call_hook(void *self, ges_call *call, const ges_value *arguments, size_t count) {
    (void)arguments;
    (void)count;
    return world_run_hook(self, ges_call_context(call), NULL);
}

static ges_status call_fail(void *self, ges_call *call, const ges_value *arguments, size_t count) {
    (void)self;
    (void)arguments;
    (void)count;
    return ges_call_fail(call, "test.failed", "It failed as asked.");
}

static ges_status make_external(const world *self, ges_call *call, const char *type, ges_value id) {
    return ges_call_return_external(call, ges_catalog_find_type(self->catalog, type), (uint64_t)ges_value_integer(id));
}

static ges_status call_unit(void *self, ges_call *call, const ges_value *arguments, size_t count) {
    (void)count;
    return make_external(self, call, "Unit", arguments[0]);
}

static ges_status call_blob(void *self, ges_call *call, const ges_value *arguments, size_t count) {
    (void)count;
    ges_status status = make_external(self, call, "Blob", arguments[0]);
    ((world *)self)->live_blobs += status == GES_OK;
    return status;
}

static ges_status get_id(void *self, ges_call *call, uint64_t payload, size_t field) {
    (void)self;
    (void)field;
    return ges_call_return(call, ges_integer((int64_t)payload));
}

static void release_blob(void *self, uint64_t payload) {
    (void)payload;
    ((world *)self)->live_blobs--;
}

static void make_catalog(world *self) {
    const ges_field id = {sizeof id, "id", "Number", GES_UNIT_NONE};
    ges_type_definition type = {
        .struct_size = sizeof type, .name = "Unit", .fields = &id, .field_count = 1, .user = self, .get_field = get_id};
    ges_type *types[2];
    assert_ok(ges_type_create(&type, NULL, &types[0]));
    type.name = "Blob";
    type.release_payload = release_blob;
    assert_ok(ges_type_create(&type, NULL, &types[1]));
    const ges_extension extensions[] = {{sizeof *extensions, "test.hook()", call_hook, self, NULL},
                                        {sizeof *extensions, "test.fail()", call_fail, self, NULL},
                                        {sizeof *extensions, "test.unit(_)", call_unit, self, NULL},
                                        {sizeof *extensions, "test.blob(_)", call_blob, self, NULL}};
    const ges_catalog_definition definition = {
        sizeof definition, (const ges_type *const *)types, 2, extensions, 4, false, NULL, 0};
    assert_ok(ges_geometry_catalog(&definition, NULL, &self->catalog));
    ges_type_release(types[0]);
    ges_type_release(types[1]);
}

void world_prepare(world *self) {
    *self = (world){.limits = ges_default_limits(),
                    .observer = {.struct_size = sizeof(ges_observer),
                                 .user = self,
                                 .limit_reached = log_limit,
                                 .runtime_error = log_error},
                    .sink = {sizeof(ges_sink), self, log_publication, NULL},
                    .config = ges_lockstep_config(7),
                    .result = GES_INIT(ges_run_result),
                    .log = GES_INIT(ges_buffer)};
    counting_allocator_start(&self->memory, 0);
    make_catalog(self);
    self->config.allocator = &self->memory.allocator;
    self->config.limits = &self->limits;
    self->config.catalog = self->catalog;
    self->config.observer = &self->observer;
    self->config.sink = &self->sink;
}

ges_status world_try_create(world *self) {
    ges_status status = ges_host_create(&self->config, &self->host);
    return status == GES_OK ? ges_host_on(self->host, "Out", log_out, self) : status;
}

void world_create(world *self) {
    assert_ok(world_try_create(self));
}

void world_start(world *self, const char *source) {
    world_create(self);
    if (source != NULL) {
        world_load(self, source, 0, NULL);
    }
    assert_ok(ges_host_start(self->host, &self->result));
}

void world_open(world *self, const char *source) {
    world_prepare(self);
    world_start(self, source);
}

void world_close(world *self) {
    if (self->host != NULL) {
        assert_heap_sound(self->host, ENGINE_MAY_HOLD);
    }
    assert_ok(ges_host_destroy(self->host));
    ges_catalog_release(self->catalog);
    ges_buffer_release(&self->log);
    assert_int_equal(self->memory.live_bytes, 0);
    assert_int_equal(self->live_blobs, 0);
}

ges_program *world_compile(const char *source) {
    ges_program *program;
    ges_diagnostic *error;
    if (ges_compile_string("test.ges", source, &program, &error) != GES_OK) {
        fail_msg("%s in: %s", error->message, source);
    }
    return program;
}

void world_load(world *self, const char *source, int32_t priority, ges_instance **instance) {
    ges_program *program = world_compile(source);
    assert_ok(ges_host_load(self->host, program, priority, instance, NULL));
    ges_program_release(program);
}

bool world_send_tagged(world *self, const char *signature, const char *tag) {
    const ges_value arguments[] = {ges_integer(1), ges_integer(2), ges_integer(3)};
    ges_signature *parsed;
    bool accepted;
    assert_ok(ges_signature_parse(NULL, signature, &parsed));
    if (tag == NULL) {
        assert_ok(ges_host_send(self->host, parsed, arguments, ges_signature_count(parsed), &accepted));
    } else {
        ges_message *plain;
        ges_message *tagged;
        assert_ok(ges_message_create(NULL, parsed, arguments, ges_signature_count(parsed), &plain));
        assert_ok(ges_message_with_tags(NULL, plain, &tag, 1, &tagged));
        assert_ok(ges_host_receive(self->host, tagged, &accepted));
        ges_message_release(plain);
        ges_message_release(tagged);
    }
    ges_signature_release(parsed);
    return accepted;
}

bool world_send(world *self, const char *signature) {
    return world_send_tagged(self, signature, NULL);
}

ges_run_state world_run(world *self) {
    assert_ok(ges_host_run_to_completion(self->host, &self->result));
    // A check costs as much as the heap is large, so a long test gets ever fewer.
    if (++self->runs <= 16 || (self->runs & (self->runs - 1)) == 0) {
        assert_heap_sound(self->host, ENGINE_MAY_HOLD);
    }
    return self->result.state;
}

ges_run_state world_wait(world *self, int64_t microseconds) {
    assert_ok(ges_host_advance_clock(self->host, microseconds));
    return world_run(self);
}

ges_status world_run_hook(void *self, ges_context *context, const ges_message *message) {
    (void)message;
    return ((world *)self)->hook(self, context);
}
