// The thread's floating-point mode. The library computes in the standard one: rounding to nearest, with subnormals and
// without traps. A public function that computes takes the mode over, and hands it back to callbacks and the caller.
#ifndef GES_BASE_FLOAT_MODE_H
#define GES_BASE_FLOAT_MODE_H

#include <stdbool.h>
#include <stdint.h>

#include "base/attributes.h"

// Each processor has a control word and a way to read and write it. GES_FLOAT_FLAGS are its bits that only report, and
// GES_FLOAT_STANDARD is the standard value of the others.
#if defined(GES_PORTABLE_FLOAT_MODE)
// The C library's functions are asked for.
#elif defined(__wasm__) || defined(__SOFTFP__)

#define GES_FLOAT_FLAGS 0xFFFFFFFFU
#define GES_FLOAT_STANDARD 0U

GES_INLINE uint32_t ges_float_read(void) {
    return 0;
}

GES_INLINE void ges_float_write(uint32_t word) {
    (void)word;
}

#elif defined(__GNUC__) && defined(__x86_64__)

#define GES_FLOAT_FLAGS 0x3FU
#define GES_FLOAT_STANDARD 0x1F80U
#define GES_FLOAT_WRITE_IS_CHEAP

GES_INLINE uint32_t ges_float_read(void) {
    uint32_t word;
    __asm__ volatile("stmxcsr %0" : "=m"(word) : : "memory");
    return word;
}

// A macro, so that the word is read where it lies.
#define ges_float_write(word) __asm__ volatile("ldmxcsr %0" : : "m"(word) : "memory")

#elif defined(__GNUC__) && defined(__i386__)

// The x87 word is the upper half. That unit converts 64-bit integers, and serves parts of the C library.
#define GES_FLOAT_FLAGS 0x3FU
#ifdef _WIN32
#define GES_FLOAT_STANDARD 0x027F1F80U
#else
#define GES_FLOAT_STANDARD 0x037F1F80U
#endif

GES_INLINE uint32_t ges_float_read(void) {
    uint32_t sse;
    uint16_t x87;
    __asm__ volatile("stmxcsr %0\n\tfnstcw %1" : "=m"(sse), "=m"(x87) : : "memory");
    return (uint32_t)x87 << 16 | sse;
}

GES_INLINE void ges_float_write(uint32_t word) {
    uint32_t sse = word & 0xFFFF;
    uint16_t x87 = (uint16_t)(word >> 16);
    // An x87 exception that was raised while it was masked would trap once it is unmasked.
    __asm__ volatile("ldmxcsr %0\n\tfnclex\n\tfldcw %1" : : "m"(sse), "m"(x87) : "memory");
}

#elif defined(__GNUC__) && defined(__aarch64__)

#define GES_FLOAT_FLAGS 0U
#define GES_FLOAT_STANDARD 0U

GES_INLINE uint32_t ges_float_read(void) {
    uint64_t word;
    __asm__ volatile("mrs %0, fpcr" : "=r"(word) : : "memory");
    return (uint32_t)word;
}

GES_INLINE void ges_float_write(uint32_t word) {
    __asm__ volatile("msr fpcr, %0" : : "r"((uint64_t)word) : "memory");
}

#elif defined(__GNUC__) && defined(__arm__) && defined(__ARM_FP)

#define GES_FLOAT_FLAGS 0xF800009FU
#define GES_FLOAT_STANDARD 0U

GES_INLINE uint32_t ges_float_read(void) {
    uint32_t word;
    __asm__ volatile("vmrs %0, fpscr" : "=r"(word) : : "memory");
    return word;
}

GES_INLINE void ges_float_write(uint32_t word) {
    __asm__ volatile("vmsr fpscr, %0" : : "r"(word) : "memory");
}

#elif defined(_M_X64) && !defined(_M_ARM64EC)

#include <xmmintrin.h>

#define GES_FLOAT_FLAGS 0x3FU
#define GES_FLOAT_STANDARD 0x1F80U
#define GES_FLOAT_WRITE_IS_CHEAP
#define ges_float_read _mm_getcsr
#define ges_float_write _mm_setcsr

#elif defined(_M_ARM64)

#include <intrin.h>

#define GES_FPCR 0x5A20
#define GES_FLOAT_FLAGS 0U
#define GES_FLOAT_STANDARD 0U
#define ges_float_read() ((uint32_t)_ReadStatusReg(GES_FPCR))
#define ges_float_write(word) _WriteStatusReg(GES_FPCR, word)

#endif

#ifdef GES_FLOAT_STANDARD

/// The engine's mode, while the library has taken the thread's over.
typedef struct ges_float_mode {
    uint32_t engine;
} ges_float_mode;

GES_INLINE void ges_float_note(ges_float_mode *mode) {
    mode->engine = ges_float_read();
}

/// Goes from any mode to the noted one.
GES_INLINE void ges_float_reset(const ges_float_mode *mode) {
    ges_float_write(mode->engine);
}

/// Whether the noted mode is known to be the standard one.
GES_INLINE bool ges_float_is_standard(const ges_float_mode *mode) {
    return (mode->engine & ~GES_FLOAT_FLAGS) == GES_FLOAT_STANDARD;
}

/// Notes the thread's mode and sets the standard one.
GES_INLINE void ges_float_take(ges_float_mode *mode) {
    ges_float_note(mode);
    if (GES_UNLIKELY(!ges_float_is_standard(mode))) {
        uint32_t standard = (mode->engine & GES_FLOAT_FLAGS) | GES_FLOAT_STANDARD;
        ges_float_write(standard);
    }
}

/// Goes from the standard mode back to the noted one.
GES_INLINE void ges_float_give(const ges_float_mode *mode) {
    if (GES_UNLIKELY(!ges_float_is_standard(mode))) {
        ges_float_reset(mode);
    }
}

/// Sets the standard mode again, whatever a callback has left. The noted mode must be that one.
GES_INLINE void ges_float_retake(const ges_float_mode *mode) {
#ifdef GES_FLOAT_WRITE_IS_CHEAP
    // Writing the word that is there already takes a tenth of the time of reading it on some processors.
    ges_float_reset(mode);
#else
    (void)mode;
    ges_float_mode left;
    ges_float_take(&left);
#endif
}

#else

#include <fenv.h>

typedef struct ges_float_mode {
    fenv_t engine;
} ges_float_mode;

GES_INLINE bool ges_float_is_standard(const ges_float_mode *mode) {
    (void)mode;
    return false;
}

GES_INLINE void ges_float_note(ges_float_mode *mode) {
    (void)fegetenv(&mode->engine);
}

GES_INLINE void ges_float_reset(const ges_float_mode *mode) {
    (void)fesetenv(&mode->engine);
}

GES_INLINE void ges_float_take(ges_float_mode *mode) {
    ges_float_note(mode);
    (void)fesetenv(FE_DFL_ENV);
}

#define ges_float_give ges_float_reset
#define ges_float_retake ges_float_reset

#endif

/// Runs a statement that calls no callback in the standard mode. The C compiler may move arithmetic that is in sight
/// across the switch, so the statement should be a call to another file, or read and write volatile variables.
#define GES_IN_STANDARD_MODE(statement) \
    do {                                \
        ges_float_mode taken_mode;      \
        ges_float_take(&taken_mode);    \
        statement;                      \
        ges_float_give(&taken_mode);    \
    } while (0)

#endif
