// Edits a program instruction by instruction. The operands come from the opcode table and fit the frame, addresses move
// with their code, and the declared resources are repaired, so that most results reach the linker and the VM.
#include <string.h>

#include "fuzz.h"
#include "program/opcode_table.h"
#include "program/program.h"

enum {
    ATTEMPTS = 12,
    SPARE = 64, ///< The most instructions or lists that one attempt adds.
    LONGEST_STRING = 200
};

typedef struct editor {
    ges_generator *random;
    mutate_bytes_fn mutate_bytes;
    const ges_program *original;
    ges_arena arena;
    ges_image image; ///< Points to the four tables below.
    ges_instruction *code;
    ges_binding *bindings;
    ges_index_list *lists;
    ges_text *strings;
    size_t address;        ///< Where the edit is.
    ges_routine routine;   ///< The one around it.
    size_t frame_length;   ///< The registers there.
    uint16_t last_written; ///< Reading it next makes the runs that the fast path fuses.
} editor;

/// What the fast path rewrites, and what shows a register's value.
static const uint8_t FAVOURITES[] = {GES_OP_JUMP,
                                     GES_OP_JUMP_IF_TRUE,
                                     GES_OP_JUMP_IF_FALSE,
                                     GES_OP_JUMP_IF_NOT_TRUE,
                                     GES_OP_JUMP_IF_NOTHING,
                                     GES_OP_MOVE,
                                     GES_OP_MOVE,
                                     GES_OP_LOAD_INTEGER,
                                     GES_OP_LOAD_INTEGER,
                                     GES_OP_LOAD_FLOAT,
                                     GES_OP_LOAD_TRUE,
                                     GES_OP_LOAD_NOTHING,
                                     GES_OP_LOAD_TEXT,
                                     GES_OP_ADD,
                                     GES_OP_ADD,
                                     GES_OP_SUBTRACT,
                                     GES_OP_MULTIPLY,
                                     GES_OP_DIVIDE,
                                     GES_OP_MODULO,
                                     GES_OP_INTEGER_DIVIDE,
                                     GES_OP_AND,
                                     GES_OP_OR,
                                     GES_OP_NOT,
                                     GES_OP_EQUAL,
                                     GES_OP_NOT_EQUAL,
                                     GES_OP_LESS,
                                     GES_OP_GREATER_OR_EQUAL,
                                     GES_OP_LESS_OR_EQUAL,
                                     GES_OP_GREATER,
                                     GES_OP_MIN,
                                     GES_OP_CLAMP,
                                     GES_OP_FLOOR,
                                     GES_OP_CAST,
                                     GES_OP_CAST_CUSTOM,
                                     GES_OP_CHECK_TYPE,
                                     GES_OP_MEMBER_ACCESS,
                                     GES_OP_INDEX_ACCESS,
                                     GES_OP_COUNT,
                                     GES_OP_UNION,
                                     GES_OP_CALL,
                                     GES_OP_CALL,
                                     GES_OP_CREATE_LIST,
                                     GES_OP_CREATE_MAP,
                                     GES_OP_CREATE_RECORD,
                                     GES_OP_CALL_EXTERNAL,
                                     GES_OP_EMIT_MESSAGE,
                                     GES_OP_EMIT_MESSAGE};

static const uint8_t STAGES[] = {GES_OP_STAGE_REGISTER, GES_OP_STAGE_REGISTER, GES_OP_STAGE_REGISTER,
                                 GES_OP_STAGE_INTEGER,  GES_OP_STAGE_TEXT,     GES_OP_STAGE_NOTHING};
static const int64_t INTEGERS[] = {
    0, 1, 2, 3, 7, 8, -1, -5, 1000003, INT32_MAX, INT64_MAX, INT64_MIN, INT64_C(1) << 53};
static const double FLOATS[] = {0.0, -0.0, 0.5, 1.0, -2.25, 1e300, 5e-324, 0x1p63};

#define PICK(self, choices) ((choices)[pick((self)->random, GES_COUNT_OF(choices))])

static size_t below(editor *self, size_t count) {
    return pick(self->random, count);
}

static void set_word(ges_instruction *instruction, int word, size_t value) {
    uint16_t *const words[] = {&instruction->destination, &instruction->x, &instruction->y};
    if (word < GES_WORD_A) {
        *words[word] = (uint16_t)value;
    } else {
        int shift = 16 * (word - GES_WORD_A);
        instruction->payload &= ~(UINT64_C(0xFFFF) << shift);
        instruction->payload |= (uint64_t)(uint16_t)value << shift;
    }
}

