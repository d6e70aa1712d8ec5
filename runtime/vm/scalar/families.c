// The one outline copy of each inline function that the scalar families share.
#include "vm/scalar/families.h"

extern inline bool ges_are_commensurable(const ges_value *values, size_t count);
extern inline ges_value ges_number_of(ges_value value);
extern inline ges_value ges_numeric_view(ges_value value);
extern inline int ges_numeric_order(ges_value left, ges_value right);
extern inline ges_value ges_component_of(ges_value spatial, size_t axis);
