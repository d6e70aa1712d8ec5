// Collection operations on large operands: against naive models, and for the work and memory that they take.
#include <stdio.h>
#include <stdlib.h>

#include "base/hash.h"
#include "support/operation_fixture.h"
#include "support/seeded.h"

typedef enum flavour {
    FEW_INTEGERS,
    SPACED_INTEGERS,
    ANY_INTEGERS,
    CLUSTERED_INTEGERS,
    ANY_REALS,
    NUMBERS_NEAR_TWO_TO_THE_53,
    NAMES,
    LONG_NAMES,
    NESTED,
    MIXED,
    FLAVOUR_COUNT
} flavour;

static const uint32_t sizes[] = {0, 1, 2, 8, 9, 16, 17, 33, 300, 1100};

static ges_value integer(int64_t value) {
    return ges_of_integer(value, GES_UNIT_NONE);
}

/// For objects that the tests make for themselves, before any failure is arranged.
static void *present(void *object) {
    if (object == NULL) {
        abort();
    }
    return object;
}

static ges_value draw_value(ges_heap *heap, ges_generator *random, flavour kind) {
    int64_t small = ges_generator_integer(random, -40, 40);
    char text[64];
    switch (kind) {
    case FEW_INTEGERS: return integer(small / 8);
    case SPACED_INTEGERS: return ges_of_integer(small * (INT64_C(1) << 40) + 5, GES_UNIT_METER);
    case ANY_INTEGERS: return integer((int64_t)ges_generator_next(random));
    case CLUSTERED_INTEGERS: return integer(small + (small % 2 == 0 ? INT64_MAX / 2 : INT64_MIN / 2));
    case ANY_REALS: return small % 4 == 0 ? ges_of_percentage((double)small / 8) : ges_of_number(any_finite(random), 0);
    case NUMBERS_NEAR_TWO_TO_THE_53: return small > 30 ? ges_of_number(0.5, 0) : integer((INT64_C(1) << 53) + small);
    case NAMES:
    case LONG_NAMES: {
        int length = snprintf(text, sizeof text, kind == NAMES ? "unit%d%c" : "é%d and then more%c", (int)small / 4,
                              (int)(small & 3) * 40);
        return ges_of_string(heap, GES_FORM_TEXT, (ges_text){text, (size_t)length - (small % 5 == 0)});
    }
    case NESTED: {
        ges_value item = integer(small);
        return ges_list_from(heap, &item, 1);
    }
    default: return draw_value(heap, random, small < -10 ? FEW_INTEGERS : small < 20 ? NAMES : NESTED);
    }
}

static ges_value draw_list(ges_heap *heap, ges_generator *random, flavour kind, uint32_t count) {
    ges_list *list = present(ges_list_new(heap, count));
    while (list->count < count) {
        ges_list_put(list, draw_value(heap, random, kind));
    }
    return ges_of_list(list);
}

/// `count` integers from `first`.
static ges_value counted_list(ges_heap *heap, int64_t first, uint32_t count) {
    ges_list *list = present(ges_list_new(heap, count));
    while (list->count < count) {
        ges_list_put(list, integer(first + list->count));
    }
    return ges_of_list(list);
}

/// Calls `check` with two lists of each flavour and size.
static void for_each_pair(void (*check)(fixture *test, const ges_value *lists)) {
    ges_generator random = seeded(7);
    fixture test;
    ges_heap *heap = fixture_open(&test, NULL, 0);
    for (size_t round = 0; round < FLAVOUR_COUNT * GES_COUNT_OF(sizes); round++) {
        ges_value lists[2];
        for (int side = 0; side < 2; side++) {
            lists[side] = draw_list(heap, &random, (flavour)(round % FLAVOUR_COUNT), sizes[round / FLAVOUR_COUNT]);
        }
        check(&test, lists);
        ges_release(heap, lists[0]);
        ges_release(heap, lists[1]);
    }
    fixture_close(&test);
}

