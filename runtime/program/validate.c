// The order of the validator's passes, and the facts about strings and lists that they share.
#include "program/validate.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/names.h"
#include "program/ordering.h"

void ges_record_bad_instruction(ges_validator *validator, size_t address, ges_format_error error, const char *format,
                                ...) {
    char reason[GES_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    const char *name = ges_opcode_name(validator->image->code[address].opcode);
    ges_refusal_visit(validator->refusal, GES_SECTION_CODE, (int64_t)address);
    ges_record_refusal(validator->refusal, error, "%s at address %zu %s.", name != NULL ? name : "The instruction",
                       address, reason);
}

static bool is_extension_name(ges_text name) {
    const char *dot = name.length != 0 ? memchr(name.data, '.', name.length) : NULL;
    if (dot == NULL) {
        return false;
    }
    size_t before = (size_t)(dot - name.data);
    return ges_is_lower_name((ges_text){name.data, before}) &&
           ges_is_lower_name((ges_text){dot + 1, name.length - before - 1});
}

static uint8_t fit_of(ges_text string) {
    if (ges_is_lower_name(string)) {
        return GES_FITS_LOWER_NAME | GES_FITS_LABEL;
    }
    return (uint8_t)((ges_is_upper_name(string) ? GES_FITS_UPPER_NAME : 0) |
                     (ges_text_is(string, "_") ? GES_FITS_LABEL : 0) |
                     (is_extension_name(string) ? GES_FITS_EXTENSION : 0));
}

static bool examine_strings(ges_validator *validator) {
    const ges_image *image = validator->image;
    validator->first_string =
        ges_first_equals(validator->scratch, image->string_count, ges_order_texts, image->strings);
    validator->string_fit = GES_ARENA_NEW(validator->scratch, uint8_t, image->string_count);
    if (validator->scratch->failed) {
        return false;
    }
    for (size_t index = 0; index < image->string_count; index++) {
        validator->string_fit[index] = fit_of(image->strings[index]);
    }
    return true;
}

// To find repeats without clearing a table for each list, an item is marked with its list's own number.

static void examine_numbers(ges_index_list list, uint16_t *marks, uint16_t mark, ges_list_facts *facts) {
    facts->distinct = true;
    for (size_t index = 0; index < list.count; index++) {
        facts->distinct = facts->distinct && marks[list.items[index]] != mark;
        marks[list.items[index]] = mark;
    }
}

static void examine_names(const ges_validator *validator, ges_index_list list, uint16_t *marks, uint16_t mark,
                          ges_list_facts *facts) {
    bool named = list.count != 0 && (validator->string_fit[list.items[0]] & GES_FITS_UPPER_NAME) != 0;
    bool labelled = true;
    facts->fit = UINT8_MAX;
    for (size_t index = 0; index < list.count; index++) {
        uint8_t fit = validator->string_fit[list.items[index]];
        facts->fit &= fit;
        if ((fit & GES_FITS_LOWER_NAME) != 0) {
            uint32_t string = validator->first_string[list.items[index]];
            labelled = labelled && marks[string] != mark;
            marks[string] = mark;
        } else if ((fit & GES_FITS_LABEL) == 0 && (index != 0 || !named)) {
            labelled = false;
        }
    }
    facts->is_labels = labelled && !named;
    facts->is_shape = labelled && named;
}

static bool is_tag_group(const ges_validator *validator, ges_index_list group) {
    bool varies = false;
    for (size_t index = 0; index < group.count; index++) {
        uint16_t tag = group.items[index];
        if (tag >= validator->image->string_count || (validator->string_fit[tag] & GES_FITS_LOWER_NAME) == 0) {
            return false;
        }
        varies |= validator->first_string[tag] != validator->first_string[group.items[0]];
    }
    return varies;
}

static bool is_tag_groups(const ges_validator *validator, ges_index_list groups) {
    ges_index_list group;
    do {
        if (!ges_take_tag_group(&groups, &group) || !is_tag_group(validator, group)) {
            return false;
        }
    } while (groups.count != 0);
    return true;
}

static bool examine_lists(ges_validator *validator) {
    const ges_image *image = validator->image;
    ges_list_facts *facts = GES_ARENA_NEW(validator->scratch, ges_list_facts, image->list_count);
    if (facts == NULL) {
        return false;
    }
    uint32_t bound = 0;
    for (size_t index = 0; index < image->list_count; index++) {
        ges_index_list list = image->lists[index];
        for (size_t item = 0; item < list.count; item++) {
            facts[index].bound = list.items[item] < facts[index].bound ? facts[index].bound : list.items[item] + 1U;
        }
        bound = facts[index].bound < bound ? bound : facts[index].bound;
    }
    uint16_t *number_marks = GES_ARENA_NEW(validator->scratch, uint16_t, bound);
    uint16_t *name_marks = GES_ARENA_NEW(validator->scratch, uint16_t, image->string_count);
    if (number_marks == NULL || name_marks == NULL) {
        return false;
    }
    for (size_t index = 0; index < image->list_count; index++) {
        examine_numbers(image->lists[index], number_marks, (uint16_t)(index + 1), &facts[index]);
        facts[index].is_tag_groups = is_tag_groups(validator, image->lists[index]);
        if (facts[index].bound <= image->string_count) {
            examine_names(validator, image->lists[index], name_marks, (uint16_t)(index + 1), &facts[index]);
        }
    }
    validator->lists = facts;
    return true;
}

/// Compilers also name the modules that declare no name (`EmptyModule`), so this is looser than the source's grammar.
static bool is_program_name(ges_text name) {
    for (size_t index = 0; index < name.length; index++) {
        if (!ges_is_alphanumeric(name.data[index]) && name.data[index] != '.' && name.data[index] != '_') {
            return false;
        }
    }
    return name.length != 0;
}

static bool check_module_name(const ges_image *image, ges_refusal *refusal) {
    ges_refusal_visit(refusal, GES_SECTION_METADATA, -1);
    if (image->module_name >= image->string_count) {
        return GES_REFUSE(refusal, INVALID_STRING_INDEX, "The module's name is string %u, of only %zu.",
                          image->module_name, image->string_count);
    }
    return is_program_name(image->strings[image->module_name]) ||
           GES_REFUSE(refusal, INVALID_PROGRAM, "The module's name is not a valid name.");
}

bool ges_validate(ges_program *program, ges_arena *arena, ges_arena *scratch, ges_refusal *refusal) {
    ges_validator validator = {
        .program = program, .image = &program->image, .arena = arena, .scratch = scratch, .refusal = refusal};
    return check_module_name(&program->image, refusal) && examine_strings(&validator) && examine_lists(&validator) &&
           ges_validate_bindings(&validator) && ges_validate_operands(&validator) && ges_validate_calls(&validator) &&
           ges_validate_frames(&validator) && ges_validate_escapes(&validator) && ges_validate_resources(&validator) &&
           ges_validate_debug_sections(&validator);
}
