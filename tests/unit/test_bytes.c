// Bytes through the public API and JSON, and what their operations cost.
#include <stdio.h>

#include "base/attributes.h"
#include "support/notation.h"
#include "support/world.h"

static void test_making_and_reading(void **state) {
    (void)state;
    ges_value bytes;
    ges_value item;
    assert_ok(ges_make_bytes(NULL, "\xA0\0\x0B", 3, &bytes));
    assert_int_equal(ges_value_kind(bytes), GES_KIND_BYTES);
    assert_int_equal(ges_value_length(bytes), 3);
    assert_memory_equal(ges_value_bytes(bytes), "\xA0\0\x0B", 3);
    assert_true(ges_value_item(bytes, 0, &item));
    assert_int_equal(ges_value_integer(item), 0xA0);
    assert_false(ges_value_item(bytes, 3, &item));
    assert_int_equal(ges_value_text(bytes).length, 0);
    assert_literal(bytes, ":Bytes(\"a0000b\")", "ges_make_bytes");
    ges_value_release(bytes);

    assert_ok(ges_make_bytes(NULL, NULL, 0, &bytes));
    assert_false(ges_value_has_value(bytes));
    ges_value_release(bytes);
    assert_int_equal(ges_make_bytes(NULL, NULL, 1, &bytes), GES_ERROR_ARGUMENT);
    assert_int_equal(ges_make_bytes(NULL, "", SIZE_MAX, &bytes), GES_ERROR_LIMIT);
    assert_null(ges_value_bytes(ges_integer(1)));
}

static ges_status read_base64(const char *digits, char json[100], ges_value *value) {
    int length = snprintf(json, 100, "{\"value\":{\"base64\":\"%s\",\"type\":\"Bytes\"},\"version\":1}", digits);
    return ges_value_read_json(NULL, json, (size_t)length, value, NULL);
}

static void test_json_has_one_spelling(void **state) {
    (void)state;
    static const char *const pairs[][2] = {{"", ""},        {"f", "Zg=="},          {"fo", "Zm8="},
                                           {"foo", "Zm9v"}, {"foobar", "Zm9vYmFy"}, {"\xFB\xEF\xFF\xD3", "++//0w=="}};
    char json[100];
    ges_value value;
    for (size_t index = 0; index < GES_COUNT_OF(pairs); index++) {
        assert_ok(read_base64(pairs[index][1], json, &value));
        assert_int_equal(ges_value_length(value), strlen(pairs[index][0]));
        assert_memory_equal(ges_value_bytes(value), pairs[index][0], ges_value_length(value));
        ges_buffer written = GES_INIT(ges_buffer);
        assert_ok(ges_value_write_json(value, ges_buffer_write, &written, NULL));
        assert_string_equal(written.data, json);
        ges_buffer_release(&written);
        ges_value_release(value);
    }
    static const char *const invalid[] = {
        "Zg", "Zg=", "Zh==", "Zm9=", "A===", "====", "Zg==Zg==", "Zm-_", "Zm9 ", "Zm9\\n"};
    for (size_t index = 0; index < GES_COUNT_OF(invalid); index++) {
        assert_int_equal(read_base64(invalid[index], json, &value), GES_ERROR_FORMAT);
    }
}

static void run(int64_t work, const char *script, const char *log) {
    world w;
    world_prepare(&w);
    w.limits.max_handler_work = work;
    w.limits.max_memory_bytes = 1 << 20;
    world_start(&w, script);
    assert_true(world_send(&w, "Go()"));
    (void)world_run(&w);
    assert_log(&w, log);
    world_close(&w);
}

static void test_a_fold_is_linear_and_leaves_its_seed_alone(void **state) {
    (void)state;
    run(200000,
        "on Go() { let seed be :Bytes[1]\n"
        "let all be (from 1 to 20000)[:fold all be seed, i => all + seed]\n"
        "emit Out(all[:count], seed, (from 1 to 2)[:fold twice be seed + seed, i => twice + twice]) }",
        "20001,:Bytes(\"01\"),:Bytes(\"0101010101010101\")");
}

static void test_the_limits_apply(void **state) {
    (void)state;
    run(0, "on Go() { emit Out((from 1 to 40)[:fold all be :Bytes[1], i => all + all][:count]) }", "^MaxMemoryBytes");
    static const char *const operations[] = {"7 in big",
                                             "big as :Text",
                                             ":Text(utf8: big)",
                                             "big = twin",
                                             "big + twin",
                                             "big[:drop first 1]",
                                             "[big, twin][:sort ascending]",
                                             "[big, twin][:distinct]"};
    for (size_t index = 0; index < GES_COUNT_OF(operations); index++) {
        char script[400];
        (void)snprintf(script, sizeof script,
                       "function make() be (from 1 to 16)[:fold all be :Bytes[1], i => all + all]\n"
                       "on Go() { let big be make(); let twin be make(); emit Out(big[:count])\n"
                       "for i from 1 to 100 { emit Unheard(%s) } }",
                       operations[index]);
        run(100000, script, "^MaxHandlerWork 65536");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_making_and_reading),
        cmocka_unit_test(test_json_has_one_spelling),
        cmocka_unit_test(test_a_fold_is_linear_and_leaves_its_seed_alone),
        cmocka_unit_test(test_the_limits_apply),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