static void check_order(fixture *test, const ges_value *lists) {
    const ges_list *keys = ges_list_of(lists[0]);
    ges_value indexes = counted_list(test->env.heap, 0, keys->count);
    for (int descending = 0; descending < 2; descending++) {
        ges_value result =
            fixture_build(test, GES_OP_ORDER_BUILDER_CREATE,
                          descending ? GES_OP_ORDER_BUILDER_FINISH_DESCENDING : GES_OP_ORDER_BUILDER_FINISH_ASCENDING,
                          indexes, lists[0]);
        const ges_list *sorted = ges_list_of(result);
        assert_int_equal(sorted->count, keys->count);
        // Strictly rising by key and then by index, which also shows that no index repeats.
        for (uint32_t place = 1; place < sorted->count; place++) {
            int64_t earlier = sorted->items[place - 1].as.integer;
            int64_t later = sorted->items[place].as.integer;
            int order;
            assert_true(ges_sort_order(keys->items[earlier], keys->items[later], &order));
            assert_true(order == 0 ? earlier < later : (order > 0) == descending);
        }
        ges_release(test->env.heap, result);
    }
    ges_release(test->env.heap, indexes);
}

static void test_ordering_is_sorted_and_stable(void **state) {
    (void)state;
    for_each_pair(check_order);
}

static uint32_t occurrences(ges_heap *heap, const ges_list *list, uint32_t end, ges_value item) {
    uint32_t count = 0;
    for (uint32_t index = 0; index < end; index++) {
        count += ges_equal(heap, list->items[index], item);
    }
    return count;
}

static void check_multisets(fixture *test, const ges_value *lists) {
    ges_heap *heap = test->env.heap;
    const ges_list *left = ges_list_of(lists[0]);
    const ges_list *right = ges_list_of(lists[1]);
    ges_list *models[] = {present(ges_list_new(heap, left->count)), present(ges_list_new(heap, left->count)),
                          present(ges_list_new(heap, left->count))};
    for (uint32_t index = 0; index < left->count; index++) {
        ges_value item = left->items[index];
        uint32_t before = occurrences(heap, left, index, item);
        ges_list_put(models[before < occurrences(heap, right, right->count, item) ? 0 : 1], ges_retain(item));
        if (before == 0) {
            ges_list_put(models[2], ges_retain(item));
        }
    }
    ges_value results[3] = {fixture_run(test, GES_OP_INTERSECT, 0, lists, 2)};
    assert_true(ges_collection_subtract(&test->env, lists[0], lists[1], &results[1]));
    results[2] = fixture_run(test, GES_OP_DISTINCT, 0, lists, 1);
    assert_int_equal(fixture_run(test, GES_OP_CONTAINS_ANY, 0, lists, 2).as.integer, models[0]->count > 0);
    for (int index = 0; index < 3; index++) {
        assert_true(ges_equal(heap, results[index], ges_of_list(models[index])));
        ges_release(heap, results[index]);
        ges_release(heap, ges_of_list(models[index]));
    }
}

static void test_multisets_match_counting(void **state) {
    (void)state;
    for_each_pair(check_multisets);
}

/// Each value is in the group of its key's text, in order, and the last one is also the key's value in a map.
static void check_groups(fixture *test, const ges_value *lists) {
    ges_heap *heap = test->env.heap;
    const ges_list *drawn = ges_list_of(lists[0]);
    // Keys come twice over as the same object, which is the group builder's short cut.
    ges_list *keys = present(ges_list_new(heap, drawn->count));
    while (keys->count < drawn->count) {
        ges_list_put(keys, ges_retain(drawn->items[keys->count / 2]));
    }
    ges_value indexes = counted_list(heap, 0, keys->count);
    ges_value groups =
        fixture_build(test, GES_OP_GROUP_BUILDER_CREATE, GES_OP_GROUP_BUILDER_FINISH, indexes, ges_of_list(keys));
    ges_value latest =
        fixture_build(test, GES_OP_MAP_BUILDER_CREATE, GES_OP_MAP_BUILDER_FINISH, indexes, ges_of_list(keys));
    for (uint32_t index = 0; index < keys->count; index++) {
        ges_value text = ges_to_text(heap, keys->items[index]);
        int32_t slot = ges_shape_find(ges_shape_of(ges_map_of(groups)), ges_text_of(text));
        assert_true(slot >= 0);
        const ges_list *group = ges_list_of(ges_map_of(groups)->values[slot]);
        assert_int_equal(group->count, occurrences(heap, keys, keys->count, keys->items[index]));
        assert_int_equal(group->items[occurrences(heap, keys, index, keys->items[index])].as.integer, index);
        assert_int_equal(ges_map_of(latest)->values[slot].as.integer, group->items[group->count - 1].as.integer);
        ges_release(heap, text);
    }
    ges_release(heap, latest);
    ges_release(heap, groups);
    ges_release(heap, indexes);
    ges_release(heap, ges_of_list(keys));
}

