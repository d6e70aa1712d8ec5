/// Compiling with warnings, for `ges check` and `ges compile`.
#ifndef GES_CLI_ANALYZE_H
#define GES_CLI_ANALYZE_H

#include "ges/compiler.h"
#include "shared/options.h"

/// The texts of some source files, which borrow the files' names.
typedef struct ges_cli_sources {
    ges_source *items;
    ges_buffer *texts;
    size_t count;
} ges_cli_sources;

/// Reads the files, and leaves room for one source more. False after reporting an error. Release them either way.
bool ges_cli_read_sources(const ges_cli_options *options, const ges_cli_list *files, ges_cli_sources *sources);
void ges_cli_release_sources(ges_cli_sources *sources);

/// Like ges_compile, but there may be diagnostics with GES_OK too. `others` are the game's other programs.
ges_status ges_cli_analyze(const ges_cli_options *options, const ges_source *sources, size_t count,
                           const ges_cli_sources *others, const ges_compile_options *settings, ges_program **program,
                           ges_diagnostic **diagnostics);

#endif
