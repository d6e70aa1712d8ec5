#include "vm/collection/sequence.h"

#include "base/utf8.h"
#include "value/external.h"
#include "value/table.h"

extern inline bool ges_may_generate(ges_env *env, uint64_t count);
extern inline bool ges_charge_loop(ges_env *env);

ges_value ges_unless_failed(ges_heap *heap, ges_value result) {
    if (GES_UNLIKELY(ges_failed(heap))) {
        ges_release(heap, result);
        return GES_NOTHING;
    }
    return result;
}

ges_value ges_iterable_of(ges_heap *heap, ges_value value) {
    if (ges_is_external(value)) {
        return ges_external_to_record(heap, value);
    }
    bool has_items =
        ges_is_sequence_or_bytes(value) || ges_is_map(value) || ges_is_string(value) || ges_is_spatial(value);
    return has_items && ges_order_entries(heap, value) ? ges_retain(value) : GES_NOTHING;
}

int64_t ges_end_of(ges_value source) {
    switch (ges_layout_of(source)) {
    case GES_LAYOUT_LIST: return ges_list_of(source)->count;
    case GES_LAYOUT_MAP: return ges_map_of(source)->count;
    case GES_LAYOUT_BYTES: return ges_bytes_of(source)->count;
    case GES_LAYOUT_DICE: return ges_dice_of(source)->count;
    case GES_LAYOUT_RANGE: return ges_range_length(source);
    case GES_LAYOUT_STRING: return ges_string_of(source)->length;
    case GES_LAYOUT_SPATIAL: return 3;
    case GES_LAYOUTS_WITHOUT_ITEMS: break;
    }
    return 0;
}

ges_value ges_item_at(ges_value source, int64_t position) {
    switch (ges_layout_of(source)) {
    case GES_LAYOUT_LIST: return ges_list_of(source)->items[position];
    case GES_LAYOUT_MAP: return ges_map_of(source)->values[position];
    case GES_LAYOUT_BYTES: return ges_of_integer(ges_bytes_of(source)->data[position], GES_UNIT_NONE);
    case GES_LAYOUT_DICE: return ges_of_integer(ges_dice_of(source)->rolls[position], GES_UNIT_NONE);
    case GES_LAYOUT_SPATIAL: return ges_of_number(ges_xyz_of(source)[position], ges_unit_of(source));
    case GES_LAYOUT_RANGE:
    case GES_LAYOUT_STRING:
    case GES_LAYOUTS_WITHOUT_ITEMS: break;
    }
    GES_ASSERT(ges_is_range(source));
    return ges_range_term(source, position);
}

int64_t ges_position_after(ges_value source, int64_t position) {
    do {
        position++;
    } while (ges_is_string(source) && ges_utf8_is_continuation(ges_string_of(source)->bytes[position]));
    return position;
}

ges_value ges_read_at(ges_heap *heap, ges_value source, int64_t position) {
    if (!ges_is_string(source)) {
        return ges_retain(ges_item_at(source, position));
    }
    return ges_of_scalar(heap, ges_string_of(source), (size_t)position);
}

bool ges_cursor_next(ges_env *env, ges_cursor *cursor, ges_value *item) {
    if (cursor->source.header == GES_FORM_LIST) {
        const ges_list *list = ges_list_of(cursor->source);
        bool has_next = cursor->position != list->count && ges_charge_visit(env->heap);
        *item = has_next ? ges_retain(list->items[cursor->position++]) : GES_NOTHING;
        return has_next;
    }
    if (ges_is_iterator(cursor->source)) {
        return ges_charge_visit(env->heap) && ges_iterator_next(env, cursor->source, item);
    }
    if (cursor->position == ges_end_of(cursor->source) || !ges_charge_visit(env->heap)) {
        return false;
    }
    *item = ges_read_at(env->heap, cursor->source, cursor->position);
    cursor->position = ges_position_after(cursor->source, cursor->position);
    return !ges_failed(env->heap);
}

bool ges_cursor_search(ges_env *env, ges_cursor *cursor, ges_value *item) {
    return ges_cursor_next(env, cursor, item) && (!ges_is_range(cursor->source) || ges_charge_loop(env));
}

ges_value ges_items_of(ges_env *env, ges_value source) {
    if (source.header == GES_FORM_LIST) {
        return ges_retain(source);
    }
    bool generated = ges_is_iterator(source);
    if (!generated && !ges_is_string(source)) {
        return ges_copy_items(env->heap, source, 0, ges_end_of(source), 1);
    }
    ges_value draft = GES_NOTHING;
    ges_value item;
    for (ges_cursor cursor = {source, 0}; ges_cursor_next(env, &cursor, &item);) {
        (void)(generated ? ges_draft_generate(env, &draft, item) : ges_draft_add(env->heap, &draft, item));
    }
    return ges_draft_finish(env->heap, draft);
}

