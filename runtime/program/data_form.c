// The table of data forms.
#include "program/data_form.h"

#include "base/attributes.h"
#include "base/names.h"

typedef struct data_form {
    char name[11];
    uint16_t type;
    uint8_t required; ///< Of its parameters, when it is not a cast.
    char parameters[GES_DATA_ARGUMENTS][7];
} data_form;

static const data_form forms[] = {
    {"range", GES_TYPE_RANGE, 2, {"from", "to", "step"}},
    {"record", GES_TYPE_CUSTOM, 2, {"type", "fields"}},
    {"number", GES_TYPE_FLOAT, 2, {"value", "unit"}},
    {"series", GES_TYPE_SERIES, 1, {"kind", "offset"}},
    {"message", GES_TYPE_MESSAGE, 2, {"value", "tags"}},
    {"nothing", GES_TYPE_NOTHING, 0, {""}},
    {"boolean", GES_TYPE_BOOLEAN, 1, {""}},
    {"percentage", GES_TYPE_PERCENTAGE, 1, {""}},
    {"text", GES_TYPE_TEXT, 1, {""}},
    {"tag", GES_TYPE_TAG, 1, {""}},
    {"list", GES_TYPE_LIST, 1, {""}},
    {"map", GES_TYPE_MAP, 1, {""}},
    {"dice", GES_TYPE_DICE, 1, {""}},
    {"bytes", GES_TYPE_BYTES, 1, {""}},
    {"handler", GES_TYPE_HANDLER, 1, {""}},
};

static const data_form *find_form(ges_text name) {
    for (size_t index = 0; name.length > 0 && index < GES_COUNT_OF(forms); index++) {
        const char *known = forms[index].name;
        if ((name.data[0] == known[0] || name.data[0] == known[0] - 'a' + 'A') &&
            ges_text_is((ges_text){name.data + 1, name.length - 1}, known + 1)) {
            return &forms[index];
        }
    }
    return NULL;
}

/// The parameter that an argument fills, or GES_DATA_ARGUMENTS if there is none.
static size_t find_parameter(const data_form *form, ges_text label, size_t position) {
    for (size_t slot = 0; slot < GES_DATA_ARGUMENTS && form->parameters[slot][0] != '\0'; slot++) {
        if (ges_text_is(label, "_") ? slot == position : ges_text_is(label, form->parameters[slot])) {
            return slot;
        }
    }
    return GES_DATA_ARGUMENTS;
}

bool ges_is_data_form(ges_text name) {
    return find_form(name) != NULL;
}

bool ges_resolve_data_call(ges_text name, const ges_text *labels, size_t count, ges_data_call *call) {
    const data_form *form = find_form(name);
    if (form == NULL || count > GES_DATA_ARGUMENTS) {
        return false;
    }
    if (count == 1 && (form->type == GES_TYPE_TEXT || form->type == GES_TYPE_BYTES) && ges_text_is(labels[0], "utf8")) {
        *call = (ges_data_call){.type = form->type};
        return true;
    }
    unsigned filled = 0;
    for (size_t index = 0; index < count; index++) {
        call->slots[index] = find_parameter(form, labels[index], index);
        filled |= 1U << call->slots[index];
    }
    call->type = form->type;
    call->is_cast = count < form->required || filled != (1U << count) - 1;
    return !call->is_cast || (count == 1 && form->type != GES_TYPE_CUSTOM &&
                              (ges_text_is(labels[0], "_") || ges_text_is(labels[0], "value")));
}
