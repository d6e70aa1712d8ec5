// Native code against the interpreter, under random budgets and limits, down to the bytes and work of each frame.
// GES_NATIVE_SCRIPTS and GES_FIRST_SCRIPT choose the random scripts, and GES_NATIVE_CC replaces the build's compiler
// and flags.
#define _POSIX_C_SOURCE 200809L
#include <dlfcn.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "ges/compiler.h"
#include "ges/native.h"
#include "ges/snapshot.h"
#include "host/host.h"
#include "support/check.h"
#include "support/compiling.h"
#include "support/files.h"
#include "support/script_generator.h"
#include "support/seeded.h"
#include "support/transcript.h"
#include "vm/fast/step.h"

enum {
    BATCH = 24,
    ROUNDS = 6,
    MOST_FRAMES = 40
};

static ges_program *compile(const char *name, const char *script) {
    ges_program *program;
    ges_diagnostic *errors;
    if (ges_compile_string(name, script, &program, &errors) != GES_OK) {
        fail_msg("%s: %s", name, errors->message);
    }
    return program;
}

/// Builds the programs' native code in one run of the compiler. The library stays loaded.
static void build(ges_program *const *programs, size_t count, const ges_native_code **codes) {
    char folder[] = "/tmp/ges-native-XXXXXX";
    char text[4096];
    assert_non_null(mkdtemp(folder));
    for (size_t index = 0; index < count; index++) {
        ges_buffer source = GES_INIT(ges_buffer);
        assert_ok(ges_program_write_native(programs[index], ges_buffer_write, &source));
        snprintf(text, sizeof text, "%s/%zu.c", folder, index);
        FILE *file = fopen(text, "w");
        assert_non_null(file);
        fprintf(file, "#define GES_NATIVE_NAME code%zu\n%s", index, source.data);
        assert_int_equal(fclose(file), 0);
        ges_buffer_release(&source);
    }
    const char *compiler = getenv("GES_NATIVE_CC");
    snprintf(text, sizeof text,
             "%s -Wall -Wextra -Werror -shared -fPIC -I'" GES_SOURCE_DIR "/include' -I'" GES_BINARY_DIR
             "/include' %s/*.c -o %s/all.so && rm %s/*.c",
             compiler != NULL ? compiler : GES_NATIVE_CC, folder, folder, folder);
    assert_int_equal(system(text), 0); // NOLINT(cert-env33-c): the test's own command.
    snprintf(text, sizeof text, "%s/all.so", folder);
    void *library = dlopen(text, RTLD_NOW);
    assert_non_null(library);
    assert_true(unlink(text) == 0 && rmdir(folder) == 0);
    for (size_t index = 0; index < count; index++) {
        snprintf(text, sizeof text, "code%zu", index);
        codes[index] = dlsym(library, text);
        assert_non_null(codes[index]);
    }
}

static ges_limits limits_for(ges_generator *random, int round) {
    ges_limits limits = ges_default_limits();
    if (round == 3) {
        limits.max_execution_steps = (int32_t)ges_generator_integer(random, 30, 2000);
        limits.max_loop_iterations = (int32_t)ges_generator_integer(random, 1, 60);
        limits.max_generated_collection_items = (int32_t)ges_generator_integer(random, 2, 8);
        limits.max_range_items = (int32_t)ges_generator_integer(random, 3, 6);
    } else if (round == 4) {
        limits.max_handler_work = ges_generator_integer(random, 10, 1000);
    } else if (round == 5) {
        limits.max_memory_bytes = ges_generator_integer(random, 4000, 30000);
    }
    return limits;
}

static ges_status ignore(void *user, ges_context *context, const ges_message *message) {
    (void)user;
    (void)context;
    (void)message;
    return GES_OK;
}

static size_t native_steps;

static ges_host *start(const ges_program *program, const ges_limits *limits, ges_buffer *log) {
    ges_observer observer = transcript_observer(log);
    ges_catalog *catalog = compiling_catalog();
    ges_host_config config = ges_lockstep_config(1);
    config.limits = limits;
    config.catalog = catalog;
    config.observer = &observer;
    ges_host *host;
    ges_instance *instance;
    assert_ok(ges_host_create(&config, &host));
    assert_ok(ges_host_load(host, program, 0, &instance, NULL));
    for (size_t index = 0; index < instance->module->plan->action_count; index++) {
        native_steps += instance->module->steps[index].kind == GES_STEP_NATIVE;
    }
    assert_ok(ges_host_on(host, "ConsoleOut(_)", ignore, NULL));
    assert_ok(ges_host_start(host, NULL));
    ges_instance_release(instance);
    ges_catalog_release(catalog);
    return host;
}

