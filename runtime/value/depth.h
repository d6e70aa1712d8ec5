// MaxValueDepth: how deeply a handler may nest the lists, maps, records and messages that it makes.
//
// A host without the limit never looks at depths. With it, a container remembers its depth once that has been needed,
// so each is measured once. What it remembers is an upper bound, which is checked before anything is refused. So a
// change in place only has to report the parts that it puts in, and no result depends on what is remembered.
#ifndef GES_VALUE_DEPTH_H
#define GES_VALUE_DEPTH_H

#include "value/make.h"

ges_value ges_measure_made(ges_heap *heap, ges_value result);
void ges_measure_changed(ges_heap *heap, ges_container *container, uint32_t first, uint32_t count);

/// Takes over an operation's result and gives it back, unless it is new and too deep. That latches the limit and gives
/// Nothing. A value that something else holds too was only passed on, and may have any depth.
GES_INLINE ges_value ges_within_depth(ges_heap *heap, ges_value result) {
    return GES_UNLIKELY(heap->depth_limit != 0) ? ges_measure_made(heap, result) : result;
}

/// Follows adding or replacing `count` parts from `first` in place. Latches the limit if the whole is now too deep.
GES_INLINE void ges_parts_changed(ges_heap *heap, ges_value whole, uint32_t first, uint32_t count) {
    if (GES_UNLIKELY(heap->depth_limit != 0)) {
        ges_measure_changed(heap, whole.as.object, first, count);
    }
}

#endif
