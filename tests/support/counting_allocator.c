#include "support/counting_allocator.h"

#include <stdlib.h>
#include <string.h>

#include "support/check.h"

static void *allocate(void *user, size_t size) {
    counting_allocator *counter = user;
    if (++counter->allocations == counter->fail_at) {
        counter->failed = true;
        return NULL;
    }
    uint64_t *block = malloc(sizeof *block + size);
    if (block == NULL) {
        return NULL;
    }
    *block = size;
    counter->live_bytes += size;
    counter->peak_bytes = counter->live_bytes > counter->peak_bytes ? counter->live_bytes : counter->peak_bytes;
    // Anything that relies on fresh memory being zero should fail.
    return memset(block + 1, 0xA5, size);
}

static void deallocate(void *user, void *memory, size_t size) {
    counting_allocator *counter = user;
    uint64_t *block = (uint64_t *)memory - 1;
    assert_int_equal(*block, size);
    counter->deallocations++;
    counter->live_bytes -= size;
    free(block);
}

void counting_allocator_start(counting_allocator *counter, size_t fail_at) {
    *counter =
        (counting_allocator){.allocator = {sizeof(ges_allocator), counter, allocate, deallocate}, .fail_at = fail_at};
}
