// The five builders. Finishing one hands its contents over and leaves it empty, and a builder of the wrong form is
// ignored.
#include "vm/collection/collection.h"
#include "vm/collection/key_set.h"
#include "vm/collection/sort.h"

/// Lets the interpreter fill the list up to its capacity or the limit.
static void grant_room(const ges_env *env, ges_list_builder *builder) {
    uint32_t capacity = ges_list_capacity(ges_list_of(builder->list));
    int32_t limit = env->limits->max_generated_collection_items;
    builder->room = limit > 0 && (uint32_t)limit < capacity ? (uint32_t)limit : capacity;
}

ges_value ges_list_builder_new(ges_env *env) {
    ges_list_builder *builder = ges_container_new(env->heap, 1, 0, 0);
    if (builder != NULL) {
        builder->list = GES_NOTHING;
        if (ges_draft_grow(env->heap, &builder->list)) {
            grant_room(env, builder);
        }
    }
    return ges_of_object(GES_FORM_LIST_BUILDER, builder);
}

ges_value ges_list_builder_add(ges_env *env, ges_value builder, ges_value item) {
    if (builder.header == GES_FORM_LIST_BUILDER) {
        ges_list_builder *state = builder.as.object;
        if (ges_draft_generate(env, &state->list, ges_storable(item))) {
            grant_room(env, state);
        }
    }
    return GES_NOTHING;
}

static ges_value hand_over(ges_value *draft) {
    ges_value contents = *draft;
    *draft = GES_NOTHING;
    return contents;
}

ges_value ges_list_builder_finish(ges_heap *heap, ges_value builder) {
    if (builder.header != GES_FORM_LIST_BUILDER) {
        return GES_NOTHING;
    }
    ges_list_builder *state = builder.as.object;
    state->room = 0;
    return ges_draft_finish(heap, hand_over(&state->list));
}

/// Every other builder: a value for each key. An order builder's keys may repeat, so it adds to their draft directly.
typedef struct keyed_builder {
    ges_object object;
    uint32_t count;      ///< Always 0: a container with three named slots.
    uint32_t last_group; ///< The number of the key that a group builder saw last.
    ges_key_set set;
    ges_value values; ///< A draft. A group builder's values are drafts too.
} keyed_builder;

ges_value ges_keyed_builder_new(ges_heap *heap, ges_form form) {
    keyed_builder *builder = ges_container_new(heap, 3, 0, 0);
    if (builder != NULL) {
        builder->set = (ges_key_set){GES_NOTHING, GES_NOTHING};
        builder->values = GES_NOTHING;
    }
    return ges_of_object(form, builder);
}

/// Also follows a failure, which could otherwise leave a key without its value.
static void clear(ges_heap *heap, keyed_builder *builder) {
    ges_key_set_clear(heap, &builder->set);
    ges_release(heap, hand_over(&builder->values));
    builder->last_group = 0;
}

/// The slot of a key's value, which is Nothing if the key is new. NULL after a failure.
GES_INLINE ges_value *slot_for(ges_env *env, keyed_builder *builder, ges_value key) {
    int32_t number = ges_key_set_add(env->heap, &builder->set, key);
    if (number < 0 || ((uint32_t)number == ges_draft_count(builder->values) &&
                       !ges_draft_generate(env, &builder->values, GES_NOTHING))) {
        clear(env->heap, builder);
        return NULL;
    }
    return &ges_list_of(builder->values)->items[number];
}

/// The same for the text that a key stands for in a map. A tag stands for its bare name.
GES_INLINE ges_value *slot_for_text(ges_env *env, keyed_builder *builder, ges_value key) {
    ges_value text =
        ges_is_string(key) ? ges_retain(ges_of_object(GES_FORM_TEXT, key.as.object)) : ges_to_text(env->heap, key);
    ges_value *slot = ges_is_nothing(text) ? NULL : slot_for(env, builder, text);
    ges_release(env->heap, text);
    return slot;
}

ges_value ges_map_builder_add(ges_env *env, const ges_instruction *op, const ges_value *operands, size_t count) {
    (void)op, (void)count;
    ges_value key = operands[1];
    bool skipped = ges_is_nothing(key) || (ges_is_string(key) && ges_string_of(key)->length == 0);
    ges_value *slot =
        operands[0].header == GES_FORM_MAP_BUILDER && !skipped ? slot_for_text(env, operands[0].as.object, key) : NULL;
    if (slot != NULL) {
        ges_value replaced = *slot;
        *slot = ges_storable(operands[2]);
        ges_release(env->heap, replaced);
    }
    return GES_NOTHING;
}

