// A warm host calls no allocator, and its memory stays flat.
#include <stdio.h>
#include <string.h>

#include "engine.h"
#include "ges/compiler.h"
#include "support/check.h"
#include "support/counting_allocator.h"
#include "support/script_generator.h"

static world game;

static void count_emit(void *count, const ges_message *message, bool accepted) {
    (void)message;
    *(size_t *)count += accepted;
}

static void count_dispatch(void *count, const ges_message *message, const char *signature_id) {
    (void)message;
    (void)signature_id;
    ++*(size_t *)count;
}

static ges_status ignore(void *user, ges_context *context, const ges_message *message) {
    (void)user;
    (void)context;
    (void)message;
    return GES_OK;
}

typedef struct rig {
    counting_allocator memory;
    size_t observed;
    ges_observer observer;
    ges_limits limits;
    ges_host_config config;
    ges_host *host;
} rig;

static void configure(rig *self, bool observed) {
    counting_allocator_start(&self->memory, 0);
    self->observed = 0;
    self->observer = (ges_observer){.struct_size = sizeof self->observer,
                                    .user = &self->observed,
                                    .message_emitted = count_emit,
                                    .dispatch_started = count_dispatch,
                                    .dispatch_completed = count_dispatch};
    self->config = ges_lockstep_config(1);
    self->limits = ges_default_limits();
    self->limits.max_cascade_messages = 0;
    self->limits.max_processed_events_per_run = 64;
    self->config.limits = &self->limits;
    self->config.allocator = &self->memory.allocator;
    self->config.observer = observed ? &self->observer : NULL;
}

/// Starts a script that keeps itself going from `Main`.
static void start(rig *self, const char *source, bool observed) {
    configure(self, observed);
    ges_program *program = compile_or_exit(source);
    ges_signature *main_signature;
    assert_ok(ges_host_create(&self->config, &self->host));
    assert_ok(ges_host_load(self->host, program, 0, NULL, NULL));
    assert_ok(ges_host_on(self->host, "ConsoleOut", ignore, NULL));
    assert_ok(ges_host_start(self->host, NULL));
    assert_ok(ges_signature_parse(NULL, "Main(args)", &main_signature));
    assert_ok(ges_host_send(self->host, main_signature, (ges_value[]){ges_nothing()}, 1, NULL));
    ges_signature_release(main_signature);
    ges_program_release(program);
}

/// Runs frames until this many messages are done, and returns how many frames paused inside a handler.
static size_t run_frames(const rig *self, int64_t budget, uint64_t messages) {
    size_t pauses = 0;
    ges_run_result result = GES_INIT(ges_run_result);
    for (uint64_t done = 0; done < messages; done += result.processed_messages) {
        assert_false(ges_host_is_idle(self->host));
        assert_ok(ges_host_advance_clock(self->host, 16000));
        assert_ok(ges_host_execute_frame(self->host, budget, &result));
        assert_null(result.diagnostic);
        assert_true(result.limit == NULL || strcmp(result.limit->name, "MaxProcessedEventsPerRun") == 0);
        pauses += ges_host_is_in_handler(self->host);
    }
    return pauses;
}

static size_t calls_to(const counting_allocator *memory) {
    return memory->allocations + memory->deallocations;
}

static void assert_quiet_once_warm(const char *source, int64_t budget, uint64_t messages) {
    for (int observed = 0; observed < 2; observed++) {
        rig self;
        start(&self, source, observed);
        (void)run_frames(&self, budget, messages);
        size_t calls = calls_to(&self.memory);
        assert_true(run_frames(&self, budget, messages) > 0);
        assert_int_equal(calls_to(&self.memory), calls);
        assert_int_equal(self.observed > 0, observed);
        assert_ok(ges_host_destroy(self.host));
        assert_int_equal(self.memory.live_bytes, 0);
    }
}

static void the_workloads_allocate_nothing_once_warm(void **state) {
    (void)state;
    static const char *const NAMES[] = {"arith", "events", "records", "rules", "text", "vectors"};
    for (size_t index = 0; index < sizeof NAMES / sizeof *NAMES; index++) {
        char path[4096];
        char source[4096] = {0};
        (void)snprintf(path, sizeof path, "%s/bench/workloads/%s.ges", GES_SOURCE_DIR, NAMES[index]);
        FILE *file = fopen(path, "rb");
        assert_non_null(file);
        assert_in_range(fread(source, 1, sizeof source - 1, file), 100, sizeof source - 2);
        (void)fclose(file);
        bool is_events = strcmp(NAMES[index], "events") == 0;
        assert_quiet_once_warm(source, is_events ? 211 : 2503, is_events ? 20000 : 64);
    }
}

static void random_scopes_and_delayed_sends_allocate_nothing_once_warm(void **state) {
    (void)state;
    assert_quiet_once_warm("on Main(args) { for id from 1 to 20 { emit Tick(id: id, trail: []) } }\n"
                           "on Tick(id, trail) {\n"
                           "  random with (id as :Number) {\n"
                           "    let step be :Vector(random from 1 to 9, random with 7 (random from 1 to 9), 0)\n"
                           "    emit after 0.05s Tick(id: id, trail: [step, 'at ' + id]) with #late\n"
                           "    publish after 0.02s Seen(id: id)\n"
                           "  }\n"
                           "}\n",
                           37, 2000);
}

