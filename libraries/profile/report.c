// Writes a profile's report.
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "ges/highlight.h"
#include "profile/measure.h"

enum {
    TOP_ROWS = 100,
    LONGEST_EXCERPT = 120
};

static const char *const phase_names[PHASE_COUNT] = {"State", "Budget", "Slice", "Fetch", "Execute", "Advance"};

/// An executed instruction, or the sum of several.
typedef struct row {
    cost spent;
    size_t instance;
    size_t address;
    uint8_t opcode;
    ges_location place;
} row;

static int64_t total_time(const cost *spent) {
    int64_t total = 0;
    for (size_t phase = 0; phase < PHASE_COUNT; phase++) {
        total += spent->nanoseconds[phase];
    }
    return total;
}

#define COMPARE(left, right) (((left) > (right)) - ((left) < (right)))

static int by_opcode(const void *left, const void *right) {
    return COMPARE(((const row *)left)->opcode, ((const row *)right)->opcode);
}

static int by_address(const void *left, const void *right) {
    const row *first = left;
    const row *second = right;
    return first->instance != second->instance ? COMPARE(first->instance, second->instance)
                                               : COMPARE(first->address, second->address);
}

static int by_line(const void *left, const void *right) {
    const row *first = left;
    const row *second = right;
    if (first->instance != second->instance) {
        return COMPARE(first->instance, second->instance);
    }
    return first->place.source_id != second->place.source_id ? COMPARE(first->place.source_id, second->place.source_id)
                                                             : COMPARE(first->place.line, second->place.line);
}

static int by_time(const void *left, const void *right) {
    int order = COMPARE(total_time(&((const row *)right)->spent), total_time(&((const row *)left)->spent));
    return order != 0 ? order : by_address(left, right);
}

static ges_buffer executed_instructions(const ges_profile *profile) {
    ges_buffer rows = {.struct_size = sizeof rows, .allocator = &profile->allocator};
    size_t instance = 1;
    for (const collector *source = profile->first; source != NULL; source = source->next, instance++) {
        ges_instruction instruction;
        for (size_t address = 0; ges_program_instruction(source->program, address, &instruction) == GES_OK; address++) {
            if (source->instructions[address].starts > 0) {
                row added = {source->instructions[address], instance, address, instruction.opcode,
                             GES_INIT(ges_location)};
                ges_program_locate(source->program, address, &added.place);
                ges_buffer_write(&rows, &added, sizeof added);
            }
        }
    }
    return rows;
}

/// Sums the rows that compare equal, puts the costliest first, and gives how many are left.
static size_t group(row *rows, size_t count, int (*compare)(const void *left, const void *right)) {
    if (count == 0) {
        return 0;
    }
    qsort(rows, count, sizeof(row), compare);
    size_t groups = 1;
    for (size_t i = 1; i < count; i++) {
        if (compare(&rows[groups - 1], &rows[i]) == 0) {
            add_cost(&rows[groups - 1].spent, &rows[i].spent);
        } else {
            rows[groups++] = rows[i];
        }
    }
    qsort(rows, groups, sizeof(row), by_time);
    return groups;
}

static void put(ges_buffer *report, const char *string) {
    ges_buffer_write(report, string, strlen(string));
}

/// For our own words and numbers, which are short.
#define PRINT(report, ...)                                    \
    do {                                                      \
        char printed[512];                                    \
        (void)snprintf(printed, sizeof printed, __VA_ARGS__); \
        put(report, printed);                                 \
    } while (0)

static bool write_without_markup(void *user, const void *bytes, size_t length) {
    ges_buffer *report = user;
    for (const char *at = bytes; at < (const char *)bytes + length && !report->failed; at++) {
        bool follows_www = *at == '.' && (report->data[report->length - 1] | ' ') == 'w';
        put(report, follows_www || strchr("\\`*_[]<>|&!~$@:", *at) != NULL ? "\\" : "");
        ges_buffer_write(report, at, 1);
    }
    return !report->failed;
}

/// Writes a user's text so that no renderer takes it for markup, a link or the end of a cell. The highlighter spells
/// out the controls other than tabs and line breaks.
static void put_literal(ges_buffer *report, ges_text text) {
    for (size_t start = 0, at = 0; at <= text.length && text.length > 0; at++) {
        const char *spelling = at == text.length       ? ""
                               : text.data[at] == '\t' ? "\\\\t"
                               : text.data[at] == '\n' ? "\\\\n"
                               : text.data[at] == '\r' ? "\\\\r"
                                                       : NULL;
        if (spelling != NULL) {
            ges_write_ansi((ges_text){text.data + start, at - start}, NULL, 0, NULL, write_without_markup, report);
            put(report, spelling);
            start = at + 1;
        }
    }
}

static void put_source(ges_buffer *report, const ges_location *place) {
    if (place->line == 0) {
        put(report, "[unmapped]");
        return;
    }
    put_literal(report, ges_text_from(place->source_name));
    PRINT(report, ":%lu", (unsigned long)place->line);
}

static void put_opcode_cells(ges_buffer *report, const row *shown) {
    put(report, ges_opcode_name(shown->opcode));
}

