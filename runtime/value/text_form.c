// The script's `as :Text`.
#include <math.h>

#include "base/names.h"
#include "base/number_text.h"
#include "base/output.h"
#include "base/utf8.h"
#include "heap/stack.h"
#include "value/boundary.h"
#include "value/external.h"
#include "value/table.h"

enum {
    FLOAT_WORK = 4,
    /// External values can refer to each other in a circle, so their text needs an end.
    EXTERNAL_DEPTH = 64
};

/// A list, map, record or message that is being written.
typedef struct open_value {
    ges_value value;
    uint32_t next;
    uint32_t is_snapshot; ///< It is a record of an external value's fields, which the frame owns.
} open_value;

typedef struct formatter {
    ges_heap *heap;
    ges_stack open; ///< Of `open_value`.
    unsigned external_depth;
    ges_output output;
} formatter;

static size_t add_suffix(char *out, size_t length, const char *suffix) {
    while (*suffix != '\0') {
        out[length++] = *suffix++;
    }
    return length;
}

/// Writes a number or percentage into `out[GES_NUMBER_TEXT_SIZE]`.
GES_LOCAL_INLINE size_t format_numeric(char *out, ges_value value) {
    if (value.header == GES_FORM_PERCENTAGE) {
        return isfinite(value.as.real) ? ges_format_percentage(out, value.as.real)
                                       : add_suffix(out, ges_format_double(out, value.as.real), "%");
    }
    size_t length = ges_form_of(value) == GES_FORM_INTEGER ? ges_format_int64(out, value.as.integer)
                                                           : ges_format_double(out, value.as.real);
    return ges_unit_of(value) == GES_UNIT_NONE ? length : add_suffix(out, length, ges_unit_suffix(ges_unit_of(value)));
}

static void put(formatter *self, const char *string) {
    ges_put_string(&self->output, string);
}

static void put_bare(formatter *self, ges_value string) {
    ges_put(&self->output, ges_string_of(string)->bytes, ges_string_of(string)->length);
}

static void put_numeric(formatter *self, const char *before, ges_value value) {
    char digits[GES_NUMBER_TEXT_SIZE];
    (void)ges_charge(self->heap, ges_form_of(value) == GES_FORM_INTEGER ? 1 : FLOAT_WORK);
    put(self, before);
    ges_put(&self->output, digits, format_numeric(digits, value));
}

static void put_real(formatter *self, const char *before, double real, ges_unit unit) {
    put_numeric(self, before, (ges_value){GES_HEADER(GES_FORM_FLOAT, unit), {.real = real}});
}

static void put_integer(formatter *self, const char *before, int64_t integer) {
    put_numeric(self, before, ges_of_integer(integer, GES_UNIT_NONE));
}

static void put_quoted(formatter *self, ges_text text) {
    put(self, "\"");
    for (const char *quote; (quote = memchr(text.data, '"', text.length)) != NULL && ges_charge(self->heap, 1);) {
        size_t length = (size_t)(quote - text.data) + 1;
        ges_put(&self->output, text.data, length);
        put(self, "\"");
        text = (ges_text){quote + 1, text.length - length};
    }
    ges_put(&self->output, text.data, text.length);
    put(self, "\"");
}

static void put_range(formatter *self, ges_value value) {
    if (value.header == GES_FORM_INTEGER_RANGE) {
        const ges_integer_range *range = value.as.object;
        put_integer(self, ":Range(from: ", range->from);
        put_integer(self, ", to: ", range->to);
        put_integer(self, ", step: ", range->step);
    } else {
        const ges_float_range *range = value.as.object;
        put_real(self, ":Range(from: ", range->from, GES_UNIT_NONE);
        put_real(self, ", to: ", range->to, GES_UNIT_NONE);
        put_real(self, ", step: ", range->step, GES_UNIT_NONE);
    }
    put(self, ")");
}

static void put_spatial(formatter *self, ges_value value) {
    const char *start = ges_form_of(value) == GES_FORM_VECTOR ? ":Vector(x: " : ":Point(x: ";
    put_real(self, start, ges_xyz_of(value)[0], ges_unit_of(value));
    put_real(self, ", y: ", ges_xyz_of(value)[1], ges_unit_of(value));
    put_real(self, ", z: ", ges_xyz_of(value)[2], ges_unit_of(value));
    put(self, ")");
}

static void put_dice(formatter *self, const ges_dice *dice) {
    put(self, ":Dice[");
    for (uint32_t index = 0; index < dice->count && !self->output.failed; index++) {
        put_integer(self, index != 0 ? ", " : "", dice->rolls[index]);
    }
    put(self, "]");
}

static void put_bytes(formatter *self, const ges_bytes *bytes) {
    static const char digits[] = "0123456789abcdef";
    put(self, ":Bytes(\"");
    uint32_t count = ges_charge(self->heap, bytes->count / 2) ? bytes->count : 0;
    for (uint32_t index = 0; index < count && !self->output.failed; index++) {
        const char pair[] = {digits[bytes->data[index] >> 4], digits[bytes->data[index] & 15]};
        ges_put(&self->output, pair, sizeof pair);
    }
    put(self, "\")");
}

