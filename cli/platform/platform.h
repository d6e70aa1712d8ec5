/// All that the command asks of the operating system. Paths are UTF-8. A failure leaves its reason in errno.
#ifndef GES_CLI_PLATFORM_H
#define GES_CLI_PLATFORM_H

#include <stdio.h>

#include "shared/text.h"

#ifdef _WIN32
#define GES_CLI_SEPARATORS "/\\"
#define GES_CLI_PATHS_IGNORE_CASE true
#define GES_CLI_LONG_PATH_PREFIX "\\\\?\\"
#else
#define GES_CLI_SEPARATORS "/"
#define GES_CLI_PATHS_IGNORE_CASE false
#define GES_CLI_LONG_PATH_PREFIX ""
#endif

/// A timeout that never ends.
#define GES_CLI_FOREVER (-1)

/// Makes the standard streams carry UTF-8 unchanged, and gives the arguments after the command's name.
ges_cli_list ges_cli_platform_start(int count, char **arguments);

typedef enum ges_cli_file_kind {
    GES_CLI_MISSING,
    GES_CLI_REGULAR_FILE,
    GES_CLI_DIRECTORY,
    GES_CLI_DEVICE ///< Or a pipe: whatever must be written in place.
} ges_cli_file_kind;

typedef struct ges_cli_file_info {
    ges_cli_file_kind kind;
    uint64_t size;
    uint64_t modified; ///< In the platform's finest unit.
    uint64_t device;
    uint64_t identity; ///< With `device`, the same for every name of one file.
} ges_cli_file_info;

/// Follows symbolic links.
ges_cli_file_info ges_cli_inspect_file(const char *path);
FILE *ges_cli_open_file(const char *path, const char *mode);
/// Gives a new file the permissions of the one that it is to replace, if there is one, and if allowed its owner.
bool ges_cli_copy_permissions(const char *from, FILE *to);
void ges_cli_remove_file(const char *path);
/// Renames a file over another in one step.
bool ges_cli_replace_file(const char *from, const char *to);
bool ges_cli_make_directory(const char *path);
/// Adds the names in a directory, in no order. The path ends in a separator.
bool ges_cli_list_directory(const char *path, ges_cli_list *names);
/// A path from the root, with `/` between its parts. It may still hold `.` and `..`. The caller frees it.
char *ges_cli_rooted_path(const char *path);
/// The file that writing to a path should change: a symbolic link's target. The caller frees it.
char *ges_cli_link_target(const char *path);
unsigned long ges_cli_process_id(void);
/// Loads a shared library for good, and finds a symbol in it. NULL after a failure, whose reason is not in errno but in
/// `*reason`, until the next call.
const void *ges_cli_library_symbol(const char *path, const char *name, const char **reason);

bool ges_cli_is_terminal(FILE *stream);
/// Waits until stdin has bytes or has ended. False after the timeout or an interrupt.
bool ges_cli_wait_for_input(int64_t microseconds);
/// Reads what stdin has, past the C library's buffer. Zero at its end.
size_t ges_cli_read_input(char *bytes, size_t capacity);

/// A monotonic clock.
int64_t ges_cli_nanoseconds(void);
/// It may end early.
void ges_cli_sleep(int64_t microseconds);
/// Makes the next Ctrl+C be noted instead of ending the process, and forgets an earlier one.
void ges_cli_catch_interrupt(void);
bool ges_cli_was_interrupted(void);

#endif
