// The routines, their call graph, and the registers and call depth that each routine needs.
#include "program/validate.h"

typedef enum search_state {
    UNSEEN,
    OPEN, ///< On the chain of calls being followed.
    ORDERED
} search_state;

/// A routine on the chain, and the next of its instructions to look at.
typedef struct chain_link {
    uint32_t routine;
    uint32_t address;
} chain_link;

size_t ges_call_target(const ges_validator *validator, size_t address) {
    const ges_instruction *instruction = &validator->image->code[address];
    const ges_binding *record = NULL;
    if (instruction->opcode == GES_OP_CALL) {
        return instruction->y;
    }
    if (instruction->opcode == GES_OP_CREATE_RECORD) {
        record = ges_program_find_binding(validator->program, GES_BINDING_RECORD, instruction->x);
    } else if (instruction->opcode == GES_OP_CAST_CUSTOM) {
        record = validator->record_named[validator->first_string[instruction->y]];
    }
    return record != NULL ? record->entry : GES_NO_TARGET;
}

static bool find_routines(ges_validator *validator) {
    const ges_image *image = validator->image;
    bool *is_entry = GES_ARENA_NEW(validator->scratch, bool, image->instruction_count);
    uint16_t *routine_of = GES_ARENA_NEW(validator->arena, uint16_t, image->instruction_count);
    if (is_entry == NULL || routine_of == NULL) {
        return false;
    }
    uint32_t count = 0;
    for (size_t index = 0; index < image->binding_count + image->instruction_count; index++) {
        size_t entry = index < image->binding_count ? image->bindings[index].entry
                                                    : ges_call_target(validator, index - image->binding_count);
        if (entry < image->instruction_count && !is_entry[entry]) {
            is_entry[entry] = true;
            count++;
        }
    }
    ges_routine *routines = GES_ARENA_NEW(validator->arena, ges_routine, count);
    if (routines == NULL) {
        return false;
    }
    for (uint32_t address = 0, started = 0; address < image->instruction_count; address++) {
        if (is_entry[address]) {
            routines[started++] = (ges_routine){.start = address, .argument_count = GES_NOT_COUNTED, .binding = -1};
        }
        routine_of[address] = (uint16_t)(started != 0 ? started - 1 : count);
        if (started != 0) {
            routines[started - 1].end = address + 1;
        }
    }
    validator->routine_of = validator->program->routine_of = routine_of;
    validator->routines = routines;
    validator->program->routines = routines;
    validator->program->routine_count = count;
    return true;
}

/// Lists a routine and all that it calls, callees first, at `*next`.
static bool search_from(ges_validator *validator, uint32_t root, uint8_t *states, chain_link *chain, uint32_t **next) {
    const ges_routine *routines = validator->routines;
    size_t depth = 0;
    chain[depth++] = (chain_link){root, routines[root].start};
    states[root] = OPEN;
    while (depth != 0) {
        chain_link *link = &chain[depth - 1];
        if (link->address == routines[link->routine].end) {
            states[link->routine] = ORDERED;
            *(*next)++ = link->routine;
            depth--;
            continue;
        }
        size_t target = ges_call_target(validator, link->address);
        uint32_t callee = target != GES_NO_TARGET ? validator->routine_of[target] : 0;
        if (target == GES_NO_TARGET || states[callee] == ORDERED) {
            link->address++;
        } else if (states[callee] == UNSEEN) {
            states[callee] = OPEN;
            chain[depth++] = (chain_link){callee, routines[callee].start};
        } else {
            return GES_REFUSE_INSTRUCTION(validator, link->address, CYCLIC_CALL_GRAPH,
                                          "closes a cycle of calls, and scripts cannot recurse");
        }
    }
    return true;
}

bool ges_validate_calls(ges_validator *validator) {
    if (!find_routines(validator)) {
        return false;
    }
    size_t count = validator->program->routine_count;
    uint8_t *states = GES_ARENA_NEW(validator->scratch, uint8_t, count);
    chain_link *chain = GES_ARENA_NEW(validator->scratch, chain_link, count);
    uint32_t *next = GES_ARENA_NEW(validator->scratch, uint32_t, count);
    if (states == NULL || chain == NULL || next == NULL) {
        return false;
    }
    validator->callees_first = next;
    for (uint32_t index = 0; index < count; index++) {
        if (states[index] == UNSEEN && !search_from(validator, index, states, chain, &next)) {
            return false;
        }
    }
    return true;
}

/// Adds up a routine's needs from its callees'. Staged arguments become the callee's frame, and count only there.
static void measure(const ges_validator *validator, ges_routine *routine) {
    for (size_t address = routine->start; address < routine->end; address++) {
        ges_frame_state frame = validator->program->frames[address];
        size_t target = ges_call_target(validator, address);
        const ges_routine *callee =
            target != GES_NO_TARGET ? &validator->routines[validator->routine_of[target]] : NULL;
        if (frame.reachable) {
            uint32_t above_frame = callee != NULL ? callee->registers : frame.staged;
            routine->registers = GES_LARGER(routine->registers, frame.length + above_frame);
            routine->call_depth = GES_LARGER(routine->call_depth, callee != NULL ? callee->call_depth + 1 : 0);
        }
    }
}

static bool measure_routines(ges_validator *validator) {
    size_t count = validator->program->routine_count;
    for (size_t rank = 0; rank < count; rank++) {
        measure(validator, &validator->routines[validator->callees_first[rank]]);
    }
    // The sums cannot have wrapped: a chain has fewer than 2^15 routines, each of fewer than 2^17 values.
    for (size_t index = 0; index < count; index++) {
        if (validator->routines[index].registers > UINT16_MAX) {
            return GES_REFUSE_INSTRUCTION(validator, validator->routines[index].start, INVALID_RESOURCE_METADATA,
                                          "opens a routine that needs more than %d registers", UINT16_MAX);
        }
    }
    return true;
}

static bool check_declarations(ges_validator *validator) {
    const ges_image *image = validator->image;
    uint32_t registers = 0;
    uint32_t call_depth = 0;
    for (size_t index = 0; index < image->binding_count; index++) {
        const ges_binding *binding = &image->bindings[index];
        if (!ges_is_handler_binding(binding)) {
            continue;
        }
        const ges_routine *routine = &validator->routines[validator->routine_of[binding->entry]];
        if (binding->required_registers < routine->registers || binding->required_call_depth < routine->call_depth) {
            ges_refusal_visit(validator->refusal, GES_SECTION_BINDINGS, (int64_t)index);
            return GES_REFUSE(
                validator->refusal, INVALID_RESOURCE_METADATA,
                "The handler '%.60s' declares %u registers and a call depth of %u, but needs %lu and %lu.",
                image->strings[binding->name].data, binding->required_registers, binding->required_call_depth,
                (unsigned long)routine->registers, (unsigned long)routine->call_depth);
        }
        registers = GES_LARGER(registers, binding->required_registers);
        call_depth = GES_LARGER(call_depth, binding->required_call_depth);
    }
    ges_refusal_visit(validator->refusal, GES_SECTION_METADATA, -1);
    return (image->required_registers == registers && image->required_call_depth == call_depth) ||
           GES_REFUSE(validator->refusal, INVALID_RESOURCE_METADATA,
                      "The program declares %u registers and a call depth of %u, but its handlers %lu and %lu.",
                      image->required_registers, image->required_call_depth, (unsigned long)registers,
                      (unsigned long)call_depth);
}

bool ges_validate_resources(ges_validator *validator) {
    return measure_routines(validator) && check_declarations(validator);
}