ges_value ges_create_list(ges_heap *heap, const ges_value *items, size_t count) {
    ges_list *list = ges_list_new(heap, count);
    if (GES_UNLIKELY(list == NULL)) {
        return GES_NOTHING;
    }
    list->count = (uint32_t)count;
    while (count-- != 0) {
        list->items[count] = ges_storable(items[count]);
    }
    return (ges_value){GES_FORM_LIST, {.object = list}};
}

ges_value ges_copy_items(ges_heap *heap, ges_value source, int64_t first, int64_t count, int stride) {
    ges_list *list = ges_list_new(heap, (uint64_t)count);
    if (list == NULL) {
        return GES_NOTHING;
    }
    list->count = (uint32_t)count;
    for (ges_value *next = list->items; next != list->items + count; first += stride) {
        *next++ =
            ges_retain(source.header == GES_FORM_LIST ? ges_list_of(source)->items[first] : ges_item_at(source, first));
    }
    return ges_of_list(list);
}

ges_value ges_in_kind_of(ges_heap *heap, ges_value source, ges_value items) {
    if (source.header != GES_FORM_DICE || ges_is_nothing(items)) {
        return items;
    }
    const ges_list *rolls = ges_list_of(items);
    ges_dice *dice = ges_dice_new(heap, rolls->count);
    for (uint32_t index = 0; dice != NULL && index < rolls->count; index++) {
        dice->rolls[dice->count++] = (int32_t)rolls->items[index].as.integer;
    }
    ges_release(heap, items);
    return ges_dice_finish(heap, dice);
}

/// Moves a draft's items into an object of another size.
GES_LOCAL_INLINE bool resize(ges_heap *heap, ges_value *draft, uint64_t capacity) {
    if (!ges_is_nothing(*draft)) {
        return ges_list_resize(heap, (ges_list **)&draft->as.object, capacity);
    }
    *draft = ges_of_list(ges_list_new(heap, capacity));
    return !ges_is_nothing(*draft);
}

bool ges_draft_grow(ges_heap *heap, ges_value *draft, int32_t limit) {
    uint64_t count = ges_draft_count(*draft);
    if (limit > 0 && count >= (uint64_t)limit) {
        ges_fail_limit(heap, "MaxGeneratedCollectionItems", limit);
        return false;
    }
    // With its header, each capacity fills a size class. Short lists grow faster, as they are cheap to trim.
    uint64_t capacity = count < GES_FIRST_DRAFT_ROOM ? GES_FIRST_DRAFT_ROOM : (count + 1) * (count < 63 ? 4 : 2) - 1;
    capacity = limit > 0 && capacity > (uint64_t)limit ? (uint64_t)limit : capacity;
    if (!resize(heap, draft, capacity)) {
        return false;
    }
    ges_list_of(*draft)->extra = (uint32_t)capacity;
    return true;
}

GES_LOCAL_INLINE bool add_within(ges_heap *heap, ges_value *draft, ges_value item, int32_t limit) {
    if (GES_UNLIKELY(!ges_draft_has_room(*draft)) && !ges_draft_grow(heap, draft, limit)) {
        ges_release(heap, item);
        return false;
    }
    ges_list_put(ges_list_of(*draft), item);
    return true;
}

bool ges_draft_add(ges_heap *heap, ges_value *draft, ges_value item) {
    return add_within(heap, draft, item, 0);
}

bool ges_draft_generate(ges_env *env, ges_value *draft, ges_value item) {
    return add_within(env->heap, draft, item, env->limits->max_generated_collection_items);
}

static GES_NOINLINE ges_value trimmed(ges_heap *heap, ges_value draft) {
    if (!ges_failed(heap)) {
        (void)resize(heap, &draft, 0);
    }
    return ges_unless_failed(heap, draft);
}

ges_value ges_draft_finish(ges_heap *heap, ges_value draft) {
    ges_list *list = ges_list_of(draft);
    if (GES_UNLIKELY(ges_is_nothing(draft) || ges_failed(heap))) {
        return trimmed(heap, draft);
    }
    list->extra = 0;
    if (!ges_list_is_loose(list)) {
        return draft;
    }
    // Most lists are short. With an object at hand they need no call, and so save no machine registers.
    ges_list *fitted = ges_granules_reuse(heap, 1 + (size_t)ges_list_room(list->count), GES_CONTAINER_FLAGS(0));
    if (fitted == NULL) {
        return trimmed(heap, draft);
    }
    fitted->count = list->count;
    fitted->extra = 0;
    (void)ges_copy_plain(fitted->items, list->items, list->count);
    ges_object_recycle(heap, &list->object);
    return (ges_value){GES_FORM_LIST, {.object = fitted}};
}
