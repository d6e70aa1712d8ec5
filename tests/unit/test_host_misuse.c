// Calls that an engine should not make: each gets an error, or works.
#include "support/world.h"

#define assert_argument_error(call) assert_int_equal((call), GES_ERROR_ARGUMENT)
#define assert_state_error(call) assert_int_equal((call), GES_ERROR_STATE)

static void refuses_missing_arguments(void **state) {
    (void)state;
    ges_run_result result = GES_INIT(ges_run_result);
    ges_buffer buffer = GES_INIT(ges_buffer);
    uint64_t hash;
    bool accepted = true;
    assert_argument_error(ges_host_create(NULL, NULL));
    assert_ok(ges_host_destroy(NULL));
    assert_argument_error(ges_host_load(NULL, NULL, 0, NULL, NULL));
    assert_argument_error(ges_host_on(NULL, "Go", world_run_hook, NULL));
    assert_argument_error(ges_host_start(NULL, NULL));
    assert_argument_error(ges_host_receive(NULL, NULL, &accepted));
    assert_argument_error(ges_host_send(NULL, NULL, NULL, 0, NULL));
    assert_argument_error(ges_host_run_to_completion(NULL, NULL));
    assert_argument_error(ges_host_advance_clock(NULL, 1));
    assert_argument_error(ges_host_save(NULL, NULL, ges_buffer_write, &buffer, NULL));
    assert_argument_error(ges_host_restore(NULL, "", 0, NULL, NULL));
    assert_argument_error(ges_host_state_hash(NULL, NULL, &hash));
    assert_argument_error(ges_instance_unload(NULL));
    assert_argument_error(ges_instance_replace(NULL, NULL, NULL));
    assert_argument_error(ges_instance_start_result(NULL, &result));
    assert_argument_error(ges_context_emit(NULL, NULL, NULL));
    assert_argument_error(ges_context_send(NULL, NULL, NULL, 0, NULL));
    assert_argument_error(ges_context_publish(NULL, NULL, NULL));
    assert_argument_error(ges_context_fail(NULL, "a.b", "c"));
    assert_false(accepted || ges_host_is_ready(NULL) || ges_host_is_idle(NULL) || ges_host_is_in_handler(NULL));
    assert_false(ges_host_next_message_delay(NULL, NULL) || ges_host_idle_duration(NULL, NULL));
    assert_false(ges_host_pending_messages(NULL) || ges_host_memory_used(NULL) || ges_host_limits(NULL));
    assert_false(ges_host_catalog(NULL) || ges_host_registry(NULL) || ges_host_heap(NULL));
    assert_false(ges_instance_detach(NULL) || ges_instance_is_attached(NULL) || ges_instance_program(NULL));
    assert_false(ges_subscription_unsubscribe(NULL) || ges_subscription_is_subscribed(NULL));
    assert_false(ges_context_random(NULL) || ges_context_host(NULL));
    ges_host_request_pause(NULL);
    ges_instance_release(NULL);
    ges_subscription_release(NULL);
}

static int64_t read_zero(void *user) {
    (void)user;
    return 0;
}

static void refuses_a_bad_configuration(void **state) {
    (void)state;
    for (int flaw = 0; flaw < 11; flaw++) {
        ges_clock clock = {sizeof clock, NULL, read_zero, NULL};
        world w;
        world_prepare(&w);
        switch (flaw) {
        case 0: w.config.struct_size = offsetof(ges_host_config, profiler); break;
        case 1: w.limits.struct_size = 8; break;
        case 2: w.observer.struct_size = 0; break;
        case 3: w.sink.publish = NULL; break;
        case 4: w.config.clock = &clock; break;
        case 5: w.config.has_seed = false; break;
        case 6: w.config.manual_clock = false; break;
        case 7: w.limits.max_random_scope_depth = -1; break;
        case 8: w.limits.max_random_scope_depth = 65536; break;
        case 9: w.config.random_sequence_count = 1; break;
        default: w.memory.allocator.allocate = NULL;
        }
        assert_argument_error(world_try_create(&w));
        assert_null(w.host);
        world_close(&w);
    }
}

static void reads_zero_limits_as_off_or_default(void **state) {
    (void)state;
    world w;
    world_prepare(&w);
    w.limits = (ges_limits){.struct_size = sizeof w.limits, .max_call_depth = -1};
    world_start(&w, "on Go(n) { if n < 200 { emit Go(n: n + 1) } else { emit Out(n) } }");
    assert_int_equal(ges_host_limits(w.host)->max_register_values, ges_default_limits().max_register_values);
    assert_int_equal(ges_host_limits(w.host)->max_call_depth, 0);
    assert_ptr_equal(ges_host_catalog(w.host), w.catalog);
    world_send(&w, "Go(n)");
    assert_int_equal(world_run(&w), GES_RUN_COMPLETED);
    assert_log(&w, "200");
    world_close(&w);
}