static size_t any_register(editor *self) {
    return below(self, 3) == 0 ? self->last_written : below(self, self->frame_length);
}

static size_t new_list(editor *self, size_t count, bool of_strings) {
    uint16_t *items = GES_ARENA_NEW(&self->arena, uint16_t, count);
    for (size_t index = 0; index < count; index++) {
        items[index] = (uint16_t)(of_strings ? below(self, self->image.string_count) : any_register(self));
    }
    self->lists[self->image.list_count] = (ges_index_list){items, count};
    return self->image.list_count++;
}

/// Also sets `count` to the number of its labels.
static size_t any_binding(editor *self, ges_binding_kind kind, size_t *count) {
    size_t first = below(self, self->image.binding_count);
    for (size_t index = 0; index < self->image.binding_count; index++) {
        const ges_binding *binding = &self->bindings[(first + index) % self->image.binding_count];
        if (binding->kind == kind) {
            *count = ges_image_list(&self->image, binding->arguments).count;
            return binding->id;
        }
    }
    return 0;
}

/// Now and then one of release 0.1.0, for the reader to migrate.
static size_t any_type(editor *self) {
    if (below(self, 4) == 0) {
        return 0x100 + below(self, 17);
    }
    size_t type = below(self, GES_TYPE_SERIES + 2);
    while (ges_name_of_kind(GES_ROLE_TYPE_KIND, (uint16_t)type) == NULL) {
        type++;
    }
    return type;
}

/// `count` is the number of values that the instruction takes, which some operands decide and others obey.
static size_t any_operand(editor *self, int role, size_t *count) {
    if (role == GES_ROLE_WRITE || ges_role_reads_register(role)) {
        return any_register(self);
    }
    if (ges_role_is_register_list(role) || role == GES_ROLE_KEY_LIST) {
        return new_list(self, *count, role == GES_ROLE_KEY_LIST);
    }
    if (ges_role_is_string_list(role)) {
        return below(self, self->image.list_count);
    }
    if (ges_role_is_string(role)) {
        return below(self, self->image.string_count);
    }
    if (ges_role_is_binding(role)) {
        return any_binding(self, ges_role_binding_kind(role), count);
    }
    const ges_routine *callee = &self->original->routines[below(self, self->original->routine_count)];
    switch (role) {
    case GES_ROLE_TARGET:
        return below(self, 4) != 0 ? self->address + 1 + below(self, 4)
                                   : self->routine.start + below(self, self->routine.end - self->routine.start);
    case GES_ROLE_ENTRY: *count = callee->argument_count; return callee->start;
    case GES_ROLE_TYPE_KIND: return any_type(self);
    case GES_ROLE_SERIES_KIND: return GES_SERIES_OPERAND_FIBONACCI + below(self, 2);
    case GES_ROLE_PATTERN_KIND: return GES_PATTERN_COUNT_ANY + below(self, 4);
    default: return below(self, 8) != 0 ? below(self, 5) : (size_t)(PICK(self, INTEGERS) >> below(self, 2) * 48);
    }
}

static void choose_word(editor *self, ges_instruction *instruction, int word, size_t *count) {
    int role = ges_roles_of(instruction).of[word];
    if (role == GES_ROLE_INT64) {
        instruction->payload = (uint64_t)PICK(self, INTEGERS);
    } else if (role == GES_ROLE_FLOAT64) {
        instruction->payload =
            below(self, 8) != 0 ? ges_binary64_bits(PICK(self, FLOATS)) : GES_BINARY64_INFINITY | below(self, 2);
    } else if (role != GES_ROLE_NONE) {
        set_word(instruction, word, any_operand(self, role, count));
    }
}

static uint8_t any_flags(editor *self, uint8_t opcode) {
    unsigned traits = ges_opcode_info_of(opcode)->traits;
    if (below(self, 4) != 0) {
        return 0;
    }
    return (uint8_t)((traits & GES_TRAIT_UNIT) != 0                                 ? below(self, 4)
                     : (traits & GES_TRAIT_ITERATOR_MODE) != 0                      ? below(self, 7) << 5
                     : (traits & GES_TRAIT_NAMES) != 0                              ? below(self, 8) << 5
                     : (traits & GES_TRAIT_SEND) != 0                               ? below(self, 4) << 6
                     : (traits & GES_TRAIT_NUMERIC) != 0                            ? GES_FLAG_NUMERIC
                     : (traits & (GES_TRAIT_PREDICATE | GES_TRAIT_COMPONENTS)) != 0 ? GES_FLAG_PREDICATE
                                                                                    : 0);
}

