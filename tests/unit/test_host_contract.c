// What the portable API promises an engine about hooks, constructors, codes, idle time and struct sizes.
#include "ges/compiler.h"
#include "host/platform.h"
#include "support/value_checks.h"

static void count(void *user) {
    ++*(int *)user;
}

static ges_status publish(void *user, const ges_message *message, bool *accepted) {
    *accepted = user != NULL && message != NULL;
    return GES_OK;
}

static int64_t tell_time(void *user) {
    return user == NULL;
}

static void a_hook_belongs_to_one_host(void **state) {
    (void)state;
    int destroyed = 0;
    ges_registry registry = {.struct_size = sizeof registry, .user = &destroyed};
    ges_observer observer = {.struct_size = sizeof observer, .user = &destroyed};
    ges_sink sink = {sizeof sink, &destroyed, publish, NULL};
    ges_clock clock = {sizeof clock, &destroyed, tell_time, NULL};
    ges_profiler profiler = {.struct_size = sizeof profiler, .user = &destroyed};
    ges_destroy_fn *hooks[] = {&registry.destroy, &observer.destroy, &sink.destroy, &clock.destroy, &profiler.destroy};
    const ges_host_config config = {.struct_size = sizeof config,
                                    .registry = &registry,
                                    .observer = &observer,
                                    .sink = &sink,
                                    .clock = &clock,
                                    .profiler = &profiler};
    for (size_t index = 0; index < GES_COUNT_OF(hooks); index++) {
        ges_host *sharing;
        ges_host *owner;
        ges_host *refused;
        assert_ok(ges_host_create(&config, &sharing));
        *hooks[index] = count;
        assert_ok(ges_host_create(&config, &owner));
        assert_int_equal(ges_host_create(&config, &refused), GES_ERROR_DUPLICATE);
        assert_ok(ges_host_destroy(sharing));
        assert_int_equal(destroyed, index);
        assert_ok(ges_host_destroy(owner));
        assert_int_equal(ges_host_create(&config, &refused), GES_ERROR_DUPLICATE);
        assert_int_equal(destroyed, index + 1);
        *hooks[index] = NULL;
    }
}

static ges_status construct_namesake(void *user, ges_call *call, const ges_value *arguments, size_t count) {
    (void)arguments;
    assert_int_equal(ges_call_fail(call, "g\xC3\xA4me.code", "Not ASCII."), GES_ERROR_ARGUMENT);
    return ges_call_return_external(call, *(ges_type **)user, count);
}

static ges_status count_nothing(void *user, ges_context *context, const ges_message *message) {
    (void)context;
    *(int *)user += ges_value_kind(ges_message_argument(message, 0)) == GES_KIND_NOTHING;
    return GES_OK;
}

static void a_constructor_of_another_type_gives_nothing_and_an_error(void **state) {
    (void)state;
    ges_type *namesake;
    ges_type *type;
    const ges_field size = {sizeof size, "size", "Number", GES_UNIT_NONE};
    const ges_constructor constructor = {sizeof constructor, &size, 1, construct_namesake};
    const ges_type_definition thing = {sizeof thing, "Thing", &size, 1, &constructor, 1, &namesake, NULL, NULL, NULL};
    assert_ok(ges_type_create(&thing, NULL, &namesake));
    assert_ok(ges_type_create(&thing, NULL, &type));
    const ges_type *types[] = {type};
    ges_catalog *catalog;
    assert_ok(ges_catalog_create(
        &(ges_catalog_definition){sizeof(ges_catalog_definition), types, 1, NULL, 0, false, NULL, 0}, NULL, &catalog));
    ges_compile_options options = ges_default_compile_options();
    options.catalog = catalog;
    const ges_source source = {sizeof source, "a.ges", ges_text_from("on Go { emit Made(:Thing(size: 1)) }")};
    ges_program *program;
    ges_host *host;
    ges_signature *go;
    int nothings = 0;
    ges_run_result result = GES_INIT(ges_run_result);
    assert_ok(ges_compile(&source, 1, &options, &program, NULL));
    assert_ok(ges_host_create(&(ges_host_config){.struct_size = sizeof(ges_host_config), .catalog = catalog}, &host));
    assert_ok(ges_host_load(host, program, 0, NULL, NULL));
    assert_ok(ges_host_on(host, "Made", count_nothing, &nothings));
    assert_ok(ges_host_start(host, NULL));
    assert_ok(ges_signature_parse(NULL, "Go()", &go));
    assert_ok(ges_host_call(host, go, NULL, 0, &result));
    assert_int_equal(nothings, 1);
    assert_string_equal(result.diagnostic->code, GES_CODE_RUNTIME_INVALID_EXTERNAL_TYPE_BINDING);
    ges_signature_release(go);
    assert_ok(ges_host_destroy(host));
    ges_program_release(program);
    ges_catalog_release(catalog);
    ges_type_release(type);
    ges_type_release(namesake);
}

static void an_idle_phase_starts_no_earlier_than_its_pump(void **state) {
    (void)state;
    ges_host *host;
    ges_signature *made;
    int nothings = 0;
    assert_ok(ges_host_create(NULL, &host));
    assert_ok(ges_host_on(host, "Made", count_nothing, &nothings));
    assert_ok(ges_host_start(host, NULL));
    assert_ok(ges_signature_parse(NULL, "Made()", &made));
    for (int pump = 0; pump < 3000; pump++) {
        int64_t before = ges_platform_time();
        int64_t idle;
        assert_ok(ges_host_call(host, made, NULL, 0, NULL));
        assert_true(ges_host_idle_duration(host, &idle) && idle <= ges_platform_time() - before);
    }
    ges_signature_release(made);
    assert_ok(ges_host_destroy(host));
}

static void a_filled_struct_says_how_much_was_filled(void **state) {
    (void)state;
    ges_limits later[2];
    ges_limits_init(later, sizeof later);
    assert_int_equal(later[0].struct_size, sizeof later[0]);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_hook_belongs_to_one_host),
                                       cmocka_unit_test(a_constructor_of_another_type_gives_nothing_and_an_error),
                                       cmocka_unit_test(an_idle_phase_starts_no_earlier_than_its_pump),
                                       cmocka_unit_test(a_filled_struct_says_how_much_was_filled)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