static void the_entity_frame_allocates_nothing_once_warm(void **state) {
    (void)state;
    for (int observed = 0; observed < 2; observed++) {
        rig self;
        engine bench;
        configure(&self, observed);
        self.limits.max_processed_events_per_run = 0;
        world_start(&game);
        engine_start(&bench, &game, self.config);
        size_t calls = 0;
        for (int frame = 0; frame < 4; frame++) {
            run_frame(&bench);
            run_calls(&bench);
            run_messages(&bench);
            run_extensions(&bench);
            run_fields(&bench);
            calls = frame == 0 ? calls_to(&self.memory) : calls;
        }
        assert_int_equal(calls_to(&self.memory), calls);
        assert_true(game.check > (int64_t)ENTITY_COUNT * ENTITY_COUNT);
        engine_stop(&bench);
        assert_int_equal(self.memory.live_bytes, 0);
    }
}

static void memory_stays_flat_over_ten_million_messages(void **state) {
    (void)state;
    rig self;
    start(&self,
          "on Main(args) { emit Ping(count: 0) }\n"
          "on Ping(count) { emit Pong(text: 'n' + count mod 1000, count: count + 1) }\n"
          "on Pong(text, count) { emit Ping(count: count) }\n",
          false);
    (void)run_frames(&self, 100000, 10000);
    size_t calls = calls_to(&self.memory);
    uint64_t used = ges_host_memory_used(self.host);
    (void)run_frames(&self, 100000, 10000000);
    assert_int_equal(calls_to(&self.memory), calls);
    assert_in_range(ges_host_memory_used(self.host), used - 64, used + 64);
    assert_ok(ges_host_destroy(self.host));
}

static void an_idle_host_with_a_small_program_fits_32_kib(void **state) {
    (void)state;
    rig self;
    engine bench;
    configure(&self, false);
    engine_start(&bench, &game, self.config);
    assert_in_range(self.memory.live_bytes, 1, 32 * 1024);
    engine_stop(&bench);
}

static ges_status load_and_leave(const rig *self, const ges_program *program) {
    ges_host *host;
    assert_ok(ges_host_create(&self->config, &host));
    ges_status status = ges_host_load(host, program, 0, NULL, NULL);
    assert_ok(ges_host_destroy(host));
    return status;
}

/// Analysing a routine takes an allocation, so their number shows whether a load has done that.
static void a_later_host_analyses_nothing(void **state) {
    (void)state;
    enum {
        HANDLERS = 300
    };
    static char source[HANDLERS * 40];
    for (size_t index = 0, length = 0; index < HANDLERS; index++) {
        length += (size_t)snprintf(source + length, sizeof source - length, "on Go(x) { emit Out(x | [a: x]) }\n");
    }
    ges_program *program = compile_or_exit(source);
    rig self;
    configure(&self, false);
    assert_ok(load_and_leave(&self, program));
    assert_true(self.memory.allocations > HANDLERS);
    configure(&self, false);
    assert_ok(load_and_leave(&self, program));
    assert_in_range(self.memory.allocations, 1, HANDLERS / 3);
    ges_program_release(program);
}

static ges_status give_nothing(void *user, ges_call *call, const ges_value *arguments, size_t count) {
    (void)user;
    (void)call;
    (void)arguments;
    (void)count;
    return GES_OK;
}

static uint64_t bytes_with(const ges_program *program, const ges_catalog *catalog) {
    ges_host *host;
    assert_ok(ges_host_create(&(ges_host_config){.struct_size = sizeof(ges_host_config), .catalog = catalog}, &host));
    assert_ok(ges_host_load(host, program, 0, NULL, NULL));
    uint64_t bytes = ges_host_memory_used(host);
    assert_ok(ges_host_destroy(host));
    return bytes;
}

static void a_later_host_counts_the_same_bytes_as_the_first(void **state) {
    (void)state;
    ges_extension echo = {.struct_size = sizeof echo, .signature = "test.echo(_)", .call = give_nothing};
    ges_catalog_definition definition = {.struct_size = sizeof definition, .extensions = &echo, .extension_count = 1};
    ges_catalog *catalog;
    assert_ok(ges_catalog_create(&definition, NULL, &catalog));
    for (uint64_t seed = 0; seed < 50; seed++) {
        ges_buffer script = GES_INIT(ges_buffer);
        generate_script(seed, &script);
        ges_program *program = compile_or_exit(script.data);
        uint64_t first = bytes_with(program, catalog);
        assert_int_equal(bytes_with(program, catalog), first);
        ges_program_release(program);
        ges_buffer_release(&script);
    }
    ges_catalog_release(catalog);
}

