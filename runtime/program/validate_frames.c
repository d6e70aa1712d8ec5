// The frame and the staged values at each instruction of a routine.
#include "program/validate.h"

typedef struct frame_walk {
    ges_validator *validator;
    ges_frame_state *frames;
    uint16_t *staged_before; ///< For each instruction, the staging instructions that directly precede it.
    uint16_t *pending;       ///< Reached, but not yet followed.
    size_t pending_count;
} frame_walk;

/// Settles how many arguments a routine takes, or checks that against what is settled.
static bool agree_on_arguments(ges_routine *routine, size_t count) {
    if (routine->argument_count == GES_NOT_COUNTED && count <= UINT16_MAX) {
        routine->argument_count = (uint32_t)count;
    }
    return routine->argument_count == count;
}

static bool count_bound_arguments(ges_validator *validator) {
    const ges_image *image = validator->image;
    for (size_t index = 0; index < image->binding_count; index++) {
        const ges_binding *binding = &image->bindings[index];
        if (binding->entry == GES_NO_INDEX) {
            continue;
        }
        ges_routine *routine = &validator->routines[validator->routine_of[binding->entry]];
        bool takes_message = binding->kind == GES_BINDING_MESSAGE_NAME_HANDLER;
        size_t count = takes_message ? 1 : ges_image_list(image, binding->arguments).count;
        if (!agree_on_arguments(routine, count)) {
            ges_refusal_visit(validator->refusal, GES_SECTION_BINDINGS, (int64_t)index);
            return GES_REFUSE(validator->refusal, INVALID_RESOURCE_METADATA,
                              "'%.60s' has %zu arguments, which its code cannot take.",
                              image->strings[binding->name].data, count);
        }
        routine->binding = routine->binding < 0 ? (int32_t)index : routine->binding;
    }
    return true;
}

/// Whether an instruction can take so many staged values. Lists and maps take any number.
static bool takes_staged(ges_validator *validator, size_t address, size_t staged) {
    const ges_instruction *instruction = &validator->image->code[address];
    switch (instruction->opcode) {
    case GES_OP_CALL:
    case GES_OP_CREATE_RECORD:
        return agree_on_arguments(&validator->routines[validator->routine_of[ges_call_target(validator, address)]],
                                  staged);
    case GES_OP_CREATE_EXTERNAL_TYPE: return staged == validator->image->lists[instruction->y].count;
    case GES_OP_CREATE_VECTOR:
    case GES_OP_CREATE_POINT: return (instruction->x == GES_SPATIAL_LABELLED_X ? 0 : instruction->x) + staged <= 3;
    default: return true;
    }
}

static bool count_staged_values(frame_walk *walk) {
    ges_validator *validator = walk->validator;
    uint16_t staged = 0;
    for (size_t address = 0; address < validator->image->instruction_count; address++) {
        walk->staged_before[address] = staged;
        if (!takes_staged(validator, address, staged)) {
            return GES_REFUSE_INSTRUCTION(validator, address, INVALID_RESOURCE_METADATA,
                                          "cannot take the %u values staged for it", staged);
        }
        staged = ges_has_trait(&validator->image->code[address], GES_TRAIT_STAGES) ? (uint16_t)(staged + 1) : 0;
    }
    return true;
}

static bool reach(frame_walk *walk, size_t from, size_t to, ges_frame_state state) {
    ges_validator *validator = walk->validator;
    if (to >= validator->image->instruction_count || validator->routine_of[to] != validator->routine_of[from]) {
        return GES_REFUSE_INSTRUCTION(validator, from, INVALID_RESOURCE_METADATA, "runs out of its routine");
    }
    if (state.staged != walk->staged_before[to]) {
        return GES_REFUSE_INSTRUCTION(validator, from, INVALID_RESOURCE_METADATA,
                                      "jumps into a sequence of staged values");
    }
    if (!walk->frames[to].reachable) {
        walk->frames[to] = state;
        walk->pending[walk->pending_count++] = (uint16_t)to;
    }
    return walk->frames[to].length == state.length ||
           GES_REFUSE_INSTRUCTION(validator, from, INVALID_RESOURCE_METADATA,
                                  "reaches address %zu with %u registers, and another path with %u", to, state.length,
                                  walk->frames[to].length);
}

