// Faults, limits, floods and what a host takes from its allocator.
#include <string.h>

#include "support/world.h"

enum {
    SECOND = 1000000
};

static void locates_a_fault_and_its_callers(void **state) {
    (void)state;
    world w;
    world_open(&w, "module game\n"
                   "function inner(_ x) be :test.fail()\n"
                   "function outer(_ x) be inner(x) + 1\n"
                   "on Go(n) { emit Out(outer(n)) }\n"
                   "on Go(n) { :test.fail() }\n"
                   "on Go(n) { emit Out(n) }");
    world_send(&w, "Go(n)");
    assert_int_equal(world_run(&w), GES_RUN_ERROR);
    assert_log(&w, "!test.failed !test.failed 1");
    const ges_diagnostic *error = w.result.diagnostic;
    assert_string_equal(error->program_name, "game");
    assert_string_equal(error->handler_name, "Go(n)");
    uint32_t line = 2;
    for (const ges_location *location = error->location; location != NULL; location = location->caller) {
        assert_string_equal(location->source_name, "test.ges");
        assert_int_equal(location->line, line++);
    }
    assert_int_equal(line, 5);
    assert_int_equal(world_run(&w), GES_RUN_COMPLETED);
    assert_null(w.result.diagnostic);
    world_close(&w);
}

static void a_portable_pump_stops_at_a_limit_and_goes_on_later(void **state) {
    (void)state;
    world w;
    world_prepare(&w);
    w.limits = ges_portable_limits();
    w.limits.max_loop_iterations = 2;
    world_start(&w, "on Go {\n for i from 1 to 3 { publish Step }\n}\n"
                    "on Go { for i from 1 to 20000 { }; publish Second }");
    world_send(&w, "Go()");
    assert_int_equal(world_run(&w), GES_RUN_LIMIT_REACHED);
    assert_string_equal(w.result.limit->name, "MaxLoopIterations");
    assert_int_equal(w.result.limit->limit, 2);
    assert_int_equal(w.result.limit->diagnostic->location->line, 2);
    assert_null(w.result.diagnostic);
    assert_log(&w, ">Step >Step ^MaxLoopIterations");
    assert_int_equal(world_run(&w), GES_RUN_COMPLETED);
    assert_string_equal(w.result.limit->name, "MaxRangeItems");
    assert_log(&w, "^MaxRangeItems >Second");
    world_close(&w);
}

static void carries_the_work_limit_across_pauses(void **state) {
    (void)state;
    uint64_t executed[2] = {0, 0};
    for (size_t paused = 0; paused < 2; paused++) {
        world w;
        world_prepare(&w);
        w.limits.max_handler_work = 20000;
        world_start(&w, "on Go { for i from 1 to 900 { emit Lost((from 1 to 500 + i) as :List) } }");
        world_send(&w, "Go()");
        do {
            assert_ok(ges_host_execute_frame(w.host, paused != 0 ? 3 : INT64_MAX, &w.result));
            executed[paused] += w.result.executed_opcodes;
        } while (w.result.state == GES_RUN_PAUSED);
        assert_log(&w, "^MaxHandlerWork");
        world_close(&w);
    }
    assert_int_equal(executed[0], executed[1]);
}

static void a_full_queue_stops_only_sends_with_a_result(void **state) {
    (void)state;
    world w;
    world_prepare(&w);
    w.limits.max_queued_messages_per_run = 1;
    world_start(&w, "on Plain { emit Out(1); emit Out(2); publish Out(3); publish Alive }\n"
                    "on Asked { emit Out(1); if publish Out(2) { }; publish Alive }\n"
                    "on Later { emit Out(1); emit after 1s Out(2); publish Alive }");
    assert_true(world_send(&w, "Plain()"));
    assert_false(world_send(&w, "Plain()"));
    assert_log(&w, "^MaxQueuedMessagesPerRun");
    assert_int_equal(world_run(&w), GES_RUN_LIMIT_REACHED);
    assert_log(&w, "^MaxQueuedMessagesPerRun ^MaxQueuedMessagesPerRun >Out >Alive 1");
    for (size_t index = 0; index < 2; index++) {
        world_send(&w, index == 0 ? "Asked()" : "Later()");
        assert_int_equal(world_run(&w), GES_RUN_LIMIT_REACHED);
        world_run(&w);
        assert_log(&w, "^MaxQueuedMessagesPerRun 1");
    }
    world_close(&w);
}

