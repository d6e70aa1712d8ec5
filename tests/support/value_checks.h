// Making values from literals, checking them by their text, and running out of every resource in turn.
#ifndef GES_TESTS_VALUE_CHECKS_H
#define GES_TESTS_VALUE_CHECKS_H

#include <string.h>

#include "ges/ges.h"
#include "support/check.h"
#include "support/counting_allocator.h"
#include "value/boundary.h"

/// One value of every kind that has a literal, in canonical form.
#define EVERY_KIND                                                                                              \
    "[nothing, true, -7, 2.5s, 90\xC2\xB0, 12.5%, \"say \"\"hi\"\"\", #ready, :Vector(x: 1m, y: 2.5m, z: 0m), " \
    ":Point(x: 1, y: 2, z: -Infinity), :Range(from: 1, to: 9, step: 2), :Range(from: 0.5, to: 2, step: 0.25), " \
    ":Series(fibonacci, offset: 3), :Series(factorial, offset: 0), :Dice[6, 3, 1], [], [:], "                   \
    "[\"\": 1, \"a b\": [2], aVeryLongKey: false], :Record(\"Hit\", [amount: 3]), :Record(\"Miss\", [:]), "     \
    ":Handler(Done(value, _)), :Message(Done(5, value: \"x\") with #a, #b), :Message(Tick()), "                 \
    ":Bytes(\"\"), :Bytes(\"00a0ff7f\")]"

static inline ges_value literal(ges_heap *heap, const char *text) {
    ges_value value;
    assert_ok(ges_value_parse(heap, text, strlen(text), &value));
    return value;
}

static inline void assert_written(ges_value value, const char *expected) {
    ges_buffer buffer = GES_INIT(ges_buffer);
    assert_ok(ges_value_write(value, ges_buffer_write, &buffer));
    assert_string_equal(buffer.data != NULL ? buffer.data : "", expected);
    ges_buffer_release(&buffer);
}

/// Checks an owned value by its text and releases it.
static inline void assert_made(ges_value value, const char *expected) {
    assert_written(value, expected);
    ges_value_release(value);
}

static inline bool are_equal(ges_value left, ges_value right) {
    bool equal;
    assert_ok(ges_value_equal(left, right, &equal));
    assert_true(!equal || ges_value_hash(left) == ges_value_hash(right));
    return equal;
}

static inline bool discard(void *user, const void *bytes, size_t length) {
    (void)user;
    (void)bytes;
    (void)length;
    return true;
}

static inline bool refuse_output(void *user, const void *bytes, size_t length) {
    return !discard(user, bytes, length);
}

/// Wraps an owned value `depth` times in a list of `width` references to it.
static inline ges_value nested(ges_heap *heap, ges_value value, int depth, size_t width) {
    for (; depth != 0; depth--) {
        ges_value inner = value;
        assert_ok(ges_make_list(heap, (const ges_value[]){inner, inner}, width, &value));
        ges_value_release(inner);
    }
    return value;
}

/// A heap like a host's.
static inline ges_heap *open_local(counting_allocator *counter) {
    counting_allocator_start(counter, 0);
    return ges_heap_open(&counter->allocator);
}

static inline void close_local(ges_heap *heap, const counting_allocator *counter) {
    assert_int_equal(ges_heap_used(heap), 0);
    assert_int_equal(heap->interned_count, 0);
    ges_heap_close(heap);
    assert_int_equal(counter->live_bytes, 0);
}

/// Does something in a heap, releases all that it made and gives the first status that was not GES_OK.
typedef ges_status (*scenario)(ges_heap *heap, void *user);

static inline void fail_each_allocation(scenario run, void *user, bool shared) {
    counting_allocator counter;
    size_t attempt = 0;
    do {
        ges_heap *heap = open_local(&counter);
        heap->shared = shared;
        counter.fail_at = counter.allocations + ++attempt;
        ges_status status = run(heap, user);
        // Pools try again.
        bool recovered = !shared && status == GES_OK;
        assert_int_equal(status, counter.failed && !recovered ? GES_ERROR_MEMORY : GES_OK);
        close_local(heap, &counter);
    } while (counter.failed);
    assert_true(attempt > 1);
}

/// Raises the byte or work limit step by step until it is enough.
static inline void stop_at_each_limit(scenario run, void *user, bool bytes) {
    ges_status status = GES_ERROR_LIMIT;
    for (int64_t limit = 0; status != GES_OK; limit += 1 + limit / 500) {
        counting_allocator counter;
        ges_heap *heap = open_local(&counter);
        ges_heap_meter(heap, true, bytes ? limit * 16 : GES_UNLIMITED, bytes ? GES_UNLIMITED : limit);
        status = run(heap, user);
        assert_int_equal(status, ges_failed(heap) ? GES_ERROR_LIMIT : GES_OK);
        close_local(heap, &counter);
    }
}

static inline void exhaust_in_turn(scenario run, void *user) {
    fail_each_allocation(run, user, true);
    fail_each_allocation(run, user, false);
    stop_at_each_limit(run, user, true);
    stop_at_each_limit(run, user, false);
}

#endif
