// Every way into the queue: from the engine, from a callback's context and from a script.
#include "host/host.h"

#include "value/external.h"
#include "value/intern.h"

typedef enum admission {
    ADMITTED,
    UNWANTED, ///< Nothing handles it.
    FULL,
    FAILED ///< The failure is latched.
} admission;

static const char QUEUE_LIMIT[] = "MaxQueuedMessagesPerRun";

static bool is_resolved(const ges_host *host, const ges_signature *signature) {
    return (signature->route.header & ~(uint64_t)GES_STAMP_PICKY) == host->router.stamp;
}

/// Pays for matching a message's tags, now and again when it is delivered.
static bool charge_filtering(ges_heap *heap, const ges_message *message, uint64_t filter_size) {
    if (filter_size == 0 || ges_is_nothing(message->tags) || !heap->metered) {
        return true;
    }
    const ges_list *tags = ges_list_of(message->tags);
    uint64_t work = 0;
    for (uint32_t index = 0; index < tags->count; index++) {
        work += 1 + ges_string_of(tags->items[index])->length / 16;
    }
    return ges_charge(heap, (work | filter_size) <= UINT32_MAX ? work * filter_size : GES_UNLIMITED);
}

/// Fills in the routes that a message would capture, without retaining anything.
static admission address(ges_host *host, ges_message *message, ges_delivery *delivery) {
    ges_signature *signature = ges_signature_of(message);
    const ges_audience *audience =
        is_resolved(host, signature) ? signature->route.as.object : ges_router_resolve(host, signature);
    ges_route *nobody = host->router.nobody;
    if (audience == NULL || !charge_filtering(host->heap, message,
                                              audience->exact->filter_size + audience->named->filter_size +
                                                  audience->fallback->filter_size)) {
        return FAILED;
    }
    *delivery = (ges_delivery){message, {audience->exact, audience->named}, 0, 0};
    if (ges_delivery_is_wanted(delivery)) {
        return ADMITTED;
    }
    bool falls_back = ges_route_accepts(audience->fallback, message);
    *delivery = (ges_delivery){message, {nobody, falls_back ? audience->fallback : nobody}, 0, 0};
    return falls_back ? ADMITTED : UNWANTED;
}

static bool has_bytes(ges_heap *heap, int64_t room, int64_t bytes) {
    if (room < bytes) {
        ges_fail_bytes(heap);
    }
    return room >= bytes;
}

static GES_NOINLINE admission enqueue_slowly(ges_host *host, ges_message *message, uint32_t flags, uint32_t stage) {
    ges_delivery found;
    admission answer = address(host, message, &found);
    if (answer != ADMITTED) {
        return answer;
    }
    if (ges_queue_pending(&host->queue) >= host->most_pending) {
        return FULL;
    }
    if (!has_bytes(host->heap, host->heap->room, GES_DELIVERY_BYTES) || !ges_queue_reserve(&host->queue, host->heap)) {
        return FAILED;
    }
    ges_delivery_capture(ges_queue_append(&host->queue, host->heap), message, found.routes[0], found.routes[1], flags,
                         stage);
    size_t places = host->queue.capacity < host->most_pending ? host->queue.capacity : host->most_pending;
    host->queue.sure_places = host->ready ? places - host->queue.timer_count : 0;
    host->idle_since = GES_NOT_IDLE;
    return ADMITTED;
}

GES_LOCAL_INLINE bool has_sure_place(const ges_host *host) {
    return host->queue.count < host->queue.sure_places;
}

/// Takes over a reference to a message without tags that the host hears, and for which there is a place and room.
GES_LOCAL_INLINE void append(ges_host *host, ges_heap *heap, ges_message *message, const ges_signature *signature,
                             uint32_t flags, uint32_t stage) {
    const ges_audience *audience = signature->route.as.object;
    ges_route *exact = audience->exact;
    ges_route *named = audience->named;
    ges_delivery *last = ges_queue_append(&host->queue, heap);
    *last = (ges_delivery){message, {exact, named}, flags, stage};
    (void)ges_route_retain(exact);
    (void)ges_route_retain(named);
}

/// Queues a message without tags and takes over a reference to it, if it is wanted and there is room to spare.
/// Otherwise it does nothing and returns false.
GES_LOCAL_INLINE bool enqueue_quickly(ges_host *host, ges_message *message, uint32_t flags, uint32_t stage) {
    const ges_signature *signature = ges_signature_of(message);
    if (GES_UNLIKELY(!ges_host_hears(host, signature) || !has_sure_place(host) ||
                     host->heap->room < GES_DELIVERY_BYTES)) {
        return false;
    }
    append(host, host->heap, message, signature, flags, stage);
    return true;
}

