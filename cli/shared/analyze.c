// Reads sources, and compiles them with the analysis.
#include "shared/analyze.h"

#include <stdlib.h>
#include <string.h>

#include "ges/analysis.h"
#include "shared/files.h"

bool ges_cli_read_sources(const ges_cli_options *options, const ges_cli_list *files, ges_cli_sources *sources) {
    *sources = (ges_cli_sources){ges_cli_zeroed(files->count + 1, sizeof(ges_source)),
                                 ges_cli_zeroed(files->count + 1, sizeof(ges_buffer)), files->count};
    bool readable = true;
    for (size_t i = 0; i < files->count; i++) {
        sources->texts[i].struct_size = sizeof(ges_buffer);
        readable = ges_cli_read_text(options, files->items[i], &sources->texts[i]) && readable;
        sources->items[i] = (ges_source){sizeof(ges_source), files->items[i], ges_cli_contents(&sources->texts[i])};
    }
    return readable;
}

void ges_cli_release_sources(ges_cli_sources *sources) {
    for (size_t i = 0; i < sources->count; i++) {
        ges_buffer_release(&sources->texts[i]);
    }
    free(sources->texts);
    free(sources->items);
}

/// By its text, which holds however the two paths are spelt.
static bool is_among(const ges_source *source, const ges_source *sources, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (sources[i].text.length == source->text.length &&
            memcmp(sources[i].text.data, source->text.data, source->text.length) == 0) {
            return true;
        }
    }
    return false;
}

ges_status ges_cli_analyze(const ges_cli_options *options, const ges_source *sources, size_t count,
                           const ges_cli_sources *others, const ges_compile_options *settings, ges_program **program,
                           ges_diagnostic **diagnostics) {
    // One list of all the game's scripts may serve each of its programs.
    ges_source *rest = ges_cli_zeroed(others->count + 1, sizeof *rest);
    ges_analysis_options request = {
        .struct_size = sizeof request, .deny_warnings = options->deny_warnings, .compile = settings, .others = rest};
    for (size_t i = 0; i < others->count; i++) {
        if (!is_among(&others->items[i], sources, count)) {
            rest[request.other_count++] = others->items[i];
        }
    }
    ges_analysis *analysis = NULL;
    ges_status status = ges_analyze(sources, count, &request, &analysis);
    free(rest);
    if (ges_analysis_diagnostics(analysis) != NULL) {
        status = ges_diagnostic_keep(ges_analysis_diagnostics(analysis), NULL, diagnostics);
    }
    *program = status == GES_OK ? ges_program_keep(ges_analysis_program(analysis)) : NULL;
    ges_analysis_release(analysis);
    return status == GES_OK && *program == NULL ? GES_ERROR_COMPILE : status;
}
