// Finds the project of each open script, and reads what the editor does not have open.
#include "lsp/workspace.h"

#include <stdlib.h>
#include <string.h>

#include "lsp/diagnostics.h"
#include "shared/build.h"
#include "shared/files.h"
#include "shared/paths.h"
#include "shared/project.h"
#include "shared/report.h"

static ges_lsp_document *find_file(const ges_lsp_workspace *self, const char *path) {
    ges_cli_file_info file = ges_cli_inspect_file(path);
    ges_lsp_document *document = self->documents;
    for (; document != NULL; document = document->next) {
        if (document->path != NULL &&
            (strcmp(document->path, path) == 0 ||
             (document->on_disk.identity == file.identity && ges_cli_is_same_file(document->path, path)))) {
            break;
        }
    }
    return document;
}

ges_lsp_document *ges_lsp_find(ges_lsp_workspace *workspace, const char *uri) {
    for (ges_lsp_document *document = workspace->documents; document != NULL; document = document->next) {
        if (strcmp(document->uri, uri) == 0) {
            return document;
        }
    }
    char *path = ges_lsp_path_of(uri);
    ges_lsp_document *document = path != NULL ? find_file(workspace, path) : NULL;
    free(path);
    return document;
}

static ges_lsp_document *add_document(ges_lsp_workspace *self, char *uri, char *path) {
    ges_lsp_document *document = ges_lsp_new_document(uri, path);
    document->on_disk = path != NULL ? ges_cli_inspect_file(path) : document->on_disk;
    document->next = self->documents;
    self->documents = document;
    return document;
}

ges_lsp_document *ges_lsp_open(ges_lsp_workspace *workspace, const char *uri) {
    ges_lsp_document *document = ges_lsp_find(workspace, uri);
    if (document == NULL) {
        document = add_document(workspace, ges_cli_copy(uri), ges_lsp_path_of(uri));
    } else if (strcmp(document->uri, uri) != 0) {
        free(document->former_uri);
        document->former_uri = document->uri;
        document->uri = ges_cli_copy(uri);
    }
    document->is_open = true;
    workspace->is_arranged = false;
    return document;
}

void ges_lsp_note_edit(ges_lsp_workspace *workspace, ges_lsp_document *document) {
    document->is_edited = true;
    for (ges_lsp_game *game = workspace->games; game != NULL; game = game->next) {
        workspace->is_arranged = workspace->is_arranged && game->catalog_file != document;
        // Every program knows the messages of the shipped ones.
        bool concerns_all = false;
        for (ges_lsp_program *program = game->programs; program != NULL; program = program->next) {
            concerns_all = concerns_all || (program->is_shipped && ges_lsp_source_id(program, document) >= 0);
        }
        for (ges_lsp_program *program = game->programs; program != NULL; program = program->next) {
            program->is_current = program->is_current && !concerns_all && ges_lsp_source_id(program, document) < 0;
        }
    }
}

static void take_fault(void *document, const ges_diagnostic *diagnostic) {
    ges_lsp_add_fault(document, diagnostic);
}

/// Options under which the command's shared code reports its errors as a document's.
static ges_cli_options reporting_to(ges_lsp_document *document) {
    return (ges_cli_options){.command = GES_CLI_LSP, .take_diagnostic = take_fault, .diagnostic_user = document};
}

static ges_lsp_document *use_file(ges_lsp_workspace *self, const char *given_path) {
    char *path = ges_cli_normal_path(given_path);
    ges_lsp_document *document = find_file(self, path);
    document = document != NULL ? document : add_document(self, ges_lsp_uri_of(path), ges_cli_copy(path));
    if (!document->is_used && !document->is_open) {
        const ges_cli_options options = reporting_to(document);
        ges_buffer bytes = GES_INIT(ges_buffer);
        ges_text text = ges_cli_read_text(&options, path, &bytes) ? ges_cli_contents(&bytes) : ges_text_from("");
        // An editor does not count the mark that it finds in a file.
        size_t mark = ges_cli_starts_with(text, GES_CLI_BYTE_ORDER_MARK) ? strlen(GES_CLI_BYTE_ORDER_MARK) : 0;
        ges_lsp_replace(document, (ges_lsp_span){0, document->text.length},
                        (ges_text){text.data + mark, text.length - mark});
        ges_buffer_release(&bytes);
    }
    document->is_used = true;
    free(path);
    return document;
}

static ges_lsp_program *add_program(ges_lsp_game *game, size_t source_count) {
    ges_lsp_program **end = &game->programs;
    while (*end != NULL) {
        end = &(*end)->next;
    }
    *end = ges_cli_zeroed(1, sizeof **end);
    **end = (ges_lsp_program){.game = game,
                              .sources = ges_cli_zeroed(source_count, sizeof(ges_lsp_document *)),
                              .source_count = source_count};
    return *end;
}

