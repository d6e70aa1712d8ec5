// Recognising the literals that name their type: dice, Bytes, vectors, points, handlers, messages and the calls.
#include "vm/literal/reader.h"
#include "vm/scalar/families.h"

/// Plans an owned value that needs no evaluation. Nothing stands for a mismatch.
static bool plan_finished(ges_literal_reader *reader, ges_value value) {
    return !ges_is_nothing(value) && ges_literal_plan(reader, GES_RECIPE_VALUE, 0, value);
}

/// Plans a step whose operand is an owned list with an item for each argument, to which this adds the type's name.
static bool plan_call(ges_literal_reader *reader, ges_recipe_action action, ges_list *parts, ges_text type) {
    uint32_t count = parts->count;
    (void)ges_literal_keep(reader, &parts, ges_of_string(reader->heap, GES_FORM_TEXT, type));
    return ges_literal_plan(reader, action, count, ges_of_list(parts));
}

static bool read_roll(ges_literal_reader *reader, ges_list **rolls) {
    ges_value roll;
    return ges_is_digit(*reader->next) && ges_literal_read_number(reader, &roll) && ges_is_roll(roll) &&
           ges_literal_keep(reader, rolls, roll);
}

static bool read_byte(ges_literal_reader *reader, ges_list **bytes) {
    ges_value byte;
    return ges_is_digit(*reader->next) && ges_literal_read_number(reader, &byte) && ges_is_byte(byte) &&
           ges_literal_keep(reader, bytes, byte);
}

/// Reads the numbers in the brackets of dice or Bytes, which are the cast of their list.
static bool read_numbers(ges_literal_reader *reader, bool are_rolls) {
    ges_value list = ges_literal_read_items(reader, ']', are_rolls ? read_roll : read_byte);
    ges_value cast = ges_is_nothing(list) ? list : (are_rolls ? ges_cast_to_dice : ges_to_bytes)(reader->heap, list);
    ges_release(reader->heap, list);
    return plan_finished(reader, cast);
}

/// Keeps the axis of a component's label, or -1 without one, and then its value.
static bool read_component(ges_literal_reader *reader, ges_list **parts) {
    ges_text label = ges_literal_read_label(reader);
    int axis = ges_axis_named(label);
    ges_value number;
    return (*parts)->count < 2 * 3 && (label.length == 0 || axis >= 0) && ges_literal_read_number(reader, &number) &&
           ges_literal_keep(reader, parts, ges_of_integer(axis, GES_UNIT_NONE)) &&
           ges_literal_keep(reader, parts, number);
}

/// Either no component has a label, or all have, in order and without a gap.
static ges_value spatial_of_parts(ges_heap *heap, ges_form form, const ges_list *parts) {
    ges_value components[3] = {GES_NOTHING};
    unsigned given = 0;
    for (uint32_t index = 0; index < parts->count; index += 2) {
        int64_t labelled = parts->items[index].as.integer;
        unsigned axis = labelled >= 0 ? (unsigned)labelled : index / 2;
        GES_ASSERT(axis < 3);
        int64_t first = parts->items[0].as.integer;
        if (labelled != (first >= 0 ? first + index / 2 : first)) {
            return GES_NOTHING;
        }
        components[axis] = parts->items[index + 1];
        given |= 1U << axis;
    }
    return ges_spatial_from(heap, form, components, given);
}

static bool read_spatial(ges_literal_reader *reader, ges_form form) {
    ges_value parts = ges_literal_read_items(reader, ')', read_component);
    ges_value spatial = ges_is_nothing(parts) ? parts : spatial_of_parts(reader->heap, form, ges_list_of(parts));
    ges_release(reader->heap, parts);
    return plan_finished(reader, spatial);
}

static bool keep_label(ges_literal_reader *reader, ges_list **labels, ges_text label) {
    return ges_literal_keep(reader, labels,
                            ges_of_string(reader->heap, GES_FORM_TEXT, label.length > 0 ? label : GES_LITERAL("_")));
}

static bool read_argument(ges_literal_reader *reader, ges_list **labels) {
    return keep_label(reader, labels, ges_literal_read_label(reader)) && ges_literal_read_value(reader);
}

/// A series' kind may be a bare word.
static bool read_series_argument(ges_literal_reader *reader, ges_list **labels) {
    if (!keep_label(reader, labels, ges_literal_read_label(reader))) {
        return false;
    }
    ges_text word = ges_literal_word(reader->next);
    if (!ges_text_is(word, "fibonacci") && !ges_text_is(word, "factorial")) {
        return ges_literal_read_value(reader);
    }
    ges_literal_advance(reader, word.length);
    return plan_finished(reader, ges_of_string(reader->heap, GES_FORM_TEXT, word));
}

static bool read_parameter(ges_literal_reader *reader, ges_list **labels) {
    ges_text label = *reader->next == '_' ? GES_LITERAL("_") : ges_literal_word(reader->next);
    bool valid = *reader->next == '_' || ges_is_lower(*reader->next);
    ges_literal_advance(reader, label.length);
    return valid && keep_label(reader, labels, label);
}

/// Reads `Name(...)`, whose items keep their labels, and gives its handler.
static ges_value read_signature(ges_literal_reader *reader, ges_literal_item_fn read_item) {
    ges_heap *heap = reader->heap;
    ges_text word = ges_literal_word(reader->next);
    ges_literal_advance(reader, word.length);
    if (!ges_is_upper_name(word) || !ges_literal_accept(reader, '(')) {
        return GES_NOTHING;
    }
    ges_value labels = ges_literal_read_items(reader, ')', read_item);
    ges_value name = ges_is_nothing(labels) ? labels : ges_of_string(heap, GES_FORM_TEXT, word);
    ges_value handler = ges_is_nothing(name)
                            ? name
                            : ges_signature_from(heap, name, ges_list_of(labels)->items, ges_list_of(labels)->count);
    ges_release(heap, name);
    ges_release(heap, labels);
    return handler;
}

