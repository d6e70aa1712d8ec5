// Named timers, send IDs and resets, where a conformance case cannot look: memory, reloads, saves and clocks.
#include <stdio.h>

#include "ges/save.h"
#include "support/world.h"

static void note_timer(void *user, const ges_timer_info *timer) {
    char word[64];
    (void)snprintf(word, sizeof word, "%s@%d/%d", ges_value_text(timer->name).data, (int)(timer->deadline / 1000000),
                   (int)(timer->period / 1000000));
    world_note(user, word);
}

#define assert_timers(self, expected)                                       \
    do {                                                                    \
        assert_ok(ges_host_pending_timers((self)->host, note_timer, self)); \
        assert_log(self, expected);                                         \
    } while (0)

static void run(world *self, const char *signature) {
    assert_true(world_send(self, signature));
    world_run(self);
}

static void keeps_a_timer_for_each_entity_and_allocates_nothing_when_warm(void **state) {
    (void)state;
    world w;
    world_open(&w, "on Arm() { for id from 1 to 20000 { emit after 1s named ('e' + id) Due(id) } }\n"
                   "on Due(_ id) { if cancel ('e' + (id + 1)) and id > 19998 { emit Out(id) } }");
    uint64_t empty = ges_host_memory_used(w.host);
    size_t calls = 0;
    for (int round = 0; round < 2; round++) {
        calls = w.memory.allocations;
        run(&w, "Arm()");
        run(&w, "Arm()");
        assert_int_equal(ges_host_pending_messages(w.host), 20000);
        assert_int_equal(world_wait(&w, 1000000), GES_RUN_COMPLETED);
        assert_int_equal(w.result.processed_messages, 10001);
        assert_log(&w, "19999");
        assert_int_equal(ges_host_memory_used(w.host), empty);
    }
    assert_int_equal(w.memory.allocations, calls);
    world_close(&w);
}

static void a_timer_without_a_delay_ends_with_its_cascade(void **state) {
    (void)state;
    world w;
    world_prepare(&w);
    w.limits.max_cascade_messages = 50;
    world_start(&w, "on Go() { emit after 0s named #again Go() }");
    run(&w, "Go()");
    assert_log(&w, "^MaxCascadeMessages");
    world_close(&w);
}

static int64_t racing_clock(void *now) {
    return *(int64_t *)now += 10;
}

static void a_tiny_period_fires_once_in_a_pump(void **state) {
    (void)state;
    world w;
    int64_t now = 0;
    const ges_clock clock = {sizeof clock, &now, racing_clock, NULL};
    world_prepare(&w);
    w.config.manual_clock = false;
    w.config.clock = &clock;
    world_start(&w, "on initialization { emit every 0.000001s named #a Out(1); emit every 0.000001s named #b Out(2) }");
    for (int pump = 0; pump < 3; pump++) {
        assert_int_equal(world_run(&w), GES_RUN_WAITING);
        assert_log(&w, "1 2");
    }
    world_close(&w);
}

static ges_status replace(ges_instance *instance, const char *source) {
    ges_program *program = world_compile(source);
    ges_status status = ges_instance_replace(instance, program, NULL);
    ges_program_release(program);
    return status;
}

static void names_outlive_a_replacement_and_end_with_their_instance(void **state) {
    (void)state;
    world w;
    ges_instance *instance;
    world_open(&w, NULL);
    world_load(
        &w,
        "on initialization { emit every 1s named #a A(); emit every 2s named #b B(); emit after 3s named #c B() }\n"
        "on A() { emit Out(1) }\non B() { emit Out(2) }",
        0, &instance);
    world_run(&w);
    assert_int_equal(replace(instance, "on initialization { emit every 9s named #a A(); cancel all; :test.fail() }"),
                     GES_ERROR_START);
    w.log.length = 0;
    assert_timers(&w, "a@1/1 b@2/2 c@3/0");
    assert_ok(replace(instance, "on initialization { emit every 5s named #a B() }\non B() { emit Out(7) }\n"
                                "on Stop() { emit Out(cancel #b) }"));
    assert_timers(&w, "b@2/2 c@3/0 a@5/5");
    world_wait(&w, 3000000);
    run(&w, "Stop()");
    assert_log(&w, "7 7 true");
    assert_ok(ges_instance_unload(instance));
    assert_true(ges_host_is_idle(w.host));
    ges_instance_release(instance);
    world_close(&w);
}

