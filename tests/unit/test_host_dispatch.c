// Who gets a message, in what order and when.
#include <stdio.h>

#include "support/world.h"

enum {
    SECOND = 1000000
};

typedef struct listener {
    world *world;
    const char *word;
    int destroyed;
} listener;

static ges_status listen(void *user, ges_context *context, const ges_message *message) {
    (void)context;
    (void)message;
    world_note(((listener *)user)->world, ((listener *)user)->word);
    return GES_OK;
}

static void count_destruction(void *user) {
    ((listener *)user)->destroyed++;
}

static ges_handler handler_for(listener *self, const char *signature, int32_t priority) {
    return (ges_handler){.struct_size = sizeof(ges_handler),
                         .priority = priority,
                         .signature = signature,
                         .handle = listen,
                         .user = self,
                         .destroy = count_destruction};
}

static void orders_by_priority_then_registration(void **state) {
    (void)state;
    world w;
    world_open(&w, NULL);
    listener listeners[] = {{&w, "exact0", 0}, {&w, "named0", 0}, {&w, "named9", 0},
                            {&w, "exact9", 0}, {&w, "exact5", 0}, {&w, "last", 0}};
    const ges_handler handlers[] = {
        handler_for(&listeners[0], "Hit(a)", 0), handler_for(&listeners[1], "Hit", 0),
        handler_for(&listeners[2], " Hit ", 9),  handler_for(&listeners[3], "Hit( a )", 9),
        handler_for(&listeners[4], "Hit(a)", 5), handler_for(&listeners[5], "Hit(a)", INT32_MIN)};
    for (size_t index = 0; index < 6; index++) {
        assert_ok(ges_host_subscribe(w.host, &handlers[index], NULL));
    }
    world_load(&w, "on Hit(a) { publish A } on Hit as m { publish B } on Hit(a) { publish C }", 5, NULL);
    assert_true(world_send(&w, "Hit(a)"));
    assert_true(world_send(&w, "Hit(b, c)"));
    assert_false(world_send(&w, "Miss()"));
    assert_int_equal(world_run(&w), GES_RUN_COMPLETED);
    assert_log(&w, "named9 exact9 exact5 >A >B >C exact0 named0 last named9 >B named0");
    assert_int_equal(w.result.processed_messages, 2);
    assert_int_equal(w.result.published_messages, 4);
    world_close(&w);
    assert_int_equal(listeners[0].destroyed + listeners[5].destroyed, 2);
}

static void filters_by_tags_and_falls_back(void **state) {
    (void)state;
    world w;
    world_open(&w, "on Hit matching #a without #b { emit Out('a') }\n"
                   "on Both { emit Hit() with #a, #b; emit Hit() with #c, #a }\n"
                   "on undeliverable as m without #quiet { emit Out(m.name) }");
    listener native = {&w, "native", 0};
    ges_handler handler = handler_for(&native, "Hit", 0);
    handler.required_tags = (const char *const[]){"#n"};
    handler.required_tag_count = 1;
    handler.excluded_tags = (const char *const[]){"a"};
    handler.excluded_tag_count = 1;
    assert_ok(ges_host_subscribe(w.host, &handler, NULL));
    assert_true(world_send_tagged(&w, "Hit()", "a"));
    assert_true(world_send_tagged(&w, "Hit()", "n"));
    assert_true(world_send(&w, "Hit()"));
    assert_true(world_send(&w, "Other(x)"));
    assert_false(world_send_tagged(&w, "Hit()", "quiet"));
    assert_true(world_send(&w, "Both()"));
    world_run(&w);
    assert_log(&w, "native a Hit Other Hit a");

    handler = handler_for(&native, "undeliverable", 0);
    assert_ok(ges_host_subscribe(w.host, &handler, NULL));
    assert_true(world_send_tagged(&w, "Hit()", "quiet"));
    world_run(&w);
    assert_log(&w, "native");
    world_close(&w);
}

