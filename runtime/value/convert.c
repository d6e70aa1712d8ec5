// Converting values to the declared type of a field or constructor parameter.
//
// Unlike a script's cast, a declared unit replaces the value's own, Nothing stays Nothing, and a value that has no
// natural counterpart in the type becomes Nothing too.
#include <math.h>

#include "base/names.h"
#include "base/number_text.h"
#include "value/boundary.h"
#include "value/external.h"

bool ges_conversion_for(const ges_field *field, ges_conversion *conversion) {
    const ges_form_names *built_in = ges_form_named(ges_text_from(field->type));
    ges_form form = built_in != NULL ? (ges_form)built_in->form : GES_FORM_RECORD;
    bool takes_unit = form == GES_FORM_INTEGER || form == GES_FORM_VECTOR || form == GES_FORM_POINT;
    if (takes_unit ? !ges_is_unit(field->unit) : field->unit != GES_UNIT_NONE) {
        return false;
    }
    // A record's header does not tell its type.
    uint64_t header = form == GES_FORM_RECORD ? GES_FORM_NOTHING : GES_HEADER(form, field->unit);
    *conversion = (ges_conversion){.unchanged_header = header,
                                   .other_unchanged_header =
                                       form == GES_FORM_INTEGER ? GES_HEADER(GES_FORM_FLOAT, field->unit) : header,
                                   .field = field,
                                   .form = form};
    return true;
}

/// A declared unit replaces the value's own, which is otherwise kept.
static ges_unit unit_for(ges_unit declared, ges_unit own) {
    return declared != GES_UNIT_NONE ? declared : own;
}

static ges_value to_number(ges_heap *heap, ges_value value, ges_unit declared) {
    if (ges_is_numeric(value)) {
        ges_unit unit = unit_for(declared, ges_unit_of(value));
        return ges_is_exact(value) ? ges_of_integer(ges_exact_of(value), unit) : ges_of_number(value.as.real, unit);
    }
    if (value.header != GES_FORM_TEXT || !ges_charge(heap, ges_string_of(value)->length / 4)) {
        return GES_NOTHING;
    }
    ges_scanned_number number = ges_parse_number(ges_string_of(value)->bytes, ges_string_of(value)->length);
    ges_unit unit = unit_for(declared, number.unit);
    if (number.kind == GES_SCANNED_INTEGER) {
        return ges_of_integer(number.integer, unit);
    }
    return number.kind == GES_SCANNED_FLOAT ? ges_of_number(number.real, unit) : GES_NOTHING;
}

static ges_value to_percentage(ges_heap *heap, ges_value value) {
    ges_value ratio = to_number(heap, value, GES_UNIT_NONE);
    return ges_is_number(ratio) && isfinite(ges_real_of(ratio)) ? ges_of_percentage(ges_real_of(ratio)) : GES_NOTHING;
}

/// The same object under another header.
static ges_value relabelled(ges_heap *heap, ges_value value, uint64_t header) {
    return ges_hold(heap, ges_of_object(header, value.as.object));
}

static ges_value converted(ges_heap *heap, const ges_conversion *conversion, ges_value value) {
    const ges_field *field = conversion->field;
    switch (conversion->form) {
    case GES_FORM_BOOLEAN: return ges_of_boolean(ges_truth_of(value) == GES_TRUTH_TRUE);
    case GES_FORM_INTEGER:
    case GES_FORM_FLOAT: return to_number(heap, value, field->unit);
    case GES_FORM_PERCENTAGE: return to_percentage(heap, value);
    case GES_FORM_TEXT: return ges_to_text(heap, value);
    case GES_FORM_TAG: {
        bool is_name = ges_is_string(value) && ges_charge(heap, ges_string_of(value)->length / 4) &&
                       ges_is_lower_name(ges_text_of(value));
        return is_name ? relabelled(heap, value, GES_FORM_TAG) : GES_NOTHING;
    }
    case GES_FORM_VECTOR:
    case GES_FORM_POINT: {
        ges_unit unit = unit_for(field->unit, ges_unit_of(value));
        return ges_is_spatial(value) ? relabelled(heap, value, GES_HEADER(conversion->form, unit)) : GES_NOTHING;
    }
    case GES_FORM_INTEGER_RANGE:
    case GES_FORM_FLOAT_RANGE: return ges_is_range(value) ? ges_hold(heap, value) : GES_NOTHING;
    case GES_FORM_RECORD: {
        const char *name = ges_value_type_name(value);
        return name != NULL && strcmp(name, field->type) == 0 ? ges_hold(heap, value) : GES_NOTHING;
    }
    case GES_FORM_MAP:
        if (ges_form_of(value) == GES_FORM_RECORD) {
            return ges_map_retyped(heap, GES_NOTHING, ges_map_of(value));
        }
        break;
    case GES_FORM_NOTHING:
    case GES_FORM_SERIES:
    case GES_FORM_DICE:
    case GES_FORM_BYTES:
    case GES_FORM_LIST:
    case GES_FORM_HANDLER:
    case GES_FORM_MESSAGE:
    case GES_FORM_EXTERNAL:
    case GES_FORM_STORED_EXTERNAL:
    case GES_FORM_OWNING_EXTERNAL:
    case GES_PRIVATE_FORMS: break;
    }
    return ges_form_of(value) == conversion->form ? ges_hold(heap, value) : GES_NOTHING;
}

ges_value ges_convert(ges_heap *heap, const ges_conversion *conversion, ges_value value) {
    if (ges_passes_unchanged(conversion, value) || ges_is_nothing(value)) {
        return value;
    }
    ges_value result = converted(heap, conversion, value);
    ges_drop(heap, value);
    return result;
}
