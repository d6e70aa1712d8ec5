// The kinds that need a host: scriptApi and loadError.
#include "environment.h"
#include "wire.h"
#include "world.h"

static const char *start_state(const ges_instance *instance) {
    ges_run_result result = GES_INIT(ges_run_result);
    ges_instance_start_result(instance, &result);
    switch (result.state) {
    case GES_RUN_COMPLETED: return "ready";
    case GES_RUN_ERROR: return "runtimeError";
    case GES_RUN_LIMIT_REACHED: return "runtimeLimitReached";
    default: return "pending";
    }
}

typedef struct timer_list {
    const ges_world *world;
    json_t *items;
} timer_list;

static void list_timer(void *user, const ges_timer_info *timer) {
    const timer_list *list = user;
    const ges_world_programs *programs = list->world->programs;
    const char *program = NULL;
    for (size_t i = 0; i < programs->count; i++) {
        program = programs->items[i].program == ges_instance_program(timer->sender) ? programs->items[i].id : program;
    }
    json_array_append_new(
        list->items, json_pack("{so so so ss ss sb}", "name", ges_recorder_timer_name(timer->name), "deadline",
                               ges_wire_integer(timer->deadline), "period", ges_wire_integer(timer->period), "message",
                               ges_message_name(timer->message), "program", program, "publish", timer->publishes));
}

/// Ends a phase with the state that the host is left in.
static json_t *capture(ges_world *world) {
    json_t *phase = ges_recorder_end(&world->recorder);
    json_t *starts = json_object();
    for (size_t i = 0; i < world->programs->count; i++) {
        if (world->instances[i] != NULL) {
            json_object_set_new(starts, world->programs->items[i].id, json_string(start_state(world->instances[i])));
        }
    }
    int64_t idle = 0;
    json_object_set_new(phase, "hostReady", json_boolean(ges_host_is_ready(world->host)));
    json_object_set_new(phase, "programStarts", starts);
    json_object_set_new(phase, "idleDurationMicroseconds",
                        ges_host_idle_duration(world->host, &idle) ? ges_wire_integer(idle) : json_string("none"));
    if (world->test->variant->later) {
        timer_list timers = {world, json_array()};
        ges_case_check(world->test, ges_host_pending_timers(world->host, list_timer, &timers), "listing the timers");
        json_object_set_new(phase, "pendingTimers", timers.items);
    }
    if (world->test->variant->counts) {
        json_object_set_new(phase, "executedOpcodes", json_integer((json_int_t)world->executed_opcodes));
    }
    world->executed_opcodes = 0;
    return phase;
}

static json_t *observe_step(ges_world *world, const json_t *step) {
    ges_message *input = NULL;
    if (world->test->variant->save_restore) {
        ges_world_move(world);
    }
    if (world->test->failure != NULL ||
        !ges_case_check(world->test, ges_wire_read_message(json_object_get(step, "input"), &input), "input")) {
        return NULL;
    }
    ges_recorder_begin(&world->recorder);
    bool accepted = ges_world_receive(world, step, input);
    ges_message_release(input);
    ges_world_outcome outcome = ges_world_pump(world, step);
    json_t *phase = capture(world);
    json_object_set_new(phase, "accepted", json_boolean(accepted));
    json_object_set_new(phase, "paused", json_boolean(outcome.paused));
    json_object_set_new(phase, "waiting", json_boolean(outcome.waiting));
    if (world->test->variant->later) {
        json_object_set_new(phase, "rejection", json_null());
    }
    return phase;
}

static json_t *observe_host(ges_world *world) {
    ges_recorder_begin(&world->recorder);
    if (!ges_world_populate(world)) {
        return NULL;
    }
    ges_world_start(world);
    json_t *initialization = capture(world);
    const json_t *steps = json_object_get(world->scenario, "steps");
    json_t *phases = json_object();
    for (size_t i = 0; i < json_array_size(steps) && world->test->failure == NULL; i++) {
        const json_t *step = json_array_get(steps, i);
        json_object_set_new(phases, ges_case_field(step, "id"), observe_step(world, step));
    }
    return json_pack("{so so so*}", "initialization", initialization, "steps", phases, "resolvedRefs",
                     world->test->variant->later ? json_array() : NULL);
}

json_t *ges_world_observe(ges_case *test, const json_t *scenario, const ges_world_programs *programs) {
    json_int_t host_count = json_integer_value(json_object_get(scenario, "hostCount"));
    if (host_count < 1 || host_count > 256) {
        ges_case_fail(test, "hostCount", "not from 1 to 256");
    }
    json_t *hosts = json_array();
    for (json_int_t i = 0; i < host_count && test->failure == NULL; i++) {
        ges_world world;
        if (ges_world_open(&world, test, scenario, programs, true)) {
            json_array_append_new(hosts, observe_host(&world));
        }
        ges_world_close(&world);
    }
    return json_pack("{so}", "hosts", hosts);
}

json_t *ges_observe_script(ges_case *test) {
    ges_world_programs programs;
    json_t *runtime = NULL;
    if (ges_world_compile(test, &programs)) {
        runtime = ges_world_observe(test, json_object_get(test->request, "runtime"), &programs);
    }
    ges_world_release_programs(&programs);
    return json_pack("{ss so}", "status", "ok", "runtime", runtime);
}

json_t *ges_observe_load_error(ges_case *test) {
    const ges_environment *environment = test->environment;
    const json_t *api = json_object_get(test->request, "api");
    bool mismatched = ges_case_field_is(api, "externalTypeRegistry", "mismatch");
    ges_limits limits = ges_world_limits(test, json_object_get(api, "limits"));
    ges_host_config config = ges_lockstep_config(0);
    config.plain_stepper = test->variant->stepper;
    config.limits = &limits;
    config.registry = mismatched ? &environment->mismatched : &environment->extensions;
    if (!mismatched && !ges_case_field_is(api, "externalTypeRegistry", "absent")) {
        config.catalog = environment->catalog;
    }
    ges_program *program = ges_case_require_program(test, NULL, environment->catalog, 0);
    ges_host *host = NULL;
    ges_diagnostic *error = NULL;
    if (program != NULL && ges_case_check(test, ges_host_create(&config, &host), "building the host")) {
        ges_status status = ges_host_load(host, program, 0, NULL, &error);
        ges_case_check(test, status == GES_ERROR_LINK ? GES_OK : status, "load");
    }
    json_t *errors = error != NULL && !test->variant->later ? json_pack("[o]", ges_wire_diagnostic(error))
                                                            : ges_wire_diagnostics(error);
    json_t *observation = json_pack("{ss so}", "status", error != NULL ? "loadError" : "loaded", "diagnostics", errors);
    ges_diagnostic_release(error);
    ges_host_destroy(host);
    ges_program_release(program);
    return observation;
}
