// Fills the caches in steps, when they meet a shape or type that they have not seen last.
#include "vm/fast/caches.h"

#include "vm/collection/collection.h"

const ges_value ges_missing_part = {GES_FORM_NOTHING, {0}};

const ges_value *ges_find_by_key(ges_value map, ges_value key) {
    if (!ges_is_map(map) || !ges_is_string(key)) {
        return ges_is_map(map) || ges_is_nothing(map) ? &ges_missing_part : NULL;
    }
    if (ges_string_of(key)->length >= GES_FREE_NAME_BYTES) {
        return NULL;
    }
    const ges_value *place = ges_map_search(map, ges_string_of(key));
    return place != NULL ? place : &ges_missing_part;
}

// Maps with optional keys come in many shapes, so this is no rare case.
const ges_value *ges_find_uncached_member(ges_step *step, ges_value map) {
    if (!ges_is_map(map)) {
        return ges_is_nothing(map) ? &ges_missing_part : NULL;
    }
    const ges_value *member = ges_map_lookup(map, ges_string_of(step->op->link.constant));
    if (member == NULL) {
        return &ges_missing_part;
    }
    if (!ges_is_table(map)) {
        step->member.header = map.header;
        step->member.offset = (size_t)((const char *)member - (const char *)ges_map_of(map)->values);
    }
    return member;
}

/// Looking for a long name is work to pay for, which the general path does.
GES_LOCAL_INLINE bool may_cache_member(const ges_step *step, ges_value object) {
    return ges_is_map(object) && !ges_is_table(object) &&
           ges_string_of(step->op->link.constant)->length < GES_FREE_NAME_BYTES;
}

bool ges_cache_member(ges_step *step, ges_value object) {
    return may_cache_member(step, object) && ges_find_uncached_member(step, object) != &ges_missing_part;
}

static bool cache_field(ges_step *step, ges_value object) {
    const ges_type *type = ges_type_of(object);
    int32_t field = ges_type_find_field(type, ges_text_of(step->op->link.constant));
    bool fits = field >= 0 && field <= UINT16_MAX;
    if (fits) {
        step->with.external.header = object.header;
        step->with.external.serial = type->serial;
        step->field = (uint16_t)field;
        const ges_conversion *conversion = &type->field_conversions[field];
        step->ignored = (uint16_t)(conversion->unchanged_header ^ conversion->other_unchanged_header);
        step->header = (uint16_t)(conversion->unchanged_header | step->ignored);
    }
    return fits;
}

ges_value ges_read_uncached_member(ges_vm *vm, ges_step *step, ges_value object) {
    if (may_cache_member(step, object)) {
        const ges_value *member = ges_find_uncached_member(step, object);
        step->with.external.header = member == &ges_missing_part ? object.header : step->with.external.header;
        return ges_retain(*member);
    }
    if (ges_is_external(object) && cache_field(step, object)) {
        return ges_external_field(vm->env.heap, object, step->field);
    }
    return ges_member(&vm->env, object, step->op->link.constant);
}

void ges_cache_changes(ges_step *step, ges_value map) {
    const ges_op *op = step->op;
    // Other changes cost work, which a cache must not save.
    bool fits = ges_form_of(map) == GES_FORM_MAP && !ges_is_table(map) && op->list_count <= GES_MOST_CACHED_CHANGES &&
                op->list_count != 0 && ges_map_of(map)->count + op->list_count <= GES_MOST_RESHAPED_KEYS;
    for (unsigned index = 0; fits && index < op->list_count; index++) {
        const ges_string *key = ges_string_of(op->link.layout.shape->keys[op->link.layout.slots[index]]);
        const ges_value *place = key->length < GES_FREE_NAME_BYTES ? ges_map_search(map, key) : NULL;
        fits = place != NULL && op->list[index] != op->reads[0];
        step->with.sources[index] = (uint16_t)(op->list[index] * sizeof(ges_value));
        step->changes.slots[index] = fits ? (uint8_t)(place - ges_map_of(map)->values) : 0;
    }
    step->argument_count = op->list_count;
    step->member.header = fits ? map.header : GES_FORM_SHAPE;
}

ges_value ges_copy_with_changes(ges_heap *heap, const ges_step *step, ges_value *cells) {
    ges_value *original = (void *)((char *)cells + step->left);
    ges_value copy = ges_map_copy(heap, *original);
    if (GES_LIKELY(!ges_is_nothing(copy))) {
        ges_make_cached_changes(heap, step, cells, copy);
    }
    if (step->may_change) {
        ges_release(heap, ges_take(original));
    }
    return copy;
}

bool ges_cache_custom_type(ges_heap *heap, ges_step *step, ges_value value) {
    ges_value name = ges_of_object(GES_FORM_TEXT, step->op->link.callee.type_name);
    bool matches = ges_string_of(name)->length < GES_FREE_NAME_BYTES && ges_is_custom_type(heap, value, name);
    if (matches && ges_is_map(value)) {
        step->record_header = value.header;
    }
    return matches;
}

static GES_COLD bool cache_fields(const ges_program *program, ges_step *step, ges_value map) {
    const ges_binding *record = ges_program_find_record(program, program->image.strings[step->op->instruction.y]);
    ges_index_list labels = ges_image_list(&program->image, record->arguments);
    bool fits = ges_form_of(map) == GES_FORM_MAP && ges_map_of(map)->count <= UINT8_MAX;
    for (size_t index = 0; fits && index < labels.count; index++) {
        ges_text label = program->image.strings[labels.items[index]];
        fits = label.length < GES_FREE_NAME_BYTES;
        step->with.slots[index] = fits ? (uint8_t)ges_shape_find(ges_shape_of(ges_map_of(map)), label) : 0;
    }
    step->record_header = fits && !ges_is_table(map) ? map.header : GES_FORM_SHAPE;
    return fits;
}

bool ges_spread_fields(ges_vm *vm, ges_step *step, ges_value *cells) {
    const ges_op *op = step->op;
    ges_value source = cells[op->reads[0]];
    if (source.header != step->record_header && !cache_fields(vm->handler->module->program, step, source)) {
        return false;
    }
    const ges_map *map = ges_map_of(source);
    for (size_t index = 0; index < op->output_count; index++) {
        size_t slot = step->with.slots[index];
        ges_store(vm->env.heap, &cells[op->outputs[index]],
                  slot < map->count ? ges_retain(map->values[slot]) : GES_NOTHING);
    }
    return true;
}
