// Loading, unloading, reloading and replacing programs.
#include "host/host.h"

#include "base/names.h"

/// What linking an instruction counts against the byte limit, on every platform.
enum {
    INSTRUCTION_BYTES = 64
};

static bool register_handlers(ges_host *host, ges_instance *instance, const ges_script_handler *handlers) {
    for (size_t index = 0; index < instance->registrant.recipient_count; index++) {
        const ges_script_handler *handler = &handlers[index];
        ges_recipient *recipient = &instance->registrant.recipients[index];
        ges_text key = ges_text_of(handler->by_name ? handler->signature->name : handler->signature->id);
        recipient->script = handler;
        if (ges_text_is(key, GES_INITIALIZATION_ID)) {
            recipient->dispatch_id = key.data;
        } else if (ges_topic_join(host, recipient, ges_text_of(handler->signature->name),
                                  handler->by_name ? NULL : handler->signature)) {
            ges_recipient_filter(recipient, handler->required_tags, handler->excluded_tags);
        } else {
            return false;
        }
    }
    return ges_registrant_prepare(&instance->registrant);
}

/// Links a program into a detached instance with a capture for the caller to drop, and prepares its initialization.
static ges_status link_instance(ges_host *host, const ges_program *program, int32_t priority, ges_instance **linked,
                                ges_delivery *initialization, ges_diagnostic **error) {
    ges_module *module;
    ges_status status = ges_module_link(&host->vm, program, host->catalog, ges_host_registry(host), &module, error);
    if (status != GES_OK) {
        ges_heap_clear_failure(host->heap);
        return status;
    }
    size_t count;
    const ges_script_handler *handlers = ges_module_handlers(module, &count);
    ges_instance *instance = ges_registrant_new(host, true, priority, count);
    if (instance == NULL) {
        ges_module_free(module);
        return GES_ERROR_MEMORY;
    }
    instance->program = ges_program_keep(program);
    instance->module = module;
    ges_registrant_charge(&instance->registrant, (int64_t)program->image.instruction_count * INSTRUCTION_BYTES);
    instance->start.state = GES_RUN_PENDING;
    if (!register_handlers(host, instance, handlers) || !ges_instance_initialization(instance, initialization)) {
        ges_heap_clear_failure(host->heap);
        ges_registrant_uncapture(&instance->registrant);
        return GES_ERROR_MEMORY;
    }
    *linked = instance;
    return GES_OK;
}

void ges_instance_show_to_profiler(ges_host *host, ges_instance *instance) {
    const ges_profiler *profiler = host->vm.profiler;
    if (profiler != NULL) {
        GES_CALL_ENGINE(
            host->heap,
            ges_module_set_collector(instance->module, profiler->program_loaded != NULL
                                                           ? profiler->program_loaded(profiler->user, instance->program)
                                                           : profiler->user));
    }
}

static void attach(ges_host *host, ges_instance *instance) {
    ges_instance_show_to_profiler(host, instance);
    ges_registrant_attach(&instance->registrant);
}

static ges_status queue_initialization(ges_host *host, const ges_program *program, ges_delivery *initialization,
                                       ges_diagnostic **error) {
    bool is_full = ges_queue_pending(&host->queue) >= host->most_pending;
    if (!is_full && ges_queue_reserve(&host->queue, host->heap)) {
        initialization->id = ges_host_number_send(host);
        *ges_queue_append(&host->queue, host->heap) = *initialization;
        host->idleness = GES_BUSY;
        return GES_OK;
    }
    ges_delivery_release(host->heap, initialization);
    if (!is_full) {
        return ges_heap_status(host->heap, NULL);
    }
    ges_diagnostic draft = ges_diagnostic_draft(GES_PHASE_LINK, GES_CODE_LINK_INITIALIZATION_QUEUE_FULL,
                                                "The queue has no room for the program's initialization.");
    draft.program_name = ges_program_name(program);
    return ges_report(&host->allocator, error, &draft, GES_ERROR_LINK);
}

static ges_status load(ges_host *host, const ges_program *program, int32_t priority, ges_instance **handle,
                       ges_diagnostic **error) {
    ges_instance *instance;
    ges_delivery initialization;
    ges_status status = link_instance(host, program, priority, &instance, &initialization, error);
    if (status != GES_OK) {
        return status;
    }
    if (initialization.message != NULL) {
        status = queue_initialization(host, program, &initialization, error);
    } else if (host->ready) {
        instance->start.state = GES_RUN_COMPLETED;
    }
    if (status == GES_OK) {
        attach(host, instance);
        if (handle != NULL) {
            instance->registrant.holds++;
            *handle = instance;
        }
    }
    ges_registrant_uncapture(&instance->registrant);
    return status;
}

