// Iterators and builders are mutable, so they must never be copied, stored or sent. Each register that receives one is
// followed through the code until it is overwritten or released.
#include "base/assert.h"
#include "program/validate.h"

/// The work is the length of the code times the registers that hold internal values throughout it and ordinary ones
/// elsewhere. A compiled script has a few for each level of nesting; a crafted file with thousands is refused.
#define STEP_LIMIT (UINT32_C(1) << 23)

typedef struct chain_item {
    uint16_t value;
    const struct chain_item *next;
} chain_item;

/// A register that receives internal values.
typedef struct holder {
    const chain_item *producers; ///< Their addresses.
    uint16_t *lists;             ///< The lists that it appears in.
    size_t list_count;
    uint8_t unfit; ///< What some instruction that reads it, wherever that is, could not take.
} holder;

typedef struct instruction_state {
    uint16_t mark; ///< `held` is about the register with this mark.
    uint8_t held;  ///< Bits of ges_internal_of.
    bool is_pending;
} instruction_state;

typedef struct escape_search {
    ges_validator *validator;
    holder *holders; ///< For each register.
    size_t register_count;
    uint16_t followed;     ///< The register being followed. Its mark is one more.
    bool *lists_registers; ///< For each list.
    uint16_t *list_marks;
    instruction_state *states;
    uint16_t *pending;
    size_t pending_count;
    uint32_t steps;
} escape_search;

/// The internal values that an operand cannot take.
static uint8_t unfit_for(uint8_t opcode, int role) {
    if (role == GES_ROLE_SEQUENCE || role == GES_ROLE_ITERATOR || role == GES_ROLE_BUILDER) {
        GES_ASSERT(ges_internal_of(opcode) <= UINT8_MAX);
        return (uint8_t)~ges_internal_of(opcode);
    }
    return role == GES_ROLE_WRITE || role == GES_ROLE_WRITE_LIST ? 0 : UINT8_MAX;
}

GES_INLINE bool is_producer(const ges_program *program, size_t address) {
    return program->frames[address].reachable && ges_has_trait(&program->image.code[address], GES_TRAIT_MAKES_INTERNAL);
}

static bool find_holders(escape_search *search) {
    const ges_program *program = search->validator->program;
    ges_arena *scratch = search->validator->scratch;
    for (size_t address = 0; address < program->image.instruction_count; address++) {
        if (is_producer(program, address) && program->image.code[address].destination >= search->register_count) {
            search->register_count = program->image.code[address].destination + 1U;
        }
    }
    search->holders = GES_ARENA_NEW(scratch, holder, search->register_count);
    for (size_t address = 0; !scratch->failed && address < program->image.instruction_count; address++) {
        chain_item *producer = is_producer(program, address) ? GES_ARENA_NEW(scratch, chain_item, 1) : NULL;
        if (producer != NULL) {
            holder *receiver = &search->holders[program->image.code[address].destination];
            *producer = (chain_item){(uint16_t)address, receiver->producers};
            receiver->producers = producer;
        }
    }
    return !scratch->failed;
}

static void find_readers(escape_search *search) {
    const ges_image *image = search->validator->image;
    for (size_t address = 0; address < image->instruction_count; address++) {
        for (int word = 0; word < search->validator->roles[address].count; word++) {
            int role = search->validator->roles[address].of[word];
            uint16_t operand = ges_word_of(&image->code[address], word);
            if (ges_role_is_register_list(role)) {
                search->lists_registers[operand] = true;
            } else if (ges_role_reads_register(role) && operand < search->register_count) {
                search->holders[operand].unfit |= unfit_for(image->code[address].opcode, role);
            }
        }
    }
}

/// Counts the appearances of holders in lists, and notes them once there is room.
static void scan_lists(escape_search *search) {
    const ges_image *image = search->validator->image;
    for (size_t index = 0; index < image->list_count; index++) {
        ges_index_list list = image->lists[index];
        for (size_t item = 0; search->lists_registers[index] && item < list.count; item++) {
            holder *listed = list.items[item] < search->register_count ? &search->holders[list.items[item]] : NULL;
            if (listed == NULL || listed->producers == NULL) {
                continue;
            }
            if (listed->lists != NULL) {
                listed->lists[listed->list_count] = (uint16_t)index;
            }
            listed->list_count++;
            listed->unfit = UINT8_MAX;
        }
    }
}

