// Tables against a plain array, also when all keys collide, and indexing in long texts.
#include <stdio.h>

#include "support/check.h"
#include "support/seeded.h"
#include "value/table.h"
#include "value/walk.h"

enum {
    KEY_COUNT = 400
};

static void begin(ges_heap *heap) {
    ges_allocator allocator;
    assert_true(ges_allocator_resolve(NULL, &allocator));
    ges_heap_begin(heap, &allocator);
}

/// The digits of a number in bijective base 3, so that many keys begin with others, and some differ by a NUL.
static ges_value key_for(ges_heap *heap, unsigned number) {
    char bytes[16];
    size_t length = 0;
    for (; number != 0; number = (number - 1) / 3) {
        bytes[length++] = "\0a\x7F"[(number - 1) % 3];
    }
    return ges_of_string(heap, GES_FORM_TEXT, (ges_text){bytes, length});
}

static void assert_sorted(ges_value table) {
    ges_sort_entries(table);
    const ges_shape *keys = ges_shape_of(ges_map_of(table));
    for (uint32_t slot = 1; slot < keys->count; slot++) {
        assert_true(ges_text_compare(ges_text_of(keys->keys[slot - 1]), ges_text_of(keys->keys[slot])) < 0);
    }
}

static void change_at_random(uint32_t distinct_hashes) {
    ges_heap heap;
    begin(&heap);
    ges_generator random = seeded(distinct_hashes);
    ges_value keys[KEY_COUNT];
    bool is_there[KEY_COUNT] = {false};
    for (unsigned number = 0; number < KEY_COUNT; number++) {
        keys[number] = key_for(&heap, number);
        ges_string_of(keys[number])->hash = distinct_hashes != 0 ? 1 + number % distinct_hashes : 0;
    }
    int64_t bytes_of_keys = ges_heap_used(&heap);
    ges_value table = ges_table_new(&heap, 0);
    for (int step = 0; step < 12000; step++) {
        size_t number = (size_t)ges_generator_integer(&random, 0, KEY_COUNT - 1);
        bool grows = step / 2000 % 2 == 0;
        const ges_value *place = ges_map_lookup(table, ges_string_of(keys[number]));
        assert_true((place != NULL) == is_there[number] && (place == NULL || place->as.integer == (int64_t)number));
        if (is_there[number] != grows || step % 16 == 0) {
            if (place != NULL) {
                ges_table_remove(&heap, &table, (uint32_t)(place - ges_map_of(table)->values));
            } else {
                *ges_table_add(&heap, &table, keys[number]) = ges_of_integer((int64_t)number, GES_UNIT_NONE);
            }
            is_there[number] = !is_there[number];
        }
        if (step % 301 == 0) {
            assert_sorted(table);
        } else if (step % 211 == 0) {
            ges_value copy = ges_table_from(&heap, table);
            ges_release(&heap, table);
            table = copy;
        }
        uint32_t count = ges_map_of(table)->count;
        assert_int_equal(ges_heap_used(&heap), bytes_of_keys + ges_table_bytes(count));
        assert_true(ges_shape_of(ges_map_of(table))->table.capacity <= 2 * count + 16);
    }
    ges_release(&heap, table);
    assert_int_equal(ges_heap_used(&heap), bytes_of_keys);
    ges_heap_end(&heap);
}

static void a_table_finds_what_it_was_given_whatever_the_hashes(void **state) {
    (void)state;
    change_at_random(0);
    change_at_random(1);
    change_at_random(7);
}

static void a_table_is_the_same_value_as_a_map_with_a_shape(void **state) {
    (void)state;
    ges_heap heap;
    begin(&heap);
    ges_value keys[50];
    ges_value table = ges_table_new(&heap, 0);
    for (unsigned count = 0; count < GES_COUNT_OF(keys); count++) {
        ges_value shaped = ges_map_from(&heap, GES_NOTHING, keys, keys, count);
        assert_true(count % 2 == 0 || ges_equal(&heap, table, shaped));
        assert_int_equal(ges_value_hash(table), ges_value_hash(shaped));
        keys[count] = key_for(&heap, count * 37 % 101);
        *ges_table_add(&heap, &table, keys[count]) = ges_retain(keys[count]);
        assert_false(ges_equal(&heap, table, shaped));
    }
    *ges_table_add(&heap, &table, key_for(&heap, 200)) = GES_NOTHING;
    ges_heap storage;
    ges_value shared = ges_copy_into(ges_heap_resolve(NULL, &storage), table);
    assert_true(!ges_is_table(shared) && ges_equal(&heap, shared, table));
    assert_true(ges_value_find(shared, ges_text_of(keys[9]), NULL));
    ges_value_release(shared);
    ges_heap_end(&heap);
}

