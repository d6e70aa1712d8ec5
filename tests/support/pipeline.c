#include "support/pipeline.h"

#include "ges/compiler.h"
#include "ges/ges.h"
#include "support/check.h"

// The capital and small I are there for the Turkish locale, and the fractions for the French.
static const char SCRIPT[] =
    "module pipeline\n"
    "record :Item as { id: :Text, weight: :Number, half: :Number computed by weight / 2 }\n"
    "function items(_ n) be :List[:select i from 1 to n => :Item(id: 'I' + i * 0.25, weight: i + 0.5)]\n"
    "on initialization { emit after 1s Idle(since: [1234567.875m, 12.5%, #idle, :Vector(0.5, 1.5, 2.5)]) }\n"
    "on Inspect(input) {\n"
    "  let all be items(12)[:order by item => item.weight descending]\n"
    "  emit Result([input, all[:group by item => item.weight > 6.5], all[:distinct][:take first 2], roll dice 3d6,\n"
    "    parse ':Item(id: \"INDIGO\", weight: 1.25e3)', '2.5' as :Number, '2,5' as :Number, 'TRUE' as :Boolean,\n"
    "    'Infinity' as :Number, 'idle' as :Tag, :Range(0.5, 2, 0.25), sqrt 2, :Range(1, 20000) as :List])\n"
    "}\n"
    "on Idle(since) { emit Result(since) with #late }\n";

typedef struct pipeline {
    const ges_allocator *allocator;
    ges_buffer *log;
    ges_heap *heap;
    ges_program *compiled;
    ges_program *program;
    ges_host *hosts[2];
    ges_instance *instance;
    ges_message *input;
    ges_message *result;
    ges_value parsed;
    ges_diagnostic *errors;
    ges_buffer bytes;
} pipeline;

#define TRY(call)                    \
    do {                             \
        ges_status outcome = (call); \
        if (outcome != GES_OK) {     \
            return outcome;          \
        }                            \
    } while (0)

static ges_status compile(pipeline *self, const char *text) {
    const ges_source source = {sizeof source, "pipeline.ges", ges_text_from(text)};
    ges_compile_options options = ges_default_compile_options();
    options.allocator = self->allocator;
    return ges_compile(&source, 1, &options, &self->compiled, &self->errors);
}

static ges_status make_program(pipeline *self) {
    ges_status status = compile(self, "on Idle { emit Out(1.5 + INDIGO + indigo) }");
    TRY(status == GES_ERROR_COMPILE ? GES_OK : status);
    TRY(ges_diagnostic_write(self->errors, 0, ges_buffer_write, self->log));
    TRY(ges_diagnostic_write(self->errors, GES_DIAGNOSTIC_JSON, ges_buffer_write, self->log));
    ges_diagnostic_release(self->errors);

    ges_read_options options = ges_default_read_options();
    options.allocator = self->allocator;
    TRY(compile(self, SCRIPT));
    TRY(ges_program_write(self->compiled, ges_buffer_write, &self->bytes));
    assert_true(ges_buffer_write(self->log, self->bytes.data, self->bytes.length));
    TRY(ges_program_read(self->bytes.data, self->bytes.length, &options, &self->program, &self->errors));
    return ges_program_dump(self->program, 0, ges_buffer_write, self->log);
}

static ges_status keep_result(void *user, ges_context *context, const ges_message *message) {
    (void)context;
    pipeline *self = user;
    ges_message_release(self->result);
    return ges_message_keep(self->heap, message, &self->result);
}

static void log_limit(void *user, const ges_limit_event *event) {
    assert_ok(ges_diagnostic_write(event->diagnostic, 0, ges_buffer_write, ((pipeline *)user)->log));
}

static ges_status make_host(pipeline *self, ges_host **host) {
    const ges_observer observer = {sizeof observer, self, .limit_reached = log_limit};
    ges_host_config config = ges_lockstep_config(3);
    config.allocator = self->allocator;
    config.observer = &observer;
    TRY(ges_host_create(&config, host));
    TRY(ges_host_on(*host, "Result", keep_result, self));
    ges_instance_release(self->instance);
    ges_status status = ges_host_load(*host, self->program, 0, &self->instance, &self->errors);
    assert_int_equal(ges_host_pending_messages(*host), status == GES_OK);
    return status;
}

static ges_status send_input(pipeline *self, ges_host *host) {
    static const char LITERAL[] = ":Message(Inspect(input: [pi: 3.25, list: [1.5e-7, 'i', \"I\"]]) with #in)";
    TRY(ges_value_parse(self->heap, LITERAL, sizeof LITERAL - 1, &self->parsed));
    self->bytes.length = 0;
    TRY(ges_message_write_json(ges_value_message(self->parsed), ges_buffer_write, &self->bytes, &self->errors));
    TRY(ges_message_read_json(self->heap, self->bytes.data, self->bytes.length, &self->input, &self->errors));
    uint64_t pending = ges_host_pending_messages(host);
    bool accepted;
    ges_status status = ges_host_receive(host, self->input, &accepted);
    assert_int_equal(accepted, status == GES_OK);
    assert_int_equal(ges_host_pending_messages(host), pending + accepted);
    return status;
}

static ges_status run_and_log(pipeline *self, ges_host *host) {
    ges_run_result result = GES_INIT(ges_run_result);
    do {
        TRY(ges_host_execute_frame(host, 200, &result));
    } while (result.state == GES_RUN_PAUSED);
    assert_null(result.diagnostic);
    TRY(ges_value_write(ges_message_value(self->result), ges_buffer_write, self->log));
    return ges_message_write_json(self->result, ges_buffer_write, self->log, &self->errors);
}

static ges_status move_to_second_host(pipeline *self) {
    self->bytes.length = 0;
    TRY(ges_host_save(self->hosts[0], NULL, ges_buffer_write, &self->bytes, &self->errors));
    assert_true(ges_buffer_write(self->log, self->bytes.data, self->bytes.length));
    TRY(make_host(self, &self->hosts[1]));
    ges_status status = ges_host_restore(self->hosts[1], self->bytes.data, self->bytes.length, NULL, &self->errors);
    assert_int_equal(ges_host_is_ready(self->hosts[1]), status == GES_OK);
    return status;
}

static ges_status run_stages(pipeline *self) {
    TRY(ges_heap_create(self->allocator, &self->heap));
    TRY(make_program(self));
    TRY(make_host(self, &self->hosts[0]));
    TRY(ges_host_start(self->hosts[0], NULL));
    TRY(send_input(self, self->hosts[0]));
    TRY(run_and_log(self, self->hosts[0]));
    TRY(move_to_second_host(self));
    TRY(ges_host_advance_clock(self->hosts[1], 1000000));
    TRY(run_and_log(self, self->hosts[1]));
    return ges_instance_replace(self->instance, self->compiled, &self->errors);
}

ges_status run_pipeline(const ges_allocator *allocator, ges_buffer *log) {
    pipeline self = {.allocator = allocator, .log = log, .bytes = GES_INIT(ges_buffer)};
    ges_status status = run_stages(&self);
    // In an awkward order: everything outlives what it came from.
    ges_heap_release(self.heap);
    ges_program_release(self.compiled);
    ges_program_release(self.program);
    assert_ok(ges_host_destroy(self.hosts[0]));
    assert_ok(ges_host_destroy(self.hosts[1]));
    ges_instance_release(self.instance);
    ges_message_release(self.input);
    ges_message_release(self.result);
    ges_value_release(self.parsed);
    ges_diagnostic_release(self.errors);
    ges_buffer_release(&self.bytes);
    return status;
}
