// The index of names, while it still points into the compilation.
#ifndef GES_COMPILER_INDEX_H
#define GES_COMPILER_INDEX_H

#include "analysis/analysis.h"
#include "analysis/analyzer.h"

/// The source of a span in the catalog.
#define GES_IN_CATALOG UINT32_MAX

/// A ges_occurrence. Those with the same kind, name and scope are one symbol.
typedef struct ges_index_entry {
    ges_name_kind kind;
    const ges_atom *name;
    const void *scope; ///< A variable's binder, a field's type name, or a function's or label's signature.
    ges_source_span span;
    size_t number; ///< In the order of finding.
    uint32_t line; ///< In the catalog.
    uint32_t column;
    uint32_t scope_end;
    bool is_definition;
    const ges_atom *signature;
    const ges_inferred *type;
    const ges_inferred *owner;
} ges_index_entry;

void ges_index_names_in(ges_analyzer *a, ges_name_index *index);
void ges_export_index(ges_analyzer *a, ges_pointers *entries, ges_name_index *index);

#endif