static void put_line_cells(ges_buffer *report, const row *shown) {
    ges_text code = shown->place.line_text;
    while (code.length > 0 && (*code.data == ' ' || *code.data == '\t')) {
        code = (ges_text){code.data + 1, code.length - 1};
    }
    size_t length = code.length < LONGEST_EXCERPT ? code.length : LONGEST_EXCERPT;
    while (length < code.length && ((unsigned char)code.data[length] & 0xC0) == 0x80) {
        length++;
    }
    PRINT(report, "%zu | ", shown->instance);
    put_source(report, &shown->place);
    put(report, " | ");
    put_literal(report, (ges_text){code.data, length});
    put(report, length < code.length ? "..." : "");
}

static void put_instruction_cells(ges_buffer *report, const row *shown) {
    PRINT(report, "%zu | %zu | %s | ", shown->instance, shown->address, ges_opcode_name(shown->opcode));
    put_source(report, &shown->place);
}

static const struct view {
    const char *heading;
    const char *columns;
    const char *alignments;
    size_t most_rows;
    int (*compare)(const void *left, const void *right);
    void (*put_cells)(ges_buffer *report, const row *shown);
} views[] = {
    {"Opcodes", "Opcode", "---", SIZE_MAX, by_opcode, put_opcode_cells},
    {"Source lines (top 100)", "Instance | Source | Code", "---: | --- | ---", TOP_ROWS, by_line, put_line_cells},
    {"Instructions (top 100)", "Instance | Address | Opcode | Source", "---: | ---: | --- | ---", TOP_ROWS, by_address,
     put_instruction_cells},
};

static double ratio(double part, double whole) {
    return whole > 0 ? part / whole : 0;
}

static void put_view(ges_buffer *report, const struct view *view, const ges_profile *profile, int64_t whole) {
    PRINT(report, "\n## %s\n\n| %s | Starts | Total ms | Share | Mean ns |", view->heading, view->columns);
    for (size_t phase = 0; phase < PHASE_COUNT; phase++) {
        PRINT(report, " %s ns |", phase_names[phase]);
    }
    PRINT(report, "\n| %s |", view->alignments);
    for (size_t column = 0; column < 4 + PHASE_COUNT; column++) {
        put(report, " ---: |");
    }
    ges_buffer executed = executed_instructions(profile);
    row *rows = (row *)(void *)executed.data;
    size_t count = group(rows, executed.length / sizeof(row), view->compare);
    for (size_t i = 0; i < count && i < view->most_rows; i++) {
        const cost *spent = &rows[i].spent;
        double time = (double)total_time(spent);
        put(report, "\n| ");
        view->put_cells(report, &rows[i]);
        PRINT(report, " | %" PRIu64 " | %.3f | %.1f%% | %.1f |", spent->starts, time / 1e6,
              100 * ratio(time, (double)whole), time / (double)spent->starts);
        for (size_t phase = 0; phase < PHASE_COUNT; phase++) {
            PRINT(report, " %.1f |", (double)spent->nanoseconds[phase] / (double)spent->starts);
        }
    }
    put(report, "\n");
    report->failed = report->failed || executed.failed;
    ges_buffer_release(&executed);
}

static void put_overview(ges_buffer *report, const ges_profile *profile, const cost *sum) {
    PRINT(report,
          "# Profile\n\n%" PRIu64 " instructions started, in %.3f ms on the plain stepper. Reading the clock "
          "slows each of them, so compare shares, not times.\n\n## Programs\n\n| Instance | Module |\n"
          "| ---: | --- |\n",
          profile->phase_starts[EXECUTE], (double)total_time(sum) / 1e6);
    size_t instance = 1;
    for (const collector *each = profile->first; each != NULL; each = each->next) {
        ges_program_info info = GES_INIT(ges_program_info);
        ges_program_describe(each->program, &info);
        PRINT(report, "| %zu | ", instance++);
        put_literal(report, ges_text_from(info.module_name));
        put(report, " |\n");
    }
    put(report, "\n## Loop phases\n\nThese include the checks that end a slice, which belong to no "
                "instruction.\n\n| Phase | Starts | Total ms | Share | Mean ns |\n| --- | ---: | ---: | ---: | "
                "---: |\n");
    for (size_t phase = 0; phase < PHASE_COUNT; phase++) {
        double time = (double)sum->nanoseconds[phase];
        PRINT(report, "| %s | %" PRIu64 " | %.3f | %.1f%% | %.1f |\n", phase_names[phase], profile->phase_starts[phase],
              time / 1e6, 100 * ratio(time, (double)total_time(sum)),
              ratio(time, (double)profile->phase_starts[phase]));
    }
}

ges_status ges_profile_write(const ges_profile *profile, ges_write_fn write, void *user) {
    if (profile == NULL || write == NULL) {
        return GES_ERROR_ARGUMENT;
    }
    cost sum = profile->terminal;
    for (const collector *each = profile->first; each != NULL; each = each->next) {
        for (size_t address = 0; address < each->instruction_count; address++) {
            add_cost(&sum, &each->instructions[address]);
        }
    }
    ges_buffer report = {.struct_size = sizeof report, .allocator = &profile->allocator};
    put_overview(&report, profile, &sum);
    for (size_t i = 0; i < sizeof views / sizeof *views; i++) {
        put_view(&report, &views[i], profile, total_time(&sum));
    }
    ges_status status = report.failed || profile->is_incomplete   ? GES_ERROR_MEMORY
                        : write(user, report.data, report.length) ? GES_OK
                                                                  : GES_ERROR_WRITE;
    ges_buffer_release(&report);
    return status;
}
