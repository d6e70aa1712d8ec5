// Starting, loading later, unloading and replacing.
#include <stdio.h>

#include "support/world.h"

enum {
    SECOND = 1000000
};

static ges_run_result start_of(const ges_instance *instance) {
    ges_run_result result = GES_INIT(ges_run_result);
    assert_ok(ges_instance_start_result(instance, &result));
    return result;
}

static ges_status replace(ges_instance *instance, const char *source, ges_diagnostic **error) {
    ges_program *program = world_compile(source);
    ges_status status = ges_instance_replace(instance, program, error);
    assert_int_equal(ges_instance_program(instance) == program, status == GES_OK);
    ges_program_release(program);
    return status;
}

static void starts_the_group_before_any_delivery(void **state) {
    (void)state;
    world w;
    ges_instance *first;
    ges_instance *plain;
    world_prepare(&w);
    world_create(&w);
    world_load(&w, "on initialization { publish Kick } on initialization { emit Out(1) }", 0, &first);
    world_load(&w, "on initialization { emit Out(2) }", 9, NULL);
    world_load(&w, "on Kick { emit Out(3) }", 0, &plain);
    assert_false(world_send(&w, "Kick()"));
    assert_int_equal(ges_host_run_to_completion(w.host, NULL), GES_ERROR_STATE);
    assert_int_equal(start_of(plain).state, GES_RUN_PENDING);
    for (int repeat = 0; repeat < 2; repeat++) {
        assert_ok(ges_host_start(w.host, &w.result));
        assert_int_equal(w.result.processed_messages, 2);
        assert_int_equal(w.result.emitted_messages, 2);
    }
    assert_true(ges_host_is_ready(w.host));
    assert_int_equal(start_of(plain).state, GES_RUN_COMPLETED);
    assert_int_equal(start_of(first).emitted_messages, 1);
    assert_int_equal(start_of(first).published_messages, 1);
    assert_in_range(start_of(first).executed_opcodes, 1, w.result.executed_opcodes - 1);
    world_run(&w);
    assert_log(&w, ">Kick 1 2 3");
    ges_instance_release(first);
    ges_instance_release(plain);
    world_close(&w);
}

static void check_failed_group(const char *source, ges_run_state expected, const char *code, const char *log) {
    world w;
    ges_instance *before;
    ges_instance *after;
    world_prepare(&w);
    w.limits.max_queued_messages_per_run = 5;
    world_create(&w);
    world_load(&w, "on initialization { publish Leak; emit after 1s Out(1) }", 0, &before);
    world_load(&w, source, 0, NULL);
    world_load(&w, "on initialization { emit Out(2) }", 0, &after);
    for (int repeat = 0; repeat < 2; repeat++) {
        assert_int_equal(ges_host_start(w.host, &w.result), GES_ERROR_START);
        assert_int_equal(w.result.state, expected);
        assert_string_equal(w.result.diagnostic->code, code);
        assert_int_equal(w.result.limit != NULL, expected == GES_RUN_LIMIT_REACHED);
    }
    assert_log(&w, log);
    assert_int_equal(ges_host_pending_messages(w.host), 0);
    assert_false(ges_host_is_ready(w.host) || ges_instance_is_attached(before));
    assert_int_equal(ges_host_load(w.host, ges_instance_program(before), 0, NULL, NULL), GES_ERROR_STATE);
    assert_ok(ges_host_destroy(w.host));
    w.host = NULL;
    assert_int_equal(start_of(before).state, expected);
    assert_string_equal(start_of(after).diagnostic->code, code);
    ges_instance_release(before);
    ges_instance_release(after);
    world_close(&w);
}

static void fails_the_group_together(void **state) {
    (void)state;
    check_failed_group("on initialization { :test.fail() } on initialization { :test.fail() }", GES_RUN_ERROR,
                       "test.failed", "!test.failed");
    check_failed_group("on initialization { for i from 1 to 9 { emit Out(i) } }", GES_RUN_LIMIT_REACHED,
                       GES_CODE_RUNTIME_INITIALIZATION_LIMIT_REACHED, "^MaxQueuedMessagesPerRun");
}

