// What steps learn while they run. None of it changes a result.
#ifndef GES_VM_FAST_CACHES_H
#define GES_VM_FAST_CACHES_H

#include "value/keys.h"
#include "vm/fast/step.h"

/// Remembers where maps of this one's shape keep the step's member. False if it is not a map with that member.
bool ges_cache_member(ges_step *step, ges_value object);
/// The step's member of a map whose header is `member.header`.
GES_INLINE const ges_value *ges_cached_member(const ges_step *step, const ges_value *map) {
    return (const ges_value *)(const void *)((const char *)ges_map_of(*map)->values + step->member.offset);
}
/// Whether `field` is the step's member in a type, given that the step last read it from a value with the same header.
GES_INLINE bool ges_has_cached_field(const ges_step *step, const ges_type *type) {
    return step->with.external.serial == type->serial && step->field < type->definition.field_count;
}
/// Reads the step's member of any value, and remembers where it was.
ges_value ges_read_uncached_member(ges_vm *vm, ges_step *step, ges_value object);
/// ges_map_find, which first tries where this key was found before.
GES_INLINE int32_t ges_find_hinted(ges_vm *vm, const ges_map *map, const ges_string *key) {
    const ges_shape *shape = ges_shape_of(map);
    uint8_t *hint = &vm->key_hints[(uint8_t)(((uintptr_t)key ^ (uintptr_t)shape) / 32)];
    if (GES_LIKELY(*hint < shape->count)) {
        const ges_string *there = ges_string_of(shape->keys[*hint]);
        if (there == key || (there->length == key->length && key->length <= GES_PREFIX_BYTES &&
                             ges_shape_prefixes(shape)[*hint] == ges_string_prefix(key))) {
            return *hint;
        }
    }
    int32_t slot = ges_map_find(map, key);
    *hint = (uint8_t)slot;
    return slot;
}
/// Whether a value has the type that the step casts to. Remembers a record's shape.
bool ges_cache_custom_type(ges_heap *heap, ges_step *step, ges_value value);

#endif
