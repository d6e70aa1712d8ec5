// A script's whole life in one call, for tests that vary what is around it: the allocator, the locale, the thread.
#ifndef GES_TESTS_PIPELINE_H
#define GES_TESTS_PIPELINE_H

#include "ges/base.h"

/// Compiles, writes, reads, dumps, loads, starts and runs a script; keeps its result and converts that to text and JSON
/// and back; saves the host and goes on in another. Appends all that comes out to `log`. Stops at the first call that
/// fails, frees everything and gives that call's status. A failed load, send or restore must have had no effect.
ges_status run_pipeline(const ges_allocator *allocator, ges_buffer *log);

#endif