static void put_handler(formatter *self, const ges_signature *signature) {
    (void)ges_charge(self->heap, signature->count);
    put(self, ":Handler(");
    put_bare(self, signature->name);
    put(self, "(");
    for (uint32_t index = 0; index < signature->count; index++) {
        put(self, index != 0 ? ", " : "");
        put_bare(self, signature->labels[index]);
    }
    put(self, "))");
}

/// Writes all that comes before the first part, and leaves the parts to the caller.
static bool open_parts(formatter *self, ges_value value, bool is_snapshot) {
    open_value *frame =
        ges_order_entries(self->heap, value) ? GES_STACK_PUSH(self->heap, &self->open, open_value) : NULL;
    if (frame == NULL) {
        return false;
    }
    *frame = (open_value){value, 0, is_snapshot};
    self->external_depth += is_snapshot;
    if (value.header == GES_FORM_MESSAGE) {
        put(self, ":Message(");
        put_bare(self, ges_signature_of(value.as.object)->name);
        put(self, "(");
        return true;
    }
    if (ges_form_of(value) == GES_FORM_RECORD) {
        put(self, ":Record(");
        put_quoted(self, ges_text_of(ges_shape_of(ges_map_of(value))->type_name));
        put(self, ", ");
    }
    put(self, ges_is_map(value) && ges_map_of(value)->count == 0 ? "[:" : "[");
    return true;
}

static void open_external(formatter *self, ges_value external) {
    if (self->external_depth == EXTERNAL_DEPTH) {
        ges_fail_limit(self->heap, "MaxExternalDepth", EXTERNAL_DEPTH);
        return;
    }
    ges_value record = ges_external_to_record(self->heap, external);
    if (!ges_is_nothing(record) && !open_parts(self, record, true)) {
        ges_drop(self->heap, record);
    }
}

static void begin_value(formatter *self, ges_value value) {
    switch (ges_form_of(value)) {
    case GES_FORM_BOOLEAN: put(self, value.as.integer != 0 ? "true" : "false"); break;
    case GES_FORM_INTEGER:
    case GES_FORM_FLOAT:
    case GES_FORM_PERCENTAGE: put_numeric(self, "", value); break;
    case GES_FORM_TEXT: put_quoted(self, ges_text_of(value)); break;
    case GES_FORM_TAG:
        put(self, "#");
        put_bare(self, value);
        break;
    case GES_FORM_SERIES:
        put(self, ges_series_of(value) == GES_SERIES_FIBONACCI ? ":Series(fibonacci" : ":Series(factorial");
        put_integer(self, ", offset: ", value.as.integer);
        put(self, ")");
        break;
    case GES_FORM_VECTOR:
    case GES_FORM_POINT: put_spatial(self, value); break;
    case GES_FORM_INTEGER_RANGE:
    case GES_FORM_FLOAT_RANGE: put_range(self, value); break;
    case GES_FORM_BYTES: put_bytes(self, ges_bytes_of(value)); break;
    case GES_FORM_DICE: put_dice(self, ges_dice_of(value)); break;
    case GES_FORM_HANDLER: put_handler(self, value.as.object); break;
    case GES_FORM_LIST:
    case GES_FORM_MAP:
    case GES_FORM_RECORD:
    case GES_FORM_MESSAGE: (void)open_parts(self, value, false); break;
    case GES_FORM_EXTERNAL:
    case GES_FORM_STORED_EXTERNAL:
    case GES_FORM_OWNING_EXTERNAL: open_external(self, value); break;
    case GES_FORM_NOTHING:
    case GES_PRIVATE_FORMS: put(self, "nothing"); break;
    }
}

/// Writes the key or label of a part, if it has one, and returns the part.
static ges_value begin_part(formatter *self, ges_value whole, uint32_t index) {
    put(self, index != 0 ? ", " : "");
    if (whole.header == GES_FORM_LIST) {
        return ges_list_of(whole)->items[index];
    }
    if (whole.header == GES_FORM_MESSAGE) {
        const ges_message *message = whole.as.object;
        ges_value label = ges_signature_of(message)->labels[index];
        if (!ges_text_is(ges_text_of(label), "_")) {
            put_bare(self, label);
            put(self, ": ");
        }
        return message->arguments[index];
    }
    ges_value key = ges_shape_of(ges_map_of(whole))->keys[index];
    if (ges_is_lower_name(ges_text_of(key))) {
        put_bare(self, key);
    } else {
        put_quoted(self, ges_text_of(key));
    }
    put(self, ": ");
    return ges_map_of(whole)->values[index];
}

static void close_parts(formatter *self, ges_value whole) {
    if (whole.header != GES_FORM_MESSAGE) {
        put(self, ges_form_of(whole) == GES_FORM_RECORD ? "])" : "]");
        return;
    }
    ges_value tags = ((const ges_message *)whole.as.object)->tags;
    put(self, ")");
    for (int64_t index = 0; index < ges_length_of(tags) && ges_charge(self->heap, 1); index++) {
        put(self, index == 0 ? " with #" : ", #");
        put_bare(self, ges_list_of(tags)->items[index]);
    }
    put(self, ")");
}

