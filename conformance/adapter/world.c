#include "world.h"

#include <stdlib.h>
#include <string.h>

#include "environment.h"
#include "wire.h"

#define MAX_FRAMES 1000000

typedef struct ges_world_native {
    ges_world *world;
    const json_t *definition;
    ges_subscription *subscription;
} native_handler;

/// One load of a program or one subscription of a native handler.
typedef struct ges_world_registration {
    struct ges_world_registration *earlier;
    native_handler *native; ///< NULL for a program.
    size_t program;
    ges_instance *instance;
    ges_subscription *subscription;
    bool finished; ///< Unsubscribed, with nothing left to deliver: a save no longer knows of it.
} registration;

static size_t find_program(const ges_world_programs *programs, const char *id) {
    size_t index = 0;
    while (index < programs->count && strcmp(programs->items[index].id, id) != 0) {
        index++;
    }
    return index;
}

bool ges_world_compile(ges_case *test, ges_world_programs *programs) {
    const json_t *sources = json_object_get(test->request, "sources");
    programs->count = 0;
    programs->items = ges_case_allocate(test, json_array_size(sources), sizeof *programs->items);
    for (size_t i = 0; programs->items != NULL && test->failure == NULL && i < json_array_size(sources); i++) {
        const char *id = ges_case_field(json_array_get(sources, i), "program");
        if (find_program(programs, id) == programs->count) {
            programs->items[programs->count].id = id;
            programs->items[programs->count++].program =
                ges_case_require_program(test, id, test->environment->catalog, 0);
        }
    }
    return test->failure == NULL;
}

void ges_world_release_programs(ges_world_programs *programs) {
    for (size_t i = 0; i < programs->count; i++) {
        ges_program_release(programs->items[i].program);
    }
    free(programs->items);
}

ges_limits ges_world_limits(ges_case *test, const json_t *overrides) {
    ges_limits limits = ges_portable_limits();
    bool later = test->variant->later;
    int32_t depth = (int32_t)limits.max_value_depth;
    int32_t names = (int32_t)limits.max_named_timers;
    const struct {
        const char *name;
        int32_t *value;
    } known[] = {
        {later ? "maxProcessedMessagesPerRun" : "maxProcessedEventsPerRun", &limits.max_processed_events_per_run},
        {later ? "maxQueuedMessages" : "maxQueuedMessagesPerRun", &limits.max_queued_messages_per_run},
        {"maxExecutionSteps", &limits.max_execution_steps},
        {"maxRegisterValues", &limits.max_register_values},
        {"maxLoopIterations", &limits.max_loop_iterations},
        {"maxCallDepth", &limits.max_call_depth},
        {"maxRandomScopeDepth", &limits.max_random_scope_depth},
        {"maxRangeItems", &limits.max_range_items},
        {"maxGeneratedCollectionItems", &limits.max_generated_collection_items},
        {"maxDiceCount", &limits.max_dice_count},
        {"maxDiceSides", &limits.max_dice_sides},
        {"maxValueDepth", &depth},
        {"maxNamedTimers", &names},
    };
    size_t used = 0;
    for (size_t i = 0; i < GES_COUNT_OF(known); i++) {
        const json_t *value = json_object_get(overrides, known[i].name);
        if (json_is_integer(value)) {
            *known[i].value = (int32_t)json_integer_value(value);
            used++;
        }
    }
    limits.max_named_timers = names;
    if (used != json_object_size(overrides)) {
        ges_case_fail(test, "limits", "one is unknown or not an integer");
    }
    limits.max_value_depth = depth;
    return limits;
}

static ges_status read_entropy(ges_text hex, int64_t *seed) {
    if (hex.length % 2 != 0 || strspn(hex.data, "0123456789ABCDEFabcdef") != hex.length) {
        return GES_ERROR_FORMAT;
    }
    ges_buffer bytes = GES_INIT(ges_buffer);
    for (size_t i = 0; i < hex.length; i += 2) {
        const char pair[3] = {hex.data[i], hex.data[i + 1], '\0'};
        unsigned char byte = (unsigned char)strtoul(pair, NULL, 16);
        ges_buffer_write(&bytes, &byte, 1);
    }
    ges_status status = bytes.failed ? GES_ERROR_MEMORY : ges_seed_from_entropy(bytes.data, bytes.length, seed);
    ges_buffer_release(&bytes);
    return status;
}

