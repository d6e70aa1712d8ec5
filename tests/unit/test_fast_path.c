// The fast path against the plain stepper, on random scripts under random budgets and limits.
// GES_SCRIPTS sets how many scripts to try, and GES_FIRST_SCRIPT the first seed.
#include <inttypes.h>
#include <stdio.h>

#include "base/attributes.h"
#include "base/generator.h"
#include "ges/compiler.h"
#include "ges/ges.h"
#include "host/host.h"
#include "support/check.h"
#include "support/counting_allocator.h"
#include "support/script_generator.h"
#include "support/seeded.h"
#include "support/transcript.h"
#include "vm/module.h"

typedef struct trial {
    ges_limits limits;
    int64_t largest_budget;
    uint64_t seed;
    bool stepper_copies;
} trial;

/// Fails for one value, so that faults strike in the middle of inlined code.
static ges_status echo(void *user, ges_call *call, const ges_value *arguments, size_t count) {
    (void)user;
    (void)count;
    return ges_value_integer(arguments[0]) == 3 ? ges_call_fail(call, "test.three", "Three.")
                                                : ges_call_return(call, arguments[0]);
}

/// Leaves a stepper that copies whatever it changes, and so cannot share a mistake about ownership with the fast path.
static void forget_ownership(const ges_module *module) {
    for (size_t address = 0; address < module->program->image.instruction_count; address++) {
        ges_op *op = &module->ops[address];
        op->list_count = op->takes_part ? 0 : op->list_count;
        op->takes_first = op->takes_part = false;
        op->dead = op->tag_count != 0 ? op->dead : 0;
    }
}

static void run(const ges_program *program, const ges_catalog *catalog, const trial *conditions, bool stepper,
                ges_buffer *log) {
    counting_allocator memory;
    counting_allocator_start(&memory, 0);
    ges_observer observer = transcript_observer(log);
    ges_host_config config = ges_lockstep_config(1);
    config.plain_stepper = stepper;
    config.allocator = &memory.allocator;
    config.limits = &conditions->limits;
    config.catalog = catalog;
    config.observer = &observer;
    ges_host *host;
    ges_signature *start;
    assert_ok(ges_host_create(&config, &host));
    ges_instance *instance;
    assert_ok(ges_host_load(host, program, 0, &instance, NULL));
    if (stepper && conditions->stepper_copies) {
        forget_ownership(instance->module);
    }
    ges_instance_release(instance);
    assert_ok(ges_host_start(host, NULL));
    assert_ok(ges_signature_parse(NULL, "Start()", &start));
    assert_ok(ges_host_send(host, start, NULL, 0, NULL));

    ges_generator budgets;
    ges_generator_seed(&budgets, (int64_t)conditions->seed);
    ges_run_result result = GES_INIT(ges_run_result);
    // A repeating timer never lets the host become idle.
    while (!ges_host_is_idle(host) && result.state != GES_RUN_WAITING) {
        assert_ok(
            ges_host_execute_frame(host, ges_generator_integer(&budgets, 1, conditions->largest_budget), &result));
        transcript_note(log, "state", (uint64_t)result.state);
        transcript_note(log, "opcodes", result.executed_opcodes);
    }
    ges_signature_release(start);
    assert_ok(ges_host_destroy(host));
    assert_int_equal(memory.live_bytes, 0);
}

static trial trial_for(uint64_t seed, int round) {
    static const int64_t BUDGETS[] = {1000000, 600, 3000, 150};
    ges_generator random;
    ges_generator_seed(&random, (int64_t)(seed * 4 + (uint64_t)round));
    trial conditions = {ges_default_limits(), BUDGETS[round], seed, round != 1};
    // The paths differ in what they copy, and so in where a frame would pause for work.
    conditions.limits.max_frame_work_per_opcode = 0;
    if (round >= 2) {
        conditions.limits.max_execution_steps = (int32_t)ges_generator_integer(&random, 30, 2000);
        conditions.limits.max_loop_iterations = (int32_t)ges_generator_integer(&random, 1, 60);
        conditions.limits.max_generated_collection_items = (int32_t)ges_generator_integer(&random, 2, 8);
        conditions.limits.max_random_scope_depth = (int32_t)ges_generator_integer(&random, 0, 2);
        conditions.limits.max_range_items = (int32_t)ges_generator_integer(&random, 3, 6);
    }
    return conditions;
}

