// The JSON form of a diagnostic, which docs/diagnostics.md describes. Keys may be added, but never changed.
#ifndef GES_BASE_DIAGNOSTIC_JSON_H
#define GES_BASE_DIAGNOSTIC_JSON_H

#include "base/output.h"
#include "ges/diagnostic.h"

/// One object and a line break.
void ges_put_diagnostic_json(ges_output *output, const ges_diagnostic *diagnostic);

#endif