static ges_status read_random(const json_t *source, double *sequence, ges_host_config *config) {
    config->has_seed = true;
    if (json_object_get(source, "seed") != NULL) {
        return ges_wire_read_integer(json_object_get(source, "seed"), &config->seed);
    }
    if (json_object_get(source, "entropy") != NULL) {
        return read_entropy(ges_case_text(json_object_get(source, "entropy")), &config->seed);
    }
    const json_t *numbers = json_object_get(source, "sequence");
    config->random_sequence = sequence;
    config->random_sequence_count = json_array_size(numbers);
    ges_status status = GES_OK;
    for (size_t i = 0; i < json_array_size(numbers) && status == GES_OK; i++) {
        status = ges_wire_read_real(json_array_get(numbers, i), &sequence[i]);
    }
    return status;
}

static int64_t read_clock(void *user) {
    return ((const ges_world *)user)->clock;
}

static bool create_host(ges_world *world) {
    ges_case *test = world->test;
    const json_t *random = json_object_get(world->scenario, "random");
    double *sequence = ges_case_allocate(test, json_array_size(json_object_get(random, "sequence")), sizeof *sequence);
    ges_limits limits = ges_world_limits(test, json_object_get(world->scenario, "limits"));
    ges_observer observer = ges_recorder_observer(&world->recorder);
    ges_sink sink = ges_recorder_sink(&world->recorder);
    ges_clock clock = {sizeof clock, world, read_clock, NULL};
    ges_host_config config = GES_INIT(ges_host_config);
    config.plain_stepper = test->variant->stepper;
    config.allocator = test->allocator;
    config.limits = &limits;
    config.catalog = test->environment->catalog;
    config.registry = &test->environment->extensions;
    config.observer = world->observed ? &observer : NULL;
    config.sink = strcmp(world->recorder.sink_mode, "absent") != 0 ? &sink : NULL;
    config.clock = &clock;
    if (sequence != NULL && ges_case_check(test, read_random(random, sequence, &config), "random source")) {
        ges_case_check(test, ges_host_create(&config, &world->host), "building the host");
    }
    free(sequence);
    return test->failure == NULL;
}

static size_t native_count(const ges_world *world) {
    return world->natives != NULL ? json_array_size(json_object_get(world->scenario, "nativeHandlers")) : 0;
}

bool ges_world_open(ges_world *world, ges_case *test, const json_t *scenario, const ges_world_programs *programs,
                    bool observed) {
    const json_t *handlers = json_object_get(scenario, "nativeHandlers");
    *world = (ges_world){.test = test,
                         .scenario = scenario,
                         .programs = programs,
                         .recorder = {test, NULL, ges_case_field(scenario, "publishSink"), &world->host},
                         .observed = observed,
                         .instances = ges_case_allocate(test, programs->count, sizeof(ges_instance *)),
                         .natives = ges_case_allocate(test, json_array_size(handlers), sizeof(native_handler))};
    for (size_t i = 0; i < native_count(world); i++) {
        world->natives[i] = (native_handler){world, json_array_get(handlers, i), NULL};
    }
    return test->failure == NULL && create_host(world);
}

static void drop_host(ges_world *world) {
    ges_host_destroy(world->host);
    world->host = NULL;
    while (world->registrations != NULL) {
        registration *latest = world->registrations;
        world->registrations = latest->earlier;
        if (latest->native != NULL) {
            latest->native->subscription = NULL;
        } else {
            world->instances[latest->program] = NULL;
        }
        ges_instance_release(latest->instance);
        ges_subscription_release(latest->subscription);
        free(latest);
    }
}

void ges_world_close(ges_world *world) {
    drop_host(world);
    json_decref(ges_recorder_end(&world->recorder));
    free(world->instances);
    free(world->natives);
}

static void apply_actions(ges_world *world, const char *kind, const char *id, const json_t *actions);

/// Makes the message that a native handler emits, with the incoming labels and values if it forwards them.
static ges_status make_reply(const json_t *emit, const ges_message *incoming, ges_message **reply) {
    const json_t *form = json_object_get(emit, "message");
    if (!ges_case_flag(emit, "forwardArguments")) {
        return ges_wire_read_message(form, reply);
    }
    json_t *labels = json_array();
    for (size_t i = 0; i < ges_message_count(incoming); i++) {
        json_array_append_new(labels, json_string(ges_signature_label(ges_message_signature(incoming), i)));
    }
    ges_signature *signature = NULL;
    ges_status status = ges_wire_read_signature(ges_case_field(form, "name"), labels, &signature);
    if (status == GES_OK) {
        status =
            ges_message_create(NULL, signature, ges_message_arguments(incoming), ges_message_count(incoming), reply);
    }
    ges_signature_release(signature);
    json_decref(labels);
    return status == GES_OK ? ges_wire_add_tags(json_object_get(form, "tags"), reply) : status;
}