ges_value ges_distinct_builder_add(ges_env *env, const ges_instruction *op, const ges_value *operands, size_t count) {
    (void)op, (void)count;
    if (operands[0].header == GES_FORM_DISTINCT_BUILDER) {
        keyed_builder *builder = operands[0].as.object;
        uint32_t known = ges_draft_count(builder->values);
        ges_value *slot = slot_for(env, builder, operands[1]);
        if (slot != NULL && ges_draft_count(builder->values) > known) {
            *slot = ges_storable(operands[2]);
        }
    }
    return GES_NOTHING;
}

static GES_NOINLINE ges_value *look_up_group(ges_env *env, keyed_builder *builder, ges_value key) {
    ges_value *group = slot_for_text(env, builder, key);
    if (group != NULL) {
        builder->last_group = (uint32_t)(group - ges_list_of(builder->values)->items);
    }
    return group;
}

/// Group keys are mostly a few constants, or come in runs, so the same object is looked for before any equal one.
GES_INLINE ges_value *group_for(ges_env *env, keyed_builder *builder, ges_value key) {
    if (ges_is_string(key) && !ges_is_nothing(builder->values)) {
        const ges_list *keys = ges_list_of(builder->set.keys);
        uint32_t number = builder->last_group;
        for (uint32_t index = 0; keys->count <= GES_SCANNED_KEYS && index < keys->count; index++) {
            number = keys->items[index].as.object == key.as.object ? index : number;
        }
        if (keys->items[number].as.object == key.as.object) {
            return &ges_list_of(builder->values)->items[number];
        }
    }
    return look_up_group(env, builder, key);
}

ges_value ges_group_builder_add(ges_env *env, const ges_instruction *op, const ges_value *operands, size_t count) {
    (void)op, (void)count;
    ges_value *group =
        operands[0].header == GES_FORM_GROUP_BUILDER ? group_for(env, operands[0].as.object, operands[1]) : NULL;
    if (group != NULL) {
        (void)ges_draft_generate(env, group, ges_storable(operands[2]));
    }
    return GES_NOTHING;
}

ges_value ges_order_builder_add(ges_env *env, const ges_instruction *op, const ges_value *operands, size_t count) {
    (void)op, (void)count;
    if (operands[0].header == GES_FORM_ORDER_BUILDER) {
        keyed_builder *builder = operands[0].as.object;
        if (!ges_draft_generate(env, &builder->set.keys, ges_storable(operands[1])) ||
            !ges_draft_add(env->heap, &builder->values, ges_storable(operands[2]))) {
            clear(env->heap, builder);
        }
    }
    return GES_NOTHING;
}

/// Moves the values into a new list in the order of their keys. Nothing if those have no order.
static ges_value ordered(ges_heap *heap, const ges_list *keys, ges_list *values, bool descending) {
    ges_sort_entry *order = ges_sort_keys(heap, keys, descending ? GES_SORT_DESCENDING : GES_SORT_ASCENDING);
    ges_list *list = order != NULL ? ges_list_new(heap, values->count) : NULL;
    if (list != NULL) {
        uint32_t count = values->count;
        for (uint32_t index = 0; index < count; index++) {
            list->items[index] = values->items[ges_sorted_index(order[index])];
        }
        list->count = count;
        values->count = 0;
    }
    ges_scratch_free(heap, order);
    return ges_of_list(list);
}

static ges_value contents_of(ges_heap *heap, keyed_builder *builder, ges_form form, bool descending) {
    bool makes_map = form == GES_FORM_MAP_BUILDER || form == GES_FORM_GROUP_BUILDER;
    if (ges_is_nothing(builder->values) || form == GES_FORM_DISTINCT_BUILDER) {
        return makes_map ? ges_map_from(heap, GES_NOTHING, NULL, NULL, 0)
                         : ges_draft_finish(heap, hand_over(&builder->values));
    }
    const ges_list *keys = ges_list_of(builder->set.keys);
    ges_list *values = ges_list_of(builder->values);
    for (uint32_t index = 0; form == GES_FORM_GROUP_BUILDER && index < values->count; index++) {
        values->items[index] = ges_draft_finish(heap, values->items[index]);
    }
    return makes_map ? ges_map_of_distinct(heap, keys, values) : ordered(heap, keys, values, descending);
}

ges_value ges_keyed_builder_finish(ges_heap *heap, ges_value builder, ges_form form, bool descending) {
    if (builder.header != form) {
        return GES_NOTHING;
    }
    ges_value result = contents_of(heap, builder.as.object, form, descending);
    clear(heap, builder.as.object);
    return result;
}
