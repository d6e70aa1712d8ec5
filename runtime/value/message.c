// Signatures, messages and their tags.
#include "heap/stack.h"
#include "value/intern.h"
#include "value/keys.h"
#include "value/make.h"
#include "value/spelling.h"

extern inline ges_message *ges_message_new(ges_heap *heap, ges_signature *signature);

static char *append(char *out, ges_value string) {
    ges_text text = ges_text_of(string);
    memcpy(out, text.data, text.length);
    return out + text.length;
}

static ges_value signature_id(ges_heap *heap, ges_value name, const ges_value *labels, size_t count) {
    uint64_t length = (uint64_t)ges_string_of(name)->length + (count != 0 ? count + 1 : 2);
    for (size_t index = 0; index < count; index++) {
        length += ges_string_of(labels[index])->length;
    }
    ges_string *id = ges_string_new(heap, length, length);
    if (id != NULL) {
        char *out = append(id->bytes, name);
        *out++ = '(';
        for (size_t index = 0; index < count; index++) {
            if (index != 0) {
                *out++ = ',';
            }
            out = append(out, labels[index]);
        }
        *out = ')';
    }
    return ges_of_object(GES_FORM_TEXT, id);
}

static bool repeats_a_label(ges_heap *heap, const ges_value *labels, size_t count) {
    ges_key_room room;
    const ges_key *sorted = ges_keys_of_strings(heap, &room, labels, count);
    bool repeats = false;
    for (size_t index = 1; sorted != NULL && index < count; index++) {
        repeats |= ges_key_repeats(sorted, index) && !ges_text_is(ges_key_text(&sorted[index]), "_");
    }
    ges_scratch_free(heap, room.scratch);
    return repeats;
}

ges_value ges_signature_from(ges_heap *heap, ges_value name, const ges_value *labels, size_t count) {
    return ges_signature_knowing(heap, name, labels, count, repeats_a_label(heap, labels, count));
}

ges_value ges_signature_knowing(ges_heap *heap, ges_value name, const ges_value *labels, size_t count, bool repeats) {
    ges_value id = signature_id(heap, name, labels, count);
    ges_signature *signature = ges_failed(heap) ? NULL : ges_container_new(heap, GES_SIGNATURE_FIELDS, count, 0);
    if (signature == NULL) {
        ges_drop(heap, id);
        return GES_NOTHING;
    }
    signature->hash = ges_string_hash(ges_string_of(id));
    signature->name = ges_hold(heap, name);
    signature->id = id;
    signature->repeats = ges_of_boolean(repeats);
    signature->route = GES_NOTHING;
    ges_hold_all(heap, labels, count, signature->labels);
    signature->count = (uint32_t)count;
    return ges_intern(heap, ges_of_object(GES_FORM_HANDLER, signature));
}

ges_value ges_signature_of_list(ges_heap *heap, ges_list *names) {
    ges_value signature =
        ges_failed(heap) ? GES_NOTHING : ges_signature_from(heap, names->items[0], names->items + 1, names->count - 1);
    ges_drop(heap, ges_of_list(names));
    return signature;
}

ges_value ges_message_from(ges_heap *heap, const ges_signature *signature, const ges_value *arguments, ges_value tags) {
    GES_ASSERT(ges_is_nothing(tags) || (tags.header == GES_FORM_LIST && ges_list_of(tags)->count != 0));
    ges_message *message = ges_container_new(heap, GES_MESSAGE_FIELDS, signature->count, 0);
    if (message != NULL) {
        message->signature = ges_hold(heap, ges_of_object(GES_FORM_HANDLER, signature));
        message->tags = ges_hold(heap, tags);
        ges_hold_all(heap, arguments, signature->count, message->arguments);
        message->count = signature->count;
    }
    return ges_of_object(GES_FORM_MESSAGE, message);
}

