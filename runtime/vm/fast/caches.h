// What steps learn while they run. None of it changes a result.
#ifndef GES_VM_FAST_CACHES_H
#define GES_VM_FAST_CACHES_H

#include "value/table.h"
#include "vm/fast/step.h"
#include "vm/perform.h"

/// Remembers where maps of this one's shape keep the step's member. False if it is not a map with that member.
bool ges_cache_member(ges_step *step, ges_value object);
/// The step's member of a map whose header is `member.header`.
GES_INLINE const ges_value *ges_cached_member(const ges_step *step, const ges_value *map) {
    return (const ges_value *)(const void *)((const char *)ges_map_of(*map)->values + step->member.offset);
}
/// The Nothing that is read in place of a missing member or item.
extern const ges_value ges_missing_part;
/// What a KEY action reads, or NULL if its guard fails.
const ges_value *ges_find_by_key(ges_value map, ges_value key);
/// Likewise for a MEMBER action. Remembers where it was.
const ges_value *ges_find_uncached_member(ges_step *step, ges_value map);
/// Whether `field` is the step's member in a type, given that the step last read it from a value with the same header.
GES_INLINE bool ges_has_cached_field(const ges_step *step, const ges_type *type) {
    return step->with.external.serial == type->serial;
}
/// Whether ges_ask_for_field can read the step's member of a value whose header is `with.external.header`.
GES_INLINE bool ges_is_quick_to_ask(const ges_heap *heap, const ges_step *step, ges_value object) {
    return GES_LIKELY(!ges_is_counted(object)) && GES_LIKELY(ges_has_cached_field(step, ges_type_of(object))) &&
           GES_LIKELY(ges_type_of(object)->definition.get_field != NULL) &&
           GES_LIKELY(heap->computing.state == GES_COMPUTING_PLAINLY);
}
GES_INLINE ges_value ges_ask_for_field(ges_heap *heap, const ges_step *step, ges_value object) {
    ges_call call = {heap, NULL, ges_type_of(object), GES_NOTHING, NULL};
    ges_status status = ges_call_getter(&call, object, step->field);
    if (GES_UNLIKELY(status != GES_OK) || GES_UNLIKELY(call.fault != NULL) ||
        GES_UNLIKELY((call.result.header | step->ignored) != step->header)) {
        return ges_finish_getter(&call, status, step->field);
    }
    return call.result;
}
/// Reads the step's member of any value, and remembers where it was.
ges_value ges_read_uncached_member(ges_vm *vm, ges_step *step, ges_value object);
/// Remembers where maps of this one's shape keep the keys that the step sets.
void ges_cache_changes(ges_step *step, ges_value map);

/// Makes the step's changes in a map whose header is `member.header`.
GES_INLINE void ges_make_cached_changes(ges_heap *heap, const ges_step *step, const ges_value *cells, ges_value map) {
    size_t index = step->argument_count;
    do {
        index--;
        const ges_value *source = (const void *)((const char *)cells + step->with.sources[index]);
        ges_store(heap, &ges_map_of(map)->values[step->changes.slots[index]], ges_retain(ges_copy_of(source)));
    } while (index != 0);
}

/// The same in a copy of the step's left operand.
ges_value ges_copy_with_changes(ges_heap *heap, const ges_step *step, ges_value *cells);
/// Whether a value has the type that the step casts to. Remembers a record's shape.
bool ges_cache_custom_type(ges_heap *heap, ges_step *step, ges_value value);
/// Puts a map's members where the constructor that the step's cast runs has its arguments. False, with nothing done,
/// for any other value, or if finding them costs work.
bool ges_spread_fields(ges_vm *vm, ges_step *step, ges_value *cells);

#endif
