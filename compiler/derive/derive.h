// Derives the tree that the compiler works on from the concrete syntax tree.
#ifndef GES_COMPILER_DERIVE_H
#define GES_COMPILER_DERIVE_H

#include "core/compilation.h"

/// Parses a source into its `declarations`, `module` and `comments`, and reports every syntax error.
void ges_derive_source(ges_compilation *c, uint32_t source);

#endif
