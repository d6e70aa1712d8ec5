// What must hold for the formatting of any bytes.
#ifndef GES_TESTS_FORMAT_CHECKS_H
#define GES_TESTS_FORMAT_CHECKS_H

#include "ges/format.h"

/// Checks that formatting refuses exactly the texts with a syntax error, and otherwise keeps the comments and the
/// bytecode or the errors, and that a second run changes nothing. `catalog` is optional.
void assert_formats_faithfully(ges_text text, uint32_t line_width, const ges_catalog *catalog);

#endif
