// ges_program_write_native: the file around the actions, and the functions around their statements.
#include <inttypes.h>
#include <stdio.h>

#include "vm/native/generator.h"

enum {
    LONGEST_NAME = 80,
    /// A C compiler takes milliseconds for each. Of a larger program, only the innermost loops are written.
    MOST_ACTIONS = 12000,
    LEAST_GAIN = 5 ///< What makes up for entering native code.
};

/// A name in a line comment. None of the characters that it keeps can end that, or join the next line to it.
static void put_name(ges_output *output, ges_text name) {
    for (size_t index = name.length > LONGEST_NAME ? name.length - LONGEST_NAME : 0; index < name.length; index++) {
        char next = name.data[index];
        bool is_safe = (next >= 'a' && next <= 'z') || (next >= 'A' && next <= 'Z') || (next >= '-' && next <= '9');
        ges_put_char(output, is_safe ? next : '_');
    }
}

static void put_line_if_new(ges_generator_state *self, uint64_t *last) {
    const ges_program *program = self->module->program;
    const ges_mapping *mapping = ges_program_mapping_at(program, self->plan->actions[self->at].address);
    if (mapping == NULL) {
        return;
    }
    const ges_mapped_source *source = &program->image.mapped_sources[mapping->source_id];
    size_t line = ges_source_line_at(source, mapping->source_start) + 1;
    uint64_t place = (uint64_t)mapping->source_id << 32 | line;
    if (place != *last) {
        ges_put_string(&self->output, "    // ");
        put_name(&self->output, source->name);
        GES_WRITE(self, ":$0\n", (int64_t)line);
    }
    *last = place;
}

static bool jumps_to_exit(const ges_generator_state *self, uint32_t at) {
    const ges_plan_action *action = &self->plan->actions[at];
    return self->facts[at].has_guard && action->operands == GES_PLAN_NONE && action->kind != GES_DO_EXIT &&
           action->kind != GES_DO_RETURN;
}

/// Guards in a row that have one exit share the label of the first. True if the action starts such a row.
static bool starts_row(const ges_generator_state *self, uint32_t at) {
    const ges_plan_action *actions = self->plan->actions;
    return jumps_to_exit(self, at) && (self->exit == GES_PLAN_NONE || actions[self->exit].exit != actions[at].exit);
}

static void put_start(ges_generator_state *self, uint32_t first, uint32_t end) {
    ges_slot_set used = {{0}};
    bool pays_rounds = false;
    for (uint32_t at = first; at < end; at++) {
        const ges_plan_action *action = &self->plan->actions[at];
        for (unsigned type = 0; type < GES_SLOT_TYPES; type++) {
            used.of[type] |= self->facts[at].live.of[type];
        }
        used.of[ges_operand_types_of(action).out] |= ges_slot_bit(action->out);
        const ges_step *step = &self->module->steps[at];
        pays_rounds |= action->kind == GES_DO_NEXT || step->kind == GES_STEP_ONLY_ITEM || ges_gives_pairs(step);
    }
    GES_WRITE(self, "GES_FUNCTION(run$0) {\n    GES_TEMPORARIES($1);\n    ", first, pays_rounds);
    ges_write_slots(self, "GES_SLOT", &used, 0);
    ges_put_string(&self->output, "\n    switch (at) {\n");
    for (uint32_t at = first; at < end; at++) {
        if (self->facts[at].is_entry) {
            GES_WRITE(self, at == first ? "    default: " : "    case $0: ", at);
            ges_write_slots(self, "GES_LOAD", &self->facts[at].live, 0);
            GES_WRITE(self, "goto a$0;\n", at);
        }
    }
    ges_put_string(&self->output, "    }\n");
}

static void put_exits(ges_generator_state *self, uint32_t first, uint32_t end) {
    self->exit = GES_PLAN_NONE;
    for (uint32_t at = first; at < end; at++) {
        if (starts_row(self, at)) {
            self->exit = at;
            uint64_t stored = UINT64_MAX;
            for (uint32_t next = at; next < end && !starts_row(self, next); next++) {
                stored &= jumps_to_exit(self, next) ? self->facts[next].stored : UINT64_MAX;
            }
            ges_slot_set slots = ges_slots_of_crossing(self->plan, self->plan->actions[at].exit);
            GES_WRITE(self, "x$0: GES_SELDOM; ", at);
            ges_write_slots(self, "GES_SAVE", &slots, stored);
            GES_WRITE(self, "GES_STOP($0, LEAVE);\n", at);
        }
    }
}

static void put_function(ges_generator_state *self, uint32_t first, uint32_t end) {
    put_start(self, first, end);
    uint64_t last_line = 0;
    self->exit = GES_PLAN_NONE;
    for (self->at = first; self->at < end; self->at++) {
        const ges_action_facts *facts = &self->facts[self->at];
        self->exit = starts_row(self, self->at) ? self->at : self->exit;
        GES_WRITE(self, facts->has_label || facts->is_entry ? "a$a: GES_UNUSED;\n" : "", 0);
        put_line_if_new(self, &last_line);
        ges_put_string(&self->output, "    ");
        ges_write_action(self);
        ges_put_char(&self->output, '\n');
    }
    self->at = first;
    GES_WRITE(self, "    GES_STOP($0, GO_ON);\n", end);
    put_exits(self, first, end);
    ges_put_string(&self->output, "stop:\n    GES_LEND_ROUNDS;\n    return (ges_native_stop){fuel, at, outcome};\n}\n");
}

