// The public analysis: a compilation that stops for it after checking.
#include <string.h>

#include "analysis/analysis.h"
#include "compile.h"
#include "derive/derive.h"
#include "report.h"
#include "sources.h"

struct ges_analysis {
    ges_arena arena; ///< Holds this and the index.
    ges_diagnostic *diagnostics;
    ges_program *program;
    ges_name_index index;
};

typedef struct job {
    const ges_analysis_options *options;
    ges_analysis *analysis;
    ges_diagnostic *warnings;
} job;

/// Parses the other programs behind the compilation's own sources. Tells whether they have no syntax error.
static bool add_others(ges_compilation *c, const ges_analysis_options *options) {
    ges_unit_source *all = ges_compilation_allocate(c, c->source_count + options->other_count, sizeof *all);
    if (all == NULL || options->other_count == 0) {
        return true;
    }
    memcpy(all, c->sources, c->source_count * sizeof *all);
    c->sources = all;
    ges_problem_list errors = {NULL, NULL};
    c->problems = &errors;
    c->token_count = c->problem_count = 0;
    for (size_t i = 0; i < options->other_count && !c->out_of_memory; i++) {
        all[c->source_count] = ges_unit_source_of(GES_ELEMENT(ges_source, options->others, i));
        ges_derive_source(c, c->source_count++);
    }
    c->problems = &c->reported;
    return errors.first == NULL;
}

static void analyze_checked(void *user, ges_compilation *c) {
    job *self = user;
    const ges_compilation before = *c;
    bool is_whole = add_others(c, self->options) && !c->broken;
    ges_name_index *index = self->options->index_names ? &self->analysis->index : NULL;
    if (!c->out_of_memory) {
        c->reported = ges_run_analysis(c, before.source_count, is_whole, index);
        c->out_of_memory |= c->reported.first != NULL && ges_export_problems(c, &self->warnings) == GES_ERROR_MEMORY;
    }
    // The later phases go on as if there had been no analysis.
    c->reported = before.reported;
    c->source_count = before.source_count;
    c->problem_count = before.problem_count;
    c->compared_letters = before.compared_letters;
}

static void join_diagnostics(const job *self) {
    ges_analysis *analysis = self->analysis;
    for (ges_diagnostic *warning = self->warnings; warning != NULL; warning = (ges_diagnostic *)warning->next) {
        warning->phase = GES_PHASE_ANALYSIS;
        warning->is_warning = !self->options->deny_warnings;
    }
    ges_diagnostic *last = analysis->diagnostics;
    while (last != NULL && last->next != NULL) {
        last = (ges_diagnostic *)last->next;
    }
    if (last != NULL) {
        last->next = self->warnings;
    } else {
        analysis->diagnostics = self->warnings;
    }
    if (self->warnings != NULL && self->options->deny_warnings) {
        ges_program_release(analysis->program);
        analysis->program = NULL;
    }
}

ges_status ges_analyze(const ges_source *sources, size_t count, const ges_analysis_options *options,
                       ges_analysis **analysis) {
    static const ges_analysis_options defaults = {.struct_size = sizeof defaults};
    options = options != NULL ? options : &defaults;
    GES_CLEAR(analysis);
    ges_compile_options settings;
    ges_arena arena = {.failed = false};
    if (analysis == NULL || !GES_IS_WHOLE(options) || !ges_read_compile_options(options->compile, &settings) ||
        !ges_allocator_resolve(settings.allocator, &arena.allocator)) {
        return GES_ERROR_ARGUMENT;
    }
    ges_status status = ges_accept_sources(options->others, options->other_count);
    job self = {options, status == GES_OK ? GES_ARENA_NEW(&arena, ges_analysis, 1) : NULL, NULL};
    if (self.analysis == NULL) {
        return status != GES_OK ? status : GES_ERROR_MEMORY;
    }
    *self.analysis = (ges_analysis){.arena = arena, .index = {.arena = &self.analysis->arena}};
    settings.portable_diagnostics = false;
    status = ges_compile_observed(sources, count, &settings, (ges_check_observer){analyze_checked, &self},
                                  &self.analysis->program, &self.analysis->diagnostics);
    join_diagnostics(&self);
    if (status != GES_OK && status != GES_ERROR_COMPILE) {
        ges_analysis_release(self.analysis);
        return status;
    }
    *analysis = self.analysis;
    return GES_OK;
}

void ges_analysis_release(ges_analysis *analysis) {
    if (analysis != NULL) {
        ges_diagnostic_release(analysis->diagnostics);
        ges_program_release(analysis->program);
        ges_arena_release(&analysis->arena);
    }
}

const ges_diagnostic *ges_analysis_diagnostics(const ges_analysis *analysis) {
    return analysis != NULL ? analysis->diagnostics : NULL;
}

const ges_program *ges_analysis_program(const ges_analysis *analysis) {
    return analysis != NULL ? analysis->program : NULL;
}

ges_status ges_analysis_occurrence(const ges_analysis *analysis, size_t index, ges_occurrence *occurrence) {
    if (analysis == NULL || !GES_IS_WHOLE(occurrence) || index >= analysis->index.count) {
        return GES_ERROR_ARGUMENT;
    }
    GES_FILL(occurrence, analysis->index.occurrences[index]);
    return GES_OK;
}
