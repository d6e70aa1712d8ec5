// Delivering messages: each to all of its recipients, one handler at a time.
#include "heap/work.h"
#include "host/host.h"
#include "value/walk.h"

/// Counts work against the frame's share, and has the pump pause before the next handler once that is spent.
static void charge_frame(ges_host *host, uint64_t units) {
    host->heap->frame_work -= (int64_t)units;
    host->stop |= host->heap->frame_work < 0;
}

typedef void (*dispatch_callback)(void *user, const ges_message *message, const char *signature_id);

GES_LOCAL_INLINE void observe(ges_host *host, dispatch_callback callback) {
    if (GES_UNLIKELY(callback != NULL)) {
        host->activity = GES_ACTIVITY_SEALED;
        GES_CALL_ENGINE(host->heap, callback(host->observer.user, host->dispatch.delivery.message,
                                             host->dispatch.running->dispatch_id));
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

/// Whether the handler that has just ended failed, or left the random stream as it must not.
GES_LOCAL_INLINE bool went_wrong(const ges_host *host, const ges_heap *heap) {
    return (host->random.depth | (uint32_t)heap->failure.kind) != 0 || host->random.gated || host->random.underflowed;
}

static GES_COLD void report_wrong(ges_host *host) {
    ges_random_leave(&host->random, HANDLER_BOUNDARY);
    ges_host_report_failure(host);
    charge_frame(host, GES_REPORT_WORK);
}

GES_LOCAL_INLINE void run_native(ges_host *host, const ges_recipient *recipient, const ges_message *message) {
    const ges_subscription *subscription = (const ges_subscription *)recipient->registrant;
    host->activity = GES_ACTIVITY_NATIVE;
    ges_status status;
    ges_heap *heap = host->heap;
    GES_CALL_ENGINE(heap, status = subscription->handle(subscription->user, &host->context, message));
    host->activity = GES_ACTIVITY_HOST;
    if (GES_UNLIKELY(status != GES_OK || host->context.fault != NULL)) {
        latch_native_failure(host, status);
    }
    if (GES_UNLIKELY(went_wrong(host, heap))) {
        report_wrong(host);
    }
}

/// Has the frame pay for a handler that has ended, and for the registers that are to be cleared after it.
static GES_NOINLINE void settle_handler(ges_host *host) {
    ges_work_settle(host->heap);
    ges_work_reset(host->heap, host->handler_work, host->first_portion);
    charge_frame(host, ges_register_work(host->vm.registers_used));
}

/// Begins a script handler that has its arguments, or resumes the paused one. False if it pauses.
/// `unmade` bytes count as in use meanwhile.
GES_LOCAL_INLINE bool run_script(ges_host *host, const ges_script_handler *script, bool resumes, int64_t unmade,
                                 int64_t *budget) {
    ges_heap *heap = host->heap;
    ges_dispatch *dispatch = &host->dispatch;
    uint64_t *executed = &host->run.counters.executed;
    int64_t effort = (resumes ? dispatch->executed : 0) - (int64_t)*executed;
    ges_heap_start_meter(heap, host->ceilings[dispatch->delivery.flags & GES_DELIVERY_FROM_ENGINE], unmade,
                         resumes ? dispatch->work_left : host->first_portion);
    host->activity = GES_ACTIVITY_SCRIPT;
    bool ended = GES_UNLIKELY(resumes) ? ges_vm_go_on(&host->vm, budget, executed)
                                       : ges_vm_begin(&host->vm, script, budget, executed);
    host->activity = GES_ACTIVITY_HOST;
    heap = host->heap;
    effort += (int64_t)*executed;
    if (GES_UNLIKELY(!ended)) {
        ges_work_settle(heap);
        dispatch->work_left = heap->work_left;
        dispatch->executed = effort;
        ges_heap_stop_meter(heap, unmade);
        return false;
    }
    if (GES_UNLIKELY(heap->work_left + heap->work_reserve != host->handler_work ||
                     host->vm.registers_used > GES_FREE_REGISTERS)) {
        effort += host->handler_work - heap->work_left - heap->work_reserve;
        settle_handler(host);
    }
    ges_heap_stop_meter(heap, unmade);
    if (GES_UNLIKELY(effort >= GES_CASCADE_EFFORT) && dispatch->delivery.cascade != NULL) {
        dispatch->delivery.cascade->length += effort / GES_CASCADE_EFFORT;
    }
    if (GES_UNLIKELY(went_wrong(host, heap))) {
        report_wrong(host);
    }
    ges_vm_end(&host->vm);
    return true;
}

/// Gives the current message to the running recipient, or resumes that. False if it pauses.
GES_LOCAL_INLINE bool run_recipient(ges_host *host, const ges_recipient *recipient, bool resumes, int64_t *budget) {
    const ges_message *message = host->dispatch.delivery.message;
    // The engine's handlers are the shorter, so a jump would cost them more.
    if (GES_LIKELY(recipient->script == NULL)) {
        run_native(host, recipient, message);
        return true;
    }
    if (!resumes) {
        ges_value whole = ges_of_message(message);
        ges_vm_pass(&host->vm, recipient->signature == NULL ? &whole : message->arguments,
                    recipient->script->argument_count);
    }
    return run_script(host, recipient->script, resumes, 0, budget);
}

/// The one loop over a message's recipients. `sole`, if known, is the only one, which spares the search for it.
GES_LOCAL_INLINE bool deliver(ges_host *host, const ges_recipient *sole, int64_t *budget) {
    ges_dispatch *dispatch = &host->dispatch;
    do {
        const ges_recipient *recipient = sole != NULL ? NULL : dispatch->running;
        bool resumes = recipient != NULL;
        if (GES_LIKELY(!resumes)) {
            recipient = sole != NULL ? sole : ges_dispatch_peek(dispatch);
            if (sole == NULL && (recipient == NULL || GES_UNLIKELY(host->stop))) {
                charge_frame(host, 0);
                return recipient == NULL;
            }
            dispatch->next = sole != NULL ? SIZE_MAX : dispatch->next + 1;
            dispatch->running = recipient;
            observe(host, sole != NULL ? NULL : host->observer.dispatch_started);
        }
        if (!run_recipient(host, recipient, resumes, budget)) {
            return false;
        }
        observe(host, sole != NULL ? NULL : host->observer.dispatch_completed);
        dispatch->running = NULL;
        // The search for recipients stops the frame only now, so that every frame gets one further.
        if (sole == NULL) {
            charge_frame(host, 0);
        }
    } while (sole == NULL);
    return true;
}

GES_NOINLINE bool ges_host_deliver(ges_host *host, int64_t *budget) {
    return deliver(host, NULL, budget);
}

void ges_host_abandon_handler(ges_host *host) {
    if (host->dispatch.running != NULL) {
        // With a failure latched, the open random scopes close without being blamed.
        ges_fail_memory(host->heap);
        ges_random_leave(&host->random, HANDLER_BOUNDARY);
        ges_heap_clear_failure(host->heap);
        ges_work_reset(host->heap, host->handler_work, host->first_portion);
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

static GES_NOINLINE void prepare_recipients(ges_host *host) {
    const ges_delivery *delivery = &host->dispatch.delivery;
    ges_dispatch_line_up(&host->dispatch);
    if (!ges_is_nothing(delivery->message->tags)) {
        // The sender paid for its tags too, but perhaps many frames ago.
        host->heap->frame_work -= (int64_t)ges_filter_work(delivery->message, delivery->route->topic);
    }
    if ((delivery->flags & GES_DELIVERY_INITIALIZATION) != 0) {
        ges_host_begin_initialization(host);
    } else if ((delivery->flags & GES_DELIVERY_ORPHAN) != 0) {
        ges_host_note_orphan(host);
        charge_frame(host, GES_REPORT_WORK);
    }
}

/// Makes the first queued message the current one. Gives its recipient if it has but one, unfiltered and unwatched.
GES_LOCAL_INLINE const ges_recipient *begin_dispatch(ges_host *host) {
    ges_dispatch *dispatch = &host->dispatch;
    dispatch->delivery = *ges_queue_take(&host->queue, host->heap);
    dispatch->delivery.stage = 0;
    const ges_recipient *sole = dispatch->delivery.route->sole;
    if (GES_UNLIKELY(sole == NULL)) {
        prepare_recipients(host);
    }
    return sole;
}

/// Delivers the current message in any state, and ends its dispatch. False if it pauses.
GES_LOCAL_INLINE bool finish_dispatch(ges_host *host, const ges_recipient *sole) {
    int64_t *budget = &host->budget;
    if (sole == NULL && GES_UNLIKELY(host->dispatch.initializing != NULL)) {
        return ges_host_initialize_late(host, budget);
    }
    if (!(GES_LIKELY(sole != NULL) ? deliver(host, sole, budget) : ges_host_deliver(host, budget))) {
        return false;
    }
    end_dispatch(host);
    return true;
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
        if (!finish_dispatch(host, NULL)) {
            return GES_RUN_PAUSED;
        }
        count_processed(host);
    }
    for (;;) {
        if (GES_UNLIKELY(queue->aside_count != 0)) {
            ges_host_promote(host);
        }
        if (GES_UNLIKELY(queue->count == 0)) {
            return queue->aside_count != 0 ? GES_RUN_WAITING : GES_RUN_COMPLETED;
        }
        if (GES_UNLIKELY(host->stop)) {
            return GES_RUN_PAUSED;
        }
        if (GES_UNLIKELY(host->run.counters.processed == host->most_processed)) {
            ges_host_report_processed_limit(host);
            return GES_RUN_PAUSED;
        }
        if (!finish_dispatch(host, begin_dispatch(host))) {
            return GES_RUN_PAUSED;
        }
        count_processed(host);
    }
}

GES_LOCAL_INLINE bool may_pump(const ges_host *host) {
    return host->activity == GES_ACTIVITY_NONE && host->ready;
}

GES_LOCAL_INLINE void begin_pump(ges_host *host, int64_t budget, bool stop) {
    ges_computing_start(host->heap);
    ges_outcome *run = &host->run;
    run->state = GES_RUN_COMPLETED;
    if (GES_UNLIKELY(run->has_problem)) {
        ges_host_renew_outcome(host);
    }
    memset(&run->counters, 0, sizeof run->counters);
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
    ges_computing_stop(host->heap);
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
    if (budget >= host->longest_paced_budget) {
        return finish_pump(host, result);
    }
    host->heap->frame_work = GES_WORK_PORTION + budget * host->limits.max_frame_work_per_opcode;
    ges_status status = finish_pump(host, result);
    host->heap->frame_work = GES_UNLIMITED;
    return status;
}

/// The script handler that a message would reach next and alone, if it can run without the message being made.
GES_LOCAL_INLINE const ges_recipient *direct_recipient(const ges_host *host, const ges_signature *signature,
                                                       const ges_value *arguments, size_t count) {
    // A host that is not ready is not idle either.
    bool is_next = host->activity == GES_ACTIVITY_NONE && host->idle_since != GES_NOT_IDLE;
    return GES_LIKELY(is_next && ges_host_expects(host, signature, arguments, count))
               ? ((const ges_route *)signature->route.as.object)->script
               : NULL;
}

static GES_NOINLINE ges_status send_and_pump(ges_host *host, const ges_signature *signature, const ges_value *arguments,
                                             size_t count, ges_run_result *result) {
    ges_status status = may_pump(host) ? ges_host_send(host, signature, arguments, count, NULL) : GES_ERROR_STATE;
    return status == GES_OK ? ges_host_run_to_completion(host, result) : refuse_pump(status, result);
}

/// Runs a handler that has its arguments, as the first of a pump.
GES_LOCAL_INLINE void run_directly(ges_host *host, const ges_recipient *recipient, size_t count) {
    begin_pump(host, GES_UNLIMITED, false);
    host->idle_since = GES_NOT_IDLE;
    ges_dispatch *dispatch = &host->dispatch;
    dispatch->running = recipient;
    dispatch->delivery.flags = GES_DELIVERY_FROM_ENGINE;
    dispatch->delivery.cascade = NULL;
    dispatch->delivery.owner = 0;
    // The byte limit must strike where it would have with the message.
    int64_t message_bytes = (int64_t)(sizeof(ges_message) + count * sizeof(ges_value));
    (void)run_script(host, recipient->script, false, message_bytes, &host->budget);
    ges_cascade_release(host->heap, dispatch->delivery.cascade);
    dispatch->running = NULL;
}

ges_status ges_host_call(ges_host *host, const ges_signature *signature, const ges_value *arguments, size_t count,
                         ges_run_result *result) {
    if (GES_UNLIKELY(host == NULL || !GES_IS_ABSENT_OR_WHOLE(result))) {
        return GES_ERROR_ARGUMENT;
    }
    const ges_recipient *recipient = direct_recipient(host, signature, arguments, count);
    if (GES_UNLIKELY(recipient == NULL)) {
        return send_and_pump(host, signature, arguments, count, result);
    }
    // These stand in for the message, which would keep its arguments from being changed in place or freed.
    ges_value held[GES_SMALL_MESSAGE_ARGUMENTS];
    size_t held_count = 0;
    if (GES_UNLIKELY(!ges_copy_plain(host->vm.registers, arguments, count))) {
        if (!ges_adopt_all(host->heap, arguments, count, host->vm.registers)) {
            return refuse_pump(ges_heap_status(host->heap, NULL), result);
        }
        for (; held_count < count; held_count++) {
            held[held_count] = ges_retain(host->vm.registers[held_count]);
        }
    }
    run_directly(host, recipient, count);
    for (size_t index = 0; GES_UNLIKELY(index < held_count); index++) {
        ges_release(host->heap, held[index]);
    }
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
