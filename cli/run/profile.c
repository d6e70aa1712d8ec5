// Gathers the time of each instruction for `ges run --profile`, and writes the report.
#include "run/profile.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "platform/platform.h"
#include "shared/bindings.h"
#include "shared/files.h"

enum {
    /// The host's phases, with the instruction itself between its fetch and the advance.
    EXECUTE = GES_PROFILE_FETCH + 1,
    ADVANCE,
    PHASE_COUNT,
    NO_PHASE = -1,
    TOP_ROWS = 100,
    LONGEST_EXCERPT = 120
};

static const char *const phase_names[PHASE_COUNT] = {"State", "Budget", "Slice", "Fetch", "Execute", "Advance"};

typedef struct cost {
    uint64_t starts;
    int64_t nanoseconds[PHASE_COUNT];
} cost;

/// The measurements of one loaded program.
typedef struct collector {
    ges_cli_profile *profile;
    ges_program *program;
    cost *instructions;
    size_t instruction_count;
} collector;

struct ges_cli_profile {
    collector **collectors;
    size_t collector_count;
    int phase;
    int64_t phase_start;
    cost *running;
    cost pending;  ///< The checks before an instruction that is not known yet.
    cost terminal; ///< Those that ended a slice instead.
    uint64_t phase_starts[PHASE_COUNT];
};

ges_cli_profile *ges_cli_profile_create(void) {
    ges_cli_profile *profile = ges_cli_zeroed(1, sizeof *profile);
    profile->phase = NO_PHASE;
    return profile;
}

void ges_cli_profile_release(ges_cli_profile *profile) {
    if (profile == NULL) {
        return;
    }
    for (size_t i = 0; i < profile->collector_count; i++) {
        ges_program_release(profile->collectors[i]->program);
        free(profile->collectors[i]->instructions);
        free(profile->collectors[i]);
    }
    free(profile->collectors);
    free(profile);
}

static void *on_loaded(void *user, const ges_program *program) {
    ges_cli_profile *profile = user;
    size_t count = ges_cli_describe(program).instruction_count;
    collector *added = ges_cli_zeroed(1, sizeof *added);
    *added = (collector){profile, ges_program_keep(program), ges_cli_zeroed(count, sizeof(cost)), count};
    profile->collectors = ges_cli_resize(profile->collectors, profile->collector_count + 1, sizeof(collector *));
    profile->collectors[profile->collector_count++] = added;
    return added;
}

static void add_cost(cost *sum, const cost *part) {
    sum->starts += part->starts;
    for (size_t phase = 0; phase < PHASE_COUNT; phase++) {
        sum->nanoseconds[phase] += part->nanoseconds[phase];
    }
}

// The clock is read first on the way in and last on the way out, so that the bookkeeping is not timed.

static void end_phase(ges_cli_profile *profile) {
    int64_t elapsed = ges_cli_nanoseconds() - profile->phase_start;
    if (profile->phase != NO_PHASE) {
        cost *owner = profile->phase >= EXECUTE && profile->running != NULL ? profile->running : &profile->pending;
        owner->nanoseconds[profile->phase] += elapsed;
    }
    profile->phase = NO_PHASE;
}

static void begin_phase(ges_cli_profile *profile, int phase) {
    profile->phase = phase;
    profile->phase_starts[phase]++;
    profile->phase_start = ges_cli_nanoseconds();
}

static void settle_pending(ges_cli_profile *profile, cost *owner) {
    profile->pending.starts = 1;
    add_cost(owner, &profile->pending);
    profile->pending = (cost){0};
}

static void on_phase(void *user, ges_profile_phase phase) {
    ges_cli_profile *profile = ((collector *)user)->profile;
    end_phase(profile);
    begin_phase(profile, phase < GES_PROFILE_ADVANCE ? (int)phase : ADVANCE);
}

