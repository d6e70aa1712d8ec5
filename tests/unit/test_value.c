// Making and reading values.
#include <math.h>
#include <stdio.h>

#include "support/seeded.h"
#include "support/value_checks.h"
#include "value/intern.h"

static void numbers_are_canonical(void **state) {
    (void)state;
    assert_int_equal(ges_value_kind(ges_number(12.0)), GES_KIND_INTEGER);
    assert_int_equal(ges_value_kind(ges_number(0x1p63)), GES_KIND_FLOAT);
    assert_true(are_equal(ges_number(-0.0), ges_integer(0)));
    assert_true(are_equal(ges_percentage(-0.0), ges_percentage(0)));
    for (int exponent = -20; exponent < 70; exponent++) {
        double real = ldexp(1, exponent);
        const double near[] = {real, -real, real * 1.5, nextafter(real, 0), nextafter(-real, -INFINITY)};
        for (size_t index = 0; index < GES_COUNT_OF(near); index++) {
            bool is_whole = near[index] == trunc(near[index]) && near[index] >= -0x1p63 && near[index] < 0x1p63;
            assert_int_equal(ges_value_kind(ges_number(near[index])), is_whole ? GES_KIND_INTEGER : GES_KIND_FLOAT);
            assert_true(ges_value_number(ges_number(near[index])) == near[index]);
        }
    }
    const ges_value absent[] = {ges_nothing(),
                                ges_number(NAN),
                                ges_percentage(NAN),
                                ges_integer_in(1, 31),
                                ges_number_in(1.5, -1),
                                ges_series_from(3, 0),
                                ges_series_from(GES_SERIES_FIBONACCI, -1)};
    for (size_t index = 0; index < GES_COUNT_OF(absent); index++) {
        assert_int_equal(ges_value_kind(absent[index]), GES_KIND_NOTHING);
    }
    assert_int_equal(ges_value_unit(ges_number_in(1.5, GES_UNIT_METER)), GES_UNIT_METER);
    assert_true(ges_value_integer(ges_number(-2.9)) == -2 && ges_value_integer(ges_number(1e300)) == INT64_MAX);
    assert_true(ges_value_number(ges_percentage(0.25)) == 0.25 && ges_value_integer(ges_boolean(true)) == 1);
    assert_written(ges_percentage(INFINITY), "Infinity%");
}

static void macros_give_what_their_functions_do(void **state) {
    (void)state;
    const ges_value made[] = {ges_integer(INT64_MIN), (ges_integer)(INT64_MIN)};
    assert_memory_equal(&made[0], &made[1], sizeof *made);
    const ges_value values[] = {ges_integer(INT64_MAX), ges_integer_in(-3, GES_UNIT_METER),  ges_boolean(true),
                                ges_number(-2.5),       ges_number_in(0.5, GES_UNIT_SECOND), ges_percentage(1.5),
                                ges_nothing()};
    for (size_t index = 0; index < GES_COUNT_OF(values); index++) {
        assert_true(ges_value_integer(values[index]) == (ges_value_integer)(values[index]));
        assert_true(ges_value_number(values[index]) == (ges_value_number)(values[index]));
    }
}

static void every_kind_has_its_views(void **state) {
    (void)state;
    static const struct {
        const char *text;
        const char *kind;
        size_t length;
        bool has_value, numeric, truth;
    } cases[] = {{"nothing", "Nothing", 0, false, false, false},
                 {"false", "Boolean", 0, true, true, false},
                 {"0m", "Integer", 0, true, true, false},
                 {"0.5", "Float", 0, true, true, true},
                 {"0%", "Percentage", 0, true, true, false},
                 {"''", "Text", 0, false, false, false},
                 {"'tRUe'", "Text", 4, true, false, true},
                 {"'trux'", "Text", 4, true, false, false},
                 {"'1'", "Text", 1, true, false, true},
                 {"'a\xF0\x9F\x98\x80'", "Text", 2, true, false, false},
                 {"#true", "Tag", 4, true, false, false},
                 {":Vector(0, 0, 1)", "Vector", 0, true, false, true},
                 {":Point()", "Point", 0, true, false, false},
                 {":Range(2, 1)", "IntegerRange", 0, false, false, false},
                 {":Range(0, 1e15)", "IntegerRange", INT32_MAX, true, false, false},
                 {":Range(0, 1, 0.5)", "FloatRange", 3, true, false, false},
                 {":Series(factorial)", "Series", 0, true, false, false},
                 {":Dice[2, 1]", "Dice", 2, true, true, false},
                 {":Bytes[1, 0]", "Bytes", 2, true, false, false},
                 {"[]", "List", 0, false, false, false},
                 {"[a: 1]", "Map", 1, true, false, false},
                 {":Record('A', [a: 1])", "Record", 1, true, false, false},
                 {":Handler(A())", "Handler", 0, true, false, false},
                 {":Message(A())", "Message", 0, true, false, false}};
    for (size_t index = 0; index < GES_COUNT_OF(cases); index++) {
        ges_value value = literal(NULL, cases[index].text);
        assert_string_equal(ges_kind_name(ges_value_kind(value)), cases[index].kind);
        assert_int_equal(ges_value_length(value), cases[index].length);
        assert_int_equal(ges_value_has_value(value), cases[index].has_value);
        assert_int_equal(ges_value_is_numeric(value), cases[index].numeric);
        assert_int_equal(ges_value_boolean(value), cases[index].truth);
        ges_value_release(value);
    }
    assert_null(ges_kind_name(GES_KIND_BYTES + 1));
}

