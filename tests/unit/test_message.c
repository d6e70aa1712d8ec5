// Signatures, messages and tags.
#include "support/value_checks.h"

static void signatures_are_normalized(void **state) {
    (void)state;
    ges_signature *created;
    ges_signature *parsed;
    assert_ok(ges_signature_create(NULL, " Hit\t", (const char *const[]){" target ", NULL, ""}, 3, &created));
    assert_ok(ges_signature_parse(NULL, " Hit ( target,_ , _ ) ", &parsed));
    assert_string_equal(ges_signature_id(created), "Hit(target,_,_)");
    assert_string_equal(ges_signature_name(created), "Hit");
    assert_int_equal(ges_signature_count(created), 3);
    assert_string_equal(ges_signature_label(created, 1), "_");
    assert_null(ges_signature_label(created, 3));
    assert_true(are_equal(ges_signature_value(created), ges_signature_value(parsed)));
    assert_ptr_equal(ges_value_signature(ges_signature_value(parsed)), parsed);
    ges_signature_release(created);
    ges_signature_release(parsed);

    ges_text text;
    assert_true(ges_normalize_message_name(NULL, &text) == GES_OK && text.length == 0);
    assert_true(ges_normalize_label(" hp ", &text) == GES_OK && text.length == 2);
    assert_int_equal(ges_normalize_label("hp_2", &text), GES_ERROR_NAME);
    assert_int_equal(ges_normalize_message_name("Hit", NULL), GES_ERROR_ARGUMENT);
}

static void bad_signatures_are_refused(void **state) {
    (void)state;
    static const char *const texts[] = {"",         "Hit",    "hit()",   "Hit(", "Hit(a,)",      "Hit(,)", "Hit(A)",
                                        "Hit(a b)", "Hit()x", "Hit(a))", "()",   "H\xC3\xAFt()", "Hit()\n"};
    ges_signature *signature;
    for (size_t index = 0; index < GES_COUNT_OF(texts); index++) {
        assert_int_equal(ges_signature_parse(NULL, texts[index], &signature), GES_ERROR_NAME);
        assert_null(signature);
    }
    assert_int_equal(ges_signature_create(NULL, " ", NULL, 0, &signature), GES_ERROR_NAME);
    assert_int_equal(ges_signature_create(NULL, "A", (const char *const[]){"B"}, 1, &signature), GES_ERROR_NAME);
    assert_int_equal(ges_signature_create(NULL, NULL, NULL, 0, &signature), GES_ERROR_ARGUMENT);
    assert_int_equal(ges_signature_create(NULL, "A", NULL, 1, &signature), GES_ERROR_ARGUMENT);
    assert_int_equal(ges_signature_parse(NULL, "A()", NULL), GES_ERROR_ARGUMENT);
    assert_int_equal(ges_signature_keep(NULL, NULL, &signature), GES_ERROR_ARGUMENT);
}

static void messages_bind_one_value_to_each_label(void **state) {
    (void)state;
    const ges_value arguments[] = {ges_integer(1), ges_integer(2), ges_integer(3)};
    ges_signature *signature;
    ges_signature *repeating;
    ges_message *message;
    assert_ok(ges_signature_parse(NULL, "Hit(_, hp, _)", &signature));
    assert_ok(ges_signature_parse(NULL, "Hit(hp, _, hp)", &repeating));
    assert_int_equal(ges_message_create(NULL, repeating, arguments, 3, &message), GES_ERROR_DUPLICATE);
    assert_int_equal(ges_message_create(NULL, signature, arguments, 2, &message), GES_ERROR_ARGUMENT);
    assert_int_equal(ges_message_create(NULL, signature, NULL, 3, &message), GES_ERROR_ARGUMENT);
    assert_ok(ges_message_create(NULL, signature, arguments, 3, &message));
    assert_true(ges_signature_matches(signature, message) && !ges_signature_matches(repeating, message));
    ges_signature_release(signature);
    ges_signature_release(repeating);

    ges_value found;
    assert_string_equal(ges_message_name(message), "Hit");
    assert_int_equal(ges_message_count(message), 3);
    assert_written(ges_message_arguments(message)[2], "3");
    assert_written(ges_message_argument(message, 3), "nothing");
    assert_true(ges_message_find(message, " hp", &found) && ges_value_integer(found) == 2);
    assert_false(ges_message_find(message, "_", &found) || ges_message_find(message, NULL, NULL));
    assert_ptr_equal(ges_value_message(ges_message_value(message)), message);
    assert_made(ges_message_value(message), ":Message(Hit(1, hp: 2, 3))");
}

static void absent_messages_read_as_empty(void **state) {
    (void)state;
    ges_message *message;
    assert_true(ges_signature_name(NULL) == NULL && ges_signature_id(NULL) == NULL && ges_message_name(NULL) == NULL);
    assert_true(ges_signature_count(NULL) == 0 && ges_message_count(NULL) == 0 && ges_message_tag_count(NULL) == 0);
    assert_false(ges_message_has_tag(NULL, "a") || ges_message_find(NULL, "a", NULL));
    assert_true(ges_value_message(ges_integer(1)) == NULL && ges_value_signature(ges_integer(1)) == NULL);
    assert_int_equal(ges_message_keep(NULL, NULL, &message), GES_ERROR_ARGUMENT);
    assert_int_equal(ges_message_with_tags(NULL, NULL, NULL, 0, &message), GES_ERROR_ARGUMENT);
    ges_message_release(NULL);
    ges_signature_release(NULL);
}

