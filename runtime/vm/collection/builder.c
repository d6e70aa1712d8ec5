// The five builders. Finishing one hands its contents over and leaves it empty, and a builder of the wrong form is
// ignored.
#include "value/table.h"
#include "vm/collection/collection.h"
#include "vm/collection/key_set.h"
#include "vm/collection/sort.h"

enum {
    FIRST_ENTRIES = 8,
    MOST_RESERVED_ITEMS = 1023
};

GES_LOCAL_INLINE ges_value new_list_builder(ges_env *env, uint32_t room) {
    ges_list_builder *builder = ges_container_new(env->heap, 1, 0, 0);
    if (GES_UNLIKELY(builder == NULL)) {
        return GES_NOTHING;
    }
    int32_t limit = env->limits->max_generated_collection_items;
    room = limit > 0 && (uint32_t)limit < room ? (uint32_t)limit : room;
    builder->list = ges_draft_new(env->heap, room);
    builder->room = !ges_is_nothing(builder->list) ? room : 0;
    return (ges_value){GES_FORM_LIST_BUILDER, {.object = builder}};
}

ges_value ges_list_builder_new(ges_env *env) {
    return new_list_builder(env, GES_FIRST_DRAFT_ROOM);
}

ges_value ges_list_builder_for(ges_env *env, int64_t count) {
    // The loop that fills it pays for that.
    int64_t work_left = env->heap->work_left;
    env->heap->work_left = GES_UNLIMITED;
    ges_value builder = new_list_builder(env, (uint32_t)GES_SMALLER(count, MOST_RESERVED_ITEMS));
    env->heap->work_left = work_left;
    return builder;
}

