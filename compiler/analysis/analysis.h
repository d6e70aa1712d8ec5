// The analysis: it reads the checked tree before folding, and changes nothing that later phases use.
#ifndef GES_COMPILER_ANALYSIS_H
#define GES_COMPILER_ANALYSIS_H

#include "core/compilation.h"
#include "ges/analysis.h"

/// Occurrences and all that they point to, which outlive the compilation.
typedef struct ges_name_index {
    ges_arena *arena;
    ges_occurrence *occurrences;
    size_t count;
} ges_name_index;

/// Gives the warnings in the order of their places, and fills `index` unless it is null. The sources from `own_sources`
/// on are other programs, which are not checked. `is_whole` says that no source has a syntax error.
ges_problem_list ges_run_analysis(ges_compilation *c, uint32_t own_sources, bool is_whole, ges_name_index *index);

#endif