static void refuses_bad_arguments_to_a_host(void **state) {
    (void)state;
    const ges_value two[] = {ges_integer(1), ges_integer(2)};
    ges_run_result cut = {.struct_size = sizeof cut - 1};
    ges_handler handler = {
        .struct_size = sizeof handler, .signature = "Go", .handle = world_run_hook, .excluded_tag_count = 1};
    ges_signature *repeating;
    world w;
    world_open(&w, NULL);
    assert_argument_error(ges_host_subscribe(w.host, &handler, NULL));
    handler.excluded_tags = (const char *const[]){"Bad"};
    assert_int_equal(ges_host_subscribe(w.host, &handler, NULL), GES_ERROR_NAME);
    assert_int_equal(ges_host_on(w.host, "go", world_run_hook, &w), GES_ERROR_NAME);
    assert_int_equal(ges_host_on(w.host, "Go(\xFF)", world_run_hook, &w), GES_ERROR_NAME);
    assert_int_equal(ges_host_on(w.host, "initialization()", world_run_hook, &w), GES_ERROR_NAME);
    assert_argument_error(ges_host_on(w.host, "Go", NULL, &w));
    assert_false(world_send(&w, "Go()"));
    assert_ok(ges_signature_parse(NULL, "Out(a, a)", &repeating));
    assert_argument_error(ges_host_send(w.host, repeating, two, 1, NULL));
    assert_argument_error(ges_host_send(w.host, repeating, NULL, 2, NULL));
    assert_int_equal(ges_host_send(w.host, repeating, two, 2, NULL), GES_ERROR_DUPLICATE);
    ges_signature_release(repeating);
    assert_argument_error(ges_host_execute_frame(w.host, 0, &w.result));
    assert_argument_error(ges_host_execute_frame(w.host, 1, &cut));
    assert_argument_error(ges_host_start(w.host, &cut));
    assert_argument_error(ges_host_advance_clock(w.host, -1));
    assert_argument_error(ges_host_save(w.host, NULL, NULL, NULL, NULL));
    assert_argument_error(ges_host_state_hash(w.host, NULL, NULL));
    world_close(&w);
}

static void zeroes_the_fields_of_a_newer_result(void **state) {
    (void)state;
    struct {
        ges_run_result known;
        uint64_t added;
    } newer = {{.struct_size = sizeof newer}, 99};
    world w;
    world_open(&w, NULL);
    world_send(&w, "Out()");
    assert_ok(ges_host_run_to_completion(w.host, &newer.known));
    assert_int_equal(newer.known.struct_size, sizeof(ges_run_result));
    assert_int_equal(newer.known.processed_messages, 1);
    assert_int_equal(newer.added, 0);
    world_close(&w);
}

/// Tries all that no callback may do.
static void intrude(void *user) {
    world *w = user;
    ges_buffer buffer = GES_INIT(ges_buffer);
    uint64_t hash;
    assert_state_error(ges_host_start(w->host, NULL));
    assert_state_error(ges_host_run_to_completion(w->host, NULL));
    assert_state_error(ges_host_execute_frame(w->host, 1, NULL));
    assert_state_error(ges_host_finish_handler(w->host, NULL));
    assert_state_error(ges_host_save(w->host, NULL, ges_buffer_write, &buffer, NULL));
    assert_state_error(ges_host_restore(w->host, "", 0, NULL, NULL));
    assert_state_error(ges_host_state_hash(w->host, NULL, &hash));
    assert_state_error(ges_instance_unload(w->subject));
    assert_state_error(ges_instance_replace(w->subject, ges_instance_program(w->subject), NULL));
    assert_state_error(ges_host_destroy(w->host));
    assert_false(ges_host_idle_duration(w->host, NULL));
    world_note(w, "refused");
}

static ges_status intrude_from_hook(world *w, ges_context *context) {
    (void)context;
    intrude(w);
    bool in_script = ges_host_is_in_handler(w->host);
    ges_program *empty = world_compile("");
    assert_int_equal(ges_host_load(w->host, empty, 0, NULL, NULL), in_script ? GES_ERROR_STATE : GES_OK);
    ges_program_release(empty);
    return GES_OK;
}

static ges_status intrude_from_sink(void *w, const ges_message *message, bool *accepted) {
    (void)message;
    intrude(w);
    *accepted = world_send(w, "Out(_)");
    return GES_OK;
}

static void intrude_from_observer(void *user, const ges_message *message, bool accepted) {
    (void)accepted;
    world *w = user;
    intrude(w);
    assert_state_error(ges_host_receive(w->host, message, NULL));
    assert_state_error(ges_host_on(w->host, "Go", world_run_hook, w));
    assert_state_error(ges_host_advance_clock(w->host, 1));
    assert_false(ges_instance_detach(w->subject));
}