static void send(ges_host *host, const char *text, size_t count) {
    ges_signature *signature;
    ges_value argument = ges_nothing();
    assert_ok(ges_signature_parse(NULL, text, &signature));
    (void)ges_host_send(host, signature, &argument, count, NULL); // A program handles only one of them.
    ges_signature_release(signature);
}

static void play(const ges_program *program, uint64_t seed, int round, ges_buffer *log) {
    static const int64_t BUDGETS[ROUNDS] = {200000, 600, 5000, 3000, 3000, 3000};
    ges_generator random = seeded((int64_t)(seed * ROUNDS) + round);
    ges_limits limits = limits_for(&random, round);
    ges_host *host = start(program, &limits, log);
    send(host, "Start()", 0);
    send(host, "Main(args)", 1);
    ges_snapshot *snapshot = NULL;
    ges_run_result result = GES_INIT(ges_run_result);
    for (int frame = 0; frame < MOST_FRAMES && !ges_host_is_idle(host) && result.state != GES_RUN_WAITING; frame++) {
        assert_ok(ges_host_execute_frame(host, ges_generator_integer(&random, 1, BUDGETS[round]), &result));
        transcript_note(log, "state", (uint64_t)result.state);
        transcript_note(log, "opcodes", result.executed_opcodes);
        transcript_note(log, "bytes", (uint64_t)ges_heap_used(host->vm.env.heap));
        transcript_note(log, "work", (uint64_t)host->vm.env.heap->frame_work);
        if (round == 2) {
            assert_ok(ges_host_finish_handler(host, NULL));
            assert_ok(ges_host_snapshot(host, &snapshot));
        }
    }
    ges_snapshot_release(snapshot);
    assert_ok(ges_host_destroy(host));
}

/// Releases the programs.
static void compare(ges_program **programs, size_t count, uint64_t first_seed) {
    const ges_native_code *codes[BATCH];
    build(programs, count, codes);
    native_steps = 0;
    for (size_t index = 0; index < count; index++) {
        ges_buffer logs[2] = {GES_INIT(ges_buffer), GES_INIT(ges_buffer)};
        for (int is_native = 0; is_native < 2; is_native++) {
            for (int round = 0; round < ROUNDS; round++) {
                play(programs[index], first_seed + index, round, &logs[is_native]);
            }
            assert_ok(ges_program_attach_native(programs[index], codes[index], NULL));
        }
        if (!transcripts_agree(&logs[1], &logs[0], SIZE_MAX)) {
            fail_msg("Native code differs on program %" PRIu64, first_seed + index);
        }
        ges_buffer_release(&logs[0]);
        ges_buffer_release(&logs[1]);
        ges_program_release(programs[index]);
    }
    assert_true(native_steps != 0);
}

static void random_scripts_behave_alike(void **state) {
    (void)state;
    uint64_t end = setting("GES_FIRST_SCRIPT", 0) + setting("GES_NATIVE_SCRIPTS", 8);
    for (uint64_t first = setting("GES_FIRST_SCRIPT", 0); first < end; first += BATCH) {
        ges_program *programs[BATCH];
        size_t count = 0;
        for (; count < BATCH && first + count < end; count++) {
            ges_buffer script = GES_INIT(ges_buffer);
            generate_script(first + count, &script);
            programs[count] = compile("random.ges", script.data);
            ges_buffer_release(&script);
        }
        compare(programs, count, first);
    }
}

static void workloads_behave_alike(void **state) {
    (void)state;
    static const char *const NAMES[] = {"damage", "life", "nbody", "inventory", "updates", "vectors"};
    ges_program *programs[GES_COUNT_OF(NAMES)];
    for (size_t index = 0; index < GES_COUNT_OF(NAMES); index++) {
        char path[1024];
        ges_buffer script = GES_INIT(ges_buffer);
        snprintf(path, sizeof path, GES_SOURCE_DIR "/bench/workloads/%s.ges", NAMES[index]);
        assert_true(read_whole_file(path, &script));
        programs[index] = compile("workload.ges", script.data);
        ges_buffer_release(&script);
    }
    compare(programs, GES_COUNT_OF(NAMES), 0);
}

