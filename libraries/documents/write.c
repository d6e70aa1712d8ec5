// Writing a document in the recommended layout.
//
// The text is read back before the caller gets any of it. So the reader alone says what a document can hold.
#include "ges/message.h"
#include "quantity.h"
#include "syntax.h"

typedef struct writer {
    ges_heap *heap;
    ges_document_options options;
    ges_buffer text;
    size_t scalars;
    size_t column;
    bool is_trying;  ///< A container is being tried on one line.
    bool overflowed; ///< It does not fit, and nothing more is written until that is undone.
    ges_status status;
} writer;

static bool is_writing(const writer *self) {
    return self->status == GES_OK && !self->overflowed;
}

static void fail(writer *self, ges_status status) {
    if (is_writing(self)) {
        self->status = status;
    }
}

static bool put_bytes(void *user, const void *bytes, size_t length) {
    writer *self = user;
    for (size_t index = 0; index < length && is_writing(self); index++) {
        char byte = ((const char *)bytes)[index];
        bool breaks = byte == '\n' || byte == '\r';
        self->scalars += starts_scalar(byte);
        self->column = breaks ? 0 : self->column + starts_scalar(byte);
        self->overflowed = self->is_trying && (breaks || self->column > self->options.line_width);
        if (self->scalars > self->options.max_scalars) {
            fail(self, GES_ERROR_LIMIT);
        }
    }
    if (is_writing(self) && !ges_buffer_write(&self->text, bytes, length)) {
        fail(self, GES_ERROR_MEMORY);
    }
    return is_writing(self);
}

static void put(writer *self, const char *string) {
    put_bytes(self, string, strlen(string));
}

static void put_quoted(writer *self, ges_text text) {
    put(self, "\"");
    for (size_t index = 0; index < text.length && is_writing(self); index++) {
        put_bytes(self, text.data + index, 1);
        put_bytes(self, "\"", text.data[index] == '"');
    }
    put(self, "\"");
}

static void put_key(writer *self, ges_value map, size_t index) {
    ges_text key;
    if (!ges_value_key(map, index, &key)) {
        return;
    }
    // Passing `key` itself makes GCC 12 see a dangling pointer.
    if (is_field_name((ges_text){key.data, key.length})) {
        put_bytes(self, key.data, key.length);
    } else {
        put_quoted(self, key);
    }
    put(self, ": ");
}

static void start_line(writer *self, unsigned level) {
    put(self, "\n");
    for (size_t spaces = (size_t)level * self->options.indentation; spaces > 0; spaces--) {
        put(self, " ");
    }
}

/// `level` counts the containers around the value.
static void put_value(writer *self, ges_value value, unsigned level, bool is_inline);

static void put_message(writer *self, const ges_message *message, unsigned level) {
    put(self, ":Message(");
    put(self, ges_message_name(message));
    put(self, "(");
    for (size_t index = 0; index < ges_message_count(message) && is_writing(self); index++) {
        const char *label = ges_signature_label(ges_message_signature(message), index);
        put(self, index > 0 ? ", " : "");
        if (strcmp(label, "_") != 0) {
            put(self, label);
            put(self, ": ");
        }
        put_value(self, ges_message_argument(message, index), level + 1, true);
    }
    put(self, ")");
    for (size_t index = 0; index < ges_message_tag_count(message) && is_writing(self); index++) {
        put(self, index > 0 ? ", #" : " with #");
        put(self, ges_message_tag(message, index));
    }
    put(self, ")");
}

static void put_container(writer *self, ges_value value, unsigned level, bool is_inline) {
    bool is_record = ges_value_kind(value) == GES_KIND_RECORD;
    if (is_record) {
        put(self, ":Record(");
        put_quoted(self, ges_text_from(ges_value_type_name(value)));
        put(self, ", ");
    }
    put(self, ges_value_length(value) == 0 && ges_value_kind(value) != GES_KIND_LIST ? "[:" : "[");
    ges_value item;
    for (size_t index = 0; is_writing(self) && ges_value_item(value, index, &item); index++) {
        if (is_inline) {
            put(self, index > 0 ? ", " : "");
        } else {
            start_line(self, level + 1);
        }
        put_key(self, value, index);
        put_value(self, item, level + 1, is_inline);
    }
    if (!is_inline) {
        start_line(self, level);
    }
    put(self, is_record ? "])" : "]");
}

