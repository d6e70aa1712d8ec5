// Reference counts and lists that threads share. C11's <stdatomic.h> is optional, and MSVC lacks it.
#ifndef GES_BASE_ATOMIC_H
#define GES_BASE_ATOMIC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/attributes.h"

#ifdef _MSC_VER
#include <intrin.h>
#endif

// NOLINTBEGIN(readability-non-const-parameter): the builtins write through the pointer.
GES_INLINE void ges_atomic_retain(uint32_t *count) {
#ifdef _MSC_VER
    _InterlockedIncrement((volatile long *)count);
#else
    __atomic_add_fetch(count, 1, __ATOMIC_RELAXED);
#endif
}

/// True if that was the last reference.
GES_INLINE bool ges_atomic_release(uint32_t *count) {
#ifdef _MSC_VER
    return _InterlockedDecrement((volatile long *)count) == 0;
#else
    return __atomic_sub_fetch(count, 1, __ATOMIC_ACQ_REL) == 0;
#endif
}

/// Stores a number and returns the one before it.
GES_INLINE uint32_t ges_atomic_exchange(uint32_t *word, uint32_t number) {
#ifdef _MSC_VER
    return (uint32_t)_InterlockedExchange((volatile long *)word, (long)number);
#else
    return __atomic_exchange_n(word, number, __ATOMIC_ACQUIRE);
#endif
}

/// Stores a number if the word is still as expected.
GES_INLINE bool ges_atomic_replace(uint32_t *word, uint32_t expected, uint32_t number) {
#ifdef _MSC_VER
    return (uint32_t)_InterlockedCompareExchange((volatile long *)word, (long)number, (long)expected) == expected;
#else
    return __atomic_compare_exchange_n(word, &expected, number, false, __ATOMIC_RELEASE, __ATOMIC_RELAXED);
#endif
}
// NOLINTEND(readability-non-const-parameter)

/// Sets a pointer that is still NULL. False if another thread was first.
GES_INLINE bool ges_atomic_publish(void **place, void *pointer) {
#ifdef _MSC_VER
    return _InterlockedCompareExchangePointer(place, pointer, NULL) == NULL;
#else
    void *expected = NULL;
    return __atomic_compare_exchange_n(place, &expected, pointer, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
#endif
}

/// Reads such a pointer, and sees all that was written before it was published.
GES_INLINE void *ges_atomic_fetch(void **place) {
#ifdef _MSC_VER
    return _InterlockedCompareExchangePointer(place, NULL, NULL);
#else
    return __atomic_load_n(place, __ATOMIC_ACQUIRE);
#endif
}

GES_INLINE uint32_t ges_atomic_load(const uint32_t *count) {
#ifdef _MSC_VER
    return *(const volatile uint32_t *)count;
#else
    return __atomic_load_n(count, __ATOMIC_RELAXED);
#endif
}

#endif