ges_value ges_list_builder_add(ges_env *env, ges_value builder, ges_value item) {
    if (builder.header == GES_FORM_LIST_BUILDER) {
        ges_list_builder *state = builder.as.object;
        if (ges_draft_generate(env, &state->list, ges_storable(item))) {
            state->room = ges_list_of(state->list)->extra - ges_list_of(state->list)->count;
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

/// Every other builder: a value for each key. An order builder just collects pairs, whose keys may repeat.
typedef struct keyed_builder {
    ges_object object;
    uint32_t count; ///< Always 0: a container with three named slots.
    uint32_t extra;
    ges_key_set set;
    ges_value values; ///< A draft. A map builder has a table and no set, and a group builder a table of drafts.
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
}

/// Collects a pair if that needs no growing. The keys always have as much room as the values.
GES_LOCAL_INLINE bool collect_quickly(keyed_builder *builder, ges_value key, ges_value value) {
    if (GES_UNLIKELY(!ges_draft_has_room(builder->values))) {
        return false;
    }
    ges_list_put(ges_list_of(builder->set.keys), ges_storable(key));
    ges_list_put(ges_list_of(builder->values), ges_storable(value));
    return true;
}

static GES_NOINLINE ges_value collect(ges_env *env, keyed_builder *builder, ges_value key, const ges_value *value) {
    if (!ges_draft_generate(env, &builder->set.keys, ges_storable(key)) ||
        !ges_draft_generate(env, &builder->values, ges_storable(*value))) {
        clear(env->heap, builder);
    }
    return GES_NOTHING;
}

/// The place of a text's value in a table, which is Nothing if the text is new. NULL after a failure.
GES_LOCAL_INLINE ges_value *place_in(ges_env *env, ges_value *table, ges_value text) {
    ges_value *place = ges_map_search(*table, ges_string_of(text));
    return place == NULL && ges_may_generate(env, (uint64_t)ges_map_of(*table)->count + 1)
               ? ges_table_add(env->heap, table, text)
               : place;
}

/// Whether a builder has its table, and a key costs nothing to look for there.
GES_LOCAL_INLINE bool is_easy(const keyed_builder *builder, ges_value key) {
    return !ges_is_nothing(builder->values) && ges_is_string(key) && ges_string_of(key)->length < GES_FREE_NAME_BYTES;
}

/// place_in for any builder and key. A key stands for its text, and a tag for its bare name.
static GES_NOINLINE ges_value *place_for(ges_env *env, keyed_builder *builder, ges_value key) {
    ges_heap *heap = env->heap;
    ges_value *table = &builder->values;
    ges_value text = ges_is_string(key) ? ges_retain(key) : ges_to_text(heap, key);
    *table = ges_is_nothing(*table) ? ges_table_new(heap, FIRST_ENTRIES) : *table;
    ges_value *place =
        !ges_failed(heap) && ges_charge_name(heap, ges_text_of(text)) ? place_in(env, table, text) : NULL;
    ges_release(heap, text);
    return place;
}

ges_value ges_map_builder_add(ges_env *env, const ges_instruction *op, const ges_value *operands, size_t count) {
    (void)op, (void)count;
    ges_value key = operands[1];
    bool is_key = ges_is_string(key) ? ges_string_of(key)->length != 0 : !ges_is_nothing(key);
    if (operands[0].header != GES_FORM_MAP_BUILDER || !is_key) {
        return GES_NOTHING;
    }
    keyed_builder *builder = operands[0].as.object;
    ges_value *place = is_easy(builder, key) ? place_in(env, &builder->values, key) : place_for(env, builder, key);
    if (place != NULL) {
        ges_value replaced = *place;
        *place = ges_storable(operands[2]);
        ges_release(env->heap, replaced);
    }
    return GES_NOTHING;
}

ges_value ges_distinct_builder_add(ges_env *env, const ges_instruction *op, const ges_value *operands, size_t count) {
    (void)op, (void)count;
    if (operands[0].header == GES_FORM_DISTINCT_BUILDER) {
        keyed_builder *builder = operands[0].as.object;
        int32_t number = ges_key_set_add(env->heap, &builder->set, operands[1]);
        if (number < 0 || ((uint32_t)number == ges_draft_count(builder->values) &&
                           !ges_draft_generate(env, &builder->values, ges_storable(operands[2])))) {
            clear(env->heap, builder);
        }
    }
    return GES_NOTHING;
}

ges_value ges_group_builder_add(ges_env *env, const ges_instruction *op, const ges_value *operands, size_t count) {
    (void)op, (void)count;
    if (operands[0].header != GES_FORM_GROUP_BUILDER) {
        return GES_NOTHING;
    }
    keyed_builder *builder = operands[0].as.object;
    ges_value key = operands[1];
    ges_value *group = is_easy(builder, key) ? ges_map_lookup(builder->values, ges_string_of(key)) : NULL;
    if (GES_LIKELY(group != NULL && ges_draft_has_room(*group))) {
        ges_list_put(ges_list_of(*group), ges_storable(operands[2]));
    } else if ((group = place_for(env, builder, key)) != NULL) {
        (void)ges_draft_generate(env, group, ges_storable(operands[2]));
    }
    return GES_NOTHING;
}

ges_value ges_order_builder_add(ges_env *env, const ges_instruction *op, const ges_value *operands, size_t count) {
    (void)op, (void)count;
    if (operands[0].header != GES_FORM_ORDER_BUILDER ||
        collect_quickly(operands[0].as.object, operands[1], operands[2])) {
        return GES_NOTHING;
    }
    return collect(env, operands[0].as.object, operands[1], &operands[2]);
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
        return makes_map ? ges_table_new(heap, 0) : ges_draft_finish(heap, hand_over(&builder->values));
    }
    if (!makes_map) {
        return ordered(heap, ges_list_of(builder->set.keys), ges_list_of(builder->values), descending);
    }
    ges_map *table = ges_map_of(builder->values);
    for (uint32_t slot = 0; form == GES_FORM_GROUP_BUILDER && slot < table->count; slot++) {
        table->values[slot] = ges_draft_finish(heap, table->values[slot]);
    }
    return hand_over(&builder->values);
}

ges_value ges_keyed_builder_finish(ges_heap *heap, ges_value builder, ges_form form, bool descending) {
    if (builder.header != form) {
        return GES_NOTHING;
    }
    ges_value result = contents_of(heap, builder.as.object, form, descending);
    clear(heap, builder.as.object);
    return result;
}