static bool index_readers(escape_search *search) {
    find_readers(search);
    scan_lists(search);
    for (size_t index = 0; index < search->register_count; index++) {
        holder *listed = &search->holders[index];
        listed->lists = GES_ARENA_NEW(search->validator->scratch, uint16_t, listed->list_count);
        listed->list_count = 0;
        if (listed->lists == NULL) {
            return false;
        }
    }
    scan_lists(search);
    return true;
}

/// Notes that the followed register may hold these values on entry to an instruction.
static void flow_into(escape_search *search, size_t address, uint8_t held) {
    instruction_state *state = &search->states[address];
    uint16_t mark = (uint16_t)(search->followed + 1);
    if (state->mark != mark) {
        *state = (instruction_state){.mark = mark};
    }
    if ((held & ~state->held) == 0 || search->followed >= search->validator->program->frames[address].length) {
        return;
    }
    state->held |= held;
    if (!state->is_pending) {
        state->is_pending = true;
        GES_ASSERT(search->pending_count < search->validator->image->instruction_count);
        search->pending[search->pending_count++] = (uint16_t)address;
    }
}

static bool names_followed(const escape_search *search, int role, uint16_t operand) {
    if (ges_role_is_register_list(role)) {
        return search->list_marks[operand] == search->followed + 1;
    }
    return operand == search->followed && (role == GES_ROLE_WRITE || ges_role_reads_register(role));
}

static bool step(escape_search *search, size_t address) {
    ges_validator *validator = search->validator;
    const ges_instruction *instruction = &validator->image->code[address];
    uint8_t held = search->states[address].held;
    bool survives = true;
    for (int word = 0; word < validator->roles[address].count; word++) {
        int role = validator->roles[address].of[word];
        if (role == GES_ROLE_NONE || !names_followed(search, role, ges_word_of(instruction, word))) {
            continue;
        }
        bool writes = role == GES_ROLE_WRITE || role == GES_ROLE_WRITE_LIST;
        if ((held & unfit_for(instruction->opcode, role)) != 0) {
            return GES_REFUSE_INSTRUCTION(
                validator, address, INVALID_OPERAND, "cannot use register %u, which may hold %s", search->followed,
                held == ges_internal_of(GES_OP_ITERATOR_CREATE) ? "an iterator" : "an unfinished collection");
        }
        survives = survives && !writes && instruction->opcode != GES_OP_ITERATOR_CLOSE;
    }
    size_t target = ges_jump_target(validator, address);
    if (survives && target != GES_NO_TARGET) {
        flow_into(search, target, held);
    }
    if (survives && !ges_has_trait(instruction, GES_TRAIT_NO_FALLTHROUGH)) {
        flow_into(search, address + 1, held);
    }
    return true;
}

static bool follow_holder(escape_search *search, const holder *followed) {
    for (size_t index = 0; index < followed->list_count; index++) {
        search->list_marks[followed->lists[index]] = (uint16_t)(search->followed + 1);
    }
    // A value that no reader would refuse need not be followed. IteratorCreateOrJump jumps only when it has made none.
    for (const chain_item *producer = followed->producers; producer != NULL; producer = producer->next) {
        uint8_t family = (uint8_t)ges_internal_of(search->validator->image->code[producer->value].opcode);
        flow_into(search, producer->value + 1U, family & followed->unfit);
    }
    while (search->pending_count != 0) {
        size_t address = search->pending[--search->pending_count];
        search->states[address].is_pending = false;
        if (++search->steps > STEP_LIMIT) {
            return GES_REFUSE_INSTRUCTION(search->validator, address, READER_LIMIT_EXCEEDED,
                                          "is in code that keeps too many iterators and builders alive to be checked");
        }
        if (!step(search, address)) {
            return false;
        }
    }
    return true;
}

bool ges_validate_escapes(ges_validator *validator) {
    const ges_image *image = validator->image;
    escape_search search = {.validator = validator};
    search.lists_registers = GES_ARENA_NEW(validator->scratch, bool, image->list_count);
    search.list_marks = GES_ARENA_NEW(validator->scratch, uint16_t, image->list_count);
    search.states = GES_ARENA_NEW(validator->scratch, instruction_state, image->instruction_count);
    search.pending = GES_ARENA_NEW(validator->scratch, uint16_t, image->instruction_count);
    if (validator->scratch->failed || !find_holders(&search) ||
        (search.register_count != 0 && !index_readers(&search))) {
        return false;
    }
    for (size_t index = 0; index < search.register_count; index++) {
        search.followed = (uint16_t)index;
        if (!follow_holder(&search, &search.holders[index])) {
            return false;
        }
    }
    return true;
}
