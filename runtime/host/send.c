// `emit` and `publish`, for scripts and for callbacks: what the observer and the sink hear, and what the sender is
// told.
#include "host/enqueue.h"

/// The local half of a send. GES_FAILED means that the send has not happened at all.
GES_LOCAL_INLINE ges_admission admit(ges_host *host, ges_message *message, unsigned how, int64_t deadline) {
    bool is_delayed = deadline != GES_AT_ONCE;
    uint32_t flags = (how & GES_ORIGIN_BITS) | (is_delayed && (how & GES_SEND_PUBLISH) != 0 ? GES_DELIVERY_PUBLISH : 0);
    if (GES_UNLIKELY(ges_random_is_gated(&host->random))) {
        return GES_UNWANTED;
    }
    ges_admission answer = ges_host_enqueue(host, message, (ges_posting){flags, host->stage, !is_delayed, deadline});
    if (GES_LIKELY(answer == GES_ADMITTED)) {
        message->object.references++;
    } else if (answer == GES_FULL || answer == GES_ENDLESS) {
        bool is_void = answer == GES_ENDLESS || (how & GES_SEND_RESULT) != 0;
        ges_host_report_refusal(host, answer, (is_void && host->heap->metered) || host->stage != 0);
        return is_void ? GES_FAILED : answer;
    }
    return answer;
}

ges_publish_result ges_host_release_publication(ges_host *host, const ges_message *message, bool local_accepted,
                                                uint64_t id) {
    ges_publish_result result = {.struct_size = sizeof result, .local_accepted = local_accepted};
    if (host->sink.publish != NULL) {
        bool accepted = true;
        ges_activity outer = ges_host_enter(host, GES_ACTIVITY_HOST);
        ges_status status;
        GES_CALL_ENGINE(host->heap, status = host->sink.publish(host->sink.user, message, &accepted));
        host->activity = outer;
        if (status != GES_OK) {
            ges_host_note_error(host, GES_CODE_RUNTIME_PUBLISH_SINK_FAILURE, "The publish sink failed.");
        }
        result.outbound_attempted = true;
        result.outbound_accepted = status == GES_OK && accepted;
    }
    result.any_accepted = local_accepted || result.outbound_accepted;
    ges_host_observe_publish(host, message, &result, id);
    return result;
}

static void stage_publication(ges_host *host, ges_message *message, ges_publish_result *result, uint64_t id) {
    ges_delivery staged = ges_delivery_capture(message, host->router.nobody,
                                               result->local_accepted ? GES_DELIVERY_TAKEN : 0, host->stage);
    staged.id = id;
    ges_queue_stage_publication(&host->queue, host->heap, &staged);
    result->outbound_deferred = host->sink.publish != NULL;
    result->any_accepted = result->local_accepted || result->outbound_deferred;
}

static bool can_stage_publication(ges_host *host) {
    if (ges_heap_lacks(host->heap, GES_PLACE_BYTES + GES_DELIVERY_BYTES)) {
        ges_fail_bytes(host->heap);
        return false;
    }
    return ges_queue_reserve_publication(&host->queue, host->heap);
}

bool ges_host_post(ges_host *host, ges_message *message, unsigned how, int64_t deadline, ges_publish_result *result) {
    bool publishes = (how & GES_SEND_PUBLISH) != 0;
    bool publishes_now = publishes && deadline == GES_AT_ONCE;
    *result = (ges_publish_result)GES_INIT(ges_publish_result);
    if (publishes_now && host->stage != 0 && !can_stage_publication(host)) {
        return false;
    }
    ges_admission answer = admit(host, message, how, deadline);
    if (answer == GES_FAILED) {
        return false;
    }
    result->local_accepted = answer == GES_ADMITTED;
    ++*(publishes ? &host->run.counters.published : &host->run.counters.emitted);
    uint64_t id = result->local_accepted ? host->sends : 0;
    if (!publishes && host->is_watched) {
        ges_host_observe_emit(host, message, result->local_accepted, id);
    } else if (publishes_now && ges_random_is_gated(&host->random)) {
        ges_host_observe_publish(host, message, result, 0);
    } else if (publishes_now) {
        id = result->local_accepted ? id : ges_host_number_send(host);
        if (host->stage != 0) {
            stage_publication(host, message, result, id);
        } else {
            *result = ges_host_release_publication(host, message, result->local_accepted, id);
        }
    }
    return true;
}

bool ges_host_script_send(ges_vm *vm, ges_message *message, unsigned how, int64_t delay) {
    ges_host *host = (ges_host *)vm;
    ges_publish_result result;
    int64_t deadline = GES_AT_ONCE;
    bool is_sent = (delay == 0 || ges_host_find_deadline(host, delay, &deadline)) &&
                   ges_host_post(host, message, how, deadline, &result);
    ges_release(host->heap, ges_of_message(message));
    return is_sent;
}

// A closed random gate has already stopped the script. A refusal changes nothing, so the general send can repeat it.
GES_LOCAL_INLINE bool conclude_emit(ges_host *host, ges_message *message, uint32_t origin, ges_admission answer) {
    if (GES_UNLIKELY(answer != GES_ADMITTED)) {
        return ges_host_script_emit_in_full(&host->vm, message, origin);
    }
    host->run.counters.emitted++;
    return true;
}

static GES_NOINLINE bool enqueue_emit(ges_host *host, ges_message *message, uint32_t origin) {
    return conclude_emit(host, message, origin,
                         ges_host_enqueue(host, message, (ges_posting){origin, host->stage, true, GES_AT_ONCE}));
}

// The machine's `emit` has no tags. The usual one calls nothing, and so saves no machine registers.
bool ges_host_script_emit(ges_vm *vm, ges_message *message, uint32_t origin) {
    ges_host *host = (ges_host *)vm;
    const ges_signature *signature = ges_signature_of(message);
    ges_cascade **cascade = &host->dispatch.delivery.cascade;
    if (GES_UNLIKELY(!ges_host_hears(host, signature) || !ges_host_has_sure_place(host)) ||
        (*cascade == NULL && GES_UNLIKELY((*cascade = ges_cascade_of(ges_granules_reuse(host->heap, 1, 0))) == NULL))) {
        return enqueue_emit(host, message, origin);
    }
    ges_posting how = {origin, host->stage, true, GES_AT_ONCE};
    return conclude_emit(host, message, origin, ges_host_append(host, message, signature->route.as.object, how));
}

GES_NOINLINE bool ges_host_script_emit_in_full(ges_vm *vm, ges_message *message, uint32_t origin) {
    (void)ges_host_script_send(vm, message, origin, 0);
    return !ges_failed(vm->env.heap);
}
