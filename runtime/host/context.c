// What a native handler or an extension can do through its context.
#include "host/enqueue.h"

#include "value/external.h"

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
    if (ges_random_is_gated(&host->random) && host->heap->failure.kind == GES_FAILURE_LIMIT) {
        ges_heap_clear_failure(host->heap);
    }
    return host->heap;
}

/// Sends an owned message, which is NULL if making it failed.
static ges_status post(ges_host *host, ges_message *message, unsigned how, ges_publish_result *result) {
    bool is_sent = message != NULL && ges_host_post(host, message, how, GES_AT_ONCE, result);
    ges_status status = is_sent ? GES_OK : ges_failed(host->heap) ? ges_heap_status(host->heap, NULL) : GES_ERROR_LIMIT;
    if (message != NULL) {
        ges_release(host->heap, ges_of_message(message));
    }
    return status;
}

static ges_status answer(ges_status status, const ges_publish_result *result, bool *accepted) {
    if (accepted != NULL) {
        *accepted = result->local_accepted;
    }
    return status;
}

ges_status ges_context_emit(ges_context *context, const ges_message *message, bool *accepted) {
    ges_publish_result result = GES_INIT(ges_publish_result);
    ges_status status = check_context(context, message != NULL ? GES_OK : GES_ERROR_ARGUMENT);
    if (status == GES_OK) {
        status = post(context->host, ges_host_localize(heap_to_send_in(context->host), message), 0, &result);
    }
    return answer(status, &result, accepted);
}

ges_status ges_context_send(ges_context *context, const ges_signature *signature, const ges_value *arguments,
                            size_t count, bool *accepted) {
    ges_publish_result result = GES_INIT(ges_publish_result);
    ges_status status = check_context(context, ges_check_arguments(signature, arguments, count));
    if (status == GES_OK) {
        status =
            post(context->host, ges_host_compose(heap_to_send_in(context->host), signature, arguments), 0, &result);
    }
    return answer(status, &result, accepted);
}

ges_status ges_context_publish(ges_context *context, const ges_message *message, ges_publish_result *result) {
    if (!GES_IS_ABSENT_OR_WHOLE(result)) {
        return GES_ERROR_ARGUMENT;
    }
    ges_publish_result ours = GES_INIT(ges_publish_result);
    ges_status status = check_context(context, message != NULL ? GES_OK : GES_ERROR_ARGUMENT);
    if (status == GES_OK) {
        status =
            post(context->host, ges_host_localize(heap_to_send_in(context->host), message), GES_SEND_PUBLISH, &ours);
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
