// What the engine sends: making a local message of it, and queueing that within the byte limit.
#include "host/enqueue.h"

#include "value/intern.h"

ges_message *ges_host_localize(ges_heap *heap, const ges_message *message) {
    return ges_copy_into(heap, ges_of_message(message)).as.object;
}

static GES_NOINLINE ges_message *new_message_of_foreign(ges_heap *heap, const ges_signature *signature) {
    ges_signature *known = ges_intern_find(heap, ges_signature_value(signature));
    if (known != NULL) {
        return ges_message_new(heap, known);
    }
    ges_value local = ges_copy_into(heap, ges_signature_value(signature));
    ges_message *message = !ges_is_nothing(local) ? ges_message_new(heap, local.as.object) : NULL;
    ges_release(heap, local);
    return message;
}

GES_LOCAL_INLINE ges_message *compose(ges_heap *heap, const ges_signature *signature, const ges_value *arguments) {
    ges_message *message = GES_LIKELY(ges_is_in_heap(&signature->object, heap))
                               ? ges_message_with_room(heap, (ges_signature *)signature, signature->count)
                               : new_message_of_foreign(heap, signature);
    if (GES_UNLIKELY(message == NULL)) {
        return NULL;
    }
    message->count = signature->count;
    message->is_plain = ges_copy_plain(message->arguments, arguments, signature->count);
    if (GES_LIKELY(message->is_plain) || ges_adopt_all(heap, arguments, message->count, message->arguments)) {
        return message;
    }
    ges_release(heap, ges_of_message(message));
    return NULL;
}

ges_message *ges_host_compose(ges_heap *heap, const ges_signature *signature, const ges_value *arguments) {
    return compose(heap, signature, arguments);
}

static GES_COLD ges_status refuse(ges_status status, bool *accepted) {
    GES_CLEAR(accepted);
    return status;
}

GES_LOCAL_INLINE ges_status accept(ges_host *host, bool *accepted) {
    host->idleness = GES_BUSY;
    if (GES_UNLIKELY(accepted != NULL)) {
        *accepted = true;
    }
    return GES_OK;
}

/// Ends a send that was not admitted. The message is NULL if making it failed.
static GES_NOINLINE ges_status turn_away(ges_host *host, ges_message *message, ges_admission answer, bool *accepted) {
    ges_host_report_refusal(host, answer, false);
    ges_status status = answer == GES_FAILED ? ges_heap_status(host->heap, NULL) : GES_OK;
    if (message != NULL) {
        ges_release(host->heap, ges_of_message(message));
    }
    return refuse(answer == GES_ENDLESS ? GES_ERROR_LIMIT : status, accepted);
}

/// Queues an owned local message, or NULL if none was made, unless that leaves more than `ceiling` bytes in use.
static GES_NOINLINE ges_status receive(ges_host *host, ges_message *message, uint32_t flags, bool cascades,
                                       int64_t ceiling, bool *accepted) {
    ges_admission answer = GES_LIKELY(message != NULL && ges_heap_used(host->heap) <= ceiling)
                               ? ges_host_enqueue(host, message, (ges_posting){flags, 0, cascades, GES_AT_ONCE})
                           : ges_failed(host->heap) ? GES_FAILED
                                                    : GES_CROWDED;
    if (GES_UNLIKELY(answer != GES_ADMITTED)) {
        return turn_away(host, message, answer, accepted);
    }
    return accept(host, accepted);
}

/// The heap of another host that a message or signature lives in, or NULL.
static ges_heap *other_heap(const ges_host *host, const ges_object *object) {
    ges_heap *heap = ges_heap_of(object);
    return heap != host->heap ? heap : NULL;
}