/// Writes a value as it appears inside a list. The end of the text is still held in the formatter's output.
static GES_COLD void format(formatter *self, ges_heap *heap, ges_value value, ges_write_fn write, void *user) {
    open_value first_frames[32];
    self->heap = heap;
    self->open = GES_STACK_IN(first_frames);
    self->external_depth = 0;
    ges_output_begin(&self->output, write, user);
    begin_value(self, value);
    while (self->open.count != 0) {
        open_value *top = GES_STACK_TOP(&self->open, open_value);
        if (!self->output.failed && !ges_failed(heap) && ges_charge(heap, 2)) {
            if (top->next < ((const ges_container *)top->value.as.object)->count) {
                begin_value(self, begin_part(self, top->value, top->next++));
                continue;
            }
            close_parts(self, top->value);
        }
        if (top->is_snapshot) {
            ges_drop(heap, top->value);
            self->external_depth--;
        }
        self->open.count--;
    }
    ges_stack_end(heap, &self->open);
    self->open.items = NULL;
}

typedef struct collector {
    ges_heap *heap;
    ges_stack bytes;
} collector;

static bool collect(void *user, const void *bytes, size_t length) {
    collector *self = user;
    char *room = ges_charge_bytes(self->heap, length) ? ges_stack_add(self->heap, &self->bytes, length, 1) : NULL;
    if (room != NULL) {
        memcpy(room, bytes, length);
    }
    return room != NULL;
}

static GES_NOINLINE ges_value composite_text(ges_heap *heap, ges_value value) {
    char first_bytes[512];
    collector collected = {heap, GES_STACK_IN(first_bytes)};
    formatter self;
    format(&self, heap, value, collect, &collected);
    ges_value text = GES_NOTHING;
    if (ges_output_end(&self.output) == GES_OK && !ges_failed(heap)) {
        text = ges_of_string(heap, GES_FORM_TEXT, (ges_text){collected.bytes.items, collected.bytes.count});
    }
    ges_stack_end(heap, &collected.bytes);
    return text;
}

static GES_NOINLINE ges_value tag_text(ges_heap *heap, const ges_string *name) {
    ges_string *string = ges_string_new(heap, (uint64_t)name->length + 1, (uint64_t)name->scalars + 1);
    if (string != NULL) {
        string->bytes[0] = '#';
        memcpy(string->bytes + 1, name->bytes, name->length);
    }
    return ges_of_object(GES_FORM_TEXT, string);
}

static GES_NOINLINE ges_value numeric_text(ges_heap *heap, ges_value value) {
    char digits[GES_NUMBER_TEXT_SIZE];
    size_t length = format_numeric(digits, value);
    // Only a unit's symbol can be other than ASCII.
    ges_string *string =
        ges_string_new(heap, length, ges_unit_of(value) == GES_UNIT_NONE ? length : ges_utf8_count(digits, length));
    if (string != NULL) {
        memcpy(string->bytes, digits, length);
    }
    return ges_of_object(GES_FORM_TEXT, string);
}

ges_value ges_to_text(ges_heap *heap, ges_value value) {
    if (value.header == GES_FORM_TEXT) {
        return ges_hold(heap, value);
    }
    if (!ges_has_few_digits(value)) {
        return value.header == GES_FORM_TAG                                  ? tag_text(heap, ges_string_of(value))
               : ges_is_number(value) || value.header == GES_FORM_PERCENTAGE ? numeric_text(heap, value)
                                                                             : composite_text(heap, value);
    }
    ges_string *string = ges_string_new(heap, 0, 0);
    if (GES_LIKELY(string != NULL)) {
        uint32_t length;
        uint64_t digits = ges_digits_prefix(value, &length);
        ges_set_prefix(string, digits, length);
        string->scalars = length;
    }
    return ges_of_object(GES_FORM_TEXT, string);
}

typedef struct bounded_writer {
    ges_write_fn write;
    void *user;
    size_t room;
    bool overflowed;
    ges_heap *heap;
} bounded_writer;

static bool write_bounded(void *user, const void *bytes, size_t length) {
    bounded_writer *self = user;
    self->overflowed = length > self->room;
    if (self->overflowed) {
        return false;
    }
    self->room -= length;
    bool written;
    GES_CALL_ENGINE(self->heap, written = self->write(self->user, bytes, length));
    return written;
}

ges_status ges_value_write(ges_value value, ges_write_fn write, void *user) {
    if (write == NULL) {
        return GES_ERROR_ARGUMENT;
    }
    ges_loan loan;
    bounded_writer writer = {write, user, GES_MAX_WRITTEN_TEXT, false, ges_loan_begin(&loan, value)};
    formatter self;
    if (value.header == GES_FORM_TEXT) {
        ges_output_begin(&self.output, write_bounded, &writer);
        put_bare(&self, value);
    } else {
        format(&self, writer.heap, value, write_bounded, &writer);
    }
    ges_status status = ges_loan_end(&loan, NULL);
    if (status == GES_OK) {
        status = ges_output_end(&self.output);
    }
    return writer.overflowed ? GES_ERROR_LIMIT : status;
}