static void a_large_program_keeps_only_its_inner_loops(void **state) {
    (void)state;
    ges_buffer script = GES_INIT(ges_buffer);
    ges_buffer source = GES_INIT(ges_buffer);
    assert_true(read_whole_file(GES_SOURCE_DIR "/bench/workloads/nbody.ges", &script));
    for (int handler = 0; handler < 20; handler++) {
        compiling_repeat(&script, "on Filler(x) {\n", 1);
        compiling_repeat(&script, "if (x * 3 + @) * (x - @ * 5) * (x + 7 * @) + x * x * @ = 1 { emit Out() }\n", 70);
        compiling_repeat(&script, "}\n", 1);
    }
    ges_program *program = compile("large.ges", script.data);
    assert_ok(ges_program_write_native(program, ges_buffer_write, &source));
    assert_null(strstr(source.data, "// Filler"));
    compare(&program, 1, 0);
    ges_buffer_release(&script);
    ges_buffer_release(&source);
}

static void rows_of_every_kind_of_source_are_alike(void **state) {
    (void)state;
    static const char SCRIPT[] =
        "on Start {\n"
        "  let all be [[], [1], [2.5, 'a' + 1, [3]], :Range(7, -2, -3), :Range(1, 2), :Range(0.5, 2), 'aü']\n"
        "  for xs in all { for ys in all { emit Rows(xs, ys) } }\n"
        "}\n"
        "on Rows(_ xs, _ ys) {\n"
        "  emit Out([:lockstep xs, ys :select a, b => [a, b]], [:cartesian xs, ys :select a, b => [a, b]])\n"
        "  emit Out([:cartesian xs, ys, xs :select a, b, c => [a, b, c]], [:lockstep xs, ys :sum a, b => b])\n"
        "}\n";
    ges_program *program = compile("rows.ges", SCRIPT);
    compare(&program, 1, 0);
}

/// Each formula has a handler for integers and one for reals, which then meet values at and past every guard.
static void guards_fail_alike(void **state) {
    (void)state;
    static const char *const FORMULAS[] = {
        "x * y + x - y",
        "x div y + x mod y * 3 + x rem y",
        "x div 7 + x mod 8 * 3 + x rem 5",
        "x / y + x / 2 + y",
        "(min of x and y) - (max of x and y) * (abs x)",
        "(floor (x / 4)) + (ceil (y / 4)) * 3 + (round half even (x / 2)) + (round half up (y / 2))",
        "sqrt(x * x + y) + sin(y)",
        "1 when x + 1 = y otherwise (2 when x - 1 < y otherwise 3)",
        "(:Vector(x, y, 1) * y + :Vector(y, x) / x - :Vector(1, 2, 3)).y",
        "x * x + y * y - (x * 2) * y + (x * x - y * y) / 3",
        "(x mod 1021) * (y mod 7) * 4096 + (floor (x / 8)) * 1024 + (abs y) * 3 + (x rem 9)",
        "x * x * 3",
        "x * x + y mod 4294967297",
        "(y mod -4294967297) - x * x",
        "(max of 0 and x) * 4 + (abs y) * 0.25 + (min of 3 and y) * x * 1024",
        "((:Vector(x, y, x) * y + :Vector(y, x) * 0) * 0.25 - :Vector(x, x)).z",
        "abs (:Vector(x, y) * 4 - :Vector(y, x, 1) / 2) * x",
        "[3, 4.5, 5][x + 1] + y",
        ":Range(x, x + 2)[:sum n => n + y]"};
    static const char *const NUMBERS[] = {"0",
                                          "1",
                                          "-7",
                                          "2",
                                          "4294967296",
                                          "94906265",
                                          "-9007199254740992",
                                          "4503599627370497",
                                          "10 ^ 308",
                                          "9007199254740992",
                                          "9223372036854775807",
                                          "-9223372036854775807 - 1",
                                          "0.1",
                                          "-2.5",
                                          "infinity",
                                          "3m",
                                          "nothing"};
    ges_buffer script = GES_INIT(ges_buffer);
    char text[512];
    compiling_repeat(&script, "on Start {\nlet all be [", 1);
    for (size_t index = 0; index < GES_COUNT_OF(NUMBERS); index++) {
        compiling_repeat(&script, ", ", index != 0);
        compiling_repeat(&script, NUMBERS[index], 1);
    }
    compiling_repeat(&script, "]\nfor x in all { for y in all { emit Try(:test.echo(x), :test.echo(y)) } } }\n", 1);
    for (size_t index = 0; index < 2 * GES_COUNT_OF(FORMULAS); index++) {
        snprintf(text, sizeof text, "on Try(_ a, _ b) {\nlet x be a%s\nlet y be b%s\nemit Out(%s) }\n",
                 index % 2 != 0 ? " * 0.5 * 2" : " + 0", index % 2 != 0 ? " * 0.5 * 2" : " + 0", FORMULAS[index / 2]);
        compiling_repeat(&script, text, 1);
    }
    ges_program *program = compile("guards.ges", script.data);
    compare(&program, 1, 0);
    ges_buffer_release(&script);
}