static void check_flood(const char *flood) {
    enum {
        LIMIT = 256 * 1024
    };
    world w;
    world_prepare(&w);
    w.limits.max_memory_bytes = LIMIT;
    w.limits.max_processed_events_per_run = 64;
    w.limits.portable_reports = true;
    w.observer.limit_reached = NULL;
    world_start(&w, flood);
    world_load(&w, "on Ordinary(a, b) { if [a, b, 'n' + a][:count] = 3 { publish Served } }", 0, NULL);
    world_send(&w, "Work(value)");
    do {
        assert_int_equal(world_run(&w), GES_RUN_LIMIT_REACHED);
    } while (strcmp(w.result.limit->name, "MaxMemoryBytes") != 0);
    for (int pump = 0; pump < 20; pump++) {
        world_run(&w);
    }
    assert_true(world_send(&w, "Ordinary(a, b)"));
    for (int pump = 0; pump < LIMIT && w.log.length == 0; pump++) {
        world_run(&w);
    }
    assert_log(&w, ">Served");
    assert_in_range(w.memory.peak_bytes, LIMIT / 2, 3 * LIMIT);
    world_close(&w);
}

static void serves_an_ordinary_message_after_a_flood(void **state) {
    (void)state;
    check_flood("on Work(value) { for i from 1 to 50 { emit Work(value: i) } }");
    check_flood("on Work(value) { for i from 1 to 50 { emit Work(value: i); emit after 3600s Work(value: i) } }");
    check_flood("on Work(value) { let m be Work(value: 1); for i from 1 to 50 { emit m } }");
}

static void charges_for_staged_publications_and_tag_filters(void **state) {
    (void)state;
    world w;
    world_prepare(&w);
    w.limits.max_memory_bytes = 64 * 1024;
    w.limits.max_handler_work = 1000;
    world_start(&w, "on Hit matching #a, #b, #c, #d { }\n"
                    "on Go { let m be :Message(Hit() with #w, #x); for i from 1 to 200 { emit m } }");
    world_send(&w, "Go()");
    world_run(&w);
    world_load(&w, "on initialization { let m be Note(n: 1); for i from 1 to 9000 { publish m } }", 0, NULL);
    world_run(&w);
    assert_log(&w, "^MaxHandlerWork ^MaxMemoryBytes");
    world_close(&w);
}

static void ignore_dispatch(void *user, const ges_message *message, const char *signature_id) {
    (void)user;
    (void)message;
    (void)signature_id;
}

static void a_warm_host_never_calls_its_allocator(void **state) {
    (void)state;
    world w;
    world_prepare(&w);
    w.observer.dispatch_started = ignore_dispatch;
    w.limits.max_processed_events_per_run = 3;
    world_start(
        &w, "on Go(a, b) { random with a as :Number { emit after 1s Hit(v: :Vector(a, b, random 1 to 6)) with #x } }\n"
            "on Hit(v) matching #x { publish Seen('at ' + v.x); emit Named(v, [v]); emit Lost; emit Named }\n"
            "on Named as m { } on undeliverable as m { }");
    size_t allocations = 0;
    uint64_t hash;
    for (int frame = 0; frame < 200; frame++) {
        allocations = frame <= 5 ? w.memory.allocations : allocations;
        world_send(&w, "Go(a, b)");
        world_send(&w, "Named(other)");
        do {
            assert_ok(ges_host_execute_frame(w.host, frame % 2 == 0 ? 4 : 1000, &w.result));
        } while (w.result.state != GES_RUN_WAITING);
        assert_ok(ges_host_state_hash(w.host, NULL, &hash));
        assert_ok(ges_host_advance_clock(w.host, SECOND));
    }
    assert_non_null(strstr(w.log.data, "^MaxProcessedEventsPerRun"));
    assert_int_equal(w.memory.allocations, allocations);
    assert_in_range(w.memory.live_bytes, 1, 32 * 1024);
    world_close(&w);
}

/// Repeats a call that failed for lack of memory, which must then work as if for the first time.
#define RETRY(call)                                              \
    do {                                                         \
        ges_status status = (call);                              \
        assert_ok(status == GES_ERROR_MEMORY ? (call) : status); \
    } while (0)

static ges_status ignore(void *user, ges_context *context, const ges_message *message) {
    (void)user;
    (void)context;
    (void)message;
    return GES_OK;
}

static void register_and_send(world *w, const ges_program *program, const ges_message *message) {
    ges_handler handler = {.struct_size = sizeof handler,
                           .signature = "Go(text)",
                           .handle = ignore,
                           .required_tags = (const char *const[]){"a", "b"},
                           .required_tag_count = 2};
    const ges_signature *signature = ges_message_signature(message);
    ges_instance *instance;
    RETRY(ges_host_subscribe(w->host, &handler, NULL));
    for (char name[] = "A"; name[0] <= 'Z'; name[0]++) {
        RETRY(ges_host_on(w->host, name, ignore, NULL));
    }
    RETRY(ges_host_load(w->host, program, 0, &instance, NULL));
    for (int index = 0; index < 10; index++) {
        RETRY(ges_host_receive(w->host, message, NULL));
        RETRY(ges_host_send(w->host, signature, ges_message_arguments(message), 1, NULL));
    }
    assert_int_equal(ges_host_pending_messages(w->host), 21);
    RETRY(ges_host_load(w->host, program, 0, NULL, NULL));
    RETRY(ges_instance_replace(instance, program, NULL));
    assert_int_equal(ges_host_pending_messages(w->host), 22);
    ges_instance_release(instance);
}

