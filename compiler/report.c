// Makes the public diagnostics from a compilation's problems, whose places are byte offsets until here.
#include "report.h"

#include "base/diagnostic.h"
#include "base/utf8.h"
#include "emit/emit.h"
#include "program/program.h"

/// Finds lines and columns without walking a whole source or a whole line each time.
typedef struct source_index {
    ges_mapped_source lines;
    ges_mapped_text text;
} source_index;

static bool build_index(ges_compilation *c, const ges_unit_source *source, source_index *index) {
    index->lines = ges_map_source(c, source);
    uint32_t *marks = ges_compilation_allocate(c, ges_utf8_mark_count(source->length), sizeof *marks);
    if (marks != NULL) {
        ges_utf8_set_marks(source->text, source->length, marks);
    }
    index->text = (ges_mapped_text){source->text, marks};
    return marks != NULL;
}

static const char *short_name(ges_compilation *c, const char *name) {
    return ges_quotable(name) != NULL ? name : ges_atom_of(c, name, GES_LONGEST_QUOTE)->text;
}

static ges_phase phase_of(const char *code) {
    if (code[0] == 'p') {
        return GES_PHASE_PARSE;
    }
    return code[0] == 'v' ? GES_PHASE_VALIDATE : GES_PHASE_COMPILE;
}

static ges_diagnostic *export_problem(ges_compilation *c, const ges_problem *problem, source_index *indexes) {
    const ges_unit_source *source = &c->sources[problem->span.source];
    source_index *index = &indexes[problem->span.source];
    if (index->text.marks == NULL && !build_index(c, source, index)) {
        return NULL;
    }
    const ges_atom *module = source->module != NULL ? source->module : c->module;
    ges_location location = ges_location_draft();
    location.source_id = (int32_t)problem->span.source;
    location.source_name = source->name;
    location.module_name = module != NULL ? short_name(c, module->text) : NULL;
    ges_locate_span(&index->lines, &index->text, problem->span.start, problem->span.end, &location);

    ges_diagnostic draft = ges_diagnostic_draft(phase_of(problem->code), problem->code, problem->message);
    draft.symbol = problem->symbol != NULL ? short_name(c, problem->symbol) : NULL;
    draft.symbol_kind = problem->symbol_kind;
    draft.location = &location;
    draft.program_name = location.module_name;
    draft.suggestion = problem->hint != NULL ? problem->hint->text : NULL;
    return c->out_of_memory ? NULL : ges_diagnostic_copy(c->allocator, &draft);
}

ges_status ges_export_problems(ges_compilation *c, ges_diagnostic **errors) {
    source_index *indexes = ges_compilation_allocate(c, c->source_count, sizeof *indexes);
    const ges_diagnostic *first = NULL;
    const ges_diagnostic **end = &first;
    for (const ges_problem *problem = c->reported.first; problem != NULL; problem = problem->next) {
        ges_diagnostic *diagnostic = indexes == NULL ? NULL : export_problem(c, problem, indexes);
        if (diagnostic == NULL) {
            ges_diagnostic_release((ges_diagnostic *)first);
            return GES_ERROR_MEMORY;
        }
        *end = diagnostic;
        end = &diagnostic->next;
    }
    *errors = (ges_diagnostic *)first;
    return GES_ERROR_COMPILE;
}
