// Delivering messages: each to all of its recipients, one handler at a time.
#include "host/host.h"
#include "value/pool.h"
#include "vm/handler.h"

GES_LOCAL_INLINE const ges_recipient *next_in_route(ges_dispatch *dispatch, bool by_name) {
    const ges_route *route = dispatch->delivery.routes[by_name];
    for (uint32_t *next = &dispatch->next[by_name]; *next < route->count; ++*next) {
        const ges_recipient *recipient = route->recipients[*next];
        if (GES_LIKELY(recipient->filter_size == 0) || ges_recipient_accepts(recipient, dispatch->delivery.message)) {
            return recipient;
        }
    }
    return NULL;
}

GES_LOCAL_INLINE const ges_recipient *next_recipient(ges_dispatch *dispatch) {
    const ges_recipient *exact = next_in_route(dispatch, false);
    const ges_recipient *named = next_in_route(dispatch, true);
    return named == NULL || (exact != NULL && ges_recipient_precedes(exact, named)) ? exact : named;
}

const ges_recipient *ges_host_next_recipient(ges_host *host) {
    return next_recipient(&host->dispatch);
}

typedef void (*dispatch_callback)(void *user, const ges_message *message, const char *signature_id);

GES_LOCAL_INLINE void observe(ges_host *host, dispatch_callback callback) {
    if (GES_UNLIKELY(callback != NULL)) {
        host->activity = GES_ACTIVITY_SEALED;
        callback(host->observer.user, host->dispatch.delivery.message, host->dispatch.running->dispatch_id);
        host->activity = GES_ACTIVITY_HOST;
    }
}

static GES_COLD void latch_native_failure(ges_host *host, ges_status status) {
    ges_heap *heap = host->heap;
    ges_diagnostic *fault = host->context.fault;
    host->context.fault = NULL;
    if (fault != NULL) {
        ges_fail_with(heap, fault);
        ges_diagnostic_release(fault);
    } else if (status == GES_ERROR_MEMORY) {
        ges_fail_memory(heap);
    } else {
        ges_diagnostic draft = ges_diagnostic_draft(GES_PHASE_RUNTIME, GES_CODE_RUNTIME_NATIVE_HANDLER_FAILURE,
                                                    "A native handler failed.");
        draft.details = ges_status_message(status);
        ges_fail_with(heap, &draft);
    }
}

/// No random scope is open between handlers, so a handler's boundary is always the bottom of the stack.
static const ges_random_boundary HANDLER_BOUNDARY = {0};

GES_LOCAL_INLINE void run_native(ges_host *host, const ges_recipient *recipient, const ges_message *message) {
    const ges_subscription *subscription = (const ges_subscription *)recipient->registrant;
    host->activity = GES_ACTIVITY_NATIVE;
    ges_status status = subscription->handle(subscription->user, &host->context, message);
    host->activity = GES_ACTIVITY_HOST;
    if (GES_UNLIKELY(status != GES_OK || host->context.fault != NULL)) {
        latch_native_failure(host, status);
    }
    ges_random_leave(&host->random, HANDLER_BOUNDARY);
    if (GES_UNLIKELY(ges_failed(host->heap))) {
        ges_host_report_failure(host);
    }
}

/// Begins a script handler, or resumes the paused one if `script` is NULL. False if it pauses.
GES_LOCAL_INLINE bool run_script(ges_host *host, const ges_script_handler *script, const ges_value *arguments,
                                 uint32_t flags, int64_t *budget) {
    ges_dispatch *dispatch = &host->dispatch;
    ges_heap *heap = host->heap;
    int64_t ceiling = host->ceilings[flags & GES_DELIVERY_FROM_ENGINE];
    ges_heap_meter(heap, true, ceiling, script != NULL ? host->handler_work : dispatch->work_left);
    host->activity = GES_ACTIVITY_SCRIPT;
    uint64_t *executed = &host->run.counters.executed;
    bool ended;
    if (GES_LIKELY(script != NULL)) {
        ended = ges_vm_begin(&host->vm, script, arguments, budget, executed);
    } else {
        uint64_t before = *executed;
        ended = ges_vm_run(&host->vm, *budget, executed);
        *budget -= (int64_t)(*executed - before);
    }
    host->activity = GES_ACTIVITY_HOST;
    if (GES_UNLIKELY(!ended)) {
        dispatch->work_left = heap->work_left;
    }
    ges_heap_meter(heap, false, GES_UNLIMITED, GES_UNLIMITED);
    if (GES_UNLIKELY(!ended)) {
        return false;
    }
    ges_random_leave(&host->random, HANDLER_BOUNDARY);
    if (GES_UNLIKELY(ges_failed(heap))) {
        ges_host_report_failure(host);
    }
    ges_vm_end(&host->vm);
    return true;
}

