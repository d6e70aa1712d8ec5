// External types, their values, and calls into the engine.
#include "support/value_checks.h"
#include "value/external.h"

/// An engine whose getter and constructor both do what the test last asked for.
typedef struct engine {
    ges_value answer;
    ges_status (*act)(ges_call *call);
    int payloads_released;
    int destroyed;
} engine;

static ges_status get_field(void *user, ges_call *call, uint64_t payload, size_t field) {
    const engine *self = user;
    (void)payload;
    (void)field;
    assert_null(ges_call_context(call));
    return self->act != NULL ? self->act(call) : ges_call_return(call, self->answer);
}

static ges_status construct(void *user, ges_call *call, const ges_value *arguments, size_t count) {
    const engine *self = user;
    assert_int_equal(count, 1);
    return self->act != NULL
               ? self->act(call)
               : ges_call_return_external(call, ges_call_type(call), (uint64_t)ges_value_unit(arguments[0]));
}

static void release_payload(void *user, uint64_t payload) {
    (void)payload;
    ((engine *)user)->payloads_released++;
}

static void destroy(void *user) {
    ((engine *)user)->destroyed++;
}

/// A type `Probe` with one field, `value`, which its one constructor takes.
static ges_type *probe(engine *self, const char *field_type, ges_unit unit, bool owning) {
    const ges_field field = {sizeof field, " value ", field_type, unit};
    const ges_constructor constructor = {sizeof constructor, &field, 1, construct};
    const ges_type_definition definition = {sizeof definition,
                                            " :Probe",
                                            &field,
                                            1,
                                            &constructor,
                                            1,
                                            self,
                                            get_field,
                                            owning ? release_payload : NULL,
                                            destroy};
    ges_type *type;
    assert_ok(ges_type_create(&definition, NULL, &type));
    return type;
}

static void fields_are_converted_to_their_type(void **state) {
    (void)state;
    static const struct {
        const char *type;
        ges_unit unit;
        const char *answer;
        const char *expected;
    } cases[] = {{"Number", GES_UNIT_METER, "2.5m", "2.5m"},
                 {"Number", GES_UNIT_METER, "9007199254740993s", "9007199254740993m"},
                 {"Number", GES_UNIT_NONE, "2.5s", "2.5s"},
                 {"Number", GES_UNIT_NONE, "'250ms'", "0.25s"},
                 {"Number", GES_UNIT_WATT, "3", "3W"},
                 {"Number", GES_UNIT_WATT, "nothing", "nothing"},
                 {"Text", GES_UNIT_NONE, "nothing", "nothing"},
                 {"Tag", GES_UNIT_NONE, "nothing", "nothing"},
                 {"Tag", GES_UNIT_NONE, "#ready", "#ready"},
                 {"Number", GES_UNIT_NONE, "'12'", "12"},
                 {"Number", GES_UNIT_NONE, "'x'", "nothing"},
                 {"Number", GES_UNIT_NONE, "[1]", "nothing"},
                 {"Percentage", GES_UNIT_NONE, "'0.5'", "50%"},
                 {"Percentage", GES_UNIT_NONE, "Infinity", "nothing"},
                 {"Boolean", GES_UNIT_NONE, "2", "true"},
                 {"Boolean", GES_UNIT_NONE, "nothing", "nothing"},
                 {"Text", GES_UNIT_NONE, "[1]", "\"[1]\""},
                 {"Tag", GES_UNIT_NONE, "'ready'", "#ready"},
                 {"Tag", GES_UNIT_NONE, "'Ready'", "nothing"},
                 {"Vector", GES_UNIT_NONE, ":Point(1s)", ":Vector(x: 1s, y: 0s, z: 0s)"},
                 {"Point", GES_UNIT_METER, ":Point(1s)", ":Point(x: 1m, y: 0m, z: 0m)"},
                 {"Point", GES_UNIT_NONE, "1", "nothing"},
                 {"Range", GES_UNIT_NONE, ":Range(0, 1, 0.5)", ":Range(from: 0, to: 1, step: 0.5)"},
                 {"Map", GES_UNIT_NONE, "[a: 1]", "[a: 1]"},
                 {"Map", GES_UNIT_NONE, ":Record('A', [a: 1])", "[a: 1]"},
                 {"List", GES_UNIT_NONE, ":Dice[1]", "nothing"},
                 {":A", GES_UNIT_NONE, ":Record('A', [:])", ":Record(\"A\", [:])"},
                 {"B", GES_UNIT_NONE, ":Record('A', [:])", "nothing"}};
    counting_allocator counter;
    ges_heap *heap = open_local(&counter);
    for (size_t index = 0; index < GES_COUNT_OF(cases); index++) {
        engine self = {.answer = literal(NULL, cases[index].answer)};
        ges_type *type = probe(&self, cases[index].type, cases[index].unit, false);
        ges_value field = ges_external_field(heap, ges_external(type, 7), 0);
        ges_value expected = literal(NULL, cases[index].expected);
        assert_true(are_equal(field, expected));
        ges_release(heap, field);
        ges_value_release(expected);
        ges_value_release(self.answer);
        ges_type_release(type);
        assert_int_equal(self.destroyed, 1);
    }
    close_local(heap, &counter);
}

