// A program's strings and lists as host values, made on first need and held by the module.
#include "vm/linker.h"

#include "value/intern.h"

ges_value ges_link_hold(ges_linker *linker, ges_value value) {
    ges_module *module = linker->module;
    value = ges_intern(module->heap, value);
    if (!GES_RESERVE(&module->heap->allocator, module->held, module->held_capacity, module->held_count + 1)) {
        ges_release(module->heap, value);
        ges_fail_memory(module->heap);
        return GES_NOTHING;
    }
    module->held[module->held_count++] = value;
    return value;
}

ges_value ges_link_string(ges_linker *linker, uint16_t index) {
    if (ges_is_nothing(linker->strings[index])) {
        ges_value text = ges_of_string(linker->module->heap, GES_FORM_TEXT, linker->image->strings[index]);
        linker->strings[index] = ges_link_hold(linker, text);
    }
    return linker->strings[index];
}

/// The strings of a list, until the next call. NULL after any failure.
static ges_value *gather_strings(ges_linker *linker, ges_index_list list) {
    if (!GES_ARENA_RESERVE(&linker->scratch, linker->gathered, linker->gathered_capacity, list.count + 1)) {
        return NULL;
    }
    for (size_t index = 0; index < list.count; index++) {
        linker->gathered[index] = ges_link_string(linker, list.items[index]);
    }
    return ges_linker_failed(linker) ? NULL : linker->gathered;
}

ges_signature *ges_link_signature(ges_linker *linker, uint16_t name, ges_index_list labels, bool may_repeat) {
    ges_heap *heap = linker->module->heap;
    ges_value name_text = ges_link_string(linker, name);
    const ges_value *texts = gather_strings(linker, labels);
    if (texts == NULL) {
        return NULL;
    }
    return ges_link_hold(linker, may_repeat ? ges_signature_from(heap, name_text, texts, labels.count)
                                            : ges_signature_knowing(heap, name_text, texts, labels.count, false))
        .as.object;
}

ges_signature *ges_link_shape_list(ges_linker *linker, uint16_t list) {
    ges_index_list names = ges_image_list(linker->image, list);
    if (names.count == 0) {
        return NULL;
    }
    if (linker->lists[list].signature == NULL) {
        ges_index_list labels = {names.items + 1, names.count - 1};
        linker->lists[list].signature = ges_link_signature(linker, names.items[0], labels, false);
    }
    return linker->lists[list].signature;
}

ges_value ges_link_tags(ges_linker *linker, uint16_t list) {
    ges_heap *heap = linker->module->heap;
    ges_index_list names = ges_image_list(linker->image, list);
    if (names.count == 0) {
        return GES_NOTHING;
    }
    ges_value *tags = ges_is_nothing(linker->lists[list].tags) ? gather_strings(linker, names) : NULL;
    if (tags != NULL) {
        for (size_t index = 0; index < names.count; index++) {
            tags[index].header = GES_FORM_TAG;
        }
        linker->lists[list].tags = ges_link_hold(linker, ges_list_from(heap, tags, names.count));
    }
    return linker->lists[list].tags;
}

/// The text `a|b`.
static ges_value join_group(ges_linker *linker, ges_index_list group) {
    const ges_text *strings = linker->image->strings;
    uint64_t length = group.count - 1;
    for (size_t index = 0; index < group.count; index++) {
        length += strings[group.items[index]].length;
    }
    ges_string *text = ges_string_new(linker->module->heap, length, length);
    for (size_t index = 0, at = 0; text != NULL && index < group.count; index++) {
        ges_text name = strings[group.items[index]];
        if (index != 0) {
            text->bytes[at++] = '|';
        }
        memcpy(text->bytes + at, name.data, name.length);
        at += name.length;
    }
    return ges_of_object(GES_FORM_TEXT, text);
}

ges_value ges_link_required_tags(ges_linker *linker, const ges_binding *binding) {
    ges_heap *heap = linker->module->heap;
    ges_value plain = ges_link_tags(linker, binding->required_tags);
    if (!binding->has_tag_alternatives) {
        return plain;
    }
    ges_index_list groups = ges_image_tag_groups(linker->image, binding);
    ges_index_list group;
    size_t count = ges_length_of(plain);
    for (ges_index_list rest = groups; ges_take_tag_group(&rest, &group);) {
        count++;
    }
    ges_list *all = ges_list_new(heap, count);
    if (all == NULL) {
        return plain;
    }
    while (all->count < ges_length_of(plain)) {
        ges_list_put(all, ges_hold(heap, ges_list_of(plain)->items[all->count]));
    }
    while (ges_take_tag_group(&groups, &group)) {
        ges_list_put(all, join_group(linker, group));
    }
    return ges_link_hold(linker, ges_of_list(all));
}

/// GES_NO_INDEX, the empty list, has the entry after the last.
static ges_linked_list *linked_list(ges_linker *linker, uint16_t list) {
    return &linker->lists[list < linker->image->list_count ? list : linker->image->list_count];
}

ges_layout ges_link_layout(ges_linker *linker, uint16_t list) {
    ges_heap *heap = linker->module->heap;
    ges_layout *layout = &linked_list(linker, list)->layout;
    if (layout->shape == NULL) {
        ges_index_list names = ges_image_list(linker->image, list);
        uint32_t *slots = GES_ARENA_NEW(&linker->module->arena, uint32_t, names.count);
        ges_value *keys = gather_strings(linker, names);
        if (keys != NULL) {
            *layout = (ges_layout){
                ges_link_hold(linker, ges_shape_from(heap, GES_NOTHING, keys, names.count, slots)).as.object, slots};
        }
    }
    return *layout;
}

ges_shape *ges_link_record_shape(ges_linker *linker, const ges_shape *shape, ges_value type_name) {
    if (ges_linker_failed(linker)) {
        return NULL;
    }
    return ges_link_hold(linker, ges_shape_from_sorted(linker->module->heap, type_name, shape->keys, shape->count))
        .as.object;
}

const ges_text *ges_link_labels(ges_linker *linker, uint16_t list) {
    ges_linked_list *linked = linked_list(linker, list);
    if (linked->labels == NULL) {
        ges_index_list names = ges_image_list(linker->image, list);
        ges_text *labels = GES_ARENA_NEW(&linker->module->arena, ges_text, names.count);
        for (size_t index = 0; labels != NULL && index < names.count; index++) {
            labels[index] = linker->image->strings[names.items[index]];
        }
        linked->labels = labels;
    }
    return linked->labels;
}
