// The clock and the entropy of each system.
#define _DEFAULT_SOURCE  // clock_gettime and getentropy
#define _DARWIN_C_SOURCE // arc4random_buf
#define _CRT_RAND_S      // rand_s

#include "host/platform.h"

#include "base/attributes.h"

#if defined(GES_NO_PLATFORM)

int64_t ges_platform_time(void) {
    return 0;
}

static uint64_t system_entropy(void) {
    return 0;
}

#elif defined(_WIN32)

#define WIN32_LEAN_AND_MEAN
#include <stdlib.h>
#include <windows.h>

int64_t ges_platform_time(void) {
    LARGE_INTEGER ticks;
    LARGE_INTEGER rate;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&rate);
    return ticks.QuadPart / rate.QuadPart * 1000000 + ticks.QuadPart % rate.QuadPart * 1000000 / rate.QuadPart;
}

static uint64_t system_entropy(void) {
    unsigned high = 0;
    unsigned low = 0;
    (void)rand_s(&high);
    (void)rand_s(&low);
    return (uint64_t)high << 32 | low;
}

#else

#include <stdlib.h>
#include <time.h>
#include <unistd.h>

GES_LOCAL_INLINE int64_t read_clock(clockid_t clock) {
    struct timespec time = {0, 0};
    (void)clock_gettime(clock, &time);
    return (int64_t)time.tv_sec * 1000000 + (uint32_t)time.tv_nsec / 1000;
}

int64_t ges_platform_time(void) {
    return read_clock(CLOCK_MONOTONIC);
}

static uint64_t system_entropy(void) {
    uint64_t entropy = 0;
#if defined(__APPLE__) || defined(__ANDROID__)
    // iOS has no getentropy, and Android has it only from API level 28.
    arc4random_buf(&entropy, sizeof entropy);
#else
    (void)getentropy(&entropy, sizeof entropy);
#endif
    return entropy;
}

#endif

int64_t ges_platform_recent_time(void) {
#if defined(__linux__) && !defined(GES_NO_PLATFORM)
    return read_clock(CLOCK_MONOTONIC_COARSE);
#else
    return ges_platform_time();
#endif
}

int64_t ges_platform_seed(void) {
    // The time stands in where a sandbox withholds entropy.
    return (int64_t)(system_entropy() ^ (uint64_t)ges_platform_time());
}
