// Equality, order, hashing, copying and text, on ordinary values and on deep or hugely shared ones.
#include <stdlib.h>

#include "support/small_stack.h"
#include "support/value_checks.h"

static void values_equal_only_their_like(void **state) {
    (void)state;
    static const char near_misses[] =
        "[" EVERY_KIND ", nothing, false, 0, 1, true, 1m, 100%, 1.5, 'a', 'b', 'ab', #a, :Vector(1), :Point(1), "
        ":Vector(1m), :Vector(1, 0, 1), :Range(1, 2), :Range(1, 2, 3), :Range(1, 2, 0.5), :Range(1, 2.25, 0.5), "
        ":Series(fibonacci), :Series(factorial), :Series(factorial, 1), :Dice[1], :Dice[3, 1], :Dice[2, 2], [], [1], "
        "[100%], [[1], 2], [[1], 3], [:], [a: 1], [b: 1], [a: 2], :Record('A', [a: 1]), :Record('B', [a: 1]), "
        ":Handler(A(a)), :Handler(A(b)), :Handler(A(ab)), :Message(A(a: 1)), :Message(A(b: 1)), :Message(A(a: 2)), "
        ":Message(A(a: 1) with #x, #y), :Message(A(a: 1) with #y, #x)]";
    counting_allocator counter;
    ges_heap *heap = open_local(&counter);
    ges_value local = literal(heap, near_misses);
    ges_value shared = literal(NULL, near_misses);
    assert_int_equal(ges_value_kind(local), GES_KIND_LIST);
    for (uint32_t row = 0; row < ges_list_of(local)->count; row++) {
        for (uint32_t column = 0; column < ges_list_of(shared)->count; column++) {
            ges_value left = ges_list_of(local)->items[row];
            ges_value right = ges_list_of(shared)->items[column];
            assert_int_equal(are_equal(left, right), row == column);
            assert_int_equal(ges_value_hash(left) == ges_value_hash(right), row == column);
        }
    }
    ges_value_release(local);
    ges_value_release(shared);
    close_local(heap, &counter);
}

static void assert_ascending(const char *text, bool for_selection) {
    ges_value list = literal(NULL, text);
    assert_int_equal(ges_value_kind(list), GES_KIND_LIST);
    const ges_value *items = ges_list_of(list)->items;
    for (uint32_t row = 0; row < ges_list_of(list)->count; row++) {
        for (uint32_t column = 0; column < ges_list_of(list)->count; column++) {
            int32_t order = ges_selection_order(items[row], items[column]);
            assert_true(for_selection || ges_value_compare(items[row], items[column], &order));
            assert_int_equal(order, (row > column) - (row < column));
        }
    }
    ges_value_release(list);
}

static void orders_follow_the_ranks(void **state) {
    (void)state;
    assert_ascending("[nothing, -1, 50%, 1.5, 'a', 'ab', '\xC3\xA9', #a, :Vector(1, 2), :Vector(1, 3), :Point(0), "
                     ":Range(1, 2), :Message(A()), :Handler(A()), [], [:]]",
                     false);
    assert_ascending("[-Infinity, false, 0.5, true, :Dice[2], 9223372036854775807, 9223372036854775808]", false);
    assert_ascending("[:Point(0), true, [:]]", false);
    assert_ascending("[[:], :Dice[1]]", false);
    assert_ascending("[nothing, true, 9, 1\xC2\xB0, 0.5m, 0s, #a, #b, 'a', :Vector(9), :Vector(1m), :Point(0), "
                     ":Series(factorial), :Range(1, 2), :Message(A()), :Handler(A()), [], [:], :Record('A', [:])]",
                     true);
    assert_ascending("[#z, :Dice[1], 'a']", true);
    assert_false(ges_value_compare(ges_integer(1), ges_integer_in(1, GES_UNIT_METER), NULL));
}

static ges_status copy_compare_and_print(ges_heap *heap, void *user) {
    const ges_value *original = user;
    ges_value copy;
    ges_status status = ges_value_keep(heap, *original, &copy);
    if (status != GES_OK) {
        return status;
    }
    ges_heap storage;
    heap = ges_heap_resolve(heap, &storage);
    assert_true(ges_equal(heap, copy, *original) || ges_failed(heap));
    ges_value_release(ges_to_text(heap, copy));
    ges_value_release(copy);
    return ges_heap_status(heap, NULL);
}

static void walks_survive_running_out(void **state) {
    (void)state;
    counting_allocator counter;
    ges_heap *heap = open_local(&counter);
    ges_value value = nested(heap, literal(heap, EVERY_KIND), 1, 2);
    // A slot after each nested list keeps every level on the walks' stacks, and is shared by them all.
    for (int depth = 0; depth < 40; depth++) {
        ges_value parts[] = {value, literal(heap, "[1]"), ges_nothing()};
        parts[2] = parts[1];
        assert_ok(ges_make_list(heap, parts, 3, &value));
        ges_value_release(parts[0]);
        ges_value_release(parts[1]);
    }
    exhaust_in_turn(copy_compare_and_print, &value);
    ges_value_release(value);
    close_local(heap, &counter);
}

