// Seeded sequences of every call that changes a host. One of two hosts is also saved and restored whenever it can be,
// and must stay in step with the other.
#include "support/seeded.h"
#include "support/world.h"

enum {
    SLOTS = 5,
    PROGRAM_COUNT = 11,
    SEQUENCES = 150,
    CALLS = 300
};

static const char *const SOURCES[PROGRAM_COUNT] = {
    "on A { emit Out(1); emit after 1s B with #t }",
    "on initialization { publish A; emit after 2s B } on initialization { emit Out(2) } on B { publish after 1s C }",
    "on initialization { publish B; emit after 1s A } on initialization { :test.fail() } on C { emit Out(3) }",
    "on A as m without #t { random with 4 { emit Out(random 1 to 99); emit C with #t } } on A { :test.fail() }",
    "on undeliverable as m { emit Out(m.name, random 1 to 99) } on B matching #t { :test.hook(); emit Lost }",
    "on initialization { emit C; for i from 1 to 99 { } } on A { }",
    "on C { for i from 1 to 99 { } } on C { emit Out(:test.unit(7).id); emit after 1s Lost }",
    "on initialization { emit every 1s named #a A; publish every 0.5s named #b B } on C { emit Out(cancel #a) }",
    "on initialization { emit after 0s named #a C; emit after 1s named #b B } on B { emit Out(cancel named) } on B { "
    "emit every 1s named #a C }",
    "on A { for i from 1 to 4 { publish after 0s named ('n' + random 1 to 5) C } } on C { emit Out(cancel ('n' + "
    "random 1 to 5)) }",
    "on initialization { emit every 1s named #a B; emit after 1s A } on B { :test.hook(); emit Out(cancel all) } on C "
    "{ emit every 1s named #a B with #t }"};
static const char *const MESSAGES[] = {"A()", "B()", "C()", "A(x)"};

typedef struct player {
    world w;
    ges_instance *instances[SLOTS];
    ges_subscription *subscriptions[SLOTS];
} player;

/// Detaches whatever is in the first slots, and pauses.
static ges_status meddle(world *w, ges_context *context) {
    (void)context;
    player *self = w->subject;
    world_note(w, ges_instance_detach(self->instances[0]) ? "detached" : "native");
    (void)ges_subscription_unsubscribe(self->subscriptions[0]);
    ges_host_request_pause(w->host);
    return GES_OK;
}

static int make_call(player *self, ges_generator choices, ges_program *const *programs) {
    world *w = &self->w;
    int64_t call = ges_generator_integer(&choices, 0, 16);
    int64_t slot = ges_generator_integer(&choices, 0, SLOTS - 1);
    const ges_program *program = programs[ges_generator_integer(&choices, 0, PROGRAM_COUNT - 1)];
    ges_handler handler = {.struct_size = sizeof handler,
                           .priority = (int32_t)slot % 2,
                           .signature = slot % 2 == 0 ? "A" : "C()",
                           .handle = world_run_hook,
                           .user = w};
    switch (call) {
    case 0:
    case 1:
        (void)ges_instance_detach(self->instances[slot]);
        ges_instance_release(self->instances[slot]);
        return ges_host_load(w->host, program, (int32_t)slot % 2, &self->instances[slot], NULL);
    case 2: return ges_instance_unload(self->instances[slot]);
    case 3: return ges_instance_replace(self->instances[slot], program, NULL);
    case 4:
        (void)ges_subscription_unsubscribe(self->subscriptions[slot]);
        ges_subscription_release(self->subscriptions[slot]);
        return ges_host_subscribe(w->host, &handler, &self->subscriptions[slot]);
    case 5:
    case 6:
    case 7: return world_send_tagged(w, MESSAGES[slot % 4], call == 5 ? "t" : NULL);
    case 8: return ges_host_advance_clock(w->host, 700000);
    case 9: return ges_host_is_ready(w->host) ? world_run(w) : 0;
    case 10:
    case 11:
    case 12: return ges_host_finish_handler(w->host, NULL);
    case 13: return slot == 0 && ges_host_reset(w->host) == GES_OK ? ges_host_start(w->host, NULL) : 0;
    default: return ges_host_execute_frame(w->host, slot * 2 + 1, NULL);
    }
}

static void save_and_restore(const world *w) {
    ges_buffer bytes = GES_INIT(ges_buffer);
    assert_ok(ges_host_save(w->host, NULL, ges_buffer_write, &bytes, NULL));
    assert_ok(ges_host_restore(w->host, bytes.data, bytes.length, NULL, NULL));
    ges_buffer_release(&bytes);
}

static void play(int64_t seed, ges_program *const *programs) {
    player players[2] = {0};
    for (player *each = players; each != players + 2; each++) {
        world_prepare(&each->w);
        each->w.limits.max_loop_iterations = 9;
        each->w.limits.max_queued_messages_per_run = seed % 2 == 0 ? 8 : 0;
        each->w.hook = meddle;
        each->w.subject = each;
        world_start(&each->w, NULL);
    }
    for (int64_t call = 0; call < CALLS; call++) {
        ges_generator choices = seeded(seed * CALLS + call);
        assert_int_equal(make_call(&players[0], choices, programs), make_call(&players[1], choices, programs));
        assert_log(&players[0].w, players[1].w.log.length != 0 ? players[1].w.log.data : "");
        players[1].w.log.length = 0;
        if (ges_host_is_ready(players[0].w.host) && !ges_host_is_in_handler(players[0].w.host)) {
            uint64_t hashes[2];
            save_and_restore(&players[0].w);
            assert_ok(ges_host_state_hash(players[0].w.host, NULL, &hashes[0]));
            assert_ok(ges_host_state_hash(players[1].w.host, NULL, &hashes[1]));
            assert_int_equal(hashes[0], hashes[1]);
            assert_int_equal(ges_host_pending_messages(players[0].w.host),
                             ges_host_pending_messages(players[1].w.host));
        }
    }
    for (player *each = players; each != players + 2; each++) {
        for (size_t slot = 0; slot < SLOTS; slot++) {
            ges_instance_release(each->instances[slot]);
            ges_subscription_release(each->subscriptions[slot]);
        }
        world_close(&each->w);
    }
}

static void any_calls_leave_a_host_that_restores_exactly(void **state) {
    (void)state;
    ges_program *programs[PROGRAM_COUNT];
    for (size_t index = 0; index < PROGRAM_COUNT; index++) {
        programs[index] = world_compile(SOURCES[index]);
    }
    for (int64_t seed = 0; seed < SEQUENCES; seed++) {
        play(seed, programs);
    }
    for (size_t index = 0; index < PROGRAM_COUNT; index++) {
        ges_program_release(programs[index]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(any_calls_leave_a_host_that_restores_exactly)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
