// External types and values, and calls into the engine.
#ifndef GES_VALUE_EXTERNAL_H
#define GES_VALUE_EXTERNAL_H

#include "ges/catalog.h"
#include "value/heap.h"

struct ges_call {
    ges_heap *heap; ///< Local.
    ges_context *context;
    const ges_type *type;
    ges_value result;      ///< Owned, and of `heap`.
    ges_diagnostic *fault; ///< Owned: what the callback declared, if anything.
};

/// How a value is converted on its way through a field or constructor parameter.
typedef struct ges_conversion {
    /// A value with this header passes unchanged. It spares the common case the general conversion.
    uint64_t unchanged_header;
    const ges_field *field;
} ges_conversion;

/// Aligned to 256, so that a value's header can hold its address.
struct ges_type {
    uint32_t references; ///< Atomic.
    uint64_t serial;     ///< A hash of its name and fields, which tells it from an earlier type at its address.
    ges_type_definition definition;
    const ges_conversion *field_conversions;
    const ges_conversion *const *parameter_conversions; ///< For each constructor.
    const char *const *constructor_ids;
};

GES_COLD void ges_call_failed(ges_call *call, ges_status status, const char *unexpected_code, const char *symbol);

/// Ends a call with the callback's status and gives its result. A declared fault is latched as it is, and any other
/// failure as `unexpected_code` about `symbol`.
GES_INLINE ges_value ges_call_finish(ges_call *call, ges_status status, const char *unexpected_code,
                                     const char *symbol) {
    if (GES_UNLIKELY(status != GES_OK || call->fault != NULL)) {
        ges_call_failed(call, status, unexpected_code, symbol);
    }
    return call->result;
}

/// A declared fault as an owned diagnostic. Gives GES_ERROR_FAULT, or GES_ERROR_ARGUMENT for a blank or reserved code.
ges_status ges_fault_to_diagnostic(const ges_allocator *allocator, const ges_fault *fault, ges_diagnostic **diagnostic);

const ges_type *ges_type_retain(const ges_type *type);
const ges_catalog *ges_catalog_retain(const ges_catalog *catalog);

/// The index of a field, or -1.
int32_t ges_type_find_field(const ges_type *type, ges_text name);
/// Converts an owned local value to a field's declared type.
ges_value ges_convert(ges_heap *heap, const ges_conversion *conversion, ges_value value);
/// Reads and converts a field of an external value of any heap into a local heap.
ges_value ges_external_field(ges_heap *heap, ges_value external, size_t field);
/// Every field of an external value, as a local record of its type's name.
ges_value ges_external_to_record(ges_heap *heap, ges_value external);
/// Runs a constructor on local arguments in the order of its parameters.
ges_value ges_external_construct(ges_heap *heap, const ges_type *type, size_t constructor, const ges_value *arguments);

#endif
