// Random formulas on the fast path against the plain stepper. Each host first sees ordinary numbers, and then
// one awkward value, which fails a guard. GES_FORMULAS sets how many formulas to try.
#include <stdio.h>
#include <string.h>

#include "base/attributes.h"
#include "base/generator.h"
#include "support/compiling.h"
#include "support/notation.h"
#include "support/seeded.h"
#include "support/transcript.h"

// clang-format off
/// `$` stands for a smaller formula. The usual operators come twice.
static const char *const FORMS[] = {
    "($ + $)", "($ - $)", "($ * $)", "($ + $)", "($ - $)", "($ * $)", "($ / $)", "($ mod $)", "($ div $)", "($ rem $)",
    "(min of $ and $)", "(max of $ and $)", "(-$)", "(abs $)", "($ ^ 2)", "(sqrt $)", "(floor $)", "(ceil $)",
    "(truncate $)", "(round half up $)", "(round half down $)", "(sin $)", "(cos $)", "(ln $)", "(deg $)", "(rad $)",
    "(acos $)", "list[$]", "($ + 10%)", "($ - 100%)", "($ * 0%)", "(25% * $)", "($ * 2m)", "($ / 0.5m)", "($ * -0.5)",
    "($ + 0.5)", "(1 / $)"};

static const char *const LEAVES[] = {"a", "b", "c", "a", "b", "c", "map.a", "map.b", "list[1]", "list[3]", "list[c]",
                                     "place.x", "place.y", "0", "2", "7", "0.5", "9007199254740992", "1.5m"};

static const char *const USES[] = {
    "$", "$", "1 when $ < $ otherwise 2", "1 when $ >= $ otherwise 2", "1 when $ = $ otherwise 2",
    "list[:sum item => item * $]", "[1, 2][:select n => :Vector(a, b) * $ * n]", "[b, a, c][:sum item => $ - item]", "list[:sum]"};

/// Three values each.
static const char ORDINARY[] = "[[4, 3, 2], [-7, 12, 1], [0.5, -1.25, 3], [2.5, 4, 0.75], [2m, 0.5m, 3m], [1.5m, 2, 3],"
                               " [30°, 0.5, 2], [25%, 8, 1.5], [2s, 1.5m/s, 3m], [4m^2, 2m, 0.5Hz], [6dB, 2, 3dB]]";

static const char AWKWARD[] =
    "[0, 1, -1, 3, 94906267, 3037000500, 9007199254740991, 9007199254740992, -9007199254740993, 9223372036854775807,"
    " -9223372036854775808, 9223372036854775808.0, 0.5, -0.5, -2.5, 0.49999999999999994, 4503599627370495.5, 5e-324,"
    " 1.7e308, Infinity, -Infinity, 3m, -2.5m, 2s, 90°, 50%, 0%, true, nothing, '1', [1], :Vector(1, 2, 3)]";
// clang-format on

#define PICK(random, choices) ((choices)[ges_generator_integer((random), 0, GES_COUNT_OF(choices) - 1)])

static void put(ges_buffer *script, const char *text) {
    assert_true(ges_buffer_write(script, text, strlen(text)));
}

static void put_formula(ges_buffer *script, ges_generator *random, const char *form, int depth) {
    for (; *form != '\0'; form++) {
        if (*form != '$') {
            assert_true(ges_buffer_write(script, form, 1));
        } else if (ges_generator_integer(random, 0, depth) == 0) {
            put(script, PICK(random, LEAVES));
        } else {
            put_formula(script, random, PICK(random, FORMS), depth - 1);
        }
    }
}

static ges_value item_of(ges_value list, size_t index) {
    ges_value item;
    assert_true(ges_value_item(list, index, &item));
    return item;
}

typedef struct inputs {
    ges_value ordinary;
    ges_value awkward;
    ges_signature *go;
} inputs;

static void run_trial(const ges_program *program, const inputs *all, int64_t seed, bool stepper, ges_buffer *log) {
    ges_generator random;
    ges_generator_seed(&random, seed);
    ges_host *host = transcript_host(program, stepper, log);
    int64_t last_row = (int64_t)ges_value_length(all->ordinary) - 1;
    int64_t last_awkward = (int64_t)ges_value_length(all->awkward) - 1;
    ges_value row = item_of(all->ordinary, (size_t)ges_generator_integer(&random, 0, last_row));
    for (size_t round = 0; round < 4; round++) {
        ges_value arguments[] = {item_of(row, 0), item_of(row, 1), item_of(row, 2)};
        for (size_t changed = 0; changed < round % 3; changed++) {
            size_t which = (size_t)ges_generator_integer(&random, 0, last_awkward);
            arguments[ges_generator_integer(&random, 0, 2)] = item_of(all->awkward, which);
        }
        ges_run_result result = GES_INIT(ges_run_result);
        assert_ok(ges_host_call(host, all->go, arguments, 3, &result));
        transcript_note(log, "opcodes", result.executed_opcodes);
    }
    assert_ok(ges_host_destroy(host));
}

static void compare_paths(const inputs *all, const char *script, int64_t seed) {
    ges_program *program = compiling_program(script);
    ges_buffer fast = GES_INIT(ges_buffer);
    ges_buffer plain = GES_INIT(ges_buffer);
    for (int64_t trial = seed * 16; trial < seed * 16 + 16; trial++) {
        run_trial(program, all, trial, false, &fast);
        run_trial(program, all, trial, true, &plain);
    }
    if (!transcripts_agree(&fast, &plain, SIZE_MAX)) {
        fail_msg("The paths differ on %s", script);
    }
    ges_buffer_release(&fast);
    ges_buffer_release(&plain);
    ges_program_release(program);
}

static void random_formulas_give_the_same_on_both_paths(void **state) {
    (void)state;
    inputs all = {value_written(ORDINARY), value_written(AWKWARD), NULL};
    assert_ok(ges_signature_parse(NULL, "Go(_, _, _)", &all.go));
    ges_buffer script = GES_INIT(ges_buffer);
    for (int64_t seed = 0; seed < (int64_t)setting("GES_FORMULAS", 150); seed++) {
        ges_generator random;
        ges_generator_seed(&random, seed);
        script.length = 0;
        put(&script, "on Go(_ a, _ b, _ c) {\n"
                     "let map be [a: a, b: b] when c > 1 otherwise [a: a, aa: 0, b: b]\n"
                     "let list be [a, b, c]\n"
                     "let place be :Vector(a, b)\n");
        for (int line = 0; line < 8; line++) {
            put(&script, "emit Out(");
            put_formula(&script, &random, PICK(&random, USES), 1 + line % 5);
            put(&script, ")\n");
        }
        put(&script, "}");
        compare_paths(&all, script.data, seed);
    }
    ges_buffer_release(&script);
    ges_signature_release(all.go);
    ges_value_release(all.ordinary);
    ges_value_release(all.awkward);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_formulas_give_the_same_on_both_paths)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