/// Queues a borrowed local message.
static admission enqueue(ges_host *host, ges_message *message, uint32_t flags, uint32_t stage) {
    if (!ges_is_nothing(message->tags) || !enqueue_quickly(host, message, flags, stage)) {
        return enqueue_slowly(host, message, flags, stage);
    }
    message->object.references++;
    host->idle_since = GES_NOT_IDLE;
    return ADMITTED;
}

// From a handler.

/// Reports a full queue, and latches it if it ends the handler.
static GES_COLD void overflow(ges_host *host, bool stops) {
    int32_t limit = host->limits.max_queued_messages_per_run;
    if (ges_failed(host->heap)) {
        return;
    }
    ges_host_announce_limit(host, QUEUE_LIMIT, limit);
    if (stops) {
        ges_fail_limit(host->heap, QUEUE_LIMIT, limit);
        host->limit_announced = true;
    }
}

/// The local half of `emit` and `publish`. FAILED means that the send has not happened at all.
GES_LOCAL_INLINE admission admit(ges_host *host, ges_message *message, bool has_result) {
    admission answer = GES_LIKELY(!host->random.gated) ? enqueue(host, message, 0, host->stage) : UNWANTED;
    if (GES_UNLIKELY(answer == FULL)) {
        overflow(host, has_result || host->stage != 0);
        return has_result ? FAILED : FULL;
    }
    return answer;
}

GES_LOCAL_INLINE void observe_emit(ges_host *host, const ges_message *message, bool accepted) {
    host->run.counters.emitted++;
    if (GES_UNLIKELY(host->observer.message_emitted != NULL)) {
        ges_activity outer = ges_host_enter(host, GES_ACTIVITY_SEALED);
        host->observer.message_emitted(host->observer.user, message, accepted);
        host->activity = outer;
    }
}

GES_LOCAL_INLINE admission emit(ges_host *host, ges_message *message, bool has_result) {
    admission answer = admit(host, message, has_result);
    if (GES_LIKELY(answer != FAILED)) {
        observe_emit(host, message, answer == ADMITTED);
    }
    return answer;
}

static void observe_publish(ges_host *host, const ges_message *message, const ges_publish_result *result) {
    if (host->observer.message_published != NULL) {
        ges_activity outer = ges_host_enter(host, GES_ACTIVITY_SEALED);
        host->observer.message_published(host->observer.user, message, result);
        host->activity = outer;
    }
}

ges_publish_result ges_host_release_publication(ges_host *host, const ges_message *message, bool local_accepted) {
    ges_publish_result result = {.struct_size = sizeof result, .local_accepted = local_accepted};
    if (host->sink.publish != NULL) {
        bool accepted = true;
        ges_activity outer = ges_host_enter(host, GES_ACTIVITY_HOST);
        ges_status status = host->sink.publish(host->sink.user, message, &accepted);
        host->activity = outer;
        if (status != GES_OK) {
            ges_host_announce_error(host, GES_CODE_RUNTIME_PUBLISH_SINK_FAILURE, "The publish sink failed.");
        }
        result.outbound_attempted = true;
        result.outbound_accepted = status == GES_OK && accepted;
    }
    result.any_accepted = local_accepted || result.outbound_accepted;
    observe_publish(host, message, &result);
    return result;
}

static void stage_publication(ges_host *host, ges_message *message, ges_publish_result *result) {
    ges_delivery staged;
    ges_delivery_capture(&staged, message, host->router.nobody, host->router.nobody,
                         result->local_accepted ? GES_DELIVERY_TAKEN : 0, host->stage);
    ges_queue_stage_publication(&host->queue, host->heap, &staged);
    result->outbound_deferred = host->sink.publish != NULL;
    result->any_accepted = result->local_accepted || result->outbound_deferred;
}