static void an_external_is_its_type_and_payload(void **state) {
    (void)state;
    engine self = {.answer = ges_integer(5)};
    ges_type *type = probe(&self, "Number", GES_UNIT_METER, false);
    ges_type *twin = probe(&self, "Number", GES_UNIT_METER, false);
    assert_string_equal(ges_type_describe(type)->fields[0].name, "value");
    assert_string_equal(ges_type_constructor_id(type, 0), "Probe(value)");
    assert_null(ges_type_constructor_id(type, 1));
    assert_int_equal(ges_type_find_field(type, ges_text_from("other")), -1);

    ges_value value;
    assert_ok(ges_make_external(NULL, type, UINT64_MAX, &value));
    assert_true(ges_value_kind(value) == GES_KIND_EXTERNAL && ges_value_unit(value) == GES_UNIT_NONE);
    assert_true(ges_value_type(value) == type && ges_value_payload(value) == UINT64_MAX);
    assert_true(ges_value_type(ges_integer(1)) == NULL && ges_value_payload(ges_integer(1)) == 0);
    assert_string_equal(ges_value_type_name(value), "Probe");
    assert_true(are_equal(value, ges_external(type, UINT64_MAX)));
    assert_false(are_equal(value, ges_external(type, 1)) || are_equal(value, ges_external(twin, UINT64_MAX)));
    assert_written(value, ":Record(\"Probe\", [value: 5m])");
    ges_value map;
    assert_ok(ges_value_to_map(NULL, value, &map, NULL));
    assert_made(map, "[value: 5m]");

    counting_allocator counter;
    ges_heap *heap = open_local(&counter);
    assert_int_equal(ges_value_payload(ges_external_construct(heap, type, 0, &self.answer)), GES_UNIT_METER);
    close_local(heap, &counter);
    ges_type_release(type);
    ges_type_release(twin);
}

static void a_payload_is_released_once_after_its_last_copy(void **state) {
    (void)state;
    engine self = {0};
    ges_type *type = probe(&self, "Number", GES_UNIT_NONE, true);
    assert_true(ges_is_nothing(ges_external(type, 1)));
    counting_allocator counter;
    ges_heap *heap = open_local(&counter);
    ges_value local;
    ges_value kept;
    assert_ok(ges_make_external(heap, type, 42, &local));
    assert_ok(ges_value_keep(NULL, local, &kept));
    assert_true(are_equal(local, kept));
    ges_type_release(type);
    ges_value_release(local);
    ges_heap_close(heap);
    assert_true(self.payloads_released == 0 && self.destroyed == 0 && ges_value_payload(kept) == 42);
    ges_value_release(kept);
    assert_true(self.payloads_released == 1 && self.destroyed == 1 && counter.live_bytes == 0);
}

