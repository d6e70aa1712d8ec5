// External values: making them, reading their fields and running their constructors.
#include "value/external.h"

#include "base/atomic.h"
#include "value/boundary.h"

enum {
    BOX_BYTES = 32 ///< At least a ges_external_box on every platform.
};
_Static_assert(sizeof(ges_external_box) <= BOX_BYTES, "a box must fit its size class");

const ges_type *ges_type_retain(const ges_type *type) {
    if (type != NULL) {
        ges_atomic_retain(&((ges_type *)type)->references);
    }
    return type;
}

void ges_type_release(ges_type *type) {
    if (type == NULL || !ges_atomic_release(&type->references)) {
        return;
    }
    if (type->definition.destroy != NULL) {
        type->definition.destroy(type->definition.user);
    }
    ges_arena_release(&type->arena);
}

static void release_payload(const ges_external_owner *owner) {
    owner->type->definition.release_payload(owner->type->definition.user, owner->payload);
    ges_type_release((ges_type *)owner->type);
}

static void release_owner(ges_finalized *box) {
    ges_external_owner *owner = ((ges_external_box *)box)->owner;
    if (ges_atomic_release(&owner->references)) {
        ges_external_owner last = *owner;
        ges_deallocate(&last.allocator, owner, sizeof *owner);
        ges_heap *heap = ges_heap_of((const ges_object *)box);
        if (heap != NULL) {
            GES_CALL_ENGINE(heap, release_payload(&last));
        } else {
            release_payload(&last);
        }
    }
}

/// A value that takes over a count on an owner, if it can be made.
static ges_value box_owner(ges_heap *heap, ges_external_owner *owner) {
    ges_external_box *box = ges_object_new(heap, BOX_BYTES, GES_OBJECT_FINALIZED);
    if (box != NULL) {
        box->finalized.finalize = release_owner;
        box->owner = owner;
    }
    return ges_of_object(GES_FORM_OWNING_EXTERNAL, box);
}

ges_value ges_external_rebox(ges_heap *heap, ges_value owning) {
    ges_value copy = box_owner(heap, ges_owner_of(owning));
    if (!ges_is_nothing(copy)) {
        ges_atomic_retain(&ges_owner_of(owning)->references);
    }
    return copy;
}

ges_value ges_external(const ges_type *type, uint64_t payload) {
    if (GES_UNLIKELY(type == NULL || type->definition.release_payload != NULL)) {
        return GES_NOTHING;
    }
    return (ges_value){(uint64_t)(uintptr_t)type | GES_FORM_EXTERNAL, {(int64_t)payload}};
}

/// Never runs `release_payload`: after a failure the payload is still the caller's.
static ges_value make_owning(ges_heap *heap, const ges_type *type, uint64_t payload) {
    ges_external_owner *owner = ges_failed(heap) ? NULL : ges_allocate(&heap->allocator, sizeof *owner);
    ges_value value = owner != NULL ? box_owner(heap, owner) : GES_NOTHING;
    if (ges_is_nothing(value)) {
        ges_fail_memory(heap);
        ges_deallocate(&heap->allocator, owner, sizeof *owner);
    } else {
        *owner = (ges_external_owner){1, ges_type_retain(type), payload, heap->allocator};
    }
    return value;
}

ges_status ges_make_external(ges_heap *heap, const ges_type *type, uint64_t payload, ges_value *value) {
    if (type == NULL || value == NULL) {
        return ges_refuse(value, GES_ERROR_ARGUMENT);
    }
    if (type->definition.release_payload == NULL) {
        *value = ges_external(type, payload);
        return GES_OK;
    }
    ges_heap storage;
    heap = ges_heap_enter(heap, &storage);
    return ges_hand_over(heap, make_owning(heap, type, payload), value);
}

bool ges_type_can_store(const ges_type *type, size_t count) {
    return type != NULL && type->definition.get_field == NULL && type->definition.release_payload == NULL &&
           count >= type->definition.field_count && count != 0;
}

ges_status ges_make_stored_external(ges_heap *heap, const ges_type *type, const ges_value *items, size_t count,
                                    ges_value *value) {
    if (value == NULL || !ges_type_can_store(type, count)) {
        return ges_refuse(value, GES_ERROR_ARGUMENT);
    }
    ges_status status = ges_make_list(heap, items, count, value);
    *value = ges_of_stored_external(type, *value);
    return status;
}

