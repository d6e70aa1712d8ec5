// The pump: delivering messages, each to all of its recipients, one handler at a time.
//
// A typical handler is shorter than the bookkeeping around it. So the usual message, which has one recipient and does
// not pause, takes a straight path through inline functions, and all that is rare is a call off that path. Nothing of a
// pause is on the C stack: the message and the place among its recipients are in `dispatch`, and the handler in `vm`.
#include "base/assert.h"
#include "heap/pin.h"
#include "heap/work.h"
#include "host/host.h"
#include "value/walk.h"
#include "vm/perform.h"

/// Counts work against the frame's share, and has the pump pause before the next handler once that is spent.
static void charge_frame(ges_host *host, uint64_t units) {
    host->heap->frame_work -= (int64_t)units;
    host->stop |= host->heap->frame_work < 0;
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
    } else if (status != GES_OK) {
        ges_diagnostic draft = ges_diagnostic_draft(GES_PHASE_RUNTIME, GES_CODE_RUNTIME_NATIVE_HANDLER_FAILURE,
                                                    "A native handler failed.");
        draft.details = ges_status_message(status);
        ges_fail_with(heap, &draft);
    }
}

/// No random scope is open between handlers, so a handler's boundary is always the bottom of the stack.
static const ges_random_boundary HANDLER_BOUNDARY = {0};

/// Not zero if the handler that has just ended failed, or left the random stream as it must not.
GES_LOCAL_INLINE uint32_t trouble_in(const ges_host *host, const ges_heap *heap) {
    return (uint32_t)heap->failure.kind | host->random.depth | host->random.misuses;
}

static GES_COLD void report_wrong(ges_host *host) {
    ges_random_leave(&host->random, HANDLER_BOUNDARY);
    ges_host_report_failure(host);
    charge_frame(host, GES_REPORT_WORK);
}

GES_LOCAL_INLINE void run_native(ges_host *host, ges_heap *heap, const ges_recipient *recipient,
                                 const ges_message *message) {
    const ges_subscription *subscription = (const ges_subscription *)recipient->registrant;
    ges_status status;
    host->activity = GES_ACTIVITY_NATIVE;
    GES_CALL_ENGINE(heap, status = subscription->handle(subscription->user, &host->context, message));
    host->activity = GES_ACTIVITY_HOST;
    if (GES_UNLIKELY(((uint32_t)status | trouble_in(host, heap) | (uintptr_t)host->context.fault) != 0)) {
        latch_native_failure(host, status);
        report_wrong(host);
    }
}

/// The limits apply only while a script runs, so that neither the host's own work nor a native handler can fail by
/// them. `unmade` bytes count as in use meanwhile.
GES_LOCAL_INLINE void enter_script(ges_host *host, ges_heap *heap, uint32_t flags, int64_t unmade, int64_t work) {
    GES_ASSERT(!heap->metered);
    ges_heap_meter(heap, true, host->ceilings[flags & GES_DELIVERY_FROM_ENGINE], work);
    heap->room -= unmade;
    host->activity = GES_ACTIVITY_SCRIPT;
}

GES_LOCAL_INLINE void leave_script(ges_host *host, ges_heap *heap, int64_t unmade) {
    ges_heap_stop_meter(heap);
    heap->room += unmade;
    host->activity = GES_ACTIVITY_HOST;
}

GES_LOCAL_INLINE int64_t work_done(const ges_host *host, const ges_heap *heap) {
    return host->handler_work - heap->work_left - heap->work_reserve;
}

/// Settles the accounts of a script handler that has ended after `executed` instructions.
static GES_NOINLINE void end_script(ges_host *host, int64_t executed, int64_t unmade) {
    ges_heap *heap = host->heap;
    int64_t effort = executed + work_done(host, heap);
    ges_work_settle(heap);
    ges_work_reset(heap, host->handler_work, host->first_portion);
    charge_frame(host, ges_register_work(host->vm.registers_used));
    leave_script(host, heap, unmade);
    if (host->dispatch.delivery.cascade != NULL) {
        host->dispatch.delivery.cascade->length += effort / GES_CASCADE_EFFORT;
    }
    // The report names the handler's place, so the machine lets go of it only afterwards.
    if (GES_UNLIKELY(trouble_in(host, heap) != 0)) {
        report_wrong(host);
    }
    ges_vm_end(&host->vm);
}

