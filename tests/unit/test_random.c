// The public generator, and the boundaries that a host puts around its scopes.
#include <math.h>

#include "support/world.h"

static ges_random *generator(int64_t seed, const double *sequence, size_t count) {
    const ges_random_config config = {sizeof config, true, seed, sequence, count};
    ges_random *random;
    assert_ok(ges_random_create(&config, NULL, &random));
    return random;
}

static int64_t draw(ges_random *random) {
    return ges_random_integer(random, -100, 100);
}

static void restores_the_parent_of_a_scope(void **state) {
    (void)state;
    ges_random *random = generator(0, NULL, 0);
    assert_false(ges_random_pop(random));
    assert_int_equal(draw(random), 16);
    assert_true(ges_random_push(random));
    assert_int_equal(draw(random), -95);
    for (int depth = 1; depth < UINT16_MAX; depth++) {
        assert_true(ges_random_push_seed(random, 0));
        assert_int_equal(draw(random), 16);
    }
    assert_false(ges_random_push(random));
    for (int depth = 1; depth < UINT16_MAX; depth++) {
        assert_true(ges_random_pop(random));
    }
    assert_int_equal(draw(random), -9);
    assert_true(ges_random_pop(random));
    assert_int_equal(draw(random), -95);
    ges_random_release(random);
}

static void clamps_a_sequence_and_then_draws_from_the_seed(void **state) {
    (void)state;
    const double sequence[] = {2.9, 1e300, -INFINITY, 0.25, 7, -7};
    ges_random *random = generator(0, sequence, 6);
    assert_int_equal(ges_random_integer(random, 4, 4), 4);
    assert_true(ges_random_number(random, 4, 4) == 4 && isnan(ges_random_number(random, NAN, 4)));
    assert_true(ges_random_push(random));
    assert_int_equal(draw(random), 2);
    assert_true(ges_random_push_seed(random, 0));
    assert_int_equal(draw(random), 16);
    assert_true(ges_random_pop(random) && ges_random_pop(random));
    assert_int_equal(draw(random), 2);
    assert_int_equal(ges_random_integer(random, 6, 1), 6);
    assert_int_equal(draw(random), -100);
    assert_true(ges_random_number(random, 0, 1) == 0.25);
    assert_true(ges_random_number(random, 1, 0) == 1);
    assert_true(ges_random_number(random, 0, 1) == 0);
    assert_true(ges_random_number(random, 0, 1) == 0x1.33D8BE6D96EBEp-1);
    ges_random_release(random);
}

static void seeds_from_entropy_or_the_platform(void **state) {
    (void)state;
    int64_t seed;
    ges_random *first;
    ges_random *second;
    assert_ok(ges_seed_from_entropy("GameEventScript", 15, &seed));
    assert_int_equal(seed, INT64_C(0x22BBD271B02CF303));
    assert_int_equal(ges_seed_from_entropy("", 0, &seed), GES_ERROR_ARGUMENT);
    assert_int_equal(ges_seed_from_entropy("x", 1, NULL), GES_ERROR_ARGUMENT);
    assert_ok(ges_random_create(NULL, NULL, &first));
    assert_ok(ges_random_create(NULL, NULL, &second));
    assert_int_not_equal(ges_random_integer(first, INT64_MIN, INT64_MAX),
                         ges_random_integer(second, INT64_MIN, INT64_MAX));
    ges_random_release(first);
    ges_random_release(second);
}

static void survives_misuse_and_failed_allocations(void **state) {
    (void)state;
    ges_random_config config = {sizeof config, true, 0, NULL, 1};
    ges_random *random;
    assert_int_equal(ges_random_create(&config, NULL, &random), GES_ERROR_ARGUMENT);
    assert_int_equal(ges_random_create(NULL, NULL, NULL), GES_ERROR_ARGUMENT);
    assert_false(ges_random_push_seed(NULL, 1) || ges_random_pop(NULL) || draw(NULL) || ges_random_number(NULL, 1, 2));
    config.sequence = (const double[]){1};
    for (size_t attempt = 1; attempt <= 3; attempt++) {
        counting_allocator memory;
        counting_allocator_start(&memory, attempt);
        assert_int_equal(ges_random_create(&config, &memory.allocator, &random),
                         attempt < 3 ? GES_ERROR_MEMORY : GES_OK);
        assert_false(ges_random_push(random));
        ges_random_release(random);
        assert_int_equal(memory.live_bytes, 0);
    }
}

