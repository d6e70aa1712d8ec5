// External types and values, and calls into the engine.
#ifndef GES_VALUE_EXTERNAL_H
#define GES_VALUE_EXTERNAL_H

#include "base/arena.h"
#include "ges/catalog.h"
#include "heap/computing.h"

struct ges_call {
    ges_heap *heap; ///< Local, unless the engine itself is reading a field.
    ges_context *context;
    const ges_type *type;
    ges_value result;      ///< Owned, and of `heap`.
    ges_diagnostic *fault; ///< Owned: what the callback declared, if anything.
};

/// How a value is converted on its way through a field or constructor parameter.
typedef struct ges_conversion {
    /// A value with this header passes unchanged. It spares the common case the general conversion.
    uint64_t unchanged_header;
    uint64_t other_unchanged_header; ///< For a number, the float's. Otherwise the same.
    const ges_field *field;
    const char *symbol; ///< `Type.field`.
    ges_form form;      ///< The type's first form. GES_FORM_RECORD stands for every custom type.
} ges_conversion;

/// Aligned to 256, so that a value's header can hold its address.
struct ges_type {
    uint32_t references; ///< Atomic.
    uint64_t serial;     ///< A hash of its name and fields, which tells it from an earlier type at its address.
    ges_type_definition definition;
    const ges_conversion *field_conversions;
    const ges_conversion *const *parameter_conversions; ///< For each constructor.
    const char *const *constructor_ids;
    const struct ges_key *field_names; ///< Sorted.
    ges_arena arena;                   ///< Holds all of it.
};

/// What the copies of an owning external value share, across heaps and threads.
typedef struct ges_external_owner {
    uint32_t references; ///< Atomic: one for each box.
    const ges_type *type;
    uint64_t payload;
    ges_allocator allocator;
} ges_external_owner;

/// GES_FORM_OWNING_EXTERNAL.
typedef struct ges_external_box {
    ges_finalized finalized;
    ges_external_owner *owner;
} ges_external_box;

GES_INLINE ges_external_owner *ges_owner_of(ges_value owning) {
    return ((const ges_external_box *)owning.as.object)->owner;
}

/// The type of an external value of any form.
GES_INLINE const ges_type *ges_type_of(ges_value external) {
    return ges_is_counted(external) && external.header == GES_FORM_OWNING_EXTERNAL
               ? ges_owner_of(external)->type
               : (const ges_type *)(uintptr_t)(external.header & ~(uint64_t)0xFF);
}

GES_INLINE uint64_t ges_payload_of(ges_value external) {
    return !ges_is_counted(external)                     ? (uint64_t)external.as.integer
           : external.header == GES_FORM_OWNING_EXTERNAL ? ges_owner_of(external)->payload
                                                         : 0;
}

/// Whether a type's values may store `count` items. Its callbacks must not expect a payload.
bool ges_type_can_store(const ges_type *type, size_t count);

/// Turns an owned list that nothing else holds into a value of such a type. Nothing stays Nothing.
GES_INLINE ges_value ges_of_stored_external(const ges_type *type, ges_value list) {
    return ges_of_object((uint64_t)(uintptr_t)type | GES_FORM_STORED_EXTERNAL, list.as.object);
}

/// Another box, in `heap`, for the owner of an owning external value.
ges_value ges_external_rebox(ges_heap *heap, ges_value owning);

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

/// A declared fault as an owned diagnostic. Gives GES_ERROR_FAULT, or GES_ERROR_ARGUMENT for a code that is not
/// allowed.
ges_status ges_fault_to_diagnostic(const ges_allocator *allocator, const ges_fault *fault, ges_diagnostic **diagnostic);

const ges_type *ges_type_retain(const ges_type *type);

/// Sorted keys for `count` names that lie `stride` bytes apart. Sets GES_OK, GES_ERROR_DUPLICATE or GES_ERROR_MEMORY.
const struct ges_key *ges_index_names(ges_arena *arena, const char *const *names, size_t stride, size_t count,
                                      ges_status *status);

/// Fills in all but the symbol. False if the field's type cannot have its unit.
bool ges_conversion_for(const ges_field *field, ges_conversion *conversion);

GES_INLINE bool ges_passes_unchanged(const ges_conversion *conversion, ges_value value) {
    return value.header == conversion->unchanged_header || value.header == conversion->other_unchanged_header;
}

/// The index of a field, or -1.
int32_t ges_type_find_field(const ges_type *type, ges_text name);
/// Converts an owned local value to a field's declared type.
ges_value ges_convert(ges_heap *heap, const ges_conversion *conversion, ges_value value);

/// Calls the getter of a value that has one. The call's heap and type are set, and the rest is zero.
GES_INLINE ges_status ges_call_getter(ges_call *call, ges_value external, size_t field) {
    const ges_type_definition *definition = &call->type->definition;
    GES_ASSERT(field < definition->field_count);
    ges_status status;
    GES_CALL_ENGINE(call->heap,
                    status = definition->get_field(definition->user, call, ges_payload_of(external), field));
    return status;
}

/// Ends that call, and gives the field as its declaration has it.
ges_value ges_finish_getter(ges_call *call, ges_status status, size_t field);
/// Reads and converts a field of an external value of any heap into a local heap.
ges_value ges_external_field(ges_heap *heap, ges_value external, size_t field);
/// Every field of an external value, as a local record of its type's name.
ges_value ges_external_to_record(ges_heap *heap, ges_value external);
/// Runs a constructor on local arguments in the order of its parameters. The result may be of any type.
ges_value ges_external_construct(ges_heap *heap, const ges_type *type, size_t constructor, const ges_value *arguments);

#endif
