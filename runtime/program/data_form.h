// The explicit data forms, such as `:Range(1, 3)`, and the arguments that they take in ConstructData and in `parse`.
#ifndef GES_PROGRAM_DATA_FORM_H
#define GES_PROGRAM_DATA_FORM_H

#include "ges/bytecode.h"

/// The most arguments that a data form takes.
#define GES_DATA_ARGUMENTS 3

/// A call of a data form.
typedef struct ges_data_call {
    unsigned type; ///< A GES_TYPE_* number: GES_TYPE_FLOAT for a number, and GES_TYPE_CUSTOM for a record.
    bool is_cast;  ///< It has one argument, and means `as`.
    size_t slots[GES_DATA_ARGUMENTS]; ///< Otherwise, each argument's parameter. They fill the first ones.
} ges_data_call;

/// Whether a name is that of a data form. Bytecode spells it in lower case and literals with a capital; both match.
bool ges_is_data_form(ges_text name);
/// Resolves a call from its arguments' labels, where `_` stands for none. False if no data form takes them.
bool ges_resolve_data_call(ges_text name, const ges_text *labels, size_t count, ges_data_call *call);

#endif