ges_status ges_host_load(ges_host *host, const ges_program *program, int32_t priority, ges_instance **instance,
                         ges_diagnostic **error) {
    GES_CLEAR(instance);
    GES_CLEAR(error);
    if (host == NULL || program == NULL) {
        return GES_ERROR_ARGUMENT;
    }
    if (host->activity > GES_ACTIVITY_NATIVE || ges_host_has_failed(host)) {
        return GES_ERROR_STATE;
    }
    ges_activity outer = ges_host_enter(host, GES_ACTIVITY_SEALED);
    ges_status status = load(host, program, priority, instance, error);
    host->activity = outer;
    ges_host_tidy(host);
    return status;
}

static ges_status check_outside_callbacks(const ges_instance *instance) {
    if (instance == NULL) {
        return GES_ERROR_ARGUMENT;
    }
    const ges_host *host = instance->registrant.host;
    return host != NULL && host->activity == GES_ACTIVITY_NONE ? GES_OK : GES_ERROR_STATE;
}

ges_status ges_instance_unload(ges_instance *instance) {
    ges_status status = check_outside_callbacks(instance);
    if (status == GES_OK) {
        ges_host *host = instance->registrant.host;
        ges_host_cancel(host, instance, GES_PARTING_UNLOADED, NULL);
        ges_host_tidy(host);
    }
    return status;
}

static void claim_recipients(ges_registrant *registrant) {
    for (size_t index = 0; index < registrant->recipient_count; index++) {
        registrant->recipients[index].registrant = registrant;
    }
}

/// Exchanges all but the records, so that the engine's handle comes to stand for the other program.
static void swap_contents(ges_instance *first, ges_instance *second) {
    GES_SWAP(ges_program *, first->program, second->program);
    GES_SWAP(ges_module *, first->module, second->module);
    GES_SWAP(ges_outcome, first->start, second->start);
    GES_SWAP(bool, first->registrant.attached, second->registrant.attached);
    GES_SWAP(size_t, first->registrant.captures, second->registrant.captures);
    GES_SWAP(int64_t, first->registrant.bytes, second->registrant.bytes);
    GES_SWAP(ges_recipient *, first->registrant.recipients, second->registrant.recipients);
    GES_SWAP(size_t, first->registrant.recipient_count, second->registrant.recipient_count);
    claim_recipients(&first->registrant);
    claim_recipients(&second->registrant);
}

static void discard(ges_host *host, const ges_delivery *initialization) {
    if (initialization->message != NULL) {
        ges_delivery_release(host->heap, initialization);
    }
}

/// Lets `fresh` initialize in the place of `old`, and keeps whichever is to go on in `old`. Both are captured.
static ges_status take_over(ges_host *host, ges_instance *old, ges_instance *fresh, ges_delivery *initialization,
                            ges_diagnostic **error) {
    if (!ges_registrant_prepare(&old->registrant)) {
        discard(host, initialization);
        return GES_ERROR_MEMORY;
    }
    ges_random_state random = host->random.state;
    ges_idleness idleness = host->idleness;
    fresh->registrant.order = old->registrant.order;
    fresh->part = ges_retain(old->part);
    initialization->owner = old->registrant.order;
    initialization->id = initialization->message != NULL ? ges_host_number_send(host) : 0;
    (void)ges_registrant_detach(&old->registrant);
    attach(host, fresh);
    ges_registrant_restart(&fresh->registrant);
    host->activity = GES_ACTIVITY_HOST;
    if (initialization->message == NULL || ges_host_initialize_now(host, initialization)) {
        fresh->start.state = GES_RUN_COMPLETED;
        ges_host_cancel(host, old, GES_PARTING_REPLACED, fresh);
        ges_link_move_all(&fresh->registrant.timers, &old->registrant.timers);
        ges_host_pass_names(host, &fresh->registrant, &old->registrant);
        swap_contents(old, fresh);
        host->idleness = ges_host_has_work(host) ? GES_BUSY : host->idleness;
        ges_host_commit_stage(host);
        return GES_OK;
    }
    ges_host_discard_stage(host);
    ges_host_cancel(host, fresh, GES_PARTING_FAILED, NULL);
    ges_registrant_attach(&old->registrant);
    host->random.state = random;
    host->idleness = ges_host_has_work(host) ? GES_BUSY : idleness;
    return ges_report(&host->allocator, error, fresh->start.error,
                      fresh->start.out_of_memory ? GES_ERROR_MEMORY : GES_ERROR_START);
}

