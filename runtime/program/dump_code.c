// The listing's code segment.
#include <stdio.h>

#include "base/binary64.h"
#include "base/number_text.h"
#include "program/dump.h"

static const char *const iterator_modes[] = {"",         "Union",     "Intersect", "Difference",
                                             "Lockstep", "Cartesian", "Entries"};

typedef struct source_line {
    size_t source_id;
    size_t line;
} source_line;

#define NO_SOURCE SIZE_MAX

ges_shown_operands ges_shown_operands_of(const ges_instruction *instruction) {
    // SplitText shows its delimiter even in the mode that ignores it.
    ges_roles roles = instruction->opcode == GES_OP_SPLIT_TEXT ? ges_opcode_info_of(instruction->opcode)->roles
                                                               : ges_roles_of(instruction);
    bool is_pattern = roles.of[GES_WORD_A] == GES_ROLE_PATTERN_KIND;
    if (is_pattern && ges_word_of(instruction, GES_WORD_A) > GES_PATTERN_COUNT_FACE) {
        roles.of[GES_WORD_Y] = GES_ROLE_NONE;
    }
    // Tags follow the arguments in Y, and a pattern precedes the count there, however they are stored.
    int partner = roles.of[GES_WORD_X] == GES_ROLE_TAG_LIST ? GES_WORD_X : is_pattern ? GES_WORD_A : GES_WORD_Y;
    ges_shown_operands operands;
    for (int index = 0; index < GES_WORD_COUNT; index++) {
        int word = index == GES_WORD_Y ? partner : index == partner ? GES_WORD_Y : index;
        operands.roles[index] = roles.of[word];
        operands.words[index] = ges_word_of(instruction, word);
    }
    return operands;
}

static const ges_binding *binding_of(const ges_dumper *dumper, int role, uint16_t id) {
    return ges_program_find_binding(dumper->program, ges_role_binding_kind(role), id);
}

/// The binding whose code starts at an address, or NULL.
static const ges_binding *binding_at(const ges_dumper *dumper, size_t address) {
    const ges_program *program = dumper->program;
    size_t index = ges_program_routine_at(program, address);
    if (index == program->routine_count || program->routines[index].start != address ||
        program->routines[index].binding < 0) {
        return NULL;
    }
    return &program->image.bindings[program->routines[index].binding];
}

static void put_register(ges_dumper *dumper, uint16_t index, size_t address) {
    const ges_text *name = ges_dump_register_name(dumper, index, address);
    ges_print(&dumper->output, "r%u", index);
    if (name != NULL) {
        ges_put_char(&dumper->output, '(');
        ges_dump_text(dumper, *name);
        ges_put_char(&dumper->output, ')');
    }
}

static void put_immediate(ges_output *output, int role, uint16_t word, uint64_t payload) {
    char digits[GES_NUMBER_TEXT_SIZE];
    ges_put_char(output, '#');
    switch (role) {
    case GES_ROLE_SIGNED: ges_put_integer(output, (int16_t)word); break;
    case GES_ROLE_UNSIGNED: ges_put_integer(output, word); break;
    case GES_ROLE_INT64: ges_put_integer(output, (int64_t)payload); break;
    default: ges_put(output, digits, ges_format_double(digits, ges_binary64_from_bits(payload))); break;
    }
}

static void put_operand(ges_dumper *dumper, size_t address, int role, uint16_t word) {
    if (role == GES_ROLE_WRITE || ges_role_reads_register(role)) {
        put_register(dumper, word, address);
    } else if (ges_role_is_register_list(role) || ges_role_is_string_list(role)) {
        ges_dump_list_label(dumper, word);
    } else if (ges_role_is_string(role)) {
        ges_dump_text(dumper, dumper->string_labels[word]);
    } else if (ges_role_is_binding(role)) {
        ges_dump_text(dumper, dumper->binding_labels[binding_of(dumper, role, word) - dumper->image->bindings]);
    } else if (role == GES_ROLE_TARGET || role == GES_ROLE_ENTRY) {
        ges_dump_text(dumper, dumper->code_labels[word]);
    } else if (ges_role_is_kind(role)) {
        ges_put_string(&dumper->output, ges_name_of_kind(role, word));
    } else {
        put_immediate(&dumper->output, role, word, dumper->image->code[address].payload);
    }
}

static void put_send_flags(ges_output *output, unsigned flags) {
    static const struct {
        unsigned flag;
        char name[9];
    } known[] = {{GES_FLAG_REPEAT, "Repeat"}, {GES_FLAG_WITH_TAGS, "WithTags"}, {GES_FLAG_INDIRECT, "Indirect"}};
    const char *lead = " flags=";
    for (size_t index = 0; index < GES_COUNT_OF(known); index++) {
        if ((flags & known[index].flag) != 0) {
            ges_print(output, "%s%s", lead, known[index].name);
            lead = ", ";
        }
    }
}

static void put_unit_and_flags(ges_output *output, const ges_instruction *instruction) {
    ges_unit unit = instruction->unit_and_flags & GES_FLAG_UNIT_MASK;
    unsigned flags = instruction->unit_and_flags & ~(unsigned)GES_FLAG_UNIT_MASK;
    if (instruction->opcode == GES_OP_CAST_UNIT || instruction->opcode == GES_OP_CHECK_UNIT ||
        (unit != GES_UNIT_NONE && ges_has_trait(instruction, GES_TRAIT_UNIT))) {
        ges_print(output, ", unit:%s", ges_unit_name(unit));
    }
    if (flags == 0) {
        return;
    }
    if (ges_has_trait(instruction, GES_TRAIT_ITERATOR_MODE)) {
        ges_print(output, " mode=%s", iterator_modes[flags >> GES_ITERATOR_MODE_SHIFT]);
    } else if (ges_has_trait(instruction, GES_TRAIT_COMPONENTS)) {
        ges_put_string(output, " output=Components");
    } else if (ges_has_trait(instruction, GES_TRAIT_NUMERIC)) {
        ges_put_string(output, " mode=Numeric");
    } else if (ges_has_trait(instruction, GES_TRAIT_STRICT)) {
        ges_put_string(output, " mode=Strict");
    } else if (ges_has_trait(instruction, GES_TRAIT_SEND)) {
        put_send_flags(output, flags);
    } else {
        ges_put_string(output, " flags=NormalizeResultAsPredicate");
    }
}

