// The smallest stack that the libraries promise to work on.
#ifndef GES_TESTS_SMALL_STACK_H
#define GES_TESTS_SMALL_STACK_H

#include <pthread.h>

#include "support/check.h"

/// Runs a function on a thread with 256 KiB of stack, and gives its result.
static inline void *run_on_small_stack(void *(*run)(void *), void *argument) {
    pthread_attr_t attributes;
    pthread_t thread;
    void *result = NULL;
    assert_int_equal(pthread_attr_init(&attributes), 0);
    assert_int_equal(pthread_attr_setstacksize(&attributes, (size_t)256 * 1024), 0);
    assert_int_equal(pthread_create(&thread, &attributes, run, argument), 0);
    assert_int_equal(pthread_join(thread, &result), 0);
    assert_int_equal(pthread_attr_destroy(&attributes), 0);
    return result;
}

#endif