static void units_have_names_and_suffixes(void **state) {
    (void)state;
    ges_unit parsed;
    for (ges_unit unit = GES_UNIT_NONE; unit <= GES_UNIT_COULOMB; unit++) {
        assert_true(ges_unit_parse(ges_text_from(ges_unit_name(unit)), &parsed) && parsed == unit);
        assert_true(ges_unit_parse(ges_text_from(ges_unit_suffix(unit)), &parsed) && parsed == unit);
    }
    assert_true(ges_unit_parse(ges_text_from("kg*m^2"), &parsed) && parsed == GES_UNIT_KILOGRAM_SQUARE_METER);
    assert_false(ges_unit_parse(ges_text_from("km"), &parsed));
    assert_false(ges_unit_parse(ges_text_from("meters"), &parsed));
    assert_null(ges_unit_name(GES_UNIT_COULOMB + 1));
    assert_null(ges_unit_suffix(-1));
}

static void readers_give_the_content(void **state) {
    (void)state;
    ges_value all = literal(NULL, EVERY_KIND);
    const ges_value *items = ges_list_of(all)->items;
    double reals[3];
    int64_t integers[3];
    ges_series series;
    ges_value item;
    ges_text key;
    assert_string_equal(ges_value_text(items[7]).data, "ready");
    assert_true(ges_value_coordinates(items[8], reals) && reals[1] == 2.5);
    assert_true(ges_value_integer_range(items[10], integers) && integers[1] == 9 && integers[2] == 2);
    assert_true(ges_value_float_range(items[11], reals) && reals[0] == 0.5 && reals[2] == 0.25);
    assert_true(ges_value_series(items[12], &series, integers) && series == GES_SERIES_FIBONACCI && integers[0] == 3);
    assert_true(ges_value_item(items[14], 1, &item) && ges_value_integer(item) == 3);
    assert_true(ges_value_item(all, 2, &item) && ges_value_integer(item) == -7);
    assert_true(ges_value_item(items[17], 0, &item) && ges_value_integer(item) == 1);
    assert_true(ges_value_key(items[17], 1, &key) && strcmp(key.data, "a b") == 0);
    assert_true(ges_value_find(items[18], ges_text_from("amount"), &item) && ges_value_integer(item) == 3);
    assert_string_equal(ges_value_type_name(items[18]), "Hit");
    assert_ok(ges_value_to_map(NULL, items[18], &item, NULL));
    assert_made(item, "[amount: 3]");
    assert_ok(ges_value_to_map(NULL, all, &item, NULL));
    assert_made(item, "nothing");

    assert_true(!ges_value_coordinates(all, reals) && reals[0] == 0);
    assert_true(!ges_value_integer_range(items[11], integers) && integers[0] == 0);
    assert_false(ges_value_float_range(all, NULL) || ges_value_series(all, NULL, NULL));
    assert_false(ges_value_item(items[14], 3, &item) || ges_value_item(items[6], 0, NULL));
    assert_false(ges_value_key(all, 0, &key) || ges_value_find(items[17], (ges_text){NULL, 1}, &item));
    assert_true(ges_value_text(all).length == 0 && ges_value_number(all) == 0 && ges_value_integer(all) == 0);
    assert_null(ges_value_type_name(items[17]));
    ges_value_release(all);
}