static void delivers_to_the_recipients_at_the_time_of_sending(void **state) {
    (void)state;
    world w;
    world_open(&w, NULL);
    listener early = {&w, "early", 0};
    listener late = {&w, "late", 0};
    ges_subscription *subscription;
    ges_handler handler = handler_for(&early, "Ping()", 0);
    assert_ok(ges_host_subscribe(w.host, &handler, &subscription));
    world_send(&w, "Ping()");
    assert_true(ges_subscription_unsubscribe(subscription));
    assert_false(ges_subscription_unsubscribe(subscription));
    assert_false(ges_subscription_is_subscribed(subscription));
    assert_false(world_send(&w, "Ping()"));
    handler.user = &late;
    assert_ok(ges_host_subscribe(w.host, &handler, NULL));
    world_send(&w, "Ping()");
    assert_int_equal(early.destroyed, 0);
    world_run(&w);
    assert_log(&w, "early late");
    assert_int_equal(early.destroyed, 1);
    ges_subscription_release(subscription);
    world_close(&w);
}

static void finds_each_of_many_signatures(void **state) {
    (void)state;
    enum {
        COUNT = 1000
    };
    static ges_subscription *subscriptions[COUNT];
    world w;
    world_open(&w, NULL);
    listener shared = {&w, "x", 0};
    char signature[32];
    ges_handler handler = handler_for(&shared, signature, 0);
    for (int index = 0; index < COUNT; index++) {
        snprintf(signature, sizeof signature, "Event%d()", index);
        assert_ok(ges_host_subscribe(w.host, &handler, &subscriptions[index]));
    }
    for (int index = 0; index < COUNT; index++) {
        assert_true(index % 3 == 0 || ges_subscription_unsubscribe(subscriptions[index]));
        ges_subscription_release(subscriptions[index]);
    }
    for (int index = 0; index < COUNT; index++) {
        snprintf(signature, sizeof signature, "Event%d()", index);
        assert_int_equal(world_send(&w, signature), index % 3 == 0);
    }
    world_close(&w);
    assert_int_equal(shared.destroyed, COUNT);
}

static void releases_timers_by_deadline_then_order(void **state) {
    (void)state;
    world w;
    world_open(&w, "on Go { for i in [5, 3, 9, 1, 3, 7, 2] { emit after i * 1s Out(i) }\n"
                   "  emit after 3s Out('tie'); publish after 4s Far; emit after 1s Nobody; emit Out('now') }");
    int64_t delay;
    assert_false(ges_host_next_message_delay(w.host, &delay));
    world_send(&w, "Go()");
    assert_int_equal(world_run(&w), GES_RUN_WAITING);
    assert_log(&w, "now");
    assert_int_equal(ges_host_pending_messages(w.host), 9);
    assert_false(ges_host_is_idle(w.host));
    assert_int_equal(world_wait(&w, SECOND - 1), GES_RUN_WAITING);
    assert_true(ges_host_next_message_delay(w.host, &delay));
    assert_int_equal(delay, 1);
    world_wait(&w, 1);
    assert_log(&w, "1");
    assert_ok(ges_host_advance_clock(w.host, 100 * (int64_t)SECOND));
    assert_true(ges_host_next_message_delay(w.host, &delay));
    assert_int_equal(delay, 0);
    world_send(&w, "Out(_, _)");
    assert_int_equal(world_run(&w), GES_RUN_COMPLETED);
    assert_log(&w, ">Far 1,2 2 3 3 tie 5 7 9");
    world_close(&w);
}

static void refuses_a_deadline_past_the_end_of_time(void **state) {
    (void)state;
    world w;
    world_open(&w, "on Go { emit Out(emit after 2s Go()) }");
    assert_ok(ges_host_advance_clock(w.host, INT64_MAX - SECOND));
    assert_int_equal(ges_host_advance_clock(w.host, SECOND + 1), GES_ERROR_LIMIT);
    world_send(&w, "Go()");
    assert_int_equal(world_run(&w), GES_RUN_ERROR);
    assert_log(&w, "!runtime.invalidDelay false");
    world_close(&w);
}

