// ConstructData: the built-in types' constructors.
#include "base/names.h"
#include "program/data_form.h"
#include "vm/scalar/families.h"

/// A call's arguments in the order of its form's parameters.
typedef struct arguments {
    ges_value values[GES_DATA_ARGUMENTS];
    size_t count;
} arguments;

static ges_value make_quantity(ges_heap *heap, const arguments *given) {
    ges_unit unit;
    return given->values[1].header == GES_FORM_TEXT && ges_find_quantity(ges_text_of(given->values[1]), &unit)
               ? ges_cast_to_unit(ges_cast_to_number(heap, given->values[0]), unit)
               : GES_NOTHING;
}

static ges_value make_range(ges_heap *heap, const arguments *given) {
    return ges_range_from(heap, given->values[0], given->values[1],
                          given->count > 2 ? given->values[2] : ges_of_integer(1, GES_UNIT_NONE));
}

static ges_value make_series(const arguments *given) {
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

/// `:Record(type, fields)` only labels a map. It needs no declaration, and runs no constructor.
static ges_value make_record(ges_heap *heap, const arguments *given) {
    ges_value name = given->values[0];
    ges_value fields = given->values[1];
    return name.header == GES_FORM_TEXT && ges_form_of(fields) == GES_FORM_MAP && ges_charge_reading(heap, name) &&
                   ges_is_upper_name(ges_text_of(name))
               ? ges_map_retyped(heap, name, ges_map_of(fields))
               : GES_NOTHING;
}

/// `:Message(message, tags)` adds to the tags that the message has.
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

ges_value ges_construct_data(ges_env *env, ges_text type, const ges_text *labels, const ges_value *operands,
                             size_t count) {
    ges_data_call call;
    if (!ges_resolve_data_call(type, labels, count, &call)) {
        return GES_NOTHING;
    }
    if (call.is_cast) {
        return call.type == GES_TYPE_FLOAT ? ges_cast_to_number(env->heap, operands[0])
                                           : ges_cast(env, operands[0], call.type);
    }
    arguments given = {.count = count};
    for (size_t index = 0; index < count; index++) {
        GES_ASSERT(call.slots[index] < GES_DATA_ARGUMENTS);
        given.values[call.slots[index]] = operands[index];
    }
    switch (call.type) {
    case GES_TYPE_FLOAT: return make_quantity(env->heap, &given);
    case GES_TYPE_BYTES: return ges_encode_utf8(env->heap, operands[0]);
    case GES_TYPE_TEXT: return ges_decode_utf8(env->heap, operands[0]);
    case GES_TYPE_RANGE: return make_range(env->heap, &given);
    case GES_TYPE_SERIES: return make_series(&given);
    case GES_TYPE_CUSTOM: return ges_within_depth(env->heap, make_record(env->heap, &given));
    case GES_TYPE_MESSAGE: return ges_within_depth(env->heap, make_tagged_message(env->heap, &given));
    default: return GES_NOTHING;
    }
}