bool ges_host_deliver(ges_host *host, int64_t *budget) {
    ges_dispatch *dispatch = &host->dispatch;
    for (;;) {
        const ges_recipient *recipient = NULL;
        if (GES_LIKELY(dispatch->running == NULL)) {
            recipient = next_recipient(dispatch);
            if (recipient == NULL || GES_UNLIKELY(host->stop)) {
                return recipient == NULL;
            }
            dispatch->next[recipient->by_name]++;
            dispatch->running = recipient;
            observe(host, host->observer.dispatch_started);
        }
        ges_value whole = ges_of_message(dispatch->delivery.message);
        const ges_value *arguments = dispatch->running->by_name ? &whole : dispatch->delivery.message->arguments;
        if (recipient != NULL && recipient->script == NULL) {
            run_native(host, recipient, dispatch->delivery.message);
        } else if (!run_script(host, recipient != NULL ? recipient->script : NULL, arguments, dispatch->delivery.flags,
                               budget)) {
            return false;
        }
        observe(host, host->observer.dispatch_completed);
        dispatch->running = NULL;
    }
}

void ges_host_abandon_handler(ges_host *host) {
    if (host->dispatch.running != NULL) {
        // With a failure latched, the open random scopes close without being blamed.
        ges_fail_memory(host->heap);
        ges_random_leave(&host->random, HANDLER_BOUNDARY);
        ges_heap_clear_failure(host->heap);
        ges_vm_end(&host->vm);
        host->dispatch.running = NULL;
    }
}

GES_LOCAL_INLINE void end_dispatch(ges_host *host) {
    ges_delivery *delivery = &host->dispatch.delivery;
    ges_delivery_release(host->heap, delivery);
    delivery->message = NULL;
}

void ges_host_end_dispatch(ges_host *host) {
    if (host->dispatch.delivery.message != NULL) {
        end_dispatch(host);
        host->dispatch.initializing = NULL;
    }
}

static GES_NOINLINE void begin_unusual_dispatch(ges_host *host) {
    ges_delivery *delivery = &host->dispatch.delivery;
    if ((delivery->flags & GES_DELIVERY_INITIALIZATION) != 0) {
        ges_host_begin_initialization(host);
    } else {
        delivery->flags &= ~(uint32_t)GES_DELIVERY_PUBLISH;
        host->run.counters.published++;
        (void)ges_host_release_publication(host, delivery->message, ges_delivery_is_wanted(delivery));
    }
}

GES_LOCAL_INLINE void begin_dispatch(ges_host *host, const ges_delivery *delivery, uint32_t delivered) {
    ges_dispatch *dispatch = &host->dispatch;
    dispatch->delivery = *delivery;
    dispatch->next[0] = delivered;
    dispatch->next[1] = 0;
}

/// Most messages have one recipient without a filter and nobody watching, which needs no merging of routes.
GES_LOCAL_INLINE const ges_recipient *sole_recipient(const ges_host *host, const ges_delivery *delivery) {
    bool is_plain =
        delivery->flags <= GES_DELIVERY_FROM_ENGINE && delivery->routes[1]->count == 0 && !host->watches_dispatch;
    return is_plain ? delivery->routes[0]->sole : NULL;
}

/// Delivers and releases a message, which becomes the current one only if its handler pauses. False if it does.
GES_LOCAL_INLINE bool deliver_to_sole(ges_host *host, const ges_recipient *recipient, const ges_delivery *entry) {
    // The entry's place may be reused as soon as the handler sends.
    ges_delivery delivery = {entry->message, {entry->routes[0], entry->routes[1]}, entry->flags, 0};
    host->dispatch.running = recipient;
    if (recipient->script == NULL) {
        run_native(host, recipient, delivery.message);
    } else if (GES_UNLIKELY(
                   !run_script(host, recipient->script, delivery.message->arguments, delivery.flags, &host->budget))) {
        begin_dispatch(host, &delivery, 1);
        return false;
    }
    host->dispatch.running = NULL;
    ges_delivery_release(host->heap, &delivery);
    return true;
}

