// Who receives a message while handlers come and go, and what that costs with a handler for each entity.
#include "support/seeded.h"
#include "support/world.h"

enum {
    SECOND = 1000000,
    LISTENERS = 120,
    MESSAGES = 200,
    TAGS = 3
};

static const char *const TAG_NAMES[TAGS] = {"a", "b", "c"};
static const char *const KEYS[] = {"Hit(id)", "Hit", "Hit(other)"};

/// A native handler, and the messages that the rule says it must get.
typedef struct listener {
    struct model *model;
    ges_subscription *subscription;
    int32_t priority;
    int64_t key;
    unsigned required;
    unsigned excluded;
    bool is_destroyed;
    bool awaits[MESSAGES];
    bool is_captured_by[MESSAGES];
} listener;

typedef struct model {
    world w;
    listener listeners[LISTENERS];
    size_t listener_count;
    size_t message_count;
    int64_t last_message;
    const listener *last_listener;
} model;

static ges_status hear(void *user, ges_context *context, const ges_message *message) {
    listener *self = user;
    model *all = self->model;
    int64_t id = ges_value_integer(ges_message_argument(message, 0));
    assert_true(self->awaits[id]);
    self->awaits[id] = false;
    if (id == all->last_message) {
        const listener *last = all->last_listener;
        assert_true(last->priority > self->priority || (last->priority == self->priority && last < self));
    }
    all->last_message = id;
    all->last_listener = self;
    ges_host_request_pause(ges_context_host(context));
    return GES_OK;
}

static void destroy(void *user) {
    ((listener *)user)->is_destroyed = true;
}

static size_t name_tags(unsigned set, const char **names) {
    size_t count = 0;
    for (size_t tag = 0; tag < TAGS; tag++) {
        if ((set >> tag & 1) != 0) {
            names[count++] = TAG_NAMES[tag];
        }
    }
    return count;
}

static unsigned some_tags(ges_generator *choices) {
    unsigned first = (unsigned)ges_generator_integer(choices, 0, 7);
    return first & (unsigned)ges_generator_integer(choices, 0, 7);
}

static void add_listener(model *self, ges_generator *choices) {
    listener *made = &self->listeners[self->listener_count++];
    const char *required[TAGS];
    const char *excluded[TAGS];
    made->model = self;
    made->priority = (int32_t)ges_generator_integer(choices, -1, 1);
    made->key = ges_generator_integer(choices, 0, 2);
    made->required = some_tags(choices);
    made->excluded = some_tags(choices) & ~made->required;
    ges_handler handler = {.struct_size = sizeof handler,
                           .priority = made->priority,
                           .signature = KEYS[made->key],
                           .handle = hear,
                           .user = made,
                           .destroy = destroy,
                           .required_tags = required,
                           .required_tag_count = name_tags(made->required, required),
                           .excluded_tags = excluded,
                           .excluded_tag_count = name_tags(made->excluded, excluded)};
    assert_ok(ges_host_subscribe(self->w.host, &handler, &made->subscription));
}

static void send_hit(model *self, unsigned tags) {
    size_t id = self->message_count++;
    ges_value argument = ges_integer((int64_t)id);
    const char *names[TAGS];
    ges_heap *heap = ges_host_heap(self->w.host);
    ges_signature *signature;
    ges_message *plain;
    ges_message *tagged;
    bool accepted;
    bool is_wanted = false;
    assert_ok(ges_signature_parse(heap, KEYS[0], &signature));
    assert_ok(ges_message_create(heap, signature, &argument, 1, &plain));
    assert_ok(ges_message_with_tags(heap, plain, names, name_tags(tags, names), &tagged));
    assert_ok(ges_host_receive(self->w.host, tagged, &accepted));
    for (listener *each = self->listeners; each != self->listeners + self->listener_count; each++) {
        each->is_captured_by[id] = accepted && ges_subscription_is_subscribed(each->subscription);
        each->awaits[id] = ges_subscription_is_subscribed(each->subscription) && each->key != 2 &&
                           (each->required & ~tags) == 0 && (each->excluded & tags) == 0;
        is_wanted |= each->awaits[id];
    }
    assert_int_equal(accepted, is_wanted);
    ges_message_release(tagged);
    ges_message_release(plain);
    ges_signature_release(signature);
}

