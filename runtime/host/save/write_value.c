// Writing messages: each value after its parts, in constant C stack.
#include <stdio.h>

#include "host/save/writer.h"
#include "value/table.h"

void ges_save_bytes(ges_save_writer *writer, const void *bytes, size_t size) {
    if (writer->hashing) {
        writer->hash = ges_hash_word(writer->hash, ges_hash_bytes(bytes, size));
    } else if (!ges_buffer_write(&writer->bytes, bytes, size)) {
        ges_fail_memory(writer->heap);
    }
}

static GES_NOINLINE void write_fixed(ges_save_writer *writer, uint64_t value, size_t size) {
    ges_buffer *buffer = &writer->bytes;
    uint8_t bytes[sizeof value];
    bool has_room = size < buffer->capacity - buffer->length;
    uint8_t *place = has_room ? (uint8_t *)buffer->data + buffer->length : bytes;
    for (size_t index = 0; index < size; index++, value >>= 8) {
        place[index] = (uint8_t)value;
    }
    if (has_room) {
        buffer->length += size;
    } else {
        ges_save_bytes(writer, bytes, size);
    }
}

GES_LOCAL_INLINE void save_fixed(ges_save_writer *writer, uint64_t value, size_t size) {
    GES_ASSERT(size <= sizeof value);
    if (writer->hashing) {
        writer->hash = ges_hash_word(writer->hash + 1, value);
    } else {
        write_fixed(writer, value, size);
    }
}

void ges_save_fixed(ges_save_writer *writer, uint64_t value, size_t size) {
    save_fixed(writer, value, size);
}

