/// The project file, which tells every tool what a game's scripts are. Each function reports its own failure.
#ifndef GES_CLI_PROJECT_H
#define GES_CLI_PROJECT_H

#include "shared/options.h"

#define GES_CLI_PROJECT_NAME "ges-project.gesd"
#define GES_CLI_CODE_PROJECT "cli.invalidProject"

/// Its paths are as seen from the working folder, with wildcards expanded.
typedef struct ges_cli_project {
    char *path;
    char *catalog;          ///< Optional.
    ges_cli_list *programs; ///< In the order of loading: the sources of each, or one `.gesb` file.
    size_t program_count;
    ges_cli_list tests;
    ges_cli_list scenario; ///< What is compiled with each test script.
    ges_cli_list data_names;
    ges_cli_list data_files;
} ges_cli_project;

/// Whether a file's name ends in `.test.ges`.
bool ges_cli_is_test_script(const char *path);
/// Adds the test scripts in a folder and in those below it that are not hidden, in byte order.
bool ges_cli_find_tests(const ges_cli_options *options, const char *folder, ges_cli_list *tests);

/// The project file in a folder or the nearest above it, or NULL. The folder is empty or ends in a separator. The
/// caller frees the result.
char *ges_cli_find_project(const char *folder);
/// Reads a project file. The project needs releasing either way.
bool ges_cli_read_project(const ges_cli_options *options, const char *path, ges_cli_project *project);
/// Reads the file of `--project`, or else the nearest. Gives an exit code; the project needs releasing either way.
int ges_cli_open_project(const ges_cli_options *options, ges_cli_project *project);
/// Options that have the project's catalog and data, unless they had their own. They borrow from both.
ges_cli_options ges_cli_project_options(const ges_cli_options *options, const ges_cli_project *project);
/// Adds a program and takes its files over.
void ges_cli_add_program(ges_cli_project *project, ges_cli_list *files);
/// The files that make one test script's program. The list needs releasing.
ges_cli_list ges_cli_test_sources(const ges_cli_project *project, size_t test);
void ges_cli_release_project(ges_cli_project *project);

#endif