const ges_type *ges_value_type(ges_value value) {
    return ges_is_external(value) ? ges_type_of(value) : NULL;
}

uint64_t ges_value_payload(ges_value value) {
    return GES_LIKELY(ges_form_of(value) == GES_FORM_EXTERNAL) || ges_is_external(value) ? ges_payload_of(value) : 0;
}

ges_value ges_external_field(ges_heap *heap, ges_value external, size_t field) {
    if (ges_form_of(external) == GES_FORM_STORED_EXTERNAL) {
        ges_value item = ges_copy_into(heap, ges_list_of(external)->items[field]);
        return ges_convert(heap, &ges_type_of(external)->field_conversions[field], item);
    }
    ges_call call = {.heap = heap, .type = ges_type_of(external)};
    return call.type->definition.get_field != NULL
               ? ges_finish_getter(&call, ges_call_getter(&call, external, field), field)
               : GES_NOTHING;
}

ges_value ges_finish_getter(ges_call *call, ges_status status, size_t field) {
    const ges_conversion *conversion = &call->type->field_conversions[field];
    ges_value value = ges_call_finish(call, status, GES_CODE_RUNTIME_EXTERNAL_FIELD_ACCESS_FAILED, conversion->symbol);
    return ges_passes_unchanged(conversion, value) ? value : ges_convert(call->heap, conversion, value);
}

ges_status ges_value_field(ges_heap *heap, ges_value value, size_t field, ges_value *result, ges_diagnostic **error) {
    if (error != NULL) {
        *error = NULL;
    }
    if (result == NULL || !ges_is_external(value) || field >= ges_type_of(value)->definition.field_count) {
        return ges_refuse(result, GES_ERROR_ARGUMENT);
    }
    ges_heap storage;
    heap = ges_heap_enter(heap, &storage);
    ges_value made;
    GES_COMPUTE(heap, made = ges_external_field(heap, value, field));
    if (heap->failure.kind == GES_FAILURE_FAULT) {
        ges_drop(heap, made);
        return ges_refuse(result, ges_heap_status(heap, error));
    }
    return ges_hand_over(heap, made, result);
}

ges_value ges_external_to_record(ges_heap *heap, ges_value external) {
    const ges_type_definition *definition = &ges_type_of(external)->definition;
    ges_list *names = ges_list_new(heap, definition->field_count);
    ges_list *values = ges_list_new(heap, definition->field_count);
    for (size_t field = 0; field < definition->field_count && !ges_failed(heap); field++) {
        ges_list_put(values, ges_external_field(heap, external, field));
        ges_list_put(names, ges_of_string(heap, GES_FORM_TEXT, ges_text_from(definition->fields[field].name)));
    }
    return ges_map_of_lists(heap, ges_text_from(definition->name), names, values);
}

static ges_value run_constructor(ges_heap *heap, const ges_type *type, ges_function_fn construct,
                                 const ges_list *arguments) {
    ges_call call = {heap, NULL, type, GES_NOTHING, NULL};
    ges_status status;
    GES_CALL_ENGINE(heap, status = construct(type->definition.user, &call, arguments->items, arguments->count));
    return ges_call_finish(&call, status, GES_CODE_RUNTIME_EXTERNAL_CONSTRUCTOR_FAILED, type->definition.name);
}

ges_value ges_external_construct(ges_heap *heap, const ges_type *type, size_t constructor, const ges_value *arguments) {
    GES_ASSERT(constructor < type->definition.constructor_count);
    const ges_constructor *chosen = &type->definition.constructors[constructor];
    ges_list *converted = ges_list_new(heap, chosen->parameter_count);
    for (size_t index = 0; index < chosen->parameter_count && !ges_failed(heap); index++) {
        const ges_conversion *conversion = &type->parameter_conversions[constructor][index];
        ges_list_put(converted, ges_convert(heap, conversion, ges_hold(heap, arguments[index])));
    }
    bool can_run = !ges_failed(heap) && chosen->construct != NULL;
    ges_value value = can_run ? run_constructor(heap, type, chosen->construct, converted) : GES_NOTHING;
    ges_drop(heap, ges_of_list(converted));
    return value;
}