static ges_status handle_natively(void *user, ges_context *context, const ges_message *message) {
    const native_handler *native = ((const registration *)user)->native;
    const json_t *definition = native->definition;
    if (native->world->rebuilding) {
        return GES_OK;
    }
    if (ges_case_flag(definition, "throw")) {
        return GES_ERROR_STATE;
    }
    if (json_is_string(json_object_get(definition, "faultCode"))) {
        const json_t *reported = json_object_get(definition, "faultContext");
        ges_fault fault = GES_INIT(ges_fault);
        fault.code = ges_case_field(definition, "faultCode");
        fault.message = "The native handler was asked to fail.";
        fault.program_name = json_string_value(json_object_get(reported, "programName"));
        fault.handler_name = json_string_value(json_object_get(reported, "handlerName"));
        return ges_context_fail_with(context, &fault);
    }
    if (ges_case_flag(definition, "leakRandomScope")) {
        ges_random_push(ges_context_random(context));
    }
    apply_actions(native->world, "native", ges_case_field(definition, "id"), json_object_get(definition, "actions"));
    const json_t *emits = json_object_get(definition, "emit");
    for (size_t i = 0; i < json_array_size(emits); i++) {
        ges_message *reply = NULL;
        if (ges_case_check(native->world->test, make_reply(json_array_get(emits, i), message, &reply), "reply")) {
            ges_case_check(native->world->test, ges_context_emit(context, reply, NULL), "emit");
        }
        ges_message_release(reply);
    }
    return GES_OK;
}

static void write_string(ges_buffer *buffer, const char *string) {
    ges_buffer_write(buffer, string, strlen(string));
}

static registration *add_registration(ges_world *world, native_handler *native, size_t program) {
    registration *added = ges_case_allocate(world->test, 1, sizeof *added);
    if (added != NULL) {
        *added = (registration){.earlier = world->registrations, .native = native, .program = program};
        world->registrations = added;
    }
    return added;
}

static void note_finished(void *user) {
    ((registration *)user)->finished = true;
}

static bool subscribe(native_handler *native) {
    registration *added = add_registration(native->world, native, 0);
    if (added == NULL) {
        return false;
    }
    const json_t *labels = json_object_get(native->definition, "parameters");
    ges_buffer signature = GES_INIT(ges_buffer);
    write_string(&signature, ges_case_field(native->definition, "message"));
    if (!ges_case_flag(native->definition, "messageName")) {
        write_string(&signature, "(");
        for (size_t i = 0; i < json_array_size(labels); i++) {
            write_string(&signature, i > 0 ? "," : "");
            write_string(&signature, ges_case_name(json_array_get(labels, i)));
        }
        write_string(&signature, ")");
    }
    ges_handler handler = GES_INIT(ges_handler);
    handler.priority = (int32_t)json_integer_value(json_object_get(native->definition, "priority"));
    handler.signature = signature.data;
    handler.handle = handle_natively;
    handler.user = added;
    handler.destroy = note_finished;
    ges_status status = ges_host_subscribe(native->world->host, &handler, &added->subscription);
    native->subscription = added->subscription;
    ges_buffer_release(&signature);
    return ges_case_check(native->world->test, status, "subscribe");
}

static bool load(ges_world *world, size_t index, ges_diagnostic **link_error) {
    ges_instance *instance = NULL;
    ges_diagnostic *error = NULL;
    ges_status status = ges_host_load(world->host, world->programs->items[index].program, 0, &instance, &error);
    if (status == GES_ERROR_LINK && link_error != NULL) {
        *link_error = error;
        return false;
    }
    registration *added = add_registration(world, NULL, index);
    if (added != NULL) {
        added->instance = world->instances[index] = instance;
    } else {
        ges_instance_release(instance);
    }
    return ges_case_check_diagnosed(world->test, status, "load", error);
}

static native_handler *find_native(ges_world *world, const char *id) {
    for (size_t i = 0; i < native_count(world); i++) {
        if (ges_case_field_is(world->natives[i].definition, "id", id)) {
            return &world->natives[i];
        }
    }
    return NULL;
}