static ges_status leave_a_scope_open(world *w, ges_context *context) {
    (void)w;
    ges_random *random = ges_context_random(context);
    ges_random_release(random);
    assert_true(ges_random_push_seed(random, 1));
    (void)draw(random);
    return GES_OK;
}

static ges_status fail_inside_a_scope(world *w, ges_context *context) {
    (void)leave_a_scope_open(w, context);
    return ges_context_fail(context, "game.failed", "The scope is not to blame.");
}

static ges_status pop_too_often(world *w, ges_context *context) {
    (void)w;
    assert_false(ges_random_pop(ges_context_random(context)));
    return GES_OK;
}

static ges_status push_too_deep(world *w, ges_context *context) {
    (void)w;
    ges_random *random = ges_context_random(context);
    ges_signature *signature;
    ges_message *message;
    ges_publish_result result = GES_INIT(ges_publish_result);
    bool accepted[2];
    assert_ok(ges_signature_parse(NULL, "Out()", &signature));
    assert_ok(ges_message_create(NULL, signature, NULL, 0, &message));
    while (ges_random_push(random)) {
    }
    (void)draw(random);
    assert_true(ges_random_pop(random));
    assert_false(ges_random_pop(random));
    (void)draw(random);
    assert_ok(ges_context_emit(context, message, &accepted[0]));
    assert_ok(ges_context_send(context, signature, NULL, 0, &accepted[1]));
    assert_ok(ges_context_publish(context, message, &result));
    assert_false(accepted[0] || accepted[1] || result.any_accepted || result.outbound_attempted);
    ges_message_release(message);
    ges_signature_release(signature);
    return GES_OK;
}

static void check_boundary(ges_status (*hook)(world *, ges_context *), int32_t depth, const char *log) {
    for (int native = 0; native < 2; native++) {
        world w;
        world_prepare(&w);
        w.config.seed = 0;
        w.limits.max_random_scope_depth = depth;
        world_start(&w, depth == 0 ? "on Script { :test.hook(); emit Out(0) }"
                                   : "on Script { random with 5 { :test.hook(); emit Out(0) } }");
        world_load(&w, "on Check { emit Out(random -100 to 100) }", 0, NULL);
        assert_ok(ges_host_on(w.host, "Native", world_run_hook, &w));
        w.hook = hook;
        world_send(&w, native != 0 ? "Native()" : "Script()");
        assert_int_equal(world_run(&w), log[0] == '^' ? GES_RUN_LIMIT_REACHED : GES_RUN_ERROR);
        assert_log(&w, log);
        world_send(&w, "Check()");
        assert_int_equal(world_run(&w), GES_RUN_COMPLETED);
        assert_log(&w, "16");
        world_close(&w);
    }
}

static void fences_the_scopes_of_callbacks(void **state) {
    (void)state;
    check_boundary(leave_a_scope_open, 2, "!runtime.randomScopeImbalance");
    check_boundary(fail_inside_a_scope, 2, "!game.failed");
    check_boundary(pop_too_often, 2, "!runtime.randomStackUnderflow");
    check_boundary(push_too_deep, 3, "^MaxRandomScopeDepth");
    check_boundary(push_too_deep, 0, "^MaxRandomScopeDepth");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(restores_the_parent_of_a_scope),
        cmocka_unit_test(clamps_a_sequence_and_then_draws_from_the_seed),
        cmocka_unit_test(seeds_from_entropy_or_the_platform),
        cmocka_unit_test(survives_misuse_and_failed_allocations),
        cmocka_unit_test(fences_the_scopes_of_callbacks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
