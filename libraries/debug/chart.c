// Finds where a program can stop, and which of its variables the source has in scope there.
#include <stdlib.h>
#include <string.h>

#include "debug/debugger.h"

enum {
    BEGINS_PIECE = 1, ///< A statement or a line starts at this byte.
    HAS_STOP = 2
};

static void mark_statements(const ges_syntax_node *node, uint8_t *marks) {
    for (const ges_syntax_node *child = node->first; child != NULL; child = child->next) {
        bool is_body = (node->kind == GES_NODE_IF || node->kind == GES_NODE_FOR) && child->next == NULL;
        if (child->first != NULL && (node->kind == GES_NODE_BLOCK || is_body)) {
            marks[child->start] = BEGINS_PIECE;
        }
        mark_statements(child, marks);
    }
}

/// These belong to the line that opens a block, but run at its end or before anything can be seen.
static bool is_bookkeeping(const ges_program *program, uint32_t address) {
    ges_instruction instruction;
    ges_program_instruction(program, address, &instruction);
    return instruction.opcode == GES_OP_REGISTER_LOCALS || instruction.opcode == GES_OP_JUMP ||
           instruction.opcode == GES_OP_ITERATOR_CLOSE || instruction.opcode == GES_OP_RETURN_VOID;
}

static uint32_t line_at(const ges_mapped_source *source, uint32_t offset) {
    size_t low = 0;
    for (size_t high = source->line_count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (source->line_starts[middle] <= offset) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return (uint32_t)low;
}

static void find_stops(ges_chart *self, uint32_t index, const ges_mapped_source *source) {
    uint8_t *marks = calloc((size_t)source->byte_length + 1, 1);
    if (marks == NULL) {
        return;
    }
    if (self->sources[index].tree != NULL) {
        mark_statements(self->sources[index].tree->root, marks);
    }
    for (size_t line = 0; line < source->line_count; line++) {
        marks[source->line_starts[line]] = BEGINS_PIECE;
    }
    for (uint32_t address = 0; address < self->place_count; address++) {
        ges_place *place = &self->places[address];
        if (place->line == 0 || place->source != index || is_bookkeeping(self->program, address)) {
            continue;
        }
        uint32_t start = place->offset;
        while (start > 0 && marks[start] == 0) {
            start--;
        }
        place->is_stop = marks[start] != HAS_STOP;
        marks[start] = HAS_STOP;
    }
    free(marks);
}

static void map_instructions(ges_chart *self) {
    ges_mapping mapping = GES_INIT(ges_mapping);
    ges_mapped_source source = GES_INIT(ges_mapped_source);
    for (size_t i = 0; ges_program_mapping(self->program, i, &mapping) == GES_OK; i++) {
        ges_program_mapped_source(self->program, mapping.source_id, &source);
        for (uint32_t address = mapping.code_start; address < mapping.code_start + mapping.code_length; address++) {
            self->places[address] = (ges_place){.source = mapping.source_id,
                                                .offset = mapping.source_start,
                                                .line = line_at(&source, mapping.source_start)};
        }
    }
    ges_debug_symbol symbol = GES_INIT(ges_debug_symbol);
    for (uint32_t i = 0; ges_program_symbol(self->program, i, &symbol) == GES_OK; i++) {
        for (uint32_t address = symbol.code_start; address < symbol.code_start + symbol.code_length; address++) {
            ges_place *place = &self->places[address];
            place->first_symbol = place->end_symbol == 0 ? i : place->first_symbol;
            place->end_symbol = i + 1;
        }
    }
}

static void read_sources(ges_chart *self) {
    ges_archived_source archived = GES_INIT(ges_archived_source);
    for (size_t i = 0; ges_program_archived_source(self->program, i, &archived) == GES_OK; i++) {
        if (archived.source_id < self->source_count && self->sources[archived.source_id].tree == NULL) {
            ges_chart_source *source = &self->sources[archived.source_id];
            source->text = archived.text;
            (void)ges_syntax_parse(&(ges_source){sizeof(ges_source), NULL, archived.text}, NULL, &source->tree);
        }
    }
    ges_mapped_source mapped = GES_INIT(ges_mapped_source);
    for (uint32_t i = 0; ges_program_mapped_source(self->program, i, &mapped) == GES_OK; i++) {
        self->sources[i].name = mapped.name;
        find_stops(self, i, &mapped);
    }
}

ges_chart *ges_chart_create(const ges_program *program) {
    ges_program_info info = GES_INIT(ges_program_info);
    ges_program_describe(program, &info);
    ges_chart *self = malloc(sizeof *self);
    if (self == NULL) {
        return NULL;
    }
    *self = (ges_chart){.program = ges_program_keep(program),
                        .places = calloc(info.instruction_count + 1, sizeof(ges_place)),
                        .place_count = info.instruction_count,
                        .sources = calloc(info.mapped_source_count + 1, sizeof(ges_chart_source))};
    if (self->places == NULL || self->sources == NULL) {
        ges_chart_release(self);
        return NULL;
    }
    self->source_count = info.mapped_source_count;
    map_instructions(self);
    read_sources(self);
    return self;
}

void ges_chart_release(ges_chart *chart) {
    for (size_t i = 0; i < chart->source_count; i++) {
        ges_syntax_release(chart->sources[i].tree);
    }
    ges_program_release(chart->program);
    free(chart->sources);
    free(chart->places);
    free(chart);
}

/// Whether a node gives a name to what follows it.
static bool declares(const ges_syntax_node *node, ges_text text, ges_text name) {
    if (node->kind != GES_NODE_LET && node->kind != GES_NODE_BINDER && node->kind != GES_NODE_CLAUSE &&
        node->kind != GES_NODE_FIELD) {
        return false;
    }
    for (const ges_syntax_node *child = node->first; child != NULL; child = child->next) {
        if (child->kind == GES_NODE_NAME) {
            uint32_t quote = text.data[child->start] == '`';
            return child->end - child->start == name.length + 2 * (size_t)quote &&
                   memcmp(text.data + child->start + quote, name.data, name.length) == 0;
        }
        if (declares(child, text, name)) {
            return true;
        }
    }
    return false;
}

bool ges_chart_sees(const ges_chart *chart, uint32_t address, ges_text name) {
    while (address + 1 < chart->place_count && chart->places[address].line == 0) {
        address++;
    }
    const ges_place *place = &chart->places[address];
    const ges_chart_source *source = &chart->sources[place->source];
    if (place->line == 0 || source->tree == NULL) {
        return true;
    }
    for (const ges_syntax_node *node = source->tree->root; node != NULL;) {
        bool is_declared = false;
        const ges_syntax_node *child = node->first;
        for (; child != NULL && child->end <= place->offset; child = child->next) {
            // What `if let` binds ends with its branch.
            bool ends_branch = node->kind == GES_NODE_IF && child->kind == GES_NODE_KEYWORD;
            is_declared = !ends_branch && (is_declared || declares(child, source->text, name));
        }
        if (is_declared) {
            return true;
        }
        node = child;
    }
    return false;
}
