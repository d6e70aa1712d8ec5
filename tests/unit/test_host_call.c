// ges_host_call, and a pump that finds one event, do what a frame does, whether or not they can run it directly.
#include "support/world.h"

static const char SCRIPT[] = "on Add(a, b) { emit Out(a + b); emit Again(a) }\n"
                             "on Again(_ a) { emit Out(a) }\n"
                             "on Quiet(a) { let b be a + 1 }\n"
                             "on Fail(a) { emit Out(:test.fail()) }\n"
                             "on Spin(a) { emit Out(1); for i from 1 to 100 { emit Unheard } }\n"
                             "on Later(a) { emit after 1s Out(a) }\n"
                             "on Hook(a) { emit Out(:test.hook()) }\n"
                             "on Twice(a) { emit Out(1) }\n"
                             "on Twice as message { emit Out(2) }\n"
                             "on Tag(a) { emit Plain(a: 1); emit Plain(a: 2) with #loud; emit Plain(b: 3) }\n"
                             "on Plain(a) { emit Out(a) }\n"
                             "on Plain(a) matching #loud { emit Out(-a) }\n"
                             "on Shy(a) { emit Out(1) }\n"
                             "on Shy(a) without #loud { emit Out(2) }\n"
                             "on Grow(a) { emit Out(:Range(1, 40)[:select i => [i, i]][:count]) }\n"
                             "on Extend(a) { emit Out(:Range(1, 60)[:fold all be a, i => all + i][:count]) }\n";

typedef enum way {
    BY_FRAME,
    BY_PUMP,
    BY_CALL
} way;

static ges_run_result call_with(world *self, const char *text, ges_value first, way how) {
    ges_signature *signature;
    const ges_value arguments[] = {first, ges_integer(4)};
    ges_run_result result = GES_INIT(ges_run_result);
    assert_ok(ges_signature_parse(ges_host_heap(self->host), text, &signature));
    size_t count = ges_signature_count(signature);
    if (how == BY_CALL) {
        assert_ok(ges_host_call(self->host, signature, arguments, count, &result));
    } else {
        assert_ok(ges_host_send(self->host, signature, arguments, count, NULL));
        assert_ok(how == BY_PUMP ? ges_host_run_to_completion(self->host, &result)
                                 : ges_host_execute_frame(self->host, INT64_MAX, &result));
    }
    ges_signature_release(signature);
    return result;
}

static void assert_call(const char *signature, ges_run_state state, uint64_t processed, const char *log) {
    world self;
    world_prepare(&self);
    self.limits.max_loop_iterations = 50;
    world_start(&self, SCRIPT);
    ges_run_result queued = call_with(&self, signature, ges_integer(3), BY_FRAME);
    // Once the route is known, the queue is skipped.
    for (int round = 0; round < 4; round++) {
        (void)world_wait(&self, 1000000);
        self.log.length = 0;
        ges_run_result result = call_with(&self, signature, ges_integer(3), round < 2 ? BY_CALL : BY_PUMP);
        assert_log(&self, log);
        assert_int_equal(result.state, state);
        assert_int_equal(result.processed_messages, processed);
        assert_int_equal(result.state, queued.state);
        assert_int_equal(result.executed_opcodes, queued.executed_opcodes);
        assert_int_equal(result.emitted_messages, queued.emitted_messages);
    }
    world_close(&self);
}

static void a_call_runs_the_handler_and_all_that_follows(void **state) {
    (void)state;
    assert_call("Add(a, b)", GES_RUN_COMPLETED, 4, "7 3");
    assert_call("Quiet(a)", GES_RUN_COMPLETED, 1, "");
    assert_call("Twice(a)", GES_RUN_COMPLETED, 3, "1 2");
    assert_call("Plain(a)", GES_RUN_COMPLETED, 2, "3");
    assert_call("Plain(b)", GES_RUN_COMPLETED, 0, "");
    assert_call("Tag(a)", GES_RUN_COMPLETED, 6, "1 2 -2");
    assert_call("Shy(a)", GES_RUN_COMPLETED, 3, "1 2");
    assert_call("Later(a)", GES_RUN_WAITING, 1, "");
    assert_call("Nobody(a)", GES_RUN_COMPLETED, 0, "");
    assert_call("Fail(a)", GES_RUN_ERROR, 1, "!test.failed");
    assert_call("Spin(a)", GES_RUN_LIMIT_REACHED, 2, "^MaxLoopIterations 1");
}

static void a_call_waits_its_turn_and_takes_any_value(void **state) {
    (void)state;
    world self;
    ges_value text;
    world_open(&self, SCRIPT);
    (void)call_with(&self, "Add(a, b)", ges_integer(3), BY_CALL);
    assert_log(&self, "7 3");
    assert_true(world_send(&self, "Again(_)"));
    (void)call_with(&self, "Add(a, b)", ges_integer(3), BY_CALL);
    assert_log(&self, "1 7 3");
    assert_ok(ges_make_text(NULL, "x", 1, &text));
    (void)call_with(&self, "Add(a, b)", text, BY_CALL);
    assert_log(&self, "x4 x");
    ges_value_release(text);
    world_close(&self);
}