static void on_instruction(void *user, uint32_t address) {
    collector *owner = user;
    ges_cli_profile *profile = owner->profile;
    end_phase(profile);
    profile->running = address < owner->instruction_count ? &owner->instructions[address] : &profile->terminal;
    settle_pending(profile, profile->running);
    begin_phase(profile, EXECUTE);
}

static void on_slice_finished(void *user) {
    ges_cli_profile *profile = ((collector *)user)->profile;
    end_phase(profile);
    settle_pending(profile, &profile->terminal);
    profile->running = NULL;
}

ges_profiler ges_cli_profile_hooks(ges_cli_profile *profile) {
    return (ges_profiler){sizeof(ges_profiler), profile, on_loaded, on_phase, on_instruction, on_slice_finished, NULL};
}

/// An executed instruction, or the sum of several.
typedef struct row {
    cost spent;
    size_t instance;
    size_t address;
    uint8_t opcode;
    ges_location place;
} row;

typedef struct table {
    row *rows;
    size_t count;
} table;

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

static table executed_instructions(const ges_cli_profile *profile) {
    table executed = {ges_cli_zeroed(1, sizeof(row)), 0};
    for (size_t i = 0; i < profile->collector_count; i++) {
        const collector *source = profile->collectors[i];
        executed.rows = ges_cli_resize(executed.rows, executed.count + source->instruction_count, sizeof(row));
        ges_instruction instruction;
        for (size_t address = 0; ges_program_instruction(source->program, address, &instruction) == GES_OK; address++) {
            if (source->instructions[address].starts > 0) {
                row *added = &executed.rows[executed.count++];
                *added =
                    (row){source->instructions[address], i + 1, address, instruction.opcode, GES_INIT(ges_location)};
                ges_program_locate(source->program, address, &added->place);
            }
        }
    }
    return executed;
}

/// Sums the rows that compare equal, and puts the costliest first.
static table grouped(const table *executed, int (*compare)(const void *left, const void *right)) {
    table groups = {ges_cli_zeroed(executed->count, sizeof(row)), 0};
    memcpy(groups.rows, executed->rows, executed->count * sizeof(row));
    qsort(groups.rows, executed->count, sizeof(row), compare);
    for (size_t i = 0; i < executed->count; i++) {
        if (groups.count > 0 && compare(&groups.rows[groups.count - 1], &groups.rows[i]) == 0) {
            add_cost(&groups.rows[groups.count - 1].spent, &groups.rows[i].spent);
        } else {
            groups.rows[groups.count++] = groups.rows[i];
        }
    }
    qsort(groups.rows, groups.count, sizeof(row), by_time);
    return groups;
}

/// Writes a user's text so that no renderer takes it for markup, a link or the end of a cell.
static void put_literal(ges_buffer *report, ges_text text) {
    ges_buffer escaped = GES_INIT(ges_buffer);
    ges_cli_put_escaped(&escaped, text);
    for (size_t i = 0; i < escaped.length; i++) {
        const char *at = escaped.data + i;
        bool follows_www = *at == '.' && i > 0 && ges_cli_lower(at[-1]) == 'w';
        ges_cli_put(report, follows_www || strchr("\\`*_[]<>|&!~$@:", *at) != NULL ? "\\" : "");
        ges_cli_put_text(report, (ges_text){at, 1});
    }
    ges_buffer_release(&escaped);
}

static void put_source(ges_buffer *report, const ges_location *place) {
    if (place->line == 0) {
        ges_cli_put(report, "[unmapped]");
        return;
    }
    put_literal(report, ges_text_from(place->source_name));
    ges_cli_print(report, ":%lu", (unsigned long)place->line);
}

static void put_opcode_cells(ges_buffer *report, const row *shown) {
    ges_cli_put(report, ges_opcode_name(shown->opcode));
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
    ges_cli_print(report, "%zu | ", shown->instance);
    put_source(report, &shown->place);
    ges_cli_put(report, " | ");
    put_literal(report, (ges_text){code.data, length});
    ges_cli_put(report, length < code.length ? "..." : "");
}