static uint8_t any_opcode(editor *self) {
    uint8_t opcode = PICK(self, FAVOURITES);
    if (below(self, 3) == 0) {
        do {
            opcode = (uint8_t)below(self, UINT8_MAX);
        } while (ges_opcode_name(opcode) == NULL);
    }
    return opcode;
}

static ges_instruction any_instruction(editor *self, uint8_t opcode, size_t *count) {
    ges_instruction instruction = {.opcode = opcode, .unit_and_flags = any_flags(self, opcode)};
    *count = below(self, 4);
    for (int word = 0; word < GES_WORD_COUNT; word++) {
        choose_word(self, &instruction, word, count);
    }
    return instruction;
}

/// Moves every address after the edit, as the code there moves.
static void shift_addresses(editor *self, int distance) {
    for (size_t address = 0; address < self->image.instruction_count; address++) {
        int role = ges_roles_of(&self->code[address]).of[GES_WORD_Y];
        if ((role == GES_ROLE_TARGET || role == GES_ROLE_ENTRY) && self->code[address].y > self->address) {
            self->code[address].y = (uint16_t)(self->code[address].y + distance);
        }
    }
    for (size_t index = 0; index < self->image.binding_count; index++) {
        if (self->bindings[index].entry != GES_NO_INDEX && self->bindings[index].entry > self->address) {
            self->bindings[index].entry = (uint16_t)(self->bindings[index].entry + distance);
        }
    }
}

/// Inserts before the instruction at the edit. Jumps to that one then reach the new one.
static void insert(editor *self, ges_instruction instruction) {
    ges_instruction *place = &self->code[self->address];
    memmove(place + 1, place, (self->image.instruction_count++ - self->address) * sizeof *place);
    *place = instruction;
    shift_addresses(self, 1);
}

static void erase(editor *self) {
    ges_instruction *place = &self->code[self->address];
    memmove(place, place + 1, (--self->image.instruction_count - self->address) * sizeof *place);
    shift_addresses(self, -1);
}

static void insert_any(editor *self, uint8_t opcode) {
    size_t count;
    ges_instruction instruction = any_instruction(self, opcode, &count);
    insert(self, instruction);
    for (size_t unused; ges_has_trait(&instruction, GES_TRAIT_TAKES_STAGE) && count != 0 && count < 8; count--) {
        insert(self, any_instruction(self, PICK(self, STAGES), &unused));
    }
}

// Each insertion goes before the last, so these write their code backwards.

static void insert_loop(editor *self) {
    uint16_t iterator = (uint16_t)below(self, self->frame_length);
    size_t count;
    ges_instruction next = any_instruction(self, GES_OP_ITERATOR_NEXT, &count);
    ges_instruction create = any_instruction(
        self, below(self, 2) == 0 ? GES_OP_ITERATOR_CREATE : GES_OP_CREATE_RANGE_ITERATOR_SHORT, &count);
    next.x = create.destination = iterator;
    insert(self, (ges_instruction){.opcode = GES_OP_ITERATOR_CLOSE, .x = iterator});
    insert(self, (ges_instruction){.opcode = GES_OP_JUMP});
    insert(self, (ges_instruction){.opcode = GES_OP_NOP});
    insert(self, next);
    insert(self, create);
    self->code[self->address + 1].y = (uint16_t)(self->address + 4);
    self->code[self->address + 3].y = (uint16_t)(self->address + 1);
}

/// A builder that is finished once or twice, with a place between for later edits.
static void insert_builder(editor *self) {
    uint16_t builder = (uint16_t)below(self, self->frame_length);
    static const uint8_t builders[][3] = {
        {GES_OP_LIST_BUILDER_CREATE, GES_OP_LIST_BUILDER_ADD, GES_OP_LIST_BUILDER_FINISH},
        {GES_OP_MAP_BUILDER_CREATE, GES_OP_MAP_BUILDER_ADD, GES_OP_MAP_BUILDER_FINISH},
        {GES_OP_DISTINCT_BUILDER_CREATE, GES_OP_DISTINCT_BUILDER_ADD, GES_OP_DISTINCT_BUILDER_FINISH},
        {GES_OP_GROUP_BUILDER_CREATE, GES_OP_GROUP_BUILDER_ADD, GES_OP_GROUP_BUILDER_FINISH},
        {GES_OP_ORDER_BUILDER_CREATE, GES_OP_ORDER_BUILDER_ADD, GES_OP_ORDER_BUILDER_FINISH_ASCENDING}};
    const uint8_t *opcodes = PICK(self, builders);
    for (size_t left = 2 + below(self, 3), step = 2; left != 0; left--, step = 1 + (below(self, 5) == 0)) {
        insert_any(self, opcodes[step]);
        self->code[self->address].x = builder;
    }
    insert(self, (ges_instruction){.opcode = opcodes[0], .destination = builder});
}

