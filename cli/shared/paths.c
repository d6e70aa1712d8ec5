// Expands the command line's paths, and compares and shortens them.
#include "shared/paths.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "platform/platform.h"
#include "shared/report.h"

bool ges_cli_has_extension(const char *path, const char *extension) {
    if (strlen(path) < strlen(extension)) {
        return false;
    }
    const char *end = path + strlen(path) - strlen(extension);
    while (*end != '\0' && ges_cli_lower(*end) == *extension) {
        end++;
        extension++;
    }
    return *end == '\0';
}

static const char *file_name(const char *path) {
    for (const char *next = strpbrk(path, GES_CLI_SEPARATORS); next != NULL; next = strpbrk(path, GES_CLI_SEPARATORS)) {
        path = next + 1;
    }
    return path;
}

char *ges_cli_with_extension(const char *path, const char *extension) {
    const char *dot = strrchr(file_name(path), '.');
    return ges_cli_format("%.*s%s", (int)(dot != NULL ? (size_t)(dot - path) : strlen(path)), path, extension);
}

static bool is_same_character(char left, char right) {
    return GES_CLI_PATHS_IGNORE_CASE ? ges_cli_lower(left) == ges_cli_lower(right) : left == right;
}

/// How many characters two paths start with alike.
static size_t common_length(const char *left, const char *right) {
    size_t length = 0;
    while (left[length] != '\0' && is_same_character(left[length], right[length])) {
        length++;
    }
    return length;
}

static bool is_same_path(const char *left, const char *right) {
    size_t length = common_length(left, right);
    return left[length] == '\0' && right[length] == '\0';
}

/// The parts of a path from the root, each followed by `/`, without `.` and `..`. Links stay as they are.
static char *normalize(const char *path) {
    char *rooted = ges_cli_rooted_path(path);
    char *normal = ges_cli_zeroed(strlen(rooted) + 2, 1);
    size_t length = 0;
    for (const char *part = rooted; *part != '\0';) {
        size_t size = strcspn(part, "/");
        if (size == 2 && strncmp(part, "..", 2) == 0) {
            length -= length > 0;
            while (length > 0 && normal[length - 1] != '/') {
                length--;
            }
        } else if (size > 1 || (size == 1 && *part != '.')) {
            memcpy(normal + length, part, size);
            length += size;
            normal[length++] = '/';
        }
        part += size + (part[size] == '/');
    }
    normal[length] = '\0';
    free(rooted);
    return normal;
}

char *ges_cli_normal_path(const char *path) {
    char *parts = normalize(path);
    char *rooted = ges_cli_rooted_path(path);
    size_t length = strlen(parts);
    // Only Windows tells two slashes at the start from one.
    const char *root = *rooted != '/' ? "" : GES_CLI_PATHS_IGNORE_CASE && rooted[1] == '/' ? "//" : "/";
    char *normal = ges_cli_format("%s%.*s", root, (int)(length - (length > 0)), parts);
    free(rooted);
    free(parts);
    return normal;
}

char *ges_cli_relative_path(const char *path, const char *folder) {
    char *target = normalize(path);
    char *base = normalize(folder);
    size_t shared = common_length(target, base);
    while (shared > 0 && (target[shared - 1] != '/' || target[shared] == '\0')) {
        shared--;
    }
    ges_buffer relative = GES_INIT(ges_buffer);
    for (const char *rest = strchr(base + shared, '/'); rest != NULL; rest = strchr(rest + 1, '/')) {
        ges_cli_put(&relative, "../");
    }
    ges_cli_put(&relative, target + shared);
    ges_text text = ges_cli_contents(&relative);
    char *name = ges_cli_format("%.*s", (int)(text.length - (text.length > 0)), text.data);
    ges_buffer_release(&relative);
    free(target);
    free(base);
    return name;
}

static const char *after_character(const char *name) {
    do {
        name++;
    } while (((unsigned char)*name & 0xC0) == 0x80);
    return name;
}

/// On a mismatch only the last `*` takes one more character, which is enough and keeps this from being exponential.
static bool matches(const char *pattern, const char *name) {
    // As in a shell, no wildcard stands for the dot that hides a file.
    if (*name == '.' && *pattern != '.') {
        return false;
    }
    const char *after_star = NULL;
    const char *retry = NULL;
    while (*name != '\0') {
        if (*pattern == '*') {
            after_star = ++pattern;
            retry = name;
        } else if (*pattern == '?' || is_same_character(*pattern, *name)) {
            name = *pattern++ == '?' ? after_character(name) : name + 1;
        } else if (after_star != NULL) {
            pattern = after_star;
            name = retry = after_character(retry);
        } else {
            return false;
        }
    }
    return pattern[strspn(pattern, "*")] == '\0';
}