void ges_save_count(ges_save_writer *writer, uint64_t value) {
    for (; value >= 0x80 && !writer->hashing; value >>= 7) {
        write_fixed(writer, value | 0x80, 1);
    }
    save_fixed(writer, value, 1);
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

static void refuse_external(ges_save_writer *writer, ges_value value, const char *reason) {
    char message[GES_MESSAGE_SIZE];
    const char *name = ges_value_type_name(value);
    (void)snprintf(message, sizeof message, "A value of the external type '%.200s' cannot be saved: %s.", name, reason);
    ges_diagnostic draft = ges_diagnostic_draft(GES_PHASE_RUNTIME, GES_CODE_SAVE_EXTERNAL_VALUE, message);
    draft.symbol = name;
    draft.symbol_kind = GES_SYMBOL_TYPE;
    ges_fail_with(writer->heap, &draft);
}

/// A codec encodes every external value. Without one, only a value that is just its payload can be saved.
static void save_external(ges_save_writer *writer, ges_value value) {
    if (writer->codec == NULL && !ges_is_counted(value)) {
        save_step(writer, GES_SAVED_EXTERNAL);
        ges_save_string(writer, ges_value_type_name(value));
        ges_save_fixed(writer, ges_value_payload(value), 8);
        return;
    }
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
    save_fixed(writer, step | (value.header & 0xFF00), 2);
    save_fixed(writer, (uint64_t)value.as.integer, 8);
}

/// Both forms of range have three words in the same places.
static void save_range(ges_save_writer *writer, ges_saved_step step, const ges_integer_range *range) {
    save_step(writer, step);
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

static void save_coordinates(ges_save_writer *writer, const double *xyz) {
    save_step(writer, GES_SAVED_COORDINATES);
    for (int axis = 0; axis < 3; axis++) {
        ges_save_fixed(writer, ges_binary64_bits(xyz[axis]), 8);
    }
}

static void save_container(ges_save_writer *writer, ges_saved_step step, const ges_container *container) {
    save_step(writer, step);
    ges_save_count(writer, container->count);
}

/// What is shared decides what the byte limit counts, but is no part of a value, so a hash leaves it out.
static bool is_saved_as_interned(const ges_save_writer *writer, const ges_object *object) {
    return !writer->hashing && (object->flags & GES_OBJECT_INTERNED) != 0;
}

/// Writes the step that makes a value, once its parts are written.
static void save_maker(ges_save_writer *writer, ges_value value) {
    const void *object = value.as.object;
    switch (ges_form_of(value)) {
    case GES_FORM_BOOLEAN: save_step(writer, value.as.integer != 0 ? GES_SAVED_TRUE : GES_SAVED_FALSE); break;
    case GES_FORM_INTEGER: save_word(writer, GES_SAVED_INTEGER, value); break;
    case GES_FORM_FLOAT: save_word(writer, GES_SAVED_FLOAT, value); break;
    case GES_FORM_PERCENTAGE: save_word(writer, GES_SAVED_PERCENTAGE, value); break;
    case GES_FORM_SERIES: save_word(writer, GES_SAVED_SERIES, value); break;
    case GES_FORM_EXTERNAL:
    case GES_FORM_OWNING_EXTERNAL: save_external(writer, value); break;
    case GES_FORM_STORED_EXTERNAL:
        save_container(writer, GES_SAVED_STORED_EXTERNAL, object);
        ges_save_string(writer, ges_value_type_name(value));
        break;
    case GES_FORM_TEXT:
    case GES_FORM_TAG:
        save_step(writer, is_saved_as_interned(writer, object) ? GES_SAVED_INTERNED_TEXT : GES_SAVED_TEXT);
        save_sized(writer, ges_text_of(value).data, ges_text_of(value).length);
        break;
    case GES_FORM_VECTOR:
    case GES_FORM_POINT: save_coordinates(writer, ges_xyz_of(value)); break;
    case GES_FORM_INTEGER_RANGE: save_range(writer, GES_SAVED_INTEGER_RANGE, object); break;
    case GES_FORM_FLOAT_RANGE: save_range(writer, GES_SAVED_FLOAT_RANGE, object); break;
    case GES_FORM_BYTES:
        save_step(writer, GES_SAVED_BYTES);
        save_sized(writer, ges_bytes_of(value)->data, ges_bytes_of(value)->count);
        break;
    case GES_FORM_DICE: save_dice(writer, object); break;
    case GES_FORM_HANDLER:
        save_step(writer, GES_SAVED_HANDLER);
        ges_save_string(writer, ges_signature_id(object));
        break;
    case GES_FORM_LIST: save_container(writer, GES_SAVED_LIST, object); break;
    case GES_FORM_MAP:
    case GES_FORM_RECORD:
        save_container(writer, ges_is_table(value) && !writer->hashing ? GES_SAVED_COMPUTED_MAP : GES_SAVED_MAP,
                       object);
        break;
    case GES_FORM_MESSAGE: save_container(writer, GES_SAVED_MESSAGE, object); break;
    case GES_FORM_NOTHING:
    case GES_PRIVATE_FORMS:
        if (value.header == GES_FORM_SHAPE) {
            save_container(writer, is_saved_as_interned(writer, object) ? GES_SAVED_INTERNED_SHAPE : GES_SAVED_SHAPE,
                           object);
        } else {
            save_step(writer, GES_SAVED_NOTHING);
        }
    }
}

/// Each table is written with keys of its own.
GES_LOCAL_INLINE bool may_recur(ges_save_writer *writer, ges_value value) {
    if (!ges_is_counted(value)) {
        return false;
    }
    return ges_may_recur(value.as.object)
               ? !ges_are_table_keys(value)
               : writer->frames.count != 0 &&
                     ges_are_shared_keys(GES_STACK_TOP(&writer->frames, ges_save_frame)->container);
}

/// Writes an object whose parts are done, and remembers it if it may come again. A save marks it by its number. A hash
/// marks it by its own hash, which a repeat mixes in alike, so that the result does not depend on what is shared.
static void finish_object(ges_save_writer *writer, ges_value value, uint64_t outer_hash) {
    save_maker(writer, value);
    bool is_marked = may_recur(writer, value);
    uintptr_t mounted = is_marked ? (uintptr_t)ges_memo_get(&writer->mounted, value.as.object) : 0;
    if (mounted != 0 && !is_saved_as_interned(writer, value.as.object)) {
        save_step(writer, GES_SAVED_MOUNTED);
        ges_save_count(writer, mounted - 1);
        writer->object_count++;
    }
    uint64_t mark = writer->hashing ? writer->hash : writer->object_count++;
    writer->hash = ges_hash_word(outer_hash, mark);
    uint64_t *place = is_marked ? GES_STACK_PUSH(writer->heap, &writer->marks, uint64_t) : NULL;
    if (place != NULL) {
        *place = mark;
        (void)ges_memo_put(writer->heap, &writer->seen, value.as.object, (void *)(uintptr_t)writer->marks.count);
    }
}

static bool repeat_object(ges_save_writer *writer, ges_value value) {
    uintptr_t place = may_recur(writer, value) ? (uintptr_t)ges_memo_get(&writer->seen, value.as.object) : 0;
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
    ges_sort_entries(value);
    ges_save_frame *frame = GES_STACK_PUSH(writer->heap, &writer->frames, ges_save_frame);
    if (frame != NULL) {
        *frame = (ges_save_frame){value, outer_hash, 0};
    }
}

static void begin_value(ges_save_writer *writer, ges_value value) {
    bool is_object = ges_is_counted(value) ? ges_layout_of(value) != GES_LAYOUT_OPAQUE
                                           : ges_is_external(value) && writer->codec != NULL;
    if (!is_object) {
        save_maker(writer, value);
        return;
    }
    if (!repeat_object(writer, value)) {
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

void ges_save_value(ges_save_writer *writer, ges_value value) {
    begin_value(writer, value);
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
