/// Which lines of the game's programs the tests have run.
#ifndef GES_CLI_COVERAGE_H
#define GES_CLI_COVERAGE_H

#include "shared/options.h"

typedef struct ges_cli_coverage ges_cli_coverage;

/// Counts for these programs, which must outlive it.
ges_cli_coverage *ges_cli_coverage_create(ges_program *const *programs, size_t count);
/// Accepts NULL.
void ges_cli_coverage_release(ges_cli_coverage *coverage);
/// What a host needs in order to count.
ges_profiler ges_cli_coverage_hooks(ges_cli_coverage *coverage);
/// Writes each source's share and missed lines for people, and its counts in LCOV's format.
void ges_cli_put_coverage(const ges_cli_coverage *coverage, ges_buffer *summary, ges_buffer *lcov);

#endif
