// The functions of <ges/message.h>.
#include "value/boundary.h"
#include "value/spelling.h"

static ges_status give_text(bool valid, ges_text text, ges_text *normalized) {
    if (normalized == NULL) {
        return GES_ERROR_ARGUMENT;
    }
    *normalized = valid ? text : (ges_text){NULL, 0};
    return valid ? GES_OK : GES_ERROR_NAME;
}

ges_status ges_normalize_message_name(const char *name, ges_text *normalized) {
    ges_text trimmed = ges_text_trim(ges_text_from(name != NULL ? name : ""));
    return give_text(name == NULL || ges_is_upper_name(trimmed), trimmed, normalized);
}

ges_status ges_normalize_label(const char *label, ges_text *normalized) {
    ges_text trimmed;
    bool valid = ges_normalize_label_text(ges_text_from(label), &trimmed);
    return give_text(valid, trimmed, normalized);
}

// The public results are pointers of two types, so the work is done on values and stored by these.

static ges_status give_signature(ges_status status, const ges_value *made, ges_signature **signature) {
    if (signature != NULL) {
        *signature = status == GES_OK ? made->as.object : NULL;
    }
    return status;
}

static ges_status give_message(ges_status status, const ges_value *made, ges_message **message) {
    if (message != NULL) {
        *message = status == GES_OK ? made->as.object : NULL;
    }
    return status;
}

/// A signature from checked spellings: `count` labels in an array, then those in `items`.
static ges_status make_signature(ges_heap *heap, ges_text name, const char *const *labels, size_t count, ges_text items,
                                 ges_value *made) {
    ges_heap storage;
    heap = ges_heap_enter(heap, &storage);
    ges_list *names = ges_list_new(heap, (uint64_t)count + 1);
    bool going = names != NULL && ges_list_push_text(heap, &names, name);
    for (size_t index = 0; going && (index < count || items.data != NULL); index++) {
        ges_text label;
        (void)ges_normalize_label_text(index < count ? ges_text_from(labels[index]) : ges_text_take(&items, ','),
                                       &label);
        going = ges_list_push_text(heap, &names, label);
    }
    return ges_hand_over(heap, ges_signature_of_list(heap, names), made);
}

ges_status ges_signature_create(ges_heap *heap, const char *name, const char *const *labels, size_t count,
                                ges_signature **signature) {
    ges_text trimmed;
    ges_status status = signature != NULL && name != NULL && ges_is_array(labels, count)
                            ? ges_normalize_message_name(name, &trimmed)
                            : GES_ERROR_ARGUMENT;
    for (size_t index = 0; status == GES_OK && index < count; index++) {
        ges_text label;
        status = ges_normalize_label(labels[index], &label);
    }
    ges_value made;
    if (status == GES_OK) {
        status = make_signature(heap, trimmed, labels, count, (ges_text){NULL, 0}, &made);
    }
    return give_signature(status, &made, signature);
}

ges_status ges_signature_parse(ges_heap *heap, const char *text, ges_signature **signature) {
    if (text == NULL || signature == NULL) {
        return give_signature(GES_ERROR_ARGUMENT, NULL, signature);
    }
    ges_text name;
    ges_text items;
    bool valid = ges_split_parentheses(ges_text_from(text), &name, &items) && ges_is_upper_name(name);
    for (ges_text rest = items, label; valid && rest.data != NULL;) {
        valid = ges_take_label(&rest, &label);
    }
    ges_value made;
    return give_signature(valid ? make_signature(heap, name, NULL, 0, items, &made) : GES_ERROR_NAME, &made, signature);
}

ges_status ges_signature_keep(ges_heap *heap, const ges_signature *signature, ges_signature **kept) {
    ges_value made;
    bool valid = signature != NULL && kept != NULL;
    return give_signature(valid ? ges_value_keep(heap, ges_signature_value(signature), &made) : GES_ERROR_ARGUMENT,
                          &made, kept);
}

void ges_signature_release(ges_signature *signature) {
    ges_value_release(ges_signature_value(signature));
}

const char *ges_signature_name(const ges_signature *signature) {
    return signature != NULL ? ges_string_of(signature->name)->bytes : NULL;
}

const char *ges_signature_id(const ges_signature *signature) {
    return signature != NULL ? ges_string_of(signature->id)->bytes : NULL;
}

size_t ges_signature_count(const ges_signature *signature) {
    return signature != NULL ? signature->count : 0;
}

const char *ges_signature_label(const ges_signature *signature, size_t index) {
    return signature != NULL && index < signature->count ? ges_string_of(signature->labels[index])->bytes : NULL;
}

bool ges_signature_matches(const ges_signature *signature, const ges_message *message) {
    return signature != NULL && message != NULL && ges_signature_equal(signature, ges_signature_of(message));
}

ges_value ges_signature_value(const ges_signature *signature) {
    return ges_of_object(GES_FORM_HANDLER, signature);
}

const ges_signature *ges_value_signature(ges_value value) {
    return value.header == GES_FORM_HANDLER ? value.as.object : NULL;
}