/// The same for a handler that has not left the fast path. Most are too short to need all of that.
GES_LOCAL_INLINE void end_fast_script(ges_host *host, ges_heap *heap, int64_t executed, int64_t unmade) {
    GES_ASSERT(host->vm.registers_used <= GES_FREE_REGISTERS);
    // Overdrawn work would have taken the handler off the fast path.
    GES_ASSERT(!heap->overdrawn || ges_failed(heap));
    if (GES_UNLIKELY(heap->work_left != host->first_portion) || GES_UNLIKELY(executed >= GES_CASCADE_EFFORT) ||
        GES_UNLIKELY(trouble_in(host, heap) != 0)) {
        int64_t work = work_done(host, heap);
        if (executed + work >= GES_CASCADE_EFFORT || trouble_in(host, heap) != 0) {
            end_script(host, executed, unmade);
            return;
        }
        heap->work_epoch++;
        charge_frame(host, (uint64_t)work);
    }
    leave_script(host, heap, unmade);
    ges_vm_end_outermost(&host->vm);
}

/// Goes on with the script handler that has been entered, `executed` instructions into it. False if it pauses.
static GES_NOINLINE bool continue_script(ges_host *host, int64_t executed, int64_t unmade) {
    uint64_t more = 0;
    bool ended = ges_vm_go_on(&host->vm, &host->budget, &more);
    host->run.counters.executed += more;
    executed += (int64_t)more;
    if (ended) {
        end_script(host, executed, unmade);
        return true;
    }
    ges_work_settle(host->heap);
    host->dispatch.work_left = host->heap->work_left;
    host->dispatch.executed = executed;
    leave_script(host, host->heap, unmade);
    return false;
}

/// Runs a script handler that has its arguments, for a delivery with these flags. False if it pauses.
GES_LOCAL_INLINE bool run_script(ges_host *host, ges_heap *heap, const ges_script_handler *script, uint32_t flags,
                                 int64_t budget, int64_t unmade) {
    GES_ASSERT(host->random.depth == 0);
    int64_t executed;
    enter_script(host, heap, flags, unmade, host->first_portion);
    bool ended = ges_vm_begin(&host->vm, script, budget, &executed);
    host->budget -= executed;
    host->run.counters.executed += (uint64_t)executed;
    if (GES_UNLIKELY(!ended)) {
        return continue_script(host, executed, unmade);
    }
    end_fast_script(host, heap, executed, unmade);
    return true;
}

/// Puts the current message's arguments where its handler will find them. If nothing will read the message again, it
/// lets go of them, so that the handler owns them.
static GES_NOINLINE void pass_arguments(ges_host *host) {
    ges_dispatch *dispatch = &host->dispatch;
    ges_message *message = dispatch->delivery.message;
    ges_value *registers = host->vm.registers;
    ges_value whole = ges_of_message(message);
    if (message->is_plain == 1 || message->object.references != 1 || host->observer.dispatch_completed != NULL ||
        (dispatch->next != SIZE_MAX && ges_dispatch_peek(dispatch) != NULL) ||
        !ges_make_changeable(host->heap, &whole)) {
        for (size_t index = message->count; index-- != 0;) {
            registers[index] = ges_retain(ges_copy_of(&message->arguments[index]));
        }
        return;
    }
    message = dispatch->delivery.message = whole.as.object;
    for (size_t index = message->count; index-- != 0;) {
        registers[index] = ges_copy_of(&message->arguments[index]);
        if (ges_is_counted(registers[index])) {
            message->arguments[index] = GES_NOTHING;
        }
    }
    message->is_plain = ges_is_nothing(message->tags);
}

GES_LOCAL_INLINE bool is_small_and_plain(const ges_message *message) {
    return GES_LIKELY(message->is_plain == 1) && GES_LIKELY(message->count <= GES_SMALL_MESSAGE_ARGUMENTS);
}