/// A handler lives for just as long as it is subscribed, or a message of its name from that time is pending.
static void check_lifetimes(const model *self) {
    bool is_pending[MESSAGES] = {false};
    for (const listener *each = self->listeners; each != self->listeners + self->listener_count; each++) {
        for (size_t id = 0; id < self->message_count; id++) {
            is_pending[id] |= each->awaits[id];
        }
    }
    for (const listener *each = self->listeners; each != self->listeners + self->listener_count; each++) {
        bool is_needed = ges_subscription_is_subscribed(each->subscription);
        for (size_t id = 0; id < self->message_count; id++) {
            is_needed |= is_pending[id] && each->is_captured_by[id];
        }
        assert_int_equal(each->is_destroyed, !is_needed);
    }
}

/// Gives the size of the save.
static size_t save_and_restore(const world *w) {
    ges_buffer bytes = GES_INIT(ges_buffer);
    uint64_t hashes[2];
    assert_ok(ges_host_state_hash(w->host, NULL, &hashes[0]));
    assert_ok(ges_host_save(w->host, NULL, ges_buffer_write, &bytes, NULL));
    assert_ok(ges_host_restore(w->host, bytes.data, bytes.length, NULL, NULL));
    assert_ok(ges_host_state_hash(w->host, NULL, &hashes[1]));
    assert_int_equal(hashes[0], hashes[1]);
    size_t size = bytes.length;
    ges_buffer_release(&bytes);
    return size;
}

static void reaches_those_that_were_subscribed_when_it_was_sent(void **state) {
    (void)state;
    static model self;
    for (int64_t seed = 0; seed < 8; seed++) {
        ges_generator choices = seeded(seed);
        self = (model){.last_message = -1};
        world_open(&self.w, NULL);
        add_listener(&self, &choices);
        while (self.listener_count < LISTENERS && self.message_count < MESSAGES) {
            int64_t call = ges_generator_integer(&choices, 0, 15);
            if (call < 2) {
                add_listener(&self, &choices);
            } else if (call < 6) {
                int64_t index = ges_generator_integer(&choices, 0, (int64_t)self.listener_count - 1);
                (void)ges_subscription_unsubscribe(self.listeners[index].subscription);
            } else if (call < 9) {
                send_hit(&self, (unsigned)ges_generator_integer(&choices, 0, 7));
            } else if (call == 9) {
                (void)save_and_restore(&self.w);
            } else {
                world_run(&self.w);
            }
            check_lifetimes(&self);
        }
        while (!ges_host_is_idle(self.w.host)) {
            world_run(&self.w);
        }
        for (listener *each = self.listeners; each != self.listeners + self.listener_count; each++) {
            assert_memory_equal(each->awaits, (bool[MESSAGES]){false}, sizeof each->awaits);
            ges_subscription_release(each->subscription);
        }
        world_close(&self.w);
    }
}

typedef struct cost {
    uint64_t allocated;
    uint64_t counted;
    uint64_t saved;
} cost;

static cost spawn(int entities) {
    world w;
    world_open(&w, NULL);
    for (int entity = 0; entity < entities; entity++) {
        ges_handler handler = {sizeof handler, entity % 3, "Hit(id)", world_run_hook, &w, NULL, NULL, 0, NULL, 0};
        assert_ok(ges_host_subscribe(w.host, &handler, NULL));
        assert_true(world_send(&w, "Hit(id)"));
    }
    cost total = {w.memory.live_bytes, ges_host_memory_used(w.host), 0};
    total.saved = save_and_restore(&w);
    assert_int_equal(ges_host_memory_used(w.host), total.counted);
    world_close(&w);
    return total;
}

static void takes_linear_memory_and_counts_it(void **state) {
    (void)state;
    cost small = spawn(300);
    cost large = spawn(3000);
    assert_true(large.allocated < 12 * small.allocated);
    assert_true(large.saved < 12 * small.saved);
    assert_true(large.allocated < 3 * large.counted);
}

/// Pairing each with a pass over its twins would take more work than a save may cost.
static void restores_many_twins_that_are_detached(void **state) {
    (void)state;
    enum {
        COUNT = 30000
    };
    static ges_subscription *subscriptions[COUNT];
    world w;
    world_open(&w, NULL);
    ges_handler handler = {.struct_size = sizeof handler, .signature = "Hit(id)", .handle = world_run_hook};
    for (size_t index = 0; index < COUNT; index++) {
        assert_ok(ges_host_subscribe(w.host, &handler, &subscriptions[index]));
    }
    assert_true(world_send(&w, "Hit(id)"));
    for (size_t index = 1; index < COUNT; index++) {
        assert_true(ges_subscription_unsubscribe(subscriptions[index]));
    }
    (void)save_and_restore(&w);
    for (size_t index = 0; index < COUNT; index++) {
        assert_int_equal(ges_subscription_is_subscribed(subscriptions[index]), index == 0);
        ges_subscription_release(subscriptions[index]);
    }
    world_close(&w);
}