static int64_t read_time(void *time) {
    return *(int64_t *)time;
}

static void measures_idleness_on_the_engines_clock(void **state) {
    (void)state;
    int64_t time = 100;
    int64_t span;
    const ges_clock clock = {sizeof clock, &time, read_time, NULL};
    world w;
    world_prepare(&w);
    w.config.manual_clock = false;
    w.config.clock = &clock;
    world_start(&w, "on Go { emit after 1s Out(1) }");
    assert_int_equal(ges_host_advance_clock(w.host, 1), GES_ERROR_STATE);
    time += 30;
    world_send(&w, "Nobody()");
    world_run(&w);
    assert_true(ges_host_idle_duration(w.host, &span));
    assert_int_equal(span, 30);
    world_send(&w, "Go()");
    world_run(&w);
    time += SECOND;
    assert_false(ges_host_idle_duration(w.host, &span));
    world_run(&w);
    time += 4;
    assert_true(ges_host_idle_duration(w.host, &span));
    assert_int_equal(span, 4);
    assert_log(&w, "1");
    world_close(&w);
}

static void runs_on_the_systems_clock_and_entropy(void **state) {
    (void)state;
    int64_t span;
    world w;
    world_prepare(&w);
    w.config.lockstep = w.config.manual_clock = w.config.has_seed = false;
    world_start(&w, "on Soon { emit after 0.001s Out(1) } on Never { emit after 100000s Out(2) }");
    assert_true(ges_host_idle_duration(w.host, &span));
    world_send(&w, "Soon()");
    while (world_run(&w) == GES_RUN_WAITING) {
    }
    world_send(&w, "Never()");
    assert_int_equal(world_run(&w), GES_RUN_WAITING);
    assert_true(ges_host_next_message_delay(w.host, &span));
    assert_in_range(span, INT64_C(90000) * SECOND, INT64_C(100000) * SECOND);
    assert_log(&w, "1");
    world_close(&w);
}

static void pauses_and_resumes_a_handler(void **state) {
    (void)state;
    const char *source = "on Go { random with 3 { for i from 1 to 4 { emit Out(i, random 1 to 1000) } } }";
    world whole;
    world w;
    world_open(&whole, source);
    world_open(&w, source);
    world_send(&whole, "Go()");
    world_send(&w, "Go()");
    world_run(&whole);
    uint64_t executed = 0;
    do {
        assert_ok(ges_host_execute_frame(w.host, 1, &w.result));
        assert_int_equal(ges_host_is_in_handler(w.host), w.result.state == GES_RUN_PAUSED);
        executed += w.result.executed_opcodes;
    } while (w.result.state == GES_RUN_PAUSED);
    assert_int_equal(executed, whole.result.executed_opcodes);
    assert_log(&w, whole.log.data);

    world_send(&w, "Go()");
    assert_ok(ges_host_execute_frame(w.host, 5, NULL));
    world_close(&w);
    world_close(&whole);
}

static ges_status ask_for_pause(world *w, ges_context *context) {
    (void)w;
    ges_host_request_pause(ges_context_host(context));
    return GES_OK;
}

static void stops_between_handlers_on_request(void **state) {
    (void)state;
    world w;
    world_open(&w, "on Go { :test.hook(); publish A } on Go { publish B; publish C; emit Next } on Next { publish D }");
    w.hook = ask_for_pause;
    world_send(&w, "Go()");
    assert_int_equal(world_run(&w), GES_RUN_PAUSED);
    assert_false(ges_host_is_in_handler(w.host));
    assert_ok(ges_host_finish_handler(w.host, &w.result));
    assert_log(&w, ">A");
    assert_ok(ges_host_execute_frame(w.host, 2, NULL));
    assert_log(&w, ">B");
    assert_ok(ges_host_finish_handler(w.host, &w.result));
    assert_int_equal(w.result.state, GES_RUN_PAUSED);
    assert_log(&w, ">C");
    assert_int_equal(world_run(&w), GES_RUN_COMPLETED);
    assert_log(&w, ">D");
    world_close(&w);
}

