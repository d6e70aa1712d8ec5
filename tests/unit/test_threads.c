// What threads may share. These pass in any build, and prove most under ThreadSanitizer.
#include <pthread.h>
#include <string.h>

#include "ges/compiler.h"
#include "ges/ges.h"
#include "support/check.h"
#include "support/compiling.h"
#include "support/notation.h"
#include "support/pipeline.h"

enum {
    THREADS = 4,
    ROUNDS = 30
};

static const char SCRIPT[] =
    "record :Item as { id: :Text, weight: :Number }\n"
    "on Weigh(items) { let aim be :Aim(range: 1, bearing: 2)\n"
    "  let total be items[:sum item => (item as :Item).weight + :test.echo(aim.range)]\n"
    "  emit Total(total, items[:order by item => item.id descending][:first], aim, parse ':Item(id: \"z\")') }";
static const char INPUT[] = ":Message(Weigh(items: [[id: 'a', weight: 1], [id: 'b', weight: 2.5]]) with #heavy)";
static const char EXPECTED[] =
    ":Message(Total(27.5, [id: \"b\", weight: 2.5], :Record(\"Aim\", [bearing: 12, range: 12]), "
    ":Record(\"Item\", [id: \"z\", weight: nothing])))";

/// Each thread holds counts of its own, so that any of them may be the one to free what they share.
typedef struct worker {
    const ges_catalog *catalog;
    ges_heap *heap;
    ges_program *program;
    ges_message *input;
    ges_host *host;
    ges_message *output;
    ges_run_result result;
    ges_buffer log;
} worker;

static ges_status keep_output(void *user, ges_context *context, const ges_message *message) {
    (void)context;
    worker *self = user;
    ges_message_release(self->output);
    return ges_message_keep(self->heap, message, &self->output);
}

static void open_host(worker *self) {
    ges_host_config config = GES_INIT(ges_host_config);
    config.catalog = self->catalog;
    assert_ok(ges_host_create(&config, &self->host));
    assert_ok(ges_host_on(self->host, "Total", keep_output, self));
    assert_ok(ges_host_load(self->host, self->program, 0, NULL, NULL));
    assert_ok(ges_host_start(self->host, NULL));
    assert_ok(ges_host_receive(self->host, self->input, NULL));
}

static void read_shared(worker *self) {
    ges_value input = ges_message_value(self->input);
    ges_value both;
    bool equal;
    self->log.length = 0;
    assert_ok(ges_value_write(input, ges_buffer_write, &self->log));
    assert_ok(ges_value_write_json(input, ges_buffer_write, &self->log, NULL));
    assert_ok(ges_program_dump(self->program, 0, ges_buffer_write, &self->log));
    assert_ok(ges_program_validate(self->program, NULL));
    assert_ok(ges_make_list(self->heap, (ges_value[]){input, input}, 2, &both));
    assert_ok(ges_value_equal(both, input, &equal));
    assert_int_not_equal(ges_value_hash(both), ges_value_hash(input));
    assert_false(equal);
    ges_value_release(both);
}

static void *run_hosts(void *argument) {
    worker *self = argument;
    for (int round = 0; round < ROUNDS; round++) {
        open_host(self);
        assert_ok(ges_host_run_to_completion(self->host, NULL));
        assert_ok(ges_host_destroy(self->host));
        read_shared(self);
    }
    ges_program_release(self->program);
    ges_message_release(self->input);
    return NULL;
}

static void run_together(void *(*run)(void *), worker *workers, size_t count) {
    pthread_t threads[THREADS];
    for (size_t index = 0; index < count; index++) {
        assert_int_equal(pthread_create(&threads[index], NULL, run, &workers[index]), 0);
    }
    for (size_t index = 0; index < count; index++) {
        assert_int_equal(pthread_join(threads[index], NULL), 0);
    }
}

static void finish_worker(worker *self) {
    assert_literal(ges_message_value(self->output), EXPECTED, "The script");
    ges_message_release(self->output);
    ges_buffer_release(&self->log);
}

static void hosts_share_a_program_a_catalog_a_heap_and_a_message(void **state) {
    (void)state;
    ges_catalog *catalog = compiling_catalog();
    ges_program *program = compiling_program(SCRIPT);
    ges_value input = value_written(INPUT);
    ges_heap *heap;
    worker workers[THREADS];
    assert_ok(ges_heap_create(NULL, &heap));
    for (size_t index = 0; index < THREADS; index++) {
        workers[index] = (worker){catalog, heap, ges_program_keep(program), .log = GES_INIT(ges_buffer)};
        assert_ok(ges_message_keep(NULL, ges_value_message(input), &workers[index].input));
    }
    ges_program_release(program);
    ges_value_release(input);
    run_together(run_hosts, workers, THREADS);
    for (size_t index = 0; index < THREADS; index++) {
        finish_worker(&workers[index]);
    }
    ges_heap_release(heap);
    ges_catalog_release(catalog);
}

static void *run_one_frame(void *argument) {
    worker *self = argument;
    assert_ok(ges_host_execute_frame(self->host, 2, &self->result));
    return NULL;
}

static void a_paused_host_moves_between_threads(void **state) {
    (void)state;
    ges_catalog *catalog = compiling_catalog();
    ges_value input = value_written(INPUT);
    worker self = {catalog, NULL, compiling_program(SCRIPT), .result = GES_INIT(ges_run_result)};
    assert_ok(ges_message_keep(NULL, ges_value_message(input), &self.input));
    open_host(&self);
    size_t frames = 0;
    do {
        run_together(run_one_frame, &self, 1);
        frames++;
    } while (self.result.state == GES_RUN_PAUSED);
    assert_true(frames > 20);
    assert_ok(ges_host_destroy(self.host));
    finish_worker(&self);
    ges_message_release(self.input);
    ges_value_release(input);
    ges_program_release(self.program);
    ges_catalog_release(catalog);
}

static void *run_whole_pipeline(void *argument) {
    assert_ok(run_pipeline(NULL, &((worker *)argument)->log));
    return NULL;
}

static void the_libraries_have_no_state_of_their_own(void **state) {
    (void)state;
    worker workers[THREADS];
    for (size_t index = 0; index < THREADS; index++) {
        workers[index] = (worker){.log = GES_INIT(ges_buffer)};
    }
    run_together(run_whole_pipeline, workers, THREADS);
    for (size_t index = THREADS; index-- != 0;) {
        assert_int_equal(workers[index].log.length, workers[0].log.length);
        assert_memory_equal(workers[index].log.data, workers[0].log.data, workers[0].log.length);
        ges_buffer_release(&workers[index].log);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(hosts_share_a_program_a_catalog_a_heap_and_a_message),
                                       cmocka_unit_test(a_paused_host_moves_between_threads),
                                       cmocka_unit_test(the_libraries_have_no_state_of_their_own)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