static ges_status set_every_result(ges_call *call) {
    ges_status status = ges_call_return_text(call, "text", 4);
    status = status != GES_OK ? status : ges_call_return_tag(call, "tag");
    status = status != GES_OK ? status : ges_call_return(call, ges_integer(1));
    status = status != GES_OK ? status : ges_call_return_point(call, 0, 0, 0, GES_UNIT_NONE);
    return status != GES_OK ? status : ges_call_return_vector(call, 1, 2, 3, GES_UNIT_METER);
}

static ges_status declare_a_fault(ges_call *call) {
    assert_ok(ges_call_return_text(call, "lost", 4));
    assert_int_equal(ges_call_fail(call, "game.first", "Replaced."), GES_ERROR_FAULT);
    const ges_fault fault = {sizeof fault, "game.gone", "It is gone.", "unit", NULL, NULL, NULL};
    return ges_call_fail_with(call, &fault);
}

static ges_status misuse_the_call(ges_call *call) {
    const ges_status statuses[] = {
        ges_call_fail(call, " \t", "Blank."),      ges_call_fail(call, "runtime.mine", "Reserved."),
        ges_call_fail(call, "game.a", NULL),       ges_call_fail_with(call, NULL),
        ges_call_fail(NULL, "game.a", "No call."), ges_call_return(NULL, ges_nothing()),
        ges_call_return_text(call, NULL, 1),       ges_call_return_tag(NULL, "a"),
        ges_call_return_vector(call, 0, 0, 0, 31), ges_call_return_external(call, NULL, 0)};
    for (size_t index = 0; index < GES_COUNT_OF(statuses); index++) {
        assert_int_equal(statuses[index], GES_ERROR_ARGUMENT);
    }
    assert_true(ges_call_heap(call) != NULL && ges_call_heap(NULL) == NULL && ges_call_type(NULL) == NULL);
    return GES_ERROR_STATE;
}

static void assert_fault(ges_status status, ges_diagnostic **error, const char *code, const char *symbol) {
    assert_int_equal(status, GES_ERROR_FAULT);
    assert_string_equal((*error)->code, code);
    assert_string_equal((*error)->symbol, symbol);
    ges_diagnostic_release(*error);
}

static void failures_are_classified(void **state) {
    (void)state;
    engine self = {.act = declare_a_fault};
    ges_type *type = probe(&self, "Vector", GES_UNIT_NONE, false);
    ges_value value = ges_external(type, 1);
    ges_value map;
    ges_diagnostic *error;
    assert_fault(ges_value_to_map(NULL, value, &map, &error), &error, "game.gone", "unit");
    assert_int_equal(ges_value_write(value, discard, NULL), GES_ERROR_FAULT);
    self.act = misuse_the_call;
    assert_fault(ges_value_write_json(value, discard, NULL, &error), &error,
                 GES_CODE_RUNTIME_EXTERNAL_FIELD_ACCESS_FAILED, "Probe.value");

    counting_allocator counter;
    ges_heap *heap = open_local(&counter);
    assert_true(ges_is_nothing(ges_external_construct(heap, type, 0, &value)));
    assert_fault(ges_heap_status(heap, &error), &error, GES_CODE_RUNTIME_EXTERNAL_CONSTRUCTOR_FAILED, "Probe");
    self.act = set_every_result;
    assert_made(ges_external_field(heap, value, 0), ":Vector(x: 1m, y: 2m, z: 3m)");
    close_local(heap, &counter);
    ges_type_release(type);
}

static void a_circle_of_externals_ends_at_a_limit(void **state) {
    (void)state;
    engine self = {0};
    ges_type *type = probe(&self, "Probe", GES_UNIT_NONE, false);
    self.answer = ges_external(type, 1);
    ges_diagnostic *error;
    assert_int_equal(ges_value_write(self.answer, discard, NULL), GES_ERROR_LIMIT);
    assert_int_equal(ges_value_write_json(self.answer, discard, NULL, &error), GES_ERROR_FORMAT);
    assert_string_equal(error->code, GES_CODE_MESSAGE_RESOURCE_LIMIT);
    ges_diagnostic_release(error);
    ges_type_release(type);
}