static void refuses_to_pump_or_destroy_from_any_callback(void **state) {
    (void)state;
    world w;
    ges_instance *instance;
    ges_subscription *subscription;
    world_prepare(&w);
    w.hook = intrude_from_hook;
    w.sink.publish = intrude_from_sink;
    w.sink.destroy = intrude;
    w.observer.message_emitted = intrude_from_observer;
    world_create(&w);
    world_load(&w, "on initialization { :test.hook() } on Go { :test.hook(); publish Far; emit Lost }", 0, &instance);
    w.subject = instance;
    assert_ok(ges_host_start(w.host, NULL));
    assert_log(&w, "refused");
    ges_handler handler = {
        .struct_size = sizeof handler, .signature = "Go", .handle = world_run_hook, .user = &w, .destroy = intrude};
    assert_ok(ges_host_subscribe(w.host, &handler, &subscription));
    world_send(&w, "Go()");
    world_run(&w);
    assert_log(&w, "refused refused refused refused 1");
    assert_true(ges_subscription_unsubscribe(subscription));
    assert_log(&w, "refused");
    assert_ok(ges_host_subscribe(w.host, &handler, NULL));
    assert_ok(ges_host_destroy(w.host));
    assert_log(&w, "refused refused");
    w.host = NULL;
    ges_subscription_release(subscription);
    ges_instance_release(instance);
    world_close(&w);
}

static void release_subject(void *w) {
    ges_subscription_release(((world *)w)->subject);
}

static void handles_and_values_outlive_their_host(void **state) {
    (void)state;
    world w;
    ges_instance *instance;
    ges_subscription *subscription;
    ges_signature *signature;
    world_open(&w, NULL);
    world_load(&w, "on Go { emit after 1s Keep(:test.blob(1)) } on Keep(_ blob) { }", 0, &instance);
    ges_handler handler = {.struct_size = sizeof handler, .signature = "Other", .handle = world_run_hook, .user = &w};
    assert_ok(ges_host_subscribe(w.host, &handler, &subscription));
    handler.destroy = release_subject;
    assert_ok(ges_host_subscribe(w.host, &handler, (ges_subscription **)&w.subject));
    assert_ok(ges_signature_parse(ges_host_heap(w.host), "Go()", &signature));
    assert_ok(ges_host_send(w.host, signature, NULL, 0, NULL));
    world_run(&w);
    assert_int_equal(w.live_blobs, 1);
    assert_ok(ges_host_destroy(w.host));
    w.host = NULL;
    assert_false(ges_instance_is_attached(instance) || ges_instance_detach(instance));
    assert_false(ges_subscription_is_subscribed(subscription) || ges_subscription_unsubscribe(subscription));
    assert_state_error(ges_instance_unload(instance));
    assert_state_error(ges_instance_replace(instance, ges_instance_program(instance), NULL));
    assert_string_equal(ges_signature_id(signature), "Go()");
    ges_signature_release(signature);
    ges_subscription_release(subscription);
    ges_instance_release(instance);
    world_close(&w);
}

static ges_status fail_as_told(world *w, ges_context *context) {
    int *way = w->subject;
    switch ((*way)++) {
    case 0: return GES_ERROR_WRITE;
    case 1: return ges_context_fail(context, "runtime.reserved", "The prefix is the library's.");
    case 2: return GES_ERROR_MEMORY;
    case 3: (void)ges_context_fail(context, "game.first", "Replaced."); break;
    default: break;
    }
    w->subject = *way == 5 ? (void *)context : way;
    (void)ges_context_fail(context, "game.second", "Counts although the status is dropped.");
    return GES_OK;
}

static void reports_each_way_for_a_callback_to_fail(void **state) {
    (void)state;
    int way = 0;
    world w;
    world_open(&w, "on Script { :test.hook(); emit Out(1) }");
    w.hook = fail_as_told;
    w.subject = &way;
    assert_ok(ges_host_on(w.host, "Native", world_run_hook, &w));
    for (int index = 0; index < 4; index++) {
        world_send(&w, "Native()");
    }
    world_send(&w, "Script()");
    assert_int_equal(ges_host_run_to_completion(w.host, &w.result), GES_ERROR_MEMORY);
    assert_log(&w, "!runtime.nativeHandlerFailure !runtime.nativeHandlerFailure !runtime.outOfMemory !game.second "
                   "!game.second");
    assert_string_equal(w.result.diagnostic->handler_name, "Native(*)");
    assert_null(w.result.diagnostic->program_name);

    ges_context *stale = w.subject;
    assert_state_error(ges_context_fail(stale, "game.late", "Too late."));
    assert_null(ges_context_random(stale));
    world_close(&w);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(refuses_missing_arguments),
        cmocka_unit_test(refuses_a_bad_configuration),
        cmocka_unit_test(reads_zero_limits_as_off_or_default),
        cmocka_unit_test(refuses_bad_arguments_to_a_host),
        cmocka_unit_test(zeroes_the_fields_of_a_newer_result),
        cmocka_unit_test(refuses_to_pump_or_destroy_from_any_callback),
        cmocka_unit_test(handles_and_values_outlive_their_host),
        cmocka_unit_test(reports_each_way_for_a_callback_to_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