static bool publish(ges_host *host, ges_message *message, bool has_result, ges_publish_result *result) {
    ges_heap *heap = host->heap;
    *result = (ges_publish_result)GES_INIT(ges_publish_result);
    if (host->stage != 0 &&
        !(has_bytes(heap, heap->room, 2 * GES_DELIVERY_BYTES) && ges_queue_reserve_publication(&host->queue, heap))) {
        return false;
    }
    admission answer = admit(host, message, has_result);
    if (answer == FAILED) {
        return false;
    }
    host->run.counters.published++;
    result->local_accepted = answer == ADMITTED;
    if (host->random.gated) {
        observe_publish(host, message, result);
    } else if (host->stage != 0) {
        stage_publication(host, message, result);
    } else {
        *result = ges_host_release_publication(host, message, result->local_accepted);
    }
    return true;
}

static bool schedule(ges_host *host, ges_message *message, bool publishes, int64_t delay) {
    ges_heap *heap = host->heap;
    ges_delivery found;
    int64_t deadline;
    if (!ges_add_exact(ges_host_now(host), delay, &deadline)) {
        return false;
    }
    admission answer = address(host, message, &found);
    if (answer == FAILED) {
        return false;
    }
    if (answer == ADMITTED || publishes) {
        if (ges_queue_pending(&host->queue) >= host->most_pending) {
            overflow(host, true);
            return false;
        }
        if (!has_bytes(heap, host->timer_ceiling - ges_heap_used(heap), GES_TIMER_BYTES + GES_DELIVERY_BYTES) ||
            !ges_queue_reserve_timer(&host->queue, heap)) {
            return false;
        }
        ges_delivery_capture(&found, message, found.routes[0], found.routes[1], publishes ? GES_DELIVERY_PUBLISH : 0,
                             host->stage);
        ges_queue_schedule(&host->queue, heap, &found, deadline);
    }
    if (!publishes) {
        observe_emit(host, message, answer == ADMITTED);
    }
    return true;
}

static GES_NOINLINE bool send_unusually(ges_host *host, ges_message *message, unsigned how, int64_t delay) {
    ges_publish_result result;
    return (how & GES_SEND_DELAYED) != 0 ? schedule(host, message, (how & GES_SEND_PUBLISH) != 0, delay)
                                         : publish(host, message, (how & GES_SEND_RESULT) != 0, &result);
}

GES_NOINLINE bool ges_host_script_send(ges_vm *vm, ges_message *message, unsigned how, int64_t delay) {
    ges_host *host = (ges_host *)vm;
    bool accepted = (how & (GES_SEND_PUBLISH | GES_SEND_DELAYED)) == 0 ? emit(host, message, how != 0) != FAILED
                                                                       : send_unusually(host, message, how, delay);
    ges_release(host->heap, ges_of_message(message));
    return accepted;
}

bool ges_host_script_emit(ges_vm *vm, ges_message *message) {
    ges_host *host = (ges_host *)vm;
    // A closed random gate has already stopped the script.
    if (GES_UNLIKELY(!enqueue_quickly(host, message, 0, host->stage))) {
        return ges_host_script_emit_in_full(vm, message);
    }
    host->run.counters.emitted++;
    return true;
}

GES_NOINLINE bool ges_host_script_emit_in_full(ges_vm *vm, ges_message *message) {
    (void)ges_host_script_send(vm, message, 0, 0);
    return !ges_failed(vm->env.heap);
}

// From the engine.

/// An owned local copy of a message of any heap. NULL after a latched failure.
static ges_message *localize(ges_heap *heap, const ges_message *message) {
    return ges_copy_into(heap, ges_of_message(message)).as.object;
}

/// Fills a new message with local copies of arguments. If that fails, it releases the message and returns NULL.
static ges_message *adopt_arguments(ges_heap *heap, ges_message *message, const ges_value *arguments) {
    message->count = ges_signature_of(message)->count;
    message->is_plain = ges_copy_plain(message->arguments, arguments, message->count);
    if (message->is_plain || ges_adopt_all(heap, arguments, message->count, message->arguments)) {
        return message;
    }
    ges_release(heap, ges_of_message(message));
    return NULL;
}

static GES_NOINLINE ges_message *new_message_of_unknown(ges_heap *heap, const ges_signature *signature) {
    ges_value local = ges_copy_into(heap, ges_signature_value(signature));
    ges_message *message = !ges_is_nothing(local) ? ges_message_new(heap, local.as.object) : NULL;
    ges_release(heap, local);
    return message;
}

