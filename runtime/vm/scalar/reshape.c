// The script's `as`, to lists, maps, dice, vectors and points.
#include <math.h>

#include "base/utf8.h"
#include "value/external.h"
#include "vm/scalar/families.h"

static ges_value list_of_scalars(ges_heap *heap, const ges_string *string) {
    ges_list *list =
        ges_charge(heap, (uint64_t)string->scalars * GES_OBJECT_WORK) ? ges_list_new(heap, string->scalars) : NULL;
    // The NUL after the bytes is no continuation byte, so the last scalar ends like any other.
    const char *next = string->bytes;
    while (list != NULL && list->count < string->scalars && !ges_failed(heap)) {
        ges_text scalar = {next++, 1};
        for (; ges_utf8_is_continuation(*next); next++) {
            scalar.length++;
        }
        ges_list_put(list, ges_of_string(heap, GES_FORM_TEXT, scalar));
    }
    if (ges_failed(heap)) {
        ges_release(heap, ges_of_list(list));
        return GES_NOTHING;
    }
    return ges_of_list(list);
}

ges_value ges_cast_to_list(ges_env *env, ges_value value) {
    if (value.header == GES_FORM_LIST) {
        return ges_retain(value);
    }
    if (ges_is_string(value)) {
        return list_of_scalars(env->heap, ges_string_of(value));
    }
    int64_t length = 0;
    if (ges_is_spatial(value)) {
        length = 3;
    } else if (value.header == GES_FORM_DICE || value.header == GES_FORM_BYTES ||
               (ges_is_range(value) && ges_may_expand_range(env, ges_range_length(value)))) {
        length = ges_length_of(value);
    }
    ges_list *list = ges_list_new(env->heap, (uint64_t)length);
    for (int64_t index = 0; list != NULL && index < length; index++) {
        ges_list_put(list, ges_element_at(env->heap, value, index));
    }
    return ges_of_list(list);
}

static ges_value axis_name(ges_heap *heap, size_t axis) {
    return ges_of_string(heap, GES_FORM_TEXT, (ges_text){&GES_AXES[axis], 1});
}

static ges_value map_of_components(ges_heap *heap, ges_value spatial) {
    ges_value keys[3];
    ges_value components[3];
    for (size_t axis = 0; axis < 3; axis++) {
        keys[axis] = axis_name(heap, axis);
        components[axis] = ges_component_of(spatial, axis);
    }
    ges_value map = ges_failed(heap) ? GES_NOTHING : ges_map_from(heap, GES_NOTHING, keys, components, 3);
    for (size_t axis = 0; axis < 3; axis++) {
        ges_release(heap, keys[axis]);
    }
    return map;
}

ges_value ges_cast_to_map(ges_heap *heap, ges_value value) {
    if (ges_is_external(value)) {
        ges_value record = ges_external_to_record(heap, value);
        ges_value map = ges_is_nothing(record) ? record : ges_map_retyped(heap, GES_NOTHING, ges_map_of(record));
        ges_release(heap, record);
        return map;
    }
    if (ges_is_map(value)) {
        return ges_form_of(value) == GES_FORM_MAP ? ges_retain(value)
                                                  : ges_map_retyped(heap, GES_NOTHING, ges_map_of(value));
    }
    return ges_is_spatial(value) ? map_of_components(heap, value) : ges_map_from(heap, GES_NOTHING, NULL, NULL, 0);
}

ges_value ges_cast_to_dice(ges_heap *heap, ges_value value) {
    if (value.header == GES_FORM_DICE) {
        return ges_retain(value);
    }
    uint32_t count = value.header == GES_FORM_LIST ? ges_list_of(value)->count : 0;
    ges_dice *dice = ges_charge(heap, count) ? ges_dice_new(heap, count) : NULL;
    while (dice != NULL && dice->count < count) {
        ges_value roll = ges_list_of(value)->items[dice->count];
        if (!ges_is_roll(roll)) {
            ges_release(heap, ges_of_object(GES_FORM_DICE, dice));
            return GES_NOTHING;
        }
        dice->rolls[dice->count++] = (int32_t)roll.as.integer;
    }
    return ges_dice_finish(heap, dice);
}

/// Finds the part of a collection that stands for an axis, owned. False if there is none.
static bool find_component(ges_heap *heap, ges_value source, size_t axis, ges_value *component) {
    if (ges_is_map(source) || ges_is_external(source)) {
        return ges_find_field(heap, source, (ges_text){&GES_AXES[axis], 1}, component);
    }
    *component = ges_element_at(heap, source, (int64_t)axis);
    return (int64_t)axis < ges_length_of(source);
}

static ges_value spatial_of_collection(ges_heap *heap, ges_value source, ges_form form) {
    ges_value components[3];
    unsigned given = 0;
    for (size_t axis = 0; axis < 3; axis++) {
        if (find_component(heap, source, axis, &components[axis])) {
            ges_value number = ges_numeric_view(components[axis]);
            ges_release(heap, components[axis]);
            if (ges_is_nothing(number) || isinf(ges_real_of(number))) {
                return GES_NOTHING;
            }
            components[axis] = number;
            given |= 1U << axis;
        }
    }
    return ges_spatial_from(heap, form, components, given);
}

ges_value ges_cast_to_spatial(ges_heap *heap, ges_value value, ges_form form) {
    GES_ASSERT(form == GES_FORM_VECTOR || form == GES_FORM_POINT);
    if (ges_is_spatial(value)) {
        return ges_retain(ges_of_object(GES_HEADER(form, ges_unit_of(value)), value.as.object));
    }
    if (value.header == GES_FORM_LIST || value.header == GES_FORM_DICE || ges_is_range(value) || ges_is_map(value) ||
        ges_is_external(value)) {
        return spatial_of_collection(heap, value, form);
    }
    ges_value components[3] = {value};
    return ges_spatial_from(heap, form, components, 1);
}