static int compare_names(const void *left, const void *right) {
    return strcmp(*(char *const *)left, *(char *const *)right);
}

/// Adds a path, which this takes over, unless `seen` has it in another spelling.
static void add_once(ges_cli_list *files, ges_cli_list *seen, char *path) {
    char *normal = normalize(path);
    for (size_t i = 0; i < seen->count; i++) {
        if (is_same_path(seen->items[i], normal)) {
            free(normal);
            free(path);
            return;
        }
    }
    ges_cli_list_add(seen, normal);
    ges_cli_list_add(files, path);
}

static bool add_matches(const ges_cli_options *options, const char *pattern, ges_cli_list *files, ges_cli_list *seen) {
    const char *wanted = file_name(pattern);
    char *folder = ges_cli_format("%.*s", (int)(wanted - pattern), pattern);
    ges_cli_list names = {0};
    bool listed = ges_cli_list_directory(*folder != '\0' ? folder : "./", &names) ||
                  ges_cli_fail(options, pattern, GES_CLI_CODE_IO, "Cannot list the folder: %s.", strerror(errno));
    if (names.count > 0) {
        qsort(names.items, names.count, sizeof *names.items, compare_names);
    }
    bool found = false;
    for (size_t i = 0; i < names.count; i++) {
        char *path = ges_cli_format("%s%s", folder, names.items[i]);
        if (matches(wanted, names.items[i]) && ges_cli_inspect_file(path).kind == GES_CLI_REGULAR_FILE) {
            add_once(files, seen, path);
            found = true;
        } else {
            free(path);
        }
    }
    ges_cli_list_release(&names);
    free(folder);
    return listed && (found || ges_cli_fail(options, pattern, GES_CLI_CODE_IO, "No file matches this pattern."));
}

static const char *find_wildcard(const char *pattern) {
    bool is_long = ges_cli_starts_with(ges_text_from(pattern), GES_CLI_LONG_PATH_PREFIX);
    return strpbrk(pattern + (is_long ? strlen(GES_CLI_LONG_PATH_PREFIX) : 0), "*?");
}

int ges_cli_expand(const ges_cli_options *options, const ges_cli_list *patterns, ges_cli_list *files) {
    ges_cli_list seen = {0};
    int code = GES_CLI_SUCCESS;
    for (size_t i = 0; i < patterns->count && code == GES_CLI_SUCCESS; i++) {
        const char *pattern = patterns->items[i];
        const char *wildcard = find_wildcard(pattern);
        if (*pattern == '\0') {
            ges_cli_refuse(options, "A file's name cannot be empty.");
            code = GES_CLI_USAGE;
        } else if (wildcard == NULL) {
            add_once(files, &seen, ges_cli_copy(pattern));
        } else if (wildcard < file_name(pattern) || strstr(pattern, "**") != NULL) {
            ges_cli_refuse(options, "Wildcards work only in the file's own name, and ** not at all: '%s'.", pattern);
            code = GES_CLI_USAGE;
        } else if (!add_matches(options, pattern, files, &seen)) {
            code = GES_CLI_FAILURE;
        }
    }
    ges_cli_list_release(&seen);
    return code;
}

bool ges_cli_is_same_file(const char *left, const char *right) {
    ges_cli_file_info first = ges_cli_inspect_file(left);
    ges_cli_file_info second = ges_cli_inspect_file(right);
    char *first_path = normalize(left);
    char *second_path = normalize(right);
    bool same = is_same_path(first_path, second_path) ||
                (first.kind == GES_CLI_REGULAR_FILE && second.kind == GES_CLI_REGULAR_FILE && first.identity != 0 &&
                 first.identity == second.identity && first.device == second.device);
    free(first_path);
    free(second_path);
    return same;
}

bool ges_cli_check_output(const ges_cli_options *options, const char *output, const ges_cli_list *inputs) {
    bool clashes = options->catalog != NULL && ges_cli_is_same_file(output, options->catalog);
    for (size_t i = 0; i < inputs->count && !clashes; i++) {
        clashes = ges_cli_is_same_file(output, inputs->items[i]);
    }
    return !clashes || ges_cli_refuse(options, "The output '%s' is also an input.", output);
}