/// An owned local message from a signature and arguments of any heaps. NULL after a latched failure.
static ges_message *compose(ges_heap *heap, const ges_signature *signature, const ges_value *arguments) {
    ges_value handler = {GES_FORM_HANDLER, {.object = (void *)signature}};
    bool is_local = ges_is_in_heap(&signature->object, heap);
    ges_signature *local = GES_LIKELY(is_local) ? handler.as.object : ges_intern_find(heap, handler);
    ges_message *message = local != NULL ? ges_message_new(heap, local) : new_message_of_unknown(heap, signature);
    return GES_LIKELY(message != NULL) ? adopt_arguments(heap, message, arguments) : NULL;
}

GES_LOCAL_INLINE ges_status check_arguments(const ges_signature *signature, const ges_value *arguments, size_t count) {
    if (GES_UNLIKELY(signature == NULL || count != signature->count || (arguments == NULL && count != 0))) {
        return GES_ERROR_ARGUMENT;
    }
    return signature->repeats.as.integer != 0 ? GES_ERROR_DUPLICATE : GES_OK;
}

/// Ends a public send of an owned message, which is NULL if making it failed.
GES_LOCAL_INLINE ges_status conclude(ges_host *host, ges_message *message, admission answer, bool *accepted) {
    ges_status status = GES_LIKELY(answer != FAILED) ? GES_OK : ges_heap_status(host->heap, NULL);
    if (message != NULL) {
        ges_release(host->heap, ges_of_message(message));
    }
    if (accepted != NULL) {
        *accepted = answer == ADMITTED;
    }
    return status;
}

GES_LOCAL_INLINE ges_status refuse(ges_status status, bool *accepted) {
    if (accepted != NULL) {
        *accepted = false;
    }
    return status;
}

GES_LOCAL_INLINE ges_status check_receiver(const ges_host *host, ges_status of_message) {
    if (host == NULL || of_message != GES_OK) {
        return host == NULL ? GES_ERROR_ARGUMENT : of_message;
    }
    return host->activity == GES_ACTIVITY_SEALED ? GES_ERROR_STATE : GES_OK;
}

static GES_NOINLINE ges_status receive_slowly(ges_host *host, ges_message *message, bool *accepted) {
    uint32_t flags = host->activity == GES_ACTIVITY_NONE ? GES_DELIVERY_FROM_ENGINE : 0;
    admission answer = message != NULL ? enqueue(host, message, flags, 0) : FAILED;
    if (GES_UNLIKELY(answer == FULL)) {
        overflow(host, false);
    }
    return conclude(host, message, answer, accepted);
}

GES_LOCAL_INLINE ges_status accept(ges_host *host, bool *accepted) {
    host->idle_since = GES_NOT_IDLE;
    if (accepted != NULL) {
        *accepted = true;
    }
    return GES_OK;
}

static ges_status receive(ges_host *host, ges_message *message, bool *accepted) {
    if (GES_UNLIKELY(message == NULL || host->activity != GES_ACTIVITY_NONE || !ges_is_nothing(message->tags) ||
                     !enqueue_quickly(host, message, GES_DELIVERY_FROM_ENGINE, 0))) {
        return receive_slowly(host, message, accepted);
    }
    return accept(host, accepted);
}

ges_status ges_host_receive(ges_host *host, const ges_message *message, bool *accepted) {
    ges_status status = check_receiver(host, message != NULL ? GES_OK : GES_ERROR_ARGUMENT);
    return status == GES_OK && host->ready ? receive(host, localize(host->heap, message), accepted)
                                           : refuse(status, accepted);
}

static GES_NOINLINE ges_status send_in_full(ges_host *host, const ges_signature *signature, const ges_value *arguments,
                                            size_t count, bool *accepted) {
    ges_status status = check_receiver(host, check_arguments(signature, arguments, count));
    return GES_LIKELY(status == GES_OK && host->ready)
               ? receive(host, compose(host->heap, signature, arguments), accepted)
               : refuse(status, accepted);
}

static GES_NOINLINE ges_status adopt_and_receive(ges_host *host, ges_message *message, const ges_value *arguments,
                                                 bool *accepted) {
    return receive(host, adopt_arguments(host->heap, message, arguments), accepted);
}