static void discards_what_a_late_failure_sent_and_would_get(void **state) {
    (void)state;
    world w;
    ges_instance *late;
    world_open(&w,
               "on Tick { emit Out('old') } on Arm { emit after 1s Only; emit after 2s Tick; publish after 1s Only }");
    world_send(&w, "Arm()");
    world_load(&w,
               "on initialization { emit Out('leak'); publish Leak; emit after 1s Tick; :test.fail() }\n"
               "on Tick { emit Out('new') } on Only { emit Out('only') }",
               1, &late);
    assert_true(world_send(&w, "Only()"));
    assert_ok(ges_host_execute_frame(w.host, 14, NULL));
    assert_int_equal(start_of(late).state, GES_RUN_PENDING);
    world_send(&w, "Tick()");
    assert_int_equal(world_run(&w), GES_RUN_ERROR);
    assert_log(&w, "!test.failed old");
    assert_int_equal(ges_host_pending_messages(w.host), 2);
    assert_int_equal(world_wait(&w, 2 * SECOND), GES_RUN_COMPLETED);
    assert_log(&w, ">Only old");
    assert_string_equal(start_of(late).diagnostic->handler_name, "initialization()");
    assert_false(ges_instance_is_attached(late));
    ges_instance_release(late);
    world_close(&w);
}

static ges_status load_and_detach(world *w, ges_context *context) {
    (void)context;
    world_load(w, "on initialization { publish Born } on Go { emit Out('new') }", 0, NULL);
    assert_true(ges_instance_detach(w->subject));
    return GES_OK;
}

static void loads_and_detaches_from_a_native_handler(void **state) {
    (void)state;
    world w;
    ges_instance *old;
    world_open(&w, NULL);
    assert_ok(ges_host_on(w.host, "Go", world_run_hook, &w));
    world_load(&w, "on Go { emit Out('old') }", 0, &old);
    w.hook = load_and_detach;
    w.subject = old;
    world_send(&w, "Go()");
    world_run(&w);
    assert_log(&w, ">Born old");
    assert_false(ges_instance_detach(old));
    ges_instance_release(old);
    world_close(&w);
}

static void refuses_a_load_that_cannot_link_or_queue(void **state) {
    (void)state;
    const char *sources[] = {"on Go { :no.such() }", "module late on initialization { } on Go { }"};
    const char *codes[] = {GES_CODE_LINK_MISSING_EXTENSION, GES_CODE_LINK_INITIALIZATION_QUEUE_FULL};
    world w;
    world_prepare(&w);
    w.limits.max_queued_messages_per_run = 1;
    world_start(&w, NULL);
    world_send(&w, "Out(_)");
    for (size_t index = 0; index < 2; index++) {
        ges_program *program = world_compile(sources[index]);
        ges_instance *instance;
        ges_diagnostic *error;
        assert_int_equal(ges_host_load(w.host, program, 0, &instance, &error), GES_ERROR_LINK);
        assert_null(instance);
        assert_string_equal(error->code, codes[index]);
        ges_diagnostic_release(error);
        ges_program_release(program);
    }
    world_run(&w);
    assert_false(world_send(&w, "Go()"));
    assert_log(&w, "1");
    world_close(&w);
}

static void note_completion(void *w, const ges_message *message, const char *signature_id) {
    (void)message;
    world_note(w, signature_id);
}