static void add_files(ges_lsp_workspace *self, ges_lsp_game *game, const ges_cli_list *files, bool is_shipped) {
    if (files->count > 0 && !ges_cli_is_binary(files->items[0])) {
        ges_lsp_program *program = add_program(game, files->count);
        program->is_shipped = is_shipped;
        for (size_t i = 0; i < files->count; i++) {
            program->sources[i] = use_file(self, files->items[i]);
        }
    }
}

static void read_catalog(ges_lsp_game *game) {
    ges_lsp_document *file = game->catalog_file;
    if (json_array_size(file->faults) == 0) {
        const ges_cli_options options = reporting_to(file);
        ges_diagnostic *error = NULL;
        ges_status status = ges_catalog_read(file->text.data, file->text.length, NULL, NULL, &game->catalog, &error);
        ges_cli_check(&options, NULL, status, error);
    }
}

static void read_project(ges_lsp_workspace *self, ges_lsp_game *game) {
    const ges_cli_options options = reporting_to(game->project_file);
    ges_cli_project project;
    json_array_clear(game->project_file->faults);
    bool is_valid = ges_cli_read_project(&options, game->project_file->path, &project);
    if (project.catalog != NULL) {
        game->catalog_file = use_file(self, project.catalog);
        read_catalog(game);
    }
    for (size_t i = 0; i < project.program_count; i++) {
        add_files(self, game, &project.programs[i], true);
    }
    for (size_t i = 0; is_valid && i < project.tests.count; i++) {
        ges_cli_list files = ges_cli_test_sources(&project, i);
        add_files(self, game, &files, false);
        ges_cli_list_release(&files);
    }
    ges_cli_release_project(&project);
}

static ges_lsp_game *add_game(ges_lsp_workspace *self) {
    ges_lsp_game *game = ges_cli_zeroed(1, sizeof *game);
    game->next = self->games;
    self->games = game;
    return game;
}

/// The game of the project file nearest to a path, which is optional, or NULL.
static ges_lsp_game *game_above(ges_lsp_workspace *self, const char *path) {
    const char *separator = path != NULL ? strrchr(path, '/') : NULL;
    char *folder = separator != NULL ? ges_cli_format("%.*s", (int)(separator + 1 - path), path) : NULL;
    char *found = folder != NULL ? ges_cli_find_project(folder) : NULL;
    ges_lsp_document *file = found != NULL ? use_file(self, found) : NULL;
    free(found);
    free(folder);
    ges_lsp_game *game = file != NULL ? self->games : NULL;
    while (game != NULL && game->project_file != file) {
        game = game->next;
    }
    if (file != NULL && game == NULL) {
        game = add_game(self);
        game->project_file = file;
        read_project(self, game);
    }
    return game;
}

static void release_games(ges_lsp_workspace *self) {
    while (self->games != NULL) {
        ges_lsp_game *game = self->games;
        while (game->programs != NULL) {
            ges_lsp_program *program = game->programs;
            game->programs = program->next;
            ges_lsp_release_index(&program->index);
            free(program->sources);
            free(program);
        }
        self->games = game->next;
        ges_catalog_release(game->catalog);
        free(game);
    }
    for (ges_lsp_document *document = self->documents; document != NULL; document = document->next) {
        document->is_used = false;
        json_array_clear(document->faults);
    }
}

/// Not every editor tells of changes to files.
static void look_at_disk(ges_lsp_workspace *self) {
    for (ges_lsp_document *document = self->documents; document != NULL; document = document->next) {
        ges_cli_file_info old = document->on_disk;
        ges_cli_file_info now = document->path != NULL ? ges_cli_inspect_file(document->path) : old;
        self->is_arranged = self->is_arranged && now.kind == old.kind && now.size == old.size &&
                            now.modified == old.modified && now.identity == old.identity;
        document->on_disk = now;
    }
}

bool ges_lsp_arrange(ges_lsp_workspace *workspace) {
    look_at_disk(workspace);
    if (workspace->is_arranged) {
        return false;
    }
    release_games(workspace);
    game_above(workspace, workspace->root);
    for (ges_lsp_document *document = workspace->documents; document != NULL; document = document->next) {
        ges_lsp_game *game = document->is_open ? game_above(workspace, document->path) : NULL;
        if (document->is_open && !document->is_used && ges_lsp_is_script(document)) {
            add_program(game != NULL ? game : add_game(workspace), 1)->sources[0] = document;
        }
    }
    workspace->is_arranged = true;
    return true;
}

void ges_lsp_sweep(ges_lsp_workspace *workspace) {
    for (ges_lsp_document **link = &workspace->documents; *link != NULL;) {
        ges_lsp_document *document = *link;
        if (document->is_open || document->is_used) {
            link = &document->next;
        } else {
            *link = document->next;
            ges_lsp_free_document(document);
        }
    }
}

void ges_lsp_release_workspace(ges_lsp_workspace *workspace) {
    release_games(workspace);
    for (ges_lsp_document *document = workspace->documents; document != NULL; document = document->next) {
        document->is_open = false;
    }
    ges_lsp_sweep(workspace);
    free(workspace->root);
}
