// Binds each collection opcode to its operation.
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

// Each row is an opcode and its result, in terms of `env`, its `heap`, the instruction `op`, and `count` operands `in`.
#define COLLECTION_OPERATIONS(X)                                                                             \
    X(CREATE_LIST, ges_create_list(heap, in, count))                                                         \
    X(CREATE_RANGE_ITERATOR, ges_iterate_bounds(env, in, 2))                                                 \
    X(CREATE_RANGE_ITERATOR_WITH_STEP, ges_iterate_bounds(env, in, 3))                                       \
    X(CREATE_RANGE_ITERATOR_SHORT, iterate_immediates(env, op))                                              \
    X(TAKE_FIRST, ges_take_slice(env, in[0], GES_SLICE_FIRST, amount(op)))                                   \
    X(DROP_FIRST, ges_drop_slice(env, in[0], GES_SLICE_FIRST, amount(op)))                                   \
    X(TAKE_LAST, ges_take_slice(env, in[0], GES_SLICE_LAST, amount(op)))                                     \
    X(DROP_LAST, ges_drop_slice(env, in[0], GES_SLICE_LAST, amount(op)))                                     \
    X(TAKE_HIGHEST, ges_take_slice(env, in[0], GES_SLICE_HIGHEST, amount(op)))                               \
    X(TAKE_LOWEST, ges_take_slice(env, in[0], GES_SLICE_LOWEST, amount(op)))                                 \
    X(DROP_HIGHEST, ges_drop_slice(env, in[0], GES_SLICE_HIGHEST, amount(op)))                               \
    X(DROP_LOWEST, ges_drop_slice(env, in[0], GES_SLICE_LOWEST, amount(op)))                                 \
    X(ONE_RANDOM, ges_one_random(env, in[0]))                                                                \
    X(TAKE_RANDOM, ges_take_random(env, in[0], amount(op)))                                                  \
    X(ONE_WEIGHTED, ges_one_weighted(env, in[0], in[1]))                                                     \
    X(TAKE_WEIGHTED, ges_take_weighted(env, in[0], in[1], amount(op)))                                       \
    X(COUNT, ges_count(env, in[0]))                                                                          \
    X(STARTS_WITH, ges_has_boundary(env, in[0], in[1], false))                                               \
    X(ENDS_WITH, ges_has_boundary(env, in[0], in[1], true))                                                  \
    X(CONTAINS, ges_contains(env, in[0], in[1]))                                                             \
    X(CONTAINS_ANY, ges_contains_many(env, in[0], in[1], false))                                             \
    X(CONTAINS_ALL, ges_contains_many(env, in[0], in[1], true))                                              \
    X(HAS_ANY, ges_quantify(env, in[0], false))                                                              \
    X(HAS_ALL, ges_quantify(env, in[0], true))                                                               \
    X(CONTAINS_VALUE, ges_contains_value(env, in[0], in[1]))                                                 \
    X(UNION, ges_union(env, in[0], in[1]))                                                                   \
    X(INTERSECT, ges_intersect(env, in[0], in[1]))                                                           \
    X(ZIP, ges_zip(heap, in[0], in[1]))                                                                      \
    X(KEYS_OF_MAP, ges_project_map(heap, GES_OP_KEYS_OF_MAP, in[0]))                                         \
    X(VALUES_OF_MAP, ges_project_map(heap, GES_OP_VALUES_OF_MAP, in[0]))                                     \
    X(ENTRIES_OF_MAP, ges_project_map(heap, GES_OP_ENTRIES_OF_MAP, in[0]))                                   \
    X(FIRST, ges_first(env, in[0]))                                                                          \
    X(LAST, ges_last(env, in[0]))                                                                            \
    X(SINGLE, ges_single(env, in[0]))                                                                        \
    X(ITERATOR_CREATE, iterate(env, op, in, count))                                                          \
    X(ITERATOR_CREATE_OR_JUMP, iterate(env, op, in, count))                                                  \
    X(DISTINCT, ges_distinct(env, in[0]))                                                                    \
    X(SORT_ASCENDING, ges_sort(env, in[0], false))                                                           \
    X(SORT_DESCENDING, ges_sort(env, in[0], true))                                                           \
    X(REVERSE, ges_reverse(env, in[0]))                                                                      \
    X(SHUFFLE, ges_shuffle(env, in[0]))                                                                      \
    X(LIST_BUILDER_CREATE, ges_list_builder_new(env))                                                        \
    X(LIST_BUILDER_ADD, ges_list_builder_add(env, in[0], in[1]))                                             \
    X(LIST_BUILDER_FINISH, ges_list_builder_finish(heap, in[0]))                                             \
    X(MAP_BUILDER_CREATE, ges_keyed_builder_new(heap, GES_FORM_MAP_BUILDER))                                 \
    X(MAP_BUILDER_FINISH, ges_keyed_builder_finish(heap, in[0], GES_FORM_MAP_BUILDER, false))                \
    X(DISTINCT_BUILDER_CREATE, ges_keyed_builder_new(heap, GES_FORM_DISTINCT_BUILDER))                       \
    X(DISTINCT_BUILDER_FINISH, ges_keyed_builder_finish(heap, in[0], GES_FORM_DISTINCT_BUILDER, false))      \
    X(GROUP_BUILDER_CREATE, ges_keyed_builder_new(heap, GES_FORM_GROUP_BUILDER))                             \
    X(GROUP_BUILDER_FINISH, ges_keyed_builder_finish(heap, in[0], GES_FORM_GROUP_BUILDER, false))            \
    X(ORDER_BUILDER_CREATE, ges_keyed_builder_new(heap, GES_FORM_ORDER_BUILDER))                             \
    X(ORDER_BUILDER_FINISH_ASCENDING, ges_keyed_builder_finish(heap, in[0], GES_FORM_ORDER_BUILDER, false))  \
    X(ORDER_BUILDER_FINISH_DESCENDING, ges_keyed_builder_finish(heap, in[0], GES_FORM_ORDER_BUILDER, true))  \
    X(HAS_PATTERN, ges_has_pattern(env, in, word_a(op), amount(op)))                                         \
    X(TAKE_PATTERN, ges_take_pattern(env, in, word_a(op), amount(op)))                                       \
    X(SPLIT_TEXT, word_a(op) != 0 ? ges_split_on_whitespace(heap, in[0]) : ges_split_on(heap, in[0], in[1])) \
    X(CARTESIAN, ges_cartesian(env, in[0], in[1]))

#define DEFINE(OPCODE, result)                                                                                  \
    static ges_value run_##OPCODE(ges_env *env, const ges_instruction *op, const ges_value *in, size_t count) { \
        ges_heap *heap = env->heap;                                                                             \
        (void)op, (void)in, (void)count;                                                                        \
        return ges_unless_failed(heap, result);                                                                 \
    }
COLLECTION_OPERATIONS(DEFINE)

#define SELECT(OPCODE, result) \
    case GES_OP_##OPCODE: return run_##OPCODE;

ges_operation ges_collection_operation(uint8_t opcode) {
    switch (opcode) {
        COLLECTION_OPERATIONS(SELECT)
    // These run once for every item, so nothing stands between them and the interpreter.
    case GES_OP_MAP_BUILDER_ADD: return ges_map_builder_add;
    case GES_OP_DISTINCT_BUILDER_ADD: return ges_distinct_builder_add;
    case GES_OP_GROUP_BUILDER_ADD: return ges_group_builder_add;
    case GES_OP_ORDER_BUILDER_ADD: return ges_order_builder_add;
    default: return NULL;
    }
}
