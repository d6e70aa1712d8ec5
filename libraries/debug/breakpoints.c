// Matches the client's files with the programs' sources, and its breakpoints with their instructions.
#include <string.h>

#include "debug/debugger.h"

// Paths

static bool is_separator(char character) {
    return character == '/' || character == '\\';
}

static bool has_drive(ges_text path) {
    return path.length > 1 && path.data[1] == ':';
}

static bool is_absolute(ges_text path) {
    return has_drive(path) || (path.length > 0 && is_separator(path.data[0]));
}

static char fold(char character, bool ignores_case) {
    bool is_upper = ignores_case && character >= 'A' && character <= 'Z';
    return is_separator(character) ? (char)'/' : is_upper ? (char)(character - 'A' + 'a') : character;
}

/// Whether a client's path ends in a source's name, as far back as that has no `.` or `..`.
static bool names_source(ges_text path, ges_text name) {
    size_t start = 0;
    for (size_t at = 0, part = 0; at < name.length; at++) {
        if (is_separator(name.data[at])) {
            start = at > part && at - part <= 2 && memcmp(name.data + part, "..", at - part) == 0 ? at + 1 : start;
            part = at + 1;
        }
    }
    name = (ges_text){name.data + start, name.length - start};
    if (name.length == 0 || name.length > path.length) {
        return false;
    }
    const char *tail = path.data + path.length - name.length;
    for (size_t at = 0; at < name.length; at++) {
        if (fold(tail[at], has_drive(path)) != fold(name.data[at], has_drive(path))) {
            return false;
        }
    }
    return tail == path.data || is_separator(tail[-1]);
}

/// Of several sources that a path could mean, the one with the longest name. Otherwise UINT32_MAX.
static uint32_t find_source(const ges_debugger *self, const ges_chart *chart, ges_text path) {
    size_t longest = 0;
    uint32_t found = UINT32_MAX;
    for (const ges_chart *each = self->charts; each != NULL; each = each->older) {
        for (uint32_t i = 0; i < each->source_count; i++) {
            ges_text name = each->sources[i].name;
            if (name.length >= longest && names_source(path, name)) {
                found = each == chart ? i : name.length > longest ? UINT32_MAX : found;
                longest = name.length;
            }
        }
    }
    return found;
}

json_t *ges_debug_describe_source(const ges_debugger *self, const ges_chart *chart, uint32_t source) {
    ges_text name = chart->sources[source].name;
    json_t *path = is_absolute(name) ? ges_debug_string(name) : NULL;
    for (size_t i = 0; path == NULL && i < GES_COUNT(ges_breakpoint, self->breakpoints); i++) {
        json_t *known = GES_ITEMS(ges_breakpoint, self->breakpoints)[i].path;
        path = find_source(self, chart, ges_debug_text(known)) == source ? json_incref(known) : NULL;
    }
    ges_text root = ges_debug_text(json_is_string(self->root) ? self->root : self->own_root);
    if (path == NULL && root.length > 0 && name.length > 0 && name.data[0] != '<') {
        path = json_sprintf("%s%s%s", root.data, is_separator(root.data[root.length - 1]) ? "" : "/", name.data);
    }
    size_t reference = path == NULL && chart->sources[source].tree != NULL ? chart->first_reference + source : 0;
    return json_pack("{so so* sI}", "name", ges_debug_string(name), "path", path, "sourceReference",
                     (json_int_t)reference);
}

static const ges_chart_source *find_reference(const ges_debugger *self, const json_t *holder) {
    uint64_t reference = (uint64_t)json_integer_value(json_object_get(holder, "sourceReference"));
    for (const ges_chart *chart = self->charts; chart != NULL; chart = chart->older) {
        if (reference - chart->first_reference < chart->source_count) {
            return &chart->sources[reference - chart->first_reference];
        }
    }
    return NULL;
}