static void unloads_in_the_middle_of_a_message(void **state) {
    (void)state;
    const char *sources[] = {"on Go { publish A } on Tick { publish TickA }",
                             "on Go { random with 1 { emit after 1s Tick; publish B; publish C } }",
                             "on Go as m { publish D } on Go { publish E }"};
    const char *logs[] = {">A Go() >B >C Go() >D Go(*) >E Go()", ">A Go() >B Go() >D Go(*) >E Go()",
                          ">A Go() >B >C Go() >TickA Tick()"};
    for (size_t victim = 0; victim < 3; victim++) {
        world w;
        ges_instance *instances[3];
        world_prepare(&w);
        w.observer.dispatch_completed = note_completion;
        world_start(&w, NULL);
        for (size_t index = 0; index < 3; index++) {
            world_load(&w, sources[index], 0, &instances[index]);
        }
        world_send(&w, "Go()");
        while (w.log.length < sizeof ">A Go() >B" - 1) {
            assert_ok(ges_host_execute_frame(w.host, 1, NULL));
        }
        assert_ok(ges_instance_unload(instances[victim]));
        assert_ok(ges_instance_unload(instances[victim]));
        assert_int_equal(ges_host_is_in_handler(w.host), victim != 1);
        assert_int_equal(world_wait(&w, SECOND), GES_RUN_COMPLETED);
        assert_log(&w, logs[victim]);
        for (size_t index = 0; index < 3; index++) {
            ges_instance_release(instances[index]);
        }
        world_close(&w);
    }
}

static void unloads_before_or_during_initialization(void **state) {
    (void)state;
    for (int64_t budget = 0; budget < 5; budget += 4) {
        world w;
        ges_instance *late;
        world_open(&w, NULL);
        uint64_t before = ges_host_memory_used(w.host);
        world_load(&w, "on initialization { publish Leak; emit Out; for i from 1 to 9 { emit Out(i) } }", 0, &late);
        assert_true(budget == 0 || ges_host_execute_frame(w.host, budget, NULL) == GES_OK);
        assert_ok(ges_instance_unload(late));
        assert_true(ges_host_is_idle(w.host) && ges_host_idle_duration(w.host, NULL));
        assert_string_equal(start_of(late).diagnostic->code, GES_CODE_RUNTIME_INITIALIZATION_CANCELLED);
        assert_int_equal(ges_host_memory_used(w.host), before);
        world_load(&w, "on initialization { publish Fine }", 0, NULL);
        world_run(&w);
        assert_log(&w, ">Fine");
        ges_instance_release(late);
        world_close(&w);
    }
}

static void keeps_the_other_timers_in_order_after_an_unload(void **state) {
    (void)state;
    world w;
    ges_instance *noisy;
    world_open(&w,
               "on Go { for i in [8, 2, 6, 4, 9, 1, 7, 3, 5] { emit after i * 1s Noise; emit after i * 2s Out(i) } }");
    world_load(&w, "on Noise { emit Out('noise') }", 0, &noisy);
    world_send(&w, "Go()");
    world_run(&w);
    assert_ok(ges_instance_unload(noisy));
    world_wait(&w, 20 * SECOND);
    assert_log(&w, "1 2 3 4 5 6 7 8 9");
    ges_instance_release(noisy);
    world_close(&w);
}

static void ten_reloads_leave_one_timer_and_flat_memory(void **state) {
    (void)state;
    const char *format = "on initialization { emit after 1s Tick } on Tick { emit Out(%d); emit after 1s Tick }";
    char text[128];
    world w;
    ges_instance *instance;
    world_open(&w, NULL);
    snprintf(text, sizeof text, format, 0);
    world_load(&w, text, 0, &instance);
    world_run(&w);
    size_t settled = 0;
    for (int version = 1; version <= 10; version++) {
        world_wait(&w, SECOND / 2);
        snprintf(text, sizeof text, format, version);
        assert_ok(replace(instance, text, NULL));
        assert_int_equal(ges_host_pending_messages(w.host), 1);
        world_wait(&w, SECOND);
        world_wait(&w, SECOND);
        snprintf(text, sizeof text, "%d %d", version, version);
        assert_log(&w, text);
        settled = version <= 2 ? w.memory.live_bytes : settled;
        assert_int_equal(w.memory.live_bytes, settled);
    }
    ges_instance_release(instance);
    world_close(&w);
}

