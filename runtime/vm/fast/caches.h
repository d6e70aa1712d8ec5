// What steps learn while they run. None of it changes a result.
#ifndef GES_VM_FAST_CACHES_H
#define GES_VM_FAST_CACHES_H

#include "vm/fast/step.h"

/// Remembers where maps of this one's shape keep the step's member. False if it is not a map with that member.
bool ges_cache_member(ges_step *step, ges_value object);
/// Reads the step's member of any value, and remembers where it was.
ges_value ges_read_uncached_member(ges_vm *vm, ges_step *step, ges_value object);
/// Whether a value has the type that the step casts to. Remembers a record's shape.
bool ges_cache_custom_type(ges_heap *heap, ges_step *step, ges_value value);

#endif
