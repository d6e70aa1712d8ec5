// Reading a part of a value: by position, by name, or a series' term.
#include "base/names.h"
#include "value/external.h"
#include "value/table.h"
#include "vm/scalar/families.h"

ges_value ges_element_at(ges_heap *heap, ges_value sequence, int64_t index) {
    if (index < 0 || index >= (ges_is_spatial(sequence) ? 3 : ges_length_of(sequence))) {
        return GES_NOTHING;
    }
    switch (ges_layout_of(sequence)) {
    case GES_LAYOUT_LIST: return ges_retain(ges_list_of(sequence)->items[index]);
    case GES_LAYOUT_BYTES: return ges_of_integer(ges_bytes_of(sequence)->data[index], GES_UNIT_NONE);
    case GES_LAYOUT_DICE: return ges_of_integer(ges_dice_of(sequence)->rolls[index], GES_UNIT_NONE);
    case GES_LAYOUT_STRING: return ges_string_scalar_at(heap, ges_string_of(sequence), index);
    case GES_LAYOUT_SPATIAL: return ges_component_of(sequence, (size_t)index);
    case GES_LAYOUT_RANGE: return ges_range_term(sequence, index);
    case GES_LAYOUT_MAP:
    case GES_LAYOUTS_WITHOUT_ITEMS: break;
    }
    return GES_NOTHING;
}

bool ges_find_field(ges_heap *heap, ges_value object, ges_text name, ges_value *field) {
    *field = GES_NOTHING;
    if (!ges_charge_name(heap, name)) {
        return false;
    }
    bool is_map = ges_is_map(object);
    int32_t index = is_map ? ges_shape_find(ges_shape_of(ges_map_of(object)), name)
                           : ges_type_find_field(ges_type_of(object), name);
    if (index < 0) {
        return false;
    }
    *field = is_map ? ges_retain(ges_map_of(object)->values[index]) : ges_external_field(heap, object, (size_t)index);
    return true;
}

/// The members that handlers and messages share.
static ges_value signature_member(const ges_signature *signature, ges_text name) {
    if (ges_text_is(name, "name")) {
        return ges_retain(signature->name);
    }
    return ges_text_is(name, "signature") ? ges_retain(signature->id) : GES_NOTHING;
}

static ges_value handler_member(ges_heap *heap, const ges_signature *signature, ges_text name) {
    return ges_text_is(name, "parameters") ? ges_list_from(heap, signature->labels, signature->count)
                                           : signature_member(signature, name);
}

static ges_value message_member(ges_heap *heap, const ges_message *message, ges_text name) {
    const ges_signature *signature = ges_signature_of(message);
    if (ges_text_is(name, "arguments")) {
        return ges_within_depth(heap,
                                ges_map_from(heap, GES_NOTHING, signature->labels, message->arguments, message->count));
    }
    if (ges_text_is(name, "tags")) {
        return ges_is_nothing(message->tags) ? ges_of_list(ges_list_new(heap, 0)) : ges_retain(message->tags);
    }
    return signature_member(signature, name);
}

ges_value ges_member(ges_env *env, ges_value object, ges_value name) {
    ges_text text = ges_text_of(name);
    // A missing field reads as Nothing, like one that holds it.
    if (ges_is_map(object)) {
        const ges_value *place = ges_charge_name(env->heap, text) ? ges_map_search(object, ges_string_of(name)) : NULL;
        return place != NULL ? ges_retain(*place) : GES_NOTHING;
    }
    if (ges_is_external(object)) {
        ges_value field;
        (void)ges_find_field(env->heap, object, text, &field);
        return field;
    }
    if (ges_is_spatial(object)) {
        return ges_element_at(env->heap, object, ges_axis_named(text));
    }
    return object.header == GES_FORM_HANDLER   ? handler_member(env->heap, object.as.object, text)
           : object.header == GES_FORM_MESSAGE ? message_member(env->heap, object.as.object, text)
                                               : GES_NOTHING;
}

static ges_value property(ges_env *env, ges_value object, ges_value selector) {
    if (ges_is_string(selector)) {
        return ges_member(env, object, selector);
    }
    // An index may have a unit, which is ignored.
    return ges_form_of(selector) == GES_FORM_INTEGER && selector.as.integer > 0
               ? ges_element_at(env->heap, object, selector.as.integer - 1)
               : GES_NOTHING;
}

static ges_value term(ges_heap *heap, ges_value series, ges_value index) {
    return ges_form_of(series) == GES_FORM_SERIES && index.header == GES_FORM_INTEGER && index.as.integer >= 0 &&
                   ges_charge(heap, GES_SERIES_TERM_WORK)
               ? ges_series_term(series, index.as.integer)
               : GES_NOTHING;
}

GES_FAMILY(ges_access_operation) {
    (void)count;
    switch (instruction->opcode) {
    case GES_OP_INDEX_ACCESS: return ges_element_at(env->heap, operands[0], (int64_t)instruction->x - 1);
    case GES_OP_PROPERTY_ACCESS: return property(env, operands[1], operands[0]);
    default: return term(env->heap, operands[0], operands[1]);
    }
}
