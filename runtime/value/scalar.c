#include "value/make.h"

#include "base/names.h"

extern inline ges_value ges_of_number(double real, ges_unit unit);
extern inline ges_value ges_of_percentage(double ratio);
extern inline int64_t ges_saturate(double real);
extern inline double ges_real_of(ges_value value);
extern inline ges_unit ges_unit_of(ges_value value);
extern inline ges_value ges_of_spatial(ges_heap *heap, uint64_t header, double x, double y, double z);

static bool spells_true(ges_text text) {
    if (text.length != 4) {
        return ges_text_is(text, "1");
    }
    for (size_t index = 0; index < 4; index++) {
        if (text.data[index] != "true"[index] && text.data[index] != "TRUE"[index]) {
            return false;
        }
    }
    return true;
}

static ges_truth known(bool truth) {
    return truth ? GES_TRUTH_TRUE : GES_TRUTH_FALSE;
}

ges_truth ges_truth_of(ges_value value) {
    switch (ges_form_of(value)) {
    case GES_FORM_BOOLEAN:
    case GES_FORM_INTEGER: return known(value.as.integer != 0);
    case GES_FORM_FLOAT:
    case GES_FORM_PERCENTAGE: return known(value.as.real != 0);
    case GES_FORM_TEXT: return known(spells_true(ges_text_of(value)));
    case GES_FORM_TAG: return GES_TRUTH_FALSE;
    case GES_FORM_VECTOR:
    case GES_FORM_POINT: {
        const double *xyz = ges_xyz_of(value);
        return known(xyz[0] != 0 || xyz[1] != 0 || xyz[2] != 0);
    }
    default: return GES_TRUTH_UNKNOWN;
    }
}

bool ges_has_value(ges_value value) {
    switch (ges_form_of(value)) {
    case GES_FORM_NOTHING: return false;
    case GES_FORM_TEXT:
    case GES_FORM_INTEGER_RANGE:
    case GES_FORM_FLOAT_RANGE:
    case GES_FORM_DICE:
    case GES_FORM_LIST:
    case GES_FORM_MAP: return ges_length_of(value) != 0;
    default: return true;
    }
}

int64_t ges_length_of(ges_value value) {
    switch (ges_form_of(value)) {
    case GES_FORM_TEXT:
    case GES_FORM_TAG: return ges_string_of(value)->scalars;
    case GES_FORM_INTEGER_RANGE:
    case GES_FORM_FLOAT_RANGE: return ges_range_length(value);
    case GES_FORM_DICE: return ges_dice_of(value)->count;
    case GES_FORM_LIST: return ges_list_of(value)->count;
    case GES_FORM_MAP:
    case GES_FORM_RECORD: return ges_map_of(value)->count;
    default: return 0;
    }
}
