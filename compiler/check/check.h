// The validation phase: it links names to what they mean, works out static types and reports `validate.*` problems.
// A name that means nothing is left for lowering to report, as the language's diagnostics require.
#ifndef GES_COMPILER_CHECK_H
#define GES_COMPILER_CHECK_H

#include "core/compilation.h"

void ges_check(ges_compilation *c);

#endif
