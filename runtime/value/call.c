// Calls into the engine: their results and their faults.
#include <stdio.h>

#include "base/diagnostic.h"
#include "value/boundary.h"
#include "value/external.h"

GES_LOCAL_INLINE ges_status set_result(ges_call *call, ges_value owned) {
    ges_value earlier = call->result;
    call->result = owned;
    ges_drop(call->heap, earlier);
    return GES_OK;
}

/// Sets a result that was made in the call's heap. A failure stays latched, even if the callback ignores the status.
GES_LOCAL_INLINE ges_status set_made(ges_call *call, ges_value made) {
    if (GES_UNLIKELY(ges_failed(call->heap))) {
        ges_drop(call->heap, made);
        return call->heap->failure.kind == GES_FAILURE_LIMIT ? GES_ERROR_LIMIT : GES_ERROR_MEMORY;
    }
    return set_result(call, made);
}

static GES_NOINLINE ges_status return_counted(ges_call *call, ges_value value) {
    return set_made(call, ges_copy_into(call->heap, value));
}

ges_status ges_call_return(ges_call *call, ges_value value) {
    if (GES_UNLIKELY(call == NULL)) {
        return GES_ERROR_ARGUMENT;
    }
    if (GES_UNLIKELY(((value.header | call->result.header) & GES_FORM_COUNTED) != 0)) {
        return return_counted(call, value);
    }
    call->result = value;
    return GES_OK;
}

ges_status ges_call_return_text(ges_call *call, const char *bytes, size_t length) {
    ges_value text;
    ges_status status = call != NULL ? ges_make_text(call->heap, bytes, length, &text) : GES_ERROR_ARGUMENT;
    return status == GES_OK ? set_result(call, text) : status;
}

ges_status ges_call_return_tag(ges_call *call, const char *name) {
    ges_value tag;
    ges_status status = call != NULL ? ges_make_tag(call->heap, name, &tag) : GES_ERROR_ARGUMENT;
    return status == GES_OK ? set_result(call, tag) : status;
}

GES_LOCAL_INLINE ges_status return_spatial(ges_call *call, ges_form form, double x, double y, double z, ges_unit unit) {
    if (GES_UNLIKELY(call == NULL || !ges_is_unit(unit))) {
        return GES_ERROR_ARGUMENT;
    }
    return set_made(call, ges_of_spatial_in_any_mode(call->heap, GES_HEADER(form, unit), x, y, z));
}

ges_status ges_call_return_vector(ges_call *call, double x, double y, double z, ges_unit unit) {
    return return_spatial(call, GES_FORM_VECTOR, x, y, z, unit);
}

ges_status ges_call_return_point(ges_call *call, double x, double y, double z, ges_unit unit) {
    return return_spatial(call, GES_FORM_POINT, x, y, z, unit);
}

ges_status ges_call_return_external(ges_call *call, const ges_type *type, uint64_t payload) {
    ges_value external;
    ges_status status = call != NULL ? ges_make_external(call->heap, type, payload, &external) : GES_ERROR_ARGUMENT;
    return status == GES_OK ? set_result(call, external) : status;
}

ges_status ges_call_charge(ges_call *call, uint64_t units) {
    if (call == NULL) {
        return GES_ERROR_ARGUMENT;
    }
    ges_heap *heap = call->heap;
    return !heap->metered || ges_charge(heap, units < GES_UNLIMITED ? units : GES_UNLIMITED) ? GES_OK : GES_ERROR_LIMIT;
}

static bool is_engine_code(const char *code) {
    if (code == NULL) {
        return false;
    }
    for (const char *next = code; *next != '\0'; next++) {
        if ((unsigned char)*next > 0x7F) {
            return false;
        }
    }
    return code[strspn(code, " \t\r\n\v\f")] != '\0' && strncmp(code, "runtime.", 8) != 0;
}

ges_status ges_fault_to_diagnostic(const ges_allocator *allocator, const ges_fault *fault,
                                   ges_diagnostic **diagnostic) {
    *diagnostic = NULL;
    if (!GES_IS_WHOLE(fault) || !is_engine_code(fault->code) || fault->message == NULL) {
        return GES_ERROR_ARGUMENT;
    }
    ges_diagnostic draft = ges_diagnostic_draft(GES_PHASE_RUNTIME, fault->code, fault->message);
    draft.symbol = fault->symbol;
    draft.details = fault->details;
    draft.program_name = fault->program_name;
    draft.handler_name = fault->handler_name;
    return ges_report(allocator, diagnostic, &draft, GES_ERROR_FAULT);
}

ges_status ges_call_fail_with(ges_call *call, const ges_fault *fault) {
    if (call == NULL) {
        return GES_ERROR_ARGUMENT;
    }
    ges_diagnostic *declared;
    ges_status status = ges_fault_to_diagnostic(&call->heap->allocator, fault, &declared);
    if (status == GES_ERROR_FAULT) {
        ges_diagnostic_release(call->fault);
        call->fault = declared;
    } else if (status == GES_ERROR_MEMORY) {
        ges_fail_memory(call->heap);
    }
    return status;
}

ges_status ges_call_fail(ges_call *call, const char *code, const char *message) {
    ges_fault fault = {.struct_size = sizeof fault, .code = code, .message = message};
    return ges_call_fail_with(call, &fault);
}

void ges_call_failed(ges_call *call, ges_status status, const char *unexpected_code, const char *symbol) {
    ges_heap *heap = call->heap;
    (void)set_result(call, GES_NOTHING);
    if (call->fault != NULL && !ges_failed(heap)) {
        heap->failure = (ges_failure){GES_FAILURE_FAULT, NULL, 0, call->fault};
        call->fault = NULL;
        return;
    }
    ges_diagnostic_release(call->fault);
    call->fault = NULL;
    // Outside a handler, a public function that ran out of memory has cleared the latch again.
    if (status == GES_ERROR_MEMORY && !heap->metered) {
        ges_fail_memory(heap);
    }
    char message[GES_MESSAGE_SIZE];
    snprintf(message, sizeof message, "The engine's callback for '%.200s' failed: %s.", symbol != NULL ? symbol : "",
             ges_status_message(status));
    ges_diagnostic draft = ges_diagnostic_draft(GES_PHASE_RUNTIME, unexpected_code, message);
    draft.symbol = symbol;
    ges_fail_with(heap, &draft);
}

ges_value ges_call_result(ges_call *call) {
    return call != NULL ? call->result : GES_NOTHING;
}

ges_heap *ges_call_heap(ges_call *call) {
    return call != NULL ? call->heap : NULL;
}

ges_context *ges_call_context(ges_call *call) {
    return call != NULL ? call->context : NULL;
}

const ges_type *ges_call_type(ges_call *call) {
    return call != NULL ? call->type : NULL;
}
