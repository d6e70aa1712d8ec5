#include "program/opcode_table.h"

extern inline uint16_t ges_word_of(const ges_instruction *instruction, int word);

/// The names lie end to end, so that the table can hold short offsets and needs no relocation.
typedef struct opcode_names {
    char undefined;
#define GES_OPCODE(constant, name, ...) char of_##constant[sizeof #name];
#include "program/opcodes.def"
#undef GES_OPCODE
} opcode_names;

static const opcode_names names = {
    '\0',
#define GES_OPCODE(constant, name, ...) #name,
#include "program/opcodes.def"
#undef GES_OPCODE
};

static const ges_opcode_info opcodes[UINT8_MAX + 1] = {
#define GES_OPCODE(constant, name, traits, destination, x, y, a, b, c, d)                                    \
    [GES_OP_##constant] = {offsetof(opcode_names, of_##constant),                                            \
                           traits,                                                                           \
                           {{GES_ROLE_##destination, GES_ROLE_##x, GES_ROLE_##y, GES_ROLE_##a, GES_ROLE_##b, \
                             GES_ROLE_##c, GES_ROLE_##d}}},
#include "program/opcodes.def"
#undef GES_OPCODE
};

const ges_opcode_info *ges_opcode_info_of(uint8_t opcode) {
    return &opcodes[opcode];
}

const char *ges_name_of_opcode(uint8_t opcode) {
    return opcodes[opcode].name_offset != 0 ? (const char *)&names + opcodes[opcode].name_offset : NULL;
}

const char *ges_opcode_name(uint32_t opcode) {
    return opcode <= UINT8_MAX ? ges_name_of_opcode((uint8_t)opcode) : NULL;
}

ges_roles ges_roles_of(const ges_instruction *instruction) {
    const ges_opcode_info *info = &opcodes[instruction->opcode];
    ges_roles roles = info->roles;
    unsigned flags = instruction->unit_and_flags;
    uint16_t word_a = ges_word_of(instruction, GES_WORD_A);
    if ((info->traits & GES_TRAIT_SEND) != 0) {
        if ((flags & GES_FLAG_INDIRECT) != 0) {
            roles.of[GES_WORD_X] = GES_ROLE_READ;
            roles.of[GES_WORD_Y] = GES_ROLE_NONE;
        }
        if ((flags & GES_FLAG_WITH_TAGS) == 0) {
            roles.of[GES_WORD_A] = GES_ROLE_NONE;
        }
    } else if ((info->traits & GES_TRAIT_ITERATOR_MODE) != 0) {
        unsigned mode = flags >> GES_ITERATOR_MODE_SHIFT;
        if (mode >= GES_ITERATOR_UNION && mode <= GES_ITERATOR_CARTESIAN) {
            roles.of[GES_WORD_X] = GES_ROLE_READ_LIST;
        }
    } else if ((info->traits & GES_TRAIT_COMPONENTS) != 0 && (flags & GES_FLAG_COMPONENTS) != 0) {
        roles.of[GES_WORD_DESTINATION] = GES_ROLE_WRITE_LIST;
    } else if (roles.of[GES_WORD_A] == GES_ROLE_PATTERN_KIND && word_a != GES_PATTERN_COUNT_FACE) {
        roles.of[GES_WORD_B] = GES_ROLE_NONE;
    } else if (instruction->opcode == GES_OP_SPLIT_TEXT && word_a == 1) {
        roles.of[GES_WORD_Y] = GES_ROLE_NONE;
    }
    return roles;
}