ges_status ges_message_create(ges_heap *heap, const ges_signature *signature, const ges_value *arguments, size_t count,
                              ges_message **message) {
    if (message == NULL || signature == NULL || count != signature->count || !ges_is_array(arguments, count)) {
        return give_message(GES_ERROR_ARGUMENT, NULL, message);
    }
    if (signature->repeats.as.integer != 0) {
        return give_message(GES_ERROR_DUPLICATE, NULL, message);
    }
    ges_heap storage;
    heap = ges_heap_enter(heap, &storage);
    ges_message *filled = ges_container_new(heap, GES_MESSAGE_FIELDS, count, 0);
    if (filled != NULL) {
        filled->signature = ges_copy_into(heap, ges_signature_value(signature));
        filled->tags = GES_NOTHING;
        filled->count = ges_adopt_all(heap, arguments, count, filled->arguments) ? (uint32_t)count : 0;
    }
    ges_value made;
    return give_message(ges_hand_over(heap, ges_message_value(filled), &made), &made, message);
}

static ges_value with_tags(ges_heap *heap, const ges_message *message, const char *const *tags, size_t count) {
    ges_value adopted = ges_copy_into(heap, ges_message_value(message));
    ges_list *names = ges_list_new(heap, count);
    for (size_t index = 0; index < count && !ges_failed(heap); index++) {
        (void)ges_list_push_text(heap, &names, ges_text_from(tags[index]));
    }
    ges_value merged = GES_NOTHING;
    ges_value made = GES_NOTHING;
    const ges_message *source = adopted.as.object;
    if (!ges_failed(heap) && ges_tags_from(heap, source->tags, names->items, count, &merged)) {
        made = ges_message_from(heap, ges_signature_of(source), source->arguments, merged);
    }
    ges_drop(heap, merged);
    ges_drop(heap, ges_of_list(names));
    ges_drop(heap, adopted);
    return made;
}

ges_status ges_message_with_tags(ges_heap *heap, const ges_message *message, const char *const *tags, size_t count,
                                 ges_message **tagged) {
    if (message == NULL || tagged == NULL || !ges_is_array(tags, count)) {
        return give_message(GES_ERROR_ARGUMENT, NULL, tagged);
    }
    for (size_t index = 0; index < count; index++) {
        ges_text name;
        if (tags[index] == NULL || !ges_normalize_tag(ges_text_from(tags[index]), &name)) {
            return give_message(tags[index] == NULL ? GES_ERROR_ARGUMENT : GES_ERROR_NAME, NULL, tagged);
        }
    }
    ges_heap storage;
    heap = ges_heap_enter(heap, &storage);
    ges_value made;
    return give_message(ges_hand_over(heap, with_tags(heap, message, tags, count), &made), &made, tagged);
}

ges_status ges_message_keep(ges_heap *heap, const ges_message *message, ges_message **kept) {
    ges_value made;
    bool valid = message != NULL && kept != NULL;
    return give_message(valid ? ges_value_keep(heap, ges_message_value(message), &made) : GES_ERROR_ARGUMENT, &made,
                        kept);
}

void ges_message_release(ges_message *message) {
    ges_value_release(ges_message_value(message));
}

const ges_signature *ges_message_signature(const ges_message *message) {
    return message != NULL ? ges_signature_of(message) : NULL;
}

const char *ges_message_name(const ges_message *message) {
    return ges_signature_name(ges_message_signature(message));
}

size_t ges_message_count(const ges_message *message) {
    return message != NULL ? message->count : 0;
}

ges_value ges_message_argument(const ges_message *message, size_t index) {
    return message != NULL && index < message->count ? message->arguments[index] : GES_NOTHING;
}

const ges_value *ges_message_arguments(const ges_message *message) {
    return message != NULL ? message->arguments : NULL;
}

/// The index of the first string with this text, or `count`.
static size_t index_of(const ges_value *strings, size_t count, ges_text text) {
    size_t index = 0;
    while (index < count && !ges_text_equal(ges_text_of(strings[index]), text)) {
        index++;
    }
    return index;
}

bool ges_message_find(const ges_message *message, const char *label, ges_value *found) {
    // `_` is not a name, and may stand for several arguments.
    ges_text name = ges_text_trim(ges_text_from(label));
    size_t index = message != NULL && !ges_text_is(name, "_")
                       ? index_of(ges_signature_of(message)->labels, message->count, name)
                       : SIZE_MAX;
    if (found != NULL) {
        *found = ges_message_argument(message, index);
    }
    return index < ges_message_count(message);
}

size_t ges_message_tag_count(const ges_message *message) {
    return message != NULL ? (size_t)ges_length_of(message->tags) : 0;
}

const char *ges_message_tag(const ges_message *message, size_t index) {
    return index < ges_message_tag_count(message) ? ges_string_of(ges_list_of(message->tags)->items[index])->bytes
                                                  : NULL;
}

bool ges_message_has_tag(const ges_message *message, const char *tag) {
    size_t count = ges_message_tag_count(message);
    ges_text name;
    return count != 0 && ges_normalize_tag(ges_text_from(tag), &name) &&
           index_of(ges_list_of(message->tags)->items, count, name) < count;
}

ges_value ges_message_value(const ges_message *message) {
    return ges_of_object(GES_FORM_MESSAGE, message);
}

const ges_message *ges_value_message(ges_value value) {
    return value.header == GES_FORM_MESSAGE ? value.as.object : NULL;
}