static void factories_check_their_arguments(void **state) {
    (void)state;
    ges_value value = ges_integer(1);
    const ges_text bad_key = {"\xC0\x80", 2};
    assert_int_equal(ges_make_text(NULL, "\xED\xA0\x80", 3, &value), GES_ERROR_ENCODING);
    assert_int_equal(ges_value_kind(value), GES_KIND_NOTHING);
    assert_int_equal(ges_make_map(NULL, &bad_key, &value, 1, &value), GES_ERROR_ENCODING);
    assert_int_equal(ges_make_text(NULL, "", SIZE_MAX, &value), GES_ERROR_LIMIT);
    assert_int_equal(ges_make_list(NULL, &value, SIZE_MAX, &value), GES_ERROR_LIMIT);
    assert_int_equal(ges_make_tag(NULL, "Ready", &value), GES_ERROR_NAME);
    assert_int_equal(ges_make_tag(NULL, " ", &value), GES_ERROR_NAME);
    assert_int_equal(ges_make_record(NULL, "unit", NULL, NULL, 0, &value), GES_ERROR_NAME);
    const ges_status statuses[] = {ges_make_text(NULL, NULL, 1, &value),
                                   ges_make_text(NULL, "a", 1, NULL),
                                   ges_make_tag(NULL, NULL, &value),
                                   ges_make_vector(NULL, 0, 0, 0, 31, &value),
                                   ges_make_point(NULL, 0, 0, 0, GES_UNIT_NONE, NULL),
                                   ges_make_integer_range(NULL, 0, 0, 0, NULL),
                                   ges_make_float_range(NULL, 0, 0, 0, NULL),
                                   ges_make_dice(NULL, (const int32_t[]){1, 0}, 2, &value),
                                   ges_make_dice(NULL, NULL, 1, &value),
                                   ges_make_list(NULL, NULL, 1, &value),
                                   ges_make_map(NULL, NULL, &value, 1, &value),
                                   ges_make_record(NULL, NULL, NULL, NULL, 0, &value),
                                   ges_value_keep(NULL, value, NULL),
                                   ges_value_to_map(NULL, value, NULL, NULL),
                                   ges_value_equal(value, value, NULL),
                                   ges_value_write(value, NULL, NULL)};
    for (size_t index = 0; index < GES_COUNT_OF(statuses); index++) {
        assert_int_equal(statuses[index], GES_ERROR_ARGUMENT);
    }
    assert_ok(ges_make_vector(NULL, 0, NAN, 0, GES_UNIT_NONE, &value));
    assert_made(value, "nothing");
    assert_ok(ges_make_float_range(NULL, 0, INFINITY, 1, &value));
    assert_made(value, "nothing");
    assert_ok(ges_make_tag(NULL, "\t#ready ", &value));
    assert_made(value, "#ready");
    assert_ok(ges_make_text(NULL, NULL, 0, &value));
    assert_made(value, "");
}

static void dice_of_any_size_are_sorted(void **state) {
    (void)state;
    ges_generator generator = seeded(1);
    int32_t rolls[100];
    for (size_t count = 0; count <= GES_COUNT_OF(rolls); count++) {
        int64_t sum = 0;
        for (size_t index = 0; index < count; index++) {
            sum += rolls[index] = (int32_t)(ges_generator_next(&generator) % INT32_MAX) + 1;
        }
        ges_value dice;
        assert_ok(ges_make_dice(NULL, rolls, count, &dice));
        assert_int_equal(ges_value_integer(dice), sum);
        for (size_t index = 0; index < count; index++) {
            assert_true(index == 0 || ges_dice_of(dice)->rolls[index - 1] >= ges_dice_of(dice)->rolls[index]);
            sum -= ges_dice_of(dice)->rolls[index];
        }
        assert_int_equal(sum, 0);
        ges_value_release(dice);
    }
}

/// Keys of NULs and one other byte often share their first eight bytes, and often repeat.
static void maps_are_sorted_and_the_last_entry_wins(void **state) {
    (void)state;
    ges_generator generator = seeded(2);
    char bytes[150][12];
    ges_text keys[150];
    ges_value values[150];
    for (size_t count = 0; count <= GES_COUNT_OF(keys); count++) {
        for (size_t index = 0; index < count; index++) {
            for (size_t place = 0; place < sizeof bytes[0]; place++) {
                bytes[index][place] = ges_generator_next(&generator) % 6 == 0 ? 'z' : '\0';
            }
            keys[index] = (ges_text){bytes[index], (size_t)(ges_generator_next(&generator) % 13)};
            values[index] = ges_integer((int64_t)index);
        }
        ges_value map;
        assert_ok(ges_make_map(NULL, keys, values, count, &map));
        ges_text previous;
        ges_text key;
        for (size_t index = 1; ges_value_key(map, index - 1, &previous) && ges_value_key(map, index, &key); index++) {
            int order = memcmp(previous.data, key.data, previous.length < key.length ? previous.length : key.length);
            assert_true(order < 0 || (order == 0 && previous.length < key.length));
        }
        for (size_t index = 0; index < count; index++) {
            ges_value found;
            assert_true(ges_value_find(map, keys[index], &found));
            ges_text winner = keys[ges_value_integer(found)];
            assert_true((size_t)ges_value_integer(found) >= index && winner.length == keys[index].length);
            assert_true(memcmp(winner.data, keys[index].data, winner.length) == 0);
        }
        assert_false(ges_value_find(map, ges_text_from("y"), NULL));
        ges_value_release(map);
    }
}