static void tags_merge_in_order(void **state) {
    (void)state;
    ges_value original = literal(NULL, ":Message(A() with #z, #b)");
    const ges_message *message = ges_value_message(original);
    ges_message *tagged;
    assert_int_equal(ges_message_with_tags(NULL, message, (const char *const[]){"B"}, 1, &tagged), GES_ERROR_NAME);
    assert_int_equal(ges_message_with_tags(NULL, message, (const char *const[]){NULL}, 1, &tagged), GES_ERROR_ARGUMENT);
    assert_ok(ges_message_with_tags(NULL, message, (const char *const[]){" #a", "z", "", "a"}, 4, &tagged));
    assert_true(ges_message_has_tag(tagged, "#a") && !ges_message_has_tag(message, "a"));
    assert_string_equal(ges_message_tag(tagged, 2), "a");
    assert_null(ges_message_tag(tagged, 3));
    assert_made(ges_message_value(tagged), ":Message(A() with #z, #b, #a)");
    ges_value_release(original);
}

static void a_with_clause_flattens_lists(void **state) {
    (void)state;
    static const char *const cases[][2] = {{"['b', [#a, [''], #b], true]", "[#b, #a, #true]"},
                                           {"[#a, nothing]", NULL},
                                           {"[[], ' ']", "nothing"},
                                           {"[#a, ['Bad']]", NULL},
                                           {"1", NULL}};
    counting_allocator counter;
    ges_heap *heap = open_local(&counter);
    ges_value tags;
    for (size_t index = 0; index < GES_COUNT_OF(cases); index++) {
        ges_value clause = nested(heap, literal(heap, cases[index][0]), 20, 1);
        assert_int_equal(ges_tags_from(heap, GES_NOTHING, &clause, 1, &tags), cases[index][1] != NULL);
        assert_false(ges_failed(heap));
        assert_made(tags, cases[index][1] != NULL ? cases[index][1] : "nothing");
        ges_release(heap, clause);
    }
    ges_value huge = nested(heap, literal(heap, "''"), 60, 2);
    ges_heap_meter(heap, true, GES_UNLIMITED, 10000);
    assert_false(ges_tags_from(heap, GES_NOTHING, &huge, 1, &tags));
    assert_string_equal(heap->failure.limit_name, "MaxHandlerWork");
    ges_release(heap, huge);
    close_local(heap, &counter);
}

static void a_route_stays_in_its_host(void **state) {
    (void)state;
    counting_allocator counter;
    ges_heap *heap = open_local(&counter);
    ges_signature *local;
    ges_signature *kept;
    ges_signature *back;
    assert_ok(ges_signature_parse(heap, "Tick()", &local));
    local->route = literal(heap, "[1]");
    assert_ok(ges_signature_keep(NULL, local, &kept));
    assert_true(ges_is_nothing(kept->route));
    assert_ok(ges_signature_keep(heap, kept, &back));
    assert_ptr_equal(back, local);
    ges_signature_release(back);
    ges_signature_release(local);
    ges_signature_release(kept);
    close_local(heap, &counter);
}

static ges_status make_a_message(ges_heap *heap, void *foreign) {
    static const char *const tags[] = {"a", "b", "c", "d", "e", "f", "g", "h", "i",
                                       "j", "k", "l", "m", "n", "o", "p", "a"};
    ges_signature *signature = NULL;
    ges_message *made[3] = {NULL, NULL, NULL};
    ges_status status = ges_signature_parse(heap, "Hit(target)", &signature);
    status = status != GES_OK ? status : ges_message_create(heap, signature, foreign, 1, &made[0]);
    status = status != GES_OK ? status : ges_message_with_tags(heap, made[0], tags, GES_COUNT_OF(tags), &made[1]);
    status = status != GES_OK ? status : ges_message_keep(heap, ges_value_message(*(ges_value *)foreign), &made[2]);
    ges_signature_release(signature);
    for (size_t index = 0; index < GES_COUNT_OF(made); index++) {
        ges_message_release(made[index]);
    }
    return status;
}

static void messages_survive_running_out(void **state) {
    (void)state;
    counting_allocator counter;
    ges_heap *heap = open_local(&counter);
    ges_value foreign = literal(heap, ":Message(Inner(a: 'text', b: [1]) with #x)");
    exhaust_in_turn(make_a_message, &foreign);
    ges_release(heap, foreign);
    close_local(heap, &counter);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(signatures_are_normalized),
                                       cmocka_unit_test(bad_signatures_are_refused),
                                       cmocka_unit_test(messages_bind_one_value_to_each_label),
                                       cmocka_unit_test(absent_messages_read_as_empty),
                                       cmocka_unit_test(tags_merge_in_order),
                                       cmocka_unit_test(a_with_clause_flattens_lists),
                                       cmocka_unit_test(a_route_stays_in_its_host),
                                       cmocka_unit_test(messages_survive_running_out)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
