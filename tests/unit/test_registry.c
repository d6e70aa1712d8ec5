// Resolving a program's imports through a registry's callbacks.
#include <string.h>

#include "support/world.h"

typedef struct bindings {
    int resolved;
    int destroyed;
    ges_type *type;
} bindings;

static ges_status count_arguments(void *user, ges_call *call, const ges_value *arguments, size_t count) {
    (void)user;
    (void)arguments;
    return ges_call_return(call, ges_integer((int64_t)count));
}

static void count_destroy(void *self) {
    ((bindings *)self)->destroyed++;
}

static bool find_extension(void *user, const ges_import *import, ges_extension *extension) {
    if (strcmp(import->name, "nav") != 0) {
        return false;
    }
    assert_string_equal(import->function, "turn");
    assert_string_equal(import->id, "nav.turn(angle,_)");
    assert_int_equal(import->label_count, 2);
    assert_string_equal(import->labels[0], "angle");
    ((bindings *)user)->resolved++;
    *extension = (ges_extension){sizeof *extension, NULL, count_arguments, user, count_destroy};
    return true;
}

static ges_status construct(void *user, ges_call *call, const ges_value *arguments, size_t count) {
    (void)user;
    (void)count;
    int64_t payload = ges_value_integer(arguments[0]) * 10 + ges_value_integer(arguments[1]);
    return ges_call_return_external(call, ges_call_type(call), (uint64_t)payload);
}

static ges_status get_field(void *user, ges_call *call, uint64_t payload, size_t field) {
    (void)user;
    return ges_call_return(call, ges_integer((int64_t)(field == 0 ? payload / 10 : payload % 10)));
}

static const ges_type *find_constructor(void *user, const ges_import *import, size_t *constructor) {
    assert_null(import->function);
    assert_string_equal(import->name, "Cell");
    *constructor = 0;
    return ((bindings *)user)->type;
}

static void start(world *self, bindings *state, ges_registry *registry) {
    world_prepare(self);
    *registry = (ges_registry){sizeof *registry, state, find_extension, find_constructor, NULL};
    self->config.registry = registry;
    world_start(self, NULL);
}

static void an_extension_lives_as_long_as_its_program(void **unused) {
    (void)unused;
    world self;
    bindings state = {0};
    ges_registry registry;
    ges_instance *instance;
    start(&self, &state, &registry);
    world_load(&self, "on Go { emit Out(:nav.turn(angle: 1, 2), :nav.turn(angle: 3, 4)) }", 0, &instance);
    assert_true(world_send(&self, "Go()"));
    assert_true(ges_instance_detach(instance));
    assert_int_equal(state.resolved, 1);
    assert_int_equal(state.destroyed, 0);
    assert_int_equal(world_run(&self), GES_RUN_COMPLETED);
    assert_log(&self, "2,2");
    assert_int_equal(state.destroyed, 1);
    ges_instance_release(instance);
    world_close(&self);
}

static void a_missing_extension_is_named_and_the_others_are_let_go(void **unused) {
    (void)unused;
    world self;
    bindings state = {0};
    ges_registry registry;
    ges_diagnostic *error;
    start(&self, &state, &registry);
    ges_program *program = world_compile("module scout\non Go { emit Out(:nav.turn(angle: 1, 2), :map.look(at: 3)) }");
    assert_int_equal(ges_host_load(self.host, program, 0, NULL, &error), GES_ERROR_LINK);
    assert_string_equal(error->code, GES_CODE_LINK_MISSING_EXTENSION);
    assert_string_equal(error->program_name, "scout");
    assert_non_null(strstr(error->message, ":map.look(at)"));
    assert_int_equal(error->location->line, 2);
    assert_int_equal(error->location->column, 42);
    assert_int_equal(state.resolved, 1);
    assert_int_equal(state.destroyed, 1);
    assert_false(world_send(&self, "Go()"));
    ges_diagnostic_release(error);
    ges_program_release(program);
    world_close(&self);
}

static void a_constructor_gets_its_arguments_in_its_own_order(void **unused) {
    (void)unused;
    static const ges_field FIELDS[] = {{sizeof(ges_field), "row", "Number", GES_UNIT_NONE},
                                       {sizeof(ges_field), "column", "Number", GES_UNIT_NONE}};
    const ges_constructor constructor = {sizeof constructor, FIELDS, 2, construct};
    const ges_type_definition definition = {sizeof definition, "Cell", FIELDS, 2, &constructor, 1, NULL,
                                            get_field,         NULL,   NULL};
    world self;
    bindings state = {0};
    ges_registry registry;
    ges_catalog *catalog;
    ges_program *program;
    assert_ok(ges_type_create(&definition, NULL, &state.type));
    const ges_type *types[] = {state.type};
    assert_ok(ges_catalog_create(
        &(ges_catalog_definition){sizeof(ges_catalog_definition), types, 1, NULL, 0, false, NULL, 0}, NULL, &catalog));
    ges_compile_options options = ges_default_compile_options();
    options.catalog = catalog;
    ges_source source = {
        sizeof source, NULL,
        ges_text_from("on Go { let cell be :Cell(column: 7, row: 2); emit Out(cell.row, cell.column) }")};
    assert_ok(ges_compile(&source, 1, &options, &program, NULL));
    ges_catalog_release(catalog);

    start(&self, &state, &registry);
    assert_ok(ges_host_load(self.host, program, 0, NULL, NULL));
    // The host holds its own count on the type.
    ges_type_release(state.type);
    assert_true(world_send(&self, "Go()"));
    assert_int_equal(world_run(&self), GES_RUN_COMPLETED);
    assert_log(&self, "2,7");
    ges_program_release(program);
    world_close(&self);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_extension_lives_as_long_as_its_program),
        cmocka_unit_test(a_missing_extension_is_named_and_the_others_are_let_go),
        cmocka_unit_test(a_constructor_gets_its_arguments_in_its_own_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
