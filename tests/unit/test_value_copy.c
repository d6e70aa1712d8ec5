// Copying values into a host's heap, where some of their parts are interned already.
#include "host/host.h"
#include "support/heap_checker.h"
#include "support/value_checks.h"
#include "support/world.h"

/// The first shape gives up its copy of the key for the host's, so the second must not be given that copy.
static void a_key_of_two_shapes_outlives_interning(void **state) {
    (void)state;
    world w;
    world_open(&w, NULL);
    ges_value known = literal(w.host->heap, "[health: 1, mana: 2]");
    ges_value pair[2] = {literal(NULL, ":Record(\"Orc\", [health: 3])")};
    assert_ok(ges_value_to_map(NULL, pair[0], &pair[1], NULL));
    assert_ptr_equal(ges_shape_of(ges_map_of(pair[0]))->keys[0].as.object,
                     ges_shape_of(ges_map_of(pair[1]))->keys[0].as.object);
    ges_value list;
    ges_value copy;
    assert_ok(ges_make_list(NULL, pair, 2, &list));
    assert_ok(ges_value_keep(w.host->heap, list, &copy));
    assert_heap_sound(w.host, ENGINE_MAY_HOLD);
    assert_made(copy, "[:Record(\"Orc\", [health: 3]), [health: 3]]");
    ges_value_release(list);
    ges_value_release(pair[0]);
    ges_value_release(pair[1]);
    ges_value_release(known);
    world_close(&w);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_key_of_two_shapes_outlives_interning)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
