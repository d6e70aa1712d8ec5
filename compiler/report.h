// Turns a compilation's problems into the diagnostics of the public API.
#ifndef GES_COMPILER_REPORT_H
#define GES_COMPILER_REPORT_H

#include "core/compilation.h"

/// Returns GES_ERROR_COMPILE, or GES_ERROR_MEMORY and no diagnostics.
ges_status ges_export_problems(ges_compilation *c, ges_diagnostic **errors);

#endif
