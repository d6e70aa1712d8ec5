// Operations on values: every opcode that needs no program, frame or queue. Both interpreters and constant folding run
// these same functions.
//
// An operation borrows its operands, which are local values of `env->heap`, and returns an owned result. It latches a
// failure on the heap and then returns Nothing. Work that is not constant is paid for with ges_charge, and a container
// made of other values goes through ges_within_depth. Operands may be of any form, internal ones included: the
// validator is not the only guard.
#ifndef GES_VM_OPERATION_H
#define GES_VM_OPERATION_H

#include "ges/host_config.h"
#include "program/opcode_table.h"
#include "value/depth.h"
#include "value/walk.h"

/// What an operation may use of its host.
typedef struct ges_env {
    ges_heap *heap;
    int64_t loops_left; ///< Of MaxLoopIterations in this handler.
    const ges_limits *limits;
    ges_random *random; ///< Draw with ges_random_integer and ges_random_real.
    /// Tells the host of a limit that is reported without ending the handler, as MaxRangeItems is.
    void (*report_limit)(struct ges_env *env, const char *name, int64_t limit);
    /// Tells the host why a send gave false without sending.
    void (*report_drop)(struct ges_env *env, const char *code, const char *message);
} ges_env;

/// `operands` are the registers that the instruction reads, in the order of its words with lists spread out, or else
/// its staged values. The instruction gives the opcode, flags, unit and immediates.
typedef ges_value (*ges_operation)(ges_env *env, const ges_instruction *instruction, const ges_value *operands,
                                   size_t count);

// Declares each operation that the table CALLS.
#define GES_DECLARE_CALLS(name) ges_value name(ges_env *, const ges_instruction *, const ges_value *, size_t);
#define GES_DECLARE_GIVES(result)
#define GES_DECLARE_ACTS(action)
#define GES_OPCODE(number, constant, name, family, result, traits, roles, how, what) GES_DECLARE_##how(what)
#include "ges/opcodes.def"
#undef GES_OPCODE

/// An opcode's operation, or NULL if it is undefined or one of the machine's own actions. A builder's Add gives
/// Nothing.
ges_operation ges_operation_of(uint8_t opcode);

/// Whether dice may hold a value as one roll.
GES_INLINE bool ges_is_roll(ges_value value) {
    return value.header == GES_FORM_INTEGER && value.as.integer > 0 && value.as.integer <= INT32_MAX;
}

/// Pays for one advance of an iterator.
GES_FAST_INLINE bool ges_charge_loop(ges_env *env) {
    if (GES_UNLIKELY(env->loops_left == 0)) {
        ges_fail_limit(env->heap, "MaxLoopIterations", env->limits->max_loop_iterations);
        return false;
    }
    env->loops_left--;
    return true;
}

/// Whether a generated collection may grow to `count` items.
GES_FAST_INLINE bool ges_may_generate(ges_env *env, uint64_t count) {
    int32_t limit = env->limits->max_generated_collection_items;
    if (GES_UNLIKELY(limit > 0 && count > (uint64_t)limit)) {
        ges_fail_limit(env->heap, "MaxGeneratedCollectionItems", limit);
        return false;
    }
    return true;
}

/// Whether a range of this length may be iterated or expanded. If not, that is reported and the handler goes on.
GES_INLINE bool ges_may_expand_range(ges_env *env, int64_t length) {
    int32_t limit = env->limits->max_range_items;
    if (GES_UNLIKELY(limit > 0 && length > limit)) {
        env->report_limit(env, "MaxRangeItems", limit);
        return false;
    }
    return true;
}

// The parts of opcodes that name a program's constants. Names are texts.

/// Looking up a name shorter than this costs no work, so that a cache which skips the search changes nothing.
#define GES_FREE_NAME_BYTES 64

/// Pays for looking up a name, which may compare all of it several times.
GES_INLINE bool ges_charge_name(ges_heap *heap, ges_text name) {
    return name.length < GES_FREE_NAME_BYTES || ges_charge(heap, name.length / 2);
}

/// MemberAccess.
ges_value ges_member(ges_env *env, ges_value object, ges_value name);
/// CheckCustomType.
bool ges_is_custom_type(ges_heap *heap, ges_value value, ges_value type_name);
/// ConstructData, with one label for each operand.
ges_value ges_construct_data(ges_env *env, ges_text type, const ges_text *labels, const ges_value *operands,
                             size_t count);
/// The result of a call with GES_FLAG_PREDICATE: a boolean or Nothing.
ges_value ges_as_predicate(ges_value value);

// The collection rules of the arithmetic opcodes. Each returns false if the operands are not its business.

/// `+` with a list or dice, or of two Bytes, once text is ruled out.
bool ges_collection_add(ges_env *env, ges_value left, ges_value right, ges_value *result);
/// `-` with a list, dice or map.
bool ges_collection_subtract(ges_env *env, ges_value left, ges_value right, ges_value *result);
/// `*` of two lists.
bool ges_collection_multiply(ges_env *env, ges_value left, ges_value right, ges_value *result);

#endif