json_t *ges_debug_source(ges_debugger *self, json_t *arguments, json_t **error) {
    const ges_chart_source *source = find_reference(self, arguments);
    return source != NULL && source->tree != NULL ? json_pack("{so}", "content", ges_debug_string(source->text))
                                                  : ges_debug_refuse(error, "No program holds that source.");
}

// Breakpoints

/// Puts a breakpoint on the first line from its own on that has code, and gives that line or 0.
static uint32_t bind_breakpoint(ges_debugger *self, ges_chart *chart, uint32_t index) {
    const ges_breakpoint *breakpoint = &GES_ITEMS(ges_breakpoint, self->breakpoints)[index];
    uint32_t source = find_source(self, chart, ges_debug_text(breakpoint->path));
    uint32_t line = 0;
    for (size_t address = 0; source != UINT32_MAX && address < chart->place_count; address++) {
        const ges_place *place = &chart->places[address];
        if (place->is_stop && place->source == source && place->line >= breakpoint->wanted_line &&
            (line == 0 || place->line < line)) {
            line = place->line;
        }
    }
    for (size_t address = 0; line != 0 && address < chart->place_count; address++) {
        ges_place *place = &chart->places[address];
        if (place->is_stop && place->source == source && place->line == line &&
            (place->breakpoint == 0 || breakpoint->condition == NULL)) {
            place->breakpoint = index + 1;
            chart->has_breakpoints = true;
        }
    }
    return line;
}

static json_t *describe(const ges_debugger *self, const ges_breakpoint *breakpoint) {
    bool is_bound = breakpoint->line != 0;
    return json_pack("{sI sb sI ss*}", "id", breakpoint->id, "verified", is_bound, "line",
                     (is_bound ? breakpoint->line : breakpoint->wanted_line) + self->line_shift, "message",
                     is_bound ? NULL : "No loaded program has code here, or it has no source map.");
}

/// Tells the client of each breakpoint up to an ID that has moved.
static void bind_all(ges_debugger *self, json_int_t last_known) {
    for (ges_chart *chart = self->charts; chart != NULL; chart = chart->older) {
        chart->has_breakpoints = false;
        for (size_t address = 0; address < chart->place_count; address++) {
            chart->places[address].breakpoint = 0;
        }
    }
    for (uint32_t i = 0; i < GES_COUNT(ges_breakpoint, self->breakpoints); i++) {
        ges_breakpoint *breakpoint = &GES_ITEMS(ges_breakpoint, self->breakpoints)[i];
        uint32_t old_line = breakpoint->line;
        breakpoint->line = 0;
        for (ges_chart *chart = self->charts; chart != NULL; chart = chart->older) {
            uint32_t line = bind_breakpoint(self, chart, i);
            breakpoint->line = breakpoint->line != 0 ? breakpoint->line : line;
        }
        if (breakpoint->line != old_line && breakpoint->id <= last_known) {
            ges_debug_event(self, "breakpoint",
                            json_pack("{ss so}", "reason", "changed", "breakpoint", describe(self, breakpoint)));
        }
    }
}

ges_chart *ges_debug_chart(ges_debugger *self, const ges_program *program) {
    ges_chart *chart = self->charts;
    while (chart != NULL && chart->program != program) {
        chart = chart->older;
    }
    if (chart == NULL && (chart = ges_chart_create(program)) != NULL) {
        chart->older = self->charts;
        chart->first_reference = chart->older != NULL ? chart->older->first_reference + chart->older->source_count : 1;
        self->charts = chart;
        bind_all(self, self->last_breakpoint);
    }
    return chart;
}

/// Removes those of a path, or with NULL all.
static void remove_breakpoints(ges_debugger *self, const json_t *path) {
    ges_breakpoint *all = GES_ITEMS(ges_breakpoint, self->breakpoints);
    size_t kept = 0;
    for (size_t i = 0; i < GES_COUNT(ges_breakpoint, self->breakpoints); i++) {
        if (path == NULL || json_equal(path, all[i].path)) {
            json_decref(all[i].path);
            json_decref(all[i].condition);
            ges_formula_release(&all[i].formula);
        } else {
            all[kept++] = all[i];
        }
    }
    self->breakpoints.length = kept * sizeof *all;
}