// The usual send calls nothing, and so saves no machine registers.
ges_status ges_host_send(ges_host *host, const ges_signature *signature, const ges_value *arguments, size_t count,
                         bool *accepted) {
    if (GES_UNLIKELY(host == NULL || host->activity != GES_ACTIVITY_NONE || !has_sure_place(host) ||
                     !ges_host_expects(host, signature, arguments, count))) {
        return send_in_full(host, signature, arguments, count, accepted);
    }
    ges_heap *heap = host->heap;
    ges_message *message =
        ges_granules_reuse(heap, sizeof *message / 16 + count, GES_CONTAINER_FLAGS(GES_MESSAGE_FIELDS));
    if (GES_UNLIKELY(message == NULL)) {
        return send_in_full(host, signature, arguments, count, accepted);
    }
    ges_message_sign(message, (ges_signature *)signature);
    message->count = (uint32_t)count;
    message->is_plain = true;
    if (GES_UNLIKELY(!ges_copy_plain(message->arguments, arguments, count) || heap->room < GES_DELIVERY_BYTES)) {
        return adopt_and_receive(host, message, arguments, accepted);
    }
    append(host, heap, message, ges_signature_of(message), GES_DELIVERY_FROM_ENGINE, 0);
    return accept(host, accepted);
}

// From a callback's context.

static ges_status check_context(const ges_context *context, ges_status of_arguments) {
    if (context == NULL || of_arguments != GES_OK) {
        return context == NULL ? GES_ERROR_ARGUMENT : of_arguments;
    }
    ges_activity activity = context->host->activity;
    return activity == GES_ACTIVITY_NATIVE || activity == GES_ACTIVITY_SCRIPT ? GES_OK : GES_ERROR_STATE;
}

/// A send behind the random gate is observed as rejected, so the gate's limit waits to be latched again at the
/// boundary.
static ges_heap *heap_to_send_in(const ges_host *host) {
    if (host->random.gated && host->heap->failure.kind == GES_FAILURE_LIMIT) {
        ges_heap_clear_failure(host->heap);
    }
    return host->heap;
}

static ges_status emit_owned(ges_host *host, ges_message *message, bool *accepted) {
    return conclude(host, message, message != NULL ? emit(host, message, false) : FAILED, accepted);
}

ges_status ges_context_emit(ges_context *context, const ges_message *message, bool *accepted) {
    ges_status status = check_context(context, message != NULL ? GES_OK : GES_ERROR_ARGUMENT);
    return status == GES_OK ? emit_owned(context->host, localize(heap_to_send_in(context->host), message), accepted)
                            : refuse(status, accepted);
}

ges_status ges_context_send(ges_context *context, const ges_signature *signature, const ges_value *arguments,
                            size_t count, bool *accepted) {
    ges_status status = check_context(context, check_arguments(signature, arguments, count));
    return status == GES_OK
               ? emit_owned(context->host, compose(heap_to_send_in(context->host), signature, arguments), accepted)
               : refuse(status, accepted);
}

ges_status ges_context_publish(ges_context *context, const ges_message *message, ges_publish_result *result) {
    if (!GES_IS_ABSENT_OR_WHOLE(result)) {
        return GES_ERROR_ARGUMENT;
    }
    ges_publish_result ours = GES_INIT(ges_publish_result);
    ges_status status = check_context(context, message != NULL ? GES_OK : GES_ERROR_ARGUMENT);
    if (status == GES_OK) {
        ges_host *host = context->host;
        ges_message *local = localize(heap_to_send_in(host), message);
        status = conclude(host, local, local != NULL && publish(host, local, false, &ours) ? ADMITTED : FAILED, NULL);
    }
    if (result != NULL) {
        GES_FILL(result, ours);
    }
    return status;
}

ges_status ges_context_fail_with(ges_context *context, const ges_fault *fault) {
    ges_diagnostic *declared = NULL;
    ges_status status = check_context(context, GES_IS_WHOLE(fault) ? GES_OK : GES_ERROR_ARGUMENT);
    status = status == GES_OK ? ges_fault_to_diagnostic(&context->host->allocator, fault, &declared) : status;
    if (declared != NULL && context->host->activity == GES_ACTIVITY_NATIVE) {
        ges_diagnostic_release(context->fault);
        context->fault = declared;
    } else if (declared != NULL) {
        ges_fail_with(context->host->heap, declared);
        ges_diagnostic_release(declared);
    }
    return status;
}

ges_status ges_context_fail(ges_context *context, const char *code, const char *message) {
    return ges_context_fail_with(context,
                                 &(ges_fault){.struct_size = sizeof(ges_fault), .code = code, .message = message});
}

ges_random *ges_context_random(ges_context *context) {
    return check_context(context, GES_OK) == GES_OK ? &context->host->random : NULL;
}

ges_host *ges_context_host(ges_context *context) {
    return context != NULL ? context->host : NULL;
}
