// A native handler's failure names the send of its message, and never a wrong one.
#include <stdio.h>

#include "host/host.h"
#include "support/world.h"

static ges_status refuse(void *user, ges_context *context, const ges_message *message) {
    (void)user;
    (void)message;
    return ges_context_fail(context, "game.refused", "No.");
}

static void open_refusing(world *self, const char *source, ges_instance **instance) {
    world_create(self);
    assert_ok(ges_host_on(self->host, "Refuse(_)", refuse, NULL));
    world_load(self, "on Other() { emit Refuse(0) }", 0, NULL);
    world_load(self, source, 0, instance);
    assert_ok(ges_host_start(self->host, NULL));
}

/// The line of the next second's failure, or 0 if it has none.
static uint32_t failing_line(world *self) {
    assert_int_equal(world_wait(self, 1000000), GES_RUN_ERROR);
    assert_string_equal(self->result.diagnostic->handler_name, "Refuse(_)");
    return self->result.diagnostic->location != NULL ? self->result.diagnostic->location->line : 0;
}

static void ignore_emit(void *user, const ges_message *message, bool accepted) {
    (void)user;
    (void)message;
    (void)accepted;
}

static void every_kind_of_send_is_located(void **state) {
    (void)state;
    static const char *const SENDS[] = {"emit Refuse(n)",
                                        "emit Refuse(n) with #tag",
                                        "emit kept",
                                        "if emit Refuse(n) { emit Out(1) }",
                                        "publish Refuse(n)",
                                        "emit after 1s Refuse(n)",
                                        "publish after 1s Refuse(n)",
                                        "emit after 1s named 'a' Refuse(n)",
                                        "emit every 1s named 'a' Refuse(n)"};
    for (size_t index = 0; index < sizeof SENDS / sizeof *SENDS * 3; index++) {
        char source[200];
        (void)snprintf(source, sizeof source,
                       "on Go(n) { let kept be :Message(Refuse(n))\nif n = 2 { emit kept }\n%s\nemit Out(n) }",
                       SENDS[index / 3]);
        world w;
        world_prepare(&w);
        w.config.plain_stepper = index % 3 == 1;
        w.observer.message_emitted = index % 3 == 2 ? ignore_emit : NULL;
        open_refusing(&w, source, NULL);
        // The second time, the route is known and the queue has room.
        for (int round = 0; round < 2; round++) {
            assert_true(world_send(&w, "Go(n)"));
            if (strstr(source, "1s") != NULL) {
                world_run(&w);
            }
            assert_int_equal(failing_line(&w), 3);
        }
        assert_true(world_send(&w, "Refuse(_)"));
        assert_int_equal(failing_line(&w), 0);
        world_close(&w);
    }
}

static void a_place_survives_a_rewind_but_not_its_program(void **state) {
    (void)state;
    world w;
    ges_instance *instance;
    ges_snapshot *snapshot = NULL;
    world_prepare(&w);
    open_refusing(&w, "on initialization {\nemit after 1s Refuse(1) }", &instance);
    assert_ok(ges_host_snapshot(w.host, &snapshot));
    assert_int_equal(failing_line(&w), 2);
    assert_ok(ges_host_rewind(w.host, snapshot, NULL));
    assert_int_equal(failing_line(&w), 2);

    assert_ok(ges_host_rewind(w.host, snapshot, NULL));
    ges_program *patch = world_compile("on Go() {\n\nemit Refuse(1) }");
    assert_ok(ges_instance_reload(instance, patch, NULL));
    assert_int_equal(failing_line(&w), 0);
    assert_true(world_send(&w, "Go()"));
    assert_int_equal(failing_line(&w), 3);
    ges_program_release(patch);
    ges_snapshot_release(snapshot);
    ges_instance_release(instance);
    world_close(&w);
}

static void each_of_many_programs_is_blamed_for_its_own(void **state) {
    (void)state;
    enum {
        COUNT = 30
    };
    world w;
    ges_instance *instances[COUNT];
    char text[100];
    world_prepare(&w);
    open_refusing(&w, "", NULL);
    for (int index = 0; index < COUNT; index++) {
        (void)snprintf(text, sizeof text, "on Go%d() {%.*semit Refuse(1) }", index, index,
                       "\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n");
        world_load(&w, text, 0, &instances[index]);
        world_load(&w, "on Silent() { }", 0, NULL);
    }
    for (int index = 0; index < COUNT; index += 3) {
        assert_ok(ges_instance_unload(instances[index]));
    }
    for (int index = 0; index < COUNT; index++) {
        (void)snprintf(text, sizeof text, "Go%d()", index);
        if (index % 3 != 0) {
            assert_true(world_send(&w, text));
            assert_int_equal(failing_line(&w), index + 1);
        }
        ges_instance_release(instances[index]);
    }
    world_close(&w);
}

static void a_host_that_runs_out_of_origins_names_no_line(void **state) {
    (void)state;
    world w;
    world_prepare(&w);
    open_refusing(&w, "", NULL);
    w.host->vm.linked_sends = (GES_ORIGIN_BITS >> GES_ORIGIN_SHIFT) - 1;
    world_load(&w, "on Last() {\nemit Refuse(1) }\non Late() { if 1 { emit Out(1) }\nemit Refuse(1) }", 0, NULL);
    assert_true(world_send(&w, "Last()"));
    assert_int_equal(failing_line(&w), 2);
    assert_true(world_send(&w, "Late()"));
    assert_int_equal(failing_line(&w), 0);
    world_close(&w);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_kind_of_send_is_located),
                                       cmocka_unit_test(a_place_survives_a_rewind_but_not_its_program),
                                       cmocka_unit_test(each_of_many_programs_is_blamed_for_its_own),
                                       cmocka_unit_test(a_host_that_runs_out_of_origins_names_no_line)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