static void put_routine(ges_dumper *dumper, const char *lead, const ges_binding *binding) {
    ges_print(&dumper->output, "%s%s ", lead, ges_rules_of(binding->kind)->noun);
    ges_dump_signature(dumper, binding);
}

/// Spells out what an operand refers to, after a lead. False if there is nothing to say.
static bool put_comment(ges_dumper *dumper, const char *lead, int role, uint16_t word) {
    const ges_image *image = dumper->image;
    if (ges_role_is_string(role)) {
        ges_put_string(&dumper->output, lead);
        ges_dump_quoted(dumper, image->strings[word]);
    } else if (ges_role_is_string_list(role) && image->lists[word].count != 0) {
        ges_put_string(&dumper->output, lead);
        ges_dump_quoted_list(dumper, image->lists[word]);
    } else if (ges_role_is_binding(role)) {
        ges_print(&dumper->output, "%s\"", lead);
        ges_dump_signature(dumper, binding_of(dumper, role, word));
        ges_put_char(&dumper->output, '"');
    } else if (role == GES_ROLE_ENTRY && binding_at(dumper, word) != NULL) {
        put_routine(dumper, lead, binding_at(dumper, word));
    } else {
        return false;
    }
    return true;
}

static void put_instruction(ges_dumper *dumper, size_t address) {
    const ges_instruction *instruction = &dumper->image->code[address];
    ges_shown_operands operands = ges_shown_operands_of(instruction);
    ges_put_string(&dumper->output, ges_opcode_name(instruction->opcode));
    const char *lead = " ";
    for (int index = 0; index < GES_WORD_COUNT; index++) {
        if (operands.roles[index] != GES_ROLE_NONE) {
            ges_put_string(&dumper->output, lead);
            put_operand(dumper, address, operands.roles[index], operands.words[index]);
            lead = ", ";
        }
    }
    put_unit_and_flags(&dumper->output, instruction);
    lead = " // ";
    for (int index = 0; index < GES_WORD_COUNT; index++) {
        if (put_comment(dumper, lead, operands.roles[index], operands.words[index])) {
            lead = ", ";
        }
    }
    ges_put_char(&dumper->output, '\n');
}

static void put_source_line(ges_dumper *dumper, source_line line) {
    ges_output *output = &dumper->output;
    if (line.source_id == NO_SOURCE) {
        ges_put_string(output, "// compiler-generated\n");
        return;
    }
    ges_text text = ges_program_line_text(dumper->program, line.source_id, line.line);
    ges_put_string(output, ".source-line ");
    ges_dump_quoted(dumper, dumper->image->mapped_sources[line.source_id].name);
    ges_print(output, " %u |%s", (unsigned)line.line + 1, text.data != NULL ? " " : "");
    ges_dump_text(dumper, text);
    ges_put_char(output, '\n');
}

static source_line source_line_of(const ges_program *program, size_t address) {
    const ges_mapping *mapping = ges_program_mapping_at(program, address);
    if (mapping == NULL) {
        return (source_line){NO_SOURCE, 0};
    }
    const ges_mapped_source *source = &program->image.mapped_sources[mapping->source_id];
    return (source_line){mapping->source_id, ges_source_line_at(source, mapping->source_start)};
}

/// What precedes an instruction. A routine's label has a line to itself, as has any label if addresses are shown.
static void put_margin(ges_dumper *dumper, size_t address, bool shows_address) {
    ges_text label = dumper->code_labels[address];
    const ges_binding *binding = label.length != 0 ? binding_at(dumper, address) : NULL;
    if (binding != NULL) {
        ges_dump_label(dumper, label);
        put_routine(dumper, " // ", binding);
        ges_put_char(&dumper->output, '\n');
    } else if (label.length != 0 && !shows_address) {
        ges_dump_label(dumper, label);
        return;
    } else if (label.length != 0) {
        ges_print(&dumper->output, "%s:\n", label.data);
    }
    char prefix[GES_NUMBER_TEXT_SIZE];
    size_t length = shows_address ? (size_t)snprintf(prefix, sizeof prefix, "@%04zu", address) : 0;
    ges_put(&dumper->output, prefix, length);
    ges_dump_indent(dumper, length);
}

void ges_dump_code(ges_dumper *dumper, uint32_t flags) {
    source_line last = {NO_SOURCE, 0};
    for (size_t address = 0; address < dumper->image->instruction_count && !dumper->output.failed; address++) {
        source_line line = source_line_of(dumper->program, address);
        bool moves = address == 0 || line.source_id != last.source_id || line.line != last.line;
        if (address != 0 && ((moves && line.source_id != NO_SOURCE) || binding_at(dumper, address) != NULL)) {
            ges_put_char(&dumper->output, '\n');
        }
        if (moves) {
            put_source_line(dumper, line);
        }
        last = line;
        put_margin(dumper, address, (flags & GES_DUMP_ADDRESSES) != 0);
        put_instruction(dumper, address);
    }
}
