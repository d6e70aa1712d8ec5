// From the instructions of release 0.1.0 to today's, and back to find the hash by which its saves know a program.
#include "program/migration.h"

#include <string.h>

#include "base/sha256.h"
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
        // Float stood for any number. These opcodes ignore Y, which stays to show the way back.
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

/// Undoes the migration. Whatever else the compiler comes to write differently for the same source is undone here too.
static ges_instruction old_instruction(ges_instruction instruction) {
    if (instruction.y == GES_TYPE_FLOAT && instruction.opcode == GES_OP_CAST_NUMERIC) {
        instruction.opcode = GES_OP_CAST;
    } else if (instruction.y == GES_TYPE_FLOAT && instruction.opcode == GES_OP_CHECK_NUMERIC) {
        instruction.opcode = GES_OP_CHECK_TYPE;
    }
    switch (instruction.opcode) {
    case GES_OP_CAST:
    case GES_OP_CHECK_TYPE: {
        const uint8_t *type = memchr(old_types, instruction.y, sizeof old_types);
        instruction.y = type != NULL ? (uint16_t)(OLD_FIRST + (type - old_types)) : instruction.y;
        instruction.payload = instruction.payload != GES_OLD_MEANING ? instruction.payload : 0;
        break;
    }
    case GES_OP_HAS_PATTERN:
    case GES_OP_TAKE_PATTERN: instruction.payload += OLD_FIRST - GES_PATTERN_COUNT_ANY; break;
    case GES_OP_CREATE_VECTOR:
    case GES_OP_CREATE_POINT:
        instruction.x = instruction.x == GES_SPATIAL_LABELLED_X ? GES_SPATIAL_POSITIONAL : instruction.x;
        break;
    case GES_OP_CREATE_SERIES: instruction.y += OLD_FIRST - GES_SERIES_OPERAND_FIBONACCI; break;
    default: break;
    }
    return instruction;
}

#define ANONYMOUS_PREFIX "anonymous.m"

enum {
    ANONYMOUS_DIGITS = 16,
    ANONYMOUS_LENGTH = sizeof ANONYMOUS_PREFIX - 1 + ANONYMOUS_DIGITS
};

static const char hexadecimal[] = "0123456789abcdef";

static void spell_hash(char *digits, size_t count, const uint8_t *hash) {
    for (size_t index = 0; index < count; index++) {
        digits[index] = hexadecimal[(hash[index / 2] >> (index % 2 == 0 ? 4 : 0)) & 0xF];
    }
}

/// 16 for what is not a digit.
static unsigned value_of_digit(char digit) {
    const char *found = memchr(hexadecimal, digit, sizeof hexadecimal - 1);
    return found != NULL ? (unsigned)(found - hexadecimal) : 16;
}

/// Whether a text is a prefix, and then digits up to a length.
static bool has_form(ges_text text, const char *prefix, size_t length) {
    size_t index = strlen(prefix);
    if (text.length != length || memcmp(text.data, prefix, index) != 0) {
        return false;
    }
    while (index < length && value_of_digit(text.data[index]) < 16) {
        index++;
    }
    return index == length;
}

static bool is_anonymous(const ges_image *image) {
    return image->module_name == image->string_count - 1 &&
           has_form(image->strings[image->module_name], ANONYMOUS_PREFIX, ANONYMOUS_LENGTH);
}

/// A program without a `module` line is named by the hash of its file before that has a name, so its name changed too.
static bool give_old_name(ges_image *image, ges_arena *scratch) {
    ges_text *strings = GES_ARENA_NEW(scratch, ges_text, image->string_count);
    char *name = ges_arena_text(scratch, image->strings[image->module_name].data, ANONYMOUS_LENGTH);
    if (strings == NULL || name == NULL) {
        return false;
    }
    ges_image nameless = *image;
    nameless.module_name = 0;
    nameless.string_count--;
    uint8_t digest[GES_SHA256_SIZE];
    ges_image_hash(&nameless, ges_image_put_file, digest);
    spell_hash(name + ANONYMOUS_LENGTH - ANONYMOUS_DIGITS, ANONYMOUS_DIGITS, digest);
    memcpy(strings, image->strings, image->string_count * sizeof *strings);
    strings[image->module_name].data = name;
    image->strings = strings;
    return true;
}

static bool find_recorded_hash(const ges_image *image, uint8_t hash[32]) {
    if (!has_form(image->strings[0], GES_OLD_HASH_PREFIX, GES_OLD_HASH_LENGTH)) {
        return false;
    }
    const char *digits = image->strings[0].data + sizeof GES_OLD_HASH_PREFIX - 1;
    for (size_t index = 0; index < GES_SHA256_SIZE; index++, digits += 2) {
        hash[index] = (uint8_t)(value_of_digit(digits[0]) << 4 | value_of_digit(digits[1]));
    }
    return true;
}

bool ges_image_old_hash(const ges_image *image, const ges_allocator *allocator, uint8_t hash[32]) {
    if (find_recorded_hash(image, hash)) {
        return true;
    }
    ges_arena scratch = {.allocator = *allocator};
    ges_image old = *image;
    old.has_debug_symbols = old.has_source_map = old.has_source_archive = false;
    old.compiler_id.data = NULL;
    old.opaque_section_count = 0;
    ges_instruction *code = GES_ARENA_NEW(&scratch, ges_instruction, old.instruction_count);
    for (size_t address = 0; code != NULL && address < old.instruction_count; address++) {
        code[address] = old_instruction(old.code[address]);
    }
    old.code = code;
    bool is_whole = code != NULL && (!is_anonymous(&old) || give_old_name(&old, &scratch));
    if (is_whole) {
        ges_image_hash(&old, ges_image_put_required_sections, hash);
    }
    ges_arena_release(&scratch);
    return is_whole;
}

bool ges_spell_old_hash(const ges_image *image, const ges_allocator *allocator, char text[GES_OLD_HASH_LENGTH + 1]) {
    uint8_t hash[GES_SHA256_SIZE];
    if (!ges_image_old_hash(image, allocator, hash)) {
        return false;
    }
    memcpy(text, GES_OLD_HASH_PREFIX, sizeof GES_OLD_HASH_PREFIX);
    spell_hash(text + sizeof GES_OLD_HASH_PREFIX - 1, 2 * sizeof hash, hash);
    text[GES_OLD_HASH_LENGTH] = '\0';
    return true;
}