static bool follow(frame_walk *walk, ges_routine *routine, size_t address) {
    ges_validator *validator = walk->validator;
    const ges_instruction *instruction = &validator->image->code[address];
    ges_frame_state state = walk->frames[address];
    if (state.staged != 0 && !ges_has_trait(instruction, GES_TRAIT_STAGES | GES_TRAIT_TAKES_STAGE)) {
        return GES_REFUSE_INSTRUCTION(validator, address, INVALID_RESOURCE_METADATA,
                                      "interrupts a sequence of staged values");
    }
    state.staged = ges_has_trait(instruction, GES_TRAIT_STAGES) ? (uint16_t)(state.staged + 1) : 0;
    if (instruction->opcode == GES_OP_REGISTER_LOCALS) {
        long length = (long)state.length + (int16_t)instruction->x;
        if (length < 0 || length > UINT16_MAX) {
            return GES_REFUSE_INSTRUCTION(validator, address, INVALID_RESOURCE_METADATA,
                                          "makes a frame of %ld registers", length);
        }
        state.length = (uint16_t)length;
    }
    routine->largest_frame = state.length > routine->largest_frame ? state.length : routine->largest_frame;
    size_t target = ges_jump_target(validator, address);
    return (target == GES_NO_TARGET || reach(walk, address, target, state)) &&
           (ges_has_trait(instruction, GES_TRAIT_NO_FALLTHROUGH) || reach(walk, address, address + 1, state));
}

static bool walk_routine(frame_walk *walk, ges_routine *routine) {
    walk->frames[routine->start] = (ges_frame_state){.reachable = true, .length = (uint16_t)routine->argument_count};
    walk->pending[walk->pending_count++] = (uint16_t)routine->start;
    while (walk->pending_count != 0) {
        if (!follow(walk, routine, walk->pending[--walk->pending_count])) {
            return false;
        }
    }
    return true;
}

/// An unreachable instruction has no frame of its own, and must fit its routine's largest.
static bool check_registers(ges_validator *validator, size_t address) {
    const ges_program *program = validator->program;
    size_t routine = validator->routine_of[address];
    uint32_t length = program->frames[address].length;
    if (!program->frames[address].reachable && routine < program->routine_count) {
        length = program->routines[routine].largest_frame;
    }
    for (int word = 0; word < validator->roles[address].count; word++) {
        int role = validator->roles[address].of[word];
        uint16_t operand = ges_word_of(&program->image.code[address], word);
        uint32_t bound = 0;
        if (role == GES_ROLE_WRITE || ges_role_reads_register(role)) {
            bound = operand + 1U;
        } else if (ges_role_is_register_list(role)) {
            bound = validator->lists[operand].bound;
        }
        if (bound > length) {
            return GES_REFUSE_INSTRUCTION(validator, address, INVALID_OPERAND,
                                          "uses register %lu, but its frame has only %lu", (unsigned long)bound - 1,
                                          (unsigned long)length);
        }
    }
    return true;
}

bool ges_validate_frames(ges_validator *validator) {
    size_t count = validator->image->instruction_count;
    frame_walk walk = {.validator = validator};
    walk.frames = GES_ARENA_NEW(validator->arena, ges_frame_state, count);
    walk.staged_before = GES_ARENA_NEW(validator->scratch, uint16_t, count);
    walk.pending = GES_ARENA_NEW(validator->scratch, uint16_t, count);
    if (walk.frames == NULL || walk.staged_before == NULL || walk.pending == NULL ||
        !count_bound_arguments(validator) || !count_staged_values(&walk)) {
        return false;
    }
    validator->program->frames = walk.frames;
    for (size_t index = 0; index < validator->program->routine_count; index++) {
        if (!walk_routine(&walk, &validator->routines[index])) {
            return false;
        }
    }
    for (size_t address = 0; address < count; address++) {
        if (!check_registers(validator, address)) {
            return false;
        }
    }
    return true;
}
