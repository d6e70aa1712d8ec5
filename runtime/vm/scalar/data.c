// ConstructData: the built-in types' constructors.
#include "vm/scalar/data.h"

#include "base/names.h"
#include "vm/scalar/families.h"

/// A call's arguments in the order of its form's parameters.
typedef struct arguments {
    ges_value values[GES_DATA_ARGUMENTS];
    size_t count;
} arguments;

typedef struct data_form {
    const char *name;
    unsigned cast; ///< The GES_TYPE_* that a lone `value` is cast to, or 0 if there is no such cast.
    const char *parameters[GES_DATA_ARGUMENTS];
    size_t required;
    ges_value (*make)(ges_heap *heap, const arguments *given); ///< NULL if the form is only a cast.
} data_form;

static ges_value make_nothing(ges_heap *heap, const arguments *given) {
    (void)heap;
    (void)given;
    return GES_NOTHING;
}

static ges_value make_quantity(ges_heap *heap, const arguments *given) {
    ges_unit unit;
    return given->values[1].header == GES_FORM_TEXT && ges_unit_parse(ges_text_of(given->values[1]), &unit)
               ? ges_cast_to_unit(ges_cast_to_number(heap, given->values[0]), unit)
               : GES_NOTHING;
}

static ges_value make_range(ges_heap *heap, const arguments *given) {
    return ges_range_from(heap, given->values[0], given->values[1],
                          given->count > 2 ? given->values[2] : ges_of_integer(1, GES_UNIT_NONE));
}

static ges_value make_series(ges_heap *heap, const arguments *given) {
    (void)heap;
    ges_value kind = given->values[0];
    ges_value offset = given->count > 1 ? given->values[1] : ges_of_integer(0, GES_UNIT_NONE);
    if (given->count == 1 && ges_form_of(kind) == GES_FORM_SERIES) {
        return kind;
    }
    if (kind.header != GES_FORM_TEXT || offset.header != GES_FORM_INTEGER || offset.as.integer < 0) {
        return GES_NOTHING;
    }
    if (ges_text_is(ges_text_of(kind), "fibonacci")) {
        return ges_of_series(GES_SERIES_FIBONACCI, offset.as.integer);
    }
    return ges_text_is(ges_text_of(kind), "factorial") ? ges_of_series(GES_SERIES_FACTORIAL, offset.as.integer)
                                                       : GES_NOTHING;
}

static ges_value make_record(ges_heap *heap, const arguments *given) {
    ges_value name = given->values[0];
    ges_value fields = given->values[1];
    return name.header == GES_FORM_TEXT && ges_form_of(fields) == GES_FORM_MAP && ges_charge_reading(heap, name) &&
                   ges_is_upper_name(ges_text_of(name))
               ? ges_map_retyped(heap, name, ges_map_of(fields))
               : GES_NOTHING;
}

static ges_value make_tagged_message(ges_heap *heap, const arguments *given) {
    if (given->values[0].header != GES_FORM_MESSAGE) {
        return GES_NOTHING;
    }
    const ges_message *message = given->values[0].as.object;
    ges_value tags;
    if (!ges_tags_from(heap, message->tags, &given->values[1], 1, &tags)) {
        return GES_NOTHING;
    }
    ges_value tagged = ges_message_from(heap, ges_signature_of(message), message->arguments, tags);
    ges_release(heap, tags);
    return tagged;
}

static const data_form forms[] = {
    {"range", GES_TYPE_RANGE, {"from", "to", "step"}, 2, make_range},
    {"record", 0, {"type", "fields"}, 2, make_record},
    {"number", GES_TYPE_FLOAT, {"value", "unit"}, 2, make_quantity},
    {"series", GES_TYPE_SERIES, {"kind", "offset"}, 1, make_series},
    {"message", GES_TYPE_MESSAGE, {"value", "tags"}, 2, make_tagged_message},
    {"nothing", GES_TYPE_NOTHING, {NULL}, 0, make_nothing},
    {"boolean", GES_TYPE_BOOLEAN, {NULL}, 0, NULL},
    {"percentage", GES_TYPE_PERCENTAGE, {NULL}, 0, NULL},
    {"text", GES_TYPE_TEXT, {NULL}, 0, NULL},
    {"tag", GES_TYPE_TAG, {NULL}, 0, NULL},
    {"list", GES_TYPE_LIST, {NULL}, 0, NULL},
    {"map", GES_TYPE_MAP, {NULL}, 0, NULL},
    {"dice", GES_TYPE_DICE, {NULL}, 0, NULL},
    {"handler", GES_TYPE_HANDLER, {NULL}, 0, NULL},
};

static const data_form *find_form(ges_text type) {
    for (size_t index = 0; type.length > 0 && index < GES_COUNT_OF(forms); index++) {
        const char *name = forms[index].name;
        if ((type.data[0] == name[0] || type.data[0] == name[0] - 'a' + 'A') &&
            ges_text_is((ges_text){type.data + 1, type.length - 1}, name + 1)) {
            return &forms[index];
        }
    }
    return NULL;
}

/// The parameter that an argument fills, or GES_DATA_ARGUMENTS if there is none.
static size_t find_parameter(const data_form *form, ges_text label, size_t position) {
    for (size_t slot = 0; slot < GES_DATA_ARGUMENTS && form->parameters[slot] != NULL; slot++) {
        if (ges_text_is(label, "_") ? slot == position : ges_text_is(label, form->parameters[slot])) {
            return slot;
        }
    }
    return GES_DATA_ARGUMENTS;
}

/// Finds each argument's parameter. False unless they fill the first `count` parameters, the required ones included.
static bool assign(const data_form *form, const ges_text *labels, size_t count, size_t slots[GES_DATA_ARGUMENTS]) {
    if (form->make == NULL || count < form->required || count > GES_DATA_ARGUMENTS) {
        return false;
    }
    unsigned filled = 0;
    for (size_t index = 0; index < count; index++) {
        slots[index] = find_parameter(form, labels[index], index);
        filled |= 1U << slots[index];
    }
    return filled == (1U << count) - 1;
}

static bool is_cast(const data_form *form, const ges_text *labels, size_t count) {
    return form->cast != 0 && count == 1 && (ges_text_is(labels[0], "_") || ges_text_is(labels[0], "value"));
}

bool ges_is_data_type(ges_text type) {
    return find_form(type) != NULL;
}

bool ges_is_data_call(ges_text type, const ges_text *labels, size_t count) {
    const data_form *form = find_form(type);
    size_t slots[GES_DATA_ARGUMENTS];
    return form != NULL && (assign(form, labels, count, slots) || is_cast(form, labels, count));
}

ges_value ges_construct_data(ges_env *env, ges_text type, const ges_text *labels, const ges_value *operands,
                             size_t count) {
    const data_form *form = find_form(type);
    size_t slots[GES_DATA_ARGUMENTS];
    if (form == NULL) {
        return GES_NOTHING;
    }
    if (!assign(form, labels, count, slots)) {
        return is_cast(form, labels, count) ? ges_cast(env, operands[0], form->cast) : GES_NOTHING;
    }
    arguments given = {.count = count};
    for (size_t index = 0; index < count; index++) {
        given.values[slots[index]] = operands[index];
    }
    return form->make(env->heap, &given);
}