static ges_publish_result publish_named(ges_context *context, const char *signature) {
    ges_signature *parsed;
    ges_message *message;
    ges_publish_result result = GES_INIT(ges_publish_result);
    assert_ok(ges_signature_parse(NULL, signature, &parsed));
    assert_ok(ges_message_create(NULL, parsed, NULL, 0, &message));
    assert_ok(ges_context_publish(context, message, &result));
    ges_message_release(message);
    ges_signature_release(parsed);
    return result;
}

static ges_status publish_three_ways(world *w, ges_context *context) {
    (void)w;
    ges_publish_result result = publish_named(context, "Fine()");
    assert_true(result.outbound_accepted && result.any_accepted && !result.local_accepted);
    result = publish_named(context, "Rejected()");
    assert_true(result.outbound_attempted && !result.outbound_accepted && result.local_accepted && result.any_accepted);
    result = publish_named(context, "Broken()");
    assert_true(result.outbound_attempted && !result.any_accepted);
    return GES_OK;
}

static ges_status publish_while_starting(world *w, ges_context *context) {
    ges_publish_result result = publish_named(context, "Early()");
    assert_true(result.outbound_deferred && result.any_accepted && !result.outbound_attempted);
    world_note(w, "staged");
    return GES_OK;
}

static void publishes_through_the_context(void **state) {
    (void)state;
    world w;
    world_prepare(&w);
    w.hook = publish_while_starting;
    world_start(&w, "on initialization { :test.hook() } on Rejected { emit Out(1) }");
    assert_log(&w, "staged >Early");
    w.hook = publish_three_ways;
    assert_ok(ges_host_on(w.host, "Go()", world_run_hook, &w));
    world_send(&w, "Go()");
    assert_int_equal(world_run(&w), GES_RUN_ERROR);
    assert_log(&w, ">Fine >Rejected >Broken !runtime.publishSinkFailure 1");
    world_close(&w);
}

static void copies_arguments_from_any_heap(void **state) {
    (void)state;
    world w;
    world other;
    world_open(&w, NULL);
    world_open(&other, NULL);
    ges_heap *heaps[] = {NULL, ges_host_heap(w.host), ges_host_heap(other.host)};
    for (size_t index = 0; index < 3; index++) {
        ges_signature *signature;
        ges_value arguments[3] = {ges_integer(1), ges_nothing(), ges_integer(3)};
        assert_ok(ges_signature_parse(heaps[index], "Out(_, _, _)", &signature));
        assert_ok(ges_make_text(heaps[index], "two", 3, &arguments[1]));
        assert_ok(ges_host_send(w.host, signature, arguments, 3, NULL));
        ges_value_release(arguments[1]);
        ges_signature_release(signature);
    }
    world_close(&other);
    world_run(&w);
    assert_log(&w, "1,two,3 1,two,3 1,two,3");
    world_close(&w);
}

static void note_start(void *w, const ges_message *message, const char *signature_id) {
    (void)message;
    world_note(w, signature_id);
}

static void note_end(void *w, const ges_message *message, const char *signature_id) {
    (void)signature_id;
    world_note(w, ges_message_name(message));
}

static void note_emit(void *w, const ges_message *message, bool accepted) {
    (void)message;
    world_note(w, accepted ? "+" : "-");
}

static void note_publish(void *w, const ges_message *message, const ges_publish_result *result) {
    (void)message;
    world_note(w, result->local_accepted ? "++" : "--");
}