void ges_debug_clear_breakpoints(ges_debugger *self) {
    remove_breakpoints(self, NULL);
    ges_buffer_release(&self->breakpoints);
}

enum {
    MOST_BREAKPOINTS = 1000 ///< In one file.
};

json_t *ges_debug_set_breakpoints(ges_debugger *self, json_t *arguments, json_t **error) {
    const json_t *source = json_object_get(arguments, "source");
    const json_t *wanted = json_object_get(arguments, "breakpoints");
    const ges_chart_source *archived = find_reference(self, source);
    ges_text name = archived != NULL ? archived->name : ges_debug_text(json_object_get(source, "path"));
    if (name.length == 0 || json_array_size(wanted) > MOST_BREAKPOINTS) {
        return ges_debug_refuse(error, "Breakpoints need a source's path, and a source takes at most 1,000.");
    }
    for (const ges_target *target = self->targets; target != NULL; target = target->next) {
        for (size_t i = 0; ges_host_program(target->host, i) != NULL; i++) {
            ges_debug_chart(self, ges_host_program(target->host, i));
        }
    }
    json_t *path = ges_debug_string(name);
    remove_breakpoints(self, path);
    size_t first = GES_COUNT(ges_breakpoint, self->breakpoints);
    json_int_t last_known = self->last_breakpoint;
    for (size_t i = 0; i < json_array_size(wanted); i++) {
        json_t *condition = json_object_get(json_array_get(wanted, i), "condition");
        json_int_t line = json_integer_value(json_object_get(json_array_get(wanted, i), "line"));
        ges_breakpoint added = {.path = path,
                                .condition = json_string_length(condition) > 0 ? condition : NULL,
                                .id = ++self->last_breakpoint,
                                .wanted_line = line >= 0 && line < INT32_MAX ? line - self->line_shift : INT32_MAX};
        if (ges_buffer_write(&self->breakpoints, &added, sizeof added)) {
            json_incref(added.path);
            json_incref(added.condition);
        }
    }
    json_decref(path);
    bind_all(self, last_known);
    json_t *answers = json_array();
    for (size_t i = first; i < GES_COUNT(ges_breakpoint, self->breakpoints); i++) {
        json_array_append_new(answers, describe(self, &GES_ITEMS(ges_breakpoint, self->breakpoints)[i]));
    }
    return json_pack("{so}", "breakpoints", answers);
}

static bool has_later_stop(const ges_chart *chart, uint32_t address) {
    for (size_t later = (size_t)address + 1; later < chart->place_count; later++) {
        if (chart->places[later].breakpoint == chart->places[address].breakpoint) {
            return true;
        }
    }
    return false;
}

bool ges_debug_breaks(ges_debugger *self, const ges_chart *chart, const ges_stack_frame *frame) {
    ges_breakpoint *breakpoint =
        &GES_ITEMS(ges_breakpoint, self->breakpoints)[chart->places[frame->address].breakpoint - 1];
    if (breakpoint->condition == NULL) {
        return true;
    }
    ges_buffer variables = ges_trail_variables(self->running, 0, chart);
    ges_value result;
    json_t *error = ges_debug_compute(self, &breakpoint->formula, chart, ges_debug_text(breakpoint->condition),
                                      &variables, frame->part, &result);
    // In `for x in list { emit Out(x) }`, only the line's second statement knows x.
    bool breaks = error != NULL ? !has_later_stop(chart, frame->address) : ges_value_boolean(result);
    if (error != NULL && breaks) {
        json_t *line = json_sprintf("The breakpoint's condition failed: %s\n", json_string_value(error));
        ges_debugger_output(self, ges_debug_text(line), true);
        json_decref(line);
    }
    json_decref(error);
    ges_value_release(result);
    ges_entries_release(&variables);
    return breaks;
}