static void gives_back_what_it_counted(void **state) {
    (void)state;
    world w;
    ges_instance *instance;
    world_open(&w, NULL);
    uint64_t before = ges_host_memory_used(w.host);
    world_load(&w, "on initialization { emit after 1s A } on A { } on B matching #b { }", 0, &instance);
    world_run(&w);
    assert_true(ges_host_memory_used(w.host) > before + 1000);
    assert_ok(ges_instance_unload(instance));
    assert_int_equal(ges_host_memory_used(w.host), before);
    ges_instance_release(instance);
    world_close(&w);
}

static ges_status pause_host(world *w, ges_context *context) {
    (void)context;
    ges_host_request_pause(w->host);
    return GES_OK;
}

static void replace(ges_instance *instance, const char *source) {
    ges_program *program = world_compile(source);
    assert_ok(ges_instance_replace(instance, program, NULL));
    ges_program_release(program);
}

static void unloading_takes_back_timers_but_not_what_is_queued(void **state) {
    (void)state;
    for (int variant = 0; variant < 4; variant++) {
        world w;
        ges_instance *mod;
        world_open(&w, "on Go { emit after 1s Out('game') }");
        world_load(&w, "on Go { emit after 1s Out('late'); publish after 1s Late; emit Out('now'); :test.hook() }", 0,
                   &mod);
        world_send(&w, "Go()");
        w.hook = pause_host;
        assert_int_equal(world_run(&w), GES_RUN_PAUSED);
        assert_true((variant & 1) == 0 || ges_instance_detach(mod));
        assert_true((variant & 2) == 0 || save_and_restore(&w) != 0);
        assert_ok(ges_instance_unload(mod));
        assert_int_equal(ges_host_pending_messages(w.host), 2);
        assert_int_equal(world_wait(&w, SECOND), GES_RUN_COMPLETED);
        assert_log(&w, "now game");
        ges_instance_release(mod);
        world_close(&w);
    }
}

static void unloading_drops_a_message_with_its_last_recipient(void **state) {
    (void)state;
    enum {
        COUNT = 40
    };
    world w;
    ges_instance *instances[COUNT];
    world_open(&w, "on Arm { emit after 1s Poke } on Mark { emit Out('mark') }");
    for (size_t index = 0; index < COUNT; index++) {
        world_load(&w, "on Poke { }", 0, &instances[index]);
    }
    world_send(&w, "Arm()");
    world_run(&w);
    world_load(&w, "on undeliverable as m { emit Out(m.name) }", 0, NULL);
    world_send(&w, "Poke()");
    world_send(&w, "Mark()");
    for (size_t index = 0; index < COUNT; index++) {
        assert_int_equal(ges_host_pending_messages(w.host), 3);
        assert_ok(ges_instance_unload(instances[index]));
        ges_instance_release(instances[index]);
    }
    assert_int_equal(ges_host_pending_messages(w.host), 2);
    world_wait(&w, SECOND);
    assert_log(&w, "mark Poke");
    world_close(&w);
}

static void a_replacement_gets_what_was_accepted(void **state) {
    (void)state;
    for (int restores = 0; restores < 2; restores++) {
        world w;
        ges_instance *rules;
        world_open(&w, "on Arm { emit after 1s Buy } on undeliverable as m { emit Out('lost', m.name) }");
        world_load(&w, "on Buy { } on Sell(x) { } on Drop { }", 0, &rules);
        world_send(&w, "Arm()");
        world_run(&w);
        world_send(&w, "Buy()");
        world_send_tagged(&w, "Buy()", "free");
        world_send(&w, "Sell(x)");
        world_send(&w, "Drop()");
        for (int round = 0; round < 2; round++) {
            replace(rules, "on Buy without #free { emit Out('buy') } on Sell as m { emit Out('sell') }");
            assert_true(restores == 0 || save_and_restore(&w) != 0);
        }
        assert_int_equal(world_wait(&w, SECOND), GES_RUN_COMPLETED);
        assert_log(&w, "buy lost,Buy sell lost,Drop buy");
        ges_instance_release(rules);
        world_close(&w);
    }
}