static ges_status try_type(const char *name, const ges_field *fields, size_t field_count,
                           const ges_constructor *constructors, size_t constructor_count) {
    engine self = {0};
    const ges_type_definition definition = {sizeof definition, name,  fields, field_count, constructors,
                                            constructor_count, &self, NULL,   NULL,        destroy};
    ges_type *type;
    ges_status status = ges_type_create(&definition, NULL, &type);
    ges_type_release(type);
    assert_int_equal(self.destroyed, status == GES_OK);
    return status;
}

static void bad_definitions_are_refused(void **state) {
    (void)state;
    const uint32_t size = sizeof(ges_field);
    const ges_field fields[] = {{size, "a", "Number", 0}, {size, "a", "Text", 0}, {size, "b", "Text", 0},
                                {size, "B", "Text", 0},   {size, "c", "text", 0}, {size, "d", "Text", GES_UNIT_METER},
                                {size, NULL, "Text", 0},  {4, "e", "Text", 0}};
    const ges_constructor constructors[] = {{sizeof(ges_constructor), fields, 1, NULL},
                                            {sizeof(ges_constructor), fields + 1, 1, NULL},
                                            {sizeof(ges_constructor), fields, 2, NULL}};
    assert_ok(try_type("A", fields + 1, 2, constructors, 1));
    assert_int_equal(try_type("a", NULL, 0, NULL, 0), GES_ERROR_NAME);
    assert_int_equal(try_type("A", fields + 3, 1, NULL, 0), GES_ERROR_NAME);
    assert_int_equal(try_type("A", fields + 4, 1, NULL, 0), GES_ERROR_NAME);
    assert_int_equal(try_type("A", fields, 2, NULL, 0), GES_ERROR_DUPLICATE);
    assert_int_equal(try_type("A", fields, 1, constructors, 2), GES_ERROR_DUPLICATE);
    assert_int_equal(try_type("A", fields, 1, constructors + 2, 1), GES_ERROR_DUPLICATE);
    assert_int_equal(try_type("A", fields + 2, 1, constructors, 1), GES_ERROR_ARGUMENT);
    assert_int_equal(try_type("A", fields, 1, NULL, 1), GES_ERROR_ARGUMENT);
    assert_int_equal(try_type(NULL, NULL, 0, NULL, 0), GES_ERROR_ARGUMENT);
    for (size_t index = 5; index < GES_COUNT_OF(fields); index++) {
        assert_int_equal(try_type("A", fields + index, 1, NULL, 0), GES_ERROR_ARGUMENT);
    }
}

static ges_status make_and_read(ges_heap *heap, void *type) {
    engine *self = ges_type_describe(type)->user;
    self->payloads_released = 0;
    ges_value value;
    ges_value map = ges_nothing();
    ges_status made = ges_make_external(heap, type, 1, &value);
    ges_status status = made != GES_OK ? made : ges_value_to_map(heap, value, &map, NULL);
    ges_value_release(map);
    ges_value_release(value);
    assert_int_equal(self->payloads_released, made == GES_OK);
    return status;
}

static void externals_survive_running_out(void **state) {
    (void)state;
    engine self = {.act = set_every_result};
    ges_type *type = probe(&self, "Text", GES_UNIT_NONE, true);
    exhaust_in_turn(make_and_read, type);
    ges_type_release(type);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(fields_are_converted_to_their_type),
                                       cmocka_unit_test(an_external_is_its_type_and_payload),
                                       cmocka_unit_test(a_payload_is_released_once_after_its_last_copy),
                                       cmocka_unit_test(failures_are_classified),
                                       cmocka_unit_test(a_circle_of_externals_ends_at_a_limit),
                                       cmocka_unit_test(bad_definitions_are_refused),
                                       cmocka_unit_test(externals_survive_running_out)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
