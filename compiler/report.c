#include "report.h"

#include "base/diagnostic.h"
#include "base/utf8.h"
#include "emit/emit.h"

/// A longer line is left out and a longer name cut short, since thousands of diagnostics could each copy it.
#define MAX_COPIED_TEXT 1024
#define SCALAR_COUNT_STRIDE 256

/// Finds lines and columns without walking a whole source or a whole line each time.
typedef struct source_index {
    const uint32_t *line_starts;
    size_t line_count;
    uint32_t *scalars_before; ///< Every SCALAR_COUNT_STRIDE bytes.
} source_index;

static bool build_index(ges_compilation *c, const ges_unit_source *source, source_index *index) {
    size_t strides = source->length / SCALAR_COUNT_STRIDE;
    index->line_starts = ges_line_starts(c, source, &index->line_count);
    index->scalars_before = ges_compilation_allocate(c, strides + 1, sizeof *index->scalars_before);
    for (size_t i = 0; index->scalars_before != NULL && i < strides; i++) {
        index->scalars_before[i + 1] =
            index->scalars_before[i] +
            (uint32_t)ges_utf8_count(source->text + i * SCALAR_COUNT_STRIDE, SCALAR_COUNT_STRIDE);
    }
    return index->scalars_before != NULL;
}

static uint32_t scalars_before(const ges_unit_source *source, const source_index *index, uint32_t offset) {
    uint32_t rest = offset % SCALAR_COUNT_STRIDE;
    return index->scalars_before[offset / SCALAR_COUNT_STRIDE] +
           (uint32_t)ges_utf8_count(source->text + offset - rest, rest);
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
    *column = scalars_before(source, index, offset) - scalars_before(source, index, index->line_starts[low]) + 1;
}

static ges_text line_text(const ges_unit_source *source, const source_index *index, uint32_t line) {
    uint32_t start = index->line_starts[line - 1];
    uint32_t end = line < index->line_count ? index->line_starts[line] : source->length;
    while (end > start && (source->text[end - 1] == '\n' || source->text[end - 1] == '\r')) {
        end--;
    }
    return end - start <= MAX_COPIED_TEXT ? (ges_text){source->text + start, end - start} : (ges_text){NULL, 0};
}

static const char *short_name(ges_compilation *c, const char *name) {
    size_t length = 0;
    while (length < MAX_COPIED_TEXT && name[length] != '\0') {
        length++;
    }
    return name[length] == '\0' ? name : ges_atom_of(c, name, length)->text;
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
    if (index->scalars_before == NULL && !build_index(c, source, index)) {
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
