// Random but valid scripts, which mix every kind of value in the constructs that the fast path rewrites.
#ifndef GES_TESTS_SCRIPT_GENERATOR_H
#define GES_TESTS_SCRIPT_GENERATOR_H

#include "ges/base.h"

/// Appends the script for a seed. It handles `Start()`, and may call the extension `test.echo(_)`.
void generate_script(uint64_t seed, ges_buffer *script);

#endif
