// What every file tells the C compiler: the rules of arithmetic, and hints that may safely expand to nothing.
#ifndef GES_BASE_ATTRIBUTES_H
#define GES_BASE_ATTRIBUTES_H

#include <float.h>

// Extra precision, reordering or fused operations would give other results than every other platform.
#if defined(FLT_EVAL_METHOD) && FLT_EVAL_METHOD == 2
#error "GES needs binary64 arithmetic. On 32-bit x86, build with -msse2 -mfpmath=sse."
#endif
#if defined(__FAST_MATH__) || defined(_M_FP_FAST)
#error "GES must be built without fast-math."
#endif
#if defined(__clang__)
#pragma STDC FP_CONTRACT OFF
#elif defined(_MSC_VER)
#pragma fp_contract(off)
#endif

#ifdef __GNUC__
#define GES_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define GES_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define GES_NOINLINE __attribute__((noinline))
#define GES_COLD __attribute__((cold, noinline))
#define GES_PREFETCH(address) __builtin_prefetch(address)
#else
#define GES_LIKELY(condition) (condition)
#define GES_UNLIKELY(condition) (condition)
#define GES_NOINLINE
#define GES_COLD
#define GES_PREFETCH(address) ((void)(address))
#endif

// GES_INLINE is for a function in a header, and GES_LOCAL_INLINE for one that a single file uses. Neither has an
// address. Forced inlining without optimisation would only bloat stack frames.
#if defined(__GNUC__) && defined(__OPTIMIZE__)
#define GES_INLINE inline __attribute__((always_inline))
#else
#define GES_INLINE static inline
#endif

#if defined(__GNUC__) && defined(__OPTIMIZE__) && !defined(__OPTIMIZE_SIZE__)
#define GES_LOCAL_INLINE static GES_INLINE
#else
#define GES_LOCAL_INLINE static inline
#endif

// GES_FAST_INLINE is for a function in a header that is larger than a call. The runtime's files that are built for size
// share one copy, which an `extern inline` declaration puts in some source file.
#if defined(__GNUC__) && defined(__OPTIMIZE_SIZE__) && defined(GES_BUILDING_RUNTIME)
#define GES_FAST_INLINE inline
#else
#define GES_FAST_INLINE GES_INLINE
#endif

#if defined(__GNUC__) && !defined(_WIN32)
#define GES_PRINTF(format_index, first_index) __attribute__((format(printf, format_index, first_index)))
#else
#define GES_PRINTF(format_index, first_index)
#endif

#define GES_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
// These two may evaluate an argument twice.
#define GES_SMALLER(first, second) ((first) < (second) ? (first) : (second))
#define GES_LARGER(first, second) ((first) > (second) ? (first) : (second))

#endif