/// A constant, a comparison or operation with it, and a jump on the result.
static void insert_test(editor *self) {
    static const uint8_t jumps[] = {GES_OP_JUMP_IF_TRUE, GES_OP_JUMP_IF_FALSE, GES_OP_JUMP_IF_NOT_TRUE,
                                    GES_OP_JUMP_IF_NOTHING};
    static const uint8_t operations[] = {GES_OP_OR,
                                         GES_OP_AND,
                                         GES_OP_XOR,
                                         GES_OP_IMPLIES,
                                         GES_OP_NOT,
                                         GES_OP_EQUAL,
                                         GES_OP_NOT_EQUAL,
                                         GES_OP_LESS,
                                         GES_OP_GREATER,
                                         GES_OP_LESS_OR_EQUAL,
                                         GES_OP_GREATER_OR_EQUAL,
                                         GES_OP_ADD,
                                         GES_OP_SUBTRACT,
                                         GES_OP_MULTIPLY,
                                         GES_OP_DIVIDE,
                                         GES_OP_POWER,
                                         GES_OP_INTEGER_DIVIDE,
                                         GES_OP_MODULO};
    self->last_written = (uint16_t)below(self, self->frame_length);
    insert_any(self, PICK(self, jumps));
    uint16_t tested = self->code[self->address].x;
    insert_any(self, PICK(self, operations));
    self->code[self->address].destination = tested;
    uint16_t operand = below(self, 2) == 0 ? self->code[self->address].x : self->code[self->address].y;
    insert_any(self, below(self, 2) == 0 ? GES_OP_LOAD_INTEGER : PICK(self, FAVOURITES));
    self->code[self->address].destination = operand;
}

/// Releases registers and takes them again, or the other way round.
static void insert_scope(editor *self) {
    int16_t change = (int16_t)((int)below(self, 5) - 2);
    insert(self, (ges_instruction){.opcode = GES_OP_REGISTER_LOCALS, .x = (uint16_t)-change});
    insert(self, (ges_instruction){.opcode = GES_OP_REGISTER_LOCALS, .x = (uint16_t)change});
}

static void change_string(editor *self) {
    ges_text *string = &self->strings[below(self, self->image.string_count)];
    if (self->mutate_bytes != NULL && string->length < LONGEST_STRING) {
        uint8_t *bytes = memcpy(GES_ARENA_NEW(&self->arena, uint8_t, LONGEST_STRING), string->data, string->length);
        *string = (ges_text){(char *)bytes, self->mutate_bytes(bytes, string->length, LONGEST_STRING)};
    }
}

static void edit(editor *self) {
    ges_instruction *instruction = &self->code[self->address];
    ges_instruction other = self->code[self->routine.start + below(self, self->routine.end - self->routine.start)];
    size_t count = below(self, 4);
    switch (below(self, 20)) {
    case 0:
    case 1: erase(self); break;
    case 2: *instruction = any_instruction(self, any_opcode(self), &count); break;
    case 3: instruction->opcode = any_opcode(self); break;
    case 4: instruction->unit_and_flags = any_flags(self, instruction->opcode); break;
    case 5:
    case 6:
    case 7:
    case 8: choose_word(self, instruction, (int)below(self, 4), &count); break;
    case 9: insert(self, other); break;
    case 10: insert_loop(self); break;
    case 11: below(self, 2) == 0 ? insert_builder(self) : insert_scope(self); break;
    case 12: change_string(self); break;
    case 13:
    case 14: insert_test(self); break;
    default: insert_any(self, any_opcode(self));
    }
}

static void *copy_table(editor *self, const void *table, size_t count, size_t item_size) {
    void *copy = ges_arena_array(&self->arena, count + SPARE, item_size);
    assert_non_null(copy);
    return count != 0 ? memcpy(copy, table, count * item_size) : copy;
}

