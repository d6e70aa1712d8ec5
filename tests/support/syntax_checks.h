// What must hold for the syntax tree of any bytes.
#ifndef GES_TESTS_SYNTAX_CHECKS_H
#define GES_TESTS_SYNTAX_CHECKS_H

#include "ges/syntax.h"

/// Checks that the leaves spell the text exactly, that each node is its children, and that errors and ERROR nodes come
/// together.
void assert_lossless(ges_text text);

#endif
