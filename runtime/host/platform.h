// The runtime's only system calls. With GES_NO_PLATFORM it has none, and an engine must give a seed and a clock.
#ifndef GES_HOST_PLATFORM_H
#define GES_HOST_PLATFORM_H

#include <stdbool.h>
#include <stdint.h>

#ifdef GES_NO_PLATFORM
#define GES_HAS_PLATFORM false
#else
#define GES_HAS_PLATFORM true
#endif

/// How far ges_platform_recent_time may lag, with a wide margin.
#define GES_RECENT_TIME_LAG 50000

/// Monotonic microseconds, never negative.
int64_t ges_platform_time(void);
/// The same clock as of the system's last tick, where that is cheaper to read.
int64_t ges_platform_recent_time(void);
/// A seed that no run can repeat.
int64_t ges_platform_seed(void);

#endif
