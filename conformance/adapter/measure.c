// Times a scenario's compilation, loading and running, and counts what each asks of the allocator.
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "wire.h"
#include "world.h"

/// What a stage cost, or the running totals.
typedef struct cost {
    double nanoseconds;
    double bytes;
    double allocations;
} cost;

typedef struct measurement {
    const json_t *settings;
    cost allocated;
    cost compile;
    cost load;
    cost run;
} measurement;

static void *allocate_counted(void *user, size_t size) {
    cost *allocated = user;
    allocated->bytes += (double)size;
    allocated->allocations++;
    return malloc(size);
}

static void deallocate_counted(void *user, void *block, size_t size) {
    (void)user;
    (void)size;
    free(block);
}

typedef struct stopwatch {
    struct timespec time;
    cost allocated;
} stopwatch;

static stopwatch start_stage(const measurement *measured) {
    stopwatch start = {.allocated = measured->allocated};
    timespec_get(&start.time, TIME_UTC);
    return start;
}

static cost end_stage(const measurement *measured, stopwatch start) {
    stopwatch end = start_stage(measured);
    double elapsed =
        (double)(end.time.tv_sec - start.time.tv_sec) * 1e9 + (double)(end.time.tv_nsec - start.time.tv_nsec);
    return (cost){elapsed > 0 ? elapsed : 0, end.allocated.bytes - start.allocated.bytes,
                  end.allocated.allocations - start.allocated.allocations};
}

static json_int_t setting(const measurement *measured, const char *key) {
    return json_integer_value(json_object_get(measured->settings, key));
}

static void iterate(ges_world *world, const json_t *steps, ges_message *const *inputs, json_int_t iterations) {
    for (json_int_t n = 0; n < iterations && world->test->failure == NULL; n++) {
        for (size_t i = 0; i < json_array_size(steps); i++) {
            ges_world_receive(world, json_array_get(steps, i), inputs[i]);
            ges_world_pump(world, json_array_get(steps, i));
        }
    }
}

static void measure_run(measurement *measured, ges_world *world) {
    const json_t *steps = json_object_get(world->scenario, "steps");
    ges_message **inputs = ges_case_allocate(world->test, json_array_size(steps), sizeof(ges_message *));
    if (inputs == NULL) {
        return;
    }
    for (size_t i = 0; i < json_array_size(steps); i++) {
        const json_t *input = json_object_get(json_array_get(steps, i), "input");
        ges_case_check(world->test, ges_wire_read_message(input, &inputs[i]), "input");
    }
    ges_world_start(world);
    iterate(world, steps, inputs, setting(measured, "warmupIterations"));
    stopwatch start = start_stage(measured);
    iterate(world, steps, inputs, setting(measured, "iterations"));
    measured->run = end_stage(measured, start);
    for (size_t i = 0; i < json_array_size(steps); i++) {
        ges_message_release(inputs[i]);
    }
    free(inputs);
}

static void measure_stages(ges_case *test, measurement *measured) {
    ges_world_programs programs = {NULL, 0};
    for (json_int_t n = 0; n <= setting(measured, "compileWarmupIterations") && test->failure == NULL; n++) {
        ges_world_release_programs(&programs);
        stopwatch start = start_stage(measured);
        ges_world_compile(test, &programs);
        measured->compile = end_stage(measured, start);
    }
    ges_world world;
    bool observed = !json_is_false(json_object_get(measured->settings, "observeRuntime"));
    if (ges_world_open(&world, test, json_object_get(test->request, "runtime"), &programs, observed)) {
        stopwatch start = start_stage(measured);
        bool populated = ges_world_populate(&world);
        measured->load = end_stage(measured, start);
        if (populated) {
            measure_run(measured, &world);
        }
    }
    ges_world_close(&world);
    ges_world_release_programs(&programs);
}

static bool starts_with(const char **text, const char *prefix) {
    bool found = strncmp(*text, prefix, strlen(prefix)) == 0;
    *text += found ? strlen(prefix) : 0;
    return found;
}

/// Reads a metric such as `run.per-invoke-elapsed` in a unit such as `us`. False if either is unknown.
static bool read_metric(const measurement *measured, const char *id, const char *unit, double *value) {
    const cost *stage = starts_with(&id, "compile.")        ? &measured->compile
                        : starts_with(&id, "program-load.") ? &measured->load
                        : starts_with(&id, "run.")          ? &measured->run
                                                            : NULL;
    if (stage == NULL) {
        return false;
    }
    bool each = starts_with(&id, "per-invoke-");
    const struct {
        const char *quantity;
        const char *unit;
        double value;
    } readings[] = {
        {"elapsed", "ns", stage->nanoseconds},
        {"elapsed", "us", stage->nanoseconds / 1e3},
        {"elapsed", "ms", stage->nanoseconds / 1e6},
        {"elapsed", "s", stage->nanoseconds / 1e9},
        {"allocated", "B", stage->bytes},
        {"allocated", "KiB", stage->bytes / 1024},
        {"allocations", "count", stage->allocations},
    };
    for (size_t i = 0; i < GES_COUNT_OF(readings); i++) {
        if (strcmp(id, readings[i].quantity) == 0 && starts_with(&unit, readings[i].unit)) {
            each = starts_with(&unit, "/iteration") || each;
            *value =
                readings[i].value / (each && stage == &measured->run ? (double)setting(measured, "iterations") : 1);
            return *unit == '\0';
        }
    }
    return false;
}

json_t *ges_observe_measurement(ges_case *test) {
    measurement measured = {.settings = json_object_get(test->request, "measurement")};
    if (!ges_case_field_is(measured.settings, "profile", GES_PERFORMANCE_PROFILE) ||
        setting(&measured, "iterations") < 1) {
        ges_case_fail(test, "measurement", "it needs the profile " GES_PERFORMANCE_PROFILE " and an iteration");
        return NULL;
    }
    ges_allocator allocator = {sizeof allocator, &measured.allocated, allocate_counted, deallocate_counted};
    test->allocator = &allocator;
    measure_stages(test, &measured);
    test->allocator = NULL;

    const json_t *requested = json_object_get(measured.settings, "metrics");
    json_t *metrics = json_array();
    for (size_t i = 0; i < json_array_size(requested); i++) {
        const char *id = ges_case_field(json_array_get(requested, i), "id");
        const char *unit = ges_case_field(json_array_get(requested, i), "unit");
        double value = 0;
        if (!read_metric(&measured, id, unit, &value)) {
            ges_case_fail(test, "unknown metric, or a unit that does not fit it", id);
        }
        json_array_append_new(metrics, json_pack("{ss ss so}", "id", id, "unit", unit, "value", ges_wire_real(value)));
    }
    return json_pack("{ss s{ss so}}", "status", "ok", "measurement", "profile", GES_PERFORMANCE_PROFILE, "metrics",
                     metrics);
}
