// Building and destroying a host, and what an engine may read of it.
#include "host/host.h"

#include "base/region.h"
#include "heap/work.h"
#include "value/external.h"
#include "value/intern.h"

static bool are_parts_valid(const ges_host_config *config) {
    const ges_limits *limits = config->limits;
    return (limits == NULL || limits->struct_size >= offsetof(ges_limits, max_cascade_messages)) &&
           GES_IS_ABSENT_OR_WHOLE(config->registry) &&
           (config->observer == NULL || config->observer->struct_size >= offsetof(ges_observer, message_scheduled)) &&
           GES_IS_ABSENT_OR_WHOLE(config->sink) && GES_IS_ABSENT_OR_WHOLE(config->clock) &&
           GES_IS_ABSENT_OR_WHOLE(config->profiler) && (config->sink == NULL || config->sink->publish != NULL) &&
           (config->clock == NULL || (config->clock->elapsed_microseconds != NULL && !config->manual_clock)) &&
           (config->random_sequence != NULL || config->random_sequence_count == 0) &&
           (limits == NULL || (limits->max_random_scope_depth >= 0 && limits->max_random_scope_depth <= UINT16_MAX));
}

static bool is_valid(const ges_host_config *config) {
    if (config->struct_size < offsetof(ges_host_config, block) || !are_parts_valid(config)) {
        return false;
    }
    bool needs_platform = !config->has_seed || (!config->manual_clock && config->clock == NULL);
    return !needs_platform || (GES_HAS_PLATFORM && !config->lockstep);
}

static int64_t or_unlimited(int64_t limit) {
    return limit > 0 && limit < GES_UNLIMITED ? limit : GES_UNLIMITED;
}

static void set_limits(ges_host *host, const ges_limits *given) {
    ges_limits *limits = &host->limits;
    // A caller that was built with fewer limits gets the defaults for the rest.
    ges_limits_init(limits, sizeof *limits);
    if (given != NULL) {
        memcpy(limits, given, given->struct_size < sizeof *limits ? given->struct_size : sizeof *limits);
    }
    limits->struct_size = sizeof *limits;
    if (limits->max_register_values <= 0) {
        limits->max_register_values =
            (limits->portable_reports ? ges_portable_limits() : ges_default_limits()).max_register_values;
    }
    int32_t depth = limits->max_call_depth;
    limits->max_call_depth = depth < 0 ? 0 : depth > UINT16_MAX ? UINT16_MAX : depth;

    host->most_pending =
        limits->max_queued_messages_per_run > 0 ? (size_t)limits->max_queued_messages_per_run : SIZE_MAX;
    host->most_processed = (uint64_t)or_unlimited(limits->max_processed_events_per_run);
    host->longest_cascade = or_unlimited(limits->max_cascade_messages);
    host->handler_work = or_unlimited(limits->max_handler_work);
    int64_t instruction_work = or_unlimited(limits->max_instruction_work);
    int64_t pace = limits->max_frame_work_per_opcode;
    host->longest_paced_budget = pace > 0 ? GES_UNLIMITED / pace : 0;
    host->first_portion = ges_work_set_limits(host->heap, host->handler_work, instruction_work,
                                              pace > 0 || instruction_work != GES_UNLIMITED);
    host->heap->depth_limit = (uint32_t)(limits->max_value_depth < 0           ? 0
                                         : limits->max_value_depth < INT32_MAX ? limits->max_value_depth
                                                                               : INT32_MAX);
    host->random.max_depth = (uint32_t)limits->max_random_scope_depth;

    // However scripts flood a host, they leave room for the engine's messages, and their timers room for the queue.
    int64_t bytes = or_unlimited(limits->max_memory_bytes);
    host->heap->byte_limit = bytes != GES_UNLIMITED ? bytes : 0;
    host->ceilings[0] = bytes - bytes / 8;
    host->ceilings[GES_DELIVERY_FROM_ENGINE] = bytes;
    host->timer_ceiling = bytes / 2;
    host->engine_ceiling = bytes + bytes / 8;
    host->guest_ceiling = bytes / 4;
    ges_heap_meter(host->heap, false, bytes, GES_UNLIMITED);
}

