// Writing messages: each value after its parts, in constant C stack.
#include <stdio.h>

#include "host/save/writer.h"

void ges_save_bytes(ges_save_writer *writer, const void *bytes, size_t size) {
    if (writer->hashing) {
        writer->hash = ges_hash_word(writer->hash, ges_hash_bytes(bytes, size));
    } else if (!ges_buffer_write(&writer->bytes, bytes, size)) {
        ges_fail_memory(writer->heap);
    }
}

void ges_save_fixed(ges_save_writer *writer, uint64_t value, size_t size) {
    if (writer->hashing) {
        writer->hash = ges_hash_word(writer->hash + 1, value);
        return;
    }
    uint8_t bytes[sizeof value];
    for (size_t index = 0; index < sizeof bytes; index++) {
        bytes[index] = (uint8_t)(value >> (8 * index));
    }
    ges_save_bytes(writer, bytes, size);
}

void ges_save_count(ges_save_writer *writer, uint64_t value) {
    for (; value >= 0x80 && !writer->hashing; value >>= 7) {
        ges_save_fixed(writer, value | 0x80, 1);
    }
    ges_save_fixed(writer, value, 1);
}

static void save_sized(ges_save_writer *writer, const void *bytes, size_t size) {
    ges_save_count(writer, size);
    ges_save_bytes(writer, bytes, size);
}

void ges_save_string(ges_save_writer *writer, const char *string) {
    save_sized(writer, string, string != NULL ? strlen(string) + 1 : 0);
}

static void save_step(ges_save_writer *writer, ges_saved_step step) {
    ges_save_fixed(writer, step, 1);
}

static void save_reals(ges_save_writer *writer, double first, double second, double third) {
    ges_save_fixed(writer, ges_binary64_bits(first), 8);
    ges_save_fixed(writer, ges_binary64_bits(second), 8);
    ges_save_fixed(writer, ges_binary64_bits(third), 8);
}

static void refuse_external(ges_save_writer *writer, ges_value value, const char *reason) {
    char message[GES_MESSAGE_SIZE];
    const char *name = ges_value_type_name(value);
    (void)snprintf(message, sizeof message, "A value of the external type '%.200s' cannot be saved: %s.", name, reason);
    ges_diagnostic draft = ges_diagnostic_draft(GES_PHASE_RUNTIME, GES_CODE_SAVE_EXTERNAL_VALUE, message);
    draft.symbol = name;
    draft.symbol_kind = GES_SYMBOL_TYPE;
    ges_fail_with(writer->heap, &draft);
}

static void save_encoded(ges_save_writer *writer, ges_value value) {
    if (writer->codec == NULL) {
        refuse_external(writer, value, "it owns its payload, and there is no codec");
        return;
    }
    writer->encoded.length = 0;
    ges_status status;
    GES_CALL_ENGINE(writer->heap,
                    status = writer->codec->encode(writer->codec->user, value, ges_buffer_write, &writer->encoded));
    if (writer->encoded.failed || status == GES_ERROR_MEMORY) {
        ges_fail_memory(writer->heap);
    } else if (status != GES_OK) {
        refuse_external(writer, value, "the codec failed");
    }
    save_step(writer, GES_SAVED_ENCODED_EXTERNAL);
    ges_save_string(writer, ges_value_type_name(value));
    save_sized(writer, writer->encoded.data, writer->encoded.length);
}

/// The second byte of the header is a number's unit, or which series it is.
static void save_word(ges_save_writer *writer, ges_saved_step step, ges_value value) {
    ges_save_fixed(writer, step | (value.header & 0xFF00), 2);
    ges_save_fixed(writer, (uint64_t)value.as.integer, 8);
}

static void save_scalar(ges_save_writer *writer, ges_value value) {
    switch (ges_form_of(value)) {
    case GES_FORM_BOOLEAN: save_step(writer, value.as.integer != 0 ? GES_SAVED_TRUE : GES_SAVED_FALSE); break;
    case GES_FORM_INTEGER: save_word(writer, GES_SAVED_INTEGER, value); break;
    case GES_FORM_FLOAT: save_word(writer, GES_SAVED_FLOAT, value); break;
    case GES_FORM_PERCENTAGE: save_word(writer, GES_SAVED_PERCENTAGE, value); break;
    case GES_FORM_SERIES: save_word(writer, GES_SAVED_SERIES, value); break;
    case GES_FORM_EXTERNAL:
        save_step(writer, GES_SAVED_EXTERNAL);
        ges_save_string(writer, ges_value_type_name(value));
        ges_save_fixed(writer, ges_value_payload(value), 8);
        break;
    default: save_step(writer, GES_SAVED_NOTHING);
    }
}

static void save_range(ges_save_writer *writer, ges_value value) {
    if (value.header == GES_FORM_FLOAT_RANGE) {
        const ges_float_range *range = value.as.object;
        save_step(writer, GES_SAVED_FLOAT_RANGE);
        save_reals(writer, range->from, range->to, range->step);
        return;
    }
    const ges_integer_range *range = value.as.object;
    save_step(writer, GES_SAVED_INTEGER_RANGE);
    ges_save_fixed(writer, (uint64_t)range->from, 8);
    ges_save_fixed(writer, (uint64_t)range->to, 8);
    ges_save_fixed(writer, (uint64_t)range->step, 8);
}

static void save_dice(ges_save_writer *writer, const ges_dice *dice) {
    save_step(writer, GES_SAVED_DICE);
    ges_save_count(writer, dice->count);
    for (uint32_t index = 0; index < dice->count; index++) {
        ges_save_count(writer, (uint64_t)dice->rolls[index]);
    }
}

