// MaxValueDepth: every way to make a value is held to it, and what a handler only passes on is not.
#include <stdio.h>

#include "base/attributes.h"
#include "heap/object.h"
#include "support/notation.h"
#include "support/world.h"
#include "value/depth.h"

/// Evaluates an expression in which `deep` is a received list of two levels, and `map` a map of two.
static void evaluate(int32_t limit, const char *expression, const char *log) {
    char script[400];
    (void)snprintf(script, sizeof script,
                   "record :Box as { item: :List }\n"
                   "on Go(deep, map, message) { let bind be Hit(item)\nemit Out((%s) is nothing) }",
                   expression);
    world w;
    world_prepare(&w);
    w.limits.max_value_depth = limit;
    world_start(&w, script);
    ges_value go = value_written(":Message(Go(deep: [[1], 2], map: [key: [1]], message: :Message(Hit(item: [1]))))");
    assert_ok(ges_host_receive(w.host, ges_value_message(go), NULL));
    ges_value_release(go);
    (void)world_run(&w);
    if (strcmp(w.log.data, log) != 0) {
        fail_msg("%s gave %s at a limit of %d", expression, w.log.data, (int)limit);
    }
    world_close(&w);
}

static void test_each_construction_is_measured(void **state) {
    (void)state;
    static const struct {
        int32_t depth;
        const char *expression;
    } made[] = {{3, "[deep]"},
                {3, "[item: deep]"},
                {3, ":Box(item: deep)"},
                {3, "Hit(item: deep)"},
                {3, "bind(item: deep)"},
                {3, "[[[]]]"},
                {3, "[[1]] + deep"},
                {3, "deep zip deep"},
                {3, "deep * deep"},
                {3, "map[:entries]"},
                {3, "deep[:select item => [item]]"},
                {3, "deep[:group by item => 1]"},
                {2, "deep[:map item by 'key'] | map"},
                {2, "deep[:take first 1]"},
                {2, "deep[:reverse]"},
                {2, "deep - 2"},
                {2, "map | [other: 1]"},
                {2, ":Record('Any', map)"},
                {2, "message.arguments"},
                {2, ":Message(message, #tag)"},
                {3, "parse '[[a: :Message(Hit())]]'"},
                {3, "(from 1 to 40)[:fold all be [], i => all + (deep when i = 40 otherwise i)]"},
                {3, "[[0], [1, 2], 3][:fold all be [], i => all + i] + deep"},
                {100, "(from 2 to 100)[:fold inner be [], i => [inner, inner]]"}};
    for (size_t index = 0; index < GES_COUNT_OF(made); index++) {
        evaluate(made[index].depth, made[index].expression, "false");
        evaluate(made[index].depth - 1, made[index].expression, "^MaxValueDepth");
    }
}

static void test_what_is_passed_on_or_flat_is_not_refused(void **state) {
    (void)state;
    static const char *const passed[] = {"deep",
                                         "deep as :List",
                                         "map as :Map",
                                         "deep default 1",
                                         "deep[:first]",
                                         "deep[:drop first 1]",
                                         "[:Dice[1], :Bytes[1], :Vector(1, 2), from 1 to 2]",
                                         ":Message(Hit(item: 1) with #tag)",
                                         "emit Unheard(deep)"};
    for (size_t index = 0; index < GES_COUNT_OF(passed); index++) {
        evaluate(1, passed[index], "false");
    }
}

static void test_only_the_portable_limits_have_one(void **state) {
    (void)state;
    assert_int_equal(ges_portable_limits().max_value_depth, 64);
    evaluate((int32_t)ges_default_limits().max_value_depth, "(from 1 to 20000)[:fold pair be [], i => [i, pair]]",
             "false");
}

/// A save from a host without the limit, as any of release 0.1.0 is, may hold far deeper values.
static void test_a_deeper_value_from_a_save(void **state) {
    (void)state;
    static const char script[] = "on Go() { emit after 1s Later((from 1 to 5000)[:fold pair be [], i => [i, pair]]) }\n"
                                 "on Later(_ pair) { emit Out(pair[2][1])\nemit Out([pair][:count]) }";
    world w;
    ges_buffer save = GES_INIT(ges_buffer);
    world_open(&w, script);
    assert_true(world_send(&w, "Go()"));
    (void)world_run(&w);
    assert_ok(ges_host_save(w.host, NULL, ges_buffer_write, &save, NULL));
    world_close(&w);
    static const struct {
        int64_t limit;
        const char *log;
    } hosts[] = {{64, "^MaxValueDepth 4999"}, {5001, "^MaxValueDepth 4999"}, {5002, "4999 1"}};
    for (size_t index = 0; index < GES_COUNT_OF(hosts); index++) {
        world_prepare(&w);
        w.limits.max_value_depth = hosts[index].limit;
        world_create(&w);
        world_load(&w, script, 0, NULL);
        assert_ok(ges_host_restore(w.host, save.data, save.length, NULL, NULL));
        (void)world_wait(&w, 1000000);
        assert_log(&w, hosts[index].log);
        world_close(&w);
    }
    ges_buffer_release(&save);
}

/// What a container remembers is only a bound, so replacing its deepest part needs no new measurement.
static void test_a_part_replaced_in_place(void **state) {
    (void)state;
    ges_allocator allocator = ges_allocator_of(GES_NOTHING);
    ges_heap *heap = ges_heap_open(&allocator);
    heap->depth_limit = 3;
    ges_value list;
    assert_ok(ges_value_parse(heap, "[[[1]], 2]", 10, &list));
    list = ges_within_depth(heap, list);
    assert_true(ges_is_nothing(ges_within_depth(heap, ges_list_from(heap, &list, 1))));
    ges_heap_clear_failure(heap);

    ges_release(heap, ges_list_of(list)->items[0]);
    ges_list_of(list)->items[0] = GES_NOTHING;
    ges_parts_changed(heap, list, 0, 1);
    ges_value outer = ges_within_depth(heap, ges_list_from(heap, &list, 1));
    assert_literal(outer, "[[nothing, 2]]", "nesting it");
    ges_release(heap, outer);
    ges_release(heap, list);
    ges_heap_close(heap);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_each_construction_is_measured),
        cmocka_unit_test(test_what_is_passed_on_or_flat_is_not_refused),
        cmocka_unit_test(test_only_the_portable_limits_have_one),
        cmocka_unit_test(test_a_deeper_value_from_a_save),
        cmocka_unit_test(test_a_part_replaced_in_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
