// Whether a program fits its host, and which place in it is to blame if not.
#include "vm/linker.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/diagnostic.h"

/// Bindings and instructions can share one long list of long names, so a small file can stand for far more than this.
#define MOST_NAME_BYTES (UINT64_C(16) << 20)

ges_status ges_link_error(ges_linker *linker, size_t address, const char *code, const char *symbol, const char *format,
                          ...) {
    char message[GES_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    ges_diagnostic draft = ges_diagnostic_draft(GES_PHASE_LINK, code, message);
    ges_location location = ges_location_draft();
    (void)ges_program_locate(linker->module->program, address, &location);
    draft.location = location.line != 0 ? &location : NULL;
    draft.symbol = symbol;
    draft.program_name = linker->image->strings[linker->image->module_name].data;
    return ges_report(&linker->module->heap->allocator, linker->error, &draft, GES_ERROR_LINK);
}

static const ges_routine *routine_at(const ges_program *program, size_t address) {
    return &program->routines[ges_program_routine_at(program, address)];
}

/// The routine that an instruction runs, or NULL.
static const ges_routine *callee_at(const ges_program *program, size_t address) {
    const ges_instruction *instruction = &program->image.code[address];
    const ges_binding *record = NULL;
    if (!program->frames[address].reachable) {
        return NULL;
    }
    if (instruction->opcode == GES_OP_CALL) {
        return routine_at(program, instruction->y);
    }
    if (instruction->opcode == GES_OP_CREATE_RECORD) {
        record = ges_program_find_binding(program, GES_BINDING_RECORD, instruction->x);
    } else if (instruction->opcode == GES_OP_CAST_CUSTOM) {
        record = ges_program_find_record(program, program->image.strings[instruction->y]);
    }
    return record != NULL ? routine_at(program, record->entry) : NULL;
}

/// Follows the calls from `address` to the innermost routine that alone needs more than `limit` registers.
static size_t find_crowded_routine(const ges_program *program, size_t address, uint32_t limit) {
    const ges_routine *routine = routine_at(program, address);
    while (address < routine->end) {
        const ges_routine *callee = callee_at(program, address++);
        if (callee != NULL && callee->registers > limit) {
            routine = callee;
            address = callee->start;
        }
    }
    return routine->start;
}

/// Follows the calls from `address` to the first one that is deeper than `limit`.
static size_t find_deep_call(const ges_program *program, size_t address, uint32_t limit) {
    const ges_routine *routine = routine_at(program, address);
    while (address < routine->end) {
        const ges_routine *callee = callee_at(program, address);
        if (callee == NULL || callee->call_depth < limit) {
            address++;
        } else if (limit-- == 0) {
            return address;
        } else {
            routine = callee;
            address = callee->start;
        }
    }
    return routine->start;
}

static ges_status check_handlers(ges_linker *linker, uint32_t register_limit, uint32_t depth_limit) {
    const ges_program *program = linker->module->program;
    const ges_image *image = linker->image;
    bool crowded = image->required_registers > register_limit;
    if (!crowded && image->required_call_depth <= depth_limit) {
        return GES_OK;
    }
    size_t address = image->instruction_count;
    for (size_t index = 0; index < image->binding_count && address == image->instruction_count; index++) {
        const ges_binding *binding = &image->bindings[index];
        if (!ges_is_handler_binding(binding)) {
            continue;
        }
        if (crowded && binding->required_registers == image->required_registers) {
            address = find_crowded_routine(program, binding->entry, register_limit);
        } else if (!crowded && binding->required_call_depth == image->required_call_depth) {
            address = find_deep_call(program, binding->entry, depth_limit);
        }
    }
    return crowded ? ges_link_error(linker, address, GES_CODE_LINK_REQUIRED_REGISTER_COUNT_EXCEEDED, NULL,
                                    "The program needs %u registers, but MaxRegisterValues is %u.",
                                    (unsigned)image->required_registers, (unsigned)register_limit)
                   : ges_link_error(linker, address, GES_CODE_LINK_REQUIRED_CALL_STACK_DEPTH_EXCEEDED, NULL,
                                    "The program nests calls %u deep, but MaxCallDepth is %u.",
                                    (unsigned)image->required_call_depth, (unsigned)depth_limit);
}

static bool add_name_bytes(const ges_image *image, uint16_t list, uint64_t *total) {
    ges_index_list names = ges_image_list(image, list);
    for (size_t index = 0; index < names.count && *total <= MOST_NAME_BYTES; index++) {
        *total += image->strings[names.items[index]].length + sizeof(ges_value);
    }
    return *total <= MOST_NAME_BYTES;
}

static ges_status refuse_names(ges_linker *linker, size_t address) {
    return ges_link_error(linker, address, GES_CODE_LINK_INVALID_PROGRAM, NULL,
                          "The program's signatures, tags, keys and types add up to more than 16 MiB of names.");
}

/// Checks the length of an instruction's lists, and adds the names that linking it compares or copies.
static ges_status check_instruction(ges_linker *linker, size_t address, bool *counted, uint64_t *total) {
    const ges_image *image = linker->image;
    ges_roles roles = ges_roles_of(&image->code[address]);
    for (int word = 0; word < roles.count; word++) {
        if (roles.of[word] == GES_ROLE_NONE) {
            continue;
        }
        uint16_t operand = ges_word_of(&image->code[address], word);
        if (roles.of[word] == GES_ROLE_TYPE_NAME) {
            *total += image->strings[operand].length;
        } else if (ges_role_is_string_list(roles.of[word]) && !counted[operand]) {
            // A signature is made once. Keys and labels are read again by each instruction.
            counted[operand] = roles.of[word] == GES_ROLE_SHAPE_LIST;
            (void)add_name_bytes(image, operand, total);
        } else if (ges_role_is_register_list(roles.of[word]) && ges_image_list(image, operand).count > UINT16_MAX &&
                   linker->module->program->frames[address].reachable) {
            return ges_link_error(linker, address, GES_CODE_LINK_INVALID_PROGRAM, NULL,
                                  "Instruction %u has a list of more than 65,535 registers.", (unsigned)address);
        }
    }
    return *total <= MOST_NAME_BYTES ? GES_OK : refuse_names(linker, address);
}

static void add_alternative_bytes(const ges_image *image, const ges_binding *binding, uint64_t *total) {
    ges_index_list group;
    for (ges_index_list groups = ges_image_tag_groups(image, binding); ges_take_tag_group(&groups, &group);) {
        for (size_t index = 0; index < group.count; index++) {
            *total += 1 + image->strings[group.items[index]].length;
        }
    }
}

static ges_status check_lists(ges_linker *linker) {
    const ges_image *image = linker->image;
    uint64_t total = 0;
    for (size_t index = 0; index < image->binding_count; index++) {
        const ges_binding *binding = &image->bindings[index];
        total += image->strings[binding->name].length;
        add_alternative_bytes(image, binding, &total);
        if (!add_name_bytes(image, binding->arguments, &total) ||
            !add_name_bytes(image, binding->required_tags, &total) ||
            !add_name_bytes(image, binding->excluded_tags, &total)) {
            return refuse_names(linker, binding->entry);
        }
    }
    bool *counted = GES_ARENA_NEW(&linker->scratch, bool, image->list_count);
    ges_status status = GES_OK;
    for (size_t address = 0; status == GES_OK && counted != NULL && address < image->instruction_count; address++) {
        status = check_instruction(linker, address, counted, &total);
    }
    return status;
}

ges_status ges_check_requirements(ges_linker *linker, const ges_vm *vm) {
    ges_status status = check_handlers(linker, ges_register_limit(vm), ges_call_depth_limit(vm));
    // The lists passed when the shared code was made.
    return status == GES_OK && linker->shared == NULL ? check_lists(linker) : status;
}