static void reports_what_nothing_takes_after_a_replacement(void **state) {
    (void)state;
    world w;
    ges_instance *rules;
    world_open(&w, NULL);
    world_load(&w, "on Buy { }", 0, &rules);
    world_send(&w, "Buy()");
    replace(rules, "on Sell { }");
    (void)save_and_restore(&w);
    assert_int_equal(world_run(&w), GES_RUN_ERROR);
    assert_log(&w, "!" GES_CODE_RUNTIME_ORPHANED_MESSAGE);
    assert_true(ges_host_is_idle(w.host));
    ges_instance_release(rules);
    world_close(&w);
}

/// The loop runs through a timer and a message sent at once, and another program hears the timer too.
static void a_loop_does_not_double_wherever_it_is_replaced(void **state) {
    (void)state;
    const char *source = "on initialization { emit Arm } on Arm { emit after 1s Tick } on Tick { emit Arm }";
    for (int frames = 0; frames < 24; frames++) {
        world w;
        ges_instance *loop;
        world_open(&w, "on Tick { }");
        world_load(&w, source, frames % 2 == 0 ? 1 : -1, &loop);
        for (int frame = 0; frame < frames; frame++) {
            assert_ok(ges_host_advance_clock(w.host, SECOND));
            assert_ok(ges_host_execute_frame(w.host, 1, NULL));
        }
        assert_ok(ges_host_finish_handler(w.host, NULL));
        (void)save_and_restore(&w);
        replace(loop, source);
        (void)save_and_restore(&w);
        for (int second = 0; second < 3; second++) {
            assert_int_equal(world_wait(&w, SECOND), GES_RUN_WAITING);
        }
        assert_int_equal(ges_host_pending_messages(w.host), 1);
        ges_instance_release(loop);
        world_close(&w);
    }
}

static void a_message_that_is_under_way_is_handled_once(void **state) {
    (void)state;
    for (int32_t priority = -1; priority < 2; priority += 2) {
        world w;
        ges_instance *rules;
        world_open(&w, NULL);
        w.hook = pause_host;
        world_load(&w, "on Go { :test.hook() } on Go { }", 0, NULL);
        world_load(&w, "on Other { } on Go { emit Out('old') }", priority, &rules);
        world_send(&w, "Go()");
        assert_int_equal(world_run(&w), GES_RUN_PAUSED);
        replace(rules, "on Go { emit Out('new') }");
        world_run(&w);
        assert_log(&w, priority > 0 ? "old" : "new");
        ges_instance_release(rules);
        world_close(&w);
    }
}

static void a_cascade_ends_at_the_same_message_after_a_restore(void **state) {
    (void)state;
    uint64_t processed[2] = {0, 0};
    for (size_t restores = 0; restores < 2; restores++) {
        world w;
        world_prepare(&w);
        w.limits.max_cascade_messages = 50;
        w.hook = pause_host;
        world_start(&w, "on Go { emit Go; emit Go; :test.hook() }");
        world_send(&w, "Go()");
        for (int round = 0; round < 99 && !ges_host_is_idle(w.host); round++) {
            world_run(&w);
            processed[restores] += w.result.processed_messages;
            assert_true(restores == 0 || save_and_restore(&w) != 0);
        }
        assert_true(ges_host_is_idle(w.host));
        world_close(&w);
    }
    assert_int_equal(processed[0], processed[1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(reaches_those_that_were_subscribed_when_it_was_sent),
                                       cmocka_unit_test(takes_linear_memory_and_counts_it),
                                       cmocka_unit_test(restores_many_twins_that_are_detached),
                                       cmocka_unit_test(gives_back_what_it_counted),
                                       cmocka_unit_test(unloading_takes_back_timers_but_not_what_is_queued),
                                       cmocka_unit_test(unloading_drops_a_message_with_its_last_recipient),
                                       cmocka_unit_test(a_replacement_gets_what_was_accepted),
                                       cmocka_unit_test(reports_what_nothing_takes_after_a_replacement),
                                       cmocka_unit_test(a_loop_does_not_double_wherever_it_is_replaced),
                                       cmocka_unit_test(a_message_that_is_under_way_is_handled_once),
                                       cmocka_unit_test(a_cascade_ends_at_the_same_message_after_a_restore)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
