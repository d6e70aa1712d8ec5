// A local heap and an environment, for running single operations without a host.
#ifndef GES_TESTS_OPERATION_FIXTURE_H
#define GES_TESTS_OPERATION_FIXTURE_H

#include <string.h>

#include "support/check.h"
#include "support/counting_allocator.h"
#include "vm/iterator.h"

typedef struct fixture {
    ges_env env;
    ges_limits limits;
    counting_allocator counter;
    const char *reported; ///< The last limit that was reported without a failure.
} fixture;

static inline void fixture_report(ges_env *env, const char *name, int64_t limit) {
    (void)limit;
    ((fixture *)env)->reported = name;
}

/// Every limit starts off. `draws` are optional numbers for the random stream to give first.
static inline ges_heap *fixture_open(fixture *test, const double *draws, size_t draw_count) {
    *test = (fixture){.limits = {.struct_size = sizeof(ges_limits)}};
    counting_allocator_start(&test->counter, 0);
    test->env =
        (ges_env){ges_heap_open(&test->counter.allocator), GES_UNLIMITED, &test->limits, NULL, fixture_report, NULL};
    ges_random_config random = {sizeof random, true, 1, draws, draw_count};
    assert_ok(ges_random_create(&random, NULL, &test->env.random));
    return test->env.heap;
}

/// Fails the test if any object is still alive.
static inline void fixture_close(fixture *test) {
    assert_int_equal(ges_heap_used(test->env.heap), 0);
    ges_heap_close(test->env.heap);
    ges_random_release(test->env.random);
    assert_int_equal(test->counter.live_bytes, 0);
}

/// Runs a collection opcode whose only immediate is a count.
static inline ges_value fixture_run(fixture *test, int opcode, int amount, const ges_value *operands, size_t count) {
    ges_instruction instruction = {.opcode = (uint8_t)opcode, .y = (uint16_t)amount};
    return ges_operation_of(instruction.opcode)(&test->env, &instruction, operands, count);
}

/// The opcode of the same builder as `member` whose name ends so.
static inline uint8_t builder_opcode(int member, const char *ending) {
    for (unsigned number = 0; number <= UINT8_MAX; number++) {
        if (ges_family_of((uint8_t)number) == ges_family_of((uint8_t)member) &&
            strstr(ges_opcode_name(number), ending) != NULL) {
            return (uint8_t)number;
        }
    }
    fail();
    return GES_OP_NOP;
}

/// Creates a builder, adds each value under its key, and finishes it. Without a list of keys, they are left out.
static inline ges_value fixture_build(fixture *test, int create, int finish, ges_value values, ges_value keys) {
    ges_heap *heap = test->env.heap;
    uint8_t add = builder_opcode(create, "Add");
    ges_value builder = fixture_run(test, create, 0, NULL, 0);
    for (uint32_t index = 0; index < ges_list_of(values)->count && !ges_failed(heap); index++) {
        ges_value value = ges_list_of(values)->items[index];
        ges_value operands[] = {builder, ges_is_nothing(keys) ? value : ges_list_of(keys)->items[index], value};
        assert_true(ges_is_nothing(fixture_run(test, add, 0, operands, ges_is_nothing(keys) ? 2 : 3)));
    }
    ges_value result = fixture_run(test, finish, 0, &builder, 1);
    ges_release(heap, builder);
    return result;
}

#endif
