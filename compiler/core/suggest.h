// Finds the known name that a misspelt one most resembles.
#ifndef GES_COMPILER_SUGGEST_H
#define GES_COMPILER_SUGGEST_H

#include "core/compilation.h"

typedef struct ges_suggestion {
    ges_compilation *c;
    const ges_atom *written;
    const ges_atom *nearest; ///< Null while nothing is near enough. Of two equally near, the first stays.
    uint32_t distance;       ///< What the next candidate has to beat.
} ges_suggestion;

ges_suggestion ges_suggestion_for(ges_compilation *c, const ges_atom *written);
/// Does nothing once the compilation has spent all that it may on suggestions.
void ges_suggestion_consider(ges_suggestion *suggestion, const ges_atom *candidate);

#endif
