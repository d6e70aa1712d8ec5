// Writing canonical JSON, with the properties of each object in order. The depth limit bounds the recursion.
#include <math.h>

#include "base/number_text.h"
#include "base/output.h"
#include "ges/json.h"
#include "value/boundary.h"
#include "value/external.h"
#include "value/table.h"
#include "json/base64.h"
#include "json/syntax.h"

typedef struct writer {
    ges_heap *heap;
    ges_write_fn write;
    void *user;
    uint64_t units;
    uint32_t visited;
    ges_json_problem problem;
    ges_output output;
} writer;

static bool pass_on(void *user, const void *bytes, size_t length) {
    writer *self = user;
    self->units += ges_utf16_length(bytes, length);
    if (self->units > GES_JSON_UTF16_UNITS) {
        return ges_json_refuse(&self->problem, GES_CODE_MESSAGE_RESOURCE_LIMIT,
                               "The JSON would be longer than 4,194,304 UTF-16 units.", -1);
    }
    bool written;
    GES_CALL_ENGINE(self->heap, written = self->write(self->user, bytes, length));
    return written;
}

static bool going(const writer *self) {
    return self->problem.code == NULL && !self->output.failed && !ges_failed(self->heap);
}

static void put(writer *self, const char *string) {
    ges_put_string(&self->output, string);
}

static void put_string(writer *self, const char *before, ges_value string) {
    put(self, before);
    ges_put_json_string(&self->output, ges_string_of(string)->bytes, ges_string_of(string)->length);
}

static void put_strings(writer *self, const ges_value *strings, size_t count) {
    for (size_t index = 0; index < count && going(self); index++) {
        put_string(self, index != 0 ? "," : "", strings[index]);
    }
}

static void put_quoted(writer *self, const char *before, const char *plain, size_t length) {
    put(self, before);
    ges_put_json_string(&self->output, plain, length);
}

static void put_integer(writer *self, const char *before, int64_t integer) {
    char digits[GES_NUMBER_TEXT_SIZE];
    put_quoted(self, before, digits, ges_format_int64(digits, integer));
}

static void put_real(writer *self, const char *before, double real) {
    char digits[GES_NUMBER_TEXT_SIZE];
    put_quoted(self, before, digits, ges_format_double(digits, real));
}

static void put_unit(writer *self, const char *before, ges_value value) {
    const char *suffix = ges_unit_suffix(ges_unit_of(value));
    put_quoted(self, before, suffix, strlen(suffix));
}

static void put_value(writer *self, ges_value value, unsigned depth);

/// Writes `{"key":...,"value":...}` for each name, with `start` up to the first colon.
static void put_pairs(writer *self, const char *start, const ges_value *names, const ges_value *values, size_t count,
                      unsigned depth) {
    for (size_t index = 0; index < count && going(self); index++) {
        put(self, index != 0 ? "," : "");
        put_string(self, start, names[index]);
        put(self, ",\"value\":");
        put_value(self, values[index], depth + 1);
        put(self, "}");
    }
}

static void put_message(writer *self, const ges_message *message, unsigned depth) {
    if (!ges_json_visit(&self->problem, &self->visited, depth, -1)) {
        return;
    }
    put(self, "{\"args\":[");
    put_pairs(self, "{\"name\":", ges_signature_of(message)->labels, message->arguments, message->count, depth);
    put_string(self, "],\"name\":", ges_signature_of(message)->name);
    put(self, ",\"tags\":[");
    if (!ges_is_nothing(message->tags)) {
        put_strings(self, ges_list_of(message->tags)->items, ges_list_of(message->tags)->count);
    }
    put(self, "]}");
}

static void put_entries(writer *self, const ges_map *map, unsigned depth) {
    const ges_shape *shape = ges_shape_of(map);
    put(self, "{\"entries\":[");
    put_pairs(self, "{\"key\":", shape->keys, map->values, map->count, depth);
    if (ges_is_nothing(shape->type_name)) {
        put(self, "],\"type\":\"Map\"");
    } else {
        put_string(self, "],\"name\":", shape->type_name);
        put(self, ",\"type\":\"Record\"");
    }
}

static void put_external(writer *self, ges_value external, unsigned depth) {
    ges_value record = ges_external_to_record(self->heap, external);
    if (!ges_is_nothing(record)) {
        put_entries(self, ges_map_of(record), depth);
        ges_drop(self->heap, record);
    }
}

static void put_list(writer *self, const ges_list *list, unsigned depth) {
    put(self, "{\"items\":[");
    for (uint32_t index = 0; index < list->count && going(self); index++) {
        put(self, index != 0 ? "," : "");
        put_value(self, list->items[index], depth + 1);
    }
    put(self, "],\"type\":\"List\"");
}

static void put_number(writer *self, ges_value number) {
    put_unit(self, "{\"type\":\"Number\",\"unit\":", number);
    if (ges_is_exact(number)) {
        put_integer(self, ",\"value\":", number.as.integer);
    } else {
        put_real(self, ",\"value\":", number.as.real);
    }
}

static void put_spatial(writer *self, ges_value value) {
    put(self, ges_form_of(value) == GES_FORM_VECTOR ? "{\"type\":\"Vector\"" : "{\"type\":\"Point\"");
    put_unit(self, ",\"unit\":", value);
    put_real(self, ",\"x\":", ges_xyz_of(value)[0]);
    put_real(self, ",\"y\":", ges_xyz_of(value)[1]);
    put_real(self, ",\"z\":", ges_xyz_of(value)[2]);
}