static void copies_outlive_their_heap_and_keep_their_text(void **state) {
    (void)state;
    counting_allocator counter;
    ges_heap *heap = open_local(&counter);
    ges_value local = literal(heap, EVERY_KIND);
    assert_made(ges_to_text(heap, local), EVERY_KIND);
    ges_value shared;
    ges_value again;
    assert_ok(ges_value_keep(NULL, local, &shared));
    assert_ok(ges_value_keep(heap, shared, &again));
    // Small shapes and signatures are found again, so that members and routes stay cached.
    assert_int_equal(ges_list_of(again)->items[17].header, ges_list_of(local)->items[17].header);
    assert_ptr_equal(ges_list_of(again)->items[20].as.object, ges_list_of(local)->items[20].as.object);
    ges_value_release(local);
    assert_made(again, EVERY_KIND);
    close_local(heap, &counter);
    assert_ok(ges_value_keep(NULL, shared, &again));
    assert_ptr_equal(again.as.object, shared.as.object);
    ges_value_release(again);
    assert_made(shared, EVERY_KIND);
}

static void a_copied_map_follows_its_new_shape(void **state) {
    (void)state;
    counting_allocator counter;
    ges_heap *heap = open_local(&counter);
    ges_value maps[] = {literal(NULL, "[a: 1]"), literal(NULL, "[b: 1]"), ges_nothing()};
    maps[2] = maps[0];
    ges_value list;
    assert_ok(ges_make_list(heap, maps, 3, &list));
    const ges_value *items = ges_list_of(list)->items;
    assert_true(items[0].header != items[1].header && items[0].header == items[2].header);
    assert_ptr_equal(items[0].as.object, items[2].as.object);
    ges_value_release(maps[0]);
    ges_value_release(maps[1]);
    ges_value_release(list);
    close_local(heap, &counter);
}

static void writing_leaves_a_running_handler_alone(void **state) {
    (void)state;
    counting_allocator counter;
    ges_heap *heap = open_local(&counter);
    ges_value value = literal(heap, EVERY_KIND);
    size_t allocations = counter.allocations;
    ges_heap_meter(heap, true, ges_heap_used(heap), 5);
    ges_fail_limit(heap, "MaxLoopIterations", 1);
    assert_written(value, EVERY_KIND);
    assert_ok(ges_value_write_json(value, discard, NULL, NULL));
    assert_int_equal(ges_value_write(value, refuse_output, NULL), GES_ERROR_WRITE);
    assert_true(heap->metered && heap->work_left == 5 && heap->room == 0 && heap->failure.limit == 1);
    assert_int_equal(counter.allocations, allocations);
    ges_value_release(value);
    close_local(heap, &counter);
}

static void shared_parts_are_visited_once(void **state) {
    (void)state;
    counting_allocator counter;
    ges_heap *heap = open_local(&counter);
    char *long_text = calloc(100000, 1);
    ges_value graphs[3];
    for (int index = 0; index < 3; index++) {
        long_text[99999] = (char)(index == 2);
        assert_ok(ges_make_text(heap, long_text, 100000, &graphs[index]));
        graphs[index] = nested(heap, graphs[index], 60, 2);
    }
    ges_heap_meter(heap, true, GES_UNLIMITED, 30000);
    assert_true(ges_equal(heap, graphs[0], graphs[1]));
    assert_false(ges_equal(heap, graphs[0], graphs[2]));
    assert_int_equal(ges_hash(heap, graphs[0]), ges_hash(heap, graphs[1]));
    assert_false(ges_failed(heap));
    assert_true(ges_is_nothing(ges_to_text(heap, graphs[0])));
    assert_string_equal(heap->failure.limit_name, "MaxHandlerWork");

    ges_value copy;
    assert_ok(ges_value_keep(NULL, graphs[0], &copy));
    assert_true(are_equal(copy, graphs[1]));
    assert_int_equal(ges_value_write(copy, discard, NULL), GES_ERROR_LIMIT);
    assert_int_equal(ges_value_write_json(copy, discard, NULL, NULL), GES_ERROR_FORMAT);
    ges_value_release(copy);
    for (int index = 0; index < 3; index++) {
        ges_value_release(graphs[index]);
    }
    free(long_text);
    close_local(heap, &counter);
}

enum {
    DEPTH = 100000
};

static void *walk_deep_value(void *user) {
    const ges_value *deep = user;
    ges_value copy = ges_nothing();
    bool equal = false;
    ges_buffer text = GES_INIT(ges_buffer);
    bool passed = ges_value_keep(NULL, *deep, &copy) == GES_OK && ges_value_equal(copy, *deep, &equal) == GES_OK &&
                  equal && ges_value_hash(copy) == ges_value_hash(*deep) &&
                  ges_value_write(copy, ges_buffer_write, &text) == GES_OK &&
                  text.length == 1 + DEPTH * strlen("[, 0]") &&
                  ges_value_write_json(copy, discard, NULL, NULL) == GES_ERROR_FORMAT;
    ges_buffer_release(&text);
    ges_value_release(copy);
    return passed ? user : NULL;
}

static void deep_values_need_little_stack(void **state) {
    (void)state;
    counting_allocator counter;
    ges_heap *heap = open_local(&counter);
    ges_value deep = ges_integer(1);
    for (int depth = 0; depth < DEPTH; depth++) {
        ges_value parts[] = {deep, ges_integer(0)};
        assert_ok(ges_make_list(heap, parts, 2, &deep));
        ges_value_release(parts[0]);
    }
    assert_non_null(run_on_small_stack(walk_deep_value, &deep));
    ges_value_release(deep);
    close_local(heap, &counter);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(values_equal_only_their_like),
                                       cmocka_unit_test(orders_follow_the_ranks),
                                       cmocka_unit_test(walks_survive_running_out),
                                       cmocka_unit_test(copies_outlive_their_heap_and_keep_their_text),
                                       cmocka_unit_test(a_copied_map_follows_its_new_shape),
                                       cmocka_unit_test(writing_leaves_a_running_handler_alone),
                                       cmocka_unit_test(shared_parts_are_visited_once),
                                       cmocka_unit_test(deep_values_need_little_stack)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
