// Each instruction on its own: opcode, flags, reserved words and references to the program's tables.
#include "base/names.h"
#include "base/units.h"
#include "program/data_form.h"
#include "program/ordering.h"
#include "program/validate.h"

#define REFUSE_OPERAND(validator, address, ...) GES_REFUSE_INSTRUCTION(validator, address, INVALID_OPERAND, __VA_ARGS__)

/// The first of the words that must be zero when unused. Most instructions ignore such words.
static int first_reserved_word(const ges_instruction *instruction) {
    if (ges_has_trait(instruction,
                      GES_TRAIT_RESERVES | GES_TRAIT_SEND | GES_TRAIT_ITERATOR_MODE | GES_TRAIT_COMPONENTS)) {
        return GES_WORD_X;
    }
    return ges_has_trait(instruction, GES_TRAIT_NUMERIC) ? GES_WORD_A : GES_WORD_COUNT;
}

/// An instruction that ignores its unused words also ignores GES_FLAG_PREDICATE, unless it is a call.
static unsigned allowed_flags(const ges_instruction *instruction) {
    unsigned traits = ges_opcode_info_of(instruction->opcode)->traits;
    if ((traits & GES_TRAIT_ITERATOR_MODE) != 0) {
        return UINT8_MAX & ~GES_FLAG_UNIT_MASK;
    }
    return (first_reserved_word(instruction) == GES_WORD_COUNT ? GES_FLAG_PREDICATE : 0) |
           ((traits & GES_TRAIT_COMPONENTS) != 0 ? GES_FLAG_COMPONENTS : 0) |
           ((traits & GES_TRAIT_NUMERIC) != 0 ? GES_FLAG_NUMERIC : 0) |
           ((traits & GES_TRAIT_STRICT) != 0 ? GES_FLAG_STRICT : 0) |
           ((traits & GES_TRAIT_NAMES) != 0 ? GES_FLAG_REPEAT : 0) |
           ((traits & GES_TRAIT_SEND) != 0 ? GES_FLAG_WITH_TAGS | GES_FLAG_INDIRECT : 0);
}

/// Likewise, most instructions that take no unit ignore one.
static bool forbids_unit(const ges_instruction *instruction) {
    return first_reserved_word(instruction) != GES_WORD_COUNT || ges_has_trait(instruction, GES_TRAIT_NO_UNIT);
}

static bool check_flags(ges_validator *validator, size_t address) {
    const ges_instruction *instruction = &validator->image->code[address];
    unsigned unit = instruction->unit_and_flags & GES_FLAG_UNIT_MASK;
    unsigned flags = instruction->unit_and_flags - unit;
    if (flags != 0 &&
        ((flags & ~allowed_flags(instruction)) != 0 || (ges_has_trait(instruction, GES_TRAIT_ITERATOR_MODE) &&
                                                        flags >> GES_ITERATOR_MODE_SHIFT > GES_ITERATOR_ENTRIES))) {
        return REFUSE_OPERAND(validator, address, "cannot take the flags 0x%02X", flags);
    }
    if (unit >= GES_UNIT_COUNT || (unit != GES_UNIT_NONE && forbids_unit(instruction))) {
        return REFUSE_OPERAND(validator, address, "cannot take the unit %u", unit);
    }
    for (int word = first_reserved_word(instruction); word < GES_WORD_COUNT; word++) {
        if (validator->roles[address].of[word] == GES_ROLE_NONE && ges_word_of(instruction, word) != 0) {
            return REFUSE_OPERAND(validator, address, "has a reserved operand that is not zero");
        }
    }
    return true;
}

static bool check_string(ges_validator *validator, size_t address, int role, uint16_t index) {
    const ges_image *image = validator->image;
    if (index >= image->string_count) {
        return GES_REFUSE_INSTRUCTION(validator, address, INVALID_STRING_INDEX, "uses string %u, of only %zu", index,
                                      image->string_count);
    }
    bool is_tag = role == GES_ROLE_TAG_NAME;
    return role == GES_ROLE_STRING ||
           (validator->string_fit[index] & (is_tag ? GES_FITS_LOWER_NAME : GES_FITS_UPPER_NAME)) != 0 ||
           REFUSE_OPERAND(validator, address, "uses '%.60s', which is not a valid name for a %s",
                          image->strings[index].data, is_tag ? "tag" : "type");
}

