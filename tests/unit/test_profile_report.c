// A profile that comes to a live host and leaves it again.
#include <string.h>

#include "ges/profile.h"
#include "support/world.h"

static int64_t tick(void *readings) {
    return ++*(int64_t *)readings;
}

static void measures_only_while_it_is_there(void **state) {
    (void)state;
    world game;
    world_open(&game, "module first\non Go(n) { for i from 1 to 200 { let x be i * n }\n emit Out(n) }");
    int64_t readings = 0;
    ges_profile *profile = NULL;
    assert_ok(ges_profile_create(tick, &readings, NULL, &profile));
    assert_true(world_send(&game, "Go(n)"));
    assert_ok(ges_host_execute_frame(game.host, 300, NULL));

    assert_ok(ges_host_profile(game.host, ges_profile_hooks(profile)));
    world_run(&game);
    world_load(&game, "module second\non Go(n) { emit Out(n + 1) }", 0, NULL);
    assert_true(world_send(&game, "Go(n)"));
    world_run(&game);
    uint64_t executed = game.result.executed_opcodes;
    assert_log(&game, "1 1 2");

    assert_ok(ges_host_profile(game.host, NULL));
    int64_t last_reading = readings;
    assert_true(world_send(&game, "Go(n)"));
    world_run(&game);
    assert_log(&game, "1 2");
    assert_int_equal(game.result.executed_opcodes, executed);
    assert_int_equal(readings, last_reading);

    ges_buffer report = GES_INIT(ges_buffer);
    assert_ok(ges_profile_write(profile, ges_buffer_write, &report));
    assert_non_null(strstr(report.data, "| 1 | first |\n| 2 | second |"));
    assert_non_null(strstr(report.data, "| Add | 1 |"));
    assert_non_null(strstr(report.data, "| Multiply | "));
    ges_buffer_release(&report);
    ges_profile_release(profile);
    world_close(&game);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(measures_only_while_it_is_there)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
