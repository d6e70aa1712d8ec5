// The clock and the entropy of each system.
#define _DEFAULT_SOURCE  // clock_gettime and getentropy
#define _DARWIN_C_SOURCE // arc4random_buf
#define _CRT_RAND_S      // rand_s

#include "host/platform.h"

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

static int64_t microseconds_of(const struct timespec *time) {
    return (int64_t)time->tv_sec * 1000000 + (uint32_t)time->tv_nsec / 1000;
}

int64_t ges_platform_time(void) {
    struct timespec time = {0, 0};
    (void)clock_gettime(CLOCK_MONOTONIC, &time);
    return microseconds_of(&time);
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

#ifdef GES_HAS_COARSE_CLOCK

const struct ges_coarse_clock ges_coarse_clock = {clock_gettime, CLOCK_MONOTONIC_COARSE};

int64_t ges_stamp_time(const ges_stamp *stamp) {
    return microseconds_of(stamp);
}

#else

void ges_platform_stamp(ges_stamp *stamp) {
    *stamp = ges_platform_time();
}

int64_t ges_stamp_time(const ges_stamp *stamp) {
    return *stamp;
}

#endif

int64_t ges_platform_seed(void) {
    // The time stands in where a sandbox withholds entropy.
    uint64_t entropy = system_entropy();
    return entropy != 0 ? (int64_t)entropy : ges_platform_time();
}
