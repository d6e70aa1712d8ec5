// Makes the public diagnostics from a compilation's problems, whose places are byte offsets until here.
#include "report.h"

#include "base/diagnostic.h"
#include "base/utf8.h"
#include "emit/emit.h"

/// Finds lines and columns without walking a whole source or a whole line each time.
typedef struct source_index {
    const uint32_t *line_starts;
    size_t line_count;
    uint32_t *marks; ///< See base/utf8.h.
} source_index;

static bool build_index(ges_compilation *c, const ges_unit_source *source, source_index *index) {
    index->line_starts = ges_line_starts(c, source, &index->line_count);
    index->marks = ges_compilation_allocate(c, ges_utf8_mark_count(source->length), sizeof *index->marks);
    if (index->marks != NULL) {
        ges_utf8_set_marks(source->text, source->length, index->marks);
    }
    return index->marks != NULL;
}

static void find_position(const ges_unit_source *source, const source_index *index, uint32_t offset, uint32_t *line,
                          uint32_t *column) {
    size_t low = 0;
    size_t high = index->line_count;
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        *(index->line_starts[middle] <= offset ? &low : &high) = middle;
    }
    *line = (uint32_t)low + 1;
    *column = ges_utf8_count_before(source->text, index->marks, offset) -
              ges_utf8_count_before(source->text, index->marks, index->line_starts[low]) + 1;
}

static ges_text line_text(const ges_unit_source *source, const source_index *index, uint32_t line) {
    uint32_t start = index->line_starts[line - 1];
    uint32_t end = line < index->line_count ? index->line_starts[line] : source->length;
    while (end > start && (source->text[end - 1] == '\n' || source->text[end - 1] == '\r')) {
        end--;
    }
    return end - start <= GES_LONGEST_QUOTE ? (ges_text){source->text + start, end - start} : (ges_text){NULL, 0};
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
    if (index->marks == NULL && !build_index(c, source, index)) {
        return NULL;
    }
    const ges_atom *module = source->module != NULL ? source->module : c->module;
    ges_location location = ges_location_draft();
    location.source_id = (int32_t)problem->span.source;
    location.source_name = source->name;
    location.module_name = module != NULL ? short_name(c, module->text) : NULL;
    find_position(source, index, problem->span.start, &location.line, &location.column);
    find_position(source, index, problem->span.end, &location.end_line, &location.end_column);
    location.line_text = line_text(source, index, location.line);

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
    ges_diagnostic *last = NULL;
    for (const ges_problem *problem = c->reported.first; problem != NULL; problem = problem->next) {
        ges_diagnostic *diagnostic = indexes == NULL ? NULL : export_problem(c, problem, indexes);
        if (diagnostic == NULL) {
            ges_diagnostic_release(*errors);
            *errors = NULL;
            return GES_ERROR_MEMORY;
        }
        if (last == NULL) {
            *errors = diagnostic;
        } else {
            last->next = diagnostic;
        }
        last = diagnostic;
    }
    return GES_ERROR_COMPILE;
}
