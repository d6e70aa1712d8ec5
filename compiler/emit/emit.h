// Turns lowered routines into a validated program.
#ifndef GES_COMPILER_EMIT_H
#define GES_COMPILER_EMIT_H

#include "core/compilation.h"
#include "program/image.h"

/// Gives every routine its address, and the registers and call depth that it needs with its callees. Reports recursion.
void ges_lay_out_routines(ges_compilation *c);

/// Fills in the sections that every program has.
void ges_build_image(ges_compilation *c, ges_image *image);

/// Adds the optional sections that the GES_DEBUG_* flags ask for.
void ges_add_debug_sections(ges_compilation *c, uint32_t flags, ges_image *image);

/// A source as a map describes it, but for its hash. Its `line_starts` are null without memory.
ges_mapped_source ges_map_source(ges_compilation *c, const ges_unit_source *source);

#endif
