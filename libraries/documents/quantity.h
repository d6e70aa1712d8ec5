// Choosing the spelling of a quantity's unit.
#ifndef GES_DOCUMENTS_QUANTITY_H
#define GES_DOCUMENTS_QUANTITY_H

#include "ges/value.h"

/// Writes a number with the prefix that brings it nearest to between 1 and 1000, among those that read back exactly.
ges_status ges_document_write_quantity(ges_heap *heap, ges_value quantity, ges_write_fn write, void *user);

#endif
