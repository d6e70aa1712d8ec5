// Under the default limits a game loses nothing in silence, and nothing keeps a host busy for ever.
#include <stdio.h>

#include "support/world.h"

enum {
    FRAME_BUDGET = 100000,
    SECOND = 1000000
};

static ges_status count_message(void *count, ges_context *context, const ges_message *message) {
    (void)context;
    (void)message;
    ++*(int *)count;
    return GES_OK;
}

static ges_run_state run_frame(world *w, int64_t budget) {
    assert_ok(ges_host_execute_frame(w->host, budget, &w->result));
    return w->result.state;
}

static void a_frame_answers_thousands_of_events(void **state) {
    (void)state;
    world w;
    int answers = 0;
    world_open(&w, "on Move(id) { emit Moved(id) }");
    assert_ok(ges_host_on(w.host, "Moved", count_message, &answers));
    for (int frame = 1; frame <= 3; frame++) {
        for (int index = 0; index < 5000; index++) {
            assert_true(world_send(&w, "Move(id)"));
        }
        assert_int_equal(run_frame(&w, FRAME_BUDGET), GES_RUN_COMPLETED);
        assert_int_equal(answers, frame * 5000);
    }
    world_close(&w);
}

/// Gives the number of messages that an exchange from `Ping(_)` lasted.
static uint64_t play_endless(const char *source, int64_t budget, const char *handler) {
    world w;
    world_prepare(&w);
    w.limits.max_cascade_messages = 5000;
    w.observer.limit_reached = NULL;
    w.config.sink = NULL;
    world_start(&w, source);
    world_load(&w, "on Other { emit Step } on Step { emit Out('served') }", 0, NULL);
    world_send(&w, "Ping(_)");
    uint64_t messages = 0;
    bool is_reported = false;
    do {
        run_frame(&w, budget);
        messages += w.result.processed_messages;
        if (w.result.limit != NULL) {
            assert_string_equal(w.result.limit->name, "MaxCascadeMessages");
            assert_string_equal(w.result.limit->diagnostic->handler_name, handler);
            assert_int_equal(w.result.limit->diagnostic->location->line, 1);
            is_reported = true;
        }
    } while (!ges_host_is_idle(w.host));
    assert_true(is_reported);
    world_send(&w, "Other()");
    assert_int_equal(world_run(&w), GES_RUN_COMPLETED);
    assert_log(&w, "served");
    world_close(&w);
    return messages;
}

static void an_endless_exchange_ends_and_names_its_handler(void **state) {
    (void)state;
    static const int64_t BUDGETS[] = {7, FRAME_BUDGET, INT64_MAX};
    for (size_t index = 0; index < 3; index++) {
        int64_t budget = BUDGETS[index];
        assert_int_equal(play_endless("on Ping(_ n) { emit Pong } on Pong { emit Ping(1) }", budget, "Ping(_)"), 5001);
        assert_int_equal(play_endless("on Ping(_ n) { emit Ping(n); publish Ping(n) }", budget, "Ping(_)"), 5001);
        // Long handlers use the cascade up sooner, be it by instructions or by work.
        assert_in_range(play_endless("on Ping(_ n) { for i from 1 to 9000 {}; emit Ping(n) }", budget, "Ping(_)"), 25,
                        100);
    }
    assert_in_range(play_endless("on Ping(_ n) { emit Ping((:Range(n, 9000) as :List)[1]) }", FRAME_BUDGET, "Ping(_)"),
                    25, 150);
}

static ges_status echo(void *count, ges_context *context, const ges_message *message) {
    ++*(int *)count;
    return ges_context_emit(context, message, NULL);
}

static void an_endless_exchange_of_native_handlers_ends_too(void **state) {
    (void)state;
    world w;
    int count = 0;
    world_prepare(&w);
    w.limits.max_cascade_messages = 100;
    world_start(&w, NULL);
    assert_ok(ges_host_on(w.host, "Echo", echo, &count));
    world_send(&w, "Echo()");
    world_run(&w);
    assert_int_equal(count, 101);
    assert_string_equal(w.result.limit->diagnostic->handler_name, "Echo(*)");
    world_close(&w);
}

static void a_backlog_or_a_timer_loop_is_no_endless_exchange(void **state) {
    (void)state;
    world w;
    int count = 0;
    world_prepare(&w);
    w.limits.max_cascade_messages = 3;
    world_start(&w, "on Go { emit Step } on Step { emit Done } on Tick { emit Go; emit after 1s Tick }");
    assert_ok(ges_host_on(w.host, "Done", count_message, &count));
    for (int index = 0; index < 100; index++) {
        world_send(&w, "Go()");
    }
    world_send(&w, "Tick()");
    for (int index = 0; index < 100; index++) {
        assert_int_equal(world_wait(&w, SECOND), GES_RUN_WAITING);
    }
    assert_int_equal(count, 200);
    world_close(&w);
}

