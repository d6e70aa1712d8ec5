// From the instructions of release 0.1.0 to today's.
#include "program/migration.h"

#include "program/opcode_table.h"

enum {
    OLD_FIRST = 0x100, ///< Of each of the three operands.
    OLD_PATTERN_COUNT = 4,
    OLD_SERIES_COUNT = 2
};

/// Today's number for each old one, from OLD_FIRST on.
static const uint8_t old_types[] = {
    GES_TYPE_NOTHING, GES_TYPE_BOOLEAN, GES_TYPE_INTEGER, GES_TYPE_FLOAT,   GES_TYPE_PERCENTAGE, GES_TYPE_TEXT,
    GES_TYPE_TAG,     GES_TYPE_VECTOR,  GES_TYPE_POINT,   GES_TYPE_RANGE,   GES_TYPE_SERIES,     GES_TYPE_DICE,
    GES_TYPE_LIST,    GES_TYPE_MAP,     GES_TYPE_HANDLER, GES_TYPE_MESSAGE, GES_TYPE_CUSTOM};

static bool is_old(uint16_t operand, size_t count) {
    return operand >= OLD_FIRST && operand < OLD_FIRST + count;
}

/// Compilers check for Custom only after a failed check for Map, where neither meaning of Custom can be true.
static bool follows_check_for_map(const ges_instruction *code, size_t address) {
    if (address < 2 || code[address].opcode != GES_OP_CHECK_TYPE) {
        return false;
    }
    const ges_instruction *check = &code[address - 2];
    const ges_instruction *jump = &code[address - 1];
    return check->opcode == GES_OP_CHECK_TYPE && check->y == GES_TYPE_MAP && check->x == code[address].x &&
           check->destination != check->x && jump->opcode == GES_OP_JUMP_IF_TRUE && jump->x == check->destination &&
           jump->y != address;
}

static void migrate_type(ges_instruction *code, size_t address) {
    ges_instruction *instruction = &code[address];
    bool is_cast = instruction->opcode == GES_OP_CAST;
    instruction->y = old_types[instruction->y - OLD_FIRST];
    if (instruction->y == GES_TYPE_FLOAT) {
        // Float stood for any number. These opcodes ignore Y, which stays to tell the old check from a new one.
        instruction->opcode = is_cast ? GES_OP_CAST_NUMERIC : GES_OP_CHECK_NUMERIC;
        instruction->payload = is_cast ? instruction->payload : GES_OLD_MEANING;
    } else if ((instruction->y == GES_TYPE_INTEGER && is_cast) ||
               (instruction->y == GES_TYPE_CUSTOM && !follows_check_for_map(code, address))) {
        instruction->payload = GES_OLD_MEANING;
    }
}

void ges_migrate_code(ges_instruction *code, size_t count) {
    for (size_t address = 0; address < count; address++) {
        ges_instruction *instruction = &code[address];
        switch (instruction->opcode) {
        case GES_OP_CAST:
        case GES_OP_CHECK_TYPE:
            if (is_old(instruction->y, GES_COUNT_OF(old_types))) {
                migrate_type(code, address);
            }
            break;
        case GES_OP_HAS_PATTERN:
        case GES_OP_TAKE_PATTERN:
            if (is_old(ges_word_of(instruction, GES_WORD_A), OLD_PATTERN_COUNT)) {
                instruction->payload -= OLD_FIRST - GES_PATTERN_COUNT_ANY;
            }
            break;
        case GES_OP_CREATE_SERIES:
            if (is_old(instruction->y, OLD_SERIES_COUNT)) {
                instruction->y -= OLD_FIRST - GES_SERIES_OPERAND_FIBONACCI;
            }
            break;
        default: break;
        }
    }
}