/// Its loop overdraws its work, after which the interpreter goes on from the middle of a round.
static const char COUNTING[] =
    "on Start { emit Round(1, 0.5) }\n"
    "on Round(_ index, _ total) {\n"
    "  let long be :Range(1, 3000)[:select n => n * index]\n"
    "  let sum be :Range(1, 60)[:fold s be total, n => s * 0.99 + n * (long | [n])[n] + n / 3]\n"
    "  if index < 6 { emit Round(index + 1, sum) } else { emit Out(sum) }\n}";

static void a_save_crosses_between_the_two(void **state) {
    (void)state;
    ges_program *programs[] = {compile("a.ges", COUNTING), compile("a.ges", COUNTING)};
    const ges_native_code *code;
    build(programs, 1, &code);
    assert_ok(ges_program_attach_native(programs[1], code, NULL));
    ges_limits limits = ges_default_limits();
    ges_buffer logs[4];
    for (int way = 0; way < 4; way++) {
        ges_buffer save = GES_INIT(ges_buffer);
        logs[way] = (ges_buffer)GES_INIT(ges_buffer);
        ges_host *before = start(programs[way / 2], &limits, &logs[way]);
        ges_host *after = start(programs[way % 2], &limits, &logs[way]);
        send(before, "Start()", 0);
        assert_ok(ges_host_execute_frame(before, 30000, NULL));
        assert_ok(ges_host_finish_handler(before, NULL));
        assert_false(ges_host_is_idle(before));
        assert_ok(ges_host_save(before, NULL, ges_buffer_write, &save, NULL));
        assert_ok(ges_host_restore(after, save.data, save.length, NULL, NULL));
        assert_true(ges_host_restore_was_exact(after));
        assert_ok(ges_host_run_to_completion(after, NULL));
        assert_non_null(strstr(logs[way].data, "Out"));
        assert_true(transcripts_agree(&logs[way], &logs[0], SIZE_MAX));
        assert_ok(ges_host_destroy(before));
        assert_ok(ges_host_destroy(after));
        ges_buffer_release(&save);
    }
    for (int way = 0; way < 4; way++) {
        ges_buffer_release(&logs[way]);
    }
    ges_program_release(programs[1]);
    compare(programs, 1, 0);
}

static void assert_refused(ges_program *program, const ges_native_code *code, const char *reason) {
    ges_diagnostic *error;
    assert_int_equal(ges_program_attach_native(program, code, &error), GES_ERROR_LINK);
    assert_string_equal(error->code, GES_CODE_LINK_MISMATCHED_NATIVE_CODE);
    assert_non_null(strstr(error->message, reason));
    assert_null(program->native);
    ges_diagnostic_release(error);
}

static void names_stay_data_and_other_code_is_refused(void **state) {
    (void)state;
    ges_program *program =
        compile("*/\n#error name \?\?/\\", "on Go(n) { for i from 1 to n { emit Out('*/ #error', i) } }");
    ges_program *other = compile("other.ges", COUNTING);
    ges_buffer source = GES_INIT(ges_buffer);
    assert_ok(ges_program_write_native(program, ges_buffer_write, &source));
    assert_non_null(strstr(source.data, "// _/__error_name___/_:1\n"));
    const ges_native_code *code;
    build(&program, 1, &code);
    assert_refused(other, code, "another program");
    ges_native_code changed = *code;
    changed.plan_hash++;
    assert_refused(program, &changed, "another build");
    changed.release[0]++;
    assert_refused(program, &changed, "another release");
    changed = *code;
    changed.version--;
    assert_refused(program, &changed, "another release");
    ges_buffer_release(&source);
    ges_program_release(program);
    ges_program_release(other);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_scripts_behave_alike),
                                       cmocka_unit_test(workloads_behave_alike),
                                       cmocka_unit_test(guards_fail_alike),
                                       cmocka_unit_test(rows_of_every_kind_of_source_are_alike),
                                       cmocka_unit_test(a_large_program_keeps_only_its_inner_loops),
                                       cmocka_unit_test(a_save_crosses_between_the_two),
                                       cmocka_unit_test(names_stay_data_and_other_code_is_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