static void test_groups_and_maps_hold_every_key(void **state) {
    (void)state;
    for_each_pair(check_groups);
}

/// The work that an opcode takes, or -1 if `budget` is not enough. Takes over two operands.
static int64_t work_of(fixture *test, int opcode, int amount, ges_value left, ges_value right, int64_t budget) {
    ges_heap *heap = test->env.heap;
    ges_value operands[] = {left, right};
    ges_heap_meter(heap, true, GES_UNLIMITED, budget);
    ges_release(heap, fixture_run(test, opcode, amount, operands, 2));
    int64_t work = ges_failed(heap) ? -1 : budget - heap->work_left;
    if (ges_failed(heap)) {
        assert_string_equal(heap->failure.limit_name, "MaxHandlerWork");
    }
    ges_heap_clear_failure(heap);
    ges_heap_meter(heap, false, GES_UNLIMITED, GES_UNLIMITED);
    ges_release(heap, left);
    ges_release(heap, right);
    return work;
}

static void test_work_is_near_linear(void **state) {
    (void)state;
    static const uint8_t opcodes[] = {GES_OP_INTERSECT,       GES_OP_CONTAINS_ANY, GES_OP_DISTINCT, GES_OP_UNION,
                                      GES_OP_SORT_DESCENDING, GES_OP_DROP_LOWEST,  GES_OP_SHUFFLE,  GES_OP_ZIP};
    const uint32_t count = 20000;
    fixture test;
    ges_heap *heap = fixture_open(&test, NULL, 0);
    for (size_t index = 0; index < GES_COUNT_OF(opcodes); index++) {
        int64_t work = work_of(&test, opcodes[index], 5, counted_list(heap, 0, count), counted_list(heap, count, count),
                               GES_UNLIMITED);
        assert_in_range(work, count, 25 * count);
    }
    fixture_close(&test);
}

static void test_colliding_keys_are_paid_for(void **state) {
    (void)state;
    const uint32_t count = 400;
    fixture test;
    ges_heap *heap = fixture_open(&test, NULL, 0);
    ges_list *keys = present(ges_list_new(heap, count));
    for (int64_t key = 0; keys->count < count; key++) {
        if (ges_hash_word(GES_FORM_INTEGER, (uint64_t)key) % 1024 == 0) {
            ges_list_put(keys, integer(key));
        }
    }
    assert_true(work_of(&test, GES_OP_DISTINCT, 0, ges_of_list(keys), GES_NOTHING, GES_UNLIMITED) > count * count / 2);
    fixture_close(&test);
}

static ges_value repetitive_text(ges_heap *heap, size_t length, char middle) {
    ges_string *string = present(ges_string_new(heap, length, length));
    memset(string->bytes, 'a', length);
    string->bytes[length / 2] = middle;
    return ges_of_object(GES_FORM_TEXT, string);
}

static void test_endless_operations_run_out_of_work(void **state) {
    (void)state;
    const int64_t budget = 100000;
    fixture test;
    ges_heap *heap = fixture_open(&test, NULL, 0);
    ges_value range = ges_of_integer_range(heap, 1, INT64_MAX, 1);
    ges_value halves = ges_of_float_range(heap, 0.5, 1e18, 1);
    static const uint8_t on_ranges[] = {GES_OP_HAS_ALL, GES_OP_CONTAINS_ALL, GES_OP_STARTS_WITH};
    for (size_t index = 0; index < GES_COUNT_OF(on_ranges); index++) {
        assert_int_equal(work_of(&test, on_ranges[index], 0, ges_retain(halves), ges_retain(halves), budget), -1);
    }
    ges_release(heap, halves);
    static const uint8_t on_iterators[] = {GES_OP_COUNT, GES_OP_LAST, GES_OP_TAKE_LAST, GES_OP_DISTINCT,
                                           GES_OP_SHUFFLE};
    for (size_t index = 0; index < GES_COUNT_OF(on_iterators); index++) {
        ges_value iterator = fixture_run(&test, GES_OP_ITERATOR_CREATE, 0, &range, 1);
        assert_int_equal(work_of(&test, on_iterators[index], 1, iterator, GES_NOTHING, budget), -1);
    }
    ges_release(heap, range);
    assert_int_equal(
        work_of(&test, GES_OP_CONTAINS, 0, repetitive_text(heap, 5000, 'b'), repetitive_text(heap, 10000, 'a'), budget),
        -1);
    assert_int_equal(
        work_of(&test, GES_OP_TAKE_WEIGHTED, 2000, counted_list(heap, 1, 2000), counted_list(heap, 1, 2000), budget),
        -1);
    fixture_close(&test);
}

