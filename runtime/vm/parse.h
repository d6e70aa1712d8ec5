// The script's `parse`. Record constructors are script code that may pause, so the state between them is an object.
#ifndef GES_VM_PARSE_H
#define GES_VM_PARSE_H

#include "program/program.h"
#include "vm/operation.h"

#define GES_MAX_LITERAL_SCALARS 1048576

/// Recognises a literal. Returns its value, or a GES_FORM_PARSE value if it has record constructors of `program` to
/// run. `program` is optional. What is no literal gives a reference to `otherwise`.
ges_value ges_parse_begin(ges_env *env, const ges_program *program, ges_value text, ges_value otherwise);

/// Goes on with a GES_FORM_PARSE value. `constructed` is the result of the constructor last asked for, and Nothing at
/// first. Returns the next constructor's binding, with `*result` an owned list of one argument for each of its labels;
/// or NULL, with `*result` the owned final value.
const ges_binding *ges_parse_resume(ges_env *env, const ges_program *program, ges_value state, ges_value constructed,
                                    ges_value *result);

#endif