static void put_range(writer *self, ges_value value) {
    if (value.header == GES_FORM_INTEGER_RANGE) {
        const ges_integer_range *range = value.as.object;
        put_integer(self, "{\"from\":", range->from);
        put_integer(self, ",\"step\":", range->step);
        put_integer(self, ",\"to\":", range->to);
    } else {
        const ges_float_range *range = value.as.object;
        put_real(self, "{\"from\":", range->from);
        put_real(self, ",\"step\":", range->step);
        put_real(self, ",\"to\":", range->to);
    }
    put(self, ",\"type\":\"Range\"");
}

static void put_dice(writer *self, const ges_dice *dice) {
    put(self, "{\"rolls\":[");
    for (uint32_t index = 0; index < dice->count && going(self); index++) {
        put_integer(self, index != 0 ? "," : "", dice->rolls[index]);
    }
    put(self, "],\"type\":\"Dice\"");
}

static void put_handler(writer *self, const ges_signature *signature) {
    put(self, "{\"labels\":[");
    put_strings(self, signature->labels, signature->count);
    put_string(self, "],\"name\":", signature->name);
    put(self, ",\"type\":\"Handler\"");
}

/// Each kind opens its object, and this closes it.
static void put_value(writer *self, ges_value value, unsigned depth) {
    if (!ges_json_visit(&self->problem, &self->visited, depth, -1)) {
        return;
    }
    switch (ges_form_of(value)) {
    case GES_FORM_BOOLEAN:
        put(self, "{\"type\":\"Boolean\",\"value\":");
        put(self, value.as.integer != 0 ? "true" : "false");
        break;
    case GES_FORM_INTEGER:
    case GES_FORM_FLOAT: put_number(self, value); break;
    case GES_FORM_PERCENTAGE:
        if (!isfinite(value.as.real)) {
            (void)ges_json_refuse(&self->problem, GES_CODE_MESSAGE_INVALID_VALUE, "A percentage is infinite.", -1);
        }
        put_real(self, "{\"type\":\"Percentage\",\"value\":", value.as.real);
        break;
    case GES_FORM_SERIES:
        put(self, ges_series_of(value) == GES_SERIES_FIBONACCI ? "{\"kind\":\"fibonacci\"" : "{\"kind\":\"factorial\"");
        put_integer(self, ",\"offset\":", value.as.integer);
        put(self, ",\"type\":\"Series\"");
        break;
    case GES_FORM_TEXT: put_string(self, "{\"type\":\"Text\",\"value\":", value); break;
    case GES_FORM_TAG: put_string(self, "{\"type\":\"Tag\",\"value\":", value); break;
    case GES_FORM_VECTOR:
    case GES_FORM_POINT: put_spatial(self, value); break;
    case GES_FORM_INTEGER_RANGE:
    case GES_FORM_FLOAT_RANGE: put_range(self, value); break;
    case GES_FORM_BYTES:
        put(self, "{\"base64\":\"");
        ges_put_base64(&self->output, ges_bytes_of(value));
        put(self, "\",\"type\":\"Bytes\"");
        break;
    case GES_FORM_DICE: put_dice(self, ges_dice_of(value)); break;
    case GES_FORM_LIST: put_list(self, ges_list_of(value), depth); break;
    case GES_FORM_MAP:
    case GES_FORM_RECORD:
        ges_sort_entries(value);
        put_entries(self, ges_map_of(value), depth);
        break;
    case GES_FORM_EXTERNAL:
    case GES_FORM_STORED_EXTERNAL:
    case GES_FORM_OWNING_EXTERNAL: put_external(self, value, depth); break;
    case GES_FORM_HANDLER: put_handler(self, value.as.object); break;
    case GES_FORM_MESSAGE:
        put(self, "{\"type\":\"Message\",\"value\":");
        put_message(self, value.as.object, depth + 1);
        break;
    case GES_FORM_NOTHING:
    case GES_PRIVATE_FORMS: put(self, "{\"type\":\"Nothing\""); break;
    }
    put(self, "}");
}

static ges_status write_document(ges_value value, bool is_message, ges_write_fn write, void *user,
                                 ges_diagnostic **error) {
    GES_CLEAR(error);
    if (write == NULL || (is_message && ges_is_nothing(value))) {
        return GES_ERROR_ARGUMENT;
    }
    ges_loan loan;
    writer self = {.heap = ges_loan_begin(&loan, value), .write = write, .user = user};
    ges_output_begin(&self.output, pass_on, &self);
    put(&self, is_message ? "{\"message\":" : "{\"value\":");
    if (is_message) {
        put_message(&self, value.as.object, 0);
    } else {
        put_value(&self, value, 0);
    }
    put(&self, ",\"version\":1}");
    bool written = going(&self) && ges_output_end(&self.output) == GES_OK;
    ges_status status = ges_loan_end(&loan, error);
    if (written || status != GES_OK) {
        return status;
    }
    return self.problem.code != NULL ? ges_json_report(&self.problem, &self.heap->allocator, error) : GES_ERROR_WRITE;
}

ges_status ges_value_write_json(ges_value value, ges_write_fn write, void *user, ges_diagnostic **error) {
    return write_document(value, false, write, user, error);
}

ges_status ges_message_write_json(const ges_message *message, ges_write_fn write, void *user, ges_diagnostic **error) {
    return write_document(ges_message_value(message), true, write, user, error);
}
