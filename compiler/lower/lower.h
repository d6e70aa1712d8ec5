// Lowering: from the checked tree to each routine's steps.
#ifndef GES_COMPILER_LOWER_H
#define GES_COMPILER_LOWER_H

#include "core/code.h"

/// Gives every routine its `steps`, tidied and with numbered registers. Stops at the first problem.
void ges_lower(ges_compilation *c);

#endif