static void a_load_can_be_repeated_after_the_programs_allocator_fails(void **state) {
    (void)state;
    ges_buffer file = GES_INIT(ges_buffer);
    ges_program *program = compile_or_exit("on Go(x) { emit Out(x | [a: x.a | [b: x.a.b + x]]) }");
    assert_ok(ges_program_write(program, ges_buffer_write, &file));
    ges_program_release(program);
    rig self;
    configure(&self, false);
    counting_allocator memory;
    size_t failures = 0;
    do {
        counting_allocator_start(&memory, 0);
        ges_read_options options = ges_default_read_options();
        options.allocator = &memory.allocator;
        assert_ok(ges_program_read(file.data, file.length, &options, &program, NULL));
        memory.fail_at = memory.allocations + ++failures;
        ges_status status = load_and_leave(&self, program);
        assert_int_equal(status, memory.failed ? GES_ERROR_MEMORY : GES_OK);
        assert_ok(load_and_leave(&self, program));
        ges_program_release(program);
        assert_int_equal(memory.live_bytes + self.memory.live_bytes, 0);
    } while (memory.failed);
    assert_true(failures > 2);
    ges_buffer_release(&file);
}

/// A fold that copied its accumulator each time would need hundreds of times the work allowed here.
static void folding_a_list_or_text_is_linear(void **state) {
    (void)state;
    static const char SOURCE[] = "function push(_ all, _ item) be all + item\n"
                                 "on Main(args) {\n"
                                 "  let items be :Range(1, 5000)\n"
                                 "  let a be items[:fold all be [], i => all + i]\n"
                                 "  let b be items[:fold all be [], i => all | [i]]\n"
                                 "  let c be items[:fold all be [], i => push(all, i) when i mod 2 = 0 otherwise all]\n"
                                 "  let d be items[:fold all be 'x', i => all + i + ', ']\n"
                                 "  emit Done(a[:count], b[:count], c[:count], d[:count])\n"
                                 "}\n";
    ges_program *program = compile_or_exit(SOURCE);
    for (int stepper = 0; stepper < 2; stepper++) {
        ges_limits limits = ges_default_limits();
        limits.max_handler_work = 200000;
        limits.max_execution_steps = 0;
        ges_host_config config = {.struct_size = sizeof config, .plain_stepper = stepper, .limits = &limits};
        ges_host *host;
        ges_signature *main_signature;
        ges_run_result result = GES_INIT(ges_run_result);
        assert_ok(ges_host_create(&config, &host));
        assert_ok(ges_host_load(host, program, 0, NULL, NULL));
        assert_ok(ges_host_start(host, NULL));
        assert_ok(ges_signature_parse(NULL, "Main(args)", &main_signature));
        assert_ok(ges_host_call(host, main_signature, (ges_value[]){ges_nothing()}, 1, &result));
        assert_int_equal(result.state, GES_RUN_COMPLETED);
        assert_int_equal(result.emitted_messages, 1);
        ges_signature_release(main_signature);
        assert_ok(ges_host_destroy(host));
    }
    ges_program_release(program);
}

/// Each round fills a third of the limit with lists of a new size class, far more than the pools may hold in all.
static void the_pools_give_back_what_other_sizes_left_unused(void **state) {
    (void)state;
    enum {
        MEBIBYTE = 1 << 20
    };
    rig self;
    ges_signature *fill;
    ges_limits limits = ges_default_limits();
    limits.max_memory_bytes = MEBIBYTE;
    configure(&self, false);
    self.config.limits = &limits;
    ges_program *program = compile_or_exit("on Fill(size) { emit Made(:Range(1, 24000 div (size + 1))[:select n => "
                                           ":Range(n, n + size - 1) as :List]) }");
    assert_ok(ges_host_create(&self.config, &self.host));
    assert_ok(ges_host_load(self.host, program, 0, NULL, NULL));
    assert_ok(ges_host_start(self.host, NULL));
    assert_ok(ges_signature_parse(NULL, "Fill(size)", &fill));
    for (int64_t size = 2; size < 3000; size += 1 + size / 4) {
        ges_run_result result = GES_INIT(ges_run_result);
        assert_ok(ges_host_call(self.host, fill, (ges_value[]){ges_integer(size)}, 1, &result));
        assert_int_equal(result.state, GES_RUN_COMPLETED);
    }
    assert_in_range(self.memory.peak_bytes, 3 * MEBIBYTE, 4 * MEBIBYTE + MEBIBYTE / 4);
    ges_signature_release(fill);
    ges_program_release(program);
    assert_ok(ges_host_destroy(self.host));
    assert_int_equal(self.memory.live_bytes, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_workloads_allocate_nothing_once_warm),
        cmocka_unit_test(random_scopes_and_delayed_sends_allocate_nothing_once_warm),
        cmocka_unit_test(the_entity_frame_allocates_nothing_once_warm),
        cmocka_unit_test(memory_stays_flat_over_ten_million_messages),
        cmocka_unit_test(an_idle_host_with_a_small_program_fits_32_kib),
        cmocka_unit_test(a_later_host_analyses_nothing),
        cmocka_unit_test(a_later_host_counts_the_same_bytes_as_the_first),
        cmocka_unit_test(a_load_can_be_repeated_after_the_programs_allocator_fails),
        cmocka_unit_test(folding_a_list_or_text_is_linear),
        cmocka_unit_test(the_pools_give_back_what_other_sizes_left_unused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