static void lay_out_container(writer *self, ges_value value, unsigned level) {
    size_t length = self->text.length;
    size_t scalars = self->scalars;
    size_t column = self->column;
    self->is_trying = true;
    put_container(self, value, level, true);
    self->is_trying = false;
    if (self->overflowed) {
        self->overflowed = false;
        self->text.length = length;
        self->scalars = scalars;
        self->column = column;
        put_container(self, value, level, false);
    }
}

static void put_value(writer *self, ges_value value, unsigned level, bool is_inline) {
    if (level > GES_DOCUMENT_MAX_DEPTH) {
        fail(self, GES_ERROR_LIMIT);
        return;
    }
    ges_kind kind = ges_value_kind(value);
    if (kind == GES_KIND_LIST || kind == GES_KIND_MAP || kind == GES_KIND_RECORD) {
        if (is_inline || ges_value_length(value) == 0) {
            put_container(self, value, level, true);
        } else {
            lay_out_container(self, value, level);
        }
    } else if (kind == GES_KIND_MESSAGE) {
        put_message(self, ges_value_message(value), level);
    } else if (kind == GES_KIND_TEXT) {
        put_quoted(self, ges_value_text(value));
    } else if (kind == GES_KIND_EXTERNAL) {
        fail(self, GES_ERROR_ARGUMENT);
    } else if (ges_value_is_numeric(value) && ges_value_unit(value) != GES_UNIT_NONE && self->options.prefixed_units) {
        fail(self, ges_document_write_quantity(self->heap, value, put_bytes, self));
    } else {
        fail(self, ges_value_write(value, put_bytes, self));
    }
}

static void put_document(writer *self, const ges_document *document) {
    if (ges_value_kind(document->root) == GES_KIND_RECORD) {
        put(self, ":Schema(:");
        put(self, ges_value_type_name(document->root));
        put(self, ")\n");
    } else if (ges_value_kind(document->root) != GES_KIND_MAP) {
        fail(self, GES_ERROR_ARGUMENT);
    } else if (ges_value_kind(document->schema_file) == GES_KIND_TEXT) {
        put(self, ":Schema(");
        put_quoted(self, ges_value_text(document->schema_file));
        put(self, ")\n");
    }
    ges_value item;
    for (size_t index = 0; is_writing(self) && ges_value_item(document->root, index, &item); index++) {
        put_key(self, document->root, index);
        put_value(self, item, 0, false);
        put(self, "\n");
    }
}

static ges_status read_back(const writer *self, const ges_document *document) {
    ges_document again = GES_INIT(ges_document);
    bool equal = false;
    ges_status status = ges_document_read(self->heap, self->text.data, self->text.length, &self->options, &again, NULL);
    if (status == GES_OK) {
        status = ges_value_equal(again.root, document->root, &equal);
    }
    if (status == GES_OK && equal) {
        status = ges_value_equal(again.schema_file, document->schema_file, &equal);
    }
    ges_document_release(&again);
    return status == GES_ERROR_FORMAT || (status == GES_OK && !equal) ? GES_ERROR_ARGUMENT : status;
}

ges_status ges_document_write(const ges_document *document, const ges_document_options *options, ges_write_fn write,
                              void *user) {
    writer self = {.status = GES_OK};
    if (document == NULL || document->struct_size < sizeof *document || write == NULL ||
        !resolve_options(options, &self.options)) {
        return GES_ERROR_ARGUMENT;
    }
    ges_status status = ges_heap_create(self.options.allocator, &self.heap);
    if (status != GES_OK) {
        return status;
    }
    self.text = buffer_for(&self.options);
    put_document(&self, document);
    status = self.status == GES_OK ? read_back(&self, document) : self.status;
    if (status == GES_OK && self.text.length > 0 && !write(user, self.text.data, self.text.length)) {
        status = GES_ERROR_WRITE;
    }
    ges_buffer_release(&self.text);
    ges_heap_release(self.heap);
    return status;
}
