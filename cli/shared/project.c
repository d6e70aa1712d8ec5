// Finds and reads the project file, and finds test scripts.
#include "shared/project.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "platform/platform.h"
#include "shared/build.h"
#include "shared/files.h"
#include "shared/paths.h"
#include "shared/report.h"

bool ges_cli_is_test_script(const char *path) {
    return ges_cli_has_extension(path, ".test.ges");
}

static int compare_names(const void *left, const void *right) {
    return strcmp(*(char *const *)left, *(char *const *)right);
}

/// The folders that a search is inside, so that a link back to one ends it.
typedef struct ancestor {
    ges_cli_file_info info;
    const struct ancestor *outer;
} ancestor;

static bool search(const ges_cli_options *options, const char *prefix, const ancestor *outer, ges_cli_list *tests) {
    const char *folder = *prefix != '\0' ? prefix : "./";
    const ancestor self = {ges_cli_inspect_file(folder), outer};
    for (; outer != NULL && self.info.identity != 0; outer = outer->outer) {
        if (outer->info.identity == self.info.identity && outer->info.device == self.info.device) {
            return true;
        }
    }
    ges_cli_list names = {0};
    bool listed = ges_cli_list_directory(folder, &names) ||
                  ges_cli_fail(options, folder, GES_CLI_CODE_IO, "Cannot list the folder: %s.", strerror(errno));
    if (names.count > 0) {
        qsort(names.items, names.count, sizeof *names.items, compare_names);
    }
    for (size_t i = 0; listed && i < names.count; i++) {
        char *path = ges_cli_format("%s%s", prefix, names.items[i]);
        bool is_hidden = names.items[i][0] == '.';
        if (!is_hidden && ges_cli_inspect_file(path).kind == GES_CLI_DIRECTORY) {
            char *inner = ges_cli_format("%s/", path);
            listed = search(options, inner, &self, tests);
            free(inner);
        } else if (!is_hidden && ges_cli_is_test_script(path)) {
            ges_cli_list_add(tests, ges_cli_copy(path));
        }
        free(path);
    }
    ges_cli_list_release(&names);
    return listed;
}

bool ges_cli_find_tests(const ges_cli_options *options, const char *folder, ges_cli_list *tests) {
    const char *name = strcmp(folder, ".") == 0 ? "" : folder;
    bool is_prefix = *name == '\0' || strchr(GES_CLI_SEPARATORS, name[strlen(name) - 1]) != NULL;
    char *prefix = ges_cli_format("%s%s", name, is_prefix ? "" : "/");
    bool listed = search(options, prefix, NULL, tests);
    free(prefix);
    return listed;
}

char *ges_cli_find_project(const char *folder) {
    char *rooted = ges_cli_rooted_path(*folder != '\0' ? folder : ".");
    ges_buffer way = GES_INIT(ges_buffer);
    ges_cli_put(&way, folder);
    char *found = NULL;
    for (const char *level = rooted; level != NULL && found == NULL; level = strchr(level + 1, '/')) {
        found = ges_cli_format("%s" GES_CLI_PROJECT_NAME, ges_cli_contents(&way).data);
        if (ges_cli_inspect_file(found).kind != GES_CLI_REGULAR_FILE) {
            free(found);
            found = NULL;
        }
        ges_cli_put(&way, "../");
    }
    ges_buffer_release(&way);
    free(rooted);
    return found;
}

typedef struct reader {
    const ges_cli_options *options;
    ges_cli_project *project;
    char *folder; ///< Empty, or with a separator at its end.
} reader;

static bool refuse(const reader *self, const char *key, const char *expected) {
    return ges_cli_fail(self->options, self->project->path, GES_CLI_CODE_PROJECT, "'%s' must be %s.", key, expected);
}

/// NULL unless the value is a text that can name a file.
static char *path_of(const reader *self, ges_value value) {
    ges_text text = ges_value_text(value);
    if (ges_value_kind(value) != GES_KIND_TEXT || text.length == 0 || strlen(text.data) != text.length) {
        return NULL;
    }
    bool is_rooted = text.data[0] == '/' || (GES_CLI_PATHS_IGNORE_CASE && text.data[1] == ':');
    return ges_cli_format("%s%s", is_rooted ? "" : self->folder, text.data);
}