static void begin(editor *self) {
    const ges_program *program = self->original;
    ges_image *image = &self->image;
    *image = program->image;
    image->code = self->code = copy_table(self, image->code, image->instruction_count, sizeof *self->code);
    image->bindings = self->bindings = copy_table(self, image->bindings, image->binding_count, sizeof *self->bindings);
    image->lists = self->lists = copy_table(self, image->lists, image->list_count, sizeof *self->lists);
    image->strings = self->strings = copy_table(self, image->strings, image->string_count, sizeof *self->strings);
    image->has_debug_symbols = image->has_source_map = image->has_source_archive = false;

    self->routine = program->routines[below(self, program->routine_count)];
    self->address = self->routine.start + 1 + below(self, self->routine.end - self->routine.start - 1);
    self->frame_length = program->frames[self->address].length;
    self->last_written = (uint16_t)below(self, self->frame_length);
    if (ges_roles_of(&self->code[self->address - 1]).of[GES_WORD_DESTINATION] == GES_ROLE_WRITE) {
        self->last_written = self->code[self->address - 1].destination;
    }
}

/// Declares what each handler needs in `measured`, or the most possible without it.
static void write_declaring(editor *self, const ges_program *measured, ges_buffer *file) {
    ges_image *image = &self->image;
    image->required_registers = image->required_call_depth = 0;
    for (ges_binding *binding = self->bindings; binding != self->bindings + image->binding_count; binding++) {
        if (ges_is_handler_binding(binding)) {
            const ges_routine most = {.registers = UINT16_MAX, .call_depth = UINT16_MAX};
            const ges_routine *needs =
                measured != NULL ? &measured->routines[ges_program_routine_at(measured, binding->entry)] : &most;
            binding->required_registers = (uint16_t)needs->registers;
            binding->required_call_depth = (uint16_t)needs->call_depth;
            if (binding->required_registers > image->required_registers) {
                image->required_registers = binding->required_registers;
            }
            if (binding->required_call_depth > image->required_call_depth) {
                image->required_call_depth = binding->required_call_depth;
            }
        }
    }
    file->length = 0;
    assert_ok(ges_image_encode(image, &self->arena.allocator, ges_buffer_write, file));
}

/// Whether the file that it leaves is valid.
static bool attempt(editor *self, ges_buffer *file) {
    ges_program *measured;
    begin(self);
    edit(self);
    write_declaring(self, NULL, file);
    bool valid = ges_program_read(file->data, file->length, NULL, &measured, NULL) == GES_OK;
    if (valid) {
        write_declaring(self, measured, file);
        ges_program_release(measured);
    }
    ges_arena_release(&self->arena);
    return valid;
}

static size_t mutate_container(uint8_t *data, size_t size, size_t capacity, mutate_bytes_fn mutate_bytes) {
    enum {
        FILE_SIZE_OFFSET = 12
    };
    size = mutate_bytes(data, size, capacity);
    for (size_t index = 0; size >= GES_FILE_HEADER_SIZE && index < 4; index++) {
        data[FILE_SIZE_OFFSET + index] = (uint8_t)(size >> (8 * index));
    }
    return size;
}

size_t mutate_program(uint8_t *data, size_t size, size_t capacity, uint64_t seed, mutate_bytes_fn mutate_bytes) {
    ges_generator random;
    ges_generator_seed(&random, (int64_t)seed);
    ges_program *program = NULL;
    // libFuzzer piles mutations up, so a byte mutation must be rare for the others to build on a valid file.
    bool edits_bytes = mutate_bytes != NULL && pick(&random, 10) == 0;
    if (edits_bytes || ges_program_read(data, size, NULL, &program, NULL) != GES_OK || program->routine_count == 0) {
        ges_program_release(program);
        return mutate_bytes != NULL ? mutate_container(data, size, capacity, mutate_bytes) : size;
    }
    editor self = {.random = &random, .mutate_bytes = mutate_bytes, .original = program};
    assert_true(ges_allocator_resolve(NULL, &self.arena.allocator));
    ges_buffer file = GES_INIT(ges_buffer);
    bool may_be_invalid = mutate_bytes != NULL && pick(&random, 20) == 0;
    for (int attempts = 0; attempts < ATTEMPTS; attempts++) {
        if ((attempt(&self, &file) || may_be_invalid) && file.length <= capacity) {
            size = file.length;
            memcpy(data, file.data, size);
            break;
        }
    }
    ges_buffer_release(&file);
    ges_program_release(program);
    return size;
}