/// What follows an object's parts.
static void save_object(ges_save_writer *writer, ges_value value) {
    ges_form form = ges_form_of(value);
    // What is shared decides what the byte limit counts, but is no part of a value.
    bool is_interned = !writer->hashing && ges_is_counted(value) &&
                       (((const ges_object *)value.as.object)->flags & GES_OBJECT_INTERNED) != 0;
    if (ges_is_string(value)) {
        save_step(writer, is_interned ? GES_SAVED_INTERNED_TEXT : GES_SAVED_TEXT);
        save_sized(writer, ges_text_of(value).data, ges_text_of(value).length);
    } else if (ges_is_spatial(value)) {
        save_step(writer, GES_SAVED_COORDINATES);
        save_reals(writer, ges_xyz_of(value)[0], ges_xyz_of(value)[1], ges_xyz_of(value)[2]);
    } else if (ges_is_range(value)) {
        save_range(writer, value);
    } else if (form == GES_FORM_DICE) {
        save_dice(writer, ges_dice_of(value));
    } else if (form == GES_FORM_HANDLER) {
        save_step(writer, GES_SAVED_HANDLER);
        ges_save_string(writer, ges_signature_id(value.as.object));
    } else if (ges_is_external(value)) {
        save_encoded(writer, value);
    } else {
        save_step(writer, form == GES_FORM_LIST      ? GES_SAVED_LIST
                          : is_interned              ? GES_SAVED_INTERNED_SHAPE
                          : form == GES_FORM_SHAPE   ? GES_SAVED_SHAPE
                          : form == GES_FORM_MESSAGE ? GES_SAVED_MESSAGE
                                                     : GES_SAVED_MAP);
        ges_save_count(writer, ((const ges_container *)value.as.object)->count);
    }
}

static bool may_recur(ges_value value) {
    return ges_is_counted(value) && ges_may_recur(value.as.object);
}

/// Writes an object whose parts are done, and remembers it if it may come again.
static void finish_object(ges_save_writer *writer, ges_value value, uint64_t outer_hash) {
    save_object(writer, value);
    uint64_t mark = writer->hashing ? writer->hash : writer->object_count++;
    writer->hash = ges_hash_word(outer_hash, mark);
    uint64_t *place = may_recur(value) ? GES_STACK_PUSH(writer->heap, &writer->marks, uint64_t) : NULL;
    if (place != NULL) {
        *place = mark;
        (void)ges_memo_put(writer->heap, &writer->seen, value.as.object, (void *)(uintptr_t)writer->marks.count);
    }
}

static bool repeat_object(ges_save_writer *writer, ges_value value) {
    uintptr_t place = may_recur(value) ? (uintptr_t)ges_memo_get(&writer->seen, value.as.object) : 0;
    if (place == 0) {
        return false;
    }
    uint64_t mark = ((const uint64_t *)writer->marks.items)[place - 1];
    if (writer->hashing) {
        writer->hash = ges_hash_word(writer->hash, mark);
    } else {
        save_step(writer, GES_SAVED_REPEAT);
        ges_save_count(writer, mark);
    }
    return true;
}

static void begin_object(ges_save_writer *writer, ges_value value) {
    uint64_t outer_hash = writer->hash;
    writer->hash = 0;
    if (!ges_has_parts(value) && value.header != GES_FORM_SHAPE) {
        finish_object(writer, value, outer_hash);
        return;
    }
    ges_save_frame *frame = GES_STACK_PUSH(writer->heap, &writer->frames, ges_save_frame);
    if (frame != NULL) {
        *frame = (ges_save_frame){value, outer_hash, 0};
    }
}

static void begin_value(ges_save_writer *writer, ges_value value) {
    bool is_object =
        ges_is_counted(value) ? ges_form_of(value) <= GES_FORM_SHAPE : ges_is_external(value) && writer->codec != NULL;
    if (!is_object) {
        save_scalar(writer, value);
    } else if (!repeat_object(writer, value)) {
        begin_object(writer, value);
    }
    // A cast shares its object, so one may be both text and tag, or both vector and point in any units.
    if (value.header == GES_FORM_TAG) {
        save_step(writer, GES_SAVED_TAG);
    } else if (ges_is_spatial(value) && value.header != GES_FORM_VECTOR) {
        save_step(writer, ges_form_of(value) == GES_FORM_VECTOR ? GES_SAVED_VECTOR : GES_SAVED_POINT);
        ges_save_fixed(writer, (uint64_t)ges_unit_of(value), 1);
    }
}

void ges_save_message(ges_save_writer *writer, const ges_message *message) {
    begin_value(writer, ges_of_message(message));
    while (writer->frames.count != 0 && !ges_failed(writer->heap)) {
        ges_save_frame *frame = GES_STACK_TOP(&writer->frames, ges_save_frame);
        const ges_container *container = frame->container.as.object;
        if (frame->next == (container->object.flags >> GES_OBJECT_FIELDS_SHIFT) + (uint64_t)container->count) {
            writer->frames.count--;
            finish_object(writer, frame->container, frame->outer_hash);
            continue;
        }
        const ges_value *slot = &container->slots[frame->next++];
        // A shape's serial is the heap's own.
        if (frame->container.header != GES_FORM_SHAPE || slot != &((const ges_shape *)container)->map_header) {
            begin_value(writer, *slot);
        }
    }
    save_step(writer, GES_SAVED_END);
}
