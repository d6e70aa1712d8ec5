// The truth, presence and length of every kind of value.
#include "base/names.h"
#include "value/make.h"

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
    switch (ges_layout_of(value)) {
    case GES_LAYOUT_WORD:
        if (ges_is_numeric(value)) {
            return known(ges_is_exact(value) ? value.as.integer != 0 : value.as.real != 0);
        }
        break;
    case GES_LAYOUT_STRING: return known(value.header == GES_FORM_TEXT && spells_true(ges_text_of(value)));
    case GES_LAYOUT_SPATIAL:
        return known(ges_xyz_of(value)[0] != 0 || ges_xyz_of(value)[1] != 0 || ges_xyz_of(value)[2] != 0);
    case GES_LAYOUT_RANGE:
    case GES_LAYOUT_DICE:
    case GES_LAYOUT_BYTES:
    case GES_LAYOUT_LIST:
    case GES_LAYOUT_MAP:
    case GES_LAYOUT_MESSAGE:
    case GES_LAYOUT_NAMES:
    case GES_LAYOUT_BOX:
    case GES_LAYOUT_FIELDS:
    case GES_LAYOUT_OPAQUE: break;
    }
    return GES_TRUTH_UNKNOWN;
}

bool ges_has_value(ges_value value) {
    switch (ges_layout_of(value)) {
    // A record has a value even without fields.
    case GES_LAYOUT_MAP: return ges_form_of(value) == GES_FORM_RECORD || ges_map_of(value)->count != 0;
    case GES_LAYOUT_STRING: return value.header == GES_FORM_TAG || ges_string_of(value)->length != 0;
    case GES_LAYOUT_RANGE:
    case GES_LAYOUT_DICE:
    case GES_LAYOUT_BYTES:
    case GES_LAYOUT_LIST: return ges_length_of(value) != 0;
    case GES_LAYOUT_SPATIAL:
    case GES_LAYOUTS_WITHOUT_ITEMS: break;
    }
    return !ges_is_nothing(value);
}

int64_t ges_length_of(ges_value value) {
    switch (ges_layout_of(value)) {
    case GES_LAYOUT_STRING: return ges_string_of(value)->scalars;
    case GES_LAYOUT_RANGE: return ges_range_length(value);
    case GES_LAYOUT_BYTES: return ges_bytes_of(value)->count;
    case GES_LAYOUT_DICE: return ges_dice_of(value)->count;
    case GES_LAYOUT_LIST: return ges_list_of(value)->count;
    case GES_LAYOUT_MAP: return ges_map_of(value)->count;
    case GES_LAYOUT_SPATIAL:
    case GES_LAYOUTS_WITHOUT_ITEMS: break;
    }
    return 0;
}