static void a_lone_event_does_not_reach_a_program_that_has_gone(void **state) {
    (void)state;
    world self;
    ges_signature *plain;
    world_open(&self, "");
    ges_instance *instance;
    world_load(&self, SCRIPT, 0, &instance);
    assert_ok(ges_signature_parse(ges_host_heap(self.host), "Again(_)", &plain));
    assert_ok(ges_host_call(self.host, plain, (ges_value[]){ges_integer(1)}, 1, NULL));
    assert_ok(ges_host_send(self.host, plain, (ges_value[]){ges_integer(2)}, 1, NULL));
    assert_ok(ges_instance_unload(instance));
    assert_ok(ges_host_run_to_completion(self.host, NULL));
    assert_log(&self, "1");
    ges_instance_release(instance);
    ges_signature_release(plain);
    world_close(&self);
}

static ges_status call_from_inside(world *self, ges_context *context) {
    ges_host *host = ges_context_host(context);
    world_note(self, ges_host_is_idle(host) ? "idle" : "busy");
    assert_int_equal(ges_host_call(host, self->subject, (ges_value[]){ges_integer(1)}, 1, NULL), GES_ERROR_STATE);
    return GES_OK;
}

static void a_misused_call_is_refused(void **state) {
    (void)state;
    world self;
    ges_signature *quiet;
    world_open(&self, SCRIPT);
    assert_ok(ges_signature_parse(ges_host_heap(self.host), "Quiet(a)", &quiet));
    self.hook = call_from_inside;
    self.subject = quiet;
    for (int round = 0; round < 2; round++) {
        (void)call_with(&self, "Hook(a)", ges_integer(1), BY_CALL);
        assert_log(&self, "busy nothing");
        assert_ok(ges_host_call(self.host, quiet, (ges_value[]){ges_integer(1)}, 1, NULL));
        assert_int_equal(ges_host_call(self.host, quiet, NULL, 1, NULL), GES_ERROR_ARGUMENT);
        assert_int_equal(ges_host_call(self.host, quiet, NULL, 0, NULL), GES_ERROR_ARGUMENT);
        assert_int_equal(ges_host_call(self.host, NULL, NULL, 0, NULL), GES_ERROR_ARGUMENT);
    }
    ges_signature_release(quiet);
    world_close(&self);
}

static void assert_limit_strikes_alike(const char *signature, ges_value argument) {
    int stops = 0;
    int completions = 0;
    world self;
    world_open(&self, SCRIPT);
    int64_t loaded = (int64_t)ges_host_memory_used(self.host);
    world_close(&self);
    for (int64_t limit = loaded; limit < loaded + 7000; limit += 16) {
        world_prepare(&self);
        self.limits.max_memory_bytes = limit;
        world_start(&self, SCRIPT);
        ges_run_result queued = call_with(&self, signature, argument, BY_FRAME);
        ges_run_result direct = call_with(&self, signature, argument, BY_CALL);
        assert_int_equal(direct.executed_opcodes, queued.executed_opcodes);
        assert_int_equal(call_with(&self, signature, argument, BY_PUMP).executed_opcodes, queued.executed_opcodes);
        stops += direct.state == GES_RUN_LIMIT_REACHED;
        completions += direct.state == GES_RUN_COMPLETED;
        world_close(&self);
    }
    assert_true(stops > 0 && completions > 0);
}

static void the_byte_limit_strikes_alike_with_and_without_the_queue(void **state) {
    (void)state;
    const ges_value items[40] = {0};
    ges_value list;
    assert_limit_strikes_alike("Grow(a)", ges_integer(1));
    assert_ok(ges_make_list(NULL, items, 40, &list));
    assert_limit_strikes_alike("Extend(a)", list);
    ges_value_release(list);
}

static void a_signature_that_another_host_knows_reaches_this_one(void **state) {
    (void)state;
    world first;
    world second;
    ges_signature *again;
    world_open(&first, SCRIPT);
    world_open(&second, SCRIPT);
    assert_ok(ges_signature_parse(ges_host_heap(first.host), "Again(_)", &again));
    for (int round = 0; round < 3; round++) {
        assert_ok(ges_host_call(first.host, again, (ges_value[]){ges_integer(1)}, 1, NULL));
        assert_ok(ges_host_send(second.host, again, (ges_value[]){ges_integer(2)}, 1, NULL));
        assert_ok(ges_host_run_to_completion(second.host, NULL));
        assert_ok(ges_host_call(second.host, again, (ges_value[]){ges_integer(3)}, 1, NULL));
        assert_log(&first, "1");
        assert_log(&second, "2 3");
    }
    ges_signature_release(again);
    world_close(&first);
    world_close(&second);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_call_runs_the_handler_and_all_that_follows),
        cmocka_unit_test(a_call_waits_its_turn_and_takes_any_value),
        cmocka_unit_test(a_lone_event_does_not_reach_a_program_that_has_gone),
        cmocka_unit_test(a_misused_call_is_refused),
        cmocka_unit_test(the_byte_limit_strikes_alike_with_and_without_the_queue),
        cmocka_unit_test(a_signature_that_another_host_knows_reaches_this_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