static void run_everything(world *w, const ges_message *message) {
    RETRY(ges_host_receive(w->host, message, NULL));
    for (int pump = 0; pump < 8; pump++) {
        ges_status status = ges_host_run_to_completion(w->host, &w->result);
        if (status != GES_OK) {
            assert_int_equal(status, GES_ERROR_MEMORY);
            assert_int_equal(w->result.state, GES_RUN_ERROR);
            assert_non_null(w->result.diagnostic);
        }
        assert_ok(ges_host_advance_clock(w->host, SECOND));
    }
    assert_true(ges_host_is_idle(w->host));
    w->memory.fail_at = 0;
    w->log.length = 0;
    world_send(w, "Out(_)");
    world_run(w);
    assert_log(w, "1");
}

static void survives_each_failed_allocation(void **state) {
    (void)state;
    static const char long_text[3000] = "text";
    ges_program *program = world_compile(
        "on initialization { publish Hello; emit after 1s Out(0) } on Unsent { }\n"
        "on Go(text) { random with 1 { for i from 1 to 20 { emit after 1s Out(:test.blob(i).id, random 1 to 6) } } }\n"
        "on Go(text) { emit Out((text + text)[:count]); :test.fail() }\n"
        "on Go(text) { for i from 1 to 9000 { for j from 1 to 9000 { } } }");
    ges_signature *signature;
    ges_message *message;
    ges_value text;
    assert_ok(ges_signature_parse(NULL, "Go(text)", &signature));
    assert_ok(ges_make_text(NULL, long_text, sizeof long_text, &text));
    assert_ok(ges_message_create(NULL, signature, &text, 1, &message));
    bool failed = true;
    for (size_t attempt = 1; failed; attempt++) {
        world w;
        world_prepare(&w);
        w.limits.max_execution_steps = 1000;
        w.config.random_sequence = (const double[]){1, 2};
        w.config.random_sequence_count = 2;
        w.memory.fail_at = attempt;
        ges_status status = world_try_create(&w);
        if (status == GES_OK) {
            assert_ok(ges_host_start(w.host, NULL));
            register_and_send(&w, program, message);
            run_everything(&w, message);
        }
        assert_true(status == GES_OK || status == GES_ERROR_MEMORY);
        failed = w.memory.failed;
        world_close(&w);
    }
    ges_message_release(message);
    ges_value_release(text);
    ges_signature_release(signature);
    ges_program_release(program);
}

static void explains_a_failed_start_without_memory(void **state) {
    (void)state;
    const char *sources[] = {"on initialization { publish Hello; :test.fail() }",
                             "on initialization { for i from 1 to 3 { publish Hello } }"};
    for (size_t index = 0; index < 2; index++) {
        bool failed = true;
        for (size_t attempt = 1; failed; attempt++) {
            world w;
            world_prepare(&w);
            w.limits.max_loop_iterations = 2;
            world_create(&w);
            world_load(&w, sources[index], 0, NULL);
            world_load(&w, "on Go { }", 0, NULL);
            w.memory.fail_at = w.memory.allocations + attempt;
            ges_status status = ges_host_start(w.host, &w.result);
            bool lacked_memory = strcmp(w.result.diagnostic->code, GES_CODE_RUNTIME_OUT_OF_MEMORY) == 0;
            assert_int_equal(status, lacked_memory ? GES_ERROR_MEMORY : GES_ERROR_START);
            assert_true(w.result.limit == NULL || w.result.limit->diagnostic != NULL);
            failed = w.memory.failed;
            world_close(&w);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(locates_a_fault_and_its_callers),
        cmocka_unit_test(a_portable_pump_stops_at_a_limit_and_goes_on_later),
        cmocka_unit_test(carries_the_work_limit_across_pauses),
        cmocka_unit_test(a_full_queue_stops_only_sends_with_a_result),
        cmocka_unit_test(serves_an_ordinary_message_after_a_flood),
        cmocka_unit_test(charges_for_staged_publications_and_tag_filters),
        cmocka_unit_test(a_warm_host_never_calls_its_allocator),
        cmocka_unit_test(survives_each_failed_allocation),
        cmocka_unit_test(explains_a_failed_start_without_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
