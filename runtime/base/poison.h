// Shows AddressSanitizer which parts of our own pools and arenas are in use. In other builds these do nothing.
#ifndef GES_BASE_POISON_H
#define GES_BASE_POISON_H

#if defined(__SANITIZE_ADDRESS__)
#define GES_ADDRESS_SANITIZER
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define GES_ADDRESS_SANITIZER
#endif
#endif

#ifdef GES_ADDRESS_SANITIZER
#include <sanitizer/asan_interface.h>
#define GES_POISON(memory, size) __asan_poison_memory_region((memory), (size))
#define GES_UNPOISON(memory, size) __asan_unpoison_memory_region((memory), (size))
#define GES_POISON_GAP 8
#else
#define GES_POISON(memory, size) ((void)0)
#define GES_UNPOISON(memory, size) ((void)0)
/// The poisoned bytes to leave after a piece of an arena.
#define GES_POISON_GAP 0
#endif

#endif