static bool read_handler(ges_literal_reader *reader) {
    return plan_finished(reader, read_signature(reader, read_parameter)) && ges_literal_accept(reader, ')');
}

/// Reads the tags after `with`, and recipes `:Message(message, tags)`. Any value is recognised here, and one that is no
/// tag makes the message Nothing.
static bool read_tag_clause(ges_literal_reader *reader) {
    ges_value marks = *reader->next == ')' ? GES_NOTHING : ges_literal_read_items(reader, ')', ges_literal_read_item);
    if (ges_is_nothing(marks) || !ges_literal_plan(reader, GES_RECIPE_LIST, ges_list_of(marks)->count, marks)) {
        return false;
    }
    ges_list *labels = ges_list_new(reader->heap, 3);
    if (labels == NULL) {
        return false;
    }
    (void)keep_label(reader, &labels, GES_LITERAL("value"));
    (void)keep_label(reader, &labels, GES_LITERAL("tags"));
    return plan_call(reader, GES_RECIPE_DATA, labels, GES_LITERAL("message"));
}

static bool read_message(ges_literal_reader *reader) {
    ges_value handler = read_signature(reader, read_argument);
    if (ges_is_nothing(handler)) {
        return false;
    }
    const ges_signature *signature = handler.as.object;
    // The recipe takes the handler over and may free it, so this is read first.
    bool repeats = signature->repeats.as.integer != 0;
    if (!ges_literal_plan(reader, GES_RECIPE_MESSAGE, signature->count, handler) || repeats) {
        return false;
    }
    ges_text word = ges_literal_word(reader->next);
    if (!ges_text_is(word, "with")) {
        return ges_literal_accept(reader, ')');
    }
    ges_literal_advance(reader, word.length);
    return read_tag_clause(reader);
}

static bool fits_data_form(ges_text type, const ges_list *labels) {
    ges_text texts[GES_DATA_ARGUMENTS];
    ges_data_call call;
    ges_recipe_labels(labels, labels->count, texts);
    return ges_resolve_data_call(type, texts, labels->count, &call);
}

/// Replaces each label with the index of its parameter. Positional arguments take the `_` parameters in order.
static bool bind_to_record(ges_literal_reader *reader, const ges_binding *record, ges_list *labels) {
    const ges_image *image = &reader->program->image;
    ges_index_list parameters = ges_image_list(image, record->arguments);
    bool *taken = ges_scratch_new(reader->heap, parameters.count, sizeof *taken);
    bool bound = taken != NULL;
    if (bound) {
        memset(taken, 0, parameters.count * sizeof *taken);
    }
    for (uint32_t index = 0; bound && index < labels->count; index++) {
        ges_text label = ges_text_of(labels->items[index]);
        size_t slot = 0;
        while (slot < parameters.count &&
               (taken[slot] || !ges_text_equal(label, image->strings[parameters.items[slot]]))) {
            slot++;
        }
        // The search is quadratic in the number of parameters, so each comparison is paid for.
        bound = ges_charge(reader->heap, (uint64_t)slot * (1 + label.length / 16)) && slot < parameters.count;
        if (bound) {
            taken[slot] = true;
            ges_release(reader->heap, labels->items[index]);
            labels->items[index] = ges_of_integer((int64_t)slot, GES_UNIT_NONE);
        }
    }
    ges_scratch_free(reader->heap, taken);
    return bound;
}

static bool read_call(ges_literal_reader *reader, ges_text type) {
    bool is_data = ges_is_data_form(type);
    const ges_binding *record =
        is_data || reader->program == NULL ? NULL : ges_program_find_record(reader->program, type);
    if (!is_data && record == NULL) {
        return false;
    }
    ges_value labels =
        ges_literal_read_items(reader, ')', ges_text_is(type, "Series") ? read_series_argument : read_argument);
    if (ges_is_nothing(labels)) {
        return false;
    }
    if (is_data ? fits_data_form(type, ges_list_of(labels)) : bind_to_record(reader, record, ges_list_of(labels))) {
        return plan_call(reader, is_data ? GES_RECIPE_DATA : GES_RECIPE_RECORD, ges_list_of(labels), type);
    }
    ges_release(reader->heap, labels);
    return false;
}

bool ges_literal_read_typed(ges_literal_reader *reader) {
    ges_text type = ges_literal_word(reader->next + 1);
    ges_literal_advance(reader, 1 + type.length);
    if ((ges_text_is(type, "Dice") || ges_text_is(type, "Bytes")) && ges_literal_accept(reader, '[')) {
        return read_numbers(reader, type.data[0] == 'D');
    }
    if (!ges_is_upper_name(type) || !ges_literal_accept(reader, '(')) {
        return false;
    }
    if (ges_text_is(type, "Vector") || ges_text_is(type, "Point")) {
        return read_spatial(reader, type.data[0] == 'V' ? GES_FORM_VECTOR : GES_FORM_POINT);
    }
    if (ges_text_is(type, "Handler")) {
        return read_handler(reader);
    }
    return ges_text_is(type, "Message") ? read_message(reader) : read_call(reader, type);
}
