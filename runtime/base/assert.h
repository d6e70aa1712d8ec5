// Stating invariants. They are checked in debug, sanitizer and fuzz builds, which define GES_CHECKED, and cost nothing
// in the others. An assertion is for a fault of ours: bad input always gets an error instead.
#ifndef GES_BASE_ASSERT_H
#define GES_BASE_ASSERT_H

// The static analyser learns from them too.
#if defined(GES_CHECKED) || defined(__clang_analyzer__)
#include <stdio.h>
#include <stdlib.h>

#define GES_ASSERT(condition) \
    ((condition) ? (void)0    \
                 : ((void)fprintf(stderr, "%s:%d: invariant broken: %s\n", __FILE__, __LINE__, #condition), abort()))
#else
// The condition is still compiled, so that it cannot rot and leaves no variable unused.
#define GES_ASSERT(condition) ((void)sizeof((condition) ? 1 : 0))
#endif

#endif