/// Delivers the current message in any state, and ends its dispatch. False if it pauses.
static bool finish_dispatch(ges_host *host) {
    int64_t *budget = &host->budget;
    if (GES_UNLIKELY(host->dispatch.initializing != NULL)) {
        return ges_host_initialize_late(host, budget);
    }
    if (!ges_host_deliver(host, budget)) {
        return false;
    }
    end_dispatch(host);
    return true;
}

static GES_NOINLINE bool dispatch_in_full(ges_host *host, const ges_delivery *entry) {
    begin_dispatch(host, entry, 0);
    host->dispatch.delivery.stage = 0;
    if (GES_UNLIKELY((entry->flags & (GES_DELIVERY_INITIALIZATION | GES_DELIVERY_PUBLISH)) != 0)) {
        begin_unusual_dispatch(host);
    }
    return finish_dispatch(host);
}

GES_LOCAL_INLINE void count_processed(ges_host *host) {
    host->run.counters.processed++;
    if (GES_UNLIKELY(host->retiring != NULL)) {
        ges_host_retire(host);
    }
}

/// Runs messages until something stops the pump, and gives the state for a pump without an error or limit.
GES_LOCAL_INLINE ges_run_state run_messages(ges_host *host) {
    ges_queue *queue = &host->queue;
    if (GES_UNLIKELY(host->dispatch.delivery.message != NULL)) {
        if (!finish_dispatch(host)) {
            return GES_RUN_PAUSED;
        }
        count_processed(host);
    }
    for (;;) {
        if (GES_UNLIKELY(queue->timer_count != 0)) {
            ges_host_promote(host);
        }
        if (queue->count == 0) {
            return queue->timer_count != 0 ? GES_RUN_WAITING : GES_RUN_COMPLETED;
        }
        if (GES_UNLIKELY(host->stop)) {
            return GES_RUN_PAUSED;
        }
        if (GES_UNLIKELY(host->run.counters.processed == host->most_processed)) {
            ges_host_report_processed_limit(host);
            return GES_RUN_PAUSED;
        }
        const ges_delivery *first = ges_queue_take(queue, host->heap);
        const ges_recipient *sole = sole_recipient(host, first);
        if (!(GES_LIKELY(sole != NULL) ? deliver_to_sole(host, sole, first) : dispatch_in_full(host, first))) {
            return GES_RUN_PAUSED;
        }
        count_processed(host);
    }
}

GES_LOCAL_INLINE bool may_pump(const ges_host *host) {
    return host->activity == GES_ACTIVITY_NONE && host->ready;
}

GES_LOCAL_INLINE void begin_pump(ges_host *host, int64_t budget, bool stop) {
    ges_outcome *run = &host->run;
    if (GES_UNLIKELY(run->state >= GES_RUN_LIMIT_REACHED)) {
        ges_outcome_clear(run);
    }
    run->state = GES_RUN_COMPLETED;
    run->counters = (ges_counters){0, 0, 0, 0};
    host->activity = GES_ACTIVITY_HOST;
    host->stop = stop;
    host->budget = budget;
}

GES_LOCAL_INLINE ges_status end_pump(ges_host *host, ges_run_state state, ges_run_result *result) {
    ges_outcome *run = &host->run;
    if (GES_LIKELY(state == GES_RUN_COMPLETED)) {
        ges_host_fall_idle(host);
    } else {
        ges_host_retire(host);
        run->state = run->state == GES_RUN_COMPLETED ? state : run->state;
    }
    host->activity = GES_ACTIVITY_NONE;
    ges_outcome_give(run, result);
    return run->out_of_memory ? GES_ERROR_MEMORY : GES_OK;
}

static ges_status finish_pump(ges_host *host, ges_run_result *result) {
    return end_pump(host, run_messages(host), result);
}

static GES_COLD ges_status refuse_pump(ges_status status, ges_run_result *result) {
    ges_outcome_give(&(ges_outcome){0}, result);
    return status;
}

