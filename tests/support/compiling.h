// Compiles and runs small scripts for the compiler's tests.
#ifndef GES_TESTS_COMPILING_H
#define GES_TESTS_COMPILING_H

#include "ges/compiler.h"

/// A catalog with the type `:Aim(range, bearing)`, whose value holds `10 * range + bearing` as its `range`, the type
/// `:Unit` without a constructor, and the extensions `:test.echo(_)`, `:test.first(a, b)` and `:test.count`, which
/// takes any arguments.
ges_catalog *compiling_catalog(void);

/// Compiles one source named `test.ges` against that catalog.
ges_status compiling_try(const char *text, ges_program **program, ges_diagnostic **errors);
/// The same, failing the test on any error.
ges_program *compiling_program(const char *text);

/// Runs a script's `on initialization`, and checks the arguments of its `Out` messages as text, with spaces between.
void compiling_assert_output(const char *text, const char *expected);

/// Appends a C string to a buffer `count` times. A `@` in it stands for the number of the repetition, from 0.
void compiling_repeat(ges_buffer *buffer, const char *piece, size_t count);

#endif