/// Receives `message`, or else a signature with its arguments, from any heap and from any callback.
///
/// What lives in another host's heap was passed on by that host's sink or handler, so a script there chose it. It may
/// fill only a part of this host, and the handler that published it pays for the copy.
static GES_NOINLINE ges_status receive_any(ges_host *host, const ges_message *message, const ges_signature *signature,
                                           const ges_value *arguments, bool *accepted) {
    if (host->activity == GES_ACTIVITY_SEALED || !host->ready) {
        return refuse(host->activity == GES_ACTIVITY_SEALED ? GES_ERROR_STATE : GES_OK, accepted);
    }
    ges_heap *heap = host->heap;
    ges_heap *source = other_heap(host, message != NULL ? &message->object : &signature->object);
    for (size_t index = 0; source == NULL && message == NULL && index < signature->count; index++) {
        source = ges_is_counted(arguments[index]) ? other_heap(host, arguments[index].as.object) : NULL;
    }
    int64_t ceiling = source != NULL ? host->guest_ceiling : host->engine_ceiling;
    int64_t used = ges_heap_used(heap);
    ges_message *local = used > ceiling    ? NULL
                         : message != NULL ? ges_host_localize(heap, message)
                                           : ges_host_compose(heap, signature, arguments);
    if (source != NULL && source->metered) {
        (void)ges_charge_bytes(source, (uint64_t)(ges_heap_used(heap) - used));
    }
    bool is_engine = host->activity == GES_ACTIVITY_NONE;
    return receive(host, local, is_engine && source == NULL ? GES_DELIVERY_FROM_ENGINE : 0,
                   !is_engine && host->dispatch.running != NULL, ceiling, accepted);
}

ges_status ges_host_receive(ges_host *host, const ges_message *message, bool *accepted) {
    return host != NULL && message != NULL ? receive_any(host, message, NULL, NULL, accepted)
                                           : refuse(GES_ERROR_ARGUMENT, accepted);
}

GES_LOCAL_INLINE bool are_plain_or_local(const ges_heap *heap, const ges_value *arguments, size_t count) {
    for (size_t index = 0; index < count; index++) {
        if (GES_UNLIKELY(ges_is_counted(arguments[index])) && !ges_is_in_heap(arguments[index].as.object, heap)) {
            return false;
        }
    }
    return true;
}

static GES_NOINLINE ges_status send_in_full(ges_host *host, const ges_signature *signature, const ges_value *arguments,
                                            size_t count, bool *accepted) {
    if (GES_LIKELY(host != NULL && host->activity == GES_ACTIVITY_NONE && host->ready &&
                   ges_host_expects(host, signature, arguments, count) &&
                   are_plain_or_local(host->heap, arguments, count))) {
        return receive(host, compose(host->heap, signature, arguments), GES_DELIVERY_FROM_ENGINE, false,
                       host->engine_ceiling, accepted);
    }
    ges_status status = host != NULL ? ges_check_arguments(signature, arguments, count) : GES_ERROR_ARGUMENT;
    return status == GES_OK ? receive_any(host, NULL, signature, arguments, accepted) : refuse(status, accepted);
}

// The usual send calls nothing, and so saves no machine registers.
ges_status ges_host_send(ges_host *host, const ges_signature *signature, const ges_value *arguments, size_t count,
                         bool *accepted) {
    // Only a host that is ready has sure places outside a callback.
    if (GES_UNLIKELY(host == NULL || host->activity != GES_ACTIVITY_NONE ||
                     host->queue.count >= host->queue.sure_places ||
                     !ges_host_expects(host, signature, arguments, count))) {
        return send_in_full(host, signature, arguments, count, accepted);
    }
    ges_heap *heap = host->heap;
    ges_message *message =
        ges_granules_reuse(heap, sizeof *message / 16 + count, GES_CONTAINER_FLAGS(GES_MESSAGE_FIELDS));
    if (GES_UNLIKELY(message == NULL)) {
        return send_in_full(host, signature, arguments, count, accepted);
    }
    // It had room under a handler's ceiling, so it has under the engine's.
    GES_ASSERT(heap->ceiling <= host->engine_ceiling);
    if (GES_UNLIKELY(!ges_copy_few(message->arguments, arguments, count))) {
        ges_object_recycle(heap, &message->object);
        return send_in_full(host, signature, arguments, count, accepted);
    }
    ges_message_sign(message, (ges_signature *)signature);
    message->count = (uint32_t)count;
    message->is_plain = true;
    (void)ges_host_append(host, message, signature->route.as.object,
                          (ges_posting){GES_DELIVERY_FROM_ENGINE, 0, false, GES_AT_ONCE});
    return accept(host, accepted);
}

ges_status ges_check_arguments(const ges_signature *signature, const ges_value *arguments, size_t count) {
    if (signature == NULL || count != signature->count || (arguments == NULL && count != 0)) {
        return GES_ERROR_ARGUMENT;
    }
    return signature->repeats.as.integer != 0 ? GES_ERROR_DUPLICATE : GES_OK;
}