GES_LOCAL_INLINE ges_status pump(ges_host *host, int64_t budget, bool stop, ges_run_result *result) {
    if (GES_UNLIKELY(host == NULL || !GES_IS_ABSENT_OR_WHOLE(result))) {
        return GES_ERROR_ARGUMENT;
    }
    if (GES_UNLIKELY(!may_pump(host) || budget <= 0)) {
        return refuse_pump(budget <= 0 ? GES_ERROR_ARGUMENT : GES_ERROR_STATE, result);
    }
    begin_pump(host, budget, stop);
    return finish_pump(host, result);
}

/// As many as a message in one of the small size classes holds.
#define MOST_DIRECT_ARGUMENTS ((GES_SMALL_OBJECT_BYTES - sizeof(ges_message)) / sizeof(ges_value))

/// The script handler that a message would reach next and alone, if it can run without the message being made.
GES_LOCAL_INLINE const ges_recipient *direct_recipient(const ges_host *host, const ges_signature *signature,
                                                       const ges_value *arguments, size_t count) {
    if (GES_UNLIKELY(signature == NULL || !ges_is_in_heap(&signature->object, host->heap) ||
                     signature->route.header != host->router.stamp || count != signature->count ||
                     count > MOST_DIRECT_ARGUMENTS || (arguments == NULL && count != 0) ||
                     host->idle_since == GES_NOT_IDLE || host->watches_dispatch)) {
        return NULL;
    }
    const ges_audience *audience = signature->route.as.object;
    const ges_recipient *sole = audience->exact->sole;
    uint64_t headers = 0;
    for (size_t index = 0; index < count; index++) {
        headers |= arguments[index].header;
    }
    bool is_direct = sole != NULL && sole->script != NULL && audience->named->count == 0;
    return is_direct && (headers & GES_FORM_COUNTED) == 0 ? sole : NULL;
}

static GES_NOINLINE ges_status send_and_pump(ges_host *host, const ges_signature *signature, const ges_value *arguments,
                                             size_t count, ges_run_result *result) {
    ges_status status = may_pump(host) ? ges_host_send(host, signature, arguments, count, NULL) : GES_ERROR_STATE;
    return status == GES_OK ? ges_host_run_to_completion(host, result) : refuse_pump(status, result);
}

ges_status ges_host_call(ges_host *host, const ges_signature *signature, const ges_value *arguments, size_t count,
                         ges_run_result *result) {
    if (GES_UNLIKELY(host == NULL || !GES_IS_ABSENT_OR_WHOLE(result))) {
        return GES_ERROR_ARGUMENT;
    }
    const ges_recipient *recipient = may_pump(host) ? direct_recipient(host, signature, arguments, count) : NULL;
    if (GES_UNLIKELY(recipient == NULL)) {
        return send_and_pump(host, signature, arguments, count, result);
    }
    begin_pump(host, GES_UNLIMITED, false);
    host->idle_since = GES_NOT_IDLE;
    host->dispatch.running = recipient;
    // The byte limit must strike where it would have with the message.
    int64_t message_bytes = (int64_t)(sizeof(ges_message) + count * sizeof *arguments);
    host->heap->room -= message_bytes;
    (void)run_script(host, recipient->script, arguments, GES_DELIVERY_FROM_ENGINE, &host->budget);
    host->heap->room += message_bytes;
    host->dispatch.running = NULL;
    count_processed(host);
    return ges_queue_pending(&host->queue) == 0 ? end_pump(host, GES_RUN_COMPLETED, result) : finish_pump(host, result);
}

ges_status ges_host_execute_frame(ges_host *host, int64_t opcode_budget, ges_run_result *result) {
    return pump(host, opcode_budget < GES_UNLIMITED ? opcode_budget : GES_UNLIMITED, false, result);
}

ges_status ges_host_run_to_completion(ges_host *host, ges_run_result *result) {
    return pump(host, GES_UNLIMITED, false, result);
}

ges_status ges_host_finish_handler(ges_host *host, ges_run_result *result) {
    return pump(host, GES_UNLIMITED, true, result);
}

void ges_host_request_pause(ges_host *host) {
    if (host != NULL) {
        host->stop = true;
    }
}