static void set_observer(ges_host *host, const ges_observer *given) {
    ges_observer *observer = &host->observer;
    if (given != NULL) {
        memcpy(observer, given, given->struct_size < sizeof *observer ? given->struct_size : sizeof *observer);
    }
    host->is_watched = observer->message_emitted != NULL || observer->message_published != NULL ||
                       observer->dispatch_started != NULL || observer->dispatch_completed != NULL ||
                       observer->message_scheduled != NULL || observer->message_discarded != NULL;
}

static void report_limit(ges_env *env, const char *name, int64_t limit) {
    ges_host_note_limit((ges_host *)env, name, limit);
}

static void report_error(ges_vm *vm, const char *code, const char *message) {
    ges_host_note_error((ges_host *)vm, code, message);
}

#define COPY_IF_PRESENT(ours, theirs)      \
    if ((theirs) != NULL) {                \
        (ours) = *(theirs);                \
        (ours).struct_size = sizeof(ours); \
    }

static void configure(ges_host *host, const ges_host_config *config) {
    set_limits(host, config->limits);
    ges_hooks_take(host->hooks, config);
    COPY_IF_PRESENT(host->registry, config->registry)
    set_observer(host, config->observer);
    COPY_IF_PRESENT(host->sink, config->sink)
    COPY_IF_PRESENT(host->clock, config->clock)
    COPY_IF_PRESENT(host->profiler, config->profiler)
    host->catalog = ges_catalog_keep(config->catalog);
    host->horizon = INT64_MAX;
    host->manual_clock = config->manual_clock;
    host->exact_idle_starts = GES_EXACT_IDLE_STARTS;
    host->start.state = GES_RUN_PENDING;
    host->random.heap = host->heap;
    host->context.host = host;
    ges_vm *vm = &host->vm;
    vm->env.limits = &host->limits;
    vm->env.random = &host->random;
    vm->env.report_limit = report_limit;
    vm->env.report_drop = ges_host_note_drop;
    vm->context = &host->context;
    vm->plain_stepper = config->plain_stepper || config->profiler != NULL;
    vm->send = ges_host_script_send;
    vm->emit = host->observer.message_emitted == NULL ? ges_host_script_emit : ges_host_script_emit_in_full;
    vm->arm = ges_host_script_arm;
    vm->cancel = ges_host_script_cancel;
    vm->report_error = report_error;
    vm->profiler = config->profiler != NULL ? &host->profiler : NULL;
}

/// Frees a host without registrants or messages, however little of it was built.
static void free_host(ges_host *host) {
    ges_random_close(&host->random);
    ges_router_close(host);
    ges_heap_close(host->heap);
    host->heap = NULL;
    ges_catalog_release((ges_catalog *)host->catalog);
    host->catalog = NULL;
    ges_hooks_run(host->hooks);
    ges_allocator allocator = host->allocator;
    ges_deallocate(&allocator, host, sizeof *host);
}

static ges_status choose_allocator(const ges_host_config *config, ges_allocator *allocator) {
    if (!GES_IS_WHOLE(config) || (config->block == NULL && config->block_size == 0)) {
        return ges_allocator_resolve(config->allocator, allocator) ? GES_OK : GES_ERROR_ARGUMENT;
    }
    if (config->block == NULL) {
        return GES_ERROR_ARGUMENT;
    }
    return ges_region_open(config->block, config->block_size, allocator) ? GES_OK : GES_ERROR_MEMORY;
}