static void build_everything(fixture *test, ges_value list) {
    static const uint8_t creates[] = {GES_OP_MAP_BUILDER_CREATE, GES_OP_DISTINCT_BUILDER_CREATE,
                                      GES_OP_GROUP_BUILDER_CREATE, GES_OP_ORDER_BUILDER_CREATE};
    for (size_t index = 0; index < GES_COUNT_OF(creates); index++) {
        ges_release(test->env.heap,
                    fixture_build(test, creates[index], builder_opcode(creates[index], "Finish"), list, list));
    }
}

static void test_warm_operations_call_no_allocator(void **state) {
    (void)state;
    ges_generator random = seeded(3);
    fixture test;
    ges_heap *heap = fixture_open(&test, NULL, 0);
    ges_value list = draw_list(heap, &random, ANY_INTEGERS, 3000);
    build_everything(&test, list);
    size_t allocations = test.counter.allocations;
    build_everything(&test, list);
    assert_int_equal(test.counter.allocations, allocations);
    ges_release(heap, list);
    fixture_close(&test);
}

static void test_each_failed_allocation_leaks_nothing(void **state) {
    (void)state;
    bool failed = true;
    for (size_t attempt = 1; failed; attempt++) {
        fixture test;
        ges_heap *heap = fixture_open(&test, NULL, 0);
        ges_value list = counted_list(heap, 0, 1100);
        test.counter.fail_at = test.counter.allocations + attempt;
        build_everything(&test, list);
        failed = test.counter.failed;
        // The pools try again, which may succeed.
        assert_true(!ges_failed(heap) || (failed && heap->failure.kind == GES_FAILURE_MEMORY));
        ges_release(heap, list);
        fixture_close(&test);
    }
}

/// The interpreter adds as many items to a list builder as it has `room` for, and a finished builder starts again.
static void test_list_builder_keeps_its_contract(void **state) {
    (void)state;
    fixture test;
    ges_heap *heap = fixture_open(&test, NULL, 0);
    test.limits.max_generated_collection_items = 150;
    ges_value operands[] = {fixture_run(&test, GES_OP_LIST_BUILDER_CREATE, 0, NULL, 0), integer(1)};
    const ges_list_builder *builder = operands[0].as.object;
    for (uint32_t count = 0; count <= 150; count++) {
        for (uint32_t added = 1; added <= count; added++) {
            (void)fixture_run(&test, GES_OP_LIST_BUILDER_ADD, 0, operands, 2);
            assert_true(added + builder->room <= 150);
            assert_true(added + builder->room <= ges_list_capacity(ges_list_of(builder->list)));
        }
        ges_value list = fixture_run(&test, GES_OP_LIST_BUILDER_FINISH, 0, operands, 1);
        assert_int_equal(builder->room, 0);
        assert_int_equal(ges_list_of(list)->count, count);
        assert_true(ges_list_capacity(ges_list_of(list)) <= 2 * count + 3);
        ges_release(heap, list);
    }
    ges_release(heap, operands[0]);
    fixture_close(&test);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_ordering_is_sorted_and_stable),
        cmocka_unit_test(test_multisets_match_counting),
        cmocka_unit_test(test_groups_and_maps_hold_every_key),
        cmocka_unit_test(test_work_is_near_linear),
        cmocka_unit_test(test_colliding_keys_are_paid_for),
        cmocka_unit_test(test_endless_operations_run_out_of_work),
        cmocka_unit_test(test_warm_operations_call_no_allocator),
        cmocka_unit_test(test_each_failed_allocation_leaks_nothing),
        cmocka_unit_test(test_list_builder_keeps_its_contract),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
