// ges_compile in two halves, for the analysis. A game that only compiles links none of that.
#ifndef GES_COMPILER_COMPILE_H
#define GES_COMPILER_COMPILE_H

#include "core/compilation.h"

/// Gets the checked tree before it is folded, also if it has errors.
typedef struct ges_check_observer {
    void (*observe)(void *user, ges_compilation *c);
    void *user;
} ges_check_observer;

/// Copies a caller's optional options over the defaults. False if they are not valid.
bool ges_read_compile_options(const ges_compile_options *given, ges_compile_options *options);
/// Takes such a copy. `program` and `errors` hold null.
ges_status ges_compile_observed(const ges_source *sources, size_t count, const ges_compile_options *options,
                                ges_check_observer observer, ges_program **program, ges_diagnostic **errors);

#endif
