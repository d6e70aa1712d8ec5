/// The protocol's JSON forms of numbers, values, messages and diagnostics.
///
/// A reader returns the API's own status, since some cases ask for a rejection. A writer fails the case.
#ifndef GES_ADAPTER_WIRE_H
#define GES_ADAPTER_WIRE_H

#include "case.h"

/// Sets where the readers find the types of figures. The catalog is borrowed.
void ges_wire_use_catalog(const ges_catalog *catalog);
/// Reads an Int64 from its decimal string.
ges_status ges_wire_read_integer(const json_t *string, int64_t *integer);
/// Reads a binary64 from its string.
ges_status ges_wire_read_real(const json_t *string, double *real);
/// Makes a value. With `scribble`, the arrays that it was built from are overwritten afterwards.
ges_status ges_wire_read_value(const json_t *form, bool scribble, ges_value *value);
/// Makes a signature from a name and an array of labels, or of arguments that have a `name`.
ges_status ges_wire_read_signature(const char *name, const json_t *labels, ges_signature **signature);
/// Makes an untagged message from a signature and an array of values, or of arguments that have a `name`.
ges_status ges_wire_bind(const ges_signature *signature, const json_t *arguments, ges_message **message);
/// Replaces a message with one that has these tags too, or on failure with NULL.
ges_status ges_wire_add_tags(const json_t *tags, ges_message **message);
/// Makes a message.
ges_status ges_wire_read_message(const json_t *form, ges_message **message);

json_t *ges_wire_integer(int64_t integer);
json_t *ges_wire_real(double real);
json_t *ges_wire_value(ges_case *test, ges_value value);
json_t *ges_wire_message(ges_case *test, const ges_message *message);
json_t *ges_wire_diagnostic(const ges_diagnostic *diagnostic);
/// An array of a diagnostic and those after it.
json_t *ges_wire_diagnostics(const ges_diagnostic *first);

#endif