static void put_instruction_cells(ges_buffer *report, const row *shown) {
    ges_cli_print(report, "%zu | %zu | %s | ", shown->instance, shown->address, ges_opcode_name(shown->opcode));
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

static void put_view(ges_buffer *report, const struct view *view, const table *executed, int64_t whole) {
    ges_cli_print(report, "\n## %s\n\n| %s | Starts | Total ms | Share | Mean ns |", view->heading, view->columns);
    for (size_t phase = 0; phase < PHASE_COUNT; phase++) {
        ges_cli_print(report, " %s ns |", phase_names[phase]);
    }
    ges_cli_print(report, "\n| %s |", view->alignments);
    for (size_t column = 0; column < 4 + PHASE_COUNT; column++) {
        ges_cli_put(report, " ---: |");
    }
    table groups = grouped(executed, view->compare);
    for (size_t i = 0; i < groups.count && i < view->most_rows; i++) {
        const cost *spent = &groups.rows[i].spent;
        double time = (double)total_time(spent);
        ges_cli_put(report, "\n| ");
        view->put_cells(report, &groups.rows[i]);
        ges_cli_print(report, " | %" PRIu64 " | %.3f | %.1f%% | %.1f |", spent->starts, time / 1e6,
                      100 * ratio(time, (double)whole), time / (double)spent->starts);
        for (size_t phase = 0; phase < PHASE_COUNT; phase++) {
            ges_cli_print(report, " %.1f |", (double)spent->nanoseconds[phase] / (double)spent->starts);
        }
    }
    ges_cli_put(report, "\n");
    free(groups.rows);
}

static void put_overview(ges_buffer *report, const ges_cli_profile *profile, const cost *sum) {
    ges_cli_print(report,
                  "# Profile\n\n%" PRIu64 " instructions started, in %.3f ms on the plain stepper. Reading the clock "
                  "slows each of them, so compare shares, not times.\n\n## Programs\n\n| Instance | Module |\n"
                  "| ---: | --- |\n",
                  profile->phase_starts[EXECUTE], (double)total_time(sum) / 1e6);
    for (size_t i = 0; i < profile->collector_count; i++) {
        ges_cli_print(report, "| %zu | ", i + 1);
        put_literal(report, ges_text_from(ges_cli_describe(profile->collectors[i]->program).module_name));
        ges_cli_put(report, " |\n");
    }
    ges_cli_put(report, "\n## Loop phases\n\nThese include the checks that end a slice, which belong to no "
                        "instruction.\n\n| Phase | Starts | Total ms | Share | Mean ns |\n| --- | ---: | ---: | ---: | "
                        "---: |\n");
    for (size_t phase = 0; phase < PHASE_COUNT; phase++) {
        double time = (double)sum->nanoseconds[phase];
        ges_cli_print(report, "| %s | %" PRIu64 " | %.3f | %.1f%% | %.1f |\n", phase_names[phase],
                      profile->phase_starts[phase], time / 1e6, 100 * ratio(time, (double)total_time(sum)),
                      ratio(time, (double)profile->phase_starts[phase]));
    }
}

bool ges_cli_profile_write(const ges_cli_profile *profile, const ges_cli_options *options) {
    table executed = executed_instructions(profile);
    cost sum = profile->terminal;
    for (size_t i = 0; i < executed.count; i++) {
        add_cost(&sum, &executed.rows[i].spent);
    }
    ges_buffer report = GES_INIT(ges_buffer);
    put_overview(&report, profile, &sum);
    for (size_t i = 0; i < GES_CLI_COUNT(views); i++) {
        put_view(&report, &views[i], &executed, total_time(&sum));
    }
    bool written = ges_cli_write_file(options, options->profile, ges_cli_contents(&report));
    ges_buffer_release(&report);
    free(executed.rows);
    return written;
}