/// The route of an instance's initialization, which is in the queue.
static ges_route *find_initialization(ges_host *host, const ges_instance *instance) {
    ges_queue_unpark(&host->queue, host->heap);
    for (size_t index = 0;; index++) {
        const ges_delivery *entry = ges_queue_at(&host->queue, index);
        if ((entry->flags & GES_DELIVERY_INITIALIZATION) != 0 && entry->route->initialized == instance) {
            return entry->route;
        }
    }
}

/// Has `fresh` go on where `old` is, and keeps it in `old`. An initialization that has yet to run keeps its turn.
static void carry_on(ges_host *host, ges_instance *old, ges_instance *fresh, bool has_initialization) {
    bool is_pending = old->start.state == GES_RUN_PENDING;
    ges_route *waiting = is_pending && has_initialization ? find_initialization(host, old) : NULL;
    if (waiting != NULL) {
        waiting->initialized = fresh;
        fresh->registrant.captures++;
        old->registrant.captures--;
    }
    if (!is_pending) {
        GES_SWAP(ges_outcome, old->start, fresh->start);
        old->start.state = GES_RUN_COMPLETED;
    } else if (waiting == NULL) {
        fresh->start.state = GES_RUN_COMPLETED;
    }
    fresh->registrant.order = old->registrant.order;
    fresh->part = ges_retain(old->part);
    ges_host_review_repeating(host, false);
    (void)ges_registrant_detach(&old->registrant);
    attach(host, fresh);
    ges_host_cancel(host, old, GES_PARTING_RELOADED, fresh);
    swap_contents(old, fresh);
    ges_host_review_repeating(host, true);
    if (waiting != NULL) {
        waiting->initialized = old;
    }
}

static ges_status swap(ges_instance *instance, const ges_program *program, bool restarts, ges_diagnostic **error) {
    GES_CLEAR(error);
    ges_status status = program != NULL ? check_outside_callbacks(instance) : GES_ERROR_ARGUMENT;
    if (status != GES_OK) {
        return status;
    }
    ges_host *host = instance->registrant.host;
    if (!instance->registrant.attached || !host->ready || host->dispatch.running != NULL || host->stage != 0) {
        return GES_ERROR_STATE;
    }
    ges_instance *fresh;
    ges_delivery initialization;
    host->activity = GES_ACTIVITY_SEALED;
    status = link_instance(host, program, instance->registrant.priority, &fresh, &initialization, error);
    if (status == GES_OK) {
        instance->registrant.captures++;
        if (!ges_registrant_prepare_heir(&fresh->registrant, &instance->registrant)) {
            discard(host, &initialization);
            status = GES_ERROR_MEMORY;
        } else if (restarts) {
            GES_COMPUTE(host->heap, status = take_over(host, instance, fresh, &initialization, error));
        } else {
            discard(host, &initialization);
            carry_on(host, instance, fresh, initialization.message != NULL);
        }
        ges_registrant_uncapture(&instance->registrant);
        ges_registrant_uncapture(&fresh->registrant);
    }
    host->activity = GES_ACTIVITY_NONE;
    ges_host_tidy(host);
    return status;
}

ges_status ges_instance_reload(ges_instance *instance, const ges_program *program, ges_diagnostic **error) {
    return swap(instance, program, false, error);
}

ges_status ges_instance_replace(ges_instance *instance, const ges_program *program, ges_diagnostic **error) {
    return swap(instance, program, true, error);
}

bool ges_instance_detach(ges_instance *instance) {
    return ges_registrant_withdraw((ges_registrant *)instance);
}

bool ges_instance_is_attached(const ges_instance *instance) {
    return instance != NULL && instance->registrant.attached;
}

const ges_program *ges_instance_program(const ges_instance *instance) {
    return instance != NULL ? instance->program : NULL;
}

ges_status ges_instance_start_result(const ges_instance *instance, ges_run_result *result) {
    if (instance == NULL || !GES_IS_WHOLE(result)) {
        return GES_ERROR_ARGUMENT;
    }
    ges_outcome_give(&instance->start, result);
    return GES_OK;
}

void ges_instance_release(ges_instance *instance) {
    ges_registrant_release((ges_registrant *)instance);
}
