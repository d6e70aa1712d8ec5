// The opcode table as data, and the names of the kinds that operands can hold.
#include "program/opcode_table.h"

_Static_assert(offsetof(ges_instruction, payload) == offsetof(ges_instruction, destination) + sizeof(uint16_t[3]),
               "ges_word_of needs the words side by side");

/// The names lie end to end, so that the table can hold short offsets and needs no relocation.
typedef struct opcode_names {
    char undefined;
#define GES_OPCODE(number, constant, name, ...) char of_##constant[sizeof #name];
#include "ges/opcodes.def"
#undef GES_OPCODE
} opcode_names;

static const opcode_names names = {
    '\0',
#define GES_OPCODE(number, constant, name, ...) #name,
#include "ges/opcodes.def"
#undef GES_OPCODE
};

// A row lists only the traits and operands that it has, so these pad them.
#define TRAITS(...) SIX_TRAITS(__VA_ARGS__, NONE, NONE, NONE, NONE, NONE, NONE, NONE)
#define SIX_TRAITS(a, b, c, d, e, f, seventh, ...)                                                   \
    (GES_TRAIT_##a | GES_TRAIT_##b | GES_TRAIT_##c | GES_TRAIT_##d | GES_TRAIT_##e | GES_TRAIT_##f | \
     TOO_MANY_UNLESS_##seventh)
#define TOO_MANY_UNLESS_NONE 0
#define ROLES(...) SEVEN_ROLES(__VA_ARGS__, NONE, NONE, NONE, NONE, NONE, NONE, NONE)
#define SEVEN_ROLES(r, x, y, a, b, c, d, ...)                                                           \
    {GES_ROLE_##r, GES_ROLE_##x, GES_ROLE_##y, GES_ROLE_##a, GES_ROLE_##b, GES_ROLE_##c, GES_ROLE_##d}, \
        (GES_ROLE_##d   ? 7                                                                             \
         : GES_ROLE_##c ? 6                                                                             \
         : GES_ROLE_##b ? 5                                                                             \
         : GES_ROLE_##a ? 4                                                                             \
         : GES_ROLE_##y ? 3                                                                             \
                        : 2)

const ges_opcode_info ges_info_by_opcode[UINT8_MAX + 1] = {
#define GES_OPCODE(number, constant, name, family, result, traits, roles, ...) \
    [number] = {TRAITS traits,                                                 \
                offsetof(opcode_names, of_##constant),                         \
                GES_FAMILY_##family,                                           \
                GES_RESULT_##result,                                           \
                {ROLES roles}},
#include "ges/opcodes.def"
#undef GES_OPCODE
};

const char *ges_name_of_opcode(uint8_t opcode) {
    size_t offset = ges_opcode_info_of(opcode)->name_offset;
    return offset != 0 ? (const char *)&names + offset : NULL;
}

const char *ges_opcode_name(uint32_t opcode) {
    return opcode <= UINT8_MAX ? ges_name_of_opcode((uint8_t)opcode) : NULL;
}

typedef struct named_kind {
    uint8_t role;
    uint8_t number;
    char name[sizeof "DistinctBuilder"];
} named_kind;

static const named_kind kinds[] = {
    {GES_ROLE_TYPE_KIND, GES_TYPE_NOTHING, "Nothing"},
    {GES_ROLE_TYPE_KIND, GES_TYPE_BOOLEAN, "Boolean"},
    {GES_ROLE_TYPE_KIND, GES_TYPE_INTEGER, "Integer"},
    {GES_ROLE_TYPE_KIND, GES_TYPE_FLOAT, "Float"},
    {GES_ROLE_TYPE_KIND, GES_TYPE_PERCENTAGE, "Percentage"},
    {GES_ROLE_TYPE_KIND, GES_TYPE_TAG, "Tag"},
    {GES_ROLE_TYPE_KIND, GES_TYPE_TEXT, "Text"},
    {GES_ROLE_TYPE_KIND, GES_TYPE_VECTOR, "Vector"},
    {GES_ROLE_TYPE_KIND, GES_TYPE_POINT, "Point"},
    {GES_ROLE_TYPE_KIND, GES_TYPE_RANGE, "Range"},
    {GES_ROLE_TYPE_KIND, GES_TYPE_BYTES, "Bytes"},
    {GES_ROLE_TYPE_KIND, GES_TYPE_HANDLER, "Handler"},
    {GES_ROLE_TYPE_KIND, GES_TYPE_MESSAGE, "Message"},
    {GES_ROLE_TYPE_KIND, GES_TYPE_LIST, "List"},
    {GES_ROLE_TYPE_KIND, GES_TYPE_DICE, "Dice"},
    {GES_ROLE_TYPE_KIND, GES_TYPE_MAP, "Map"},
    {GES_ROLE_TYPE_KIND, GES_TYPE_LIST_BUILDER, "ListBuilder"},
    {GES_ROLE_TYPE_KIND, GES_TYPE_MAP_BUILDER, "MapBuilder"},
    {GES_ROLE_TYPE_KIND, GES_TYPE_DISTINCT_BUILDER, "DistinctBuilder"},
    {GES_ROLE_TYPE_KIND, GES_TYPE_GROUP_BUILDER, "GroupBuilder"},
    {GES_ROLE_TYPE_KIND, GES_TYPE_ORDER_BUILDER, "OrderBuilder"},
    {GES_ROLE_TYPE_KIND, GES_TYPE_ITERATOR, "Iterator"},
    {GES_ROLE_TYPE_KIND, GES_TYPE_SERIES, "Series"},
    {GES_ROLE_TYPE_KIND, GES_TYPE_CUSTOM, "Custom"},
    {GES_ROLE_PATTERN_KIND, GES_PATTERN_COUNT_ANY, "CountAny"},
    {GES_ROLE_PATTERN_KIND, GES_PATTERN_COUNT_FACE, "CountFace"},
    {GES_ROLE_PATTERN_KIND, GES_PATTERN_FULL_HOUSE, "FullHouse"},
    {GES_ROLE_PATTERN_KIND, GES_PATTERN_STRAIGHT, "Straight"},
    {GES_ROLE_SERIES_KIND, GES_SERIES_OPERAND_FIBONACCI, "Fibonacci"},
    {GES_ROLE_SERIES_KIND, GES_SERIES_OPERAND_FACTORIAL, "Factorial"},
};

const char *ges_name_of_kind(int role, uint16_t number) {
    for (size_t index = 0; index < GES_COUNT_OF(kinds); index++) {
        if (kinds[index].number == number && kinds[index].role == role) {
            return kinds[index].name;
        }
    }
    return NULL;
}

/// Out of line, so that the usual instruction's roles are not put together from single bytes.
static GES_NOINLINE ges_roles with_role(ges_roles roles, int word, ges_role role) {
    roles.of[word] = (uint8_t)role;
    return roles;
}

ges_roles ges_roles_of(const ges_instruction *instruction) {
    const ges_opcode_info *info = ges_opcode_info_of(instruction->opcode);
    ges_roles roles = info->roles;
    unsigned flags = instruction->unit_and_flags;
    uint16_t word_a = ges_word_of(instruction, GES_WORD_A);
    if ((info->traits & GES_TRAIT_SEND) != 0) {
        if ((flags & GES_FLAG_INDIRECT) != 0) {
            roles = with_role(with_role(roles, GES_WORD_X, GES_ROLE_READ), GES_WORD_Y, GES_ROLE_NONE);
        }
        if ((flags & GES_FLAG_WITH_TAGS) == 0) {
            roles = with_role(roles, GES_WORD_A, GES_ROLE_NONE);
        }
    } else if ((info->traits & GES_TRAIT_ITERATOR_MODE) != 0) {
        unsigned mode = flags >> GES_ITERATOR_MODE_SHIFT;
        if (mode >= GES_ITERATOR_UNION && mode <= GES_ITERATOR_CARTESIAN) {
            roles = with_role(roles, GES_WORD_X, GES_ROLE_READ_LIST);
        }
    } else if ((info->traits & GES_TRAIT_COMPONENTS) != 0 && (flags & GES_FLAG_COMPONENTS) != 0) {
        roles = with_role(roles, GES_WORD_DESTINATION, GES_ROLE_WRITE_LIST);
    } else if (info->roles.of[GES_WORD_A] == GES_ROLE_PATTERN_KIND && word_a != GES_PATTERN_COUNT_FACE) {
        roles = with_role(roles, GES_WORD_B, GES_ROLE_NONE);
    } else if (instruction->opcode == GES_OP_SPLIT_TEXT && word_a == 1) {
        roles = with_role(roles, GES_WORD_Y, GES_ROLE_NONE);
    } else if (instruction->opcode == GES_OP_CANCEL_TIMERS && word_a != GES_CANCEL_ONE) {
        roles = with_role(roles, GES_WORD_X, GES_ROLE_NONE);
    }
    return roles;
}