typedef struct costs {
    int64_t bytes;
    int64_t work;
    int64_t bytes_elsewhere; ///< Of the same tables in another heap.
} costs;

/// Copies a table with short and long keys many times, compares the copies, and changes the keys of some.
static costs copy_and_change(ges_value (*copy_of)(ges_heap *heap, ges_value table), uint32_t sharers) {
    ges_heap heap;
    ges_heap other;
    begin(&heap);
    begin(&other);
    heap.work_epoch = 1;
    ges_heap_meter(&heap, true, GES_UNLIMITED, GES_UNLIMITED);
    ges_value table = ges_table_new(&heap, 0);
    char letters[400];
    memset(letters, 'k', sizeof letters);
    for (size_t length = sizeof letters; length != 0; length -= 4) {
        ges_value key = ges_of_string(&heap, GES_FORM_TEXT, (ges_text){letters, length});
        *ges_table_add(&heap, &table, key) = ges_of_integer((int64_t)length, GES_UNIT_NONE);
        ges_release(&heap, key);
    }
    ges_value lists[2];
    for (int side = 0; side < 2; side++) {
        lists[side] = ges_of_list(ges_list_new(&heap, 30));
        while (ges_list_of(lists[side])->count < 30) {
            ges_list_put(ges_list_of(lists[side]), copy_of(&heap, table));
        }
    }
    ges_value *copies = ges_list_of(lists[1])->items;
    assert_int_equal(ges_shape_of(ges_map_of(copies[0]))->object.references, sharers);
    assert_true(ges_equal(&heap, lists[0], lists[1]) && ges_equal(&heap, copies[0], copies[1]));
    ges_value abroad = ges_copy_into(&other, lists[1]);
    assert_true(ges_equal(&heap, lists[0], abroad));
    ges_value key = key_for(&heap, 5);
    *ges_table_add(&heap, &copies[0], key) = GES_NOTHING;
    ges_table_remove(&heap, &copies[1], 0);
    assert_true(ges_map_search(copies[0], ges_string_of(key)) != NULL &&
                ges_map_search(copies[2], ges_string_of(key)) == NULL);
    assert_true(ges_length_of(copies[1]) == 99 && ges_equal(&heap, copies[2], table));
    costs paid = {ges_heap_used(&heap), GES_UNLIMITED - heap.work_left, ges_heap_used(&other)};
    const ges_value held[] = {key, table, lists[0], lists[1]};
    for (size_t index = 0; index < GES_COUNT_OF(held); index++) {
        ges_release(&heap, held[index]);
    }
    assert_int_equal(ges_heap_used(&heap), 0);
    ges_heap_end(&heap);
    ges_heap_end(&other);
    return paid;
}

static void tables_cost_the_same_whether_or_not_they_share_their_keys(void **state) {
    (void)state;
    costs apart = copy_and_change(ges_table_from, 1);
    costs sharing = copy_and_change(ges_table_copy, 58);
    assert_memory_equal(&apart, &sharing, sizeof apart);
}

static void any_scalar_of_a_long_text_is_found_from_a_mark_near_it(void **state) {
    (void)state;
    static const char *const SCALARS[] = {"a", "ü", "中", "😀"};
    for (size_t count = 60; count < 700; count += count < 135 ? 1 : 97) {
        ges_heap heap;
        begin(&heap);
        ges_buffer bytes = GES_INIT(ges_buffer);
        for (size_t index = 0; index < count; index++) {
            const char *scalar = SCALARS[index * index / 7 % 4];
            assert_true(ges_buffer_write(&bytes, scalar, strlen(scalar)));
        }
        const ges_string *text =
            ges_string_of(ges_of_string(&heap, GES_FORM_TEXT, (ges_text){bytes.data, bytes.length}));
        for (size_t turn = 0; turn < count; turn++) {
            size_t index = count % 2 == 0 ? turn : count - 1 - turn;
            assert_string_equal(ges_string_of(ges_string_scalar_at(&heap, text, (int64_t)index))->bytes,
                                SCALARS[index * index / 7 % 4]);
        }
        assert_true(count <= GES_MARKED_SCALARS || *ges_mark_count_of(text) == (count - 1) / GES_MARKED_SCALARS);
        assert_string_equal(text->bytes, bytes.data);
        ges_buffer_release(&bytes);
        ges_heap_end(&heap);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_table_finds_what_it_was_given_whatever_the_hashes),
                                       cmocka_unit_test(a_table_is_the_same_value_as_a_map_with_a_shape),
                                       cmocka_unit_test(tables_cost_the_same_whether_or_not_they_share_their_keys),
                                       cmocka_unit_test(any_scalar_of_a_long_text_is_found_from_a_mark_near_it)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