static void replaces_in_the_same_place_of_the_order(void **state) {
    (void)state;
    world w;
    ges_instance *middle;
    world_open(&w, "on Go { publish First }");
    world_load(&w, "on Go { publish Old }", 0, &middle);
    world_load(&w, "on Go { publish Last }", 0, NULL);
    world_send(&w, "Go()");
    assert_ok(replace(middle, "on initialization { publish Hello; emit Go } on Go { publish New }", NULL));
    assert_int_equal(start_of(middle).published_messages, 1);
    world_run(&w);
    assert_log(&w, ">Hello >First >New >Last >First >New >Last");
    assert_ok(replace(middle, "on Go { publish Newer }", NULL));
    world_send(&w, "Go()");
    assert_ok(ges_host_execute_frame(w.host, 1, NULL));
    assert_int_equal(replace(middle, "on Go { }", NULL), GES_ERROR_STATE);
    world_run(&w);
    assert_log(&w, ">First >Newer >Last");
    assert_true(ges_instance_detach(middle));
    assert_int_equal(replace(middle, "on Go { }", NULL), GES_ERROR_STATE);
    ges_instance_release(middle);
    world_close(&w);
}

static void keeps_the_old_program_if_the_new_one_fails(void **state) {
    (void)state;
    const char *sources[] = {
        "on Tick { :no.such() }",
        "on initialization { emit Out(random 1 to 9); publish Leak; emit after 1s Tick; :test.fail() } on Tick { }",
        "on initialization { for i from 1 to 9000 { for j from 1 to 9000 { emit Tick } } } on Tick { }"};
    const char *codes[] = {GES_CODE_LINK_MISSING_EXTENSION, "test.failed",
                           GES_CODE_RUNTIME_INITIALIZATION_LIMIT_REACHED};
    world w;
    ges_instance *instance;
    uint64_t before;
    uint64_t after;
    world_open(&w, NULL);
    world_load(&w, "on initialization { emit after 1s Tick } on Tick { emit Out('old') }", 0, &instance);
    world_run(&w);
    assert_ok(ges_host_state_hash(w.host, NULL, &before));
    for (size_t index = 0; index < 3; index++) {
        ges_diagnostic *error;
        assert_int_equal(replace(instance, sources[index], &error), index == 0 ? GES_ERROR_LINK : GES_ERROR_START);
        assert_string_equal(error->code, codes[index]);
        ges_diagnostic_release(error);
        assert_ok(ges_host_state_hash(w.host, NULL, &after));
        assert_int_equal(after, before);
    }
    world_send(&w, "Tick()");
    world_wait(&w, SECOND);
    assert_log(&w, "!test.failed ^MaxExecutionSteps old old");
    ges_instance_release(instance);
    world_close(&w);
}

static void *count_load(void *counts, const ges_program *program) {
    assert_non_null(program);
    return (int *)counts + ++*(int *)counts;
}

static void count_instruction(void *count, uint32_t address) {
    (void)address;
    ++*(int *)count;
}

static void gives_each_load_its_own_collector(void **state) {
    (void)state;
    int counts[3] = {0, 0, 0};
    const ges_profiler profiler = {.struct_size = sizeof profiler,
                                   .user = counts,
                                   .program_loaded = count_load,
                                   .instruction_starting = count_instruction};
    world w;
    world_prepare(&w);
    w.config.profiler = &profiler;
    world_start(&w, "on A { }");
    world_load(&w, "on B { emit Out(1) }", 0, NULL);
    world_send(&w, "B()");
    world_run(&w);
    assert_int_equal(counts[0], 2);
    assert_int_equal(counts[1], 0);
    assert_int_equal(counts[2], w.result.executed_opcodes);
    world_close(&w);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(starts_the_group_before_any_delivery),
        cmocka_unit_test(fails_the_group_together),
        cmocka_unit_test(discards_what_a_late_failure_sent_and_would_get),
        cmocka_unit_test(loads_and_detaches_from_a_native_handler),
        cmocka_unit_test(refuses_a_load_that_cannot_link_or_queue),
        cmocka_unit_test(unloads_in_the_middle_of_a_message),
        cmocka_unit_test(unloads_before_or_during_initialization),
        cmocka_unit_test(keeps_the_other_timers_in_order_after_an_unload),
        cmocka_unit_test(ten_reloads_leave_one_timer_and_flat_memory),
        cmocka_unit_test(replaces_in_the_same_place_of_the_order),
        cmocka_unit_test(keeps_the_old_program_if_the_new_one_fails),
        cmocka_unit_test(gives_each_load_its_own_collector),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
