// The optimisations. They are the reference compiler's and no more: anything further is done when a program is loaded,
// where it also helps programs from other compilers.
#ifndef GES_COMPILER_OPTIMIZE_H
#define GES_COMPILER_OPTIMIZE_H

#include "core/code.h"

/// Replaces operations on literals by their results, throughout the checked tree.
void ges_fold_constants(ges_compilation *c);

/// Removes unused computations, copies and jumps from the routine that ends with `last`.
void ges_tidy_code(ges_ir_step *last);

#endif
