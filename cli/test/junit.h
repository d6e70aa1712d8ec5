/// The results of `ges test` as JUnit XML, with a suite for each test script.
#ifndef GES_CLI_JUNIT_H
#define GES_CLI_JUNIT_H

#include "ges/diagnostic.h"
#include "shared/text.h"

/// Tests and their results.
typedef struct ges_cli_tally {
    ges_buffer xml; ///< An element for each of its parts.
    size_t tests;
    size_t failures; ///< Expectations that were not met.
    size_t errors;   ///< All else that went wrong.
} ges_cli_tally;

/// Adds a test to a suite. `problem` is NULL if it passed.
void ges_cli_add_case(ges_cli_tally *suite, const char *file, const char *name, const ges_diagnostic *problem,
                      ges_text output, int64_t nanoseconds);
/// Adds a suite to the whole, and releases it.
void ges_cli_add_suite(ges_cli_tally *all, ges_cli_tally *suite, const char *file);
void ges_cli_put_junit(ges_buffer *file, const ges_cli_tally *all);

#endif