static bool check_list(ges_validator *validator, size_t address, int role, uint16_t index) {
    const ges_image *image = validator->image;
    if (index >= image->list_count) {
        return GES_REFUSE_INSTRUCTION(validator, address, INVALID_LIST_INDEX, "uses list %u, of only %zu", index,
                                      image->list_count);
    }
    const ges_list_facts *facts = &validator->lists[index];
    if (ges_role_is_string_list(role) && facts->bound > image->string_count) {
        return GES_REFUSE_INSTRUCTION(validator, address, INVALID_STRING_INDEX, "lists string %lu, of only %zu",
                                      (unsigned long)facts->bound - 1, image->string_count);
    }
    if ((role == GES_ROLE_NAME_LIST && (facts->fit & GES_FITS_LABEL) == 0) ||
        (role == GES_ROLE_SHAPE_LIST && !facts->is_shape)) {
        return REFUSE_OPERAND(validator, address, "has an invalid message name or label");
    }
    return role != GES_ROLE_WRITE_LIST || (facts->distinct && image->lists[index].count != 0) ||
           REFUSE_OPERAND(validator, address, "must write at least one register, and none twice");
}

static bool check_kind(ges_validator *validator, size_t address, int role, uint16_t kind, const char *what) {
    return ges_name_of_kind(role, kind) != NULL ||
           REFUSE_OPERAND(validator, address, "has the unknown %s %u. The file may come from a newer compiler", what,
                          kind);
}

static bool check_operand(ges_validator *validator, size_t address, int role, uint16_t operand) {
    const ges_image *image = validator->image;
    if (role < GES_ROLE_WRITE_LIST) {
        return true; // A register is checked with its frame.
    }
    if (ges_role_is_string(role)) {
        return check_string(validator, address, role, operand);
    }
    if (ges_role_is_register_list(role) || ges_role_is_string_list(role)) {
        return check_list(validator, address, role, operand);
    }
    if (ges_role_is_binding(role)) {
        return ges_program_find_binding(validator->program, ges_role_binding_kind(role), operand) != NULL ||
               REFUSE_OPERAND(validator, address, "uses the binding id %u, which does not exist", operand);
    }
    switch (role) {
    case GES_ROLE_TARGET:
        return operand < image->instruction_count ||
               GES_REFUSE_INSTRUCTION(validator, address, INVALID_JUMP_ADDRESS, "jumps past the end of the code");
    case GES_ROLE_ENTRY:
        return ges_is_entry(image, operand) ||
               GES_REFUSE_INSTRUCTION(validator, address, INVALID_CALL_ADDRESS,
                                      "calls address %u, where no RegisterLocals opens a routine", operand);
    case GES_ROLE_TYPE_KIND: return check_kind(validator, address, role, operand, "type");
    case GES_ROLE_PATTERN_KIND: return check_kind(validator, address, role, operand, "pattern");
    case GES_ROLE_SERIES_KIND: return check_kind(validator, address, role, operand, "series");
    default: return true;
    }
}

static bool check_data_form(ges_validator *validator, size_t address) {
    const ges_image *image = validator->image;
    const ges_instruction *instruction = &image->code[address];
    ges_text type = image->strings[instruction->x];
    if (!ges_is_data_form(type) || !ges_is_lower(type.data[0])) {
        return REFUSE_OPERAND(validator, address, "cannot construct the type '%.60s'", type.data);
    }
    ges_index_list names = image->lists[ges_word_of(instruction, GES_WORD_A)];
    ges_text labels[GES_DATA_ARGUMENTS];
    ges_data_call call;
    for (size_t index = 0; index < names.count && index < GES_DATA_ARGUMENTS; index++) {
        labels[index] = image->strings[names.items[index]];
    }
    return ges_resolve_data_call(type, labels, names.count, &call) ||
           REFUSE_OPERAND(validator, address, "has the wrong arguments for a %s", type.data);
}

/// An instruction with a signature has as many items in its Y list as the signature has labels.
static bool check_argument_count(ges_validator *validator, size_t address) {
    const ges_image *image = validator->image;
    const ges_instruction *instruction = &image->code[address];
    const uint8_t *roles = validator->roles[address].of;
    if (roles[GES_WORD_Y] != GES_ROLE_READ_LIST && roles[GES_WORD_Y] != GES_ROLE_NAME_LIST) {
        return true;
    }
    size_t given = image->lists[instruction->y].count;
    for (int word = 0; word < validator->roles[address].count; word++) {
        uint16_t operand = ges_word_of(instruction, word);
        size_t expected = given;
        if (ges_role_is_binding(roles[word])) {
            ges_binding_kind kind = ges_role_binding_kind(roles[word]);
            expected =
                ges_image_list(image, ges_program_find_binding(validator->program, kind, operand)->arguments).count;
        } else if (ges_role_is_string_list(roles[word])) {
            expected = image->lists[operand].count - (roles[word] == GES_ROLE_SHAPE_LIST);
        }
        if (expected != given) {
            return REFUSE_OPERAND(validator, address, "has %zu arguments for %zu labels", given, expected);
        }
    }
    return true;
}

