// Delivering messages: each to all of its recipients, one handler at a time.
#include "host/host.h"
#include "vm/handler.h"

GES_INLINE const ges_recipient *next_in_route(ges_dispatch *dispatch, bool by_name) {
    const ges_route *route = dispatch->delivery.routes[by_name];
    for (uint32_t *next = &dispatch->next[by_name]; *next < route->count; ++*next) {
        const ges_recipient *recipient = route->recipients[*next];
        if (GES_LIKELY(recipient->filter_size == 0) || ges_recipient_accepts(recipient, dispatch->delivery.message)) {
            return recipient;
        }
    }
    return NULL;
}

GES_INLINE const ges_recipient *next_recipient(ges_dispatch *dispatch) {
    const ges_recipient *exact = next_in_route(dispatch, false);
    const ges_recipient *named = next_in_route(dispatch, true);
    return named == NULL || (exact != NULL && ges_recipient_precedes(exact, named)) ? exact : named;
}

const ges_recipient *ges_host_next_recipient(ges_host *host) {
    return next_recipient(&host->dispatch);
}

typedef void (*dispatch_callback)(void *user, const ges_message *message, const char *signature_id);

GES_INLINE void observe(ges_host *host, dispatch_callback callback) {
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

GES_INLINE void run_native(ges_host *host, const ges_subscription *subscription) {
    ges_random_boundary boundary = ges_random_enter(&host->random);
    host->activity = GES_ACTIVITY_NATIVE;
    ges_status status = subscription->handle(subscription->user, &host->context, host->dispatch.delivery.message);
    host->activity = GES_ACTIVITY_HOST;
    if (GES_UNLIKELY(status != GES_OK || host->context.fault != NULL)) {
        latch_native_failure(host, status);
    }
    ges_random_leave(&host->random, boundary);
    if (GES_UNLIKELY(ges_failed(host->heap))) {
        ges_host_report_failure(host);
    }
}

/// Begins a script handler, or resumes the paused one if `script` is NULL. False if it pauses.
GES_INLINE bool run_script(ges_host *host, const ges_script_handler *script, int64_t *budget) {
    ges_dispatch *dispatch = &host->dispatch;
    ges_heap *heap = host->heap;
    int64_t ceiling = host->ceilings[dispatch->delivery.flags & GES_DELIVERY_FROM_ENGINE];
    ges_heap_meter(heap, true, ceiling, script != NULL ? host->handler_work : dispatch->work_left);
    host->activity = GES_ACTIVITY_SCRIPT;
    uint64_t *executed = &host->run.counters.executed;
    bool ended;
    if (GES_LIKELY(script != NULL)) {
        dispatch->boundary = ges_random_enter(&host->random);
        ended = ges_vm_begin(&host->vm, script, dispatch->delivery.message, budget, executed);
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
    ges_random_leave(&host->random, dispatch->boundary);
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
        if (recipient != NULL && recipient->script == NULL) {
            run_native(host, (const ges_subscription *)recipient->registrant);
        } else if (!run_script(host, recipient != NULL ? recipient->script : NULL, budget)) {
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
        ges_random_leave(&host->random, host->dispatch.boundary);
        ges_heap_clear_failure(host->heap);
        ges_vm_end(&host->vm);
        host->dispatch.running = NULL;
    }
}

GES_INLINE void end_dispatch(ges_host *host) {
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

GES_INLINE void begin_dispatch(ges_host *host) {
    ges_dispatch *dispatch = &host->dispatch;
    // Field by field, as the entry may have been stored that way a moment ago.
    const ges_delivery *first = ges_queue_take(&host->queue, host->heap);
    dispatch->delivery.message = first->message;
    dispatch->delivery.routes[0] = first->routes[0];
    dispatch->delivery.routes[1] = first->routes[1];
    dispatch->delivery.flags = first->flags;
    dispatch->next[0] = 0;
    dispatch->next[1] = 0;
}

/// Most messages have one recipient without a filter and nobody watching, which needs no merging of routes.
GES_INLINE const ges_recipient *sole_recipient(const ges_host *host) {
    const ges_delivery *delivery = &host->dispatch.delivery;
    bool is_plain =
        delivery->flags <= GES_DELIVERY_FROM_ENGINE && delivery->routes[1]->count == 0 && !host->watches_dispatch;
    return is_plain ? delivery->routes[0]->sole : NULL;
}

GES_INLINE bool deliver_to_sole(ges_host *host, const ges_recipient *recipient, int64_t *budget) {
    host->dispatch.next[0] = 1;
    host->dispatch.running = recipient;
    if (recipient->script == NULL) {
        run_native(host, (const ges_subscription *)recipient->registrant);
    } else if (GES_UNLIKELY(!run_script(host, recipient->script, budget))) {
        return false;
    }
    host->dispatch.running = NULL;
    return true;
}

/// Delivers the current message in any state, and ends its dispatch. False if it pauses.
static GES_NOINLINE bool finish_dispatch(ges_host *host, int64_t *budget) {
    if (GES_UNLIKELY(host->dispatch.initializing != NULL)) {
        return ges_host_initialize_late(host, budget);
    }
    if (!ges_host_deliver(host, budget)) {
        return false;
    }
    end_dispatch(host);
    return true;
}

GES_INLINE void count_processed(ges_host *host) {
    host->run.counters.processed++;
    if (GES_UNLIKELY(host->retiring != NULL)) {
        ges_host_retire(host);
    }
}

/// Runs messages until something stops the pump, and gives the state for a pump without an error or limit.
GES_INLINE ges_run_state run_messages(ges_host *host) {
    ges_queue *queue = &host->queue;
    if (GES_UNLIKELY(host->dispatch.delivery.message != NULL)) {
        if (!finish_dispatch(host, &host->budget)) {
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
        begin_dispatch(host);
        const ges_recipient *sole = sole_recipient(host);
        if (GES_LIKELY(sole != NULL)) {
            if (!deliver_to_sole(host, sole, &host->budget)) {
                return GES_RUN_PAUSED;
            }
            end_dispatch(host);
        } else {
            if (GES_UNLIKELY((host->dispatch.delivery.flags & (GES_DELIVERY_INITIALIZATION | GES_DELIVERY_PUBLISH)) !=
                             0)) {
                begin_unusual_dispatch(host);
            }
            if (!finish_dispatch(host, &host->budget)) {
                return GES_RUN_PAUSED;
            }
        }
        count_processed(host);
    }
}

static ges_status pump(ges_host *host, int64_t budget, bool stop, ges_run_result *result) {
    if (GES_UNLIKELY(host == NULL || !GES_IS_ABSENT_OR_WHOLE(result))) {
        return GES_ERROR_ARGUMENT;
    }
    if (GES_UNLIKELY(host->activity != GES_ACTIVITY_NONE || !host->ready || budget <= 0)) {
        ges_outcome_give(&(ges_outcome){0}, result);
        return budget <= 0 ? GES_ERROR_ARGUMENT : GES_ERROR_STATE;
    }
    ges_outcome *run = &host->run;
    if (GES_UNLIKELY(run->state >= GES_RUN_LIMIT_REACHED)) {
        ges_outcome_clear(run);
    }
    run->state = GES_RUN_COMPLETED;
    run->counters = (ges_counters){0, 0, 0, 0};
    host->activity = GES_ACTIVITY_HOST;
    host->stop = stop;
    host->budget = budget;
    ges_run_state state = run_messages(host);
    if (GES_LIKELY(state == GES_RUN_COMPLETED)) {
        ges_host_fall_idle(host);
    } else {
        ges_host_retire(host);
    }
    host->activity = GES_ACTIVITY_NONE;
    run->state = run->state == GES_RUN_COMPLETED ? state : run->state;
    ges_outcome_give(run, result);
    return run->out_of_memory ? GES_ERROR_MEMORY : GES_OK;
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