static void ranges_never_overflow(void **state) {
    (void)state;
    static const struct {
        int64_t from, to, step, length, last;
    } cases[] = {{INT64_MIN, INT64_MAX, INT64_MAX, 3, INT64_MAX - 1},
                 {INT64_MAX, INT64_MIN, INT64_MIN, 2, -1},
                 {INT64_MIN, INT64_MAX, 1, INT64_MAX, -2},
                 {10, 0, -3, 4, 1},
                 {1, 5, 0, 0, 0},
                 {1, 5, -1, 0, 0}};
    for (size_t index = 0; index < GES_COUNT_OF(cases); index++) {
        ges_value range;
        assert_ok(ges_make_integer_range(NULL, cases[index].from, cases[index].to, cases[index].step, &range));
        int64_t length = ges_range_length(range);
        assert_int_equal(length, cases[index].length);
        assert_int_equal(ges_range_contains(range, ges_integer(cases[index].last)), length != 0);
        assert_true(length == 0 || are_equal(ges_range_term(range, length - 1), ges_integer(cases[index].last)));
        assert_int_equal(ges_range_contains(range, ges_integer(2)), index == 2);
        assert_false(ges_range_contains(range, ges_integer_in(cases[index].last, GES_UNIT_METER)));
        ges_value_release(range);
    }
}

static void float_ranges_contain_exactly_their_terms(void **state) {
    (void)state;
    static const double bounds[][3] = {{0, 1, 0.1}, {2, -1, -0.3}, {0.1, 0.7, 0.2}};
    ges_value range;
    for (size_t index = 0; index < GES_COUNT_OF(bounds); index++) {
        assert_ok(ges_make_float_range(NULL, bounds[index][0], bounds[index][1], bounds[index][2], &range));
        for (int64_t place = 0; place < ges_range_length(range); place++) {
            ges_value term = ges_range_term(range, place);
            assert_true(ges_range_contains(range, term));
            assert_false(ges_range_contains(range, ges_number(nextafter(ges_value_number(term), 9))));
        }
        ges_value_release(range);
    }
    assert_ok(ges_make_float_range(NULL, 0, 1e300, 0.5, &range));
    assert_int_equal(ges_range_length(range), INT64_MAX);
    assert_true(ges_range_contains(range, ges_integer(INT64_C(1) << 60)));
    assert_false(ges_range_contains(range, ges_integer((INT64_C(1) << 60) + 1)));
    ges_value_release(range);
}

static void series_are_exact_while_they_fit(void **state) {
    (void)state;
    ges_value fibonacci = ges_series_from(GES_SERIES_FIBONACCI, 0);
    ges_value factorial = ges_series_from(GES_SERIES_FACTORIAL, 0);
    assert_written(ges_series_term(fibonacci, 0), "0");
    assert_written(ges_series_term(ges_series_from(GES_SERIES_FIBONACCI, 90), 2), "7540113804746346429");
    assert_true(fabs(ges_value_number(ges_series_term(fibonacci, 1476)) / 1.3069892237633993e308 - 1) < 1e-14);
    assert_written(ges_series_term(fibonacci, 1477), "Infinity");
    assert_written(ges_series_term(factorial, 0), "1");
    assert_written(ges_series_term(factorial, 20), "2432902008176640000");
    assert_written(ges_series_term(factorial, 21), "5.109094217170944e19");
    assert_true(isfinite(ges_value_number(ges_series_term(factorial, 170))));
    assert_written(ges_series_term(ges_series_from(GES_SERIES_FACTORIAL, INT64_MAX), INT64_MAX), "Infinity");
    assert_written(ges_series_term(factorial, -1), "nothing");
}

static void text_is_indexed_by_scalar(void **state) {
    (void)state;
    counting_allocator counter;
    ges_heap *heap = open_local(&counter);
    ges_value text = literal(heap, "'a\xF0\x9F\x98\x80\xC3\xA9'");
    assert_made(ges_string_scalar_at(heap, ges_string_of(text), 1), "\xF0\x9F\x98\x80");
    assert_made(ges_string_scalar_at(heap, ges_string_of(text), 2), "\xC3\xA9");
    assert_made(ges_string_scalar_at(heap, ges_string_of(text), 3), "nothing");
    ges_value_release(text);
    text = ges_to_text(heap, ges_integer_in(90, GES_UNIT_DEGREE));
    assert_int_equal(ges_value_length(text), 3);
    assert_made(text, "90\xC2\xB0");
    close_local(heap, &counter);
}