static void tells_the_observer_in_order(void **state) {
    (void)state;
    world w;
    world_prepare(&w);
    w.observer.dispatch_started = note_start;
    w.observer.dispatch_completed = note_end;
    w.observer.message_emitted = note_emit;
    w.observer.message_published = note_publish;
    world_start(&w, "on initialization { publish Go(n: 1); emit Lost } on Go as m { emit after 1s Go; :test.fail() }");
    world_run(&w);
    assert_log(&w, "initialization() - initialization >Go ++ Go(*) + !test.failed Go");
    world_close(&w);
}

static void a_call_is_a_send_and_a_pump(void **state) {
    (void)state;
    const char *signatures[] = {"Quiet(n)", "Chain(n)", "Wait(n)", "Fail(n)", "Spin(n)", "Out(_)", "Nobody(n)"};
    world worlds[2];
    for (size_t side = 0; side < 2; side++) {
        world_open(&worlds[side], "on Quiet(n) { publish Seen } on Chain(n) { emit Out(n + 1) }\n"
                                  "on Wait(n) { emit after 1s Out(n) } on Fail(n) { emit Out(n); :test.fail() }\n"
                                  "on Spin(n) { for i from 1 to 9000 { for j from 1 to 9000 { } } }");
    }
    for (size_t turn = 0; turn < 21; turn++) {
        uint64_t hashes[2];
        for (size_t side = 0; side < 2; side++) {
            world *w = &worlds[side];
            ges_signature *signature;
            ges_value argument = ges_integer((int64_t)turn);
            assert_ok(ges_signature_parse(ges_host_heap(w->host), signatures[turn % 7], &signature));
            assert_true(turn < 14 || ges_make_text(NULL, "x", 1, &argument) == GES_OK);
            world_wait(w, SECOND);
            if (side == 0) {
                assert_ok(ges_host_call(w->host, signature, &argument, 1, &w->result));
            } else {
                assert_ok(ges_host_send(w->host, signature, &argument, 1, NULL));
                world_run(w);
            }
            assert_ok(ges_host_state_hash(w->host, NULL, &hashes[side]));
            ges_value_release(argument);
            ges_signature_release(signature);
        }
        assert_int_equal(hashes[0], hashes[1]);
        assert_int_equal(worlds[0].result.state, worlds[1].result.state);
        assert_int_equal(worlds[0].result.executed_opcodes, worlds[1].result.executed_opcodes);
        assert_int_equal(worlds[0].result.processed_messages, worlds[1].result.processed_messages);
    }
    assert_int_equal(ges_host_call(NULL, NULL, NULL, 0, NULL), GES_ERROR_ARGUMENT);
    assert_int_equal(ges_host_call(worlds[0].host, NULL, NULL, 0, NULL), GES_ERROR_ARGUMENT);
    assert_log(&worlds[0], worlds[1].log.data);
    world_close(&worlds[0]);
    world_close(&worlds[1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(orders_by_priority_then_registration),
        cmocka_unit_test(filters_by_tags_and_falls_back),
        cmocka_unit_test(delivers_to_the_recipients_at_the_time_of_sending),
        cmocka_unit_test(finds_each_of_many_signatures),
        cmocka_unit_test(releases_timers_by_deadline_then_order),
        cmocka_unit_test(refuses_a_deadline_past_the_end_of_time),
        cmocka_unit_test(measures_idleness_on_the_engines_clock),
        cmocka_unit_test(runs_on_the_systems_clock_and_entropy),
        cmocka_unit_test(pauses_and_resumes_a_handler),
        cmocka_unit_test(stops_between_handlers_on_request),
        cmocka_unit_test(publishes_through_the_context),
        cmocka_unit_test(copies_arguments_from_any_heap),
        cmocka_unit_test(tells_the_observer_in_order),
        cmocka_unit_test(a_call_is_a_send_and_a_pump),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