/// Adds the tag that a value other than a list spells, if any. False if it spells something else, or on failure.
static bool add_tag(ges_heap *heap, ges_list **tags, ges_value value) {
    ges_text name;
    if (ges_is_string(value)) {
        name = ges_text_of(value);
        if (value.header == GES_FORM_TAG) {
            return ges_list_push(heap, tags, ges_hold(heap, value));
        }
        if (!ges_charge(heap, name.length / 4) || !ges_normalize_tag(name, &name)) {
            return false;
        }
    } else if (ges_form_of(value) == GES_FORM_BOOLEAN) {
        name = ges_text_from(value.as.integer != 0 ? "true" : "false");
    } else {
        // Nothing is no tag, and no other kind has a text form that starts with a small letter.
        return false;
    }
    if (name.length == 0) {
        return true;
    }
    ges_value tag = ges_of_string(heap, GES_FORM_TAG, name);
    return !ges_is_nothing(tag) && ges_list_push(heap, tags, tag);
}

typedef struct unflattened {
    ges_wide_pointer next;
    uint64_t left;
} unflattened;

static bool add_tags(ges_heap *heap, ges_list **tags, const ges_value *values, size_t count) {
    unflattened first_frames[8];
    ges_stack stack = GES_STACK_IN(first_frames);
    unflattened frame = {{values}, count};
    bool valid = true;
    while (valid && (frame.left != 0 || stack.count != 0)) {
        if (frame.left == 0) {
            frame = *GES_STACK_TOP(&stack, unflattened);
            stack.count--;
            continue;
        }
        ges_value value = *frame.next.at++;
        frame.left--;
        if (value.header != GES_FORM_LIST) {
            valid = add_tag(heap, tags, value);
            continue;
        }
        unflattened *outer = GES_STACK_PUSH(heap, &stack, unflattened);
        valid = outer != NULL && ges_charge(heap, ges_list_of(value)->count);
        if (valid) {
            *outer = frame;
            frame = (unflattened){{ges_list_of(value)->items}, ges_list_of(value)->count};
        }
    }
    ges_stack_end(heap, &stack);
    return valid;
}

/// Keeps the first of each tag. The sort is stable, so that is the first of each run.
static bool drop_repeats(ges_heap *heap, ges_list *tags) {
    ges_key_room room;
    const ges_key *sorted = ges_keys_of_strings(heap, &room, tags->items, tags->count);
    if (sorted != NULL) {
        for (uint32_t index = tags->count; index-- != 0;) {
            if (ges_key_repeats(sorted, index)) {
                ges_drop(heap, tags->items[sorted[index].index]);
                tags->items[sorted[index].index] = GES_NOTHING;
            }
        }
        uint32_t kept = 0;
        for (uint32_t index = 0; index < tags->count; index++) {
            tags->items[kept] = tags->items[index];
            kept += !ges_is_nothing(tags->items[index]);
        }
        tags->count = kept;
    }
    ges_scratch_free(heap, room.scratch);
    return sorted != NULL;
}

bool ges_tags_from(ges_heap *heap, ges_value first, const ges_value *values, size_t count, ges_value *tags) {
    *tags = GES_NOTHING;
    ges_list *list = ges_list_new(heap, (uint64_t)ges_length_of(first) + count);
    // The usual clause is one tag, with nothing to flatten or repeat.
    if (list != NULL && count == 1 && values->header == GES_FORM_TAG && ges_is_nothing(first)) {
        ges_list_put(list, ges_hold(heap, *values));
        *tags = ges_of_list(list);
        return true;
    }
    bool valid = list != NULL && (ges_is_nothing(first) || add_tags(heap, &list, &first, 1)) &&
                 add_tags(heap, &list, values, count) && (list->count < 2 || drop_repeats(heap, list)) &&
                 (!ges_list_is_loose(list) || ges_list_resize(heap, &list, 0));
    if (valid && list->count != 0) {
        *tags = ges_of_list(list);
    } else {
        ges_drop(heap, ges_of_list(list));
    }
    return valid;
}