ges_status ges_host_create(const ges_host_config *config, ges_host **host) {
    const ges_host_config defaults = GES_INIT(ges_host_config);
    ges_allocator allocator;
    if (host == NULL) {
        return GES_ERROR_ARGUMENT;
    }
    *host = NULL;
    config = config != NULL ? config : &defaults;
    ges_status status = !is_valid(config)             ? GES_ERROR_ARGUMENT
                        : ges_hooks_are_taken(config) ? GES_ERROR_DUPLICATE
                                                      : choose_allocator(config, &allocator);
    if (status != GES_OK) {
        return status;
    }
    ges_heap *heap = ges_heap_open(&allocator);
    ges_host *made = heap != NULL ? ges_allocate_array(&heap->allocator, 1, sizeof *made) : NULL;
    if (made == NULL) {
        ges_heap_close(heap);
        return GES_ERROR_MEMORY;
    }
    made->allocator = heap->allocator;
    made->heap = heap;
    int64_t seed = config->has_seed ? config->seed : ges_platform_seed();
    if (!ges_router_open(made) || !ges_random_open(&made->random, &made->allocator, seed, config->random_sequence,
                                                   config->random_sequence_count)) {
        free_host(made);
        return GES_ERROR_MEMORY;
    }
    configure(made, config);
    *host = made;
    return GES_OK;
}

ges_status ges_host_destroy(ges_host *host) {
    if (host == NULL) {
        return GES_OK;
    }
    if (host->activity != GES_ACTIVITY_NONE) {
        return GES_ERROR_STATE;
    }
    host->activity = GES_ACTIVITY_SEALED;
    host->ready = false;
    ges_intern_nothing(host->heap);
    ges_host_abandon_handler(host);
    ges_host_end_dispatch(host);
    ges_queue_close(&host->queue, host->heap);
    for (ges_registrant *registrant = host->first_registrant; registrant != NULL; registrant = registrant->next) {
        (void)ges_registrant_detach(registrant);
    }
    ges_host_retire(host);
    for (ges_registrant *registrant = host->first_registrant; registrant != NULL; registrant = registrant->next) {
        registrant->host = NULL;
    }
    ges_host_set_state(host, GES_NOTHING);
    ges_value mounts = host->mounts;
    host->mounts = GES_NOTHING;
    ges_release(host->heap, mounts);
    ges_vm_close(&host->vm);
    ges_outcome_clear(&host->run);
    ges_outcome_clear(&host->start);
    free_host(host);
    return GES_OK;
}

void ges_host_tidy(ges_host *host) {
    if (host->activity != GES_ACTIVITY_NONE) {
        return;
    }
    host->activity = GES_ACTIVITY_HOST;
    ges_host_retire(host);
    if (host->idleness == GES_BUSY && host->ready && !ges_host_has_work(host)) {
        ges_host_fall_idle(host);
    }
    host->activity = GES_ACTIVITY_NONE;
}

bool ges_host_is_ready(const ges_host *host) {
    return host != NULL && host->ready;
}

bool ges_host_is_idle(const ges_host *host) {
    return host != NULL && !ges_host_has_work(host);
}

bool ges_host_is_in_handler(const ges_host *host) {
    return host != NULL && host->vm.handler != NULL;
}

uint64_t ges_host_pending_messages(const ges_host *host) {
    return host != NULL ? ges_queue_pending(&host->queue) : 0;
}

uint64_t ges_host_memory_used(const ges_host *host) {
    return host != NULL && host->heap != NULL ? (uint64_t)ges_heap_used(host->heap) : 0;
}

size_t ges_host_block_peak(const ges_host *host) {
    return host != NULL && host->heap != NULL ? ges_region_peak(&host->heap->source) : 0;
}

const ges_limits *ges_host_limits(const ges_host *host) {
    return host != NULL ? &host->limits : NULL;
}

const ges_catalog *ges_host_catalog(const ges_host *host) {
    return host != NULL ? host->catalog : NULL;
}

const ges_registry *ges_host_registry(const ges_host *host) {
    return host != NULL && host->registry.struct_size != 0 ? &host->registry : NULL;
}

ges_heap *ges_host_heap(ges_host *host) {
    return host != NULL ? host->heap : NULL;
}
