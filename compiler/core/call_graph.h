// Walks the routines so that each comes after those it calls. Call chains can be tens of thousands long, so the walk
// keeps its path in the routines rather than on the C stack.
#ifndef GES_COMPILER_CALL_GRAPH_H
#define GES_COMPILER_CALL_GRAPH_H

#include "core/compilation.h"

/// Notes a call for the next walk.
void ges_note_call(ges_compilation *c, ges_ir_routine *caller, ges_ir_routine *callee, ges_source_span span);

/// Visits every routine once, and uses up the noted calls. Returns the first call that closes a cycle, or null; the
/// walk goes on as if that call were not there.
const ges_call_edge *ges_visit_callees_first(ges_compilation *c, void (*visit)(void *user, ges_ir_routine *routine),
                                             void *user);

#endif
