// Counts instructions as tests run, and sums them up by line.
#include "test/coverage.h"

#include <inttypes.h>
#include <stdlib.h>

#include "shared/bindings.h"

struct ges_cli_coverage {
    ges_program *const *programs;
    uint64_t **counts; ///< For each instruction of each program.
    size_t program_count;
};

typedef struct line {
    bool has_code;
    uint64_t runs; ///< Of its instruction that ran most often.
} line;

ges_cli_coverage *ges_cli_coverage_create(ges_program *const *programs, size_t count) {
    ges_cli_coverage *coverage = ges_cli_zeroed(1, sizeof *coverage);
    *coverage = (ges_cli_coverage){programs, ges_cli_zeroed(count, sizeof(uint64_t *)), count};
    for (size_t i = 0; i < count; i++) {
        coverage->counts[i] = ges_cli_zeroed(ges_cli_describe(programs[i]).instruction_count, sizeof(uint64_t));
    }
    return coverage;
}

void ges_cli_coverage_release(ges_cli_coverage *coverage) {
    if (coverage == NULL) {
        return;
    }
    for (size_t i = 0; i < coverage->program_count; i++) {
        free(coverage->counts[i]);
    }
    free(coverage->counts);
    free(coverage);
}

static void *on_loaded(void *user, const ges_program *program) {
    const ges_cli_coverage *coverage = user;
    for (size_t i = 0; i < coverage->program_count; i++) {
        if (coverage->programs[i] == program) {
            return coverage->counts[i];
        }
    }
    return NULL;
}

static void on_instruction(void *counts, uint32_t address) {
    if (counts != NULL) {
        ((uint64_t *)counts)[address]++;
    }
}

ges_profiler ges_cli_coverage_hooks(ges_cli_coverage *coverage) {
    return (ges_profiler){.struct_size = sizeof(ges_profiler),
                          .user = coverage,
                          .program_loaded = on_loaded,
                          .instruction_starting = on_instruction};
}

/// Writes the lines that never ran, as `3, 7-9`. A stretch goes on over lines without code.
static void put_missed(ges_buffer *text, const line *lines, size_t count) {
    const char *before = "; not run: ";
    for (size_t first = 1; first <= count; first++) {
        if (!lines[first].has_code || lines[first].runs > 0) {
            continue;
        }
        size_t last = first;
        for (size_t next = first + 1; next <= count && lines[next].runs == 0; next++) {
            last = lines[next].has_code ? next : last;
        }
        ges_cli_print(text, "%s%zu", before, first);
        if (last > first) {
            ges_cli_print(text, "-%zu", last);
        }
        before = ", ";
        first = last;
    }
}

static void put_source(const ges_mapped_source *source, const line *lines, ges_buffer *summary, ges_buffer *lcov) {
    size_t found = 0;
    size_t hit = 0;
    ges_cli_print_line(lcov, "SF:%s", source->name.data);
    for (size_t number = 1; number <= source->line_count; number++) {
        if (lines[number].has_code) {
            ges_cli_print(lcov, "DA:%zu,%" PRIu64 "\n", number, lines[number].runs);
            found++;
            hit += lines[number].runs > 0;
        }
    }
    ges_cli_print(lcov, "LF:%zu\nLH:%zu\nend_of_record\n", found, hit);
    if (found > 0) {
        ges_cli_put_escaped(summary, source->name);
        ges_cli_print(summary, ": %zu of %zu line%s (%zu%%)", hit, found, ges_cli_plural(found), hit * 100 / found);
        put_missed(summary, lines, source->line_count);
        ges_cli_put(summary, "\n");
    }
}

static void put_program(const ges_program *program, const uint64_t *counts, ges_buffer *summary, ges_buffer *lcov) {
    size_t source_count = ges_cli_describe(program).mapped_source_count;
    line **lines = ges_cli_zeroed(source_count, sizeof(line *));
    ges_mapped_source source = GES_INIT(ges_mapped_source);
    for (size_t i = 0; ges_program_mapped_source(program, i, &source) == GES_OK; i++) {
        lines[i] = ges_cli_zeroed(source.line_count + 1, sizeof(line));
    }
    ges_mapping mapping = GES_INIT(ges_mapping);
    for (size_t i = 0; ges_program_mapping(program, i, &mapping) == GES_OK; i++) {
        ges_location place = GES_INIT(ges_location);
        ges_program_locate(program, mapping.code_start, &place);
        line *counted = &lines[mapping.source_id][place.line];
        counted->has_code = true;
        for (uint32_t at = mapping.code_start; at < mapping.code_start + mapping.code_length; at++) {
            counted->runs = counts[at] > counted->runs ? counts[at] : counted->runs;
        }
    }
    for (size_t i = 0; ges_program_mapped_source(program, i, &source) == GES_OK; i++) {
        put_source(&source, lines[i], summary, lcov);
        free(lines[i]);
    }
    free(lines);
}

void ges_cli_put_coverage(const ges_cli_coverage *coverage, ges_buffer *summary, ges_buffer *lcov) {
    for (size_t i = 0; i < coverage->program_count; i++) {
        put_program(coverage->programs[i], coverage->counts[i], summary, lcov);
    }
}
