/// Paths on the command line: wildcards, repeats and names that do not depend on the working folder.
#ifndef GES_CLI_PATHS_H
#define GES_CLI_PATHS_H

#include "shared/options.h"

/// Whether a path ends in a lower-case extension such as `.gesb`, in any case.
bool ges_cli_has_extension(const char *path, const char *extension);
/// A path with another extension. The caller frees it.
char *ges_cli_with_extension(const char *path, const char *extension);
/// A path from the root, with `/` between its parts and no `.` or `..`. The caller frees it.
char *ges_cli_normal_path(const char *path);
/// A path as seen from a folder, with `/` between its parts. The caller frees it.
char *ges_cli_relative_path(const char *path, const char *folder);
/// Expands wildcards in file names and drops repeats. Gives an exit code; the files need releasing either way.
int ges_cli_expand(const ges_cli_options *options, const ges_cli_list *patterns, ges_cli_list *files);
/// Whether two paths lead to one file, which need not exist.
bool ges_cli_is_same_file(const char *left, const char *right);
/// Whether an output is none of the inputs and not the catalog. If it is, that is reported as a usage error.
bool ges_cli_check_output(const ges_cli_options *options, const char *output, const ges_cli_list *inputs);

#endif