/// Whether a routine as a whole, or any loop in it, would be faster.
static bool is_worth_writing(ges_generator_state *self, const ges_plan_routine *routine) {
    int32_t gain = 0;
    for (uint32_t at = routine->first_action; at < routine->first_fallback; at++) {
        const ges_plan_action *action = &self->plan->actions[at];
        self->facts[at].gain = gain;
        gain += ges_gain_of(action, &self->module->steps[at]);
        for (unsigned edge = 0; edge < action->edge_count; edge++) {
            if (action->edges[edge].target <= at && gain > self->facts[action->edges[edge].target].gain) {
                return true;
            }
        }
    }
    return gain >= LEAST_GAIN;
}

static void put_heading(ges_generator_state *self, size_t routine, const char *ending) {
    const ges_image *image = &self->module->program->image;
    int32_t binding = self->module->program->routines[routine].binding;
    ges_put_string(&self->output, "\n// ");
    put_name(&self->output, binding >= 0 ? image->strings[image->bindings[binding].name] : ges_text_from("unnamed"));
    ges_put_string(&self->output, ending);
}

static void put_routine(ges_generator_state *self, size_t index) {
    const ges_plan_routine *routine = &self->plan->routines[index];
    if (!is_worth_writing(self, routine)) {
        uint64_t last_line = 0;
        put_heading(self, index, " would gain nothing, and is interpreted.\n");
        for (self->at = routine->first_action; self->at < routine->first_fallback; self->at++) {
            put_line_if_new(self, &last_line);
        }
        return;
    }
    ges_study_actions(self, routine->first_action, routine->first_fallback);
    ges_find_contents(self, index);
    ges_drop_guards(self, routine->first_action, routine->first_fallback);
    for (uint32_t first = routine->first_action, end = first; first < routine->first_fallback; first = end) {
        while (end < routine->first_fallback && self->facts[end].piece == self->facts[first].piece) {
            end++;
        }
        if (self->facts[first].piece != GES_PLAN_NONE) {
            put_heading(self, index, "\n");
            put_function(self, first, end);
        }
    }
}

static void put_description(ges_generator_state *self) {
    uint32_t count = 0;
    ges_put_string(&self->output, "\nstatic const ges_native_fn entries[] = {\n");
    for (uint32_t at = 0; at < self->plan->action_count; at++) {
        if (self->facts[at].is_entry && self->facts[at].piece != GES_PLAN_NONE) {
            GES_WRITE(self, "    [$0] = run$1,\n", at, self->facts[at].piece);
            count = at + 1;
        }
    }
    GES_WRITE(self,
              "    NULL};\n\nconst struct ges_native_code GES_NATIVE_NAME = {\n    $0, \"" GES_VERSION "\",\n    {",
              GES_NATIVE_VERSION);
    const ges_program *program = self->module->program;
    for (size_t index = 0; index < sizeof program->content_hash; index++) {
        GES_WRITE(self, index == 0 ? "$0" : ", $0", program->content_hash[index]);
    }
    char end[80];
    (void)snprintf(end, sizeof end, "},\n    UINT64_C(0x%" PRIx64 "), %" PRIu32 ", entries};\n",
                   ges_hash_of_plan(self->module), count);
    ges_put_string(&self->output, end);
}

static ges_status put_file(const ges_module *module, void *state) {
    ges_generator_state *self = state;
    ges_arena arena = {.allocator = module->heap->allocator};
    self->module = module;
    self->plan = module->plan;
    self->facts = GES_ARENA_NEW(&arena, ges_action_facts, module->plan->action_count + 1);
    if (self->facts == NULL) {
        return GES_ERROR_MEMORY;
    }
    GES_WRITE(self,
              "// Native code for a Game Event Script program, written by `ges compile --native`. Do not edit.\n"
              "#include <ges/native/code.h>\n\n#if GES_NATIVE_VERSION != $0\n"
              "#error \"This file is for GES " GES_VERSION
              ". Generate it again with `ges compile --native`.\"\n#endif\n",
              GES_NATIVE_VERSION);
    size_t actions = 0;
    for (size_t index = 0; index < module->program->routine_count; index++) {
        const ges_plan_routine *routine = &self->plan->routines[index];
        actions += is_worth_writing(self, routine) ? routine->first_fallback - routine->first_action : 0;
    }
    self->only_inner_loops = actions > MOST_ACTIONS;
    for (size_t index = 0; index < module->program->routine_count && !self->output.failed; index++) {
        if (self->plan->routines[index].entry != GES_PLAN_NONE) {
            put_routine(self, index);
        }
    }
    put_description(self);
    ges_arena_release(&arena);
    return ges_output_end(&self->output);
}

ges_status ges_program_write_native(const ges_program *program, ges_write_fn write, void *user) {
    if (program == NULL || write == NULL) {
        return GES_ERROR_ARGUMENT;
    }
    ges_generator_state state = {0};
    ges_output_begin(&state.output, write, user);
    state.output.most = GES_MAX_DUMP_BYTES;
    return ges_with_module(program, put_file, &state);
}
