// Binds each opcode to its operation, as the table says. The helpers here are for the rows that are expressions.
#include "vm/collection/collection.h"

/// The count in a slice, choice or pattern. A negative one asks for none.
static uint32_t amount(const ges_instruction *instruction) {
    return instruction->y <= INT16_MAX ? instruction->y : 0;
}

static uint16_t word_a(const ges_instruction *instruction) {
    return ges_word_of(instruction, GES_WORD_A);
}

static ges_value iterate_immediates(ges_env *env, const ges_instruction *instruction) {
    ges_value bounds[3];
    for (int index = 0; index < 3; index++) {
        bounds[index] = ges_of_integer((int16_t)ges_word_of(instruction, GES_WORD_X + index), GES_UNIT_NONE);
    }
    return ges_iterate_bounds(env, bounds, 3);
}

GES_LOCAL_INLINE ges_value iterate(ges_env *env, const ges_instruction *instruction, const ges_value *in,
                                   size_t count) {
    unsigned mode = instruction->unit_and_flags >> GES_ITERATOR_MODE_SHIFT;
    return mode == GES_ITERATOR_NORMAL ? ges_iterate(env->heap, in[0]) : ges_iterate_compound(env, mode, in, count);
}

static GES_NOINLINE ges_value finished(ges_heap *heap, ges_value result) {
    return ges_within_depth(heap, GES_UNLIKELY(ges_failed(heap)) ? ges_unless_failed(heap, result) : result);
}

// Each expression becomes a function of its own.
#define DEFINE_CALLS(function, operation)
#define DEFINE_ACTS(function, action)
#define DEFINE_GIVES(function, result)                                                                      \
    static ges_value function(ges_env *env, const ges_instruction *op, const ges_value *in, size_t count) { \
        ges_heap *heap = env->heap;                                                                         \
        (void)op, (void)in, (void)count;                                                                    \
        return finished(heap, result);                                                                      \
    }
#define GES_OPCODE(number, constant, name, family, result, traits, roles, how, what) DEFINE_##how(run_##constant, what)
#include "ges/opcodes.def"
#undef GES_OPCODE

#define SELECT_CALLS(function, operation) operation
#define SELECT_ACTS(function, action) NULL
#define SELECT_GIVES(function, result) function

// A switch needs no relocations, as a table of pointers would. It also refuses two rows with one number.
// NOLINTBEGIN(bugprone-branch-clone)
ges_operation ges_operation_of(uint8_t opcode) {
    switch (opcode) {
#define GES_OPCODE(number, constant, name, family, result, traits, roles, how, what) \
    case number:                                                                     \
        return SELECT_##how(run_##constant, what);
#include "ges/opcodes.def"
#undef GES_OPCODE
    default: return NULL;
    }
}
// NOLINTEND(bugprone-branch-clone)
