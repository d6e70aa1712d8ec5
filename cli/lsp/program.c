// Analyses a program of the workspace as `ges check` does.
#include <stdlib.h>

#include "lsp/workspace.h"
#include "shared/build.h"

int32_t ges_lsp_source_id(const ges_lsp_program *program, const ges_lsp_document *document) {
    for (size_t i = 0; i < program->source_count; i++) {
        if (program->sources[i] == document) {
            return (int32_t)i;
        }
    }
    return -1;
}

ges_lsp_program *ges_lsp_program_of(const ges_lsp_workspace *workspace, const ges_lsp_document *document) {
    for (const ges_lsp_game *game = workspace->games; game != NULL; game = game->next) {
        for (ges_lsp_program *program = game->programs; program != NULL; program = program->next) {
            if (game->catalog_file == document || ges_lsp_source_id(program, document) >= 0) {
                return program;
            }
        }
    }
    return NULL;
}

static ges_source source_of(const ges_lsp_document *document) {
    return (ges_source){sizeof(ges_source), document->uri,
                        document->draft.data != NULL ? ges_cli_contents(&document->draft) : document->text};
}

/// A program's sources and then those of the game's other programs. The caller frees them.
static ges_source *list_sources(const ges_lsp_program *program, size_t *count) {
    size_t room = 0;
    for (const ges_lsp_program *other = program->game->programs; other != NULL; other = other->next) {
        room += other->source_count;
    }
    ges_source *sources = ges_cli_zeroed(room, sizeof *sources);
    for (*count = 0; *count < program->source_count; ++*count) {
        sources[*count] = source_of(program->sources[*count]);
    }
    for (const ges_lsp_program *other = program->game->programs; other != NULL; other = other->next) {
        for (size_t i = 0; other != program && other->is_shipped && i < other->source_count; i++) {
            if (ges_lsp_source_id(program, other->sources[i]) < 0) {
                sources[(*count)++] = source_of(other->sources[i]);
            }
        }
    }
    return sources;
}

static ges_lsp_index analyze(const ges_lsp_program *program, bool with_geometry) {
    size_t count;
    ges_source *sources = list_sources(program, &count);
    ges_catalog *catalog = ges_cli_extend_catalog(&(ges_cli_options){.command = GES_CLI_LSP}, program->game->catalog,
                                                  with_geometry, sources, program->source_count);
    ges_compile_options settings = ges_default_compile_options();
    settings.debug_info = GES_DEBUG_NONE;
    settings.catalog = catalog;
    const ges_analysis_options options = {.struct_size = sizeof options,
                                          .index_names = true,
                                          .compile = &settings,
                                          .others = sources + program->source_count,
                                          .other_count = count - program->source_count};
    ges_lsp_index index = {0};
    index.status = ges_analyze(sources, program->source_count, &options, &index.analysis);
    ges_catalog_release(catalog);
    free(sources);
    return index;
}

ges_lsp_index ges_lsp_analyze(const ges_lsp_program *program) {
    ges_lsp_index index = analyze(program, true);
    if (ges_cli_redefines_geometry(ges_analysis_diagnostics(index.analysis))) {
        ges_lsp_release_index(&index);
        index = analyze(program, false);
    }
    ges_occurrence name = GES_INIT(ges_occurrence);
    for (size_t room = 0; ges_analysis_occurrence(index.analysis, index.count, &name) == GES_OK; index.count++) {
        if (index.count == room) {
            room = room * 2 + 256;
            index.names = ges_cli_resize(index.names, room, sizeof name);
        }
        index.names[index.count] = name;
    }
    return index;
}

void ges_lsp_release_index(ges_lsp_index *index) {
    ges_analysis_release(index->analysis);
    free(index->names);
    *index = (ges_lsp_index){0};
}

const ges_lsp_index *ges_lsp_index_of(ges_lsp_program *program) {
    if (!program->is_current) {
        ges_lsp_release_index(&program->index);
        program->index = ges_lsp_analyze(program);
        program->is_current = true;
    }
    return &program->index;
}
