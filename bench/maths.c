// Times each elementary function against the C library's, and fails if one takes more than three times as long.
// "Independent" calls can overlap in the processor; each "chained" call waits for the result before it.
#include <stdbool.h>
#include <stdio.h>
#include <time.h>

#include "base/generator.h"
#include "tools/maths_functions.h"

#define INPUT_COUNT 4096
#define PASSES 50
#define TRIALS 15
#define TARGET_RATIO 3.0

typedef struct workload {
    const char *function;
    const char *inputs;
    double first[2]; ///< The range of the first argument.
    double second[2];
} workload;

static const workload workloads[] = {
    {"sin", "within 0.1", {-0.1, 0.1}, {0, 0}},
    {"sin", "one turn", {-GES_PI, GES_PI}, {0, 0}},
    {"sin", "up to 1e7", {2e6, 1e7}, {0, 0}},
    {"sin", "up to 1e300", {-1e300, 1e300}, {0, 0}},
    {"cos", "within 0.1", {-0.1, 0.1}, {0, 0}},
    {"cos", "one turn", {-GES_PI, GES_PI}, {0, 0}},
    {"tan", "within 0.05", {-0.05, 0.05}, {0, 0}},
    {"tan", "within 0.7", {-0.7, 0.7}, {0, 0}},
    {"tan", "one turn", {-GES_PI, GES_PI}, {0, 0}},
    {"asin", "within 0.1", {-0.1, 0.1}, {0, 0}},
    {"asin", "-1 to 1", {-1, 1}, {0, 0}},
    {"acos", "-1 to 1", {-1, 1}, {0, 0}},
    {"atan", "within 0.05", {-0.05, 0.05}, {0, 0}},
    {"atan", "within 10", {-10, 10}, {0, 0}},
    {"atan2", "all directions", {-100, 100}, {-100, 100}},
    {"exp", "within 50", {-50, 50}, {0, 0}},
    {"ln", "near 1", {0.95, 1.05}, {0, 0}},
    {"ln", "up to 1000", {0, 1000}, {0, 0}},
    {"pow", "any exponent", {0, 100}, {-10, 10}},
    {"pow", "square root", {0, 100}, {0.5, 0.5}},
    {"pow", "signed cube", {-100, 100}, {3, 3}},
};

typedef struct arguments {
    double first[INPUT_COUNT];
    double second[INPUT_COUNT];
} arguments;

/// Processor time for one call, in nanoseconds.
static double time_calls(implementation function, const arguments *inputs, bool chained) {
    // The compiler can neither drop these calls nor see that the chain adds nothing.
    volatile double opaque = 0;
    const double zero = opaque;
    double result = 0;
    clock_t start = clock();
    for (int pass = 0; pass < PASSES; pass++) {
        for (size_t i = 0; chained && i < INPUT_COUNT; i++) {
            result = evaluate(function, inputs->first[i] + result * zero, inputs->second[i]);
        }
        for (size_t i = 0; !chained && i < INPUT_COUNT; i++) {
            result = evaluate(function, inputs->first[i], inputs->second[i]);
        }
        opaque = result;
    }
    return (double)(clock() - start) * 1e9 / CLOCKS_PER_SEC / (PASSES * INPUT_COUNT);
}

/// Prints both best times and returns their ratio.
static double compare(const maths_function *function, const arguments *inputs, bool chained) {
    double ours = INFINITY;
    double library = INFINITY;
    for (int trial = 0; trial < TRIALS; trial++) {
        ours = fmin(ours, time_calls(function->ours, inputs, chained));
        library = fmin(library, time_calls(function->library, inputs, chained));
    }
    (void)printf("   %6.1f %6.1f %6.2f", ours, library, ours / library);
    return ours / library;
}

int main(void) {
    static arguments inputs;
    ges_generator generator;
    ges_generator_seed(&generator, 0);
    (void)printf("%-22s%23s%23s\n", "ns a call", "independent", "chained");
    (void)printf("%-22s%23s%23s\n", "", "GES   libc  ratio", "GES   libc  ratio");
    double worst = 0;
    for (size_t row = 0; row < sizeof workloads / sizeof workloads[0]; row++) {
        const workload *work = &workloads[row];
        for (size_t i = 0; i < INPUT_COUNT; i++) {
            inputs.first[i] = ges_generator_float(&generator, work->first[0], work->first[1]);
            inputs.second[i] = ges_generator_float(&generator, work->second[0], work->second[1]);
        }
        (void)printf("%-6s%-16s", work->function, work->inputs);
        worst = fmax(worst, compare(find_maths_function(work->function), &inputs, false));
        worst = fmax(worst, compare(find_maths_function(work->function), &inputs, true));
        (void)putchar('\n');
    }
    (void)printf("worst ratio %.2f, target %.0f\n", worst, TARGET_RATIO);
    return worst <= TARGET_RATIO ? 0 : 1;
}