static void detaching_ends_only_what_repeats(void **state) {
    (void)state;
    world w;
    ges_instance *instance;
    world_open(&w, NULL);
    world_load(&w, "on initialization { emit every 1s named #a Out(1); publish after 2s named #b Gone() }", 0,
               &instance);
    world_run(&w);
    assert_true(ges_instance_detach(instance));
    ges_instance_release(instance);
    assert_timers(&w, "");
    assert_int_equal(world_wait(&w, 5000000), GES_RUN_COMPLETED);
    assert_log(&w, ">Gone");
    world_close(&w);
}

static ges_status pause_pump(world *self, ges_context *context) {
    (void)context;
    ges_host_request_pause(self->host);
    return GES_OK;
}

static void a_save_holds_timers_wherever_they_are(void **state) {
    (void)state;
    static const char SOURCE[] =
        "on Go() { emit every 1s named #a A(); emit after 1s named #b Out(2); publish every 2s named #c Out(3)\n"
        "emit after 2s named #d Out(4); emit after 2s Out(5); emit after 9s named #e Out(6) }\n"
        "on A() { cancel #b; :test.hook() }\non A as message { emit Out(1) }";
    world worlds[2];
    uint64_t hashes[2];
    ges_buffer save = GES_INIT(ges_buffer);
    world_open(&worlds[0], SOURCE);
    world_open(&worlds[1], SOURCE);
    worlds[0].hook = worlds[1].hook = pause_pump;
    run(&worlds[0], "Go()");
    assert_int_equal(world_wait(&worlds[0], 3000000), GES_RUN_PAUSED);
    assert_log(&worlds[0], ">Out");
    uint64_t used = ges_host_memory_used(worlds[0].host);
    assert_ok(ges_host_save(worlds[0].host, NULL, ges_buffer_write, &save, NULL));
    assert_ok(ges_host_restore(worlds[1].host, save.data, save.length, NULL, NULL));
    for (size_t index = 0; index < 2; index++) {
        world *w = &worlds[index];
        assert_int_equal(ges_host_memory_used(w->host), used);
        assert_ok(ges_host_state_hash(w->host, NULL, &hashes[index]));
        assert_timers(w, "a@1/1 c@2/2 d@2/0 e@9/0");
        world_run(w);
        assert_log(w, "3 4 5 1");
        assert_timers(w, "a@4/1 c@5/2 e@9/0");
        world_close(w);
    }
    assert_int_equal(hashes[0], hashes[1]);
    ges_buffer_release(&save);
}

static void a_reset_drops_a_paused_handler_and_starts_again(void **state) {
    (void)state;
    world w;
    world_open(&w, "on initialization { emit Out(1); emit every 1s named #a Go() }\n"
                   "on Go() { random with 1 { for i from 1 to 1000 { emit after 1s Out(i) } } }");
    world_run(&w);
    assert_ok(ges_host_advance_clock(w.host, 1000000));
    assert_ok(ges_host_execute_frame(w.host, 50, NULL));
    assert_true(ges_host_is_in_handler(w.host));
    assert_ok(ges_host_reset(w.host));
    assert_false(ges_host_is_ready(w.host) || ges_host_is_in_handler(w.host));
    assert_int_equal(ges_host_pending_messages(w.host), 1);
    assert_ok(ges_host_start(w.host, NULL));
    world_run(&w);
    assert_timers(&w, "1 1 a@2/1");
    world_close(&w);
}

static void assembles_and_checks_names(void **state) {
    (void)state;
    world w;
    world_open(
        &w,
        "on Go(key) { asm { let a, b, c, d\nEmitNamedEvery a, 1s, 'x', Out(1)\nPublishNamed b, 2s, 'y', Out(2), [#t]\n"
        "CancelTimers c, 'y'\nCancelTimers d, key }\nemit Out(a, b, c, d, emit after 1s named key Out(3), emit every "
        "0s named #z Out(4)) }\n"
        "on Stop() { let named be 'x'\nlet any be asm { CancelTimers any, #all }\nemit Out(any, cancel (named)) }");
    run(&w, "Go(key)");
    assert_timers(&w, "!runtime.invalidTimerName !runtime.invalidDelay true,true,true,false,false,false x@1/1");
    run(&w, "Stop()");
    assert_timers(&w, "true,false");
    world_close(&w);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(keeps_a_timer_for_each_entity_and_allocates_nothing_when_warm),
                                       cmocka_unit_test(a_timer_without_a_delay_ends_with_its_cascade),
                                       cmocka_unit_test(a_tiny_period_fires_once_in_a_pump),
                                       cmocka_unit_test(names_outlive_a_replacement_and_end_with_their_instance),
                                       cmocka_unit_test(detaching_ends_only_what_repeats),
                                       cmocka_unit_test(a_save_holds_timers_wherever_they_are),
                                       cmocka_unit_test(a_reset_drops_a_paused_handler_and_starts_again),
                                       cmocka_unit_test(assembles_and_checks_names)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
