// The explicit data forms, such as `:Range(1, 3)`, which ConstructData and `parse` share.
#ifndef GES_VM_SCALAR_DATA_H
#define GES_VM_SCALAR_DATA_H

#include "ges/base.h"

/// The most arguments that a data form takes.
#define GES_DATA_ARGUMENTS 3

/// Whether a name is that of a data form. Its first letter may have either case, here and in ges_construct_data.
bool ges_is_data_type(ges_text type);
/// Whether a data form takes arguments with these labels, where `_` stands for none.
bool ges_is_data_call(ges_text type, const ges_text *labels, size_t count);

#endif
