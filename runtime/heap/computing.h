// Computing on a heap in the standard floating-point mode, with calls to the engine in its own mode in between.
#ifndef GES_VALUE_COMPUTING_H
#define GES_VALUE_COMPUTING_H

#include "heap/heap.h"

/// Starts computing, for a call that no callback can make.
GES_INLINE void ges_computing_start(ges_heap *heap) {
    ges_float_mode mode;
    heap->computing.state = GES_COMPUTING_PLAINLY;
    ges_float_take(&mode);
    if (GES_UNLIKELY(!ges_float_is_standard(&mode))) {
        heap->computing.state = GES_COMPUTING_SWITCHED;
    }
    heap->computing.mode = mode;
}

GES_INLINE void ges_computing_stop(ges_heap *heap) {
    if (GES_UNLIKELY(heap->computing.state != GES_COMPUTING_PLAINLY)) {
        ges_float_reset(&heap->computing.mode);
    }
    heap->computing.state = GES_NOT_COMPUTING;
}

/// The same for any call. `outer` keeps what the heap knew before.
GES_INLINE void ges_computing_begin(ges_heap *heap, ges_computing *outer) {
    *outer = heap->computing;
    ges_computing_start(heap);
}

GES_INLINE void ges_computing_end(ges_heap *heap, const ges_computing *outer) {
    ges_computing_stop(heap);
    heap->computing = *outer;
}

/// Runs a statement between the two.
#define GES_COMPUTE(heap, statement)                   \
    do {                                               \
        ges_computing outer_computing;                 \
        ges_computing_begin((heap), &outer_computing); \
        statement;                                     \
        ges_computing_end((heap), &outer_computing);   \
    } while (0)

/// Gives the engine its mode if the heap is computing, and returns what ges_computing_resume needs.
GES_COLD ges_computing ges_computing_interrupt(ges_heap *heap);
GES_COLD void ges_computing_resume(ges_heap *heap, const ges_computing *interrupted);

/// Runs a statement that calls the engine. If the heap is computing, the engine has its own mode meanwhile, and what
/// it makes of that mode ends with the statement. The usual case has a copy of its own, since a getter is so short.
#define GES_CALL_ENGINE(heap, statement)                                    \
    do {                                                                    \
        if (GES_LIKELY((heap)->computing.state == GES_COMPUTING_PLAINLY)) { \
            (heap)->computing.state = GES_NOT_COMPUTING;                    \
            statement;                                                      \
            (heap)->computing.state = GES_COMPUTING_PLAINLY;                \
            ges_float_retake(&(heap)->computing.mode);                      \
        } else {                                                            \
            ges_computing interrupted = ges_computing_interrupt(heap);      \
            statement;                                                      \
            ges_computing_resume((heap), &interrupted);                     \
        }                                                                   \
    } while (0)

#endif