/// Expands a path or a list of them. Nothing gives no file.
static bool read_files(const reader *self, const char *key, ges_value value, ges_cli_list *files) {
    bool is_list = ges_value_kind(value) == GES_KIND_LIST;
    size_t count = is_list ? ges_value_length(value) : ges_value_kind(value) != GES_KIND_NOTHING;
    ges_cli_list patterns = {0};
    bool valid = true;
    for (size_t i = 0; valid && i < count; i++) {
        ges_value item = value;
        char *path = !is_list || ges_value_item(value, i, &item) ? path_of(self, item) : NULL;
        if (path != NULL) {
            ges_cli_list_add(&patterns, path);
        } else {
            valid = refuse(self, key, "made of paths in quotes");
        }
    }
    valid = valid && ges_cli_expand(self->options, &patterns, files) == GES_CLI_SUCCESS;
    ges_cli_list_release(&patterns);
    return valid;
}

static bool read_catalog(const reader *self, ges_value value) {
    self->project->catalog = path_of(self, value);
    return self->project->catalog != NULL || ges_value_kind(value) == GES_KIND_NOTHING ||
           refuse(self, "catalog", "a path in quotes");
}

static bool read_scenario(const reader *self, ges_value value) {
    return read_files(self, "scenario", value, &self->project->scenario);
}

/// Whether a wildcard has caught a file that is not part of the game.
static bool is_for_tests(const ges_cli_project *project, const char *path) {
    bool found = ges_cli_is_test_script(path);
    for (size_t i = 0; !found && i < project->scenario.count; i++) {
        found = strcmp(path, project->scenario.items[i]) == 0;
    }
    return found;
}

static bool read_program(const reader *self, ges_value value) {
    ges_cli_list named = {0};
    ges_cli_list files = {0};
    bool valid = read_files(self, "programs", value, &named);
    for (size_t i = 0; valid && i < named.count; i++) {
        if (ges_cli_is_binary(named.items[i]) && named.count > 1) {
            valid = refuse(self, "programs", "a list in which each .gesb file is an item of its own");
        } else if (!is_for_tests(self->project, named.items[i])) {
            ges_cli_list_add(&files, ges_cli_copy(named.items[i]));
        }
    }
    valid = valid && (files.count > 0 || refuse(self, "programs", "a list in which each item has a source"));
    ges_cli_add_program(self->project, &files);
    ges_cli_list_release(&named);
    return valid;
}

static bool read_programs(const reader *self, ges_value value) {
    bool valid = (ges_value_kind(value) == GES_KIND_LIST && ges_value_length(value) > 0) ||
                 refuse(self, "programs", "a list with the sources of each program, such as ['scripts/*.ges']");
    ges_value item;
    for (size_t i = 0; valid && ges_value_item(value, i, &item); i++) {
        valid = read_program(self, item);
    }
    return valid;
}

static bool read_tests(const reader *self, ges_value value) {
    ges_cli_list *tests = &self->project->tests;
    if (ges_value_kind(value) == GES_KIND_NOTHING) {
        return ges_cli_find_tests(self->options, self->folder, tests);
    }
    ges_cli_list named = {0};
    bool valid = read_files(self, "tests", value, &named);
    for (size_t i = 0; valid && i < named.count; i++) {
        if (ges_cli_inspect_file(named.items[i]).kind == GES_CLI_DIRECTORY) {
            valid = ges_cli_find_tests(self->options, named.items[i], tests);
        } else if (ges_cli_is_test_script(named.items[i])) {
            ges_cli_list_add(tests, ges_cli_copy(named.items[i]));
        } else {
            valid = ges_cli_fail(self->options, self->project->path, GES_CLI_CODE_PROJECT,
                                 "'%s' in 'tests' is neither a folder nor a .test.ges file.", named.items[i]);
        }
    }
    ges_cli_list_release(&named);
    return valid;
}

static bool read_data(const reader *self, ges_value value) {
    bool valid = ges_value_kind(value) == GES_KIND_MAP || ges_value_kind(value) == GES_KIND_NOTHING;
    ges_text name;
    ges_value item;
    for (size_t i = 0; valid && ges_value_key(value, i, &name) && ges_value_item(value, i, &item); i++) {
        char *path = path_of(self, item);
        valid = path != NULL;
        if (valid) {
            ges_cli_list_add(&self->project->data_names, ges_cli_copy(name.data));
            ges_cli_list_add(&self->project->data_files, path);
        }
    }
    return valid || refuse(self, "data", "a map of paths, such as [items: 'items.gesd']");
}

