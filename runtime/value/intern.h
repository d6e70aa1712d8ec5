// A local heap's table of constants, shapes and signatures, so that equal ones are usually one object.
//
// The table holds no references: an object leaves it when it dies. It takes one object of each sort and hash, so equal
// objects may still be distinct. Which are in it decides what is shared, and so what the byte limit counts. That must
// not depend on the table's history, and a save records it. The texts of an interned shape or signature are interned.
#ifndef GES_VALUE_INTERN_H
#define GES_VALUE_INTERN_H

#include "heap/heap.h"

/// Takes an owned text, tag, shape or Handler value and returns an owned equal one, which is the table's if it can be.
/// Other values, and all values of a shared heap, come back as they are. Latches a failed allocation.
ges_value ges_intern(ges_heap *heap, ges_value value);
/// Makes room for so many objects in all. Latches a failed allocation.
bool ges_intern_reserve(ges_heap *heap, size_t count);
/// The table's object equal to a text, tag, shape or Handler value of any heap, borrowed, or NULL.
void *ges_intern_find(const ges_heap *heap, ges_value value);
/// The table's shape with the very keys of an interned record's shape and no name, borrowed, or NULL.
ges_shape *ges_intern_find_plain(const ges_heap *heap, const ges_shape *named);
/// Empties the table, which is quicker than letting its objects leave one by one as they die.
void ges_intern_nothing(ges_heap *heap);
/// Puts back what was in the table when it became a ghost, and has been revived since. See heap/pin.h.
void ges_intern_revived(ges_heap *heap);
/// Whether a shape made at run time is worth interning: comparing it takes constant time.
bool ges_shape_is_small(const ges_shape *shape);

#endif