static void compare_paths(uint64_t seed, const char *script) {
    ges_extension extension = {.struct_size = sizeof extension, .signature = "test.echo(_)", .call = echo};
    ges_catalog_definition definition = {
        .struct_size = sizeof definition, .extensions = &extension, .extension_count = 1};
    ges_catalog *catalog;
    ges_program *program;
    ges_diagnostic *errors;
    ges_buffer fast = GES_INIT(ges_buffer);
    ges_buffer plain = GES_INIT(ges_buffer);
    if (ges_compile_string("random.ges", script, &program, &errors) != GES_OK) {
        (void)ges_diagnostic_write(errors, 0, ges_buffer_write, &fast);
        fail_msg("Script %" PRIu64 " does not compile: %s", seed, fast.data);
    }
    assert_ok(ges_catalog_create(&definition, NULL, &catalog));
    for (int round = 0; round < 4; round++) {
        trial conditions = trial_for(seed, round);
        fast.length = plain.length = 0;
        run(program, catalog, &conditions, false, &fast);
        run(program, catalog, &conditions, true, &plain);
        if (!transcripts_agree(&fast, &plain, SIZE_MAX)) {
            fprintf(stderr, "%s\n", script);
            fail_msg("The paths differ on script %" PRIu64, seed);
        }
    }
    ges_program_release(program);
    ges_catalog_release(catalog);
    ges_buffer_release(&fast);
    ges_buffer_release(&plain);
}

static void random_scripts_behave_alike_on_both_paths(void **state) {
    (void)state;
    ges_buffer script = GES_INIT(ges_buffer);
    uint64_t first = setting("GES_FIRST_SCRIPT", 0);
    for (uint64_t seed = first; seed < first + setting("GES_SCRIPTS", 400); seed++) {
        script.length = 0;
        generate_script(seed, &script);
        compare_paths(seed, script.data);
    }
    ges_buffer_release(&script);
}

static void a_constant_may_reuse_the_register_of_an_unused_result(void **state) {
    (void)state;
    compare_paths(0, "on Start { emit Go(5) }\n"
                     "on Go(_ x) { let y be asm {\n.register t\nAdd t, x, x\nLoadInteger t, 3\nMultiply y, x, t\n}\n"
                     "emit Out(y) }");
}

/// The second round sets another key of the same map, in which the first must still have its value.
static void a_part_stays_if_a_loop_may_replace_another_key(void **state) {
    (void)state;
    compare_paths(0, "function put(_ m, _ key, _ value) be m | [key][:map k by k => value]\n"
                     "function grown(_ list) be list | [0]\n"
                     "function twice(_ m, _ first, _ second) be asm {\n.register key, part, more\nMove key, first\n"
                     "PropertyAccess part, key, m\nagain:\nCall part, grown(part)\nCall twice, put(m, key, part)\n"
                     "NotEqual more, key, second\nMove key, second\nJumpIfTrue more, again\n}\n"
                     "on Start { emit Go([a: [random from 1 to 1], b: 2]) }\n"
                     "on Go(_ m) { emit Out(twice(m, 'a', 'b')) }");
}

static void a_field_of_an_unmade_map_stays_if_another_key_is_set(void **state) {
    (void)state;
    compare_paths(0, "function put(_ m, _ key, _ value) be m | [key][:map k by k => value]\n"
                     "on Start { emit Go([1]) }\n"
                     "on Go(_ a) { emit Out(['x', 'y'][:fold m be [hp: a + 5], k => put(m, k, m['hp'] | [a])]) }");
}

