// Takes a caller's sources into a compilation.
#ifndef GES_COMPILER_SOURCES_H
#define GES_COMPILER_SOURCES_H

#include "core/compilation.h"

/// GES_OK if the sources are sound arguments, and within the limit on bytes.
ges_status ges_accept_sources(const ges_source *sources, size_t count);
/// An accepted source, not yet parsed.
ges_unit_source ges_unit_source_of(const ges_source *given);
/// Makes accepted sources those of a new compilation, ready to be parsed.
void ges_take_sources(ges_compilation *c, const ges_source *sources, size_t count);

#endif