static void a_handler_at_its_limit_ends_alone(void **state) {
    (void)state;
    world w;
    world_prepare(&w);
    w.limits.max_execution_steps = 100;
    world_start(&w, "on Go { for i from 1 to 1000 {} } on Go { emit Out(1) } on Fail { :test.fail() }");
    world_send(&w, "Go()");
    world_send(&w, "Go()");
    assert_int_equal(run_frame(&w, FRAME_BUDGET), GES_RUN_LIMIT_REACHED);
    assert_log(&w, "^MaxExecutionSteps ^MaxExecutionSteps 1 1");
    // A result holds both an error and a limit, whichever comes first.
    world_send(&w, "Fail()");
    world_send(&w, "Go()");
    assert_int_equal(run_frame(&w, FRAME_BUDGET), GES_RUN_ERROR);
    assert_string_equal(w.result.diagnostic->code, "test.failed");
    assert_string_equal(w.result.limit->name, "MaxExecutionSteps");
    assert_int_equal(run_frame(&w, FRAME_BUDGET), GES_RUN_COMPLETED);
    assert_null(w.result.limit);
    world_close(&w);
}

static const char LARGE[] = "on Range { emit Out(:List[:select i from 1 to 50000 => i][:count]) }\n"
                            "on Roll { emit Out((roll dice 2000d6)[:count]) }";

static void large_ranges_and_rolls_give_the_right_answer(void **state) {
    (void)state;
    world w;
    world_open(&w, LARGE);
    world_send(&w, "Range()");
    world_send(&w, "Roll()");
    assert_int_equal(world_run(&w), GES_RUN_COMPLETED);
    assert_log(&w, "50000 2000");
    world_close(&w);
}

static void a_limit_that_ends_no_handler_is_in_the_result(void **state) {
    (void)state;
    world w;
    world_prepare(&w);
    w.limits.max_range_items = 10;
    w.limits.max_dice_count = 10;
    w.limits.max_queued_messages_per_run = 1;
    w.config.observer = NULL;
    world_create(&w);
    world_load(&w, "on initialization { for i from 1 to 11 {} }", 0, NULL);
    world_load(&w, LARGE, 0, NULL);
    assert_ok(ges_host_start(w.host, &w.result));
    assert_string_equal(w.result.limit->name, "MaxRangeItems");
    world_send(&w, "Range()");
    assert_int_equal(world_run(&w), GES_RUN_LIMIT_REACHED);
    assert_string_equal(w.result.limit->name, "MaxRangeItems");
    world_send(&w, "Roll()");
    assert_int_equal(world_run(&w), GES_RUN_LIMIT_REACHED);
    assert_int_equal(w.result.limit->diagnostic->location->line, 2);
    assert_true(world_send(&w, "Out()"));
    assert_false(world_send(&w, "Out()"));
    assert_int_equal(world_run(&w), GES_RUN_LIMIT_REACHED);
    assert_string_equal(w.result.limit->name, "MaxQueuedMessagesPerRun");
    assert_int_equal(world_run(&w), GES_RUN_COMPLETED);
    world_close(&w);
}

static void a_dropped_send_is_an_error_unless_portable(void **state) {
    (void)state;
    static const char *const SENDS[][2] = {{"emit after n Out(0)", "runtime.invalidDelay"},
                                           {"publish after n * -0.001s Out(0)", "runtime.invalidDelay"},
                                           {"emit after n * 1m Out(0)", "runtime.invalidDelay"},
                                           {"emit after n.missing Out(0)", "runtime.invalidDelay"},
                                           {"emit Out(0) with n", "runtime.invalidTag"}};
    for (size_t index = 0; index < 2 * sizeof SENDS / sizeof *SENDS; index++) {
        bool is_portable = index % 2 != 0;
        char source[200];
        (void)snprintf(source, sizeof source, "on Go(n) {\n%s\nemit Out(1) }", SENDS[index / 2][0]);
        world w;
        world_prepare(&w);
        w.limits = is_portable ? ges_portable_limits() : w.limits;
        w.config.observer = NULL;
        world_start(&w, source);
        world_send(&w, "Go(n)");
        assert_int_equal(world_run(&w), is_portable ? GES_RUN_COMPLETED : GES_RUN_ERROR);
        assert_log(&w, "1");
        if (!is_portable) {
            assert_string_equal(w.result.diagnostic->code, SENDS[index / 2][1]);
            assert_int_equal(w.result.diagnostic->location->line, 2);
        }
        world_close(&w);
    }
}

