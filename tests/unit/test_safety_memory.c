// Running out of memory anywhere between a source and a restored save.
#include "support/check.h"
#include "support/counting_allocator.h"
#include "support/pipeline.h"

static void each_allocation_may_fail(void **state) {
    (void)state;
    counting_allocator memory;
    size_t attempt = 0;
    do {
        ges_buffer log = GES_INIT(ges_buffer);
        counting_allocator_start(&memory, ++attempt);
        ges_status status = run_pipeline(&memory.allocator, &log);
        if (status != (memory.failed ? GES_ERROR_MEMORY : GES_OK) || memory.live_bytes != 0) {
            fail_msg("Failing allocation %zu gave status %d and left %zu bytes.", attempt, status, memory.live_bytes);
        }
        ges_buffer_release(&log);
    } while (memory.failed);
    assert_true(attempt > 100);
}

/// Once the counter's one failure has struck, every later allocation fails too.
static void *allocate_until_failure(void *user, size_t size) {
    counting_allocator *memory = user;
    return memory->failed ? NULL : memory->allocator.allocate(user, size);
}

static void memory_may_stay_exhausted(void **state) {
    (void)state;
    counting_allocator memory;
    size_t attempt = 0;
    do {
        ges_buffer log = GES_INIT(ges_buffer);
        counting_allocator_start(&memory, ++attempt);
        ges_allocator allocator = memory.allocator;
        allocator.allocate = allocate_until_failure;
        ges_status status = run_pipeline(&allocator, &log);
        assert_int_equal(status, memory.failed ? GES_ERROR_MEMORY : GES_OK);
        assert_int_equal(memory.live_bytes, 0);
        ges_buffer_release(&log);
    } while (memory.failed);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_allocation_may_fail),
                                       cmocka_unit_test(memory_may_stay_exhausted)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