/// The loop keeps `five` in a slot, and the literal after it has another constant to load.
static void a_constant_that_a_loop_loaded_keeps_its_value_after_it(void **state) {
    (void)state;
    compare_paths(0, "on Start { emit Go([1]); emit Go(:Range(1, 2)); emit Go('a') }\n"
                     "on Go(_ a) { let b be a[:sum n => n * 2 + 1]\n"
                     "if let five be 5 { if [2, b][:any n where five < 9007199254740993] {\n"
                     "emit Out([id: five, hp: five, armor: 2]) } } }");
}

/// The trials stop in mid-loop, and the last values fail a guard while an entry is not made.
static void entries_are_made_only_where_needed(void **state) {
    (void)state;
    static const char *const LOOPS[] = {
        "emit Out(m[:entries :fold total be 0, it => total * 3 + it.value + it.key[:count] + (it.other default 1)])",
        "emit Out(m[:entries :select it => [it.value * 2 + 1, it, it]], m[:entries :max it => it.value * 2 + 1])",
        "emit Out(m[:entries :select it => :Range(1, 30)[:sum n => n * it.value] + m[it.key]])",
        "emit Out(m[:entries :fold all be m, it => all | [it.key + 'x'][:map k by k => it.value * 2 + all[it.key]]])",
        "for key, value in m[:entries] { emit Out(key, value * 2 + 1) }",
        "emit Out(m[:entries :select key, value => [key, value * value + 1]])",
        "emit Out(m[:entries :first it where it.value > 2])"};
    for (size_t index = 0; index < GES_COUNT_OF(LOOPS); index++) {
        char script[512];
        snprintf(script, sizeof script,
                 "on Start { for m in [[b: 1, a: 2], [:], :Range(1, 5)[:map n by 'k' + (9 - n) => n], nothing,\n"
                 "[a: 1, b: :test.echo('x'), c: 4611686018427387904, d: 2]] emit Go(m) }\non Go(_ m) { %s }",
                 LOOPS[index]);
        compare_paths(index, script);
    }
}

/// The floats make each formula one of reals, which must not round the values that follow.
static void formulas_of_reals_keep_integers_exact(void **state) {
    (void)state;
    static const char *const FORMULAS[] = {"x * y + 1",
                                           "x + y - 2",
                                           "x - y + x",
                                           "3 - (x + y)",
                                           "x * 2 - y",
                                           "x * y * y",
                                           "1 / (x * y)",
                                           "y / (x * 0)",
                                           "(x + y) / 2",
                                           "x ^ 2 + 1",
                                           "sqrt(x * y)",
                                           "[a: x].a * y + 1",
                                           "1 when x + 1 > y otherwise 0"};
    static const char *const PAIRS[] = {"9007199254740991, 2",
                                        "9007199254740993, -9007199254740992",
                                        "94906267, 94906267",
                                        "-3, 0",
                                        "0, infinity",
                                        "-4503599627370497.0, -0.5",
                                        "9007199254740992, 9007199254740992",
                                        "2, 3m",
                                        "2, 25%",
                                        "nothing, 1"};
    for (size_t formula = 0; formula < GES_COUNT_OF(FORMULAS); formula++) {
        for (size_t pair = 0; pair < GES_COUNT_OF(PAIRS); pair++) {
            char script[256];
            snprintf(script, sizeof script,
                     "on Start { emit Go(0.5, 1.25)\nemit Go(%s) }\non Go(_ x, _ y) { emit Out([1][:select n => %s]) }",
                     PAIRS[pair], FORMULAS[formula]);
            compare_paths(0, script);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_scripts_behave_alike_on_both_paths),
                                       cmocka_unit_test(a_constant_may_reuse_the_register_of_an_unused_result),
                                       cmocka_unit_test(a_part_stays_if_a_loop_may_replace_another_key),
                                       cmocka_unit_test(a_field_of_an_unmade_map_stays_if_another_key_is_set),
                                       cmocka_unit_test(a_constant_that_a_loop_loaded_keeps_its_value_after_it),
                                       cmocka_unit_test(entries_are_made_only_where_needed),
                                       cmocka_unit_test(formulas_of_reals_keep_integers_exact)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