static void a_delayed_send_is_counted_when_sent_and_published_when_due(void **state) {
    (void)state;
    world w;
    world_open(&w, "on Go { emit after 1s Out(1); publish after 2s Far; emit Out(emit after 1s Nobody()) }");
    world_send(&w, "Go()");
    assert_int_equal(world_run(&w), GES_RUN_WAITING);
    assert_int_equal(w.result.published_messages, 1);
    assert_int_equal(ges_host_pending_messages(w.host), 2);
    assert_log(&w, "true");
    assert_int_equal(world_wait(&w, 2 * SECOND), GES_RUN_COMPLETED);
    assert_int_equal(w.result.published_messages, 0);
    assert_log(&w, ">Far 1");
    world_close(&w);
}

static ges_status forward_whole(void *game, const ges_message *message, bool *accepted) {
    return ges_host_receive(game, message, accepted);
}

static ges_status forward_argument(void *game, const ges_message *message, bool *accepted) {
    ges_signature *show;
    ges_value text = ges_message_argument(message, 0);
    assert_ok(ges_signature_parse(ges_host_heap(game), "Show(_)", &show));
    ges_status status = ges_host_send(game, show, &text, 1, accepted);
    ges_signature_release(show);
    return status;
}

static ges_status forward_kept(void *game, const ges_message *message, bool *accepted) {
    ges_message *kept;
    assert_ok(ges_message_keep(NULL, message, &kept));
    ges_status status = ges_host_receive(game, kept, accepted);
    ges_message_release(kept);
    return status;
}

/// Lets a mod flood a game of 1 MiB, and gives the bytes that the game then uses.
static uint64_t flood_through(ges_status (*forward)(void *, const ges_message *, bool *), const char *send) {
    char source[200];
    (void)snprintf(
        source, sizeof source,
        "on Go { let t be :Range(1, 10)[:fold s be 'abcdefgh', i => s + s]; for i from 1 to 600 %s Show(t) }", send);
    world game;
    world mod;
    world_prepare(&game);
    game.limits.max_memory_bytes = 1 << 20;
    game.config.observer = NULL;
    world_start(&game, "on Show(_ text) {} on Tick { emit after 1s Out(1) }");
    world_prepare(&mod);
    mod.sink = (ges_sink){.struct_size = sizeof mod.sink, .user = game.host, .publish = forward};
    world_start(&mod, source);
    world_send(&mod, "Go()");
    world_run(&mod);
    world_wait(&mod, SECOND);
    uint64_t used = ges_host_memory_used(game.host);
    assert_int_equal(world_run(&game), GES_RUN_LIMIT_REACHED);
    assert_string_equal(game.result.limit->name, "MaxMemoryBytes");
    assert_true(world_send(&game, "Tick()"));
    assert_int_equal(world_run(&game), GES_RUN_WAITING);
    world_close(&mod);
    world_close(&game);
    return used;
}

static void a_mod_cannot_fill_the_game_through_its_sink(void **state) {
    (void)state;
    assert_in_range(flood_through(forward_whole, "publish"), 200000, 1 << 18);
    assert_in_range(flood_through(forward_whole, "publish after 1s"), 200000, 1 << 18);
    assert_in_range(flood_through(forward_argument, "publish"), 200000, 1 << 18);
    // A copy looks like the engine's own, for which there is an eighth more than scripts can fill.
    assert_in_range(flood_through(forward_kept, "publish"), 1 << 20, 9 << 17);
}

static void a_mod_pays_for_the_copies_that_it_causes(void **state) {
    (void)state;
    world game;
    world mod;
    world_open(&game, "on Show(_ text) {}");
    world_prepare(&mod);
    mod.limits.max_handler_work = 20000;
    mod.sink = (ges_sink){.struct_size = sizeof mod.sink, .user = game.host, .publish = forward_whole};
    world_start(&mod, "on Go { let t be :Range(1, 11)[:fold s be 'abcdefgh', i => s + s]\n"
                      "for i from 1 to 600 publish Show(t) }");
    world_send(&mod, "Go()");
    world_run(&mod);
    assert_log(&mod, "^MaxHandlerWork");
    assert_in_range(ges_host_pending_messages(game.host), 10, 20);
    world_close(&mod);
    world_close(&game);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_frame_answers_thousands_of_events),
        cmocka_unit_test(an_endless_exchange_ends_and_names_its_handler),
        cmocka_unit_test(an_endless_exchange_of_native_handlers_ends_too),
        cmocka_unit_test(a_backlog_or_a_timer_loop_is_no_endless_exchange),
        cmocka_unit_test(a_handler_at_its_limit_ends_alone),
        cmocka_unit_test(large_ranges_and_rolls_give_the_right_answer),
        cmocka_unit_test(a_limit_that_ends_no_handler_is_in_the_result),
        cmocka_unit_test(a_dropped_send_is_an_error_unless_portable),
        cmocka_unit_test(a_delayed_send_is_counted_when_sent_and_published_when_due),
        cmocka_unit_test(a_mod_cannot_fill_the_game_through_its_sink),
        cmocka_unit_test(a_mod_pays_for_the_copies_that_it_causes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