/// Interned objects come and go at random. With `crowded`, all have one of a few hashes.
static void churn_the_table(bool crowded) {
    counting_allocator counter;
    ges_heap *heap = open_local(&counter);
    ges_generator generator = seeded(3);
    ges_value live[300] = {{0}};
    for (int step = 0; step < 5000; step++) {
        size_t index = (size_t)(ges_generator_next(&generator) % GES_COUNT_OF(live));
        char name[8];
        snprintf(name, sizeof name, "k%u", (unsigned)index);
        ges_value text = ges_of_string(heap, GES_FORM_TEXT, ges_text_from(name));
        ges_string_of(text)->hash = crowded ? 1 + (uint32_t)(index % 100) * 4096 : 0;
        text = ges_intern(heap, text);
        assert_written(text, name);
        if (ges_is_nothing(live[index])) {
            live[index] = text;
            continue;
        }
        assert_true(crowded || text.as.object == live[index].as.object);
        ges_release(heap, text);
        ges_release(heap, live[index]);
        live[index] = GES_NOTHING;
    }
    for (size_t index = 0; index < GES_COUNT_OF(live); index++) {
        ges_release(heap, live[index]);
    }
    close_local(heap, &counter);
}

static void interning_survives_churn_and_collisions(void **state) {
    (void)state;
    churn_the_table(false);
    churn_the_table(true);
}

static ges_status make_each_kind(ges_heap *heap, void *foreign) {
    ges_value made[40] = {{0}};
    ges_text keys[GES_COUNT_OF(made)];
    for (size_t index = 0; index < GES_COUNT_OF(keys); index++) {
        keys[index] = (ges_text){"the keys are the prefixes of this long text", GES_COUNT_OF(keys) - index};
    }
    ges_status status = ges_make_text(heap, "text", 4, &made[0]);
    status = status != GES_OK ? status : ges_make_point(heap, 1, 2, 3, GES_UNIT_METER, &made[1]);
    status = status != GES_OK ? status : ges_make_float_range(heap, 1, 2, 0.5, &made[2]);
    status = status != GES_OK ? status : ges_make_dice(heap, (const int32_t[]){1, 6, 3}, 3, &made[3]);
    status = status != GES_OK ? status : ges_make_list(heap, foreign, 1, &made[4]);
    status = status != GES_OK ? status : ges_make_record(heap, "Unit", keys, made, 5, &made[5]);
    status = status != GES_OK ? status : ges_value_to_map(heap, made[5], &made[6], NULL);
    status = status != GES_OK ? status : ges_make_map(heap, keys, made, GES_COUNT_OF(made), &made[7]);
    for (size_t index = 0; index < GES_COUNT_OF(made); index++) {
        ges_value_release(made[index]);
    }
    return status;
}

static void factories_survive_running_out(void **state) {
    (void)state;
    counting_allocator counter;
    ges_heap *heap = open_local(&counter);
    ges_value foreign = literal(heap, EVERY_KIND);
    exhaust_in_turn(make_each_kind, &foreign);

    assert_ok(make_each_kind(heap, &foreign));
    size_t warm = counter.allocations;
    assert_ok(make_each_kind(heap, &foreign));
    assert_int_equal(counter.allocations, warm);
    ges_value_release(foreign);
    close_local(heap, &counter);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(numbers_are_canonical),
                                       cmocka_unit_test(macros_give_what_their_functions_do),
                                       cmocka_unit_test(every_kind_has_its_views),
                                       cmocka_unit_test(units_have_names_and_suffixes),
                                       cmocka_unit_test(readers_give_the_content),
                                       cmocka_unit_test(factories_check_their_arguments),
                                       cmocka_unit_test(dice_of_any_size_are_sorted),
                                       cmocka_unit_test(maps_are_sorted_and_the_last_entry_wins),
                                       cmocka_unit_test(ranges_never_overflow),
                                       cmocka_unit_test(float_ranges_contain_exactly_their_terms),
                                       cmocka_unit_test(series_are_exact_while_they_fit),
                                       cmocka_unit_test(text_is_indexed_by_scalar),
                                       cmocka_unit_test(interning_survives_churn_and_collisions),
                                       cmocka_unit_test(factories_survive_running_out)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