/// Gives the current message to a recipient, which stays the running one. False if it pauses.
GES_LOCAL_INLINE bool run_recipient(ges_host *host, ges_heap *heap, const ges_recipient *recipient,
                                    const ges_message *message, bool may_be_by_name) {
    const ges_script_handler *script = recipient->script;
    if (GES_UNLIKELY(script == NULL)) {
        run_native(host, heap, recipient, message);
        return true;
    }
    if (may_be_by_name && GES_UNLIKELY(script->by_name)) {
        host->vm.registers[0] = ges_retain(ges_of_message(message));
    } else if (!may_be_by_name && GES_LIKELY(is_small_and_plain(message))) {
        (void)ges_copy_few(host->vm.registers, message->arguments, message->count);
    } else {
        pass_arguments(host);
    }
    return run_script(host, heap, script, host->dispatch.delivery.flags, host->budget, 0);
}

GES_LOCAL_INLINE void conclude_recipient(ges_host *host) {
    if (GES_UNLIKELY(host->is_watched)) {
        ges_host_observe_dispatch(host, host->dispatch.running, true);
    }
    host->dispatch.running = NULL;
    // The search for recipients stops the frame only now, so that every frame gets one further.
    charge_frame(host, 0);
}

GES_NOINLINE bool ges_host_deliver(ges_host *host) {
    ges_dispatch *dispatch = &host->dispatch;
    GES_ASSERT(dispatch->delivery.message != NULL);
    if (GES_UNLIKELY(dispatch->running != NULL)) {
        enter_script(host, host->heap, dispatch->delivery.flags, 0, dispatch->work_left);
        if (!continue_script(host, dispatch->executed, 0)) {
            return false;
        }
        conclude_recipient(host);
    }
    const ges_recipient *recipient;
    while ((recipient = ges_dispatch_peek(dispatch)) != NULL && GES_LIKELY(!host->stop)) {
        dispatch->next++;
        dispatch->running = recipient;
        if (GES_UNLIKELY(host->is_watched)) {
            ges_host_observe_dispatch(host, recipient, false);
        }
        if (!run_recipient(host, host->heap, recipient, dispatch->delivery.message, true)) {
            return false;
        }
        conclude_recipient(host);
    }
    charge_frame(host, 0);
    return recipient == NULL;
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

GES_LOCAL_INLINE void end_dispatch(ges_host *host, ges_heap *heap) {
    ges_delivery *delivery = &host->dispatch.delivery;
    ges_delivery_release(heap, delivery);
    delivery->message = NULL;
}

GES_COLD void ges_host_end_dispatch(ges_host *host) {
    if (host->dispatch.delivery.message != NULL) {
        end_dispatch(host, host->heap);
        host->dispatch.initializing = NULL;
    }
}

/// Delivers the current message from wherever it has got to, and ends its dispatch. False if it pauses.
GES_LOCAL_INLINE bool finish_dispatch(ges_host *host) {
    if (GES_UNLIKELY(host->dispatch.initializing != NULL)) {
        return ges_host_initialize_late(host);
    }
    if (!ges_host_deliver(host)) {
        return false;
    }
    end_dispatch(host, host->heap);
    return true;
}

/// Lines up the recipients of a message that has just become the current one, and goes on as finish_dispatch.
static GES_NOINLINE bool dispatch_to_lineup(ges_host *host) {
    const ges_delivery *delivery = &host->dispatch.delivery;
    ges_dispatch_line_up(&host->dispatch);
    if (!ges_is_nothing(delivery->message->tags)) {
        // The sender paid for its tags too, but perhaps many frames ago.
        host->heap->frame_work -= (int64_t)ges_filter_work(delivery->message, delivery->route->topic);
    }
    if (GES_UNLIKELY((delivery->flags & GES_DELIVERY_INITIALIZATION) != 0)) {
        ges_host_begin_initialization(host);
    } else if (GES_UNLIKELY((delivery->flags & GES_DELIVERY_ORPHAN) != 0) && delivery->route->topic == NULL) {
        ges_host_note_orphan(host);
        charge_frame(host, GES_REPORT_WORK);
    }
    return finish_dispatch(host);
}

/// Makes the first queued message the current one, delivers it and ends its dispatch. False if it pauses.
GES_LOCAL_INLINE bool dispatch_next(ges_host *host, ges_heap *heap) {
    ges_dispatch *dispatch = &host->dispatch;
    GES_ASSERT(dispatch->delivery.message == NULL && dispatch->running == NULL && dispatch->initializing == NULL);
    // The entry may just have been written, so wider copies, or reading from the copy, would have to wait.
    const ges_delivery *entry = ges_queue_take(&host->queue, heap);
    ges_message *message = entry->message;
    ges_route *route = entry->route;
    const ges_recipient *sole = route->sole;
    dispatch->delivery.message = message;
    dispatch->delivery.route = route;
    dispatch->delivery.cascade = entry->cascade;
    dispatch->delivery.owner = entry->owner;
    dispatch->delivery.flags = entry->flags;
    dispatch->delivery.stage = 0;
    if (GES_UNLIKELY(sole == NULL)) {
        sole = route->sole_without_tags;
        if (sole == NULL || !ges_is_nothing(message->tags)) {
            dispatch->delivery.id = entry->id;
            return dispatch_to_lineup(host);
        }
    }
    // If it pauses, ges_host_deliver takes over and finds nobody after it.
    dispatch->next = SIZE_MAX;
    dispatch->running = sole;
    if (!run_recipient(host, heap, sole, message, false)) {
        return false;
    }
    dispatch->running = NULL;
    end_dispatch(host, heap);
    return true;
}

GES_LOCAL_INLINE void count_processed(ges_host *host) {
    host->run.counters.processed++;
    if (GES_UNLIKELY(host->retiring != NULL)) {
        ges_host_retire(host);
    }
}

GES_LOCAL_INLINE bool has_due_message(ges_host *host) {
    if (GES_UNLIKELY(host->queue.timer_objects != 0)) {
        ges_host_promote(host);
    }
    return host->queue.count != 0;
}

/// Runs messages until something stops the pump, and gives the state for a pump without an error or limit.
GES_LOCAL_INLINE ges_run_state run_messages(ges_host *host, ges_heap *heap) {
    if (GES_UNLIKELY(host->dispatch.delivery.message != NULL)) {
        if (!finish_dispatch(host)) {
            return GES_RUN_PAUSED;
        }
        count_processed(host);
    }
    // A pump that has run out of messages is not paused, whatever else would have stopped it.
    if (GES_LIKELY(has_due_message(host))) {
        do {
            if (GES_UNLIKELY(host->stop)) {
                return GES_RUN_PAUSED;
            }
            if (GES_UNLIKELY(host->run.counters.processed == host->most_processed)) {
                ges_host_report_processed_limit(host);
                return GES_RUN_PAUSED;
            }
            if (!dispatch_next(host, heap)) {
                return GES_RUN_PAUSED;
            }
            count_processed(host);
        } while (has_due_message(host));
    }
    return GES_UNLIKELY(host->queue.aside_count != 0) ? GES_RUN_WAITING : GES_RUN_COMPLETED;
}

GES_LOCAL_INLINE bool is_misused(const ges_host *host, const ges_run_result *result) {
    return GES_UNLIKELY(host == NULL) || (GES_LIKELY(result != NULL) && GES_UNLIKELY(!GES_IS_WHOLE(result)));
}

GES_LOCAL_INLINE bool may_pump(const ges_host *host) {
    return host->activity == GES_ACTIVITY_NONE && host->ready;
}

GES_LOCAL_INLINE void begin_pump(ges_host *host, ges_heap *heap, int64_t budget, bool stop) {
    GES_ASSERT(may_pump(host) && !heap->metered);
    ges_computing_start(heap);
    memset(&host->run.counters, 0, sizeof host->run.counters);
    host->stop = stop;
    host->budget = budget;
}

/// The state of a pump with a problem outranks `state`. Only such a pump's outcome is cleared before the next.
static GES_NOINLINE ges_status give_outcome(const ges_host *host, ges_run_state state, ges_run_result *result) {
    ges_outcome_give(&host->run, result);
    if (result != NULL && result->state == GES_RUN_COMPLETED) {
        result->state = state;
    }
    return host->run.out_of_memory ? GES_ERROR_MEMORY : GES_OK;
}

GES_LOCAL_INLINE ges_status end_pump(ges_host *host, ges_heap *heap, ges_run_state state, ges_run_result *result) {
    host->activity = GES_ACTIVITY_NONE;
    ges_computing_stop(heap);
    if (GES_UNLIKELY(host->run.has_problem) || GES_UNLIKELY(result == NULL) ||
        GES_UNLIKELY(result->struct_size != sizeof *result)) {
        return give_outcome(host, state, result);
    }
    *result = ges_result_of(state, &host->run.counters);
    return GES_OK;
}

static GES_NOINLINE ges_status end_busy_pump(ges_host *host, ges_run_state state, ges_run_result *result) {
    if (GES_UNLIKELY(host->retiring != NULL)) {
        ges_host_retire(host);
    }
    return end_pump(host, host->heap, state, result);
}

/// The one copy of the loop. Its callers jump to it, so only here are machine registers saved.
static GES_NOINLINE ges_status finish_pump(ges_host *host, ges_run_result *result) {
    ges_heap *heap = host->heap;
    ges_run_state state = run_messages(host, heap);
    heap->frame_work = GES_UNLIMITED;
    if (GES_UNLIKELY(state != GES_RUN_COMPLETED)) {
        return end_busy_pump(host, state, result);
    }
    if (GES_LIKELY(host->idleness == GES_BUSY)) {
        ges_host_fall_idle(host);
    }
    return end_pump(host, heap, GES_RUN_COMPLETED, result);
}

/// The last pump's diagnostics were on loan to the engine until now.
static GES_COLD ges_status renew_and_finish_pump(ges_host *host, ges_run_result *result) {
    ges_host_renew_outcome(host);
    return finish_pump(host, result);
}

static GES_COLD ges_status refuse_pump(ges_status status, ges_run_result *result) {
    ges_outcome_give(&(ges_outcome){0}, result);
    return status;
}

GES_LOCAL_INLINE ges_status pump(ges_host *host, int64_t budget, bool stop, ges_run_result *result) {
    if (is_misused(host, result)) {
        return GES_ERROR_ARGUMENT;
    }
    if (GES_UNLIKELY(!may_pump(host) || budget <= 0)) {
        return refuse_pump(budget <= 0 ? GES_ERROR_ARGUMENT : GES_ERROR_STATE, result);
    }
    begin_pump(host, host->heap, budget, stop);
    host->activity = GES_ACTIVITY_HOST;
    if (budget < GES_UNLIMITED && budget < host->longest_paced_budget) {
        host->heap->frame_work = GES_WORK_PORTION + budget * host->limits.max_frame_work_per_opcode;
    }
    return GES_UNLIKELY(host->run.has_problem) ? renew_and_finish_pump(host, result) : finish_pump(host, result);
}

/// The script handler that a message would reach next and alone, if it can run without the message being made.
GES_LOCAL_INLINE const ges_recipient *direct_recipient(const ges_host *host, const ges_signature *signature,
                                                       const ges_value *arguments, size_t count) {
    // A host that is not ready is not idle either.
    bool is_next = host->activity == GES_ACTIVITY_NONE && GES_LIKELY(host->idleness != GES_BUSY) &&
                   GES_LIKELY(!host->run.has_problem);
    return GES_LIKELY(is_next && ges_host_expects(host, signature, arguments, count))
               ? ((const ges_route *)signature->route.as.object)->script
               : NULL;
}

static GES_NOINLINE ges_status send_and_pump(ges_host *host, const ges_signature *signature, const ges_value *arguments,
                                             size_t count, ges_run_result *result) {
    ges_status status = may_pump(host) ? ges_host_send(host, signature, arguments, count, NULL) : GES_ERROR_STATE;
    return status == GES_OK ? ges_host_run_to_completion(host, result) : refuse_pump(status, result);
}

/// Begins a pump with a handler that has its arguments. Without a budget it cannot pause, so it needs no current
/// message. The byte limit must strike where it would have with one, so `unmade` bytes stand for any that is missing.
GES_LOCAL_INLINE void run_directly(ges_host *host, ges_heap *heap, const ges_recipient *recipient, int64_t unmade) {
    begin_pump(host, heap, GES_UNLIMITED, false);
    ges_dispatch *dispatch = &host->dispatch;
    dispatch->running = recipient;
    dispatch->delivery.flags = GES_DELIVERY_FROM_ENGINE;
    dispatch->delivery.cascade = NULL;
    dispatch->delivery.owner = 0;
    (void)run_script(host, heap, recipient->script, GES_DELIVERY_FROM_ENGINE, INT64_MAX, unmade);
    ges_cascade_release(heap, dispatch->delivery.cascade);
    dispatch->running = NULL;
}

GES_LOCAL_INLINE ges_status finish_direct_pump(ges_host *host, ges_heap *heap, ges_run_result *result) {
    count_processed(host);
    if (GES_UNLIKELY(ges_queue_pending(&host->queue) != 0)) {
        return finish_pump(host, result);
    }
    ges_host_fall_idle(host);
    return end_pump(host, heap, GES_RUN_COMPLETED, result);
}

ges_status ges_host_call(ges_host *host, const ges_signature *signature, const ges_value *arguments, size_t count,
                         ges_run_result *result) {
    if (is_misused(host, result)) {
        return GES_ERROR_ARGUMENT;
    }
    const ges_recipient *recipient = direct_recipient(host, signature, arguments, count);
    if (GES_UNLIKELY(recipient == NULL)) {
        return send_and_pump(host, signature, arguments, count, result);
    }
    ges_heap *heap = host->heap;
    // The handler owns its arguments, as the last recipient of a message does, so it does the same work.
    if (GES_UNLIKELY(!ges_copy_few(host->vm.registers, arguments, count)) &&
        !ges_adopt_all(heap, arguments, count, host->vm.registers)) {
        return refuse_pump(ges_heap_status(heap, NULL), result);
    }
    host->idleness = GES_BUSY;
    run_directly(host, heap, recipient, (int64_t)(sizeof(ges_message) + count * sizeof(ges_value)));
    return finish_direct_pump(host, heap, result);
}

/// Whether all of a host's work is one of the engine's events, which ges_host_call would have run directly.
GES_LOCAL_INLINE bool has_lone_event(const ges_host *host) {
    const ges_delivery *entry = host->queue.first;
    return GES_LIKELY(host->queue.count == 1) && GES_LIKELY(may_pump(host)) && GES_LIKELY(!host->run.has_problem) &&
           GES_LIKELY(entry->flags == GES_DELIVERY_FROM_ENGINE) &&
           GES_LIKELY((host->queue.timer_objects | (uintptr_t)host->dispatch.delivery.message |
                       (uintptr_t)entry->cascade | entry->owner) == 0) &&
           GES_LIKELY(entry->route->script != NULL) && GES_LIKELY(is_small_and_plain(entry->message));
}

static GES_NOINLINE ges_status pump_all(ges_host *host, ges_run_result *result) {
    return pump(host, GES_UNLIMITED, false, result);
}

ges_status ges_host_run_to_completion(ges_host *host, ges_run_result *result) {
    if (is_misused(host, result) || !has_lone_event(host)) {
        return pump_all(host, result);
    }
    ges_heap *heap = host->heap;
    const ges_delivery *entry = ges_queue_take(&host->queue, heap);
    ges_message *message = entry->message;
    ges_route *route = entry->route;
    const ges_recipient *recipient = route->script;
    (void)ges_copy_few(host->vm.registers, message->arguments, message->count);
    run_directly(host, heap, recipient, 0);
    ges_route_release(heap, route);
    ges_message_drop(heap, message);
    return finish_direct_pump(host, heap, result);
}

ges_status ges_host_execute_frame(ges_host *host, int64_t opcode_budget, ges_run_result *result) {
    return pump(host, opcode_budget < GES_UNLIMITED ? opcode_budget : GES_UNLIMITED, false, result);
}

ges_status ges_host_finish_handler(ges_host *host, ges_run_result *result) {
    return pump(host, GES_UNLIMITED, true, result);
}

void ges_host_request_pause(ges_host *host) {
    if (host != NULL) {
        host->stop = true;
    }
}
