// Running out of memory anywhere between a source and a restored save.
#include <string.h>

#include "support/check.h"
#include "support/counting_allocator.h"
#include "support/pipeline.h"

/// Once the counter's one failure has struck, every later allocation fails too.
static void *allocate_until_failure(void *user, size_t size) {
    counting_allocator *memory = user;
    return memory->failed ? NULL : memory->allocator.allocate(user, size);
}

static void fail_each_allocation(bool for_good) {
    counting_allocator memory;
    size_t attempt = 0;
    ges_buffer whole_log = GES_INIT(ges_buffer);
    counting_allocator_start(&memory, 0);
    assert_ok(run_pipeline(&memory.allocator, &whole_log));
    do {
        ges_buffer log = GES_INIT(ges_buffer);
        counting_allocator_start(&memory, ++attempt);
        ges_allocator allocator = memory.allocator;
        allocator.allocate = for_good ? allocate_until_failure : allocator.allocate;
        ges_status status = run_pipeline(&allocator, &log);
        // A host tries again with what its pools give back, and must then do all that it would have.
        bool recovered = status == GES_OK && strcmp(log.data, whole_log.data) == 0;
        if (status != (memory.failed && !recovered ? GES_ERROR_MEMORY : GES_OK) || memory.live_bytes != 0) {
            fail_msg("Failing allocation %zu gave status %d and left %zu bytes.", attempt, status, memory.live_bytes);
        }
        ges_buffer_release(&log);
    } while (memory.failed);
    assert_true(attempt > 100);
    ges_buffer_release(&whole_log);
}

static void each_allocation_may_fail(void **state) {
    (void)state;
    fail_each_allocation(false);
}

static void memory_may_stay_exhausted(void **state) {
    (void)state;
    fail_each_allocation(true);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_allocation_may_fail),
                                       cmocka_unit_test(memory_may_stay_exhausted)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