/// The programs leave out the scenario's files, so it is read before them.
static const struct {
    const char *name;
    bool (*read)(const reader *self, ges_value value);
} keys[] = {{"catalog", read_catalog},
            {"scenario", read_scenario},
            {"programs", read_programs},
            {"tests", read_tests},
            {"data", read_data}};

static bool read_keys(const reader *self, ges_value root) {
    ges_text name;
    for (size_t i = 0; ges_value_key(root, i, &name); i++) {
        size_t known = 0;
        while (known < GES_CLI_COUNT(keys) && strcmp(keys[known].name, name.data) != 0) {
            known++;
        }
        if (known == GES_CLI_COUNT(keys)) {
            return ges_cli_fail(self->options, self->project->path, GES_CLI_CODE_PROJECT,
                                "A project has no '%s'. It has programs, catalog, tests, scenario and data.",
                                name.data);
        }
    }
    bool valid = true;
    for (size_t i = 0; valid && i < GES_CLI_COUNT(keys); i++) {
        ges_value value = ges_nothing();
        ges_value_find(root, ges_text_from(keys[i].name), &value);
        valid = keys[i].read(self, value);
    }
    return valid;
}

bool ges_cli_read_project(const ges_cli_options *options, const char *path, ges_cli_project *project) {
    *project = (ges_cli_project){.path = ges_cli_copy(path)};
    size_t length = strlen(path);
    while (length > 0 && strchr(GES_CLI_SEPARATORS, path[length - 1]) == NULL) {
        length--;
    }
    reader self = {options, project, ges_cli_format("%.*s", (int)length, path)};
    ges_document document = GES_INIT(ges_document);
    bool valid = ges_cli_read_document(options, path, &document) && read_keys(&self, document.root);
    ges_document_release(&document);
    free(self.folder);
    return valid;
}

int ges_cli_open_project(const ges_cli_options *options, ges_cli_project *project) {
    *project = (ges_cli_project){0};
    char *path = options->project != NULL ? ges_cli_copy(options->project) : ges_cli_find_project("");
    if (path == NULL) {
        ges_cli_refuse(options, "No file was given for the game, and no " GES_CLI_PROJECT_NAME
                                " is in this folder or above it. See this command's --help.");
        return GES_CLI_USAGE;
    }
    bool valid = ges_cli_read_project(options, path, project);
    free(path);
    return valid ? GES_CLI_SUCCESS : GES_CLI_FAILURE;
}

ges_cli_options ges_cli_project_options(const ges_cli_options *options, const ges_cli_project *project) {
    ges_cli_options merged = *options;
    merged.catalog = options->catalog != NULL ? options->catalog : project->catalog;
    if (options->data_files.count == 0) {
        merged.data_names = project->data_names;
        merged.data_files = project->data_files;
    }
    return merged;
}

void ges_cli_add_program(ges_cli_project *project, ges_cli_list *files) {
    project->programs = ges_cli_resize(project->programs, project->program_count + 1, sizeof *files);
    project->programs[project->program_count++] = *files;
    *files = (ges_cli_list){0};
}

ges_cli_list ges_cli_test_sources(const ges_cli_project *project, size_t test) {
    ges_cli_list files = {0};
    for (size_t i = 0; i < project->scenario.count; i++) {
        ges_cli_list_add(&files, ges_cli_copy(project->scenario.items[i]));
    }
    ges_cli_list_add(&files, ges_cli_copy(project->tests.items[test]));
    return files;
}

void ges_cli_release_project(ges_cli_project *project) {
    for (size_t i = 0; i < project->program_count; i++) {
        ges_cli_list_release(&project->programs[i]);
    }
    free(project->programs);
    free(project->path);
    free(project->catalog);
    ges_cli_list_release(&project->tests);
    ges_cli_list_release(&project->scenario);
    ges_cli_list_release(&project->data_names);
    ges_cli_list_release(&project->data_files);
}
