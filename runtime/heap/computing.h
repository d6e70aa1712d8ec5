// Computing on a heap in the standard floating-point mode, with calls to the engine in its own mode in between.
#ifndef GES_HEAP_COMPUTING_H
#define GES_HEAP_COMPUTING_H

#include "base/float_mode.h"
#include "heap/heap.h"

/// Lies on the stack of a public function for as long as it computes.
typedef struct ges_computing {
    ges_float_mode mode;
    const struct ges_computing *outer;
} ges_computing;

GES_INLINE void ges_computing_begin(ges_heap *heap, ges_computing *computing) {
    ges_float_take(&computing->mode);
    computing->outer = heap->computing;
    heap->computing = computing;
}

GES_INLINE void ges_computing_end(ges_heap *heap, const ges_computing *computing) {
    heap->computing = computing->outer;
    ges_float_give(&computing->mode);
}

/// Runs a statement between the two.
#define GES_COMPUTE(heap, statement)             \
    do {                                         \
        ges_computing computing;                 \
        ges_computing_begin((heap), &computing); \
        statement;                               \
        ges_computing_end((heap), &computing);   \
    } while (0)

/// Runs a statement that calls the engine. If the heap is computing, the engine has its own mode meanwhile, and what
/// it makes of that mode ends with the statement.
#define GES_CALL_ENGINE(heap, statement)                      \
    do {                                                      \
        const ges_computing *interrupted = (heap)->computing; \
        if (GES_LIKELY(interrupted != NULL)) {                \
            ges_float_give(&interrupted->mode);               \
        }                                                     \
        (heap)->computing = NULL;                             \
        statement;                                            \
        (heap)->computing = interrupted;                      \
        if (GES_LIKELY(interrupted != NULL)) {                \
            ges_float_retake(&interrupted->mode);             \
        }                                                     \
    } while (0)

#endif
