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

/// How far a stamp may lag, with a wide margin.
#define GES_RECENT_TIME_LAG 50000

/// Monotonic microseconds, never negative.
int64_t ges_platform_time(void);

/// The same clock as of the system's last tick, where that is cheaper to read. Few are ever looked at, so it stays in
/// the system's own form.
#if defined(__linux__) && !defined(GES_NO_PLATFORM)
#include <time.h>
#define GES_HAS_COARSE_CLOCK
typedef struct timespec ges_stamp;
#else
typedef int64_t ges_stamp;
#endif

#ifdef GES_HAS_COARSE_CLOCK
/// `clock_gettime` and its coarse clock, which strict C does not declare. A short pump would feel a call in between.
extern const struct ges_coarse_clock {
    int (*read)(int clock, ges_stamp *stamp);
    int id;
} ges_coarse_clock;
#define ges_platform_stamp(stamp) (void)ges_coarse_clock.read(ges_coarse_clock.id, (stamp))
#else
void ges_platform_stamp(ges_stamp *stamp);
#endif
int64_t ges_stamp_time(const ges_stamp *stamp);

/// A seed that no run can repeat.
int64_t ges_platform_seed(void);

#endif