/// The rules that only one or two opcodes have.
static bool check_particulars(ges_validator *validator, size_t address) {
    const ges_instruction *instruction = &validator->image->code[address];
    const uint8_t *roles = validator->roles[address].of;
    switch (instruction->opcode) {
    case GES_OP_CONSTRUCT_DATA: return check_data_form(validator, address);
    case GES_OP_CANCEL_TIMERS:
        return ges_word_of(instruction, GES_WORD_A) <= GES_CANCEL_ALL ||
               REFUSE_OPERAND(validator, address, "has an unknown mode");
    case GES_OP_SPLIT_TEXT:
        return ges_word_of(instruction, GES_WORD_A) <= 1 || REFUSE_OPERAND(validator, address, "has an unknown mode");
    case GES_OP_CREATE_VECTOR:
    case GES_OP_CREATE_POINT:
        return instruction->x <= GES_SPATIAL_LABELLED_X ||
               REFUSE_OPERAND(validator, address, "has an unknown first component");
    case GES_OP_ITERATOR_CREATE:
    case GES_OP_ITERATOR_CREATE_OR_JUMP:
        return roles[GES_WORD_X] != GES_ROLE_READ_LIST || validator->image->lists[instruction->x].count >= 2 ||
               REFUSE_OPERAND(validator, address, "combines fewer than two sources");
    case GES_OP_ITERATOR_NEXT:
        return roles[GES_WORD_DESTINATION] != GES_ROLE_WRITE || instruction->destination != instruction->x ||
               REFUSE_OPERAND(validator, address, "overwrites its own iterator");
    default: return true;
    }
}

static bool check_instruction(ges_validator *validator, size_t address) {
    const ges_instruction *instruction = &validator->image->code[address];
    if (ges_family_of(instruction->opcode) == GES_FAMILY_NONE) {
        return GES_REFUSE_INSTRUCTION(validator, address, INVALID_OPCODE,
                                      "has the unknown opcode 0x%02X. The file may come from a newer compiler",
                                      instruction->opcode);
    }
    validator->roles[address] = ges_roles_of(instruction);
    if (!check_flags(validator, address)) {
        return false;
    }
    for (int word = 0; word < validator->roles[address].count; word++) {
        if (!check_operand(validator, address, validator->roles[address].of[word], ges_word_of(instruction, word))) {
            return false;
        }
    }
    return check_argument_count(validator, address) && check_particulars(validator, address);
}

static bool writes_components(const ges_validator *validator, size_t address) {
    return validator->roles[address].of[GES_WORD_DESTINATION] == GES_ROLE_WRITE_LIST;
}

/// No list of outputs holds its instruction's iterator. Instructions are taken list by list, so each is read once.
static bool check_component_outputs(ges_validator *validator) {
    const ges_image *image = validator->image;
    uint64_t *keys = GES_ARENA_NEW(validator->scratch, uint64_t, image->instruction_count);
    if (keys == NULL) {
        return false;
    }
    size_t count = 0;
    uint32_t bound = 0;
    for (size_t address = 0; address < image->instruction_count; address++) {
        if (writes_components(validator, address)) {
            uint16_t list = image->code[address].destination;
            keys[count++] = (uint64_t)list << 16 | address;
            bound = validator->lists[list].bound > bound ? validator->lists[list].bound : bound;
        }
    }
    const uint32_t *sorted = ges_sorted_indexes(validator->scratch, count, ges_order_keys, keys);
    uint16_t *marks = GES_ARENA_NEW(validator->scratch, uint16_t, bound);
    for (size_t rank = 0; sorted != NULL && marks != NULL && rank < count; rank++) {
        size_t address = (uint16_t)keys[sorted[rank]];
        const ges_instruction *instruction = &image->code[address];
        ges_index_list outputs = image->lists[instruction->destination];
        uint16_t mark = (uint16_t)(instruction->destination + 1);
        for (size_t index = 0; index < outputs.count && marks[outputs.items[index]] != mark; index++) {
            marks[outputs.items[index]] = mark;
        }
        if (instruction->x < bound && marks[instruction->x] == mark) {
            return REFUSE_OPERAND(validator, address, "overwrites its own iterator");
        }
    }
    return !validator->scratch->failed;
}

bool ges_validate_operands(ges_validator *validator) {
    validator->roles = GES_ARENA_NEW(validator->scratch, ges_roles, validator->image->instruction_count);
    if (validator->roles == NULL) {
        return false;
    }
    for (size_t address = 0; address < validator->image->instruction_count; address++) {
        if (!check_instruction(validator, address)) {
            return false;
        }
    }
    return check_component_outputs(validator);
}