static bool advance_clock(ges_world *world, const json_t *target) {
    int64_t microseconds = 0;
    if (ges_wire_read_integer(target, &microseconds) != GES_OK || microseconds < 0) {
        return ges_case_fail(world->test, "not a duration", ges_case_name(target));
    }
    bool fits = microseconds <= INT64_MAX - world->clock;
    world->clock += fits ? microseconds : 0;
    return fits;
}

static bool start(ges_world *world) {
    ges_run_result result = GES_INIT(ges_run_result);
    ges_status status = ges_host_start(world->host, &result);
    world->executed_opcodes += result.executed_opcodes;
    return status != GES_ERROR_START && status != GES_ERROR_STATE && ges_case_check(world->test, status, "start");
}

/// Changes who receives messages, and gives the action's result. Without `link_error`, one fails the case.
static bool act(ges_world *world, const char *operation, const char *target, ges_diagnostic **link_error) {
    size_t program = find_program(world->programs, target);
    native_handler *native = find_native(world, target);
    if (strcmp(operation, "loadProgram") == 0 && program < world->programs->count) {
        return ges_instance_is_attached(world->instances[program]) || load(world, program, link_error);
    }
    if (strcmp(operation, "detachProgram") == 0 && program < world->programs->count) {
        return ges_instance_detach(world->instances[program]);
    }
    if (strcmp(operation, "subscribeHandler") == 0 && native != NULL) {
        return ges_subscription_is_subscribed(native->subscription) || subscribe(native);
    }
    if (strcmp(operation, "unsubscribeHandler") == 0 && native != NULL) {
        return ges_subscription_unsubscribe(native->subscription);
    }
    if (strcmp(operation, "resetHost") == 0) {
        return ges_host_reset(world->host) == GES_OK;
    }
    if (strcmp(operation, "startHost") == 0) {
        return start(world);
    }
    return ges_case_fail(world->test, "unknown action or target", operation);
}

static void apply_actions(ges_world *world, const char *kind, const char *id, const json_t *actions) {
    if (json_array_size(actions) == 0) {
        return;
    }
    json_t *results = json_array();
    for (size_t i = 0; i < json_array_size(actions); i++) {
        const json_t *action = json_array_get(actions, i);
        ges_diagnostic *error = NULL;
        bool result = ges_case_field_is(action, "operation", "advanceMicroseconds")
                          ? advance_clock(world, json_object_get(action, "target"))
                          : act(world, ges_case_field(action, "operation"), ges_case_field(action, "target"), &error);
        json_t *outcome = json_pack("{so}", "result", error != NULL ? json_null() : json_boolean(result));
        if (world->test->variant->later) {
            json_object_set_new(outcome, "errors", ges_wire_diagnostics(error));
        } else {
            json_object_set_new(outcome, "error", error != NULL ? ges_wire_diagnostic(error) : json_null());
        }
        json_array_append_new(results, outcome);
        ges_diagnostic_release(error);
    }
    ges_recorder_log(&world->recorder, "actions", json_pack("{ss++ so}", "origin", kind, "/", id, "results", results));
}

static bool is_deferred(const ges_world *world, const char *id) {
    const json_t *deferred = json_object_get(world->scenario, "deferredPrograms");
    for (size_t i = 0; i < json_array_size(deferred); i++) {
        if (strcmp(ges_case_name(json_array_get(deferred, i)), id) == 0) {
            return true;
        }
    }
    return false;
}

bool ges_world_populate(ges_world *world) {
    for (size_t i = 0; i < world->programs->count; i++) {
        if (!is_deferred(world, world->programs->items[i].id)) {
            act(world, "loadProgram", world->programs->items[i].id, NULL);
        }
    }
    for (size_t i = 0; i < native_count(world); i++) {
        if (ges_case_flag(world->natives[i].definition, "initiallySubscribed")) {
            act(world, "subscribeHandler", ges_case_field(world->natives[i].definition, "id"), NULL);
        }
    }
    return world->test->failure == NULL;
}

/// One call of the host: a frame, or without a budget a run to completion.
static ges_run_result pump_once(ges_world *world, int64_t budget) {
    ges_run_result result = GES_INIT(ges_run_result);
    ges_case_check(world->test,
                   budget > 0 ? ges_host_execute_frame(world->host, budget, &result)
                              : ges_host_run_to_completion(world->host, &result),
                   "pump");
    world->executed_opcodes += result.executed_opcodes;
    return result;
}

/// Runs to completion, in frames if the variant says so. Each frame has the whole per-pump message limit to itself, so
/// the frames stop once they have together gone past it: a chain of messages may have no end.
static ges_run_state complete(ges_world *world) {
    int64_t budget = world->test->variant->frame_budget;
    if (budget == 0) {
        return pump_once(world, 0).state;
    }
    int32_t message_limit = ges_host_limits(world->host)->max_processed_events_per_run;
    uint64_t processed = 0;
    bool faulted = false;
    ges_run_result result;
    do {
        result = pump_once(world, budget);
        processed += result.processed_messages;
        faulted = faulted || result.state == GES_RUN_ERROR;
    } while ((result.state == GES_RUN_PAUSED || result.state == GES_RUN_ERROR) && world->test->failure == NULL &&
             (message_limit <= 0 || processed <= (uint64_t)message_limit));
    return faulted ? GES_RUN_ERROR : result.state;
}

void ges_world_start(ges_world *world) {
    if (start(world) && !ges_case_field_is(world->scenario, "initializationPump", "start")) {
        complete(world);
    }
}

bool ges_world_receive(ges_world *world, const json_t *step, const ges_message *message) {
    const char *id = ges_case_field(step, "id");
    apply_actions(world, "step", id, json_object_get(json_object_get(world->scenario, "stepActions"), id));
    bool accepted = false;
    ges_case_check(world->test, ges_host_receive(world->host, message, &accepted), "receive");
    return accepted;
}

ges_world_outcome ges_world_pump(ges_world *world, const json_t *step) {
    ges_world_outcome outcome = {false, false};
    if (!ges_host_is_ready(world->host) || ges_case_field_is(step, "pump", "enqueue")) {
        return outcome;
    }
    int64_t budget = json_integer_value(json_object_get(step, "budget"));
    bool repeats = ges_case_field_is(step, "pump", "frames");
    ges_run_state state = GES_RUN_COMPLETED;
    if (ges_case_field_is(step, "pump", "completion")) {
        state = complete(world);
    } else if (budget > 0 && (repeats || ges_case_field_is(step, "pump", "frame"))) {
        state = pump_once(world, budget).state;
    } else {
        ges_case_fail(world->test, "unknown pump or no budget", ges_case_field(step, "pump"));
    }
    outcome.paused = state == GES_RUN_PAUSED;
    for (int frames = 1; repeats && state == GES_RUN_PAUSED && world->test->failure == NULL; frames++) {
        if (frames == MAX_FRAMES) {
            ges_case_fail(world->test, "pump", "still paused after a million frames");
        }
        state = pump_once(world, budget).state;
    }
    outcome.waiting = state == GES_RUN_WAITING;
    return outcome;
}

/// A limited queue may not hold every initialization at once. Running some does no harm: the restore undoes it.
static void load_again(ges_world *world, size_t program) {
    ges_diagnostic *error = NULL;
    if (!load(world, program, &error) && error != NULL) {
        ges_host_start(world->host, NULL);
        ges_host_run_to_completion(world->host, NULL);
        load(world, program, NULL);
    }
    ges_diagnostic_release(error);
}

/// Builds a fresh host with all that the old one has registered, attached or not: restoring detaches.
static void replace_host(ges_world *world) {
    size_t count = 0;
    for (const registration *each = world->registrations; each != NULL; each = each->earlier) {
        count++;
    }
    registration *history = ges_case_allocate(world->test, count, sizeof *history);
    size_t first = count;
    for (const registration *each = world->registrations; history != NULL && each != NULL; each = each->earlier) {
        history[--first] = *each;
    }
    drop_host(world);
    create_host(world);
    world->rebuilding = true;
    for (size_t i = first; i < count && world->test->failure == NULL; i++) {
        if (history[i].native == NULL) {
            load_again(world, history[i].program);
        } else if (!history[i].finished) {
            subscribe(history[i].native);
        }
    }
    world->rebuilding = false;
    free(history);
}

void ges_world_move(ges_world *world) {
    if (!ges_host_is_ready(world->host) || ges_host_is_in_handler(world->host)) {
        return;
    }
    ges_case *test = world->test;
    ges_buffer save = GES_INIT(ges_buffer);
    ges_diagnostic *error = NULL;
    ges_status status = ges_host_save(world->host, &test->environment->codec, ges_buffer_write, &save, &error);
    if (ges_case_check_diagnosed(test, status, "save", error)) {
        replace_host(world);
        error = NULL;
        status = ges_host_restore(world->host, save.data, save.length, &test->environment->codec, &error);
        ges_case_check_diagnosed(test, status, "restore", error);
    }
    ges_buffer_release(&save);
}
